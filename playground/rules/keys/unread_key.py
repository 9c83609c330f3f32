"""A setting changes nothing.

The chart was rendered without the setting, and again with another value, and the output was the same both times. The
key may be from another chart, or from another version of this one.
"""

from collections.abc import Iterator
from itertools import islice

from playground.common.names import SAME_WORD, nearest_names
from playground.common.values import MISSING, KeyPath, is_within, up_to_list
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.effect import closed_switches, own_switch, without_effect
from playground.diagnosis.faults import Fault, Step
from playground.diagnosis.key_meanings import SWITCHES
from playground.diagnosis.manuals import documented_start, is_deprecated
from playground.diagnosis.phrases import idle, key, keys
from playground.diagnosis.references import in_place_of
from playground.diagnosis.rule import Diagnosis, Example, Rule
from playground.diagnosis.wiring import wirings
from playground.diagnosis.written_keys import may_be_passed_on
from playground.evaluate import Evaluation
from playground.inputs.release import Setting
from playground.render.defaults import default_places
from playground.report import Severity


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    useless = without_effect(evaluation)
    # A null or an empty value asks for nothing, so it goes wherever its neighbours go.
    asking = {setting.path for setting in evaluation.release.settings if setting.value not in (None, "", [], {})}
    # So does a list's item that is the same as the default's, which was not judged.
    listed = {
        each.path for each in evaluation.release.settings if up_to_list(each.path) != each.path and not each.stand_in
    }
    asking -= listed - {setting.path for setting in evaluation.choices}
    active = asking - {setting.path for setting in useless}
    active_parents = {path[:length] for path in active for length in range(len(path) + 1)}
    groups: dict[tuple[bool, Severity, KeyPath], list[tuple[KeyPath, Setting]]] = {}
    for setting in useless:
        cause, path = _cause(evaluation, setting, active_parents)
        groups.setdefault(cause, []).append((path, setting))
    for (_, severity, _), members in sorted(groups.items(), key=lambda group: _turn(evaluation, *group[0][::2])):
        paths = tuple(dict.fromkeys(path for path, _ in members))
        symptoms = tuple(("no-effect", setting.path) for _, setting in members)
        yield Fault("no-effect", severity, f"{idle(paths)}.", symptoms, Step.OBJECTS, paths=paths)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    outline, path = context.evaluation.renderer.outline, context.fault.paths[0]
    known = outline.is_read(path) and outline.readers_of(path)
    # Globals are shared between charts on purpose, so some are always for another. A slip of this chart's own is not.
    beside = (str(each[-1]) for each in outline.keys if each[:-1] == path[:-1])
    shared = is_within(path, ("global",)) and not known and not nearest_names(str(path[-1]), beside, SAME_WORD)
    offered = documented_start(outline.chart, path)
    is_whole = offered == path or context.default(offered) in (MISSING, None, {}, [])
    is_read = known if offered == path else any(is_within(pattern, offered) for pattern in outline.readers)
    documented = bool(offered) and is_whole and not is_read
    if documented:
        message = f"The chart's values.yaml has {key(offered)}, but no template reads it."
        is_forgotten = not is_deprecated(outline.chart, offered) and not any(in_place_of(outline, offered))
        for place, candidate in wirings(context, offered) if is_forgotten else ():
            why = "This is a bug in the chart: the object has a field of that name, and the key is meant to fill it."
            places = [*context.places_of(path)[:2], place]
            yield Diagnosis(message, why, [candidate], culprit="chart", places=places, paths=[offered])
    else:
        message = context.fault.message if known else f"The chart does not read {keys(context.fault.paths)}."
    yield Diagnosis(
        message,
        "Rendered without it, and with another value in its place, the output is the same.",
        certain=True,
        culprit="chart" if documented else "input",
        places=[
            *context.places_of(path)[:2],
            *(setting.place for setting in context.settings[:2]),
            *(outline.place(use, "would read it") for _, use in (known or [])[:2]),
            *islice(default_places(context.evaluation.chart, offered, "offered here"), documented),
        ],
        advice="Look up the key in this version's values.yaml, or remove it if you no longer need it.",
        severity="info" if shared and not documented else None,
    )


def _turn(evaluation: Evaluation, is_known: bool, path: KeyPath) -> tuple[bool, bool]:
    """An unknown key comes first, and before those in a section that is off comes what may be its misspelt switch."""
    is_off = not is_known and bool(closed_switches(evaluation, path))
    return is_known, is_off and not nearest_names(str(path[-1]), SWITCHES, SAME_WORD)


def _cause(
    evaluation: Evaluation, setting: Setting, active: set[KeyPath]
) -> tuple[tuple[bool, Severity, KeyPath], KeyPath]:
    """What groups it with others, and the key to name: the highest unknown one with nothing at work under it."""
    outline, path = evaluation.renderer.outline, setting.path
    closed = closed_switches(evaluation, path)
    start = outline.known_start(path)
    passed_on = may_be_passed_on(evaluation, path)
    listed = up_to_list(path)
    if own := own_switch(evaluation, path):
        return (True, "info", own), listed if len(listed) >= len(own) else path
    if start != path and not (passed_on and (closed or start not in active)):
        unit = next(path[:length] for length in range(len(start) + 1, len(path) + 1) if path[:length] not in active)
        return (False, "warning", unit), unit
    unit = start if passed_on else listed if listed not in active else path
    return (True, "warning", closed[0] if closed else unit), unit


RULE = Rule(explain, Example("persistence:\n  size: 20Gi\n"), owns=("no-effect",), detect=detect)
