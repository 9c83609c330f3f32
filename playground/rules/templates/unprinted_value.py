"""The template asks whether your value is set, and then prints something else.

A block that was copied and half edited tests one value and prints another. Without its `{{ }}`, a value's name is
printed as text.
"""

import re
from collections.abc import Iterator

from playground.common.names import likeness
from playground.common.text import place_at
from playground.common.values import MISSING, KeyPath, value_at
from playground.diagnosis import patches
from playground.diagnosis.carry_over import to_probe
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.counterfactual import differs_with
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.phrases import key
from playground.diagnosis.references import expression_for
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule, config_map
from playground.evaluate import Evaluation
from playground.render.sourcemap.provenance import probes_for
from playground.render.subcharts import Scope
from playground.render.templates.reads import Use
from playground.report import Place

EMPTY: tuple[object, ...] = (MISSING, None, False, "", [], {})


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    texts = (each for each in evaluation.choices if isinstance(each.value, str) and each.value)
    for path in dict.fromkeys(each.path[:length] for each in texts for length in range(1, len(each.path) + 1)):
        if any(_printed_instead(evaluation, path)):
            yield value_fault("unprinted-value", f"The template asks for {key(path)}, but does not print it.", path)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    path = context.fault.paths[0]
    for place, candidate in _printed_instead(context.evaluation, path):
        yield Diagnosis(
            context.fault.message,
            "This is a bug in the chart: your value only switches the block on.",
            [candidate],
            certain=True,
            culprit="chart",
            places=[place, *context.places_of(path)[:1]],
        )


def _is_only_tested(evaluation: Evaluation, path: KeyPath) -> bool:
    renderer = evaluation.renderer
    texts = [each for each in evaluation.settings_under(path) if isinstance(each.value, str)]
    return not differs_with(renderer, probes_for(renderer, texts))


def _printed_instead(evaluation: Evaluation, path: KeyPath) -> Iterator[tuple[Place, Candidate]]:
    """In the blocks that ran because of the value: its name as text, or an empty value with a name like its own."""
    outline = evaluation.renderer.outline
    is_tested = path in outline.only_tested
    guards = {use: scope for scope, use in outline.readers.get(path, ())}
    templates = [outline.templates[file] for file in dict.fromkeys(guard.token.file for guard in guards)]
    line_ends = f".{path[-1]}\n", f".{path[-1]}\r\n"
    if not (is_tested or any(end in each.text for each in templates for end in line_ends)):
        return
    evaluation = to_probe(evaluation, path)
    renderer = evaluation.renderer
    for use in (use for each in templates for use in each.uses):
        scope = next((guards[guard] for guard in use.guards if guard in guards), None)
        if scope and (expression := expression_for(scope, path, "")):
            as_text = list(_as_text(evaluation, use, expression))
            others = list(_other_value(evaluation, scope, use, path)) if is_tested else []
            if (as_text or others) and renderer.trace and use in renderer.trace.ran:
                yield from as_text or (others if _is_only_tested(evaluation, path) else ())


def _as_text(evaluation: Evaluation, use: Use, expression: str) -> Iterator[tuple[Place, Candidate]]:
    token = use.token
    for match in re.finditer(rf"(?m)(?<=: )\$?{re.escape(expression)}\r?$", token.body) if token.kind == "text" else ():
        start, name = token.start + match.start(), match[0].strip()
        place = place_at(evaluation.chart.file(token.file), start, start + len(name), "template", "printed as text")
        yield place, patches.splice("add `{{ }}`", token.file, start, start + len(name), f"{{{{ {name} | quote }}}}")


def _other_value(evaluation: Evaluation, scope: Scope, use: Use, path: KeyPath) -> Iterator[tuple[Place, Candidate]]:
    token = use.token
    for word in dict.fromkeys(token.words) if token.prints or token.kind == "with" else ():
        if word[0] not in ".$" or not likeness(word.rpartition(".")[2], str(path[-1])):
            continue
        read = [scope.from_top(pattern) for pattern in use.names.get(word, ())]
        is_defined = word[0] == "$" or use.define or any(guard.token.kind in ("with", "range") for guard in use.guards)
        if (read or not is_defined) and all(value_at(evaluation.renderer.merged, each) in EMPTY for each in read):
            right = expression_for(scope, path, word.partition(".Values")[0] if ".Values" in word else "$")
            yield (
                evaluation.renderer.outline.place(use, "prints this instead"),
                patches.renamed(token, word, right or word),
            )


RULE = Rule(
    explain,
    Example(
        "issuer: https://login.example.com\n",
        chart=config_map("  {{- if .Values.issuer }}", "  issuer: .Values.issuer", "  {{- end }}"),
    ),
    owns=("unprinted-value",),
    detect=detect,
)
