import pytest

from playground.charts.access import Credential
from playground.charts.reference import ChartReference
from playground.common.errors import BadRequest, LimitExceeded, Unavailable
from tests.support.repositories import Reply, chart_files


@pytest.fixture
def first_commit(git_repository):
    commit = git_repository.commit({"charts/app": chart_files("app", "1.0.0")}, tag="app-1.0.0")
    git_repository.git("branch", "release/one")
    git_repository.commit({"charts/app": chart_files("app", "2.0.0")}, tag="app-2.0.0")
    return commit


@pytest.mark.parametrize(
    ("typed", "wanted", "version"),
    [
        ("git+{}//charts/app", "", "2.0.0"),
        ("git+{}//charts/app?ref=app-1.0.0", "", "1.0.0"),
        ("git+{}//charts/app", "release/one", "1.0.0"),
        ("git+{}//charts/app?ref=main", "1.x", "1.0.0"),
        ("{}.git", "", "2.0.0"),
        ("{}/tree/release/one/charts/app", "", "1.0.0"),
        ("{}/-/blob/main/charts/app/Chart.yaml", "", "2.0.0"),
    ],
)
def test_a_revision_gives_its_chart_and_a_reference_back(resolve, git_repository, first_commit, typed, wanted, version):
    chart = resolve(typed.format(git_repository.url), wanted)
    assert (chart.files, chart.private) == (chart_files("app", version), False)
    asked = len(git_repository.requests)
    assert resolve(chart.reference, chart.version) is chart
    assert len(git_repository.requests) == asked


@pytest.mark.parametrize("protocol_2", [True, False])
def test_a_commit_that_no_branch_or_tag_names_is_fetched(resolve, git_repository, protocol_2):
    git_repository.protocol_2 = protocol_2
    old = git_repository.commit({".": chart_files("app", "1.0.0")})
    git_repository.commit({".": chart_files("app", "2.0.0")})
    assert resolve(".", old, f"git+{git_repository.url}").version == "1.0.0"


def test_a_branch_is_followed_when_it_moves(resolve, git_repository, first_commit, pass_time):
    resolve(f"git+{git_repository.url}//charts/app")
    git_repository.commit({"charts/app": chart_files("app", "3.0.0")})
    pass_time(61)
    assert resolve(f"git+{git_repository.url}//charts/app").version == "3.0.0"


def test_versions_are_the_charts_tags(make_chart_source, git_repository, first_commit):
    assert make_chart_source().versions(ChartReference(f"git+{git_repository.url}//charts/app")) == ["2.0.0", "1.0.0"]


@pytest.mark.parametrize(
    ("suffix", "cause"),
    [
        ("//charts/app?ref=mian", "no branch or tag 'mian'"),
        ("//chart/app", r"no Chart.yaml in chart/app.*Did you mean git\+.*//charts/app\?"),
        ("?ref=" + "1" * 40, "no such commit"),
        ("-gone", "HTTP 404"),
    ],
)
def test_what_is_missing_is_named(resolve, git_repository, first_commit, suffix, cause):
    with pytest.raises(BadRequest, match=cause):
        resolve(f"git+{git_repository.url}{suffix}")


def test_dependencies_links_and_helmignore_work_as_in_a_checkout(resolve, git_repository, chart_repository):
    chart_repository.add(chart_files("db"))
    needs = [{"name": "common", "repository": "file://../common"}, {"name": "db", "repository": chart_repository.url}]
    app = chart_files("app", files={".helmignore": "*.md", "README.md": ""}, dependencies=needs)
    (git_repository.folder / "app").mkdir()
    (git_repository.folder / "app/shared").symlink_to("../common/templates")
    git_repository.commit({"app": app, "common": chart_files("common")})
    files = resolve(f"git+{git_repository.url}//app").files
    assert {"charts/common/Chart.yaml", "charts/db/Chart.yaml", "shared/configmap.yaml"} <= set(files)
    assert "README.md" not in files


@pytest.mark.parametrize("target", ["{}/canary", "../canary", "link"])
def test_a_link_never_leads_to_the_disk(resolve, git_repository, tmp_path, target):
    (tmp_path / "canary").write_text("secret")
    (git_repository.folder / "link").symlink_to(target.format(tmp_path))
    git_repository.commit({".": chart_files()})
    with pytest.raises(BadRequest, match="link: it is a broken link"):
        resolve(f"git+{git_repository.url}")


def test_a_dependency_never_leads_to_the_disk(resolve, git_repository):
    on_disk = git_repository.folder / "common"
    app = chart_files(dependencies=[{"name": "common", "repository": f"file://{on_disk}"}])
    git_repository.commit({"app": app, "common": chart_files("common")})
    with pytest.raises(BadRequest, match="dependency 'common' could not be added"):
        resolve(f"git+{git_repository.url}//app")


def test_a_pack_is_measured_after_decompression(resolve, git_repository, monkeypatch):
    monkeypatch.setenv("PLAYGROUND_MAX_GIT_BYTES", "100000")
    git_repository.commit({"app": chart_files(), "other": {"zeros": bytes(200_000)}})
    with pytest.raises(LimitExceeded, match="GIT_BYTES"):
        resolve(f"git+{git_repository.url}//app")


def test_a_pack_is_measured_after_its_deltas(resolve, git_repository, monkeypatch):
    monkeypatch.setenv("PLAYGROUND_MAX_GIT_BYTES", "200000")
    lines = b"".join(b"%d\n" % number for number in range(10_000))
    git_repository.commit({"app": chart_files(), "other": {f"{n}.txt": lines + bytes([n]) for n in range(10)}})
    with pytest.raises(LimitExceeded, match="GIT_BYTES"):
        resolve(f"git+{git_repository.url}//app")


def test_a_pack_cut_short_is_a_failure_that_passes(resolve, git_repository, first_commit):
    path, reference = (
        f"{git_repository.path}/git-upload-pack",
        f"git+{git_repository.url}//charts/app?ref={first_commit}",
    )
    whole = git_repository.routes[path]

    def cut_short(request):
        reply = whole(request)
        return Reply(reply.body[:-200], headers=reply.headers) if b"PACK" in reply.body else reply

    git_repository.routes[path] = cut_short
    with pytest.raises(Unavailable, match="Could not fetch from git"):
        resolve(reference)
    git_repository.routes[path] = whole
    assert resolve(reference).version == "1.0.0"


def test_a_private_repository_is_for_who_is_signed_in(resolve, git_repository, first_commit):
    git_repository.require_password("reader", "hunter2")
    credentials = (Credential(git_repository.url, "reader", "hunter2"),)
    chart = resolve(f"{git_repository.url}.git//charts/app", credentials=credentials, signed_in=True)
    assert chart.private
    with pytest.raises(BadRequest, match="HTTP 401"):
        resolve(chart.reference, credentials=credentials)
