"""All that a template could read or change. Unlike `reads`, which is a guide, this says everything when in doubt."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from playground.render.templates.parser import Command, Token, tokens
from playground.render.templates.reads import Pattern, Use

CHAIN = re.compile(r"\.Values\b((?:\.\w+)*)")
INDEXED = re.compile(r"""(?<![\w$.])(?:index|get) +\$?\w*\.Values((?:\.\w+)*)((?: +"[^"\\]*")+)""")
ALIAS = re.compile(r"(\$\w+) *:= *(\S+)")
METHODS = ("AsMap", "Encode", "PathValue", "Table", "YAML")  # of Helm's type for values
CALLS = ("include", "template", "tpl")
MERGES = ("merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite")
WRITES = ("set", "unset", *MERGES)
REWRITES = re.compile(r"replace|(?:mustR|r)egexReplace\w+|b(?:32|64)dec|decryptAES")
# In a text that `tpl` may get: half an action, or one with a gap for `printf` to fill.
UNFINISHED = re.compile(r"\{\{(?![^%]*?\}\})|\{$")
SHARED = re.compile(r"\.Subcharts\b|\.(?:Release|Template|Capabilities)\b(?!\.)")  # as a whole, so it can be changed
OBJECT = re.compile(r"""[."`](Files|Subcharts)\b""")
EVERYTHING: Pattern = ()


@dataclass
class Access:
    """Of one file or named template, without those that it calls."""

    chains: set[Pattern] = field(default_factory=set)  # the fields after each `.Values`; all inside them is in reach
    calls: set[str] = field(default_factory=set)  # a name, a file within its chart, or "" if it is worked out
    functions: set[str] = field(default_factory=set)
    has_context: bool = False  # it does more with its context than to take a field or to pass it on
    objects: set[str] = field(default_factory=set)  # `Files` and `Subcharts`, if it names them
    makes_actions: bool = False  # it may build a template that is written nowhere
    prints_braces: bool = False  # as `{{ "{{" }}` does, so its output may be such a template
    writes: bool = False  # to a map
    merges: bool = False  # into a new map, which takes the inner maps of its first source along and changes those

    @property
    def has_files(self) -> bool:
        return self.has_context or "Files" in self.objects


def access_of(uses: Iterable[Use]) -> Access:
    access, variables, seen = Access(), ["$"], set()
    for use in uses:
        is_rebound = use.token.kind != "else" and any(guard.token.kind in ("with", "range") for guard in use.branches)
        contexts = (*variables, *([] if is_rebound else ["."]))
        if use.token.kind == "assign" and (alias := ALIAS.fullmatch(use.token.body)) and alias[2] in contexts:
            variables.append(alias[1])
        elif (key := (use.token.kind, use.token.body, contexts)) not in seen:
            seen.add(key)
            _add(access, use.token, contexts)
    return access


def access_of_texts(texts: Iterable[str]) -> Access:
    """Of texts that `tpl` may be given."""
    access = Access()
    for text in texts:
        _add_text(access, text)
    return access


def _add_text(access: Access, text: str) -> None:
    for token in tokens("", text):
        if token.words:
            _add(access, token, ("$", "."))


def _add(access: Access, token: Token, contexts: tuple[str, ...]) -> None:
    if token.kind == "comment":
        return
    if ".Values" in token.body:  # in a text too, since one template may print another
        for fields, keys in [
            *INDEXED.findall(token.body),
            *((each, "") for each in CHAIN.findall(INDEXED.sub("", token.body))),
        ]:
            steps = [*fields.split(".")[1:], *keys.split('"')[1::2]]
            access.chains.add(tuple(takewhile(lambda step: step not in METHODS, steps)))
    for word in token.words:
        if word[0].isalpha():
            access.functions.add(word)
        elif word[0] in '"`' and "{{" in word:
            _add_text(access, word[1:-1].replace('\\"', '"'))
    is_unfinished = any(word[0] in '"`' and UNFINISHED.search(word[1:-1]) for word in token.words)
    if token.kind == "print" and len(token.words) == 1:
        access.prints_braces |= is_unfinished
    else:
        access.makes_actions |= is_unfinished
    access.has_context |= any(SHARED.search(word) for word in token.words if word[0] in ".$")
    access.objects.update(OBJECT.findall(token.body))
    is_plain = {*contexts, *CALLS, *WRITES, "block"}.isdisjoint(token.words)
    for command in () if is_plain and not any(map(REWRITES.fullmatch, token.words)) else token.commands:
        access.makes_actions |= _rewrites_text(command)
        access.calls.update(_called(command))
        own = command.texts[:-1] if command.function in CALLS else command.texts
        access.has_context |= any(each in contexts for each in own)
        is_fresh = command.function in MERGES and command.texts[1:2] in (["dict"], ["(dict)"])
        access.merges |= is_fresh
        access.writes |= command.function in WRITES and not is_fresh
    if access.has_context:
        access.chains.add(EVERYTHING)


def _rewrites_text(command: Command) -> bool:
    """It decodes, or puts in more than punctuation."""
    if not REWRITES.fullmatch(command.function):
        return False
    replacement = command.texts[2:3] if command.function == "replace" else command.texts[3:4]
    return not (replacement and re.fullmatch(r'"[-_,/ ]*"', replacement[0]))


def _called(command: Command) -> Iterator[str]:
    if command.function in ("include", "template", "block") and command.texts[1:]:
        is_literal = command.texts[1][0] in '"`'
        file = re.fullmatch(r"""\(\s*print \$?\.Template\.BasePath "(/[^"]+)"\s*\)""", command.texts[1])
        yield command.texts[1][1:-1] if is_literal else f"templates{file[1]}" if file else ""
