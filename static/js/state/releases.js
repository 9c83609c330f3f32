// A report on several releases is shown one release at a time.

/** From the worst to the best. */
export const VERDICTS = ["error", "warning", "unchecked", "clean"];
export const LABELS = { error: "Error", warning: "Warning", unchecked: "Not fully checked", clean: "No problems" };

/** The release of that name, or else the one that most needs a look. Nothing if the report is about one. */
export const releaseToShow = ({ releases = [] }, name) =>
  releases.find((each) => each.name === name) ??
  releases.toSorted((one, other) => VERDICTS.indexOf(one.verdict) - VERDICTS.indexOf(other.verdict))[0];

/** Its share of the report, in the shape of a report on it alone. */
export function partOf(report, release) {
  if (!release) return report;
  const { name, ...own } = release;
  // A finding that releases share has the rendered lines of the first.
  const placed = (finding) =>
    finding.releases[0] === name
      ? finding
      : { ...finding, locations: finding.locations.filter(({ role }) => role !== "rendered") };
  return {
    ...report,
    ...own,
    findings: report.findings.filter(({ releases }) => releases.includes(name)).map(placed),
    diff: report.diff.filter((each) => each.release === name),
    releases: [],
  };
}

/** A request about it alone. */
export function narrowedTo(request, release) {
  if (!release) return request;
  const kept = Object.entries(request).filter(([field]) => !["chart_for", ...release.unused_options].includes(field));
  return { ...Object.fromEntries(kept), resource: release.name };
}
