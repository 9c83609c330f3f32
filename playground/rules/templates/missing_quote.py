"""The template prints a text without quotes, so YAML reads it again.

Your quotes are gone by the time a template prints the value. Printed bare, `"true"` turns into a boolean,
`*.example.com` into an alias, and all that follows ` #` into a comment. The template needs `| quote`.
"""

import json
import re
from collections.abc import Iterator
from itertools import pairwise

from playground.common.values import value_at
from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule, config_map
from playground.evaluate import Evaluation
from playground.inputs.release import Put, Setting
from playground.manifests.document import Document
from playground.render.sourcemap.provenance import KEY, Line
from playground.render.sourcemap.trace import Origin

WINDOWS_PATH = re.compile(r'^[A-Za-z]:(?:\\[^\\"]+)+$')  # other backslashes may be escapes on purpose
MISREAD = re.compile(rf" #|^[#&!]|{WINDOWS_PATH.pattern}")
ALREADY_SAFE = {"quote", "squote", "toYaml", "toJson", "nindent", "indent"}


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    """The silent case: the line still parses, to less than was written."""
    for setting in evaluation.choices:
        text = setting.value
        if isinstance(text, str) and MISREAD.search(text):
            lines = tuple(_cut_lines(evaluation, text)) if "\n" not in text and text in evaluation.render.output else ()
            if lines:
                yield value_fault("missing-quote", f"Part of {key(setting.path)} is lost.", setting.path, lines=lines)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    if context.fault.kind == "type" and context.fault.violations[0].expected != "string":
        return
    for line in context.lines[:2]:
        origins = [origin for origin in context.origins_of([line]) if origin.use.token.kind == "print"]
        text = line[0].lines[line[1] - 1]
        value_start = match.end() if (match := KEY.match(text)) else len(text) - len(text.lstrip(" -"))
        origins = [origin for origin in origins if origin.end > value_start and "\n" not in origin.piece.printed]
        # JSON is safe as a value, but for a map or a list it is no text.
        is_json_text = origins and context.fault.kind == "type" and origins[-1].piece.printed.startswith(("{", "["))
        safe = ALREADY_SAFE - {"toJson"} if is_json_text else ALREADY_SAFE
        if origins and not safe & set(origins[-1].use.token.words):
            yield _diagnosis(context, line, origins, value_start)
    yield from _in_named_template(context)
    yield from _several_lines(context)
    yield from _apostrophes(context)
    if context.fault.kind == "missing-quote":
        yield Diagnosis(context.fault.message, "The template prints it bare.", certain=True, culprit="chart")


def _in_named_template(context: DiagnosisContext) -> Iterator[Diagnosis]:
    """The source map ends at an `include` whose text goes through a function, so the line is found by its key."""
    outline = context.evaluation.renderer.outline
    for violation in (each for each in context.fault.violations[:1] if each.field):
        inner = outline.with_callees(each for use in context.uses[:1] for each in outline.with_assignments(use))
        openings = tuple(f"{space}{violation.field[-1]}: " for space in " \n")
        for before, use in pairwise(inner):
            is_bare = use.token.kind == "print" and not ALREADY_SAFE & set(use.token.words)
            if is_bare and before.token.kind == "text" and f" {before.token.body}".endswith(openings):
                yield Diagnosis(
                    f"The template prints `{violation.field[-1]}` without `quote`, so YAML does not read it as text.",
                    "Quotes in your values are gone when a template prints the value; it has to add its own.",
                    [patches.patch("add `| quote`", use.token, f"{use.token.body} | quote")],
                    culprit="chart",
                    places=[outline.place(use, "no quote")],
                )


