"""You chose an image's tag, and the chart's default digest stays beside it.

Where an image has both, the digest decides and the tag is ignored. So the chart's own version runs, whatever the tag
says.
"""

import re
from collections.abc import Iterator

from playground.common.values import MISSING, KeyPath, leaves, value_at
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.images import images_like
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.render.defaults import default_places, default_values
from playground.render.subcharts import versions_in

DIGEST = "@sha256:[0-9a-f]{64}"


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    for tag in (each for each in evaluation.choices if each.path[-1] == "tag" and each.value):
        if f":{tag.written}@" not in evaluation.render.output or tag.written.lstrip("v") in _app_versions(evaluation):
            continue
        pinned = images_like(evaluation.render, rf"\S+:{re.escape(tag.written)}{DIGEST}")
        if lines := tuple(line for line, image in pinned.items() if _default_with(evaluation, tag.path, image)):
            message = f"{key(tag.path)} does not choose the image, because the chart's default digest stays."
            yield value_fault("default-digest", message, tag.path, lines=lines)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    tag, pinned = context.fault.paths[0], images_like(context.evaluation.render, rf"\S+{DIGEST}")
    digest = _default_with(context.evaluation, tag, pinned[context.fault.lines[0]])
    yield Diagnosis(
        context.fault.message,
        "An image with a digest is pulled by that alone, so the chart's own version runs.",
        certain=True,
        places=[*context.places_of(tag), *default_places(context.evaluation.chart, digest, "this default stays")],
        advice=f"Set {key(digest)} to your tag's digest, or to null to pull by the tag alone.",
    )


def _default_with(evaluation: Evaluation, tag: KeyPath, image: str) -> KeyPath:
    """The key beside the tag whose default holds its digest; empty if there is none, or the user has set it."""
    digest = image.rpartition(":")[2]
    for rest, value in leaves(value_at(default_values(evaluation.chart), tag[:-1])):
        path = (*tag[:-1], *rest)
        if isinstance(value, str) and digest in value and value_at(evaluation.release.values, path) is MISSING:
            return path
    return ()


def _app_versions(evaluation: Evaluation) -> set[str]:
    """One of these is the tag where the default is empty."""
    return {text.lstrip("v") for (_, name), text in versions_in(evaluation.chart).items() if name == "appVersion"}


RULE = Rule(
    explain,
    Example(
        "image:\n  tag: v3\n",
        chart={
            "values.yaml": f"image:\n  tag: v2\n  digest: sha256:{'5e' * 32}\n",
            "templates/service.yaml": "",
            "templates/deployment.yaml": "apiVersion: v1\nkind: Pod\nmetadata:\n  name: app\nspec:\n  containers:\n"
            "    - name: app\n      image: app:{{ .Values.image.tag }}@{{ .Values.image.digest }}\n",
        },
    ),
    owns=("default-digest",),
    detect=detect,
)
