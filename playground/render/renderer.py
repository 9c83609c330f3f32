"""One release's true render, and the further renders that explain it."""

import base64
import json
import time
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from playground.charts.chart import Chart
from playground.common import cancellation, limits
from playground.common.helm_values import as_document, integer_flags
from playground.common.values import MISSING, KeyPath, Tree, leaves, merged, up_to_list, value_at, with_value
from playground.manifests.align import changes
from playground.manifests.document import Document
from playground.render import slices, variants
from playground.render.defaults import default_values
from playground.render.helm import HelmValues, Render, Target, render, start_render
from playground.render.post_render import post_rendered
from playground.render.printing import telltale
from playground.render.slices import Slicer
from playground.render.sourcemap.instrument import instrumented_chart
from playground.render.sourcemap.trace import Origin, Trace
from playground.render.subcharts import file_of
from playground.render.templates.outline import Outline, outline
from playground.tools.kustomize import Overlay

NONE: frozenset[str] = frozenset()
MOST_SINGLE_TRACES = 3  # more cost as much as one of the whole chart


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
    earlier: "Renderer | None" = None  # of other values, whose output stands where the difference cannot reach
    _single_traces: dict[str, Trace | None] = field(default_factory=dict, init=False)
    _slices: dict[HelmValues, frozenset[str]] = field(default_factory=dict, init=False)

    @cached_property
    def actual(self) -> Render:
        return post_rendered(self._printed, self.overlays)

    def probe(self, values: Tree) -> Render:
        return self._probe_without(self._spared(values), values)

    def sample(self, probes: Mapping[KeyPath, Any]) -> Render:
        """A probe of a few of the templates that name these values. The others stand as they are."""
        return self._probe_without(self._unsampled(probes), self.changed(probes))

    def start_actual(self) -> None:
        start_render(self.chart, self.target, self.given, self._base._spared(self.values) if self._base else NONE)

    def start_probe(self, values: Tree) -> None:
        start_render(variants.without_schemas(self.chart), self.target, helm_values(values), self._spared(values))

    def start_merged(self) -> None:
        start_render(variants.printing_values(self.chart), self.target, self.given)

    def start_volatile(self) -> None:
        if chart := variants.at_another_time(self.chart):
            start_render(chart, self.target, self.given, self._never_random)

    def start_sample_trace(self, paths: Collection[KeyPath]) -> None:
        start_render(instrumented_chart(self.chart), self.target, self.given, self._unsampled(paths))

    def with_values(self, values: Tree) -> "Renderer":
        return Renderer(self.chart, self.target, helm_values(values), values, self.budget, self.overlays)

    def varied(self, values: Tree) -> "Renderer":
        """As `with_values`, but it renders only what the difference can reach."""
        return replace(self.with_values(values), earlier=self)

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

    def trace_of(self, paths: Collection[KeyPath]) -> Trace | None:
        """Of at least those templates that these values can reach."""
        return self._trace_without(Slicer(self.chart, self.values).out_of_reach(paths))

    def sample_trace(self, paths: Collection[KeyPath]) -> Trace | None:
        """Of a few of the templates that name these values."""
        return self._trace_without(self._unsampled(paths))

    def origins(self, document: Document, line: int) -> list[Origin]:
        """What wrote a line of the true render. At first only its own template is traced."""
        traces, file = self._single_traces, file_of(self.chart, document.source)
        if file not in traces and len(traces) < MOST_SINGLE_TRACES and "trace" not in vars(self):
            traces[file] = self._trace_without(Slicer(self.chart, self.values).not_needed_by([file]))
        trace = traces.get(file) or self.trace
        return trace.origins(document, line) if trace else []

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
            own = self.outline.as_global(path) or path
            written = value_at(self.values, own)
            if own == path or own not in found:
                found[own] = value if written is MISSING or isinstance(written, dict) else written
        return found

    @cached_property
    def leaf_words(self) -> list[tuple[KeyPath, Any, str, str]]:
        """Each leaf with its key, and a part of its value that any line which shows it holds."""
        return [(path, value, str(path[-1]), telltale(value)) for path, value in self.leaves.items()]

    @cached_property
    def volatile(self) -> dict[Document, frozenset[int]]:
        """The indexes of the lines that differ from run to run."""
        other_chart = variants.at_another_time(self.chart)
        again = self._rerun(other_chart, self.given, self._never_random) if other_chart else Render("")
        others = post_rendered(again, self.overlays).by_template
        if len(others) != len(self.actual.documents):
            return {}
        return {
            own: frozenset(index for old, _ in changes(own.lines, other.lines) for index in old)
            for own, other in zip(self.actual.by_template, others, strict=True)
            if own.text != other.text
        }

    def same_output(self, other: Render) -> bool:
        """As the true render, but for chance."""
        if other.error != self.actual.error or len(other.documents) != len(self.actual.documents):
            return False
        differing = [
            (own, old)
            for own, its in zip(self.actual.by_template, other.by_template, strict=True)
            if own.text != its.text
            for old, _ in changes(own.lines, its.lines)
        ]
        # A line that only the other has is no chance, and shows without a further render.
        return all(old for _, old in differing) and all(
            self.volatile.get(own, frozenset()).issuperset(old) for own, old in differing
        )

    @cached_property
    def _printed(self) -> Render:
        """By Helm, before any overlay."""
        if base := self._base:
            return base._rerun(self.chart, self.given, base._spared(self.values))
        return self._run(self.chart, self.given)

    @property
    def _base(self) -> "Renderer | None":
        earlier = self.earlier
        is_alike = earlier and (earlier.chart.digest, earlier.target) == (self.chart.digest, self.target)
        return earlier if is_alike else None

    def _spared(self, values: Tree) -> frozenset[str]:
        """The templates that print the same with these values."""
        if (key := helm_values(values)) not in self._slices and not self._printed.error:
            paths = slices.changed_paths(self.values, values, default_values(self.chart))
            self._slices[key] = Slicer(self.chart, self.values, values).out_of_reach(paths)
        return self._slices.get(key, NONE)

    @cached_property
    def _never_random(self) -> frozenset[str]:
        return Slicer(self.chart, self.values).never_random()

    def _unsampled(self, paths: Collection[KeyPath]) -> frozenset[str]:
        return Slicer(self.chart, self.values).beyond_witnesses(paths, self._printed.sources)

    def _probe_without(self, spared: frozenset[str], values: Tree) -> Render:
        chart = variants.without_schemas(self.chart)
        return post_rendered(self._rerun(chart, helm_values(values), spared), self.overlays)

    def _trace_without(self, spared: frozenset[str]) -> Trace | None:
        traced = self._run(instrumented_chart(self.chart), self.given, spared) if spared else None
        return Trace(self.outline, traced) if traced and not traced.error else self.trace

    def _rerun(self, chart: Chart, values: HelmValues, spared: frozenset[str]) -> Render:
        """An error is always that of the whole chart."""
        if spared and not self._printed.error and not (part := self._run(chart, values, spared)).error:
            return slices.completed(part, self._printed, self.chart, spared)
        return self._run(chart, values)

    def _run(self, chart: Chart, values: HelmValues, spared: frozenset[str] = NONE) -> Render:
        self.budget.spend((chart.digest, self.target, values))
        return render(chart, self.target, values, spared)
