import pytest

from playground.charts.chart import Chart
from playground.inputs import read_with_chart
from playground.inputs.release import Put
from playground.request import CheckRequest, File
from tests.inputs.test_gitops import application, helm_release
from tests.support.engine import CONFIG_MAP, faults, spots
from tests.support.pastes import request_of

FILES = {
    "Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
    "values.yaml": "level: info\nregion: eu\n",
    "env/prod.yaml": "# production\r\nlevel: warn\r\n",
    "env/typo.yml": "level: true\n",
    "templates/settings.yaml": CONFIG_MAP + "  level: {{ .Values.level }}\n  region: {{ .Values.region | quote }}\n",
}
CHART = Chart({name: text.encode() for name, text in FILES.items()})
IN_GIT = "repoURL: https://g.io/r\n    path: charts/web"


def argo(*names):
    return application(f"      valueFiles: {list(names)}\n", IN_GIT)


def flux(*names, chart="web", kind="HelmRepository"):
    reference = f"sourceRef: {{kind: {kind}, name: ex}}"
    return helm_release(f"  chart:\n    spec: {{chart: {chart}, {reference}, valuesFiles: {list(names)}}}\n")


def places(paste):
    release = read_with_chart(request_of(paste), CHART)
    return [(setting.value, setting.place.file, setting.place.line) for setting in release.settings]


def with_chart(paste):
    files = tuple(File(f"chart/{name}", text) for name, text in FILES.items())
    return CheckRequest((File("paste", paste.replace("chart: web", "chart: ./web")),), chart_files=files)


def without_source(paste):
    return with_chart(paste.replace(IN_GIT, "path: web").replace(", name: ex", ""))


@pytest.mark.parametrize(
    "paste",
    [
        argo("values.yaml", "./env/prod.yaml"),
        argo("/charts/web/env/prod.yaml"),
        argo("env/*.yaml"),
        flux("values.yaml", "env/prod.yaml"),
        flux("./charts/web/env/prod.yaml", chart="./charts/web", kind="GitRepository"),
    ],
)
def test_a_file_that_the_chart_ships_is_read(paste):
    assert places(paste) == [("warn", "chart/env/prod.yaml", 2)]


@pytest.mark.parametrize("name", ["$values/env/prod.yaml", "../env/prod.yaml", "prod.yaml"])
def test_a_file_from_elsewhere_gets_a_stand_in(name):
    release = read_with_chart(request_of(argo(name)), CHART)
    assert not release.settings
    assert "was not pasted" in release.assumptions[0].message


@pytest.mark.parametrize("manifest", [argo, flux])
def test_a_pasted_file_wins_over_the_shipped_one(manifest):
    assert places({"app": manifest("env/prod.yaml"), "prod.yaml": "level: mine"}) == [("mine", "prod.yaml", 1)]


def test_a_pasted_file_goes_to_the_name_that_fits_it_best():
    paste = {"app": argo("env/values.yaml", "values.yaml"), "env/values.yaml": "level: mine"}
    assert ("info", "chart/values.yaml", 1) in places(paste)


def test_a_manifest_is_not_taken_for_the_file_that_it_lists():
    assert places({"prod.yaml": argo("env/prod.yaml")}) == [("warn", "chart/env/prod.yaml", 2)]


def test_a_shipped_value_is_changed_in_place_or_overridden():
    ways = read_with_chart(request_of(argo("env/prod.yaml")), CHART).write(Put(("level",), "debug"))
    assert [{edit.file for edit in way.edits} for way in ways[:2]] == [{"chart/env/prod.yaml"}, {"paste"}]


@pytest.mark.parametrize(
    ("names", "has_defaults"),
    [(["env/prod.yaml"], False), (["values.yaml", "env/prod.yaml"], True), (["env/prod.yaml", "gone.yaml"], True)],
)
def test_flux_replaces_the_defaults_unless_they_are_listed(engine, names, has_defaults):
    request = without_source(flux(*names))
    text = engine.evaluate(request).objects.readable_text
    assert ("level: warn" in text, '"eu"' in text) == (True, has_defaults)


def test_a_fault_in_a_shipped_file_is_blamed_and_fixed_there(engine):
    request = without_source(argo("env/typo.yml"))
    (finding,) = faults(engine.check(request))
    assert "chart/env/typo.yml:1" in spots(finding)
    assert finding.fixes
    assert not any(faults(engine.check(engine.applied(request, fix))) for fix in finding.fixes)
