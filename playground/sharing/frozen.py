"""The stored form of a link. It is a file format: a field is never renamed, retyped or given another meaning.

What the engine made is held as plain JSON, so that its classes can change and old links still open.
"""

from dataclasses import dataclass, field
from typing import Any

import msgspec

from playground.common.errors import Unavailable
from playground.evaluate import SCRATCH_CHART

FORMAT = 1
Json = dict[str, Any]
MAIN, INSTALLED = "chart", "installed"


@dataclass(frozen=True)
class Masked:
    reason: str
    file: str
    line: int
    stand_in: str


@dataclass(frozen=True)
class Needed:
    """A word that is not known to be harmless, and is published because a finding depends on it."""

    word: str
    file: str
    line: int


@dataclass(frozen=True)
class FrozenChart:
    digest: str
    origin: str  # a public reference, or empty
    version: str

    @property
    def is_scratch(self) -> bool:
        """The edited files are all there is to it."""
        return self.digest == SCRATCH_CHART.digest


@dataclass(frozen=True, kw_only=True)
class Shown:
    """What a visitor gets."""

    format: int = FORMAT
    title: str
    summary: str
    verdict: str
    request: Json
    report: Json
    rendered: Json | None
    tools: dict[str, str]
    masked: tuple[Masked, ...]
    needed: tuple[Needed, ...] = ()
    same_findings: bool
    private_chart: bool
    chart_withheld: bool
    markdown: str


@dataclass(frozen=True, kw_only=True)
class Frozen(Shown):
    charts: dict[str, FrozenChart] = field(default_factory=dict)  # MAIN, and INSTALLED for an upgrade
    download: dict[str, str] = field(default_factory=dict)  # the files that reproduce it, by name

    def shown(self) -> Json:
        return {name: value for name, value in vars(self).items() if name not in ("charts", "download")}


@dataclass(frozen=True)
class MaskedText:
    """Where the request, as it was sent, has a text that is masked. Only a preview tells this."""

    path: tuple[str | int, ...]  # in its JSON, with `stand_ins` as a list of pairs
    start: int  # in characters (code points)
    end: int
    stand_in: str
    reason: str


@dataclass(frozen=True)
class Draft:
    """Publishing stores the first two."""

    frozen: Frozen
    archives: dict[str, bytes]  # by digest
    masked_texts: tuple[MaskedText, ...] = ()


def thaw(text: str) -> Frozen:
    """A later format adds its step from the one before it here."""
    stored = msgspec.json.decode(text)
    if stored["format"] > FORMAT:
        raise Unavailable("This link was made by a newer Chart Playground than this server runs.")
    return msgspec.convert(stored, Frozen)


def plain(data: object) -> Json:
    result: Json = msgspec.json.decode(msgspec.json.encode(data))
    return result
