"""The flags of `helm install`, `upgrade` and `template`."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from playground.common.names import nearest_names
from playground.inputs.command.words import Piece, Word, spelt
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.release import Problem, Repair

SHORT = {"-f": "--values", "-n": "--namespace", "-i": "--install", "-g": "--generate-name", "-o": "--output"}
SHORT |= {"-l": "--labels", "-a": "--api-versions", "-s": "--show-only", "-h": "--help"}
WITH_VALUE = """
    api-versions burst-limit ca-file cert-file color colour content-cache description history-max key-file keyring
    kube-apiserver kube-as-group kube-as-user kube-ca-file kube-context kube-tls-server-name kube-token kube-version
    kubeconfig labels name name-template namespace output output-dir password post-renderer post-renderer-args qps
    registry-config repo repository-cache repository-config set set-file set-json set-literal set-string show-only
    timeout username values version
"""
SWITCHES = """
    atomic cleanup-on-fail create-namespace debug dependency-update devel disable-openapi-validation dry-run enable-dns
    force force-conflicts force-replace force-update generate-name help hide-notes hide-secret include-crds
    insecure-skip-tls-verify install is-upgrade kube-insecure-skip-tls-verify no-hooks pass-credentials plain-http
    recreate-pods release-name render-subchart-notes replace reset-then-reuse-values reset-values reuse-values
    rollback-on-failure server-side skip-crds skip-schema-validation skip-tests take-ownership validate verify wait
    wait-for-jobs
"""
TAKES_VALUE = {f"--{name}": True for name in WITH_VALUE.split()} | {f"--{name}": False for name in SWITCHES.split()}


@dataclass(frozen=True)
class Flag:
    name: str  # the long form
    word: Word
    value: Word | None
    previous_end: int  # of the word before it

    @property
    def text(self) -> str:
        return self.value.text if self.value else ""

    @property
    def end(self) -> int:
        return (self.value or self.word).end


@dataclass
class Arguments:
    script: Excerpt
    words: list[Word]
    flags: list[Flag] = field(default_factory=list)
    positional: list[Word] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def __post_init__(self) -> None:
        following = iter(zip(self.words, self.words[1:], strict=False))
        for previous, word in following:
            if word.text.startswith("-") and len(word.text) > 1:
                self._flag(word, previous.end, following)
            else:
                self.positional.append(word)

    def last(self, name: str) -> Flag | None:
        return next((flag for flag in reversed(self.flags) if flag.name == name), None)

    def text(self, name: str) -> str:
        return flag.text if (flag := self.last(name)) else ""

    def is_on(self, name: str) -> bool:
        return bool(self.last(name)) and self.text(name) != "false"

    def note_surplus(self, expected: int) -> None:
        """A space inside a flag's value makes a word that Helm takes for an argument."""
        for word in self.positional[::-1]:
            if len(self.positional) > expected and word.is_guess:  # it may well hold flags
                self.positional.remove(word)
        if len(self.positional) <= expected:
            return
        surplus = self.positional[expected]
        owner = next((flag for flag in reversed(self.flags) if flag.end <= surplus.start), None)
        repairs: list[Repair] = []
        if owner and owner.value:
            after = self.words[self.words.index(surplus) :]
            run = after[: next((i for i, word in enumerate(after) if word not in self.positional), len(after))]
            repairs = list(self._rejoinings(owner, owner.value, run))
        message = f"Helm takes `{surplus.text}` for an argument, and has enough of them."
        words = f"expected at most two arguments, unexpected arguments: {surplus.text}"
        self._complain(surplus, message, words, *repairs)

    def _rejoinings(self, flag: Flag, value: Word, run: list[Word]) -> Iterator[Repair]:
        edit, words = self.script.edit, [value, *run]
        settings = all(word.text.find("=") > 0 for word in words) and not value.text.endswith(",")
        if flag.name == "--values" or settings:
            yield Repair("Give each its own flag", tuple(edit(w.start, w.start, f"{flag.word.text} ") for w in run))
            return
        pieces = list(value.pieces)
        for before, word in zip(words, run, strict=False):
            next_setting = before.text.endswith(",") and "=" in word.text
            tight = next_setting or before.text.endswith("=") or word.text.startswith("=")
            pieces += [*([] if tight else [Piece(" ", 0, 0)]), *word.pieces]
        yield Repair("Make it one word", (edit(value.start, run[-1].end, spelt(pieces)),))

    def _flag(self, word: Word, previous_end: int, following: Iterator[tuple[Word, Word]]) -> None:
        written, equals, _ = word.text.partition("=")
        if written[:2] in ("-f", "-n") and len(written) > 2 and f"-{written}" not in TAKES_VALUE:
            written, equals = written[:2], ""
        name = SHORT.get(written, written)
        if name not in TAKES_VALUE:
            close = nearest_names(written, TAKES_VALUE)[:1]
            repairs = [
                Repair(f"Write {n}", (self.script.edit(word.start, word.start + len(written), n),)) for n in close
            ]
            self._complain(word, f"Helm has no flag {written}.", f"unknown flag: {written}", *repairs)
            name = close[0] if close else name
        value = word.without_prefix(len(written + equals)) if word.text != written else None
        if TAKES_VALUE.get(name) and not value and not (value := next(following, (None, None))[1]):
            self._complain(word, f"{written} has no value.", f"flag needs an argument: {written}")
            return
        self.flags.append(Flag(name, word, value, previous_end))

    def _complain(self, word: Word, message: str, words: str, *repairs: Repair) -> None:
        places = (self.script.place(word.start, word.end),)
        self.problems.append(
            Problem("shell-syntax", message, places, tool_message=words, modelled=True, repairs=repairs)
        )
