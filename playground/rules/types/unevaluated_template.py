"""A value holds `{{ }}` that is meant for Helm, and the chart prints it as it is.

A values file is not a template. Braces in a value are evaluated only where the chart passes it through `tpl`.
"""

from collections.abc import Callable, Iterator

from playground.common.text import apply_edits
from playground.common.values import merged, value_at
from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.phrases import key, literal
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.inputs.release import Put, Setting
from playground.render.defaults import default_values
from playground.render.printing import go_text
from playground.render.templates.parser import Token, tokens
from playground.report import Edit


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    for setting in evaluation.choices:
        if action := _helms_own(evaluation, setting):
            lines = tuple(
                (document, number)
                for document in evaluation.render.documents
                # A custom resource may carry values for another release.
                if action in document.text and "." not in document.api_version.replace("networking.k8s.io", "")
                for number, line in enumerate(document.lines, 1)
                if action in line
            )
            if lines and _arrives(evaluation, setting):
                yield value_fault("unevaluated-template", _message(setting, action), setting.path, lines=lines)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    for setting in context.settings:
        action = "" if setting.stand_in else _helms_own(context.evaluation, setting)
        if not action or not any(action in document.lines[line - 1] for document, line in context.lines):
            continue

        text = _evaluated(setting.value, lambda action: _meaning(context.evaluation, action))
        candidates = (
            [Candidate(f"Write {literal(text)}", (Put(setting.path, text),))]
            if not (setting.sensitive or _is_assumed(context.evaluation, setting.value))
            else []
        )
        for token in [origin.use.token for origin in context.actions if action in origin.piece.text][:1]:
            first, *rest = token.steps
            body = " | ".join(
                [f"tpl ({first}) $", *rest] if rest[:1] != ["toYaml"] else [f"tpl (toYaml {first}) $", *rest[1:]]
            )
            candidates.append(patches.patch("pass it through `tpl`", token, body))
        yield Diagnosis(
            _message(setting, action),
            "A values file is not a template, and the chart does not pass this value through `tpl`.",
            candidates,
            certain=True,
            paths=[setting.path],
            advice="Write the text itself.",
        )


def _helms_own(evaluation: Evaluation, setting: Setting) -> str:
    """An action that only this release could evaluate. A text of several lines may be a file for another program."""
    if not isinstance(setting.value, str) or "{{" not in setting.value or "\n" in setting.value.strip():
        return ""
    defines = evaluation.renderer.outline.defines
    for action in _actions(setting.value):
        if any(name in defines for name in action.includes) or _meaning(evaluation, action):
            return str(setting.value[action.start : action.end])
    return ""


def _actions(text: str) -> Iterator[Token]:
    return (token for token in tokens("", text) if token.prints)


def _evaluated(text: str, meaning: Callable[[Token], str]) -> str:
    """With its meaning in the place of each action that has one."""
    meanings = ((action, meaning(action)) for action in _actions(text))
    return apply_edits(text, (Edit("", action.start, action.end, meant) for action, meant in meanings if meant))


def _meaning(evaluation: Evaluation, action: Token) -> str:
    release, chart = evaluation.release, evaluation.chart
    top = {
        "Release": {"Name": release.name, "Namespace": release.namespace},
        "Chart": {"Name": chart.name, "Version": chart.version},
        "Values": merged(default_values(chart), release.values),
    }
    value = value_at(top, tuple(action.body.removeprefix("$").removeprefix(".").split(".")))
    return go_text(value) if isinstance(value, str | int | float) else ""


def _is_assumed(evaluation: Evaluation, text: str) -> bool:
    """Whether the text asks for a name or a namespace that we only took the release to have."""
    return any(_meaning(evaluation, action) in evaluation.release.defaulted for action in _actions(text))


def _arrives(evaluation: Evaluation, setting: Setting) -> bool:
    """Another value may hold the same action, and be the one that is printed."""
    renderer = evaluation.renderer
    probe = renderer.probe(renderer.changed({setting.path: _evaluated(setting.value, lambda _: "x")}))
    return probe.output.count("{{") < renderer.actual.output.count("{{")


def _message(setting: Setting, action: str) -> str:
    return f"`{action}` in {key(setting.path)} is not evaluated: it is deployed as it is written."


RULE = Rule(
    explain,
    Example('podAnnotations:\n  release: "{{ .Release.Name }}"\n'),
    owns=("unevaluated-template",),
    explains=("invalid",),
    detect=detect,
)
