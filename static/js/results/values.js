// The merged values as a tree: each with its type, the layer that won and those that lost.
import { mergedValues } from "../state/explore.js";
import { byId, debounced, fill, h, lazyDetails, prose } from "../ui/dom.js";
import { count, dotted } from "../ui/words.js";
import { placeButton } from "./places.js";

const FEW_VALUES = 60;
const LONGEST_SHOWN = 300;
let values = [];

const isMine = ({ winner }) => winner.location?.role === "input";

export function startValues() {
  byId("value-search").oninput = debounced(draw, 120);
  byId("only-mine").onchange = draw;
}

export const valuesView = {
  load: mergedValues,
  fail(message) {
    values = [];
    fill(byId("value-tree"), h("p.blank", prose(message)));
  },
  draw(given) {
    values = given;
    draw();
  },
};

function draw() {
  const query = byId("value-search").value.trim().toLowerCase();
  const matches = ({ path, value }) => `${path.join(".")} ${JSON.stringify(value)}`.toLowerCase().includes(query);
  const shown = values.filter((each) => (isMine(each) || !byId("only-mine").checked) && (!query || matches(each)));
  const caption = `${count(shown.length, "value")}, ${shown.filter(isMine).length} set by you. Types are as the templates see them.`;
  fill(
    byId("value-tree"),
    h("p.caption", caption),
    shown.length > 0 && h("div.tree", branches(shown, 0, shown.length <= FEW_VALUES)),
  );
}

/** What the user has set comes first, and starts unfolded. */
function branches(leaves, depth, allOpen) {
  const groups = [...Map.groupBy(leaves, (leaf) => leaf.path[depth])];
  if (typeof groups[0][0] === "string") groups.sort(([, one], [, other]) => other.some(isMine) - one.some(isMine));
  return groups.map(([step, own]) => {
    const key = typeof step === "number" ? `[${step}]` : step;
    if (own[0].path.length === depth + 1) return valueRow(own[0], key);
    const summary = h("summary", h("span.token-key", key), h("span.muted.small", count(own.length, "value")));
    return lazyDetails(
      "details",
      summary,
      () => h("div", branches(own, depth + 1, allOpen)),
      allOpen || own.some(isMine),
    );
  });
}

export function valueRow(merged, key = dotted(merged.path)) {
  const { value, type, deleted, winner, overridden } = merged;
  return h(
    `div.value${isMine(merged) ? ".mine" : ""}`,
    h(
      "div",
      h("span.setting", h("span.token-key", key), ": ", literal(value)),
      h("span.badge.neutral", deleted ? "deletes the key" : type),
      source(winner),
    ),
    overridden.map((lost) => h("div.lost", h("span", "overrides ", h("s.mono", literal(lost.value))), source(lost))),
  );
}

function literal(value) {
  const text = JSON.stringify(value);
  return text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text;
}

function source({ layer, location }) {
  if (!location) return h("span.source.muted", layer);
  const label =
    location.role === "input"
      ? `${layer === location.file ? "" : `${layer}, `}${location.file}:${location.line}`
      : layer;
  return h("span.source", placeButton(location, label));
}
