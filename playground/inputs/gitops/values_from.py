"""A HelmRelease's `valuesFrom`: ConfigMaps and Secrets, merged whole or set at a `targetPath`."""

import base64
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from playground.common.helm_values import as_json, set_name
from playground.common.values import MISSING, KeyPath, same, value_at
from playground.inputs import deployer_choice
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Edits, Excerpt, Unwritable
from playground.inputs.editing.tree_editor import TreeText
from playground.inputs.gitops.post_build import decoded
from playground.inputs.kustomize.built import Built
from playground.inputs.release import Problem, Repair
from playground.inputs.set import grammar
from playground.inputs.set.grammar import Assignment, SetError
from playground.inputs.set.source import SetSource
from playground.inputs.source import Source, attempt
from playground.inputs.values import placeholders, values_file
from playground.inputs.values.placeholders import Filler
from playground.inputs.values.tree_source import Document, TreeSource
from playground.report import Place
from playground.request import File

ENCRYPTED = re.compile(r"\AENC\[|^sops:", re.MULTILINE)


@dataclass(frozen=True)
class Reference:
    release: Document
    path: KeyPath
    holder: Document | None  # the ConfigMap or Secret

    def get(self, name: str) -> str:
        return self.release.string(*self.path, name)

    @property
    def key(self) -> str:
        return self.get("valuesKey") or "values.yaml"

    @property
    def label(self) -> str:
        return f"{self.get('kind')}/{self.get('name')}"

    @property
    def data(self) -> KeyPath | None:
        paths = ((section, self.key) for section in ("stringData", "data"))
        return next((path for path in paths if self.holder and self.holder.actual.find(path)), None)

    @property
    def encoded(self) -> bool:
        return self.get("kind") == "Secret" and self.data == ("data", self.key)

    def content(self) -> str | None:
        """None where it is not pasted, or is encrypted or redacted."""
        text = self.holder.string(*self.data) if self.holder and self.data else None
        text = decoded(text) if text and self.encoded else text
        return None if text and ENCRYPTED.search(text) else text

    def refusal(self, cause: str) -> str:
        name = f"{self.release.string('metadata', 'namespace') or 'default'}/{self.get('name')}"
        return f"could not resolve {self.get('kind')} chart values reference '{name}' with key '{self.key}': {cause}"


def add_values_from(
    draft: Draft, release: Document, find: Callable[[Document, KeyPath], Document | None]
) -> list[Source]:
    """Returns the sources that beat the inline values."""
    stronger: list[Source] = []
    seen: set[str | int] = set()
    for index in range(release.count("spec", "valuesFrom")):
        path = ("spec", "valuesFrom", index)
        reference = Reference(release, path, find(release, path))
        if not reference.data and release.get(*path, "optional"):
            _note_optional(draft, reference)
        elif reference.holder and not reference.data:
            draft.problems.append(_no_such_key(reference, reference.holder))
        elif reference.get("targetPath"):
            source = TargetPath(draft, reference)
            source.position = 1  # the documentation has it win
            (stronger if _beats_inline(draft, source, seen) else draft.sources).append(source)
            seen |= {*source.target[:1], *(release.get("spec", "values") or ())}
        else:
            for tree in _add_document(draft, reference):
                tree.sensitive = reference.get("kind") == "Secret"
                seen |= set(tree.document.actual.members())
    return stronger


def _note_optional(draft: Draft, reference: Reference) -> None:
    place = reference.release.place(*reference.path)
    if reference.holder:
        draft.assume(f"{reference.label} is optional, and has no key {reference.key}.", place)
    else:
        message = f"{reference.label} is optional and was not given, so the check goes without it."
        draft.leave_out("judged", message, place, "If your cluster has it, add it to the input.")


def _beats_inline(draft: Draft, source: "TargetPath", seen: set[str | int]) -> bool:
    """Since Flux 2.4 it is set in a tree that can share parts with the inline values, which are then merged again."""
    path, inline = source.target, source.reference.release.get("spec", "values")
    if deployer_choice.numbers(deployer_choice.deployer_version(draft)) < (2, 4) or len(path) < 2:
        return False
    in_list = (isinstance(step, int) and value_at(inline, path[:at]) for at, step in enumerate(path, 1))
    return path[0] not in seen or any(item not in (False, MISSING) for item in in_list)


