"""A setting loses to another, although it was written last, or its key is repeated in one file.

Helm applies every `--set-string` after every `--set`, and both after every file, whatever their order on the command
line. Provider 2 applies `set` blocks in the order of their hashes. In YAML, a repeated key replaces the first whole.
A subchart's `global` loses to its parent's. Terraform's `merge` replaces nested maps whole, and two items that are set
with one index become one.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from playground.common.text import edit_files
from playground.common.values import MISSING, same, value_at
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault
from playground.diagnosis.phrases import keys
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.inputs.release import Overridden, Put, Rename, Repair
from playground.report import Place

REPEATS = {"repeated-key": "is replaced by a repeat of its key", "reused-index": "is set for two different items"}


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    groups: dict[Hashable, list[Overridden]] = {}
    for lost in _lost(evaluation):
        groups.setdefault((lost.cause, lost.places), []).append(lost)
    for group in groups.values():
        paths = tuple(dict.fromkeys(lost.loser.path for lost in group))
        how = REPEATS.get(group[0].cause, "is set, but does not count")
        yield Fault("lost-setting", "warning", f"{keys(paths)} {how}.", tuple(("lost", p) for p in paths), paths=paths)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    if context.fault.kind == "no-effect":
        yield from _under_parents_global(context)
        return
    group = [lost for lost in _lost(context.evaluation) if lost.loser.path in context.fault.paths]
    first = group[0]
    # Of two values for one key, the one written last is the wish.
    wanted = [lost.winner if lost.cause == "repeated-key" and lost.winner else lost.loser for lost in group]

    candidates = [Candidate(repair.title, edits=repair.edits) for repair in first.repairs]
    candidates = list(clearing_defaults(context, first.places, first.repairs)) or candidates
    value_edits = tuple(Put(each.path, each.value) for each in wanted)
    # An item cannot do without the list that replaces it, so it has to join that.
    if not candidates or (first.cause == "precedence" and not first.winner):
        candidates.append(Candidate(f"Let {keys(context.fault.paths)} count", value_edits))
    yield Diagnosis(
        context.fault.message,
        first.reason,
        candidates,
        certain=True,
        culprit="input" if first.cause in REPEATS else "deployer",
        places=[*(lost.loser.place for lost in group[:3]), *first.places],
    )


def clearing_defaults(
    context: DiagnosisContext, places: Sequence[Place], removals: Sequence[Repair]
) -> Iterator[Candidate]:
    """A map that is set to null, and then given keys, is meant to hold only those."""
    evaluation = context.evaluation
    nulls = (each for each in evaluation.release.settings if each.value is None and each.written)
    null = next((each for each in nulls if each.place in places), None)
    if not (null and removals and evaluation.has_chart and isinstance(default := context.default(null.path), dict)):
        return
    request = replace(evaluation.request, inputs=edit_files(evaluation.request.inputs, removals[0].edits))
    own = value_at(evaluation.run.evaluate(request).release.values, null.path)
    if isinstance(own, dict) and (
        value_edits := tuple(Put((*null.path, name), None) for name in default if name not in own)
    ):
        yield Candidate(f"Delete the defaults in {keys([null.path])} one by one", value_edits, removals[0].edits)


def _under_parents_global(context: DiagnosisContext) -> Iterator[Diagnosis]:
    renderer = context.evaluation.renderer
    tops = {each.path: top for each in context.settings if (top := renderer.outline.as_global(each.path))}
    tops = {path: top for path, top in tops.items() if value_at(renderer.merged, top) is not MISSING}
    if not tops:
        return
    free = all(context.written(top) is MISSING for top in tops.values())
    candidates = [
        Candidate(f"Delete the parent's {keys(list(tops.values()))}", tuple(Put(top, None) for top in tops.values())),
        Candidate("Set it for the parent and every subchart", tuple(map(Rename, tops, tops.values()))),
    ]
    path, top = next(iter(tops.items()))
    yield Diagnosis(
        f"{keys(list(tops))} loses to the parent chart's {keys(list(tops.values()))}.",
        "Helm copies the parent's globals over those of each subchart, even the parent's defaults over your own.",
        candidates if free else [],
        certain=True,
        places=[*context.places_of(path), *context.places_of(top, "wins")],
    )


def _lost(evaluation: Evaluation) -> list[Overridden]:
    return [
        lost
        for lost in evaluation.release.overridden
        if lost.cause == "repeated-key"
        or (lost.cause != "later" and not (lost.winner and same(lost.winner.value, lost.loser.value)))
    ]


RULE = Rule(
    explain,
    Example("helm install demo ./chart \\\n  --set-string image.tag=v1 \\\n  --set image.tag=v2\n", "install.sh"),
    owns=("lost-setting",),
    explains=("no-effect",),
    detect=detect,
)
