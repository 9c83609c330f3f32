"""An object as kustomize and Flux made it, which still knows where each of its parts is written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from playground.common.values import MISSING, KeyPath, is_within, same, value_at
from playground.inputs.editing.excerpt import Edits, Excerpt, Unwritable, shared
from playground.inputs.editing.tree_editor import TreeText
from playground.inputs.values.placeholders import NO_PLACEHOLDER, Filler
from playground.inputs.values.tree_source import Document
from playground.report import Place

# A patch repeats these only to find its object.
IDENTITY = ((), ("apiVersion",), ("kind",), ("metadata", "name"), ("metadata", "namespace"))


@dataclass(frozen=True, eq=False)
class Fragment:
    """What one resource, patch, operation or generator's entry gives to an object."""

    document: Document  # with its variables filled in
    raw: Document  # as kustomize reads it
    at: KeyPath = ()  # in the object
    within: KeyPath = ()  # in the document
    text: Excerpt | None = None  # a generator's value, which is no YAML of the document
    is_shared: bool = False  # it goes into other objects too

    @property
    def pointer(self) -> KeyPath:
        """The `path` of a JSON patch's operation."""
        return (*self.within[:-1], "path")

    def locate(self, path: KeyPath, whole: Any) -> tuple[KeyPath, int]:
        """The path in the document, and how many of its steps are there. Patches may have moved a list's items."""
        own, made = value_at(self.document.actual.value, self.within), value_at(whole, self.at)
        found = self.within
        for depth in range(len(self.at), len(path)):
            step, made = path[depth], value_at(made, path[depth : depth + 1])
            if isinstance(step, int) and isinstance(own, list) and not same(value_at(own, (step,)), made):
                step = next((index for index, item in enumerate(own) if same(item, made)), step)
            if (own := value_at(own, (step,))) is MISSING:
                return (*found, *path[depth:]), depth
            found = (*found, step)
        return found, len(path)


@dataclass(frozen=True)
class Built(Document):
    """`actual` is the real output. `excerpt` and `written` are those of the first fragment."""

    fragments: Sequence[Fragment] = ()  # in the order in which kustomize applies them
    guessed: frozenset[KeyPath] = frozenset()  # a generator's values that hold a stand-in
    filler: Filler = NO_PLACEHOLDER  # for the text in its strings

    def fragment_of(self, path: KeyPath) -> tuple[Fragment, KeyPath]:
        """The last to write this value, else the one that comes nearest to it."""
        made, fits = value_at(self.actual.value, path), []
        for order, fragment in enumerate(self.fragments[:1] if path in IDENTITY else self.fragments):
            if is_within(path, fragment.at):
                own, depth = fragment.locate(path, self.actual.value)
                is_same = made is not MISSING and same(value_at(fragment.document.actual.value, own), made)
                is_fit_for_more = depth == len(path) or not fragment.is_shared
                fits.append(((is_same or bool(fragment.text), is_fit_for_more, depth, order), fragment, own))
        _, fragment, own = max(fits, key=lambda each: each[0])
        return fragment, own

    def source_of(self, path: KeyPath) -> tuple[Document, KeyPath]:
        fragment, own = self.fragment_of(path)
        return fragment.document, own

    def place(self, *path: str | int) -> Place:
        fragment, own = self.fragment_of(path)
        return fragment.text.place(0, len(fragment.text.text)) if fragment.text else fragment.document.place(*own)

    def key_place(self, *path: str | int) -> Place:
        fragment, own = self.fragment_of(path)
        return fragment.document.key_place(*(fragment.pointer if path == fragment.at and path else own))

    def is_unknown(self, *path: str | int) -> bool:
        document, own = self.source_of(path)
        return document.is_unknown(*own) or path in self.guessed

    def is_secret(self, *path: str | int) -> bool:
        document, own = self.source_of(path)
        return document.is_secret(*own)

    def text_at(self, path: KeyPath) -> Excerpt | None:
        fragment, own = self.fragment_of(path)
        return fragment.text or fragment.raw.text_at(own)

    def edit_at(self, path: KeyPath, change: Callable[[TreeText, KeyPath], TreeText], floor: int = 0) -> Edits:
        fragment, own = self.fragment_of(path)
        if fragment.text:
            raise Unwritable
        return fragment.document.edit_at(own, change, max(floor + len(own) - len(path), len(fragment.within)))

    def rename(self, path: KeyPath, to: KeyPath) -> Edits:
        return renamed_in(*self.fragment_of(path), path, to)


def renamed_in(fragment: Fragment, own: KeyPath, path: KeyPath, to: KeyPath) -> Edits:
    """`own` is `path` as the fragment has it."""
    if fragment.at and is_within(fragment.at, path):
        steps = (str(step).replace("~", "~0").replace("/", "~1") for step in (*to, *fragment.at[len(path) :]))
        is_appended = fragment.document.string(*fragment.pointer).endswith("/-") and fragment.at != path
        pointer = "/" + "/".join(steps)
        return fragment.document.put(fragment.pointer, f"{pointer.rpartition('/')[0]}/-" if is_appended else pointer)
    if not is_within(to, fragment.at):
        raise Unwritable
    common = shared(path, to)
    return fragment.document.rename(own, (*own[: len(own) - len(path) + common], *to[common:]))
