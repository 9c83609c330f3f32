"""What every syntax is read into. Rules see only this, so each works for YAML, HCL, a command line and GitOps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from playground import deployers
from playground.charts.reference import ChartReference
from playground.common.values import KeyPath, Tree
from playground.deployers.helm import Helm
from playground.explore_results import MissingFile
from playground.inputs.named_files import Claim
from playground.report import Assumption, Culprit, Edit, Place, Severity
from playground.request import DeployerName, File
from playground.tools.kustomize import Overlay


@dataclass(frozen=True)
class Deployer:
    name: DeployerName
    helm_version: str  # one of the pinned ones
    server_side: bool = False  # submits by server-side apply
    run_hooks: bool = True
    install_crds: bool = True
    check_schema: bool = True  # the chart's values.schema.json
    validates: bool = True  # the client checks objects against the cluster's OpenAPI schema
    replaces: bool = False  # Argo CD creates objects instead of applying them
    takes_ownership: bool | None = None  # of objects that exist; None leaves it to the deployer's default

    @property
    def client(self) -> Helm:
        """The deployer's behaviour."""
        return deployers.BY_NAME[self.name]


@dataclass(frozen=True, eq=False)
class Setting:
    """One leaf that the user wrote: a scalar, a null, or an empty map or list."""

    path: KeyPath
    value: Any  # as Helm receives it; Int64 where `--set` typed it
    written: str  # the scalar before typing: "1.10" where the value is 1.1
    place: Place  # the key through the value
    layer: int  # an index into `Release.layers`
    # The key of each step of `path`, where the syntax gives each its own; else empty.
    key_places: tuple[Place, ...] = ()
    # Other places that made it: the `name` of a Terraform set, the variable or for_each entry behind its value.
    also: tuple[Place, ...] = ()
    quoted: bool = False  # written as text on purpose: YAML quotes, --set-string, type = "string"
    assigned: bool = False  # went through the `--set` grammar
    anchored: bool = False  # lies under a YAML anchor that an alias uses
    sensitive: bool = False  # set_sensitive, set_wo, a sensitive variable or a Secret
    stand_in: bool = False  # its key or value holds a stand-in


@dataclass(frozen=True)
class Layer:
    name: str  # for people: "values.yaml", "--set", "set_sensitive"


@dataclass(frozen=True)
class Overridden:
    """A setting that a later layer, or a repeat of its key, replaced."""

    loser: Setting
    winner: Setting | None  # None where what replaced its parent has nothing at this path
    # `later`: the winner was written later, as anyone would expect. `precedence`: the loser was written last.
    cause: Literal["later", "precedence", "repeated-key", "reused-index", "ignored"]
    reason: str = ""  # the deployer's rule, as a sentence
    places: tuple[Place, ...] = ()  # what did the replacing
    repairs: tuple["Repair", ...] = ()  # ways to let the loser count


@dataclass(frozen=True)
class Reshaped:
    """A value that may not reach Helm as it was meant. Unless a null is the cause, `Put(path, text)` mends it."""

    path: KeyPath
    text: str  # all that the user seems to have meant as one value
    cause: Literal[
        "comma", "backslash", "braces", "expansion", "padding", "joined", "number", "null", "unset", "yaml", "json"
    ]
    places: tuple[Place, ...]
    strays: tuple[KeyPath, ...] = ()  # the assignments that a comma started
    repairs: tuple["Repair", ...] = ()  # where the reader knows better than a move


@dataclass(frozen=True)
class Repair:
    title: str
    edits: tuple[Edit, ...]


ProblemKind = Literal[
    "yaml-syntax",
    "hcl-syntax",
    "shell-syntax",
    "stray-character",
    "merge-conflict",
    "set-syntax",
    "provider-syntax",
    "values-not-a-map",
    "invalid-resource",
    "missing-input",
    "ignored-input",
]


@dataclass(frozen=True)
class Problem:
    """What reading alone shows. After an error, nothing is rendered."""

    kind: ProblemKind
    message: str
    places: tuple[Place, ...] = ()
    severity: Severity = "error"
    explanation: str = ""
    tool_message: str = ""
    modelled: bool = False
    repairs: tuple[Repair, ...] = ()  # candidates, best first; the verifier proves them
    intended: tuple[KeyPath, Any] | None = None  # what the values must hold once it is repaired

    @property
    def leaves_input_unread(self) -> bool:
        """It is no fault of the input, but the check goes on without a part of it."""
        return self.severity == "info" and self.kind in ("missing-input", "ignored-input", "hcl-syntax")


@dataclass(frozen=True)
class Reuse:
    """The option with which an upgrade keeps the installed release's values, and its chart's defaults too."""

    place: Place
    repairs: tuple[Repair, ...] = ()  # ways to keep only the values


