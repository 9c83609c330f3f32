"""Faults of the input that only the chart's manuals, its examples or its other templates explain."""

import pytest

from playground.request import CheckRequest, File
from tests.support.engine import CONFIG_MAP, faults, on_sample, spots
from tests.support.overlays import CACHE, EXTRA, data, defaults, depending_on, pod


def printing(*paths):
    """A template that prints each of these values."""
    return data(*(f"  {path}: {{{{ toJson .Values.{path} | quote }}}}" for path in paths))


GATE = printing("auth.secret") | defaults("auth: {secret: ''}")
LOGIN = printing("auth.password", "auth.username") | defaults("auth: {password: '', username: ''}")
HOSTS = data("  {{- range .Values.hosts }}", "  {{ .host }}: served", "  {{- end }}")
SENTINEL = data(
    "  {{- if .Values.sentinel.enabled }}",
    "  size: {{ .Values.replica.size }}",
    "  zone: {{ .Values.replica.zone }}",
    "  {{- else }}",
    "  size: {{ .Values.master.size }}",
    "  zone: {{ .Values.master.zone }}",
    "  {{- end }}",
) | defaults("sentinel: {enabled: false}", "master: {size: s, zone: a}", "replica: {size: s, zone: a}")
TLS = data("  tls: x{{ if .Values.tls }}y{{ end }}", "  more: {{ toJson .Values.extraTls | quote }}")
TLS |= defaults("tls: false", "extraTls: []")
FILES = data(
    "  {{- range $name, $text := .Values.files }}", "  {{ $name }}: {{ toJson $text | quote }}", "  {{- end }}"
)

MENDED = {
    "a key that the upgrade notes rename": (
        "token: abc\n",
        GATE | {"README.md": "## To 2.0\n\nThe `token` was renamed to `auth.secret`.\n"},
        "auth:\n  secret: abc\n",
    ),
    "a key that a table pairs with its successor": (
        "token: abc\n",
        GATE | {"README.md": "| old | new |\n| --- | --- |\n| `token` | `auth.secret` |\n"},
        "auth:\n  secret: abc\n",
    ),
    "a key whose comment names its successor": (
        "token: abc\n",
        printing("auth.secret") | defaults("auth: {secret: ''}", "# Deprecated: use `auth.secret`.", "token: ''"),
        "auth:\n  secret: abc\n",
    ),
    "a key that the chart refuses by name": (
        "token: abc\n",
        GATE | {"templates/NOTES.txt": '{{ if .Values.token }}{{ fail "token is now auth.secret" }}{{ end }}'},
        "auth:\n  secret: abc\n",
    ),
    "keys with the same wrong prefix": (
        "samplePassword: abc\nsampleUsername: def\n",
        LOGIN,
        "auth:\n  password: abc\n  username: def\n",
    ),
    "keys that lack the same parent": (
        "password: abc\nusername: def\n",
        LOGIN,
        "auth:\n  password: abc\n  username: def\n",
    ),
    "a key that only your own template reads": (
        "domian: example.com\nline: a{{ .Values.domain }}\n",
        data("  a: {{ tpl .Values.line . }}"),
        "domain: example.com\nline: a{{ .Values.domain }}\n",
    ),
    "a section that your own template stops at": (
        "ports:\n  web: {number: 1}\nsyslog:\n  number: 2\nline: a{{ .Values.ports.syslog.number }}\n",
        data("  a: {{ tpl .Values.line . }}", "  b: {{ toJson .Values.ports | quote }}"),
        "ports:\n  web: {number: 1}\n  syslog:\n    number: 2\nline: a{{ .Values.ports.syslog.number }}\n",
    ),
    "a key that only a comment shows": (
        "config:\n  devices: sda\n",
        data('  {{- $all := dict "config" .Values.config }}', "  a: x{{ $all.config.device }}")
        | defaults("config: {}", "#  device: sdb"),
        "config:\n  device: sda\n",
    ),
    "a list of one where the chart takes one": (
        "hosts:\n  - a.example.com\n",
        printing("hostname") | defaults("hostname: app.local"),
        "hostname: a.example.com\n",
    ),
    "texts where the example has maps": (
        "hosts:\n  - a.example.com\n",
        HOSTS | defaults("hosts: []", "  # - host: app.local"),
        "hosts:\n  - host: a.example.com\n",
    ),
    "a level that the chart's own test has": (
        "rules:\n  - alert: down\n",
        data("  a: {{ toJson .Values.rules.groups | quote }}")
        | defaults("rules: {}")
        | {"ci/rules.yaml": "rules:\n  groups:\n    - alert: up\n"},
        "rules:\n  groups:\n    - alert: down\n",
    ),
    "a section that a switch replaces with another": (
        "sentinel:\n  enabled: true\nmaster:\n  size: large\n  zone: north\n",
        SENTINEL,
        "sentinel:\n  enabled: true\nreplica:\n  size: large\n  zone: north\n",
    ),
    "a container's field in the pod's value": (
        "podSecurityContext:\n  readOnlyRootFilesystem: true\n",
        pod(
            "  securityContext: {{- toYaml .Values.podSecurityContext | nindent 4 }}",
            "  initContainers:",
            "  - name: a",
            "    image: a",
            "    securityContext: {{- toYaml .Values.containerSecurityContext | nindent 6 }}",
        )
        | defaults("podSecurityContext: {}", "containerSecurityContext: {}"),
        "containerSecurityContext:\n  readOnlyRootFilesystem: true\n",
    ),
    "a list where the chart has a switch": ("tls:\n  - secretName: a\n", TLS, "extraTls:\n  - secretName: a\n"),
    "a block that fails to switch off": (
        "cache:\n  enabled: false\n",
        data("  a: x{{ if .Values.cache }}y{{ end }}") | defaults("cache: true"),
        "cache: false\n",
    ),
    "a list whose index is printed as a key": (
        "files:\n  - a.txt: b\n",
        FILES | defaults("files: {}"),
        "files:\n  a.txt: b\n",
    ),
    "a wrong line in a block that goes through tpl": (
        'settings: |\n  region: north\n   zone: "{{ .Release.Name }}"\n',
        data("  {{- tpl .Values.settings . | nindent 2 }}"),
        'settings: |\n  region: north\n  zone: "{{ .Release.Name }}"\n',
    ),
}
SILENT = {
    "a list for a loop that counts its items": (
        "files: [a]\n",
        data("  {{- range $i, $text := .Values.files }}", "  {{ $i }}: {{ $text }}", "  {{- end }}")
        | defaults("files: {}"),
    ),
    "a block where the default is a switch, and the block is read": (
        "tls: {a: b}\n",
        printing("tls") | defaults("tls: false"),
    ),
    "a wrapper's values under the subchart's name": (
        "{}\n",
        CACHE
        | depending_on("- {name: cache, version: 1.0.0}")
        | defaults("cache: {memory: 1g}")
        | {"templates/service.yaml": ""},
    ),
    "a list of flags written as a map, to be merged": (
        "args: {level: --level=debug}\n",
        data("  a: run{{ range .Values.args }} {{ . }}{{ end }}") | defaults("args: []"),
    ),
}


