"""The secrets that the detectors have found, and where they occur. They are masked even if their words are ordinary."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote

from playground.sharing.redaction.assignments import REFERENCE, Assignments
from playground.sharing.redaction.encoded import STRUCTURED, decoded_texts
from playground.sharing.redaction.extents import Span, apart, first_overlap
from playground.sharing.redaction.names import is_credential
from playground.sharing.redaction.shapes import found_by_shape
from playground.sharing.redaction.words import find_words, is_plainly_cased, unquoted, words_in

# Syntax that may stand in a secret's place, and must go on working.
SYNTAX = re.compile(
    r"\{\{(?:-?\s|[.$])(?:(?!\{\{).){0,500}?\}\}|\$\{[\w.\[\]-]{1,200}(?:\}|:?[-=])|\$\([A-Z_]+\)"
    r"|-----[A-Z\d ]{1,60}-----|\b[a-z]{2,12}://|^\s*(?:Bearer|Basic) "
)
LITERAL_IN_ACTION = re.compile(r"(?:\{\{-?|\bdefault|\bb64enc)\s*\"([^\"]+)\"")
NO_SECRET = re.compile(r"(?i)true|false|yes|no|on|off|null|nil|none|\w?|[\W_]{0,5}")
VARIABLE = re.compile(r"\$[A-Z_]+")
# A common word is masked only where it stands alone, and is no key.
PART_OF_NAME = re.compile(r"[\w-][./-]\Z|--\Z|\w_\Z")
CONTINUES_NAME = re.compile(r"[./_-]\w|[\"']?[ \t]*(?:=|:\s|:$)|\[")
DEEPEST_ENCODING, LONGEST_LINE, LONGEST_PHRASE = 3, 1000, 8
BY_NAME, BY_HAND = "its name", "you masked it"


@dataclass(frozen=True)
class _Phrase:
    """A secret is known by its words, since each syntax escapes and folds what lies between them in its own way."""

    reason: str
    is_common: bool  # it may occur by chance


@dataclass
class Vault:
    keep: frozenset[str] = frozenset()  # texts that the user says are no secrets
    public: frozenset[str] = frozenset()  # such as the chart's name: masked only at the place where it is a secret
    public_lines: frozenset[str] = frozenset()  # of a public chart's values.yaml, which people paste whole
    names: set[str] = field(default_factory=set)  # of the variables that hold a secret
    _pinned: dict[str, dict[Span, str]] = field(default_factory=lambda: defaultdict(dict))  # by the text they are in
    _phrases: dict[str, dict[tuple[str, ...], _Phrase]] = field(default_factory=dict)  # by their first word
    _exact: dict[str, str] = field(default_factory=dict)

    def scan(self, texts: Iterable[str]) -> None:
        """Again while a credential refers to a variable that was not yet known to hold one."""
        texts, known = list(dict.fromkeys(texts)), None
        while len(self.names) != known:
            is_first, known = known is None, len(self.names)
            for text in texts:
                self._scan(text, with_shapes=is_first)

    def _scan(self, text: str, with_shapes: bool, all_secret: bool = False, depth: int = 0) -> None:
        named = dict.fromkeys(Assignments(text, self.names, len(text) * all_secret).spans(), BY_NAME)
        found = (dict(self._shapes(text)) if with_shapes else {}) | named
        covered, files = list(apart(found, [])), []
        for span, plain in decoded_texts(text) if depth < DEEPEST_ENCODING else ():
            reason = first_overlap(covered, span)
            if STRUCTURED.match(plain):  # a whole file, whose keys must stay
                files.append(span)
            elif reason:
                self.pin(plain, (0, len(plain)), reason)
            self._scan(plain, with_shapes, bool(reason), depth + 1)
        for whole, reason in found.items():
            for span, _ in apart({whole: reason}, files):
                if not self.is_public(_lines_around(text, span)):
                    self.pin(text, span, reason)

    def _shapes(self, text: str) -> Iterator[tuple[Span, str]]:
        """Where a variable stands for the secret, it is the variable's value that must go."""
        for (start, end), reason in found_by_shape(text):
            self.names.update(REFERENCE.findall(text[start:end]))
            if not VARIABLE.fullmatch(unquoted(text[start:end])):
                yield (start, end), reason

    def is_public(self, line: str) -> bool:
        """A default password is still the user's password."""
        line = line.strip()
        return line in self.public_lines and (line.startswith("#") or not is_credential(line.partition(":")[0]))

    def pin(self, text: str, span: Span, reason: str) -> None:
        """This part of the text is a secret, here and wherever it recurs."""
        if unquoted(text[span[0] : span[1]]) in self.keep:
            return
        for start, end in _outside_syntax(text, *span):
            if not NO_SECRET.fullmatch(unquoted(text[start:end])):
                self._pinned[text].setdefault((start, end), reason)
                self.add(text[start:end], reason)

    def add(self, secret: str, reason: str) -> None:
        for start, end in _outside_syntax(secret, 0, len(secret)) if unquoted(secret) not in self.keep else ():
            part = unquoted(secret[start:end])
            if part in self.public or part in self.keep or NO_SECRET.fullmatch(part):
                continue
            if not words_in(part):
                self._exact[part] = reason
            # Helm's errors quote what follows a comma on its own.
            forms = {part, unquote(part), part.replace("\\", ""), *part.split(",")[:20]}
            for form in forms | {word for word in words_in(part) if not word.isalpha() and _is_distinctive([word])}:
                self._remember(words_in(form), reason)

    def add_exact(self, text: str) -> None:
        self._exact[text] = BY_HAND
        self.add(text, BY_HAND)

    def _remember(self, words: list[str], reason: str) -> None:
        """A long secret is looked for in pieces, so no comparison is long."""
        joined, last = " ".join(words), max(len(words) - LONGEST_PHRASE, 0)
        if len(joined) < 4 + joined.isdecimal() or NO_SECRET.fullmatch(joined) or joined in self.public:
            return
        phrase = _Phrase(reason, not _is_distinctive(words))
        for start in (*range(0, last, LONGEST_PHRASE), last):
            self._phrases.setdefault(words[start], {}).setdefault(tuple(words[start : start + LONGEST_PHRASE]), phrase)

    def found_in(self, text: str, common_too: bool) -> dict[Span, str]:
        """With the reason for each. They may overlap."""
        found = {span: reason for exact, reason in self._exact.items() for span in _find_all(text, exact)}
        return dict(self._recurrences(text, common_too)) | found | self._pinned.get(text, {})

    def _recurrences(self, text: str, common_too: bool) -> Iterator[tuple[Span, str]]:
        matches = list(find_words(text)) if self._phrases else []
        words = tuple(match[1] for match in matches)
        for first in (index for index, word in enumerate(words) if word in self._phrases):
            for last in range(first, min(first + LONGEST_PHRASE, len(words))):
                phrase = self._phrases[words[first]].get(words[first : last + 1])
                span = matches[first].start(), matches[last].end()
                if phrase and (not phrase.is_common or (common_too and _stands_alone(text, *span))):
                    yield span, phrase.reason


