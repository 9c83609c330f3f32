"""A value was not taken as it was meant on its way to Helm.

`--set`, Terraform's `set` and Argo CD's parameters read values with a grammar of their own. A comma starts another
assignment, a backslash vanishes, braces make a list, and quotes and spaces stay in the value. Argo CD also expands
`$NAME`, and Terraform respells numbers and passes unset variables on. Often nothing complains.
"""

import re
from collections.abc import Iterator

from playground.common.names import SAME_WORD, nearest_names
from playground.common.values import MISSING, KeyPath, leaves, overlaps, value_at
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.counterfactual import differs_with, differs_without
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.phrases import key, keys, kind_of, literal
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.inputs.release import Put, Remove, Reshaped
from playground.inputs.set.grammar import typed
from playground.inputs.set.intent import bare, joined_settings, structures
from playground.render.defaults import default_values
from playground.render.printing import go_text, shows

CAUSES = {
    "comma": "In a set value, a comma ends the value and starts another assignment, whatever the quotes or the type.",
    "backslash": "In a set value, a backslash escapes the character after it and is itself dropped.",
    "braces": "A set value that starts with a brace is read as a list, even where its type is string.",
    "expansion": "Argo CD replaces $NAME in a parameter by one of its build variables, or by nothing. $$ gives one $.",
    "padding": "In a set value, quotes, spaces and line breaks are ordinary characters, and stay.",
    "joined": "Settings are kept apart by a comma in a flag, and each needs its own entry anywhere else.",
    "yaml": "The text is read as YAML, where `#`, `!`, `&`, a backslash and a leading zero have their own meaning.",
    "json": "JSON is YAML too, so without quotes around it, it arrives as a map or a list and not as text.",
    "number": "Terraform reads it as a number, and spells that in the shortest way.",
    "null": "In a set value, only the word null deletes a key. Provider 3 passes HCL's own null on as empty text.",
    "unset": "A variable that is null does not leave the key out: it takes the place of the chart's default.",
}
QUANTITIES = ("limits", "requests")


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    for reshaped in evaluation.release.reshaped:
        if _is_accident(evaluation, reshaped):
            yield value_fault("value-not-literal", _message(evaluation, reshaped), reshaped.path, *reshaped.strays)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    evaluation = context.evaluation
    for reshaped in evaluation.release.reshaped:
        paths = [reshaped.path, *reshaped.strays]
        if any(overlaps(path, own) for path in context.paths for own in paths) and _could_explain(context, reshaped):
            message, certain = _message(evaluation, reshaped), _is_accident(evaluation, reshaped)
            for candidates in _candidates(context, reshaped):
                yield Diagnosis(
                    message, CAUSES[reshaped.cause], candidates, certain, places=reshaped.places, paths=paths
                )
    for setting in context.settings if context.fault.may_be_about_type else ():
        if setting.assigned and isinstance(setting.value, str) and isinstance(context.default(setting.path), list):
            yield Diagnosis(
                f"{key(setting.path)} is one string, but the chart needs a list.",
                "In a set value, a list is written in braces: `{a,b}`.",
                list(as_structure(context, setting.path, setting.value)),
                paths=[setting.path],
            )


def as_structure(context: DiagnosisContext, path: KeyPath, text: str) -> Iterator[Candidate]:
    for tree in structures(text, context.default(path)):
        yield Candidate(f"Pass {key(path)} as {kind_of(tree)}", (Put(path, tree),))


def _could_explain(context: DiagnosisContext, reshaped: Reshaped) -> bool:
    """Some are so often meant that it takes a refusal of that very value."""
    if reshaped.cause == "json":
        return reshaped.path in context.counterparts and context.fault.violations[0].expected == "string"
    if reshaped.cause == "null" and not reshaped.text:
        return context.fault.kind == "type" and isinstance(context.default(reshaped.path), dict | list | int)
    return reshaped.cause not in ("joined", "number") or _is_accident(context.evaluation, reshaped)


