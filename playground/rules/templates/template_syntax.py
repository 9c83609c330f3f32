"""A template does not parse.

A block may lack its `end`, a function may be misspelt, or a key with a hyphen may be read with a dot, which takes only
letters, digits and underscores.
"""

import re
from collections.abc import Iterator

from playground.common.names import SAME_WORD, nearest_names
from playground.diagnosis import patches
from playground.diagnosis.complaints import HyphenInField, UnclosedBlock, UndefinedFunction
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule, config_map
from playground.render.templates.reads import Template, Use

HYPHENATED = re.compile(r'(?<![\w"/.-])(\$\w*|)((?:\.\w+)*?)((?:\.\w+(?:-\w+)+)(?:\.[\w-]+)*)')
COMMON = (
    *("toYaml", "fromYaml", "toJson", "toString", "nindent", "indent", "quote"),
    *("default", "include", "required", "printf", "b64enc", "trimSuffix", "trunc"),
)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    failure, outline = context.fault.failure, context.evaluation.renderer.outline
    assert failure
    template = outline.templates.get(failure.file, Template("", []))
    unclosed = _unclosed(template) if context.fault.says(UnclosedBlock) else None
    reason = f"its `{unclosed.token.kind}` has no `end`." if unclosed else failure.reason
    yield Diagnosis(
        f"The template does not parse: {reason}",
        candidates=list(_candidates(template, context.fault)),
        certain=True,
        culprit="chart",
        places=[outline.place(unclosed, "never ends")] if unclosed else [],
        paths=[],
    )


def _candidates(template: Template, fault: Fault) -> Iterator[Candidate]:
    tokens = [use.token for use in template.uses if use.token.words]
    if undefined := fault.says(UndefinedFunction):
        for name in nearest_names(undefined.name, COMMON, SAME_WORD):
            parts = [patches.renamed(each, undefined.name, name) for each in tokens if undefined.name in each.words]
            yield patches.together(f"write `{name}`", parts)
    elif fault.says(HyphenInField):
        parts = [patches.patch("", each, HYPHENATED.sub(_indexed, each.body)) for each in tokens if "-" in each.body]
        yield patches.together("read the key with `index`", parts)


def _indexed(match: re.Match[str]) -> str:
    steps = " ".join(f'"{step}"' for step in match[3].split(".")[1:])
    return f"(index {match[1] + match[2] or '.'} {steps})"


def _unclosed(template: Template) -> Use | None:
    """The first block whose `end` stands further left than it does or, failing that, the one left open."""

    def column(use: Use) -> int:
        return use.token.start - patches.line_span(template.text, use.token.start)[0]

    blocks: list[Use] = []
    for use in template.uses:
        blocks = [guard for guard in use.guards if guard.token.kind != "else"]
        if use.token.kind == "end" and blocks and column(use) < column(opener := blocks.pop()):
            return opener
    return blocks[-1] if blocks else None


RULE = Rule(
    explain,
    Example("replicaCount: 2\n", chart=config_map("  image: {{ toYAML .Values.image | quote }}")),
    owns=("template-syntax",),
)
