from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.charts.locations import (
    AtArchiveUrl,
    InGit,
    InRegistry,
    InRepository,
    Location,
    OnDisk,
    OnHub,
    WebAddress,
)
from playground.charts.spelling import locate
from playground.common.errors import BadRequest

REPO, GITHUB, DIGEST = "https://repo.example/path", "https://github.com/org/repo", "sha256:" + "a" * 64
BITNAMI = "https://charts.bitnami.com/bitnami"


@pytest.mark.parametrize(
    ("typed", "location"),
    [
        (f"{REPO}/app", WebAddress(f"{REPO}/app")),
        ("\ufeff `HTTPS://Repo.Example/path/app/`\r\n", WebAddress(f"{REPO}/app")),
        ("repo.example/path/app", WebAddress(f"{REPO}/app")),
        (f"{REPO}/app@1.2.3", WebAddress(f"{REPO}/app", "1.2.3")),
        ("http://repo.example:8080", WebAddress("http://repo.example:8080")),
        (f"{REPO}/  app", InRepository(REPO, "app")),
        (f"{REPO}/index.yaml app", InRepository(REPO, "app")),
        (f"{REPO}?sig=1 app", InRepository(f"{REPO}?sig=1", "app")),
        (f"{REPO}/app-1.0.0 copy.tgz", AtArchiveUrl(f"{REPO}/app-1.0.0 copy.tgz")),
        (f"{GITHUB}/blob/main/app.tgz", AtArchiveUrl(f"{GITHUB}/raw/main/app.tgz")),
        ("oci://r.example:5000/a/app", InRegistry("r.example:5000", "a/app")),
        ("oci://r.example/app:1.0.0_b", InRegistry("r.example", "app", "1.0.0_b")),
        (f"oci://r.example/app:1.0.0@{DIGEST}", InRegistry("r.example", "app", DIGEST)),
        ("docker.io/bitnamicharts/redis", InRegistry("registry-1.docker.io", "bitnamicharts/redis")),
        ("git+https://git.example/r//charts/app?ref=v1", InGit("https://git.example/r", "charts/app", "v1")),
        ("git+https://git.example/r@charts/app?ref=a/b", InGit("https://git.example/r", "charts/app", "a/b")),
        ("git::https://git.example/r.git//app", InGit("https://git.example/r.git", "app")),
        ("https://git.example/r.git", InGit("https://git.example/r.git")),
        ("git@github.com:org/repo.git", InGit(f"{GITHUB}.git")),
        (GITHUB, InGit(GITHUB)),
        (f"{GITHUB}/tree/main/charts/app#readme", InGit(GITHUB, "main/charts/app", page=True)),
        (f"{GITHUB}/blob/v1/app/Chart.yaml", InGit(GITHUB, "v1/app", page=True)),
        ("gitlab.com/a/b/c/-/tree/main/app?ref_type=heads", InGit("https://gitlab.com/a/b/c", "main/app", page=True)),
        ("Bitnami/redis", InRepository(BITNAMI, "redis")),
        ("bitnami/redis:17.3.17", InRepository(BITNAMI, "redis", "17.3.17")),
        ("someone/app", OnHub("someone", "app")),
        ("https://artifacthub.io/packages/helm/someone/app/1.0.0?modal=values", OnHub("someone", "app", "1.0.0")),
        ("Redis", OnHub("", "redis")),
        *((path, OnDisk(path)) for path in (".", "./app", "../app", "/srv/app", "~/app", "app-1.0.tgz", "a/b/c")),
    ],
)
def test_a_reference_is_read_as_meant(typed, location):
    assert locate(typed) == location


@pytest.mark.parametrize(
    ("repository", "chart", "location"),
    [
        (f"{REPO}/", "app", InRepository(REPO, "app")),
        ("oci://r.example/charts/", "app", InRegistry("r.example", "charts/app")),
        (f"git+{GITHUB}.git", "./my.charts/app", InGit(f"{GITHUB}.git", "my.charts/app")),
        (f"git+{GITHUB}", ".", InGit(GITHUB)),
        ("bitnami", "redis", InRepository(BITNAMI, "redis")),
        ("other", "bitnami/redis", InRepository(BITNAMI, "redis")),
        ("./charts", "app", OnDisk("./charts/app")),
        (REPO, "oci://r.example/app", InRegistry("r.example", "app")),
    ],
)
def test_a_repository_and_a_chart_are_joined_as_deployers_join_them(repository, chart, location):
    assert locate(chart, repository) == location


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (" ", "Name a chart"),
        ("s3://bucket/app", "over s3://"),
        ("oci://r.example", "not an OCI reference"),
        ("https://repo.example:port/app", "not a usable URL"),
        ("https://me:hunter2@repo.example/app", "password out of"),
    ],
)
def test_an_unusable_reference_says_why(typed, cause):
    with pytest.raises(BadRequest, match=cause) as caught:
        locate(typed)
    assert "hunter2" not in str(caught.value)


PIECES = st.sampled_from(["https://", "oci://", "git+", "a.example", ".git", "tree", "ref=", *"/:@?#[]%. é\n\0a1"])


@given(st.lists(PIECES, max_size=12).map("".join), st.lists(PIECES, max_size=6).map("".join))
def test_any_text_gives_a_location_or_a_message(chart, repository):
    with suppress(BadRequest):
        assert isinstance(locate(chart, repository), Location)
