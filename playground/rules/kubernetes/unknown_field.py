"""A rendered object has a field that Kubernetes does not know.

Helm 4, and any Helm before Kubernetes 1.25, refuses it. Otherwise the field is dropped, and the object is deployed
without it. It is usually misspelt, or one level too high or too low.
"""

from collections.abc import Iterator

from playground.cluster.violation import Violation
from playground.common.names import nearest_names
from playground.common.values import MISSING, dotted
from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import key
from playground.diagnosis.relocation import for_other_level, for_unknown_field, relocation, written_as
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.inputs.release import Rename

MOST_TRIED = 4


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    violation = context.fault.violations[0]
    assert violation.document
    name, place = violation.field[-1], context.evaluation.objects.name_of(violation.document)
    fate = "is refused" if violation.outcome == "refused" else "is dropped"
    message = f"{place} has no field `{dotted(violation.field)}`, so it {fate}."
    fed = [
        path for paths in context.source_values.values() for path in paths if context.evaluation.settings_under(path)
    ]
    own = [path for path in context.counterparts if path[-1] == name]
    own = own or [path[: len(path) - path[::-1].index(name)] for path in fed[:1] if name in path]
    if not own and (entry := written_as(context, violation.document, violation.field[:-1])):
        own = [(*entry, name)] if context.written((*entry, name)) is not MISSING else []
    for path in own[:1]:
        free = (
            each
            for each in for_unknown_field(context, violation, path)
            if not isinstance(context.written(each), str | int | float)
        )
        for target in list(free)[:MOST_TRIED]:
            renames = tuple(Rename(each, (*each[:-1], target[-1])) for each in own[1:] if target[:-1] == path[:-1])
            candidate = relocation(Rename(path, target), *renames)
            yield Diagnosis(message, f"Your {key(path)} is passed on as it is.", [candidate], paths=own)
    for rename in for_other_level(context, violation):
        why = "Pods and containers have different fields, and the chart has a value for each."
        yield Diagnosis(message, why, [relocation(rename)], paths=[rename.path])
    yield Diagnosis(
        message,
        f"Kubernetes {context.evaluation.cluster.version} does not know this field here.",
        [] if own else list(_respellings(context, violation)),
        certain=True,
        culprit="input" if own else "chart",
        places=[] if own else list(context.template_places())[:1],
        paths=own or (None if fed or violation.outcome == "refused" else []),
        advice="Check the field's spelling and depth, and the Kubernetes version that introduced it.",
        # What the chart alone writes, and the server drops, is nothing that the user asked for.
        severity="info" if not fed and violation.outcome != "refused" else None,
    )


def _respellings(context: DiagnosisContext, violation: Violation) -> Iterator[Candidate]:
    name = str(violation.field[-1])
    for origin in context.origins_of(context.lines[:1])[:1]:
        for right in nearest_names(name, violation.alternatives)[:1]:
            if (start := patches.offset_of(origin, name)) is not None:
                yield patches.splice(f"write `{right}`", origin.use.token.file, start, start + len(name), right)


RULE = Rule(explain, Example("securityContext:\n  runAsuser: 1000\n"), owns=("unknown-field",))
