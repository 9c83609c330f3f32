"""A value holds `{{ }}` that is meant for another program, and the chart evaluates it.

Charts pass some values through `tpl`. Prometheus, Grafana and Vault use the same braces for templates of their own, so
theirs have to be escaped: an action that holds two braces in backticks prints them.
"""

from collections.abc import Iterator

from playground.common.values import overlaps
from playground.diagnosis.complaints import FailedInTpl
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import keys
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule, config_map
from playground.inputs.release import Put

HELMS_OWN = (".Values", ".Release", ".Chart", "include ")


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    if not context.fault.says(FailedInTpl):
        return
    named = [*context.paths, *context.named_by(context.uses)]
    settings = [
        setting
        for setting in context.evaluation.release.settings
        if isinstance(setting.value, str)
        and "{{" in setting.value
        and not any(word in setting.value for word in HELMS_OWN)
        and any(overlaps(setting.path, path) for path in named)
    ]
    if paths := [setting.path for setting in settings]:
        # Backticks survive toYaml and toJson, which would escape double quotes.
        value_edits = tuple(Put(setting.path, setting.value.replace("{{", "{{`{{`}}")) for setting in settings)
        yield Diagnosis(
            f"The chart evaluates the braces in {keys(paths)} as a Helm template.",
            "It passes this value through `tpl`, which cannot tell Helm's braces from another program's.",
            [Candidate("Escape the braces", value_edits)],
            certain=True,
            paths=paths,
        )


RULE = Rule(
    explain,
    Example(
        'summary: "{{ $labels.pod }} is down"\n', chart=config_map("  summary: {{ tpl .Values.summary . | quote }}")
    ),
    explains=("template-error",),
)
