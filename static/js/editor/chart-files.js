// Opening the chart's own files, to read or to patch, and adding new ones.
import { result } from "../state/checks.js";
import { ask, chartContents, unedited } from "../state/explore.js";
import { CHART, named, setText, without } from "../state/files.js";
import { workspace } from "../state/workspace.js";
import { combobox } from "../ui/combobox.js";
import { byId, fill, prose } from "../ui/dom.js";
import { focusEditor } from "./editor.js";

const PREFIX = "chart/";
const SCHEMA = "values.schema.json";
const AT_TOP = /^(?:Chart\.(?:yaml|lock)|values(?:[.-].*)?\.(?:ya?ml|json)|README\.md|\.helmignore)$/;
const NEW_PATH = /^(?:[\w@+-][\w@+.-]*\/)*[\w@+.-]*\.\w+$/;

export const labelOf = ({ name, version }) => `${name} ${version}`;

async function paths() {
  const { request, ownChart } = workspace.now;
  const { files = [], other_files = [] } = ownChart ? {} : await chartContents();
  const names = [...files, ...request.chart_files].map(({ name }) => name);
  return [...new Set([...names, ...other_files])].map((name) => name.slice(PREFIX.length));
}

/** Nothing if the chart has no such file. */
export async function publishedFile(name) {
  const { files, other_files } = await chartContents();
  return other_files.includes(name) ? ask("chart-file", { name }, unedited()) : named(files, name);
}

export async function openChartFile(name) {
  const tab = { group: CHART, name };
  const { opened, ownChart, request } = workspace.now;
  if (!named(opened, name)) {
    const edited = named(request.chart_files, name);
    const file = ownChart ? edited : ((await publishedFile(name)) ?? (edited && { name, text: "" }));
    if (!file) throw new Error(`The chart has no file \`${name}\`.`);
    const origin = ownChart || edited ? {} : { [name]: labelOf(await chartContents()) };
    const { opened: others, editedOn } = workspace.now;
    workspace.set({ opened: [...without(others, name), file], editedOn: { ...editedOn, ...origin } });
  }
  workspace.set({ tab });
  return tab;
}

/** The chart's own file of just this name comes first, then a new one of this name, then all that hold its words. */
async function suggest(text) {
  const typed = text.replaceAll("\\", "/").replace(/^(?:\.?\/|chart\/)/, "");
  const all = await paths();
  const words = typed.toLowerCase().split(/\s+/);
  const path = typed.includes("/") || AT_TOP.test(typed) ? typed : `templates/${typed}`;
  const rank = (one) => {
    if (one === path || one === typed) return 0;
    if (one.startsWith("charts/")) return 4;
    return one.toLowerCase().endsWith(`/${typed.toLowerCase()}`) ? 1 : 3;
  };
  const found = all.filter((one) => words.every((word) => one.toLowerCase().includes(word)));
  const options = found.map((value) => ({ value, rank: rank(value) }));
  if (NEW_PATH.test(path) && !all.includes(path)) options.push({ value: path, detail: "Add this file", rank: 2 });
  return options.sort((one, other) => one.rank - other.rank);
}

async function choose(typed) {
  const [chosen] = await suggest(typed);
  if (!chosen) throw new Error("No file matches. A new file's name needs an extension, as in `role.yaml`.");
  const tab = { group: CHART, name: PREFIX + chosen.value };
  if (chosen.detail) setText(tab, chosen.value.endsWith(SCHEMA) ? "{}\n" : "");
  await openChartFile(tab.name);
  byId("chart-files").close();
  focusEditor();
}

export function startChartFiles() {
  const [input, refusal] = [byId("chart-file"), byId("chart-file-refusal")];
  const box = combobox(input, suggest);
  input.onchange = ({ isTrusted }) =>
    isTrusted || choose(input.value.trim()).catch((error) => fill(refusal, prose(error.message)));
  input.oninput = () => fill(refusal);
  byId("browse-chart").onclick = () => {
    input.value = "";
    fill(refusal);
    byId("chart-files").showModal();
    box.open("");
  };
  result.watch(closeOtherChartsFiles, "setup");
}

let lastChart;

function closeOtherChartsFiles({ setup }) {
  if (!setup?.chart_name) return;
  const { id, opened, ownChart, request } = workspace.now;
  const chart = { id, label: `${setup.chart_name} ${setup.version}` };
  const hasChanged = lastChart?.id === id && lastChart.label !== chart.label;
  lastChart = chart;
  if (hasChanged && !ownChart) workspace.set({ opened: opened.filter(({ name }) => named(request.chart_files, name)) });
}
