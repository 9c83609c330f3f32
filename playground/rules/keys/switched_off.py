"""A setting changes nothing, because another value switches it off.

The chart reads the key, but only inside a condition that does not hold: a section that is disabled by default, or
another value that takes its place. A key in a section that you disabled yourself is no fault, and is only noted.
The same goes for the registry or repository of an image in a part that is off.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import starmap
from typing import Any

from playground.common.names import likeness, stems
from playground.common.values import MISSING, KeyPath, common_ending, dotted, is_within, overlaps, value_at, without
from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.counterfactual import differs_probed
from playground.diagnosis.effect import OFF_SWITCHES, closed_switches, own_switch, without_effect
from playground.diagnosis.key_meanings import SWITCHES
from playground.diagnosis.manuals import documented_start
from playground.diagnosis.phrases import idle, key, keys, literal
from playground.diagnosis.relocation import relocation
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.diagnosis.successors import successors
from playground.diagnosis.written_keys import is_slip_of_default, may_be_passed_on, written_slips_of
from playground.inputs.release import Put, Rename
from playground.render.renderer import Renderer
from playground.render.templates.reads import Use, concrete

OUTSIDE = re.compile(r"\blookup\b|\.Capabilities\.|\.Release\.Is(?:Upgrade|Install)")
IMAGE_SOURCES = (("image", "registry"), ("image", "repository"))
MOST_TRIED = 5


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    evaluation, paths = context.evaluation, list(context.fault.paths)
    if own := own_switch(evaluation, paths[0]):
        message = f"{idle(paths)} while you have {key(own)} {'on' if context.written(own) else 'off'}."
        yield Diagnosis(message, certain=True, places=context.places_of(own, "switches it off"))
        return
    closed, conditions = closed_switches(evaluation, paths[0]), _conditions(context)
    if closed and all(each.path[-2:] in IMAGE_SOURCES for each in context.settings):
        message = f"{idle(paths)} while {key(closed[0])} is `false`."
        yield Diagnosis(
            message, "Where an image comes from is often set for every part.", certain=True, severity="info"
        )
        return
    deciding = (each for others in conditions.values() for path in others for each in evaluation.settings_under(path))
    may_be_read = evaluation.renderer.outline.knows(paths[0]) or may_be_passed_on(evaluation, paths[0])
    if not closed and may_be_read and (unknown := next((each for each in deciding if each.stand_in), None)):
        message = f"{keys(paths)} was not checked: its effect depends on the stand-in for {key(unknown.path)}."
        yield Diagnosis(
            message, certain=True, culprit="playground", places=[unknown.place], severity="info", unchecked=True
        )
        return
    if not (closed or evaluation.renderer.outline.names_key(paths[0])) and is_slip_of_default(evaluation, paths[0]):
        return  # no condition would make the chart read it
    # Where a value of the user's closes the condition, forcing it open with a third would switch on something else.
    if not closed and (rivalry := next(_by_own_value(context, conditions), None)):
        yield rivalry
        return
    # A global is for every part that is on, and asks for no further one.
    openings = [] if paths[0][0] == "global" else _openings(context, conditions)
    options = [{switch: True} for switch in closed] + [{path: value} for path, value in openings]
    options = list({tuple(option.items()): option for option in options}.values())
    # Never all at once: one that is not needed would be switched on unnoticed.
    own_switches = dict.fromkeys(closed, True)
    together = [each for each in (own_switches | option for option in options) if len(each) > 1]
    for option in [*options[:MOST_TRIED], *list({tuple(each): each for each in together}.values())[:MOST_TRIED]]:
        if any(context.written(path) is not MISSING for path in option):
            continue
        diagnosis = _by_default(context, option, conditions)
        if all(not isinstance(value, bool) or _is_implied(paths[0], path) for path, value in option.items()):
            yield replace(diagnosis, certain=list(option) == closed and bool(conditions))
        elif _has_effect_in(context, evaluation.renderer.varied(evaluation.renderer.changed(option))):
            yield replace(diagnosis, candidates=[], certain=True)
    yield from _by_own_value(context, conditions) if closed else ()
    if outside := next((use for use in conditions if _asks_cluster(context, use)), None):
        yield Diagnosis(
            f"{idle(paths)} here, but may in your cluster.",
            "The template asks the cluster first, and ours has none of your objects or add-ons.",
            certain=True,
            culprit="playground",
            places=[*context.places_of(paths[0]), evaluation.renderer.outline.place(outside, "depends on the cluster")],
            severity="info",
        )
    yield from _by_condition(context, conditions)


def _asks_cluster(context: DiagnosisContext, condition: Use) -> bool:
    """Itself, in a named template, or through a variable."""
    outline = context.evaluation.renderer.outline
    sources = outline.with_assignments(condition)
    direct = any(OUTSIDE.search(use.token.body) for use in sources)
    return direct or (
        not condition.token.prints and any(OUTSIDE.search(use.token.body) for use in outline.with_callees(sources))
    )


def _conditions(context: DiagnosisContext) -> dict[Use, list[KeyPath]]:
    """The actions that read the value or decide whether it is read, with the other values that each names."""
    outline = context.evaluation.renderer.outline
    found: dict[Use, list[KeyPath]] = {}
    for scope, reader in outline.readers_of(context.fault.paths[0])[:8]:
        for use in [reader, *outline.guards_of([reader])]:
            patterns = sorted(pattern for each in outline.with_callees([use])[:60] for pattern in each.reads)
            named = filter(None, (concrete(scope.from_top(each), context.fault.paths[0]) for each in patterns if each))
            found[use] = [path for path in named if not any(overlaps(path, own) for own in context.fault.paths)]
    return found


def _openings(context: DiagnosisContext, conditions: dict[Use, list[KeyPath]]) -> Iterator[tuple[KeyPath, Any]]:
    rivals: list[tuple[KeyPath, Any]] = []
    for use, paths in conditions.items():
        if use.token.words[1:] == list(use.names) or {"default", "coalesce", "not", "empty"} & set(use.token.words):
            rivals += [(path, "") for path in paths if isinstance(text := context.default(path), str) and text]
        for path in paths if not use.token.prints else ():
            value = value_at(context.evaluation.values_with_defaults, path)
            if isinstance(value, bool):
                # Switching its own section off gives no setting an effect.
                is_own = value and path[-1] in SWITCHES and is_within(context.fault.paths[0], path[:-1])
                yield from [] if is_own else [(path, not value)]
            elif isinstance(value, str) and "eq" in use.token.words:
                texts = [word[1:-1] for word in use.token.words if word[0] == '"']
                yield from ((path, text) for text in texts[:2] if text != value)
    yield from rivals[:2]  # a default that the template prefers


def _is_implied(setting: KeyPath, switch: KeyPath) -> bool:
    """It only turns a part on. A choice such as `selfSigned`, or a further feature of the section, is the user's."""
    is_feature = setting[-1] in SWITCHES and len(switch) > len(setting) and is_within(switch, setting[:-1])
    return not is_feature and bool(stems(str(switch[-1])) & {*SWITCHES, *OFF_SWITCHES, "use", *stems(dotted(setting))})


