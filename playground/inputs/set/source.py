"""Values written in the `--set` grammar: a flag, a Terraform `set`, an Argo CD parameter or a Flux `targetPath`."""

import json
import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from playground.common.helm_values import set_name
from playground.common.values import MISSING, KeyPath, Tree, dotted, is_within, leaves, value_at, with_value
from playground.inputs.editing.excerpt import Edits, Unwritable
from playground.inputs.release import Problem, Repair, Reshaped, Setting
from playground.inputs.set.grammar import Assignment, SetError, SetParser, Typing
from playground.inputs.set.intent import QUOTED, bare, joined_settings, loses_backslashes, meant_path
from playground.inputs.source import Source, attempt
from playground.report import Place

NOT_A_LIST = re.compile(r"""\{\s*(?:\{|\\?["'][^"']*["']\s*:|[\w.-]+: )""")
NAME = re.compile(r"(?:[^\\=]|\\.)*=", re.DOTALL)
NEXT_NAME = re.compile(r",(?= *(?:[\w/-]|\\\.)+(?:\[\d+\]|\.(?:[\w/-]|\\\.)+)+=)")
SYNTAX = (
    "A setting is `name=value`. In the name, a dot goes one level down and `[0]` picks an item of a list.",
    "A setting is `name=JSON`. Strings and keys need double quotes, which the shell must not remove.",
)
KINDS = {"nil": "null", "string": "text", "bool": "a boolean", "[]": "a list", "map": "a map"}


