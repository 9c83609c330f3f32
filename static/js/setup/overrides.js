// Says so when a field that the user has set overrides what their paste says.
import { isCurrent, result } from "../state/checks.js";
import { ask } from "../state/explore.js";
import { chooseChart } from "../state/starts.js";
import { discarding, setRequest, workspace } from "../state/workspace.js";
import { button, byId, debounced, fill, h, icon, prose } from "../ui/dom.js";

const LABELS = {
  chart: "chart",
  version: "version",
  release: "release name",
  namespace: "namespace",
  deployer: "deployer",
  kube_version: "Kubernetes",
};
const PAUSE_MS = 300; // so that typing costs no second request for each check
let pasted = []; // what the paste sets, as far as it was asked

export const startOverrides = () => result.watch(debounced(refresh, PAUSE_MS), "report", "running");

/** Checks with this chart. A mistyped one's version may have come from its field or from the paste. */
export function changeChart(chart, upload) {
  const version = workspace.now.request.version ?? pasted.find(({ option }) => option === "version")?.value;
  chooseChart(chart, upload, { name: result.now.setup?.chart_name, version });
}

async function refresh() {
  const { report, frozen, checked, running } = result.now;
  if (running) return;
  const { request, uploads, ownChart } = workspace.now;
  const coversChart = Boolean(ownChart && report?.setup.chart); // files written here lie over the paste's chart
  const isAnySet = Object.keys(LABELS).some((field) => request[field]) || uploads.chart || coversChart;
  const mayMatter = report && !frozen && (isAnySet || !report.setup.chart_name);
  if (!mayMatter) return draw([]);
  const answer = await ask("pasted-options").catch(() => null);
  if (!answer || result.now.checked !== checked || !isCurrent()) return;
  draw(answer.map((each) => (coversChart && each.option === "chart" ? { ...each, overridden: true } : each)));
}

function draw(options) {
  pasted = options;
  const overridden = options.filter((each) => each.overridden);
  const said = overridden.map(({ option, value }) => `${LABELS[option]} \`${value}\``);
  const message = `The paste says ${new Intl.ListFormat("en").format(said)}, but the fields above decide what is checked.`;
  byId("overrides").hidden = !overridden.length;
  fill(
    byId("overrides"),
    overridden.length > 0 && [
      h("p", icon("warning"), " ", prose(message)),
      button(
        ".button.small",
        () => follow(Object.fromEntries(overridden.map((each) => [each.option, each.value]))),
        "Follow the paste",
      ),
    ],
  );
}

function follow(said) {
  const { request, uploads } = workspace.now;
  const cleared = Object.fromEntries(Object.keys(said).map((field) => [field, undefined]));
  if (said.deployer) cleared.helm_version = undefined;
  // Beside a chart in its own field, the paste's version counts only once it is in a field too.
  const changes = { ...cleared, ...(said.version && !said.chart && request.chart && { version: said.version }) };
  if (!said.chart) setRequest(changes);
  else {
    const others = {
      uploads: { ...uploads, chart: undefined },
      ownChart: false,
      example: null,
      opened: [],
      editedOn: {},
    };
    const change = () => setRequest({ ...changes, version: undefined, chart_files: [] }, others);
    if (request.chart_files.length) discarding("The last chart's edited files were dropped.", change);
    else change();
  }
  draw([]);
  byId("verdict").focus({ preventScroll: true });
}
