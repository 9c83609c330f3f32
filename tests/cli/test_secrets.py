import base64
import json

import pytest
from click.testing import CliRunner

from playground.cli.check import check

HEAD = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\n"
ENCODED = HEAD + "data:\n  user: {{ b64enc `ann` }}\n  password: {{ b64enc .Values.password }}\n"
PLAIN = HEAD + "stringData:\n  password: {{ .Values.password }}\n"
IN_A_FILE = HEAD + "stringData:\n  app.ini: |\n    [database]\n    url = sql://ann:{{ .Values.password }}@db/shop\n"
IN_A_LIST = (
    "apiVersion: v1\nkind: List\nitems:\n"
    "- {apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {password: {{ quote .Values.password }}}}\n"
)
UNENCODED = HEAD + "data:\n  password: {{ .Values.password }}\n"


@pytest.fixture
def run(stack, tmp_path, monkeypatch):
    def invoke(template, values, *options):
        files = {
            "chart/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
            "chart/values.yaml": "password: Default77\n",
        }
        for name, text in (files | {"chart/templates/secret.yaml": template, "values.yaml": values}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        arguments = ["--server", stack.url, "--chart=./chart", *options, "values.yaml"]
        return CliRunner().invoke(check, arguments, catch_exceptions=False).output

    monkeypatch.chdir(tmp_path)
    return invoke


def forms(secret):
    return secret, base64.b64encode(secret.encode()).decode().rstrip("=")


@pytest.mark.parametrize("option", ["--diff", "--json", "--fix"])
@pytest.mark.parametrize(
    ("template", "values", "secret"),
    [
        (ENCODED, "password: Marmalade41\n", "Marmalade41"),
        (IN_A_LIST, "password: Marmalade41\n", "Marmalade41"),
        (IN_A_FILE, "{password: Marmalade41, pasword: 1}\n", "Marmalade41"),
        (PLAIN, "password: 41414\n", "41414"),
        (PLAIN, "password: 'Marma: lade41'\n", "lade41"),
        (PLAIN, "password: '*Marmalade41'\n", "Marmalade41"),
        (UNENCODED, "password: Marmalade41!\n", "Marmalade41"),
        (ENCODED, "password: 414141\n", "414141"),
    ],
    ids=["encoded", "in a list", "in a file", "wrong type", "broken", "alias", "not base64", "does not render"],
)
def test_a_secrets_data_is_in_nothing_that_is_printed(run, template, values, secret, option):
    output = run(template, values, option)
    assert "app" in output
    assert [text for text in (*forms(secret), *forms("Default77")) if text in output] == []


def test_the_diff_shows_which_keys_changed_and_the_data_when_asked(run):
    output = run(ENCODED, "password: x\n", "--diff")
    assert "   user: ********\n-  password: ********\n+  password: ********\n" in output
    assert "+  password: eA==\n" in run(ENCODED, "password: x\n", "--diff", "--show-secrets")


def test_data_that_did_not_change_is_masked_in_a_snippet(run):
    output = run(ENCODED, "{password: Marmalade41, pasword: 1}\n", "--upgrade-from=./chart")
    assert "{password: ***********, pasword: 1}" in output


def test_a_fix_writes_the_real_value_and_prints_no_edit_that_holds_it(run, tmp_path):
    template = HEAD + "stringData:\n  password: {{ (.Values.auth).word | default `none` }}\n"
    values = "other: {}\nword: Marmalade41\n"
    report = run(template, values, "--json")
    assert json.loads(report)["findings"][0]["fixes"] and "Marmalade41" not in report
    assert "Marmalade41" not in run(template, values, "--fix")
    assert "auth:\n  word: Marmalade41\n" in (tmp_path / "values.yaml").read_text()


def test_a_plain_word_is_masked_elsewhere_only_if_the_user_wrote_it(run):
    template = ENCODED.replace("ann", "admin")
    assert "{password: ******, admin: 1}" in run(template, "{password: quince, admin: 1}\n")
