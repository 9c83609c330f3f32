// The releases of a paste that has several, each with its verdict. One of them is shown below the list.
import { result, showRelease } from "../state/checks.js";
import { LABELS } from "../state/releases.js";
import { setRequest, workspace } from "../state/workspace.js";
import { badge, byId, fill, h } from "../ui/dom.js";

const CHART_OPTIONS = ["chart", "version", "chart_files", "upgrade_from", "upgrade_from_version"];

export function startReleases() {
  result.watch(draw, "report");
  workspace.watch(aimChartOptions, "request");
}

/** What the user says about a chart is about that of the release in view. */
function aimChartOptions({ id, request }, before) {
  const name = result.now.release?.name;
  const isChanged = CHART_OPTIONS.some((field) => request[field] !== before.request[field]);
  if (name && isChanged && id === before.id && request.chart_for !== name) setRequest({ chart_for: name });
}

function draw({ whole, report }) {
  const list = byId("releases");
  const names = whole?.releases?.length ? whole.releases.map(({ name }) => name) : (report?.setup.resources ?? []);
  const focused = [...list.querySelectorAll("button")].indexOf(document.activeElement);
  list.hidden = names.length < 2;
  fill(list, !list.hidden && names.map(row));
  list.querySelectorAll("button")[focused]?.focus();
  const shown = list.querySelector("[aria-current]");
  // Not scrollIntoView, which on a phone would also scroll the page away from the editor.
  if (shown && focused < 0) list.scrollTop = shown.offsetTop - (list.clientHeight - shown.offsetHeight) / 2;
}

function row(name) {
  const { whole, report, release } = result.now;
  const isShown = name === (release?.name ?? report.setup.resource);
  const { verdict, setup } = (isShown ? report : whole.releases?.find((each) => each.name === name)) ?? {};
  const attributes = { type: "button", "aria-current": isShown && "true", onclick: () => isShown || choose(name) };
  return h(
    "li",
    h(
      "button",
      attributes,
      verdict ? badge(verdict, LABELS[verdict]) : badge("unchecked", "Not checked"),
      h("span.mono", name),
      setup?.chart_name && h("span.muted", `${setup.chart_name} ${setup.version}`),
    ),
  );
}

/** Where only one was asked for, as in a link, all are checked from then on. */
function choose(name) {
  const { release, report } = result.now;
  showRelease(name);
  if (!release) setRequest({ resource: undefined, chart_for: report.setup.resource });
}
