"""The dots of one key were read as nesting.

In a `--set` name, each dot starts a nested map, so `kubernetes.io/os` needs a backslash before its dot. A shell removes
that backslash unless it is inside quotes, and HCL needs two.
"""

from collections.abc import Iterator

from playground.diagnosis.clues import Clues
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.diagnosis.wishes import texts_arrive
from playground.inputs.release import Rename, Setting
from playground.values import KeyPath


def explain(clues: Clues) -> Iterator[Diagnosis]:
    settings = [setting for setting in clues.settings if setting.assigned and len(setting.path) > 2]
    for depth in _depths(clues, settings):
        split = [each for each in settings if len(each.path) > depth + 1 and int not in map(type, each.path[depth:])]
        if not split:
            continue
        renames = [Rename(each.path, (*each.path[:depth], _joined(each.path[depth:]))) for each in split]
        name = str(renames[0].to[-1])
        yield Diagnosis(
            f"`{name}` is meant as one key, but each of its dots starts a nested map.",
            "A dot in a set name needs a backslash before it, and that backslash has to survive the shell or HCL.",
            [Candidate(f"Escape the dots of `{name}`", tuple(renames), wish=texts_arrive([name]))],
            paths=[each.path for each in split],
        )


def _depths(clues: Clues, settings: list[Setting]) -> list[int]:
    """Where the one key could start: at the refused field, or where the chart stops knowing the path."""
    outline = clues.evaluation.renderer.outline
    known = [outline.known_start(setting.path) for setting in settings[:1]]
    depths = [len(path) - 1 for path in clues.counterparts] + [len(path) - step for path in known for step in (0, 1)]
    return [depth for depth in dict.fromkeys(depths) if depth > 0]


def _joined(steps: KeyPath) -> str:
    return ".".join(map(str, steps))


RULE = Rule(
    explain,
    Example("helm install demo ./chart --set podAnnotations.prometheus.io/path=/metrics\n", "install.sh"),
    explains=("type", "schema", "go-formatted", "broken-yaml", "template-error"),
)
