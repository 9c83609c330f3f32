"""Where a key that the chart does not read may belong: under another spelling, another parent, or both."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice, product
from math import isclose
from typing import Any

from rapidfuzz.distance import LCSseq

from playground.common.names import LEAST_LIKENESS, SAME_WORD, WORD, likeness, words
from playground.common.values import (
    MISSING,
    KeyPath,
    Tree,
    common_ending,
    is_within,
    leaves,
    overlaps,
    up_to_list,
    value_at,
)
from playground.diagnosis.manuals import documented_start
from playground.evaluate import Evaluation
from playground.inputs.release import Rename
from playground.render.defaults import default_values
from playground.render.subcharts import scopes
from playground.render.templates.outline import Outline, generalised
from playground.render.templates.reads import ANY, covers

MOST_SUGGESTIONS, MOST_NAMESAKES = 4, 2
BEGUN_SECTION, ADJACENT_SECTION = 0.04, 0.03  # added to a score
SWITCHES = ("enabled", "create", "install", "deploy", "enable")
IMAGE_SYNONYMS = (("repository", "name", "image"), ("tag", "version"))
COMMON_WORDS = ("name", "type", "key", "value", "path", "port", "url", "id", "mode", "policy", "secret", "host")
WRAPPERS = ("spec", "values")


@dataclass(frozen=True)
class Suggestion:
    renames: tuple[Rename, ...]
    score: float


@dataclass(frozen=True)
class _Home:
    target: KeyPath
    score: float
    is_arbitrary: bool  # one of many namesakes, in a section that has nothing to do with the key's

    def rank(self) -> tuple[float, str, bool]:
        return round(self.score, 3), str(self.target[-1]), self.is_arbitrary


def suggestions(evaluation: Evaluation, path: KeyPath) -> list[Suggestion]:
    """The likeliest first."""
    found = [
        *_respelt_with_dots(evaluation, path),
        *_for_subtree(evaluation, path),
        *_without_prefix(evaluation, path),
        *_under_key_above(evaluation, path),
        *_in_other_words(evaluation, path),
        *_in_open_namesake(evaluation, path),
        *_in_other_number(evaluation, path),
    ]
    ranked = sorted(found, key=lambda suggestion: -suggestion.score)
    return list({suggestion.renames: suggestion for suggestion in ranked}.values())[:MOST_SUGGESTIONS]


def with_siblings(evaluation: Evaluation, suggestion: Suggestion) -> Iterator[Suggestion]:
    """The same move for the other unknown keys beside this one, which is one mistake if it suits them too."""
    first, *others = suggestion.renames
    unknown = [] if others else [path for path in unknown_keys(evaluation) if not overlaps(path, first.path)]
    moves = _moved_like if common_ending(first.path, first.to) else _shortened_like
    if alike := [move for path in unknown for move in moves(evaluation, first, path)]:
        yield Suggestion((first, *alike), suggestion.score)


def _moved_like(evaluation: Evaluation, model: Rename, path: KeyPath) -> Iterator[Rename]:
    ending = common_ending(model.path, model.to)
    old, new = model.path[:-ending], model.to[:-ending]
    move = Rename(path, (*new, *path[len(old) :]))
    if is_within(path[:-1], old) and move.to in evaluation.renderer.outline.keys:
        yield from (move for each in likeliest(suggestions(evaluation, path)) if each.renames == (move,))


def _shortened_like(evaluation: Evaluation, model: Rename, path: KeyPath) -> Iterator[Rename]:
    """Without the same first words: `dbUser` goes to `auth.user` if `dbName` goes to `auth.name`."""
    name, kept = str(model.path[-1]), str(model.to[-1])
    prefix = name[: -len(kept)] if name.lower().endswith(kept.lower()) else ""
    rest = str(path[-1]).removeprefix(prefix)
    target = (*model.to[:-1], rest[:1].lower() + rest[1:])
    is_alike = path[:-1] == model.path[:-1] and rest != path[-1]
    if is_alike and target in evaluation.renderer.outline.keys and not _is_taken(evaluation, target, path):
        yield Rename(path, target)


def unknown_keys(evaluation: Evaluation) -> list[KeyPath]:
    """The user's keys that the chart names nowhere, each cut after its first unknown step."""
    outline = evaluation.renderer.outline
    release = evaluation.release
    paths = (setting.path for setting in release.settings if not (setting.anchored or release.has_unknown_key(setting)))
    starts = (path[:length] for path in paths for length in _first_unknown_step(outline, path))
    return list(dict.fromkeys(starts))


def _first_unknown_step(outline: Outline, path: KeyPath) -> list[int]:
    return [length for length in range(1, len(path) + 1) if not outline.names(path[:length])][:1]


