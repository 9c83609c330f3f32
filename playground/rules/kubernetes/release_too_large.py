"""The release is too large for Helm to store.

Helm keeps each release, compressed, in one Secret, which holds 1 MiB. The manifests count, and so do the chart's own
files, such as its CRDs. A subchart's files do not. Argo CD stores no release.
"""

from collections.abc import Iterator

from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Diagnosis, Example, Rule

BLOBS = """{{- range $copy := until (int .Values.copies) }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: blob-{{ $copy }}
data:
  blob: "{{ range until 8000 }}{{ list $copy . | toJson | sha256sum }}{{ end }}"
{{- end }}
"""


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    largest = context.evaluation.objects.name_of(context.fault.documents[0])
    yield Diagnosis(
        "The release is too large for the Secret in which Helm stores it.",
        f"A Secret holds 1 MiB, and the compressed release is more. Its largest object is {largest}.",
        certain=True,
        culprit="input" if context.settings else "chart",
        advice="Install the largest objects as another release, or use Helm's SQL storage (`HELM_DRIVER=sql`).",
    )


RULE = Rule(explain, Example("copies: 4\n", chart={"templates/blobs.yaml": BLOBS}), owns=("release-too-large",))
