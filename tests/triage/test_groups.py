import pytest

from tests.support.repros import HITS_THE_BUG, REFUSED_LABEL, request_for, share, shop, unique_name
from tests.support.staff import renamed

NOTE = """\
apiVersion: v1
kind: Service
metadata:
  name: notes
  {{- with .Values.notes }}
  annotations:
    {{- toYaml . | indent 4 }}
  {{- end }}
spec:
  ports: [{port: 80}]
"""


@pytest.fixture
def name():
    return unique_name()


@pytest.fixture
def chart(chart_repository, name):
    return chart_repository.add(shop(buggy=True, name=name) | {"templates/notes.yaml": NOTE})


def test_the_same_line_in_another_template_is_another_cause(stack, bot, chart):
    links = [share(stack, request_for(chart, text)) for text in (HITS_THE_BUG, "notes:\n  team: checkout\n")]
    groups = [bot.group_of(link) for link in links]
    assert [group["rule"] for group in groups] == ["bad-indentation"] * 2 and groups[0]["id"] != groups[1]["id"]


def test_a_merge_keeps_notes_addresses_and_open_work_and_takes_later_reports(stack, bot, chart):
    bug, label = (bot.group_of(share(stack, request_for(chart, text)))["id"] for text in (HITS_THE_BUG, REFUSED_LABEL))
    bot.ask("PATCH", f"groups/{bug}", {"status": "resolved"})
    bot.ask("PATCH", f"groups/{label}", {"assignee": "colleague"})
    bot.ask("POST", f"groups/{label}/notes", {"text": "Mine."})
    merged = bot.ask("POST", "merges", {"ids": [label, bug]})
    assert [merged[part] for part in ("id", "count", "status", "assignee")] == [bug, 2, "new", "colleague"]
    assert "Mine." in [event["text"] for event in merged["history"]]
    assert bot.ask("GET", f"groups/{label}") == merged
    assert bot.group_of(share(stack, request_for(chart, REFUSED_LABEL)))["id"] == bug
    assert bot.post("merges", json={"ids": [label, bug]}).status_code == 400


def test_later_reports_follow_a_split(stack, bot, chart, chart_repository, name):
    chart_repository.add(renamed(shop("1.1.0", buggy=True, name=name)))
    old, new = (request_for(chart, HITS_THE_BUG, version=version) for version in ("1.0.0", "1.1.0"))
    first, second = share(stack, old), share(stack, new)
    group = bot.group_of(first)["id"]
    assert bot.post(f"groups/{group}/splits", json={"repros": [first["id"], second["id"]]}).status_code == 400
    other = bot.ask("POST", f"groups/{group}/splits", {"repros": [second["id"]]})
    assert (other["count"], other["versions"]) == (1, ["1.1.0"])
    assert [bot.group_of(share(stack, check))["id"] for check in (old, new)] == [group, other["id"]]


def test_an_emptied_group_takes_the_next_report_and_reopens(stack, bot, chart):
    link = share(stack, request_for(chart, REFUSED_LABEL))
    group = bot.ask("PATCH", f"groups/{bot.group_of(link)['id']}", {"status": "resolved"})
    bot.ask("DELETE", f"repros/{link['id']}")
    again = bot.group_of(share(stack, request_for(chart, REFUSED_LABEL)))
    assert [again[part] for part in ("id", "count", "status", "title")] == [group["id"], 1, "new", group["title"]]


def test_a_reply_names_no_version_from_the_scan_of_a_merged_cause(stack, bot, chart, chart_repository, name):
    chart_repository.add(shop("1.1.0", name=name))
    bug, label = (share(stack, request_for(chart, text, version="1.0.0")) for text in (HITS_THE_BUG, REFUSED_LABEL))
    bot.finished("scans", bot.ask("POST", f"repros/{bug['id']}/scans"))
    bot.ask("POST", "merges", {"ids": [bot.group_of(link)["id"] for link in (bug, label)]})
    replies = [bot.ask("GET", f"repros/{link['id']}/reply")["markdown"] for link in (bug, label)]
    assert ["is gone in" in reply for reply in replies] == [True, False]
