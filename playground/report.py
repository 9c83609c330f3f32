"""What a check says, as plain data. The page, JSON, the terminal and Markdown only format it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, get_args

from playground.verdict import Coverage, Status, Verdict, verdict_of

Severity = Literal["error", "warning", "info"]
Stage = Literal["reading", "fetching", "rendering", "verdict", "fixes"]
Role = Literal["input", "default", "template", "rendered"]
Culprit = Literal["input", "chart", "deployer", "kubernetes", "repository", "playground"]
Noise = Literal["", "version", "checksum", "random"]

CHART_PREFIX = "chart/"
RENDERED_PREFIX = "rendered/"
REMOTE_PREFIX = "remote:"


@dataclass(frozen=True)
class Place:
    """Lines and columns count from 1, in characters; `end_column` is the first one after the place.

    `file` is an input's name, `chart/` and a path, `rendered/` and an object's name, or `remote:` and an address.
    """

    file: str
    line: int
    end_line: int
    column: int = 1
    end_column: int = 1
    role: Role = "input"
    label: str = ""
    snippet: str = ""  # the place's first few lines, whole


@dataclass(frozen=True)
class Edit:
    """Offsets count the characters (code points) of the text as it was sent."""

    file: str
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class DiffLine:
    kind: Literal["same", "added", "removed"]
    text: str
    before: int | None = None  # an unchanged line has none where the other side lays it out differently
    after: int | None = None
    changed: tuple[tuple[int, int], ...] = ()  # character ranges that differ from the line's counterpart
    noise: Noise = ""
    secret: tuple[tuple[int, int], ...] = ()  # character ranges that hold a Secret's data


@dataclass(frozen=True)
class Hunk:
    lines: tuple[DiffLine, ...]


@dataclass(frozen=True)
class ObjectDiff:
    object: str
    change: Literal["added", "removed", "changed"]
    hunks: tuple[Hunk, ...]
    template: str = ""
    added: int = 0
    removed: int = 0
    noise: int = 0  # changed lines that are noise; not counted in `added` or `removed`
    release: str = ""  # in a report on several


@dataclass(frozen=True)
class Fix:
    """Edits that were applied and evaluated again: the finding went away and the user's value stands."""

    title: str
    edits: tuple[Edit, ...]
    target: Literal["input", "chart"] = "input"
    patch: str = ""  # the edits as a git diff; a chart's paths are relative to the chart's folder
    effects: tuple[ObjectDiff, ...] = ()  # everything that the fix changes in the manifests
    uncovers: tuple[str, ...] = ()  # findings that were hidden behind this one


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    message: str
    locations: tuple[Place, ...] = ()  # the most useful first
    fixes: tuple[Fix, ...] = ()  # the best first
    explanation: str = ""
    advice: str = ""  # what to do where no fix could be proved
    tool_message: str = ""  # the refusing tool's own words
    modelled: bool = False  # the deployer's behaviour is our model of it, not a run of it
    culprit: Culprit = "input"
    objects: tuple[str, ...] = ()
    values: tuple[str, ...] = ()  # dotted paths of the values involved
    ambiguous: bool = False  # its first fixes are different readings, equally good, so only the user can choose
    unchecked: bool = False  # it says what was not checked
    releases: tuple[str, ...] = ()  # those that have it, in a report on several
    silenced: Severity | None = None  # what it was before a comment in the user's file made it a note


def by_urgency(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Errors, warnings, what was not checked, and then the other notes."""
    return tuple(sorted(findings, key=lambda each: (get_args(Severity).index(each.severity), not each.unchecked)))


@dataclass(frozen=True)
class Assumption:
    """Something the paste did not say. With a `stand_in` name, the request's `stand_ins` can replace `value`."""

    message: str
    stand_in: str = ""
    value: str = ""
    location: Place | None = None
    add_on: str = ""  # by this name the request's `add_ons` can switch it off, or pin another version than `value`


@dataclass(frozen=True)
class Setup:
    """What was really checked, after options, the paste and defaults were combined."""

    chart: str = ""  # a reference that can be sent again
    chart_name: str = ""
    version: str = ""
    digest: str = ""
    private: bool = False  # uploaded, local, or fetched with credentials
    release: str = ""
    namespace: str = ""
    deployer: str = ""
    helm_version: str = ""
    kube_version: str = ""
    syntax: str = ""
    resource: str = ""
    resources: tuple[str, ...] = ()  # every release in the paste
    location: Place | None = None  # where `resource` is written
    files: tuple[str, ...] = ()  # the inputs that it was read from
    confirmed: str = field(default="", compare=False)  # when its repository last confirmed our copy of the chart


@dataclass(frozen=True)
class Reproduction:
    """Whether the error quoted in a pasted bug report came out again."""

    reported: str
    reproduced: bool
    tried: bool = True  # false where the check ended before the error could have come


@dataclass(frozen=True)
class CheckedRelease:
    """One of several. Its findings and its diff are those of the report's that name it."""

    name: str  # as `resource` takes it
    verdict: Verdict
    status: Status
    coverage: Coverage
    setup: Setup
    compared: str = ""
    unchanged: tuple[str, ...] = ()
    unused_options: tuple[str, ...] = ()  # the request's fields that are about another release


@dataclass(frozen=True)
class Report:
    """`failed`: a tool or fetch failed. `incomplete`: something could not be checked, and a finding says what."""

    status: Status
    verdict: Verdict = field(default="unchecked", kw_only=True)  # whatever is given, it follows from the rest
    findings: tuple[Finding, ...] = ()
    diff: tuple[ObjectDiff, ...] = ()
    stage: Stage = "fixes"  # the last one finished
    setup: Setup = field(default_factory=Setup)
    compared: str = ""  # what the two sides of the diff are, as a sentence
    unchanged: tuple[str, ...] = ()
    assumptions: tuple[Assumption, ...] = ()
    reproduction: Reproduction | None = None
    coverage: Coverage = field(default_factory=Coverage)
    releases: tuple[CheckedRelease, ...] = ()  # where several were checked

    def __post_init__(self) -> None:
        verdict = verdict_of(self.status, self.coverage, self.findings, is_finished=self.stage == "fixes")
        object.__setattr__(self, "verdict", verdict)

    def setup_of(self, finding: Finding) -> Setup:
        """That of the first release that has it."""
        return next((each.setup for each in self.releases if each.name in finding.releases[:1]), self.setup)

    @property
    def deciding(self) -> Finding | None:
        """The first finding that gives the verdict."""
        if self.verdict == "unchecked":
            return next((each for each in self.findings if each.unchecked), None)
        return next((each for each in self.findings if each.severity == self.verdict and not each.unchecked), None)
