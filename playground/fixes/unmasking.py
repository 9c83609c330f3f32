"""Takes a further error out of the way, so that a change can be judged by its output after all."""

from dataclasses import replace

from playground.common.values import MISSING, KeyPath, overlaps, up_to_list
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import refusals
from playground.diagnosis.rule import Candidate
from playground.evaluate import Evaluation
from playground.fixes.change import Change
from playground.fixes.edits import applied
from playground.inputs.release import Remove
from playground.render.failure import SCHEMA_HEADER

MOST_ERRORS = 6


def unmasked(change: Change) -> Change | None:
    """The same change between two inputs that lack the other errors. None if no such inputs are found."""
    for _ in range(MOST_ERRORS):
        before: Evaluation | None
        after: Evaluation | None
        if change.after.render.error.startswith(SCHEMA_HEADER):
            before, after = change.before.without_schema, change.after.without_schema
        else:
            paths = _other_culprits(change)
            before, after = _without(change.before, paths), _without(change.after, paths)
        if not (before and after):
            return None
        change = Change(DiagnosisContext(before, change.fault), replace(after, edited_from=before))
        if not change.after.render.error:
            return change
    return None


def _other_culprits(change: Change) -> list[KeyPath]:
    """The user's values behind the errors that are left, with any list that holds one."""
    errors = (DiagnosisContext(change.after, each) for each in refusals(change.after) if each.severity == "error")
    written = (path for each in errors for path in each.paths if each.written(path) is not MISSING)
    edited = [setting.path for setting in change.edited]
    return [
        path for path in dict.fromkeys(map(up_to_list, written)) if not any(overlaps(path, each) for each in edited)
    ]


def _without(evaluation: Evaluation, paths: list[KeyPath]) -> Evaluation | None:
    outermost = (path for path in paths if not any(path[:length] in paths for length in range(len(path))))
    outcomes = applied(evaluation, Candidate("", tuple(map(Remove, outermost)))) if paths else ()
    rest = next((after for _, after in outcomes if not after.input_errors), None)
    return rest if not rest or evaluation.release.deployer.check_schema else rest.without_schema
