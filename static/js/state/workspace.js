// All that the user has entered. It is kept for this browser tab only, since a paste may hold secrets.
import { debounced } from "../ui/dom.js";
import { dismissToast, toast } from "../ui/toast.js";
import { store } from "./store.js";

export const FIRST_FILE = "input";
const KEY = `workspace:${location.pathname}`;

export function workspaceOf(request = {}, exampleTitle = "") {
  const given = Object.fromEntries(Object.entries(request).filter(([, value]) => value !== null));
  const inputs = given.inputs?.length ? given.inputs : [{ name: FIRST_FILE, text: "" }];
  const upgrades = given.upgrade_from || given.upgrade_from_version || given.upgrade_from_values;
  return {
    request: { chart_files: [], stand_ins: {}, ...given, inputs }, // a check's body
    example: exampleTitle ? { title: exampleTitle, inputs } : null, // until the user's own paste or chart replaces it
    ownChart: !given.chart && (given.chart_files ?? []).some((file) => file.name === "chart/Chart.yaml"),
    uploads: {}, // {id, name}, by the field of the request that it fills
    comparison: upgrades ? "upgrade" : given.compare_values ? "values" : "defaults",
    opened: [], // chart files that have a tab, as they were when opened
    tab: { group: "inputs", name: inputs[0].name },
  };
}

export const workspace = store(workspaceOf());

export const setRequest = (changes, others) =>
  workspace.set({ request: { ...workspace.now.request, ...changes }, ...others });

export const isBlank = ({ request, uploads }) =>
  !request.chart && !uploads.chart && !request.chart_files.length && request.inputs.every(({ text }) => !text.trim());

let undoIsOffered = false;

/** Makes a change, and offers to take it back until the next one. */
export function undoably(message, change, before = workspace.now) {
  change();
  toast(message, { label: "Undo", run: () => workspace.set(before) });
  undoIsOffered = true;
}

export const savedWorkspace = () => JSON.parse(sessionStorage.getItem(KEY));

function save() {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(workspace.now));
  } catch {
    toast("The browser has no room to keep this text, so a reload would lose your latest changes.");
  }
}

workspace.watch(() => {
  if (undoIsOffered) dismissToast();
  undoIsOffered = false;
}, "request");
workspace.watch(debounced(save, 300));
addEventListener("pagehide", save);
