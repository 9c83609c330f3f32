"""A list has a dash too many or too few.

Each `- ` starts a new item. A dash before `value` splits one variable into two halves; without a dash before the second
`name`, two variables become one. A template's loop needs one for each item as well.
"""

import re
from collections.abc import Iterator

from playground.common.names import SAME_WORD, likeness
from playground.common.values import KeyPath
from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.inputs.release import Put
from playground.report import Edit


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    if context.fault.kind == "lost-setting":
        yield from _too_few(context)
    else:
        yield from _in_loop(context)
        if context.fault.violations:
            yield from _too_many(context)
            yield from _nested(context)


def _too_few(context: DiagnosisContext) -> Iterator[Diagnosis]:
    release = context.evaluation.release
    for lost in (each for each in release.overridden if each.loser.path in context.fault.paths):
        path, again = lost.loser.path, lost.winner
        starts_item = lost.loser.place.snippet[: lost.loser.place.column - 1].strip() == "-"
        if lost.cause != "repeated-key" or not again or not starts_item or not isinstance(path[-2], int):
            continue
        file = next((each for each in context.evaluation.request.inputs if each.name == again.place.file), None)
        if not file or not again.place.snippet[: again.place.column - 1].isspace():
            continue
        start = patches.offset_of_line(file.text, again.place.line) + again.place.column - 1

        yield Diagnosis(
            f"Two items of {key(path[:-2])} run together, because the second has no dash.",
            f"YAML reads them as one, and the second `{path[-1]}` replaces the first.",
            [Candidate("Add the dash", edits=(Edit(file.name, start - 2, start, "- "),))],
            places=[again.place, lost.loser.place],
            paths=[path[:-1]],
        )


def _too_many(context: DiagnosisContext) -> Iterator[Diagnosis]:
    items: list[KeyPath] = [path[:-1] for path in context.paths if len(path) > 2 and isinstance(path[-2], int)]
    unknown = {each.field[-1] for each in context.evaluation.violations if each.kind == "unknown-field" and each.field}
    for path in dict.fromkeys(item[:-1] for item in items):
        written = context.written(path)
        if not isinstance(written, list) or not all(isinstance(item, dict) and item for item in written):
            continue
        joined: list[dict[str, object]] = []
        for item in written:
            if joined and _may_be_halves(joined[-1], item, unknown):
                joined[-1] |= item
            else:
                joined.append(dict(item))
        if len(joined) < len(written):
            settings = context.evaluation.settings_under(path)
            yield Diagnosis(
                f"{key(path)} has a dash too many, which splits one item into two.",
                "Each dash starts a new item; the further keys of an item have none.",
                [Candidate("Join the halves", (Put(path, joined),))],
                places=[setting.place for setting in settings[:4]],
                paths=[path],
            )


def _may_be_halves(first: dict[str, object], second: dict[str, object], unknown: set[str | int]) -> bool:
    """Not if they share a key. One that is misspelt, or that Kubernetes does not know, may be the shared one."""
    is_shared = any(likeness(own, other) >= SAME_WORD for own in first for other in second)
    return not is_shared and not unknown & {*first, *second}


def _nested(context: DiagnosisContext) -> Iterator[Diagnosis]:
    """`- *others` puts a whole list in one item's place."""
    for path in [each for each in context.counterparts if isinstance(each[-1], int)][:1]:
        if isinstance(context.written(path), list):
            flat = [
                inner for item in context.written(path[:-1]) for inner in (item if isinstance(item, list) else [item])
            ]
            yield Diagnosis(
                f"{key(path)} is a list inside a list.",
                "YAML cannot join lists: an alias or a second dash makes the whole of one an item of the other.",
                [Candidate("Write out its items", (Put(path[:-1], flat),))],
                paths=[path],
            )


def _in_loop(context: DiagnosisContext) -> Iterator[Diagnosis]:
    if not (context.fault.broken or any(each.expected == "array" for each in context.fault.violations)):
        return
    for use in [use for use in context.uses[:2] if [each.token.kind for each in use.guards[-1:]] == ["range"]]:
        token, source = use.token, context.evaluation.chart.file(use.token.file).text
        between = source[use.guards[-1].token.end : token.start]
        # Only an action that starts the loop's first line can be a whole item.
        if between.strip() or "\n" not in between:
            continue
        if whole := re.match(r"toYaml ([.$]\w*)(?!\S)", token.body):
            candidate = patches.patch("add the dash", token, f"toYaml (list {whole[1]}){token.body[whole.end() :]}")
        elif not token.trims_left and len(token.words) == 1 and not context.fault.broken:
            candidate = patches.splice("add the dash", token.file, token.start, token.start, "- ")
        else:
            continue
        yield Diagnosis(
            "The template's loop writes its items without dashes, so they are no list.",
            "This is a bug in the chart. Your values only make the template enter the loop.",
            [candidate],
            culprit="chart",
            places=[context.evaluation.renderer.outline.place(use, "needs a dash")],
        )


RULE = Rule(
    explain,
    Example("extraEnv:\n  - name: REGION\n  - value: north\n"),
    explains=("lost-setting", "invalid", "type", "broken-yaml"),
)
