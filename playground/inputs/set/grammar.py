"""Helm's `--set` grammar, quirks included."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from playground.common.limits import LIST_GAPS
from playground.common.values import Int64, KeyPath, Tree

Typing = Literal["auto", "string", "json", "literal"]
MOST_INDEX, MOST_NESTING = 65536, 30
CONSTANTS = {"true": True, "false": False, "null": None}
GO_INTEGER = re.compile(r"[-+]?0*[0-9]{1,19}")
GO_TYPES = {type(None): "nil", str: "string", bool: "bool", Int64: "int64", int: "float64", float: "float64"}
GO_MAP, GO_LIST = "map[string]interface {}", "[]interface {}"


@dataclass(frozen=True)
class Assignment:
    """The name runs from `start` to the equals sign, and the value from `value_start` to `end`."""

    path: KeyPath
    value: Any
    written: Any  # the value before typing
    start: int
    value_start: int
    end: int


class SetError(Exception):
    """In Helm's words. `path` is as much of the name as was read; `blocked`, that a value of another kind is there."""

    def __init__(self, message: str, start: int, path: KeyPath, blocked: bool = False) -> None:
        super().__init__(message)
        self.start, self.path, self.blocked = start, path, blocked


class _End(Exception):
    """The text ran out. Helm passes this up like an error, and so loses a list item that it was making."""


def typed(text: str) -> Any:
    if text.lower() in CONSTANTS:
        return CONSTANTS[text.lower()]
    if text == "0" or (GO_INTEGER.fullmatch(text) and text[0] != "0"):
        number = int(text.lstrip("+-0") or "0") * (-1 if text[0] == "-" else 1)
        return Int64(number) if -(2**63) <= number < 2**63 else text
    return text


def escaped(text: str, also: str = "") -> str:
    """Text that the grammar takes as one value, literally."""
    return re.sub(rf"[\\,{also}]|^\{{", lambda match: "\\" + match[0], text)


def spelt(value: Any) -> tuple[str, bool] | None:
    """A value's text and whether it must be kept a string, or None if the grammar cannot say it."""
    items = value if isinstance(value, list) and value else [value]
    if not all(item is None or isinstance(item, str | int) for item in items):
        return None
    texts = [item if isinstance(item, str) else json.dumps(item) for item in items]
    as_string = any(isinstance(item, str) and not isinstance(typed(item), str) for item in items)
    if as_string and not all(isinstance(item, str) for item in items):
        return None
    if isinstance(value, list):
        return "{" + ",".join(escaped(text, "}") for text in texts) + "}", as_string
    return escaped(texts[0]), as_string


def path_of(name: str) -> KeyPath:
    """Empty if it is no valid name."""
    parser = SetParser(f"{name}=x")
    with suppress(SetError):
        parser.parse_into({})
    return parser.assignments[0].path if parser.assignments else ()


