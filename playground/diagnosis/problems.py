"""The rules for what a reader finds: the reader has the message and the repairs already."""

from collections.abc import Iterator

from playground.common.values import same, value_at
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.evaluate import Evaluation


def reader_rule(kind: str, example: Example) -> Rule:
    return Rule(_explain, example, owns=(kind,))


def _explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    problem = context.fault.problem
    assert problem

    def wish(after: Evaluation) -> bool:
        if not problem.wish or after.input_errors:
            return True
        return same(value_at(after.release.values, problem.wish[0]), problem.wish[1])

    candidates = [Candidate(each.title or "Write it as meant", edits=each.edits, wish=wish) for each in problem.repairs]
    paths = [problem.wish[0]] if problem.wish else []
    yield Diagnosis(problem.message, problem.explanation, candidates, certain=True, places=problem.places, paths=paths)
