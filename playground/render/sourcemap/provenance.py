"""Which values feed a rendered line: those that could are replaced by unique probes, and rendered once."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from playground.common.values import MISSING, KeyPath, common_ending, is_within, value_at
from playground.manifests.align import likest, matching_line
from playground.manifests.document import Document
from playground.manifests.objects import decoded
from playground.render.helm import Render
from playground.render.printing import go_text, shows
from playground.render.renderer import Renderer
from playground.render.subcharts import scope_of
from playground.render.templates.reads import ANY, covers, names_exactly

Line = tuple[Document, int]
FIRST_PROBE_NUMBER, PROBE_STEP = 41_011, 13  # valid as ports, and apart, so that `add1` makes no neighbour of one
PROBE = re.compile(r"zq(\d+)qz|(?<![\da-f])(\d{5,6})(?![\da-f])", re.IGNORECASE)
KEY = re.compile(r"""[\s-]*["']?([^\s"']+?)["']?:(?:\s|$)""")


class _Valued(Protocol):
    @property
    def path(self) -> KeyPath: ...

    @property
    def value(self) -> Any: ...


@dataclass(frozen=True)
class _Suspect:
    path: KeyPath
    value: Any
    named: bool  # by an action on the line
    likeness: int  # how much of the field's path its own path repeats
    can_probe: bool


def source_values(renderer: Renderer, lines: Iterable[Line]) -> dict[Line, list[KeyPath]]:
    suspects = {line: _suspects(renderer, *line) for line in dict.fromkeys(lines)}
    doubtful = {line: found for line, found in suspects.items() if not _obvious(found)}
    confirmed = _probe(renderer, doubtful)
    return {line: confirmed.get(line) or _likeliest(renderer, found) for line, found in suspects.items()}


def probes_for(renderer: Renderer, values: Iterable[_Valued]) -> dict[KeyPath, Any]:
    """For each text and number, one that occurs nowhere else. For a boolean, the other."""
    probes: dict[KeyPath, Any] = {}
    for number, (path, value) in enumerate({each.path: each.value for each in values}.items()):
        if isinstance(value, bool):
            probes[path] = not value
        elif isinstance(value, int | float) and renderer.outline.counts_rounds(path):
            probes[path] = type(value)(value + 1)  # a unique number would make as many thousand objects
        elif isinstance(value, str):
            word = f"zq{number}qz"
            probes[path] = re.sub(r"(?m)(?<=\S)$", word, value) if "\n" in value.strip() else word
        elif isinstance(value, int | float):
            probes[path] = type(value)(FIRST_PROBE_NUMBER + PROBE_STEP * number)
    return probes


def counterpart(render: Render, document: Document, line: int) -> str:
    """The line that stands in this one's place in another render."""
    candidates = [other.lines for other in render.documents if other.source == document.source] or [[]]
    lines = candidates[likest(document.lines, candidates)]
    index = matching_line(document.lines, lines, line - 1)
    return "" if index is None else lines[index]


