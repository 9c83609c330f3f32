// Links the panes: from a rendered line to its template and values, and from a value to its rendered lines.
import { linkPlaces } from "../editor/editor.js";
import { isCurrent, result } from "../state/checks.js";
import { ask } from "../state/explore.js";
import { workspace } from "../state/workspace.js";
import { button, byId, debounced, fill, h, icon, iconButton, prose } from "../ui/dom.js";
import { copy } from "../ui/transfer.js";
import { count } from "../ui/words.js";
import { RENDERED, objectOf, placeButton, placeList } from "./places.js";
import { valueRow } from "./values.js";

const LINES_LISTED = 12;
let lists = [];
let question = 0;

export function startInspector(objectLists) {
  lists = objectLists;
  workspace.watch(close, "request");
  result.watch(({ release }, before) => release?.name !== before.release?.name && close());
  byId("result-pane").addEventListener("keydown", ({ key }) => key === "Escape" && close());
}

function close() {
  question++;
  if (byId("inspector").hidden) return;
  byId("inspector").hidden = true;
  highlight([]);
}

function highlight(places) {
  const lines = [...Map.groupBy(places, objectOf)].map(([name, own]) => [
    name,
    new Set(own.map((place) => place.line)),
  ]);
  for (const list of lists) list.highlight(new Map(lines));
}

function show(title, anchor, ...content) {
  const address = anchor && `${location.origin}${location.pathname}#${new URLSearchParams(anchor)}`;
  const link =
    anchor &&
    result.now.frozen &&
    button(".button.quiet.small", () => copy(address, "a link to this line"), icon("link"), "Copy link");
  fill(
    byId("inspector"),
    h("header", h("h2", title), link, iconButton("close", "Close the linked lines", close)),
    h("div.stack", content),
  );
  byId("inspector").hidden = false;
}

/** A line of the side `before` is one that the diff shows as removed. */
export async function traceLine(object, line, side = "after") {
  const mine = ++question;
  const isRemoved = side === "before";
  const title = [isRemoved ? "Removed line " : "Line ", String(line), " of ", h("code", object)];
  const tell = (...content) =>
    mine === question && show(title, !isRemoved && { file: RENDERED + object, line }, content);
  const rows = (values) =>
    h(
      "div.tree",
      values.map((value) => valueRow(value)),
    );
  tell(h("p.muted", icon("working"), " Tracing…"));
  try {
    const { templates, values, switches } = await ask("line-origin", { object, line, ...(isRemoved && { side }) });
    tell(
      switches.length > 0 && [h("p.caption", isRemoved ? "Switched off by" : "Switched on by"), rows(switches)],
      templates.length
        ? placeList(templates)
        : h("p.muted", "No line of this chart's templates could be matched to it."),
      values.length ? rows(values) : h("p.muted", "No value is printed in this line."),
    );
    const places = [...values, ...switches].map(({ winner }) => winner.location).filter(Boolean);
    if (mine === question) linkPlaces([...templates, ...places]);
  } catch (error) {
    tell(h("p.muted", prose(error.message)));
  }
}

/** It follows the cursor, so a line that sets nothing or an input that does not render is passed over in silence. */
export function followValue({ group, name }, line) {
  // Numbered before the pause: an edit made during it gives the line another meaning.
  if (group === "inputs") showReach(++question, name, line);
}

const showReach = debounced(async (mine, file, line) => {
  const { report } = result.now;
  if (mine !== question) return;
  if (!isCurrent() || !(report.diff.length || report.unchanged.length)) return close();
  const reach = await ask("value-reach", { file, line }).catch(() => ({ values: [] }));
  if (mine !== question) return;
  const { values, lines, switched_on: on, switched_off: off } = reach;
  if (!values.length) return close();
  const changed = [...Map.groupBy(lines, objectOf)].filter(([object]) => !on.includes(object));
  const subject = values.length === 1 ? h("code", values[0]) : `The ${values.length} values at line ${line}`;
  const rows = [...on.map(switchedOnRow), ...off.map(switchedOffRow), ...changed.map(reachRow)];
  const title = [subject, " ", effects(values.length === 1, on, off, changed)];
  show(title, { file, line }, rows.length > 0 && h("ul.reach", rows));
  highlight(lines);
}, 250);

function effects(isOne, on, off, changed) {
  const [switches, affects] = isOne ? ["switches", "affects"] : ["switch", "affect"];
  const gone = off.filter(({ whole }) => whole).length;
  const missing = off.reduce((sum, each) => sum + (each.whole ? 0 : each.count), 0);
  const taken = [gone && count(gone, "object"), missing && count(missing, "line")].filter(Boolean).join(" and ");
  const lines = changed.reduce((sum, [, places]) => sum + places.length, 0);
  const parts = [
    on.length && `${switches} on ${count(on.length, "object")}`,
    taken && `${switches} off ${taken}`,
    lines && `${affects} ${count(lines, "line")} in ${count(changed.length, "object")}`,
  ];
  return parts.filter(Boolean).join(", ") || `${affects} no rendered line`;
}

const switchedOnRow = (object) =>
  h("li", h("span.mono", object), placeButton({ file: RENDERED + object, line: 1, role: "rendered" }, "switched on"));

function switchedOffRow({ object, whole, lines, count: total }) {
  const more = total > lines.length ? "\n…" : "";
  return h(
    "li",
    h("span.mono", object),
    h("span.muted", whole ? "switched off" : `${count(total, "line")} switched off`),
    !whole && h("pre.switched-off", lines.join("\n") + more),
  );
}

function reachRow([object, places]) {
  const more = places.length > LINES_LISTED && h("span.muted", `and ${places.length - LINES_LISTED} more`);
  return h(
    "li",
    h("span.mono", object),
    places.slice(0, LINES_LISTED).map((place) => placeButton(place, `line ${place.line}`)),
    more,
  );
}
