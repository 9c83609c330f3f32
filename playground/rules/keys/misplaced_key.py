"""A key is misspelt, or sits under the wrong parent.

Helm accepts any key, so a slip in spelling, letter case or indentation is silent. A subchart's values belong under its
name or alias. Keys also move between a chart's versions.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from playground.common.names import SAME_WORD, likeness
from playground.common.values import MISSING, KeyPath, common_ending, is_within, overlaps, up_to_list
from playground.diagnosis.complaints import AdditionalProperty, KeyMoved, NilPointer
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.effect import closed_switches
from playground.diagnosis.key_meanings import MAIN_PARTS, WHOLE_CHART
from playground.diagnosis.key_suggestions import Suggestion, likeliest, suggestions, with_siblings
from playground.diagnosis.manuals import named_successors
from playground.diagnosis.own_templates import to_missing_reads
from playground.diagnosis.phrases import keys
from playground.diagnosis.relocation import one_level_down, relocation
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.diagnosis.successors import successors
from playground.diagnosis.written_keys import unknown_keys
from playground.inputs.release import Rename
from playground.render.defaults import default_places

MOST_SUGGESTIONS, SURE_SCORE, ADJACENT_SCORE, DOCUMENTED_SCORE, RIVALS_MARGIN = 6, 1.35, 1.44, 1.7, 0.15


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    slid = list(_indented_too_little(context))
    # The keys inside a section that has slid out are right as they are.
    sections = [rename.path for each in slid for rename in each.renames]
    others = [
        each
        for each in _suggestions(context)
        if not any(is_within(rename.path[:-1], section) for rename in each.renames for section in sections)
    ]
    best = {each.renames: each for each in sorted([*slid, *others], key=lambda each: each.score)}
    ranked = sorted(best.values(), key=lambda suggestion: -suggestion.score)[:MOST_SUGGESTIONS]
    # Where the right key brings a fault of its own to light, a far-fetched one must not win by being provable.
    is_sure = bool(ranked) and context.fault.kind == "no-effect" and _is_respelling(ranked[0])
    ranked = [suggestion for suggestion in ranked if not is_sure or _is_rival(suggestion, ranked[0])]
    ranked = [each for best in likeliest(ranked) for each in with_siblings(context.evaluation, best)] + ranked
    # Places that are as likely as each other are all offered, since only the user can choose.
    for (_, paths), alike in groupby(
        ranked, lambda suggestion: (round(suggestion.score, 3), [each.path for each in suggestion.renames])
    ):
        options = [[rename.to for rename in suggestion.renames] for suggestion in alike]
        reads = [
            next(default_places(context.evaluation.chart, each[0], "the chart reads this"), None) for each in options
        ]
        written = [place for path in paths[:3] for place in context.places_of(path, "never read")[:2]]
        yield Diagnosis(
            _message(paths, options),
            "Helm accepts any key without a word, whether or not a template reads it.",
            [_candidate(paths, targets) for targets in options],
            certain=is_sure and len(options) == 1,
            places=[*written, *filter(None, reads)],
            paths=paths,
            advice="If that is the key that you meant, write it yourself: no fix could be shown to do no harm.",
        )


def _candidate(paths: list[KeyPath], targets: list[KeyPath]) -> Candidate:
    """A key at the top is first of all meant for the chart's main part."""
    is_for_main_part = len(paths[0]) == 1 < len(targets[0]) and targets[0][0] in MAIN_PARTS
    return replace(relocation(*map(Rename, paths, targets)), is_likeliest=is_for_main_part)


def _is_respelling(suggestion: Suggestion) -> bool:
    """Of the last key, or only of the dots between keys."""
    return suggestion.score >= SURE_SCORE and all(
        each.path[:-1] == each.to[:-1] or ".".join(map(str, each.path)) == ".".join(map(str, each.to))
        for each in suggestion.renames
    )


def _is_rival(suggestion: Suggestion, respelling: Suggestion) -> bool:
    """One that scores less must keep the written name, or be a slip from it too."""
    name, targets = str(respelling.renames[0].path[-1]), (step for each in suggestion.renames for step in each.to)
    margin = RIVALS_MARGIN if any(likeness(name, str(step)) >= SAME_WORD for step in targets) else 0
    return suggestion.score >= respelling.score - margin


def _message(paths: list[KeyPath], options: list[list[KeyPath]]) -> str:
    if "." in (name := str(paths[0][-1])) and "." not in str((target := options[0][0])[-1]):
        return f"`{name}` is one key with a dot in it here; the chart reads `{target[-1]}` under {keys([target[:-1]])}."
    return f"The chart does not read {keys(paths)}; it reads {', or '.join(map(keys, options))}."


