"""Workflow commands, which GitHub Actions shows as annotations."""

from playground.cli.formats.places import own_places
from playground.cli.formats.words import description, is_worth_a_mark, summary
from playground.report import Finding, Report

COMMANDS = {"error": "error", "warning": "warning", "info": "notice"}
IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
IN_PROPERTY = IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(report: Report) -> str:
    lines = [_annotation(report, finding) for finding in report.findings if is_worth_a_mark(finding)]
    return "\n".join([*lines, summary(report)])


def _annotation(report: Report, finding: Finding) -> str:
    properties: dict[str, object] = {}
    for place in own_places(report, finding)[:1]:
        properties = {"file": place.file, "line": place.line, "endLine": place.end_line}
        if place.line == place.end_line and place.end_column > place.column:  # GitHub takes no columns otherwise
            properties |= {"col": place.column, "endColumn": place.end_column - 1}
    properties["title"] = finding.rule
    listed = ",".join(f"{name}={str(value).translate(IN_PROPERTY)}" for name, value in properties.items())
    return f"::{COMMANDS[finding.severity]} {listed}::{description(finding).translate(IN_MESSAGE)}"
