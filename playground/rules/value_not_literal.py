"""A value was not taken literally on its way to Helm.

`--set`, Terraform's `set` and Argo CD's parameters read values with a grammar of their own. A comma starts another
assignment, a backslash vanishes, and braces make a list. Argo CD also expands `$NAME`. Often nothing complains.
"""

import re
from collections.abc import Iterator

from playground.diagnosis.clues import Clues
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.phrases import key, keys, literal
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.diagnosis.wishes import texts_arrive
from playground.evaluate import Evaluation
from playground.inputs.release import Put, Reshaped
from playground.render.defaults import default_values
from playground.values import overlaps, value_at

CAUSES = {
    "comma": "In a set value, a comma ends the value and starts another assignment, whatever the quotes or the type.",
    "backslash": "In a set value, a backslash escapes the character after it and is itself dropped.",
    "braces": "A set value that starts with a brace is read as a list, even where its type is string.",
    "expansion": "Argo CD replaces $NAME in a parameter by one of its build variables, or by nothing. $$ gives one $.",
}


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    for reshaped in evaluation.release.reshaped:
        if _is_accident(evaluation, reshaped):
            yield value_fault("value-not-literal", _message(evaluation, reshaped), reshaped.path, *reshaped.strays)


def explain(clues: Clues) -> Iterator[Diagnosis]:
    evaluation = clues.evaluation
    for reshaped in evaluation.release.reshaped:
        paths = [reshaped.path, *reshaped.strays]
        if any(overlaps(path, own) for path in clues.paths for own in paths):
            candidate = Candidate(
                f"Keep {key(reshaped.path)} as written",
                (Put(reshaped.path, reshaped.text),),
                wish=texts_arrive([reshaped.text]),
            )
            message, certain = _message(evaluation, reshaped), _is_accident(evaluation, reshaped)
            yield Diagnosis(message, CAUSES[reshaped.cause], [candidate], certain, places=reshaped.places, paths=paths)


def _is_accident(evaluation: Evaluation, reshaped: Reshaped) -> bool:
    if reshaped.cause == "comma":
        # `a=1,b=2` is how two values are set on purpose, so it takes a key that the chart has never heard of.
        return any(not evaluation.renderer.outline.known_start(stray) for stray in reshaped.strays)
    if reshaped.cause == "braces":
        default = value_at(default_values(evaluation.chart), reshaped.path)
        return isinstance(default, str) or bool(re.match(r'\{\s*"[^"]*"\s*:', reshaped.text))
    return reshaped.cause == "expansion" or bool(re.search(r"\\[^\s,.\\{}=\[\]]", reshaped.text))


def _message(evaluation: Evaluation, reshaped: Reshaped) -> str:
    if any(setting.sensitive for setting in evaluation.settings_under(reshaped.path)):
        return f"{key(reshaped.path)} does not reach the chart as written, because of a {reshaped.cause.rstrip('s')}."
    received = literal(value_at(evaluation.release.values, reshaped.path))
    strays = f", and the rest sets {keys(reshaped.strays)}" if reshaped.strays else ""
    return f"{key(reshaped.path)} reaches the chart as {received}, not {literal(reshaped.text)}{strays}."


RULE = Rule(
    explain,
    Example("helm install demo ./chart --set podAnnotations.tags=team=web,stage=test\n", "install.sh"),
    owns=("value-not-literal",),
    explains=("type", "invalid", "schema", "template-error", "broken-yaml"),
    detect=detect,
)