def _add_document(draft: Draft, reference: Reference) -> list[TreeSource]:
    holder, data, content = reference.holder, reference.data, reference.content()
    if isinstance(holder, Built) and data and content is not None:
        return _add_built(draft, reference, holder, data, content)
    if holder and data and content is not None and not reference.encoded:
        return values_file.add_embedded(draft, holder, data, reference.label, reference.refusal, placeholders.IN_FLUX)
    owner, path = (holder, data) if holder and data else (reference.release, reference.path)
    if content is None:
        # A generator makes the object out of a file, which may have been pasted in its place.
        file = draft.open(f"{reference.label}/{reference.key}", owner.place(*path), is_on_disk=False)
        if isinstance(file, Excerpt):
            return values_file.add_values(draft, file, reference.label, reference.refusal)
        content = file
    return values_file.add_computed(draft, content, owner.whole(path), reference.label)


def _add_built(draft: Draft, reference: Reference, holder: Built, data: KeyPath, content: str) -> list[TreeSource]:
    """From the file or block where they are written, provided that this reads as the real output does."""
    label, filler = reference.label, placeholders.NO_PLACEHOLDER if reference.encoded else holder.filler
    if text := holder.text_at(data):
        own, real = (
            values_file.read_document(Draft(draft.request), *each)
            for each in ((text, str, filler), (Excerpt(File("", content)), str, _after(filler)))
        )
        if (own and real and same(own.actual.value, real.actual.value)) or not (own or real):
            return values_file.add_values(draft, text, label, reference.refusal, pattern=filler)
    return values_file.add_computed(draft, content, holder.whole(data), label, reference.refusal)


def _after(filler: Filler) -> Filler:
    """Flux's variables are substituted in the output already, but placeholders are not."""
    return placeholders.NO_PLACEHOLDER if callable(filler) else filler


def _no_such_key(reference: Reference, holder: Document) -> Problem:
    keys = [
        key for section in ("data", "stringData") if (node := holder.actual.find((section,))) for key in node.members()
    ]
    put, path = reference.release.put, (*reference.path, "valuesKey")
    repairs = [each for key in keys[:3] for each in attempt(f"Read the key {key}", partial(put, path, key))]
    return Problem(
        "missing-input",
        f"{reference.label} has no key {reference.key}.",
        (reference.release.place(*path), holder.place("metadata", "name")),
        tool_message=reference.refusal("key not found"),
        modelled=True,
        repairs=tuple(repairs),
    )


class TargetPath(SetSource):
    def __init__(self, draft: Draft, reference: Reference) -> None:
        self.reference, content, name = reference, reference.content(), f"{reference.label}/{reference.key}"
        self.guessed = content is None and draft.is_guess(name)
        if content is None:
            content = draft.stand_in(name, reference.release.place(*reference.path))
        self.literal = reference.release.get(*reference.path, "literal") is True
        quoted = len(content) > 1 and content[0] == content[-1] and content[0] in "'\""
        text = as_json(content) if self.literal else content.strip(content[0]) if quoted else content
        typing: grammar.Typing = "json" if self.literal else "string" if quoted else "auto"
        super().__init__(reference.label, f"{reference.get('targetPath')}={text}", typing)
        self.sensitive = reference.get("kind") == "Secret"
        self.target = grammar.path_of(reference.get("targetPath"))

    def places(self, assignment: Assignment) -> tuple[Place, ...]:
        holder, data = self.reference.holder, self.reference.data
        target = self.reference.release.place(*self.reference.path, "targetPath")
        return (holder.place(*data), target) if holder and data else (target,)

    def is_unknown(self, assignment: Assignment) -> bool:
        holder, data = self.reference.holder, self.reference.data
        return self.guessed or bool(holder and data and holder.is_unknown(*data))

    def refusal(self, error: SetError) -> str:
        return self.reference.refusal(str(error))

    def write_value(self, assignment: Assignment, value: Any) -> Iterator[Repair]:
        holder, data, spelt = self.reference.holder, self.reference.data, grammar.spelt(value)
        if not holder or not data or not spelt or self.reference.content() is None:
            return
        text = str(value) if self.literal else f"'{spelt[0]}'" if spelt[1] or spelt[0][:1] in ("'", '"') else spelt[0]
        if isinstance(holder, Built) and (generated := holder.fragment_of(data)[0].text):
            yield from attempt("", lambda: generated.rewrite(text))
            return
        text = base64.b64encode(text.encode()).decode() if self.reference.encoded else text
        yield from attempt("", lambda: holder.put(data, text))

    def write_names(self, renames: Sequence[tuple[Assignment, KeyPath]]) -> Edits:
        if not renames:
            return ()
        path = (*self.reference.path, "targetPath")
        return self.reference.release.put(path, set_name(renames[0][1]))

    def delete(self, assignments: Sequence[Assignment]) -> Edits:
        if assignments[0].start:
            raise Unwritable  # only what a comma split off
        return self.reference.release.edit_at(self.reference.path, TreeText.remove, floor=1)
