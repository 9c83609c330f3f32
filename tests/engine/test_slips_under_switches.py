"""A slip in a switch hides the slips in its section, and makes the section's correct keys look idle."""

import pytest

from tests.support.engine import CONFIG_MAP
from tests.support.small_charts import printing, titles

ROUTES = {"routes": {"main": {"enabled": False, "hostnames": []}}}
EACH_ROUTE = """\
  {{- range $name, $route := .Values.routes }}
  {{- if $route.enabled }}
  {{ $name }}: {{ toJson $route | quote }}
  {{- end }}
  {{- end }}
  kind: plain
"""


def guarded(body):
    return f"  {{{{- if .Values.cache.enabled }}}}\n{body}  {{{{- end }}}}\n"


def test_a_misspelt_switch_in_a_map_of_sections_is_renamed_rather_than_set_beside_itself(faults_with):
    found = faults_with("routes:\n  main:\n    enabld: true\n    hostnames: [a.example]\n", ROUTES, EACH_ROUTE)

    assert titles(found) == ["Rename `routes.main.enabld` to `routes.main.enabled`"]


def test_a_misspelt_switch_is_mended_before_the_other_slips_of_its_section(faults_with):
    defaults = {"cache": {"enabled": False, "capacity": 1}}

    found = faults_with("cache:\n  capacty: 8\n  enabld: true\n", defaults, guarded(printing("cache.capacity")))

    assert titles(found)[0] == "Rename `cache.enabld` to `cache.enabled`"


def test_a_slip_that_shows_once_its_section_is_on_does_not_refute_the_fix_of_the_switch(faults_with):
    defaults = {"cache": {"enabled": False, "config": {"timeout": 1}}}
    body = guarded("  config: {{ toJson .Values.cache.config | quote }}\n")

    found = faults_with("cache:\n  enabld: true\n  config: {timeuot: 8}\n", defaults, body)

    assert titles(found)[0] == "Rename `cache.enabld` to `cache.enabled`"


def test_a_section_is_never_switched_off_to_give_its_own_setting_an_effect(faults_with):
    defaults = {"cache": {"enabled": True, "capacity": 1}}
    body = "  kind: plain\n  {{- if not .Values.cache.enabled }}\n" + printing("cache.capacity") + "  {{- end }}\n"

    (finding,) = faults_with("cache:\n  capacity: 8\n", defaults, body)

    assert (finding.rule, finding.fixes) == ("switched-off", ())


def test_values_that_the_chart_transforms_come_to_life_with_their_switch(faults_with):
    body = guarded("  config: {{ toJson .Values.cache.config | b64enc }}\n")

    found = faults_with("cache:\n  enabld: true\n  config: {disk: large}\n", {"cache": {"enabled": False}}, body)

    assert len(found) == 1 and titles(found) == ["Rename `cache.enabld` to `cache.enabled`"]


@pytest.mark.parametrize("condition", [".Values.cache.enabled", 'eq .Values.mode "cached"'])
def test_another_part_is_not_patched_to_read_the_key_of_one_that_is_off(faults_with, condition):
    defaults = {"mode": "plain", "cache": {"zone": "a"}}
    defaults["cache"] |= {"enabled": False} if "enabled" in condition else {}
    cache = (
        f"{{{{- if {condition} }}}}\n{CONFIG_MAP.replace('settings', 'cache')}{printing('cache.zone')}{{{{- end }}}}\n"
    )

    (finding,) = faults_with("cache:\n  zone: b\n", defaults, printing("zone"), cache=cache)

    assert finding.rule == "switched-off" and all(fix.target == "input" for fix in finding.fixes)


def test_a_slip_whose_right_key_cannot_be_proved_is_not_given_to_a_key_with_a_word_more(faults_with):
    defaults = {"operator": {"create": False}, "ingressOperator": {"create": False}}
    body = printing("ingressOperator.create") + '  {{- if .Values.operator.create }}{{ fail "no" }}{{ end }}\n'

    (finding,) = faults_with("operators:\n  create: true\n", defaults, body)

    assert not finding.fixes and "it reads `operator`" in finding.message


@pytest.mark.parametrize(
    ("wish", "expected"),
    [
        ("true", ["Rename `cache.capacty` to `cache.capacity`; then rename `cache.enabld` to `cache.enabled`"]),
        ("false", []),
    ],
)
def test_a_further_slip_does_not_have_a_misspelt_switch_set_beside_itself(faults_with, wish, expected):
    defaults = {"cache": {"enabled": False, "capacity": 1}}

    found = faults_with(f"cache:\n  capacty: 8\n  enabld: {wish}\n", defaults, guarded(printing("cache.capacity")))

    assert titles(each for each in found if each.values == ("cache.capacty",)) == expected


@pytest.mark.parametrize(
    ("further", "expected"),
    [("", []), ("  capacity: 8\n", ["Set `cache.enabled` to `true`"])],
    ids=["alone", "with more"],
)
def test_a_mirrored_image_does_not_switch_its_part_on(faults_with, further, expected):
    defaults = {"cache": {"enabled": False, "capacity": 1, "image": {"repository": "team/cache"}}}
    body = guarded(printing("cache.capacity", "cache.image.repository"))

    found = faults_with(f"cache:\n  image: {{repository: mirror/cache}}\n{further}", defaults, body)

    assert titles(found) == expected and len(found) == len(expected)