def _several_lines(context: DiagnosisContext) -> Iterator[Diagnosis]:
    for origin in context.actions:
        token, text = origin.use.token, origin.piece.text
        settings = [
            each
            for each in context.evaluation.release.settings
            if each.written.strip() == text.strip() and "\n" in text.strip()
        ]
        if settings and context.evaluation.chart.file(token.file).text[: token.start].endswith((": ", "- ")):
            yield Diagnosis(
                f"The template prints the several lines of {key(settings[0].path)} without `quote`.",
                "Only the first of them stays with its key; YAML reads the others as keys of their own.",
                [patches.patch("add `| quote`", token, f"{token.body} | quote")],
                culprit="chart",
                paths=[settings[0].path],
            )


def _apostrophes(context: DiagnosisContext) -> Iterator[Diagnosis]:
    for origin in context.actions:
        token, text = origin.use.token, origin.piece.printed[1:-1]
        if "squote" in token.words and "'" in text:
            yield Diagnosis(
                "The template's `squote` does not escape the apostrophe in this text.",
                "YAML takes the apostrophe for the end of the text. `quote` escapes whatever needs it.",
                [patches.patch("use `quote`", token, token.body.replace("squote", "quote"))],
                culprit="chart",
            )


def _diagnosis(context: DiagnosisContext, line: Line, origins: list[Origin], value_start: int) -> Diagnosis:
    text = line[0].lines[line[1] - 1]
    printed = text[value_start:].strip()
    settings = [
        each for path in context.source_values.get(line, ()) for each in context.evaluation.settings_under(path)
    ]
    candidates = [*_workarounds(settings, printed), *_patches(context, origins, printed)]
    subject = key(settings[0].path) if settings else "a text"
    return Diagnosis(
        f"The template prints {subject} without `quote`, so YAML does not read it as the text that it is.",
        "Quotes in your values are gone when a template prints the value; it has to add its own.",
        candidates,
        certain=context.fault.kind == "missing-quote",
        culprit="chart",
        places=[*(setting.place for setting in settings[:2]), *origins[-1].places("no quote")[:1]],
        paths=[setting.path for setting in settings],
    )


def _workarounds(settings: list[Setting], printed: str) -> Iterator[Candidate]:
    for setting in settings[:1]:
        if setting.written == printed and not setting.sensitive:
            quoted = json.dumps(printed, ensure_ascii=False)

            title = f"Until the chart is mended, put quotes inside {key(setting.path)}"
            yield Candidate(title, (Put(setting.path, quoted),))


def _patches(context: DiagnosisContext, origins: list[Origin], printed: str) -> Iterator[Candidate]:
    first, last = origins[0].use.token, origins[-1].use.token
    if origins[-1].piece.printed == printed:
        yield patches.patch("add `| quote`", last, f"{last.body} | quote")
        return
    source = context.evaluation.chart.file(last.file).text
    if first.file != last.file:
        return
    if source[last.start - 1 : last.start] == source[last.end : last.end + 1] in ('"', "'"):
        action = f"{{{{ {last.body} | quote }}}}"
        yield patches.splice("let `quote` add the quotes", last.file, last.start - 1, last.end + 1, action)
        return
    # Several parts make the value, so the quotes go around them all.
    start = first.start - printed.find(origins[0].piece.printed)
    end = last.end + len(printed) - printed.rfind(origins[-1].piece.printed) - len(origins[-1].piece.printed)
    yield patches.splice("put quotes around the value", last.file, start, end, f'"{source[start:end]}"')


def _cut_lines(evaluation: Evaluation, text: str) -> Iterator[tuple[Document, int]]:
    for document in evaluation.render.documents:
        for number, line in enumerate(document.lines, 1) if text in document.text else ():
            if line.rstrip().endswith((text, f'"{text}"')) and (field := document.fields_by_line.get(number)):
                node = document.root.find(field)
                if (
                    node
                    and (not node.style or WINDOWS_PATH.match(text))
                    and text not in str(value_at(document.data, field))
                ):
                    yield document, number


RULE = Rule(
    explain,
    Example('host: "*.example.com"\n', chart=config_map("  host: {{ .Values.host }}")),
    owns=("missing-quote",),
    explains=("type", "broken-yaml"),
    detect=detect,
)