@pytest.mark.parametrize(("values", "chart", "mended"), MENDED.values(), ids=MENDED)
def test_one_cause_is_one_finding_with_one_fix(engine, values, chart, mended):
    request = on_sample(values, chart)
    (finding,) = faults(engine.check(request))
    assert not finding.ambiguous
    assert engine.applied(request, finding.fixes[0]).inputs[0].text == mended


@pytest.mark.parametrize(("values", "chart"), SILENT.values(), ids=SILENT)
def test_input_that_only_resembles_these_is_clean(engine, values, chart):
    assert faults(engine.check(on_sample(values, chart))) == []


def chart_folder(folder, files):
    for name, text in {"Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n", **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return str(folder)


def test_a_key_of_the_installed_chart_goes_to_the_one_that_now_feeds_its_field(engine, tmp_path):
    old, new = (
        chart_folder(
            tmp_path / name, {"values.yaml": f"{name}: s\n", EXTRA: f"{CONFIG_MAP}  a: {{{{ .Values.{name} }}}}\n"}
        )
        for name in ("flavour", "size")
    )
    request = CheckRequest((File("values.yaml", "flavour: large\n"),), chart=new, upgrade_from=old)
    (finding,) = faults(engine.check(request))
    assert engine.applied(request, finding.fixes[0]).inputs[0].text == "size: large\n"


def test_a_version_in_a_selector_is_the_charts_fault(engine, tmp_path):
    template = (
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: app}\nspec:\n  selector:\n    matchLabels:\n"
        "      chart: v{{ .Chart.Version }}\n  template:\n    metadata:\n      labels:\n"
        "        chart: v{{ .Chart.Version }}\n    spec: {containers: [{name: a, image: a}]}\n"
    )
    old = chart_folder(tmp_path / "old", {EXTRA: template})
    new = chart_folder(tmp_path / "new", {EXTRA: template, "Chart.yaml": "apiVersion: v2\nname: app\nversion: 2.0.0\n"})
    (finding,) = faults(engine.check(CheckRequest((File("values.yaml", "{}\n"),), chart=new, upgrade_from=old)))
    assert (finding.rule, finding.culprit, spots(finding)[0]) == ("immutable-field", "chart", f"chart/{EXTRA}:7")


def upgrading(tmp_path, name, text, **options):
    template = CONFIG_MAP + "  a: {{ .Values.size }}\n"
    old = chart_folder(tmp_path / "old", {"values.yaml": "size: s\n", EXTRA: template})
    template += "  b: x{{ if .Values.backup.enabled }}y{{ end }}\n"
    new = chart_folder(tmp_path / "new", {"values.yaml": "size: m\nbackup: {enabled: false}\n", EXTRA: template})
    return CheckRequest((File(name, text),), chart=new, upgrade_from=old, **options)


