"""The template indents its output wrongly, or trims a line break that YAML needs.

`{{-` removes the line break before an action, so what follows needs `nindent`, which puts one back; `indent` does not.
The number must match the lines around it. Such a fault often stays unseen until someone sets the value that it prints.
"""

import re
from collections.abc import Iterator

from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, Step
from playground.diagnosis.rule import Diagnosis, Example, Rule, config_map
from playground.diagnosis.whitespace import whitespace_patches
from playground.evaluate import Evaluation
from playground.render.sourcemap.provenance import Line
from playground.render.templates.reads import Use, covers

GAP = re.compile(r"""[^\s:] {2,}(?:- |[\w"'./-]+:\s)""")  # then an item or a key


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    """The silent case: a block lands at the end of a text or a comment, and YAML takes it for more of that."""
    renderer = evaluation.renderer
    suspects = {
        use
        for pattern, readers in renderer.outline.readers.items()
        for _, use in readers
        if use.token.trims_left and "indent" in use.token.words and use.token.prints
        if pattern and any(covers(pattern, each.path) for each in evaluation.choices)
    }
    joined: dict[Use, list[Line]] = {}
    for document in evaluation.render.documents if suspects else ():
        for match in GAP.finditer(document.text) if document.kind != "CustomResourceDefinition" else ():
            line = document, document.line_at(match.start())
            for origin in renderer.trace.origins(*line) if renderer.trace else ():
                before = document.lines[line[1] - 1][: origin.start].strip()
                if origin.use in suspects and not origin.line and before and not before.endswith((":", "-")):
                    joined.setdefault(origin.use, []).append(line)
    for use, lines in joined.items():
        message = f"The template joins a block to the line above it, in {evaluation.objects.name_of(lines[0][0])}."
        symptom = "joined-block", use.token.file, use.token.start
        yield Fault("joined-block", "warning", message, (symptom,), Step.OBJECTS, lines=tuple(dict.fromkeys(lines)))


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    evaluation = context.evaluation
    for patch in (each for each in whitespace_patches(context) if each.use.token.prints):
        named = context.named_by([patch.use]) or context.source_values.get(patch.line, [])
        settings = [setting for path in named for setting in evaluation.settings_under(path)]
        causes = [*settings[:2], *[setting for setting in context.triggers if setting not in settings][:2]]
        yield Diagnosis(
            f"The chart's template {patch.reason}, which breaks {evaluation.objects.name_of(patch.line[0])}.",
            "This is a bug in the chart. Your values only make the template take this path.",
            [patch.candidate],
            certain=context.fault.kind == "joined-block",
            culprit="chart",
            places=[evaluation.renderer.outline.place(patch.use, patch.reason), *(each.place for each in causes)],
            paths=named,
        )


RULE = Rule(
    explain,
    Example("settings:\n  region: north\n", chart=config_map("  {{- toYaml .Values.settings | indent 2 }}")),
    owns=("joined-block",),
    explains=("broken-yaml", "unknown-field", "type", "malformed"),
    detect=detect,
)
