import pytest

from playground.charts.access import Access, Credential
from playground.charts.archive import pack
from playground.charts.reference import ChartReference
from playground.common.errors import BadRequest, Unavailable
from tests.support.repositories import Reply, chart_files


@pytest.fixture
def private(chart_repository):
    chart_repository.require_password("reader", "hunter2")
    chart_repository.add(chart_files())
    return chart_repository


@pytest.fixture
def credentials(private):
    return (Credential(private.url, "reader", "hunter2"),)


def test_a_private_chart_is_served_only_to_who_is_signed_in_from_caches_too(make_chart_source, private, credentials):
    reference = ChartReference(f"{private.url}/demo")
    member, visitor = (make_chart_source(credentials=credentials, signed_in=state) for state in (True, False))
    assert member.resolve(reference).private
    assert member.versions(reference) == ["1.0.0"]
    for ask in visitor.resolve, visitor.versions:
        with pytest.raises(BadRequest, match=r"HTTP 401.*signed in"):
            ask(reference)


def test_naming_its_digest_does_not_get_a_private_chart(resolve, private, credentials, other_chart_repository):
    resolve(f"{private.url}/demo", credentials=credentials, signed_in=True)
    lure = other_chart_repository.add(chart_files(), urls=["missing.tgz"], digest=private.entries["demo"][0]["digest"])
    with pytest.raises(BadRequest, match="HTTP 404"):
        resolve(lure, credentials=credentials)


def test_a_private_dependency_is_not_served_to_a_visitor(resolve, make_chart_source, private, credentials):
    upload = make_chart_source().upload(
        pack(chart_files("app", dependencies=[{"name": "demo", "repository": private.url}]))
    )
    assert "charts/demo/Chart.yaml" in resolve(upload, credentials=credentials, signed_in=True).files
    with pytest.raises(BadRequest, match="HTTP 401"):
        resolve(upload, credentials=credentials)


@pytest.mark.parametrize("by_redirect", [True, False])
def test_credentials_go_to_no_other_host(resolve, private, credentials, other_chart_repository, by_redirect):
    other_chart_repository.add(chart_files())
    elsewhere = f"{other_chart_repository.url}/demo-1.0.0.tgz"
    private.routes["/moved"] = Reply(status=307, headers={"Location": elsewhere})
    reference = private.add(chart_files(), urls=["/moved" if by_redirect else elsewhere])
    assert resolve(reference, credentials=credentials, signed_in=True).private
    assert [request.headers["Authorization"] for request in other_chart_repository.requests] == [None]


def test_a_redirect_from_elsewhere_earns_no_credentials(resolve, private, credentials, other_chart_repository):
    other_chart_repository.routes["/a.tgz"] = Reply(status=302, headers={"Location": f"{private.url}/demo-1.0.0.tgz"})
    with pytest.raises(BadRequest, match="HTTP 401"):
        resolve(f"{other_chart_repository.origin}/a.tgz", credentials=credentials, signed_in=True)


@pytest.mark.parametrize(
    ("url", "covered"),
    [
        ("https://REPO.example:443/team/a.tgz", True),
        ("https://repo.example/team.git", True),
        ("https://repo.example/teams", False),
        ("https://repo.example/team/%2e%2e/other", False),
        ("http://repo.example/team", False),
        ("https://repo.example.evil.test/team", False),
    ],
)
def test_a_credential_covers_only_what_is_below_its_url(url, covered):
    assert Credential("https://repo.example/team/", "u", "p").covers(url) is covered


def test_credentials_are_read_from_the_environment():
    text = "https://me:p%20w@d@repo.example/team\noci://robot:token@r.example"
    access = Access.from_environment(environment={"PLAYGROUND_CHART_CREDENTIALS": text})
    assert access.credentials == (
        Credential("https://repo.example/team", "me", "p w@d"),
        Credential("https://r.example", "robot", "token"),
    )
    assert "token" not in repr(access)


def test_a_malformed_credential_is_reported_without_being_quoted():
    with pytest.raises(Unavailable, match="PLAYGROUND_CHART_CREDENTIALS") as caught:
        Access.from_environment(environment={"PLAYGROUND_CHART_CREDENTIALS": "hunter2"})
    assert "hunter2" not in str(caught.value)
