"""What the readers have learnt about a release so far."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from playground.charts.reference import ChartReference
from playground.common.errors import BadRequest
from playground.common.values import KeyPath
from playground.explore_results import MissingFile, Start
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.named_files import Claim, claim_for, folder_of, joined
from playground.inputs.release import Gap, PostRenderer, Problem, Repair, Reuse, Step, VersionSuffix
from playground.inputs.source import Source
from playground.report import Assumption, Place
from playground.request import CheckRequest, DeployerName, File

Syntax = Literal["values", "command", "terraform", "flux", "argocd", "kustomize", "helmfile", "k3s", "ansible"]
Adder = Callable[[KeyPath, Any], Iterator[Repair]]
STARTS: dict[Syntax, Start] = {
    "values": "folder",
    "command": "shell",
    "terraform": "folder",
    "flux": "repository",
    "argocd": "repository",
    "kustomize": "folder",
    "helmfile": "folder",
    "k3s": "folder",
    "ansible": "folder",
}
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


class Listed(Exception):
    """Ends a reading that was only to list the releases."""


@dataclass
class Draft:
    request: CheckRequest
    shipped: tuple[File, ...] = ()  # the chart's files that an earlier reading wanted
    absent: frozenset[str] = frozenset()  # paths that only resemble a file which is another path's
    only_lists: bool = False
    wanted_files: list[str] = field(default_factory=list)
    replaces_defaults: bool = False
    reuse: Reuse | None = None
    files: dict[str, Excerpt] = field(default_factory=dict)  # those that a paste can name
    nameless: list[Excerpt] = field(default_factory=list)  # values in a bug report, for whichever file is named
    syntax: Syntax = "values"
    deployer: DeployerName | None = None
    deployer_version: str = ""  # of Helm, the provider, Flux or Argo CD
    switches: dict[str, bool] = field(default_factory=dict)  # fields of Deployer
    upgrade_switches: dict[str, bool] = field(default_factory=dict)  # those that an upgrade has of its own
    name: str = ""
    namespace: str = ""
    kube_version: str = ""
    api_versions: list[str] = field(default_factory=list)
    cluster: list[File] = field(default_factory=list)  # objects that were pasted beside the release
    chart: ChartReference | None = None
    chart_place: Place | None = None
    version_place: Place | None = None
    version_suffix: VersionSuffix | None = None
    checks_tag: bool = False
    post_renderers: list[PostRenderer] = field(default_factory=list)
    name_place: Place | None = None
    resource: str = ""
    resources: tuple[str, ...] = ()
    place: Place | None = None  # all of `resource`
    named_in: str = ""  # the input whose paths are being read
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
    gaps: dict[str, Gap] = field(default_factory=dict)  # by what is left out
    refusal: Gap | None = None
    also_named: list[MissingFile] = field(default_factory=list)
    assumptions: list[Assumption] = field(default_factory=list)
    stand_ins: dict[str, Assumption] = field(default_factory=dict)
    secrets: set[str] = field(default_factory=set)  # marked as sensitive, whether or not a setting holds them
    defaulted: list[str] = field(default_factory=list)  # the options that nobody gave
    used: set[Excerpt] = field(default_factory=set)
    claims: list[Claim] = field(default_factory=list)
    not_values: set[Excerpt] = field(default_factory=set)

    def assume(self, message: str, place: Place | None = None) -> None:
        self.assumptions.append(Assumption(message, location=place))

    def absorb(self, notes: "Draft") -> None:
        """Takes over what was learnt from a document that several releases share."""
        self.problems += [each for each in notes.problems if each not in self.problems]
        self.gaps = notes.gaps | self.gaps
        self.stand_ins |= {name: each for name, each in notes.stand_ins.items() if name not in self.stand_ins}
        self.secrets |= notes.secrets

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

    def leave_out(self, step: Step, message: str, place: Place | None, advice: str = "") -> None:
        """Notes what we cannot run or know."""
        self.gaps.setdefault(message, Gap(step, message, place, advice, "playground"))

    def give_up(self, message: str, place: Place | None, advice: str = "") -> None:
        """Notes why there is no release to check."""
        self.refusal = self.refusal or Gap("read", message, place, advice, "playground")

    def find(self, path: str) -> Excerpt | None:
        """The pasted file that the path stands for."""
        claim = claim_for(path, self.folder, self.files)
        return self.files[claim.file] if claim and claim.path not in self.absent else None

    def take(self, path: str) -> Excerpt | None:
        """The same, for a file that is thereby read, and so is no further values file."""
        if (file := self.find(path)) and (claim := claim_for(path, self.folder, self.files)):
            self.used.add(file)
            self.claims.append(claim)
        return file

    def open(self, path: str, place: Place, guess: str = "", is_on_disk: bool = True) -> Excerpt | str:
        """The pasted file, or else the text that stands in for it."""
        if not self.find(path) and self.nameless:
            self.files[path] = self.nameless.pop(0)
        return self.take(path) or self.missing(path, place, guess, on_disk=path if is_on_disk else "")

    def missing(self, path: str, place: Place, guess: str = "", on_disk: str = "", is_optional: bool = False) -> str:
        """The text that stands in for a file. Unless the user gave that text, the file counts as unread."""
        if self.is_guess(path):
            message = f"`{path}` was not given, so the check goes without it."
            advice = "Add it as another file, or give its content as a stand-in: `{}` if it has no values."
            file = MissingFile(on_disk, self.named_in, STARTS[self.syntax]) if on_disk and not self.is_report else None
            step: Step = "judged" if is_optional else "read"
            self.gaps.setdefault(path, Gap(step, message, place, advice, is_missing_input=True, file=file))
        return self.stand_in(path, place, guess, f"{path} was not pasted, so a stand-in takes its place.")

    @property
    def folder(self) -> str:
        """Where its paths start, as far as the files' names tell."""
        return "" if STARTS[self.syntax] == "repository" else folder_of(self.named_in)

    def local_path(self, path: str) -> str:
        """For a chart in a folder that the input names, from where the files' own names start."""
        whole = joined(self.folder, path)
        return whole if whole.startswith(("/", "../")) else f"./{whole}"

    def unused_files(self) -> list[Excerpt]:
        return [file for file in (*self.nameless, *self.files.values()) if file not in self.used | self.not_values]

    def choose(self, releases: Sequence[tuple[str, Place]]) -> int:
        """Which of the paste's releases to read, each given by its name and place."""
        self.resources = names = _numbered([name for name, _ in releases])
        if self.only_lists:
            raise Listed
        wanted = self.request.resource
        fitting = [i for i, name in enumerate(names) if wanted in (name, re.split("[./]", name)[-1])]
        if wanted and not fitting and len(names) > 1:
            raise BadRequest(f"The paste has no release {wanted!r}. Choose from {', '.join(names)}.")
        index = names.index(wanted) if wanted in names else next(iter(fitting), 0)
        self.resource, self.place, self.named_in = names[index], releases[index][1], releases[index][1].file
        return index


def _numbered(names: list[str]) -> tuple[str, ...]:
    """A repeat gets its position, so that every release can be asked for."""
    firsts = {name: index for index, name in reversed(list(enumerate(names)))}
    return tuple(name if firsts[name] == index else f"{name} ({index + 1})" for index, name in enumerate(names))


def label_of(name: str) -> str:
    """A variable's name as a DNS label."""
    words = re.findall(r"[a-z0-9]+", re.sub(r"^\W*(?:var|local|data|module)\.", "", name).lower())
    return "-".join(words)[-30:].strip("-") or "value"


def _guess(name: str) -> str:
    """A value that is valid in most places where a thing of this name goes."""
    label = label_of(name)
    return next((guess for pattern, guess in GUESSES if re.search(pattern, label)), "example-{}").format(label)
