"""Two rendered objects have the same kind and name.

Helm 3 and Flux refuse the second one. Helm 4 and Argo CD let it overwrite the first. The cause is often a long name cut
to 63 characters, two items of a list with one name, or a loop that does not put its item into the name.
"""

from collections.abc import Iterator

from playground.common.values import same
from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule, config_map
from playground.inputs.release import Remove


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    violation = context.fault.violations[0]
    assert violation.document and violation.twin
    differs = violation.document.text != violation.twin.text
    yield Diagnosis(
        f"{context.evaluation.objects.name_of(violation.twin)} is rendered twice.",
        "Helm 3 and Flux refuse the second. Helm 4 and Argo CD keep only the last.",
        [*_repeated_items(context), *_numbered_names(context)],
        certain=True,
        culprit="input" if context.settings else "chart",
        advice="Give each of the two a name of its own.",
        severity="warning" if differs and context.fault.severity == "info" else None,
    )


def _repeated_items(context: DiagnosisContext) -> Iterator[Candidate]:
    items = {
        path[: depth + 1]: None for path in context.paths for depth, step in enumerate(path) if isinstance(step, int)
    }
    for item in items:
        index = int(item[-1])
        if any(same(context.written((*item[:-1], earlier)), context.written(item)) for earlier in range(index)):
            yield Candidate("Remove the repeated item", (Remove(item),))


def _numbered_names(context: DiagnosisContext) -> Iterator[Candidate]:
    """For a loop whose key the name leaves out."""
    for origin in context.actions[:1]:
        loop = next((guard.token for guard in reversed(origin.use.guards) if guard.token.kind == "range"), None)
        token = origin.use.token
        if loop and loop.words[2:3] == [","] and not origin.use.names and "quote" not in token.words:
            yield patches.splice(
                "add the loop's key to the name", token.file, token.end, token.end, f"-{{{{ {loop.words[1]} }}}}"
            )


RULE = Rule(
    explain,
    Example(
        "replicaCount: 2\n",
        chart=config_map("  a: one") | {"templates/more.yaml": config_map("  b: two")["templates/settings.yaml"]},
    ),
    owns=("duplicate-object",),
)
