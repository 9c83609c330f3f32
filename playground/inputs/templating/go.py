"""Go templates, run by a real program. Marks in a copy of each tell which token printed which text."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from playground.common import limits
from playground.common.caches import Cache, fingerprint
from playground.common.helm_values import as_json
from playground.common.values import KeyPath
from playground.inputs.editing.excerpt import swapped
from playground.inputs.templating.variables import Piece, Variables
from playground.render.templates.parser import OPENERS, Token, tokens

T = TypeVar("T")
R = TypeVar("R")
MARK = re.compile("\ue000(\\d+)\ue001")
FIELDS = re.compile(r"\$?(?:\.[A-Za-z_]\w*)+")


@dataclass(frozen=True)
class Job:
    source: str
    context: str


class TemplateFailure(Exception):
    """The program's words about one job, or about all of them if it names none."""

    def __init__(self, message: str, index: int | None = None) -> None:
        super().__init__(message)
        self.index = index


class _Pending(Exception):
    """A job has yet to run."""


@dataclass(frozen=True)
class _Outcome:
    text: str
    has_failed: bool = False


_outcomes: Cache[_Outcome] = Cache(32 * limits.MIB, weigh=lambda outcome: 2 * len(outcome.text))


class Batch:
    """Starting a program costs more than many templates do. So work stops at each job that has not run, goes on
    with whatever does not depend on it, and starts again once all such jobs have run in one process."""

    def __init__(self, run: Callable[[Sequence[Job]], list[str]]) -> None:
        self._run = run
        self._done: dict[Job, _Outcome] = {}
        self._waiting: dict[Job, None] = {}

    def output(self, job: Job) -> str:
        if job not in self._done:
            self._done[job] = _outcomes.get(self._key(job), lambda: self._wait_for(job))
        if self._done[job].has_failed:
            raise TemplateFailure(self._done[job].text)
        return self._done[job].text

    def finish(self, work: Callable[[], R]) -> R:
        for _ in range(limits.RENDERS_PER_CHECK.value):
            try:
                return work()
            except _Pending:
                self._run_waiting()
        raise limits.RENDERS_PER_CHECK.exceeded()

    def _key(self, job: Job) -> bytes:
        return fingerprint(self._run.__module__, job)

    def _wait_for(self, job: Job) -> _Outcome:
        self._waiting[job] = None
        raise _Pending

    def _run_waiting(self) -> None:
        jobs, self._waiting = list(self._waiting), {}
        try:
            outcomes = dict(zip(jobs, map(_Outcome, self._run(jobs)), strict=True))
        except TemplateFailure as failure:
            blamed = jobs if failure.index is None else jobs[failure.index : failure.index + 1] or jobs
            outcomes = dict.fromkeys(blamed, _Outcome(str(failure), has_failed=True))
        for job, outcome in outcomes.items():
            self._done[job] = _outcomes.get(self._key(job), lambda: outcome)  # noqa: B023


def together(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Like `map`, but the jobs that the items wait for run in one batch."""
    results, is_pending = [], False
    for item in items:
        try:
            results.append(work(item))
        except _Pending:
            is_pending = True
    if is_pending:
        raise _Pending
    return results


def marked(template: str, rewrite: Callable[[Token], str]) -> str:
    """The template with a mark before each token that prints, and with each action as `rewrite` spells it."""
    parts, position = [], 0
    open_blocks: list[str] = []
    for index, token in enumerate(tokens("", template)):
        # What a named template prints may be piped on, and a mark would change it.
        is_marked = (token.prints or token.kind == "text") and not {"define", "block"} & set(open_blocks)
        # The lines that trimming took stay, in a comment, so that the program's line numbers are the template's.
        breaks = template.count("\n", position, token.start)
        parts += ["{{/*" + "\n" * breaks + "*/}}"] if breaks else []
        parts += [f"\ue000{index}\ue001"] if is_marked else []
        parts.append(token.body if token.kind == "text" else _action(token, template, rewrite))
        open_blocks = open_blocks[:-1] if token.kind == "end" else open_blocks
        open_blocks += [token.kind] if token.kind in OPENERS else []
        position = token.end
    return "".join(parts)


def _action(token: Token, template: str, rewrite: Callable[[Token], str]) -> str:
    return (
        "{{/*" + "\n" * template.count("\n", token.start, token.end) + "*/}}"
        if token.kind == "comment"
        else rewrite(token)
    )


def pieces_of(template: str, output: str, variables: Variables) -> list[Piece]:
    """Of the marked template's output."""
    written, parts = list(tokens("", template)), MARK.split(output)
    pieces = [Piece(0, len(template), parts[0], template)] if parts[0] else []
    for index, text in zip(parts[1::2], parts[2::2], strict=True):
        token = written[int(index) % len(written)]
        is_own = token.kind == "text" and text == token.body
        span = token.start, token.end
        pieces.append(Piece(*span, text) if is_own else variables.printed(template, *span, text))
    return pieces


def with_helpers(token: Token, helpers: Mapping[str, str], rewrite: Callable[[str], str] = str) -> str:
    """The action, with each call of these functions going to the named template that stands in for it."""
    swaps = []
    for command in token.calls(*helpers):
        ending = f" | include {as_json(helpers[command.function])}"
        swaps += [(command.start, command.operands[0].end, "list"), (command.end, command.end, ending)]
    body = swapped(token.body, *swaps)
    return "{{ " + Token("", token.kind, 0, 0, body, 0).with_words(rewrite) + " }}"


def references(template: str) -> list[KeyPath]:
    """The fields that a template reads by name, as far as its text shows."""
    found: list[KeyPath] = []
    for command in (command for token in tokens("", template) for command in token.commands):
        texts = command.texts
        found += [field_path(text) for text in texts if FIELDS.fullmatch(text)]
        if command.function == "index" and texts[2:] and (FIELDS.fullmatch(texts[1]) or texts[1] in (".", "$")):
            found += [(*field_path(texts[1]), *names)] if (names := literals(texts[2:])) else []
    return [path for path, after in pairwise([*sorted(set(found)), ()]) if after[: len(path)] != path]


def field_path(word: str) -> KeyPath:
    return tuple(re.findall(r"\w+", word))


def literals(words: Sequence[str]) -> list[str]:
    """The texts, if all these words are plain strings."""
    return [word[1:-1] for word in words] if all(re.fullmatch(r'"[^"\\]*"|`[^`]*`', word) for word in words) else []


def conditions(template: str) -> list[str]:
    """The actions that decide which parts are printed."""
    return [token.body for token in tokens("", template) if token.kind in ("if", "else", "with", "range")]
