"""What is wrong with an evaluation, before anyone has asked why."""

import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Literal, TypeVar

from playground.cluster.violation import Kind as ViolationKind
from playground.cluster.violation import Violation
from playground.common.values import KeyPath, dotted, value_at
from playground.diagnosis.complaints import AboutType, Complaint, parse
from playground.evaluate import Evaluation
from playground.inputs.release import Problem, ProblemKind
from playground.manifests.document import Document
from playground.render.failure import SCHEMA_HEADER, TemplateFailure, schema_breaches, template_failure
from playground.render.helm import Render
from playground.render.sourcemap.provenance import Line
from playground.render.templates.outline import generalised
from playground.report import Severity

LONGEST_MESSAGE = 4000
PATTERN_NOTE = re.compile(
    r" \((?:e\.g\. .*?)?regex used for validation is '.*?'\)|(?<=Invalid value): (?:map\[|v1\.|\{).*\}(?=: )"
)
ANNOTATIONS = ("metadata", "annotations")
OUTCOME_SEVERITY: dict[str, Severity] = {"refused": "error", "ignored": "warning", "tolerated": "info"}


HelmKind = Literal["schema", "template-syntax", "template-error", "broken-yaml", "helm-refusal"]
# No tool reports these: each is found by a rule's detector. One that can cause another comes before it.
SilentKind = Literal[
    "lookup", "reused-defaults", "lost-setting", "displaced-setting", "wrapper-values", "index-as-key", "keys-dropped",
    "value-not-literal", "list-gap", "unevaluated-template", "wrong-format-verb",
    "dropped-hook", "changed-by-typing", "missing-quote", "default-not-cleared", "null-deletes-default", "go-formatted",
    "needless-to-yaml", "joined-block", "missing-separator", "nil-printed", "default-items-lost",
    "default-list-replaced", "truthy-string", "swallowed-zero", "lost-in-merge", "block-for-switch",
    "unprinted-value", "misspelt-read", "forgotten-global",
    "no-effect",
    "unmatched-value", "repeated-block", "object-deleted", "two-image-tags", "two-registries", "default-digest",
    "misspelt-entry",
]  # fmt: skip
FaultKind = Literal[ProblemKind, HelmKind, ViolationKind, SilentKind]
C = TypeVar("C", bound=Complaint)


class Step(IntEnum):
    """A fault at one step hides every fault at the later ones."""

    INPUT = 0
    SCHEMA = 1
    TEMPLATES = 2
    YAML = 3
    OBJECTS = 4


@dataclass(frozen=True, eq=False)
class Fault:
    kind: FaultKind
    severity: Severity
    message: str
    # How it is recognised in another evaluation; one for each object that it touches.
    symptoms: tuple[Hashable, ...]
    step: Step = Step.OBJECTS
    tool_message: str = ""
    paths: tuple[KeyPath, ...] = ()  # the values that are known to be at fault
    problem: Problem | None = None
    failure: TemplateFailure | None = None
    lines: tuple[Line, ...] = ()  # the rendered lines that are known to show it
    broken: tuple[Document, ...] = ()
    violations: tuple[Violation, ...] = ()

    @cached_property
    def complaints(self) -> tuple[Complaint, ...]:
        reason = self.failure.reason if self.failure else self.violations[0].detail if self.violations else ""
        return tuple(parse(reason or self.message, self.tool_message))

    def says(self, kind: type[C]) -> C | None:
        """The tool's first complaint of this kind."""
        return next((each for each in self.complaints if isinstance(each, kind)), None)

    def mentions(self, text: str) -> bool:
        """Whether the tool quotes this name or value."""
        return text in self.message or (self.kind != "schema" and text in self.tool_message)

    @property
    def may_be_about_type(self) -> bool:
        """Another type would slip past a schema's `maximum`, or a template's check, without meeting it."""
        return self.kind not in ("schema", "template-error") or bool(self.says(AboutType))

    @property
    def is_joint(self) -> bool:
        """Only taking values away tells which of them break such a rule."""
        return any(violation.joint for violation in self.violations)

    @property
    def documents(self) -> list[Document]:
        refused = (each.document for each in self.violations if each.document)
        return list(dict.fromkeys([*self.broken, *refused, *(document for document, _ in self.lines)]))


def value_fault(
    kind: FaultKind, message: str, *paths: KeyPath, severity: Severity = "warning", lines: tuple[Line, ...] = ()
) -> Fault:
    return Fault(kind, severity, message, tuple((kind, path) for path in paths), paths=paths, lines=lines)


def refusals(evaluation: Evaluation) -> list[Fault]:
    """All that the readers, Helm and the API server have to say."""
    faults = [_of_problem(problem) for problem in evaluation.release.problems]
    if evaluation.input_errors:
        return faults
    faults += map(_of_problem, evaluation.chart_problems)
    return [*faults, *_of_helm(evaluation), *_of_violations(evaluation, evaluation.violations, Step.OBJECTS)]


def reached(evaluation: Evaluation) -> Step:
    return min((fault.step for fault in refusals(evaluation) if fault.severity == "error"), default=Step.OBJECTS)


def _of_problem(problem: Problem) -> Fault:
    symptom = (problem.kind, *((place.file, place.snippet.strip()) for place in problem.places[:1]))
    message = problem.tool_message
    return Fault(problem.kind, problem.severity, problem.message, (symptom,), Step.INPUT, message, problem=problem)


