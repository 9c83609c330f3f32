"""An image has two registries, because the repository starts with one and the template puts another in front.

The API server accepts any text as an image. The pod then fails with `ImagePullBackOff`. Only a public registry in front
is reported: one of your own may be a mirror, which holds other registries' images under their names.
"""

import re
from collections.abc import Iterator

from playground.common.values import MISSING
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.images import images_like, split_registry
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.inputs.release import Put

# None of these has a host's name for a namespace. gcr.io does, for projects that are scoped to a domain.
PUBLIC = r"(?:(?:index\.|registry-1\.)?docker\.io|quay\.io|ghcr\.io|k8s\.gcr\.io|registry\.k8s\.io|public\.ecr\.aws)"


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    for setting in evaluation.choices:
        is_prefixed = split_registry(text := setting.value) and f"/{text}" in evaluation.render.output
        if is_prefixed and (found := images_like(evaluation.render, rf"{PUBLIC}/{re.escape(text)}(?:[:@][\w.:@-]+)?")):
            message = (
                f"{key(setting.path)} has a registry, and the template adds another: `{next(iter(found.values()))}`."
            )
            yield value_fault("two-registries", message, setting.path, lines=tuple(found))


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    path = context.fault.paths[0]
    parts, registry_path = split_registry(context.written(path)), (*path[:-1], "registry")
    assert parts
    registry, repository = parts
    own = context.written(registry_path)
    is_needed = own is MISSING and context.default(registry_path) != registry
    value_edits = (Put(path, repository), *([Put(registry_path, registry)] if is_needed else []))
    # Of two registries that the user wrote, only they know which is meant.
    is_plain = own in (MISSING, registry) and context.evaluation.renderer.outline.names_key(registry_path)
    yield Diagnosis(
        context.fault.message,
        "The first registry has no such repository, so the pod cannot start.",
        [Candidate(f"Give the registry in {key(registry_path)}", value_edits)] if is_plain else [],
        certain=True,
        advice="Give the registry and the repository apart.",
    )


RULE = Rule(
    explain,
    Example(
        "image:\n  repository: registry.example.com/team/app\n",
        chart={
            "values.yaml": "image:\n  registry: docker.io\n  repository: team/app\n",
            "templates/service.yaml": "",
            "templates/deployment.yaml": "apiVersion: v1\nkind: Pod\nmetadata:\n  name: app\nspec:\n  containers:\n"
            "    - name: app\n      image: {{ .Values.image.registry }}/{{ .Values.image.repository }}:v2\n",
        },
    ),
    owns=("two-registries",),
    detect=detect,
)
