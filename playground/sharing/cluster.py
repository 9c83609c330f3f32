"""Cuts the user's cluster down to what bears on the check, so that a link does not publish the rest of it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import yaml

from playground.addons import choices
from playground.addons.asked import asked_by
from playground.addons.published import kind_defined_by
from playground.cluster.admission import engines, policies
from playground.common.errors import BadRequest, PlaygroundError
from playground.diagnosis.bisect import minimal_subset
from playground.evaluate import Evaluation, Services
from playground.inputs import read_release
from playground.manifests import cluster_objects
from playground.manifests.cluster_objects import CRD, ObjectText
from playground.manifests.kube_object import KubeObject, group_of, mapping, objects_in
from playground.render import lookups
from playground.request import CheckRequest, File
from playground.sharing.bases import evaluations
from playground.sharing.frozen import MaskedText

NAME = "cluster.yaml"
HEAD = ("apiVersion", "kind", "metadata")
OF_NAMESPACE = ("Namespace", "LimitRange", "ResourceQuota")
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"  # a second copy of the object, a Secret's too


def with_less_cluster(request: CheckRequest, services: Services) -> CheckRequest:
    """Without the add-ons whose chart is private, too: the report would quote their CRDs."""
    add_ons = tuple(entry for entry in request.add_ons if not _is_private(entry, services))
    given: list[ObjectText] = []
    with suppress(BadRequest):  # what cannot be read cannot be searched for Secrets, and so is left out
        given = cluster_objects.read(request.cluster)
    needed = {
        each: data
        for _, evaluation in (evaluations(request, services) if given else ())
        for each, data in _needed(evaluation)
    }
    text = yaml.safe_dump_all(
        [needed[each] for each in given if each in needed], allow_unicode=True, width=float("inf")
    )
    less = replace(request, add_ons=add_ons, cluster=(File(NAME, text),) if text else ())
    with suppress(BadRequest):  # a Namespace that is now the only one must not become the release's
        if given and (namespace := read_release(request).namespace) != read_release(less).namespace:
            return replace(less, namespace=namespace)
    return less


def in_request_as_sent(texts: Iterable[MaskedText], shared: CheckRequest, sent: CheckRequest) -> Iterator[MaskedText]:
    """A preview points at each masked text in the request that the user has."""
    for each in texts:
        if (each.path[0] == "namespace" and not sent.namespace) or each.path[0] == "remote_bases":
            continue
        if each.path[0] == "add_ons":
            yield replace(each, path=("add_ons", sent.add_ons.index(shared.add_ons[int(each.path[1])])))
        elif each.path[0] != "cluster":
            yield each
        elif each.path[-1] == "text":
            original = shared.cluster[0].text[each.start : each.end]
            for index, start in [
                (i, file.text.find(original)) for i, file in enumerate(sent.cluster) if original in file.text
            ][:1]:
                yield replace(each, path=("cluster", index, "text"), start=start, end=start + len(original))


def _is_private(entry: str, services: Services) -> bool:
    with suppress(PlaygroundError):
        return any(services.charts.resolve(chart).private for chart in choices.read([entry]).charts)
    return False


def _needed(evaluation: Evaluation) -> Iterator[tuple[ObjectText, Any]]:
    """Each object, with as much of it as is needed."""
    try:
        if evaluation.input_errors:
            return
        rendered = [] if evaluation.render.error else objects_in(evaluation.render.documents)
    except BadRequest:
        return
    state, contents, looked_up = evaluation.cluster_state, evaluation.contents, _looked_up(evaluation)
    namespaces = {evaluation.release.namespace, *(obj.namespace for obj in rendered)}
    taken = {(obj.group_kind, obj.name) for obj in rendered}
    parameters = [obj for policy in policies.bound_policies(contents) for obj in policy.parameters]
    for text, obj in zip(state.given, state.objects, strict=True):
        is_admission = obj.kind in OF_NAMESPACE and (obj.namespace or obj.name) in namespaces
        if obj in looked_up or obj in parameters or is_admission or group_of(obj.api_version) == policies.GROUP:
            yield text, _trimmed(text.whole.data)
        elif obj.kind == CRD and kind_defined_by(text) in contents.definitions:
            yield text, _without_descriptions(_trimmed(text.whole.data))
        elif obj.kind == CRD and (
            (obj.group_kind, obj.name) in taken or kind_defined_by(text)[0] in asked_by(evaluation.chart).apis
        ):
            yield text, _trimmed(text.head.data)
        elif (obj.group_kind, obj.name) in taken or engines.engine_of(obj):
            head = {key: value for key, value in _trimmed(text.head.data).items() if key in HEAD}
            yield text, head | ({"spec": engines.matching_part(obj)} if engines.engine_of(obj) else {})


def _looked_up(evaluation: Evaluation) -> list[KubeObject]:
    """Few that give the same output as all."""
    renderer, chart, state = evaluation.renderer, evaluation.chart, evaluation.cluster_state

    def suffice(objects: list[KubeObject]) -> bool:
        target = replace(renderer.target, findable=lookups.findable(state.findable(chart, objects)))
        return renderer.same_output(replace(renderer, target=target).actual)

    return minimal_subset(lookups.within_reach(chart, state.objects), suffice) if renderer.target.findable else []


def _trimmed(data: dict[str, Any]) -> dict[str, Any]:
    """Without what the server and kubectl keep for themselves, and without the addresses of webhooks."""
    written = mapping(data.get("metadata"))
    metadata = {key: written[key] for key in ("name", "namespace", "labels") if key in written}
    annotations = {key: value for key, value in mapping(written.get("annotations")).items() if key != LAST_APPLIED}
    data = data | {"metadata": metadata | ({"annotations": annotations} if annotations else {})}
    if isinstance(hooks := data.get("webhooks"), list):
        data["webhooks"] = [{key: own for key, own in mapping(hook).items() if key != "clientConfig"} for hook in hooks]
    return data


def _without_descriptions(node: Any) -> Any:
    """A field of that name is described by a map."""
    if isinstance(node, dict):
        kept = (key for key, value in node.items() if key != "description" or not isinstance(value, str))
        return {key: node[key] if key in ("default", "enum") else _without_descriptions(node[key]) for key in kept}
    return list(map(_without_descriptions, node)) if isinstance(node, list) else node
