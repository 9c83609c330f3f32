"""What is still known of each setting's effect after a candidate's edit, so that it need not be probed again."""

from collections.abc import Callable, Collection

from playground.common.values import KeyPath, same, value_at
from playground.evaluate import Evaluation
from playground.manifests.objects import decoded
from playground.render.comparison import differences
from playground.render.defaults import default_values
from playground.render.printing import go_text, longest_line, shows
from playground.report import DiffLine


def known_effects(
    before: Evaluation, after: Evaluation, idle: Collection[KeyPath], stays_off: Callable[[KeyPath], bool]
) -> dict[KeyPath, bool]:
    """Whether a setting has an effect, where the edit's own diff settles that. `idle` are those that had none."""
    if before.render.error or before.renderer.chart.digest != after.renderer.chart.digest:
        return {}
    earlier = {setting.path: setting for setting in before.release.settings}
    settings = after.release.settings
    kept = {each.path: each for each in settings if each.path in earlier and same(each.value, earlier[each.path].value)}
    new = [each for each in settings if each.path not in kept]
    diff = differences(before.renderer, after.renderer, {})
    lines = [line for each in diff for hunk in each.hunks for line in hunk.lines if not line.noise]
    added = "\n".join(_plain(line) for line in lines if line.kind == "added")
    known = {}

    # An idle setting that came to life would show in the new lines, or its switch would have been turned on.
    explained = {"true", "false", *(longest_line(each.value) for each in new)}
    for path in kept.keys() & idle:
        name = next(step for step in reversed(path) if isinstance(step, str))
        is_unknown = after.renderer.outline.known_start(path) != path
        # A key that the chart does not know is passed on under its own name; its value alone is a coincidence.
        signs = {name} if is_unknown and name == path[-1] else {name, longest_line(kept[path].value)}
        is_shown = any(shows(added, text) for text in signs - explained)
        if not is_shown and (is_unknown or stays_off(path)):
            known[path] = False

    if earlier.keys() - kept.keys() <= set(idle):
        # Without its one new setting, the output is as it was.
        known |= {each.path: True for each in new if diff and len(new) == 1}
        swaps = [(go_text(value_at(default_values(after.chart), each.path)), go_text(each.value)) for each in new]
        if all(_held_default(line, swaps, added) for line in lines if line.kind == "removed"):
            known |= {each.path: True for each in before.choices if each.path in kept and each.path not in idle}
    return known | {
        each.path: True for each in new if shows(added, str(each.path[-1])) and shows(added, longest_line(each.value))
    }


def _held_default(line: DiffLine, swaps: list[tuple[str, str]], added: str) -> bool:
    """Whether the line changed only in that a new setting took its default's place, so that no other lost by it."""
    plain = _plain(line).rpartition("\n")[2]
    return line.text.endswith((": {}", ": []")) or any(
        shows(plain, default) and shows(added, plain.replace(default, value)) for default, value in swaps
    )


def _plain(line: DiffLine) -> str:
    return decoded(line.text) if line.secret else line.text
