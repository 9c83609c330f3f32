// The headline over the result, and the stages of the running check.
import { result } from "../state/checks.js";
import { byId, fill, h, icon, prose } from "../ui/dom.js";
import { DEPLOYERS, count } from "../ui/words.js";

const STAGES = { fetching: "Fetch", rendering: "Render", verdict: "Verdict", fixes: "Fixes" };
let told;

export const startVerdict = () => result.watch(draw);

function draw({ report, running, stage, problem }) {
  const pane = byId("result-pane");
  const [tone, title, detail] = headline(result.now);
  pane.dataset.state = running ? "running" : "settled";
  pane.classList.toggle("stale", Boolean(problem) || (running && stage !== "verdict"));
  byId("welcome").hidden = Boolean(report || running || problem);
  byId("verdict").className = tone === "working" || tone === "waiting" ? "neutral" : tone;
  drawStages(running, stage, report && !problem && report.status !== "failed" && Boolean(report.setup.digest));
  if (told === (told = tone + title + detail)) return;
  fill(byId("verdict-text"), icon(tone), h("div", h("h2", title), h("p", prose(detail))));
}

function headline({ report, running, problem }) {
  if (problem) return ["unchecked", "Not checked", problem];
  if (!report && running) return ["working", "Checking…", "A new chart or Kubernetes version takes a moment to load."];
  if (!report) return ["waiting", "Nothing to check yet", "The verdict appears here as you type."];
  const [errors, warnings] = ["error", "warning"].map(
    (kind) => report.findings.filter((each) => each.severity === kind).length,
  );
  const counts = [errors && count(errors, "error"), warnings && count(warnings, "warning")].filter(Boolean).join(", ");
  const where = setting(report.setup);
  if (report.status === "failed" && !report.setup.digest)
    return [errors ? "error" : "unchecked", "Could not be checked", "The finding below says why."];
  if (errors) return ["error", counts, where];
  if (warnings) return ["warning", `Deploys, with ${counts}`, where];
  if (report.stage === "verdict") return ["working", "Accepted; checking that each setting works…", where];
  if (report.status === "failed") return ["unchecked", "Could not be checked", where];
  return report.status === "complete"
    ? ["clean", "No problems found", where]
    : ["unchecked", "No problems found, but not everything could be checked", where];
}

function setting({ chart_name, version, deployer, helm_version, kube_version }) {
  const helm = `Helm ${helm_version}`;
  const tool = deployer.startsWith("helm") ? helm : `${DEPLOYERS[deployer]} (${helm})`;
  return [chart_name && `${chart_name} ${version}`, deployer && tool, kube_version && `Kubernetes ${kube_version}`]
    .filter(Boolean)
    .join(" · ");
}

function drawStages(running, stage, isComplete) {
  const finished = Object.keys(STAGES).indexOf(stage);
  const item = (label, index) => {
    const state = index <= finished ? "check" : index === finished + 1 ? "working" : "waiting";
    const said = { check: " done", working: " running", waiting: " waiting" }[state];
    return h(`li.${state}`, icon(state), label, h("span.visually-hidden", said));
  };
  fill(byId("stages"), (running || isComplete) && Object.values(STAGES).map(item));
}
