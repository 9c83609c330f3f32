"""What the user's render is compared with, and a sentence that says so."""

from dataclasses import dataclass, replace

from playground.charts import semver
from playground.common.caches import Cache
from playground.common.errors import BadRequest, PlaygroundError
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
    """Refuses an installed version that cannot be had, and starts the other side's render."""
    if installed := evaluation.installed:
        if installed.has_chart and not installed.input_errors:
            _require_version(installed, evaluation)
            installed.renderer_with_schemas.start_actual()
    elif evaluation.request.compare_values is None:
        defaults = _published(evaluation).renderer_with_schemas.with_values({})
        defaults.start_actual()
        defaults.start_volatile()  # for the diff's random lines


def baseline(evaluation: Evaluation) -> Baseline:
    if not evaluation.render.has_output:
        return Baseline(None, "There is nothing to compare until the chart renders.")
    yours = "your render, broken YAML included" if evaluation.render.broken_yaml else "your values"
    other, name = evaluation.installed, "The installed release"
    if not other and evaluation.request.compare_values is not None:
        other, name = evaluation.with_inputs(evaluation.request.compare_values), "The other values"
    if not other:
        return _against_defaults(evaluation, yours)
    if failure := _failure(other, evaluation):
        defaults = _against_defaults(evaluation, yours)
        return Baseline(defaults.renderer, f"{name} could not be rendered ({failure}). Instead: {defaults.description}")
    edits = " and your edits to the chart" if evaluation.request.chart_files and not other.request.chart_files else ""
    return Baseline(other.renderer, f"{name}{_particulars(other, evaluation)}, compared with {yours}{edits}.")


def _published(evaluation: Evaluation) -> Evaluation:
    """The same deployment without the user's edits to the chart."""
    return evaluation.with_inputs(evaluation.request.inputs) if evaluation.request.chart_files else evaluation


def _require_version(other: Evaluation, own: Evaluation) -> None:
    """An upload, a folder or an archive has one version, and answers with it whichever is asked for."""
    asked = own.request.upgrade_from_version or (other.release.chart and other.release.chart.version)
    is_own = other.release.chart == own.release.chart and not own.request.upgrade_from_version
    if not asked or is_own or own.request.upgrade_from or not _is_same_chart(other, own):
        return
    has_revisions = other.chart.reference.startswith(("git+", "oci://"))  # which need not be named as its version
    if not has_revisions and not semver.choose([other.chart.version], asked):
        raise BadRequest(
            f"Which chart is version {asked}? The one given is {own.chart.name} {own.chart.version}, "
            "and has no other versions. Give the other as the chart to upgrade from (`--upgrade-from`)."
        )


def _is_same_chart(other: Evaluation, own: Evaluation) -> bool:
    """But for the user's edits."""
    return (other.chart.reference, other.chart.version) == (own.chart.reference, own.chart.version)


def _failure(other: Evaluation, own: Evaluation) -> str:
    try:
        _require_version(other, own)
        # A shared link withholds the diff by the user's chart and the installed one, and knows of no third.
        if not own.is_upgrade and other.has_chart and other.chart.private and not own.chart.private:
            return "they name a private chart, which can be compared with a public one only as an upgrade"
        errors, render = other.input_errors, other.render
    except PlaygroundError as error:
        return str(error)
    return "" if render.has_output else (errors[0].message if errors else render.error).partition("\n")[0][:300]


def _particulars(other: Evaluation, own: Evaluation) -> str:
    """A namespace shows in few objects, so it is named here."""
    theirs, mine = other.release, own.release
    parts = []
    if own.is_upgrade or not _is_same_chart(other, own):
        parts.append(f"{other.chart.name} {other.chart.version}")
    if theirs.name != mine.name:
        parts.append(f"named {theirs.name}, not {mine.name}")
    if theirs.namespace != mine.namespace:
        parts.append(f"in the namespace {theirs.namespace}, not {mine.namespace}")
    return f" ({'; '.join(parts)})" if parts else ""


def _against_defaults(evaluation: Evaluation, yours: str) -> Baseline:
    published = _published(evaluation)
    if published.chart.digest != evaluation.chart.digest:
        # Its own values are not rendered unless they are needed, since every keystroke would pay for that.
        renderer = published.renderer_with_schemas
        if not renderer.with_values({}).actual.has_output:
            renderer = published.renderer
        if renderer.with_values({}).actual.has_output or renderer.actual.has_output:
            return _defaults(renderer, "The published chart's", f"{yours} and your edits to the chart")
    return _defaults(evaluation.renderer, "The chart's", yours)


def _defaults(renderer: Renderer, whose: str, yours: str) -> Baseline:
    renderer = replace(renderer, overlays=())  # what they change is the user's doing too
    plain = renderer.with_values({})
    if plain.actual.has_output:
        return Baseline(plain, f"{whose} defaults, compared with {yours}.")
    paths = [path for path, _ in leaves(renderer.values)]

    def only(kept: list[KeyPath]) -> Tree:
        return without(renderer.values, set(paths) - set(kept))

    def renders(kept: list[KeyPath]) -> bool:
        return renderer.with_values(only(kept)).actual.has_output

    # Those that the chart's complaint names are tried first, and an edit seldom changes which are needed.
    paths.sort(key=lambda path: str(path[-1]) not in plain.actual.error)
    renderer.with_values(only(paths[:1])).start_volatile()  # for the diff, since the first is mostly enough
    needed = _needed.get((renderer.chart.digest, renderer.target), lambda: minimal_subset(paths, renders))
    if not (set(needed) <= set(paths) and renders(needed)):
        needed = minimal_subset(paths, renders)
    description = f"{whose} defaults do not render alone, so they have your {keys(needed)}; compared with {yours}."
    return Baseline(renderer.with_values(only(needed)), description)
