"""The secrets that have been found, and the masking of them wherever they occur."""

import base64
import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from urllib.parse import quote, unquote

from playground.sharing.redaction.assignments import Assignments
from playground.sharing.redaction.encoded import decoded_texts, encoded_like
from playground.sharing.redaction.extents import Span
from playground.sharing.redaction.names import is_credential
from playground.sharing.redaction.needles import Needles
from playground.sharing.redaction.shapes import found_by_shape
from playground.sharing.redaction.stand_ins import StandIns

# A secret is known by its words, since each syntax escapes, quotes and folds what lies between them in its own way.
WORD = re.compile(r"\\[nrt]|\\u00[0-7][\da-fA-F]|%(?:2[\dA-F]|3[A-F]|40|5[B-E]|7[B-D]|0A)|([^\W_]+)")
# Syntax that may stand in a secret's place, and must go on working.
SYNTAX = re.compile(
    r"\{\{(?:-?\s|[.$])(?:(?!\{\{).){0,500}?\}\}|\$\{[\w.\[\]-]{1,200}(?:\}|:?[-=])|\$\([A-Z_]+\)"
    r"|-----[A-Z\d ]{1,60}-----|\b[a-z]{2,12}://|^\s*(?:Bearer|Basic) "
)
LITERAL_IN_ACTION = re.compile(r"(?:\{\{-?|\bdefault|\bb64enc)\s*\"([^\"]+)\"")
NO_SECRET = re.compile(r"(?i)true|false|yes|no|on|off|null|nil|none|\w?|[\W_]{0,5}")
STRUCTURED = re.compile(r"\{\s*\"|(?:(?:#.*|---)?\r?\n)*[\w.-]+:\s")
# A common word is masked only where it stands alone, and is no key.
PART_OF_NAME = re.compile(r"[\w-][./-]\Z|--\Z|\w_\Z")
CONTINUES_NAME = re.compile(r"[./_-]\w|[\"']?[ \t]*(?:=|:\s|:$)|\[")
DEEPEST_ENCODING, MOST_ROUNDS, LONGEST_LINE = 3, 4, 1000
BY_NAME, BY_HAND = "its name", "you masked it"


@dataclass(frozen=True)
class Replacement:
    start: int
    end: int
    text: str
    reason: str


