import { result } from "../state/checks.js";
import { badge, button, byId, fill, h, icon, lazyDetails, prose } from "../ui/dom.js";
import { copy } from "../ui/transfer.js";
import { SEVERITIES, count } from "../ui/words.js";
import { fixCard } from "./fixes.js";
import { placeList } from "./places.js";

const CULPRITS = {
  chart: "The chart's bug",
  deployer: "A quirk of the deployer",
  kubernetes: "Depends on the Kubernetes version",
  repository: "The chart's repository failed",
  playground: "A limit of this playground",
};
const PLACES_SHOWN = 6;
const MODELLED = "Helm and Kubernetes really ran. What this deployer adds to them is our model of it.";
const AMBIGUOUS = "Your input can be read in more than one way. Each fix is proven; only you know which you meant.";
const chosen = new Map(); // whether the user opened or closed a finding, by its message

export const startFindings = () => result.watch(draw, "report", "frozen");

function draw({ report }) {
  fill(byId("findings"), report?.reproduction && reproduction(report.reproduction), report?.findings.map(card));
}

export function showFinding(index, rank) {
  const finding = byId(`finding-${index + 1}`);
  finding?.unfold();
  const target = rank === undefined ? finding : finding.querySelectorAll(".fix")[rank];
  target?.unfold();
  target?.scrollIntoView({ block: "nearest" });
  target?.querySelector(rank === undefined ? "summary" : ".apply").focus();
}

function reproduction({ reported, reproduced, tried = true }) {
  const outcome = reproduced ? "is reproduced" : tried ? "did not come out here" : "could not be tried";
  const title = `The reported error ${outcome}`;
  const tone = reproduced ? "clean" : "warning";
  return h(`details.notice.reproduction.${tone}`, h("summary", icon(tone), title), h("pre", reported));
}

function card(finding, index) {
  const { severity, message } = finding;
  const onclick = () => chosen.set(message, !details.open);
  const summary = h("summary", { onclick }, badge(severity, SEVERITIES[severity]), h("h3", prose(message)));
  const isOpen =
    chosen.get(message) ??
    (index === 0 && (severity !== "info" || finding.unchecked || result.now.report.status === "failed"));
  const details = lazyDetails(`details.finding.${severity}`, summary, () => body(finding, index), isOpen);
  details.id = `finding-${index + 1}`;
  return details;
}

function body(finding, index) {
  const { explanation, locations, fixes, advice } = finding;
  const { report } = result.now;
  const further = locations.slice(PLACES_SHOWN);
  const needsChart = report.status === "failed" && !report.setup.chart_name && index === report.findings.length - 1;
  return h(
    "div.stack",
    explanation && h("p", prose(explanation)),
    locations.length > 0 && placeList(locations.slice(0, PLACES_SHOWN)),
    further.length > 0 &&
      lazyDetails("details.aside", h("summary", count(further.length, "more place")), () => placeList(further)),
    finding.ambiguous && h("p.notice.info", h("strong", "Your choice: "), AMBIGUOUS),
    fixes.map((fix, rank) => fixCard(fix, rank, finding)),
    advice && h("p.notice.info", h("strong", "What to do: "), prose(advice)),
    report.stage === "verdict" &&
      !explanation &&
      h("p.muted", icon("working"), " Looking for the cause, and proving fixes…"),
    needsChart &&
      h(
        "div.row",
        button(".button.primary", () => (byId("chart").focus(), byId("chart").select()), "Choose the chart"),
        button(".button", () => byId("upload").click(), "Upload it"),
      ),
    footer(finding, index),
  );
}

function footer({ rule, culprit, modelled, objects, tool_message, releases = [] }, index) {
  const address = `${location.origin}${location.pathname}#finding-${index + 1}`;
  return h(
    "footer",
    tool_message && h("details.aside", h("summary", "The tool's own message"), h("pre", tool_message)),
    objects.length > 1 &&
      h("details.aside", h("summary", count(objects.length, "object")), h("pre", objects.join("\n"))),
    releases.length > 1 &&
      h("details.aside", h("summary", `In ${releases.length} releases`), h("pre", releases.join("\n"))),
    h(
      "div.row.push",
      CULPRITS[culprit] && h("span.badge.neutral", CULPRITS[culprit]),
      modelled && h("span.badge.neutral", { title: MODELLED }, "Deployer modelled"),
      result.now.frozen && button(".place", () => copy(address, "a link to this finding"), "Copy link"),
      rule !== "bad-request" &&
        h("a.mono", { href: `/rules/${rule}`, target: "_blank", title: "About this rule" }, rule),
    ),
  );
}
