"""A Flux HelmRelease, with the sources and values that it refers to."""

import hashlib
from dataclasses import dataclass

from playground.common.values import KeyPath
from playground.inputs import deployer_choice
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.gitops import installation
from playground.inputs.gitops.documents import Manifests
from playground.inputs.gitops.flux_sources import Objects, read_chart, reference_at
from playground.inputs.gitops.manifests import add_tree, note_misplaced
from playground.inputs.gitops.post_renderers import add_post_renderers
from playground.inputs.gitops.values_from import add_values_from
from playground.inputs.release import Reuse
from playground.inputs.values import placeholders, values_file
from playground.inputs.values.tree_source import Document

FIELDS = """
    chart chartRef commonMetadata dependsOn driftDetection healthCheckExprs install interval kubeConfig maxHistory
    persistentClient postRenderers postRenderStrategy releaseName rollback serviceAccountName storageNamespace suspend
    targetNamespace test timeout uninstall upgrade values valuesFrom waitStrategy
"""
LAST_FLUX_WITH = {
    "helm.toolkit.fluxcd.io/v2beta1": "2.6",
    "helm.toolkit.fluxcd.io/v2beta2": "2.7",
    "source.toolkit.fluxcd.io/v1beta1": "2.6",
    "source.toolkit.fluxcd.io/v1beta2": "2.7",
}
FIRST_FLUX_WITH: dict[KeyPath, str] = {
    ("install", "serverSideApply"): "2.8",
    ("upgrade", "serverSideApply"): "2.8",
    ("waitStrategy",): "2.8",
    ("healthCheckExprs",): "2.8",
    ("postRenderStrategy",): "2.9",
    ("upgrade", "chartNameChangeStrategy"): "2.9",
}
SWITCHES = {
    "run_hooks": "disableHooks",
    "check_schema": "disableSchemaValidation",
    "takes_ownership": "disableTakeOwnership",
    "validates": "disableOpenAPIValidation",
}
LONGEST_NAME = 53
VALUES = ("spec", "values")


def read_flux(draft: Draft, files: list[Excerpt]) -> None:
    draft.syntax = "flux"
    _choose_deployer(draft)
    manifests = Manifests(draft, files, placeholders.IN_FLUX, "HelmRelease")
    if release := manifests.choose(_releases):
        read_helm_release(draft, release, _Pasted(manifests.documents, release))


def read_helm_release(draft: Draft, release: Document, objects: Objects) -> None:
    draft.syntax = "flux"
    _choose_deployer(draft)
    sources = read_chart(draft, release, objects)
    installed = installation.fact(draft.request, installation.VERSION)
    draft.deployer_version = draft.deployer_version or installed or _version_told_by(release, sources)
    _read_options(draft, release)
    note_misplaced(draft, release, ("spec",), FIELDS.split(), VALUES)
    stronger = add_values_from(draft, release, objects.find)
    add_tree(draft, release, VALUES, "Flux merges the inline values once more, over most `targetPath`s.")
    draft.sources += stronger
    for file in draft.unused_files():
        values_file.add_values(draft, file, file.file.name, str)


def _choose_deployer(draft: Draft) -> None:
    if draft.deployer != "flux":
        draft.deployer, draft.deployer_version = "flux", ""


def _releases(document: Document) -> list[tuple[str, Document]]:
    is_release = document.string("kind") in ("HelmRelease", "")
    return [(f"HelmRelease/{document.string('metadata', 'name')}", document)] if is_release else []


@dataclass(frozen=True)
class _Pasted:
    documents: list[Document]
    release: Document

    def find(self, referrer: Document, path: KeyPath) -> Document | None:
        kind, name, namespace = reference_at(referrer, path, self.release)
        named = (d for d in self.documents if (d.string("kind"), d.string("metadata", "name")) == (kind, name))
        return max(named, key=lambda found: found.string("metadata", "namespace") == namespace, default=None)


def _version_told_by(release: Document, sources: list[Document]) -> str:
    """The last that serves its API versions, else the first that has its fields; empty if they tell nothing."""
    if last := [*filter(None, (LAST_FLUX_WITH.get(each.string("apiVersion")) for each in (release, *sources)))]:
        return min(last)
    first = [version for path, version in FIRST_FLUX_WITH.items() if release.get("spec", *path) is not None]
    indexes = range(release.count("spec", "valuesFrom"))
    is_literal = any(release.get("spec", "valuesFrom", index, "literal") for index in indexes)
    return "2.9" if is_literal else max(first, default="")


def _switches(release: Document, action: str) -> dict[str, bool]:
    return {switch: not release.get("spec", action, name) for switch, name in SWITCHES.items()}


def _read_options(draft: Draft, release: Document) -> None:
    target = release.string("spec", "targetNamespace")
    name = release.string("spec", "releaseName") or "-".join(filter(None, (target, release.string("metadata", "name"))))
    if len(name) > LONGEST_NAME:
        name = f"{name[:40]}-{hashlib.sha256(name.encode()).hexdigest()[:12]}"
    draft.name, draft.namespace = name, target or release.string("metadata", "namespace")
    draft.name_place = release.place(
        *(("spec", "releaseName") if release.get("spec", "releaseName") else ("metadata", "name"))
    )
    is_like_helm_3 = installation.fact(draft.request, installation.HELM_3_DEFAULTS)
    server_side = release.get("spec", "install", "serverSideApply")
    draft.switches |= _switches(release, "install") | {
        "install_crds": release.get("spec", "install", "crds") != "Skip"
        and not release.get("spec", "install", "skipCRDs"),
        "server_side": server_side if isinstance(server_side, bool) else not is_like_helm_3,
    }
    draft.upgrade_switches |= _switches(release, "upgrade")
    if (mode := release.string("spec", "upgrade", "serverSideApply")) in ("enabled", "disabled"):
        draft.upgrade_switches["server_side"] = mode == "enabled"  # `auto` applies as the install did
    if release.get("spec", "upgrade", "preserveValues") is True:
        draft.reuse = Reuse(release.place("spec", "upgrade", "preserveValues"))
    strategy = release.string("spec", "postRenderStrategy") or ("nohooks" if is_like_helm_3 else "combined")
    add_post_renderers(draft, release, deployer_choice.is_helm4(draft) and strategy != "nohooks")
