"""The template writes a field at the wrong level, or lacks the line that opens a list.

Kubernetes' schema has the field, but one level further in or out: in the pod and not the container, or beside `labels`
and not inside them.
"""

from collections.abc import Iterator

from playground.common.names import words
from playground.common.values import MISSING, KeyPath, dotted, value_at
from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.diagnosis.template_entries import block_of_field, column_of, inserted, moved, place_of, replaced
from playground.diagnosis.written_keys import key_above
from playground.manifests.document import Document
from playground.manifests.kube_object import mapping


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    violation = context.fault.violations[0]
    document, field = violation.document, violation.field
    if not document or not field or not (block := block_of_field(context, document, field)):
        return
    name = context.evaluation.objects.name_of(document)
    is_list = isinstance(value_at(document.data, field), list)
    if is_list and violation.expected == "object":
        lists = [each for each in context.fields_at(field) if _is_list(context, document, (*field, each))]
        for key in lists if len(lists) == 1 else ():
            line = " " * (block.head.column + 2) + f"{key}:"
            yield Diagnosis(
                f"The template lacks the line `{key}:` under `{dotted(field)}` of {name}.",
                f"This is a bug in the chart. {context.fault.message}",
                [inserted(f"add the line `{key}:`", block, block.head.start + len(block.head.text), [line])],
                culprit="chart",
                places=[place_of(context, block, f"needs `{key}:` under it")],
            )
    if str(field[-1]) not in block.head.text or field[-1] in context.fields_at(field[:-1]):
        return
    if _continues_list_above(document, field) and block.head.text.rstrip().endswith(":"):
        head = block.head
        yield Diagnosis(
            f"The template opens `{field[-1]}` in {name}, where its items belong to the list above.",
            f"This is a bug in the chart. {context.fault.message}",
            [
                patches.splice(
                    f"remove the line `{field[-1]}:`", block.file, head.start, head.start + len(head.text), ""
                )
            ],
            culprit="chart",
            places=[place_of(context, block, "no such field")],
        )
    for home in _homes(context, document, field):
        yield Diagnosis(
            f"The template writes `{field[-1]}` at the wrong level of {name}: it belongs in `{dotted(home)}`.",
            f"This is a bug in the chart. {context.fault.message}",
            list(_candidates(context, document, field, home)),
            culprit="chart",
            places=[place_of(context, block, "wrong level")],
        )


def _is_list(context: DiagnosisContext, document: Document, field: KeyPath) -> bool:
    schema = context.evaluation.cluster.field_schema(document, field, context.evaluation.known_crds)
    return schema is not None and schema.type == "array"


def _continues_list_above(document: Document, field: KeyPath) -> bool:
    """As `extraVolumes` does `volumes`."""
    above = key_above(document.data, field)
    are_lists = above and all(isinstance(value_at(document.data, each), list) for each in (above, field))
    return bool(above and are_lists and words(str(field[-1]))[1:] == words(str(above[-1])))


def _homes(context: DiagnosisContext, document: Document, field: KeyPath) -> Iterator[KeyPath]:
    """The maps that another indentation could put it in, and whose schema has such a field."""
    siblings = list(mapping(value_at(document.data, field[:-1])))
    inner = (*field[:-1], *siblings[: siblings.index(field[-1])][-1:]) if field[-1] in siblings else field[:-1]
    ends = []
    while inner != field[:-1] and isinstance(node := value_at(document.data, inner), dict | list) and node:
        ends.append(inner)
        inner = (*inner, list(node)[-1] if isinstance(node, dict) else len(node) - 1)
    for home in [*ends, *(field[:length] for length in range(len(field) - 2, 0, -1))]:
        is_free = (
            isinstance(value_at(document.data, home), dict) and value_at(document.data, (*home, field[-1])) is MISSING
        )
        if is_free and field[-1] in context.fields_at(home):
            yield home


def _candidates(context: DiagnosisContext, document: Document, field: KeyPath, home: KeyPath) -> Iterator[Candidate]:
    """Along with the fields beside it that belong there too. Where they stand, or else above the block they are in."""
    parent, title = field[:-1], f"move `{field[-1]}` into `{dotted(home)}`"
    belonging = set(context.fields_at(home)) - set(context.fields_at(parent))
    names = [name for name in mapping(value_at(document.data, parent)) if name in belonging]
    found = (block_of_field(context, document, (*parent, name)) for name in names)
    blocks = [block.with_own_conditions() for block in found if block]
    first = next(iter(value_at(document.data, home)))
    delta = column_of(document, (*home, first)) - column_of(document, field)
    yield patches.together(title, (replaced("", block, block.shifted(delta)) for block in blocks))
    holder = block_of_field(context, document, field[: len(home) + 1]) if len(home) < len(parent) else None
    if holder and all(block.file == holder.file for block in blocks):
        yield patches.together(title, (moved("", block, delta, holder.start) for block in blocks))


RULE = Rule(
    explain,
    Example(
        "pullSecret: registry\n",
        chart={
            "templates/pod.yaml": "apiVersion: v1\nkind: Pod\nmetadata:\n  name: job\nspec:\n  containers:\n"
            "    - name: job\n      imagePullSecrets:\n        - name: {{ .Values.pullSecret }}\n      image: job\n"
        },
    ),
    explains=("unknown-field", "type"),
)
