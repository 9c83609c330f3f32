"""A value was read as a number or a boolean, and comes out as other text.

Without quotes, `1.10` is the number 1.1, `0123` is octal, and `no` is false. Helm also holds every number from a values
file as a float, which prints as `1e+06` from one million up.
"""

from collections.abc import Iterator

from playground.common.values import MISSING, KeyPath, overlaps, value_at
from playground.common.yamltree import key_name, typed
from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.phrases import key, kind_of
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.inputs.release import Put, Rename, Setting
from playground.manifests.document import Document
from playground.manifests.objects import decoded, readable
from playground.render.defaults import default_values
from playground.render.printing import go_text, shows
from playground.render.sourcemap import provenance
from playground.render.sourcemap.provenance import Line
from playground.report import Culprit

KEEPS_TYPES = {"toYaml", "toJson", "toPrettyJson", "toRawJson", "toToml"}
QUANTITIES = ("limits", "requests")


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    for path, written in _changed_keys(evaluation).items():
        yield value_fault("changed-by-typing", f"The key `{written}` is read as `{path[-1]}`.", path)
    for setting in filter(lambda each: _is_changed(evaluation, each), evaluation.release.settings):
        if lines := tuple(_as_text(evaluation, setting)):
            yield value_fault("changed-by-typing", _message(setting), setting.path, lines=lines)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    for path, written in _changed_keys(context.evaluation).items():
        if any(overlaps(path, each) for each in context.paths):
            candidate = Candidate(f"Put the key `{written}` in quotes", (Rename(path, (*path[:-1], written)),))
            why = "YAML types keys as it types values, and Helm then turns them back into text."
            yield Diagnosis(f"The key `{written}` is read as `{path[-1]}`.", why, [candidate], True, paths=[path])
    for setting in [each for each in context.settings if _is_changed(context.evaluation, each)][:2]:
        candidates = [Candidate(f"Put {key(setting.path)} in quotes", (Put(setting.path, setting.written),))]
        why = f"Without quotes, YAML reads {setting.written} as {kind_of(setting.value)}, and its spelling is lost."
        if is_large := setting.written.isdecimal() and setting.written[0] != "0" and "e+" in go_text(setting.value):
            why = "Helm holds every number from a values file as a float, and Go prints a large float with an exponent."
            for use, name in [(origin.use, name) for origin in context.actions[:1] for name in origin.use.names][:1]:
                body = patches.converted(use.token, name, "int64")
                candidates.append(patches.patch("convert it with `int64`", use.token, body))
        certain = context.fault.kind == "changed-by-typing"
        culprit: Culprit = "chart" if is_large else "input"
        yield Diagnosis(_message(setting), why, candidates, certain, culprit, paths=[setting.path])


def _changed_keys(evaluation: Evaluation) -> dict[KeyPath, str]:
    """By path, the key as written. A chart whose own defaults have the same accident is at peace with it."""
    found = {}
    for setting in evaluation.release.settings:
        for depth, place in enumerate(setting.key_places, 1):
            path, written = setting.path[:depth], place.snippet[place.column - 1 : place.end_column - 1]
            if isinstance(path[-1], str) and written != path[-1] and key_name(typed(written)) == path[-1]:
                found[path] = written
    return {path: text for path, text in found.items() if value_at(default_values(evaluation.chart), path) is MISSING}


def _is_changed(evaluation: Evaluation, setting: Setting) -> bool:
    printed, default = go_text(setting.value), value_at(default_values(evaluation.chart), setting.path)
    if not isinstance(setting.value, int | float) or setting.stand_in or printed == setting.written.lower():
        return False
    # Where the chart itself has a boolean or a number, the value is what counts, not its spelling.
    if isinstance(setting.value, bool):
        return not isinstance(default, bool)
    return "e+" in printed or setting.written.startswith("0") > ("." in printed) or not isinstance(default, int | float)


def _as_text(evaluation: Evaluation, setting: Setting) -> Iterator[Line]:
    printed, renderer = go_text(setting.value), evaluation.renderer
    lines = [
        (document, number)
        for document in evaluation.render.documents
        if document.kind != "CustomResourceDefinition" and shows(readable(document), printed)
        for number, text in enumerate(document.lines, 1)
        if shows(decoded(text) if document.kind == "Secret" else text, printed) and _is_text(document, number)
    ]
    for line, paths in provenance.source_values(renderer, lines[:50]).items():
        origins = renderer.origins(*line)
        if setting.path in paths and not any(KEEPS_TYPES & set(origin.use.token.words) for origin in origins):
            yield line


def _is_text(document: Document, line: int) -> bool:
    field = document.field_at(line)
    return isinstance(value_at(document.data, field), str) and not any(step in QUANTITIES for step in field)


def _message(setting: Setting) -> str:
    return f"{key(setting.path)} is written `{setting.written}`, but comes out as `{go_text(setting.value)}`."


RULE = Rule(
    explain,
    Example("image:\n  tag: 2.10\n"),
    owns=("changed-by-typing",),
    explains=("invalid",),
    detect=detect,
)
