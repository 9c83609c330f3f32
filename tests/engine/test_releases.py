"""Pastes with several releases."""

from dataclasses import replace

import pytest

from playground import check, error_boundary, explore, pipeline
from playground.request import File
from tests.support.engine import CONFIG_MAP, faults, on_sample, spots
from tests.support.pastes import request_of
from tests.support.repositories import chart_files, write_files

TYPO = 'set = [{ name = "replicaCont", value = 2 }]'
FLUX = "---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: %s\nspec:\n  values: %s\n"


def release(name, *lines, chart="./chart"):
    return (
        "\n  ".join([f'resource "helm_release" "{name}" {{', f'name = "{name}"', f'chart = "{chart}"', *lines])
        + "\n}\n"
    )


def verdicts(report):
    return {each.name: each.verdict for each in report.releases}


@pytest.fixture
def chart(tmp_path):
    """Makes a local chart that prints its `size` in this way."""

    def make(name, printed="{{ .Values.size | quote }}"):
        files = {"values.yaml": "size: small\n", "templates/configmap.yaml": f"{CONFIG_MAP}  size: {printed}\n"}
        return str(write_files(tmp_path / name, chart_files(name, files=files)))

    return make


def test_the_report_covers_every_release(engine):
    text = release("one", 'set = [{ name = "replicaCount", value = 2 }]') + release("two", TYPO.replace("2", "3"))
    report = engine.check(on_sample(text, name="main.tf"))
    assert verdicts(report) == {"helm_release.one": "clean", "helm_release.two": "warning"}
    assert (report.verdict, report.status, report.releases[1].setup.location.line) == ("warning", "complete", 6)
    assert [(each.releases, spots(each)[0]) for each in report.findings] == [(("helm_release.two",), "main.tf:9")]
    assert [(each.release, each.object) for each in report.diff] == [("helm_release.one", "Deployment/one")]


def test_asking_for_one_release_checks_only_that_and_says_so(engine):
    report = engine.check(on_sample(release("one") + release("two", TYPO), name="main.tf", resource="one"))
    assert (report.verdict, report.releases) == ("clean", ())
    assert report.assumptions[0].message == "The paste has 2 releases. Only helm_release.one is checked."


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (['for_each = { a = 1, b = "many" }', "values = [yamlencode({ replicaCount = each.value })]"], '["a"] ["b"]'),
        (["count = 2", 'values = [yamlencode({ replicaCount = [1, "many"][count.index] })]'], "[0] [1]"),
    ],
)
def test_every_instance_is_checked(engine, lines, expected):
    report = engine.check(on_sample(release("x", *lines), name="main.tf"))
    assert verdicts(report) == dict(
        zip((f"helm_release.x{key}" for key in expected.split()), ("clean", "error"), strict=True)
    )


def test_a_line_that_instances_share_is_one_finding_with_its_fix(engine):
    request = on_sample(release("x", "for_each = { a = 1, b = 2 }", TYPO), name="main.tf")
    (finding,) = engine.check(request).findings
    assert len(finding.releases) == 2
    assert engine.check(engine.applied(request, finding.fixes[0])).verdict == "clean"
    assert engine.check(replace(request, resource='helm_release.x["b"]')).findings[0].fixes


def test_namesakes_are_told_apart(engine):
    report = engine.check(on_sample(FLUX % ("app", "{}") + FLUX % ("app", "{replicaCount: many}")))
    assert verdicts(report) == {"HelmRelease/app": "clean", "HelmRelease/app (2)": "error"}


def test_a_document_that_does_not_parse_stops_no_other(engine):
    request = on_sample(FLUX % ("one", "\n\treplicaCount: 2") + FLUX % ("two", "{replicaCont: 2}"))
    report = engine.check(request)
    assert verdicts(report) == {"HelmRelease/one": "error", "HelmRelease/two": "warning"}
    assert all(finding.fixes for finding in report.findings)


def test_a_release_for_another_deployer_is_not_passed_over(engine):
    other = "---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nspec: {}\n"
    report = engine.check(on_sample(FLUX % ("one", "{}") + other))
    assert (report.verdict, report.coverage.read) == ("unchecked", "part")


def test_neither_a_limit_nor_a_missing_chart_nor_a_crash_stops_the_others(engine, chart, monkeypatch):
    def crashing(report, evaluation, original=pipeline._with_cluster):
        return 1 / 0 if evaluation.release.name == "crash" else original(report, evaluation)

    monkeypatch.setattr(pipeline, "_with_cluster", crashing)
    app, deep = chart("app"), "{a: " * 300 + "1" + "}" * 300
    lines = [f"deep {app} -f - <<EOF\n{deep}\nEOF", f"lost {app}x", f"crash {app}", f"fine {app}"]
    report = error_boundary.check(request_of("".join(f"helm install {each}\n" for each in lines)), engine.services)
    assert [each.status for each in report.releases] == ["failed", "failed", "failed", "complete"]
    assert (report.status, report.verdict, report.releases[3].verdict) == ("failed", "unchecked", "clean")


