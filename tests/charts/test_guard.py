"""Only the first server is allowed. The second, also on loopback, must never hear from us."""

import socket
import ssl

import pytest

from playground.charts import addresses, connection
from playground.charts.access import Access
from playground.charts.archive import pack
from playground.common.errors import BadRequest, Unavailable
from tests.charts.certificates import self_signed
from tests.support.repositories import ChartRepository, Reply, chart_files

REFUSED = "not at a public address.*PLAYGROUND_ALLOWED_CHART_HOSTS"
NOT_PUBLIC = """
    0.0.0.0 10.0.0.1 100.64.0.1 127.0.0.1 168.63.129.16 169.254.169.254 172.16.0.1 192.0.0.8 192.168.0.1 198.18.0.1
    224.0.0.1 255.255.255.255 :: ::1 ::7f00:1 ::ffff:10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2001::1 2001:db8::1
    2002:7f00:1:: fc00::1 fe80::1%eth0 fec0::1 ff0e::1
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_an_address_of_special_use_is_not_public(address):
    assert not addresses.is_public(address)


@pytest.mark.parametrize("address", ["93.184.215.14", "2606:50c0:8000::153", "::ffff:8.8.8.8", "64:ff9b::808:808"])
def test_an_ordinary_address_is_public(address):
    assert addresses.is_public(address)


@pytest.fixture
def refuses(resolve, chart_repository, other_chart_repository):
    def refuses(reference):
        with pytest.raises(BadRequest, match=REFUSED):
            resolve(reference, allowed_hosts=frozenset({chart_repository.host}), offline=False)
        assert other_chart_repository.requests == []

    return refuses


@pytest.fixture
def fake_dns(monkeypatch):
    """Gives charts.test the addresses put in the list, each of them only once."""
    answers, real = [], socket.getaddrinfo

    def lookup(host, port, *arguments, **options):
        hosts = answers.pop() if host == "charts.test" else [host]
        return [answer for host in hosts for answer in real(host, port, *arguments, **options)]

    monkeypatch.setattr(socket, "getaddrinfo", lookup)
    return answers


@pytest.mark.parametrize(
    "typed",
    [
        *(f"http://{host}:{{}}/demo" for host in ("127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]")),
        *("http://127.0.0.1:{}/a.tgz", "oci://127.0.0.1:{}/demo", "git+http://127.0.0.1:{}/repo"),
    ],
)
def test_a_reference_cannot_reach_a_private_address(refuses, other_chart_repository, typed):
    refuses(typed.format(other_chart_repository.port))


@pytest.mark.parametrize("typed", ["{}/a.tgz", "git+{}/repo"])
def test_the_guard_holds_on_redirects(refuses, chart_repository, other_chart_repository, typed):
    redirect = Reply(status=302, headers={"Location": other_chart_repository.url})
    chart_repository.routes |= {"/a.tgz": redirect, "/repo/info/refs": redirect}
    refuses(typed.format(chart_repository.origin))


@pytest.mark.parametrize("link", ["http://{}/a.tgz", "//{}/a.tgz", "oci://{}/demo:1.0.0"])
def test_the_guard_holds_on_index_entries(refuses, chart_repository, other_chart_repository, link):
    refuses(chart_repository.add(chart_files(), urls=[link.format(other_chart_repository.host)]))


def test_the_guard_holds_on_token_realms(refuses, chart_repository, other_chart_repository):
    challenge = {"WWW-Authenticate": f'Bearer realm="{other_chart_repository.url}"'}
    chart_repository.routes["/v2/demo/tags/list"] = Reply(status=401, headers=challenge)
    refuses(f"oci://{chart_repository.host}/demo")


def test_the_guard_holds_on_dependencies(refuses, make_chart_source, other_chart_repository):
    chart = chart_files(dependencies=[{"name": "db", "repository": other_chart_repository.url}])
    refuses(make_chart_source().upload(pack(chart)))


def test_the_guard_holds_on_what_the_command_line_has_cached(refuses, resolve, other_chart_repository):
    reference = other_chart_repository.add(chart_files())
    assert resolve(reference, private_addresses=True, allowed_hosts=frozenset()).name == "demo"
    other_chart_repository.requests.clear()
    refuses(reference)


def test_an_index_cannot_point_at_the_disk(resolve, chart_repository, tmp_path):
    (tmp_path / "a.tgz").write_bytes(pack(chart_files()))
    with pytest.raises(BadRequest, match="must start with https"):
        resolve(chart_repository.add(chart_files(), urls=[f"file://{tmp_path}/a.tgz"]))


def test_the_connection_goes_to_the_address_that_was_vetted(resolve, chart_repository, fake_dns):
    chart_repository.routes["/a.tgz"] = pack(chart_files())
    fake_dns.append(["127.0.0.1"])
    resolve(f"http://charts.test:{chart_repository.port}/a.tgz", allowed_hosts=frozenset({"charts.test"}))
    assert chart_repository.requests[0].headers["Host"] == f"charts.test:{chart_repository.port}"


def test_one_private_answer_among_public_ones_refuses_the_host(refuses, other_chart_repository, fake_dns, monkeypatch):
    monkeypatch.setattr(addresses, "is_public", lambda address: address == "127.0.0.1")
    fake_dns.append(["127.0.0.1", "::ffff:127.0.0.1"])
    refuses(f"http://charts.test:{other_chart_repository.port}/a.tgz")


def test_a_certificate_is_checked_against_the_name(resolve, tmp_path, fake_dns, monkeypatch, request):
    self_signed(tmp_path, "charts.test")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    connection._tls_context.cache_clear()
    request.addfinalizer(connection._tls_context.cache_clear)
    fake_dns += [["127.0.0.1"]] * 2
    with ChartRepository(tls) as repository:
        by_address = repository.add(chart_files())
        by_name = by_address.replace("127.0.0.1", "charts.test")
        assert resolve(by_name, allowed_hosts=frozenset({"charts.test"})).name == "demo"
        with pytest.raises(Unavailable, match="certificate verify failed"):
            resolve(by_address)


@pytest.mark.parametrize("own_machine", [True, False])
def test_only_the_command_line_uses_a_proxy(
    resolve, chart_repository, other_chart_repository, fake_dns, monkeypatch, own_machine
):
    proxy = other_chart_repository
    monkeypatch.setenv("http_proxy", proxy.origin)
    monkeypatch.setenv("no_proxy", "elsewhere.test")
    chart_repository.routes["/a.tgz"] = proxy.routes["/a.tgz"] = pack(chart_files())
    fake_dns.append(["127.0.0.1"])
    url = f"http://charts.test:{chart_repository.port}/a.tgz"
    resolve(url, private_addresses=own_machine, allowed_hosts=frozenset({"charts.test"}))
    assert (len(proxy.requests), len(chart_repository.requests)) == ((1, 0) if own_machine else (0, 1))


def test_a_server_trusts_only_the_hosts_listed():
    access = Access.from_environment(environment={"PLAYGROUND_ALLOWED_CHART_HOSTS": "Charts.Corp, [::1]:5000"})
    asked = [("charts.corp", 443), ("::1", 5000), ("::1", 80), ("evil.charts.corp", 443)]
    assert [access.trusts(*host) for host in asked] == [True, True, False, False]
    assert not (access.local_paths or access.signed_in)
