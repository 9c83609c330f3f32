"""Objects of several kinds that go unchecked for one reason, such as a missing CRD, are one finding."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from playground.common.values import value_at
from playground.diagnosis.faults import Fault


def with_unserved_kinds_joined(faults: Sequence[Fault]) -> list[Fault]:
    groups: dict[Hashable, list[Fault]] = {}
    for fault in faults:
        kind = _kind(fault)
        groups.setdefault(fault.violations[0].detail.removeprefix(kind) if kind else fault, []).append(fault)
    return [_joined(group, str(reason)) if group[1:] else group[0] for reason, group in groups.items()]


def _kind(fault: Fault) -> str:
    """The apiVersion and kind that the fault's reason starts with, if it is about a kind as a whole."""
    violation = fault.violations[0] if fault.kind == "not-checked" and fault.violations else None
    if not violation or not violation.document:
        return ""
    obj = value_at(violation.document.data, violation.field[:-1])
    kind = f"{value_at(obj, ('apiVersion',))} {value_at(obj, ('kind',))}"
    return kind if violation.detail.startswith(f"{kind} ") else ""


def _joined(faults: list[Fault], reason: str) -> Fault:
    *kinds, last = dict.fromkeys(_kind(fault).rpartition(" ")[2] for fault in faults)
    subject = f"each of {', '.join(kinds)} and {last}" if kinds else last
    violations = tuple(violation for fault in faults for violation in fault.violations)
    return replace(
        faults[0],
        message=f"{len(violations)} objects were not checked: {subject}{reason.rstrip('.')}.",
        symptoms=tuple(symptom for fault in faults for symptom in fault.symptoms),
        tool_message="\n".join(fault.tool_message for fault in faults),
        violations=violations,
    )
