// All that a link would publish, as text to read.
import { badge, h, icon, lazyDetails, prose } from "../ui/dom.js";
import { SEVERITIES, count } from "../ui/words.js";

const GROUPS = { inputs: "", compare_values: "compared ", upgrade_from_values: "installed ", chart_files: "" };

export function preview(link) {
  const { request, report, rendered, masked, same_findings, chart_withheld } = link;
  const standIns = masked.map((secret) => secret.stand_in).filter(Boolean);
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
    secrets(masked),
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
      h("p.notice.warning", icon("warning"), " Every file of the chart will be published too."),
  ];
}

function secrets(masked) {
  if (!masked.length) return h("p.notice.neutral", "We found no secret to mask.");
  const item = ({ reason, file, line }) => h("li", file && h("code", `${file}:${line}`), " ", prose(reason));
  return h(
    "details.notice.clean",
    h("summary", `${count(masked.length, "secret is", "secrets are")} masked`),
    h("ul", masked.map(item)),
  );
}

function marked(text, standIns) {
  if (!standIns.length) return text;
  const escaped = standIns
    .toSorted((one, other) => other.length - one.length)
    .map((each) => each.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return text.split(new RegExp(`(${escaped.join("|")})`)).map((part, index) => (index % 2 ? h("mark", part) : part));
}
