"""The command line finds a kustomization's files, as far as they lie in its repository."""

import pytest

from playground.cli.named_files import with_named_files
from playground.cli.options import read_file
from playground.explore import missing_files
from playground.inputs import read_release
from playground.request import CheckRequest
from tests.support.kustomizations import flux_kustomization, helm_release, written_to

FILES = {
    ".git/HEAD": "",
    "clusters/prod/apps.yaml": flux_kustomization("./apps/prod"),
    ".sourceignore": "/apps/prod/notes.yaml\n",
    "apps/prod/notes.yaml": "not: a manifest\n",
    "apps/prod/shop/kustomization.yaml": "resources: [../../base]\npatches: [{path: patch.yaml}]\n",
    "apps/prod/shop/patch.yaml": helm_release("a: patched"),
    "apps/base/kustomization.yaml": "resources: [release.yaml]\n",
    "apps/base/release.yaml": helm_release("a: base\nb: base"),
}


def completed(name):
    return with_named_files(CheckRequest((read_file(name),)), missing_files, print)


@pytest.mark.parametrize(
    ("start", "name"),
    [
        (".", "clusters/prod/apps.yaml"),
        ("clusters/prod", "apps.yaml"),
        ("apps/prod/shop", "kustomization.yaml"),
        ("clusters", "{}/apps/prod/shop/kustomization.yaml"),
        ("clusters", "{}/clusters/prod/apps.yaml"),
    ],
)
def test_one_file_brings_the_others(tmp_path, monkeypatch, start, name):
    monkeypatch.chdir(written_to(tmp_path, FILES) / start)
    release = read_release(completed(name.format(tmp_path)))
    assert (release.values, release.gaps) == ({"a": "patched", "b": "base"}, ())


def test_nothing_outside_the_repository_is_read(tmp_path, monkeypatch):
    own = {"repository/.git/HEAD": "", "repository/kustomization.yaml": "resources: [../outside, link]\n"}
    monkeypatch.chdir(written_to(tmp_path, own | {"outside/release.yaml": helm_release()}) / "repository")
    (tmp_path / "repository/link").symlink_to(tmp_path / "outside")
    request = completed("kustomization.yaml")
    assert (len(request.inputs), len(read_release(request).gaps)) == (1, 2)
