"""saved/ holds a database and a backup of each release, made by that release from the same rows."""

import gzip
import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from playground.sharing import migrations
from tests.support.stack import COMMAND, environment_for

RELEASES = sorted(Path(__file__).with_name("saved").iterdir())
VISIT = """
from django.contrib.auth.models import User
from django.test import Client
from playground.sharing.models import Link
from playground.triage.models import Event, Group
client = Client(headers={"Host": "localhost"})
assert client.login(username="maintainer", password="a test's own password")
pages = [f"/triage/groups/{group.id}" for group in Group.objects.all()]
pages += [path for link in Link.objects.all() for path in (f"/s/{link.id}", f"/api/v1/links/{link.id}/download")]
assert {client.get(page).status_code for page in pages} == {200}
Event.objects.create(group=Group.objects.first(), text="Its id is not taken.")
print(len(pages))
"""
USE_LATER = "from django.conf import global_settings; global_settings.MIGRATION_MODULES = {'sharing': 'later'}"
LATER_MIGRATION = """
from django.db import migrations, models

def fill(apps, _):
    apps.get_model("sharing", "Link").objects.update(title="filled")

class Migration(migrations.Migration):
    dependencies = [("sharing", "PREVIOUS")]
    operations = [
        migrations.AddField("link", "title", models.TextField(null=True)),
        migrations.RunPython(fill),
        migrations.AlterField("link", "title", models.TextField()),
    ]
"""
TITLES = """
from django.db import connection
with connection.cursor() as cursor:
    cursor.execute("SELECT title FROM sharing_link")
    print(*(title for (title,) in cursor.fetchall()))
"""


def run(environment, *arguments, given=b""):
    done = subprocess.run([*COMMAND, *map(str, arguments)], env=environment, input=given, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def shell(environment, code):
    return run(environment, "manage", "shell", "--no-imports", "--command", code).decode().strip()


def rows(backup):
    lines = map(json.loads, gzip.decompress(backup).splitlines()[1:])
    return {(row["model"], row["pk"], name): value for row in lines for name, value in row["fields"].items()}


def assert_whole(environment, release):
    saved, now = rows((release / "backup.jsonl.gz").read_bytes()), rows(run(environment, "backup", "-"))
    assert {key[:2] for key in saved} <= {key[:2] for key in now}
    assert [key for key in saved if now.get(key, saved[key]) != saved[key]] == []  # a migration may move a field
    assert shell(environment, VISIT) == "9"


@pytest.fixture(params=["sqlite", "postgresql"])
def empty(request, new_database, tmp_path):
    return environment_for(tmp_path / "data", **({"DATABASE_URL": new_database()} if request.param != "sqlite" else {}))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_released_database_opens_whole(release, tmp_path):
    with closing(sqlite3.connect(tmp_path / "playground.sqlite3")) as database:
        database.executescript(gzip.decompress((release / "database.sql.gz").read_bytes()).decode())
    environment = environment_for(tmp_path)
    run(environment, "manage", "migrate")
    assert_whole(environment, release)


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_released_backup_restores_whole(release, empty):
    run(empty, "restore", release / "backup.jsonl.gz")
    assert_whole(empty, release)


def test_a_later_versions_migrations_run_on_the_restored_rows_or_nothing_changes(empty, tmp_path):
    folder = shutil.copytree(Path(migrations.__file__).parent, tmp_path / "later")
    (folder / "9999_title.py").write_text(LATER_MIGRATION.replace("PREVIOUS", max(folder.glob("0*.py")).stem))
    (tmp_path / "sitecustomize.py").write_text(USE_LATER)
    later = empty | {"PYTHONPATH": str(tmp_path)}
    backup = (RELEASES[0] / "backup.jsonl.gz").read_bytes()
    with pytest.raises(AssertionError, match="cut short"):
        run(later, "restore", "-", given=backup[:-4])
    assert shell(later, TITLES) == ""
    run(later, "restore", "-", given=backup)
    assert shell(later, TITLES) == "filled filled filled"


def test_a_newer_versions_backup_is_refused(tmp_path):
    backup = gzip.compress(b'{"migrations": ["sharing.9999_later"]}\n')
    with pytest.raises(AssertionError, match="A newer version made this backup"):
        run(environment_for(tmp_path), "restore", "-", given=backup)
