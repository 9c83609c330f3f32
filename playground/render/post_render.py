"""Passes Helm's output through kustomize. What it leaves alone keeps its text, and so its place in the source map."""

import posixpath
from collections.abc import Sequence
from typing import Any

from playground.common.values import MISSING, same, value_at, with_value
from playground.manifests.document import Document
from playground.render.helm import SOURCE, Render
from playground.render.splice import spliced
from playground.tools import kustomize
from playground.tools.kustomize import Overlay

BY_FLUX, BY_KUSTOMIZE = "error while running post render on files: ", "kustomize build: "
ANNOTATIONS = ("metadata", "annotations")
# kustomize treats a chart's objects differently from other resources, by this note.
FROM_HELM = "internal.config.kubernetes.io/helm-generated"


def post_rendered(render: Render, overlays: Sequence[Overlay]) -> Render:
    for overlay in overlays:
        render = render if render.error else _through(render, overlay)
    return render


def is_refusal(error: str) -> bool:
    return error.startswith((BY_FLUX, BY_KUSTOMIZE))


def _through(render: Render, overlay: Overlay) -> Render:
    taken = {f"{index}.yaml": each for index, each in enumerate(render.documents) if _takes(overlay, each)}
    if overlay.is_post_renderer and _has_repeats(list(taken.values())):
        return render  # Flux refuses them with or without a patch, which is said with more detail later
    files = dict(overlay.files) | {f"{overlay.manifests}/{name}": f"{each.text}\n" for name, each in taken.items()}
    marking = {"apiVersion": "builtin", "kind": "AnnotationsTransformer", "metadata": {"name": "from-helm"}}
    marking_text = kustomize.kustomization(
        **marking, annotations={FROM_HELM: "true"}, fieldSpecs=[{"path": "metadata/annotations", "create": True}]
    )
    files[f"{overlay.manifests}/{kustomize.FILE_NAME}"] = kustomize.kustomization(
        resources=list(taken), transformers=[] if overlay.is_post_renderer else [marking_text]
    )
    output, error = kustomize.build(files, overlay.folder)
    if error:
        return Render("", (BY_FLUX if overlay.is_post_renderer else BY_KUSTOMIZE) + error)
    made: dict[str, list[Any]] = {name: [] for name in taken}
    for built in (Document.of("", text.rstrip("\n")) for text in kustomize.objects_in(output)):
        folder, name = posixpath.split(posixpath.join(overlay.folder, kustomize.origin_of(built.data)))
        if not kustomize.origin_of(built.data):  # a patch has replaced its annotations
            name = next((key for key, each in taken.items() if (each.kind, each.name) == (built.kind, built.name)), "")
        elif posixpath.normpath(folder) != overlay.manifests:
            continue
        made.get(name, []).append(kustomize.without_notes(built.data))
    texts = (
        (each.source, text)
        for index, each in enumerate(render.documents)
        for text in _texts(each, made.get(f"{index}.yaml"))
    )
    return Render("".join(f"{SOURCE}{source}\n{text}" for source, text in texts).removeprefix("\n") + "\n")


def _takes(overlay: Overlay, document: Document) -> bool:
    is_of_kind = overlay.kinds is None or document.kind in overlay.kinds or document.kind.endswith("List")
    return document.data is not None and is_of_kind and (overlay.takes_hooks or not document.hooks)


def _has_repeats(documents: list[Document]) -> bool:
    names = [(each.api_version, each.kind, each.namespace, each.name) for each in documents if each.name]
    return len(set(names)) < len(names) or any(each.repeated_keys for each in documents)


def _texts(document: Document, made: list[Any] | None) -> list[str]:
    """A patch can delete an object, and a List comes out as its items."""
    if made is None:
        return [document.text]
    if len(made) != 1 or document.kind.endswith("List"):
        return [spliced("", each) for each in made]
    data, annotations = made[0], value_at(document.data, ANNOTATIONS)
    if annotations in (None, {}) and value_at(data, ANNOTATIONS) is MISSING:  # dropped along with kustomize's own
        data = with_value(data, ANNOTATIONS, annotations)
    return [document.text if same(document.data, data) else spliced(document.text, data)]