Step = Literal["read", "rendered", "judged"]


@dataclass(frozen=True)
class Gap:
    """Something that the check leaves out, so that its verdict cannot be clean."""

    step: Step  # the field of the coverage that it spoils; `judged` for what may not be there to read at all
    message: str
    place: Place | None = None
    advice: str = ""
    culprit: Culprit = "input"
    is_missing_input: bool = False  # the user can give it
    file: MissingFile | None = None  # where it may lie on the user's machine


@dataclass(frozen=True)
class PostRenderer:
    """A run of kustomize on Helm's output."""

    place: Place
    patches: tuple[Place, ...]
    up_to: Callable[[int | None], Overlay]  # with only so many of its patches; None for all of it
    is_partial: bool = False  # it goes without some objects, which a replacement may need


@dataclass(frozen=True)
class VersionSuffix:
    """The build metadata that a deployer gives to the chart's version."""

    reason: str
    place: Place
    text: str = "{}"  # the braces stand for the first 12 digits of the chart's revision


@dataclass(frozen=True)
class Put:
    """Make the value at `path` exactly this, type included; None is a null. Edits in place, else adds it."""

    path: KeyPath
    value: Any


@dataclass(frozen=True)
class Remove:
    """Take out all that the user wrote at or under `path`, and any parent that this leaves empty."""

    path: KeyPath


@dataclass(frozen=True)
class Rename:
    """Move all that the user wrote at or under `path`, keeping its text and merging with what is there."""

    path: KeyPath
    to: KeyPath


ValueEdit = Put | Remove | Rename


@dataclass(frozen=True, eq=False)
class Release:
    syntax: Literal["values", "command", "terraform", "flux", "argocd", "kustomize", "helmfile", "k3s", "ansible"]
    deployer: Deployer
    name: str
    namespace: str
    kube_version: str  # as asked for; the cluster picks the nearest that it has
    # The ways to write a move in this syntax, best first; a title says how, as in `escape the comma`, or is empty.
    write: Callable[[ValueEdit], Sequence[Repair]]
    chart: ChartReference | None = None
    chart_place: Place | None = None
    version_place: Place | None = None
    name_place: Place | None = None
    # Values files that it expects in the chart, as glob patterns. Reading it again with them makes it whole.
    wanted_files: tuple[str, ...] = ()
    replaces_defaults: bool = False  # its values take the place of the chart's values.yaml
    version_suffix: VersionSuffix | None = None
    checks_tag: bool = False  # the deployer refuses a chart whose version is not its OCI tag
    upgrader: Deployer | None = None  # the deployer in an upgrade, where that has other options
    post_renderers: tuple[PostRenderer, ...] = ()
    reuse: Reuse | None = None
    cluster: tuple[File, ...] = ()  # the cluster's objects: the request's, and those pasted beside the release
    api_versions: tuple[str, ...] = ()  # that templates are told the cluster has

    # What Helm is handed: the user's own bytes wherever Helm can take them, in order, and then the flags.
    documents: tuple[str, ...] = ()
    flags: tuple[tuple[str, str], ...] = ()
    # Our reading of the same, merged. Probes start from it.
    values: Tree = field(default_factory=dict)
    layers: tuple[Layer, ...] = ()
    settings: tuple[Setting, ...] = ()  # those that won: one for each leaf of `values`, bar the gaps in a list
    overridden: tuple[Overridden, ...] = ()
    reshaped: tuple[Reshaped, ...] = ()

    problems: tuple[Problem, ...] = ()
    gaps: tuple[Gap, ...] = ()
    refusal: Gap | None = None  # why there is nothing to check
    also_named: tuple[MissingFile, ...] = ()  # files and folders that may hold further releases
    assumptions: tuple[Assumption, ...] = ()
    secrets: frozenset[str] = frozenset()  # the sensitive texts, which no report shows
    defaulted: tuple[str, ...] = ()  # the values taken for the name, namespace and Kubernetes, where none was given
    resource: str = ""
    resources: tuple[str, ...] = ()
    place: Place | None = None  # all of `resource`
    claims: tuple[Claim, ...] = ()  # on the files that it names
    reported_error: str = ""  # quoted in a pasted bug report

    def has_unknown_key(self, setting: Setting) -> bool:
        """Whether a stand-in is a part of the setting's path, and not only of its value."""
        ours = (each.value for each in self.assumptions if each.stand_in and each.value)
        return setting.stand_in and any(text in step for text in ours for step in setting.path if isinstance(step, str))

    @property
    def is_hcl(self) -> bool:
        return self.syntax == "terraform"
