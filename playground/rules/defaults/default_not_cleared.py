"""An attempt to clear a default does not work.

`{}` merges with the chart's map and so changes nothing: only `null` deletes. A null with no default behind it is not
deleted either, and reaches the output as a key. Before Helm 3.17.1, a null cannot delete a subchart's default.
"""

from collections.abc import Iterator

from playground.common.values import MISSING, KeyPath, common_ending, is_within, leaves, overlaps, value_at
from playground.diagnosis import patches
from playground.diagnosis.carry_over import to_probe
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.counterfactual import differs_with
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.inputs import read_release
from playground.inputs.release import Put, Remove, Setting
from playground.render.defaults import default_places, default_values
from playground.render.sourcemap.provenance import Line
from playground.render.subcharts import scopes
from playground.report import Place
from playground.request import CheckRequest

TEXT_MAPS = ("labels", "annotations", "data", "nodeSelector", "matchLabels")


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    for setting in evaluation.choices:
        default = value_at(default_values(evaluation.chart), setting.path)
        if setting.value == {} and isinstance(default, dict) and default:
            if differs_with(to_probe(evaluation, setting.path).renderer, {setting.path: None}, must_render=True):
                yield value_fault("default-not-cleared", f"`{{}}` does not clear {key(setting.path)}.", setting.path)
        elif setting.value is None:
            yield from _of_null(evaluation, setting)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    if context.fault.kind != "default-not-cleared":
        for path in (
            setting.path for setting in context.evaluation.release.settings if _survives(context.evaluation, setting)
        ):
            if any(overlaps(path[:-1], each) for each in context.paths):
                yield _null_ignored(context, path)
        yield from _refused_nulls(context)
        return
    path = context.fault.paths[0]
    if context.written(path) == {}:
        why = "Your map is merged with the chart's, and an empty one adds nothing. Only null deletes."
        candidates = [Candidate(f"Set {key(path)} to null", (Put(path, None),))]
        yield Diagnosis(context.fault.message, why, candidates, certain=True, places=_places(context, path))
    elif context.default(path) is MISSING:
        why = "A null deletes a default. With none behind it, it stays, and Kubernetes stores the key with empty text."
        yield Diagnosis(context.fault.message, why, _removal(context, path), True)
    else:
        yield _null_ignored(context, path)


def _refused_nulls(context: DiagnosisContext) -> Iterator[Diagnosis]:
    """Kubernetes reads a null in a map as that map's zero: a limit of null is a limit of 0."""
    nulls = [each.path for each in context.evaluation.release.settings if each.value is None]
    documents = context.fault.documents if nulls else []
    fields = [field for each in documents for field, value in leaves(each.data) if value is None]
    for path in (path for path in nulls if context.default(path) is MISSING):
        if any(common_ending(field, path) > 1 for field in fields):
            yield Diagnosis(
                f"{key(path)} is not deleted: it comes out as null, which Kubernetes takes for 0 or an empty text.",
                f"A null deletes a default, and the chart has none here. {context.fault.message}",
                _removal(context, path),
                paths=[path],
            )


def _removal(context: DiagnosisContext, path: KeyPath) -> list[Candidate]:
    """None where the null is there to delete an earlier file's value, which would come back."""
    is_deleting = any(is_within(each.loser.path, path) for each in context.evaluation.release.overridden)
    return [] if is_deleting else [Candidate(f"Remove {key(path)}", (Remove(path),))]


def _null_ignored(context: DiagnosisContext, path: KeyPath) -> Diagnosis:
    own_values = read_release(CheckRequest((context.evaluation.chart.file("values.yaml"),)))
    title = f"{patches.TITLE}move the null to its own values.yaml"
    helm = context.evaluation.release.deployer.helm_version
    return Diagnosis(
        f"Your null does not delete the default of {key(path)}.",
        f"Helm {helm} does not let a user's null reach a subchart's default.",
        [Candidate(title, (Remove(path),), repair.edits) for repair in own_values.write(Put(path, None))[:1]],
        certain=True,
        culprit="deployer",
        places=_places(context, path),
        paths=[path, *context.paths],
        advice="Move to a deployer with Helm 3.17.1 or later, or give the key a value that does no harm.",
    )


def _places(context: DiagnosisContext, path: KeyPath) -> list[Place]:
    return [*context.places_of(path), *list(default_places(context.evaluation.chart, path, "stays"))[:1]]


def _survives(evaluation: Evaluation, setting: Setting) -> bool:
    in_subchart = any(scope.prefix and is_within(setting.path[:-1], scope.prefix) for scope in scopes(evaluation.chart))
    return (
        setting.value is None
        and in_subchart
        and value_at(evaluation.renderer.merged, setting.path) not in (MISSING, None)
    )


def _of_null(evaluation: Evaluation, setting: Setting) -> Iterator[Fault]:
    path = setting.path
    if lines := tuple(_null_keys(evaluation, str(path[-1]))):
        yield value_fault(
            "default-not-cleared", f"{key(path)} is not deleted: it comes out as null.", path, lines=lines
        )
    elif _survives(evaluation, setting):
        yield value_fault("default-not-cleared", f"The null does not delete the default of {key(path)}.", path)


def _null_keys(evaluation: Evaluation, name: str) -> Iterator[Line]:
    for document in evaluation.render.documents:
        for line, field in document.fields_by_line.items() if f"{name}: null" in document.text else ():
            if (
                field[-1] == name
                and len(field) > 1
                and field[-2] in TEXT_MAPS
                and value_at(document.data, field) is None
            ):
                yield document, line


RULE = Rule(
    explain,
    Example("livenessProbe: {}\n"),
    owns=("default-not-cleared",),
    explains=("invalid", "schema"),
    detect=detect,
)
