"""A pull request's comment. Whatever came from a user or a chart stays text."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from playground import verdict
from playground.cli.diff_printing import diff_lines, totals, without_noise
from playground.cli.formats.words import few, is_worth_a_mark, summary
from playground.common.markdown import block, code, prose
from playground.report import CheckedRelease, Finding, ObjectDiff, Report

MARKER = "<!-- chart-playground -->"  # by which a workflow can find its last comment
MOST_BYTES = 65_000  # GitHub takes 65,536 characters
LONGEST_BLOCK, LONGEST_DIFF, LONGEST_PROSE, MOST_ROWS = 3_000, 20_000, 1_500, 50
LABELS = {"error": "❌ Error", "warning": "⚠️ Warning", "unchecked": "❔ Not fully checked", "clean": "✅ No problems"}
HEADINGS = {"error": LABELS["error"], "warning": LABELS["warning"], "info": "Note"}


def comment(report: Report, with_diff: bool, with_noise: bool) -> str:
    """The verdict always fits. Findings come before diffs, and what has no room is counted."""
    shown = report if with_noise else without_noise(report)
    head = [MARKER, f"### Chart Playground: {LABELS[report.verdict]}", summary(report), _table(report.releases)]
    head += [prose(totals(shown, not with_noise))] if with_diff and report.compared else []
    parts = [("finding", _finding(each)) for each in report.findings if is_worth_a_mark(each)]
    parts += [("diff", each) for each in _diffs(shown.diff if with_diff else ())]
    parts += [("note", each) for each in _notes(report)]
    return within_limit("\n\n".join(filter(None, head)), parts)


def within_limit(head: str, parts: Iterable[tuple[str, str]]) -> str:
    """Each part, which comes with the word for it, is there whole or not at all."""
    kept, room, left_out = [head], MOST_BYTES - 300 - len(head.encode()), Counter[str]()
    for noun, text in parts:
        if (size := len(text.encode()) + 2) <= room:
            kept.append(text)
            room -= size
        else:
            left_out[noun] += 1
    if counts := ", ".join(f"{count} {noun}{'s' * (count > 1)}" for noun, count in left_out.items()):
        kept.append(f"**Left out, for GitHub's size limit: {counts}.** `chart-playground check --diff` prints all.")
    return "\n\n".join(kept)


def _table(releases: tuple[CheckedRelease, ...]) -> str:
    def row(each: CheckedRelease) -> str:
        cells = code(each.name[:150]), code(f"{each.setup.chart_name[:60]} {each.setup.version[:40]}")
        return "| " + " | ".join([LABELS[each.verdict], *(cell.replace("|", "\\|") for cell in cells)]) + " |"

    ordered = sorted(releases, key=lambda each: verdict.rank(each.verdict))
    rest = Counter(each.verdict for each in ordered[MOST_ROWS:])
    rows = [*map(row, ordered[:MOST_ROWS]), *(f"| {LABELS[word]} | {count} more | |" for word, count in rest.items())]
    return "\n".join(["| Verdict | Release | Chart |", "| --- | --- | --- |", *rows]) if rows else ""


def _finding(finding: Finding) -> str:
    label = "Silenced" if finding.silenced else "Not checked" if finding.unchecked else ""
    heading = label if label and finding.severity == "info" else HEADINGS[finding.severity]
    parts = [f"#### {heading}: {code(finding.rule)}", _prose(finding.message)]
    for place in [each for each in finding.locations if each.role != "rendered"][:2]:
        parts += [code(f"{place.file}:{place.line}"), _block(place.snippet)]
    parts += [f"In {few(tuple(map(code, finding.releases)))}." if finding.releases else "", _prose(finding.explanation)]
    if finding.tool_message:
        parts.append(
            _folded("The expected message" if finding.modelled else "The tool says", _block(finding.tool_message))
        )
    for at, fix in enumerate(finding.fixes[: 3 if finding.ambiguous else 1]):
        lead = "Or" if at else "Either" if finding.ambiguous else "Proven fix"
        parts += [
            f"**{lead}{' (to the chart)' * (fix.target == 'chart')}:** {_prose(fix.title)}",
            _block(fix.patch, "diff"),
        ]
    return "\n\n".join(filter(None, [*parts, _prose(finding.advice)]))


def _diffs(diffs: Iterable[ObjectDiff]) -> Iterator[str]:
    for release, own in groupby((each for each in diffs if each.hunks), lambda each: each.release):
        objects = list(own)
        lines = "\n".join(text for each in objects for text, _ in diff_lines(each, with_release=False))
        title = f"Diff: +{sum(each.added for each in objects)} -{sum(each.removed for each in objects)}"
        yield "\n\n".join(filter(None, [code(release), _folded(title, _block(lines, "diff", LONGEST_DIFF))]))


def _notes(report: Report) -> Iterator[str]:
    notes = [each.message for each in report.findings if not is_worth_a_mark(each)]
    for title, messages in ("Notes", notes), ("Assumed", [each.message for each in report.assumptions]):
        if lines := [f"- {_prose(each)}" for each in dict.fromkeys(messages)]:
            more = [f"- and {len(lines) - MOST_ROWS} more"] if lines[MOST_ROWS:] else []
            yield _folded(title, "\n".join([*lines[:MOST_ROWS], *more]))


def _folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def _prose(text: str) -> str:
    return prose(text[:LONGEST_PROSE] + ("…" if text[LONGEST_PROSE:] else ""))


def _block(text: str, language: str = "", longest: int = LONGEST_BLOCK) -> str:
    if len(text) > longest:
        kept = text[:longest].rpartition("\n")[0] or text[:longest]
        return f"{block(kept, language)}\n\nCut short: {text.count(chr(10), len(kept))} more lines."
    return block(text, language) if text.strip() else ""
