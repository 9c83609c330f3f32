"""The documents of pasted manifests, and the releases among them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeVar

from playground.common.caches import Cache
from playground.common.limits import MIB
from playground.inputs.draft import Draft, FittedRequest
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.recognise import manifest_kind
from playground.inputs.release import Problem
from playground.inputs.values import placeholders, values_file
from playground.inputs.values.tree_source import Document
from playground.report import Assumption, Place
from playground.request import CheckRequest

T = TypeVar("T")
HOLDER = re.compile(r"""(?m)^kind: *["']?(?:ConfigMap|Secret)\b""")
NAME = re.compile(r"""(?m)^ {1,4}name: *["']?([\w.-]+)""")


@dataclass(frozen=True)
class _Part:
    """One document, and what reading it gave."""

    text: Excerpt
    document: Document | None
    problems: list[Problem]
    stand_ins: dict[str, Assumption]

    @cached_property
    def syntax(self) -> str | None:
        return manifest_kind(self.text.text)

    @cached_property
    def place(self) -> Place:
        content = values_file.CONTENT.search(self.text.text)
        return self.text.place(content.start() if content else 0, len(self.text.text))


# Each release of a paste reads all of it.
_read: Cache[list[_Part]] = Cache(32 * MIB, weigh=lambda parts: sum(1000 + 60 * len(each.text.text) for each in parts))


class Manifests:
    def __init__(self, draft: Draft, files: list[Excerpt], placeholder: re.Pattern[str], kind: str) -> None:
        self._draft, self._kind = draft, kind
        guesses = draft.request.guesses if isinstance(draft.request, FittedRequest) else {}
        way = placeholder, *(tuple(each.items()) for each in (draft.request.stand_ins, guesses))
        read = (_read.get((file, way), partial(_parts_of, file, placeholder, draft.request)) for file in files)
        self._parts = [part for parts in read for part in parts]
        self.documents = [part.document for part in self._parts if part.document]

    def choose(self, releases_in: Callable[[Document], list[tuple[str, T]]]) -> T | None:
        """None if it does not parse. What is wrong or unknown in another release's document is not this one's."""
        draft = self._draft
        found: list[tuple[str, T | None, _Part]] = []
        for part in self._parts:
            if part.document:
                found += [(label, release, part) for label, release in releases_in(part.document)]
            elif part.problems and part.syntax == draft.syntax:
                found.append((f"{self._kind}/{name[1] if (name := NAME.search(part.text.text)) else ''}", None, part))
        chosen = found[draft.choose([(label, part.place) for label, _, part in found])] if found else None
        others = {part.text for _, _, part in found if chosen and part is not chosen[2]}
        for part in (part for part in self._parts if part.text not in others):
            draft.problems += part.problems
            draft.stand_ins |= {name: each for name, each in part.stand_ins.items() if name not in draft.stand_ins}
            self._note_other_deployer(part)
        if not found and self.documents and not draft.problems:
            message = f"None of these objects has `kind: {self._kind}`, so there is no release to check."
            draft.problems.append(Problem("invalid-resource", message, (self.documents[0].place("kind"),)))
        return chosen[1] if chosen else None

    def _note_other_deployer(self, part: _Part) -> None:
        if part.syntax in {"flux", "argocd", "k3s"} - {self._draft.syntax}:
            message = f"The release on line {part.place.line} is for another deployer, and was not checked."
            self._draft.leave_out("read", message, part.place, "Check it on its own.")


def _parts_of(file: Excerpt, placeholder: re.Pattern[str], request: CheckRequest) -> list[_Part]:
    def part(text: Excerpt) -> _Part:
        apart = Draft(request)
        holds_text = placeholder is placeholders.IN_FLUX and HOLDER.search(text.text)  # which is read on its own
        document = values_file.read_document(
            apart, text, pattern=placeholders.PLACEHOLDER if holds_text else placeholder
        )
        is_object = document and document.actual.kind == "map"
        return _Part(text, document if is_object else None, apart.problems, apart.stand_ins)

    return [part(file.cut(*span)) for span in values_file.document_spans(file.text)]
