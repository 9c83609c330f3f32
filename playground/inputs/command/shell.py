"""Splits a pasted script or terminal session into commands and words, as a POSIX shell would."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from playground.inputs import stray
from playground.inputs.command.words import Piece, Word
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Excerpt, line_end
from playground.inputs.release import Problem, Repair
from playground.inputs.values import placeholders

PROMPT = r"[ \t]*(?:(?:\([\w.-]+\) )?(?:\[?[\w.-]+@[^\n$#%]{0,200}[$#%]|PS [^\n>]{0,200}>|[$%>\u276f\u279c])[ \t]+)?"
LINE_START = re.compile(PROMPT)
# PowerShell and cmd.exe continue a line with a backtick and a caret.
BLANKS = re.compile(r"(?:[ \t]++|[\\`^]\n(?:> )?|`#[^`\n]*`)+")
BROKEN_CONTINUATION = re.compile(r"\\([ \t]+(?:#.*)?)(?=\n)")
FLAG_ON_NEXT_LINE = re.compile(r"(?:[ \t]*#.*)?((?:\n[ \t]*(?:#.*)?)*)\n[ \t]*(?=--[a-z]|-[fn] )")
OPERATOR = re.compile(r"&&|\|\||[;&|()]")
HEREDOC = re.compile(r"""<<-?[ \t]*(['"\\]?)([\w.-]+)['"]?""")
REDIRECT = re.compile(r"\d?(?:>&\d|>>?|<(?!\())[ \t]*")
PLACEHOLDER = re.compile(placeholders.ANGLED + r"|\$?\{\{ *(?:secrets|env|vars|inputs|github)\.[^{}\n]*\}\}")
EXPANSION = re.compile(
    r"\$\{[^{}\n]+\}|[$<]\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|`[^`]*`|\$[A-Za-z_]\w*|\$[\d$@*?!#]"
)
TEXT = {"": re.compile(r"""[^\s'"\\$`;&|()<>]+|[^ \t\n;&|()<>]"""), '"': re.compile(r'[^"\\$`<]+|[^"]')}
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
SECRET = re.compile(r"(?:pass|pw|secret|token|key|hash|auth)[^\s=]*=\S*[^\s=\"/:-]$", re.IGNORECASE)
C_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


@dataclass
class Command:
    words: list[Word] = field(default_factory=list)
    output: str = ""  # the file that it is redirected to
    heredoc: Excerpt | None = None
    piped_from: "Command | None" = None
    problems: list[Problem] = field(default_factory=list)


class Shell:
    def __init__(self, draft: Draft, script: Excerpt) -> None:
        self.draft, self.script, self.text = draft, script, script.text
        self.at = 0
        self.variables: dict[str, Word] = {}
        self.command = Command()

    def commands(self) -> Iterator[Command]:
        while self.at < len(self.text):
            self._take(LINE_START)
            yield from self._line()

    def _line(self) -> list[Command]:
        self.command = Command()
        commands, heredocs = [self.command], []
        while self._skip_blanks():
            if operator := self._take(OPERATOR):
                self._note_variables()
                self.command = Command(piped_from=self.command if operator[0] == "|" else None)
                commands.append(self.command)
            elif heredoc := self._take(HEREDOC):
                heredocs.append((self.command, heredoc[2]))
            elif not PLACEHOLDER.match(self.text, self.at) and (redirect := self._take(REDIRECT)):
                target = "" if "&" in redirect[0] else self._word().text
                self.command.output = target if redirect[0].startswith(">") else self.command.output
            else:
                self.command.words += _split(self._word())
        self._note_variables()
        self.at += 1
        for command, marker in heredocs:
            closing = re.compile(rf"^[ \t]*{re.escape(marker)}[ \t]*$|\Z", re.MULTILINE).search(self.text, self.at)
            assert closing
            command.heredoc, self.at = (
                self.script.dedented(min(self.at, closing.start()), closing.start()),
                closing.end(),
            )
        return commands

    def _skip_blanks(self) -> bool:
        """False at the end of the line. A continuation that is evidently meant is followed, and reported."""
        while True:
            self._take(BLANKS)
            if broken := self._take(BROKEN_CONTINUATION):
                self._complain("has text after its backslash, so the command ends there", *broken.span(1), "")
                self.at += 1
            elif self.command.words and (flag := self._take(FLAG_ON_NEXT_LINE)):
                end = self.command.words[-1].end
                self._complain("does not continue, so the flags after it are lost", end, flag.end(1), " \\")
            else:
                if self.text.startswith("#", self.at):
                    self.at = line_end(self.text, self.at)
                return self.text[self.at : self.at + 1] not in ("", "\n")

    def _word(self) -> Word:
        start, pieces = self.at, []
        while not BROKEN_CONTINUATION.match(self.text, self.at):
            if self.text.startswith(("'", "$'"), self.at):
                pieces += self._single_quoted()
            elif self.text.startswith('"', self.at):
                pieces += self._double_quoted()
            elif piece := self._piece(""):
                pieces.append(piece)
            else:
                break
        if self.at == start and self.text[start : start + 1] not in ("", "\n"):
            self.at += 1
        return Word(start, self.at, tuple(pieces))

    def _single_quoted(self) -> list[Piece]:
        start = self.at
        if with_escapes := self._take(re.compile(r"(?s)\$'((?:[^'\\]|\\.)*)'")):
            text = re.sub(r"\\([ntr'\\])", lambda escape: C_ESCAPES.get(escape[1], escape[1]), with_escapes[1])
            return [Piece(text, start, self.at, "'", "escape")]
        start = self.text.index("'", start) + 1
        end = self._closing("'", start)
        pieces, self.at = [], min(end + self.text.startswith("'", end), len(self.text))
        for match in PLACEHOLDER.finditer(self.text, start, end):
            if not re.search(r"\s|</", PLACEHOLDER.sub("", self.text[start:end])):
                pieces += [Piece(self.text[start : match.start()], start, match.start(), "'"), self._guess(match, "'")]
                start = match.end()
        return [*pieces, Piece(self.text[start:end], start, end, "'")]

    def _double_quoted(self) -> list[Piece]:
        self.at += 1
        pieces, end = [Piece("", self.at, self.at, '"')], self._closing('"', self.at)
        while self.at < end and (piece := self._piece('"', end)):
            pieces.append(piece)
        self.at += self.text.startswith('"', self.at)
        return pieces

    def _closing(self, quote: str, start: int) -> int:
        inside = r"[^']*+" if quote == "'" else rf'(?>\\.|{EXPANSION.pattern}|[^"\\])*+'
        match = re.compile(inside + quote, re.DOTALL).match(self.text, start)
        # A quote that runs on over the next flag was not closed; an apostrophe in prose never is.
        if match and self.command.words[:1] and not re.search(r"\n\s*(?:--[a-z]|(?:\$ )?helm )", match[0]):
            return match.end() - 1
        if match and "\n" not in match[0]:
            return match.end() - 1
        end = start + len(self.text[start : line_end(self.text, start)].rstrip("\\").rstrip())
        self._complain(f"opens a quote ({quote}) that is not closed", end, end, quote)
        return end

    def _piece(self, quote: str, end: int | None = None) -> Piece | None:
        start = self.at
        if match := self._take(PLACEHOLDER):
            return self._guess(match, quote)
        if match := self._take(EXPANSION):
            return self._expand(match, quote)
        following = self.text[start + 1 : start + 2]
        if self.text.startswith("\\", start) and following and (not quote or following in '"\\$`\n'):
            if following == "\n" and not quote and self.text[start + 2 : start + 3] in " \t":
                return None
            self.at += 2
            return Piece(following.strip("\n"), start, self.at, quote, "escape")
        match = TEXT[quote].match(self.text, start, end or len(self.text))
        self.at = match.end() if match else start
        return Piece(match[0], start, self.at, quote) if match else None

    def _expand(self, match: re.Match[str], quote: str) -> Piece:
        source, (start, end) = match[0], match.span()
        name = re.fullmatch(r"\$\{?(\w+)(?::?[-=?][^}]*)?\}?", source)
        if name and (word := self.variables.get(name[1])):
            return Piece(word.text, start, end, quote, "guess" if word.is_guess else "variable", source)
        in_secret = SECRET.search(self.text, max(start - 100, 0), start)
        inside_text = in_secret and not source.isupper() and source[1] not in "{("
        if source[0] == "$" and (inside_text or re.match(r"\$(?:\d\w|\$|[a-z]\w*\$)", self.text[start : end + 1])):
            return Piece("", start, end, quote, "accident", source)
        return self._guess(match, quote)

    def _guess(self, match: re.Match[str], quote: str) -> Piece:
        name = match[0]
        value = self.draft.stand_in(name, self.script.place(*match.span()), placeholders.default_of(name))
        return Piece(value, *match.span(), quote, "guess" if self.draft.is_guess(name) else "variable", name)

    def _note_variables(self) -> None:
        words = self.command.words
        for word in words[1:] if words and words[0].text in ("export", "local", "readonly") else words:
            if not (name := ASSIGNMENT.match(word.text)):
                break
            self.variables[name[0][:-1]] = word.without_prefix(name.end())

    def _complain(self, what: str, start: int, end: int, mended: str) -> None:
        place = self.script.line_place(start)
        repair = Repair("Mend the line", (self.script.edit(start, end, mended),))
        self.command.problems.append(Problem("shell-syntax", f"Line {place.line} {what}.", (place,), repairs=(repair,)))

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match


def _split(word: Word) -> list[Word]:
    """A variable outside quotes can hold several words, such as flags."""
    if len(word.pieces) != 1 or (piece := word.pieces[0]).kind != "variable":
        return [word]
    return [replace(word, pieces=(replace(piece, text=text),)) for text in piece.text.split()]


def stray_offsets(command: Command) -> list[int]:
    """Odd quotes and spaces outside real quotes, and a dash that stands for two."""
    offsets = []
    for word in command.words:
        for piece in (piece for piece in word.pieces if piece.kind == "text" and not piece.quote):
            for match in stray.ANY.finditer(piece.text):
                at = piece.start + match.start()
                around = piece.text[max(match.start() - 1, 0) : match.end() + 1].replace(match[0], "")
                is_apostrophe = match[0] in stray.SINGLE_QUOTES and len(around) == 2 and around.isalpha()
                if not is_apostrophe and (match[0] not in stray.DASHES or at == word.start):
                    offsets.append(at)
    return offsets
