// Starts the workbench, on a shared link, on what the address asks for, or on this tab's earlier work.
import { startChartEdits } from "./editor/chart-edits.js";
import { startChartFiles } from "./editor/chart-files.js";
import { focusEditor, startEditor } from "./editor/editor.js";
import { startIntake } from "./editor/intake.js";
import { startTabs } from "./editor/tabs.js";
import { startFolder } from "./folder/dialog.js";
import { followValue } from "./results/inspector.js";
import { revealFinding, startViews } from "./results/views.js";
import { startAssumptions } from "./setup/assumptions.js";
import { startCluster } from "./setup/cluster.js";
import { startComparison } from "./setup/comparison.js";
import { startEarlierWork } from "./setup/earlier-work.js";
import { startOptions } from "./setup/options.js";
import { startOverrides } from "./setup/overrides.js";
import { startSharing } from "./share/dialog.js";
import { startFrozen } from "./share/frozen.js";
import { check, startChecking } from "./state/checks.js";
import { freezeManifests } from "./state/explore.js";
import { savedWorkspace, startSaving } from "./state/saved.js";
import { startEmpty, startScratchChart } from "./state/starts.js";
import { forgetOldUploads } from "./state/uploads.js";
import { workspace, workspaceOf } from "./state/workspace.js";
import { byId } from "./ui/dom.js";
import { startWidgets } from "./ui/widgets.js";

const [link, start] = ["link", "start"].map((id) => JSON.parse(byId(id)?.textContent ?? "null"));

function openWorkspace() {
  const given = link ? workspaceOf(link.rerun) : workspaceOf(start.request, start.example);
  workspace.set(savedWorkspace(!start?.asked) ?? given);
  startSaving();
}

function startExamples() {
  const draw = ({ example }) => {
    byId("example").hidden = !example;
    byId("example-title").textContent = `${example?.title}.`;
  };
  workspace.watch(draw, "example");
  draw(workspace.now);
  byId("new").onclick = byId("leave-example").onclick = () => (startEmpty(), focusEditor());
  byId("new-chart").onclick = () => (startScratchChart(), focusEditor());
}

openWorkspace();
startWidgets();
startEditor({ onCursor: followValue, onFix: revealFinding });
startTabs();
startChartFiles();
startChartEdits();
startIntake();
startFolder();
startOptions();
startOverrides();
startEarlierWork();
startComparison();
startCluster();
startAssumptions();
startViews();
startSharing();
freezeManifests(link?.rendered);
// The report of an older link has no verdict of its own.
startChecking(link && { request: workspaceOf(link.rerun).request, report: { verdict: link.verdict, ...link.report } });
if (link) startFrozen(link);
else startExamples();
byId("run").onclick = check;
addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && check());
forgetOldUploads();
