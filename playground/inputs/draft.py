"""What the readers have learnt about a release so far."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from playground.charts.reference import ChartReference
from playground.common.errors import BadRequest
from playground.common.values import KeyPath
from playground.inputs.editing.excerpt import Excerpt, shared
from playground.inputs.release import Problem, Repair
from playground.inputs.source import Source
from playground.report import Assumption, Place
from playground.request import CheckRequest, DeployerName, File

Syntax = Literal["values", "command", "terraform", "flux", "argocd"]
Adder = Callable[[KeyPath, Any], Iterator[Repair]]
GUESSES = (
    (r"(?:^|[^a-z])(?:enabled?|create)(?![a-z])", "true"),
    (r"(?:replicas?|count)$", "1"),
    (r"(?:^|[^a-z])port$", "8080"),
    (r"(?:mem|memory|size|storage)$", "1Gi"),
    (r"cpu$", "100m"),
    (r"(?:host|hostname|domain|fqdn|domain.name)$", "{}.example.com"),
    (r"(?:url|endpoint)$", "https://{}.example.com"),
    (r"email$", "{}@example.com"),
)


@dataclass(frozen=True)
class FittedRequest(CheckRequest):
    """A request with better guesses for its stand-ins than their names gave."""

    guesses: dict[str, str] = field(default_factory=dict)


@dataclass
class Draft:
    request: CheckRequest
    shipped: tuple[File, ...] = ()  # the chart's files that an earlier reading wanted
    wanted_files: list[str] = field(default_factory=list)
    replaces_defaults: bool = False
    files: dict[str, Excerpt] = field(default_factory=dict)  # those that a paste can name
    nameless: list[Excerpt] = field(default_factory=list)  # values in a bug report, for whichever file is named
    syntax: Syntax = "values"
    deployer: DeployerName | None = None
    deployer_version: str = ""  # of Helm, the provider, Flux or Argo CD
    switches: dict[str, bool] = field(default_factory=dict)  # fields of Deployer
    name: str = ""
    namespace: str = ""
    kube_version: str = ""
    chart: ChartReference | None = None
    chart_place: Place | None = None
    version_place: Place | None = None
    name_place: Place | None = None
    resource: str = ""
    resources: tuple[str, ...] = ()
    repositories: dict[str, str] = field(default_factory=dict)  # by the alias of a `helm repo add`
    variables: dict[str, str] = field(default_factory=dict)  # that a script sets
    is_report: bool = False
    reported_error: str = ""
    reported_version: str = ""  # of the chart, in a bug report that does not say where the chart is

    sources: list[Source] = field(default_factory=list)  # the weakest first
    adders: list[Adder] = field(default_factory=list)  # ways to write a new source, the best first
    # The documents and flags for Helm, where it can take the user's own text.
    verbatim: tuple[list[str], list[tuple[str, str]]] | None = None
    problems: list[Problem] = field(default_factory=list)
    assumptions: list[Assumption] = field(default_factory=list)
    stand_ins: dict[str, Assumption] = field(default_factory=dict)
    secrets: set[str] = field(default_factory=set)  # marked as sensitive, whether or not a setting holds them
    defaulted: list[str] = field(default_factory=list)  # the options that nobody gave
    used: set[Excerpt] = field(default_factory=set)
    not_values: set[Excerpt] = field(default_factory=set)

    def assume(self, message: str, place: Place | None = None) -> None:
        self.assumptions.append(Assumption(message, location=place))

    def stand_in(self, name: str, place: Place, guess: str | None = None, why: str = "") -> str:
        if isinstance(self.request, FittedRequest):
            guess = self.request.guesses.get(name, guess)
        value = self.request.stand_ins.get(name, _guess(name) if guess is None else guess)
        if name not in self.stand_ins:
            message = why or f"The paste does not say what {name} is, so a stand-in takes its place."
            self.stand_ins[name] = Assumption(message, name, value, place)
        return value

    def is_guess(self, name: str) -> bool:
        return name not in self.request.stand_ins

    def find(self, path: str) -> Excerpt | None:
        """The pasted file whose name ends most like the path."""
        best = max(self.files, key=lambda name: (likeness(name, path), -len(_steps(name))), default=None)
        return self.files[best] if best and likeness(best, path) else None

    def open(self, path: str, place: Place, guess: str = "") -> Excerpt | str:
        """The pasted file, or else the text that stands in for it."""
        if not self.find(path) and self.nameless:
            self.files[path] = self.nameless.pop(0)
        if file := self.find(path):
            self.used.add(file)
            return file
        return self.missing(path, place, guess)

    def missing(self, path: str, place: Place, guess: str = "") -> str:
        return self.stand_in(path, place, guess, f"{path} was not pasted, so a stand-in takes its place.")

    def unused_files(self) -> list[Excerpt]:
        return [file for file in (*self.nameless, *self.files.values()) if file not in self.used | self.not_values]

    def choose(self, names: list[str], likeliest: int = 0) -> int:
        """Which of the paste's releases to check."""
        wanted = self.request.resource
        fitting = [i for i, name in enumerate(names) if wanted in (name, re.split("[./]", name)[-1])]
        if wanted and not fitting and len(names) > 1:
            raise BadRequest(f"The paste has no release {wanted!r}. Choose from {', '.join(names)}.")
        index = fitting[0] if fitting else likeliest
        self.resource, self.resources = names[index], tuple(names)
        if not fitting and len(names) > 1:
            which = "" if index else "the first, "
            self.assume(f"The paste has {len(names)} releases. This checks {which}{names[index]}.")
        return index


def likeness(left: str, right: str) -> int:
    """How many steps two paths have in common at their ends."""
    return shared(_steps(left), _steps(right))


def _steps(path: str) -> list[str]:
    return posixpath.normpath(path.replace("\\", "/")).split("/")[::-1]


def label_of(name: str) -> str:
    """A variable's name as a DNS label."""
    words = re.findall(r"[a-z0-9]+", re.sub(r"^\W*(?:var|local|data|module)\.", "", name).lower())
    return "-".join(words)[-30:].strip("-") or "value"


def _guess(name: str) -> str:
    """A value that is valid in most places where a thing of this name goes."""
    label = label_of(name)
    return next((guess for pattern, guess in GUESSES if re.search(pattern, label)), "example-{}").format(label)
