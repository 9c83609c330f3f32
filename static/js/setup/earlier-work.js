// The way back to work that an example, a new start or a paste has replaced.
import { earlierWork, forgetEarlierWork } from "../state/saved.js";
import { workspace } from "../state/workspace.js";
import { button, byId, fill, h } from "../ui/dom.js";

export function startEarlierWork() {
  workspace.watch(draw, "id");
  addEventListener("pageshow", draw);
  draw();
}

function draw() {
  const earlier = earlierWork();
  const forget = () => confirm("Forget all earlier work in this tab?") && (forgetEarlierWork(), draw());
  byId("earlier-work").hidden = !earlier.length;
  fill(byId("earlier-work").lastElementChild, earlier.map(entry), h("hr"), button("", forget, "Forget all of it"));
  const back = byId("back-to-work");
  if (back) Object.assign(back, { hidden: !earlier.length, onclick: () => reopen(earlier[0]) });
}

function entry(saved) {
  const { request, uploads, example, savedAt } = saved;
  const chart = example?.title ?? uploads.chart?.name ?? request.chart?.split("/").at(-1) ?? request.inputs[0].name;
  const time = new Date(savedAt).toLocaleTimeString([], { timeStyle: "short" });
  const start = request.inputs.map(({ text }) => text.slice(0, 200).trim()).join(" ");
  return button("", () => reopen(saved), `${chart}, ${time}`, h("small", start));
}

function reopen(saved) {
  workspace.set(saved);
  byId("verdict").focus({ preventScroll: true });
}
