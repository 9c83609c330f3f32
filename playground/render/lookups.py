"""Lets `lookup` find the objects of the user's cluster.

`helm template` has no cluster. Against one, Helm 4 would also validate and take its capabilities from it, and Helm 3.9
looks nothing up short of installing. So each call in a template is rewritten to search a named template instead.
"""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from playground.charts.chart import Chart
from playground.common.caches import Cache, fingerprint
from playground.common.text import apply_edits
from playground.manifests.kube_object import KubeObject
from playground.render.failure import POSITION
from playground.render.subcharts import file_of
from playground.render.templates.parser import Command, Token, tokens
from playground.report import Edit

TEMPLATE = "templates/_playground-lookup.tpl"
# `include` returns only text, so the object comes back in a map, with its numbers still integers.
CALL, SEARCH = "list  ", ' | set ($_query := dict) "asked" | include "playground.lookup" | get $_query'
DEFINITION = """\
{{- define "playground.lookup" }}
{{- $api := index .asked 0 }}{{ $kind := index .asked 1 }}
{{- $namespace := index .asked 2 }}{{ $name := index .asked 3 }}
{{- $group := regexReplaceAll "/?[^/]*$" $api "" }}{{ $found := list }}
OBJECTS
{{- $_ := set . "found" dict }}
{{- if and $found $name }}{{ $_ := set . "found" (first $found) }}
{{- else if $found }}{{ $_ := set . "found" (dict "apiVersion" $api "kind" (print $kind "List") "items" $found) }}
{{- end }}found
{{- end }}
"""
ANY_KIND = "*"
_kinds: Cache[frozenset[str]] = Cache(64)


@dataclass(frozen=True)
class Findable:
    """The objects that `lookup` sees, as the text of a template."""

    digest: bytes
    template: str = field(repr=False, compare=False)


def kinds_looked_up(chart: Chart) -> frozenset[str]:
    """With `ANY_KIND` where a template works out which."""

    def read() -> Iterator[str]:
        for name, content in chart.files.items():
            for _, call in _calls(name, content):
                kind = "".join(call.texts[2:3])
                yield kind[1:-1] if kind.startswith(('"', "`")) else ANY_KIND

    return _kinds.get(chart.digest, lambda: frozenset(read()))


def within_reach(chart: Chart, objects: Iterable[KubeObject]) -> list[KubeObject]:
    kinds = kinds_looked_up(chart)
    return [obj for obj in objects if obj.kind in kinds or ANY_KIND in kinds]


def findable(objects: list[KubeObject]) -> Findable | None:
    """Each that is namespaced has its `namespace`."""
    if not objects:
        return None
    ordered = sorted(objects, key=lambda obj: (obj.namespace, obj.name))  # as the server lists them
    template = DEFINITION.replace("OBJECTS", "\n".join(map(_search_step, ordered)))
    return Findable(fingerprint(template), template)


def with_lookups(files: Mapping[str, bytes], objects: Findable | None) -> Mapping[str, bytes]:
    if not objects:
        return files
    changed = {TEMPLATE: objects.template.encode(errors="replace")}
    for name, content in files.items():
        if edits := [edit for token, call in _calls(name, content) for edit in _rewrite(token, call)]:
            changed[name] = apply_edits(_text(content), edits).encode(errors="surrogateescape")
    return {**files, **changed}


def as_written(error: str, chart: Chart) -> str:
    """Helm's message about the chart's own text, whose columns and words the rewriting changed."""

    def position(match: re.Match[str]) -> str:
        name, line, column = file_of(chart, match[1]), int(match[2]), int(match[3] or 0)
        text = _text(content := chart.files.get(name, b""))
        for end in sorted(token.body_start + call.end for token, call in _calls(name, content)):
            start = len(text[text.rfind("\n", 0, end) + 1 : end].encode(errors="surrogateescape"))
            if text.count("\n", 0, end) + 1 == line and column > start:
                column = max(start, column - len(SEARCH))
        return f"{match[1]}:{line}:{column}" if match[3] else match[0]

    error = re.sub(rf"\blist( [^|<>]*){re.escape(SEARCH)}", r"lookup\1", error).replace(SEARCH, "")
    error = error.replace("at <$_query>", "at <lookup>")
    return POSITION.sub(position, error)


def _calls(name: str, content: bytes) -> Iterator[tuple[Token, Command]]:
    if "templates/" in name and b"lookup" in content:
        for token in (token for token in tokens(name, _text(content)) if "lookup" in token.words):
            # With another number of arguments, Helm's own refusal is the right answer.
            calls = token.calls("lookup")
            yield from ((token, call) for call in calls if len(call.operands) + bool(call.previous) == 5)


def _rewrite(token: Token, call: Command) -> Iterator[Edit]:
    start, end = token.body_start + call.start, token.body_start + call.end
    yield Edit("", start, start + len(CALL), CALL)
    yield Edit("", end, end, SEARCH)


def _text(content: bytes) -> str:
    return content.decode(errors="surrogateescape")


def _search_step(obj: KubeObject) -> str:
    tests = [f"(eq $group {_literal(obj.group_kind[0])})", f"(eq $kind {_literal(obj.kind)})"]
    tests.append(f'(has $name (list "" {_literal(obj.name)}))')
    tests += [f'(has $namespace (list "" {_literal(obj.namespace)}))'] if obj.namespace else []
    found = f'append $found (set {_literal(obj.data)} "apiVersion" $api)'
    return f"{{{{- if and {' '.join(tests)} }}}}{{{{ $found = {found} }}}}{{{{ end }}}}"


def _literal(value: Any) -> str:
    if isinstance(value, dict):
        pairs = (f"{_literal(key)} {_literal(child)}" for key, child in sorted(value.items()) if child is not None)
        return f"(dict {' '.join(pairs)})"
    if isinstance(value, list):
        return f"(list {' '.join(map(_literal, value))})"
    if type(value) in (int, float) and not (math.isfinite(value) and -(2**63) <= value < 2**63):
        return _literal(str(value))  # no server holds such a number
    return "nil" if value is None else json.dumps(value, ensure_ascii=False).replace("\ufeff", "\\ufeff")
