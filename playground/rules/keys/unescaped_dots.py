"""The dots of one key were read as nesting.

In a `--set` name, each dot starts a nested map, so `kubernetes.io/os` needs a backslash before its dot. A shell removes
that backslash unless it is inside quotes, and HCL needs two. Quotes around the key do not help, and one backslash too
many, or one in a values file, stays in the key.
"""

from collections.abc import Iterator

from playground.common.values import KeyPath
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.inputs.release import Put, Rename, Setting, ValueEdit


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    yield from _needless_escapes(context)
    yield from _all_in_one_key(context)
    settings = [setting for setting in context.settings if setting.assigned and len(setting.path) > 2]
    if context.fault.kind == "no-effect":
        return
    for depth in _depths(context, settings):
        split = [each for each in settings if len(each.path) > depth + 1 and int not in map(type, each.path[depth:])]
        if not split:
            continue
        renames = [Rename(each.path, (*each.path[:depth], _joined(each.path[depth:]))) for each in split]
        name = str(renames[0].to[-1])
        ways: list[tuple[ValueEdit, ...]] = [tuple(renames)]
        # The map hid the type of the value inside it.
        typed = [(move, each) for move, each in zip(renames, split, strict=True) if isinstance(each.value, int | float)]
        ways += [(*renames, *(Put(move.to, each.written) for move, each in typed))] if typed else []
        titles = f"Escape the dots of `{name}`", f"Escape the dots of `{name}`, and make its value a string"
        yield Diagnosis(
            f"`{name}` is meant as one key, but each of its dots starts a nested map.",
            "A dot in a set name needs a backslash before it, and that backslash has to survive the shell or HCL.",
            [Candidate(title, value_edits) for title, value_edits in zip(titles, ways, strict=False)],
            paths=[each.path for each in split],
        )


def _needless_escapes(context: DiagnosisContext) -> Iterator[Diagnosis]:
    escaped = (
        setting.path[:depth]
        for setting in context.settings
        for depth, step in enumerate(setting.path, 1)
        if "\\." in str(step) or str(step)[:1] + str(step)[-1:] in ('""', "''")
    )
    if renames := tuple(Rename(path, (*path[:-1], _joined(path[-1:]))) for path in dict.fromkeys(escaped)):
        name = str(renames[0].to[-1])
        yield Diagnosis(
            f"The key `{renames[0].path[-1]}` reaches the chart with its escapes or quotes.",
            "Only a set name needs a backslash before a dot, and only one. It takes no quotes.",
            [Candidate(f"Write the key `{name}`", renames)],
            paths=[move.path for move in renames],
        )


def _all_in_one_key(context: DiagnosisContext) -> Iterator[Diagnosis]:
    """The dots between the levels were escaped along with those of the last key."""
    for path in context.fault.paths if context.fault.kind == "no-effect" else ():
        steps = (*path[:-1], *str(path[-1]).split("."))
        known = context.evaluation.renderer.outline.known_start(steps)
        if len(path) <= len(known) < len(steps) - 1:
            to = (*known, _joined(steps[len(known) :]))
            yield Diagnosis(
                f"`{path[-1]}` is one key, which the chart does not read.",
                "Only the dots inside a key are escaped. Those between its levels are not.",
                [Candidate(f"Move it to {key(to)}", (Rename(path, to),))],
            )


def _depths(context: DiagnosisContext, settings: list[Setting]) -> list[int]:
    """Where the one key could start: at the refused field, or where the chart stops knowing the path."""
    outline = context.evaluation.renderer.outline
    known = [outline.known_start(setting.path) for setting in settings[:1]]
    depths = [len(path) - 1 for path in context.counterparts] + [len(path) - step for path in known for step in (0, 1)]
    return [depth for depth in dict.fromkeys(depths) if depth > 0]


def _joined(steps: KeyPath) -> str:
    return ".".join(map(str, steps)).replace("\\", "").strip("\"'")


RULE = Rule(
    explain,
    Example("helm install demo ./chart --set podAnnotations.prometheus.io/path=/metrics\n", "install.sh"),
    explains=("type", "schema", "go-formatted", "broken-yaml", "template-error", "invalid", "no-effect"),
)
