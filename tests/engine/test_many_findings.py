"""What a search costs is counted in renders, which no machine's speed changes."""

import json
from dataclasses import replace

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from playground import pipeline
from playground.common import limits
from playground.common.cancellation import Abandoned, while_wanted
from playground.common.values import merged
from playground.diagnosis.effect import without_effect
from playground.error_boundary import stages
from playground.evaluate import Run
from playground.fixes import search
from playground.rules.guides import guide
from playground.rules.registry import silent_faults
from tests.support.engine import CONFIG_MAP, faults, on_sample
from tests.support.overlays import defaults, pod
from tests.support.small_charts import titles

COLOURS = ["amber", "bronze", "crimson", "emerald", "indigo", "magenta", "scarlet", "violet"]
PALETTE = {
    "templates/palette.yaml": CONFIG_MAP
    + "".join(f"  {name}: {{{{ .Values.palette.{name} | quote }}}}\n" for name in COLOURS),
    "values.yaml": yaml.safe_dump({"palette": dict.fromkeys(COLOURS, "none")}),
    "templates/deployment.yaml": "",
    "templates/service.yaml": "",
}
# Settings that displace, switch on and pass on one another.
ENTANGLED = PALETTE | {
    "values.yaml": "password: ''\nexistingSecret: ''\nsize: small\nmode: plain\n"
    "cache: {enabled: false, extra: {}, tls: false, shards: 3}\n",
    "templates/palette.yaml": CONFIG_MAP
    + """\
  login: {{ .Values.existingSecret | default .Values.password | quote }}
  size: {{ .Values.size | quote }}
  {{- if and .Values.verbose (eq .Values.mode "debug") }}
  trace: full
  {{- end }}
  {{- if .Values.cache.enabled }}
  cache: {{ toJson .Values.cache.extra | quote }}
  scheme: {{ if .Values.cache.tls }}https{{ else }}http{{ end }}
  shards: {{ .Values.cache.shards | default 3 | quote }}
  {{- end }}
""",
}
CHOICES = [
    *({"password": "none"}, {"existingSecret": "none"}, {"size": "large"}, {"mode": "debug"}, {"verbose": True}),
    *({"cache": {"enabled": True}}, {"cache": {"extra": {"ttl": 5}}}, {"sise": "large"}, {"other": {"depth": 2}}),
    *({"cache": {"tls": ["a"]}}, {"cache": {"shards": 0}}),
]


def misspelt(count):
    return on_sample("palette:\n" + "".join(f"  {name}x: {n}\n" for n, name in enumerate(COLOURS[:count], 1)), PALETTE)


def test_each_further_misspelt_key_costs_one_render(engine):
    def renders(count):
        *_, report = pipeline.stages(misspelt(count), run := Run(engine.services))
        assert [len(each.fixes) for each in faults(report)] == [1] * count
        return len(run.budget.renders)

    assert renders(8) - renders(2) == 6


def test_a_value_that_the_chart_validates_does_not_make_each_other_cost_a_render(engine):
    template = CONFIG_MAP + (
        '  {{- if ne .Values.mode "none" }}{{ fail (print "No mode " .Values.mode) }}{{ end }}\n'
        "  all: {{ (toYaml .Values | fromYaml).options | toJson | b64enc }}\n"
    )
    options = {"colours": dict.fromkeys(COLOURS, "none"), "flags": dict.fromkeys(COLOURS, True)}
    text = yaml.safe_dump({"mode": "none", "options": options, "idle": {"amber": "none", "indigo": True}})
    chart = PALETTE | {"templates/palette.yaml": template, "values.yaml": f"colours: {COLOURS}\nmode: plain\n"}
    evaluation = engine.evaluate(on_sample(text, chart))
    assert [each.path for each in without_effect(evaluation)] == [("idle", "amber"), ("idle", "indigo")]
    assert len(evaluation.run.budget.renders) <= 7


@settings(max_examples=20)
@given(st.sets(st.sampled_from(range(len(CHOICES))), min_size=2), st.sampled_from(range(len(CHOICES))))
def test_effects_that_are_carried_over_an_edit_equal_those_proved_afresh(engine, chosen, toggled):
    def evaluation(indexes):
        values = {}
        for name, value in (entry for index in sorted(indexes) for entry in CHOICES[index].items()):
            values[name] = values.get(name, {}) | value if isinstance(value, dict) else value
        return engine.evaluate(on_sample(yaml.safe_dump(values), ENTANGLED))

    afresh = evaluation(chosen ^ {toggled})
    assert without_effect(replace(afresh, edited_from=evaluation(chosen))) == without_effect(afresh)


