"""One part of an object names another that is not there, such as a mount without its volume.

The API server checks these names within one object. A name that is nearly one of those defined is a slip; otherwise the
missing part has to be added.
"""

from collections.abc import Iterator

from playground.common.names import nearest_names
from playground.common.values import KeyPath, leaves
from playground.diagnosis import patches
from playground.diagnosis.complaints import NotFound
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import keys
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.inputs.release import Put

DEFINING = ("volumes", "volumeClaimTemplates")


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    violation = context.fault.violations[0]
    if not (violation.document and "volumeMounts" in violation.field and (missing := context.fault.says(NotFound))):
        return
    name, place = missing.name, context.evaluation.objects.name_of(violation.document)
    named = [(path, value) for path, value in leaves(violation.document.data) if path[-1] == "name"]
    mounted = {value for path, value in named if "volumeMounts" in path}
    volumes = [str(value) for path, value in named if _list_name(path) in DEFINING]
    near = nearest_names(name, (volume for volume in volumes if volume not in mounted))[:1]
    own = [setting.path for setting in context.settings if setting.value == name]
    candidates = [Candidate(f"Write `{each}`", tuple(Put(path, each) for path in own)) for each in near if own]
    for origin in context.origins_of(context.lines[:1])[-1:] if not own else ():
        if (start := patches.offset_of(origin, name)) is not None:
            file = origin.use.token.file
            candidates += [patches.splice(f"write `{each}`", file, start, start + len(name), each) for each in near]
    defined = f"Its volumes are {keys([(each,) for each in volumes])}." if volumes else "It has no volumes at all."
    yield Diagnosis(
        f"{f'Your {keys(own)}' if own else 'The template'} mounts `{name}`, but {place} has no volume of that name.",
        defined,
        candidates,
        certain=True,
        culprit="input" if own else "chart",
        advice=f"Add a volume `{name}`: only you can know what it holds.",
    )


def _list_name(name_field: KeyPath) -> str | int:
    """The list whose item this `name` or `metadata.name` names."""
    item = name_field[:-2] if name_field[-2:-1] == ("metadata",) else name_field[:-1]
    return item[-2] if len(item) > 1 else ""


RULE = Rule(
    explain,
    Example(
        "mount: cert\n",
        chart={
            "templates/pod.yaml": "apiVersion: v1\nkind: Pod\nmetadata:\n  name: job\nspec:\n"
            "  volumes: [{name: certs, emptyDir: {}}]\n  containers:\n    - name: job\n      image: job\n"
            "      volumeMounts:\n        - name: {{ .Values.mount }}\n          mountPath: /certs\n"
        },
    ),
    explains=("invalid",),
)
