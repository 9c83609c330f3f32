"""Whether the output would be any different if one thing were: each question costs one render."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from playground.common.text import edit_files
from playground.common.values import KeyPath, without
from playground.diagnosis.rule import Candidate
from playground.inputs.release import Setting
from playground.render.renderer import Renderer
from playground.render.sourcemap.provenance import probes_for
from playground.report import CHART_PREFIX


def differs_with(renderer: Renderer, changes: Mapping[KeyPath, Any], *, must_render: bool = False) -> bool:
    """With these values set. A render that fails is different too, unless it `must_render`."""
    other = renderer.probe(renderer.changed(changes))
    return not (must_render and other.error) and not renderer.same_output(other)


def differs_probed(renderer: Renderer, settings: Iterable[Setting]) -> bool:
    """With a probe in the place of each text and number."""
    return differs_with(renderer, probes_for(renderer, settings))


def differs_without(renderer: Renderer, paths: Collection[KeyPath]) -> bool:
    """As if the user had not written these."""
    return not renderer.same_output(renderer.probe(without(renderer.values, paths)))


def differs_patched(renderer: Renderer, patch: Candidate) -> bool:
    other = patched(renderer, patch).actual
    return not other.error and not renderer.same_output(other)


def patched(renderer: Renderer, patch: Candidate) -> Renderer:
    names = dict.fromkeys(edit.file.removeprefix(CHART_PREFIX) for edit in patch.edits)
    files = edit_files(map(renderer.chart.file, names), patch.edits)
    return replace(renderer, chart=renderer.chart.with_files(*files))
