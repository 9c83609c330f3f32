"""One of the chart's defaults stays, and conflicts with your setting.

Your maps are merged into the chart's, so a default that you did not mention is still there. `{}` does not remove it;
`null` does.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any

from playground.common.values import MISSING, KeyPath, common_ending, is_within, leaves, same
from playground.diagnosis.complaints import BadFormat, DependsOnField, OutOfOrder
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import key, keys, literal
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.inputs.release import Put, Setting
from playground.render.defaults import default_places
from playground.render.sourcemap import provenance
from playground.report import Place

NEXT_BEST = {"ClusterIP": "NodePort"}  # the least exposed type of Service that has node ports
MOST_TRIED, WIDEST_NEIGHBOURHOOD = 6, 40


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    if context.fault.failure and not context.fault.failure.raised:
        return
    if context.fault.violations and context.fault.says(BadFormat) and context.counterparts:
        return  # the user's value is wrong by itself
    fed = _fed_around(context)
    defaults = [path for path in fed if context.written(path) is MISSING and context.default(path) is not MISSING]
    own = [setting for path in fed for setting in context.evaluation.settings_under(path)]
    if not defaults or not (context.settings or own):
        return
    options = [
        *_raised(context, defaults),
        *_demanded(context, defaults),
        *((path, None) for path in _whole(context, defaults)),
    ]
    for path, value in options[:MOST_TRIED]:
        rivals = _rivals(context, path, own)
        title = f"Delete the default {key(path)}" if value is None else f"Set {key(path)} to {literal(value)}"
        candidates = [Candidate(title, (Put(path, value),))]
        if isinstance(default := context.default(path), str | list) and value is None and "/" not in str(path[-1]):
            candidates.append(Candidate(f"Empty the default {key(path)}", (Put(path, type(default)()),)))
        kept = list(default_places(context.evaluation.chart, path, "this default stays"))[:1]
        yield Diagnosis(
            f"The chart's default {key(path)} stays, and conflicts with your {keys([each.path for each in rivals])}.",
            f"Your values are merged into the chart's, so the default is still there. {context.fault.message}",
            candidates,
            places=[*(setting.place for setting in rivals[:3]), *kept, *_rendered(context, rivals[:3])],
            paths=[*(setting.path for setting in rivals), path],
        )


def _rendered(context: DiagnosisContext, rivals: list[Setting]) -> Iterator[Place]:
    """The user's side of the conflict, which a refusal seldom names: the field with that value and a name like its."""
    for document, setting in product(context.fault.documents[:1], rivals):
        name = str(setting.path[-1]).lower()
        fields = [field for field, value in leaves(document.data) if same(value, setting.value)]
        fields = [field for field in fields if name in str(field[-1]).lower() or str(field[-1]).lower() in name]
        for field in sorted(fields, key=lambda field: -common_ending(field, setting.path))[:1]:
            _, start, node = document.root.nearest(field)
            yield context.evaluation.objects.place(document, start.start, node.end, "your setting")


def _fed_around(context: DiagnosisContext) -> list[KeyPath]:
    """The values in the refused field, then those beside it."""
    if not context.fault.violations:
        parents = [path[:-1] for path in context.paths if len(path) > 1] or context.paths
        near = [path for path in context.evaluation.renderer.leaves if any(is_within(path, each) for each in parents)]
        named = context.read_by(guard for use in context.uses for guard in use.guards[-2:])
        return [path for path in [*named, *near[:WIDEST_NEIGHBOURHOOD]] if context.default(path)]
    violation = context.fault.violations[0]
    inside = [path for paths in context.source_values.values() for path in paths]
    if not violation.document:
        return inside
    document, found = violation.document, dict.fromkeys(inside)
    depth = min(len(document.root.nearest(violation.field)[0]), len(violation.field) - 1)
    rings = [
        document.lines_of(*document.root.nearest(violation.field[:up])[1:])
        for up in (depth, depth - 1, depth - 2)
        if up > 0
    ]
    lines = [(document, number) for ring in rings for number in ring[:WIDEST_NEIGHBOURHOOD]]
    found |= {
        path: None for paths in provenance.source_values(context.evaluation.renderer, lines).values() for path in paths
    }
    return list(found)


def _raised(context: DiagnosisContext, defaults: list[KeyPath]) -> Iterator[tuple[KeyPath, Any]]:
    """Where two values must be in order, as a request and its limit, the default follows the user's."""
    if context.fault.says(OutOfOrder):
        said = [each for each in context.settings if str(each.path[-1]) in context.fault.message] or context.settings
        for setting in said:
            twins = [path for path in defaults if path[-1] == setting.path[-1]]
            alike = [
                path for path in defaults if path[:-1] == setting.path[:-1] and str(path[-1])[:3] in ("min", "max")
            ]
            yield from ((path, setting.value) for path in twins or alike)


def _demanded(context: DiagnosisContext, defaults: list[KeyPath]) -> Iterator[tuple[KeyPath, Any]]:
    """Where the refusal says what a neighbour must be, or must not be, for the user's field to count."""
    if condition := context.fault.says(DependsOnField):
        name, wanted = condition.name, condition.value if condition.is_required else NEXT_BEST.get(condition.value)
        yield from ((path, wanted) for path in defaults if wanted and str(path[-1]).lower().endswith(name.lower()))


def _whole(context: DiagnosisContext, defaults: list[KeyPath]) -> list[KeyPath]:
    """Each default's highest parent under which the user set nothing. Those that the refusal names come first."""

    def highest(path: KeyPath) -> KeyPath:
        starts = (path[:length] for length in range(1, len(path) + 1))
        return next(
            start
            for start in starts
            if not any(v != {} for _, v in leaves({"": context.written(start)}) if v is not MISSING)
        )

    said = context.fault.message.lower()
    paths = dict.fromkeys(each for path in defaults for each in (highest(path), path) if int not in map(type, each))
    wanted = [path for path in paths if len(path) > 1 or path in defaults]
    switches_nothing_off = [
        path
        for path in wanted
        if not isinstance(context.default(path), bool) or f"`{path[-1]}`" in context.fault.message
    ]
    return sorted(switches_nothing_off, key=lambda path: str(path[-1]).lower() not in said)


def _rivals(context: DiagnosisContext, default: KeyPath, own: list[Setting]) -> list[Setting]:
    """The user's settings that the default clashes with. One that only switches the object on is none."""
    inside = context.evaluation.settings_under(default)
    named = [each for each in own if f"`{each.path[-1]}`" in context.fault.message and each.value is True]
    rivals = named or [each for each in context.settings if each.value is not True] or own or context.settings
    return list(dict.fromkeys([*rivals, *inside]))


RULE = Rule(
    explain,
    Example("livenessProbe:\n  tcpSocket:\n    port: 8080\n"),
    explains=("invalid", "schema", "template-error"),
)
