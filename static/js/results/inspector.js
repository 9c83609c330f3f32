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

function show(title, { file, line }, ...content) {
  const address = `${location.origin}${location.pathname}#${new URLSearchParams({ file, line })}`;
  const link =
    result.now.frozen &&
    button(".button.quiet.small", () => copy(address, "a link to this line"), icon("link"), "Copy link");
  fill(
    byId("inspector"),
    h("header", h("h2", title), link, iconButton("close", "Close the linked lines", close)),
    h("div.stack", content),
  );
  byId("inspector").hidden = false;
}

export async function traceLine(object, line) {
  const mine = ++question;
  const tell = (...content) =>
    mine === question &&
    show(["Line ", String(line), " of ", h("code", object)], { file: RENDERED + object, line }, content);
  tell(h("p.muted", icon("working"), " Tracing…"));
  try {
    const { templates, values } = await ask("line-origin", { object, line });
    tell(
      templates.length ? placeList(templates) : h("p.muted", "No template line could be matched to it."),
      values.length
        ? h(
            "div.tree",
            values.map((value) => valueRow(value)),
          )
        : h("p.muted", "No value is printed in this line."),
    );
    if (mine === question) linkPlaces([...templates, ...values.map(({ winner }) => winner.location).filter(Boolean)]);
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
  const { values, lines } = await ask("value-reach", { file, line }).catch(() => ({ values: [] }));
  if (mine !== question) return;
  if (!values.length) return close();
  const objects = [...Map.groupBy(lines, objectOf)];
  const subject =
    values.length === 1 ? [h("code", values[0]), " affects"] : `The ${values.length} values at line ${line} affect`;
  const reach = lines.length
    ? ` ${count(lines.length, "line")} in ${count(objects.length, "object")}`
    : " no rendered line";
  show([subject, reach], { file, line }, objects.length > 0 && h("ul.reach", objects.map(reachRow)));
  highlight(lines);
}, 250);

function reachRow([object, places]) {
  const more = places.length > LINES_LISTED && h("span.muted", `and ${places.length - LINES_LISTED} more`);
  return h(
    "li",
    h("span.mono", object),
    places.slice(0, LINES_LISTED).map((place) => placeButton(place, `line ${place.line}`)),
    more,
  );
}
