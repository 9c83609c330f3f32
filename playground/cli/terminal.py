"""A report for people. All text goes through `plain`, so none is read as markup or as a terminal escape."""

import re
import sys
from collections.abc import Iterable, Iterator
from datetime import datetime

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from playground.cli import STARTED
from playground.cli.diff_printing import diff_lines, totals, without_noise
from playground.cli.formats.words import few, summary
from playground.report import Assumption, CheckedRelease, Finding, Fix, Place, Report, Reproduction, Setup

COLOURS = {"error": "red", "warning": "yellow", "info": "blue"}
VERDICT_COLOURS = {"error": "red", "warning": "yellow", "unchecked": "yellow", "clean": "green"}
DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
CULPRITS = {
    "input": "your input",
    "chart": "the chart",
    "deployer": "the deployer",
    "kubernetes": "this Kubernetes version",
    "repository": "the chart's repository",
    "playground": "Chart Playground, not your input",
}
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
PLACES_SHOWN, FILES_SHOWN = 6, 20
RELEASES_IN_FULL = 5  # with more, a note takes one line


def plain(text: str, style: str = "") -> Text:
    text = text.replace("\r\n", "\n").replace("\ufeff", "").expandtabs(4)
    text, encoding = UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text), sys.stdout.encoding
    return Text(text.encode(encoding, "backslashreplace").decode(encoding), style)


def show(report: Report, with_diff: bool, with_noise: bool = False) -> None:
    _print(Console(), _report(report if with_noise else without_noise(report), with_diff, with_noise))


def show_applied(finding: Finding, fix: Fix) -> None:
    _print(Console(stderr=True), [plain(f"Fixed {finding.rule}: {fix.title}", "bold green"), _patch(fix.patch), Text()])


def warn(message: str) -> None:
    _print(Console(stderr=True), [plain(message, "yellow")])


def _print(console: Console, parts: Iterable[Text]) -> None:
    """Nothing is wrapped, so that a patch can be copied and a tool's message searched for."""
    console.print(Text("\n").join(parts), soft_wrap=True)


def _report(report: Report, with_diff: bool, with_noise: bool) -> Iterator[Text]:
    setups = [each.setup for each in report.releases] or [report.setup]
    heading = [_setup(report.setup)] if report.setup.chart_name and not report.releases else []
    if len(files := tuple(dict.fromkeys(name for setup in setups for name in setup.files))) > 1:
        heading.append(f"Read {few(files, FILES_SHOWN)}.")
    if heading:
        yield plain("\n".join([*heading, ""]), "dim")
    if with_diff:
        yield from (plain(text, style) for diff in report.diff for text, style in diff_lines(diff))
    for finding in report.findings:
        is_brief = finding.severity == "info" and len(report.releases) > RELEASES_IN_FULL
        yield from [_in_brief(finding)] if is_brief else _finding(finding)
    if any(setup.chart_name for setup in setups) or report.status != "failed":
        yield from map(_assumption, report.assumptions)
    if report.reproduction:
        yield plain(_reproduction(report.reproduction))
    if report.compared:
        yield plain(totals(report, noise_is_folded=not with_noise), "dim")
    yield from map(_release, report.releases)
    yield _summary(report)


def _reproduction(reproduction: Reproduction) -> str:
    if not reproduction.tried:
        return "The reported error could not be tried."
    return f"The reported error {'came' if reproduction.reproduced else 'did not come'} out again."


def _setup(setup: Setup) -> str:
    return (
        f"{setup.chart_name} {setup.version}, release {setup.release} in {setup.namespace}, "
        f"by {setup.deployer} (Helm {setup.helm_version}) on Kubernetes {setup.kube_version}{_age(setup)}"
    )


def _age(setup: Setup) -> str:
    """Of a copy that its repository has not confirmed to this very command."""
    seconds = int(STARTED - datetime.fromisoformat(setup.confirmed).timestamp()) if setup.confirmed else 0
    age = f"{seconds} s" if seconds < 120 else f"{seconds // 60:,} min"
    return f"; the chart is as its repository had it {age} ago" if seconds > 0 else ""


