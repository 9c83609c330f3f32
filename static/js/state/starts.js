// Starting afresh. Nothing of the user's is ever checked against an example's chart by accident.
import { FIRST_FILE, discarding, isBlank, setRequest, undoably, workspace, workspaceOf } from "./workspace.js";

const SCRATCH_TEMPLATE = `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  greeting: {{ .Values.greeting | quote }}
`;

function startWith(next, message, ...actions) {
  if (isBlank(workspace.now)) workspace.set(next);
  else undoably(message, () => workspace.set(next), workspace.now, ...actions);
}

export const startEmpty = () => startWith(workspaceOf(), "Cleared.");

/** An example has no cluster, so what is said of one is the user's. */
function ownCluster() {
  const { cluster, pod_security, add_ons, api_versions } = workspace.now.request;
  return { cluster, pod_security, add_ons, api_versions };
}

export const replaceExample = (inputs, ...actions) =>
  startWith(
    { ...workspaceOf({ inputs, ...ownCluster() }), touched: true },
    "Your input replaced the example and its chart.",
    ...actions,
  );

export const pasteOverExample = (text, ...actions) => replaceExample([{ name: FIRST_FILE, text }], ...actions);

/** A paste at the cursor edits the example, unless it is a whole input of its own and nothing was edited before it. */
export function pasteIntoExample(pasted, insert) {
  const before = workspace.now;
  const text = pasted.trim();
  const isCopied = [...before.request.inputs, ...before.request.chart_files].some((file) => file.text.includes(text));
  const isWhole = /^\n*(?:\S.*\n\s*\S|(?:\$ )?helm )/.test(pasted);
  if (isCopied || !/\s/.test(text)) insert();
  else if (isWhole && !before.touched) {
    pasteOverExample(pasted, { label: "Add it to the example", run: () => (workspace.set(before), insert()) });
  } else {
    const alone = { label: "Check it on its own", run: () => (workspace.set(before), pasteOverExample(pasted)) };
    undoably("Pasted into the example.", insert, before, alone);
  }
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

/**
 * `chart` is a reference; an upload goes beside it. `last` is the last check's chart: its `name` if it could be
 * fetched, and the `version` that was asked for. One that could not was mistyped, so its version and edits carry over.
 */
export function chooseChart(chart, upload, last) {
  const { example, request, uploads, ownChart } = workspace.now;
  const versions = last.name ? { ...workspace.now.versions, [last.name]: request.version } : workspace.now.versions;
  const isMended = !last.name && !ownChart;
  const name = chart?.split(/[/ ]/).findLast(Boolean);
  const remembered = Object.hasOwn(versions, name) ? versions[name] : undefined;
  const version = chart && ((isMended && last.version) || remembered);
  const change = () => {
    const isEdited = JSON.stringify(request.inputs) !== JSON.stringify(example?.inputs);
    if (example) workspace.set(workspaceOf({ ...ownCluster(), ...(isEdited && { inputs: request.inputs }) }));
    const others = { uploads: { ...uploads, chart: upload }, ownChart: false, versions };
    if (isMended) setRequest({ chart, version }, others);
    else setRequest({ chart, version, chart_files: [] }, { ...others, opened: [], editedOn: {} });
  };
  if (example) undoably("Your chart replaced the example.", change);
  else if (request.chart_files.length && !isMended) discarding("The last chart's edited files were dropped.", change);
  else change();
}
