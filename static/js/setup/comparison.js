// What the diff's other side is: the chart's defaults, other values, or an installed release.
import { ARCHIVES } from "../editor/intake.js";
import { result } from "../state/checks.js";
import { keepUpload, setInstalledChart } from "../state/uploads.js";
import { discarding, setRequest, workspace } from "../state/workspace.js";
import { combobox } from "../ui/combobox.js";
import { byId } from "../ui/dom.js";
import { orToast } from "../ui/toast.js";
import { chooseFiles } from "../ui/transfer.js";
import { onCommit, showText, suggestVersions } from "./options.js";

const FIELDS = ["compare_values", "upgrade_from", "upgrade_from_version", "upgrade_from_values"];

export function startComparison() {
  combobox(byId("upgrade_from_version"), suggestVersions);
  byId("comparison").onchange = ({ target }) => compareWith(target.value);
  onCommit("upgrade_from_version", (version) => setRequest({ upgrade_from_version: version }));
  onCommit("upgrade_from", (chart) => setInstalledChart(chart));
  const upload = orToast(async ([file]) => setInstalledChart(undefined, await keepUpload(file)));
  byId("upload-installed").onclick = () => chooseFiles(ARCHIVES, upload);
  byId("installed-values").onchange = ({ target }) => {
    if (target.checked) startFromInputs("upgrade_from_values");
    else discarding("Removed the installed values.", () => setRequest({ upgrade_from_values: undefined }));
  };
  workspace.watch(draw, "request");
  result.watch(draw, "report");
  draw();
}

function compareWith(comparison) {
  const { request, uploads } = workspace.now;
  const change = () => {
    const cleared = Object.fromEntries(FIELDS.map((field) => [field, undefined]));
    setRequest(cleared, { comparison, uploads: { chart: uploads.chart } });
    if (comparison === "values") startFromInputs("compare_values");
  };
  if (request.compare_values || request.upgrade_from_values) discarding("Removed the other side's values.", change);
  else change();
}

function startFromInputs(group) {
  const { inputs } = workspace.now.request;
  setRequest({ [group]: inputs }, { tab: { group, name: inputs[0].name } });
}

function draw() {
  const { request, comparison, uploads } = workspace.now;
  // Also without a diff: these fields may be why there is none.
  byId("comparing").hidden = !result.now.report?.compared && comparison === "defaults";
  byId("comparison").value = comparison;
  byId("upgrade").hidden = comparison !== "upgrade";
  byId("installed-values").checked = Boolean(request.upgrade_from_values);
  showText("upgrade_from_version", request.upgrade_from_version);
  showText("upgrade_from", uploads.upgrade_from ? `${uploads.upgrade_from.name} (uploaded)` : request.upgrade_from);
}
