// The tabs over the editor, and what can be done with a file.
import { ask } from "../state/explore.js";
import {
  CHART,
  CLUSTER,
  currentSide,
  currentTab,
  isPatched,
  sameTab,
  tabs,
  textOf,
  unusedName,
  without,
} from "../state/files.js";
import { discarding, setRequest, workspace } from "../state/workspace.js";
import { byId, fill, h, icon } from "../ui/dom.js";
import { orToast } from "../ui/toast.js";
import { copy, download } from "../ui/transfer.js";
import { arrowThroughTabs } from "../ui/widgets.js";
import { focusEditor } from "./editor.js";
import { languageOf } from "./languages.js";

const ROLES = { compare_values: "compared", upgrade_from_values: "installed", [CHART]: "chart" };
const EXTENSIONS = { yaml: ".yaml", hcl: ".tf", shell: ".sh", text: ".md" };
const baseName = (name) => name.split("/").at(-1);
let drawn;

export function startTabs() {
  arrowThroughTabs(byId("files"));
  byId("add-file").onclick = addFile;
  byId("rename-file").onclick = () => rename(currentTab());
  byId("remove-file").onclick = () => remove(currentTab());
  byId("download-file").onclick = () => download(textOf(currentTab()), downloadName(currentTab()));
  byId("copy-values").onclick = orToast(async () => {
    await copy(await ask("plain-values", {}, workspace.now), "your input as one values file");
  });
  workspace.watch(draw);
  draw();
}

function downloadName(tab) {
  const name = baseName(tab.name);
  return /\.\w+$/.test(name) || tab.group === CHART ? name : name + EXTENSIONS[languageOf(name, textOf(tab))];
}

function draw() {
  const current = currentTab();
  const picture = JSON.stringify([tabs(), tabs().map(isPatched), current, hasCluster()]);
  if (picture === drawn) return;
  drawn = picture;
  const hadFocus = byId("files").contains(document.activeElement);
  fill(
    byId("files"),
    tabs().map((tab) => tabButton(tab, sameTab(tab, current))),
  );
  const selected = byId("files").querySelector("[aria-selected=true]");
  byId("files").scrollLeft = selected.offsetLeft + selected.offsetWidth - byId("files").clientWidth;
  if (hadFocus) selected.focus();
  byId("rename-file").disabled = [CHART, CLUSTER].includes(current.group);
  byId("remove-file").disabled = !isClosable(current);
  byId("remove-file").textContent = isPatched(current) ? "Drop my edits of this file" : "Remove this file";
}

function hasCluster() {
  const { cluster, pod_security, add_ons, api_versions } = workspace.now.request;
  return Boolean(cluster?.length || pod_security || add_ons?.length || api_versions?.length);
}

const isClosable = ({ group }) => group === CHART || workspace.now.request[group]?.length > 1;

function label(tab) {
  if (tab.group !== CLUSTER) return tab.group === CHART ? baseName(tab.name) : tab.name;
  return isClosable(tab) ? [h("small", "cluster"), tab.name] : "Cluster";
}

function tabButton(tab, isSelected) {
  const attributes = {
    type: "button",
    role: "tab",
    title: tab.name,
    tabindex: isSelected ? 0 : -1,
    "aria-selected": String(isSelected),
    onclick: ({ target }) => (target.closest(".close") ? close(tab) : workspace.set({ tab })),
    onkeydown: ({ key }) => key === "Delete" && isClosable(tab) && close(tab),
  };
  return h(
    "button",
    attributes,
    ROLES[tab.group] && h("small", ROLES[tab.group]),
    label(tab),
    tab.group === CLUSTER && !isClosable(tab) && hasCluster() && h("span.badge.info", "set"),
    isPatched(tab) && h("span.badge.warning", "edited"),
    isClosable(tab) && h("span.close", { title: "Close (Delete)" }, icon("close")),
  );
}

function close(tab) {
  if (tab.group === CHART && !isPatched(tab)) workspace.set({ opened: without(workspace.now.opened, tab.name) });
  else remove(tab);
}

function remove(tab) {
  const { request, opened } = workspace.now;
  const message = isPatched(tab) ? `Dropped your edits of \`${tab.name}\`.` : `Removed \`${tab.name}\`.`;
  const files = without(request[tab.group], tab.name);
  if (files.length === request[tab.group].length) return close(tab);
  discarding(message, () => setRequest({ [tab.group]: files }, { opened: without(opened, tab.name) }));
}

function addFile() {
  const group = currentSide() === CLUSTER ? "inputs" : currentSide();
  const name = unusedName("values", ".yaml");
  setRequest({ [group]: [...workspace.now.request[group], { name, text: "" }] }, { tab: { group, name } });
  focusEditor();
}

function rename({ group, name: old }) {
  const dialog = byId("name-dialog");
  const input = dialog.querySelector("input");
  byId("name-title").textContent = `Rename ${old}`;
  input.value = old;
  input.oninput = () => input.setCustomValidity(objection(input.value.trim(), group, old));
  input.oninput();
  input.form.onsubmit = () => {
    const name = input.value.trim();
    const files = workspace.now.request[group].map((file) => (file.name === old ? { ...file, name } : file));
    setRequest({ [group]: files }, { tab: { group, name } });
  };
  dialog.showModal();
  input.select();
}

function objection(name, group, old) {
  if (!name) return "Give it a name.";
  if (/^(chart|rendered)\//.test(name)) return "Names that start with chart/ or rendered/ are taken.";
  return name !== old && textOf({ group, name }) !== undefined ? "Another file has this name." : "";
}
