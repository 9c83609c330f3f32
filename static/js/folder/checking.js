// Checks every release of a folder or a git repository. The server is told all paths, and gets the files it asks for.
import { events } from "../api.js";
import { store } from "../state/store.js";
import { keepUpload } from "../state/uploads.js";
import { workspace, workspaceOf } from "../state/workspace.js";
import { inBase64 } from "./sources.js";

const NOTHING = { name: "", running: false, problem: "", releases: [], files: [], archives: {}, opened: {} };

/** `opened` has the workspace of each release that was looked at, by its name. */
export const folder = store(NOTHING);

let controller;

/** `source` resolves to a folder's `{name, files}`, or is `{name, git_url}`. */
export async function checkFolder(source) {
  controller?.abort();
  const { signal } = (controller = new AbortController());
  folder.set({ ...NOTHING, running: true });
  try {
    const { name, files = new Map(), git_url } = await source;
    signal.throwIfAborted();
    folder.set({ name });
    const { example, request } = workspace.now;
    const options = example ? {} : { kube_version: request.kube_version };
    const body = { git_url, folder: { paths: [...files.keys()], contents: Object.create(null), options } };
    let result;
    while ((result = await ask(body, signal)).wanted.length) {
      for (const path of result.wanted) body.folder.contents[path] = await inBase64(await files.get(path)());
    }
    folder.set({ ...result, running: false });
  } catch (error) {
    if (!signal.aborted) folder.set({ running: false, problem: error.message });
  }
}

async function ask(body, signal) {
  for await (const [event, data] of events("folders", body, signal)) {
    if (event === "done") return data;
    if (event === "releases") folder.set({ releases: data });
    if (event === "release") {
      folder.set({ releases: folder.now.releases.map((each) => (each.name === data.name ? data : each)) });
    }
  }
}

/** With only its own files, and as the user left it if it was opened before. */
export async function openRelease({ name, request, chart }) {
  const { files, archives, opened } = folder.now;
  const next = opened[name] ?? (await newWorkspace(request, files, archives, chart));
  folder.set({ opened: { ...folder.now.opened, [name]: next } });
  workspace.set(next);
}

async function newWorkspace({ options, inputs, cluster }, files, archives, chartName) {
  const picked = (positions) => positions.map((at) => files[at]);
  const archive = archives[options.chart];
  const request = { ...options, inputs: picked(inputs), cluster: picked(cluster), ...(archive && { chart: null }) };
  const bytes = archive && Uint8Array.from(atob(archive), (character) => character.charCodeAt(0));
  const uploads = archive ? { chart: await keepUpload(new File([bytes], chartName || "chart")) } : {};
  return { ...workspaceOf(request), uploads };
}

export const releaseInView = () => Object.keys(folder.now.opened).find((name) => isOpen(folder.now.opened[name]));

const isOpen = ({ id }) => id === workspace.now.id;

workspace.watch((now) => {
  const name = releaseInView();
  if (name) folder.now.opened[name] = now;
});
