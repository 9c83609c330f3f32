"""The template passes a text of several lines through `toYaml`, inside a block of text.

`toYaml` starts such a text with `|` and indents it. Under `key: |`, both become a part of the file.
"""

import re
from collections.abc import Iterator

from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Diagnosis, Example, Rule, config_map
from playground.evaluate import Evaluation

TWO_HEADERS = re.compile(r": \|[-+]?\n +\|[-+]?\n +(.*)")


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    texts = [each for each in evaluation.release.settings if isinstance(each.value, str) and "\n" in each.value]
    for document in evaluation.render.documents if texts else ():
        for match in TWO_HEADERS.finditer(document.text):
            for setting in [each for each in texts if each.value.startswith(f"{match[1]}\n")][:1]:
                message = f"{key(setting.path)} comes out indented, and with a `|` before it."
                line = document, document.line_at(match.start(1))
                yield value_fault("needless-to-yaml", message, setting.path, lines=(line,))


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    yield Diagnosis(
        context.fault.message,
        "The template passes it through `toYaml`, although it is text already.",
        [
            patches.patch("leave text as it is", use.token, use.token.body.replace(call, _unless_text(name)))
            for use in context.uses[:1]
            for name in use.names
            for call in (f"toYaml {name}", f"{name} | toYaml")
            if call in use.token.body
        ],
        certain=True,
        culprit="chart",
    )


def _unless_text(name: str) -> str:
    return f'ternary {name} (toYaml {name}) (kindIs "string" {name})'


RULE = Rule(
    explain,
    Example(
        "config: |\n  a = 1\n  b = 2\n",
        chart=config_map("  app.ini: |", "    {{- toYaml .Values.config | nindent 4 }}"),
    ),
    owns=("needless-to-yaml",),
    detect=detect,
)
