"""Each release of a repository is read with only the files that lead to it."""

import pytest

from playground.inputs import resources_in
from playground.inputs.kustomize.entry_points import entry_points
from playground.inputs.release import Put
from tests.support.kustomizations import (
    config_map,
    flux_kustomization,
    helm_release,
    places,
)
from tests.support.pastes import read, request_of

SOURCE = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\nmetadata: {name: own}\nspec: {url: 'https://charts.example'}\n"
STAGE = config_map("cluster", "STAGE: NAME")
PASSES_ON = """\
patches:
  - target: {kind: Kustomization}
    patch: |
      apiVersion: kustomize.toolkit.fluxcd.io/v1
      kind: Kustomization
      metadata: {name: any}
      spec:
        postBuild:
          substituteFrom: [{kind: ConfigMap, name: cluster}]
        patches:
          - target: {kind: HelmRelease}
            patch: |
              - {op: add, path: /spec/values/shared, value: 1}
"""


def fleet(apps):
    files = {"apps/kustomization.yaml": f"resources: [{', '.join(f'{name}/ks.yaml' for name in apps)}]\n"}
    for cluster in ("dev", "prod"):
        files[f"clusters/{cluster}/apps.yaml"] = flux_kustomization("./apps", PASSES_ON)
        files[f"clusters/{cluster}/settings.yaml"] = config_map("cluster", f"STAGE: {cluster}")
    for name in apps:
        chart = f"chart: {{spec: {{chart: {name}, sourceRef: {{kind: HelmRepository, name: own}}}}}}\n"
        files[f"apps/{name}/ks.yaml"] = flux_kustomization(f"./apps/{name}/app", "targetNamespace: shop\n", name)
        files[f"apps/{name}/app/release.yaml"] = helm_release("stage: ${STAGE}", name, chart)
    return files | {"sources/own.yaml": SOURCE, "README.yaml": "a: b\n"}


def test_each_entry_point_reads_with_only_its_own_files():
    files = fleet(["a", "b"])
    found = [read({name: files[name] for name in names}) for names in entry_points(files)]
    assert [(each.name, each.namespace, each.values) for each in found] == [
        (name, "shop", {"stage": stage, "shared": 1}) for name in "ab" for stage in ("dev", "prod")
    ]
    assert {(each.chart.repository, each.resources[1:], each.gaps) for each in found} == {
        ("https://charts.example", (), ())
    }
    assert places(found[0])[("shared",)] == "clusters/dev/apps.yaml:20"
    assert not found[0].write(Put(("shared",), 2)), "the patch goes to releases that were not given"


@pytest.mark.parametrize(
    "settings",
    [
        {"kustomization.yaml": "resources: [../base]\npatches: [{path: own.yaml}]\n", "own.yaml": STAGE},
        {
            "kustomization.yaml": "resources: [other.yaml]\nconfigMapGenerator:\n"
            "  - {name: cluster, envs: [.env], options: {disableNameSuffixHash: true}}\n",
            "other.yaml": config_map("other", "a: b"),
            ".env": "STAGE=NAME\n",
        },
        {"own.yaml": STAGE},
    ],
)
def test_variables_are_those_that_the_same_cluster_deploys(settings):
    files = {name: text for name, text in fleet(["a"]).items() if "settings" not in name}
    files["common/base/kustomization.yaml"] = "resources: [map.yaml]\n"
    files["common/base/map.yaml"] = STAGE
    for cluster in ("dev", "prod"):
        files[f"clusters/{cluster}/common.yaml"] = flux_kustomization(f"./common/{cluster}", name="common")
        files |= {f"common/{cluster}/{name}": text.replace("NAME", cluster) for name, text in settings.items()}
    found = [read({name: files[name] for name in names}) for names in entry_points(files)]
    assert [(each.values["stage"], each.resources[1:], each.gaps) for each in found] == [
        ("dev", (), ()),
        ("prod", (), ()),
    ]


def test_a_replacement_above_a_flux_kustomization_finds_its_source():
    files = fleet(["a"]) | {
        "apps/namespace.yaml": "apiVersion: v1\nkind: Namespace\nmetadata: {name: media}\n",
        "apps/kustomization.yaml": "resources: [namespace.yaml, a/ks.yaml]\nreplacements:\n"
        "  - source: {kind: Namespace}\n"
        "    targets: [{select: {kind: Kustomization}, fieldPaths: [spec.targetNamespace]}]\n",
    }
    release = read({name: files[name] for name in entry_points(files)[0]})
    assert (release.namespace, release.gaps) == ("media", ())


def test_an_entry_point_does_not_grow_with_the_repository():
    found = entry_points(fleet([f"app{number}" for number in range(150)]))
    assert (len(found), {len(names) for names in found}) == (300, {6})


def test_the_entry_points_of_a_subfolder():
    inside = {name.removeprefix("apps/"): text for name, text in fleet(["a"]).items() if name.startswith("apps/")}
    assert entry_points(inside) == [("a/ks.yaml", "a/app/release.yaml")]


def test_the_root_of_another_repository_is_not_this_one():
    foreign = flux_kustomization("./", name="foreign").replace("name: own", "name: other")
    assert all(names[0] != "foreign.yaml" for names in entry_points(fleet(["a"]) | {"foreign.yaml": foreign}))


def test_one_kustomization_that_does_not_build_stops_no_other():
    files = {
        "flux.yaml": f"{flux_kustomization('./good', name='good')}---\n{flux_kustomization('./bad', name='bad')}",
        "good/release.yaml": helm_release(),
        "bad/release.yaml": helm_release("a: 1\na: 2", "other"),
    }
    assert resources_in(request_of(files)) == ("HelmRelease/app", "Kustomization/bad")
    assert [len(read(files, resource=name).problems) for name in ("app", "bad")] == [0, 1]
