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

/** The server has decided the verdict. This only words it. */
function headline({ whole, running, problem, frozen }) {
  if (problem) return ["unchecked", "Not checked", problem];
  if (!whole && running) return ["working", "Checking…", "A new chart or Kubernetes version takes a moment to load."];
  if (!whole) return ["waiting", "Nothing to check yet", "The verdict appears here as you type."];
  const { verdict, status, stage, setup, findings, releases = [] } = whole;
  const counts = ["error", "warning"]
    .map((kind) => [findings.filter((each) => each.severity === kind && each.rule !== "bad-request").length, kind])
    .flatMap(([number, kind]) => (number ? count(number, kind) : []))
    .join(", ");
  const where = releases.length ? tally(releases) : setting(setup, frozen);
  const scope = !releases.length && setup.resources.length > 1 ? ` in ${setup.resource}` : "";
  if (status === "failed" && !releases.length && (!setup.digest || !counts))
    return [verdict, "Could not be checked", setup.digest ? where : "The finding below says why."];
  if (verdict === "error") return [verdict, counts + scope, where];
  if (verdict === "warning")
    return [
      verdict,
      status === "complete"
        ? `Deploys, with ${counts}${scope}`
        : `${counts}${scope}, and not everything could be checked`,
      where,
    ];
  if (verdict === "clean") return [verdict, `No problems found${scope}`, where];
  if (stage === "verdict" && status === "complete")
    return ["working", "Accepted; checking that each setting works…", where];
  return [verdict, "Not everything could be checked", where];
}

function tally(releases) {
  const said = {
    error: "refused",
    warning: "with a warning",
    unchecked: "not fully checked",
    clean: "with no problem",
  };
  const groups = Object.groupBy(releases, ({ verdict }) => verdict);
  const parts = Object.keys(said).flatMap((verdict) =>
    groups[verdict] ? `${groups[verdict].length} ${said[verdict]}` : [],
  );
  return `${releases.length} releases: ${parts.join(", ")}`;
}

function setting({ chart_name, version, deployer, helm_version, kube_version, confirmed }, frozen) {
  const helm = `Helm ${helm_version}`;
  const tool = deployer.startsWith("helm") ? helm : `${DEPLOYERS[deployer]} (${helm})`;
  const cluster = kube_version && `Kubernetes ${kube_version}`;
  const copy = confirmed && !frozen && asOf(new Date(confirmed));
  return [chart_name && `${chart_name} ${version}`, deployer && tool, cluster, copy].filter(Boolean).join(" · ");
}

/** A version can be published again, so the time of our copy matters. */
function asOf(time) {
  const isToday = time.toDateString() === new Date().toDateString();
  return `chart as of ${isToday ? time.toLocaleTimeString() : time.toLocaleString()}`;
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
