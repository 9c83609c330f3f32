"""A Flux HelmRelease, with the sources and values that it refers to."""

import hashlib
from dataclasses import dataclass

from playground.charts.reference import ChartReference
from playground.common.values import KeyPath
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.gitops.documents import Manifests
from playground.inputs.gitops.listed_files import ListedFiles
from playground.inputs.gitops.manifests import add_tree, known, note_misplaced
from playground.inputs.gitops.values_from import add_values_from
from playground.inputs.release import Problem
from playground.inputs.values import placeholders, values_file
from playground.inputs.values.tree_source import Document

FIELDS = """
    chart chartRef commonMetadata dependsOn driftDetection healthCheckExprs install interval kubeConfig maxHistory
    persistentClient postRenderers postRenderStrategy releaseName rollback serviceAccountName storageNamespace suspend
    targetNamespace test timeout uninstall upgrade values valuesFrom waitStrategy
"""
LAST_FLUX_WITH = {"v2beta1": "2.6", "v2beta2": "2.7"}
LONGEST_NAME = 53
VALUES = ("spec", "values")


def read_flux(draft: Draft, files: list[Excerpt]) -> None:
    draft.syntax = "flux"
    if draft.deployer != "flux":
        draft.deployer, draft.deployer_version = "flux", ""
    manifests = Manifests(draft, files, placeholders.PLACEHOLDER, "HelmRelease")
    if not (release := manifests.choose(_releases)):
        return
    objects = Objects(manifests.documents, release.string("metadata", "namespace"))
    draft.deployer_version = draft.deployer_version or LAST_FLUX_WITH.get(
        release.string("apiVersion").partition("/")[2], ""
    )
    _read_options(draft, release)
    _read_chart(draft, release, objects)
    note_misplaced(draft, release, ("spec",), FIELDS.split(), VALUES)
    stronger = add_values_from(draft, release, objects.find)
    add_tree(draft, release, VALUES, "Flux merges the inline values once more, over most `targetPath`s.")
    draft.sources += stronger
    for file in draft.unused_files():
        values_file.add_values(draft, file, file.file.name, str)


def _releases(document: Document) -> list[tuple[str, Document]]:
    is_release = document.string("kind") in ("HelmRelease", "")
    return [(f"HelmRelease/{document.string('metadata', 'name')}", document)] if is_release else []


@dataclass(frozen=True)
class Objects:
    documents: list[Document]
    namespace: str

    def find(self, referrer: Document, path: KeyPath) -> Document | None:
        """What the reference at that path names. One in the right namespace is preferred."""
        kind, name = referrer.string(*path, "kind") or "HelmRepository", referrer.string(*path, "name")
        namespace = referrer.string(*path, "namespace") or self.namespace
        named = (d for d in self.documents if (d.string("kind"), d.string("metadata", "name")) == (kind, name))
        return max(named, key=lambda found: found.string("metadata", "namespace") == namespace, default=None)


def _read_options(draft: Draft, release: Document) -> None:
    target = release.string("spec", "targetNamespace")
    name = release.string("spec", "releaseName") or "-".join(filter(None, (target, release.string("metadata", "name"))))
    if len(name) > LONGEST_NAME:
        name = f"{name[:40]}-{hashlib.sha256(name.encode()).hexdigest()[:12]}"
    draft.name, draft.namespace = name, target or release.string("metadata", "namespace")
    draft.name_place = release.place(
        *(("spec", "releaseName") if release.get("spec", "releaseName") else ("metadata", "name"))
    )
    draft.switches |= {
        "run_hooks": not release.get("spec", "install", "disableHooks"),
        "check_schema": not release.get("spec", "install", "disableSchemaValidation"),
        "takes_ownership": not release.get("spec", "install", "disableTakeOwnership"),
        "validates": not release.get("spec", "install", "disableOpenAPIValidation"),
        "install_crds": release.get("spec", "install", "crds") != "Skip"
        and not release.get("spec", "install", "skipCRDs"),
        "server_side": release.get("spec", "install", "serverSideApply") is not False,
    }
    if release.get("spec", "postRenderers"):
        message = "`postRenderers` was not applied: the manifests were checked as Helm renders them."
        draft.leave_out("rendered", message, release.key_place("spec", "postRenderers"))


def _read_chart(draft: Draft, release: Document, objects: Objects) -> None:
    if release.get("spec", "chart") and release.get("spec", "chartRef"):
        places = release.place("spec", "chartRef"), release.key_place("spec", "chart")
        words = "either chart or chartRef must be set"
        message = "A HelmRelease takes `chart` or `chartRef`, not both."
        draft.problems.append(Problem("invalid-resource", message, places, tool_message=words, modelled=True))
    referred = objects.find(release, ("spec", "chartRef")) if release.get("spec", "chartRef") else None
    if referred and referred.string("kind") == "OCIRepository":
        _read_oci_repository(draft, referred)
    elif referred:
        _read_chart_spec(draft, referred, ("spec",), objects)
    else:
        _read_chart_spec(draft, release, ("spec", "chart", "spec"), objects)


def _read_oci_repository(draft: Draft, source: Document) -> None:
    url, digest = known(source, "spec", "url"), known(source, "spec", "ref", "digest")
    selector = "semver" if source.get("spec", "ref", "semver") else "tag"
    version = known(source, "spec", "ref", selector) or "latest"
    if url:
        draft.chart = ChartReference(f"{url}@{digest}") if digest else ChartReference(url, version=version)
        draft.chart_place, draft.version_place = source.place("spec", "url"), source.place("spec", "ref", selector)


def _read_values_files(draft: Draft, owner: Document, path: KeyPath) -> None:
    is_packaged = owner.string(*path, "sourceRef", "kind") in ("HelmRepository", "")
    folder = "" if is_packaged else owner.string(*path, "chart")
    listed = ListedFiles(draft, owner, (*path, "valuesFiles"), folder, from_root=True)
    listed.read(are_optional=owner.get(*path, "ignoreMissingValuesFiles") is True)
    draft.replaces_defaults = listed.replace_defaults


def _read_chart_spec(draft: Draft, owner: Document, path: KeyPath, objects: Objects) -> None:
    _read_values_files(draft, owner, path)
    if not (chart := known(owner, *path, "chart")):
        return
    source, version = objects.find(owner, (*path, "sourceRef")), known(owner, *path, "version")
    url = known(source, "spec", "url") if source else ""
    draft.chart_place, draft.version_place = owner.place(*path, "chart"), owner.place(*path, "version")
    if source and source.string("kind") == "GitRepository":
        revisions = (known(source, "spec", "ref", kind) for kind in ("commit", "name", "tag", "branch"))
        draft.chart = ChartReference(chart.removeprefix("./"), f"git+{url}", next(filter(None, revisions), ""))
    elif url:
        draft.chart = ChartReference(chart, url, version)
    elif alias := owner.string(*path, "sourceRef", "name"):
        draft.chart = ChartReference(f"{alias}/{chart}", version=version)
        if not draft.request.chart:
            draft.assume(
                f"The source {alias} was not pasted, so it is taken to be the well-known repository of that name."
            )
