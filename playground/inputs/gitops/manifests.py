"""What Flux and Argo CD have in common: Kubernetes objects, with values somewhere inside."""

import re
from collections.abc import Collection, Iterator
from functools import partial

from playground.common.names import nearest_names
from playground.common.values import KeyPath, dotted, is_within, leaves
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Edits
from playground.inputs.kustomize.built import Built
from playground.inputs.kustomize.overlay_source import overlay_sources
from playground.inputs.release import Problem, Repair
from playground.inputs.source import attempt
from playground.inputs.values import values_file
from playground.inputs.values.tree_source import Document, TreeSource


def known(document: Document, *path: str | int) -> str:
    """A stand-in makes a name, but finds no chart."""
    return "" if document.is_unknown(*path) else document.string(*path)


def add_tree(draft: Draft, document: Document, path: KeyPath, rule: str = "") -> None:
    """Values that are part of the object itself."""
    if isinstance(document, Built) and isinstance(document.get(*path), dict | None):
        for source in overlay_sources(document, path):
            source.rule = rule
            draft.sources.append(source)
        return
    document, path = document.source_of(path)
    node = document.written.find(path)
    if node and node.kind != "map" and node.value is not None:
        marker = re.compile(r"[|>][-+]?").match(document.excerpt.text, node.start)
        repairs = (
            [Repair(f"Remove the `{marker[0]}`", (document.excerpt.edit(node.start - 1, marker.end(), ""),))]
            if marker
            else []
        )
        refuse(draft, document, path, "an object", [*repairs, *values_file.without_dashes(document, path)])
        return
    draft.sources.append(TreeSource(dotted(path[-2:]), document, path))
    draft.sources[-1].rule = rule
    if node and node.entries and any(value is None for _, value in leaves(node.value)):
        draft.assume("The nulls are taken to reach the cluster. A client-side `kubectl apply` would drop them.")


def refuse(draft: Draft, document: Document, path: KeyPath, wanted: str, repairs: Collection[Repair]) -> None:
    message = f"{dotted(path)} must be {wanted}, so Kubernetes refuses this {document.string('kind')}."
    places = document.place(*path), *([document.place(*path, 0)] if document.count(*path) else [])
    draft.problems.append(Problem("invalid-resource", message, places, repairs=tuple(repairs)))


def note_misplaced(draft: Draft, document: Document, owner: KeyPath, fields: Collection[str], values: KeyPath) -> None:
    """Keys that belong to the object at `owner` but are not there, and keys there that are none of its `fields`."""
    for path, to in _misplaced(document, owner, fields, values):
        repairs = attempt(f"Move it to {dotted(to)}", partial(renaming, document, path, to))
        draft.problems.append(
            Problem(
                "ignored-input",
                f"A {document.string('kind')} has no field {dotted(path)}, so it sets nothing.",
                (document.place(*path),),
                "warning",
                "Kubernetes drops a field that the resource's schema lacks or, if asked to be strict, refuses it.",
                repairs=tuple(repairs),
            )
        )


def renaming(document: Document, path: KeyPath, to: KeyPath) -> Edits:
    return document.rename(path, to)


def _misplaced(
    document: Document, owner: KeyPath, fields: Collection[str], values: KeyPath
) -> Iterator[tuple[KeyPath, KeyPath]]:
    carriers = [name for name in fields if re.search("value|parameters", name, re.IGNORECASE)]
    parents = [
        *(owner[:depth] for depth in range(len(owner))),
        (*owner, "chart"),
        (*owner, "chart", "spec"),
    ]
    for parent in parents:
        members = node.members() if (node := document.actual.find(parent)) else {}
        yield from (((*parent, name), (*owner, name)) for name in members if name in carriers)
        if owner[-1] == "helm" and "helm" in members and not is_within(owner, (*parent, owner[-1])):
            yield (*parent, owner[-1]), owner
    for name, (_, child) in node.members().items() if (node := document.actual.find(owner)) else ():
        if name not in fields:
            close = nearest_names(name, fields, 0.8)[:1]
            is_values = name.lower().startswith("value") and child.kind == "map"
            yield (*owner, name), values if is_values else (*owner, close[0]) if close else (*values, name)