@pytest.mark.parametrize(
    "toggled", [{"size": "large"}, {"cache": {"enabled": True}}, {"cache": {"shards": 2}}], ids=str
)
@pytest.mark.parametrize("is_undone", [False, True])
def test_faults_that_are_carried_over_an_edit_equal_those_found_afresh(engine, toggled, is_undone):
    values = {"cache": {"enabled": "enabled" not in toggled.get("cache", ()), "tls": ["a"], "shards": 0}}
    texts = [yaml.safe_dump(each) for each in (values, merged(values, toggled))][:: -1 if is_undone else 1]
    before, afresh = (engine.evaluate(on_sample(text, ENTANGLED)) for text in texts)

    carried = silent_faults(replace(afresh, edited_from=before))

    assert [each.symptoms for each in carried] == [each.symptoms for each in silent_faults(afresh)]


def test_a_fix_does_not_probe_again_for_a_fault_that_it_does_not_concern(engine):
    def renders(typos):
        text = "cache: {enabled: true, tls: [a], shards: 0}\n" + typos
        *_, report = pipeline.stages(on_sample(text, ENTANGLED), run := Run(engine.services))
        assert {"block-for-switch", "swallowed-zero"} < {each.rule for each in faults(report)}
        return len(run.budget.renders)

    assert renders("sise: large\npasword: none\n") - renders("sise: large\n") == 1


def test_a_schemas_complaints_come_in_one_order(engine):
    names = ["amber", "bronze", "crimson", "emerald", "indigo"]
    schema = json.dumps({"properties": {name: {"type": "integer"} for name in names}})

    found = faults(engine.check(on_sample(yaml.safe_dump(dict.fromkeys(names, "a")), {"values.schema.json": schema})))

    assert [each.values for each in found] == [(name,) for name in names]


def test_a_respelt_switch_that_another_makes_needless_brings_no_further_setting(faults_with):
    defaults = {"boards": {"enabled": True, "forced": False}, "alerts": {"enabled": False, "forced": False}}
    body = """\
  {{- if or .Values.boards.enabled .Values.boards.forced }}
  main: board
  {{- end }}
  {{- if and (or .Values.boards.enabled .Values.boards.forced) (or .Values.alerts.enabled .Values.alerts.forced) }}
  alerts: board
  {{- end }}
"""

    assert titles(faults_with("boards:\n  forcedd: true\n", defaults, body)) == [
        "Rename `boards.forcedd` to `boards.forced`"
    ]


def test_each_finding_is_reported_once_it_is_proved(engine, monkeypatch):
    monkeypatch.setattr(pipeline, "PROGRESS_SECONDS", -1)
    reports = [each for each in stages(misspelt(3), engine.services) if each.stage in ("verdict", "fixes")]
    assert [len(faults(report)) for report in reports] == [0, 1, 2, 3, 3]
    assert [report.stage for report in reports] == ["verdict"] * 4 + ["fixes"]
    assert all(each.fixes for report in reports for each in faults(report))


def test_a_search_that_nobody_wants_ends_at_its_next_render(engine):
    seen = []
    with pytest.raises(Abandoned), while_wanted(lambda: "verdict" not in seen):
        seen.extend(report.stage for report in stages(misspelt(8), engine.services))
    assert seen[-1] == "verdict"


def test_a_name_that_the_chart_puts_together_does_not_pass_for_the_users(engine):
    template = CONFIG_MAP + '  {{ "example.com" }}/tier: tier-1\n  {{- toYaml .Values.notes | nindent 2 }}\n'
    chart = PALETTE | {"templates/palette.yaml": template, "values.yaml": "zone: b\n"}
    evaluation = engine.evaluate(
        on_sample("notes: {example.com/zone: zone-b}\nidle: {example.com/tier: tier-2}\n", chart)
    )
    assert [each.path for each in without_effect(evaluation)] == [("idle", "example.com/tier")]


def test_no_other_indentation_is_tried_for_a_block_that_is_under_its_own_key(engine, monkeypatch):
    verified, verify = [], search.verify
    monkeypatch.setattr(search, "verify", lambda change: verified.append(change) or verify(change))
    chart = pod("  securityContext:", "    {{- toYaml .Values.podSecurity.securityContext | nindent 4 }}")
    chart |= defaults("podSecurity: {securityContext: {}}")

    (finding,) = faults(engine.check(on_sample("podSecurity:\n  securityContext:\n    colour: red\n", chart)))

    assert finding.rule == "unknown-field" and not any(change.is_patch for change in verified)


def test_a_search_that_meets_its_limit_still_names_a_certain_cause(engine, monkeypatch):
    def out_of_renders(change):
        raise limits.RENDERS_PER_CHECK.exceeded()

    monkeypatch.setattr(search, "verify", out_of_renders)

    cause, note = engine.check(guide("nil-pointer").example).findings

    assert (cause.rule, cause.fixes) == ("nil-pointer", ()) and "stopped early" in note.message
