"""`${NAME}` and its string functions, as Flux's envsubst reads them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase

from playground.common import limits

START = re.compile(r"\$[${]")
HEAD = re.compile(r"\$\{(?:#(\w+)(?=\})|(\w+)(:[-=?+]|=|:|,,?|\^\^?|/[/#%]?|##?|%%?|(?=\})))")
DEFAULTS = (":-", ":=", ":?", ":+", "=")  # Flux takes them all for `:-`
LENGTH, ESCAPE = "length", "$$"
Lookup = Callable[[str], str]


class BadSubstitution(Exception):
    def __init__(self, problem: str, start: int) -> None:
        super().__init__(problem)
        self.start = start


@dataclass(frozen=True)
class Expression:
    start: int
    end: int
    name: str  # empty for `$$`
    operator: str = ""
    arguments: tuple["str | Expression", ...] = ()

    @property
    def has_default(self) -> bool:
        return self.operator in DEFAULTS

    def names(self) -> Iterator[str]:
        yield from filter(None, [self.name])
        yield from (name for each in self.arguments if isinstance(each, Expression) for name in each.names())

    def evaluate(self, lookup: Lookup) -> str:
        if not self.name:
            return "$"
        arguments = [each if isinstance(each, str) else each.evaluate(lookup) for each in self.arguments]
        result = _apply(self.operator, lookup(self.name), arguments)
        limits.PASTE_BYTES.enforce(len(result))
        return result


def expressions(text: str, skip_bad: bool = False) -> Iterator[Expression]:
    position = 0
    while match := START.search(text, position):
        try:
            found = Expression(*match.span(), "") if match[0] == ESCAPE else _parse(text, match.start())
        except BadSubstitution:
            if not skip_bad:
                raise
            position = match.end()
        else:
            yield found
            position = found.end


def substitute(text: str, value_of: Callable[[Expression], str], skip_bad: bool = False) -> str:
    pieces, position, size = [], 0, 0
    for expression in expressions(text, skip_bad):
        pieces += [text[position : expression.start], value_of(expression)]
        position, size = expression.end, size + len(pieces[-1])
        limits.PASTE_BYTES.enforce(size)
    return "".join([*pieces, text[position:]])


def _parse(text: str, start: int) -> Expression:
    if not (head := HEAD.match(text, start)):
        is_named = re.compile(r"\$\{#?\w").match(text, start)
        raise BadSubstitution("missing closing brace" if is_named else "unable to parse variable name", start)
    operator, at = LENGTH if head[1] else head[3], head.end()
    arguments: list[str | Expression] = []

    def argument(stops: str, unescape: bool = False) -> None:
        nonlocal at
        if text.startswith("${", at):
            arguments.append(inner := _parse(text, at))
            at = inner.end
            return
        escapes = r"\$\$|\\[/\\]|" if unescape else ""
        if not (word := re.compile(rf"(?>{escapes}(?!\$\{{)[^{stops}])++").match(text, at)):
            raise BadSubstitution("unable to parse substitution within function", start)
        arguments.append(re.sub(r"\$(\$)|\\([/\\])", r"\1\2", word[0]) if unescape else word[0])
        at = word.end()

    if operator in DEFAULTS:
        while not text.startswith("}", at):
            argument("}")
    elif operator == ":":
        argument(":}")
        if text.startswith(":", at):
            at += 1
            argument("}")
    elif operator.startswith("/"):
        argument("/", unescape=True)
        if not (slashes := re.compile("/+").match(text, at)):
            raise BadSubstitution("bad substitution", start)
        if not text.startswith("}", at := slashes.end()):
            argument("}", unescape=True)
    elif operator[:1] in ("#", "%"):
        argument("}")
    if not text.startswith("}", at):
        raise BadSubstitution("bad substitution", start)
    return Expression(start, at + 1, head[1] or head[2], operator, tuple(arguments))


def _apply(operator: str, value: str, arguments: list[str]) -> str:
    match operator, arguments:
        case "length", _:
            return str(len(value.encode()))
        case (("," | ",," | "^" | "^^"), _):
            count = len(value) if len(operator) == 2 else 1
            return (value[:count].lower() if "," in operator else value[:count].upper()) + value[count:]
        case ":", _:
            return _substring(value, arguments)
        case (("/" | "//"), [old, *new]):
            limits.PASTE_BYTES.enforce(value.count(old) * len("".join(new)))
            return value.replace(old, "".join(new), 1 if operator == "/" else -1)
        case "/#", [old, new] if value.startswith(old):
            return new + value.removeprefix(old)
        case "/%", [old, new] if value.endswith(old):
            return value.removesuffix(old) + new
        case (("#" | "##"), [pattern]):
            return _trimmed(value, pattern, len(operator) == 2)
        case (("%" | "%%"), [pattern]):
            return _trimmed(value[::-1], pattern[::-1], len(operator) == 2)[::-1]
    return value or ("".join(arguments) if operator in DEFAULTS else "")


def _substring(value: str, arguments: list[str]) -> str:
    if not all(re.fullmatch(r"[-+]?[0-9]{1,18}", each) for each in arguments):
        return value
    offset, *length = map(int, arguments)
    rest = value.encode()[offset:]
    return (rest[: max(length[0], 0)] if length else rest).decode(errors="replace")


def _trimmed(value: str, pattern: str, is_longest: bool) -> str:
    lengths = range(1, len(value) + 1)
    matching = (each for each in (reversed(lengths) if is_longest else lengths) if fnmatchcase(value[:each], pattern))
    return value[next(matching, 0) :]
