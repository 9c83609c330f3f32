"""What a chart makes at random is nobody's secret, but on a public page it would be taken for one."""

import re
from dataclasses import replace

from playground.evaluate import Evaluation
from playground.explore_results import Rendered
from playground.report import RENDERED_PREFIX, DiffLine, Finding, Hunk, ObjectDiff, Place, Report

GENERATED = "(generated at random)"
KEY = re.compile(r"[ \t-]*(?:[^\s:]+: +)?")


class Generated:
    """Each render has other values, so the lines are known by their object and key."""

    def __init__(self, evaluation: Evaluation | None) -> None:
        self._keys: set[tuple[str, str]] = set()
        for each in (evaluation, evaluation.installed) if evaluation else ():
            if each and each.render.has_output:
                self._keys |= {
                    (each.objects.name_of(document), _key(document.lines[index]))
                    for document, indexes in each.renderer.volatile.items()
                    for index in indexes
                }

    def in_report(self, report: Report) -> Report:
        return replace(report, findings=tuple(map(self._finding, report.findings)), diff=self._diff(report.diff))

    def in_rendered(self, rendered: Rendered) -> Rendered:
        manifests = (replace(each, text=self._text(each.object, each.text)) for each in rendered.manifests)
        return replace(rendered, manifests=tuple(manifests))

    def _finding(self, finding: Finding) -> Finding:
        fixes = tuple(replace(fix, effects=self._diff(fix.effects)) for fix in finding.fixes)
        return replace(finding, locations=tuple(map(self._place, finding.locations)), fixes=fixes)

    def _place(self, place: Place) -> Place:
        return replace(place, snippet=self._text(place.file.removeprefix(RENDERED_PREFIX), place.snippet))

    def _diff(self, diff: tuple[ObjectDiff, ...]) -> tuple[ObjectDiff, ...]:
        def hunks(each: ObjectDiff) -> tuple[Hunk, ...]:
            return tuple(Hunk(tuple(self._line(each.object, line) for line in hunk.lines)) for hunk in each.hunks)

        return tuple(replace(each, hunks=hunks(each)) for each in diff)

    def _line(self, name: str, line: DiffLine) -> DiffLine:
        text = _hidden(line.text) if line.noise == "random" else self._text(name, line.text)
        return line if text == line.text else replace(line, text=text, changed=())

    def _text(self, name: str, text: str) -> str:
        if not self._keys:
            return text
        return "\n".join(_hidden(line) if self._is_random(name, line) else line for line in text.split("\n"))

    def _is_random(self, name: str, line: str) -> bool:
        key = _key(line)
        # Lines without a key are those of a block of text, of which only the ones like a key's are random.
        return (name, key) in self._keys and (":" in key or bool(re.fullmatch(r"\s*[\w+/=]{16,}", line)))


def _key(line: str) -> str:
    match = KEY.match(line)
    return match[0] if match else ""


def _hidden(line: str) -> str:
    return _key(line) + GENERATED
