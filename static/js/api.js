/** Names this page to the server, which then abandons a request that a newer one has replaced. */
export const EDITOR = crypto.getRandomValues(new Uint32Array(3)).join("-");

const UNREACHABLE = "The server could not be reached. Your text is still here.";

async function send(path, { json, ...options }) {
  const body = json && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(json) };
  const response = await fetch(`/api/v1/${path}`, { ...body, ...options }).catch(unreachable);
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? `The server answered with status ${response.status}.`);
}

function unreachable(error) {
  throw error.name === "AbortError" ? error : new Error(UNREACHABLE);
}

/** With `json`, a POST. A refusal is thrown, with the server's words. */
export async function call(path, options = {}) {
  const response = await send(path, options);
  return response.status === 204 ? null : response.json();
}

/** Yields `[name, data]` for each server-sent event, up to `done`. EventSource cannot POST. */
export async function* events(path, json, signal) {
  const response = await send(`${path}?wait=events&editor=${EDITOR}`, { json, signal });
  for await (const block of blocks(response.body)) {
    const [, name, data] = /^event: (\w+)\ndata: (.*)$/s.exec(block) ?? [];
    signal.throwIfAborted();
    if (name === "error") throw new Error(JSON.parse(data).detail);
    if (name) yield [name, JSON.parse(data)];
    if (name === "done") return;
  }
  throw new Error(UNREACHABLE);
}

async function* blocks(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (;;) {
    const { done, value } = await reader.read().catch(unreachable);
    if (done) return;
    const whole = (pending + value).split("\n\n");
    pending = whole.pop();
    yield* whole;
  }
}
