from dataclasses import replace

import pytest

from tests.support.folders import NOTE, PUBLIC, blamed, commit, helm_release, verdicts
from tests.web.samples import CHART


def test_a_new_revision_of_a_remote_base_is_an_upgrade_with_the_files_that_it_reads(
    run, report, work, git_repository, engine, make_chart_source, monkeypatch
):
    monkeypatch.setattr(engine, "services", replace(engine.services, charts=make_chart_source(local_paths=True)))
    for tag, values in ("v1", ""), ("v2", PUBLIC):
        release = helm_release("shop", values + "  valuesFrom: [{kind: ConfigMap, name: own}]\n")
        git_repository.commit({"": {"kustomization.yaml": b"resources: [it.yaml]\n", "it.yaml": release.encode()}}, tag)
    generator = "configMapGenerator: [{name: own, files: [values.yaml], options: {disableNameSuffixHash: true}}]\n"
    overlay = f"resources: ['{git_repository.url}?ref=v1']\n{generator}"
    commit(work, NOTE | {"shop/kustomization.yaml": overlay, "shop/values.yaml": "labels: {team: a}\n"})
    assert report({}, "shop/kustomization.yaml", "--chart", "./charts/note")["verdict"] == "clean"
    done = run({"shop/kustomization.yaml": overlay.replace("=v1", "=v2")}, "--base", "HEAD", "--format", "github", ".")
    assert done.exit_code == 1 and "title=wrong-type" in done.stdout and "file=remote" not in done.stdout


@pytest.mark.parametrize("is_remote", [False, True])
def test_a_remote_base_is_found_with_the_source_that_the_folder_has_for_it(
    report, request, git_repository, chart_repository, engine, make_chart_source, monkeypatch, is_remote
):
    monkeypatch.setattr(engine, "services", replace(engine.services, charts=make_chart_source()))
    chart_repository.add(CHART)
    release = helm_release("shop", PUBLIC, "note", "{kind: HelmRepository, name: own}")
    other = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n"
    listing = b"resources: [it.yaml]\n"
    folders = {"shop": release, "plain": other}
    git_repository.commit({at: {"kustomization.yaml": listing, "it.yaml": it.encode()} for at, it in folders.items()})
    source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\nmetadata: {name: own}\n"
    files = {f"{at}/kustomization.yaml": f"resources: ['{git_repository.url}//{at}']\n" for at in (*folders, "gone")}
    files["sources/own.yaml"] = source + f"spec: {{url: '{chart_repository.url}'}}\n"
    found = report(files, ".", *(["--server", request.getfixturevalue("stack").url] if is_remote else []))
    assert verdicts(found) == {"gone: Kustomization/gone": "unchecked", "shop: HelmRelease/shop": "error"}
    assert f"remote:{git_repository.url.removeprefix('http://')}/shop/it.yaml:11" in blamed(found)
