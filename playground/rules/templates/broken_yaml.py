"""A template's output is not valid YAML.

Helm's line number counts the rendered text, which it does not show. Here the broken line is shown with the template
line that wrote it and the values that fed it.
"""

from collections.abc import Iterator

from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Diagnosis, Example, Rule, config_map


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    yield Diagnosis(
        context.fault.message,
        "Templates only paste text together; Helm parses the result afterwards.",
        certain=True,
        culprit="input" if any(context.source_values.values()) and context.settings else "chart",
        advice="Compare the rendered line with the template line that wrote it, and with the shape of the value.",
    )


RULE = Rule(explain, Example("replicaCount: 2\n", chart=config_map("  ports: [80, 443")), owns=("broken-yaml",))
