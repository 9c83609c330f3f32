// The Cluster tab's panel: how to collect the cluster's objects, and what can be said of it without them.
import { result } from "../state/checks.js";
import { CLUSTER, currentTab } from "../state/files.js";
import { setRequest, undoably, workspace } from "../state/workspace.js";
import { button, byId } from "../ui/dom.js";
import { orToast } from "../ui/toast.js";
import { copy } from "../ui/transfer.js";
import { onCommit, showText } from "./options.js";

const KINDS = ["namespaces", "crds", "limitranges", "resourcequotas", "configmaps"];
const WEBHOOKS = ["validatingwebhookconfigurations", "mutatingwebhookconfigurations"];
const POLICIES = ["validatingadmissionpolicies", "validatingadmissionpolicybindings"];
const POLICIES_SINCE = 30;
const LISTS = ["add_ons", "api_versions"];

export function startCluster() {
  byId("copy-collect").onclick = orToast(() => copy(byId("collect").textContent, "the command"));
  for (const level of byId("pod-security").children) {
    level.onclick = () => setRequest({ pod_security: level.value || undefined });
  }
  for (const field of LISTS) onCommit(field, (text) => setRequest({ [field]: text?.split(/\s+/) }));
  workspace.watch(draw, "request", "tab");
  result.watch(draw, "setup");
  draw();
}

/** For an assumption about an add-on: switching it off, and pinning the version that judged. */
export function addOnActions({ add_on: name, value: version }) {
  const chosen = workspace.now.request.add_ons ?? [];
  const choose = (setting, message) => () => {
    const others = chosen.filter((entry) => entry !== name && !entry.startsWith(`${name}=`));
    undoably(message, () => setRequest({ add_ons: [...others, `${name}=${setting}`] }));
  };
  const isPinned = chosen.some((entry) => entry.startsWith(`${name}=`));
  return [
    button(".button.small", choose("off", `The cluster is taken to lack \`${name}\`.`), "Switch off"),
    " ",
    version && !isPinned && button(".button.small", choose(version, `Pinned \`${name}\`.`), `Pin ${version}`),
  ];
}

function draw() {
  const { request } = workspace.now;
  byId("cluster-panel").hidden = currentTab().group !== CLUSTER;
  byId("collect").textContent = command(result.now.setup ?? {});
  for (const level of byId("pod-security").children) level.ariaPressed = level.value === (request.pod_security ?? "");
  for (const field of LISTS) showText(field, request[field]?.join(" "));
}

/** Only a valid name goes into it, since a link's author chose the namespace and its reader runs the command. */
function command({ namespace = "", kube_version: version = "" }) {
  const name = /^[a-z0-9][a-z0-9-]*$/.test(namespace) ? namespace : "default";
  const isOld = Number.parseInt(version.split(".")[1]) < POLICIES_SINCE;
  return `kubectl get --namespace ${name} -o yaml ${[...KINDS, ...(isOld ? [] : POLICIES), ...WEBHOOKS].join(",")}`;
}
