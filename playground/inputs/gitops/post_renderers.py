"""A HelmRelease's `postRenderers` and `commonMetadata`, as the kustomizations that Flux makes of them."""

import json
import re
from functools import partial
from typing import Any

from playground.common.values import KeyPath, value_at
from playground.inputs.draft import Draft
from playground.inputs.release import PostRenderer
from playground.inputs.values.tree_source import Document
from playground.tools import kustomize
from playground.tools.kustomize import Overlay

OUTPUT = "helm-output"
OLD_FIELDS = ("patchesStrategicMerge", "patchesJson6902")  # which `v2` dropped
KIND = re.compile(r"""(?m)^kind: *["']?(\w+)""")


def add_post_renderers(draft: Draft, release: Document, takes_hooks: bool) -> None:
    for index in range(release.count("spec", "postRenderers")):
        path: KeyPath = ("spec", "postRenderers", index, "kustomize")
        patches = dict(_patches(release, path))
        images = release.get(*path, "images")
        if patches or images:
            places = tuple(release.place(*each) for each in patches)
            overlay = partial(_overlay, list(patches.values()), images, takes_hooks)
            draft.post_renderers.append(PostRenderer(release.place(*path), places, overlay))
    common = release.get("spec", "commonMetadata")
    if metadata := {
        name: own for name in ("labels", "annotations") if isinstance(own := value_at(common, (name,)), dict)
    }:
        patch = json.dumps({"apiVersion": "v1", "kind": "Any", "metadata": {"name": "any", **metadata}})
        overlay = partial(_overlay, [{"patch": patch, "target": {"name": ".*"}}], None, takes_hooks)
        place = release.place("spec", "commonMetadata")
        draft.post_renderers.append(PostRenderer(place, (place,), overlay))


def _patches(release: Document, path: KeyPath) -> list[tuple[KeyPath, Any]]:
    """In the order in which kustomize applies them."""

    def listed(name: str) -> list[tuple[KeyPath, Any]]:
        is_known = name not in OLD_FIELDS or "beta" in release.string("apiVersion")
        paths = [(*path, name, index) for index in range(release.count(*path, name) if is_known else 0)]
        return [(each, release.get(*each)) for each in paths if isinstance(release.get(*each), dict)]

    merging = [(at, {"patch": json.dumps(each)}) for at, each in listed(OLD_FIELDS[0])]
    operations = [(at, each | {"patch": json.dumps(each.get("patch"))}) for at, each in listed(OLD_FIELDS[1])]
    return [
        (at, {key: each[key] for key in ("patch", "target") if key in each})
        for at, each in (*merging, *listed("patches"), *operations)
    ]


def _overlay(patches: list[Any], images: Any, takes_hooks: bool, most_patches: int | None) -> Overlay:
    patches = patches[:most_patches]
    images = images if most_patches is None else None  # they are set last
    text = kustomize.kustomization(
        resources=[OUTPUT], patches=patches, images=images or [], buildMetadata=["originAnnotations"]
    )
    kinds = [kind for each in patches for kind in _kinds_of(each)]
    is_selective = not images and all(re.fullmatch(r"\w+", kind) for kind in kinds)
    return Overlay(
        ((kustomize.FILE_NAME, text),), ".", OUTPUT, True, takes_hooks, frozenset(kinds) if is_selective else None
    )


def _kinds_of(patch: dict[str, Any]) -> list[str]:
    """An empty one stands for any."""
    if "target" in patch:
        return [kind if isinstance(kind := value_at(patch, ("target", "kind")), str) else ""]
    return KIND.findall(str(patch.get("patch"))) or [""]
