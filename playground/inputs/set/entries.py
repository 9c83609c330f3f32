"""A `--set` flag that a deployer makes from an entry of a YAML file."""

from collections.abc import Callable, Iterator, Sequence
from operator import methodcaller
from typing import Any

from playground.common.helm_values import set_name
from playground.common.values import KeyPath
from playground.inputs.editing.excerpt import Edits
from playground.inputs.release import Repair
from playground.inputs.set.grammar import Assignment, SetError, Typing
from playground.inputs.set.source import SetSource
from playground.inputs.source import attempt
from playground.inputs.templating.variables import Origin
from playground.report import Place


class SetEntry(SetSource):
    """The entry is `name: value`, unless it has a field for each. `spell` gives what to write for a value."""

    def __init__(self, text: str, typing: Typing, entry: Origin, value: Origin, spell: Callable[[Any], Any]) -> None:
        super().__init__("set", text, typing)
        self.entry, self.value, self.spell = entry, value, spell

    def places(self, assignment: Assignment) -> tuple[Place, ...]:
        name = self.entry.below("name")
        return (*self.value.places, *([name.place] if name.exists else []))

    def is_unknown(self, assignment: Assignment) -> bool:
        return self.entry.is_guess

    def refusal(self, error: SetError) -> str:
        return f"failed parsing --set{'' if self.typing == 'auto' else '-' + self.typing} data: {error}"

    def write_value(self, assignment: Assignment, value: Any) -> Iterator[Repair]:
        if not isinstance(value, dict):
            change = methodcaller("put", self.value.path, self.spell(value))
            yield from attempt("", lambda: self.value.document.edit(change))

    def write_names(self, renames: Sequence[tuple[Assignment, KeyPath]]) -> Edits:
        if not renames:
            return ()
        path, name = self.entry.path, set_name(renames[0][1])
        if self.value.path == path:
            return self.entry.document.edit(lambda tree: tree.rename(path, (*path[:-1], name)))
        return self.entry.document.edit(lambda tree: tree.put((*path, "name"), name))

    def delete(self, assignments: Sequence[Assignment]) -> Edits:
        return self.entry.document.edit(lambda tree: tree.remove(self.entry.path), floor=len(self.entry.path) - 2)
