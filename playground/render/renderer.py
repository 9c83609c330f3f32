"""One release's true render, and the further renders that explain it."""

import base64
import json
import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from playground.charts.chart import Chart
from playground.common import cancellation, limits
from playground.common.helm_values import as_document, integer_flags
from playground.common.values import MISSING, KeyPath, Tree, leaves, merged, up_to_list, value_at, with_value
from playground.manifests.align import changes
from playground.manifests.document import Document
from playground.render import variants
from playground.render.defaults import default_values
from playground.render.helm import HelmValues, Render, Target, render, start_render
from playground.render.post_render import post_rendered
from playground.render.sourcemap.instrument import instrumented_chart
from playground.render.sourcemap.trace import Trace
from playground.render.templates.outline import Outline, outline
from playground.tools.kustomize import Overlay


@dataclass
class Budget:
    """One check's allowance. A cached render counts too, so that a report does not depend on what ran before."""

    renders: set[Hashable] = field(default_factory=set)
    deadline: float = float("inf")

    def start_diagnosis(self) -> None:
        self.deadline = time.monotonic() + limits.DIAGNOSIS_SECONDS.value

    def spend(self, key: Hashable) -> None:
        if key in self.renders:
            return
        cancellation.checkpoint()
        limits.RENDERS_PER_CHECK.enforce(len(self.renders) + 1)
        if time.monotonic() > self.deadline:
            raise limits.DIAGNOSIS_SECONDS.exceeded()
        self.renders.add(key)


def helm_values(tree: Tree) -> HelmValues:
    return HelmValues((as_document(tree),), integer_flags(tree))


@dataclass(frozen=True, eq=False)
class Renderer:
    chart: Chart
    target: Target
    given: HelmValues
    values: Tree  # our reading of `given`
    budget: Budget
    overlays: tuple[Overlay, ...] = ()  # kustomize runs on Helm's output

    @cached_property
    def actual(self) -> Render:
        return post_rendered(self._run(self.chart, self.given), self.overlays)

    def probe(self, values: Tree) -> Render:
        return post_rendered(self._run(variants.without_schemas(self.chart), helm_values(values)), self.overlays)

    def start_actual(self) -> None:
        start_render(self.chart, self.target, self.given)

    def start_probe(self, values: Tree) -> None:
        start_render(variants.without_schemas(self.chart), self.target, helm_values(values))

    def start_variants(self, *makers: Callable[[Chart], Chart | None]) -> None:
        for chart in filter(None, (make(self.chart) for make in makers)):
            start_render(chart, self.target, self.given)

    def with_values(self, values: Tree) -> "Renderer":
        return Renderer(self.chart, self.target, helm_values(values), values, self.budget, self.overlays)

    def changed(self, changes: Mapping[KeyPath, Any]) -> Tree:
        """The user's values with these set. A default list is copied first, since Helm would replace it whole."""
        tree = self.values
        for path, value in changes.items():
            start = up_to_list(path)
            if start != path and value_at(tree, start) is MISSING:
                tree = with_value(tree, start, value_at(self.merged, start))
            tree = with_value(tree, path, value)
        return tree

    @cached_property
    def outline(self) -> Outline:
        return outline(self.chart)

    @cached_property
    def trace(self) -> Trace | None:
        traced = self._run(instrumented_chart(self.chart), self.given) if self.actual.has_output else None
        return Trace(self.outline, traced) if traced and not traced.error else None

    @cached_property
    def merged(self) -> Tree:
        """The values as Helm merged them."""
        printed = self._run(variants.printing_values(self.chart), self.given)
        if printed.error:
            return merged(default_values(self.chart), self.values)
        tree: Tree = json.loads(base64.b64decode(printed.files[0][1].removeprefix(variants.VALUES_FIELD)))
        return tree

    @cached_property
    def leaves(self) -> dict[KeyPath, Any]:
        """Of the merged values. A global counts once, not again in every subchart."""
        found: dict[KeyPath, Any] = {}
        for path, value in leaves(self.merged):
            own = path[path.index("global") :] if "global" in path else path
            written = value_at(self.values, own)
            if own == path or own not in found:
                found[own] = value if written is MISSING or isinstance(written, dict) else written
        return found

    @cached_property
    def volatile(self) -> dict[Document, frozenset[int]]:
        """The indexes of the lines that differ from run to run."""
        other_chart = variants.at_another_time(self.chart)
        others = post_rendered(self._run(other_chart, self.given), self.overlays).documents if other_chart else []
        if len(others) != len(self.actual.documents):
            return {}
        return {
            own: frozenset(index for old, _ in changes(own.lines, other.lines) for index in old)
            for own, other in zip(self.actual.documents, others, strict=True)
            if own.text != other.text
        }

    def same_output(self, other: Render) -> bool:
        """As the true render, but for chance."""
        if other.error != self.actual.error or len(other.documents) != len(self.actual.documents):
            return False
        differing = [
            (own, old)
            for own, its in zip(self.actual.documents, other.documents, strict=True)
            if own.text != its.text
            for old, _ in changes(own.lines, its.lines)
        ]
        # A line that only the other has is no chance, and shows without a further render.
        return all(old for _, old in differing) and all(
            self.volatile.get(own, frozenset()).issuperset(old) for own, old in differing
        )

    def _run(self, chart: Chart, values: HelmValues) -> Render:
        self.budget.spend((chart.digest, self.target, values))
        return render(chart, self.target, values)
