"""A closed network. Names under .test resolve only through the recording stand-in for DNS."""

import socket

import pytest

from playground.charts.access import Access, Credential
from playground.charts.archive import pack
from playground.common.errors import Unavailable
from tests.support.repositories import Reply, chart_files


@pytest.fixture
def looked_up(monkeypatch):
    """The names that were resolved. Every one of them leads to loopback."""
    names, real = [], socket.getaddrinfo

    def lookup(host, *arguments, **options):
        names.append(host)
        return real("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", lookup)
    return names


@pytest.mark.parametrize("own_machine", [True, False])
@pytest.mark.parametrize("typed", ["http://{}/demo", "http://{}/a.tgz", "oci://{}/demo", "git+http://{}/repo"])
def test_offline_an_unlisted_host_is_not_even_looked_up(resolve, chart_repository, looked_up, typed, own_machine):
    with pytest.raises(Unavailable, match="PLAYGROUND_OFFLINE is set"):
        resolve(typed.format(f"charts.test:{chart_repository.port}"), private_addresses=own_machine)
    assert (looked_up, chart_repository.requests) == ([], [])


def test_offline_holds_on_redirects_and_through_a_proxy(
    resolve, chart_repository, other_chart_repository, looked_up, monkeypatch
):
    monkeypatch.setenv("http_proxy", other_chart_repository.origin)
    elsewhere = f"http://charts.test:{other_chart_repository.port}/a.tgz"
    chart_repository.routes["/a.tgz"] = Reply(status=302, headers={"Location": elsewhere})
    with pytest.raises(Unavailable, match="PLAYGROUND_OFFLINE is set"):
        resolve(f"{chart_repository.origin}/a.tgz", private_addresses=True)
    assert other_chart_repository.requests == []


def test_offline_a_listed_host_and_loopback_are_reached(resolve, chart_repository, looked_up):
    reference = chart_repository.add(chart_files())
    assert resolve(reference, private_addresses=True, allowed_hosts=frozenset()).name == "demo"
    assert resolve(reference.replace("127.0.0.1", "charts.test"), allowed_hosts=frozenset({"charts.test"})).name


@pytest.mark.parametrize(("text", "offline"), [("1", True), ("True", True), ("ture", True), ("0", False), ("", False)])
def test_only_a_no_opens_the_network(text, offline):
    assert Access.from_environment(environment={"PLAYGROUND_OFFLINE": text}).offline is offline


def test_a_mirror_answers_for_its_origin_and_gets_no_password(resolve, chart_repository, looked_up):
    chart_repository.add(chart_files())
    chart = resolve(
        "https://charts.test/stable/demo",
        mirrors=(("https://charts.test", "http://127.0.0.1:1"), ("https://charts.test/stable", chart_repository.url)),
        credentials=(Credential("https://charts.test", "me", "hunter2"),),
        signed_in=True,
    )
    assert chart.reference == "https://charts.test/stable/demo"
    assert "charts.test" not in looked_up
    assert [request.headers["Authorization"] for request in chart_repository.requests] == [None, None]


def test_a_mirror_stands_for_whole_steps_of_a_path_only(resolve, chart_repository, looked_up):
    chart_repository.routes["/a.tgz"] = pack(chart_files())
    with pytest.raises(Unavailable, match="PLAYGROUND_OFFLINE is set"):
        resolve("https://charts.test.test/a.tgz", mirrors=(("https://charts.test", chart_repository.origin),))


def test_mirrors_are_read_from_the_environment():
    access = Access.from_environment(environment={"PLAYGROUND_MIRRORS": "https://a.test/=http://b.test/a/"})
    assert access.mirrored("https://a.test/index.yaml") == "http://b.test/a/index.yaml"
    with pytest.raises(Unavailable, match="PLAYGROUND_MIRRORS must read"):
        Access.from_environment(environment={"PLAYGROUND_MIRRORS": "a.test"})
