"""Secrets planted in every syntax are in nothing that is kept. Each @name@ is one, too plain to be found by shape."""

import base64
import json
import re

import pytest

from playground.charts.archive import pack
from tests.support.repros import REFUSED_LABEL, all_that_is_kept, leaked, preview, request_for, share, shop

VALUES = """\
# the old password: @comment@
auth:
  password: @loser@
  password: "@named@"
activation: @flows@
hashed: @hashed@
greeting: postgres://shop:@url@@db/shop
env:
  - name: API_TOKEN
    value: @env@
podLabels:
  public: true
"""
TERRAFORM = """\
variable "greeting" {
  sensitive = true
  default   = "@default@"
}
locals {
  code = "@local@"
}
resource "helm_release" "shop" {
  name       = "shop"
  repository = "REPOSITORY"
  chart      = "shop"
  repository_password = "@repository@"
  values = [yamlencode({ hashed = upper("@computed@"), podLabels = { public = true } })]
  set = [
    { name = "greeting", value = var.greeting },
    { name = "activation", value = local.code },
    { name = "auth.password", value = data.vault.shop.word },
  ]
  set_sensitive = [{ name = "annotations.one", value = "@sensitive@" }]
  set_wo = [{ name = "annotations.two", value = "@writeonly@" }]
  set_wo_revision = 1
}
"""
COMMAND = """\
CODE=@variable@
helm install shop shop --repo REPOSITORY --password @flag@ --set auth.password=@overridden@ \\
  --set-string auth.password='@set@',activation=$CODE --set-json 'hashed="@json@"' --set podLabels.public=true
"""
FLUX = """\
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: shop}
spec: {url: "REPOSITORY"}
---
apiVersion: v1
kind: Secret
metadata: {name: shop}
data:
  values.yaml: BASE64(greeting: @encoded@)
  one: BASE64(@target@)
  unused: BASE64(@unused@)
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop}
spec:
  chart: {spec: {chart: shop, sourceRef: {kind: HelmRepository, name: shop}}}
  valuesFrom:
    - {kind: Secret, name: shop}
    - {kind: Secret, name: shop, valuesKey: one, targetPath: annotations.one}
  values:
    activation: @inline@
    podLabels: {public: true}
"""
ARGO = """\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop}
spec:
  source:
    repoURL: REPOSITORY
    chart: shop
    targetRevision: 1.0.0
    helm:
      values: |
        hashed: @block@
        podLabels: {public: true}
      parameters:
        - {name: auth.password, value: @parameter@}
        - {name: activation, value: @flows@}
"""
REPORT = """\
Install fails on a label

My password is @prose@ and it worked before. These are my values:

```yaml
activation: @flows@
podLabels:
  public: true
```

The output:

```
apiVersion: v1
kind: Secret
data:
  activation: BASE64(code=@flows@)
  other: BASE64(@quoted@)
```
"""
BROKEN_YAML = "auth:\n  password: @named@\n   user: [\ntoken: '@unclosed@\n"
BROKEN_HCL = 'resource "helm_release" "a" {\n  set_sensitive {\n    name = "greeting"\n    value = "@open@\n'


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


@pytest.mark.parametrize("syntax", ["values", "terraform", "command", "flux", "argo", "report"])
def test_no_secret_is_kept_and_the_findings_stay(stack, chart, plant, syntax):
    check = request_for(chart if syntax in ("values", "report") else None, plant(globals()[syntax.upper()]), "paste")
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
    files = shop() | {"ci/prod.yaml": plant("auth:\n  password: @inchart@\n").encode()}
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


def test_what_the_chart_generates_does_not_look_like_a_secret(stack, chart):
    link = preview(stack, request_for(chart, "activation: abcdef\n"))["link"]
    passwords = set(re.findall(r"  password: (.*?)(?:\\n|\", )", json.dumps(link)))
    assert passwords == {"(generated at random)"}


def test_what_was_copied_from_a_public_charts_values_stays_unless_it_sets_a_credential(stack, chart_repository):
    defaults = "# password: example-only\nhostKey: AAAAC3NzaC1lZDI1NTE5AAAAIAfuCHKVTjquxvt6CM6\ntoken: well-known\n"
    chart = chart_repository.add(shop() | {"values.yaml": shop()["values.yaml"] + defaults.encode()})
    link = preview(stack, request_for(chart, defaults + "# password: my-own\n"))["link"]
    assert [each["line"] for each in link["masked"]] == [3, 4]