def _candidates(context: DiagnosisContext, reshaped: Reshaped) -> Iterator[list[Candidate]]:
    """In groups, since a later one is not worth offering beside an earlier one."""
    path, text, default = reshaped.path, reshaped.text, context.default(reshaped.path)
    if reshaped.repairs:
        yield [Candidate(each.title, edits=each.edits) for each in reshaped.repairs]
    if reshaped.cause == "joined":
        first, others = joined_settings(text)
        value_edits = tuple(Put(each, typed(value)) for each, value in {path: first, **others}.items())
        yield [Candidate(f"Set {keys(list(others))} apart", value_edits)]
    elif reshaped.cause == "null":
        yield [Candidate(f"Delete {key(path)} with the word null", (Put(path, None),))]
    elif reshaped.cause == "unset":
        if isinstance(default, str | int | float):
            yield [Candidate(f"Fall back to the chart's {key(path)}", (Put(path, default),))]
        yield [Candidate(f"Leave {key(path)} out", (Remove(path),))]
        yield [Candidate(f"Repeat the chart's {key(path)}", (Put(path, default),))] if default is not MISSING else []
    else:
        title = f"Trim {key(path)}" if reshaped.cause == "padding" else f"Keep {key(path)} as written"
        groups = [[Candidate(title, (Put(path, text),))]]
        groups.insert(0 if isinstance(default, dict | list) else 1, list(as_structure(context, path, text)))
        yield from filter(None, groups)


def _is_accident(evaluation: Evaluation, reshaped: Reshaped) -> bool:
    renderer, path = evaluation.renderer, reshaped.path
    default, received = value_at(default_values(evaluation.chart), path), value_at(evaluation.release.values, path)
    if reshaped.cause == "comma":
        return not reshaped.strays or not all(_is_a_setting(evaluation, each, received) for each in reshaped.strays)
    if reshaped.cause == "joined":
        others = (value_at(default_values(evaluation.chart), each) for each in joined_settings(reshaped.text)[1])
        return all(isinstance(each, str | int | float) for each in (default, *others))
    if reshaped.cause == "braces":
        return isinstance(default, str) or bool(re.match(r'\{\s*"[^"]*"\s*:', reshaped.text))
    if reshaped.cause == "padding":
        return _stays_padded(evaluation, received, reshaped.text)
    if reshaped.cause == "number":
        is_text = not isinstance(default, int | float) and not any(step in QUANTITIES for step in path)
        return is_text and any(shows(text, go_text(received)) for text in _output_texts(evaluation))
    if reshaped.cause in ("null", "unset"):
        if default in (MISSING, None, "", [], {}, False) or (reshaped.cause == "null" and not reshaped.text):
            return False
        return differs_with(renderer, {path: None}) if reshaped.cause == "null" else differs_without(renderer, [path])
    if reshaped.cause == "backslash":
        return not re.search(r"\\\n", reshaped.text)  # a continuation that ended up inside quotes
    return reshaped.cause != "json"


def _is_a_setting(evaluation: Evaluation, stray: KeyPath, before: object) -> bool:
    """`a=1,b=2` sets two values on purpose. After a plain value, so does a key that is only misspelt or misplaced."""
    name = bare(str(stray[0]))
    if evaluation.renderer.outline.known_start((name, *stray[1:])):
        return True
    known = {step for path, _ in leaves(default_values(evaluation.chart)) for step in path if isinstance(step, str)}
    return "=" not in str(before) and (name in known or bool(nearest_names(name, known, SAME_WORD)))


def _stays_padded(evaluation: Evaluation, received: object, meant: str) -> bool:
    """Quotes are right where the template writes none, or around a phrase. A file may end in a line break."""
    if not isinstance(received, str) or not re.fullmatch(r"\S+", meant) or received.endswith(" "):
        return False
    if received.endswith("\n"):
        return any(text.endswith(f"{meant} ") for text in _output_texts(evaluation))
    return received in _output_texts(evaluation)


def _output_texts(evaluation: Evaluation) -> Iterator[str]:
    for document in evaluation.render.documents:
        if document.kind != "CustomResourceDefinition":
            yield from (value for _, value in leaves(document.data) if isinstance(value, str))


def _message(evaluation: Evaluation, reshaped: Reshaped) -> str:
    name = key(reshaped.path)
    if reshaped.cause == "unset":
        return f"{name} is set from a variable that is null, so the chart's default is lost."
    if reshaped.cause == "joined":
        return f"The value of {name} holds the setting of {keys(list(joined_settings(reshaped.text)[1]))} too."
    if any(setting.sensitive for setting in evaluation.settings_under(reshaped.path)):
        return f"{name} does not reach the chart as written."
    received = literal(value_at(evaluation.release.values, reshaped.path))
    strays = f", and the rest sets {keys(reshaped.strays)}" if reshaped.strays else ""
    meant = literal(None if reshaped.cause == "null" else reshaped.text)
    return f"{name} reaches the chart as {received}, not {meant}{strays}."


RULE = Rule(
    explain,
    Example("helm install demo ./chart --set podAnnotations.tags=team=web,stage=test\n", "install.sh"),
    owns=("value-not-literal",),
    explains=("type", "invalid", "schema", "template-error", "broken-yaml", "go-formatted"),
    detect=detect,
)
