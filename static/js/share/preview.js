// All that a link would publish, as text to read.
import { badge, h, icon, lazyDetails, prose } from "../ui/dom.js";
import { SEVERITIES } from "../ui/words.js";
import { secrets } from "./masked.js";

const GROUPS = {
  inputs: "",
  compare_values: "compared ",
  upgrade_from_values: "installed ",
  cluster: "",
  chart_files: "",
};

/** `texts` are those that it masks, and `keep` takes one that should stay. */
export function preview(link, texts, keep) {
  const { request, report, rendered, same_findings, chart_withheld } = link;
  const { resource, resources } = report.setup;
  const standIns = texts.map((each) => each.stand_in.trim());
  const text = (title, content, isOpen) =>
    lazyDetails(
      "details.object",
      h("summary", h("span.name", title)),
      () => h("pre", { tabindex: 0 }, marked(content(), standIns)),
      isOpen,
    );
  const files = Object.entries(GROUPS).flatMap(([group, role]) =>
    (request[group] ?? []).map((file) => text(role + file.name, () => file.text, group !== "chart_files")),
  );
  const manifests = () => [...rendered.manifests.map((manifest) => manifest.text), rendered.notes].join("\n---\n");
  const settings = () =>
    Object.entries(request)
      .filter(([field, value]) => !(field in GROUPS) && value && Object.keys(value).length)
      .map(([field, value]) => `${field}: ${JSON.stringify(value)}`)
      .join("\n");
  return [
    resources.length > 1 &&
      h(
        "p.notice.info",
        prose(`The link checks only \`${resource}\`, but holds the text of all ${resources.length} releases.`),
      ),
    secrets(texts, keep),
    !same_findings &&
      h("p.notice.warning", icon("warning"), " Masking changed the findings. The link will show those below."),
    h(
      "div",
      files,
      settings() && text("Options and stand-ins", settings),
      rendered && text(`Rendered manifests (${rendered.manifests.length})`, manifests),
      text("Bug report", () => link.markdown),
    ),
    h(
      "ul.shared-findings",
      report.findings.map(({ severity, message }) =>
        h("li", badge(severity, SEVERITIES[severity]), h("span", prose(message))),
      ),
    ),
    link.private_chart &&
      !chart_withheld &&
      h(
        "p.notice.warning",
        icon("warning"),
        " Every file of the chart will be published too. In its templates, only secrets are masked.",
      ),
  ];
}

function marked(text, standIns) {
  if (!standIns.length) return text;
  const escaped = standIns
    .toSorted((one, other) => other.length - one.length)
    .map((each) => each.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = new RegExp(`(?<=^|[^A-Za-z0-9]|-p)(${escaped.join("|")})(?![A-Za-z0-9])`);
  return text.split(pattern).map((part, index) => (index % 2 ? h("mark", part) : part));
}
