"""The diff for a terminal, with noise folded as on the page."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from playground.report import RENDERED_PREFIX, DiffLine, Hunk, ObjectDiff, Report

SIGNS = {"same": " ", "added": "+", "removed": "-"}
COLOURS = {"same": "", "added": "green", "removed": "red"}


def without_noise(report: Report) -> Report:
    """Noise reads as the unchanged new line. A hunk with nothing else in it goes, unless a finding marks it."""
    marked = {
        (place.file.removeprefix(RENDERED_PREFIX), place.line)
        for finding in report.findings
        for place in finding.locations
        if place.role == "rendered" and finding.severity != "info"
    }

    def folded(diff: ObjectDiff) -> ObjectDiff:
        hunks = (Hunk(tuple(_quiet(hunk))) for hunk in diff.hunks)
        kept = (h for h in hunks if any(line.kind != "same" or (diff.object, line.after) in marked for line in h.lines))
        return replace(diff, hunks=tuple(kept)) if diff.noise else diff

    return replace(report, diff=tuple(map(folded, report.diff)))


def diff_lines(diff: ObjectDiff, with_release: bool = True) -> Iterator[tuple[str, str]]:
    """Each with its style."""
    if not diff.hunks:
        return
    yield f"{diff.object} ({diff.change}){f' in {diff.release}' if diff.release and with_release else ''}", "bold"
    for hunk in diff.hunks:
        yield f"@@ line {next((line.after for line in hunk.lines if line.after), hunk.lines[0].before)}", "cyan"
        yield from ((SIGNS[line.kind] + line.text, COLOURS[line.kind]) for line in hunk.lines)
    yield "", ""


def totals(report: Report, noise_is_folded: bool) -> str:
    changes = Counter(diff.change for diff in report.diff if diff.hunks)
    counts = [f"{count} {change}" for change, count in sorted(changes.items())]
    if unchanged := len(report.unchanged) + len(report.diff) - changes.total():
        counts.append(f"{unchanged} unchanged")
    sentences = [report.compared, *([f"Objects: {', '.join(counts)}."] if counts else [])]
    if noise_is_folded and (noise := sum(diff.noise for diff in report.diff)):
        sentences.append(f"{noise} lines of noise (chart versions, checksums) are left out; --show-noise has them.")
    return " ".join(sentences)


def _quiet(hunk: Hunk) -> Iterator[DiffLine]:
    for line in hunk.lines:
        if not line.noise:
            yield line
        elif line.kind != "removed":
            yield DiffLine("same", line.text, after=line.after)
