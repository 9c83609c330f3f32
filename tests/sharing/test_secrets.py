"""Secrets planted in every syntax are in nothing that is kept. Each @name@ is one, too plain to be found by shape."""

import base64
import json
import re

import pytest

from playground.charts.archive import pack
from tests.sharing.pastes import BROKEN_HCL, BROKEN_YAML, SYNTAXES
from tests.support.repositories import Reply
from tests.support.repros import REFUSED_LABEL, all_that_is_kept, leaked, preview, refusing, request_for, share, shop


class Planter:
    def __init__(self, repository, test):
        self.url, self.suffix, self.secrets = repository.url, re.sub("[^a-z]", "", test)[-6:], []

    def __call__(self, text):
        text = re.sub(r"@(\w+)@", self._secret, text).replace("REPOSITORY", self.url)
        return re.sub(r"BASE64\((.*)\)", lambda match: base64.b64encode(match[1].encode()).decode(), text)

    def _secret(self, match):
        self.secrets.append(f"planted{match[1]}{self.suffix}")
        return self.secrets[-1]


@pytest.fixture
def plant(repository, request):
    return Planter(repository, request.node.name)


def assert_none_is_kept(stack, link, plant):
    assert plant.secrets and not leaked(plant.secrets, all_that_is_kept(stack, link))
    assert not leaked([secret.upper() for secret in plant.secrets], json.dumps(link).encode())


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_no_secret_is_kept_and_the_findings_stay(stack, chart, plant, syntax):
    check = request_for(chart if syntax in ("values", "report") else None, plant(SYNTAXES[syntax]), "paste")
    if syntax == "terraform":
        check["inputs"].append({"name": "terraform.tfvars", "text": plant('greeting = "@tfvars@"\n')})
        check["stand_ins"] = {"data.vault.shop.word": plant("@standin@")}
    link = share(stack, check)
    assert_none_is_kept(stack, link, plant)
    assert link["same_findings"] and link["rendered"]
    assert "wrong-type" in [finding["rule"] for finding in link["report"]["findings"]]


@pytest.mark.parametrize("text", [BROKEN_YAML, BROKEN_HCL], ids=["yaml", "hcl"])
def test_input_that_does_not_parse_is_redacted_too(stack, chart, plant, text):
    link = share(stack, request_for(chart, plant(text), "paste"))
    assert_none_is_kept(stack, link, plant)
    assert link["verdict"] == "error" and link["same_findings"]


def test_the_other_side_of_a_diff_and_edited_chart_files_are_redacted(stack, chart, plant):
    edited = plant("apiVersion: v1\nkind: Secret\nmetadata: {name: extra}\nstringData:\n  word: @edited@\n")
    check = request_for(
        chart,
        "greeting: hi\n",
        compare_values=[{"name": "other.yaml", "text": plant("activation: @compared@\n")}],
        upgrade_from_values=[{"name": "old.yaml", "text": plant("hashed: @installed@\n")}],
        chart_files=[{"name": "chart/templates/extra.yaml", "text": edited}],
    )
    assert_none_is_kept(stack, share(stack, check), plant)


def test_a_chart_fetched_with_a_token_is_private_and_the_token_is_masked(stack, repository, plant):
    link = share(stack, request_for(plant("REPOSITORY/shop-1.0.0.tgz?token=@query@"), REFUSED_LABEL))
    assert_none_is_kept(stack, link, plant)
    assert link["chart_withheld"] and link["verdict"] == "error"


def test_a_published_private_chart_is_redacted(stack, plant):
    files = shop() | {"ci/prod.yaml": plant("auth:\n  password: @inchart@\ngreeting: @unnamed@\n").encode()}
    link = share(stack, request_for(stack.upload(pack(files)), REFUSED_LABEL), publish_chart=True)
    with stack.database() as database:
        database.execute("DELETE FROM web_blob WHERE key LIKE 'upload:%' AND data = ?", [pack(files)])
    assert_none_is_kept(stack, link, plant)


def test_a_password_that_fails_by_its_comma_keeps_a_comma(stack, chart):
    link = preview(stack, request_for(chart, "helm install a b --set auth.password=s3cret,Passage"))["link"]
    assert link["request"]["inputs"][0]["text"] == "helm install a b --set auth.password=redact,Redacte"
    assert link["same_findings"] and link["verdict"] == "error"
    assert "Passage" not in json.dumps(link)


