"""Overlays are read as the real kustomize builds them, and each value is edited where it is written."""

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.common.values import same, value_at
from playground.explore import missing_files
from playground.inputs.kustomize.entry_points import entry_points
from playground.inputs.release import Put, Remove, Rename
from tests.support.kustomizations import (
    config_map,
    flux_kustomization,
    helm_release,
    places,
    really_built,
    written_to,
)
from tests.support.pastes import json_values, keys, moved, read, repaired, request_of, seeded

BASE = {
    "base/kustomization.yaml": "resources: [release.yaml]\n",
    "base/release.yaml": helm_release("replicaCount: 2\nimage:\n  tag: 1.10\nenv:\n  - name: A\n  - name: B\nempty:"),
}
NAME_REFERENCE = "nameReference:\n- kind: ConfigMap\n  fieldSpecs: [{path: spec/valuesFrom/name, kind: HelmRelease}]\n"
FROM_GENERATED = helm_release("", spec="valuesFrom:\n  - {kind: ConfigMap, name: settings}\n")


def overlay(text, **files):
    return {"prod/kustomization.yaml": f"resources: [../base]\n{text}", **BASE} | {
        f"prod/{name}.yaml": content for name, content in files.items()
    }


def operations(*lines):
    body = "".join(f"      - {line}\n" for line in lines)
    return overlay(f"patches:\n  - target: {{kind: HelmRelease}}\n    patch: |\n{body}")


def generated(generator, release=FROM_GENERATED, **files):
    text = (
        f"resources: [release.yaml]\nconfigurations: [names.yaml]\nconfigMapGenerator:\n  - name: settings\n{generator}"
    )
    return {"kustomization.yaml": text, "release.yaml": release, "names.yaml": NAME_REFERENCE, **files}


PATCHED = overlay("patches: [{path: patch.yaml}]\n", patch=helm_release("replicaCount: 5\nimage:\n  pullPolicy: Never"))
# Each with some of its values, and the lines that set them.
OVERLAYS = {
    "a patch in a file": (
        PATCHED,
        {("replicaCount",): "prod/patch.yaml:7", ("image", "tag"): "base/release.yaml:9"},
    ),
    "a patch that repeats a value, replaces a list and deletes a key": (
        overlay(
            "patchesStrategicMerge: [patch.yaml]\n",
            patch=helm_release("replicaCount: 2\nenv: [{name: B}]\nimage: null\nswitch: yes\nday: 2024-01-02"),
        ),
        {
            ("replicaCount",): "prod/patch.yaml:7",
            ("env", 0, "name"): "prod/patch.yaml:8",
            ("day",): "prod/patch.yaml:11",
        },
    ),
    "operations that move the items of a list": (
        operations(
            "{op: add, path: /spec/values/env/-, value: {name: Z}}",
            "{op: add, path: /spec/values/env/0, value: {name: Y}}",
            "{op: replace, path: /spec/values/replicaCount, value: 7}",
            "{op: add, path: /spec/values/a~1b, value: {c: [1]}}",
        ),
        {
            ("env", 0, "name"): "prod/kustomization.yaml:6",
            ("env", 1, "name"): "base/release.yaml:11",
            ("env", 3, "name"): "prod/kustomization.yaml:5",
            ("replicaCount",): "prod/kustomization.yaml:7",
            ("a/b", "c", 0): "prod/kustomization.yaml:8",
        },
    ),
    "a component before the overlay's own patch, with a new name": (
        overlay(
            "namePrefix: prod-\nnamespace: shop\ncomponents: [../big]\npatches: [{path: patch.yaml}]\n",
            patch=helm_release("replicaCount: 9"),
        )
        | {
            "big/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"
            "patches: [{path: patch.yaml, target: {kind: HelmRelease}}]\n",
            "big/patch.yaml": helm_release("replicaCount: 9\nsize: big", "any"),
        },
        {("replicaCount",): "prod/patch.yaml:7", ("size",): "big/patch.yaml:8"},
    ),
    "a patch whose target is another release": (
        overlay(
            "patches: [{path: patch.yaml, target: {labelSelector: tier=db}}]\n", patch=helm_release("replicaCount: 2")
        ),
        {("replicaCount",): "base/release.yaml:7"},
    ),
    "a replacement": (
        overlay(
            "replacements:\n  - source: {kind: HelmRelease, fieldPath: metadata.name}\n"
            "    targets: [{select: {kind: HelmRelease}, fieldPaths: [spec.values.made], options: {create: true}}]\n"
        ),
        {("replicaCount",): "base/release.yaml:7"},
    ),
    "line endings of Windows, and a byte order mark": (
        {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in PATCHED.items()},
        {("replicaCount",): "prod/patch.yaml:7"},
    ),
}


