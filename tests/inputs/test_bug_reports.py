import re

import pytest

from playground.charts.reference import ChartReference
from tests.support.pastes import lines, read

REPORT = """\
Ingress is refused when TLS is on

### Name and Version

bitnami/web 4.2.1

### What happened

The chart's defaults are:

```yaml
ingress:
  enabled: false
```

These are the values that we deploy with Flux:

```yaml
ingress:
  enabled: true

  tls: yes
```

It renders this:

```yaml
apiVersion: networking.k8s.io/v1
kind: Ingress
```

```
Error: INSTALLATION FAILED: cannot unmarshal bool
```

As a workaround we use these values:

```yaml
ingress:
  tls: []
```

### Versions

- **Kubernetes version:** v1.25.4-eks-1
- Flux: 2.4.0
"""
TERRAFORM = """\
The plan fails on a list of zones

[reporter]

Provider version: v2.8.0

provider "helm" {}

resource "helm_release" "x" {
  repository = "https://charts.example.com"
  chart      = "web"

  set {
    name  = "zones"
    value = "a,b"
  }
}

This is what I get:

\u2502 Error: failed parsing key "zones" with value a,b, key "b" has no value
\u2502
\u2502   with helm_release.x,

[maintainer]

Please try this:

set {
  name  = "zones"
  value = "{a,b}"
}
"""


def as_copied_from_a_browser(markdown):
    return re.sub(r"```\w*|### |\*\*", "", markdown)


@pytest.mark.parametrize("form", [str, as_copied_from_a_browser])
def test_inputs_are_told_from_defaults_output_and_workarounds(form):
    release = read(form(REPORT))
    assert lines(release) == {("ingress", "enabled"): 20, ("ingress", "tls"): 22}
    assert (release.chart, release.kube_version) == (ChartReference("bitnami/web", version="4.2.1"), "1.25.4-eks-1")
    assert (release.deployer.name, release.deployer.helm_version) == ("flux", "3.16.4")
    assert release.reported_error == "Error: INSTALLATION FAILED: cannot unmarshal bool"


@pytest.mark.parametrize(
    ("lead_in", "failing"), [("I fixed it by changing", "old"), ("It broke when I changed", "new")]
)
def test_of_two_blocks_the_one_that_failed_counts(lead_in, failing):
    report = f"### What happened\n\n{lead_in}\n\n```yaml\nmode: old\n```\n\nto\n\n```yaml\nmode: new\n```\n"
    assert read(report).values == {"mode": failing}


def test_a_command_outranks_a_deployer_named_in_prose():
    report = "### What happened\n\nIt is for Argo CD, and ArgoCD needs it.\n\n```\nhelm install a b/c --set d=e\n```\n"
    assert read(report).deployer.name.startswith("helm")


def test_assignments_in_prose_count_up_to_the_remedy():
    report = "### What happened\n\nI set a.b = true and `c.d=2`, and it fails.\n\nAs a workaround, set e.f = 1.\n"
    assert read(report).values == {"a": {"b": True}, "c": {"d": 2}}


def test_the_reported_version_goes_with_a_given_repository_but_not_with_an_archive():
    assert read(REPORT, chart="https://charts.example.com/web").chart.version == "4.2.1"
    assert read(REPORT, chart="https://charts.example.com/web-1.0.0.tgz").chart.version == ""


def test_the_reporters_terraform_counts_and_not_a_reply():
    release = read(TERRAFORM)
    assert (release.deployer.name, release.deployer.helm_version, release.chart.chart) == ("terraform2", "3.9.0", "web")
    assert release.problems[0].places[0].line == 15
    assert release.reported_error == f"Error: {release.problems[0].tool_message}"


def test_a_command_gets_the_values_that_it_names():
    report = (
        "It does not install for me.\n\n```console\n$ helm repo add ex https://c.io\n$ cat mine.yaml\na: 1\n"
        "$ helm install x ex/web -f mine.yaml --set b=2\nError: no\n```\n\nHelm version: v4.0.1\n"
    )
    release = read(report)
    assert (lines(release), release.chart) == ({("a",): 6, ("b",): 7}, ChartReference("web", "https://c.io"))
    assert release.deployer.helm_version == "4.0.5"


def test_a_report_with_only_prose_asks_for_its_values():
    report = "The chart does not render with annotations.\n\nChart version: 1.2.3\n"
    assert "Add its values" in read(report).problems[0].message
    assert (read({"report": report, "v.yaml": "a: 1"}).values, read({"report": report, "v.yaml": "a: 1"}).problems) == (
        {"a": 1},
        (),
    )


def test_the_steps_to_reproduce_give_values_that_no_code_does():
    steps = "It does not render for me.\n\nSteps to reproduce\n\n1. Set a.on: true\n2. Set `notes: k: v`\n"
    report = steps + "3. Render it after uncommenting the issuer.email field\n\nWorkaround\n\nSet a.on: false\n"
    release = read(report)
    assert [(s.path, s.place.line, s.stand_in) for s in release.settings] == [
        (("issuer", "email"), 7, True),
        (("a", "on"), 5, False),
        (("notes", "k"), 6, False),
    ]
    assert (release.values["a"], len(release.documents), release.problems) == ({"on": True}, 3, ())
    assert set(read({"report": report, "v.yaml": "b: 1"}).values) == {"issuer", "b"}


@pytest.mark.parametrize(
    "report",
    [
        "Skip to content\nIssues 4\nIt fails #12\nkim opened this issue today\nComments\nkim commented today\n"
        "These are the values we use:\na: 1\nb: 2\nlee commented today\nc: 3\n",
        "These are the values we use:\n```yaml\na: 1\n...\nb: 2\n```\n",
        "These are the values we use.\n\nmy-values.yaml:\na: 1\n...\nb: 2\n",
        "It fails on my cluster.\n1. Install it with helm install web x/web --set a=1,b=2\n",
        "I ran this command here: `helm install web x/web -f v.yaml --set a=1,b=2`\n\nhelm: v3.9.4\nk8s: v1.22.0\n",
        "These are my two commands:\n```\nhelm install op x/op\nhelm install web x/web --set a=1,b=2\n```\n",
    ],
)
def test_the_values_are_found_among_menus_elisions_versions_and_other_commands(report):
    release = read(report)
    assert (release.values, release.problems) == ({"a": 1, "b": 2}, ())
