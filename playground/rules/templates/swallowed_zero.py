"""A `0` or `false` is taken for "not set".

`default`, `if` and `with` treat both as empty. So `replicas | default 1` cannot give 0, and a field behind an `if` is
left out, which gives it Kubernetes' default instead.
"""

from collections.abc import Iterator

from playground.common.values import MISSING, KeyPath, Tree, same, value_at
from playground.diagnosis import patches
from playground.diagnosis.carry_over import to_probe
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.counterfactual import differs_patched
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.inputs.release import Put, Setting
from playground.manifests.align import changes
from playground.manifests.document import Document
from playground.render.defaults import default_values
from playground.render.printing import go_text, shows
from playground.render.subcharts import Scope
from playground.render.templates.parser import Token
from playground.render.templates.reads import Use, names_exactly

MOST_AHEAD = 8  # renders that start before their turn
Field = tuple[Document, KeyPath]


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    zeros = [each for each in evaluation.choices if isinstance(each.value, int | float) and not each.value]
    swallowed = {each: to_probe(evaluation, each.path) for each in zeros if _swallowers(evaluation, each)}
    for setting, asked in list(swallowed.items())[:MOST_AHEAD]:
        asked.renderer.start_probe(_as_text(asked, setting))
    for setting in zeros:
        fields = _lost_fields(swallowed[setting], setting) if setting in swallowed else []
        if fields or _overruled(evaluation, setting):
            message = f"{key(setting.path)} is {go_text(setting.value)}, which the template takes for not set."
            may_be_meant = setting.value is False and bool(fields) and all(map(_is_absent_marker, fields))
            yield value_fault("swallowed-zero", message, setting.path, severity="info" if may_be_meant else "warning")


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    evaluation, setting = context.evaluation, context.settings[0]
    text, swallowers = go_text(setting.value), _swallowers(evaluation, setting)
    fields = _lost_fields(evaluation, setting) if swallowers else []
    swallowers = swallowers if fields else _overruled(evaluation, setting)
    title = f"Until the chart is mended, give {key(setting.path)} as text"
    as_text = [Candidate(title, (Put(setting.path, text),))] if fields else []
    yield Diagnosis(
        context.fault.message,
        "To `default`, `if` and `with`, 0 and false are as empty as a missing value.",
        [*as_text, *(candidate for use, name in swallowers[:2] for candidate in _patches(use, name))],
        certain=True,
        culprit="chart",
        places=[setting.place, *(evaluation.renderer.outline.place(use, "swallows it") for use, _ in swallowers[:3])],
    )


def _is_absent_marker(lost: Field) -> bool:
    """To most who read a label or an annotation, none at all means false."""
    document, field = lost
    return field[-2:-1] in (("labels",), ("annotations",)) and value_at(document.data, field) is MISSING


def _swallowers(evaluation: Evaluation, setting: Setting) -> list[tuple[Use, str]]:
    """Each action that tests the value for emptiness on the way to printing it, with its name for the value."""
    found = {}
    for scope, use in evaluation.renderer.outline.readers_of(setting.path):
        for each in (use, *use.guards) if use.token.kind in ("print", "assign") else ():
            tests = each is not use or {"default", "coalesce", "or"} & set(use.token.words)
            if tests and (name := _name_in(scope, each, setting.path)) and _name_in(scope, use, setting.path):
                found[each] = name
    return list(found.items())


def _name_in(scope: Scope, use: Use, path: KeyPath) -> str | None:
    names = (
        name for name, meaning in use.names.items() if any(names_exactly(scope.from_top(p), path) for p in meaning)
    )
    return next(names, None)


def _as_text(evaluation: Evaluation, setting: Setting) -> Tree:
    return evaluation.renderer.changed({setting.path: go_text(setting.value)})


def _lost_fields(evaluation: Evaluation, setting: Setting) -> list[Field]:
    """As text the value is not empty, so rendering that shows where it would have gone."""
    renderer, text = evaluation.renderer, go_text(setting.value)
    default = value_at(default_values(evaluation.chart), setting.path)
    is_default = same(default, setting.value)
    probe = renderer.probe(_as_text(evaluation, setting))
    if probe.error or len(probe.documents) != len(renderer.actual.documents):
        return []
    # An `else` may write another field in its place. That is meant if the 0 clears a default or has a neighbour.
    neighbours = [each for each in evaluation.settings_under(setting.path[:-1]) if not isinstance(each.value, bool)]
    fields, added = [], (0, 1) if default in (MISSING, None, "") and neighbours == [setting] else (1,)
    for own, other in zip(renderer.actual.by_template, probe.by_template, strict=True):
        for old, new in changes(own.lines, other.lines) if own.text != other.text else ():
            for field in filter(None, (other.field_at(index + 1) for index in new)):
                now, wanted = value_at(own.data, field), go_text(value_at(other.data, field))
                replaced = (
                    len(old) == len(new) and now is not MISSING and go_text(now) != wanted and shows(wanted, text)
                )
                left_out = now is MISSING and wanted == text and not is_default and len(new) - len(old) in added
                if (replaced and now not in (None, "")) or (
                    left_out and evaluation.cluster.keeps(other, field, evaluation.submission)
                ):
                    fields.append((own, field))
    return fields


def _overruled(evaluation: Evaluation, setting: Setting) -> list[tuple[Use, str]]:
    """Conditions that give the value a default, and would decide otherwise if they kept it."""
    renderer, found = evaluation.renderer, []
    for scope, use in renderer.outline.readers_of(setting.path):
        name = _name_in(scope, use, setting.path)
        body = _keeping_zero(use.token, name) if name and use.token.kind in ("if", "else", "assign") else ""
        if (
            name
            and body
            and differs_patched(to_probe(evaluation, setting.path).renderer, patches.patch("", use.token, body))
        ):
            found.append((use, name))
    return found


def _patches(use: Use, name: str) -> Iterator[Candidate]:
    token = use.token
    if body := _keeping_zero(token, name):
        yield patches.patch("use the default for a missing value alone", token, body)
    elif token.kind == "if":
        is_set = f'not (kindIs "invalid" {name})'
        body = token.body.replace(name, is_set if token.words[1:] == [name] else f"({is_set})")
        yield patches.patch("test for a missing value alone", token, body)
    elif token.kind == "with" and token.words[1:] == [name]:
        yield patches.patch("test for a missing value alone", token, f'range without (list {name}) nil ""')


def _keeping_zero(token: Token, name: str) -> str:
    """The action's body with a fallback for a missing value alone; empty if it gives the value no fallback."""
    for call in token.calls("default", "or", "coalesce"):
        arguments, start = call.texts[1:], call.start
        if call.previous and call.previous.texts == [name] and not call.previous.previous:
            arguments, start = [*arguments, name], call.previous.start
        if len(arguments) != 2:
            continue
        fallback, value = arguments if call.function == "default" else reversed(arguments)
        is_constant = call.function == "default" or fallback == "true" or fallback.isdecimal()
        if value == name and is_constant and fallback not in ("false", "0", '""'):
            return token.replaced(start, call.end, f'ternary {fallback} {name} (kindIs "invalid" {name})')
    return ""


RULE = Rule(explain, Example("replicaCount: 0\n"), owns=("swallowed-zero",), detect=detect)
