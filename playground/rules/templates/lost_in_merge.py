"""A template's `merge` puts another value in the place of yours.

`merge` keeps what its first map has, but takes `false` and `0` for not there, and fills them from the next. With the
chart's own map first, no value of yours can win at all. `mergeOverwrite`, with your map last, does what was meant.
"""

from collections.abc import Iterator

from playground.common.values import MISSING, KeyPath, up_to_list, value_at
from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.counterfactual import differs_patched, differs_with, patched
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule, config_map
from playground.evaluate import Evaluation
from playground.inputs.release import Setting
from playground.render.defaults import default_values
from playground.render.printing import go_text
from playground.render.templates.reads import Use, covers

MERGES = ("merge", "mustMerge")
MOST_MERGES = 3


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    for setting in evaluation.choices:
        if _is_zero(setting) and any(_losses(evaluation, setting)):
            yield value_fault("lost-in-merge", _message(setting), setting.path)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    renderer = context.evaluation.renderer
    for setting in context.settings[:1] if context.fault.severity != "info" else ():
        for use, candidate in _losses(context.evaluation, setting):
            # An empty default in the user's map would now win too.
            unset = renderer.changed(dict.fromkeys(_read_by(context.evaluation, use), MISSING))
            is_safe = renderer.with_values(unset).same_output(patched(renderer, candidate).probe(unset))
            yield Diagnosis(
                _message(setting),
                "`merge` prefers its first map, and takes a false or a 0 there for a missing value.",
                [candidate] if is_safe else [],
                certain=True,
                culprit="chart",
                places=[setting.place, renderer.outline.place(use, "replaces it")],
                advice="The template needs `mergeOverwrite`, with your map last.",
            )


def _losses(evaluation: Evaluation, setting: Setting) -> Iterator[tuple[Use, Candidate]]:
    """Each merge with which the setting changes nothing, and with a patch to which it does."""
    renderer = evaluation.renderer
    # Only a null takes a default away.
    unset = {setting.path: MISSING if value_at(default_values(evaluation.chart), setting.path) is MISSING else None}
    for use, candidate in list(_patches(evaluation, setting))[:MOST_MERGES]:
        is_lost = differs_patched(renderer, candidate) and not differs_with(renderer, unset)
        if is_lost and differs_with(patched(renderer, candidate), unset):
            yield use, candidate


def _patches(evaluation: Evaluation, setting: Setting) -> Iterator[tuple[Use, Candidate]]:
    outline = evaluation.renderer.outline
    readers = {use: scope for each in outline.patterns_over(setting.path) for scope, use in outline.readers[each]}
    for use, scope in readers.items():
        call = next(iter(use.token.calls(*MERGES)), None) if set(MERGES) & set(use.token.words) else None
        if not call or call.previous:
            continue
        maps = call.texts[1:]
        names = [
            name for name, meant in use.names.items() if any(covers(scope.from_top(p), setting.path) for p in meant)
        ]
        own = next((each for each in maps if any(name in each for name in names)), None)
        ahead = maps[: maps.index(own)] if own else []
        others = {
            scope.from_top(p) for name in use.names if any(name in each for each in ahead) for p in use.names[name]
        }
        # Where another map of the user's comes first, it is meant to win.
        if own and not any(evaluation.settings_under(path) for path in others):
            copies = [f"(deepCopy {each})" for each in reversed(maps) if each != own]
            merge = f"mergeOverwrite {' '.join(copies)} {own}"
            if use.token.words[0] == "$_":  # the first map is changed in place
                merge = f"mergeOverwrite {maps[0]} ({merge})"
            body = use.token.replaced(call.start, call.end, merge)
            yield use, patches.patch("let the given value win, with `mergeOverwrite`", use.token, body)


def _read_by(evaluation: Evaluation, merge: Use) -> list[KeyPath]:
    readers = evaluation.renderer.outline.readers
    patterns = [pattern for pattern in readers if any(use is merge for _, use in readers[pattern])]
    paths = (each.path for each in evaluation.release.settings if any(covers(p, each.path) for p in patterns))
    return [up_to_list(path) for path in paths]


def _is_zero(setting: Setting) -> bool:
    return isinstance(setting.value, int | float) and not setting.value


def _message(setting: Setting) -> str:
    if _is_zero(setting):
        return f"{key(setting.path)} is {go_text(setting.value)}, which the template's `merge` replaces with a default."
    return f"{key(setting.path)} loses to the chart's own value in a `merge`."


RULE = Rule(
    explain,
    Example(
        "cache:\n  persist: false\n",
        chart=config_map('  cache: {{ merge .Values.cache (dict "persist" true) | toJson | quote }}'),
    ),
    owns=("lost-in-merge",),
    explains=("no-effect",),
    detect=detect,
)
