"""Bases, components and files that a kustomization names by address, served by real git on loopback."""

import json
from dataclasses import replace

import msgspec
import pytest

from playground.charts.access import Credential
from playground.evaluate import Services
from playground.inputs import read_release, with_remote_bases
from playground.inputs.kustomize.addresses import Address
from playground.inputs.kustomize.repository import repository_of
from playground.request import CheckRequest
from playground.sharing.freezing import Wish, freeze
from playground.tools import kustomize
from tests.support.engine import Engine, faults, on_sample, spots
from tests.support.kustomizations import helm_release, places, really_built, written_to
from tests.support.pastes import request_of
from tests.support.repros import REFUSED_LABEL, leaked, shop

COMPONENT = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"


def publish(repository, files, tag=None):
    return repository.commit({"": {name: text.encode() for name, text in files.items()}}, tag)


def base(values="replicaCount: 2", folder="base"):
    return {
        f"{folder}/kustomization.yaml": "resources: [release.yaml]\n",
        f"{folder}/release.yaml": helm_release(values),
    }


def over(url, rest=""):
    return {"kustomization.yaml": f"resources:\n  - {url}\n{rest}"}


def with_sample(files):
    return replace(on_sample(""), inputs=request_of(files).inputs)


@pytest.fixture
def charts(make_chart_source):
    return make_chart_source()


@pytest.fixture
def server(charts, clusters):
    return Engine(Services(charts, clusters))


@pytest.fixture
def read(charts):
    return lambda files: read_release(with_remote_bases(request_of(files), charts))


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("https://git.example/a/b/c//d/e?ref=v1", ("https://git.example/a/b/c", "d/e", "v1")),
        ("github.com/a/b/c/d?version=v1", ("https://github.com/a/b", "c/d", "v1")),
        ("github.com:a/b?version=v1&ref=x/y&timeout=9", ("https://github.com/a/b", "", "x/y")),
        ("git::https://git.example/a/b/c.git/d", ("https://git.example/a/b/c.git", "d", "")),
        ("https://me@git.example/a/b/_git/c/d", ("https://git.example/a/b/_git/c", "d", "")),
        ("https://me:pa/ss@git.example:8443/a/b@c", ("https://git.example:8443/a/b@c", "", "")),
        ("git@git.example:a/b.git//c", ("https://git.example/a/b.git", "c", "")),
        ("ssh://git@git.example:22/a/b/c", ("https://git.example/a/b", "c", "")),
        ("https://git.example/a/b//c/../../d", None),
        ("https://git.example/a", None),
        ("gitlab.com/a/b?ref=v1", None),
        ("file:///a/b", None),
    ],
)
def test_an_address_is_read_as_kustomize_reads_it(written, expected):
    found = Address.of(written).in_git
    assert (found and (found.url, found.path, found.version)) == expected


def test_our_build_equals_that_of_kustomize_with_its_own_git(git_repository, charts, tmp_path):
    url, origin = git_repository.url, git_repository.origin
    git_repository.routes["/files/extra.yaml"] = helm_release("a: 1", "extra").encode()
    git_repository.routes["/files/values"] = b"fromFile: true\n"
    publish(git_repository, base("replicaCount: 2\nkept: old", "common"), "v1")
    patch = helm_release("replicaCount: 3", spec="valuesFrom: [{kind: ConfigMap, name: more}]")
    commit = publish(
        git_repository,
        base("kept: new", "common")
        | {"apps/kustomization.yaml": f"resources: ['{url}.git/common?ref=v1']\ncomponents: [../large]\n"}
        | {"large/kustomization.yaml": COMPONENT + "patches: [{path: patch.yaml}]\n", "large/patch.yaml": patch}
        | {"shop/kustomization.yaml": COMPONENT + "namespace: shop\n"},
    )
    generator = f"configMapGenerator:\n  - name: more\n    files: ['values.yaml={origin}/files/values']\n"
    rest = f"  - {origin}/files/extra.yaml\ncomponents: ['{url}/shop?version=main']\n{generator}"
    files = over(f"{url}//apps?ref={commit}", rest + "generatorOptions: {disableNameSuffixHash: true}\n")
    request = with_remote_bases(request_of(files), charts)
    [unit] = repository_of(request).units
    ours = [kustomize.without_notes(each.printed.data) for each in unit.build.objects]
    assert len(ours) == 3 and ours == really_built(written_to(tmp_path / "own", files))
    release, name = read_release(request), "remote:" + url.removeprefix("http://")
    assert not release.gaps and places(release) == {
        ("fromFile",): f"remote:{git_repository.host}/files/values:1",
        ("kept",): f"{name}@v1/common/release.yaml:8",
        ("replicaCount",): f"{name}@{commit}/large/patch.yaml:7",
    }


def test_a_finding_points_into_a_remote_base_and_only_the_users_files_are_fixed(git_repository, server):
    publish(git_repository, base("replicaCont: 2\nreplicaCount: '3'\nimage:\n"))
    files = over(f"{git_repository.url}//base", "patches: [{path: patch.yaml}]\n")
    found = faults(server.check(with_sample(files | {"patch.yaml": helm_release("podLabels: {a: true}")})))
    assert any(spot.endswith("/base/release.yaml:7") for each in found for spot in spots(each))
    assert {edit.file for each in found for fix in each.fixes for edit in fix.edits} == {"patch.yaml"}


def test_a_value_of_a_remote_base_is_mended_by_the_overlay(git_repository, server):
    publish(git_repository, base("podLabels: {a: true}"))
    files = over(f"{git_repository.url}//base", "patches: [{path: patch.yaml}]\n")
    request = with_sample(files | {"patch.yaml": helm_release("replicaCount: 3")})
    [finding] = faults(server.check(request))
    assert server.check(server.applied(request, finding.fixes[0])).verdict == "clean"


