"""A template misspells the name of a value or of a named template.

The chart's values.yaml offers a key, and the template reads a slightly different one, so the key does nothing. An
`include` of a name that nothing defines stops the render.
"""

import re
from collections.abc import Iterator

from playground.common.names import SAME_WORD, likeness, nearest_names
from playground.common.values import MISSING
from playground.diagnosis import patches
from playground.diagnosis.complaints import IncludeWithoutArgument, UndefinedTemplate
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule, config_map

LOWER_CASE = re.compile(r"\$?\.(?:values|release|chart|capabilities)\b")


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    if context.fault.failure:
        yield from _of_include(context)
        yield from _of_built_in(context)
    else:
        yield from _of_value(context)


def _of_built_in(context: DiagnosisContext) -> Iterator[Diagnosis]:
    failure = context.fault.failure
    assert failure
    for token in (use.token for use in failure.stack[:1]):
        if match := LOWER_CASE.match(failure.expression):
            right = match[0].title()
            candidate = patches.patch(f"write `{right}`", token, token.body.replace(match[0], right))
            message = f"The template reads `{match[0]}`, where Helm has `{right}`."
            yield Diagnosis(message, "Names in templates are case-sensitive.", [candidate], culprit="chart", paths=[])
        elif context.fault.says(IncludeWithoutArgument):
            candidate = patches.patch("pass the dot", token, re.sub(r'include "[^"]*"', r"\g<0> .", token.body))
            message = "The template calls `include` without the dot, or whatever else the named template needs."
            yield Diagnosis(message, candidates=[candidate], culprit="chart", paths=[])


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
    for depth, name in enumerate(path):
        offered = path[: depth + 1]
        if not isinstance(name, str) or context.default(offered) is MISSING:
            return
        if any(pattern[: depth + 1] == offered for pattern in outline.readers):
            continue
        rivals = [each for each in outline.readers if each[:depth] == path[:depth] and len(each) > depth]
        rivals = [each for each in rivals if context.default(each[: depth + 1]) is MISSING]
        rivals = [each for each in rivals if likeness(name, str(each[depth])) >= SAME_WORD]
        for slip in dict.fromkeys(str(each[depth]) for each in rivals):
            word = re.compile(rf'(?<=[."]){re.escape(slip)}\b')
            uses = dict.fromkeys(
                use for each in rivals for _, use in outline.readers[each] if word.search(use.token.body)
            )
            parts: list[Candidate] = [patches.patch("", use.token, word.sub(name, use.token.body)) for use in uses]
            yield Diagnosis(
                f"The chart's values.yaml has {key(offered)}, but its template reads {key((*path[:depth], slip))}.",
                "This is a bug in the chart: your key is the one that it documents.",
                [patches.together(f"read `{name}`", parts)],
                culprit="chart",
                places=[*context.places_of(path)[:2], *(outline.place(use, "misspelt") for use in list(uses)[:3])],
            )
        return


RULE = Rule(
    explain,
    Example(
        "replicaCount: 2\n",
        chart=config_map('  owner: {{ include "sample.Owner" . }}')
        | {"templates/_helpers.tpl": '{{- define "sample.owner" }}web{{ end }}\n'},
    ),
    explains=("no-effect", "template-error"),
)
