"""Which values each action of one template names, following `with`, `range` and variables.

This is only a guide to where to look. What a value really does is always learnt by rendering.
"""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

from playground.common import limits
from playground.common.caches import Cache
from playground.common.values import KeyPath
from playground.render.templates.parser import ASSIGNMENT, OPENERS, Token, tokens

ANY = "*"  # a step that stands for every key or item
MOST_MEANINGS = 8
Pattern = tuple[str, ...]
Meaning = tuple[Pattern, ...]  # the values that an expression may stand for

_templates: Cache["Template"] = Cache(24 * limits.MIB, weigh=lambda template: len(template.text) + 500)


@dataclass(frozen=True, eq=False)
class Use:
    """A token in its surroundings."""

    token: Token
    names: dict[str, Meaning]  # each expression in it, as written, that stands for a value
    guards: tuple["Use", ...]  # the `if`, `with`, `range` and `else` around it, outermost first
    define: str | None

    @property
    def reads(self) -> set[Pattern]:
        return {pattern for meaning in self.names.values() for pattern in meaning}

    @property
    def template(self) -> str:
        """The named template that it is in, or else its file."""
        return self.token.file if self.define is None else self.define

    @property
    def branches(self) -> list["Use"]:
        """The guards whose block it is in: not an `if` whose `else` it is in."""
        followed = zip_longest(self.guards, self.guards[1:])
        return [guard for guard, inner in followed if not (inner and inner.token.kind == "else")]


@dataclass(frozen=True, eq=False)
class Template:
    text: str
    uses: list[Use]

    @cached_property
    def outer_conditions(self) -> set[Use]:
        """Those outside which it prints nothing."""
        printing = (
            use for use in self.uses if use.token.prints or (use.token.kind == "text" and use.token.body.strip())
        )
        branches = [set(use.branches) for use in printing if use.define is None]
        return set.intersection(*branches) if branches else set()


@dataclass
class _Block:
    dot: Meaning = ()
    variables: dict[str, Meaning] = field(default_factory=dict)
    guards: tuple[Use, ...] = ()
    define: str | None = None


def template(file: str, content: bytes) -> Template:
    return _templates.get((file, content), lambda: _analyse(file, content.decode(errors="replace")))


def covers(pattern: KeyPath, path: KeyPath) -> bool:
    """Whether `path` is the pattern's value or lies inside it."""
    return len(pattern) <= len(path) and all(step in (ANY, own) for step, own in zip(pattern, path, strict=False))


def concrete(pattern: KeyPath, like: KeyPath) -> KeyPath | None:
    """The pattern with each wildcard filled in from the path, if they agree that far."""
    if ANY not in pattern:
        return pattern
    last = max(depth for depth, step in enumerate(pattern) if step == ANY) + 1
    return (*like[:last], *pattern[last:]) if last < len(like) and covers(pattern[:last], like) else None


def names_exactly(pattern: KeyPath, path: KeyPath) -> bool:
    return len(pattern) == len(path) and covers(pattern, path)


def _analyse(file: str, text: str) -> Template:
    uses, blocks = [], [_Block()]
    for token in tokens(file, text):
        closed = blocks.pop() if token.kind in ("else", "end") and len(blocks) > 1 else None
        outer = blocks[-1]
        guards = closed.guards if closed else outer.guards
        define = token.words[1][1:-1] if token.kind == "define" and len(token.words) > 1 else outer.define
        use = Use(token, _names(token, blocks) if token.words else {}, guards, closed.define if closed else define)
        uses.append(use)
        if token.kind in (*OPENERS, "else"):
            limits.YAML_DEPTH.enforce(len(blocks))
            blocks.append(_Block(outer.dot, {}, guards if token.kind == "define" else (*guards, use), define))
        if token.kind in (*OPENERS, "else", "assign"):
            _bind(use, blocks[-1])
    return Template(text, uses)


def _bind(use: Use, block: _Block) -> None:
    words = use.token.words[1:] if use.token.kind == "else" else use.token.words
    keyword = words[0] if words else ""
    whole = tuple(sorted(use.reads))[:MOST_MEANINGS]
    meaning = tuple((*pattern, ANY) for pattern in whole) if keyword == "range" else whole
    if keyword in ("with", "range", "define"):
        block.dot = meaning
    # The first of a loop's two variables is a key, which tells nothing of what its entry holds.
    block.variables |= zip(reversed(_assigned(words)), (meaning, whole), strict=False)


def _assigned(words: list[str]) -> list[str]:
    rest = " ".join(word for word in words[:6] if word not in (*OPENERS, "else"))
    match = ASSIGNMENT.match(rest)
    return [word for word in match[0].split() if word.startswith("$")] if match else []


def _names(token: Token, blocks: list[_Block]) -> dict[str, Meaning]:
    words = token.words
    names: dict[str, Meaning] = {}
    skip = next((index for index, word in enumerate(words) if word in (":=", "=")), -1)
    last = ""  # the expression that a following `.field` or `index` key extends
    indexing = False
    for index, word in enumerate(words[skip + 1 :], skip + 1):
        previous = words[index - 1] if index else ""
        if word[0] == "." and previous == ")" and last and f"){word}" in token.body:
            last = _extend(names, last, f"({last}){word}", tuple(word[1:].split(".")))
        elif indexing and word not in ("|", ")", "(") and last:
            step = word[1:-1] if word[0] in '"`' else ANY
            last = _extend(names, last, f"{last} {word}", (step,))
            if word[0] in ".$" and "." in word[1:]:  # a value that picks the entry is read too
                names[word] = _meaning(word, blocks)
        elif word[0] in ".$":
            names[last := word] = _meaning(word, blocks)
            indexing = previous in ("index", "get", "hasKey")
        else:
            indexing = False
    return {name: kept for name, meaning in names.items() if (kept := tuple(filter(None, meaning)))} | _aliases(names)


def _aliases(names: dict[str, Meaning]) -> dict[str, Meaning]:
    """`.Values` as a whole is kept only where it is all that an action names, as in `$v := .Values`."""
    return names if list(names.values()) == [((),)] else {}


def _extend(names: dict[str, Meaning], old: str, new: str, steps: Pattern) -> str:
    names[new] = tuple((*pattern, *steps) for pattern in names.pop(old, ()))
    return new


def _meaning(word: str, blocks: list[_Block]) -> Meaning:
    head, *fields = word.rstrip(".").split(".")
    if "Values" in fields:
        return (tuple(step for step in fields[fields.index("Values") + 1 :] if step != "AsMap"),)
    if not head:
        base = blocks[-1].dot
    else:
        base = next((block.variables[head] for block in reversed(blocks) if head in block.variables), ())
    return tuple((*pattern, *fields) for pattern in base)
