"""Where a key that the chart does not read may belong: under another spelling, another parent, or both."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product
from math import isclose

from playground.common.names import LEAST_LIKENESS, SAME_WORD, WORD, nearest_names, words
from playground.common.values import (
    MISSING,
    KeyPath,
    common_ending,
    is_within,
    overlaps,
    value_at,
)
from playground.diagnosis.key_homes import is_taken, may_be_entry_above, same_sort, scored_homes
from playground.diagnosis.key_meanings import IMAGE_SYNONYMS, SWITCHES, keeps_subject
from playground.diagnosis.written_keys import unknown_keys
from playground.evaluate import Evaluation
from playground.inputs.release import Rename
from playground.render.defaults import default_values, documented_keys
from playground.render.templates.outline import generalised

MOST_SUGGESTIONS = 4
WRAPPERS = ("spec", "values")


@dataclass(frozen=True)
class Suggestion:
    renames: tuple[Rename, ...]
    score: float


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
        *_as_commented_out(evaluation, path),
    ]
    found = [each for each in found if all(keeps_subject(evaluation, rename) for rename in each.renames)]
    ranked = sorted(found, key=lambda suggestion: -suggestion.score)
    best = {suggestion.renames: suggestion for suggestion in reversed(ranked)}
    return [suggestion for suggestion in ranked if best[suggestion.renames] is suggestion][:MOST_SUGGESTIONS]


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
    if is_alike and target in evaluation.renderer.outline.keys and not is_taken(evaluation, target, path):
        yield Rename(path, target)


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
    above = next((each for each in reversed(earlier) if outline.knows(each)), None)
    if above and above in outline.readers and isinstance(value_at(default_values(evaluation.chart), above), dict):
        is_empty = any(not each.written and each.value is None for each in evaluation.settings_under(above))
        is_label = bool(re.search("[./]|^[A-Z_][A-Z_0-9]*$", str(path[-1]))) and isinstance(
            value_at(values, above), dict
        )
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
            and same_sort(value, value_at(defaults, target))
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


def _as_commented_out(evaluation: Evaluation, path: KeyPath) -> Iterator[Suggestion]:
    """A key that only a comment in values.yaml shows, since the templates read it through a variable."""
    documented = sorted(documented_keys(evaluation.chart, path[:-1]))
    for name in nearest_names(str(path[-1]), documented, SAME_WORD)[:1] if path[-1] not in documented else ():
        target = (*path[:-1], name)
        if not evaluation.renderer.outline.names_key(target) and value_at(evaluation.release.values, target) is MISSING:
            yield Suggestion((Rename(path, target),), 1.2)


def _is_plural_of(plural: str, single: str) -> bool:
    return plural.endswith("s") and single.lower() in (plural[:-1].lower(), plural[:-1].lower() + "name")


def _in_open_namesake(evaluation: Evaluation, path: KeyPath) -> Iterator[Suggestion]:
    """An entry under a section with fixed keys, whose namesake further up is a map for entries of any name."""
    if may_be_entry_above(evaluation, path):
        return
    for parent in ((*path[:length], path[-2]) for length in range(len(path) - 2)):
        if value_at(default_values(evaluation.chart), parent) == {}:
            yield Suggestion((Rename(path, (*parent, path[-1])),), 1.2)


def _for_subtree(evaluation: Evaluation, path: KeyPath, least: float = LEAST_LIKENESS) -> Iterator[Suggestion]:
    yield from (Suggestion((Rename(path, home),), score) for home, score in scored_homes(evaluation, path, least))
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


def _respelt_with_dots(evaluation: Evaluation, path: KeyPath) -> Iterator[Suggestion]:
    """In a values file `image.tag` and `imageTag` are one key; in a `--set` name, `kubernetes.io/os` is two."""
    outline, name = evaluation.renderer.outline, str(path[-1])
    if "." in name and len(outline.known_start(split := (*path[:-1], *name.split(".")))) >= len(path):
        yield Suggestion((Rename(path, split),), 2)
    for cut in (match.start() for match in WORD.finditer(name) if match.start()):
        halves = (name[:cut].rstrip("_-"), name[cut].lower() + name[cut + 1 :])
        if generalised(split := (*path[:-1], *halves)) in outline.keys:
            yield Suggestion((Rename(path, split),), 1.45)
    if len(path) > 1 and generalised(whole := (*path[:-2], f"{path[-2]}{name[:1].upper()}{name[1:]}")) in outline.keys:
        yield from [Suggestion((Rename(path, whole),), 1.45)] if not is_taken(evaluation, whole, path) else []
    for setting in evaluation.release.settings:
        for end in range(len(path) + 1, len(setting.path) + 1) if is_within(setting.path, path) else ():
            joined = (*path[:-1], ".".join(map(str, setting.path[len(path) - 1 : end])))
            if generalised(joined) in outline.keys:
                yield Suggestion((Rename(setting.path[:end], joined),), 2)
