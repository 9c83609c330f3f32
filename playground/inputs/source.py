"""One layer of values, as the merging and the moves see it, whatever its syntax."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from playground.common.values import KeyPath, Tree, is_within
from playground.common.yamltree import YamlError
from playground.inputs.editing.excerpt import Edits, Unwritable
from playground.inputs.release import Overridden, Problem, Repair, Reshaped, Setting
from playground.report import Edit


class Source(ABC):
    def __init__(self, name: str) -> None:
        self.name = name
        self.position = 0.0  # where it was written: people expect the highest to win
        self.rule = ""  # why it can beat a source that was written later
        self.stacked: Sequence[Source] = ()  # all the sources of its release
        self.gaps = 0  # nulls that it and the sources below it made by skipping list indexes
        self.settings: list[Setting] = []
        self.overridden: list[Overridden] = []
        self.reshaped: list[Reshaped] = []
        self.problems: list[Problem] = []

    @abstractmethod
    def apply(self, values: Tree, owners: Tree, layer: int) -> tuple[Tree, Tree]:
        """Fills the lists above. `owners` is shaped like `values`, with a Setting for each leaf."""

    @abstractmethod
    def put(self, path: KeyPath, value: Any) -> Iterator[Repair]: ...

    @abstractmethod
    def remove(self, path: KeyPath) -> Edits: ...

    @abstractmethod
    def rename(self, path: KeyPath, to: KeyPath) -> Edits: ...

    @property
    def secrets(self) -> list[str]:
        return [setting.written for setting in self.settings if setting.sensitive]

    def holds(self, path: KeyPath) -> bool:
        return any(is_within(setting.path, path) for setting in self.settings)


def attempt(title: str, make: Callable[[], Edits]) -> Iterator[Repair]:
    """The repair, unless it cannot be written."""
    try:
        edits = make()
    except (Unwritable, YamlError):
        return
    if edits:
        yield Repair(title, tidied(edits))


def tidied(edits: Edits) -> Edits:
    """In order, with overlapping ones joined: two deletions can claim the comma or line break between them."""
    tidy: list[Edit] = []
    for edit in sorted(dict.fromkeys(edits), key=lambda edit: (edit.file, edit.start, edit.end)):
        if tidy and (last := tidy[-1]).file == edit.file and edit.start <= last.end:
            tidy[-1] = Edit(edit.file, last.start, max(last.end, edit.end), last.text + edit.text)
        else:
            tidy.append(edit)
    return tuple(tidy)
