// Pastes, dropped files and uploads, wherever on the page they land.
import { currentTab, named, setText, textOf } from "../state/files.js";
import { chooseChart, isOwnPaste, pasteOverExample, replaceExample } from "../state/starts.js";
import { keepUpload } from "../state/uploads.js";
import { setRequest, undoably, workspace } from "../state/workspace.js";
import { byId } from "../ui/dom.js";
import { orToast } from "../ui/toast.js";
import { chooseFiles } from "../ui/transfer.js";
import { focusEditor } from "./editor.js";

export const ARCHIVES = { accept: ".tgz,.gz,application/gzip" };
const isArchive = (file) => /\.t?gz$/i.test(file.name);

export function startIntake() {
  byId("upload").onclick = () =>
    chooseFiles(
      ARCHIVES,
      orToast(([file]) => uploadChart(file)),
    );
  byId("open-files").onclick = () => chooseFiles({ multiple: true }, openFiles);
  // These run before the editor's own handlers.
  addEventListener("paste", paste, true);
  addEventListener("drop", drop, true);
  addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}

function paste(event) {
  const text = event.clipboardData.getData("text/plain");
  if (!text.trim() || event.target.closest?.("input, textarea, dialog")) return;
  const inEditor = byId("editor").contains(event.target);
  const { request } = workspace.now;
  const isFirstInput = currentTab().group === "inputs" && currentTab().name === request.inputs[0].name;
  if (isOwnPaste(text) && (isFirstInput || !inEditor)) pasteOverExample(text);
  else if (inEditor) return;
  else replaceFirstInput(text);
  event.preventDefault();
  event.stopPropagation();
  focusEditor();
}

function replaceFirstInput(text) {
  const tab = { group: "inputs", name: workspace.now.request.inputs[0].name };
  const change = () => (setText(tab, text), workspace.set({ tab }));
  if (textOf(tab).trim()) undoably(`Your paste replaced \`${tab.name}\`.`, change);
  else change();
}

function drop(event) {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  event.stopPropagation();
  openFiles([...event.dataTransfer.files]);
}

const uploadChart = async (file) => chooseChart(undefined, await keepUpload(file));

const openFiles = orToast(async (chosen) => {
  const read = async (file) => ({ name: file.name, text: await file.text() });
  const files = await Promise.all(chosen.filter((file) => !isArchive(file)).map(read));
  if (files.length && workspace.now.example) replaceExample(files);
  else if (files.length) addInputs(files);
  if (chosen.some(isArchive)) await uploadChart(chosen.find(isArchive));
});

function addInputs(files) {
  const kept = workspace.now.request.inputs.filter((file) => file.text.trim());
  const inputs = [
    ...kept.map((old) => named(files, old.name) ?? old),
    ...files.filter(({ name }) => !named(kept, name)),
  ];
  const change = () => setRequest({ inputs }, { tab: { group: "inputs", name: files[0].name } });
  const replaced = kept.find(({ name }) => named(files, name));
  if (replaced) undoably(`Replaced \`${replaced.name}\`.`, change);
  else change();
}
