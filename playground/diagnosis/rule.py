"""The shape of a rule. Rules only propose: the verifier decides which fix holds, and so which rule is believed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from playground.common.values import KeyPath
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, FaultKind
from playground.evaluate import Evaluation
from playground.inputs.release import ValueEdit
from playground.report import Culprit, Edit, Place, Severity
from playground.request import DeployerName


@dataclass(frozen=True)
class Candidate:
    """A proposed fix: edits of values, which the input's reader spells in its syntax, or edits of text."""

    title: str
    value_edits: tuple[ValueEdit, ...] = ()
    edits: tuple[Edit, ...] = ()
    is_likeliest: bool = False  # if it fails, the diagnosis's other candidates do not become right by being left over


@dataclass(frozen=True)
class Diagnosis:
    message: str
    explanation: str = ""
    candidates: Sequence[Candidate] = ()
    certain: bool = False  # stands even if no candidate is proved
    culprit: Culprit = "input"
    places: Sequence[Place] = ()  # shown before those that the context gives
    paths: Sequence[KeyPath] | None = None  # the values at fault, if not all that the context names
    advice: str = ""
    severity: Severity | None = None  # if not the fault's
    unchecked: bool = False  # only our sandbox causes it, so the report is incomplete


@dataclass(frozen=True)
class Example:
    """Shown on the rule's page, and run by the tests. `chart` is laid over the sample chart."""

    input: str
    name: str = "values.yaml"
    chart: dict[str, str] = field(default_factory=dict)
    deployer: DeployerName | None = None
    kube_version: str = "1.34"
    upgrade_from: str | None = None


@dataclass(frozen=True)
class Rule:
    """Its name and its page come from its module: the file's name and the docstring."""

    explain: Callable[[DiagnosisContext], Iterable[Diagnosis]]
    example: Example
    owns: tuple[FaultKind, ...] = ()  # the kinds of fault that it speaks for when no other rule can
    explains: tuple[FaultKind, ...] = ()  # the kinds that it may also be the cause of
    detect: Callable[[Evaluation], Iterable[Fault]] | None = None  # finds faults that no tool reports


def config_map(*data_lines: str) -> dict[str, str]:
    """An example's extra template."""
    head = ("apiVersion: v1", "kind: ConfigMap", "metadata:", "  name: settings", "data:")
    return {"templates/settings.yaml": "\n".join([*head, *data_lines, ""])}
