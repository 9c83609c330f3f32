"""A GitRepository's `ref`, from the paste to the commit."""

import pytest

from playground.common.errors import BadRequest
from tests.support.kustomizations import helm_release
from tests.support.pastes import read
from tests.support.repositories import chart_files


def test_each_kind_of_ref_finds_the_commit_that_flux_would(make_chart_source, git_repository):
    def version_at(ref):
        source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: own}\n"
        source += f"spec:\n  url: {git_repository.url}\n  ref: {ref}\n"
        release = helm_release(spec="chart: {spec: {chart: ./app, sourceRef: {kind: GitRepository, name: own}}}\n")
        return make_chart_source().resolve(read(f"{release}---\n{source}").chart).version

    for version, tag in (("1.2.0", "v1.2.0"), ("1.2.5", "v1.2.5"), ("1.3.0", "app-1.2.9"), ("2.0.0", "1.2")):
        commit = git_repository.commit({"app": chart_files("app", version)}, tag=tag)
    git_repository.git("update-ref", "refs/pull/7/head", "v1.2.0^{}")
    with pytest.raises(BadRequest, match="no branch or tag 'master'"):
        version_at("{}")
    git_repository.git("branch", "master", "app-1.2.9")
    refs = {
        "{}": "1.3.0",
        "{branch: main}": "2.0.0",
        "{semver: '1.2', branch: main}": "1.2.5",
        "{semver: '1.2', tag: v1.2.0}": "1.2.0",
        "{name: refs/pull/7/head, tag: v1.2.5}": "1.2.0",
        f"{{commit: '{commit}', name: refs/pull/7/head}}": "2.0.0",
    }
    assert {ref: version_at(ref) for ref in refs} == refs
