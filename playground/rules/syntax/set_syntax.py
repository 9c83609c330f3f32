"""A `--set` argument, or a Terraform `set`, does not parse.

Name and value are joined and read with one grammar: a comma starts the next assignment, a dot a nested key, and a brace
a list. Put a backslash before the character, or pass the value as YAML, where none of this applies.
"""

from collections.abc import Iterator
from dataclasses import replace

from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.problems import reader_rule
from playground.diagnosis.rule import Diagnosis, Example
from playground.rules.keys.lost_setting import clearing_defaults
from playground.rules.syntax.value_not_literal import as_structure

AS_READ = reader_rule(
    "set-syntax", Example('set {\n  name  = "podAnnotations.owners"\n  value = "web,data"\n}\n', "main.tf")
)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    """The reader takes the value for one text. Only the chart can tell that a list or a map was meant."""
    assert context.fault.problem
    path, text = context.fault.problem.intended or ((), None)
    for diagnosis in AS_READ.explain(context):
        if isinstance(text, str) and context.evaluation.has_chart and isinstance(context.default(path), dict | list):
            yield replace(diagnosis, candidates=list(as_structure(context, path, text)))
        if clearing := list(clearing_defaults(context, diagnosis.places[1:], context.fault.problem.repairs)):
            yield replace(diagnosis, candidates=clearing)
        yield diagnosis


RULE = replace(AS_READ, explain=explain)
