// Keeps every workspace that holds work, in this browser tab only, since a paste may hold secrets.
// Each entry of the tab's history names its own, so Back and a reload return to it.
import { debounced } from "../ui/dom.js";
import { toast } from "../ui/toast.js";
import { isBlank, workspace } from "./workspace.js";

const PREFIX = "workspace:";
const LATEST = `latest:${location.pathname}`;

const saved = (id) => JSON.parse(sessionStorage.getItem(PREFIX + id));

export const holdsWork = (one) => one.touched && !isBlank(one);

/** That of this history entry. Otherwise, if `orLatest`, the last on this page that was more than a glance at an example. */
export const savedWorkspace = (orLatest) =>
  saved(history.state?.workspace) ?? (orLatest ? saved(sessionStorage.getItem(LATEST)) : null);

/** Newest first. */
const others = () =>
  Object.keys(sessionStorage)
    .filter((key) => key.startsWith(PREFIX) && key !== PREFIX + workspace.now.id)
    .map((key) => JSON.parse(sessionStorage.getItem(key)))
    .sort((one, other) => other.savedAt - one.savedAt);

export const earlierWork = () => others().filter(holdsWork);

export function forgetEarlierWork() {
  for (const { id } of others()) sessionStorage.removeItem(PREFIX + id);
}

function save(one) {
  try {
    sessionStorage.setItem(PREFIX + one.id, JSON.stringify({ ...one, savedAt: Date.now() }));
    if (one.touched || !one.example) sessionStorage.setItem(LATEST, one.id);
  } catch {
    const forget = { label: "Forget earlier work", run: () => (forgetEarlierWork(), save(workspace.now)) };
    const message = "The browser has no room to keep this text, so a reload would lose your latest changes.";
    toast(message, earlierWork().length > 0 && forget);
  }
}

export function startSaving() {
  const saveNow = () => save(workspace.now);
  // The address loses its query, which no longer says what the page holds once it is edited.
  const nameInHistory = () =>
    history.replaceState({ workspace: workspace.now.id }, "", location.pathname + location.hash);
  workspace.watch((_, before) => (save(before), nameInHistory()), "id");
  workspace.watch(debounced(saveNow, 300));
  addEventListener("pagehide", saveNow);
  addEventListener("hashchange", nameInHistory);
  // The browser may have kept this page alive while a later one changed the same workspace.
  addEventListener("pageshow", ({ persisted }) => persisted && workspace.set(savedWorkspace(false)));
  nameInHistory();
}
