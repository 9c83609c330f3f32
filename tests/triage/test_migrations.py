import json
import subprocess
from pathlib import Path
from uuid import uuid4

import psycopg
import pytest

from tests.support.stack import COMMAND, environment_for

LINK = Path(__file__).parents[1] / "sharing/saved/format-1/link.json"
# One bug, in a template that was renamed, as the first schema and the first version of the key held it.
UPGRADE = f"""
import hashlib, io, json
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from playground.triage import grouping, models

released = MigrationExecutor(connection).migrate([("triage", "0001_initial")]).apps
Link = released.get_model("sharing", "Link")
Group, Repro, Event = (released.get_model("triage", name) for name in ("Group", "Repro", "Event"))
frozen, reports = json.load(open({str(LINK)!r})), []
for file, status in [("chart/templates/01-map.yaml", "new"), ("chart/templates/map.yaml", "confirmed")]:
    place = {{"file": file, "line": 9, "role": "template", "snippet": "  toYaml . | indent 4"}}
    finding = frozen["report"]["findings"][0] | {{"rule": "bad-indentation", "culprit": "chart", "locations": [place]}}
    reports.append(frozen["report"] | {{"findings": [finding]}})
    cause = [1, frozen["report"]["setup"]["chart_name"], "bad-indentation", [file, "toYaml . | indent 4"]]
    key = hashlib.sha256(json.dumps(cause).encode()).hexdigest()
    group = Group.objects.create(key=key, key_version=1, status=status, count=1)
    link = Link.objects.create(id=status, frozen=json.dumps(frozen | {{"report": reports[-1]}}))
    Repro.objects.create(link=link, group=group, created=timezone.now(), imported=False, version="1.0.0")
    Event.objects.create(group=group, author="staff", is_note=True, text=status)

def state():
    groups = models.Group.objects.order_by("id")
    notes = models.Event.objects.filter(is_note=True).order_by("id")
    return {{
        "groups": list(groups.values_list("status", "count", "key_version")),
        "notes": list(notes.values_list("group", "text")),
        "filed": [models.Key.objects.get(digest=grouping.keys_of(report)[0]).group_id for report in reports],
    }}

call_command("migrate", verbosity=0)
migrated = state()
call_command("regroup", stdout=io.StringIO())
print(json.dumps([migrated, state()]))
"""


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    if request.param == "sqlite":
        return ""
    server, name = request.getfixturevalue("postgres_url"), f"test_{uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server.rpartition('/')[0]}/{name}"


def test_groups_of_the_first_schema_still_take_their_reports_and_regroup_joins_them(database_url, tmp_path):
    command = [*COMMAND, "manage", "shell", "--no-imports", "--command", UPGRADE]
    environment = environment_for(tmp_path, DATABASE_URL=database_url)
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    migrated, regrouped = json.loads(done.stdout)
    assert migrated == {
        "groups": [["new", 1, 1], ["confirmed", 1, 1]],
        "notes": [[1, "new"], [2, "confirmed"]],
        "filed": [1, 2],
    }
    assert regrouped == {"groups": [["confirmed", 2, 2]], "notes": [[1, "new"], [1, "confirmed"]], "filed": [1, 1]}
