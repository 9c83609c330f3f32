"""One deployment, built by the real kustomize and then substituted as Flux does."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from playground.common import yamltree
from playground.common.values import same
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.gitops import envsubst
from playground.inputs.gitops.post_build import SWITCH, Substitution
from playground.inputs.kustomize import fragments
from playground.inputs.kustomize.built import Built, Fragment
from playground.inputs.kustomize.entries import Absent, Entry, Patch, as_document
from playground.inputs.kustomize.files import Manifest, text_at
from playground.inputs.kustomize.staging import Staging
from playground.inputs.release import Problem
from playground.inputs.values import placeholders, values_file
from playground.inputs.values.placeholders import NO_PLACEHOLDER, Filler
from playground.inputs.values.tree_source import Document
from playground.report import Place
from playground.request import CheckRequest, File
from playground.tools import kustomize


@dataclass(frozen=True, eq=False)
class Build:
    request: CheckRequest
    staging: Staging
    substitution: Substitution | Filler  # without Flux's variables, what counts as a placeholder

    @cached_property
    def _printed(self) -> tuple[str, str]:
        return self.staging.build()

    @property
    def error(self) -> str:
        return self._printed[1]

    @cached_property
    def objects(self) -> list["Output"]:
        texts = kustomize.objects_in(self._printed[0])
        return [Output(self, Manifest("", 0, Excerpt(File("", text)))) for text in texts]

    def of_kind(self, kind: str) -> list["Output"]:
        return self._by_kind.get(kind, [])

    def named(self, kind: str, name: str) -> list["Output"]:
        if kind not in self._by_name:
            self._by_name[kind] = {}
            for each in self.of_kind(kind):
                self._by_name[kind].setdefault(each.name, []).append(each)
        return self._by_name[kind].get(name, [])

    @cached_property
    def uses_of_markers(self) -> Counter[str]:
        return Counter(kustomize.markers_in(self._printed[0]))

    @cached_property
    def _by_kind(self) -> dict[str, list["Output"]]:
        found: dict[str, list[Output]] = {}
        for each in self.objects:
            found.setdefault(each.printed.kind, []).append(each)
        return found

    @cached_property
    def _by_name(self) -> dict[str, dict[str, list["Output"]]]:
        return {}


@dataclass(frozen=True, eq=False)
class Output:
    """One object of a build. It is traced only if a release needs it."""

    build: Build
    printed: Manifest

    @cached_property
    def name(self) -> str:
        name = self.printed.string("metadata", "name")
        return self.document.string("metadata", "name") if "$" in name else name

    @cached_property
    def origin(self) -> Manifest | None:
        staging, path = self.build.staging, kustomize.origin_of(self.printed.data)
        return staging.resources.get(posixpath.normpath(posixpath.join(staging.name_of(staging.folder), path)))

    @cached_property
    def place(self) -> Place:
        if self.origin:
            return self.origin.place
        return self._makers[0][1].place if self._makers else self.document.place()

    @property
    def is_as_written(self) -> bool:
        return bool(self.origin and same(self.origin.data, kustomize.without_notes(self.document.actual.value)))

    @property
    def document(self) -> Built:
        return self._read[0]

    @property
    def notes(self) -> Draft:
        """The stand-ins, gaps and problems of whichever release uses it."""
        return self._read[1]

    @property
    def absent(self) -> list[tuple[Absent, Entry]]:
        """The files that its generators went without."""
        own = [entry for _, entry in self._makers if not isinstance(entry, Patch)]
        absent = (each for each in self.build.staging.absent if each.reference.role == "data")
        return [
            (each, entry)
            for each in absent
            for entry in own
            if (each.reference.owner, each.reference.field[:2]) == (entry.folder, entry.field)
        ]

    @cached_property
    def _makers(self) -> list[tuple[str, Entry]]:
        markers, own = self.build.staging.markers, kustomize.markers_in(self.printed.excerpt.text)
        numbers = sorted(int(each) for each in own if int(each) < len(markers))
        return [(str(number), markers[number]) for number in numbers]

    @cached_property
    def _substitution(self) -> Substitution | Filler:
        switches = (text_at(self.printed.data, "metadata", where, SWITCH) for where in ("labels", "annotations"))
        return NO_PLACEHOLDER if "disabled" in switches else self.build.substitution

    @cached_property
    def _read(self) -> tuple[Built, Draft]:
        notes, substitution = Draft(self.build.request), self._substitution
        filler = substitution.as_yaml if isinstance(substitution, Substitution) else substitution
        if not isinstance(substitution, Substitution) and self.printed.kind in ("ConfigMap", "Secret"):
            filler = placeholders.PLACEHOLDER if substitution is placeholders.IN_FLUX else filler

        def read(manifest: Manifest) -> Document:
            return values_file.read_document(notes, manifest.excerpt, pattern=filler) or as_document(manifest)

        # Read first, so that each stand-in has the place where its variable is written.
        documents = {each: read(each) for each in self._manifests()}
        notes.problems.clear()  # kustomize took them
        guessed = set()
        for fragment in self._fragments(documents.__getitem__, None) if self.printed.kind == "ConfigMap" else ():
            if fragment.text and isinstance(substitution, Substitution):
                guessed |= {fragment.at} if substitution.as_text(notes, fragment.text).guessed else set()
        first = next(self._fragments(documents.__getitem__, None))
        actual, text = self._substituted(notes, filler, first.document.place(*first.within), list(documents))
        own = list(self._fragments(documents.__getitem__, actual.value))
        text_filler = substitution.as_text if isinstance(substitution, Substitution) else substitution
        return Built(
            first.document.excerpt,
            first.document.written,
            actual,
            text,
            fragments=own,
            guessed=frozenset(guessed),
            filler=text_filler,
        ), notes

    def _manifests(self) -> Iterator[Manifest]:
        yield from filter(None, [self.origin])
        yield from (entry.manifest for _, entry in self._makers if isinstance(entry, Patch) and entry.manifest)

    def _fragments(self, read: fragments.Reader, made: Any) -> Iterator[Fragment]:
        staging = self.build.staging
        if self.origin and self.origin.kind.endswith("List"):
            raw = as_document(self.origin)
            kinds = [raw.string("items", index, "kind") for index in range(raw.count("items"))]
            names = [raw.string("items", index, "metadata", "name") for index in range(len(kinds))]
            own = self.printed.kind, self.printed.string("metadata", "name")
            fits = [(kind == own[0], name == own[1], name in own[1]) for kind, name in zip(kinds, names, strict=True)]
            yield Fragment(read(self.origin), raw, (), ("items", fits.index(max(fits))) if fits else ())
        elif self.origin:
            yield Fragment(read(self.origin), as_document(self.origin))
        elif all(isinstance(entry, Patch) for _, entry in self._makers):  # a patch has replaced the annotations
            root = staging.flux or staging.kustomizations[staging.folder]
            root = replace(root.source_of(())[0], editable=False)
            yield Fragment(root, root, (), ("",))
        for number, entry in self._makers:
            if isinstance(entry, Patch):
                yield from fragments.of_patch(entry, read, made, self.build.uses_of_markers[number] > 1)
            else:
                yield from fragments.of_generator(entry, staging.files)

    def _substituted(
        self, notes: Draft, filler: Filler, place: Place, written: list[Manifest]
    ) -> tuple[yamltree.Node, str]:
        text, substitution = self.printed.excerpt.text, self._substitution
        if not isinstance(substitution, Substitution):
            apart = Draft(self.build.request)
            document = values_file.read_document(apart, self.printed.excerpt, pattern=filler)
            for name, each in apart.stand_ins.items():
                notes.stand_ins.setdefault(name, replace(each, location=place))
            return (document.actual, document.text) if document else (self.printed.root, text)
        try:
            value_of = partial(substitution.value_of, notes, text)
            result = envsubst.substitute(text, lambda each: value_of(each, place))
            return yamltree.parse(result), result
        except envsubst.BadSubstitution as error:
            culprit = text[error.start :].partition("\n")[0].partition("}")[0][:40]
            message = f"Flux cannot substitute `{culprit}`: {error}."
            words = f"envsubst error: variable substitution failed: {error}"
            explanation = "Flux reads every `${` as a variable. One that is not meant for it is written `$${`."
        except yamltree.YamlError as error:
            culprit = _expression_on(text, result, error.offset)
            message = f"With its variables substituted, this {self.printed.kind} is not valid YAML: {error}."
            words = f"envsubst error: YAMLToJSON: yaml: {error}"
            explanation = "Flux substitutes text, after kustomize has dropped the quotes that seemed needless."
        texts = [each.excerpt for each in written] + [each.text for each in self._fragments(as_document, None)]
        found = (each.line_place(at) for each in texts if each and culprit and (at := each.text.find(culprit)) >= 0)
        places = (next(found, place),)
        notes.problems.append(Problem("invalid-resource", message, places, "error", explanation, words, True))
        return self.printed.root, text


def _expression_on(text: str, result: str, offset: int) -> str:
    """The last one up to the line at which the result breaks. No variable holds a line break."""
    before = "\n".join(text.split("\n")[: result.count("\n", 0, offset) + 1])
    found = [each for each in envsubst.expressions(before, skip_bad=True) if each.name]
    return before[found[-1].start : found[-1].end] if found else ""
