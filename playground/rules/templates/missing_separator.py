"""Two objects run together for want of a `---` between them.

YAML reads them as one map whose keys repeat. Helm keeps the last of each key, so every object but the last is lost
without a word.
"""

from collections.abc import Iterator

from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, Step
from playground.diagnosis.rule import Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.manifests.document import Document


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    for document in evaluation.render.documents:
        if starts := _later_starts(document):
            message = f"{len(starts) + 1} objects run together as {evaluation.objects.name_of(document)}."
            lines = tuple((document, line) for line in starts)
            yield Fault(
                "missing-separator", "warning", message, (("joined", document.source),), Step.OBJECTS, lines=lines
            )


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    for document in context.fault.documents[:1]:
        if not (starts := _later_starts(document)):
            continue
        candidates, places = [], []
        for origin in context.origins_of([(document, starts[0])])[:1]:
            places = origin.places("needs --- before it")
            place = places[0] if origin.use.token.kind == "text" else places[-1]
            file = place.file.partition("/")[2]
            source = context.evaluation.chart.file(file).text
            start = patches.offset_of_line(source, place.line)
            candidates.append(patches.splice("add `---`", file, start, start, "---" + patches.line_break(source)))
        yield Diagnosis(
            f"The template writes {len(starts) + 1} objects with no `---` between them, so they are read as one.",
            "This is a bug in the chart. Where the repeated keys are accepted, only the last object is deployed.",
            candidates,
            certain=True,
            culprit="chart",
            places=places[:1],
        )


def _later_starts(document: Document) -> list[int]:
    entries = document.root.entries
    if sum(key.text == "kind" for key, _ in entries) < 2:
        return []
    return [document.line_at(key.start) for key, _ in entries[1:] if key.text == entries[0][0].text]


RULE = Rule(
    explain,
    Example(
        "accounts: [reader, writer]\n",
        chart={
            "templates/accounts.yaml": "{{- range .Values.accounts }}\napiVersion: v1\nkind: ServiceAccount\n"
            "metadata:\n  name: {{ . }}\n{{- end }}\n"
        },
    ),
    owns=("missing-separator",),
    explains=("duplicate-key",),
    detect=detect,
)
