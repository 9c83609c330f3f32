"""The chart that a HelmRelease names, as Flux's source-controller finds and versions it."""

from typing import Protocol

from playground.charts import semver
from playground.charts.reference import ChartReference
from playground.common.values import KeyPath
from playground.inputs.draft import Draft
from playground.inputs.gitops import installation
from playground.inputs.gitops.listed_files import ListedFiles
from playground.inputs.gitops.manifests import known
from playground.inputs.release import Problem, VersionSuffix
from playground.inputs.values.tree_source import Document

DEFAULT_BRANCH = "master"
CHART_REF = ("spec", "chartRef")
BY_DIGEST = "Flux adds the digest of an OCIRepository's artifact to the chart's version."
BY_REVISION = "With `reconcileStrategy: Revision`, Flux adds the source's revision to the chart's version."
BY_GENERATION = "With `valuesFiles`, Flux packs the chart anew, and adds a count to its version."


class Objects(Protocol):
    def find(self, referrer: Document, path: KeyPath) -> Document | None:
        """What the reference at that path names. One in the right namespace is preferred."""


def reference_at(referrer: Document, path: KeyPath, release: Document) -> tuple[str, str, str]:
    """Its kind, name and namespace."""
    kind, name = referrer.string(*path, "kind") or "HelmRepository", referrer.string(*path, "name")
    return kind, name, referrer.string(*path, "namespace") or release.string("metadata", "namespace")


def read_chart(draft: Draft, release: Document, objects: Objects) -> list[Document]:
    """Returns the sources that were found on the way."""
    if release.get("spec", "chart") and release.get(*CHART_REF):
        places = release.place(*CHART_REF), release.key_place("spec", "chart")
        words = "either chart or chartRef must be set"
        message = "A HelmRelease takes `chart` or `chartRef`, not both."
        draft.problems.append(Problem("invalid-resource", message, places, tool_message=words, modelled=True))
    referred = objects.find(release, CHART_REF) if release.get(*CHART_REF) else None
    is_tracked = not installation.fact(draft.request, installation.NO_DIGEST_TRACKING)
    if release.string(*CHART_REF, "kind") == "OCIRepository" and is_tracked:
        draft.version_suffix = VersionSuffix(BY_DIGEST, release.place(*CHART_REF))
    if referred and referred.string("kind") == "OCIRepository":
        _read_oci_repository(draft, referred)
        return [referred]
    owner, path = (referred, ("spec",)) if referred else (release, ("spec", "chart", "spec"))
    return [each for each in (referred, _read_chart_spec(draft, owner, path, objects)) if each]


def _read_oci_repository(draft: Draft, source: Document) -> None:
    url, ref = known(source, "spec", "url"), ("spec", "ref")
    selector = next((name for name in ("digest", "semver") if known(source, *ref, name)), "tag")
    if not url:
        return
    draft.chart_place, draft.version_place = source.place("spec", "url"), source.place(*ref, selector)
    wanted = known(source, *ref, selector)
    draft.checks_tag = True
    if selector == "digest":
        draft.chart = ChartReference(f"{url}@{wanted}")
    elif selector == "semver":
        draft.chart = ChartReference(url, version=wanted, tag_filter=known(source, *ref, "semverFilter"))
    elif source.is_unknown(*ref):
        draft.chart = ChartReference(url, tag_filter="")
    else:
        draft.chart = ChartReference(url, version=wanted or "latest")
        if not semver.parse(wanted.replace("_", "+")) and not (draft.request.chart or draft.request.version):
            message = f"The tag `{wanted or 'latest'}` is no version, which some versions of Flux refuse for a chart."
            draft.leave_out("judged", message, draft.version_place, "Give the chart's version, a range or a digest.")


def _read_chart_spec(draft: Draft, owner: Document, path: KeyPath, objects: Objects) -> Document | None:
    is_packaged = owner.string(*path, "sourceRef", "kind") in ("HelmRepository", "")
    listed = ListedFiles(
        draft, owner, (*path, "valuesFiles"), "" if is_packaged else owner.string(*path, "chart"), True
    )
    listed.read(are_optional=owner.get(*path, "ignoreMissingValuesFiles") is True)
    draft.replaces_defaults = listed.replace_defaults
    _read_suffix(draft, owner, path, is_packaged)
    if not (chart := known(owner, *path, "chart")):
        return None
    source, version = objects.find(owner, (*path, "sourceRef")), known(owner, *path, "version")
    url = known(source, "spec", "url") if source else ""
    draft.chart_place, draft.version_place = owner.place(*path, "chart"), owner.place(*path, "version")
    if source and source.string("kind") == "GitRepository":
        draft.chart, draft.version_place = _in_git(source, url, chart.removeprefix("./")), source.place("spec", "ref")
    elif url:
        is_range = url.startswith("oci://") and not semver.is_exact(version)
        draft.chart = ChartReference(chart, url, version, "" if is_range else None)
    elif alias := owner.string(*path, "sourceRef", "name"):
        draft.chart = ChartReference(f"{alias}/{chart}", version=version)
        if not draft.request.chart:
            draft.assume(
                f"The source {alias} was not pasted, so it is taken to be the well-known repository of that name."
            )
    return source


def _read_suffix(draft: Draft, owner: Document, path: KeyPath, is_packaged: bool) -> None:
    if owner.count(*path, "valuesFiles"):
        draft.version_suffix = VersionSuffix(BY_GENERATION, owner.key_place(*path, "valuesFiles"), "1")
    if owner.string(*path, "reconcileStrategy") == "Revision" and not is_packaged:
        count = ".1" if draft.version_suffix else ""
        draft.version_suffix = VersionSuffix(BY_REVISION, owner.place(*path, "reconcileStrategy"), "{}" + count)


def _in_git(source: Document, url: str, folder: str) -> ChartReference:
    """In the order of Flux's code, where a tag beats a range although its documentation has it the other way."""
    commit, name, tag, wanted, branch = (
        known(source, "spec", "ref", each) for each in ("commit", "name", "tag", "semver", "branch")
    )
    if wanted and not (commit or name or tag):
        return ChartReference(folder, f"git+{url}", wanted, tag_filter="")
    usual = "" if source.is_unknown("spec", "ref") else DEFAULT_BRANCH
    return ChartReference(folder, f"git+{url}", commit or name or tag or branch or usual)