def _release(release: CheckedRelease) -> Text:
    verdict = plain(f"{release.verdict:10}", f"bold {VERDICT_COLOURS[release.verdict]}")
    return (
        verdict + plain(release.name) + plain(f"  {_setup(release.setup)}" if release.setup.chart_name else "", "dim")
    )


def _in_brief(note: Finding) -> Text:
    where = [f"{place.file}:{place.line}" for place in note.locations if place.role == "input"] or [
        few(note.releases, 2)
    ]
    return plain(f"info[{note.rule}]", "bold blue") + plain(f": {note.message}") + plain(f"  {where[0]}", "dim")


def _finding(finding: Finding) -> Iterator[Text]:
    colour = COLOURS[finding.severity]
    yield plain(f"{finding.severity}[{finding.rule}]", f"bold {colour}") + plain(f": {finding.message}", "bold")
    for place in finding.locations[:PLACES_SHOWN]:
        yield _place(place, colour)
    if hidden := len(finding.locations[PLACES_SHOWN:]):
        yield plain(f"  ... and {hidden} more (--json lists them)", "dim")
    notes = {
        "In": few(finding.releases, FILES_SHOWN),
        "Objects": ", ".join(finding.objects),
        "Cause": finding.explanation,
        "Lies with": CULPRITS[finding.culprit] if finding.severity != "info" else "",
        "Expected message (modelled)" if finding.modelled else "The tool says": finding.tool_message,
        "Advice": finding.advice,
    }
    yield from (_note(label, text) for label, text in notes.items() if text)
    for number, fix in enumerate(finding.fixes):
        yield from _fix(fix, "Or" if number else "Either" if finding.ambiguous else "Proven fix")
    if finding.ambiguous:
        yield _note("Your choice", "These are equally good readings of your input, so --fix applies none of them.")
    yield Text()


def _note(label: str, text: str) -> Text:
    return Text.assemble((f"  {label}: ", "bold"), plain(text.strip().replace("\n", "\n    ")))


def _place(place: Place, colour: str) -> Text:
    width = len(str(place.end_line)) + 2
    lines = [plain(f"  --> {place.file}:{place.line}:{place.column}", "cyan")]
    for number, line in enumerate(place.snippet.split("\n") if place.snippet else (), place.line):
        start = place.column - 1 if number == place.line else len(line) - len(line.lstrip())
        end = place.end_column - 1 if number == place.end_line else len(line)
        indent, through = (cell_len(plain(line[:column]).plain) for column in (start, end))
        lines.append(Text.assemble((f"{number:>{width}} | ", "dim"), plain(line)))
        lines.append(Text.assemble((f"{'':{width}} | ", "dim"), " " * indent, ("^" * max(through - indent, 1), colour)))
    lines[-1] += plain(f" {place.label}".rstrip(), colour)
    return Text("\n").join(lines)


def _fix(fix: Fix, label: str) -> Iterator[Text]:
    yield _note(f"{label} (to the chart)" if fix.target == "chart" else label, fix.title)
    yield _patch(fix.patch)
    if fix.effects:
        yield _note("It changes", ", ".join(effect.object for effect in fix.effects))
    if fix.uncovers:
        yield _note("It uncovers", "; ".join(fix.uncovers))


def _patch(patch: str) -> Text:
    lines = patch.replace("\r\n", "\n").rstrip("\n").split("\n")
    return Text("\n").join(plain(f"    {line}", DIFF_COLOURS.get(line[:1], "")) for line in lines)


def _assumption(assumption: Assumption) -> Text:
    where = f" ({assumption.location.file}:{assumption.location.line})" if assumption.location else ""
    how = f" Change it with --stand-in {assumption.stand_in}=VALUE." if assumption.stand_in else ""
    if assumption.add_on:
        how = f" Change it with --add-on {assumption.add_on}={'VERSION, or =' if assumption.value else ''}off."
    return Text.assemble(("Assumed: ", "bold"), plain(assumption.message + where + how))


def _summary(report: Report) -> Text:
    sentences = [summary(report)]
    if any(finding.fixes and not finding.ambiguous for finding in report.findings):
        sentences.append("--fix applies the proven fixes to your files and to a local chart folder.")
    return plain(" ".join(sentences), f"bold {VERDICT_COLOURS[report.verdict]}")
