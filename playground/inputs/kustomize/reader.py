"""Reads one release out of kustomizations and Flux Kustomizations."""

import re
from dataclasses import dataclass

from playground.common.values import KeyPath
from playground.explore_results import MissingFile
from playground.inputs.draft import Draft
from playground.inputs.gitops import flux
from playground.inputs.gitops.flux_sources import reference_at
from playground.inputs.kustomize import fragments
from playground.inputs.kustomize.absent import name_of, note_absent
from playground.inputs.kustomize.build import Output
from playground.inputs.kustomize.entries import Entry
from playground.inputs.kustomize.files import is_remote
from playground.inputs.kustomize.helm_charts import read_helm_chart
from playground.inputs.kustomize.layout import path_of
from playground.inputs.kustomize.repository import Repository, repository_of
from playground.inputs.kustomize.unit import Unit
from playground.inputs.release import Gap, Problem
from playground.inputs.values.tree_source import Document

HASH = re.compile(r"-[245-9bcdfghkmt]{10}$")


def read_kustomize(draft: Draft) -> bool:
    """False if it deploys none of the pasted releases, which are then read as they stand."""
    repository = repository_of(draft.request)
    draft.syntax = "kustomize"
    _note_unopened(draft, repository)
    found = repository.releases
    is_built = any(release or unit.build.error for _, _, unit, release in found)
    if not is_built and any(each.is_helm_release for each in repository.layout.objects):
        for absent in (each for unit in repository.units for each in unit.absent):
            note_absent(draft, absent)
        return False
    draft.files = {name: file for name, file in draft.files.items() if name not in repository.named_files}
    if not found:
        _refuse_for_want_of_releases(draft, repository)
        return True
    _, _, unit, release = found[draft.choose([(label, place) for label, place, _, _ in found])]
    draft.named_in = draft.request.inputs[0].name
    _leave_cluster_objects(draft, unit)
    _note_what_is_left_out(draft, unit)
    _note_foreign_files(draft, unit)
    if isinstance(release, Entry):
        read_helm_chart(draft, unit.staging, release)
    elif release:
        draft.absorb(release.notes)
        flux.read_helm_release(draft, release.document, _Objects(draft, unit, release))
    if isinstance(release, Entry):  # the build that counts is the one with the chart's output
        draft.problems += [each for each in unit.problems if each.kind == "yaml-syntax"]
    elif unit.build.error and not unit.staging.is_partial:
        draft.problems += unit.problems
    elif not release or unit.build.error:
        lacking = ", ".join(f"`{name_of(each)}`" for each in unit.staging.absent[:5])
        outcome = "kustomize cannot build this" if unit.build.error else "No Helm release was found"
        first = unit.staging.absent[0]
        if first.reference.is_remote or is_remote(first.place.file):
            draft.give_up(f"{outcome} without {lacking}. {first.reference.obstacle}".rstrip(), first.place)
            draft.gaps = {key: gap for key, gap in draft.gaps.items() if gap.place != first.place}
        else:
            message = f"{outcome} without {lacking}. Add the files there, each under its path."
            draft.refusal = Gap("read", message, first.place)
    return True


def _note_unopened(draft: Draft, repository: Repository) -> None:
    entry = draft.request.inputs[0].name
    draft.also_named += [MissingFile(path_of(each), entry, "repository") for each in repository.unopened]
    placed = {each.flux for each in repository.layout.by_flux}
    if names := [each.string("metadata", "name") for each in repository.unopened if each not in placed]:
        listed = ", ".join(names[:5]) + (f" and {len(names) - 5} more" if names[5:] else "")
        draft.assume(f"What these Flux Kustomizations deploy is no part of this check: {listed}.")


def _refuse_for_want_of_releases(draft: Draft, repository: Repository) -> None:
    message = "This kustomization deploys no Helm release: it has no HelmRelease, and no `helmCharts`."
    placed = {each.flux for each in repository.layout.by_flux}
    if unopened := next((each for each in repository.unopened if each not in placed), None):
        message = f"No Helm release was found. Add the files at `{path_of(unopened)}`, which Flux deploys."
    draft.refusal = Gap("read", message, unopened.place if unopened else None)


def _leave_cluster_objects(draft: Draft, unit: Unit) -> None:
    """A base's objects and its patches are not what the cluster holds."""
    if unit.pasted:
        draft.assume(f"{unit.label} is taken to deploy what was pasted with it.", unit.place)
        return
    draft.cluster = [file for file in draft.cluster if file.name not in unit.consumed]


def _note_what_is_left_out(draft: Draft, unit: Unit) -> None:
    for notes in unit.notes:
        draft.absorb(notes)
    for each in unit.absent:
        if each.reference.role != "data" or (unit.copies_data and "files" not in each.reference.field):
            note_absent(draft, each)
    for stray in unit.repository.strays:
        message = f"No kustomization includes the release in {stray.place.file}, so it was not checked."
        draft.leave_out("read", message, stray.place, "Check it on its own.")


def _note_foreign_files(draft: Draft, unit: Unit) -> None:
    """No error, since the source may be told to ignore them somewhere that we do not see."""
    for deployer, scan in unit.scans:
        path = path_of(deployer)
        draft.also_named.append(MissingFile(path, draft.request.inputs[0].name, "repository", is_scanned=True))
        if scan.foreign:
            message = (
                f"`{scan.foreign[0]}` is no manifest. Flux reads all YAML under `{path}`, and applies none of it "
                "unless its source ignores that file, which was not checked."
            )
            advice = "Move it, list it in `.sourceignore`, or give that folder a kustomization."
            draft.gaps.setdefault(message, Gap("judged", message, deployer.place, advice))


@dataclass(frozen=True)
class _Objects:
    """What a built release refers to: in its own build, or else among the other files."""

    draft: Draft
    unit: Unit
    release: Output

    def find(self, referrer: Document, path: KeyPath) -> Document | None:
        kind, name, namespace = reference_at(referrer, path, self.release.document)
        if not (own := self.unit.build.named(kind, name)):
            self._note_hashed(referrer, path, kind, name)
            return self.unit.from_elsewhere(self.draft, kind, name, namespace)
        found = max(own, key=lambda each: each.printed.string("metadata", "namespace") == namespace)
        key = referrer.string(*path, "valuesKey") or "values.yaml"
        lacking = [
            absent
            for absent, generator in found.absent
            if "files" not in absent.reference.field or fragments.key_of(generator, absent.reference) == key
        ]
        for absent in lacking:
            note_absent(self.draft, absent)
        self.draft.absorb(found.notes)
        return None if lacking else found.document

    def _note_hashed(self, referrer: Document, path: KeyPath, kind: str, name: str) -> None:
        generated = (each for each in self.unit.build.of_kind(kind) if not each.origin and HASH.search(each.name))
        hashed = next((each for each in generated if HASH.sub("", each.name) == name), None)
        if hashed and not self.unit.repository.loose(kind, name) and not self.unit.staging.is_partial:
            self.draft.problems.append(
                Problem(
                    "missing-input",
                    f"There is no {kind} {name}: kustomize names the generated one {name}-HASH.",
                    (referrer.place(*path, "name"), hashed.place),
                    "warning" if referrer.get(*path, "optional") else "error",
                    "kustomize puts that name into `valuesFrom` only if `configurations` lists a `nameReference` for "
                    "`spec/valuesFrom/name`. Add one, or set `disableNameSuffixHash: true` in the generator.",
                    f'could not resolve {kind} chart values reference: {kind.lower()}s "{name}" not found',
                    modelled=True,
                )
            )
