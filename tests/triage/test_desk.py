import json

import pytest

from playground.charts.archive import pack
from tests.support.repros import (
    HITS_THE_BUG,
    REFUSED_LABEL,
    all_that_is_kept,
    leaked,
    request_for,
    share,
    shop,
    unique_name,
)

TERRAFORM = 'set {\n  name  = "podLabels.internal"\n  value = "false"\n}\n'


@pytest.fixture
def name():
    return unique_name()


@pytest.fixture
def chart(chart_repository, name):
    return chart_repository.add(shop(buggy=True, name=name))


def moved_down(files):
    return files | {"templates/configmap.yaml": b"# A comment.\n" + files["templates/configmap.yaml"]}


def reply_to(bot, link):
    return bot.ask("GET", f"repros/{link['id']}/reply")


def test_one_bug_is_one_group_whatever_the_release_values_or_version(stack, bot, chart, chart_repository, name):
    first = share(stack, request_for(chart, HITS_THE_BUG, release="one"))
    chart_repository.add(moved_down(shop("1.1.0", buggy=True, name=name)))
    second = share(
        stack, request_for(chart, "helm install two x --set greeting=hi,annotations.owner=me", version="1.1.0")
    )
    group = bot.group_of(first)
    assert group == bot.group_of(second)
    assert (group["count"], group["versions"], group["culprit"]) == (2, ["1.1.0", "1.0.0"], "chart")
    assert "nindent" in group["fix"] and group["first_seen"] < group["last_seen"] and group["key_version"] == 2


def test_one_mistake_is_one_group_in_any_syntax_but_not_across_charts_or_causes(stack, bot, chart, chart_repository):
    other_chart = chart_repository.add(shop(name=unique_name()))
    checks = [(chart, REFUSED_LABEL), (chart, TERRAFORM), (chart, HITS_THE_BUG), (other_chart, REFUSED_LABEL)]
    groups = [bot.group_of(share(stack, request_for(*check, "paste")))["id"] for check in checks]
    assert groups[0] == groups[1] and len(set(groups)) == 3


def test_changes_and_notes_make_a_history_that_the_link_does_not_show(stack, bot, chart):
    link = share(stack, request_for(chart, REFUSED_LABEL))
    path = f"groups/{bot.group_of(link)['id']}"
    for _ in range(2):
        bot.ask("PATCH", path, {"status": "confirmed", "assignee": "colleague"})
    group = bot.ask("POST", f"{path}/notes", {"text": "Between ourselves."})
    told = ["First reported.", "Status set to confirmed.", "Assigned to colleague.", "Between ourselves."]
    assert [event["text"] for event in group["history"]] == told
    assert (group["status"], group["assignee"], group["history"][-1]["author"]) == (
        "confirmed",
        "colleague",
        "support (bot)",
    )
    assert "ourselves" not in stack.http.get(link["url"]).text
    assert bot.patch(path, json={"assignee": "outsider", "status": "new"}).status_code == 400
    assert bot.ask("GET", path) == group


def test_a_resolved_group_reopens_only_for_a_newer_version(stack, bot, chart, chart_repository, name):
    check = request_for(chart, HITS_THE_BUG, version="1.0.0")
    bot.ask("PATCH", "groups", {"ids": [bot.group_of(share(stack, check))["id"]], "change": {"status": "resolved"}})
    assert bot.group_of(share(stack, check))["status"] == "resolved"
    chart_repository.add(shop("2.0.0", buggy=True, name=name))
    assert bot.group_of(share(stack, check | {"version": "2.0.0"}))["status"] == "new"


def test_filters_search_and_bulk_changes_choose_the_right_groups(stack, bot, desk, chart, name):
    label, bug = (share(stack, request_for(chart, text)) for text in (REFUSED_LABEL, HITS_THE_BUG))

    def found(**filters):
        return [group["rule"] for group in bot.ask("GET", "groups", **{"chart": name, **filters})["groups"]]

    assert found() == ["bad-indentation", "wrong-type"]
    assert found(q="PODLABELS.public") == found(q=label["url"]) == found(rule="wrong-type") == ["wrong-type"]
    assert found(q="%") == []
    desk.submit(f"/triage/groups?chart={name}&culprit=chart", all="on", status="resolved", assignee="maintainer")
    assert found() == found(assignee="-", status="all") == ["wrong-type"]
    assert found(status="resolved") == found(assignee="maintainer", status="all") == ["bad-indentation"]
    assert bot.group_of(bug)["history"][-1]["author"] == "maintainer"