@dataclass
class SetParser:
    """Parses into a copy of the values, since what is there decides how a name is read."""

    text: str
    typing: Typing = "auto"
    helm2: bool = False  # the parser of Helm 2, which Terraform's provider 3 uses
    read: Callable[[str], str] = str  # makes the value of untyped text
    assignments: list[Assignment] = field(default_factory=list)
    gaps: int = 0  # nulls made so far, by this text and those before it
    _at: int = 0
    _start: int = 0

    def parse_into(self, values: Tree) -> Tree:
        values = dict(values)
        try:
            while True:
                self._start = self._at
                self._key(values, (), 0)
        except _End:
            return values

    def _key(self, data: Tree, path: KeyPath, nesting: int) -> None:
        name, stop = self._until("=[." if self.typing == "literal" else "=[,.")
        path = (*path, name)
        if not stop:
            raise self._error(f"key {_quoted(name)} has no value", path) if name else _End
        if stop == ",":
            raise self._error(f"key {_quoted(name)} has no value (cannot end with ,)", path)
        if stop == "=":
            ran_out = self._at == len(self.text) and self.typing in ("auto", "string")
            _store(data, name, self._value(path))
            if ran_out:
                raise _End
        elif stop == "[":
            index = self._index(path)
            items = list(self._expect(data.get(name, []), list, path))
            _store(data, name, items)
            self._item(items, (*path, index), index, nesting)
        else:
            self._nested(data, path, name, nesting + 1)

    def _nested(self, data: Tree, path: KeyPath, name: str, nesting: int) -> None:
        if nesting > MOST_NESTING and not self.helm2:
            message = f"value name nested level is greater than maximum supported nested level of {MOST_NESTING}"
            raise self._error(message, path)
        inner = dict(self._expect(data.get(name, {}), dict, path))
        try:
            self._key(inner, path, nesting)
        except (SetError, _End):
            if inner or not self.helm2:
                raise
        finally:
            if inner:
                _store(data, name, inner)
        if not inner:
            raise self._error(f"key map {_quoted(name)} has no value", path)

    def _item(self, items: list[Any], path: KeyPath, index: int, nesting: int) -> None:
        if index < 0:
            raise self._error(f"negative {index} index not allowed", path[:-1], blocked=self.helm2)
        if index > MOST_INDEX:
            raise self._error(f"index of {index} is greater than maximum supported index of {MOST_INDEX}", path[:-1])
        extra, stop = self._until("[.=")
        if extra:
            raise self._error(f"unexpected data at end of array index: [{' '.join(map(repr, extra))}]", path)
        if not stop:
            raise _End
        existing = items[index] if index < len(items) else None
        inner: Any
        if stop == "=":
            inner = self._value(path)
        elif stop == "[":
            deeper = self._index(path)
            inner = list(self._expect([] if existing is None else existing, list, path))
            if existing is not None:
                items[index] = inner
            self._item(inner, (*path, deeper), deeper, nesting)
        else:
            inner = dict(existing) if isinstance(existing, dict) else {}
            if index < len(items) or self.helm2:
                self._store_item(items, index, inner)
            self._key(inner, path, nesting)
        self._store_item(items, index, inner)

    def _store_item(self, items: list[Any], index: int, value: Any) -> None:
        self.gaps += max(index - len(items), 0)
        LIST_GAPS.enforce(self.gaps)
        items += [None] * (index + 1 - len(items))
        items[index] = value

    def _index(self, path: KeyPath) -> int:
        digits, stop = self._until("]")
        if not stop or not GO_INTEGER.fullmatch(digits):
            cause = f"strconv.Atoi: parsing {_quoted(digits)}: invalid syntax" if stop else "EOF"
            raise self._error(f"error parsing index: {cause}", path)
        return int(digits)

    def _value(self, path: KeyPath) -> Any:
        start = self._at
        written: Any
        if self.typing == "json":
            value = written = self._json(path)
        elif self.typing == "literal":
            value = written = self._until("")[0]
        elif self.text.startswith("{", start):
            written = self._list(path)
            value = [typed(item) if self.typing == "auto" else self.read(item) for item in written]
        else:
            written, stop = self._until(",")
            self._at -= len(stop)
            value = typed(written) if self.typing == "auto" else self.read(written)
        if "" not in path:
            self.assignments.append(Assignment(path, value, written, self._start, start, self._at))
        self._at += self.text.startswith(",", self._at)
        return value

    def _list(self, path: KeyPath) -> list[str]:
        self._at += 1
        items, stop = [], ""
        while stop != "}":
            item, stop = self._until(",}")
            if not stop:
                raise self._error("list must terminate with '}'", path)
            items.append(item)
        return items

    def _json(self, path: KeyPath) -> Any:
        self._skip_spaces()
        if self.text[self._at : self._at + 1] in ("", ","):
            return None
        try:
            value, self._at = json.JSONDecoder(parse_constant=int).raw_decode(self.text, self._at)
        except ValueError:
            raise self._error("invalid JSON", path) from None
        self._skip_spaces()
        return value

    def _skip_spaces(self) -> None:
        while self.text[self._at : self._at + 1].isspace():
            self._at += 1

    def _until(self, stops: str) -> tuple[str, str]:
        """The text up to one of the stops, and which it was. A backslash escapes any character, and vanishes."""
        characters: list[str] = []
        while self._at < len(self.text):
            character = self.text[self._at]
            self._at += 1
            if character in stops:
                return "".join(characters), character
            if character == "\\" and self.typing != "literal":
                character = self.text[self._at : self._at + 1]
                self._at += len(character)
            characters.append(character)
        return "".join(characters), ""

    def _expect(self, value: Any, kind: type, path: KeyPath) -> Any:
        if isinstance(value, kind):
            return value
        found = GO_TYPES.get(type(value)) or (GO_MAP if isinstance(value, dict) else GO_LIST)
        cause = f"interface conversion: interface {{}} is {found}, not {GO_MAP if kind is dict else GO_LIST}"
        raise self._error(f"unable to parse key: {cause}", path, blocked=True)

    def _error(self, message: str, path: KeyPath, blocked: bool = False) -> SetError:
        return SetError(message, self._start, path, blocked)


def _store(data: Tree, name: str, value: Any) -> None:
    if name:
        data[name] = value


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
