import pytest

from playground.charts.reference import ChartReference
from playground.inputs.release import Put, Rename
from tests.support.pastes import lines, moved, read, repaired

OBJECT = "apiVersion: helm.cattle.io/v1\nkind: %s\nmetadata: {name: app, namespace: kube-system}\nspec:\n%s"


def chart(more=""):
    return OBJECT % ("HelmChart", f"  chart: web\n  repo: https://charts.test\n  version: 1.2.0\n{more}")


def test_the_release_is_named_after_the_object():
    release = read(chart("  targetNamespace: shop\n"))
    assert (release.name, release.namespace, release.syntax) == ("app", "shop", "k3s")
    assert release.chart == ChartReference("web", "https://charts.test", "1.2.0")


def test_the_config_beats_the_charts_values_and_set_beats_both():
    own = "  set: {e: set}\n  values: {b: tree, c: tree}\n  valuesContent: |\n    {a: text, b: text}\n"
    own += "  valuesSecrets: [{name: s, keys: [k]}]\n"
    secret = "---\napiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  k: |\n    {c: secret, d: secret}\n"
    config = OBJECT % ("HelmChartConfig", "  valuesContent: |\n    d: config\n    e: config\n")
    release = read({"config.yaml": config, "chart.yaml": chart(own) + secret})
    assert release.values == {"a": "text", "b": "tree", "c": "secret", "d": "config", "e": "set"}
    assert (release.resources, release.gaps, lines(release)[("d",)]) == (("HelmChart/app",), (), 6)
    assert "secret" in release.secrets


def test_set_types_only_integers_booleans_and_null():
    paste = chart('  set:\n    a.b: 1\n    c: "2"\n    d: "True"\n    e: "x,y\\\\,z"\n')
    assert read(paste).values == {"a": {"b": 1}, "c": "2", "d": True, "e": "x,y,z"}
    assert moved(paste, Put(("c",), 2)) == paste.replace('"2"', "2")
    assert moved(paste, Rename(("a", "b"), ("a", "c"))) == paste.replace("a.b", "a.c")


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("  set: {a: true}\n", '  set: {a: "true"}\n'),
        ("  valuesContent:\n    a: 1 # one\n", "  valuesContent: |\n    a: 1 # one\n"),
    ],
)
def test_what_the_resources_schema_refuses_is_mended(wrong, right):
    assert repaired(chart(wrong)) == chart(right)


def test_a_new_value_goes_into_values_content():
    assert moved(chart(), Put(("a", "b"), 1)) == chart("  valuesContent: |\n    a:\n      b: 1\n")


def test_a_config_alone_needs_its_chart_and_is_never_whole():
    config = OBJECT % ("HelmChartConfig", "  valuesContent: |\n    a: 1\n")
    assert "which was not given" in read(config).refusal.message
    given = read(config, chart="traefik/traefik")
    assert (given.values, [gap.step for gap in given.gaps]) == ({"a": 1}, ["judged"])