def test_a_deleted_repro_leaves_nothing_in_its_group(stack, bot, chart):
    first, second = (share(stack, request_for(chart, f"podLabels:\n  {key}: true\n")) for key in ("forgetme", "other"))
    path = f"groups/{bot.group_of(first)['id']}"
    bot.ask("DELETE", f"repros/{first['id']}")
    group = bot.ask("GET", path)
    assert group["count"] == 1 and "forgetme" not in json.dumps(group)
    assert stack.http.get(first["url"]).status_code == 404
    stack.http.delete(f"/api/v1/links/{second['id']}", headers={"Authorization": f"Bearer {second['delete_token']}"})
    assert bot.get(path).status_code == 404


def test_imported_reports_are_redacted_grouped_and_asked_for_what_they_lack(stack, bot, chart):
    whole = f"It fails for me\n\nMy password is plantedinprose, and my values:\n\n```yaml\n{HITS_THE_BUG}```\n"
    reports = [whole, whole.replace("checkout", "search"), "It does not work\n\nPlease help me with this.\n"]
    done = bot.finished("imports", bot.ask("POST", "imports", {"reports": reports, "chart": chart}))
    links = [stack.http.get(f"/api/v1/links/{each['link']}").json() for each in done["results"]]
    assert [bot.group_of(link)["count"] for link in links] == [2, 2, 1]
    assert not leaked(["plantedinprose"], all_that_is_kept(stack, links[0]))
    reply = reply_to(bot, links[2])
    assert "cannot reproduce" in reply["markdown"]
    for lacking in ("The chart's version", "The values", "Your Kubernetes version", "The whole error message"):
        assert f"- {lacking}" in reply["markdown"]


def test_too_many_reports_are_refused_by_the_limit(bot):
    response = bot.post("imports", json={"reports": ["Help"] * 201})
    assert response.status_code == 413 and "REPORTS_PER_IMPORT" in response.json()["detail"]


def test_which_versions_names_the_first_bad_and_the_first_fixed_for_the_reply(
    stack, bot, chart, chart_repository, name
):
    renamed = shop("1.1.0", buggy=True, name=name)
    renamed["templates/renamed.yaml"] = renamed.pop("templates/configmap.yaml")
    broken = shop("1.2.0", name=name) | {"templates/broken.yaml": b'{{ fail "unrelated" }}'}
    releases = [shop("0.8.0", name=name), shop("0.9.0", buggy=True, name=name), renamed, broken]
    for files in [*releases, shop("1.3.0-rc.1", name=name), shop("1.10.0", name=name)]:
        chart_repository.add(files)
    link = share(stack, request_for(chart, HITS_THE_BUG, version="1.0.0"))
    scan = bot.finished("scans", bot.ask("POST", f"repros/{link['id']}/scans"))
    outcomes = [each["outcome"] for each in scan["results"]]
    assert outcomes == ["unaffected", "affected", "affected", "affected", "unknown", "unaffected"]
    assert (scan["first_bad"], scan["first_fixed"], scan["total"]) == ("0.9.0", "1.10.0", 6)
    reply = reply_to(bot, link)["markdown"]
    assert all(part in reply for part in ("bug in the chart", "nindent 4", "is gone in `1.10.0`", link["url"]))


def test_a_scan_whose_repository_is_gone_says_so(stack, bot, chart, chart_repository):
    link = share(stack, request_for(f"{chart}-1.0.0.tgz", HITS_THE_BUG))
    chart_repository.routes.clear()
    assert bot.finished("scans", bot.ask("POST", f"repros/{link['id']}/scans"))["error"]


def test_the_reply_gives_the_fix_in_the_reporters_syntax(stack, bot, chart):
    reply = reply_to(bot, share(stack, request_for(chart, TERRAFORM, "main.tf")))["markdown"]
    assert '+  type  = "string"' in reply and "I can reproduce this" in reply


def test_the_reply_asks_for_a_chart_that_was_withheld(stack, bot, name):
    link = share(stack, request_for(stack.upload(pack(shop(name=name))), REFUSED_LABEL))
    assert reply_to(bot, link)["missing"][0].startswith("The chart: share again")
    assert bot.post(f"repros/{link['id']}/scans").status_code == 400
