// Runs a check whenever the workspace changes. Only the newest run can reach `result`.
import { events } from "../api.js";
import { partOf, releaseToShow } from "./releases.js";
import { store } from "./store.js";
import { bodyOf } from "./uploads.js";
import { isBlank, workspace } from "./workspace.js";

const TYPING_PAUSE_MS = 200;
const NOTHING = { checked: null, whole: null, release: undefined, report: null, setup: null };

export const result = store({
  // `checked` is the workspace that the report `whole` is about. Of several releases, `release` is in view, and
  // `report` is its part. `setup` arrives before the report does.
  ...NOTHING,
  running: false,
  stage: "", // the last that the running check has finished
  problem: "", // why the server gave no report
  frozen: false, // the report is a shared link's
});

let controller, timer, shared;
let chosen; // the name of the release that the user wants in view

function inView(whole) {
  const release = releaseToShow(whole, chosen);
  const report = partOf(whole, release);
  return { whole, release, report, setup: report.setup };
}

export function showRelease(name) {
  chosen = name;
  if (result.now.release) result.set(inView(result.now.whole));
}

/** Whether the report is about what is in the editor now. */
export const isCurrent = () => result.now.checked?.request === workspace.now.request;

export async function check() {
  const { signal } = restart();
  const checked = workspace.now;
  if (isBlank(checked)) return result.set({ ...NOTHING, running: false, problem: "", frozen: false });
  result.set({ running: true, stage: "", problem: "" });
  try {
    for await (const [name, report] of events("checks", await bodyOf(checked), signal)) {
      const { stage } = report;
      const hasVerdict = name === "done" || stage === "verdict";
      if (hasVerdict) result.set({ checked, ...inView(report), stage, running: name !== "done", frozen: false });
      else result.set(stage === "reading" || report.releases.length ? { stage } : { stage, setup: report.setup });
    }
  } catch (error) {
    if (!signal.aborted) result.set({ running: false, problem: error.message });
  }
}

function restart() {
  clearTimeout(timer);
  controller?.abort();
  return (controller = new AbortController());
}

function changed(pause) {
  restart();
  if (JSON.stringify(shared?.request) === JSON.stringify(workspace.now.request) && !workspace.now.uploads.chart) {
    const checked = workspace.now;
    return result.set({
      checked,
      ...inView(shared.report),
      stage: "fixes",
      running: false,
      problem: "",
      frozen: true,
    });
  }
  result.set({ running: true, stage: "", problem: "", frozen: false });
  timer = setTimeout(check, pause);
}

/** While the workspace has the request of `frozen`, its report is shown and nothing is run. */
export function startChecking(frozen) {
  shared = frozen;
  workspace.watch((now, before) => {
    if (now.example?.title !== before.example?.title) result.set(NOTHING);
    changed(TYPING_PAUSE_MS);
  }, "request");
  changed(0);
}
