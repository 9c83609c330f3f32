"""Masks the data of Secrets in a report, since a terminal's output ends up in CI logs and pull requests."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from playground.combining import parts_of
from playground.common.errors import BadRequest
from playground.common.masking import masked, secret_pattern
from playground.common.text import edit_files
from playground.explore_results import Manifest, Rendered
from playground.report import RENDERED_PREFIX, DiffLine, Finding, Fix, Hunk, ObjectDiff, Place, Report
from playground.request import CheckRequest

MASK = "********"
MAY_HOLD_SECRETS = ("Secret/", "SecretList/", "List/")
ASSIGNMENT = re.compile("[:=]")
QUOTED_OR_WORD = re.compile(r"""(?:[:=]|- )\s*(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"',{}\[\]]+))""")
# Older servers quote the bytes around a value that they cannot decode, cut anywhere.
EXCERPT = re.compile(r"(?<=\.\.\.\|).*?(?=\|\.\.\.)")
PLAIN_WORD = re.compile("[a-z]{1,10}")
SHORTEST_PART = 6


class SecretMasker:
    """Remembers what it has seen, so that one round of `--fix` does not print what another masked."""

    def __init__(self, rendered: Callable[[CheckRequest], Rendered]) -> None:
        self._rendered = rendered
        self.texts: set[str] = set()

    def masked(self, report: Report, request: CheckRequest) -> Report:
        """Its fixes keep their edits."""
        spans: dict[tuple[str, int], int] = {}
        for own, part in parts_of(request, report):  # two releases may have an object of the same name
            spans |= {at: min(column, spans.get(at, column)) for at, column in self._look_at(part, own).items()}
        hidden = masked(report, self.texts)
        findings = (_finding(*pair, spans) for pair in zip(report.findings, hidden.findings, strict=True))
        return replace(hidden, findings=tuple(findings), diff=_diff(report.diff, hidden.diff))

    def _look_at(self, report: Report, request: CheckRequest) -> dict[tuple[str, int], int]:
        diffs = [*report.diff, *(each for finding in report.findings for fix in finding.fixes for each in fix.effects)]
        lines = [line for each in diffs for hunk in each.hunks for line in hunk.lines if line.secret]
        names = [*report.unchanged, *(each.object for each in report.diff)]
        if not (lines or report.findings or any(name.startswith(MAY_HOLD_SECRETS) for name in names)):
            return {}
        manifests = self._rendered(request).manifests if names else tuple(self._once_fixed(report, request))
        return self._learn(manifests, lines, request)

    def without_telling_edits(self, report: Report) -> Report:
        """An edit with asterisks in it would destroy the secret, so a fix that writes one has no edits."""
        pattern = secret_pattern(self.texts)

        def safe(fix: Fix) -> Fix:
            return replace(fix, edits=()) if pattern and any(pattern.search(edit.text) for edit in fix.edits) else fix

        return replace(report, findings=tuple(replace(f, fixes=tuple(map(safe, f.fixes))) for f in report.findings))

    def _once_fixed(self, report: Report, request: CheckRequest) -> Iterator[Manifest]:
        """Where nothing renders, a fix shows which values are on their way into a Secret."""
        for fix in (finding.fixes[0] for finding in report.findings if finding.fixes):
            with suppress(BadRequest):
                yield from self._rendered(replace(request, inputs=edit_files(request.inputs, fix.edits))).manifests

    def _learn(
        self, manifests: Iterable[Manifest], lines: list[DiffLine], request: CheckRequest
    ) -> dict[tuple[str, int], int]:
        """Returns the column at which data starts, by file and line."""
        from playground.manifests.document import Document  # the YAML parser is slow to import
        from playground.manifests.secrets import secret_spans, secret_values, with_decoded

        columns: dict[tuple[str, int], int] = {}
        written, public = list[str](), list[str]()
        for manifest in manifests:
            document = Document(manifest.template, manifest.text)
            spans = secret_spans(document)
            columns |= {(RENDERED_PREFIX + manifest.object, index + 1): own[0][0] for index, own in spans.items()}
            written += secret_values(document)
            public += [] if spans or manifest.object.startswith("CustomResourceDefinition/") else [manifest.text]
        values = {text for each in written for text in with_decoded(each)}
        pieces = (line.text[start:end].strip("\"'") for line in lines for start, end in line.secret)
        others = {text for each in pieces if not any(each in own for own in written) for text in with_decoded(each)}
        values |= others
        written_by_user = _assigned_in(request)
        one_liners = {value.strip() for value in values if "\n" not in value.strip()}
        # A chart's own `admin` is no secret, and would hide every key and name that has the word.
        self.texts |= {each for each in one_liners if each in written_by_user or not PLAIN_WORD.fullmatch(each)}
        # What may be a secret inside a longer value, such as a file or a URL.
        parts = {*written_by_user, *(part for value in values if "\n" in value.strip() for part in _parts(value))}
        everything, elsewhere = "\n".join(values), "\n".join(public)
        self.texts |= {p for p in parts if len(p) >= SHORTEST_PART and p in everything and p not in elsewhere}
        return columns


def _assigned_in(request: CheckRequest) -> set[str]:
    """All that may be a value in the user's files, whatever their syntax."""
    text = "\n".join(file.text for file in (*request.inputs, *(request.upgrade_from_values or ())))
    words = {"".join(groups) for groups in QUOTED_OR_WORD.findall(text)}
    return {*words, *_parts(text), *request.stand_ins.values()}


def _parts(text: str) -> Iterator[str]:
    """Of each line: what it assigns, or else all of it."""
    for line in map(str.strip, text.split("\n")):
        yield ASSIGNMENT.split(line.rstrip("="), maxsplit=1)[-1].partition(" #")[0].strip(" \t\"',\\")


def _finding(original: Finding, hidden: Finding, columns: dict[tuple[str, int], int]) -> Finding:
    fixes = (
        replace(fix, effects=_diff(own.effects, fix.effects))
        for own, fix in zip(original.fixes, hidden.fixes, strict=True)
    )
    hidden = replace(hidden, locations=tuple(_place(place, columns) for place in hidden.locations), fixes=tuple(fixes))
    if any(name.startswith(MAY_HOLD_SECRETS) for name in hidden.objects):
        return replace(hidden, tool_message=EXCERPT.sub(MASK, hidden.tool_message))
    return hidden


def _place(place: Place, columns: dict[tuple[str, int], int]) -> Place:
    """By position too: a short value is not looked for, and a random one differs from render to render."""
    lines = place.snippet.split("\n")
    starts = (columns.get((place.file, place.line + index), len(line)) for index, line in enumerate(lines))
    hidden = (line[:start].ljust(len(line), "*") for line, start in zip(lines, starts, strict=True))
    return replace(place, snippet="\n".join(hidden))


def _diff(original: tuple[ObjectDiff, ...], hidden: tuple[ObjectDiff, ...]) -> tuple[ObjectDiff, ...]:
    def hunk(own: Hunk, other: Hunk) -> Hunk:
        return Hunk(
            tuple(_line(line) if line.secret else twin for line, twin in zip(own.lines, other.lines, strict=True))
        )

    return tuple(
        replace(other, hunks=tuple(map(hunk, own.hunks, other.hunks)))
        for own, other in zip(original, hidden, strict=True)
    )


def _line(line: DiffLine) -> DiffLine:
    """The key stays. Neither the value's length does, nor which part of it changed."""
    text = line.text
    for start, end in reversed(line.secret):
        text = text[:start] + MASK + text[end:]
    return replace(line, text=text, changed=(), secret=())
