"""Values written as a tree: a YAML file, a part of a manifest, a heredoc, or the argument of `yamlencode`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from playground.common.helm_values import as_json
from playground.common.values import KeyPath, Tree, merged, value_at
from playground.common.yamltree import Node, key_name
from playground.inputs.editing.excerpt import Edits, Excerpt, Unwritable, margin_at, without_lines
from playground.inputs.editing.spelling import JSON, YAML, Notation
from playground.inputs.editing.tree_editor import TreeText
from playground.inputs.release import Overridden, Repair, Reshaped, Setting
from playground.inputs.source import Source, attempt
from playground.inputs.values import patterns
from playground.inputs.values.expressions import with_expressions
from playground.report import Place

EXACT_INTEGERS = 2**53
# Each repair parses the file again. The repeats beyond this get theirs once the first are mended.
REPAIR_CHARACTERS = 100_000
LATE_MERGE = "To Helm, unlike most YAML readers, a `<<` overrides the keys that are written above it."
Member = tuple[Node, Node]


@dataclass(frozen=True)
class Document:
    """`written` is the tree in the excerpt. `actual` is the same once expressions and stand-ins have their values."""

    excerpt: Excerpt
    written: Node
    actual: Node
    text: str  # of `actual`
    notation: Notation = YAML
    # Whether a span of the excerpt depends on a stand-in, or on a secret.
    unknown: Callable[[int, int], bool] = field(default=lambda start, end: False)
    secret: Callable[[int, int], bool] = field(default=lambda start, end: False)
    # Where the value at a path, written at a span, comes from.
    origins: Callable[[KeyPath, int, int], tuple[Place, ...]] = field(default=lambda path, start, end: ())
    editable: bool = True
    # By hole: gives the variable that fills it another value.
    setters: Mapping[str, Callable[[Any], Edits]] = field(default_factory=dict)

    def get(self, *path: str | int) -> Any:
        node = self.actual.find(path)
        return node.value if node else None

    def string(self, *path: str | int) -> str:
        node = self.actual.find(path)
        return node.text if node and node.value is not None else ""

    def count(self, *path: str | int) -> int:
        node = self.actual.find(path)
        return len(node.items) if node else 0

    def place(self, *path: str | int) -> Place:
        _, key, node = self.written.nearest(path)
        return self.excerpt.place(key.start, node.end)

    def key_place(self, *path: str | int) -> Place:
        _, key, _ = self.written.nearest(path)
        return self.excerpt.place(key.start, key.end)

    def is_unknown(self, *path: str | int) -> bool:
        _, key, node = self.written.nearest(path)
        return self.unknown(key.start, node.end)

    def is_secret(self, *path: str | int) -> bool:
        _, key, node = self.written.nearest(path)
        return self.secret(key.start, node.end)

    def source_of(self, path: KeyPath) -> tuple["Document", KeyPath]:
        """The document in which this part is written, and its path there."""
        return self, path

    def whole(self, path: KeyPath) -> Excerpt:
        """All the text of the nearest value that is written."""
        document, own = self.source_of(path)
        node = document.written.nearest(own)[2]
        return document.excerpt.cut(node.start, node.end)

    def text_at(self, path: KeyPath) -> Excerpt | None:
        """A string's content, where it is written as it is meant: in a literal block, or with nothing escaped."""
        text, node = self.excerpt.text, self.written.find(path)
        if not node or node.kind != "scalar":
            return None
        node = node.target or node
        if node.style == "|" and (start := text.find("\n", node.start, node.end) + 1):
            return self.excerpt.dedented(start, node.end, _margin(text[start : node.end]) - _margin(node.text))
        start = text.rfind(node.text, node.start, node.end)
        return self.excerpt.cut(start, start + len(node.text)) if start >= 0 else None

    def put(self, path: KeyPath, value: Any) -> Edits:
        return self.edit_at(path, lambda tree, own: tree.put(own, value))

    def rename(self, path: KeyPath, to: KeyPath) -> Edits:
        return self.edit(lambda tree: tree.rename(path, to))

    def edit_at(self, path: KeyPath, change: Callable[[TreeText, KeyPath], TreeText], floor: int = 0) -> Edits:
        return self.edit(lambda tree: change(tree, path), floor)

    def edit(self, change: Callable[[TreeText], TreeText], floor: int = 0) -> Edits:
        if not self.editable:
            raise Unwritable
        return self.excerpt.rewrite(change(TreeText(self.excerpt.text, self.notation, floor)).text)


def _margin(text: str) -> int:
    return len(text.lstrip("\n")) - len(text.lstrip("\n").lstrip(" "))


@dataclass(frozen=True)
class Trail:
    """How a node of the actual tree was reached, and the nearest thing to it that is written."""

    path: KeyPath
    key: Node
    node: Node
    key_places: tuple[Place, ...] = ()
    also: tuple[Place, ...] = ()
    anchored: bool = False
    lost: int = 0  # how many steps inside an expression's result


