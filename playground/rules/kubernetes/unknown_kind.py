"""An object's kind or API version does not exist.

The name may be misspelt. A custom resource also fails if its CRD is a template of the same release: Helm looks up every
kind before it creates anything, so the CRD belongs in `crds/`.
"""

from collections.abc import Iterator

from playground.common.names import nearest_names
from playground.common.values import value_at
from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.inputs.release import Put


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    violation = context.fault.violations[0]
    assert violation.document
    written = str(value_at(violation.document.data, violation.field))
    choices = list(violation.alternatives)
    guesses = choices[:2] if violation.field == ("apiVersion",) else nearest_names(written, choices)[:1]
    fed = [path for paths in context.source_values.values() for path in paths if context.written(path) == written]
    yield Diagnosis(
        context.fault.message,
        f"Did you mean `{guesses[0]}`?" if guesses else "",
        [candidate for guess in guesses for candidate in _candidates(context, written, guess)],
        certain=True,
        culprit="input" if fed else "chart",
        paths=fed,
        severity="info" if not fed and not guesses and violation.outcome != "refused" else None,
    )


def _candidates(context: DiagnosisContext, written: str, guess: str) -> Iterator[Candidate]:
    for path in (
        path for paths in context.source_values.values() for path in paths if context.written(path) == written
    ):
        yield Candidate(f"Write `{guess}`", (Put(path, guess),))
    for origin in context.origins_of(context.lines[:1]):
        if (start := patches.offset_of(origin, written)) is not None:
            yield patches.splice(f"write `{guess}`", origin.use.token.file, start, start + len(written), guess)


RULE = Rule(
    explain,
    Example(
        "replicaCount: 2\n",
        chart={"templates/account.yaml": "apiVersion: v1\nkind: Serviceaccount\nmetadata:\n  name: app\n"},
    ),
    owns=("unknown-kind",),
)