def _suggestions(context: DiagnosisContext) -> Iterator[Suggestion]:
    evaluation, fault = context.evaluation, context.fault
    if fault.kind == "no-effect" or fault.says(NilPointer):
        read = (Suggestion((rename,), DOCUMENTED_SCORE) for rename in to_missing_reads(evaluation))
        yield from (suggestion for suggestion in read if _covers(suggestion, context))
    if fault.kind == "no-effect":
        outline, path = evaluation.renderer.outline, fault.paths[0]
        yield from _of_installed_chart(context, path)
        if not outline.is_read(path):
            yield from (each for each in _named_in_manuals(context, path) if _covers(each, context))
            yield from (suggestion for suggestion in suggestions(evaluation, path) if _covers(suggestion, context))
        elif not closed_switches(evaluation, path):
            inner = [
                suggestion
                for each in unknown_keys(evaluation)
                if is_within(each, path)
                for suggestion in suggestions(evaluation, each)
            ]
            yield from (suggestion for suggestion in inner if is_within(suggestion.renames[0].to, path))
            # A loop over the section takes any key, and yet the chart may name this one further down.
            for suggestion in [] if outline.names_key(path) else suggestions(evaluation, path):
                if all(each.path == path and each.to[:-2] == path[:-1] for each in suggestion.renames):
                    yield suggestion
        return
    if fault.kind == "schema" and context.written(fault.paths[0]) is not MISSING:
        unknown = [path for path in unknown_keys(evaluation) if is_within(fault.paths[0], path)]
        refused = [fault.paths[0]] if fault.says(AdditionalProperty) else []
        for path in dict.fromkeys([*unknown, *refused]):
            yield from [
                *_named_in_manuals(context, path),
                *_of_installed_chart(context, path),
                *suggestions(evaluation, path),
            ]
        return
    if fault.failure and fault.failure.raised and (moved := fault.says(KeyMoved)):
        yield from _named_in_message(context, moved.paths)
        yield from (each for path in context.paths[:2] for each in _named_in_manuals(context, path))
    # A section that the chart cannot use here may be just right for its namesake elsewhere.
    outline = evaluation.renderer.outline
    strange = [setting.path for setting in context.settings if not outline.knows(setting.path)]
    for path in list(dict.fromkeys(map(outline.known_start, strange)))[:3]:
        # The chart offers it for keys of any name. If the template then stops, it may want names of its own.
        is_open = context.default(path) == {} and not (fault.failure and not fault.says(NilPointer))
        if isinstance(context.written(path), dict) and path and not is_open:
            yield from (suggestion for suggestion in suggestions(evaluation, path) if suggestion.score > SURE_SCORE)
    # A value that is missing here may have been given under another name.
    if fault.kind not in ("schema", "template-error", "invalid"):
        return
    wanted = _wanted(context)
    idle = [path for path in unknown_keys(evaluation) if not _is_passed_on(context, path)]
    for path in idle[:20]:
        yield from (
            suggestion
            for suggestion in suggestions(evaluation, path)
            if any(_supplies(suggestion, each) for each in wanted) or _is_respelling(suggestion)
        )


def _indented_too_little(context: DiagnosisContext) -> Iterator[Suggestion]:
    outline = context.evaluation.renderer.outline
    paths = context.paths
    if context.fault.failure:  # it names what the template read, and not the neighbour that it tripped over
        paths = [each.path for top in dict.fromkeys(paths) for each in context.evaluation.settings_under(top[:1])]
    starts = dict.fromkeys(path[:length] for path in paths for length in range(1, len(path) + 1))
    for path in (path for path in starts if isinstance(path[-1], str) and not outline.names_key(path)):
        targets = list(one_level_down(context, path))
        shared = [(section, *path) for section in WHOLE_CHART] if targets and len(path) == 1 else []
        targets += [each for each in shared if each in outline.keys and context.written(each) is MISSING]
        yield from (Suggestion((Rename(path, target),), ADJACENT_SCORE) for target in targets)


def _is_passed_on(context: DiagnosisContext, path: KeyPath) -> bool:
    return any(is_within(each, path) for paths in context.source_values.values() for each in paths)


def _covers(suggestion: Suggestion, context: DiagnosisContext) -> bool:
    return all(any(overlaps(rename.path, path) for rename in suggestion.renames) for path in context.fault.paths)


def _wanted(context: DiagnosisContext) -> list[KeyPath]:
    guards = [guard for use in context.uses for guard in use.guards[-1:]]
    named = context.read_by([*context.uses, *guards])
    return [*named, *context.fault.paths, *(violation.field for violation in context.fault.violations)]


def _supplies(suggestion: Suggestion, wanted: KeyPath) -> bool:
    return any(overlaps(rename.to, wanted) or common_ending(rename.to, wanted) for rename in suggestion.renames)


def _named_in_message(context: DiagnosisContext, paths: tuple[KeyPath, ...]) -> Iterator[Suggestion]:
    """Charts refuse a key that has moved with a message that names both places."""
    outline = context.evaluation.renderer.outline
    paths = tuple(dict.fromkeys([*paths, *map(context.scope.from_top, paths)]))
    news = [path for path in paths if context.written(path) is MISSING and outline.names(path)]
    for old in (path for path in paths if any(is_within(culprit, path) for culprit in context.paths)):
        is_section = isinstance(context.written(old), dict)
        yield from (Suggestion((Rename(old, new),), 2) for new in news if not (is_section and overlaps(old, new)))


def _named_in_manuals(context: DiagnosisContext, path: KeyPath) -> Iterator[Suggestion]:
    """For the key itself, one inside it, or a section that holds it."""
    evaluation = context.evaluation
    outline, inner = evaluation.renderer.outline, [each.path for each in evaluation.settings_under(path)[:1]]
    for old in (whole[:length] for whole in inner for length in range(len(up_to_list(whole)), 0, -1)):
        if is_within(old, path) or old not in outline.keys:
            news = (new for new in named_successors(evaluation.chart, old) if outline.names_key(new))
            # The manual may name only the section that it has moved into.
            news = (inside if (inside := (*new, old[-1])) in outline.keys else new for new in news)
            yield from (Suggestion((Rename(old, new),), DOCUMENTED_SCORE) for new in news if not is_within(old, new))


def _of_installed_chart(context: DiagnosisContext, path: KeyPath) -> Iterator[Suggestion]:
    """The version that is being upgraded may have read the key."""
    installed = context.evaluation.installed
    if installed and installed.has_chart and installed.renderer.outline.names(path):
        earlier = installed.renderer.with_values(context.evaluation.release.values)
        yield from (Suggestion((Rename(path, new),), 2) for new in successors(context, path, earlier))


RULE = Rule(
    explain,
    Example("replicas: 3\n"),
    explains=("no-effect", "schema", "template-error", "invalid", "type", "broken-yaml", "go-formatted"),
)