class TreeSource(Source):
    def __init__(self, name: str, document: Document, prefix: KeyPath = (), sensitive: bool = False) -> None:
        super().__init__(name)
        self.document, self.prefix, self.sensitive = document, prefix, sensitive
        # Parts that never reach Helm, each with the reason and its places.
        self.dropped: list[tuple[TreeSource, str, tuple[Place, ...]]] = []
        # Given each setting, with the path and the node of the nearest thing to it that is written.
        self.inspect: Callable[[Setting, KeyPath, Node], Iterable[Reshaped]] = lambda setting, path, node: ()
        self._layer = 0
        self._aliased: set[Node] = set()

    def taint(self, unknown: bool, secret: bool) -> None:
        """For values that are computed as a whole from a stand-in or a secret."""
        self.sensitive |= secret
        if unknown:
            self.document = replace(self.document, unknown=lambda start, end: True)

    def apply(self, values: Tree, owners: Tree, layer: int) -> tuple[Tree, Tree]:
        for part, reason, places in self.dropped:
            part.apply({}, {}, layer)
            self.overridden += [Overridden(each, None, "ignored", reason, places) for each in part.settings]
        root = self.document.actual.find(self.prefix)
        if not root or not root.entries:
            return values, owners
        self._layer = layer
        if "*" in self.document.text:
            self._aliased = {node.target for _, _, node in self.document.actual.walk() if node.target}
        found, key, written = self.document.written.nearest(self.prefix)
        tree, own = self._read(root, Trail((), key, written, lost=found != self.prefix), self.settings)
        return merged(values, tree), merged_owners(owners, own)

    def put(self, path: KeyPath, value: Any) -> Iterator[Repair]:
        full = self._as_written(path)
        found, _, written = self.document.written.nearest(full)
        actual = self.document.actual.find((*self.prefix, *path)[: len(found)])
        if found != full and actual and actual.kind != written.kind:
            return  # an expression makes this part
        if found == full and actual and actual.kind == "scalar" and written.text != actual.text:
            yield from self._retype(full, written, actual, value)
            if setter := self.document.setters.get(written.text):
                yield from attempt("change the variable", lambda: setter(value))
        if found == full and actual and (isinstance(value, dict | list) or actual.kind != "scalar"):
            is_hcl = self.document.notation not in (YAML, JSON)
            value = with_expressions(value, self.document.excerpt.text, written, actual, is_hcl)
        yield from attempt("", lambda: self._edit(lambda tree: tree.put(full, value)))

    def remove(self, path: KeyPath) -> Edits:
        return self._edit(lambda tree: tree.remove((*self.prefix, *path)))

    def rename(self, path: KeyPath, to: KeyPath) -> Edits:
        return self._edit(lambda tree: tree.rename(self._as_written(path), self._as_written(to)))

    def _as_written(self, path: KeyPath) -> KeyPath:
        return patterns.written_path(self.document.written, self.document.actual, (*self.prefix, *path))

    def _retype(self, path: KeyPath, written: Node, actual: Node, value: Any) -> Iterator[Repair]:
        """Keeps an expression whose result only has the wrong type."""
        if actual.text != (value if isinstance(value, str) else as_json(value)):
            return
        if self.document.notation is YAML:
            how, text = "", as_json(written.text) if isinstance(value, str) else written.text
        else:
            function = "tostring" if isinstance(value, str) else "tobool" if isinstance(value, bool) else "tonumber"
            how, text = f"use `{function}()`", f"{function}({self.document.excerpt.text[written.start : written.end]})"
        yield from attempt(how, lambda: self._edit(lambda tree: tree.put_text(path, value, text)))

    def _edit(self, change: Callable[[TreeText], TreeText]) -> Edits:
        return self.document.edit(change, len(self.prefix))

    def _read(self, node: Node, trail: Trail, settings: list[Setting]) -> tuple[Any, Any]:
        """The node's value, and the same shape with settings for leaves."""
        if node.items:
            indexes = (patterns.item_index(trail.node, node, index) for index in range(len(node.items)))
            written = [None if index is None else (trail.node.items[index],) * 2 for index in indexes]
            pairs = [
                self._read(item, self._descend(trail, node, index, written[index]), settings)
                for index, item in enumerate(node.items)
            ]
            return [value for value, _ in pairs], [owner for _, owner in pairs]
        if not (members := node.members()):
            settings.append(setting := self._setting(node, trail))
            self.reshaped += self.inspect(setting, trail.path[: len(trail.path) - trail.lost], trail.node)
            return setting.value, setting
        tree, owners = {}, {}
        written_members = members if trail.node is node else trail.node.members()
        for name, (_, child) in members.items():
            below = self._descend(trail, node, name, written_members.get(patterns.key_for(written_members, name)))
            tree[name], owners[name] = self._read(child, below, settings)
        if len(members) < len(node.entries) and not node.target and self.document.notation is YAML:
            self._note_repeats(node, trail, owners)
        if self._aliased and not node.target and not trail.lost:
            self._note_late_merge(node, trail)
        return tree, owners

    def _descend(self, trail: Trail, parent: Node, step: str | int, member: Member | None) -> Trail:
        path, anchored = (*trail.path, step), trail.anchored or parent in self._aliased
        if trail.lost or not member:
            return Trail(path, trail.key, trail.node, (), trail.also, anchored, trail.lost + 1)
        key, node = member
        place = self.document.excerpt.place
        also = (*trail.also, place(trail.key.start, trail.node.end)) if trail.node.target else trail.also
        key_place = place(key.start, min(key.start + 1, key.end) if key is node else key.end)
        return Trail(path, key, node, (*trail.key_places, key_place), also, anchored)

    def _setting(self, node: Node, trail: Trail) -> Setting:
        value, span = node.value, (trail.key.start, trail.node.end)
        if type(value) is int and abs(value) > EXACT_INTEGERS:
            value = int(float(value))
        return Setting(
            trail.path,
            value,
            node.text,
            self.document.excerpt.place(*span),
            self._layer,
            trail.key_places,
            (*trail.also, *self.document.origins(trail.path, *span)),
            quoted=node.kind == "scalar" and bool(node.style),
            anchored=trail.anchored or node in self._aliased,
            sensitive=self.sensitive or self.document.secret(*span),
            stand_in=self.document.unknown(*span),
        )

    def _note_repeats(self, node: Node, trail: Trail, owners: Tree) -> None:
        actual, written = _entries_by_name(node), _entries_by_name(trail.node)
        for name, repeats in actual.items():
            if len(repeats) < 2 or len(written.get(name, ())) != len(repeats):
                continue
            last = written[name][-1]
            places = (self.document.excerpt.place(last[0].start, last[0].end),)
            for (_, lost), member in zip(repeats[:-1], written[name], strict=False):
                losers: list[Setting] = []
                self._read(lost, self._descend(trail, node, name, member), losers)
                repairs = tuple(self._repeat_repairs((*self.prefix, *trail.path, name), member, last))
                for loser in losers:
                    winner = value_at(owners, loser.path[len(trail.path) :])
                    winner = winner if isinstance(winner, Setting) else None
                    reason = "When a key is repeated, the last one replaces the others whole."
                    self.overridden.append(Overridden(loser, winner, "repeated-key", reason, places, repairs))

    def _note_late_merge(self, node: Node, trail: Trail) -> None:
        merges = [entry for entry in trail.node.entries[1:] if entry[0].is_merge_key]
        if not merges:
            return
        (key, alias), excerpt, members = merges[-1], self.document.excerpt, node.members()
        first = trail.node.entries[0][0].start
        moved = excerpt.text[key.start : alias.end] + "\n" + margin_at(excerpt.text, first)
        edits = excerpt.edit(first, first, moved), excerpt.edit(*without_lines(excerpt.text, key.start, alias.end))
        repairs = (Repair("Put the `<<` first", edits),) if self.document.editable and not node.style else ()
        for name, ((_, own), *repeats) in _entries_by_name(node).items():
            if not repeats and own is not members[name][1] and own.value != members[name][1].value:
                losers: list[Setting] = []
                written = next(iter(_entries_by_name(trail.node).get(name, ())), None)
                self._read(own, self._descend(trail, node, name, written), losers)
                places = (excerpt.place(key.start, alias.end),)
                self.overridden += [Overridden(each, None, "ignored", LATE_MERGE, places, repairs) for each in losers]

    def _repeat_repairs(self, path: KeyPath, lost: Member, last: Member) -> Iterator[Repair]:
        if len(self.overridden) * len(self.document.text) > REPAIR_CHARACTERS:
            return
        if lost[1].entries and last[1].entries:
            yield from attempt("Merge the two", lambda: self._edit(lambda tree: tree.merge_repeat(path, *last)))
        if lost[1].items and last[1].items:
            both = lost[1].value + last[1].value
            yield from attempt(
                "Join the two lists", lambda: self._edit(lambda tree: tree.drop_repeat(path, *last).put(path, both))
            )
        yield from attempt("Keep the last one", lambda: self._edit(lambda tree: tree.drop_repeat(path, *lost)))
        yield from attempt("Keep the first one", lambda: self._edit(lambda tree: tree.drop_repeat(path, *last)))


def _entries_by_name(node: Node) -> dict[str, list[Member]]:
    by_name: dict[str, list[Member]] = {}
    for key, value in node.entries:
        if not key.is_merge_key:
            by_name.setdefault(key_name(key.value), []).append((key, value))
    return by_name


def merged_owners(base: Tree, override: Tree) -> Tree:
    result = dict(base)
    for key, owner in override.items():
        if not isinstance(base.get(key), dict):
            result[key] = owner
        elif isinstance(owner, dict):
            result[key] = merged_owners(base[key], owner)
        elif not (isinstance(owner, Setting) and owner.value == {}):
            result[key] = owner
    return result
