import pytest

from tests.support.repositories import chart_files
from tests.support.repros import HITS_THE_BUG, shop, unique_name
from tests.support.staff import bug_report


@pytest.fixture
def name():
    return unique_name()


@pytest.fixture
def chart(chart_repository, name):
    for version in ("1.0.0", "1.1.0", "2.0.0"):
        reference = chart_repository.add(shop(version, name=name))
    return reference


def command(chart):
    return f"It fails for me\n\nThis is what I ran:\n\n```\nhelm install demo {chart} --set greeting=hi\n```\n"


def test_a_batchs_chart_and_version_fill_only_what_a_report_leaves_open(stack, bot, chart, chart_repository, name):
    other = chart_repository.add(shop("7.0.0", name="other"))
    expected = {
        command(other): ("other", "7.0.0"),
        command(f"{chart} --version 1.0.0"): (name, "1.0.0"),
        command(f"my-alias/{name} --version 1.0.0"): (name, "1.0.0"),
        command(f"my-alias/{name}"): (name, "1.1.0"),
        command(f"{chart_repository.origin}/gone/{name} --version 1.0.0"): (name, "1.0.0"),
        command("./chart"): (name, "1.1.0"),
        bug_report(HITS_THE_BUG, "Chart version: 2.0.0"): (name, "2.0.0"),
    }
    results = bot.imported(list(expected), chart=chart, version="1.1.0")
    setups = [stack.http.get(f"/api/v1/links/{each['link']}").json()["report"]["setup"] for each in results]
    assert [(setup["chart_name"], setup["version"]) for setup in setups] == list(expected.values())


def test_a_report_is_not_filed_against_an_archive_of_another_version(bot, chart):
    reports = [bug_report(HITS_THE_BUG, f"Chart version: {version}") for version in ("1.0.0", "2.0.0")]
    refused, added = bot.imported(reports, chart=f"{chart}-2.0.0.tgz")
    assert "about 1.0.0" in refused["error"] and "link" in added


def test_a_reply_quotes_a_broken_line_and_leaves_out_the_reports_prose(bot, chart):
    terraform = 'set {\n  name  = "podLabels.internal"\n  value = "false"\n}\n'
    reports = [bug_report("greeting: a: b\n"), f"It fails for me\n\nHere is what I have\n{terraform}Thanks a lot\n"]
    broken, typed = (bot.ask("GET", f"repros/{each['link']}/reply") for each in bot.imported(reports, chart=chart))
    assert "The line `greeting: a: b` is not valid YAML" in broken["markdown"]
    assert "API server" not in broken["markdown"]
    assert "In your Terraform:" in typed["markdown"] and '+  type  = "string"\n }\n```' in typed["markdown"]
    assert "Here is what" not in typed["markdown"] and "Thanks a lot" not in typed["markdown"]


def test_a_report_that_keeps_stopping_the_worker_is_passed_over(stack, bot, chart):
    interrupted = f"""
from playground.triage import batches, models
task = models.Import.objects.create(total=2, attempts=3, job="lost")
batches.keep(task.id, batches.Batch(({bug_report(HITS_THE_BUG)!r},) * 2, {chart!r}, "", False))
print(task.id)
"""
    first, second = bot.finished("imports", {"id": stack.shell(interrupted)})["results"]
    assert "stopped 3 times" in first["error"] and "link" in second


def test_a_reply_offers_each_reading_of_an_ambiguous_mistake(bot, chart_repository, name):
    template = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n"
    template += "  web: {{ .Values.web.greeting }}\n  api: {{ .Values.api.greeting }}\n"
    values = "web:\n  greeting: hello\napi:\n  greeting: hello\n"
    chart = chart_repository.add(chart_files(name, files={"values.yaml": values, "templates/configmap.yaml": template}))
    [added] = bot.imported([bug_report("greeting: ahoy\n")], chart=chart)
    reply = bot.ask("GET", f"repros/{added['link']}/reply")["markdown"]
    assert "depends on what you meant" in reply and "+web:" in reply and "+api:" in reply
