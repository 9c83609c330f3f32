import pytest

from tests.support.engine import CONFIG_MAP, on_sample

LABEL = "podLabels:\n  public: true\n"
REPLICAS = "replicaCount: -1\n"
UNDECODED = (
    'in version "v1" cannot be handled as a {0}: json: cannot unmarshal bool into Go struct field {1} of type string'
)
NEGATIVE = "is invalid: {}: Invalid value: -1: must be greater than or equal to 0"
NIL = (
    'template: app/templates/{0}:6:9: executing "app/templates/{0}" at <.Values.{1}>: '
    "nil pointer evaluating interface {{}}.to"
)
UNPARSED = "error converting YAML to JSON: yaml: line 2: did not find expected ',' or ']'"
CHART = {
    "templates/web.yaml": CONFIG_MAP.replace("settings", "{{ .Release.Name }}-web")
    + "  to: {{ if .Values.send }}{{ .Values.mail.to }}{{ else }}nobody{{ end }}\n"
    + "  {{ .Values.key | default `a` }}: b\n"
}
BAD_KEY = 'is invalid: data[a b]: Invalid value: "a b": a valid config key must consist of alphanumeric characters'


def reproduction_of(engine, values, error):
    text = f"Our values:\n\n```yaml\n{values}```\n\nIt fails:\n\n```\nError: {error}\n```\n"
    return engine.check(on_sample(text, CHART, name="issue.md")).reproduction


@pytest.mark.parametrize(
    ("values", "error", "is_same"),
    [
        (LABEL, "json: cannot unmarshal bool into Go struct field ObjectMeta.labels of type string", True),
        (LABEL, 'v1.Deployment.Spec: v1.ObjectMeta.Labels: ReadString: expects " or n, but found t', True),
        (LABEL, "Deployment " + UNDECODED.format("Deployment", "ObjectMeta.spec.template.metadata.labels"), True),
        (
            LABEL,
            "Deployment " + UNDECODED.format("Deployment", "EnvVar.spec.template.spec.containers.env.value"),
            False,
        ),
        (LABEL, "DaemonSet " + UNDECODED.format("DaemonSet", "ObjectMeta.spec.template.metadata.labels"), False),
        (LABEL, "timed out waiting for the condition", False),
        (REPLICAS, 'Deployment.apps "shop" ' + NEGATIVE.format("spec.replicas"), True),
        (REPLICAS, 'Deployment.apps "shop" ' + NEGATIVE.format("spec.minReadySeconds"), False),
        (REPLICAS, 'Deployment.apps "shop" is invalid: spec.replicas: Forbidden: not while it is paused', False),
        ("key: a b\n", f'ConfigMap "shop-web" {BAD_KEY}', True),
        ("key: a b\n", f'ConfigMap "shop-worker" {BAD_KEY}', False),
        ("send: true\n", NIL.format("web.yaml", "mail.to"), True),
        ("send: true\n", NIL.format("worker.yaml", "mail.to"), False),
        ("send: true\n", NIL.format("web.yaml", "chat.to"), False),
    ],
)
def test_an_error_is_reproduced_only_on_the_same_object_field_or_template(engine, values, error, is_same):
    reproduction = reproduction_of(engine, values, error)
    assert (reproduction.reproduced, reproduction.tried) == (is_same, True)


@pytest.mark.parametrize(
    ("values", "error"),
    [
        ("replicaCount: [1\nlogLevel: a: b\n", f"YAML parse error on app/templates/web.yaml: {UNPARSED}"),
        ("replicaCount: [1\nlogLevel: a: b\n", UNPARSED),
        ("send: true\n" + REPLICAS, 'Deployment.apps "shop" ' + NEGATIVE.format("spec.minReadySeconds")),
    ],
)
def test_an_error_behind_a_paste_that_does_not_parse_or_render_could_not_be_tried(engine, values, error):
    reproduction = reproduction_of(engine, values, error)
    assert (reproduction.reproduced, reproduction.tried) == (False, False)


def test_a_report_of_values_that_do_not_parse_is_reproduced(engine):
    values = "replicaCount: [1\nlogLevel: a: b\n"
    assert reproduction_of(engine, values, f"failed to parse prod.yaml: {UNPARSED}").reproduced


@pytest.mark.parametrize(("template", "is_same"), [("web.yaml", True), ("worker.yaml", False)])
def test_a_retold_error_counts_if_the_post_names_its_template(engine, template, is_same):
    values = f"# see templates/{template}\nkey: 'a: b'\n"
    assert reproduction_of(engine, values, "cannot convert YAML to JSON").reproduced == is_same