def written_lists(evaluation: Evaluation) -> list[KeyPath]:
    """The user's outermost lists that have items."""
    paths = (setting.path for setting in evaluation.release.settings)
    return list(dict.fromkeys(start for path in paths if (start := up_to_list(path)) != path))


def key_above(values: Tree, path: KeyPath) -> KeyPath | None:
    """The key that is written just before this one, at the same level."""
    names = list(siblings) if isinstance(siblings := value_at(values, path[:-1]), dict) else []
    index = names.index(path[-1]) if path[-1] in names else 0
    return (*path[:-1], names[index - 1]) if index else None


def slid_out_of(evaluation: Evaluation, section: KeyPath) -> KeyPath | None:
    """The key just below a section that was left with nothing after its colon, if the chart has none like it there."""
    values = evaluation.release.values
    if not any(
        each.path == section and each.value is None and not each.written for each in evaluation.release.settings
    ):
        return None
    siblings = value_at(values, section[:-1])
    below = ((*section[:-1], name) for name in siblings) if isinstance(siblings, dict) else ()
    stray = next((each for each in below if key_above(values, each) == section), None)
    return stray if stray and not evaluation.renderer.outline.names_key(stray) else None


def _without_prefix(evaluation: Evaluation, path: KeyPath) -> Iterator[Suggestion]:
    """A section that this chart lacks, and most of whose keys it has one level up."""
    values, outline = evaluation.release.values, evaluation.renderer.outline
    section = value_at(values, path)
    moves = [Rename((*path, name), (*path[:-1], name)) for name in section] if isinstance(section, dict) else []
    known = [move for move in moves if move.to in outline.keys]
    is_free = all(value_at(values, move.to) is MISSING and move.to[-1] not in SWITCHES for move in moves)
    if is_free and len(moves) > len(known) > 2 * (len(moves) - len(known)):
        yield Suggestion(tuple(moves), 1.2)


def _under_key_above(evaluation: Evaluation, path: KeyPath) -> Iterator[Suggestion]:
    """Lines that are not indented far enough leave the key above them empty, or cut its map short."""
    values, outline = evaluation.release.values, evaluation.renderer.outline
    siblings = value_at(values, path[:-1])
    if not isinstance(siblings, dict):
        return
    earlier = [(*path[:-1], name) for name in list(siblings)[: list(siblings).index(path[-1])]]
    above = next((each for each in reversed(earlier) if outline.known_start(each) == each), None)
    if above and above in outline.readers and isinstance(value_at(default_values(evaluation.chart), above), dict):
        is_empty = any(not each.written and each.value is None for each in evaluation.settings_under(above))
        is_label = bool(re.search("[./]|^[A-Z_]+$", str(path[-1]))) and isinstance(value_at(values, above), dict)
        if is_empty or is_label:
            yield Suggestion((Rename(path, (*above, path[-1])),), 1.3)


def _in_other_words(evaluation: Evaluation, path: KeyPath) -> Iterator[Suggestion]:
    """A key under another chart's word for it, or a section that only one of this chart's could be."""
    outline, values = evaluation.renderer.outline, evaluation.release.values
    value, defaults = value_at(values, path), default_values(evaluation.chart)
    is_in_image = len(path) > 1 and "image" in words(str(path[-2]))
    names = [name for group in (SWITCHES, *IMAGE_SYNONYMS * is_in_image) if path[-1] in group for name in group]
    if isinstance(value, dict) and len(value) > 1 and isinstance(siblings := value_at(defaults, path[:-1]), dict):
        alike = [name for name, inner in siblings.items() if isinstance(inner, dict) and set(value) <= set(inner)]
        names = alike if len(alike) == 1 else []
    for target in ((*path[:-1], name) for name in names):
        if (
            target in outline.keys
            and value_at(values, target) is MISSING
            and _same_sort(value, value_at(defaults, target))
        ):
            yield Suggestion((Rename(path, target),), 1.25)


def _in_other_number(evaluation: Evaluation, path: KeyPath) -> Iterator[Suggestion]:
    """A list of one where the chart now takes a single value, as `hostname` for `hosts`, or the reverse."""
    values, name = evaluation.release.values, str(path[-1])
    value, siblings = value_at(values, path), value_at(default_values(evaluation.chart), path[:-1])
    is_single = isinstance(value, list) and len(value) == 1 and isinstance(value[0], str)
    for other, default in siblings.items() if isinstance(siblings, dict) and name not in siblings else ():
        target = (*path[:-1], other)
        if value_at(values, target) is not MISSING:
            continue
        if is_single and isinstance(default, str) and _is_plural_of(name, other):
            yield Suggestion((Rename((*path, 0), target),), 1.3)
        elif isinstance(value, str) and isinstance(default, list) and _is_plural_of(other, name):
            yield Suggestion((Rename(path, (*target, 0)),), 1.3)


