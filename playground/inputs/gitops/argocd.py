"""Argo CD's manifests: each Helm source of an Application is a release, and an ApplicationSet makes Applications."""

import re
from collections.abc import Callable
from functools import partial

from playground.inputs import listings, subdrafts
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.gitops.application import Application
from playground.inputs.gitops.applicationset.expansion import Expansion, expand
from playground.inputs.gitops.documents import Manifests
from playground.inputs.gitops.layers import Layers
from playground.inputs.templating.documents import as_template
from playground.inputs.templating.variables import Origin
from playground.inputs.values import placeholders
from playground.inputs.values.tree_source import Document

ANGLED = re.compile(placeholders.ANGLED)
Releases = list[tuple[str, Callable[[], None]]]  # each one's name, and what reads it


def read_argocd(draft: Draft, files: list[Excerpt]) -> None:
    draft.syntax = "argocd"
    if draft.deployer != "argocd":
        draft.deployer, draft.deployer_version = "argocd", ""
    if read := Manifests(draft, files, ANGLED, "Application").choose(partial(_releases, draft)):
        read()


def _releases(draft: Draft, document: Document) -> Releases:
    if document.string("kind") == "ApplicationSet":
        return _generated(draft, document)
    is_application = document.string("kind") in ("Application", "")
    applications = _applications(draft, Layers((Origin(document),))) if is_application else []
    return [(label, each.read) for label, each in applications]


def _generated(draft: Draft, document: Document) -> Releases:
    expansion = expand(draft, document)
    subdrafts.share_files(draft, expansion.notes)
    found = [
        (label, generated.variant, application)
        for generated in expansion.applications
        for label, application in _applications(draft, generated.layers)
        if not listings.is_listed_without_chart(draft, application.source("path").text)
    ]
    firsts = {label: application for label, _, application in reversed(found)}
    return [
        (label if firsts[label] is each or not variant else f"{label} [{variant}]", partial(_read, expansion, each))
        for label, variant, each in found
    ] or [(f"ApplicationSet/{document.string('metadata', 'name')}", partial(_note_empty, draft, expansion, document))]


def _read(expansion: Expansion, application: Application) -> None:
    subdrafts.take_over(application.draft, expansion.notes)
    application.read()


def _note_empty(draft: Draft, expansion: Expansion, document: Document) -> None:
    subdrafts.take_over(draft, expansion.notes)
    if not expansion.notes.problems:
        message = "This ApplicationSet generates no Application with a chart, so there is nothing to check."
        draft.give_up(message, document.key_place("spec", "generators"))


def _applications(draft: Draft, layers: Layers) -> list[tuple[str, Application]]:
    spec = () if layers.at("project").value else ("spec",)  # Argo CD's own editor shows only what is inside it
    sources = [(*spec, "sources", index) for index in range(len(layers.at(*spec, "sources").items))]
    charts = [path for path in sources if layers.at(*path, "chart").value or layers.at(*path, "helm").value]
    charts = charts or [path for path in sources if layers.at(*path, "path").value][:1] or [(*spec, "source")]
    name = f"Application/{as_template(layers.at('metadata', 'name'))}"
    labels = [f"{name}/{as_template(layers.at(*path, 'chart')) or path[-1]}" if charts[1:] else name for path in charts]
    return [(label, Application(draft, layers, spec, path)) for label, path in zip(labels, charts, strict=True)]
