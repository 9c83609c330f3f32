"""The rules for what a reader finds: the reader has the message and the repairs already."""

from collections.abc import Iterator

from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.inputs.release import ProblemKind


def reader_rule(kind: ProblemKind, example: Example) -> Rule:
    return Rule(_explain, example, owns=(kind,))


def _explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    problem = context.fault.problem
    assert problem

    candidates = [Candidate(each.title or "Write it as meant", edits=each.edits) for each in problem.repairs]
    paths = [problem.intended[0]] if problem.intended else []
    yield Diagnosis(problem.message, problem.explanation, candidates, certain=True, places=problem.places, paths=paths)
