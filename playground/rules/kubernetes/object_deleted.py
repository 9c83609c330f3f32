"""An upgrade deletes an object.

The new release no longer renders it under that name in that namespace, so Helm removes it, unless the installed one has
the annotation `helm.sh/resource-policy: keep`. Argo CD prunes it, unless it has the sync option `Prune=false`.

That is a warning where data goes with it: for a volume claim, a CRD, a namespace, a volume that is deleted when it is
released, and a StatefulSet that deletes its claims.
"""

from collections.abc import Iterator

from playground.common.values import KeyPath, leaves, same, up_to_list, value_at, with_value
from playground.diagnosis.bisect import minimal_subset
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault
from playground.diagnosis.rule import Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.manifests.kube_object import KubeObject, objects_in, text_at
from playground.report import Culprit

Identity = tuple[str, str, str]  # kind, namespace and name
CRD = "CustomResourceDefinition"
DATA = {
    "PersistentVolumeClaim": "the stored data",
    "PersistentVolume": "the stored data",
    "StatefulSet": "the data in its claims",
    "Namespace": "all that is in it",
    CRD: "every custom resource so defined",
}
DELETING_POLICIES = {
    "PersistentVolume": ("persistentVolumeReclaimPolicy",),
    "StatefulSet": ("persistentVolumeClaimRetentionPolicy", "whenDeleted"),
}
KEEPING = {
    False: "the annotation `helm.sh/resource-policy: keep`",
    True: "the annotation `argocd.argoproj.io/sync-options: Prune=false`",
}


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    gone = _gone(evaluation)
    if costly := {identity: obj for identity, obj in gone.items() if _data_in(obj)}:
        places = {(kind, name): namespace for kind, namespace, name in _released(evaluation)}
        losses: dict[str, list[str]] = {}
        for (kind, namespace, name), obj in costly.items():
            losses.setdefault(_data_in(obj), []).append(_named(obj) + _move(namespace, places.get((kind, name))))
        said = "; ".join(f"{', '.join(names)}, with {data}" for data, names in losses.items())
        yield Fault("object-deleted", "warning", f"Data is lost: the upgrade deletes {said}.", (*costly,))
    if rest := {identity: _named(obj) for identity, obj in gone.items() if identity not in costly}:
        yield Fault("object-deleted", "info", f"The upgrade deletes {', '.join(rest.values())}.", (*rest,))


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    evaluation, fault = context.evaluation, context.fault
    assert evaluation.installed
    own, old = evaluation.release, evaluation.installed.release
    is_another = (own.name, own.namespace) != (old.name, old.namespace)
    why = "The new release no longer renders these under the same name in the same namespace."
    if is_another and own.deployer.client.family == "helm":
        why += " Helm takes it for a second release: that one starts empty, and these go when the first is uninstalled."
    elif _prunes(evaluation):
        why += " Argo CD deletes them in the next sync that prunes."
    if fault.severity == "info":
        yield Diagnosis(fault.message, why, certain=True)
        return
    advice = f"Back the data up. To keep the object, give the installed one {KEEPING[_prunes(evaluation)]} first."
    paths, places = _causes(context), [own.name_place] if is_another and own.name_place else []
    is_charts = not paths and not is_another and evaluation.chart.digest != evaluation.installed.chart.digest
    culprit: Culprit = "chart" if is_charts else "input"
    yield Diagnosis(fault.message, why, certain=True, paths=paths, places=places, advice=advice, culprit=culprit)


def _gone(evaluation: Evaluation) -> dict[Identity, KubeObject]:
    if not (installed := evaluation.installed) or installed.render.error:
        return {}
    staying = _released(evaluation)
    old = _released(installed).items()
    return {identity: obj for identity, obj in old if identity not in staying and not _is_kept(obj, evaluation)}


def _released(evaluation: Evaluation) -> dict[Identity, KubeObject]:
    """Hooks and crds/ are no part of a release, so an object that becomes one of them is deleted too."""
    submission, crds = evaluation.submission, [*evaluation.crds, *evaluation.render.documents]
    crds = [each for each in crds if each.kind == CRD]

    def namespace(obj: KubeObject) -> str:
        return (obj.namespace or submission.namespace) if evaluation.cluster.is_namespaced(obj, crds) else ""

    objects = objects_in(evaluation.render.documents)
    released = (obj for obj in objects if obj.name and submission.client.moment(obj, submission) == "release")
    return {(obj.kind, namespace(obj), obj.name): obj for obj in released}


def _prunes(evaluation: Evaluation) -> bool:
    return not evaluation.release.deployer.client.stores_release


def _is_kept(obj: KubeObject, evaluation: Evaluation) -> bool:
    if not _prunes(evaluation):
        return obj.annotation("helm.sh/resource-policy") == "keep"
    options = map(str.strip, obj.annotation("argocd.argoproj.io/sync-options").split(","))
    return obj.kind == CRD or "Prune=false" in options  # Argo CD does not track a CRD


def _data_in(obj: KubeObject) -> str:
    policy = DELETING_POLICIES.get(obj.kind)
    return "" if policy and text_at(obj.data, "spec", *policy) != "Delete" else DATA.get(obj.kind, "")


def _named(obj: KubeObject) -> str:
    return f"{obj.kind}/{obj.name}"


def _move(old: str, new: str | None) -> str:
    return f" in {old} (an empty one is made in {new})" if new else ""


def _causes(context: DiagnosisContext) -> list[KeyPath]:
    """The fewest values that would keep the objects, if they were as they are installed."""
    evaluation, installed = context.evaluation, context.evaluation.installed
    assert installed
    new, old = evaluation.release.values, installed.release.values
    written = dict.fromkeys(up_to_list(path) for tree in (new, old) for path, _ in leaves(tree) if path)
    changed = [path for path in written if not same(value_at(new, path), value_at(old, path))]

    def keeps(reverted: list[KeyPath]) -> bool:
        values = new
        for path in reverted:
            values = with_value(values, path, value_at(old, path))
        trial = evaluation.with_values(values)
        return not trial.render.error and set(context.fault.symptoms) <= set(_released(trial))

    return minimal_subset(changed, keeps) if changed and keeps(changed) else []


RULE = Rule(
    explain,
    Example("replicaCount: 2\n", upgrade_from="service:\n  enabled: true\n"),
    owns=("object-deleted",),
    detect=detect,
)