def real_release(folder):
    return next(each for each in really_built(folder) if each["kind"] == "HelmRelease")


@pytest.mark.parametrize(("files", "lines"), OVERLAYS.values(), ids=OVERLAYS)
def test_an_overlay_is_read_as_kustomize_builds_it(tmp_path, files, lines):
    release, real = read(files), real_release(written_to(tmp_path, files) / "prod")
    assert same(release.values, real["spec"]["values"])
    assert (release.name, release.namespace) == (real["metadata"]["name"], real["metadata"].get("namespace", "default"))
    assert places(release).items() >= lines.items()
    assert not release.problems and not release.gaps


@settings(seeded, max_examples=8)
@given(*[st.dictionaries(keys, json_values, min_size=1, max_size=3)] * 2)
def test_any_patch_merges_as_in_kustomize_and_each_value_has_its_line(tmp_path_factory, base, patch):
    texts = [helm_release(yaml.safe_dump(each, allow_unicode=True).rstrip("\n")) for each in (base, patch)]
    files = overlay("patches: [{path: patch.yaml}]\n", patch=texts[1]) | {"base/release.yaml": texts[0]}
    release, folder = read(files), written_to(tmp_path_factory.mktemp("overlay"), files) / "prod"
    if release.problems:  # a map cannot be merged with a list
        with pytest.raises(AssertionError, match="wrong node kind"):
            really_built(folder)
        return
    real = real_release(folder)
    assert same(release.values, real["spec"].get("values") or {})
    for setting in (each for each in release.settings if each.value != {}):
        assert same(value_at(patch if "patch" in setting.place.file else base, setting.path), setting.value)


@pytest.mark.parametrize(
    ("files", "move", "name", "text"),
    [
        (PATCHED, Put(("replicaCount",), 6), "prod/patch.yaml", "replicaCount: 6"),
        (PATCHED, Put(("image", "tag"), "1.10"), "base/release.yaml", 'tag: "1.10"'),
        (PATCHED, Put(("added",), 1), "prod/patch.yaml", "added: 1"),
        (PATCHED, Rename(("image", "pullPolicy"), ("policy",)), "prod/patch.yaml", "    policy: Never"),
        (PATCHED, Remove(("env", 0)), "base/release.yaml", "env:\n      - name: B"),
        (operations("{op: add, path: /spec/values/a, value: 1}"), Put(("a",), "1"), "prod/kustomization.yaml", '"1"}'),
        (
            operations("{op: add, path: /spec/values/hots, value: a}"),
            Rename(("hots",), ("host",)),
            "prod/kustomization.yaml",
            "path: /spec/values/host,",
        ),
        (
            operations("{op: add, path: /spec/values/env/0, value: {name: Y}}"),
            Put(("env", 1, "name"), "C"),
            "base/release.yaml",
            "- name: C\n      - name: B",
        ),
        (
            generated("    files: [values.yaml=own.yaml]\n", **{"own.yaml": "port: 80 # web\n"}),
            Put(("port",), 81),
            "own.yaml",
            "port: 81 # web",
        ),
        (
            generated("    literals:\n      - |\n        values.yaml=port: 80\n"),
            Put(("port",), 81),
            "kustomization.yaml",
            "values.yaml=port: 81",
        ),
        (
            generated(
                "    envs: [.env]\n",
                FROM_GENERATED.replace("settings}", "settings, valuesKey: PORT, targetPath: service.port}"),
                **{".env": "HOST=a\nPORT=80\n"},
            ),
            Put(("service", "port"), 81),
            ".env",
            "HOST=a\nPORT=81\n",
        ),
    ],
)
def test_an_edit_lands_where_the_value_is_written(files, move, name, text):
    after = moved(files, move)
    assert [each for each in files if files[each] != after[each]] == [name]
    assert text in after[name]


def test_generated_values_are_the_real_config_maps(tmp_path):
    files = {f"base/{name}": text for name, text in generated("    files: [values.yaml]\n").items()} | {
        "base/values.yaml": "port: 80\n",
        "prod/kustomization.yaml": "resources: [../base]\nnamePrefix: p-\n"
        "configMapGenerator: [{name: settings, behavior: merge, files: [values.yaml]}]\n",
        "prod/values.yaml": "# ours\nport: 443\n",
    }
    real = next(each for each in really_built(written_to(tmp_path, files) / "prod") if each["kind"] == "ConfigMap")
    release = read(files)
    assert release.values == yaml.safe_load(real["data"]["values.yaml"])
    assert places(release) == {("port",): "prod/values.yaml:2"}


