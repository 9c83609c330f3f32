"""The diff between two renders, with noise marked and random output left out."""

from collections.abc import Mapping

from playground.manifests.diff import diff
from playground.manifests.document import Document
from playground.manifests.pairing import Pair, paired
from playground.render.noise import NoiseFinder
from playground.render.renderer import Renderer
from playground.render.subcharts import file_of
from playground.report import CHART_PREFIX, ObjectDiff


def differences(
    before: Renderer | None, after: Renderer, shown: Mapping[str, frozenset[int]]
) -> tuple[ObjectDiff, ...]:
    def template_of(document: Document) -> str:
        return CHART_PREFIX + file_of(after.chart, document.source)

    pairs = (
        object_pairs(before, after)
        if before
        else [Pair(name, None, new) for name, new in after.actual.objects.by_name.items()]
    )
    return tuple(diff(pairs, NoiseFinder(before or after, after).noise_of, template_of, shown))


def object_pairs(before: Renderer, after: Renderer) -> list[Pair]:
    def may_be_renamed(old: Document) -> bool:
        """By a value, or by chance. What another chart names otherwise is another object."""
        if before.chart.digest == after.chart.digest:
            return True
        return any(old.field_at(index + 1) == ("metadata", "name") for index in before.volatile.get(old, ()))

    return paired(before.actual.objects, after.actual.objects, may_be_renamed)