class SetSource(Source):
    """A subclass knows where the text stands and how to change it."""

    one_value = True  # the syntax has a field for the name and one for the value

    def __init__(self, name: str, text: str, typing: Typing = "auto") -> None:
        super().__init__(name)
        self.text, self.typing = text, typing
        self.helm2 = self.sensitive = False
        self.assignments: list[Assignment] = []  # as they seem to be meant, whatever the grammar made of them

    @abstractmethod
    def places(self, assignment: Assignment) -> tuple[Place, ...]:
        """The value's place, then any others."""

    @abstractmethod
    def is_unknown(self, assignment: Assignment) -> bool: ...

    @abstractmethod
    def refusal(self, error: SetError) -> str:
        """The deployer's words."""

    @abstractmethod
    def write_value(self, assignment: Assignment, value: Any) -> Iterator[Repair]: ...

    @abstractmethod
    def write_names(self, renames: Sequence[tuple[Assignment, KeyPath]]) -> Edits: ...

    @abstractmethod
    def delete(self, assignments: Sequence[Assignment]) -> Edits: ...

    def syntax_repairs(self) -> Iterator[Repair]:
        """For a setting that cannot be read at all."""
        yield from ()

    def parser(self) -> SetParser:
        return SetParser(self.text, self.typing, self.helm2)

    def apply(self, values: Tree, owners: Tree, layer: int) -> tuple[Tree, Tree]:
        parser = self.parser()
        parser.gaps = self.gaps
        try:
            values = parser.parse_into(values)
        except SetError as error:
            self.assignments = parser.assignments
            self.problems.append(self._problem(error, owners))
            return values, owners
        self.assignments, self.gaps = parser.assignments, parser.gaps
        owners = self.own(owners, layer)
        self._note_reshaped()
        self.problems += filter(None, [*map(self.list_problem, self.assignments), self._nameless()])
        return values, owners

    def own(self, owners: Tree, layer: int) -> Tree:
        for assignment in self.assignments:
            place, *also = self.places(assignment)
            owners = with_value(owners, assignment.path, None)
            for path, value in leaves(assignment.value, assignment.path):
                written = value_at(assignment.written, path[len(assignment.path) :])
                setting = Setting(
                    path,
                    value,
                    written if isinstance(written, str) else json.dumps(written),
                    place,
                    layer,
                    also=tuple(also),
                    quoted=self.typing != "auto" and isinstance(value, str),
                    assigned=self.typing != "json",
                    sensitive=self.sensitive,
                    stand_in=self.is_unknown(assignment),
                )
                self.settings.append(setting)
                owners = with_value(owners, path, setting)
        return owners

    @property
    def secrets(self) -> list[str]:
        """The whole value too, which the grammar may have cut short or refused."""
        return [*super().secrets, self.text.partition("=")[2]] if self.sensitive else []

    def holds(self, path: KeyPath) -> bool:
        return super().holds(path) or any(is_within(assignment.path, path) for assignment in self.assignments)

    def put(self, path: KeyPath, value: Any) -> Iterator[Repair]:
        for assignment in self.assignments[::-1]:
            if is_within(path, assignment.path):
                meant = next((text for text in self.reshaped if text.path == path and text.text == value), None)
                whole = meant or self.one_value or any(text.path == path and text.strays for text in self.reshaped)
                target = self._meant(assignment) if whole else assignment
                yield from self.write_value(target, with_value(assignment.value, path[len(assignment.path) :], value))
                return

    def remove(self, path: KeyPath) -> Edits:
        depth, last = len(path) - 1, path[-1]
        doomed, renames = [], []
        edits: Edits = ()
        for assignment in self.assignments:
            own = assignment.path
            if is_within(own, path):
                doomed.append(assignment)
            elif is_within(path, own):
                rest = _pruned(assignment.value, path[len(own) :])
                if rest is MISSING:
                    doomed.append(assignment)
                else:
                    edits += self._first_way(assignment, rest)
            elif isinstance(last, int) and own[:depth] == path[:depth] and isinstance(index := own[depth], int):
                renames += [(assignment, (*own[:depth], index - 1, *own[depth + 1 :]))] if index > last else []
        return edits + (self.delete(doomed) if doomed else ()) + self.write_names(renames)

    def rename(self, path: KeyPath, to: KeyPath) -> Edits:
        moved = [(each, (*to, *each.path[len(path) :])) for each in self.assignments if is_within(each.path, path)]
        if not moved:
            raise Unwritable
        return self.write_names(moved)

    def _first_way(self, assignment: Assignment, value: Any) -> Edits:
        for repair in self.write_value(assignment, value):
            return repair.edits
        raise Unwritable

    def _meant(self, assignment: Assignment) -> Assignment:
        """The assignment, reaching over the commas that seem to be part of its value."""
        following = None if self.one_value else NEXT_NAME.search(self.text, assignment.end)
        end = following.start() if following else len(self.text)
        raw = self.text[assignment.value_start : end]
        if self.typing in ("json", "literal"):
            return assignment
        raw = re.sub(r"(?<!\\)\\\\,", ",", raw)  # escaped once more than its surroundings need
        literal = raw.replace("\\,", ",") if loses_backslashes(raw) else re.sub(r"(?s)\\(.)", r"\1", raw)
        # Quotes are how people try to protect a comma.
        return replace(assignment, written=bare(literal) if QUOTED.fullmatch(literal) else literal, end=end)

    def _note_reshaped(self) -> None:
        reached = 0
        for assignment in self.assignments if self.typing in ("auto", "string") else ():
            if assignment.start < reached or self.is_unknown(assignment):
                continue
            meant = self._meant(assignment)
            strays = tuple(other.path for other in self.assignments if assignment.start < other.start < meant.end)
            if cause := self._cause(assignment, bool(strays)):
                self.reshaped.append(Reshaped(meant.path, meant.written, cause, self.places(meant), strays))
                reached = meant.end
            else:
                self.reshaped += self._misspelt_scalars(assignment)

    def _misspelt_scalars(self, assignment: Assignment) -> Iterator[Reshaped]:
        for path, value in leaves(assignment.value, assignment.path):
            if value in ("~", "null", ""):
                yield Reshaped(path, value, "null", self.places(assignment))
            elif isinstance(value, str) and joined_settings(value)[1]:
                yield Reshaped(path, value, "joined", self.places(assignment))
            elif isinstance(value, str) and bare(value) != value and "\n" not in value.strip():
                yield Reshaped(path, bare(value), "padding", self.places(assignment))

    def _cause(self, assignment: Assignment, split: bool) -> Literal["comma", "backslash", "braces"] | None:
        raw = self.text[assignment.value_start : assignment.end]
        is_secret = self.name in ("set_sensitive", "set_wo")  # any of its characters may be random
        if isinstance(assignment.value, list):
            return "braces" if NOT_A_LIST.match(raw) or is_secret else None
        split |= is_secret and self.text[assignment.end :] == ","
        return "comma" if split else "backslash" if loses_backslashes(raw) else None

    def list_problem(self, assignment: Assignment) -> Problem | None:
        if self.text[assignment.value_start : assignment.end] != "{}" or self.typing not in ("auto", "string"):
            return None
        ways = (*self.write_value(assignment, []), *self.write_value(assignment, {}))
        message = f'{dotted(assignment.path)} is not empty: Helm makes it a list of one empty string, [""].'
        problem = Problem("set-syntax", message, self.places(assignment), "warning", repairs=ways)
        return None if self.is_unknown(assignment) else problem

    def _nameless(self) -> Problem | None:
        if not self.text.startswith(".") or not (name := NAME.match(self.text)):
            return None
        ignored = Assignment((), None, "", 0, name.end(), len(self.text))
        message = f"Helm ignores `{name[0][:-1]}`, because the name starts with a dot."
        return Problem("set-syntax", message, self.places(ignored), "warning", repairs=self._renaming(ignored))

    def _renaming(self, assignment: Assignment) -> tuple[Repair, ...]:
        path = meant_path(self.text[assignment.start : assignment.value_start - 1])
        title = f"Write the name as `{set_name(path)}`"
        return tuple(attempt(title, lambda: self.write_names([(assignment, path)]))) if path else ()

    def _problem(self, error: SetError, owners: Tree) -> Problem:
        failed = Assignment(error.path, None, "", error.start, error.start, len(self.text))
        problem = Problem("set-syntax", "", self.places(failed), tool_message=self.refusal(error), modelled=True)
        name = NAME.match(self.text, error.start)
        if error.blocked and not (self.one_value and self.assignments) and value_at(owners, error.path) is not MISSING:
            return self._blocked(problem, error, owners)
        if name and str(error).startswith("list must") and not (self.one_value and self.assignments):
            self.assignments.append(replace(failed, value_start=name.end()))
        is_own_name = not self.one_value and name and "index" in str(error)
        if self.typing == "json" or not self.assignments or is_own_name:
            message, repairs = f"Helm cannot read this setting: {error}.", tuple(self.syntax_repairs())
            repairs += self._renaming(replace(failed, value_start=name.end())) if name else ()
            return replace(problem, message=message, explanation=SYNTAX[self.typing == "json"], repairs=repairs)
        return self._cut_short(problem, self.assignments[0 if self.one_value else -1])

    def _cut_short(self, problem: Problem, assignment: Assignment) -> Problem:
        meant = self._meant(assignment)
        self.assignments = [*self.assignments[: self.assignments.index(assignment)], meant]
        if isinstance(meant.written, list):
            message = f"A brace in an item of {dotted(meant.path)} ends the list early."
            explanation = "The items are joined into `{a,b}`. A backslash before a brace makes it text."
        elif self.text.startswith("{", meant.value_start):
            message = f"The value of {dotted(meant.path)} starts with a brace, so Helm reads it as a list, and fails."
            explanation = "In a `set` value, `{a,b}` is a list. A backslash before the brace makes it text."
        else:
            message = f"A comma cuts the value of {dotted(meant.path)} short."
            explanation = "Helm starts a new `name=value` at each comma that has no backslash before it."
            if not self.sensitive:
                pieces = re.split(r"(?<!\\),", self.text[meant.start : meant.end])
                explanation += f" It read {', then '.join(f'`{piece}`' for piece in pieces[:6])}."
        repairs = tuple(self.write_value(meant, meant.written))
        return replace(
            problem,
            message=message,
            places=self.places(meant),
            explanation=explanation,
            repairs=repairs,
            intended=(meant.path, meant.written),
        )

    def _blocked(self, problem: Problem, error: SetError, owners: Tree) -> Problem:
        blockers = [owner for _, owner in leaves(value_at(owners, error.path), ("",)) if isinstance(owner, Setting)]
        found = next((kind for name, kind in KINDS.items() if f" is {name}" in str(error)), "a number")
        repairs = [
            repair
            for blocker in blockers[:1]
            for repair in attempt(
                f"Remove the earlier {dotted(error.path)}", partial(self.stacked[blocker.layer].remove, error.path)
            )
        ]
        return replace(
            problem,
            message=f"Nothing can be set under {dotted(error.path)}, because an earlier setting made it {found}.",
            places=(*problem.places, *(blocker.place for blocker in blockers[:1])),
            explanation="A `set` name goes into the values before it. A key with nothing after its colon is null.",
            repairs=tuple(repairs),
        )


def _pruned(value: Any, path: KeyPath) -> Any:
    """Without the path, and without the parents that this leaves empty."""
    while path and not value_at(value := with_value(value, path, MISSING), path[:-1]):
        path = path[:-1]
    return value or MISSING
