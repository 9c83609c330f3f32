"""A slip in a switch hides the slips in its section, and makes the section's correct keys look idle."""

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
