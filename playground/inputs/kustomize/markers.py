"""Patches of our own, which tell the objects that one of the user's goes into."""

import json
import re

from playground.inputs.kustomize.files import Manifest, text_at


def marking(patch: Manifest, marker: str) -> str:
    """The two types of patch treat an empty value differently, so each is marked by its own."""
    if isinstance(patch.data, list):
        return json.dumps([{"op": "add", "path": f"/metadata/annotations/{marker.replace('/', '~1')}", "value": "x"}])
    head = {key: patch.string(key) for key in ("apiVersion", "kind")}
    names = {key: name for key in ("name", "namespace") if (name := patch.string("metadata", key))}
    return json.dumps(head | {"metadata": names | {"annotations": {marker: "x"}}})


def target_of(patch: Manifest) -> dict[str, str]:
    """With a target, a patch that finds nothing is no error."""
    names = {key: text_at(patch.data, "metadata", key) for key in ("name", "namespace")}
    return {"kind": patch.string("kind")} | {key: re.escape(name) for key, name in names.items() if name}
