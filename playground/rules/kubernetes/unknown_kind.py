"""An object's kind, API version or hook does not exist.

The name may be misspelt. A custom resource also fails if its CRD is a template of the same release: Helm looks up every
kind before it creates anything, so the CRD belongs in `crds/`.
"""

from collections.abc import Iterator

from playground.common.values import value_at
from playground.diagnosis import patches
from playground.diagnosis.context import Clues
from playground.diagnosis.key_suggestions import nearest_names
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.inputs.release import Put

HOOKS = [f"{when}-{event}" for event in ("install", "upgrade", "delete", "rollback") for when in ("pre", "post")]


def explain(clues: Clues) -> Iterator[Diagnosis]:
    objection = clues.fault.objections[0]
    assert objection.document
    written = str(value_at(objection.document.data, objection.field))
    choices = [*HOOKS, "test"] if objection.kind == "unknown-hook" else list(objection.alternatives)
    guesses = choices[:2] if objection.field == ("apiVersion",) else nearest_names(written, choices)[:1]
    fed = [path for paths in clues.feeders.values() for path in paths if clues.written(path) == written]
    yield Diagnosis(
        clues.fault.message,
        f"Did you mean `{guesses[0]}`?" if guesses else "",
        [candidate for guess in guesses for candidate in _candidates(clues, written, guess)],
        certain=True,
        culprit="input" if fed else "chart",
        paths=fed,
        severity="info" if not fed and not guesses and objection.outcome != "refused" else None,
    )


def _candidates(clues: Clues, written: str, guess: str) -> Iterator[Candidate]:
    for path in (path for paths in clues.feeders.values() for path in paths if clues.written(path) == written):
        yield Candidate(f"Write `{guess}`", (Put(path, guess),))
    for origin in clues.origins_of(clues.lines[:1]):
        if (start := patches.offset_of(origin, written)) is not None:
            yield patches.splice(f"write `{guess}`", origin.use.token.file, start, start + len(written), guess)


RULE = Rule(
    explain,
    Example(
        "replicaCount: 2\n",
        chart={"templates/account.yaml": "apiVersion: v1\nkind: Serviceaccount\nmetadata:\n  name: app\n"},
    ),
    owns=("unknown-kind", "unknown-hook"),
)
