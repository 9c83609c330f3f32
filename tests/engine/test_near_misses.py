"""Input that deploys, and must not pass for clean."""

import pytest

from tests.support.small_charts import printing, titles


@pytest.mark.parametrize(
    ("value", "pipe", "expected"), [("Disk", "", ['Write `"disk"`']), ("Disk", "| lower", []), ("tape", "", [])]
)
def test_a_near_miss_of_a_compared_text_is_found_though_it_changes_the_output(faults_with, value, pipe, expected):
    body = f'  store: {{{{ .Values.store }}}}\n  {{{{- if eq (.Values.store {pipe}) "disk" }}}}\n  path: /data\n'
    found = faults_with(f"store: {value}\n", {"store": "disk"}, body + "  {{- end }}\n")
    assert titles(found) == expected and len(found) == len(expected)


@pytest.mark.parametrize("others", ["", "  digest: null\n", f"  digest: sha256:{'a1' * 32}\n"])
def test_a_tag_beside_the_default_digest_is_a_warning_that_unpins_nothing(faults_with, others):
    pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: app\nspec:\n  containers:\n  - name: app\n    image: app:"
    pod += "{{ .Values.image.tag }}{{ with .Values.image.digest }}@{{ . }}{{ end }}\n"
    found = faults_with(
        f"image:\n  tag: v3\n{others}", {"image": {"tag": "v2", "digest": f"sha256:{'5e' * 32}"}}, "", pod=pod
    )
    assert [(each.rule, each.fixes) for each in found] == ([] if others else [("default-digest", ())])


def test_a_slip_of_the_charts_own_global_is_not_taken_for_another_charts(faults_with):
    body = "  {{- range .Values.global.logins }}\n  {{ .name }}: used\n  {{- end }}\n"
    defaults = {"global": {"logins": []}}
    assert faults_with("global:\n  login: plum\n", defaults, body) and not faults_with(
        "global:\n  zone: b\n", defaults, body
    )


def test_a_map_whose_other_keys_are_read_is_not_said_to_be_unread(faults_with):
    (finding,) = faults_with(
        "muted:\n  Noise: true\n", {"muted": {}}, "  a: {{ .Values.muted.Alarm | default false | quote }}\n"
    )
    assert finding.message == "The chart does not read `muted.Noise`."


def test_a_helper_that_looks_up_any_key_excuses_no_setting(faults_with):
    body = "  {{- $key := .Values.ask }}\n  a: {{ index .Values $key | quote }}\n"
    body += "  {{- if and .Values.tls .Values.selfSigned }}\n  b: c\n  {{- end }}\n"
    (finding,) = faults_with("tls: true\n", {"ask": "ask", "tls": False, "selfSigned": False}, body)
    assert (finding.rule, finding.severity) == ("switched-off", "warning")


def test_a_near_miss_is_found_where_both_branches_are_as_long(faults_with):
    body = '  {{- if eq .Values.mode "cluster" }}\n  peers: all\n  {{- else }}\n  alone: "yes"\n  {{- end }}\n'
    assert titles(faults_with("mode: Cluster\n", {"mode": "single"}, body + printing("mode"))) == ['Write `"cluster"`']


@pytest.mark.parametrize(
    ("peer", "expected"),
    [
        ("namespaceselector: {}", [["Rename `peers[0].namespaceselector` to `peers[0].namespaceSelector`"]]),
        ("extras: {}", []),
    ],
)
def test_an_empty_map_under_a_misspelt_field_is_a_loss(faults_with, peer, expected):
    policy = "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata:\n  name: app\nspec:\n  podSelector: {}\n"
    policy += "  ingress:\n  - from:\n    {{- toYaml .Values.peers | nindent 4 }}\n"
    text = f"peers:\n- {peer}\n  podSelector: {{matchLabels: {{app: web}}}}\n"
    assert [titles([each]) for each in faults_with(text, {"peers": []}, "", policy=policy)] == expected


@pytest.mark.parametrize(
    ("sites", "entry"),
    [
        ("{orchard: {hots: orchard, port: 81}}", "sites.orchard"),
        ("{orchard: {hots: plum}}", "sites.orchard"),
        ("[{hots: plum}]", "sites[0]"),
        ("[{host: pear}, {hots: plum}]", "sites[1]"),
    ],
)
def test_what_a_loop_prints_for_an_entry_does_not_pass_for_the_effect_of_a_key_in_it(faults_with, sites, entry):
    body = "  {{- range $name, $site := .Values.sites }}\n  a-{{ $name }}: '{{ $site.host }}:{{ $site.port }}'\n"
    found = faults_with(f"sites: {sites}\n", {}, body + "  {{- end }}\n")
    assert titles(found) == [f"Rename `{entry}.hots` to `{entry}.host`"]


def test_a_word_in_any_line_of_another_value_does_not_pass_for_a_keys_effect(faults_with):
    found = faults_with(
        "script: |\n  start the long job\n  then prune it\nprune: 7\n", {"script": ""}, printing("script")
    )
    assert [each.values for each in found] == [("prune",)]
