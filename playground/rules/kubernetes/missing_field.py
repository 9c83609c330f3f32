"""One of your entries lacks a field that Kubernetes requires.

Often the field is there under another name, such as `path` for `mountPath`, or `key` for a variable's `name`.
"""

from collections.abc import Iterator

from playground.common.names import nearest_names
from playground.common.values import MISSING, value_at
from playground.diagnosis.complaints import Required
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.inputs.release import Put, Rename

# What a missing field meant before it became required.
ONCE_ASSUMED = {"pathType": "ImplementationSpecific"}


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    violation, evaluation = context.fault.violations[0], context.evaluation
    document, field = violation.document, violation.field
    if not document or not context.fault.says(Required) or len(field) < 2 or not isinstance(field[-1], str):
        return
    if value_at(document.data, field) not in (MISSING, None):
        return
    name, entry = field[-1], context.counterpart(document, field[:-1])
    if not entry or not isinstance(written := context.written(entry), dict):
        return
    schema = evaluation.cluster.field_schema(document, field[:-1], evaluation.crds)
    rendered = value_at(document.data, field[:-1])
    strays = [each for each in written if schema and each in rendered and each not in schema.properties]
    guesses = nearest_names(name, strays)[:1] or strays * (len(strays) == 1)
    candidates = [
        Candidate(f"Rename {key((*entry, each))} to {key((*entry, name))}", (Rename((*entry, each), (*entry, name)),))
        for each in guesses
    ]
    if name in ONCE_ASSUMED and not candidates:
        candidates.append(Candidate(f"Add `{name}: {ONCE_ASSUMED[name]}`", (Put((*entry, name), ONCE_ASSUMED[name]),)))
    yield Diagnosis(
        f"{key(entry)} has no `{name}`, which {evaluation.objects.name_of(document)} needs there.",
        context.fault.message,
        candidates,
        certain=True,
        paths=[*((*entry, each) for each in (*guesses, name) if each in written), entry],
        advice=f"Set {key((*entry, name))}: only you can know its value.",
    )


RULE = Rule(explain, Example("extraEnv:\n  - key: REGION\n    value: north\n"), explains=("invalid",))