@pytest.mark.parametrize(
    ("address", "access", "words"),
    [
        ("//base?ref=v9", {}, "no branch or tag 'v9'"),
        ("//absent", {}, "no folder with a kustomization"),
        ("//base", {"allowed_hosts": frozenset()}, "PLAYGROUND_ALLOWED_CHART_HOSTS"),
    ],
)
def test_a_remote_base_that_cannot_be_fetched_leaves_the_check_unchecked(
    git_repository, make_chart_source, clusters, address, access, words
):
    publish(git_repository, base())
    server = Engine(Services(make_chart_source(**access), clusters))
    report = server.check(with_sample(over(git_repository.url + address)))
    assert report.verdict == "unchecked" and any(words in each.message for each in report.findings)
    assert bool(git_repository.requests) == (not access)


@pytest.mark.parametrize("named", ["../../own.yaml", "../beside.yaml", "link.yaml", "/own.yaml"])
def test_no_path_or_link_leads_out_of_a_remote_base(git_repository, read, tmp_path, named):
    outside = helm_release("leaked: true", "outside")
    (git_repository.folder / "base").mkdir()
    (git_repository.folder / "base/link.yaml").symlink_to(written_to(tmp_path, {"own.yaml": outside}) / "own.yaml")
    own = {"base/kustomization.yaml": f"resources: [release.yaml, {named}]\n", "beside.yaml": outside}
    publish(git_repository, base() | own)
    release = read(over(f"{git_repository.url}//base"))
    assert release.resources == ("HelmRelease/app",) and [gap.file for gap in release.gaps] == [None]
    assert named in release.gaps[0].message


def test_a_cycle_is_refused_and_a_chain_ends_at_the_limit(git_repository, read, monkeypatch):
    url = git_repository.url
    links = {f"{at}/kustomization.yaml": f"resources: ['{url}//{(at + 1) % 3}']\n" for at in range(3)}
    publish(git_repository, links | base())
    assert "cycle detected" in read(over(f"{url}//0", f"  - {url}//base\n")).problems[0].tool_message
    monkeypatch.setenv("PLAYGROUND_MAX_REMOTE_BASES", "2")
    assert "PLAYGROUND_MAX_REMOTE_BASES" in read(over(f"{url}//0")).refusal.message


@pytest.mark.parametrize("rest", ["", "    broken: [\n"])
def test_credentials_in_an_address_are_neither_sent_nor_shown(git_repository, server, rest):
    publish(git_repository, base())
    url = git_repository.url.replace("://", "://me:walnut@")
    request = with_sample(over(f"{url}//base", f"  - {url}/absent.yaml?token=giraffe\n{rest}"))
    report, link = server.check(request), freeze(Wish(request), server.services).frozen
    assert report.findings and not leaked(["walnut", "giraffe"], msgspec.json.encode([report, link]))
    assert not any(each.headers["Authorization"] for each in git_repository.requests)


def test_each_side_of_an_upgrade_has_its_own_revision(git_repository, server):
    for count in (2, 3):
        publish(git_repository, base(f"replicaCount: {count}"), f"v{count}")
    old, new = (with_sample(over(f"{git_repository.url}//base?ref=v{count}")) for count in (2, 3))
    report = server.check(replace(new, upgrade_from_values=old.inputs))
    lines = [line.text.strip() for each in report.diff for hunk in each.hunks for line in hunk.lines if line.changed]
    assert (report.verdict, lines) == ("clean", ["replicas: 2", "replicas: 3"])


def test_a_link_holds_its_remote_base_masked_and_needs_no_fetch(git_repository, chart_repository, server):
    secret = "secretGenerator: [{name: own, literals: [word=walnut]}]\nresources: [release.yaml]\n"
    files = base(f"{REFUSED_LABEL}\ngreeting: zorblax", "acmecorp") | {"acmecorp/kustomization.yaml": secret}
    commit, chart = publish(git_repository, files), chart_repository.add(shop())
    request = request_of(over(f"{git_repository.url}//acmecorp?ref={commit}"), chart=chart)
    link = freeze(Wish(request), server.services).frozen
    assert link.same_findings and not leaked(["walnut", "zorblax", "acmecorp"], msgspec.json.encode(link))
    git_repository.requests.clear()
    again = server.check(replace(msgspec.convert(link.request, CheckRequest), chart=chart))
    assert ([each.rule for each in faults(again)], git_repository.requests) == (["wrong-type"], [])


def test_a_private_remote_base_is_neither_published_nor_served_to_a_stranger(
    git_repository, chart_repository, make_chart_source, clusters
):
    publish(git_repository, base(f"{REFUSED_LABEL}\ngreeting: meadow\nharbour: ${{LANTERN}}"))
    git_repository.require_password("me", "walnut")
    access = {"credentials": (Credential(git_repository.url, "me", "walnut"),)}
    request = request_of(over(f"{git_repository.url}//base"), chart=chart_repository.add(shop()))
    draft = freeze(Wish(request, publish_chart=True), Services(make_chart_source(signed_in=True, **access), clusters))
    assert (draft.frozen.verdict, draft.frozen.report["findings"][0]["rule"]) == ("error", "wrong-type")
    assert not leaked(["meadow", "harbour", "LANTERN", "walnut", "release.yaml"], msgspec.json.encode(draft.frozen))
    stranger = Engine(Services(make_chart_source(**access), clusters)).check(request)
    assert stranger.verdict == "unchecked" and "HTTP 401" in json.dumps(msgspec.to_builtins(stranger))
