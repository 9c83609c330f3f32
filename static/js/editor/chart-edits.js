// The edited files of a chart: their patch, and what becomes of them when the chart's version changes.
import { isCurrent, result } from "../state/checks.js";
import { ask, chartContents } from "../state/explore.js";
import { named } from "../state/files.js";
import { discarding, setRequest, workspace } from "../state/workspace.js";
import { button, byId, fill, h, icon, prose } from "../ui/dom.js";
import { orToast, toast } from "../ui/toast.js";
import { download } from "../ui/transfer.js";
import { labelOf, publishedFile } from "./chart-files.js";

export function startChartEdits() {
  byId("download-patch").onclick = orToast(downloadPatch);
  const enable = () => (byId("download-patch").disabled = !workspace.now.request.chart_files.length);
  workspace.watch(enable, "request");
  enable();
  result.watch(noticeCarriedEdits, "report");
}

async function downloadPatch() {
  const { ownChart, example } = workspace.now;
  const originals = ownChart ? (example?.chart_files ?? []) : null;
  const patch = await ask("chart-patch", { originals }, workspace.now);
  if (patch) download(patch, `${result.now.setup?.chart_name || "chart"}.patch`);
  else toast("No file differs from the chart's own.");
}

/** An edit replaces a whole file, so on another version it also undoes what that version changed in the file. */
async function noticeCarriedEdits() {
  const { report, frozen } = result.now;
  const { request, ownChart } = workspace.now;
  if (result.now.release?.unused_options.includes("chart_files")) return draw([]);
  if (ownChart || !request.chart_files.length || !report?.setup.chart_name) return draw([]);
  const shared = { name: report.setup.chart_name, version: report.setup.version };
  const chart = frozen ? shared : await chartContents().catch(() => null);
  if (!chart || !isCurrent() || workspace.now.request !== request) return;
  const names = request.chart_files.map(({ name }) => name);
  const editedOn = Object.fromEntries(names.map((name) => [name, workspace.now.editedOn[name] ?? labelOf(chart)]));
  workspace.set({ editedOn: { ...workspace.now.editedOn, ...editedOn } });
  draw(
    names.filter((name) => editedOn[name] !== labelOf(chart)),
    labelOf(chart),
  );
}

function draw(names, chart) {
  const listed = (words) => new Intl.ListFormat("en").format(new Set(words));
  const files = listed(names.map((name) => `\`${name.replace("chart/", "")}\``));
  const origins = listed(names.map((name) => workspace.now.editedOn[name]));
  const message = `You edited ${files} on ${origins}. Your text now replaces whatever ${chart} has there.`;
  const choice = (label, action) =>
    button(
      ".button.small",
      orToast(() => settle(action)),
      label,
    );
  byId("carried-edits").hidden = !names.length;
  fill(
    byId("carried-edits"),
    names.length > 0 && [
      h("p", icon("warning"), " ", prose(message)),
      choice("Keep my edits", () => keep(names, chart)),
      choice("Drop my edits", () => drop(names)),
    ],
  );
}

async function settle(action) {
  await action();
  draw([]);
  byId("verdict").focus({ preventScroll: true });
}

async function keep(names, chart) {
  const published = [];
  for (const name of names) published.push((await publishedFile(name)) ?? { name, text: "" });
  const { opened, editedOn } = workspace.now;
  workspace.set({
    opened: opened.map((file) => named(published, file.name) ?? file),
    editedOn: { ...editedOn, ...Object.fromEntries(names.map((name) => [name, chart])) },
  });
}

function drop(names) {
  const others = (files) => files.filter(({ name }) => !names.includes(name));
  const { request, opened } = workspace.now;
  const change = () => setRequest({ chart_files: others(request.chart_files) }, { opened: others(opened) });
  discarding("Dropped your edits.", change);
}
