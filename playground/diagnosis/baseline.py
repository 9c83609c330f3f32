"""What the user's render is compared with, and a sentence that says so."""

from dataclasses import dataclass

from playground.common.caches import Cache
from playground.common.values import KeyPath, Tree, leaves, without
from playground.diagnosis.bisect import minimal_subset
from playground.diagnosis.phrases import keys
from playground.evaluate import Evaluation
from playground.render.renderer import Renderer

_needed: Cache[list[KeyPath]] = Cache(256)


@dataclass(frozen=True)
class Baseline:
    renderer: Renderer | None
    description: str


def start_baseline(evaluation: Evaluation) -> None:
    if evaluation.request.compare_values is None and not evaluation.is_upgrade:
        evaluation.renderer_with_schemas.with_values({}).start_actual()


def baseline(evaluation: Evaluation) -> Baseline:
    if not evaluation.render.has_output:
        return Baseline(None, "There is nothing to compare until the chart renders.")
    yours = "your render, broken YAML included" if evaluation.render.broken_yaml else "your values"
    other, name = evaluation.installed, "The installed release"
    if other:
        name = f"The installed release ({other.chart.name} {other.chart.version})"
    elif evaluation.request.compare_values is not None:
        other, name = evaluation.with_inputs(evaluation.request.compare_values), "The other values"
    if other and other.render.has_output:
        return Baseline(other.renderer, f"{name}, compared with {yours}.")
    failed = f"{name} could not be rendered ({_reason(other)}). Instead: " if other else ""
    defaults = _defaults(evaluation.renderer, yours)
    return Baseline(defaults.renderer, failed + defaults.description)


def _defaults(renderer: Renderer, yours: str) -> Baseline:
    plain = renderer.with_values({})
    if plain.actual.has_output:
        return Baseline(plain, f"The chart's defaults, compared with {yours}.")
    paths = [path for path, _ in leaves(renderer.values)]

    def only(kept: list[KeyPath]) -> Tree:
        return without(renderer.values, set(paths) - set(kept))

    def renders(kept: list[KeyPath]) -> bool:
        return renderer.with_values(only(kept)).actual.has_output

    # Those that the chart's complaint names are tried first, and an edit seldom changes which are needed.
    paths.sort(key=lambda path: str(path[-1]) not in plain.actual.error)
    needed = _needed.get((renderer.chart.digest, renderer.target), lambda: minimal_subset(paths, renders))
    if not (set(needed) <= set(paths) and renders(needed)):
        needed = minimal_subset(paths, renders)
    description = f"The chart's defaults do not render alone, so they have your {keys(needed)}; compared with {yours}."
    return Baseline(renderer.with_values(only(needed)), description)


def _reason(evaluation: Evaluation) -> str:
    errors = evaluation.input_errors
    return (errors[0].message if errors else evaluation.render.error).partition("\n")[0][:300]
