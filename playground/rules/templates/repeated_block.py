"""The template opens the same block twice, such as `annotations`, and one of them holds your values.

The second block replaces the first whole, so the first one's entries are never deployed. Flux refuses the release.
"""

from collections.abc import Iterator

from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, refusals
from playground.diagnosis.phrases import keys
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.diagnosis.template_entries import block_of_line, inserted, replaced
from playground.evaluate import Evaluation
from playground.render.sourcemap.trace import Origin


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    for fault in refusals(evaluation):
        if (
            fault.kind == "duplicate-key"
            and fault.severity == "info"
            and _openings(DiagnosisContext(evaluation, fault))
        ):
            symptoms = tuple(("block", symptom) for symptom in fault.symptoms)
            yield Fault("repeated-block", "warning", fault.message, symptoms, violations=fault.violations)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    if not (origins := _openings(context)):
        return
    violation = context.fault.violations[0]
    assert violation.document
    name, place = violation.field[-1], context.evaluation.objects.name_of(violation.document)
    fed = [
        path for paths in context.source_values.values() for path in paths if context.evaluation.settings_under(path)
    ]
    yield Diagnosis(
        f"The template writes `{name}` twice in {place}, and the second block replaces the first.",
        f"This is a bug in the chart. Your {keys(fed)} only makes it write both.",
        [*_joined(context, origins, f"{name}:"), *_gathered(context)],
        certain=True,
        culprit="chart",
        places=[*(origin.places("opens it")[0] for origin in origins), *context.places_of(fed[0])[:1]],
        paths=fed,
        advice=f"The template has to write `{name}` once, with the entries of both.",
    )


def _openings(context: DiagnosisContext) -> list[Origin]:
    """The template's own text for each of two blocks, if the first has entries that are lost."""
    violation = context.fault.violations[0]
    if not violation.document or len(entries := context.entries(violation.document, violation.field)) != 2:
        return []
    first, second = (node.value for _, node in entries)
    if not isinstance(first, dict | list) or type(first) is not type(second) or all(each in second for each in first):
        return []
    lines = [context.lines_of(violation.document, *entry)[0] for entry in entries]
    origins = [origin for line in lines for origin in context.origins_of([line])[:1] if origin.use.token.kind == "text"]
    is_fed = any(context.evaluation.settings_under(path) for paths in context.source_values.values() for path in paths)
    return origins if len(origins) == 2 and is_fed else []


def _joined(context: DiagnosisContext, origins: list[Origin], opening: str) -> Iterator[Candidate]:
    """One opening line, ahead of the conditions around the first, for two blocks that follow each other."""
    file = origins[0].use.token.file
    source = context.evaluation.chart.file(file).text
    offsets = [offset for origin in origins if (offset := patches.offset_of(origin, opening)) is not None]
    if len(offsets) != 2 or origins[1].use.token.file != file:
        return
    spans = [patches.line_span(source, offset) for offset in offsets]
    guards = [guard for guard in origins[0].use.guards if guard not in origins[1].use.guards]
    start = patches.line_span(source, guards[0].token.start)[0] if guards else spans[0][0]
    parts = [patches.splice("", file, start, start, source[slice(*spans[0])])]
    parts += [patches.splice("", file, *span, "") for span in spans]
    yield patches.together("join the two blocks", parts)


def _gathered(context: DiagnosisContext) -> Iterator[Candidate]:
    """The entries of one block at the end of the other, for two with something between them."""
    violation = context.fault.violations[0]
    assert violation.document
    entries = context.entries(violation.document, violation.field)
    first, second = (block_of_line(context, context.lines_of(violation.document, *each)[0]) for each in entries)
    if not (first and second and first.file == second.file):
        return
    for kept, other in ((first, second), (second, first)):
        whole = other.with_own_conditions()
        if kept.with_own_conditions() == kept and other.head.text.rstrip().endswith(":"):
            lines = [whole.lines[index].text.rstrip("\r\n") for index in whole.span if index != other.span[0]]
            yield patches.together(
                "join the two blocks", [inserted("", kept, kept.end, lines), replaced("", whole, "")]
            )


RULE = Rule(
    explain,
    Example(
        "podLabels:\n  team: web\n",
        chart={
            "templates/account.yaml": "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: app\n"
            "  {{- with .Values.podLabels }}\n  labels:\n    {{- toYaml . | nindent 4 }}\n  {{- end }}\n"
            "  labels:\n    tier: back\n"
        },
    ),
    owns=("repeated-block",),
    explains=("duplicate-key",),
    detect=detect,
)