REUSING = "helm upgrade a b/c \\\n  --reuse-values\n"


def test_reused_values_lack_the_new_charts_defaults(engine, tmp_path):
    request = upgrading(tmp_path, "a.sh", REUSING)
    (finding,) = faults(engine.check(request))
    assert (finding.rule, finding.severity, spots(finding)[0]) == ("displaced-setting", "error", "a.sh:2")
    assert "nil pointer" in finding.tool_message and f"chart/{EXTRA}:7" in spots(finding)
    assert engine.applied(request, finding.fixes[0]).inputs[0].text == REUSING.replace("--", "--reset-then-")


def test_terraform_reuses_them_too_and_has_only_advice(engine, tmp_path):
    text = 'resource "helm_release" "a" {\n  name = "a"\n  chart = "c"\n  reuse_values = true\n}\n'
    (finding,) = faults(engine.check(upgrading(tmp_path, "main.tf", text)))
    assert (finding.rule, spots(finding)[0], finding.fixes) == ("displaced-setting", "main.tf:4", ())


def test_old_defaults_that_deploy_are_only_noted(engine, tmp_path):
    installed = (File("installed.yaml", "backup: {enabled: false}\n"),)
    report = engine.check(upgrading(tmp_path, "a.sh", REUSING, upgrade_from_values=installed))
    (finding,) = (each for each in report.findings if each.rule == "displaced-setting")
    assert (finding.severity, finding.message) == (
        "info",
        "The upgrade keeps the installed chart's default for `size`.",
    )


@pytest.mark.parametrize("flags", ["--reuse-values=false", "--reuse-values --reset-values"])
def test_a_command_that_does_not_reuse_gets_the_new_defaults(engine, tmp_path, flags):
    report = engine.check(upgrading(tmp_path, "a.sh", f"helm upgrade a b/c {flags}\n"))
    assert "displaced-setting" not in [finding.rule for finding in report.findings]


def test_a_section_of_another_chart_is_not_sent_to_a_far_namesake(engine):
    chart = printing("store.cache.metrics.port") | defaults("store: {cache: {metrics: {port: 1}}}")
    (finding,) = faults(engine.check(on_sample("metrics:\n  interval: 5s\n", chart)))
    assert (finding.rule, finding.fixes) == ("unread-key", ())


def test_both_values_that_trip_a_guard_are_blamed(engine):
    guard = '{{ if and .Values.fast .Values.safe }}{{ fail "Choose one." }}{{ end }}'
    (finding,) = faults(engine.check(on_sample("fast: true\nlogLevel: a\nsafe: true\n", {EXTRA: guard})))
    assert {spot for spot in spots(finding) if spot.startswith("values")} == {"values.yaml:1", "values.yaml:3"}


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("values.yaml", "db:\n  port: 1\n", "Add `host: VALUE` under `db`, on line 1 of values.yaml."),
        ("values.yaml", "logLevel: a\n", "Add `db: {host: VALUE}` at the top level of your values."),
        (
            "a.sh",
            "helm install a ./chart --set db.port=1",
            "Add `db.host=VALUE` as you set the value on line 1 of a.sh.",
        ),
    ],
)
def test_advice_says_what_to_write_and_where(engine, name, text, advice):
    chart = data('  a: {{ required "No host." .Values.db.host }}:{{ .Values.db.port }}') | defaults("db: {}")
    assert faults(engine.check(on_sample(text, chart, name)))[0].advice.endswith(advice)


def test_a_service_whose_ports_are_all_off_is_left_out_by_its_own_switch(engine):
    service = (
        "{{- if .Values.exposed }}\napiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec:\n  ports:\n"
        "  {{- if .Values.http }}\n  - port: 80\n  {{- end }}\n{{- end }}\n"
    )
    (finding,) = faults(
        engine.check(on_sample("http: false\n", {EXTRA: service} | defaults("exposed: true", "http: true")))
    )
    assert [fix.title for fix in finding.fixes] == ["Leave Service/a out too, with `exposed`"]


def test_an_empty_variable_that_displaces_a_value_is_a_warning(engine):
    script = "TEAM=\nhelm install a ./chart \\\n --set podAnnotations.a=b \\\n --set podAnnotations.a=$TEAM\n"
    (finding,) = faults(engine.check(on_sample(script, name="a.sh")))
    assert finding.rule == "displaced-setting"
    assert {"a.sh:3", "a.sh:4"} <= set(spots(finding))


@pytest.mark.parametrize(("later", "rules"), [("B", ["displaced-setting"]), ("A", [])])
def test_a_later_list_displaces_an_earlier_one_only_if_they_share_no_item(engine, later, rules):
    inputs = tuple(
        File(f"{index}.yaml", f"extraEnv: [{{name: {name}, value: v{index}}}]\n")
        for index, name in enumerate(("A", later))
    )
    report = engine.check(CheckRequest(inputs, chart_files=on_sample("").chart_files))
    assert [finding.rule for finding in faults(report)] == rules
