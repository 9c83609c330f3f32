"""Reads Helm's error messages, whose wording differs between versions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from playground.charts.chart import Chart
from playground.common.values import KeyPath, Tree, value_at
from playground.render.subcharts import Scope, file_of, scope_of, scopes
from playground.render.templates.outline import outline
from playground.render.templates.reads import Use

POSITION = re.compile(r"([^\s:(\"]+/templates/[^\s:\"]+):(\d+)(?::(\d+))?")
EXPRESSION = re.compile(r"at <((?:(?!at <).)*?)>:\s+(?!.*at <)(.*)", re.DOTALL)
RAISED = re.compile(r"execution error at \([^)]*\): (.*)|error calling (?:fail|required): (.*)", re.DOTALL)
SCHEMA_HEADER = "values don't meet the specifications of the schema"
SCHEMA_LINE = re.compile(r"\s*- (?:at '([^']*)'|(\S+?)): (.*)")
UNREACHABLE_SCHEMA = re.compile(r"failing loading|dial tcp|no such file or directory|no URLLoader|no such host")
ABOUT_KEYS = re.compile(
    r"(?:missing propert\w+|additional propert\w+) ((?:'[^']*'(?:, )?)+)|Additional property (\S+)|^(\S+) is required$"
)


@dataclass(frozen=True)
class TemplateFailure:
    scope: Scope
    stack: tuple[Use, ...]  # the action that failed, then the includes that led to it
    file: str
    line: int
    expression: str
    reason: str
    raised: bool  # by the chart's own `required` or `fail`


@dataclass(frozen=True)
class SchemaBreach:
    path: KeyPath
    reason: str


def template_failure(chart: Chart, error: str) -> TemplateFailure | None:
    positions = POSITION.findall(error)
    if not positions:
        return None
    raised, expression = RAISED.search(error), EXPRESSION.search(error)
    reason = (raised[1] or raised[2] or "") if raised else expression[2] if expression else error.partition("): ")[2]
    if "nested reference name" in error:
        reason, positions = "it includes itself more than 1,000 deep, which is Helm's limit", positions[:3]
    located = [(file_of(chart, source), int(line), int(column or 0)) for source, line, column in reversed(positions)]
    stack = () if error.startswith("parse error") else tuple(filter(None, (_use_at(chart, *at) for at in located)))
    scope = scope_of(chart, positions[0][0])
    file, line, _ = located[0]
    return TemplateFailure(
        scope, stack, file, line, expression[1] if expression else "", reason.strip() or error, bool(raised)
    )


def schema_breaches(chart: Chart, error: str, values: Tree) -> Iterator[SchemaBreach]:
    prefix: KeyPath = ()
    for line in error.split("\n")[1:]:
        match = SCHEMA_LINE.match(line)
        if not match:
            prefix = next((scope.prefix for scope in scopes(chart) if scope.prefix[-1:] == (line.rstrip(":"),)), ())
        elif not match[3].endswith(("validation failed", "' failed", "none matched")):
            steps = match[2].removeprefix("(root)").split(".") if match[2] else match[1].split("/")
            path = _resolved(prefix, [step.replace("~1", "/").replace("~0", "~") for step in steps if step], values)
            about = ABOUT_KEYS.search(match[3])
            if about and about[1]:  # Helm lists them in no fixed order, so each gets a reason that names it alone
                keys = sorted(re.findall(r"'([^']*)'", about[1]))
                yield from (SchemaBreach((*path, key), match[3].replace(about[1], f"'{key}'")) for key in keys)
            else:
                yield SchemaBreach((*path, about[2] or about[3]) if about else path, match[3])


def _resolved(path: KeyPath, steps: list[str], values: Tree) -> KeyPath:
    for step in steps:
        path = (*path, int(step) if step.isdecimal() and isinstance(value_at(values, path), list) else step)
    return path


def _use_at(chart: Chart, file: str, line: int, column: int) -> Use | None:
    if not (template := outline(chart).templates.get(file)):
        return None
    *before, own = template.text.split("\n", line)[:line]
    offset = sum(len(earlier) + 1 for earlier in before) + len(own.encode()[:column].decode(errors="ignore"))
    return next((use for use in template.uses if use.token.kind != "text" and use.token.end > offset), None)
