// A copy of a link runs on the link's frozen chart. Once the link is deleted, it goes back to the chart's origin.
import { result } from "../state/checks.js";
import { setRequest, workspace } from "../state/workspace.js";
import { byId } from "../ui/dom.js";
import { toast } from "../ui/toast.js";

const keyOf = (reference) => `origin:${reference}`;

export function keepOrigins({ origins }) {
  for (const [reference, fields] of Object.entries(origins))
    sessionStorage.setItem(keyOf(reference), JSON.stringify(fields));
}

export function startOutliving() {
  if (byId("link-gone")) leave(location.pathname.split("/").at(-1));
  result.watch(({ report }) => report?.status === "failed" && leaveIfDeleted(), "report");
}

const linkOf = (reference) => reference.split(/[:/]/)[1];

const linked = ({ chart, upgrade_from } = workspace.now.request) =>
  [chart, upgrade_from].filter((reference) => sessionStorage.getItem(keyOf(reference)));

async function leaveIfDeleted() {
  for (const id of new Set(linked().map(linkOf))) {
    const answer = await fetch(`/s/${id}`, { method: "HEAD" }).catch(() => null);
    if (answer?.status === 404) leave(id);
  }
}

function leave(id) {
  const references = linked().filter((reference) => linkOf(reference) === id);
  if (!references.length) return;
  const fields = references.flatMap((each) => Object.entries(JSON.parse(sessionStorage.getItem(keyOf(each)))));
  setRequest(Object.fromEntries(fields.map(([field, value]) => [field, value ?? undefined])));
  toast("The link has been deleted. Your copy goes on without it.");
}
