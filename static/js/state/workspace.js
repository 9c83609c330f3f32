// All that the user has entered for one check. saved.js keeps it.
import { dismissToast, toast } from "../ui/toast.js";
import { store } from "./store.js";

export const FIRST_FILE = "input";

const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

export function workspaceOf(request = {}, exampleTitle = "") {
  const given = Object.fromEntries(Object.entries(request).filter(([, value]) => value !== null));
  const inputs = given.inputs?.length ? given.inputs : [{ name: FIRST_FILE, text: "" }];
  const upgrades = given.upgrade_from || given.upgrade_from_version || given.upgrade_from_values;
  return {
    id: newId(), // what it is saved under
    touched: false, // whether it holds any work of the user's
    request: { chart_files: [], stand_ins: {}, ...given, inputs }, // a check's body
    example: exampleTitle ? { title: exampleTitle, inputs, chart_files: given.chart_files } : null,
    ownChart: !given.chart && (given.chart_files ?? []).some((file) => file.name === "chart/Chart.yaml"),
    uploads: {}, // {id, name}, by the field of the request that it fills
    comparison: upgrades ? "upgrade" : given.compare_values ? "values" : "defaults",
    opened: [], // chart files that have a tab, as they were published
    editedOn: {}, // by a chart file's name, the chart and version that it was opened from
    versions: {}, // by a chart's name, the version that was last chosen for it
    tab: { group: "inputs", name: inputs[0].name },
  };
}

export const workspace = store(workspaceOf());

export const setRequest = (changes, others) =>
  workspace.set({ request: { ...workspace.now.request, ...changes }, touched: true, ...others });

export const isBlank = ({ request, uploads }) =>
  !request.chart && !uploads.chart && !request.chart_files.length && request.inputs.every(({ text }) => !text.trim());

let offered = null; // the workspace that Undo would bring back

/** Makes a change, and offers to take it back until the next one. `others` are further actions for the toast. */
export function undoably(message, change, before = workspace.now, ...others) {
  change();
  toast(message, { label: "Undo", run: undoOffered }, ...others);
  offered = before;
}

/** For a change that discards text: the workspace as it was stays among the earlier work. */
export function discarding(message, change) {
  undoably(message, () => {
    workspace.set({ id: newId() });
    change();
  });
}

/** Whether there was anything to undo. */
export function undoOffered() {
  const before = offered;
  if (before) workspace.set(before);
  return Boolean(before);
}

workspace.watch(() => {
  if (offered) dismissToast();
  offered = null;
}, "request");
