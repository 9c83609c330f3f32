"""One of your entries lacks a field that Kubernetes requires.

Often the field is there under another name, such as `path` for `mountPath`, or `key` for a variable's `name`.
"""

from collections.abc import Iterator

from playground.common.values import MISSING, value_at
from playground.diagnosis.advice import to_set
from playground.diagnosis.complaints import Required
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import key, keys
from playground.diagnosis.relocation import for_missing_field, relocation, written_as
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.inputs.release import Put

# What a missing field meant before it became required.
ONCE_ASSUMED = {"pathType": "ImplementationSpecific"}


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    fault, violation = context.fault, context.fault.violations[0]
    document, field = violation.document, violation.field
    if not document or not isinstance(document.data, dict) or not field or not isinstance(name := field[-1], str):
        return
    if value_at(document.data, field) not in (MISSING, None) or not (fault.says(Required) or fault.kind == "malformed"):
        return
    renames = list(for_missing_field(context, violation))
    entry = renames[0].to[:-1] if renames else written_as(context, document, field[:-1])
    if not entry:
        yield from _emptied_by_switches(context)
        return
    candidates = [relocation(rename) for rename in renames]
    if name in ONCE_ASSUMED and not candidates:
        candidates.append(Candidate(f"Add `{name}: {ONCE_ASSUMED[name]}`", (Put((*entry, name), ONCE_ASSUMED[name]),)))
    name = str(renames[0].to[-1]) if renames else name
    yield Diagnosis(
        f"{key(entry)} has no `{name}`, which {context.evaluation.objects.name_of(document)} needs there.",
        fault.message,
        candidates,
        certain=True,
        paths=[*(rename.path for rename in renames), entry],
        advice=to_set(context, [(*entry, name)]),
    )


def _emptied_by_switches(context: DiagnosisContext) -> Iterator[Diagnosis]:
    """The user switched off every entry of a list that the object cannot do without."""
    off = [each.path for each in context.settings if each.value is False]
    guards = [guard for origin in context.origins_of(context.lines[:1])[:1] for guard in origin.use.branches]
    named = (context.scope.from_top(pattern) for guard in guards for pattern in sorted(guard.reads))
    switches = [path for path in named if context.default(path) is True and context.written(path) is MISSING]
    if off and len(off) == len(context.settings) and switches:
        name = context.evaluation.objects.name_of(context.fault.documents[0])
        yield Diagnosis(
            f"With {keys(off)} off, {name} has no `{context.fault.violations[0].field[-1]}`, which it needs.",
            context.fault.message,
            [Candidate(f"Leave {name} out too, with {key(switches[-1])}", (Put(switches[-1], False),))],
            certain=True,
            paths=[*off, switches[-1]],
            advice=f"Set {key(switches[-1])} to `false` if you do not need {name}, or switch one of them on again.",
        )


RULE = Rule(explain, Example("extraEnv:\n  - key: REGION\n    value: north\n"), explains=("invalid", "malformed"))