def _of_helm(evaluation: Evaluation) -> Iterator[Fault]:
    render, error = evaluation.render, evaluation.render.error
    if not error:
        return
    if render.broken_yaml:
        faults = [*_of_broken_yaml(evaluation)] or [*_of_violations(evaluation, _unreadable_heads(render), Step.YAML)]
    elif error.startswith(SCHEMA_HEADER):
        faults = list(_of_schema(evaluation))
    elif failure := template_failure(evaluation.chart, error):
        kind: HelmKind = "template-syntax" if error.startswith("parse error") else "template-error"
        message = f"The template stops: {failure.reason}"
        symptom = (kind, failure.file, failure.line, failure.reason)
        faults = [Fault(kind, "error", message, (symptom,), Step.TEMPLATES, _abridged(error), failure=failure)]
    else:
        faults = []
    yield from faults or [Fault("helm-refusal", "error", f"Helm refuses: {error}", (error,), Step.SCHEMA, error)]


def _abridged(error: str) -> str:
    half = LONGEST_MESSAGE // 2
    return error if len(error) <= LONGEST_MESSAGE else f"{error[:half]} ... {error[-half:]}"


def _of_broken_yaml(evaluation: Evaluation) -> Iterator[Fault]:
    error = evaluation.render.error
    groups: dict[Hashable, list[Document]] = {}
    for document in evaluation.render.documents:
        if document.error or not isinstance(document.data, dict | None):
            line = document.line_at(document.error.offset) if document.error else 1
            groups.setdefault((str(document.error), "".join(document.lines[line - 1 : line]).strip()), []).append(
                document
            )
    for documents in groups.values():
        first = documents[0]
        message = f"{evaluation.objects.name_of(first)} is not valid YAML: {first.error or 'it is not a map'}."
        symptoms = tuple(("broken-yaml", document.source) for document in documents)
        # Helm stops at the first broken file, so it has words for that one only.
        said = error if any(document.source in error for document in documents) else ""
        yield Fault("broken-yaml", "error", message, symptoms, Step.YAML, said, broken=tuple(documents))


def _of_schema(evaluation: Evaluation) -> Iterator[Fault]:
    error = evaluation.render.error
    reasons: dict[KeyPath, list[str]] = {}
    for breach in schema_breaches(evaluation.chart, error, evaluation.release.values):
        reasons.setdefault(breach.path, []).append(breach.reason)
    for path, said in sorted(reasons.items(), key=lambda pair: dotted(pair[0])):  # Helm's order changes from run to run
        message = f"The chart's schema refuses {dotted(path) or 'the values'}: {'; '.join(sorted(set(said)))}."
        yield Fault("schema", "error", message, (("schema", path),), Step.SCHEMA, error, paths=(path,))


def _unreadable_heads(render: Render) -> Iterator[Violation]:
    """To sort objects and find hooks, Helm itself decodes each one's kind, name and annotations as text."""
    for document in render.documents:
        annotations = value_at(document.data, ANNOTATIONS)
        texts = [(*ANNOTATIONS, name) for name in annotations] if isinstance(annotations, dict) else []
        for field in [("apiVersion",), ("kind",), ("metadata", "name"), *texts]:
            if isinstance(value_at(document.data, field), dict | list):
                yield Violation("type", render.error, document, field, detail="must be a string", expected="string")
        for field in (("metadata",), ANNOTATIONS):
            if isinstance(value_at(document.data, field), list | str | int | float):
                yield Violation("type", render.error, document, field, detail="must be a map", expected="object")


def _of_violations(evaluation: Evaluation, violations: Iterable[Violation], step: Step) -> Iterator[Fault]:
    groups: dict[Hashable, list[Violation]] = {}
    for violation in violations:
        groups.setdefault(_cause(violation), []).append(violation)
    for group in groups.values():
        first = group[0]
        name = evaluation.objects.name_of(first.document) if first.document else "The release"
        others = len({each.document for each in group}) - 1
        where = name + (f" (and {others} more)" if others else "") + (f", {dotted(first.field)}" if first.field else "")
        symptoms = tuple(_symptom(violation) for violation in group)
        message = f"{where}: {PATTERN_NOTE.sub('', first.detail or first.message)}"
        severity = OUTCOME_SEVERITY[first.outcome]
        yield Fault(first.kind, severity, message, symptoms, step, first.message, violations=tuple(group))


def _cause(violation: Violation) -> Hashable:
    """The same complaint about the same value is one cause, in however many objects."""
    document, field = violation.document, violation.field
    if not document or not field:
        return violation.kind, violation.outcome, (document.api_version, document.kind) if document else None
    value = value_at(document.data, field)
    is_scalar = not isinstance(value, dict | list)
    detail = re.sub(r"\d+|Go struct field \S+", "", violation.detail) if violation.kind == "invalid" else ""
    owner = document.kind if field == ("apiVersion",) else None
    return violation.kind, violation.outcome, generalised(field[-1:]), repr(value), owner, is_scalar or detail


def _symptom(violation: Violation) -> Hashable:
    document = violation.document
    return violation.kind, document and (document.source, document.kind), generalised(violation.field)
