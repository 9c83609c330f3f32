import json

import pytest

from tests.support.folders import NOTE, changed_lines, commit, git, helm_release, terraform, verdicts

FILES = NOTE | {
    "apps/both.yaml": f"{helm_release('till')}---\n{helm_release('door')}",
    "infra/main.tf": terraform("depot", 'values = [file("prod.yaml")]'),
    "infra/prod.yaml": "text: old\n",
}
SERVICE = "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec: {clusterIP: %s, ports: [{port: 80}]}\n"


@pytest.fixture(autouse=True)
def committed(work):
    commit(work, FILES)


def state_of(folder):
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("is_remote", [False, True])
def test_only_what_changed_is_checked_and_nothing_is_written(run, work, request, is_remote):
    server = ["--server", request.getfixturevalue("stack").url] if is_remote else []
    edited = FILES["apps/both.yaml"].replace("text: till", "text: new\n    labels: {}")
    run({"apps/both.yaml": edited, "infra/main.tf": FILES["infra/main.tf"]}, "--help")
    before = state_of(work)
    found = json.loads(run({}, "--json", "--base", "main", ".", *server).stdout)
    assert verdicts(found) == {"apps/both.yaml: HelmRelease/till": "clean"}
    assert changed_lines(found) == ['removed  text: "till"', 'added  text: "new"']
    assert state_of(work) == before


def test_with_no_change_nothing_is_checked(run):
    done = run({"README.md": "New.", "infra/prod.yaml": "text: old\n"}, "--base", "HEAD")
    assert done.exit_code == 0 and "No release has changed since HEAD." in done.stdout


def test_a_named_file_counts_for_a_folder_and_for_a_file(run, report):
    assert list(verdicts(report({"infra/prod.yaml": "text: new\n"}, "--base", "main", "."))) == [
        "infra: helm_release.depot"
    ]
    for arguments in ["infra/main.tf"], ["--chart", "charts/note", "infra/prod.yaml"]:
        assert '-  text: "old"\n+  text: "new"' in run({}, "--base", "main", *arguments).stdout


def test_a_change_to_a_chart_is_an_upgrade_of_each_of_its_releases(report, work):
    commit(work, {"charts/note/templates/service.yaml": SERVICE % "None"})
    commit(work, {"charts/note/templates/service.yaml": SERVICE % "10.0.0.9"})
    found = report({}, "--base", "HEAD~1", ".")
    assert list(verdicts(found).values()) == ["error"] * 3
    assert {each["rule"] for each in found["findings"] if each["severity"] == "error"} == {"immutable-field"}


def test_a_moved_release_is_no_change_a_new_one_an_install_and_a_removed_one_is_named(report, work):
    git(work, "mv", "infra", "moved")
    found = report(
        {"apps/both.yaml": helm_release("till"), "apps/new.yaml": helm_release("new")}, "--base", "main", "."
    )
    assert verdicts(found) == {
        "apps/both.yaml: HelmRelease/door": "unchecked",
        "apps/new.yaml: HelmRelease/new": "clean",
    }
    assert "defaults" in found["releases"][1]["compared"]


def test_an_overlays_patch_changes_only_its_own_release(report, work):
    patch = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: till, namespace: shop}\n"
    overlay = "resources: [../apps]\npatches: [{path: patch.yaml}]\n"
    files = {"apps/kustomization.yaml": "resources: [both.yaml]\n"}
    for name in "prod", "dev":
        files |= {f"{name}/kustomization.yaml": overlay, f"{name}/patch.yaml": patch + "spec: {values: {text: a}}\n"}
    commit(work, files)
    found = report({"prod/patch.yaml": patch + "spec: {values: {text: b}}\n"}, "--base", "main", ".")
    assert verdicts(found) == {"prod: HelmRelease/till": "clean"}
    assert changed_lines(found) == ['removed  text: "a"', 'added  text: "b"']


def test_a_new_policy_has_every_release_that_it_bears_on_checked(report):
    quota = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop, labels: {team: a}}\n"
    assert len(report({"shop.yaml": quota}, "--base", "main", ".")["releases"]) == 2


@pytest.mark.parametrize("revision", ["nowhere", "--output=x"])
def test_an_unknown_revision_is_an_error(run, revision):
    done = run({}, f"--base={revision}", ".")
    assert done.exit_code == 1 and f"no revision {revision!r}" in done.stdout


def test_of_the_flux_kustomizations_in_one_file_only_those_that_a_change_touches_are_read(report, work):
    sync = (
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: %s}\n"
        "spec: {path: ./%s, sourceRef: {kind: GitRepository, name: flux-system}}\n"
    )
    shared = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s, namespace: shop}\ndata: {values.yaml: '{}'}\n---\n"
    reading = "  valuesFrom: [{kind: ConfigMap, name: shared}]\n"
    files = {"cluster/sync.yaml": "---\n".join(sync % (name, name) for name in ("bell", "lamp", "mat"))}
    files |= {"bell/all.yaml": shared % "shared" + helm_release("bell"), "mat/all.yaml": helm_release("mat")}
    commit(work, files | {"lamp/all.yaml": helm_release("lamp", reading)})

    found = report({"mat/all.yaml": helm_release("mat").replace("text: mat", "text: rug")}, "--base", "main", ".")
    assert verdicts(found) == {"cluster/sync.yaml: HelmRelease/mat": "clean"}
    assert found["releases"][0]["setup"]["files"] == ["cluster/sync.yaml", "mat/all.yaml"]

    # A release that has lost what it refers to is touched only at the base.
    found = report(files | {"bell/all.yaml": shared % "renamed" + helm_release("bell")}, "--base", "main", ".")
    assert verdicts(found) == {"cluster/sync.yaml: HelmRelease/lamp": "unchecked"}
    assert not any("no longer" in each["message"] for each in found["findings"])
