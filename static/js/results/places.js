// A place as something to click: it opens in the editor, the diff or the manifests.
import { button, h } from "../ui/dom.js";

export const RENDERED = "rendered/";
const REMOTE = "remote:";
const ROLES = { input: "Your input", default: "Chart default", template: "Template", rendered: "Rendered" };

export const objectOf = (place) => place.file.slice(RENDERED.length);

export function placeButton(place, label = `${place.file.replace(/^rendered\/|^chart\/(?=.*\/)/, "")}:${place.line}`) {
  const steps = label.split(/(?<=\/)/).map((step) => [step, h("wbr")]); // else a narrow screen splits the line number
  if (place.file.startsWith(REMOTE)) return h("span.muted", steps); // it has no tab to open
  return button(".place", () => dispatchEvent(new CustomEvent("reveal", { detail: place })), steps);
}

export function placeRow(place) {
  return h(
    `li.role-${place.role}`,
    h("span.role", place.file.startsWith(REMOTE) ? "Remote base" : ROLES[place.role]),
    h(
      "div",
      h("code", dedented(place.snippet)),
      h("span.where", place.label && h("span.label", place.label.replaceAll("`", "")), placeButton(place)),
    ),
  );
}

function dedented(snippet) {
  const lines = snippet.split("\n");
  const margin = Math.min(...lines.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  return lines.map((line) => line.slice(margin)).join("\n");
}

export const placeList = (places) => h("ul.places", places.map(placeRow));

/** The errors and warnings on each rendered line, by object: `{finding, index, label, isLast}`s by line number. */
export function marksOf(findings) {
  const objects = new Map();
  findings.forEach((finding, index) => {
    const places = finding.locations.filter((place) => place.role === "rendered" && finding.severity !== "info");
    for (const [object, own] of Map.groupBy(places, objectOf)) {
      const lines = objects.get(object) ?? objects.set(object, new Map()).get(object);
      const last = Math.max(...own.map((place) => place.line));
      for (const { line, label } of own) {
        lines.set(line, [...(lines.get(line) ?? []), { finding, index, label, isLast: line === last }]);
      }
    }
  });
  return objects;
}