def _has_effect_in(context: DiagnosisContext, other: Renderer) -> bool:
    return not other.actual.error and differs_probed(other, context.settings)


def _by_default(
    context: DiagnosisContext, option: dict[KeyPath, Any], conditions: dict[Use, list[KeyPath]]
) -> Diagnosis:
    switch, outline = next(iter(option)), context.evaluation.renderer.outline
    guards = [outline.place(use, "the condition") for use, paths in conditions.items() if switch in paths]
    state = literal(
        value_at(context.evaluation.values_with_defaults, switch) if context.default(switch) is not MISSING else None
    )
    return Diagnosis(
        f"{idle(context.fault.paths)} while {keys(list(option))} {'are' if len(option) > 1 else 'is'} {state}.",
        "The chart reads your setting only inside a condition, which its defaults leave closed.",
        _opening(context, option),
        places=[
            *context.places_of(context.fault.paths[0])[:2],
            *context.places_of(switch, "switches it off"),
            *guards[:1],
        ],
        advice=f"Set {keys(list(option))} to {literal(option[switch])} if you want that part, or remove your setting.",
    )


def _opening(context: DiagnosisContext, option: dict[KeyPath, Any]) -> list[Candidate]:
    """A switch that the user has misspelt says what they want, so it is respelt and never set beside itself."""
    (switch, value), *others = option.items()
    if not (slips := [slip for path in option for slip in written_slips_of(context.evaluation, path)]):
        return [Candidate(f"Set {keys(list(option))} to {literal(value)}", tuple(starmap(Put, option.items())))]
    return [] if others or context.written(slips[0]) != value else [relocation(Rename(slips[0], switch))]


def _by_own_value(context: DiagnosisContext, conditions: dict[Use, list[KeyPath]]) -> Iterator[Diagnosis]:
    """Two wishes of the user's exclude each other, and only they can choose."""
    renderer = context.evaluation.renderer
    rivals = {path: use for use, paths in conditions.items() for path in paths if context.written(path) is not MISSING}
    for rival, use in sorted(rivals.items(), key=lambda pair: not _is_off(context, pair[0]))[:MOST_TRIED]:
        alone = renderer.varied(without(renderer.values, [rival]))
        if _has_effect_in(context, alone):
            places = [*context.places_of(context.fault.paths[0])[:2], *context.places_of(rival, "switches it off")[:2]]
            is_meant = _is_meant(context, rival)
            renames = [] if is_meant else _to_section_in_use(context, rival, alone)
            sections = [place for each in renames[:1] for place in context.places_of(each.path[:1])[:1]]
            yield Diagnosis(
                f"{idle(context.fault.paths)}, because you also set {key(rival)}.",
                "The chart uses one or the other, never both.",
                [relocation(*renames)] if renames else [],
                certain=True,
                places=[*places, *sections, renderer.outline.place(use, "chooses between them")],
                advice="Keep the one that you mean, and remove the other.",
                severity="info" if is_meant else None,
            )
            return


