"""A template's `printf` is given a type that its verb does not take.

Go then prints the complaint in place of the value: `%!s(float64=1.2)`. Numbers from a values file are floats, which
suit neither `%s` nor `%d`. `%v` takes anything.
"""

import re
from collections.abc import Iterator

from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault
from playground.diagnosis.phrases import key, kind_of
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule, config_map
from playground.diagnosis.shapes import retyped
from playground.evaluate import Evaluation
from playground.inputs.release import Put
from playground.render.printing import go_text

COMPLAINT = re.compile(r"%!([sdq])\((?:float64|int64|bool|string)=([^)\n]*)\)")


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    written = {go_text(setting.value) for setting in evaluation.release.settings}
    found = [
        (match[0], (document, document.line_at(match.start())))
        for document in evaluation.render.documents
        for match in (COMPLAINT.finditer(document.text) if "%!" in document.text else ())
        if match[2] in written
    ]
    for text in dict.fromkeys(text for text, _ in found):
        lines = tuple(line for own, line in found if own == text)
        yield Fault("wrong-format-verb", "warning", f"A value comes out as `{text}`.", (text,), lines=lines)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    match = next(filter(None, (COMPLAINT.search(document.lines[line - 1]) for document, line in context.lines)), None)
    for setting in [each for each in context.settings if match and go_text(each.value) == match[2]][:1]:
        assert match
        candidates = [
            Candidate(f"Make {key(setting.path)} {kind_of(value)}", (Put(setting.path, value),))
            for value in retyped(setting)
        ]
        uses = context.evaluation.renderer.outline.with_callees(context.uses)
        for token in [use.token for use in uses if f"%{match[1]}" in use.token.body and use.names][:3]:
            candidates.append(patches.patch("format it with `%v`", token, token.body.replace(f"%{match[1]}", "%v")))
        yield Diagnosis(
            f"{key(setting.path)} is {kind_of(setting.value)}, which `%{match[1]}` prints as `{match[0]}`.",
            "Go's printf converts nothing: a value of another type comes out as a complaint.",
            candidates,
            certain=True,
            paths=[setting.path],
        )
        return
    if context.fault.kind == "wrong-format-verb":
        yield Diagnosis(context.fault.message, "The template's printf does not take its type.", certain=True)


RULE = Rule(
    explain,
    Example("build: 42\n", chart=config_map('  build: {{ printf "b-%s" .Values.build | quote }}')),
    owns=("wrong-format-verb",),
    explains=("invalid", "broken-yaml"),
    detect=detect,
)
