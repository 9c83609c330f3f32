"""Fills an ApplicationSet's strings with a generator's parameters, in either of its template styles."""

import re
from dataclasses import dataclass, field
from functools import cached_property, partial

from playground.common.values import KeyPath
from playground.inputs.draft import Draft
from playground.inputs.gitops.applicationset import go_templates
from playground.inputs.templating import go
from playground.inputs.templating.documents import templates_in, with_strings
from playground.inputs.templating.variables import Origin, Piece, Variables
from playground.report import Place

TAG = re.compile(r"\{\{([^{}]*+)\}\}")
PATH_PREFIX = re.compile(r"(?i)base_?path$")


class Refused(Exception):
    """The controller makes no Application of this set."""

    def __init__(self, message: str, place: Place, words: str) -> None:
        super().__init__(message)
        self.place, self.words = place, words


class Unknowable(Exception):
    """A template fails, perhaps only because of a stand-in."""


@dataclass
class Templates:
    draft: Draft
    spec: Origin
    batch: go.Batch = field(default_factory=go_templates.new_batch)

    @cached_property
    def is_go(self) -> bool:
        return self.spec.below("goTemplate").value is True

    @cached_property
    def references(self) -> dict[KeyPath, Origin]:
        """Each parameter that the set reads, with the first string that does."""
        found: dict[KeyPath, Origin] = {}
        for text, origin in templates_in(self.spec):
            paths = go.references(text) if self.is_go else [(name.strip(),) for name in TAG.findall(text)]
            found |= {path: origin for path in paths if path not in found and path and " " not in str(path[0])}
        parents = {path[:length] for path in found for length in range(len(path))}
        return {path: origin for path, origin in found.items() if path not in parents}

    def path(self, *steps: str) -> KeyPath:
        """The older style knows only dotted names."""
        return steps if self.is_go else (".".join(steps),)

    def with_stand_in(self, variables: Variables, path: KeyPath, place: Place) -> Variables:
        dotted = ".".join(map(str, path))
        name, guess = "{{" + dotted + "}}", "" if PATH_PREFIX.search(dotted) else None
        value = self.draft.stand_in(name, place, guess, f"Only Argo CD knows {name}, so a stand-in takes its place.")
        return variables.with_one(path, value, is_guess=self.draft.is_guess(name))

    def filled(self, origin: Origin, variables: Variables) -> Origin:
        """With no parameters at all, the controller leaves a template as it is."""
        if not variables.values:
            return origin
        go.together(lambda pair: self._expand(variables, *pair), templates_in(origin))
        return with_strings(origin, partial(self._pieces, variables))

    def _expand(self, variables: Variables, text: str, origin: Origin) -> None:
        try:
            self._pieces(variables, text)
        except go.TemplateFailure as failure:
            if variables.names_guess(text):
                raise Unknowable(f"A template fails with the stand-ins that we chose: {failure}") from None
            message = f"Argo CD cannot fill in this template: {failure}."
            raise Refused(message, origin.place, f"failed to execute go template: {failure}") from None
        if self.is_go and any(map(variables.names_guess, go.conditions(text))):
            message = "A condition of the template depends on a stand-in, so only one of its outcomes was checked."
            self.draft.leave_out("judged", message, origin.place, "Give the stand-in the value that your cluster has.")

    def _pieces(self, variables: Variables, text: str) -> list[Piece]:
        if self.is_go:
            is_strict = "missingkey=error" in [each.text for each in self.spec.below("goTemplateOptions").items]
            return go_templates.expand(self.batch, text, variables, is_strict)
        pieces, position = [], 0
        for tag in TAG.finditer(text):  # one that names no parameter stays, as for a chart's own `tpl`
            if isinstance(value := variables.values.get(path := tag[1].strip()), str):
                origin, is_guess = variables.origins.get((path,)), (path,) in variables.guessed
                pieces += [Piece(position, tag.start(), text[position : tag.start()])]
                pieces += [Piece(*tag.span(), value, tag[0], origin, is_guess)]
                position = tag.end()
        return [each for each in (*pieces, Piece(position, len(text), text[position:])) if each.text or each.action]
