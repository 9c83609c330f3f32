"""The chart's keys that have a name like an unknown one, scored by their spelling, their place and their type."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, product
from typing import Any

from rapidfuzz.distance import LCSseq

from playground.common.names import LEAST_LIKENESS, SAME_WORD, likeness, names_other_thing, stems, words
from playground.common.values import (
    MISSING,
    KeyPath,
    Tree,
    dotted,
    is_within,
    leaves,
    value_at,
)
from playground.common.yamltree import typed
from playground.diagnosis.key_meanings import SWITCHES, WHOLE_CHART
from playground.diagnosis.manuals import documented_start
from playground.diagnosis.written_keys import key_above
from playground.evaluate import Evaluation
from playground.render.defaults import default_values
from playground.render.subcharts import scopes
from playground.render.templates.outline import generalised
from playground.render.templates.reads import concrete, covers

MOST_NAMESAKES = 2
BEGUN_SECTION, ADJACENT_SECTION = 0.04, 0.03  # added to a score
FAR_FETCHED = 0.19  # below the best score


@dataclass(frozen=True)
class _Home:
    target: KeyPath
    score: float
    is_arbitrary: bool  # one of many namesakes, in a section that has nothing to do with the key's
    is_free: bool

    def rank(self) -> tuple[float, str, bool]:
        return round(self.score, 3), str(self.target[-1]), self.is_arbitrary


def scored_homes(evaluation: Evaluation, path: KeyPath, least: float) -> Iterator[tuple[KeyPath, float]]:
    """A section that the user has begun puts its key first, but does not rule out a namesake that is as near."""
    values, homes = evaluation.release.values, list(_homes(evaluation, path, least))
    above = key_above(values, path)
    # A key that the user has also written where it belongs is left over, and not meant for the next best section.
    # Nor may a far-fetched home win because the nearest one refuses the value.
    bar = max((home.score - (FAR_FETCHED if home.is_free else 0) for home in homes), default=0)
    homes = [home for home in homes if home.is_free and (home.score > bar or _is_beside(home.target, path, above))]
    for _, group in groupby(sorted(homes, key=_Home.rank), _Home.rank):
        alike = sorted(group, key=lambda home: -_sections_begun(values, path, home.target))
        bonus = BEGUN_SECTION * _sections_begun(values, path, alike[0].target)
        if alike[0].is_arbitrary and not bonus:
            continue
        # Lines that lack their indentation are just below their section. At the top, they may be meant for all.
        adjacent = [home for home in alike if above and is_within(home.target[:-1], above)]
        shared = [home for home in alike if len(path) == 1 and home.target[0] in WHOLE_CHART]
        for home in alike:
            is_ahead = bool(adjacent) and home in (*adjacent, *shared)
            yield home.target, home.score + bonus + ADJACENT_SECTION * is_ahead


def _is_beside(target: KeyPath, path: KeyPath, above: KeyPath | None) -> bool:
    """In the key's own section, one of its parents, or the section that ends just above it."""
    return is_within(path, target[:-1]) or bool(above and is_within(target[:-1], above))


