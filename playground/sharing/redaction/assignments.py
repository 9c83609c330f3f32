"""Finds credentials by the name that they are given. It reads text, so comments and broken input count too."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from playground.inputs.editing.excerpt import line_end
from playground.sharing.redaction import extents, names
from playground.sharing.redaction.extents import QUOTED, Span

ASSIGNMENT = re.compile(
    r"(?<![\w.\\/\[\]-])(?P<name>[\w.\\/\[\]-]{1,200}+)(?P<quote>\\?[\"'`*]{0,3})(?P<gap>[ \t]{0,80}+)"
    r"(?P<sign>=>|:=|=(?!=)|:(?!//))\**[ \t\u00a0]*+(?:![!\w]+[ \t]+)?(?:&(?P<anchor>[\w-]+)(?=\s)[ \t]*)?"
)
STARTS_LINE = re.compile(r"(?:\A|\n)\ufeff?([ \t\u00a0]*+[-#>+~ \t]*+)[\"']?\Z")
BLOCK_SCALAR = re.compile(r"[|>][-+\d]{0,2}[ \t\r]*(?:#.*)?$", re.MULTILINE)
NOTHING = re.compile(r"[ \t\r]*(?:# .*)?$", re.MULTILINE)
LIST_ITEM = re.compile(r"^[ \t]*- +(?![\w\"'./-]+:\s)(\S.*)", re.MULTILINE)
BARE_ITEM = re.compile(rf"(?<=[\[{{,])\s*+({extents.STRING}|[^\s,\[\]{{}}:=\"']++)(?=\s*[,\]}}])")
EXPRESSION = re.compile(r"(?:var|local|data|module|each|[a-z]+_[a-z0-9_]+)\.[a-z_][\w-]*|[a-z][a-z0-9]+\(")
# Not `$dex.github.clientSecret`, which names a key in a Secret elsewhere.
REFERENCE = re.compile(r"(?:\b(?:var|local)\.|\$(?!\w+\.\w+\.)\{?+(?!var\.|local\.)|^\*)([A-Za-z_][\w-]*)")
IMAGE = re.compile(r"\S+/[\w.-]+:v?\d+\.\d")
DEFINITION = re.compile(r"(?<![\w.-])(\w++)=|&([\w-]+)")
FILE_CALL = re.compile(r"file\w*\(\s*\Z")
SENSITIVE_SETS = re.compile(r"\b(?:set_sensitive|set_wo)\"?\s*=?\s*(?:\w+(?=\())?(?=[\[{(])")
VARIABLE = re.compile(r"\bvariable\s+\"?([\w-]+)\"?\s*(?=\{)")
IS_SENSITIVE = re.compile(r"\b(?:sensitive|ephemeral)\s*=\s*true")
SENSITIVE_CALL = re.compile(r"\bsensitive(?=\()")
DOCUMENT = re.compile(r"^(?:---|```|resource\b)", re.MULTILINE)
IS_SECRET = re.compile(r"kind\"?:\s*[\"']?Secret\b|\"kubernetes_secret")
ITEM_BOUNDARY = re.compile(r"(?<!\$)\{|^[ \t#]*(?:- |\})|\}[ \t]*,", re.MULTILINE)
ITEM_NAME = re.compile(r"\b(?:name|key|path)[\"']?[ \t]*[:=][ \t]*[\"']?([\w.\\/\[\]-]+)")
NEARBY = 400


@dataclass
class Assignments:
    """One pass over a text. `known` holds further names of credentials, and gains those that one refers to."""

    text: str
    known: set[str]
    secret_until: int = 0  # every value is a secret
    _section_until: int = 0  # every value is, unless its name is harmless
    _harmless_until: int = 0
    _value_until: int = 0
    _marked: list[Span] = field(default_factory=list)  # where a `value` or `default` is a secret
    _secrets: list[Span] = field(default_factory=list)  # the documents that are Secrets

    def spans(self) -> Iterator[Span]:
        self._marked, self._secrets = sorted(self._marked_blocks()), list(self._secret_documents())
        for start, end in self._blocks(SENSITIVE_CALL):
            yield from self._literals(start, end)
        for match in ASSIGNMENT.finditer(self.text):
            if match.start() >= self._value_until and not IMAGE.match(self.text, match.start(), match.end() + 12):
                yield from self._assigned(match)

    def _blocks(self, opening: re.Pattern[str]) -> Iterator[Span]:
        end = 0
        while match := opening.search(self.text, end):
            end = extents.bracket_end(self.text, match.end())
            yield match.start(), end

    def _marked_blocks(self) -> Iterator[Span]:
        yield from self._blocks(SENSITIVE_SETS)
        starts = list(VARIABLE.finditer(self.text))
        for match, limit in zip(starts, [*(each.start() for each in starts[1:]), len(self.text)], strict=False):
            block = self.text[match.end() : limit]
            block = block[: extents.bracket_end(block, 0)]
            if IS_SENSITIVE.search(block) or match[1] in self.known or names.is_credential(match[1]):
                self.known.add(match[1])
                yield match.start(), match.end() + len(block)

    def _secret_documents(self) -> Iterator[Span]:
        starts = [0, *(match.start() for match in DOCUMENT.finditer(self.text))]
        spans = zip(starts, [*starts[1:], len(self.text)], strict=True)
        return (span for span in spans if IS_SECRET.search(self.text, *span))

    def _assigned(self, match: re.Match[str]) -> Iterator[Span]:
        name, start = match["name"].lstrip("-["), match.end()
        is_data = name in ("data", "stringData", "string_data") and _within(self._secrets, start)
        is_secret = self._is_secret(name, match)
        is_section = is_data or names.holds_credentials(name) or name in ("annotations", "labels")
        if not (is_secret or is_section):
            return
        lead = STARTS_LINE.search(self.text, max(match.start() - NEARBY, 0), match.start())
        column = len(lead[1]) if lead else None
        end = self._nested_end(match, column)
        if end is None:
            yield from self._value(match, column) if is_secret else ()
        elif name in ("annotations", "labels") and start >= self.secret_until:
            self._harmless_until = end
        elif is_data or not names.CREDENTIAL_OR_SECTION.search(names.words(name)):
            yield from self._open_section(start, end, whole=is_data or name in self.known or name == "default")

    def _is_secret(self, name: str, match: re.Match[str]) -> bool:
        start, last = match.start(), name.rpartition(".")[2]
        if start < self.secret_until or names.is_credential(name) or {last, match["anchor"]} & self.known:
            return True
        if last in ("value", "default") and (_within(self._marked, start) or self._is_named_beside(match)):
            return True
        return self._harmless_until <= start < self._section_until and not names.is_harmless(name)

    def _is_named_beside(self, match: re.Match[str]) -> bool:
        """As in an environment variable or a Terraform `set`."""
        before = ITEM_BOUNDARY.split(self.text[max(match.start() - NEARBY, 0) : match.start()])[-1]
        after = ITEM_BOUNDARY.split(self.text[match.end() : match.end() + NEARBY])[0]
        beside = ITEM_NAME.findall(before)[-1:] or ITEM_NAME.findall(after)[:1]
        return any(names.is_credential(name) or name.rpartition(".")[2] in self.known for name in beside)

    def _nested_end(self, match: re.Match[str], column: int | None) -> int | None:
        """Where the value ends, if it has keys or items of its own."""
        text, start = self.text, match.end()
        if re.match(
            r"\{\s*(?:\}|[\w\"'./-]+\s*[:=])|\[\s*[\]\"'{]|(?:json|yaml)encode\(", text[start : start + NEARBY]
        ):
            inside = start < self.secret_until
            return self.secret_until if inside else extents.bracket_end(text, start)
        if column is None or match["sign"] != ":":
            return None
        is_file = match["name"].endswith((".yaml", ".yml", ".json")) and BLOCK_SCALAR.match(text, start)
        below = line_end(text, start)
        has_keys = re.match(r"(?>\s|#.*)*+(?:- |\{\{|\S+:\s)", text[below : below + NEARBY])
        return extents.block_end(text, start, column) if is_file or (NOTHING.match(text, start) and has_keys) else None

    def _open_section(self, start: int, end: int, whole: bool) -> Iterator[Span]:
        if start >= max(self._section_until, self.secret_until):
            yield from (item.span(1) for item in BARE_ITEM.finditer(self.text, start, end) if self.text[start] == "[")
            first = LIST_ITEM.match(self.text, line_end(self.text, start) + 1, end)
            yield from (item.span(1) for item in LIST_ITEM.finditer(self.text, start, end) if first or whole)
        self._section_until = max(self._section_until, end)
        self.secret_until = max(self.secret_until, end if whole else 0)

    def _value(self, match: re.Match[str], column: int | None) -> Iterator[Span]:
        text, start = self.text, match.end()
        is_spaced = match["sign"] == "=" and bool(match["gap"])
        if span := extents.heredoc(text, start):
            start, end = span
        elif is_spaced and (call := EXPRESSION.match(text, start)):
            end = extents.bracket_end(text, start) if call[0].endswith("(") else extents.rest_of_line(text, start)
            self._value_until = end
            yield from self._literals(start, end)
            return
        elif column is not None and match["sign"] == ":":
            start, end = self._yaml_scalar(start, column)
        elif column is not None and not (is_spaced and QUOTED.match(text, start)) and "-" not in match["name"][:1]:
            end = extents.rest_of_line(text, start) if is_spaced else extents.word_end(text, start)
        elif (is_spaced or match["sign"] != "=") and (quoted := QUOTED.match(text, start)):
            end = quoted.end()
        elif match["sign"] == "=" and not is_spaced and text[start - 1].isspace():
            return  # an empty value, and then the next word
        else:
            opening = text[match.start() - 1 : match.start()]
            end = extents.word_end(text, start, opening if opening in "\"'" and not match["quote"] else "")
        self._value_until = end
        if not self._only_refers(text[start:end]):
            yield start, end

    def _yaml_scalar(self, start: int, column: int) -> Span:
        below, end = line_end(self.text, start), extents.block_end(self.text, start, column)
        if BLOCK_SCALAR.match(self.text, start):
            return below, end
        # What follows at a deeper level is the rest of the text, unless it is a key that was indented by mistake.
        continues = end > below and not re.match(r"\s*(?:[#-]|\S+:\s)", self.text[below : below + NEARBY])
        return start, end if continues else extents.rest_of_line(self.text, start)

    def _literals(self, start: int, end: int) -> Iterator[Span]:
        self.known.update(REFERENCE.findall(self.text[start:end]))
        for literal in QUOTED.finditer(self.text, start, end):
            if not FILE_CALL.search(self.text, max(literal.start() - 30, 0), literal.start()):
                yield literal.span()

    def _only_refers(self, value: str) -> bool:
        """To a variable or an anchor, which is then a credential's name too."""
        value = value.strip().strip("\"'")
        self.known.update(REFERENCE.findall(value))
        if re.fullmatch(r"\$[A-Z_]+|<[A-Za-z _-]+>", value):
            return True
        return value in self._defined

    @cached_property
    def _defined(self) -> set[str]:
        """How the text's own shell variables and anchors are referred to."""
        return {f"${variable}" if variable else f"*{anchor}" for variable, anchor in DEFINITION.findall(self.text)}


def _within(spans: list[Span], position: int) -> bool:
    after = bisect_right(spans, position, key=lambda span: span[0])
    return after > 0 and position < spans[after - 1][1]
