"""What the readers leave out, and which file a path stands for."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.explore import missing_files
from tests.inputs.test_terraform import resource
from tests.support.pastes import read, request_of, seeded

FLUX = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a}\nspec:\n  %s\n"
ARGO = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\nspec:\n  source: {repoURL: x, %s}\n"
SET = """\
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
spec:
  generators: [%s]
  template:
    metadata: {name: "{{name}}"}
    spec: {source: {repoURL: x, chart: y}}
"""


def gaps(paste, **options):
    return [(gap.step, gap.file and gap.file.path) for gap in read(paste, **options).gaps]


@pytest.mark.parametrize(
    ("paste", "expected"),
    [
        ("helm install a b/c -f x.yaml --set-file k=y.txt", [("read", "y.txt"), ("read", "x.yaml")]),
        ("helm install a b/c --post-renderer x", [("rendered", None)]),
        (resource('values = [templatefile("${path.module}/x.yaml", {})]'), [("read", "x.yaml")]),
        (resource('values = [for f in ["x", "y"] : file("${f}.yaml")]'), [("read", "x.yaml"), ("read", "y.yaml")]),
        (resource('values = fileexists("x.yaml") ? [file("x.yaml")] : []'), [("judged", "x.yaml")]),
        (resource('values = [for f in fileset(".", "*.yaml") : file(f)]'), [("read", None)]),
        (resource("values = [var.values]"), [("judged", None)]),
        (resource("for_each = var.apps"), [("read", None)]),
        (resource("for_each = {}"), []),
        (resource('dynamic "postrender" {\n for_each = [1]\n content {}\n}'), [("rendered", None)]),
        (resource('dynamic "postrender" {\n for_each = try({}.absent, [])\n content {}\n}'), []),
        (resource('set = [{ name = "a", value = var.a }]'), []),
        (FLUX % "postRenderers: [{kustomize: {}}]", []),
        (FLUX % "valuesFrom: [{kind: Secret, name: s}]", [("read", None)]),
        (FLUX % "valuesFrom: [{kind: Secret, name: s, optional: true}]", [("judged", None)]),
        (ARGO % "path: app, helm: {valueFiles: [../x.yaml]}", [("read", "x.yaml")]),
        (ARGO % "chart: app, helm: {valueFiles: [x.yaml, $own/y.yaml]}", [("read", None), ("read", "y.yaml")]),
        (ARGO % "path: app, helm: {valueFiles: [x.yaml], ignoreMissingValueFiles: true}", [("judged", "app/x.yaml")]),
        (SET % "{list: {elements: [{name: a}]}}", []),
        (SET % "{clusters: {}}", []),
    ],
)
def test_what_is_left_out_is_recorded(paste, expected):
    assert gaps(paste) == expected


def test_a_stand_in_that_the_user_gives_counts_as_the_file():
    assert gaps("helm install a b/c -f x.yaml", stand_ins={"x.yaml": "{}"}) == []


@pytest.mark.parametrize(
    "values",
    [
        '[for f in ["b", "a"] : file("${f}/v.yaml")]',
        'fileexists("a/v.yaml") ? [file("b/v.yaml"), file("a/v.yaml")] : []',
    ],
)
def test_files_that_a_loop_or_a_condition_reads_are_read(values):
    release = read({"main.tf": resource(f"values = {values}"), "a/v.yaml": "k: a", "b/v.yaml": "{k: b, j: b}"})
    assert (release.values, release.gaps) == ({"k": "a", "j": "b"}, ())


def test_a_loop_with_no_instance_is_no_release_beside_others():
    assert read(resource("for_each = {}") + resource("").replace('"x" {', '"y" {')).resources == ("helm_release.y",)


def test_a_release_without_set_has_the_provider_of_the_others():
    release = read(resource("") + resource('set {\n name = "a"\n value = 1\n}').replace('"x" {', '"y" {'))
    assert (release.deployer.name, release.problems) == ("terraform2", ())


def test_a_bug_report_names_no_file_on_this_machine():
    report = "It fails for me today.\n\n```sh\nhelm install a b/c -f x.yaml\n```\n"
    assert gaps(report) == [("read", None)] and missing_files(request_of(report)) == []


PATHS = ["v.yaml", "../v.yaml", "a/v.yaml", "b/v.yaml", "a/b/v.yaml"]
NAMES = dict(zip(PATHS, ["in/v.yaml", "v.yaml", "in/a/v.yaml", "in/b/v.yaml", "in/a/b/v.yaml"], strict=True))


@seeded
@given(st.permutations(PATHS), st.sets(st.sampled_from(PATHS)))
def test_a_file_is_never_taken_for_its_namesake(order, given_paths):
    files = {NAMES[path]: f"'{path}': 1" for path in sorted(given_paths)}
    release = read({"in/run.sh": "helm install a b/c -f " + " -f ".join(order), **files})
    assert set(release.values) == given_paths
    assert {gap.file.path for gap in release.gaps} == set(PATHS) - given_paths