def test_generated_secrets_are_sensitive():
    files = generated("    files: [values.yaml]\n", **{"values.yaml": "password: hunter22\n"})
    release = read(
        {name: text.replace("ConfigMap", "Secret").replace("configMap", "secret") for name, text in files.items()}
    )
    assert (release.secrets, places(release)) == ({"hunter22"}, {("password",): "values.yaml:1"})


def test_a_generated_name_that_the_release_does_not_learn_is_an_error():
    files = generated("    files: [values.yaml]\n", **{"values.yaml": "a: 1\n", "names.yaml": "nameReference: []\n"})
    [problem] = read(files).problems
    assert (problem.severity, problem.places[0].file, "nameReference" in problem.explanation) == (
        "error",
        "release.yaml",
        True,
    )


@pytest.mark.parametrize(
    ("files", "place", "words"),
    [
        (
            overlay("patches: [{path: a.yaml}, {path: b.yaml}]\n", a=helm_release(), b=helm_release(name="other")),
            ("prod/b.yaml", 1),
            "no resource matches",
        ),
        (operations("{op: remove, path: /spec/nope}"), ("prod/kustomization.yaml", 5), "nonexistent key"),
        (overlay("patchs: []\n"), ("prod/kustomization.yaml", 1), 'unknown field "patchs"'),
        (overlay("patches: [\n"), ("prod/kustomization.yaml", 2), "yaml"),
        (overlay("") | {"base/kustomization.yaml": "resources: [../prod, release.yaml]\n"}, None, "cycle"),
    ],
)
def test_what_kustomize_refuses_is_an_error_in_its_own_words(files, place, words):
    [problem] = read(files).problems
    assert words in problem.tool_message
    assert place in (None, (problem.places[0].file, problem.places[0].line))


def test_a_repeated_key_is_refused_and_mended():
    files = overlay("") | {"base/release.yaml": helm_release("a: 1\na: 2")}
    assert read(repaired(files)).values == {"a": 2}


@pytest.mark.parametrize(
    "text",
    [
        "components: [https://git.example/team/base?ref=v1]\n",
        "components: [/etc]\n",
        "components: [../../../outside]\n",
        "patches: [{path: absent.yaml}]\n",
        "generators:\n  - |\n    apiVersion: viaduct.ai/v1\n    kind: ksops\n    metadata: {name: a}\n",
    ],
)
def test_what_cannot_be_had_is_named_and_the_rest_is_read(text):
    release = read(overlay(text))
    assert ([gap.step for gap in release.gaps], release.values["replicaCount"]) == (["read"], 2)


def test_a_generators_absent_file_matters_only_to_a_release_that_reads_it():
    assert not read(generated("    files: [board.json]\n", helm_release())).gaps
    assert "values.yaml" in [each.path for each in missing_files(request_of(generated("    files: [values.yaml]\n")))]


@pytest.mark.parametrize(
    "text",
    [
        "resources:\n  - ./deployment.yaml\n",
        "apiVersion: kustomize.config.k8s.io/v1beta1\nnamespace: a\n",
        flux_kustomization(),
    ],
)
def test_a_kustomization_is_never_taken_for_values(text):
    release = read({"values.yaml": text})
    assert (release.values, bool(release.refusal)) == ({}, True)


def test_a_pasted_kustomization_is_not_its_own_values_file():
    release = read({"values.yaml": "helmCharts: [{name: app, valuesFile: values.yaml}]\n"})
    assert (release.values, [gap.step for gap in release.gaps]) == ({}, ["read"])


def test_a_release_that_is_pasted_under_its_kustomization_is_read_as_it_stands():
    own = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: [release.yaml]\n"
    release = read(f"{own}---\n{helm_release()}")
    assert (release.values, release.refusal, len(release.gaps)) == ({"replicaCount": 2}, None, 1)


def test_values_with_resources_are_no_kustomization():
    assert read("resources:\n  limits: {cpu: 1}\nnamespace: a\n").syntax == "values"
    assert read("resources: []\nreplicas: 2\n").syntax == "values"


def test_a_release_that_no_kustomization_includes_is_named():
    [gap] = read(overlay("") | {"other.yaml": helm_release(name="other")}).gaps
    assert gap.place.file == "other.yaml"


def test_a_patch_is_no_object_of_the_cluster():
    namespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n"
    files = overlay("patches: [{path: patch.yaml}]\n", patch=config_map("a", "b: c")) | {
        "base/kustomization.yaml": "resources: [release.yaml, map.yaml, namespace.yaml]\n",
        "base/map.yaml": config_map("a", "b: d"),
        "base/namespace.yaml": namespace,
    }
    assert [file.name for file in read(files).cluster] == ["base/namespace.yaml"]


def test_a_plain_overlay_is_one_entry_point():
    assert [set(names) for names in entry_points(PATCHED)] == [set(PATCHED)]
