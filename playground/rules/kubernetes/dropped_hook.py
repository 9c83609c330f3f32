"""A hook's name is none that Helm knows, so Helm leaves the whole object out.

It says so in one line of its log, and the install succeeds without the object.
"""

import re
from collections.abc import Iterator

from playground.common.names import nearest_names
from playground.common.text import place_at
from playground.deployers.hooks import ANNOTATION, HELM_2_HOOKS, KNOWN
from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.counterfactual import differs_with
from playground.diagnosis.faults import Fault
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.inputs.release import Put
from playground.report import Place

WRITTEN = re.compile(r"""^ *["']?helm\.sh/hook["']?: *["']?([\w, -]+)["']? *\r?$""", re.MULTILINE)


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    for name in dict.fromkeys(name for name, _, _ in _unknown(evaluation)):
        message = f"Helm knows no hook `{name}`, and leaves out the object that has it."
        yield Fault("dropped-hook", "warning", message, (("hook", name),))


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    for name, place, candidates in _unknown(context.evaluation):
        if ("hook", name) in context.fault.symptoms:
            why = f"The hooks are {', '.join(sorted(KNOWN))}."
            yield Diagnosis(
                context.fault.message, why, candidates, True, "input" if place.role == "input" else "chart", [place], []
            )


def _unknown(evaluation: Evaluation) -> Iterator[tuple[str, Place, list[Candidate]]]:
    renderer = evaluation.renderer
    for setting in evaluation.release.settings:
        if setting.path[-1] == ANNOTATION and isinstance(setting.value, str) and not setting.stand_in:
            for name, mended in _slips(setting.value):
                fixes = [Candidate(f"Write `{each}`", (Put(setting.path, each),)) for each in mended]
                if differs_with(renderer, {setting.path: "test"}):
                    yield name, setting.place, fixes
    for file, template in renderer.outline.templates.items():
        for match in WRITTEN.finditer(template.text) if ANNOTATION in template.text else ():
            for name, mended in _slips(match[1]):
                use = next(use for use in template.uses if use.token.end > match.start(1))
                if renderer.trace and use in renderer.trace.ran:
                    fixes = [patches.splice(f"write `{each}`", file, *match.span(1), each) for each in mended]
                    yield name, place_at(renderer.chart.file(file), *match.span(1), "template"), fixes


def _slips(hooks: str) -> Iterator[tuple[str, list[str]]]:
    """Each unknown name, and the annotation with the nearest known one in its place."""
    for name in map(str.strip, hooks.split(",")):
        if name and name.lower() not in (*KNOWN, *HELM_2_HOOKS):
            yield name, [hooks.replace(name, known) for known in nearest_names(name, sorted(KNOWN))[:1]]


RULE = Rule(
    explain,
    Example(
        "replicaCount: 2\n",
        chart={
            "templates/account.yaml": "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: app\n  annotations:\n"
            "    helm.sh/hook: preinstall\n"
        },
    ),
    owns=("dropped-hook",),
    detect=detect,
)
