"""What a message of Helm's or the API server's says, as data. Rules ask for these, and match no message themselves."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from playground.common.values import KeyPath

Format = Literal["quantity", "absolute-path", "cidr", "ip", "pattern", "name", "base64", "duration", "schedule"]


class Complaint:
    """One thing that a message says. A message may say several."""


@dataclass(frozen=True)
class AboutType(Complaint):
    """It names a type, so another type or shape of value could meet it."""


@dataclass(frozen=True)
class NilPointer(Complaint):
    field: str


@dataclass(frozen=True)
class WrongArgument(Complaint):
    """A template function was given one Go type, and takes another."""

    expected: str
    got: str


@dataclass(frozen=True)
class ArgumentCount(Complaint):
    function: str
    wanted: int
    given: int


@dataclass(frozen=True)
class NotAFunction(Complaint):
    """A value is followed by arguments."""


@dataclass(frozen=True)
class FailedInTpl(Complaint):
    """The template that failed was a value, evaluated by `tpl`."""


@dataclass(frozen=True)
class UndefinedTemplate(Complaint):
    name: str


@dataclass(frozen=True)
class UndefinedFunction(Complaint):
    name: str


@dataclass(frozen=True)
class UnclosedBlock(Complaint):
    """A template ends inside an `if`, `with`, `range` or `define`."""


@dataclass(frozen=True)
class HyphenInField(Complaint):
    """A template reads `.a-b`, which Go does not parse."""


@dataclass(frozen=True)
class KeyMoved(Complaint):
    """The chart says that a key is outdated. The old and new keys are among these."""

    paths: tuple[KeyPath, ...]


@dataclass(frozen=True)
class AdditionalProperty(Complaint):
    """The chart's schema does not allow the key."""


@dataclass(frozen=True)
class BadReleaseName(Complaint):
    """Helm does not allow the release's name."""


@dataclass(frozen=True)
class ChartMetadata(Complaint):
    """It names a key of Chart.yaml."""

    key: str


@dataclass(frozen=True)
class Required(Complaint):
    """A field is missing."""


@dataclass(frozen=True)
class NotFound(Complaint):
    """One part of an object names another that is not there."""

    name: str


@dataclass(frozen=True)
class InvalidValue(Complaint):
    """The API server's words from the refused value on."""

    rest: str


@dataclass(frozen=True)
class NotAChoice(Complaint):
    choices: tuple[str, ...]


@dataclass(frozen=True)
class BadFormat(Complaint):
    expected: Format


@dataclass(frozen=True)
class MustBeEmpty(Complaint):
    """A toleration has a value, which its operator does not allow."""


@dataclass(frozen=True)
class OutOfOrder(Complaint):
    """One value must not exceed another."""


@dataclass(frozen=True)
class DependsOnField(Complaint):
    """A field is allowed only when, or only unless, a neighbour has this value."""

    name: str
    value: str
    is_required: bool


FORMATS: dict[Format, str] = {
    "quantity": "quantit|fractional byte",
    "absolute-path": "must be an absolute path",
    "cidr": "CIDR",
    "ip": "valid IP",
    "pattern": "should match|match pattern",
    "name": r"lower ?case|alpha-numeric characters \(a-z",
    "base64": "base64",
    "duration": r"\bduration\b",
    "schedule": r"exactly 5 fields|\bschedule\b",
}
METADATA_KEYS = ("kubeVersion", "dependencies", "apiVersion", "version", "type", "name")
DOTTED = re.compile(r"[A-Za-z][\w-]*(?:\.[A-Za-z][\w-]*)*")
MOVED = r"(?i)renamed|moved|instead|replace[ds]|deprecated|no longer|changed? to|is now|are now|in favou?r|superseded"
READERS: dict[str, Callable[[re.Match[str]], Complaint]] = {
    r"(?i)\b(?:types?|list|map|array|string|object|number|integer|boolean|iterate|interface conversion)\b": lambda _: (
        AboutType()
    ),
    r"nil pointer evaluating .*\.(\w+)": lambda match: NilPointer(match[1]),
    r"expected ([^;\n]+); got (\S+)": lambda match: WrongArgument(match[1], match[2]),
    "incompatible types": lambda _: WrongArgument("int", "float64"),
    r'(?:no template|template) "([^"]+)" (?:associated|not defined)': lambda match: UndefinedTemplate(match[1]),
    r'function "(\w+)" not defined': lambda match: UndefinedFunction(match[1]),
    r"wrong number of args for (\w+): want (?:at least )?(\d+) got (\d+)": lambda match: ArgumentCount(
        match[1], int(match[2]), int(match[3])
    ),
    "is not a method but has arguments|can't give argument to non-function": lambda _: NotAFunction(),
    "unexpected EOF": lambda _: UnclosedBlock(),
    r"bad character U\+002D": lambda _: HyphenInField(),
    MOVED: lambda match: KeyMoved(key_paths(match.string)),
    "[Aa]dditional propert": lambda _: AdditionalProperty(),
    "release name": lambda _: BadReleaseName(),
    "Required value": lambda _: Required(),
    r'Not found: "([^"]+)"': lambda match: NotFound(match[1]),
    r"(?s)Invalid value(.*)": lambda match: InvalidValue(match[1]),
    r"(?s)(?:supported values|one of(?: the following)?|must be|valid values(?: are)?):? (.*)": lambda match: (
        NotAChoice(_quoted(match[1]))
    ),
    "value must be empty": lambda _: MustBeEmpty(),
    " than ": lambda _: OutOfOrder(),
    r"may (only|not) be \w+ when (?:\w+ )?`(\w+)` is '(\w+)'": lambda match: DependsOnField(
        match[2], match[3], match[1] == "only"
    ),
}


def parse(reason: str, whole: str) -> Iterator[Complaint]:
    """`reason` is the part of the tool's `whole` message that is about one fault."""
    for pattern, read in READERS.items():
        if match := re.search(pattern, reason):
            yield read(match)
    yield from (BadFormat(name) for name, pattern in FORMATS.items() if re.search(pattern, reason))
    yield from (ChartMetadata(key) for key in METADATA_KEYS if key in reason)
    if "error calling tpl" in whole:
        yield FailedInTpl()


def key_paths(message: str) -> tuple[KeyPath, ...]:
    return tuple(tuple(word.removeprefix("Values.").split(".")) for word in DOTTED.findall(message))


def _quoted(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(re.findall(r"""["']([^"'\s]+)["']""", text)))
