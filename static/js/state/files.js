// The files that have tabs. A tab is `{group, name}`, where the group is the request's field that holds the file.
import { setRequest, workspace } from "./workspace.js";

export const CHART = "chart_files";
export const CLUSTER = "cluster";
const CLUSTER_FILE = "cluster.yaml";
export const PASTES = ["inputs", "compare_values", "upgrade_from_values"];

export const sameTab = (one, other) => one.group === other.group && one.name === other.name;
export const named = (files, name) => files?.find((file) => file.name === name);
export const without = (files, name) => files.filter((file) => file.name !== name);

/** An edited file of someone else's chart always has a tab, so that no patch goes unseen. So has the cluster. */
export function tabs({ request, opened, ownChart } = workspace.now) {
  const pasted = PASTES.flatMap((group) => (request[group] ?? []).map(({ name }) => ({ group, name })));
  const names = new Set([...opened, ...(ownChart ? [] : request.chart_files)].map((file) => file.name));
  const held = (request.cluster?.length ? request.cluster : [{ name: CLUSTER_FILE }]).map(({ name }) => ({
    group: CLUSTER,
    name,
  }));
  return [...pasted, ...held, ...[...names].map((name) => ({ group: CHART, name }))];
}

export const currentTab = () => tabs().find((tab) => sameTab(tab, workspace.now.tab)) ?? tabs()[0];

/** Where a new values file belongs: on the side of the diff that is shown. */
export const currentSide = () => (currentTab().group === CHART ? "inputs" : currentTab().group);

export function textOf({ group, name }, { request, opened } = workspace.now) {
  if (group === CLUSTER && name === CLUSTER_FILE) return named(request.cluster, name)?.text ?? "";
  return (named(request[group], name) ?? (group === CHART ? named(opened, name) : undefined))?.text;
}

export const isPatched = ({ group, name }) =>
  group === CHART && !workspace.now.ownChart && Boolean(named(workspace.now.request.chart_files, name));

export function setText({ group, name }, text) {
  const { request, opened, ownChart } = workspace.now;
  const files = request[group] ?? [];
  const isOriginal = group === CHART && !ownChart && named(opened, name)?.text === text;
  if (isOriginal || (group === CLUSTER && !text)) setRequest({ [group]: without(files, name) });
  else if (named(files, name))
    setRequest({ [group]: files.map((file) => (file.name === name ? { name, text } : file)) });
  else setRequest({ [group]: [...files, { name, text }] });
}

export function unusedName(stem, extension) {
  const numbered = (number) => `${stem}${number > 1 ? `-${number}` : ""}${extension}`;
  let number = 1;
  while (tabs().some((tab) => tab.name === numbered(number))) number++;
  return numbered(number);
}

/** Offsets count code points of the text as it was sent, line ends and byte order mark included. */
export function edited(text, edits) {
  const characters = [...text];
  const pieces = [];
  let position = 0;
  for (const edit of edits.toSorted((one, other) => one.start - other.start || one.end - other.end)) {
    pieces.push(characters.slice(position, edit.start).join(""), edit.text);
    position = edit.end;
  }
  return pieces.join("") + characters.slice(position).join("");
}
