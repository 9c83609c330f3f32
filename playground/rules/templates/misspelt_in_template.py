"""A template misspells the name of a value or of a named template.

The chart's values.yaml offers a key, and the template reads a slightly different one, or its namesake in the section
that the template was copied from. An `include` of a name that nothing defines stops the render.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from playground.common.names import SAME_WORD, likeness, nearest_names
from playground.common.values import MISSING
from playground.diagnosis import patches
from playground.diagnosis.complaints import UndefinedTemplate
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.counterfactual import differs_patched
from playground.diagnosis.effect import closed_switches
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.manuals import documented_start
from playground.diagnosis.phrases import key
from playground.diagnosis.references import WrongReference, in_place_of, misspellings, slips_behind
from playground.diagnosis.rule import Diagnosis, Example, Rule, config_map
from playground.evaluate import Evaluation
from playground.report import Place

MOST_TRIED = 3
FIRST_FIELD = re.compile(r"\$?\.(\w+)")
BUILT_IN = ("Values", "Release", "Chart", "Capabilities", "Files", "Template")


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    """A value that works in most places, and is misspelt in one."""
    renderer = evaluation.renderer
    chosen = {each.path[:length] for each in evaluation.release.settings for length in range(1, len(each.path) + 1)}
    for wrong in (each for path in sorted(chosen, key=str) for each in misspellings(renderer.outline, path)):
        if wrong.meant in renderer.outline.readers and differs_patched(renderer, wrong.candidate):
            yield value_fault("misspelt-read", _message(wrong), wrong.meant)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    if context.fault.failure:
        yield from _of_include(context)
        yield from _of_built_in(context)
        yield from _of_missing_block(context)
    elif context.fault.kind == "misspelt-read":
        for wrong in misspellings(context.evaluation.renderer.outline, path := context.fault.paths[0]):
            yield replace(_diagnosis(context, wrong, context.places_of(path)[:1]), certain=True)
    else:
        yield from _of_value(context)


def _of_built_in(context: DiagnosisContext) -> Iterator[Diagnosis]:
    failure = context.fault.failure
    assert failure
    for token in (use.token for use in failure.stack[:1]):
        match = FIRST_FIELD.match(failure.expression)
        if match and match[1] not in BUILT_IN and (names := nearest_names(match[1], BUILT_IN, SAME_WORD)):
            right = match[0].replace(match[1], names[0])
            candidate = patches.patch(f"write `{right}`", token, token.body.replace(f"{match[0]}.", f"{right}."))
            message = f"The template reads `{match[0]}`, where Helm has `{right}`."
            yield Diagnosis(message, "Names in templates are exact.", [candidate], culprit="chart", paths=[])


def _of_include(context: DiagnosisContext) -> Iterator[Diagnosis]:
    outline = context.evaluation.renderer.outline
    if not (undefined := context.fault.says(UndefinedTemplate)):
        return
    name = undefined.name
    # A template copied from another chart keeps that chart's prefix. One with values of its own is a missing subchart.
    prefix, _, rest = name.partition(".")
    is_copied = rest and context.default((prefix,)) is MISSING
    namesakes = [known for known in outline.defines if is_copied and known.partition(".")[2] == rest]
    near = [known for known in nearest_names(name, outline.defines) if likeness(name, known) > 0.85]
    # The same last word, under a prefix that is a slip away: `commons.fullname` for `common.names.fullname`.
    near += [
        known
        for known in sorted(outline.defines, key=len)
        if known.rpartition(".")[2] == name.rpartition(".")[2] and likeness(prefix, known.partition(".")[0]) > 0.85
        if prefix != known.partition(".")[0]
    ]
    tokens = [use.token for use in outline.callers.get(name, ())]
    candidates = [
        patches.together(
            f"write `{known}`",
            [patches.patch("", token, token.body.replace(f'"{name}"', f'"{known}"')) for token in tokens],
        )
        for known in (near or (namesakes if len(namesakes) == 1 else []))[:1]
    ]
    yield Diagnosis(
        f"The template includes `{name}`, which the chart does not define.",
        "The name is misspelt, or belongs to a library chart that is not among the dependencies.",
        candidates,
        certain=True,
        culprit="chart",
        advice=f"Define `{name}`, or add the chart that does.",
    )


def _of_value(context: DiagnosisContext) -> Iterator[Diagnosis]:
    outline, path = context.evaluation.renderer.outline, context.fault.paths[0]
    offered = documented_start(outline.chart, path)
    is_section = isinstance(default := context.default(offered), dict) and default and offered != path
    # Where a template does read the key, a condition is the likelier cause, and any other template means its own key.
    reading = {use.template for _, use in outline.readers.get(offered, ())}
    if not offered or is_section or (reading and closed_switches(context.evaluation, path)):
        return
    wrongs = (each for each in in_place_of(outline, offered) if not reading or each.uses[0].template in reading)
    # Where one prints it, only a condition around that can be wrong.
    if printing := [use for _, use in outline.readers.get(offered, ()) if use.token.prints]:
        guards = set(outline.guards_of(printing))
        wrongs = (each for each in wrongs if guards.issuperset(each.uses))
    for wrong in islice(wrongs, MOST_TRIED):
        yield _diagnosis(context, wrong, context.places_of(path)[:2])


def _of_missing_block(context: DiagnosisContext) -> Iterator[Diagnosis]:
    for wrong in islice(slips_behind(context), MOST_TRIED):
        yield _diagnosis(context, wrong, [])


def _diagnosis(context: DiagnosisContext, wrong: WrongReference, places: list[Place]) -> Diagnosis:
    outline = context.evaluation.renderer.outline
    return Diagnosis(
        _message(wrong),
        "This is a bug in the chart: the template does not read the key that the chart documents.",
        [wrong.candidate],
        culprit="chart",
        places=[*places, *(outline.place(use, "reads another key") for use in wrong.uses[:3])],
    )


def _message(wrong: WrongReference) -> str:
    return f"The chart's values.yaml has {key(wrong.meant)}, but its template reads {key(wrong.read)}."


RULE = Rule(
    explain,
    Example(
        "replicaCount: 2\n",
        chart=config_map('  owner: {{ include "sample.Owner" . }}')
        | {"templates/_helpers.tpl": '{{- define "sample.owner" }}web{{ end }}\n'},
    ),
    owns=("misspelt-read",),
    explains=("no-effect", "template-error"),
    detect=detect,
)
