"""A template as lines of YAML: where an entry ends, and its text at another indentation."""

from dataclasses import dataclass

from playground.common.text import apply_edits
from playground.render.templates.parser import OPENERS, Command, Token
from playground.render.templates.reads import Template
from playground.report import Edit


@dataclass(frozen=True)
class SourceLine:
    """With its line break. An action that spans several lines makes one of them all."""

    start: int
    text: str
    actions: tuple[Token, ...]

    @property
    def column(self) -> int:
        return len(self.text) - len(self.text.lstrip(" "))

    @property
    def leading_action(self) -> Token | None:
        """The first action that prints, if no text comes before it."""
        first = next((action for action in self.actions if action.prints), None)
        return first if first and not self._text_up_to(first.start) else None

    @property
    def margin(self) -> int | None:
        """The indentation of what it writes; None if it writes nothing."""
        if action := self.leading_action:
            call = indent_call(action)
            if not call:
                return self.column
            return int(call.texts[1]) + (0 if action.trims_left or call.function == "nindent" else self.column)
        text = self._text_up_to(self.start + len(self.text))
        return self.column if text and not text.startswith("#") else None

    @property
    def nesting(self) -> int:
        """How many more template blocks it opens than it closes."""
        return sum((action.kind in OPENERS) - (action.kind == "end") for action in self.actions)

    def shifted(self, delta: int) -> str:
        edits = [
            Edit("", at, at + len(call.texts[1]), str(max(int(call.texts[1]) + delta, 0)))
            for action in self.actions
            if action.prints and (call := indent_call(action))
            for at in [action.body_start - self.start + call.operands[1].start]
        ]
        text, action = apply_edits(self.text, edits), self.leading_action
        # The spaces before such an action are printed too, on top of its own.
        if not text.strip() or (action and indent_call(action) and not action.trims_left):
            return text
        return " " * max(self.column + delta, 0) + text.lstrip(" ")

    def _text_up_to(self, end: int) -> str:
        cuts = (
            Edit("", each.start - self.start, each.end - self.start, "") for each in self.actions if each.end <= end
        )
        return apply_edits(self.text[: end - self.start], cuts).strip()


@dataclass(frozen=True)
class Block:
    """Whole lines of one template."""

    file: str
    lines: list[SourceLine]  # all of the template's
    span: range

    @property
    def start(self) -> int:
        return self.lines[self.span[0]].start

    @property
    def end(self) -> int:
        last = self.lines[self.span[-1]]
        return last.start + len(last.text)

    @property
    def head(self) -> SourceLine:
        """The first line that writes something."""
        own = self.lines[self.span.start : self.span.stop]
        return next((line for line in own if line.margin is not None), own[0])

    def shifted(self, delta: int) -> str:
        text = "".join(self.lines[index].shifted(delta) for index in self.span)
        return text if text.endswith("\n") else text + "\n"

    def with_own_conditions(self) -> "Block":
        """With each `if` or `with` that holds nothing else."""
        first, stop = self.span.start, self.span.stop
        while first and stop < len(self.lines):
            above, below = self.lines[first - 1], self.lines[stop]
            opens = [action.kind for action in above.actions] in (["if"], ["with"])
            if not (opens and below.nesting == -1 and above.margin is None and below.margin is None):
                break
            first, stop = first - 1, stop + 1
        return Block(self.file, self.lines, range(first, stop))


def indent_call(token: Token) -> Command | None:
    """Its `indent` or `nindent` by a fixed number."""
    return next((each for each in token.calls("indent", "nindent") if "".join(each.texts[1:2]).isdecimal()), None)


def entry_at(file: str, template: Template, offset: int) -> Block:
    """The line at this offset, with all that YAML nests in it and every template block that those lines open."""
    lines = source_lines(template)
    first = max(index for index, line in enumerate(lines) if line.start <= offset)
    head = lines[first]
    is_bare_key = head.text.rstrip().endswith(":") and not head.text.lstrip().startswith("-")
    last, depth, is_open = first, head.nesting, head.nesting > 0
    for index, line in enumerate(lines[first + 1 :], first + 1):
        depth += line.nesting
        if depth < 0 or (not depth and any(action.kind == "else" for action in line.actions)):
            break
        if line.margin is not None:
            may_be_item = is_bare_key and (line.leading_action or line.text.lstrip().startswith("- "))
            if line.margin < (head.margin or 0) + (0 if may_be_item else 1):
                break
            is_open = True
        if is_open and not depth:
            last, is_open = index, False
    return Block(file, lines, range(first, last + 1))


def source_lines(template: Template) -> list[SourceLine]:
    text, lines, start = template.text, [], 0
    waiting = [use.token for use in reversed(template.uses) if use.token.kind != "text"]
    while start < len(text):
        end, actions = text.find("\n", start) + 1 or len(text), []
        while waiting and waiting[-1].start < end:
            actions.append(waiting.pop())
            end = max(end, text.find("\n", actions[-1].end) + 1 or len(text))
        lines.append(SourceLine(start, text[start:end], tuple(actions)))
        start = end
    return lines
