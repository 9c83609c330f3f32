// Pastes, dropped files and uploads, wherever on the page they land.
import { openFolder } from "../folder/dialog.js";
import { droppedEntries, droppedFolder } from "../folder/sources.js";
import { changeChart } from "../setup/overrides.js";
import { CHART, currentSide, currentTab, named, setText, textOf } from "../state/files.js";
import { pasteOverExample, replaceExample } from "../state/starts.js";
import { keepUpload, setInstalledChart } from "../state/uploads.js";
import { discarding, setRequest, workspace } from "../state/workspace.js";
import { byId } from "../ui/dom.js";
import { orToast } from "../ui/toast.js";
import { chooseFiles } from "../ui/transfer.js";
import { focusEditor } from "./editor.js";

export const ARCHIVES = { accept: ".tgz,.gz,application/gzip" };
const GZIP = "31,139";
const ENCODINGS = { "255,254": "utf-16le", "254,255": "utf-16be" }; // by byte order mark

export function startIntake() {
  byId("upload").onclick = () =>
    chooseFiles(
      ARCHIVES,
      orToast(async ([file]) => changeChart(undefined, await keepUpload(file))),
    );
  byId("open-files").onclick = () => chooseFiles({ multiple: true }, openFiles);
  addEventListener("paste", pasteBesideEditor);
  addEventListener("drop", drop, true); // before the editor's own handler
  addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}

function pasteBesideEditor(event) {
  const text = event.clipboardData.getData("text/plain");
  if (!text.trim() || event.defaultPrevented || event.target.closest?.("input, textarea, dialog, #editor")) return;
  const { example, request } = workspace.now;
  const tab = currentTab().group === CHART ? { group: "inputs", name: request.inputs[0].name } : currentTab();
  const change = () => (setText(tab, text), workspace.set({ tab }));
  if (example && tab.group === "inputs") pasteOverExample(text);
  else if (textOf(tab).trim()) discarding(`Your paste replaced \`${tab.name}\`.`, change);
  else change();
  event.preventDefault();
  focusEditor();
}

function drop(event) {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  event.stopPropagation();
  const entries = droppedEntries(event.dataTransfer);
  if (entries.some((entry) => entry.isDirectory)) openFolder(droppedFolder(entries));
  else openFiles([...event.dataTransfer.files]);
}

/** Nothing changes unless every file can be used. */
const openFiles = orToast(async (chosen) => {
  const side = currentSide();
  const texts = await Promise.all(chosen.map(textIn));
  const files = chosen.map(({ name }, at) => ({ name, text: texts[at] })).filter(({ text }) => text !== null);
  const archives = chosen.filter((_, at) => texts[at] === null);
  if (archives.length > 1) throw new Error("Give one chart archive at a time.");
  const upload = archives.length ? await keepUpload(archives[0]) : null;
  if (files.length && workspace.now.example && side === "inputs") replaceExample(files);
  else if (files.length) addFiles(side, files);
  if (upload && side === "upgrade_from_values") setInstalledChart(undefined, upload);
  else if (upload) changeChart(undefined, upload);
});

/** Null for a chart archive. */
async function textIn(file) {
  const refuse = (why) => {
    throw new Error(`\`${file.name}\` ${why} To check a chart, drop the .tgz that \`helm package\` makes of it.`);
  };
  const bytes = new Uint8Array(await file.arrayBuffer().catch(() => refuse("cannot be read.")));
  const start = bytes.subarray(0, 2).join();
  if (start === GZIP) return null;
  const text = new TextDecoder(ENCODINGS[start]).decode(bytes);
  return text.includes("\0") ? refuse("is neither text nor a chart archive.") : text;
}

function addFiles(group, files) {
  const { request } = workspace.now;
  // The other side starts as a copy of the input, which a file is meant to replace.
  const isCopy = group !== "inputs" && JSON.stringify(request[group]) === JSON.stringify(request.inputs);
  const replacesCopy = isCopy && !files.every(({ name }) => named(request[group], name));
  const kept = replacesCopy ? [] : (request[group] ?? []).filter((file) => file.text.trim());
  const all = [...kept.map((old) => named(files, old.name) ?? old), ...files.filter(({ name }) => !named(kept, name))];
  const change = () => setRequest({ [group]: all }, { tab: { group, name: files[0].name } });
  const replaced = !isCopy && kept.find(({ name }) => named(files, name));
  if (replaced) discarding(`Replaced \`${replaced.name}\`.`, change);
  else change();
}
