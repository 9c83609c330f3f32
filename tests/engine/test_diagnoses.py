"""What a finding blames, advises and leaves out."""

from dataclasses import replace

import pytest

from playground.request import File
from tests.cluster.definitions import NUMBER, definition, record, ruled, widget
from tests.support.engine import CONFIG_MAP, faults, on_sample, spots
from tests.support.overlays import (
    EXTRA,
    data,
    defaults,
    subchart,
)


def test_a_bug_in_a_subchart_is_patched_in_the_subchart(engine):
    template = CONFIG_MAP + "  {{- toYaml .Values.more | indent 2 }}\n"
    request = on_sample("cache:\n  more:\n    a: b\n", subchart("cache", "more: {}\n", template))
    (finding,) = faults(engine.check(request))
    assert (finding.rule, finding.culprit) == ("bad-indentation", "chart")
    assert spots(finding)[:2] == ["chart/charts/cache/templates/it.yaml:6", "values.yaml:3"]
    assert finding.fixes[0].patch.startswith("--- a/charts/cache/templates/it.yaml\n")


def test_two_settings_that_exclude_each_other_get_advice_and_no_fix(engine):
    chart = data(
        "  {{- if .Values.existing }}",
        "  from: {{ .Values.existing }}",
        "  {{- else }}",
        "  own: {{ .Values.own }}",
        "  {{- end }}",
    )
    (finding,) = faults(engine.check(on_sample("existing: vault\nown: plain\n", chart)))
    assert (finding.rule, finding.fixes) == ("switched-off", ())
    assert spots(finding)[:2] == ["values.yaml:2", "values.yaml:1"]


def test_both_sides_of_a_conflict_are_marked_in_the_output(engine):
    (finding,) = faults(engine.check(on_sample("livenessProbe:\n  tcpSocket:\n    port: 8081\n")))
    (deployment,) = [each for each in engine.evaluate(on_sample("")).render.documents if each.kind == "Deployment"]
    marked = {place.label for place in finding.locations if place.file == f"rendered/Deployment/{deployment.name}"}
    assert marked == {"your setting", "refused"}


@pytest.mark.parametrize(("name", "fixes"), [("copied.owner", 1), ("cache.owner", 0), ("other.team.owner", 0)])
def test_an_undefined_template_is_only_mended_to_its_twin(engine, name, fixes):
    helpers = {"templates/_owner.tpl": '{{- define "sample.owner" }}web{{ end }}\n'}
    chart = data(f'  a: {{{{ include "{name}" . }}}}') | helpers | defaults("cache: {enabled: true}")
    (finding,) = faults(engine.check(on_sample("", chart)))
    assert (finding.rule, len(finding.fixes)) == ("misspelt-in-template", fixes)


def test_broken_yaml_is_not_blamed_on_an_include_above_it(engine):
    helpers = {"templates/_first.tpl": '{{- define "first" }}\n  first: x\n  labels: >-\n    y{{ end }}\n'}
    chart = data('  {{- include "first" . }}', "binaryData:", "  {{- toYaml .Values.more | indent 2 }}") | helpers
    (finding,) = faults(engine.check(on_sample("more: {a: Yg==}\n", chart)))[:1]
    assert [place.line for place in finding.locations if place.role == "template"] == [8]


def test_a_switch_is_never_moved_to_another_section(engine):
    (finding,) = faults(engine.check(on_sample("metrics:\n  enabled: true\n")))
    assert (finding.rule, finding.fixes) == ("unread-key", ())


def test_a_condition_that_no_value_of_ours_opens_is_named(engine):
    chart = data("{{- if gt (int .Values.replicaCount) 1 }}", "  a: {{ .Values.peers }}", "{{- end }}")
    (finding,) = faults(engine.check(on_sample("peers: many\n", chart)))
    assert "gt (int .Values.replicaCount) 1" in finding.message
    assert spots(finding)[:3] == ["values.yaml:1", "chart/templates/extra.yaml:6", "chart/values.yaml:1"]


def test_a_block_without_its_end_is_blamed_where_it_opens(engine):
    chart = data("{{- if true }}", "  {{- if false }}", "  a: b", "{{- end }}")
    (finding,) = faults(engine.check(on_sample("{}\n", chart)))
    assert spots(finding)[0] == "chart/templates/extra.yaml:7"


def test_a_bug_that_two_templates_share_is_patched_in_both(engine):
    template = CONFIG_MAP + "  {{- toYaml .Values.more | indent 2 }}\n"
    chart = {EXTRA: template, "templates/other.yaml": template.replace("settings", "other")}
    (finding,) = faults(engine.check(on_sample("more:\n  a: b\n", chart)))
    assert finding.fixes[0].patch.count("| nindent 2") == 2


def test_a_bare_key_that_deletes_an_earlier_files_map_is_removed(engine):
    request = on_sample("podLabels:\n  team: web\n")
    request = replace(request, inputs=(*request.inputs, File("prod.yaml", "podLabels:\nlogLevel: warn\n")))
    (finding,) = faults(engine.check(request))
    assert engine.applied(request, finding.fixes[0]).inputs[1].text == "logLevel: warn\n"


def test_one_cause_in_many_objects_is_one_finding(engine):
    account = "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: a\n  labels: {{ toJson .Values.podLabels }}\n"
    (finding,) = faults(engine.check(on_sample("podLabels:\n  public: true\n", {EXTRA: account})))
    assert set(finding.objects) == {"ServiceAccount/a", "Deployment/demo"}


