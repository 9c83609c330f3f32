// The fields over the editor. Each shows what the paste says until the user sets it.
import { call } from "../api.js";
import { result } from "../state/checks.js";
import { chartVersions } from "../state/explore.js";
import { narrowedTo } from "../state/releases.js";
import { setRequest, workspace } from "../state/workspace.js";
import { combobox } from "../ui/combobox.js";
import { byId, fill, h } from "../ui/dom.js";
import { orToast } from "../ui/toast.js";
import { DEPLOYERS, minor } from "../ui/words.js";
import { changeChart } from "./overrides.js";

const SEARCH_PAUSE_MS = 250;
const CHART_HINT = "A name to search for, a URL or oci://";
let offers = { deployers: [], kube_versions: [], helm_versions: [] };

export function startOptions() {
  combobox(byId("chart"), searchCharts);
  combobox(byId("version"), suggestVersions);
  onCommit("chart", (chart) => changeChart(chart));
  for (const field of ["version", "release", "namespace"]) onCommit(field, (value) => setRequest({ [field]: value }));
  for (const field of ["kube_version", "helm_version"]) {
    byId(field).onchange = ({ target }) => setRequest({ [field]: target.value || undefined });
  }
  // Each deployer brings its own Helm.
  byId("deployer").onchange = ({ target }) =>
    setRequest({ deployer: target.value || undefined, helm_version: undefined });
  byId("more-options").onclick = ({ currentTarget }) => {
    currentTarget.ariaExpanded = byId("further").hidden;
    byId("further").hidden = !byId("further").hidden;
  };
  workspace.watch(draw, "request");
  result.watch(draw, "setup");
  draw();
  orToast(async () => {
    offers = await call("offers");
    draw();
  })();
}

/** Calls back with a text field's new value, or with nothing when it is emptied. */
export function onCommit(field, commit) {
  const input = byId(field);
  input.onchange = () => {
    const value = input.value.trim();
    if (value === input.defaultValue) return;
    input.value = input.defaultValue = value;
    commit(value || undefined);
  };
}

/** What the user is still typing is left alone. */
export function showText(field, text = "") {
  const input = byId(field);
  const isTyping = input === document.activeElement && input.value !== input.defaultValue;
  input.defaultValue = text;
  if (!isTyping && input.value !== text) input.value = text;
}

export async function suggestVersions(typed) {
  if (workspace.now.ownChart) return [];
  return (await chartVersions()).filter((version) => version.includes(typed)).map((value) => ({ value }));
}

async function searchCharts(typed, isWanted) {
  if (!/^[\w -]{2,}$/.test(typed)) return [];
  await new Promise((resolve) => setTimeout(resolve, SEARCH_PAUSE_MS));
  const found = isWanted() ? await call(`charts?${new URLSearchParams({ search: typed })}`) : [];
  return found.map(({ reference, repository, name, version, official, description }) => ({
    value: reference,
    label: `${repository}/${name} ${version}${official ? " (official)" : ""}`,
    detail: description,
  }));
}

function draw() {
  const { ownChart } = workspace.now;
  const request = narrowedTo(workspace.now.request, result.now.release);
  const setup = result.now.setup ?? {};
  showText("chart", ownChart ? "" : chartLabel(setup));
  byId("chart").placeholder = ownChart ? chartLabel(setup) : CHART_HINT;
  for (const field of ["version", "release", "namespace"]) showText(field, request[field] ?? setup[field]);
  for (const field of ["chart", "version", "release", "namespace"]) {
    byId(field).classList.toggle("derived", !request[field] && !(field === "chart" && workspace.now.uploads.chart));
  }
  byId("version").disabled = ownChart;
  showChoice("deployer", offers.deployers, setup.deployer, (name) => DEPLOYERS[name]);
  showChoice("kube_version", offers.kube_versions, setup.kube_version && minor(setup.kube_version));
  showChoice("helm_version", offers.helm_versions, setup.helm_version);
}

function chartLabel({ chart, chart_name: name }) {
  const { request, uploads, ownChart, example } = workspace.now;
  if (result.now.release?.unused_options.includes("chart")) return chart;
  if (uploads.chart) return `${uploads.chart.name} (uploaded)`;
  if (ownChart) return `${name || "chart"} (${example ? "the example's chart" : "written here"})`;
  if (request.chart?.startsWith("link:")) return `${name || "chart"} (as shared)`;
  return request.chart ?? (chart?.startsWith("upload:") ? "" : chart);
}

function showChoice(field, offered, used, label = (value) => value) {
  const chosen = workspace.now.request[field] ?? "";
  const automatic = used && !chosen ? `${label(used)} (auto)` : "Auto";
  const values = [...new Set([...offered, chosen])].filter(Boolean);
  const select = byId(field);
  const options = [
    h("option", { value: "" }, automatic),
    ...values.map((value) => h("option", { value }, label(value))),
  ];
  // Replacing the options would close the list under the user's pointer.
  if (select.textContent !== options.map((option) => option.text).join("")) fill(select, options);
  select.value = chosen;
}
