// Questions about the check whose report is shown.
import { EDITOR, call } from "../api.js";
import { result } from "./checks.js";
import { narrowedTo } from "./releases.js";
import { bodyOf } from "./uploads.js";
import { workspace } from "./workspace.js";

const asking = new Map();
const answers = new Map();

/** A newer question of the same kind aborts this one. */
export async function ask(kind, fields = {}, about = result.now.checked ?? workspace.now) {
  asking.get(kind)?.abort();
  const controller = new AbortController();
  asking.set(kind, controller);
  const json = { check: narrowedTo(await bodyOf(about), result.now.release), ...fields };
  return call(`explore/${kind}?editor=${EDITOR}`, { json, signal: controller.signal });
}

/** Keeps the last answer of a kind for as long as `key` stays the same. */
function remembered(kind, key, about) {
  if (!answers.has(kind) || answers.get(kind).key !== key) {
    const entry = { key, answer: ask(kind, {}, about) };
    entry.answer.catch(() => answers.get(kind) === entry && answers.delete(kind));
    answers.set(kind, entry);
  }
  return answers.get(kind).answer;
}

let view = {};

/** The same for as long as one release of one check is in view. */
function keyOfView() {
  const { checked, release } = result.now;
  if (view.checked !== checked || view.name !== release?.name) view = { checked, name: release?.name };
  return view;
}

let frozenManifests;
export const freezeManifests = (manifests) => (frozenManifests = manifests);

export async function rendered() {
  if (!result.now.frozen) return remembered("rendered", keyOfView());
  if (!frozenManifests) throw new Error("This link holds no manifests.");
  return frozenManifests;
}

export const mergedValues = () => remembered("merged-values", keyOfView());

export const chartVersions = () =>
  remembered("chart-versions", result.now.setup?.chart || workspace.now.request, workspace.now);

/** A request about the chart as it was published, without the user's edits. */
export const unedited = () => ({ ...workspace.now, request: { ...workspace.now.request, chart_files: [] } });

/** The chart as it was published, without the user's edits, unless it is all their own. */
export function chartContents() {
  const { request, ownChart } = workspace.now;
  const { setup } = result.now;
  if (ownChart) return remembered("chart-contents", request.chart_files, workspace.now);
  // The setup may lag behind the request, and an edited Chart.yaml hides the version from it.
  const key = setup?.chart ? JSON.stringify([setup.chart, setup.version, request.chart, request.version]) : request;
  return remembered("chart-contents", key, unedited());
}