def test_releases_that_there_is_no_time_for_are_unchecked(engine, monkeypatch):
    monkeypatch.setenv("PLAYGROUND_MAX_CHECK_SECONDS", "0")
    report = engine.check(on_sample(release("one") + release("two"), name="main.tf"))
    assert set(verdicts(report).values()) == {"unchecked"} and "CHECK_SECONDS" in report.findings[0].message


def test_every_verdict_comes_before_any_fix(engine):
    text = release("one", 'set = [{ name = "replicaCount", value = "many" }]') + release("two")
    reports = list(check.stages(on_sample(text, name="main.tf"), engine.services))
    assert list(dict.fromkeys(each.stage for each in reports)) == [
        "reading",
        "fetching",
        "rendering",
        "verdict",
        "fixes",
    ]
    first = next(each for each in reports if each.stage == "verdict")
    assert list(verdicts(first).values()) == ["error", "unchecked"]


def test_a_file_is_read_only_by_the_release_that_names_it(engine):
    text = "".join(release(name, f'values = [file("{name}/values.yaml")]') for name in ("one", "two", "three"))
    request = on_sample(text + release("four"), name="main.tf")
    files = File("one/values.yaml", "replicaCount: many\n"), File("two/values.yaml", "replicaCount: 2\n")
    request = replace(request, inputs=(*request.inputs, *files))
    assert list(verdicts(engine.check(request)).values()) == ["error", "clean", "unchecked", "clean"]
    assert explore.plain_values(replace(request, resource="two"), engine.services) == "replicaCount: 2\n"


def test_the_chart_option_is_for_the_releases_of_that_chart(engine, chart):
    paste = release("one", chart=chart("first")) + release("two", chart="./second")
    report = engine.check(request_of({"main.tf": paste}, chart=chart("second")))
    assert [(each.setup.chart_name, each.unused_options) for each in report.releases] == [
        ("first", ("chart",)),
        ("second", ()),
    ]


def test_a_fix_that_would_change_another_release_is_only_advice(engine, chart):
    values = 'values = [file("shared.yaml")]'
    one = release("one", values, chart=chart("first"))

    def finding_beside(other, **options):
        paste = {"main.tf": one + release("two", values, chart=other), "shared.yaml": "sise: big\n"}
        return faults(engine.check(request_of(paste, **options)))[0]

    assert finding_beside(chart("alike")).fixes
    reader = chart("reader", "{{ .Values.sise | default .Values.size | upper }}-{{ .Values.size }}")
    for finding in finding_beside(reader), finding_beside(reader, resource="one"):
        assert not finding.fixes and "`helm_release.two` uses the same lines" in finding.advice


def test_no_fix_is_shown_before_it_is_known_to_leave_the_others_unharmed(engine, chart, monkeypatch):
    monkeypatch.setattr(check, "PROGRESS_SECONDS", -1)
    slip = 'set = [{ name = "sise", value = "big" }]'
    paste = release("one", slip) + release("two", slip)
    *early, last = check.stages(request_of({"main.tf": paste}, chart=chart("first")), engine.services)
    assert any(faults(report) for report in early) and not any(each.fixes for r in early for each in r.findings)
    assert [len(each.fixes) for each in faults(last)] == [1, 1]


def test_a_sensitive_value_of_one_release_is_masked_in_the_others(engine):
    secret = 'set_sensitive = [{ name = "logLevel", value = "Marmalade41" }]'
    text = release("one", secret) + release("two", TYPO + " # Marmalade41")
    report = engine.check(on_sample(text, name="main.tf"))
    assert report.findings and "Marmalade41" not in repr(report)


def test_each_release_upgrades_its_counterpart_and_a_new_one_is_installed(engine):
    old = release("one", 'set = [{ name = "service.enabled", value = true }]') + release("gone")
    request = on_sample(release("new") + release("one"), name="main.tf", upgrade_from_values=(File("old.tf", old),))
    report = engine.check(request)
    assert [each.unused_options for each in report.releases] == [("upgrade_from_values",), ()]
    assert [(each.rule, each.releases) for each in report.findings] == [
        ("not-checked", ("helm_release.one",)),
        ("object-deleted", ("helm_release.one",)),
    ]
    assert "helm_release.gone" in report.findings[0].message
