"""An image has two tags, because the repository has one and the template adds another.

The API server accepts any text as an image. The pod then fails with `InvalidImageName`.
"""

import re
from collections.abc import Iterator

from playground.common.values import MISSING
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.images import images_like
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.inputs.release import Put

TAGGED = re.compile(r"([\w.:/-]+):(\w[\w.-]*)")


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    output = evaluation.render.output
    for setting in evaluation.choices:
        text = setting.value
        is_extended = isinstance(text, str) and TAGGED.fullmatch(text) and f"{text}:" in output
        if is_extended and (found := images_like(evaluation.render, rf"\S*{re.escape(text)}:\w[\w.-]*")):
            message = f"{key(setting.path)} has a tag, and the template adds another: `{next(iter(found.values()))}`."
            yield value_fault("two-image-tags", message, setting.path, lines=tuple(found))


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    path = context.fault.paths[0]
    text, tag_path = context.written(path), (*path[:-1], "tag")
    repository, _, tag = text.rpartition(":")
    value_edits = (Put(path, repository), *([Put(tag_path, tag)] if context.written(tag_path) is MISSING else []))
    yield Diagnosis(
        context.fault.message,
        "That is no valid image, so the pod cannot start.",
        [Candidate(f"Give the tag in {key(tag_path)}", value_edits)],
        certain=True,
        advice="Give the repository and the tag apart.",
    )


RULE = Rule(
    explain,
    Example("image:\n  repository: registry.example.com/other:v3\n"),
    owns=("two-image-tags",),
    detect=detect,
)
