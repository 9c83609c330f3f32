"""The user's keys as they are written: which the chart does not know, and which stand next to each other."""

from playground.common.names import SAME_WORD, nearest_names
from playground.common.values import (
    KeyPath,
    Tree,
    up_to_list,
    value_at,
)
from playground.evaluate import Evaluation
from playground.render.defaults import default_values
from playground.render.templates.outline import Outline

MOST_NAMED_KEYS = 8


def unknown_keys(evaluation: Evaluation) -> list[KeyPath]:
    """The user's keys that the chart names nowhere, each cut after its first unknown step."""
    outline = evaluation.renderer.outline
    release = evaluation.release
    paths = (setting.path for setting in release.settings if not (setting.anchored or release.has_unknown_key(setting)))
    starts = (path[:length] for path in paths for length in _first_unknown_step(outline, path))
    return list(dict.fromkeys(starts))


def _first_unknown_step(outline: Outline, path: KeyPath) -> list[int]:
    return [length for length in range(1, len(path) + 1) if not outline.names(path[:length])][:1]


def may_be_passed_on(evaluation: Evaluation, path: KeyPath) -> bool:
    """Whether the chart does not know the key, and may print it with the section that holds it."""
    outline = evaluation.renderer.outline
    start = outline.known_start(path)
    is_taken_whole = start != path and any(len(pattern) >= len(start) > 0 for pattern in outline.patterns_over(path))
    # A section that is handed to a named template is not passed on: its keys are read by name.
    is_open = is_taken_whole and outline.named_children[start] <= MOST_NAMED_KEYS
    return is_open and not is_slip_of_default(evaluation, path[: len(start) + 1])


def is_slip_of_default(evaluation: Evaluation, path: KeyPath) -> bool:
    """Of a key that the defaults have beside it, and that the user has not written as well."""
    section, name = value_at(default_values(evaluation.chart), path[:-1]), str(path[-1])
    near = nearest_names(name, section, SAME_WORD) if isinstance(section, dict) else []
    return any(not evaluation.settings_under((*path[:-1], each)) for each in near)


def written_slips_of(evaluation: Evaluation, path: KeyPath) -> list[KeyPath]:
    """The user's keys beside this one that the chart does not name, and that are a slip of the finger from it."""
    siblings = value_at(evaluation.release.values, path[:-1])
    near = nearest_names(str(path[-1]), siblings, SAME_WORD) if isinstance(siblings, dict) else []
    return [each for name in near if not evaluation.renderer.outline.names_key(each := (*path[:-1], name))]


def written_lists(evaluation: Evaluation) -> list[KeyPath]:
    """The user's outermost lists that have items."""
    paths = (setting.path for setting in evaluation.release.settings)
    return list(dict.fromkeys(start for path in paths if (start := up_to_list(path)) != path))


def key_above(values: Tree, path: KeyPath) -> KeyPath | None:
    """The key that is written just before this one, at the same level."""
    names = list(siblings) if isinstance(siblings := value_at(values, path[:-1]), dict) else []
    index = names.index(path[-1]) if path[-1] in names else 0
    return (*path[:-1], names[index - 1]) if index else None


def key_below(values: Tree, path: KeyPath) -> KeyPath | None:
    names = list(siblings) if isinstance(siblings := value_at(values, path[:-1]), dict) else []
    return (*path[:-1], names[names.index(path[-1]) + 1]) if path[-1] in names[:-1] else None


def slid_out_of(evaluation: Evaluation, section: KeyPath) -> KeyPath | None:
    """The key just below a section that was left with nothing after its colon, if the chart has none like it there."""
    below = _below_bare(evaluation, section)
    return below if below and not evaluation.renderer.outline.names_key(below) else None


def may_own_key_below(evaluation: Evaluation, section: KeyPath) -> bool:
    """Whether a section that was left with nothing after its colon has a key like the one just below it."""
    below = _below_bare(evaluation, section)
    return below is not None and evaluation.renderer.outline.names_key((*section, below[-1]))


def _below_bare(evaluation: Evaluation, section: KeyPath) -> KeyPath | None:
    settings = evaluation.settings_under(section)
    is_bare = any(each.path == section and each.value is None and not each.written for each in settings)
    return key_below(evaluation.release.values, section) if is_bare else None
