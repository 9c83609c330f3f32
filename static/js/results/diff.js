import { result } from "../state/checks.js";
import { rendered } from "../state/explore.js";
import { byId, fill, h, prose } from "../ui/dom.js";
import { orToast } from "../ui/toast.js";
import { count } from "../ui/words.js";
import { rowsOf, withoutNoise } from "./diff-rows.js";
import { objectList } from "./objects.js";
import { marksOf } from "./places.js";

const wide = matchMedia("(width >= 900px)");
let list;
let unfolded = new Map(); // every line of the objects whose gaps were opened

export function startDiff(handlers) {
  list = objectList(byId("diff"), byId("diff-search"), byId("diff-fold"), handlers);
  byId("split").checked = localStorage.split === "true";
  byId("split").onchange = ({ target }) => {
    localStorage.split = target.checked;
    draw();
  };
  byId("noise").onchange = wide.onchange = draw;
  result.watch(() => {
    unfolded = new Map();
    draw();
  }, "report");
  return list;
}

function draw() {
  const { report } = result.now;
  byId("changes").hidden = !report?.compared;
  if (!report) return;
  const marks = marksOf(report.findings);
  const objects = report.diff.map((diff) => entry(diff, marks.get(diff.object))).filter(Boolean);
  const noise = report.diff.reduce((sum, diff) => sum + diff.noise, 0);
  byId("noise-choice").hidden = !noise;
  byId("noise-choice").lastElementChild.textContent = `Show ${count(noise, "line")} of noise`;
  const same = report.unchanged.length + report.diff.length - objects.length;
  const totals = `${objects.length ? `${count(objects.length, "object differs", "objects differ")}` : "Nothing differs"}${same ? `, ${same} unchanged` : ""}.`;
  fill(byId("compared"), prose(report.compared), objects.length + same > 0 && [" ", h("strong", totals)]);
  list.show(objects, report.findings);
}

function entry({ object: name, change, hunks: all, added, removed, noise }, marked) {
  const hunks = noise && !byId("noise").checked ? withoutNoise(all, marked) : all;
  if (!hunks.length) return null;
  const split = byId("split").checked && wide.matches && change === "changed";
  const unfold = change === "changed" && orToast(() => unfoldObject(name));
  let rows;
  return {
    name,
    numbers: wide.matches ? ["before", "after"] : [change === "removed" ? "before" : "after"],
    rows: () => (rows ??= rowsOf(hunks, { split, unfold, whole: unfolded.get(name) })),
    summary: () => [
      change !== "changed" && h("span.badge.neutral", change === "added" ? "New" : "Removed"),
      h("span.counts", added > 0 && h("span.plus", `+${added}`), removed > 0 && h("span.minus", `−${removed}`)),
    ],
  };
}

async function unfoldObject(name) {
  const mine = unfolded;
  const { manifests } = await rendered();
  mine.set(name, linesOf(manifests.find((manifest) => manifest.object === name).text));
  draw();
}

export const linesOf = (text) => text.replace(/\n$/, "").split(/\r?\n/);
