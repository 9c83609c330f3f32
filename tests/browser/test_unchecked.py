"""For each way of going unchecked, no output reads as clean."""

import json
from dataclasses import dataclass, replace

import msgspec
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from playground.cli.check import check
from playground.request import CheckRequest
from playground.web import grid
from tests.browser.workbench import Workbench
from tests.support.repositories import Reply, chart_files, write_files
from tests.support.repros import downloaded, share, unique_name

TEMPLATE = """\
apiVersion: {{ .Values.api }}
kind: {{ .Values.kind }}
metadata:
  name: {{ .Release.Name }}
  {{- if .Values.strict }}{{ if not (lookup "v1" "Secret" "" "login") }}{{ fail "No login." }}{{ end }}{{ end }}
"""
FILES = {"values.yaml": "api: v1\nkind: ConfigMap\nstrict: false\n", "templates/configmap.yaml": TEMPLATE}
RELEASE = 'resource "helm_release" "%s" {\n  name = "%s"\n  chart = "%s"\n  %s\n}\n'
FLUX = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: shop}\nspec:\n  %s\n"
CLEAN_WORDS = ("no problem", "no error", "accepts it", "works")


@dataclass
class Way:
    paste: str
    said: str  # in every output that has words
    old: str | None = None
    exits: tuple[int, int] = (2, 2)  # without and with --strict
    has_chart: bool = True


WAYS = {
    "a second release": Way(
        RELEASE % ("first", "first", "./app", "")
        + RELEASE % ("second", "second", "./app", 'values = [file("a.yaml")]'),
        "a.yaml",
    ),
    "a file of a command": Way("helm install shop ./app -f live.yaml\n", "live.yaml"),
    "values from a cluster": Way(FLUX % "valuesFrom: [{kind: ConfigMap, name: settings}]", "ConfigMap/settings"),
    "an installed side": Way("kind: Secret\n", "installed release does not render", old="kind: [\n"),
    "a report with no values": Way("It fails for me today.\n\nPlease help me with it.\n", "values"),
    "a post-renderer": Way("helm install shop ./app --post-renderer ./patch\n", "renderer was not run"),
    "a chart that asks the cluster": Way("strict: true\n", "needs something from your cluster"),
    "a missing definition": Way("api: lights.example.com/v1\nkind: Lantern\n", "have its CRD", exits=(0, 2)),
    "no chart": Way("kind: Secret\n", "Which chart", exits=(1, 1), has_chart=False),
}


@pytest.fixture
def run(stack, tmp_path, monkeypatch):
    def invoke(*arguments):
        return CliRunner().invoke(check, ["--server", stack.url, *arguments], catch_exceptions=False)

    monkeypatch.chdir(tmp_path)
    return invoke


def assert_not_clean(said, *texts):
    for text in texts:
        assert said in text and not [words for words in CLEAN_WORDS if words in text.lower()], text


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_no_output_reads_as_clean(way, stack, engine, bot, page, run, chart_repository, make_chart_source, tmp_path):
    options = {"chart": chart_repository.add(chart_files(unique_name(), files=FILES))} if way.has_chart else {}
    body = {"inputs": [{"name": "paste", "text": way.paste}], **options}
    arguments = ["paste", *(f"--{name}={value}" for name, value in options.items())]
    if way.old:
        body["upgrade_from_values"] = [{"name": "old", "text": way.old}]
        arguments.append("--upgrade-from-values=old")
    write_files(tmp_path, {"paste": way.paste.encode(), "old": (way.old or "").encode()})

    terminal, strict = run(*arguments), run(*arguments, "--strict", "--json")
    assert (terminal.exit_code, strict.exit_code) == way.exits
    assert_not_clean(way.said, terminal.output)
    report = json.loads(strict.output)
    assert report["verdict"] == "unchecked" and report["status"] != "complete"
    assert_not_clean(way.said, next(each["message"] for each in report["findings"] if each["unchecked"]))

    services = replace(engine.services, charts=make_chart_source())
    (cell,) = grid.cells(grid.Grid(("helm3",), ("1.34",)), msgspec.convert(body, CheckRequest), services)
    assert cell.verdict == "unchecked"
    assert_not_clean(way.said, cell.message)

    link = share(stack, body)
    assert link["verdict"] == "unchecked"
    assert_not_clean("Not fully checked", link["title"])
    assert_not_clean(way.said, link["summary"], link["markdown"], downloaded(stack, link)["reproduce.sh"].decode())
    assert_not_clean("Thanks", bot.ask("GET", f"repros/{link['id']}/reply")["markdown"])
    assert_not_clean("", bot.group_of(link)["title"])

    bench = Workbench(page, link["url"])
    for look in ("frozen", "checked again"):
        bench.settle()
        expect(page.locator("#verdict"), look).to_have_class("unchecked")
        expect(bench.findings.first).to_contain_text(way.said)
        assert_not_clean("checked", bench.verdict.text_content())
        bench.button("Check").click()


def test_a_repository_that_fails_is_no_limit_of_the_playground(page, run, chart_repository):
    chart_repository.routes[f"{chart_repository.path}/index.yaml"] = Reply(status=503)
    done = run("--json", f"--chart={chart_repository.url}/shop")
    assert (done.exit_code, json.loads(done.output)["findings"][0]["culprit"]) == (2, "repository")
    bench = Workbench(page, chart=f"{chart_repository.url}/shop")
    bench.expect_verdict("Could not be checked")
    expect(bench.findings.locator("footer .badge")).to_have_text("The chart's repository failed")