def _homes(evaluation: Evaluation, path: KeyPath, least: float) -> Iterator[_Home]:
    outline, values, name = evaluation.renderer.outline, evaluation.release.values, path[-1]
    if not isinstance(name, str):
        return
    value = value_at(values, path)
    is_offered = documented_start(evaluation.chart, path) == path  # so it is spelt right, and means what it says
    namesakes = outline.namesakes
    is_offered = is_offered or (isinstance(value, bool) and name in namesakes)  # so is another section's switch
    scores = {str(known): _likeness_in(evaluation.chart.name, name, str(known)) for known in namesakes}
    for key in outline.keys:
        if scores[str(key[-1])] < least or not (target := concrete(key, path)) or target == path:
            continue
        is_other_word = scores[str(key[-1])] < SAME_WORD and (is_offered or _means_otherwise(evaluation, path, target))
        if is_other_word or _is_other_component(evaluation, path, target):
            continue
        if name in SWITCHES and not _switches_the_same(evaluation, path, target):
            continue
        default = value_at(default_values(evaluation.chart), target)
        inner = [(*target, *rest) for rest, _ in leaves(value)] or [target]
        if not same_sort(value, default):
            continue
        if isinstance(value, bool) and isinstance(default, str) and not _is_switch_as_text(default, path, target):
            continue
        fit = sum(_fit(evaluation, each) for each in inner) / len(inner)
        steps_apart, unrelated = _distance(path[:-1], target[:-1])
        spelling = scores[str(key[-1])]
        if steps_apart > 1 and not isinstance(value, dict | list) and may_be_entry_above(evaluation, path):
            continue
        if isinstance(value, dict) and _is_foreign(value, default, spelling, steps_apart):
            continue
        is_component = isinstance(value, dict) and all(namesakes[each] > MOST_NAMESAKES for each in value)
        if is_component and spelling < SAME_WORD and steps_apart and default == {}:
            continue  # its keys are those of the chart's own sections, and a block that is passed on takes any
        score = spelling + 0.5 * fit - 0.1 * steps_apart - 0.25 * unrelated
        most_steps = 0 if isinstance(value, bool) else 1  # elsewhere, a switch with a word more is another switch
        if score >= 0.95 and (spelling >= SAME_WORD or steps_apart <= most_steps):
            is_free = not any(is_taken(evaluation, each, path) for each in inner)
            yield _Home(target, score, unrelated and namesakes[key[-1]] > MOST_NAMESAKES, is_free)


def _means_otherwise(evaluation: Evaluation, path: KeyPath, target: KeyPath) -> bool:
    """For a key that has a word more or less. A map or a list shows by its content whether it fits; a text does not."""
    name, value = str(path[-1]), value_at(evaluation.release.values, path)
    if not isinstance(value, str | int | float):
        return False
    default = value_at(default_values(evaluation.chart), target)
    is_text_for_switch = isinstance(default, bool) and not isinstance(typed(str(value).lower() or "~"), bool)
    # `smtp.password` is not `adminPassword`.
    is_requalified = not is_within(target, path[:-1]) and _words_in(target[-1:]) - _words_in(path)
    is_other = is_text_for_switch or (is_requalified and _words_in(path[-2:-1]) - _words_in(target))
    return bool(is_other) or names_other_thing(name, str(target[-1]))


def _is_switch_as_text(default: str, path: KeyPath, target: KeyPath) -> bool:
    """Elsewhere, a key that holds a text is only the namesake of a switch."""
    return path[:-1] == target[:-1] or default.lower() in ("true", "false")


def _words_in(path: KeyPath) -> set[str]:
    return stems(dotted(path))


def _is_foreign(section: dict[str, Any], default: Any, spelling: float, steps_apart: float) -> bool:
    """A section of another chart has little more than its name, or a switch, in common with one of this chart's."""
    if spelling < SAME_WORD and section.keys() <= set(SWITCHES):
        return True
    return steps_apart > 1 and isinstance(default, dict) and bool(default) and not section.keys() & default.keys()


def _is_other_component(evaluation: Evaluation, path: KeyPath, target: KeyPath) -> bool:
    """What is written for one of the chart's components is not meant for another, however alike their names."""
    defaults = default_values(evaluation.chart)
    depth = next((depth for depth, (own, other) in enumerate(zip(path, target, strict=False)) if own != other), 0)
    own, other = (value_at(defaults, each[: depth + 1]) for each in (path, target))
    are_sections = isinstance(own, dict) and own and isinstance(other, dict) and len(target) > depth + 1
    # A parent chart often has a section of its own for a subchart, under a shorter name.
    is_subchart = any(scope.prefix == target[: depth + 1] for scope in scopes(evaluation.chart))
    least, section = LEAST_LIKENESS if is_subchart else SAME_WORD, str(target[depth])
    alike = (step for step in map(str, path[depth:]) if likeness(step, section) >= least)
    return bool(are_sections) and all(names_other_thing(step, section) for step in alike)