def _stands_alone(text: str, start: int, end: int) -> bool:
    return not (PART_OF_NAME.search(text, max(start - 2, 0), start) or CONTINUES_NAME.match(text, end))


def _lines_around(text: str, span: Span) -> str:
    """Cut short, so that one endless line costs no more than many."""
    before = text[max(span[0] - LONGEST_LINE, 0) : span[0]].rpartition("\n")[2]
    return before + text[span[0] : span[1]] + text[span[1] : span[1] + LONGEST_LINE].partition("\n")[0]


def _is_distinctive(words: list[str]) -> bool:
    """Unlikely to occur by chance."""
    letters = "".join(words)
    is_plain = letters.isdecimal() or (letters.isalpha() and is_plainly_cased(letters))
    return len(letters) >= (13 if is_plain else 7)


def _outside_syntax(text: str, start: int, end: int) -> Iterator[Span]:
    base = start
    for match in SYNTAX.finditer(text[start:end]):
        yield start, base + match.start()
        at = base + match.start()
        yield from ((at + each.start(1), at + each.end(1)) for each in LITERAL_IN_ACTION.finditer(match[0]))
        start = base + match.end()
    yield start, end


def _find_all(text: str, part: str) -> Iterator[Span]:
    position = text.find(part) if part.strip() else -1
    while position >= 0:
        yield position, position + len(part)
        position = text.find(part, position + max(len(part) - 1, 1))