def test_a_fix_names_the_fault_that_was_hidden_behind_it(engine):
    finding, hidden = faults(engine.check(on_sample("extraEnv:\n  A: b\npodLabels:\n  owner: Web team\n")))
    assert (hidden.rule, spots(hidden)[0], hidden.fixes) == ("invalid-value", "values.yaml:4", ())
    assert finding.rule == "wrong-shape"
    assert "Web team" in finding.fixes[0].uncovers[0]


def test_a_refusal_that_no_rule_knows_is_blamed_by_removing_values(engine):
    chart = data(
        "  a: {{ get .Values (print `pat` `tern`) | toString | mustRegexMatch `x` | quote }}",
        "  b: {{ mustRegexMatch (get .Values (print `pat` `tern`)) `x` | quote }}",
    )
    (finding,) = faults(engine.check(on_sample("logLevel: debug\npattern: '(['\nreplicaCount: 2\n", chart)))
    assert spots(finding)[:2] == ["values.yaml:2", "chart/templates/extra.yaml:7"]


def test_a_failure_for_want_of_a_lookup_is_not_the_users_error(engine):
    chart = data("{{- $old := lookup `v1` `Secret` `default` `old` }}", "  a: {{ $old.data.key }}")
    report = engine.check(on_sample("logLevel: debug\n", chart))
    assert (report.status, faults(report)) == ("incomplete", [])
    assert engine.check(on_sample("logLevel: debug\n", chart, deployer="argocd")).verdict == "error"


def test_a_schema_that_is_out_of_reach_is_said_to_be_unchecked(engine):
    report = engine.check(on_sample("logLevel: debug\n", {"values.schema.json": '{"$ref": "file:///other.json"}'}))
    assert (report.status, faults(report)) == ("incomplete", [])
    assert [each.object for each in report.diff] == ["Deployment/demo"]


def test_a_stand_in_causes_no_finding(engine):
    paste = 'set {\n  name  = "image.pullPolicy"\n  value = var.policy\n}\n'
    report = engine.check(on_sample(paste, name="main.tf"))
    assert (report.status, report.findings) == ("complete", ())


def test_the_limit_on_renders_keeps_the_verdict_and_is_named(engine, monkeypatch):
    monkeypatch.setenv("PLAYGROUND_MAX_RENDERS_PER_CHECK", "2")
    report = engine.check(on_sample("podLabels:\n  public: true\n"))
    assert (report.status, report.verdict) == ("incomplete", "error")
    assert "PLAYGROUND_MAX_RENDERS_PER_CHECK" in report.findings[-1].message


def test_a_number_that_counts_objects_is_checked_in_full(engine):
    each = CONFIG_MAP.replace("settings", "shard-{{ . }}") + "  a: b\n"
    chart = {EXTRA: "{{- $count := int .Values.shards }}\n{{- range until $count }}\n---\n" + each + "{{- end }}\n"}
    report = engine.check(on_sample("shards: 3\n", chart))
    assert (report.status, report.findings) == ("complete", ())


def test_a_condition_that_the_user_closed_is_not_forced_open_with_another_switch(engine):
    chart = data("  a: x{{ if eq .Values.hpa.enabled .Values.keda.enabled }}{{ .Values.size }}{{ end }}")
    chart |= defaults("hpa: {enabled: false}", "keda: {enabled: false}", "size: small")
    (finding,) = faults(engine.check(on_sample("size: large\nhpa: {enabled: true}\n", chart)))
    assert (finding.message, finding.fixes) == ("`size` changes nothing, because you also set `hpa.enabled`.", ())


def test_a_key_is_not_moved_to_one_of_many_namesakes_in_other_sections(engine):
    chart = data("  a: {{ .Values.web.size }}{{ .Values.job.size }}{{ .Values.cron.size }}{{ .Values.agent.mode }}")
    chart |= defaults("web: {size: s}", "job: {size: s}", "cron: {size: s}", "agent: {mode: fast}")
    (finding,) = faults(engine.check(on_sample("agent: {size: large}\n", chart)))
    assert (finding.rule, finding.fixes) == ("unread-key", ())


def test_a_misspelt_key_is_named_even_if_the_right_one_would_fail(engine):
    chart = data("  a: {{ .Values.web.size }}", '{{- if .Values.web.hooks.patch.size }}{{ fail "No." }}{{ end }}')
    chart |= defaults("web: {size: s, hooks: {patch: {size: ''}}}")
    (finding,) = faults(engine.check(on_sample("web: {hooks: {patchs: {size: large}}}\n", chart)))
    assert finding.message == "The chart does not read `web.hooks.patchs`; it reads `web.hooks.patch`."
    assert finding.fixes == ()


@pytest.mark.parametrize(("annotations", "severity"), [("", "error"), ("helm.sh/hook: pre-upgrade", "info")])
def test_a_rule_on_a_whole_object_blames_only_the_settings_that_break_it(engine, annotations, severity):
    fields = dict.fromkeys(("colour", "least", "most", "size"), NUMBER)
    spec = ruled(record(**fields), {"rule": "self.least <= self.most", "message": "the range is empty"})
    resource = widget("", metadata=f"name: demo, annotations: {{{annotations}}}")
    chart = {
        "crds/widgets.yaml": definition(schema=record(spec=spec)),
        "templates/widget.yaml": resource.replace("spec: {}", "spec:\n")
        + "".join(f"  {name}: {{{{ .Values.{name} | default 3 }}}}\n" for name in fields),
    }
    (finding,) = engine.check(on_sample("colour: 1\nsize: 2\nleast: 4\n", chart)).findings
    assert (finding.rule, finding.culprit, finding.severity) == ("invalid-value", "input", severity)
    assert [spot for spot in spots(finding) if spot.startswith("values.yaml")] == ["values.yaml:3"]
    assert "chart/templates/widget.yaml:6" in spots(finding)
