"""A value holds `{{ }}` that is meant for another program, and the chart evaluates it.

Charts pass some values through `tpl`. Prometheus, Grafana and Vault use the same braces for templates of their own, so
theirs have to be escaped: an action that holds two braces in backticks prints them.
"""

from collections.abc import Iterator

from playground.common.values import overlaps
from playground.diagnosis.context import Clues
from playground.diagnosis.phrases import keys
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule, config_map
from playground.diagnosis.wishes import texts_arrive
from playground.inputs.release import Put

HELMS_OWN = (".Values", ".Release", ".Chart", "include ")


def explain(clues: Clues) -> Iterator[Diagnosis]:
    if "error calling tpl" not in clues.fault.tool_message:
        return
    named = [*clues.paths, *clues.named_by(clues.uses)]
    settings = [
        setting
        for setting in clues.evaluation.release.settings
        if isinstance(setting.value, str)
        and "{{" in setting.value
        and not any(word in setting.value for word in HELMS_OWN)
        and any(overlaps(setting.path, path) for path in named)
    ]
    if paths := [setting.path for setting in settings]:
        # Backticks survive toYaml and toJson, which would escape double quotes.
        moves = tuple(Put(setting.path, setting.value.replace("{{", "{{`{{`}}")) for setting in settings)
        wish = texts_arrive(line for setting in settings for line in setting.value.split("\n"))
        yield Diagnosis(
            f"The chart evaluates the braces in {keys(paths)} as a Helm template.",
            "It passes this value through `tpl`, which cannot tell Helm's braces from another program's.",
            [Candidate("Escape the braces", moves, wish=wish)],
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
