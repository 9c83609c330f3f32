"""What a template can read, and where each part of it is written."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from playground.common import yamltree
from playground.common.helm_values import as_json
from playground.common.values import MISSING, KeyPath, Tree, leaves, merged, same, value_at, with_value
from playground.inputs.values.tree_source import Document
from playground.report import Place

WORD = re.compile(r"[\w-]+")


@dataclass(frozen=True, eq=False)
class Origin:
    """A node of a document."""

    document: Document
    path: KeyPath = ()

    def below(self, *steps: str | int) -> "Origin":
        return Origin(self.document, (*self.path, *steps))

    @property
    def exists(self) -> bool:
        return self.document.actual.find(self.path) is not None

    @property
    def value(self) -> Any:
        return self.document.get(*self.path)

    @property
    def text(self) -> str:
        return self.document.string(*self.path)

    @property
    def known(self) -> str:
        """The text, unless a stand-in is a part of it."""
        return "" if self.is_guess else self.text

    @property
    def is_guess(self) -> bool:
        return self.exists and self.document.is_unknown(*self.path)

    @property
    def items(self) -> list["Origin"]:
        return [self.below(index) for index in range(self.document.count(*self.path))]

    @property
    def members(self) -> dict[str, "Origin"]:
        return {name: self.below(name) for name in value} if isinstance(value := self.value, dict) else {}

    @property
    def place(self) -> Place:
        return self.document.place(*self.path)

    @property
    def places(self) -> tuple[Place, ...]:
        """Its own, then those of the variables that it is made from."""
        _, key, node = self.document.written.nearest(self.path)
        return self.place, *self.document.origins(self.path, key.start, node.end)


@dataclass(frozen=True)
class Piece:
    """A stretch of a template, and the text that it came to."""

    start: int
    end: int
    text: str
    action: str = ""  # as written; empty for the template's own text
    origin: Origin | None = None  # the variable that the action printed
    is_guess: bool = False
    parts: Mapping[KeyPath, Origin] = field(default_factory=dict)  # of a map, which several files may have made
    uses: tuple[Origin, ...] = ()  # the variables that it computed its result from
    native: Any = MISSING  # its value, where the language keeps the type of a lone expression


@dataclass(frozen=True, eq=False)
class Variables:
    values: Tree = field(default_factory=dict)
    origins: dict[KeyPath, Origin] = field(default_factory=dict)
    guessed: frozenset[KeyPath] = frozenset()

    @classmethod
    def written_at(cls, origin: Origin) -> "Variables":
        values = origin.value if isinstance(origin.value, dict) else {}
        guessed = (path for path, _ in leaves(values) if origin.below(*path).is_guess) if origin.is_guess else ()
        return cls(values, {path: origin.below(*path) for path in _paths(values)}, frozenset(guessed))

    def with_one(self, path: KeyPath, value: Any, origin: Origin | None = None, is_guess: bool = False) -> "Variables":
        origins = {at: each for at, each in self.origins.items() if at != path} | ({path: origin} if origin else {})
        guessed = self.guessed | {path} if is_guess else self.guessed - {path}
        return Variables(with_value(self.values, path, value), origins, guessed)

    def overlaid(self, other: "Variables") -> "Variables":
        """The other's values win, and maps merge."""
        replaced = set(_paths(other.values))
        origins = {path: origin for path, origin in self.origins.items() if path not in replaced}
        guessed = (self.guessed - replaced) | other.guessed
        return Variables(merged(self.values, other.values), origins | other.origins, guessed)

    def without(self, paths: Iterable[KeyPath]) -> "Variables":
        values, gone = self.values, set(paths)
        for path in gone:
            values = with_value(values, path, MISSING)
        return Variables(values, {at: each for at, each in self.origins.items() if at not in gone}, self.guessed - gone)

    def flattened(self) -> "Variables":
        """One level of texts under dotted names, such as `cluster.zones.0`."""
        flat = {path: ".".join(map(str, path)) for path, value in leaves(self.values) if value not in ({}, [])}
        return Variables(
            {name: as_printed(value_at(self.values, path)) for path, name in flat.items()},
            {(name,): self.origins[path] for path, name in flat.items() if path in self.origins},
            frozenset((name,) for path, name in flat.items() if path in self.guessed),
        )

    def printed(self, template: str, start: int, end: int, text: str) -> Piece:
        """What an action printed. It comes from the variable that the action names and that has this very value."""
        action = template[start:end]
        words = set(WORD.findall(action))
        named = [path for word in sorted(words) for path in self._by_name.get(word, ())]
        fitting = [path for path in named if _shows(text, value_at(self.values, path))]
        if not fitting and re.search(r"\$\w|[\s{(]\.[\s})|]", action):  # a loop's variable has any name
            fitting = same_text if len(same_text := self._by_text.get(text.strip('"'), [])) == 1 else []
        best = max(fitting, key=lambda path: len(words.intersection(_words(path))), default=None)
        if best is None:
            is_guess = self.names_guess(action) or any(each in text for each in self._guesses)
            read = (path for path in named if path in self.origins and words.issuperset(_words(path)[-2:]))
            uses = (self.origins[path] for path in read if not isinstance(value_at(self.values, path), dict | list))
            return Piece(start, end, text, action, is_guess=is_guess, uses=tuple(uses))
        is_guess = any(path[: len(best)] == best for path in self.guessed)
        inside = (path for path in _paths(value_at(self.values, best)) if (*best, *path) in self.origins)
        parts = {path: self.origins[(*best, *path)] for path in inside}
        return Piece(start, end, text, action, self.origins.get(best), is_guess, parts)

    def names_guess(self, action: str) -> bool:
        words = set(WORD.findall(action))
        return any(words.issuperset(_words(path)[-2:]) for path in self.guessed)

    @cached_property
    def _guesses(self) -> list[str]:
        texts = (value_at(self.values, path) for path in self.guessed)
        return [text for text in texts if isinstance(text, str) and "example" in text]

    @cached_property
    def _by_name(self) -> dict[str, list[KeyPath]]:
        found: dict[str, list[KeyPath]] = {}
        for path in _paths(self.values):
            for name in _words(path)[-1:]:
                found.setdefault(name, []).append(path)
        return found

    @cached_property
    def _by_text(self) -> dict[str, list[KeyPath]]:
        found: dict[str, list[KeyPath]] = {}
        for path, value in leaves(self.values):
            found.setdefault(as_printed(value), []).append(path)
        return found


def as_printed(value: Any) -> str:
    return value if isinstance(value, str) else "<nil>" if value is None else as_json(value)


def _shows(text: str, value: Any) -> bool:
    """As it is, in quotes, or as YAML or JSON."""
    if text == as_printed(value):
        return True
    if isinstance(value, dict | list) or text.startswith(("'", '"')):
        with suppress(yamltree.YamlError):
            read = yamltree.parse(text).value
            return same(read, value) or read == as_printed(value)
    return isinstance(value, str) and "\n" in text and text.split() == value.split()


def _paths(tree: Any, path: KeyPath = ()) -> Iterator[KeyPath]:
    for step, child in tree.items() if isinstance(tree, dict) else enumerate(tree) if isinstance(tree, list) else ():
        yield (*path, step)
        yield from _paths(child, (*path, step))


def _words(path: KeyPath) -> list[str]:
    return [word for step in path if isinstance(step, str) for word in WORD.findall(step)]