@dataclass
class Vault:
    keep: frozenset[str] = frozenset()  # texts that the user says are no secrets
    public: frozenset[str] = frozenset()  # such as the chart's name: masked only at the place where it is a secret
    public_lines: frozenset[str] = frozenset()  # of a public chart's values.yaml, which people paste whole
    names: set[str] = field(default_factory=set)
    stand_ins: StandIns = field(default_factory=StandIns)
    _pinned: dict[str, dict[Span, str]] = field(default_factory=lambda: defaultdict(dict))  # by the text they are in
    _distinctive: Needles = field(default_factory=Needles)  # a secret's words, to the reason
    _common: Needles = field(default_factory=Needles)
    _exact: dict[str, str] = field(default_factory=dict)

    def scan(self, texts: Iterable[str]) -> None:
        """Again while a credential refers to a variable that was not yet known to hold one."""
        texts = list(dict.fromkeys(texts))
        for round_number in range(MOST_ROUNDS):
            known = len(self.names)
            for text in texts:
                self._scan(text, with_shapes=round_number == 0)
            if len(self.names) == known:
                return

    def _scan(self, text: str, with_shapes: bool, all_secret: bool = False, depth: int = 0) -> None:
        named = dict.fromkeys(Assignments(text, self.names, len(text) * all_secret).spans(), BY_NAME)
        found = (dict(found_by_shape(text)) if with_shapes else {}) | named
        covered, files = list(_apart(found, [])), []
        for span, plain in decoded_texts(text) if depth < DEEPEST_ENCODING else ():
            after = bisect_right(covered, span[0], key=lambda each: each[0][1])
            reason = next((why for (start, _), why in covered[after : after + 1] if start < span[1]), "")
            if STRUCTURED.match(plain):  # a whole file, whose keys must stay
                files.append(span)
            elif reason:
                self.pin(plain, (0, len(plain)), reason)
            self._scan(plain, with_shapes, bool(reason), depth + 1)
        for whole, reason in found.items():
            for span, _ in _apart({whole: reason}, files):
                if not self.is_public(_lines_around(text, span)):
                    self.pin(text, span, reason)

    def is_public(self, line: str) -> bool:
        """A default password is still the user's password."""
        line = line.strip()
        return line in self.public_lines and (line.startswith("#") or not is_credential(line.partition(":")[0]))

    def pin(self, text: str, span: Span, reason: str) -> None:
        """This part of the text is a secret, here and wherever it recurs."""
        if _bare(text[span[0] : span[1]]) in self.keep:
            return
        for start, end in _outside_syntax(text, *span):
            if not NO_SECRET.fullmatch(_bare(text[start:end])):
                self._pinned[text].setdefault((start, end), reason)
                self.add(text[start:end], reason)

    def add(self, secret: str, reason: str) -> None:
        for start, end in _outside_syntax(secret, 0, len(secret)) if _bare(secret) not in self.keep else ():
            part = _bare(secret[start:end])
            if part in self.public or NO_SECRET.fullmatch(part):
                continue
            if not WORD.search(part):
                self._exact[part] = reason
            # Helm's errors quote what follows a comma on its own.
            for form in {part, unquote(part), part.replace("\\", ""), *part.split(",")[:20]}:
                self._remember(_words(form), reason)
            if _is_distinctive(_words(part)):
                self._add_traces(part, reason)

    def add_exact(self, text: str) -> None:
        self._exact[text] = BY_HAND
        self.add(text, BY_HAND)

    def _add_traces(self, secret: str, reason: str) -> None:
        data = secret.encode()
        whole_groups = base64.b64encode(data[: len(data) // 3 * 3]).decode()
        for form in (json.dumps(secret), quote(secret), data.hex(), whole_groups):
            self._distinctive.add(_words(form), reason)
        for word in _words(secret).split():
            if _is_distinctive(word) and not word.isalpha():
                self._distinctive.add(word, reason)

    def _remember(self, words: str, reason: str) -> None:
        if _is_distinctive(words):
            self._distinctive.add(words, reason)
        elif len(words) >= 4 + words.isdecimal() and not NO_SECRET.fullmatch(words) and words not in self.public:
            self._common.add(f" {words} ", reason)

    def masked(self, text: str, common_too: bool = True, depth: int = 0) -> str:
        return replaced(text, self.replacements(text, common_too, depth))

    def replacements(self, text: str, common_too: bool = True, depth: int = 0) -> list[Replacement]:
        """In order, and none overlaps another. All but base64 keep their length."""
        done = []
        for (start, end), plain in decoded_texts(text) if depth < DEEPEST_ENCODING else ():
            if inner := self.replacements(plain, common_too, depth + 1):
                done.append(
                    Replacement(start, end, encoded_like(text[start:end], replaced(plain, inner)), inner[0].reason)
                )
        found = {**dict(self._occurrences(text, common_too)), **self._pinned.get(text, {})}
        for (start, end), reason in _apart(found, [(each.start, each.end) for each in done]):
            done.append(Replacement(start, end, self._stand_in(text, start, end), reason))
        return sorted(done, key=lambda each: each.start)

    def _occurrences(self, text: str, common_too: bool) -> Iterator[tuple[Span, str]]:
        for exact, reason in self._exact.items():
            yield from (((start, start + len(exact)), reason) for start in _find_all(text, exact))
        words = [match for match in WORD.finditer(text) if match[1]]
        joined = " " + " ".join(match[1] for match in words) + " "
        starts = list(accumulate((len(match[1]) + 1 for match in words), initial=1))

        def offset(position: int) -> int:
            index = bisect_right(starts, position) - 1
            return words[index].start() + position - starts[index]

        for (first, last), reason in self._distinctive.found_in(joined):
            yield (offset(first), offset(last - 1) + 1), reason
        for (first, last), reason in self._common.found_in(joined) if common_too else ():
            start, end = offset(first + 1), offset(last - 2) + 1
            if not (PART_OF_NAME.search(text, max(start - 2, 0), start) or CONTINUES_NAME.match(text, end)):
                yield (start, end), reason

    def _stand_in(self, text: str, start: int, end: int) -> str:
        def swap(match: re.Match[str]) -> str:
            if not match[1]:
                return match[0]
            # The letter after a backslash decides whether the escape is valid.
            escaped = match.start() > 0 and match.string[match.start() - 1] == "\\"
            return match[1][:escaped] + self.stand_ins.word(match[1])[escaped:]

        secret = text[start:end]
        return WORD.sub(swap, secret) if WORD.search(secret) else re.sub(r"[^\s\"',\\]", "x", secret)


def replaced(text: str, replacements: Iterable[Replacement]) -> str:
    pieces, position = [], 0
    for each in replacements:
        pieces += [text[position : each.start], each.text]
        position = each.end
    return "".join([*pieces, text[position:]])


def _lines_around(text: str, span: Span) -> str:
    """Cut short, so that one endless line costs no more than many."""
    before = text[max(span[0] - LONGEST_LINE, 0) : span[0]].rpartition("\n")[2]
    return before + text[span[0] : span[1]] + text[span[1] : span[1] + LONGEST_LINE].partition("\n")[0]


def _bare(value: str) -> str:
    value = value.strip()
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'`" else value


def _words(text: str) -> str:
    return " ".join(filter(None, WORD.findall(text)))


def _is_distinctive(words: str) -> bool:
    """Unlikely to occur by chance, even inside a longer word."""
    letters = words.replace(" ", "")
    is_plain = letters.isdecimal() or (letters.isalpha() and letters[1:] in (letters[1:].lower(), letters[1:].upper()))
    return len(letters) >= (13 if is_plain else 7)


def _outside_syntax(text: str, start: int, end: int) -> Iterator[Span]:
    base = start
    for match in SYNTAX.finditer(text[start:end]):
        yield start, base + match.start()
        at = base + match.start()
        yield from ((at + each.start(1), at + each.end(1)) for each in LITERAL_IN_ACTION.finditer(match[0]))
        start = base + match.end()
    yield start, end


def _find_all(text: str, part: str) -> Iterator[int]:
    position = text.find(part) if part.strip() else -1
    while position >= 0:
        yield position
        position = text.find(part, position + max(len(part) - 1, 1))


def _apart(found: dict[Span, str], taken: list[Span]) -> Iterator[tuple[Span, str]]:
    """Overlapping spans joined, and without what is taken already."""
    joined: list[tuple[int, int, str]] = []
    for (start, end), reason in sorted(found.items()):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1]), joined[-1][2]
        else:
            joined.append((start, end, reason))
    for start, end, reason in joined:
        for index in range(bisect_right(taken, start, key=lambda span: span[1]), len(taken)):
            if taken[index][0] >= end:
                break
            if start < taken[index][0]:
                yield (start, taken[index][0]), reason
            start = taken[index][1]
        if start < end:
            yield (start, end), reason
