"""A text of several lines holds YAML that does not parse, and the chart pastes it into an object.

Inside `|`, your values file takes any text. Its indentation is first read when the rendered object is.
"""

from collections.abc import Iterator

from playground.common.text import apply_edits, place_of_line
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule, config_map
from playground.inputs import read_release
from playground.inputs.release import Put, Setting
from playground.render.templates.parser import tokens
from playground.report import Edit, Place
from playground.request import CheckRequest, File


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    for setting in context.settings:
        if not isinstance(setting.value, str) or "\n" not in setting.value.strip() or setting.stand_in:
            continue
        block = File("block.yaml", _without_actions(setting.value))
        for problem in (each for each in read_release(CheckRequest((block,))).problems if each.kind == "yaml-syntax"):
            texts = (apply_edits(setting.value, repair.edits) for repair in problem.repairs)
            yield Diagnosis(
                f"The text of {key(setting.path)} is pasted in as YAML, and does not parse.",
                problem.message,
                [Candidate(f"Mend the YAML in {key(setting.path)}", (Put(setting.path, text),)) for text in texts],
                places=[*(at for each in problem.places for at in _in_input(context, setting, each.line))],
                paths=[setting.path],
            )


def _without_actions(text: str) -> str:
    """With as many letters in the place of each, so that an edit fits both texts."""
    actions = (token for token in tokens("", text) if token.kind != "text")
    return apply_edits(
        text,
        (Edit("", each.start, each.end, ("x" if each.prints else "#") * (each.end - each.start)) for each in actions),
    )


def _in_input(context: DiagnosisContext, setting: Setting, number: int) -> Iterator[Place]:
    wanted, first = "".join(setting.value.split("\n")[number - 1 : number]).strip(), setting.place.line
    for file in (file for file in context.evaluation.request.inputs if file.name == setting.place.file):
        if wanted and wanted in "".join(file.text.split("\n")[first + number - 1 : first + number]):
            yield place_of_line(file, first + number, "input", "does not parse")


RULE = Rule(
    explain,
    Example(
        'settings: |\n  region: north\n   zone: "{{ .Release.Name }}"\n',
        chart=config_map("  {{- tpl .Values.settings . | nindent 2 }}"),
    ),
    explains=("broken-yaml",),
)