def _is_plural_of(plural: str, single: str) -> bool:
    return plural.endswith("s") and single.lower() in (plural[:-1].lower(), plural[:-1].lower() + "name")


def _in_open_namesake(evaluation: Evaluation, path: KeyPath) -> Iterator[Suggestion]:
    """An entry under a section with fixed keys, whose namesake further up is a map for entries of any name."""
    for parent in ((*path[:length], path[-2]) for length in range(len(path) - 2)):
        if value_at(default_values(evaluation.chart), parent) == {}:
            yield Suggestion((Rename(path, (*parent, path[-1])),), 1.2)


def _for_subtree(evaluation: Evaluation, path: KeyPath, least: float = LEAST_LIKENESS) -> Iterator[Suggestion]:
    yield from _for_key(evaluation, path, least)
    value = value_at(evaluation.release.values, path)
    if isinstance(value, dict) and 0 < len(value) <= 12 and len(path) < 8:
        # The key itself may be a level too many, with each child belonging somewhere else.
        least = LEAST_LIKENESS if str(path[-1]).lower() in (*WRAPPERS, evaluation.chart.name) else SAME_WORD
        options = (_for_subtree(evaluation, (*path, key), least) for key in value)
        for placed in _readings([likeliest(list(each)) for each in options]):
            renames = tuple(rename for suggestion in placed for rename in suggestion.renames)
            parents = {each.to[:-1] if each.path == (*path, each.to[-1]) else () for each in renames}
            if len(parents) == 1 and len(parent := parents.pop()) == len(path):
                renames = (Rename(path, parent),)  # every child goes the same way, so the section itself does
            yield Suggestion(renames, sum(suggestion.score for suggestion in placed) / len(placed) - 0.05)


def likeliest(options: list[Suggestion]) -> list[Suggestion]:
    """All that share the best score."""
    best = max((each.score for each in options), default=0)
    return [each for each in options if isclose(each.score, best)]


def _readings(homes: list[list[Suggestion]]) -> list[tuple[Suggestion, ...]]:
    """One home for each of a section's keys: in the same section where that can be, and else in any."""
    by_parent = [{each.renames[0].to[:-1]: each for each in options} for options in homes]
    shared = [parent for parent in by_parent[0] if all(parent in each for each in by_parent)]
    together = [tuple(each[parent] for each in by_parent) for parent in shared]
    return together or list(islice(product(*homes), MOST_SUGGESTIONS))


def _for_key(evaluation: Evaluation, path: KeyPath, least: float) -> Iterator[Suggestion]:
    """A section that the user has begun puts its key first, but does not rule out a namesake that is as near."""
    values, homes = evaluation.release.values, list(_homes(evaluation, path, least))
    for _, group in groupby(sorted(homes, key=_Home.rank), _Home.rank):
        alike = sorted(group, key=lambda home: -_sections_begun(values, path, home.target))
        bonus = BEGUN_SECTION * _sections_begun(values, path, alike[0].target)
        if alike[0].is_arbitrary and not bonus:
            continue
        above = key_above(values, path)
        # Lines that lack their indentation are just below their section. At the top, they may be meant for all.
        adjacent = [home for home in alike if above and is_within(home.target[:-1], above)]
        shared = [home for home in alike if len(path) == 1 and home.target[0] == "global"]
        for home in alike:
            is_ahead = bool(adjacent) and home in (*adjacent, *shared)
            yield Suggestion((Rename(path, home.target),), home.score + bonus + ADJACENT_SECTION * is_ahead)


def _homes(evaluation: Evaluation, path: KeyPath, least: float) -> Iterator[_Home]:
    outline, values, name = evaluation.renderer.outline, evaluation.release.values, path[-1]
    if not isinstance(name, str):
        return
    value = value_at(values, path)
    is_offered = documented_start(evaluation.chart, path) == path  # so it is spelt right, and means what it says
    namesakes = Counter(key[-1] for key in outline.keys)
    scores = {str(known): _likeness_in(evaluation.chart.name, name, str(known)) for known in namesakes}
    for key in outline.keys:
        if scores[str(key[-1])] < least or not (target := _concrete(key, path)) or target == path:
            continue
        is_other_word = scores[str(key[-1])] < SAME_WORD and (is_offered or _keeps_only_common_word(name, target))
        if is_other_word or _is_other_component(evaluation, path, target):
            continue
        if name in SWITCHES and not _switches_the_same(values, path, target):
            continue
        default = value_at(default_values(evaluation.chart), target)
        inner = [(*target, *rest) for rest, _ in leaves(value)] or [target]
        if any(_is_taken(evaluation, each, path) for each in inner) or not _same_sort(value, default):
            continue
        fit = sum(_fit(evaluation, each) for each in inner) / len(inner)
        steps_apart, unrelated = _distance(path[:-1], target[:-1])
        spelling = scores[str(key[-1])]
        if steps_apart > 1 and not isinstance(value, dict | list) and _may_be_entry_above(evaluation, path):
            continue
        if isinstance(value, dict) and _is_foreign(value, default, spelling, steps_apart):
            continue
        score = spelling + 0.5 * fit - 0.1 * steps_apart - 0.25 * unrelated
        most_steps = 0 if isinstance(value, bool) else 1  # elsewhere, a switch with a word more is another switch
        if score >= 0.95 and (spelling >= SAME_WORD or steps_apart <= most_steps):
            yield _Home(target, score, unrelated and namesakes[key[-1]] > MOST_NAMESAKES)


