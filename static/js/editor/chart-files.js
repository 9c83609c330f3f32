// Opening the chart's own files, to read or to patch.
import { result } from "../state/checks.js";
import { chartContents } from "../state/explore.js";
import { CHART, named, setText, textOf } from "../state/files.js";
import { workspace } from "../state/workspace.js";
import { combobox } from "../ui/combobox.js";
import { byId } from "../ui/dom.js";
import { orToast } from "../ui/toast.js";
import { focusEditor } from "./editor.js";

const PREFIX = "chart/";

async function chartFiles() {
  const { request, ownChart } = workspace.now;
  if (ownChart) return request.chart_files;
  const { files } = await chartContents();
  return [...files, ...request.chart_files.filter(({ name }) => !named(files, name))];
}

export async function openChartFile(name) {
  const tab = { group: CHART, name };
  if (!named(workspace.now.opened, name)) {
    const file = named(await chartFiles(), name);
    if (!file) throw new Error(`\`${name}\` cannot be opened here: it is too large, or no template or values file.`);
    workspace.set({ opened: [...workspace.now.opened, file] });
  }
  workspace.set({ tab });
  return tab;
}

async function suggest(typed) {
  const paths = (await chartFiles()).map((file) => file.name.slice(PREFIX.length));
  const words = typed.toLowerCase().split(/\s+/);
  const found = paths.filter((path) => words.every((word) => path.toLowerCase().includes(word)));
  const isNew = /^\S+\.\w+$/.test(typed) && !found.length;
  const path = typed.includes("/") ? typed : `templates/${typed}`;
  const options = found.toSorted((one, other) => one.startsWith("charts/") - other.startsWith("charts/"));
  return isNew ? [{ value: path, detail: "Add this file" }] : options.map((value) => ({ value }));
}

async function choose(typed) {
  const options = await suggest(typed);
  const chosen = options.find(({ value }) => value === typed) ?? options[0];
  if (!chosen) return;
  const tab = { group: CHART, name: PREFIX + chosen.value };
  if (!named(await chartFiles(), tab.name) && textOf(tab) === undefined) setText(tab, "");
  await openChartFile(tab.name);
  byId("chart-files").close();
  focusEditor();
}

export function startChartFiles() {
  const input = byId("chart-file");
  const box = combobox(input, suggest);
  input.onchange = orToast((event) => !event.isTrusted && choose(input.value.trim()));
  byId("browse-chart").onclick = () => {
    input.value = "";
    byId("chart-files").showModal();
    box.open("");
  };
  result.watch(closeOtherChartsFiles, "setup");
}

function closeOtherChartsFiles({ setup }, { setup: old }) {
  const { opened, ownChart, request } = workspace.now;
  if (ownChart || !setup?.chart_name || !old?.chart_name) return;
  if (setup.chart_name === old.chart_name && setup.version === old.version) return;
  workspace.set({ opened: opened.filter(({ name }) => named(request.chart_files, name)) });
}