def _suspects(renderer: Renderer, document: Document, line: int) -> list[_Suspect]:
    text, scope = document.lines[line - 1], scope_of(renderer.chart, document.source)
    printed, direct, patterns = text, set(), set()
    if origins := renderer.origins(document, line):
        actions = [origin for origin in origins if origin.use.token.kind != "text"]
        printed = " ".join(text[origin.start : origin.end] for origin in actions)
        direct = {scope.from_top(pattern) for origin in actions for pattern in origin.use.reads if pattern}
        reached = renderer.outline.with_callees(origin.use for origin in actions)
        callers = [caller for origin in actions for caller in origin.piece.callers]
        patterns = {scope.from_top(pattern) for use in reached + callers for pattern in use.reads if pattern}
    if not printed:
        return []
    printed = decoded(f": {printed}\n{text}") if document.kind == "Secret" else printed
    key = match[1] if (match := KEY.match(text)) else None
    field = document.fields_by_line.get(line, (key or "",))
    loops = [pattern for pattern in direct if pattern[-1] == ANY]
    items = {
        path[: len(loop)] for loop in loops for path in renderer.leaves if covers(loop, path) and len(path) > len(loop)
    }
    # A loop over a map may print its keys.
    found = [
        _Suspect(item, None, True, 2, False)
        for item in sorted(items, key=str)
        if isinstance(item[-1], str) and shows(printed, item[-1])
    ]
    # A key that was copied whole, such as `nginx.org/size`, holds neither the value `nginx` nor the value `/`.
    is_copied = key and not key.isalnum() and any(path[-1] == key for path in renderer.leaves)
    beside_key = printed.replace(key, "", 1) if key and is_copied else printed
    for path, value in _in_question(renderer, printed, direct):
        if not (is_within(path, scope.prefix) or path[0] == "global"):
            continue
        by_value = _value_shows(printed if value == key else beside_key, value)
        by_key = shows(printed, str(path[-1])) and (path[-1] == key or any(p[-1] == ANY for p in direct))
        if by_value or by_key or (value and any(names_exactly(pattern, path) for pattern in direct)):
            named = any(covers(pattern, path) for pattern in patterns)
            likeness = common_ending(path, field) + by_value + by_key
            found.append(_Suspect(path, value, named, likeness, by_value and not isinstance(value, bool)))
    return found


def _in_question(renderer: Renderer, printed: str, named: set[KeyPath]) -> list[tuple[KeyPath, Any]]:
    """A quick sieve: a large chart has thousands of values, and a line holds a word of very few."""
    names = {pattern[-1] for pattern in named}
    return [
        (path, value)
        for path, value, key, word in renderer.leaf_words
        if word in printed or key in printed or key in names or ANY in names
    ]


def _value_shows(printed: str, value: Any) -> bool:
    if isinstance(value, str):
        if "\n" in value.strip():
            return len(printed.strip()) > 3 and (printed.strip() in value or value.strip().split("\n")[0] in printed)
        return shows(printed, value.strip()) or ("\\" in printed and shows(printed, json.dumps(value)[1:-1]))
    return isinstance(value, int | float) and (shows(printed, go_text(value)) or shows(printed, json.dumps(value)))


def _obvious(suspects: Sequence[_Suspect]) -> bool:
    shown = [suspect for suspect in suspects if suspect.can_probe]
    return not shown or (len(shown) == 1 and shown[0].named)


def _likeliest(renderer: Renderer, suspects: Sequence[_Suspect]) -> list[KeyPath]:
    """Without a probe's word, a value counts if the template names it, or if the user wrote it under the line's key."""
    likely = [each for each in suspects if each.named] or [
        each for each in suspects if each.likeness > 2 and value_at(renderer.values, each.path) is not MISSING
    ]
    best = max((suspect.likeness for suspect in likely), default=0)
    return [suspect.path for suspect in likely if suspect.likeness == best]


def _probe(renderer: Renderer, doubtful: dict[Line, list[_Suspect]]) -> dict[Line, list[KeyPath]]:
    everyone = [suspect for suspects in doubtful.values() for suspect in suspects if suspect.can_probe]
    likely = [each for each in everyone if each.named or value_at(renderer.values, each.path) is not MISSING]
    telling = [each for each in everyone if len(str(each.value)) > 2 or each in likely]
    # A probe can break a template that parses its value, so fewer are tried next.
    for suspects in filter(None, (everyone, telling, likely)):
        probes = probes_for(renderer, suspects)
        render = renderer.probe(renderer.changed(probes))
        if render.has_output:
            return {line: arrived(decoded(counterpart(render, *line)), probes) for line in doubtful}
    return {}


def arrived(text: str, probes: dict[KeyPath, Any]) -> list[KeyPath]:
    """The paths whose probes, numbered in order, stand in the text."""
    numbers = {
        int(word) if word else (int(digits) - FIRST_PROBE_NUMBER) / PROBE_STEP for word, digits in PROBE.findall(text)
    }
    return [path for number, path in enumerate(probes) if number in numbers]
