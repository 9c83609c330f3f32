import base64

import pytest
import yaml
from click.testing import CliRunner

from playground.cli.check import check
from tests.support.cluster_objects import crd, custom_resource, kube, stream
from tests.support.engine import CONFIG_MAP
from tests.support.repositories import chart_files, write_files

HELD = "Marmalade41"
TEMPLATES = {
    "templates/configmap.yaml": CONFIG_MAP
    + '  url: db://{{ (lookup "v1" "Secret" "default" "db").data.key | b64dec }}@db\n',
    "templates/secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: own\n"
    "stringData:\n  file: |\n    Quince77\n  b: Damson55\n",
    "templates/lantern.yaml": custom_resource(),
}


@pytest.fixture
def run(stack, tmp_path, monkeypatch):
    write_files(tmp_path / "chart", chart_files(files=TEMPLATES))
    write_files(tmp_path / "operator", chart_files("operator", files={"crds/a.yaml": stream(crd())}))
    secret = stream(kube("Secret", "db", data={"key": base64.b64encode(HELD.encode()).decode()}))
    write_files(tmp_path / "held", {"deep/db.YML": secret.encode("utf-16"), "notes.txt": b"[", ".old/a.yaml": b"["})
    monkeypatch.chdir(tmp_path)

    def run(*options, mode="steady"):
        (tmp_path / "values.yaml").write_text(f"mode: {mode}\n")
        arguments = ["--server", stack.url, "--chart=./chart", "--cluster=held", *options, "values.yaml"]
        return CliRunner().invoke(check, arguments, catch_exceptions=False)

    return run


def test_a_folder_is_the_cluster_and_a_local_chart_an_add_on(run):
    assert [run("--strict", *options).exit_code for options in ((), ("--add-on=./operator",))] == [2, 0]
    assert run("--add-on=./operator", mode="dim").exit_code == 1


@pytest.mark.parametrize("option", ["--diff", "--json", "--print-manifests"])
def test_a_secret_of_the_cluster_is_not_printed(run, option):
    output = run(option).output
    assert "Lantern" in output and HELD not in output


def test_the_printed_manifests_are_objects_with_their_secrets_masked_unless_asked_for(run):
    def printed(*options):
        return {each["kind"]: each for each in yaml.safe_load_all(run("--print-manifests", *options).stdout)}

    assert printed()["Secret"]["stringData"] == dict.fromkeys(("file", "b"), base64.b64encode(b"*" * 8).decode())
    assert printed()["Lantern"]["spec"] == {"mode": "steady"}
    assert printed("--show-secrets")["ConfigMap"]["data"] == {"url": f"db://{HELD}@db"}


@pytest.mark.parametrize(
    ("option", "said"), [("--cluster=none.yaml", "cannot be read"), ("--api-versions=a b", "no API version")]
)
def test_a_mistaken_option_is_refused(run, option, said):
    result = run(option)
    assert result.exit_code == 1 and said in result.output