def test_a_word_that_only_switches_a_secret_stays(stack, chart):
    link = preview(stack, request_for(chart, "mode: cluster\ngreeting: welcome\n"))["link"]
    assert link["masked"] == []


def test_the_user_can_mask_more_and_is_told_if_that_changes_the_findings(stack, chart):
    link = preview(stack, request_for(chart, f"greeting: acme\n{REFUSED_LABEL}"), mask=["acme", "true"])["link"]
    assert "acme" not in json.dumps(link)
    assert [(each["reason"], each["line"]) for each in link["masked"]] == [("you masked it", 1), ("you masked it", 3)]
    assert not link["same_findings"]


def test_a_word_that_a_finding_needs_gives_away_only_its_shape_if_that_is_enough(stack, chart):
    link = preview(stack, request_for(chart, "podLabels:\n  team: z\u00f6rblat\n"))["link"]
    assert link["request"]["inputs"][0]["text"] == "podLabels:\n  team: x\u00e9xxxxx\n"
    assert link["same_findings"] and link["verdict"] == "error" and link["needed"] == []


def test_a_word_that_a_finding_needs_whole_is_published_and_told(stack, chart_repository):
    chart = chart_repository.add(shop() | refusing("greeting", "quuxly"))
    link = share(stack, request_for(chart, "# zorblat\ngreeting: quuxly\n"))
    assert link["needed"] == [{"word": "quuxly", "file": "values.yaml", "line": 2}]
    assert link["same_findings"] and "zorblat" not in json.dumps(link)


@pytest.mark.parametrize("refused", [("auth.password", "zorblat"), ("greeting", "my-zorblat")], ids=["itself", "part"])
def test_a_secret_is_never_published_for_a_findings_sake(stack, chart_repository, refused):
    chart = chart_repository.add(shop() | refusing(*refused))
    link = preview(stack, request_for(chart, "auth: {password: zorblat}\ngreeting: my-zorblat\n"))["link"]
    assert not link["same_findings"] and "zorblat" not in json.dumps(link)


def test_a_preview_tells_where_each_masked_text_is_and_keep_keeps_it(stack, chart):
    check = request_for(chart, "greeting: zorblat\n", release="quuxly")
    shown = preview(stack, check)
    places = [(each["path"], each["start"], each["end"]) for each in shown["masked_texts"]]
    assert places == [(["inputs", 0, "text"], 10, 17), (["release"], 0, 6)]
    assert not leaked(["zorblat", "quuxly"], json.dumps(shown).encode())
    kept = preview(stack, check, keep=["zorblat"])["link"]["request"]
    assert (kept["inputs"], kept["release"]) == (check["inputs"], "redact")


def test_while_the_chart_is_out_of_reach_nothing_that_it_might_put_in_a_secret_is_published(stack, chart_repository):
    chart = chart_repository.add(shop())
    chart_repository.routes |= dict.fromkeys(chart_repository.routes, Reply(status=503))
    response = stack.http.post("/api/v1/links", json={"check": request_for(chart, "activation: dragon\n")})
    assert response.status_code == 503
    link = preview(stack, request_for(chart, "helm install a b --set activation=dragon --set greeting=a,b"))["link"]
    assert link["verdict"] == "error" and "dragon" not in json.dumps(link)


def test_a_masked_reference_is_not_fetched(stack, chart_repository):
    chart_repository.add(shop())
    link = preview(stack, request_for(f"{chart_repository.url}/zorblat/shop", "greeting: hi\n"))["link"]
    assert link["same_findings"] and "zorblat" not in json.dumps(link)
    assert not [each.path for each in chart_repository.requests if "redact" in each.path]


def test_what_the_chart_generates_does_not_look_like_a_secret(stack, chart):
    link = preview(stack, request_for(chart, "activation: abcdef\n"))["link"]
    passwords = set(re.findall(r"  password: (.*?)(?:\\n|\", )", json.dumps(link)))
    assert passwords == {"(generated at random)"}


def test_what_was_copied_from_a_public_charts_values_stays_unless_it_sets_a_credential(stack, chart_repository):
    defaults = "# password: example-only\nhostKey: AAAAC3NzaC1lZDI1NTE5AAAAIAfuCHKVTjquxvt6CM6\ntoken: well-known\n"
    chart = chart_repository.add(shop() | {"values.yaml": shop()["values.yaml"] + defaults.encode()})
    link = preview(stack, request_for(chart, defaults + "# password: my-own\n"))["link"]
    assert [each["line"] for each in link["masked"]] == [3, 4]
