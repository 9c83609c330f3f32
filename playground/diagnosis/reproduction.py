"""Whether the error that a bug report quotes came out again: the same complaint about the same thing.

Its wording shifts with the versions of Helm and Kubernetes, and its names with the release's.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from playground.evaluate import Evaluation
from playground.report import Finding, Reproduction

Steps = tuple[str, ...]

TEMPLATE = re.compile(r"(?:/charts/([\w.-]+))?/templates/([\w./-]*\w)")
KINDS = re.compile(
    r'\b([A-Z]\w+)(?:\.[a-z0-9.]+)? (?:"[^"]*" is invalid|in version ")|ValidationError\((\w+)|Kind=(\w+)'
    r'|\b(?:with|for) kind "?(\w+)|\bv\d\w*\.([A-Z]\w+)\.(?:Spec|Data|StringData|ObjectMeta):'
)
NAMES = re.compile(r'"([^"\s]+)" (?:is invalid|with kind|already exists)|for object [\w-]*/(\S+) ')
FIELDS = re.compile(
    r"Go struct field (\S+)"
    r"|(\S+?): (?:Invalid value|Required value|Forbidden|Unsupported value|Duplicate value|Not found|Too \w+)"
    r"|(\S+): (?:ReadString|read\w+: unexpected|expected \w+|field not declared|duplicate entries|Invalid type)"
    r'|ValidationError\(([^)]*)\): (?:(?:unknown|missing required) field "([^"]+)")?'
    r'|(?:unknown field|mapping key|parsing key) "([^"]+)"|"nil" in (\S+)'
    r"|(?m:^\s*- (?:at '([^']+)'|([\w.()]+)):)"
)
VALUES_READ = re.compile(r"at <[$\w]*\.Values\.([\w.]+)>")
STEP = re.compile(r"(?<![\w-])(?!v\d)[a-zA-Z_][\w-]*")
GO_TYPE = re.compile(r"^[\[(]*(?:\w+\.(?=[A-Z]))?[A-Z]\w*\.|\[(?:\d+|\w+=[^\]]*)\]|\(root\)")

WORD = re.compile(r"[a-z]{3,}")
# Said of every failure of their kind, by the deployer or around it.
BOILERPLATE = frozenset(
    WORD.findall(
        "error failed helm upgrade install installation with the and line resource module occurred execution template "
        "executing unable build kubernetes objects from release manifest server side apply for object kind "
        "invalid value"
    )
)
PARTICULAR = re.compile(r'YAML parse error on|converting YAML to JSON: yaml:|"[^"\s]*"|\S+[./]\w\S*|\(e\.g\..*?\'\)')
# Go's libraries have had several wordings for one complaint, and each way of submitting has its own.
SAME_COMPLAINTS = (
    re.compile(
        r"cannot unmarshal|readstring: expects|: unexpected character|expected \w+.*, got|invalid type|got \w+, want"
    ),
    re.compile(r"unknown field|field not declared"),
    re.compile(r"additional propert"),
    re.compile(r"missing propert|missing required field|required value|^\s*- \S+ \S+ is required$", re.MULTILINE),
)
UNPARSED = re.compile(r"convert(?:ing)? YAML to JSON", re.IGNORECASE)
LEAST_SHARED = 0.75


@dataclass(frozen=True)
class _Subject:
    """What a message is about. Each is empty where it does not say."""

    templates: frozenset[tuple[str, str]]
    kinds: frozenset[str]
    names: frozenset[str]
    fields: frozenset[Steps]

    @staticmethod
    def of(message: str) -> "_Subject":
        def groups(pattern: re.Pattern[str]) -> Iterator[str]:
            return (".".join(filter(None, match.groups())) for match in pattern.finditer(message))

        fields = (
            tuple(STEP.findall(GO_TYPE.sub("", field).lower())) for field in (*groups(FIELDS), *groups(VALUES_READ))
        )
        return _Subject(
            frozenset(TEMPLATE.findall(message)[-1:]),  # the last is the one that failed
            frozenset(groups(KINDS)),
            frozenset(groups(NAMES)),
            frozenset(filter(None, fields)),
        )


def reproduction(evaluation: Evaluation, findings: Iterable[Finding]) -> Reproduction | None:
    if not (reported := evaluation.release.reported_error):
        return None
    errors = [finding for finding in findings if finding.severity == "error"]
    if unread := evaluation.input_errors:  # what lies behind a paste that does not parse is only a guess
        errors = [
            each for each in errors if any(each.rule == p.kind or each.tool_message == p.tool_message for p in unread)
        ]
    post = "\n".join(file.text for file in evaluation.request.inputs)
    if any(is_same_error(reported, finding, evaluation.release.name, post) for finding in errors):
        return Reproduction(reported, True)
    stopped_short = unread or (evaluation.render.error and _Subject.of(reported).kinds)
    return Reproduction(reported, False, tried=not stopped_short)


def is_same_error(reported: str, finding: Finding, release: str, post: str) -> bool:
    """Both must name one object, field or template, and differ in none that both name.

    An error that is only retold may have its template named elsewhere in the post.
    """
    reported, said = reported[:5000].replace('\\"', '"'), finding.tool_message[:5000]
    theirs, ours = _Subject.of(reported), _Subject.of(said)
    # A finding covers every object with one cause, and quotes the message about the first.
    objects = [name.partition(" ")[0].partition("/") for name in finding.objects]
    kinds, names = ours.kinds | {kind for kind, _, _ in objects}, ours.names | {name for _, _, name in objects}
    agreements = [
        *([bool(theirs.templates & ours.templates)] if theirs.templates else []),
        *([bool(theirs.kinds & kinds)] if theirs.kinds and kinds else []),
        *([any(_is_named(a, b, release) for a in theirs.names for b in names)] if theirs.names and names else []),
        *([any(_overlap(a, b) for a in theirs.fields for b in ours.fields)] if theirs.fields else []),
    ]
    their_words, our_words = _words(reported), _words(said)
    if not agreements and any(f"templates/{name}" in post for _, name in ours.templates):
        return bool(their_words) and (their_words <= our_words or all(map(UNPARSED.search, (reported, said))))
    if not agreements:  # nothing but its words can tell
        return theirs == ours and bool(our_words) and our_words <= their_words
    is_alike = len(their_words & our_words) >= LEAST_SHARED * min(len(their_words), len(our_words))
    is_reworded = any(each.search(reported.lower()) and each.search(said.lower()) for each in SAME_COMPLAINTS)
    return bool(said) and all(agreements) and (is_alike or is_reworded)


def _is_named(theirs: str, ours: str, release: str) -> bool:
    """But for the release's name, which a report seldom gives, and which charts leave out if it repeats theirs."""
    parts = re.split(rf"-?\b{re.escape(release)}\b-?", ours, maxsplit=1)
    return theirs.startswith(parts[0]) and theirs.endswith(parts[-1]) if len(parts) > 1 else theirs == ours


def _overlap(one: Steps, other: Steps) -> bool:
    """Some messages leave out the start of a field's path, and some the key in a map."""
    short, long = sorted((one, other), key=len)
    return any(long[start : start + len(short)] == short for start in range(len(long)))


def _words(message: str) -> set[str]:
    return set(WORD.findall(PARTICULAR.sub(" ", message).lower())) - BOILERPLATE
