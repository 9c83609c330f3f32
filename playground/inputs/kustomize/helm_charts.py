"""One entry of a kustomization's `helmCharts`."""

from functools import partial

from playground.charts.reference import ChartReference
from playground.common.values import MISSING, Tree, with_value
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import normalised
from playground.inputs.kustomize import fields
from playground.inputs.kustomize.absent import note_absent
from playground.inputs.kustomize.entries import Absent, Entry
from playground.inputs.kustomize.staging import HELM_OUTPUT, Staging
from playground.inputs.release import Overridden, PostRenderer, Problem
from playground.inputs.values import values_file
from playground.inputs.values.placeholders import NO_PLACEHOLDER
from playground.inputs.values.tree_source import TreeSource
from playground.tools.kustomize import Overlay

FIELDS = """
    additionalValuesFiles apiVersions debug devel includeCRDs kubeVersion name nameTemplate namespace releaseName repo
    skipHooks skipTests valuesFile valuesInline valuesMerge version
"""
MERGES = ("override", "merge", "replace")
DROPS_NULLS = "kustomize drops a null when it merges `valuesInline`, so the chart's default stays."


def label_of(chart: Entry) -> str:
    return f"helmCharts/{chart.owner.string(*chart.field, 'releaseName') or chart.owner.string(*chart.field, 'name')}"


def read_helm_chart(draft: Draft, staging: Staging, chart: Entry) -> None:
    owner, at = chart.owner, chart.field
    get = partial(owner.string, *at)
    if not draft.request.deployer:
        draft.assume("kustomize only renders a chart, so Argo CD is taken to apply the result.", chart.place)
    draft.deployer, draft.deployer_version = "argocd", ""
    draft.name, draft.name_place = get("releaseName") or "release-name", owner.place(*at, "releaseName")
    draft.namespace = get("namespace") or _namespace(staging, chart)
    draft.kube_version = get("kubeVersion")
    draft.api_versions += [owner.string(*at, "apiVersions", index) for index in range(owner.count(*at, "apiVersions"))]
    draft.switches |= {
        "install_crds": owner.get(*at, "includeCRDs") is True,
        "run_hooks": owner.get(*at, "skipHooks") is not True,
    }
    if get("nameTemplate"):
        draft.leave_out("rendered", "`nameTemplate` was not applied.", owner.place(*at, "nameTemplate"))
    _note_refusals(draft, chart)
    _read_chart(draft, staging, chart)
    _read_values(draft, staging, chart)
    with_chart = staging.again(chart=chart, is_lenient=staging.is_partial or len(staging.charts) > 1)
    places = tuple(each.manifest.place if each.manifest else each.place for each in with_chart.patches)
    draft.post_renderers.append(
        PostRenderer(chart.place, places, partial(_overlay, with_chart, chart), with_chart.is_lenient)
    )


def _overlay(staging: Staging, chart: Entry, most_patches: int | None) -> Overlay:
    own = staging if most_patches is None else staging.again(most_patches=most_patches)
    output = own.name_of(fields.joined(chart.folder, HELM_OUTPUT))
    takes_hooks = chart.owner.get(*chart.field, "skipHooks") is not True
    return Overlay(tuple(own.staged.items()), own.name_of(own.folder), output, takes_hooks=takes_hooks)


def _namespace(staging: Staging, chart: Entry) -> str:
    """That of the innermost kustomization which sets one."""
    return next(filter(None, (staging.kustomizations[each].string("namespace") for each in reversed(chart.route))), "")


def _note_refusals(draft: Draft, chart: Entry) -> None:
    owner, at = chart.owner, chart.field
    own = owner.get(*at) if isinstance(owner.get(*at), dict) else {}
    known = {name.lower() for name in FIELDS.split()}  # Go's decoder ignores letter case
    refusals = {name: f'json: unknown field "{name}"' for name in own if name.lower() not in known}
    if not own.get("name"):
        refusals["name"] = "chart name cannot be empty"
    if (own.get("valuesMerge") or MERGES[0]) not in MERGES:
        refusals["valuesMerge"] = "valuesMerge must be one of [merge override replace]"
    if not isinstance(own.get("valuesInline") or {}, dict):
        refusals["valuesInline"] = "valuesInline must be a map"
    for name, words in refusals.items():
        message, places = f"kustomize refuses this chart: {words}.", (owner.place(*at, name),)
        draft.problems.append(Problem("invalid-resource", message, places, tool_message=words, modelled=True))


def _read_chart(draft: Draft, staging: Staging, chart: Entry) -> None:
    owner, at = chart.owner, chart.field
    name, repository, version = (owner.string(*at, key) for key in ("name", "repo", "version"))
    draft.chart_place, draft.version_place = owner.place(*at, "name"), owner.place(*at, "version")
    if repository:
        draft.chart = ChartReference(name, repository, version or (">0.0.0-0" if owner.get(*at, "devel") else ""))
        return
    path = fields.joined(chart.folder, owner.string("helmGlobals", "chartHome") or "charts", name)
    if (remote := staging.files.repository_of(chart.folder)) and (location := remote[1].in_git):
        if not path.startswith(f"{remote[0]}/"):
            draft.give_up("This chart lies outside the repository of its remote base.", draft.chart_place)
        draft.chart = ChartReference(path.removeprefix(f"{remote[0]}/"), f"git+{location.url}", location.version)
    else:
        draft.chart = ChartReference(path if path.startswith(("/", "../")) else f"./{path}")


def _read_values(draft: Draft, staging: Staging, chart: Entry) -> None:
    owner, at = chart.owner, chart.field
    inline, merge = (*at, "valuesInline"), owner.string(*at, "valuesMerge") or MERGES[0]
    named = [each for each in staging.files.references_in("", chart.folder, owner.actual.value) if each.field[:2] == at]
    has_inline = isinstance(owner.get(*inline), dict) and bool(owner.get(*inline))

    def add_files(field: str) -> None:
        for reference in (each for each in named if each.field[2] == field):
            if reference.path in staging.files and reference.path not in staging.files.kustomizations.values():
                name = staging.files.file(reference.path).name
                values_file.add_helm_file(draft, staging.files.excerpt(reference.path), name, NO_PLACEHOLDER)
            else:
                note_absent(draft, Absent(reference, owner.place(*reference.field)))

    if not has_inline or merge == "override":
        add_files("valuesFile")
    draft.sources.append((_Merged if merge == "override" else TreeSource)("valuesInline", owner, inline))
    if has_inline and merge == "merge":
        add_files("valuesFile")
        if not owner.get(*at, "valuesFile"):  # the chart's own then beats the inline values
            draft.wanted_files.append("values.yaml")
            for file in draft.shipped:
                values_file.add_helm_file(draft, normalised(file), file.name, NO_PLACEHOLDER)
    add_files("additionalValuesFiles")


class _Merged(TreeSource):
    def apply(self, values: Tree, owners: Tree, layer: int) -> tuple[Tree, Tree]:
        values, owners = super().apply(values, owners, layer)
        nulls = [each for each in self.settings if each.value is None and all(type(step) is str for step in each.path)]
        for null in nulls:
            values, owners = with_value(values, null.path, MISSING), with_value(owners, null.path, MISSING)
            self.settings.remove(null)
            self.overridden.append(Overridden(null, None, "ignored", DROPS_NULLS, (null.place,)))
        return values, owners
