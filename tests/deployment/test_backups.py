import gzip
import subprocess

import pytest

from tests.support.stack import COMMAND, environment_for
from tests.web.samples import ARCHIVE, REFUSED, check_of

OPEN_LINK = """
from django.contrib.auth.models import User
from django.test import Client
from playground.sharing.models import Archive
User.objects.create(username="after-restore")
assert all(archive.data and archive.links.exists() for archive in Archive.objects.all())
print(Client().get("/api/v1/links/{id}", headers={{"Host": "{host}"}}).text)
"""


def run(environment, *arguments, given=b""):
    return subprocess.run([*COMMAND, *map(str, arguments)], env=environment, input=given, capture_output=True)


@pytest.fixture(scope="module")
def saved(stack, tmp_path_factory):
    """A backup of a running server, and a link in it."""
    stack.shell("from django.contrib.auth.models import User; User.objects.create(username='before-backup')")
    link = stack.share(check_of(REFUSED, chart=stack.upload(ARCHIVE)))
    file = tmp_path_factory.mktemp("backup") / "backup.gz"
    assert run(stack.environment, "backup", file).stderr == b""
    return file, link["id"]


def test_a_backup_is_private_and_holds_no_upload(saved):
    text = gzip.decompress(saved[0].read_bytes()).decode()
    assert saved[0].stat().st_mode & 0o777 == 0o600
    assert "before-backup" in text and "web.blob" not in text and "sessions.session" not in text


def test_a_link_survives_a_restore_into_postgresql_and_from_there_into_sqlite(stack, saved, new_database, tmp_path):
    (file, link), postgres = saved, environment_for(tmp_path / "postgres", DATABASE_URL=new_database())
    sqlite = environment_for(tmp_path / "sqlite")
    assert run(postgres, "restore", file).stderr == b""
    assert run(sqlite, "restore", "-", given=run(postgres, "backup", "-").stdout).stderr == b""
    code = OPEN_LINK.format(id=link, host=stack.url.removeprefix("http://"))
    for restored in (postgres, sqlite):
        opened = run(restored, "manage", "shell", "--no-imports", "--command", code)
        assert opened.stdout.decode().strip() == stack.http.get(f"/api/v1/links/{link}").text, opened.stderr


def test_a_restore_never_overwrites(stack, saved):
    assert b"Restore into an empty one" in run(stack.environment, "restore", saved[0]).stderr


def test_a_backup_cut_short_restores_nothing(saved, tmp_path):
    empty = environment_for(tmp_path)
    assert b"cut short" in run(empty, "restore", "-", given=saved[0].read_bytes()[:-4]).stderr
    assert run(empty, "restore", saved[0]).returncode == 0
