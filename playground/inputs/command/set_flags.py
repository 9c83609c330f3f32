"""`--set` and its relatives, as sources of values."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from playground.common import yamltree
from playground.common.helm_values import as_json, set_name
from playground.common.values import KeyPath, Tree, leaves
from playground.inputs.command import words
from playground.inputs.command.flags import Arguments, Flag
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Edits, Excerpt, Swap, Unwritable, margin_at, starts_line
from playground.inputs.release import Repair, Reshaped
from playground.inputs.set import grammar
from playground.inputs.set.grammar import Assignment, SetError, Typing
from playground.inputs.set.source import SetSource
from playground.inputs.source import attempt
from playground.report import Edit, Place

# The weakest first.
TYPING: dict[str, Typing] = {
    "--set-json": "json",
    "--set": "auto",
    "--set-string": "string",
    "--set-file": "string",
    "--set-literal": "literal",
}
VALUES_FILE = re.compile(r"[^=:]+\.(?:ya?ml|json)")
SWITCH = re.compile(r"[^=:]*(?i:enabled?|create|install\w*)")
RULE = f"Whatever their order on the line, Helm applies values files first, then {', then '.join(TYPING)}."


class SetFlag(SetSource):
    one_value = False

    def __init__(self, arguments: Arguments, flag: Flag) -> None:
        super().__init__(flag.name, flag.text, TYPING[flag.name])
        assert flag.value
        self.arguments, self.script, self.flag, self.word = arguments, arguments.script, flag, flag.value
        self.position, self.rule = flag.word.start, RULE

    def apply(self, values: Tree, owners: Tree, layer: int) -> tuple[Tree, Tree]:
        result = super().apply(values, owners, layer)
        for assignment in self.assignments:
            pieces = self.word.between(assignment.value_start, assignment.end)
            if any(piece.kind == "accident" for piece in pieces):
                text = "".join(piece.source if piece.kind == "accident" else piece.text for piece in pieces)
                self.reshaped.append(Reshaped(assignment.path, text, "expansion", self.places(assignment)))
        return result

    def places(self, assignment: Assignment) -> tuple[Place, ...]:
        pieces = self.word.between(assignment.start, assignment.end)
        if not pieces or assignment.end - assignment.start == len(self.text):
            return (self.script.place(self.word.start, self.word.end),)
        return (self.script.place(pieces[0].start, pieces[-1].end),)

    def is_unknown(self, assignment: Assignment) -> bool:
        return any(piece.kind == "guess" for piece in self.word.between(assignment.start, assignment.end))

    def refusal(self, error: SetError) -> str:
        return f"failed parsing {self.name} data" + (f" {self.text}" if self.typing == "json" else f": {error}")

    def write_value(self, assignment: Assignment, value: Any) -> Iterator[Repair]:
        name, text = flag_for(value, self.name)
        verbatim = self.text[assignment.value_start : assignment.end]
        title = f"use {name}" if name != self.name else "escape it" if value == assignment.written else ""
        yield from attempt(title, lambda: self._respell(assignment, name, text))
        simple_name = "\\" not in set_name(assignment.path)
        if isinstance(value, str) and text != value and name != "--set-literal" and simple_name and verbatim == value:
            yield from attempt("use --set-literal", lambda: self._respell(assignment, "--set-literal", value))

    def syntax_repairs(self) -> Iterator[Repair]:
        written = self.script.text[self.word.start : self.word.end]
        if self.typing == "json" and '"' in written and "'" not in written:
            inside = written[1:-1] if written[0] == written[-1] == '"' else written
            yield Repair(
                "Keep the quotes from the shell", (self.script.edit(self.word.start, self.word.end, f"'{inside}'"),)
            )
        elif self.typing == "json":
            yield from attempt("Write each key as `name=JSON`", self._as_json_settings)
        elif VALUES_FILE.fullmatch(self.text):
            yield Repair("Pass the file with `--values`", self._renamed("--values"))
        elif SWITCH.fullmatch(self.text):
            yield from attempt("Set it to true", lambda: self._change([(len(self.text), len(self.text), "=true")]))
        elif "=" not in self.text and ":" in self.text:
            colon = re.search(r": *", self.text)
            yield from attempt("Use an equals sign", lambda: self._change([(*colon.span(), "=")] if colon else []))

    def _as_json_settings(self) -> Edits:
        """Of a bare object, which only Helm 4 takes, or of a value that is YAML but not JSON."""
        name, _, value = ("", "", self.text) if self.text.startswith("{") else self.text.partition("=")
        tree = yamltree.parse(value).value
        if not name and not isinstance(tree, dict):
            raise Unwritable
        settings = [(name, tree)] if name else [(set_name(path), value) for path, value in leaves(tree)]
        return self._change([(0, len(self.text), ",".join(f"{key}={as_json(value)}" for key, value in settings))])

    def write_names(self, renames: Sequence[tuple[Assignment, KeyPath]]) -> Edits:
        swaps = [(each.start, each.value_start - 1, set_name(path)) for each, path in renames]
        if self.typing == "literal" and any("\\" in name for _, _, name in swaps):  # its names have no escapes
            start = renames[0][0].value_start
            value = start, len(self.text), grammar.escaped(self.text[start:])
            return self._renamed("--set-string") + self._change([*swaps, value])
        return self._change(swaps)

    def _renamed(self, name: str) -> Edits:
        start = self.flag.word.start
        return (self.script.edit(start, start + len(self.name), name),) if name != self.name else ()

    def delete(self, assignments: Sequence[Assignment]) -> Edits:
        kept = [assignment for assignment in self.assignments if assignment not in assignments]
        if not kept:
            return (self.script.edit(*self._whole_flag()),)
        last_kept = kept[-1].end
        swaps = [(each.start, each.end + 1, "") for each in assignments if each.end < last_kept]
        return self._change([*swaps, *([(last_kept, len(self.text), "")] if last_kept < len(self.text) else [])])

    def _whole_flag(self) -> Swap:
        text, start, end = self.script.text, self.flag.word.start, self.flag.end
        # Its line's continuation goes with it, unless another word on that line still needs one.
        shares_line = re.compile(r"[ \t]+(?=[^\s\\])").match(text, end)
        if shares_line and starts_line(text, start):
            return start, shares_line.end(), ""
        return self.flag.previous_end, end, ""

    def _respell(self, assignment: Assignment, name: str, text: str) -> Edits:
        alone = assignment.start == 0 and assignment.end == len(self.text)
        unchanged = text == self.text[assignment.value_start : assignment.end]
        if name == self.name or alone:
            return self._renamed(name) + (() if unchanged else self._change(self._value_swaps(assignment, text)))
        pieces = self.word.between(assignment.start, assignment.end if unchanged else assignment.value_start)
        word = words.spelt([*pieces, words.Piece("" if unchanged else text, 0, 0)])
        others = [each for each in self.assignments if assignment.start <= each.start < assignment.end]
        return (*self.delete(others), new_flag(self.script, self.flag.word.start, self.flag.end, f"{name} {word}"))

    def _value_swaps(self, assignment: Assignment, text: str) -> list[Swap]:
        """Escapes go in one by one, so that the variables between them stay."""
        start, old = assignment.value_start, self.text[assignment.value_start : assignment.end]
        if text != grammar.escaped(old):
            return [(start, assignment.end, text)]
        return [(start + match.start(), start + match.start(), "\\") for match in re.finditer(r"[\\,]|^\{", old)]

    def _change(self, swaps: list[Swap]) -> Edits:
        if swaps and self.word.start == self.flag.word.start:
            raise Unwritable  # the flag's name is inside the quotes
        return tuple(self.script.edit(*swap) for swap in self.word.changed(swaps)) if swaps else ()


class FileFlag(SetFlag):
    """`--set-file`. The text still names the file, and the value is its content."""

    def __init__(self, arguments: Arguments, flag: Flag, draft: Draft) -> None:
        super().__init__(arguments, flag)
        self.draft = draft
        with suppress(SetError):
            self.parser().parse_into({})  # claims its files, before the rest are taken for values

    def parser(self) -> grammar.SetParser:
        return grammar.SetParser(self.text, "string", read=self._read)

    def _read(self, path: str) -> str:
        file = self.draft.open(path, self.script.place(self.word.start, self.word.end), "example")
        return file if isinstance(file, str) else file.text

    def is_unknown(self, assignment: Assignment) -> bool:
        path = str(assignment.written)
        return not self.draft.find(path) and self.draft.is_guess(path)

    def write_value(self, assignment: Assignment, value: Any) -> Iterator[Repair]:
        if isinstance(value, str) and (file := self.draft.find(str(assignment.written))):
            yield Repair("", file.rewrite(value))
        yield from super().write_value(assignment, value)


def flag_for(value: Any, current: str = "--set") -> tuple[str, str]:
    """The flag that can carry a value, the current one if possible, and the value's text for it."""
    if current == "--set-literal" and isinstance(value, str):
        return current, value
    if current == "--set-json" or not (spelt := grammar.spelt(value)):
        return "--set-json", as_json(value)
    text, as_string = spelt
    return "--set-string" if as_string or (current == "--set-string" and isinstance(value, str)) else "--set", text


def new_flag(script: Excerpt, start: int, end: int, flag: str) -> Edit:
    """After the flag at that span, on a line of its own if that has one."""
    gap = f" \\\n{margin_at(script.text, start)}" if starts_line(script.text, start) else " "
    return script.edit(end, end, gap + flag)


def add_flag(arguments: Arguments, path: KeyPath, value: Any) -> Iterator[Repair]:
    name, text = flag_for(value)
    flags = [flag for flag in arguments.flags if flag.name in TYPING] or arguments.flags
    start, end = (
        (flags[-1].word.start, flags[-1].end) if flags else (arguments.words[-1].start, arguments.words[-1].end)
    )
    # Helm loses an empty string at the end of a flag when it is the first field of a list item.
    ending = "," if not text and any(isinstance(step, int) for step in path) else ""
    word = words.quoted(f"{set_name(path)}={text}{ending}")
    yield Repair("", (new_flag(arguments.script, start, end, f"{name} {word}"),))
