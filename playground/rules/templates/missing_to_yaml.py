"""The template prints a list or a map without `toYaml`.

Go then prints it in its own way: `[a b]`, which YAML reads as a list of one text, or `map[a:1]`. The template needs
`toYaml` or `toJson`.
"""

import re
from collections.abc import Iterator
from typing import Any

from playground.common.helm_values import as_json
from playground.common.values import KeyPath, overlaps, value_at
from playground.diagnosis import patches
from playground.diagnosis.complaints import WrongArgument
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.phrases import key, kind_of
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule, config_map
from playground.evaluate import Evaluation
from playground.inputs.release import Put
from playground.render.failure import TemplateFailure
from playground.render.printing import go_text
from playground.render.sourcemap import provenance

SHELL = re.compile(r"\$\(\w+ |\| *(?:tr|cut|sed|awk)\b|\bfor \w+ in ")  # a script may well expect Go's notation


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    for path, printed in _printed_by_go(evaluation).items():
        lines = tuple(
            (document, number)
            for document in evaluation.render.documents
            if printed in document.text
            for number, line in enumerate(document.lines, 1)
            if printed in line and not line.lstrip().startswith("#") and not SHELL.search(line)
        )
        # Two values may be equal, and only one of them printed so.
        fed = [each for paths in provenance.source_values(evaluation.renderer, lines[:4]).values() for each in paths]
        is_own = lines and (not fed or any(overlaps(each, path) for each in fed))
        if is_own and not _is_joined(evaluation, lines[0], printed):
            yield value_fault("go-formatted", f"{key(path)} comes out in Go's notation.", path, lines=lines)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    evaluation = context.evaluation
    if context.fault.failure:
        yield from _refused_by_function(context, context.fault.failure)
        return
    for path, printed in _printed_by_go(evaluation).items():
        origin = next((origin for origin in context.actions if printed in origin.piece.text), None)
        if not origin and path not in context.fault.paths:
            continue
        candidates = []
        if isinstance(context.default(path), str):
            as_text = Put(path, as_json(context.written(path)))
            candidates.append(Candidate(f"Give {key(path)} as JSON text", (as_text,)))
        is_stray = _is_section_among_entries(context, path)
        for expression in list(origin.use.names)[:1] or ["."] if origin and not is_stray else ():
            assert origin
            token = origin.use.token
            function = "toYaml" if {"indent", "nindent"} & set(token.words) else "toJson"
            body = patches.converted(token, expression, function).replace(f"{function} | toString", function)
            candidates.append(patches.patch(f"print it with `{function}`", token, body))
        yield Diagnosis(
            f"{key(path)} is {kind_of(context.written(path))}, and the template prints it as `{printed[:80]}`.",
            "Without toYaml or toJson, Go prints a list or map in a notation of its own, which is not YAML.",
            candidates,
            certain=True,
            culprit="input" if is_stray or isinstance(context.default(path), str) else "chart",
            paths=[path],
            advice="Give a single value here: a text after `|`, or each entry under a dotted name such as `a.b`.",
        )


def _is_section_among_entries(context: DiagnosisContext, path: KeyPath) -> bool:
    """A map where a loop prints entries of any name one by one. Nothing says that their reader takes JSON."""
    is_entry = isinstance(path[-1], str) and not context.evaluation.renderer.outline.names_key(path)
    return is_entry and isinstance(context.written(path), dict)


def _refused_by_function(context: DiagnosisContext, failure: TemplateFailure) -> Iterator[Diagnosis]:
    argument = context.fault.says(WrongArgument)
    is_structure = argument and argument.expected == "string" and argument.got.startswith(("map", "[]"))
    for use in failure.stack[:1] if is_structure else ():
        for expression, path in zip(use.names, context.named_by([use]), strict=False):
            body = patches.converted(use.token, expression, "toYaml")
            yield Diagnosis(
                f"{key(path)} is {kind_of(context.written(path))}, which the template treats as text.",
                "A list or map has to pass through toYaml before it can be indented, quoted or evaluated.",
                [patches.patch("print it with `toYaml`", use.token, body)],
                culprit="chart",
                paths=[path],
            )


def _printed_by_go(evaluation: Evaluation) -> dict[KeyPath, str]:
    values, output = evaluation.release.values, evaluation.render.output
    parents = {each.path[:length]: None for each in evaluation.release.settings for length in range(1, len(each.path))}
    found: dict[KeyPath, str] = {}
    has_map = "map[" in output
    for path in parents:
        value = value_at(values, path)
        if _is_ambiguous(value) or any(path[:length] in found for length in range(len(path))):
            continue
        if isinstance(value, list) or has_map:
            whole = value if isinstance(value, list) else value_at(evaluation.renderer.merged, path)
            if (printed := go_text(whole)) in output and isinstance(whole, dict | list):
                found[path] = printed
    return found


def _is_joined(evaluation: Evaluation, line: provenance.Line, printed: str) -> bool:
    """The template itself writes the brackets."""
    origins = evaluation.renderer.origins(*line)
    return bool(origins) and not any(printed in origin.piece.text for origin in origins)


def _is_ambiguous(value: Any) -> bool:
    """Go prints a list of one scalar just as YAML would."""
    return isinstance(value, list) and len(value) < 2 and not any(isinstance(item, dict) for item in value)


RULE = Rule(
    explain,
    Example(
        "origins:\n  - a.example.com\n  - b.example.com\n", chart=config_map("  origins: {{ .Values.origins | quote }}")
    ),
    owns=("go-formatted",),
    explains=("type", "invalid", "broken-yaml", "template-error"),
    detect=detect,
)