def _keeps_only_common_word(name: str, target: KeyPath) -> bool:
    """`className` is not `name`, unless it goes into a section `class`."""
    return target[-1] in COMMON_WORDS and not set(words(name)) <= {word for step in target for word in words(str(step))}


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
    least = LEAST_LIKENESS if is_subchart else SAME_WORD
    return bool(are_sections) and all(likeness(str(step), str(target[depth])) < least for step in path[depth:])


def _likeness_in(chart: str, written: str, known: str) -> float:
    """The chart's own name at the start of a key says nothing: `redisPassword` is `password`, and not `redis`."""
    score, rest = likeness(written, known), written.removeprefix(chart)
    if score >= SAME_WORD or rest == written or not rest[:1].isupper():
        return score
    return SAME_WORD if words(rest) == words(known) else score if set(words(rest)) & set(words(known)) else 0


def _may_be_entry_above(evaluation: Evaluation, path: KeyPath) -> bool:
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


def _is_taken(evaluation: Evaluation, target: KeyPath, path: KeyPath) -> bool:
    """A later file may well mean to override an earlier one's value."""
    if value_at(evaluation.release.values, target) is MISSING:
        return False
    layer = min((each.layer for each in evaluation.settings_under(path)), default=0)
    return target[:-1] != path[:-1] or any(each.layer >= layer for each in evaluation.settings_under(target))


def _switches_the_same(values: Tree, path: KeyPath, target: KeyPath) -> bool:
    """`enabled` means nothing without its section, and any other would switch something else."""
    if len(path) > 1 and len(target) > 1 and likeness(str(path[-2]), str(target[-2])):
        return True
    is_begun = len(target) > 1 and value_at(values, target[:-1]) is not MISSING
    return is_begun and (target[:-1] == path[:-2] or is_within(target, path[:-1]))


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


def _concrete(pattern: KeyPath, like: KeyPath) -> KeyPath | None:
    """The pattern with each wildcard filled in from the path, if they agree that far."""
    if ANY not in pattern:
        return pattern
    last = max(depth for depth, step in enumerate(pattern) if step == ANY) + 1
    return (*like[:last], *pattern[last:]) if last < len(like) and covers(pattern[:last], like) else None


def _same_sort(value: Any, default: Any) -> bool:
    if default is MISSING or default is None or value is None:
        return True
    if isinstance(value, dict | list) or isinstance(default, dict | list):
        return isinstance(value, dict | list) and (type(value) is type(default) or default in ({}, []))
    return isinstance(value, bool) == isinstance(default, bool) or isinstance(default, str) or isinstance(value, str)


def _respelt_with_dots(evaluation: Evaluation, path: KeyPath) -> Iterator[Suggestion]:
    """In a values file `image.tag` and `imageTag` are one key; in a `--set` name, `kubernetes.io/os` is two."""
    outline, name = evaluation.renderer.outline, str(path[-1])
    if "." in name and len(outline.known_start(split := (*path[:-1], *name.split(".")))) >= len(path):
        yield Suggestion((Rename(path, split),), 2)
    for cut in (match.start() for match in WORD.finditer(name) if match.start()):
        halves = (name[:cut].rstrip("_-"), name[cut].lower() + name[cut + 1 :])
        if generalised(split := (*path[:-1], *halves)) in outline.keys:
            yield Suggestion((Rename(path, split),), 1.45)
    for setting in evaluation.release.settings:
        for end in range(len(path) + 1, len(setting.path) + 1) if is_within(setting.path, path) else ():
            joined = (*path[:-1], ".".join(map(str, setting.path[len(path) - 1 : end])))
            if generalised(joined) in outline.keys:
                yield Suggestion((Rename(setting.path[:end], joined),), 2)
