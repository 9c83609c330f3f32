// Starting afresh. Nothing of the user's is ever checked against an example's chart by accident.
import { FIRST_FILE, isBlank, setRequest, undoably, workspace, workspaceOf } from "./workspace.js";

const SCRATCH_TEMPLATE = `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  greeting: {{ .Values.greeting | quote }}
`;

export function startWith(next, message, before = workspace.now) {
  if (isBlank(before)) workspace.set(next);
  else undoably(message, () => workspace.set(next), before);
}

export const startEmpty = () => startWith(workspaceOf(), "Cleared.");

export const replaceExample = (inputs) =>
  startWith(workspaceOf({ inputs }), "Your input replaced the example and its chart.");

export const pasteOverExample = (text) => replaceExample([{ name: FIRST_FILE, text }]);

/** A word, or lines copied from the example itself, only edit it. */
export function isOwnPaste(text) {
  const { example, request } = workspace.now;
  const lines = text.trim().replaceAll("\r", "");
  const isCopied = [...request.inputs, ...request.chart_files].some((file) => file.text.includes(lines));
  return Boolean(example) && /\s/.test(lines) && !isCopied;
}

export function startScratchChart() {
  const template = { name: "chart/templates/configmap.yaml", text: SCRATCH_TEMPLATE };
  const chart_files = [
    { name: "chart/Chart.yaml", text: "apiVersion: v2\nname: scratch\nversion: 0.1.0\n" },
    { name: "chart/values.yaml", text: "# What the ConfigMap says.\ngreeting: hello\n" },
    template,
  ];
  const next = workspaceOf({ inputs: [{ name: "values.yaml", text: "greeting: ahoy\n" }], chart_files });
  const tab = { group: "chart_files", name: template.name };
  startWith({ ...next, opened: chart_files.slice(1), tab }, "Started a scratch chart.");
}

/** `chart` is a reference; an upload goes beside it. Edits of the last chart do not carry over. */
export function chooseChart(chart, upload) {
  const before = workspace.now;
  const { example, request, uploads } = before;
  const change = () => {
    const isEdited = JSON.stringify(request.inputs) !== JSON.stringify(example?.inputs);
    if (example) workspace.set(workspaceOf(isEdited ? { inputs: request.inputs } : {}));
    const others = { uploads: { ...uploads, chart: upload }, ownChart: false, opened: [] };
    setRequest({ chart, version: undefined, chart_files: [] }, others);
  };
  if (!request.chart_files.length) change();
  else undoably(example ? "Your chart replaced the example." : "The last chart's edited files were dropped.", change);
}
