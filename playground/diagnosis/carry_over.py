"""What is still known of each setting after a candidate's edit, so that it need not be probed again.

Two things must agree: the edit's diff does not concern the setting, and no action or condition ties the two together.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property

from playground.common.values import KeyPath, is_within, last_key, overlaps, same, value_at
from playground.evaluate import Evaluation
from playground.inputs.release import Setting
from playground.manifests.objects import decoded
from playground.render.defaults import default_values
from playground.render.printing import longest_line, shows
from playground.render.slices import Slicer
from playground.render.subcharts import scopes
from playground.render.templates.reads import Use
from playground.report import CHART_PREFIX, ObjectDiff


def known_effects(
    before: Evaluation, after: Evaluation, idle: Collection[KeyPath], stays_off: Callable[[KeyPath], bool]
) -> dict[KeyPath, bool]:
    """Whether a setting has an effect, where the edit settles that. `idle` are those that had none."""
    if not _are_comparable(before, after):
        return {}
    edit = _Edit(before, after, idle)
    known = {path: False for path in idle if path in edit.kept and edit.leaves_idle(edit.kept[path], stays_off)}
    working = (each for each in before.choices if each.path in edit.kept and each.path not in idle)
    known |= {each.path: True for each in working if edit.leaves_working(each)}
    known |= {each.path: False for each in edit.new if edit.is_in_vain and stays_off(each.path)}
    return known | {each.path: True for each in edit.new if edit.shows_effect(each)}


def to_probe(evaluation: Evaluation, path: KeyPath) -> Evaluation:
    """Where to ask what another value would do. That is before the edit, if it does not concern this one.

    The same question was asked there, so its renders are cached.
    """
    before = evaluation.edited_from
    is_same = before and _are_comparable(before, evaluation) and _Edit(before, evaluation, ()).leaves_alone(path)
    return before if before and is_same else evaluation


def _are_comparable(before: Evaluation, after: Evaluation) -> bool:
    return not before.render.error and before.renderer.chart.digest == after.renderer.chart.digest


class _Edit:
    def __init__(self, before: Evaluation, after: Evaluation, idle: Collection[KeyPath]) -> None:
        self._before, self._after, self._outline = before, after, after.renderer.outline
        earlier, settings = {each.path: each.value for each in before.release.settings}, after.release.settings
        self.kept = {
            each.path: each for each in settings if each.path in earlier and same(each.value, earlier[each.path])
        }
        self.new = [each for each in settings if each.path not in self.kept]
        self._lost = [path for path in earlier if path not in self.kept and path not in idle]
        self._is_single = len(self.new) == 1 and not self._lost
        self._paths = [*self._lost, *(each.path for each in self.new)]
        self._diff = after.edit_effects
        self._added, self._removed = _lines(self._diff, "added"), _lines(self._diff, "removed")
        self._explained = {"true", "false", *(longest_line(each.value) for each in self.new)}

    def shows_effect(self, new: Setting) -> bool:
        """Without its one new setting, the output is as it was."""
        name = last_key(new.path)
        is_shown = shows(self._added, name) and shows(self._unfolded, " ".join(longest_line(new.value).split()))
        return is_shown or (self._is_single and bool(self._diff))

    @property
    def is_in_vain(self) -> bool:
        """It takes no working setting away, and its new ones change nothing."""
        return not self._lost and not self._diff

    def leaves_idle(self, setting: Setting, stays_off: Callable[[KeyPath], bool]) -> bool:
        """One that came to life would show in the new lines, or what held it back would have changed."""
        path = setting.path
        if not self._outline.names(path):  # so it could only be passed on, with the section that holds it
            unknown = path[len(self._outline.known_start(path)) :]
            is_named = all(shows(self._added, step) for step in unknown if isinstance(step, str))
            is_opened = bool(self._added) and self._shares_condition(path)  # then perhaps encoded, or through `tpl`
            return not (is_opened or (is_named and self._shows(self._added, setting)))
        is_shown = self._shows(self._added, setting) and not self._shows(self._removed, setting)
        is_tied = self._shares_action(path) or self._shares_condition(path)
        return not (is_shown and is_tied if stays_off(path) else is_shown or is_tied)

    def leaves_working(self, setting: Setting) -> bool:
        """One that lost its effect would take lines with it, or would have given way to another in the same action."""
        if self._shows(self._removed, setting) and self._shows(self._removed_within_reach(setting.path), setting):
            return self._shows(self._added, setting)
        is_named = self._outline.names_key(setting.path)
        is_tied = (is_named and self._shares_action(setting.path)) or (
            self._removed and self._shares_condition(setting.path)
        )
        return not is_tied

    def leaves_alone(self, path: KeyPath) -> bool:
        is_tied = any(overlaps(path, each) for each in self._paths) or self._shares_action(path)
        return not (is_tied or self._shares_condition(path) or shows(self._added + "\n" + self._removed, str(path[-1])))

    def _removed_within_reach(self, path: KeyPath) -> str:
        spared = Slicer(self._before.renderer.chart, self._before.release.values).out_of_reach([path])
        return _lines(
            (each for each in self._diff if each.template.removeprefix(CHART_PREFIX) not in spared), "removed"
        )

    @cached_property
    def _unfolded(self) -> str:
        """The added lines as one, since `toYaml` breaks a long text."""
        return " ".join(self._added.split())

    def _shows(self, lines: str, setting: Setting) -> bool:
        """By its value or, where that could be another setting's, by its key beside it."""
        text, name = longest_line(setting.value), setting.path[-1]
        if text not in self._explained:
            return shows(lines, text)
        return isinstance(name, str) and any(shows(line, name) and shows(line, text) for line in lines.split("\n"))

    def _shares_action(self, path: KeyPath) -> bool:
        """An action takes both it and an edited value, one of them perhaps through a named template."""
        readers, callers, _ = self._outline.reach_of(path)
        return not (readers.isdisjoint(self._reached) and callers.isdisjoint(self._touched))

    def _shares_condition(self, path: KeyPath) -> bool:
        """An edited value may decide whether it is read."""
        is_swept = any(is_within(path, section) or path[0] == "global" for section in self._sections)
        return is_swept or not self._outline.reach_of(path).guards.isdisjoint(self._reached)

    @cached_property
    def _sections(self) -> list[KeyPath]:
        """The subcharts that it switches and the sections of the defaults that it replaces, which no action shows."""
        chart = self._after.chart
        switched = [scope.prefix for scope in scopes(chart) if set(scope.switches) & set(self._paths)]
        defaults = ((path, value_at(default_values(chart), path)) for path in self._paths)
        return [*switched, *(path for path, value in defaults if value and isinstance(value, dict))]

    @cached_property
    def _touched(self) -> set[Use]:
        return {use for path in self._paths for use in self._readers(path)}

    @cached_property
    def _reached(self) -> set[Use]:
        return set(self._outline.with_callers(self._touched))

    def _readers(self, path: KeyPath) -> Iterator[Use]:
        """Of the value, of a list that holds it, and of a section that it fills or empties."""
        for pattern in self._outline.named_patterns_over(path):
            old, new = (
                value_at(each.values_with_defaults, path[: len(pattern)]) for each in (self._before, self._after)
            )
            if not (isinstance(old, dict) and isinstance(new, dict) and old and new):
                yield from (use for _, use in self._outline.readers[pattern])


def _lines(diff: Iterable[ObjectDiff], kind: str) -> str:
    lines = (line for each in diff for hunk in each.hunks for line in hunk.lines if line.kind == kind)
    return "\n".join(decoded(line.text) if line.secret else line.text for line in lines if not line.noise)
