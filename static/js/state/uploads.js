// The server forgets an upload within half an hour, so the browser keeps the archive and sends it again.
import { call } from "../api.js";
import { setRequest, workspace } from "./workspace.js";

const MINUTE = 60_000;
const RESEND_AFTER = 20 * MINUTE;
const FORGET_AFTER = 24 * 60 * MINUTE;
const sent = new Map();

const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function archives() {
  const opening = indexedDB.open("uploads");
  opening.onupgradeneeded = () => opening.result.createObjectStore("archives");
  return (await settled(opening)).transaction("archives", "readwrite").objectStore("archives");
}

export async function forgetOldUploads() {
  (await archives()).delete(IDBKeyRange.upperBound(Date.now() - FORGET_AFTER));
}

/** Its id is the time at which it was chosen. The server sees it first, so that a file that is no chart is refused. */
export async function keepUpload(file) {
  const [id, bytes] = [Date.now(), await file.arrayBuffer()];
  await send(id, bytes);
  await settled((await archives()).put(bytes, id));
  return { id, name: file.name };
}

/** `chart` is a reference; an upload goes beside it. */
export const setInstalledChart = (chart, upload) =>
  setRequest({ upgrade_from: chart }, { uploads: { ...workspace.now.uploads, upgrade_from: upload } });

async function send(id, body) {
  const { reference } = await call("charts", { method: "POST", body });
  sent.set(id, { reference, at: Date.now() });
}

async function referenceOf({ id, name }) {
  if (!sent.has(id) || Date.now() - sent.get(id).at > RESEND_AFTER) {
    const bytes = await settled((await archives()).get(id));
    if (!bytes) throw new Error(`The browser no longer has \`${name}\`. Upload it again.`);
    await send(id, bytes);
  }
  return sent.get(id).reference;
}

/** A workspace's request, ready to send. */
export async function bodyOf({ request, uploads }) {
  const body = { ...request };
  for (const [field, upload] of Object.entries(uploads)) if (upload) body[field] = await referenceOf(upload);
  return body;
}
