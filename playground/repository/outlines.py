"""Keeps files outside the checked folders from a server until its plan asks for one, and sends an outline instead."""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from playground.common.encodings import encoding_of
from playground.repository import layout
from playground.repository.objects import KIND, METADATA, SEPARATOR
from playground.repository.plan import FolderRequest, Plan

# Finding the releases takes these whole: what may deploy one or refer to its values, and what may judge it.
NEEDED_YAML = re.compile(
    r"(?im)helm|chart|argoproj\.io|fluxcd|kustomiz|^releases:|valuesFrom|substituteFrom|sourceRef|--feature-gates"
    r"""|^kind: *["']?(?:Namespace|LimitRange|ResourceQuota|CustomResourceDefinition)\b|^ *"kind":"""
    r"|^apiVersion:.*(?:admissionregistration\.k8s\.io|kyverno\.io|gatekeeper\.sh)"
)
NEEDED_TERRAFORM = re.compile(r'(?i)helm|chart|source\s*=\s*"\.')
ALWAYS_NEEDED = re.compile(r"(?i)kustomization(?:\.ya?ml)?|\.sourceignore")
NO_MANIFEST = "withheld: true\n"


def sparing(plan: Callable[[FolderRequest], Plan], folders: Sequence[str]) -> Callable[[FolderRequest], Plan]:
    whole: set[str] = set()  # that it has asked for

    def ask(request: FolderRequest) -> Plan:
        searched = layout.files_to_search({*request.paths, *(request.base.changed if request.base else ())}, folders)
        outside = {path for path in searched if not layout.is_under(path, folders)} - {*(request.files or ())}
        while True:
            answer = plan(outlined := _outlined(request, outside - whole))
            whole.update(answer.wanted)
            if not answer.wanted or not {*answer.wanted} <= {*outlined.outlined}:
                return replace(answer, wanted=tuple(path for path in answer.wanted if path not in outlined.outlined))

    return ask


def _outlined(request: FolderRequest, paths: set[str]) -> FolderRequest:
    sides = [request.contents, request.base.contents if request.base else {}]
    outlines = [
        {path: _outline(path, side[path], layout.is_under(path, request.folders)) for path in paths & side.keys()}
        for side in sides
    ]
    needed = {path for side in outlines for path, outline in side.items() if outline is None}
    own, old = ({path: (each or "").encode() for path, each in side.items() if path not in needed} for side in outlines)
    return replace(
        request,
        contents=request.contents | own,
        base=request.base and replace(request.base, contents=request.base.contents | old),
        outlined=tuple(sorted({*own, *old})),
    )


def _outline(path: str, content: bytes, is_planned: bool) -> str | None:
    """None if it is needed whole. A script matters only to a plan that its own releases are part of."""
    text, name = content.decode(encoding_of(content), "replace"), posixpath.basename(path).lower()
    if ALWAYS_NEEDED.fullmatch(name):
        return None
    if name.endswith(".tf"):
        return None if NEEDED_TERRAFORM.search(text) else ""
    if not name.endswith((".yaml", ".yml")):
        return None if is_planned and NEEDED_YAML.search(text) else ""
    documents = [each for each in SEPARATOR.split(text) if re.search(r"(?m)^[ \t]*(?!---)[^\s#]", each)]
    is_secret = all((kind := KIND.search(each)) and kind[1] == "Secret" for each in documents)
    if not is_secret and NEEDED_YAML.search(text):
        return None
    heads = "---\n".join(map(_head, documents))
    return None if "*" in heads else heads  # a name that is an alias cannot be told without the rest


def _head(document: str) -> str:
    """Its kind and its names, as they are written."""
    if not KIND.search(document) or not (metadata := METADATA.search(document)):
        return NO_MANIFEST
    indent = re.search(r"\n([ \t]+)[^\s#]", metadata[1])
    if metadata[1].lstrip().startswith("{") or not indent:
        names = re.findall(r"[{,]\s*((?:name|namespace): *(?:\$\{[^}]*\}|[^,}\n])+)", metadata[1])
    else:
        names = re.findall(rf"\n{indent[1]}((?:name|namespace):.*)", metadata[1])
    lines = [
        *re.findall(r"(?m)^\ufeff?((?:apiVersion|kind):.*)", document),
        "metadata:",
        *(f"  {each}" for each in names),
    ]
    return "\n".join(lines) + "\n"
