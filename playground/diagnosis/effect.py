"""Which of the user's settings change nothing. Signs of an effect are free; the lack of one is proved by rendering."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from playground.common.caches import Cache
from playground.common.values import KeyPath, Tree, is_within, value_at, without
from playground.diagnosis.bisect import passing
from playground.diagnosis.carry_over import known_effects
from playground.diagnosis.key_meanings import SWITCHES
from playground.evaluate import Evaluation
from playground.inputs.release import Setting
from playground.manifests.objects import WORD, decoded
from playground.render.defaults import default_values
from playground.render.printing import go_text, longest_line, shows
from playground.render.renderer import Renderer
from playground.render.sourcemap.provenance import arrived, probes_for
from playground.render.sourcemap.trace import Trace
from playground.render.subcharts import scopes
from playground.render.templates.outline import Outline
from playground.render.templates.reads import Use, names_exactly
from playground.render.variants import uses_chance

OFF_SWITCHES = ("disabled", "disable")
NAME = re.compile(r"[\w./-]+")
_chart_words: Cache[set[str]] = Cache(12)
_unseen: Cache[bool] = Cache(8192)
_idle: WeakKeyDictionary[Evaluation, list[Setting]] = WeakKeyDictionary()


def without_effect(evaluation: Evaluation) -> list[Setting]:
    """Neither removing one of these nor changing it changes the output."""
    if evaluation not in _idle:
        unknown = (each for each in evaluation.release.settings if _has_idle_key(evaluation, each))
        judged, known = [*evaluation.choices, *unknown], _known_effects(evaluation)
        suspects = [each for each in judged if not known.get(each.path) and _could_be_a_fault(evaluation, each)]
        idle = set(_proved_idle(evaluation, [each for each in suspects if each.path not in known]))
        _idle[evaluation] = [each for each in suspects if each in idle or each.path in known]
    return _idle[evaluation]


def _known_effects(after: Evaluation) -> dict[KeyPath, bool]:
    before = after.edited_from
    if not before or before.render.error:
        return {}

    def stays_off(path: KeyPath) -> bool:
        return bool(closed := closed_switches(after, path)) and closed == closed_switches(before, path)

    return known_effects(before, after, {each.path for each in without_effect(before)}, stays_off)


def _proved_idle(evaluation: Evaluation, suspects: list[Setting]) -> list[Setting]:
    renderer = evaluation.renderer
    suspects = [each for each in _not_in_output(evaluation, suspects) if not _opens_template(renderer, each)]
    # Apart, since one setting with an effect would have the whole group bisected.
    expected = {each.path for each in suspects if _is_unknown_or_off(evaluation, each.path)}
    switches = [each for each in suspects if _is_switch(renderer.outline, each)]  # never probed
    if any(each.path not in expected for each in switches):
        renderer.start_sample_trace([each.path for each in switches])
    # A boolean that no action names may be passed on as it is, and then so is a text in its place.
    unprinted = _unprinted(renderer, [each for each in suspects if not _is_switch(renderer.outline, each)])
    suspects = _not_seen_to_act(switches, expected, renderer.sample_trace)
    suspects += _not_seen_to_act(unprinted, expected, renderer.trace_of)
    likely, unlikely = ([each for each in suspects if (each.path in expected) is wanted] for wanted in (True, False))

    def removed(group: Sequence[Setting]) -> Tree:
        paths = [each.path for each in group]
        return without(renderer.values, paths, staying=set(_loop_entries(renderer.outline, paths)))

    def changed(group: Sequence[Setting]) -> Tree:
        return renderer.changed(probes_for(renderer, group))

    def unnoticed(settings: list[Setting], alter: Callable[[Sequence[Setting]], Tree]) -> list[Setting]:
        return passing(
            settings,
            lambda group: renderer.same_output(renderer.probe(alter(group))),
            lambda group: renderer.start_probe(alter(group)),
        )

    if likely:
        renderer.start_volatile()
        renderer.start_probe(changed(likely))  # needed whole unless the suspects turn out otherwise
    return unnoticed([*unnoticed(likely, removed), *unnoticed(unlikely, removed)], changed)


def _loop_entries(outline: Outline, paths: list[KeyPath]) -> Iterator[KeyPath]:
    """Those that hold an unknown key among these. A loop prints something for each, whatever keys it has."""
    for path in paths:
        entry = outline.known_start(path)
        if () != entry != path and not outline.names_key(entry) and entry[:-1] in outline.readers:
            is_taken_whole = any(len(pattern) == len(entry) for pattern in outline.patterns_over(path))
            yield from () if is_taken_whole else [entry]


def closed_switches(evaluation: Evaluation, path: KeyPath) -> list[KeyPath]:
    """The `enabled` keys and subchart conditions above the path that are false, outermost first."""
    values = evaluation.values_with_defaults
    conditions = next((scope.switches for scope in evaluation.disabled_scopes if is_within(path, scope.prefix)), ())
    closed: list[KeyPath] = [each for each in conditions if value_at(values, each) is False]
    for length in range(len(path)):
        if isinstance(section := value_at(values, path[:length]), dict):
            named = [(*path[:length], name) for name in SWITCHES if section.get(name) is False]
            closed += filter(evaluation.renderer.outline.knows, named)
    return [each for each in dict.fromkeys(closed) if each != path]


def own_switch(evaluation: Evaluation, path: KeyPath) -> KeyPath | None:
    """The key with which the user switched off a section that holds the path."""
    values = evaluation.release.values
    off = [switch for switch in closed_switches(evaluation, path) if value_at(values, switch) is False]
    named = [(*path[:length], name) for length in range(1, len(path)) for name in OFF_SWITCHES]
    disabling = [switch for switch in named if switch != path and value_at(values, switch) is True]
    return next(iter([*off, *filter(evaluation.renderer.outline.knows, disabling)]), None)


def _has_idle_key(evaluation: Evaluation, setting: Setting) -> bool:
    """For a setting whose value is unknown: whether its key is one that could have no effect, whatever the value."""
    if not setting.stand_in or evaluation.release.has_unknown_key(setting):
        return False
    return _is_unknown_or_off(evaluation, setting.path)


def _is_unknown_or_off(evaluation: Evaluation, path: KeyPath) -> bool:
    return not evaluation.renderer.outline.names(path) or bool(closed_switches(evaluation, path))


def _could_be_a_fault(evaluation: Evaluation, setting: Setting) -> bool:
    if setting.anchored or _read_unseen(evaluation.renderer.outline, setting.path):
        return False
    # Switching off, or leaving empty, a key that the chart knows asks for nothing.
    if setting.value is False or setting.value in (None, "", [], {}):
        return setting.value is False and not evaluation.renderer.outline.knows(setting.path)
    # So does a switch that can only leave something out.
    readers = evaluation.renderer.outline.readers.get(setting.path, [])
    return not (setting.value is True and readers and all(_only_omits(use) for _, use in readers))


def _only_omits(use: Use) -> bool:
    return use.token.words == ["if", "not", *use.names] and len(use.names) == 1


def _not_in_output(evaluation: Evaluation, settings: list[Setting]) -> Iterator[Setting]:
    """A word that only one setting holds, and the chart does not, can have come from nowhere else.

    A name such as `example.com/tier` could be put together by the chart, so it counts only with its value beside it.
    """
    if not settings:
        return
    release, output = evaluation.release, evaluation.objects.readable_text
    printed = evaluation.objects.readable_words
    charts = _chart_words.get(evaluation.chart.digest, lambda: _own_words(evaluation.renderer.outline))
    sections = [str(step) for setting in release.settings for step in setting.path[:-1]]  # a loop may print their keys
    written = ([str(each.path[-1]), go_text(each.value)] for each in release.settings)
    holders = [[release.name], [release.namespace], sections, *written]
    counts = Counter(word for texts in holders for word in _words_and_names(texts))

    def is_own(word: str) -> bool:
        return len(word) > 2 and counts[word] == 1 and word not in charts

    for setting in settings:
        key, text = texts = _texts(setting)
        shown = (word for words in map(WORD.findall, texts) if printed.issuperset(words) for word in words)
        is_entry = is_own(key) and is_own(text) and any(f" {key}: {each}\n" in output for each in (text, f'"{text}"'))
        if not (is_entry or any(map(is_own, shown))):
            yield setting


def _unprinted(renderer: Renderer, settings: list[Setting]) -> list[Setting]:
    """One render with a probe in each shows most of those that are printed, by whatever route."""
    printed = set(_reached_by_probe(renderer, settings))
    return [setting for setting in settings if setting.path not in printed]


def _reached_by_probe(renderer: Renderer, settings: list[Setting]) -> Iterator[KeyPath]:
    """Those whose probe is printed, or makes the chart fail. One that does hides the others, which are tried again."""
    if not settings:
        return
    probes = probes_for(
        renderer, (replace(each, value="") if isinstance(each.value, bool) else each for each in settings)
    )
    render = renderer.sample(probes)
    if render.has_output:
        unchanged = set(renderer.actual.files)
        yield from arrived(decoded("\n".join(each[1] for each in render.files if each not in unchanged)), probes)
    elif len(quoted := arrived(render.error, probes)) == 1:  # several would be a map that is quoted whole
        yield from quoted
        yield from _reached_by_probe(renderer, [each for each in settings if each.path not in quoted])
    elif half := len(settings) // 2:
        yield from _reached_by_probe(renderer, settings[:half])
        yield from _reached_by_probe(renderer, settings[half:])
    elif not isinstance(settings[0].value, bool):
        yield settings[0].path


def _is_switch(outline: Outline, setting: Setting) -> bool:
    is_named = setting.path in outline.readers or setting.path[-1] in (*SWITCHES, *OFF_SWITCHES)
    return isinstance(setting.value, bool) and is_named


def _texts(setting: Setting) -> list[str]:
    return [str(setting.path[-1]), longest_line(setting.value)]


def _own_words(outline: Outline) -> set[str]:
    texts = [*(each.text for each in outline.templates.values()), go_text(default_values(outline.chart))]
    return _words_and_names(texts)


def _words_and_names(texts: list[str]) -> set[str]:
    names = set(NAME.findall("\n".join(texts)))
    return names.union(WORD.findall(" ".join(names)))


def _read_unseen(outline: Outline, path: KeyPath) -> bool:
    """By the notes, to install a subchart, or on the way into random output: no comparison would show it."""
    if any(path in scope.switches for scope in scopes(outline.chart)):
        return True
    key = outline.chart.digest, *outline.patterns_over(path)
    return _unseen.get(key, lambda: _are_unseen(outline, [use for _, use in outline.readers_of(path)]))


def _are_unseen(outline: Outline, readers: list[Use]) -> bool:
    if any(use.token.file == "templates/NOTES.txt" and use.token.prints for use in readers):
        return all(use.token.file.endswith("NOTES.txt") for use in readers)
    return any(uses_chance(use.token) and "keys" not in use.token.words for use in outline.with_callees(readers))


def _opens_template(renderer: Renderer, setting: Setting) -> bool:
    """A switch that is on, in a condition around all of a template that has printed something."""
    readers = renderer.outline.readers.get(setting.path, []) if setting.value is True else []
    return any(
        use in renderer.outline.templates[use.token.file].outer_conditions
        and scope.source + use.token.file.removeprefix(scope.folder) in renderer.actual.sources
        for scope, use in readers
    )


def _not_seen_to_act(
    settings: list[Setting], expected: set[KeyPath], traced: Callable[[list[KeyPath]], Trace | None]
) -> list[Setting]:
    """A trace is not worth its render for those that are `expected` to be idle."""
    paths = [each.path for each in settings]
    trace = None if expected.issuperset(paths) else traced(paths)
    return [each for each in settings if not (trace and _seen_to_act(each, trace))]


def _seen_to_act(setting: Setting, trace: Trace) -> bool:
    """An action that names it, or a call that leads to one, has printed it or entered the block that it switches."""
    name, text = _texts(setting)
    for pattern in trace.outline.patterns_over(setting.path):
        exact, readers = names_exactly(pattern, setting.path), trace.outline.readers[pattern]
        for scope in {scope for scope, _ in readers}:
            own = {use for each, use in readers if each is scope}
            for piece in trace.pieces_of(scope, set(trace.outline.with_callers(own))):
                if exact and setting.value is True and (piece.text or piece.use in own) and piece.use in trace.entered:
                    return True
                if shows(piece.text, text) and (exact or name.isdecimal() or shows(piece.text, name)):
                    return True
    return False
