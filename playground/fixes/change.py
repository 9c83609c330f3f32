"""What a candidate did to the user's values, worked out from the input before and after it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from types import NoneType

from playground.common.names import SAME_WORD, likeness
from playground.common.values import KeyPath, Missing, common_ending, differing_steps, last_key, same, value_at
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault
from playground.evaluate import Evaluation
from playground.fixes.edits import changed_files
from playground.inputs.release import Overridden, Setting
from playground.manifests.document import Document
from playground.report import CHART_PREFIX
from playground.request import File

EMPTY: tuple[object, ...] = (None, "", [], {})
UNKNOWN = "\0"  # the text of any stand-in, which changes with the field that it is fitted to


@dataclass(frozen=True)
class Pair:
    """A setting, and one that it became."""

    old: Setting
    new: Setting

    @property
    def keeps_text(self) -> bool:
        return text_of(self.old) == text_of(self.new)

    @property
    def is_moved(self) -> bool:
        return self.old.path != self.new.path

    @property
    def keeps_name(self) -> bool:
        """Its innermost key is the same, but for a slip."""
        return likeness(last_key(self.old.path), last_key(self.new.path)) >= SAME_WORD

    @property
    def old_name(self) -> str | None:
        """The key that was renamed, if one was and the setting stayed in its place."""
        old, new = differing_steps(self.old.path, self.new.path)
        return old[0] if len(old) == len(new) == 1 and isinstance(old[0], str) else None


@dataclass(frozen=True, eq=False)
class Change:
    context: DiagnosisContext
    after: Evaluation

    @property
    def before(self) -> Evaluation:
        return self.context.evaluation

    @property
    def fault(self) -> Fault:
        return self.context.fault

    @cached_property
    def files(self) -> list[tuple[File, File]]:
        return list(changed_files(self.before, self.after))

    @property
    def is_patch(self) -> bool:
        return any(new.name.startswith(CHART_PREFIX) for _, new in self.files)

    def start_render(self) -> None:
        """On another core."""
        if not self.after.input_errors and self.after.has_chart:
            self.after.renderer_with_schemas.start_actual()

    @cached_property
    def lost_settings(self) -> list[Overridden]:
        """Those at fault that the user wrote, and that do not count."""
        lost = self.before.release.overridden
        return [each for each in lost if each.cause != "later" and each.loser.path in self.fault.paths]

    @cached_property
    def kept(self) -> list[Pair]:
        """The settings that have the same path and value afterwards."""
        after = {setting.path: setting for setting in self.after.release.settings}
        pairs = (Pair(old, after[old.path]) for old in self.before.release.settings if old.path in after)
        return [pair for pair in pairs if same(pair.old.value, pair.new.value)]

    @cached_property
    def mended(self) -> list[Pair]:
        """The settings that were moved, retyped, respelt, split or joined."""
        olds, news = self._olds, self._news
        pairs = _matched(olds, news, lambda setting: (text_of(setting), setting.path))
        for key in (text_of, lambda setting: setting.path):
            olds, news = _unpaired(olds, news, pairs)
            pairs += _matched(olds, news, key)
        olds, news = _unpaired(olds, news, pairs)
        # A setting that is split keeps one part in its place, or none.
        wholes = [*olds, *(pair.old for pair in pairs if not pair.keeps_text)]
        pairs += [Pair(old, new) for old in wholes for new in news if _is_part(new, old)]
        wholes = [*news, *(pair.new for pair in pairs if not pair.keeps_text)]
        return pairs + [Pair(old, new) for old in olds for new in dict.fromkeys(wholes) if _is_part(old, new)]

    @cached_property
    def dropped(self) -> list[Setting]:
        return [each for each in _unpaired(self._olds, [], self.mended)[0] if each not in self.superseded]

    @cached_property
    def superseded(self) -> list[Setting]:
        """Those of an earlier layer that are still written, and lose to a key whose spelling is now right."""
        respelt = {
            pair.new.path: pair.new.layer
            for pair in self.mended
            if pair.old_name
            and likeness(pair.old_name, str(differing_steps(pair.old.path, pair.new.path)[1][0])) >= SAME_WORD
        }
        losers = {each.loser.path for each in self.after.release.overridden if each.cause == "later"}
        return [each for each in self._olds if each.path in losers and each.layer < respelt.get(each.path, 0)]

    @cached_property
    def added(self) -> list[Setting]:
        return _unpaired([], self._news, self.mended)[1]

    @property
    def edited(self) -> list[Setting]:
        """As they were, and as they are now."""
        return [*self.dropped, *self.added, *(each for pair in self.mended for each in (pair.old, pair.new))]

    @cached_property
    def reshaped(self) -> list[KeyPath]:
        """Each key whose value turned from a map into a list or a text, or the like."""
        starts = {pair.old.path[:length]: None for pair in self.mended for length in range(1, len(pair.old.path) + 1)}
        types = {
            path: {type(value_at(each.release.values, path)) for each in (self.before, self.after)} for path in starts
        }
        return [
            path
            for path, both in types.items()
            if isinstance(path[-1], str) and len(both) == 2 and both & {dict, list} and not both & {Missing, NoneType}
        ]

    def leaves_default_shape(self, path: KeyPath) -> bool:
        """For a reshaped key: whether it was a map or a list just as the chart's default is."""
        default = self.context.default(path)
        return isinstance(default, dict | list) and type(default) is type(self.context.written(path))

    def successors(self, document: Document) -> list[Document]:
        """The same object afterwards, even if the fix changed its name or its kind."""
        siblings = [each for each in self.after.render.documents if each.source == document.source]
        named = [each for each in siblings if each.name == document.name]
        alike = [each for each in siblings if each.kind == document.kind]
        return [each for each in named if each in alike] or alike or named

    @property
    def _olds(self) -> list[Setting]:
        """None while the input cannot be read, since its settings are then only a part of it."""
        if self.before.input_errors:
            return []
        kept = {pair.old for pair in self.kept}
        return [setting for setting in self.before.release.settings if setting not in kept]

    @property
    def _news(self) -> list[Setting]:
        kept = {pair.new for pair in self.kept}
        return [setting for setting in self.after.release.settings if setting not in kept]


def text_of(setting: Setting) -> str:
    """What the user wrote, whatever its type."""
    if setting.stand_in:
        return UNKNOWN
    if isinstance(setting.value, str | int | float):
        return setting.written.lower() if setting.written.lower() in ("true", "false") else setting.written
    return repr(setting.value)


def _matched(olds: list[Setting], news: list[Setting], key: Callable[[Setting], Hashable]) -> list[Pair]:
    """Of several that could be one setting's successor, the first whose path ends most like its own."""
    waiting: dict[Hashable, list[Setting]] = {}
    for new in news:
        waiting.setdefault(key(new), []).append(new)
    pairs = []
    for old in olds:
        if alike := waiting.get(key(old)):
            alike.remove(new := max(alike[:50], key=lambda each: common_ending(each.path, old.path)))
            pairs.append(Pair(old, new))
    return pairs


def _unpaired(olds: list[Setting], news: list[Setting], pairs: list[Pair]) -> tuple[list[Setting], list[Setting]]:
    paired_olds, paired_news = {pair.old for pair in pairs}, {pair.new for pair in pairs}
    return [each for each in olds if each not in paired_olds], [each for each in news if each not in paired_news]


def _is_part(part: Setting, whole: Setting) -> bool:
    if part.value in EMPTY:
        return False
    return text_of(part) in text_of(whole) or text_of(part).lstrip("-") in whole.path
