// The full output, and the chart's NOTES.
import { result } from "../state/checks.js";
import { rendered } from "../state/explore.js";
import { button, byId, h, icon, prose } from "../ui/dom.js";
import { orToast } from "../ui/toast.js";
import { copy, download } from "../ui/transfer.js";
import { count } from "../ui/words.js";
import { linesOf } from "./diff.js";
import { objectList } from "./objects.js";
import { placeButton } from "./places.js";

let list;

export function startManifests(handlers) {
  list = objectList(byId("manifest-list"), byId("manifest-search"), byId("manifest-fold"), handlers);
  byId("copy-manifests").onclick = orToast(async () => copy(await everything(), "all the manifests"));
  byId("download-manifests").onclick = orToast(async () => download(await everything(), "manifests.yaml"));
  return list;
}

async function everything() {
  const source = (template) => `# Source: ${template.replace(/^chart/, result.now.report.setup.chart_name)}`;
  return (await rendered()).manifests
    .map(({ template, text }) => `---\n${source(template)}\n${linesOf(text).join("\n")}\n`)
    .join("");
}

export const manifestsView = {
  load: rendered,
  fail: (message) => list.show([], [], h("p.blank", prose(message))),
  draw({ manifests, notes }) {
    const objects = manifests.map(({ object, template, text }) =>
      entry(object, text, template, `${object.replaceAll("/", "-")}.yaml`),
    );
    if (notes.trim())
      objects.push({ ...entry("NOTES", notes, "chart/templates/NOTES.txt", "NOTES.txt"), isTraceable: false });
    list.show(
      objects,
      result.now.report.findings,
      !objects.length && h("p.blank", "The chart renders nothing with these values."),
    );
  },
};

function entry(name, text, template, fileName) {
  const lines = linesOf(text);
  let rows;
  return {
    name,
    numbers: ["after"],
    rows: () => (rows ??= lines.map((line, index) => ({ line: { kind: "same", text: line, after: index + 1 } }))),
    summary: () => h("span.counts.muted", count(lines.length, "line")),
    actions: () =>
      h(
        "div.object-actions",
        placeButton({ file: template, line: 1 }, template.replace("chart/", "")),
        button(".button.quiet.small.push", () => copy(text, name), icon("copy"), "Copy"),
        button(".button.quiet.small", () => download(text, fileName), icon("download"), "Download"),
      ),
  };
}
