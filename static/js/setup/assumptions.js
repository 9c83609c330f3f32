// What the paste did not say. Stand-ins can be edited; the rest is listed.
import { placeButton } from "../results/places.js";
import { result } from "../state/checks.js";
import { setRequest, workspace } from "../state/workspace.js";
import { byId, fill, h, plain, prose } from "../ui/dom.js";
import { count } from "../ui/words.js";
import { addOnActions } from "./cluster.js";

export const startAssumptions = () => result.watch(draw, "report");

function draw({ report }) {
  const assumptions = report?.assumptions ?? [];
  const [summary, list] = byId("assumptions").children;
  byId("assumptions").hidden = !assumptions.length;
  fill(summary, count(assumptions.length, "assumption"));
  fill(
    list,
    assumptions.map((each) =>
      h("li", prose(each.message), " ", each.location && placeButton(each.location), each.add_on && addOnActions(each)),
    ),
  );
  drawStandIns([...new Map(assumptions.filter((each) => each.stand_in).map((each) => [each.stand_in, each])).values()]);
}

function drawStandIns(standIns) {
  const list = byId("stand-in-list");
  if (list.contains(document.activeElement)) return;
  byId("stand-ins").hidden = !standIns.length;
  fill(list, standIns.map(standInField));
}

/** A text area, since a stand-in may be a whole file. */
function standInField({ stand_in: name, value, message }) {
  const oninput = ({ target }) => {
    const stand_ins = { ...workspace.now.request.stand_ins, [name]: target.value };
    if (!target.value) delete stand_ins[name];
    setRequest({ stand_ins });
  };
  const area = h("textarea", { rows: 1, spellcheck: "false", placeholder: value, title: plain(message), oninput });
  area.value = workspace.now.request.stand_ins[name] ?? "";
  return h("label", h("span.mono", name), area);
}