def _likeness_in(chart: str, written: str, known: str) -> float:
    """The chart's own name at the start of a key says nothing: `redisPassword` is `password`, and not `redis`."""
    score, rest = likeness(written, known), written.removeprefix(chart)
    if score >= SAME_WORD or rest == written or not rest[:1].isupper():
        return score
    return SAME_WORD if words(rest) == words(known) else score if set(words(rest)) & set(words(known)) else 0


def may_be_entry_above(evaluation: Evaluation, path: KeyPath) -> bool:
    """Whether the key could as well belong to the map just above it, which the chart passes on whole."""
    above = key_above(evaluation.release.values, path)
    if not above or not isinstance(value_at(evaluation.release.values, above), dict):
        return False
    outline = evaluation.renderer.outline
    return outline.names_key(above) and not any(
        outline.names_key(each.path) for each in evaluation.settings_under(above)
    )


def _distance(written: KeyPath, known: KeyPath) -> tuple[float, bool]:
    """The steps between two sections, and whether each has one that the other lacks. A similar name is half a step."""
    own, other = generalised(written), generalised(known)
    pairs = product([step for step in own if step not in other], [step for step in other if step not in own])
    alike = {step: twin for step, twin in pairs if likeness(str(step), str(twin)) >= LEAST_LIKENESS}
    own = tuple(alike.get(step, step) for step in own)
    steps = len(own) + len(other) - 2 * LCSseq.similarity(own, other) + len(alike) / 2
    return steps, bool(set(own) - set(other)) and bool(set(other) - set(own))


def is_taken(evaluation: Evaluation, target: KeyPath, path: KeyPath) -> bool:
    """A later file may well mean to override an earlier one's value."""
    if value_at(evaluation.release.values, target) is MISSING:
        return False
    layer = min((each.layer for each in evaluation.settings_under(path)), default=0)
    return target[:-1] != path[:-1] or any(each.layer >= layer for each in evaluation.settings_under(target))


def _switches_the_same(evaluation: Evaluation, path: KeyPath, target: KeyPath) -> bool:
    """`enabled` means nothing without its section, and any other would switch something else."""
    if len(path) > 1 and len(target) > 1 and likeness(str(path[-2]), str(target[-2])):
        return True
    is_begun = len(target) > 1 and value_at(evaluation.release.values, target[:-1]) is not MISSING
    # Under a name that the chart does not have, it switches what that names.
    has_slid_in = target[:-1] == path[:-2] and evaluation.renderer.outline.names(path[:-1])
    return is_begun and (has_slid_in or is_within(target, path[:-1]))


def _sections_begun(values: Tree, path: KeyPath, target: KeyPath) -> int:
    """How many of the sections that the key would enter the user has written."""
    new_parents = [target[:length] for length in range(1, len(target)) if not is_within(path, target[:length])]
    return sum(value_at(values, parent) is not MISSING for parent in new_parents)


def _fit(evaluation: Evaluation, path: KeyPath) -> float:
    """1 for a key that the chart knows, less for one inside a value that it may pass on whole."""
    outline = evaluation.renderer.outline
    start = outline.known_start(path)
    if start == path:
        return 1
    default = value_at(default_values(evaluation.chart), start)
    passed_on = any(len(pattern) == len(start) and covers(pattern, start) for pattern in outline.readers)
    return 0.85 if passed_on or default in ({}, [], None) else 0


def same_sort(value: Any, default: Any) -> bool:
    if default is MISSING or default is None or value is None:
        return True
    if isinstance(value, dict | list) or isinstance(default, dict | list):
        return isinstance(value, dict | list) and (type(value) is type(default) or default in ({}, []))
    return isinstance(value, bool) == isinstance(default, bool) or isinstance(default, str) or isinstance(value, str)