def _to_section_in_use(context: DiagnosisContext, rival: KeyPath, alone: Renderer) -> list[Rename]:
    """To the section that now feeds the same fields, with every other idle key that has a namesake there."""
    path = documented_start(context.evaluation.chart, context.fault.paths[0])
    target = next(successors(context, path, alone), ()) if len(path) > 1 else ()
    if not 0 < (ending := common_ending(path, target)) < min(len(path), len(target)) or is_within(
        rival, path[:-ending]
    ):
        return []
    old, new, outline = path[:-ending], target[:-ending], context.evaluation.renderer.outline
    idle_paths = (documented_start(outline.chart, each.path) for each in without_effect(context.evaluation))
    renames = (Rename(each, (*new, *each[len(old) :])) for each in dict.fromkeys(idle_paths) if is_within(each, old))
    return [each for each in renames if each.to in outline.keys and context.written(each.to) is MISSING]


def _is_meant(context: DiagnosisContext, rival: KeyPath) -> bool:
    """The user switched it off, asked for none of it, or overrode it in a later file or a narrower section."""
    later = all(
        other.layer > own.layer and other.place.file != own.place.file
        for other in context.evaluation.settings_under(rival)
        for own in context.settings
    )
    narrower = context.fault.paths[0][0] == "global" != rival[0]
    return later or narrower or _is_off(context, rival) or not any(each.value for each in context.settings)


def _is_off(context: DiagnosisContext, path: KeyPath) -> bool:
    return path[-1] in SWITCHES and context.written(path) is False


def _by_condition(context: DiagnosisContext, conditions: dict[Use, list[KeyPath]]) -> Iterator[Diagnosis]:
    """No value of ours opens it, but the trace shows which condition it is."""
    renderer, path = context.evaluation.renderer, context.fault.paths[0]
    readers = [use for _, use in renderer.outline.readers_of(path) if not use.token.calls("fail")]
    if not renderer.outline.knows(path) or not (trace := renderer.trace_of([path])):
        return
    if not renderer.outline.names_key(path) and any(use in trace.ran and use.token.prints for use in readers):
        return  # its section is used, and only this key of it is not
    for reader in readers[:8]:
        # A condition that reads the value itself may hang on another as well.
        closed = reader if reader in trace.ran - trace.entered and "and" in reader.token.words else None
        if guard := trace.blocker(reader) or closed:
            others = conditions.get(guard, [])
            yield Diagnosis(
                f"{idle(context.fault.paths)}, because of the template's condition `{guard.token.body}`.",
                "With these values, it keeps the template from using your setting.",
                [*_own_guard(context, guard, reader), *_near_guard(context, guard, path)],
                certain=True,
                places=[
                    *context.places_of(path)[:2],
                    renderer.outline.place(guard, "the condition"),
                    *(place for other in others[:2] for place in context.places_of(other, "decides it")[:1]),
                ],
                advice=f"Set {keys(others)} so that it decides otherwise." if others else "",
            )
            return


def _near_guard(context: DiagnosisContext, guard: Use, path: KeyPath) -> Iterator[Candidate]:
    """A condition that asks for a key which the chart does not have, beside this one and with a name like it."""
    lacking = context.evaluation.renderer.outline.undocumented.get(path[:-1], [])
    for word, meaning in guard.names.items() if context.default(path) is not MISSING else ():
        start, _, name = word.rpartition(".")
        is_beside = (*path[:-1], name) in map(context.scope.from_top, meaning)
        if is_beside and name in lacking and likeness(name, str(path[-1])) and not guard.token.calls("not"):
            yield patches.renamed(guard.token, word, f"{start}.{path[-1]}")


def _own_guard(context: DiagnosisContext, guard: Use, reader: Use) -> Iterator[Candidate]:
    """A block that asks for one map or list, and prints only another, was copied and half edited."""
    uses = context.evaluation.renderer.outline.templates[guard.token.file].uses
    inside = [use for use in uses if guard in use.branches and use.names]
    if (
        guard.token.words == ["if", *guard.names]
        and len(guard.names) == len(reader.names) == 1
        and inside[:1] == [reader]
    ):
        asked = [context.default(context.scope.from_top(pattern)) for pattern in guard.reads]
        printed = [context.written(context.scope.from_top(pattern)) for pattern in reader.reads]
        is_alike = asked in ([{}], [[]]) and any(isinstance(each, dict | list) for each in printed)
        if is_alike and not any(guard.reads & use.reads for use in inside):
            (name,) = reader.names
            yield patches.patch(f"ask for `{name}`, which the block prints", guard.token, f"if {name}")


RULE = Rule(explain, Example("service:\n  ports:\n    - name: web\n      port: 8080\n"), explains=("no-effect",))
