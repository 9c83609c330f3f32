"""Actions that name one value where the chart's author meant another, and the patch that names the right one."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from playground.common.caches import Cache
from playground.common.names import SAME_WORD, is_slip, likeness
from playground.common.values import MISSING, KeyPath, common_ending, is_within, value_at
from playground.diagnosis import patches
from playground.diagnosis.complaints import NilPointer
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.manuals import documented_start
from playground.diagnosis.rule import Candidate
from playground.render.defaults import default_values
from playground.render.subcharts import Scope
from playground.render.templates.outline import Outline
from playground.render.templates.reads import ANY, Use

_slips: Cache[list[str]] = Cache(8192)  # each candidate fix asks again for every setting


@dataclass(frozen=True)
class WrongReference:
    read: KeyPath
    meant: KeyPath
    uses: tuple[Use, ...]
    candidate: Candidate


def expression_for(scope: Scope, path: KeyPath, root: str = "$") -> str | None:
    """None for a path that cannot be written with dots."""
    steps = [str(step) for step in path[0 if path[0] == "global" else len(scope.prefix) :]]
    return ".".join([root, "Values", *steps]) if all(map(str.isidentifier, steps)) else None


def in_place_of(outline: Outline, meant: KeyPath) -> Iterator[WrongReference]:
    """What the templates read in place of a key that values.yaml offers: a slip, or a copy from another section."""
    defaults, seen = default_values(outline.chart), set()
    for pattern in outline.readers:
        for read, right in _near_misses(pattern, meant):
            if read not in seen and value_at(defaults, read) is MISSING:
                seen.add(read)
                yield from _retargeted(read, right, _readers_under(outline, read))
    for read in outline.readers:
        ending = common_ending(read, meant)
        if ending and len(read) == len(meant) > ending and read not in seen:
            own, other = meant[:-ending], read[:-ending]
            readers = _readers_under(outline, read)
            for template in dict.fromkeys(use.template for _, use in readers):
                sections = _sections(outline, template, len(own))
                if sections[own] > sections[other]:
                    yield from _retargeted(read, meant, [each for each in readers if each[1].template == template])


def misspellings(outline: Outline, meant: KeyPath) -> Iterator[WrongReference]:
    """Keys beside this one that templates read, the chart mentions nowhere else, and are one typing slip from it."""
    name, beside = str(meant[-1]), outline.undocumented.get(meant[:-1], ())
    for slip in _slips.get((outline.chart.digest, meant), lambda: [each for each in beside if is_slip(each, name)]):
        if slip.lower() != name.lower() and documented_start(outline.chart, meant) == meant:
            read = (*meant[:-1], slip)
            if not any(
                slip in outline.chart.file(file).text for file in outline.chart.files if "templates/" not in file
            ):
                yield from _retargeted(read, meant, _readers_under(outline, read))


def slips_behind(context: DiagnosisContext) -> Iterator[WrongReference]:
    """For a template that stops at a block which is not there."""
    failure = context.fault.failure
    if failure and failure.stack and context.fault.says(NilPointer):
        for pattern in failure.stack[0].names.get(failure.expression, ()):
            yield from _meant_by(context.evaluation.renderer.outline, context.scope.from_top(pattern))


def _meant_by(outline: Outline, read: KeyPath) -> Iterator[WrongReference]:
    """For a path that the chart's defaults lack: those that they have, one slip or one level away."""
    defaults = default_values(outline.chart)
    found = (pair for key in outline.keys if ANY not in key for pair in _near_misses(read, key))
    for wrong, right in sorted(dict.fromkeys(found), key=lambda pair: -len(pair[1])):
        whole = (*right, *read[len(wrong) :])
        # A common name, such as `enabled`, is in every section.
        is_whole = len(read) - len(wrong) > 0 or right[:-1] == wrong[:-1] or common_ending(wrong, right) > 1
        is_offered = documented_start(outline.chart, whole) == whole or right[:-1] == wrong[:-1]
        if (
            value_at(defaults, wrong) is MISSING
            and value_at(defaults, right) is not MISSING
            and is_whole
            and is_offered
        ):
            yield from _retargeted(wrong, right, _readers_under(outline, wrong))


def _near_misses(pattern: KeyPath, meant: KeyPath) -> Iterator[tuple[KeyPath, KeyPath]]:
    """The start of each path up to where they differ, by the spelling of one key or by one level."""
    same = next((depth for depth, (own, other) in enumerate(zip(pattern, meant, strict=False)) if own != other), None)
    if same is None:
        return
    rest, wanted = pattern[same:], meant[same:]
    agree = rest[1:][: len(wanted) - 1] == wanted[1:][: len(rest) - 1]
    if agree and likeness(str(rest[0]), str(wanted[0])) >= SAME_WORD:
        yield pattern[: same + 1], meant[: same + 1]
    elif is_within(rest[1:], wanted):
        yield pattern[: same + 2], meant[: same + 1]
    elif wanted[1:] and is_within(rest, wanted[1:]):
        yield pattern[: len(meant) - 1], meant


def _sections(outline: Outline, template: str, depth: int) -> Counter[KeyPath]:
    """How many values of each section the template reads."""
    return Counter(pattern[:depth] for pattern in outline.patterns_by_template[template])


def _readers_under(outline: Outline, start: KeyPath) -> list[tuple[Scope, Use]]:
    return [reader for pattern, readers in outline.readers.items() if is_within(pattern, start) for reader in readers]


def _retargeted(read: KeyPath, meant: KeyPath, readers: Iterable[tuple[Scope, Use]]) -> Iterator[WrongReference]:
    bodies = {use: _body(scope, use, read, meant) for scope, use in readers}
    if changed := {use: body for use, body in bodies.items() if body != use.token.body}:
        parts = [patches.patch("", use.token, body) for use, body in changed.items()]
        title = f"read `{meant[-1] if meant[:-1] == read[:-1] else '.'.join(map(str, meant))}`"
        yield WrongReference(read, meant, tuple(changed), patches.together(title, parts))


def _body(scope: Scope, use: Use, read: KeyPath, meant: KeyPath) -> str:
    """An expression that starts inside a `with` is rewritten only if it spells out all that differs."""
    if read[:-1] == meant[:-1]:
        return re.sub(rf'(?<=[."]){re.escape(str(read[-1]))}\b', lambda _: str(meant[-1]), use.token.body)
    old, new = expression_for(scope, read, ""), expression_for(scope, meant, "")
    return re.sub(rf"{re.escape(old)}\b", new, use.token.body) if old and new else use.token.body
