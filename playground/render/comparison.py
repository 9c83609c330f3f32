"""The diff between two renders, with random and clock-based output left out."""

from collections.abc import Mapping

from playground.common.values import leaves
from playground.manifests.diff import diff
from playground.manifests.document import Document
from playground.manifests.objects import Objects, decoded
from playground.render.printing import go_text, shows
from playground.render.renderer import Renderer
from playground.render.subcharts import file_of
from playground.report import CHART_PREFIX, ObjectDiff


def differences(
    before: Renderer | None, after: Renderer, shown: Mapping[str, frozenset[int]]
) -> tuple[ObjectDiff, ...]:
    def is_random(document: Document, index: int, replacement: str) -> bool:
        """The earlier line changes from run to run, and the later one holds nothing that the user has since chosen."""
        assert before
        if index not in before.volatile.get(document, ()):
            return False
        earlier = {go_text(value) for _, value in leaves(before.values)}
        chosen = {go_text(value) for _, value in leaves(after.values) if value and value is not True} - earlier
        plain = decoded(replacement)
        return not any(shows(plain, text.strip()) for text in chosen if len(text) > 2)

    def template_of(document: Document) -> str:
        return CHART_PREFIX + file_of(after.chart, document.source)

    return tuple(
        diff(before.actual.objects if before else Objects({}), after.actual.objects, is_random, template_of, shown)
    )
