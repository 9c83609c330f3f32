"""Tells the cluster's objects from the release, where they are pasted beside it."""

import re
from contextlib import suppress

from playground.common.errors import BadRequest
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.values.values_file import CONTENT, document_spans
from playground.manifests import cluster_objects
from playground.request import File

OF_RELEASE = re.compile(
    r"HelmRelease|Application|ApplicationSet|Kustomization|HelmChart|HelmChartConfig|\w+Repository", re.IGNORECASE
)


def objects_among(part: Excerpt) -> list[tuple[int, int]]:
    """The span of each document that is a Kubernetes object, or a list of them."""
    if not re.search(r"(?m)^apiVersion:|\A\s*\{", part.text) or re.search("(?m)^```", part.text):
        return []
    return [span for span in document_spans(part.text) if _is_object(File(part.file.name, part.text[slice(*span)]))]


def as_file(part: Excerpt, spans: list[tuple[int, int]]) -> File:
    """Those documents alone, each on the lines that it has in the paste."""
    text = ""
    for start, end in spans:
        text += "\n" * (part.place(start, start).line - 1 - text.count("\n")) + part.text[start:end]
    return File(part.file.name, text)


def without(part: Excerpt, spans: list[tuple[int, int]]) -> Excerpt | None:
    """None if nothing else is in it."""
    others = [span for span in document_spans(part.text) if span not in spans and CONTENT.search(part.text, *span)]
    if not others:
        return None
    start, end = others[0][0], others[-1][1]
    return part.cut(start, end, [(*span, "") for span in spans if start < span[0] < end])


def only_namespace(files: tuple[File, ...]) -> str:
    """The name of the Namespace among the objects, if there is just one."""
    names = [each.head.name for each in cluster_objects.read(files) if each.head.group_kind == ("", "Namespace")]
    return names[0] if len(names) == 1 and re.fullmatch("[a-z0-9-]+", names[0]) else ""


def _is_object(document: File) -> bool:
    """A chart's values may have a `kind` or an `apiVersion` at the top, but hardly both and a name too."""
    if not all(re.search(rf'(?m)^{key}:|"{key}"', document.text) for key in ("apiVersion", "kind")):
        return False
    if "\nsops:" in document.text:  # the cluster holds it decrypted
        return False
    with suppress(BadRequest):  # the reader of values then says what is wrong with it
        found = cluster_objects.read([document])
        return len(found) != 1 or not OF_RELEASE.fullmatch(found[0].head.kind)
    return False
