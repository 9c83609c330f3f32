// The result's tabs, and going to a place in whichever pane holds it.
import { openChartFile } from "../editor/chart-files.js";
import { selectPlace } from "../editor/editor.js";
import { result } from "../state/checks.js";
import { tabs } from "../state/files.js";
import { workspace } from "../state/workspace.js";
import { byId } from "../ui/dom.js";
import { orToast } from "../ui/toast.js";
import { arrowThroughTabs } from "../ui/widgets.js";
import { startDiff } from "./diff.js";
import { showFinding, startFindings } from "./findings.js";
import { showGrid, startGrid } from "./grid.js";
import { startInspector, traceLine } from "./inspector.js";
import { manifestsView, startManifests } from "./manifests.js";
import { RENDERED, objectOf } from "./places.js";
import { startReleases } from "./releases.js";
import { startValues, valuesView } from "./values.js";
import { startVerdict } from "./verdict.js";

// These are fetched only while they are shown.
const ON_DEMAND = { manifests: manifestsView, values: valuesView };
let current = "diagnosis";
let diff, manifests;

export function startViews() {
  const handlers = { onTrace: traceLine, onFinding: revealFinding };
  startVerdict();
  startReleases();
  startFindings();
  [diff, manifests] = [startDiff(handlers), startManifests(handlers)];
  startValues();
  startGrid(() => (showView("diagnosis"), byId("verdict").focus()));
  startInspector([diff, manifests]);
  arrowThroughTabs(byId("views"));
  for (const tab of byId("views").children) tab.onclick = () => showView(tab.getAttribute("aria-controls"));
  result.watch(refresh, "report");
  addEventListener("reveal", ({ detail }) => reveal(detail));
}

function showView(name) {
  current = name;
  for (const tab of byId("views").children) {
    const panel = byId(tab.getAttribute("aria-controls"));
    panel.hidden = panel.id !== name;
    Object.assign(tab, { ariaSelected: !panel.hidden, tabIndex: panel.hidden ? -1 : 0 });
  }
  return name === "grid" ? showGrid() : refresh();
}

async function refresh() {
  const [view, panel, { report }] = [ON_DEMAND[current], byId(current), result.now];
  if (!view || (report && view.drawn === report)) return;
  view.drawn = null;
  if (!report) return view.fail("There is nothing to show yet.");
  panel.ariaBusy = true;
  const [answer] = await Promise.allSettled([view.load()]);
  if (result.now.report !== report) return;
  panel.ariaBusy = false;
  if (answer.status === "rejected") return view.fail(answer.reason.message);
  view.draw(answer.value);
  view.drawn = report;
}

export function revealFinding(index, rank) {
  showView("diagnosis");
  showFinding(index, rank);
}

export const reveal = orToast(async (place) => {
  if (place.file.startsWith(RENDERED)) return revealRendered(objectOf(place), place.line);
  const tab = place.file.startsWith("chart/")
    ? await openChartFile(place.file)
    : tabs().find(({ name }) => name === place.file);
  if (!tab) return;
  workspace.set({ tab });
  selectPlace(place);
});

async function revealRendered(object, line) {
  if (current !== "manifests") {
    showView("diagnosis");
    if (diff.reveal(object, line)) return;
  }
  await showView("manifests");
  manifests.reveal(object, line);
}
