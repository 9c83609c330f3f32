"""What a repository installs besides its releases: the policies, namespaces and CRDs that judge them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from playground.cluster.admission import engines, policies
from playground.common.errors import BadRequest
from playground.manifests import cluster_objects
from playground.manifests.cluster_objects import CRD
from playground.manifests.kube_object import KubeObject, text_at
from playground.repository import environments
from playground.repository.objects import Written
from playground.repository.tree import input_name, path_of
from playground.request import File

NOT_INSTALLED = re.compile(r"(?i)(?:^|/)(?:tests?|testdata|fixtures|e2e|examples?|samples?|docs?|\.?archived?)/")
OF_NAMESPACE = ("LimitRange", "ResourceQuota")
POLICY_ENGINES = ("kyverno.io", "gatekeeper.sh")


class OwnCluster:
    def __init__(self, objects: Sequence[Written]) -> None:
        self._objects = [each for each in objects if not NOT_INSTALLED.search(each.path)]

    @cached_property
    def definitions(self) -> list[tuple[str, File]]:
        """Each with its kind. A patch to a CRD is none."""
        whole = (each for each in self._objects if each.kind == CRD and "openAPIV3Schema" in each.text)
        return [(_defined(obj), each.alone) for each, obj in _parsed(whole) if _defined(obj)]

    @cached_property
    def paths(self) -> set[str]:
        """Of the files that bear on every release."""
        return {each.path for each in self._objects if each.kind == CRD or each in self._judges}

    def for_release(self, namespace: str, paths: Sequence[str], held: Iterable[File]) -> tuple[File, ...]:
        """Of two objects with one name, the one nearer to the release counts. `held` it has already."""
        if not (found := [*self._admission, *self._of_namespace.get(namespace, ())]):
            return ()
        wanted, own, known = environments.environments(paths), set(paths), {path_of(file.name) for file in held}
        found = [each for each in found if environments.fits(each.path, wanted)]
        found.sort(key=lambda each: (each.path in own, environments.nearness(each.path, paths[0])))
        nearest = {(each.kind, each.namespace, each.name): each for each in found}.values()
        return _as_files(each for each in nearest if each.path not in known)

    @cached_property
    def _judges(self) -> set[Written]:
        return {*self._admission, *(each for own in self._of_namespace.values() for each in own)}

    @cached_property
    def _of_namespace(self) -> dict[str, list[Written]]:
        found: dict[str, list[Written]] = {}
        for each, obj in _parsed(o for o in self._objects if not o.group and o.kind in ("Namespace", *OF_NAMESPACE)):
            if namespace := obj.name if each.kind == "Namespace" else obj.namespace:
                found.setdefault(namespace, []).append(each)
        return found

    @cached_property
    def _admission(self) -> list[Written]:
        """Policies and webhooks, with the parameters that bindings name and the CRDs of those."""
        candidates = (o for o in self._objects if o.group == policies.GROUP or o.group.endswith(POLICY_ENGINES))
        rules = [
            (each, obj) for each, obj in _parsed(candidates) if each.group == policies.GROUP or engines.engine_of(obj)
        ]
        kinds = {text_at(obj.data, "spec", "paramKind", "kind") for _, obj in rules} - {""}
        names = {text_at(obj.data, "spec", "paramRef", "name") for _, obj in rules}
        parameters = _parsed(each for each in self._objects if each.kind in kinds and each.name in names)
        crds = _parsed(each for each in self._objects if kinds and each.kind == CRD)
        return [each for each, _ in (*rules, *parameters, *(pair for pair in crds if _defined(pair[1]) in kinds))]


def _defined(crd: KubeObject) -> str:
    return text_at(crd.data, "spec", "names", "kind")


def _parsed(objects: Iterable[Written]) -> Iterator[tuple[Written, KubeObject]]:
    """A template, or anything else that does not parse, is passed over."""
    for each in objects:
        with suppress(BadRequest):
            yield from ((each, obj.head) for obj in cluster_objects.read([File(each.path, each.text)]))


def _as_files(objects: Iterable[Written]) -> tuple[File, ...]:
    """Each stays on its lines."""
    texts: dict[str, str] = {}
    for each in sorted(objects, key=lambda each: (each.path, each.line)):
        text = texts.get(each.path, "")
        texts[each.path] = text + "\n" * (each.line - 1 - text.count("\n")) + each.text
    return tuple(File(input_name(path), text) for path, text in texts.items())
