import json

import pytest
from click.testing import CliRunner

from playground.cli.check import check
from playground.cli.share import share
from tests.support.repositories import write_files
from tests.web.samples import CHART, REFUSED

RELEASE = 'resource "helm_release" "%s" {\n  chart = "./note"\n  %s\n}\n'


@pytest.fixture
def run(stack, tmp_path, monkeypatch):
    """Works in a folder with the chart, which has a folder around it."""

    def invoke(files, *arguments, command=check, **options):
        write_files(tmp_path / "work", {name: text.encode() for name, text in files.items()})
        return CliRunner().invoke(command, ["--server", stack.url, *arguments], catch_exceptions=False, **options)

    write_files(tmp_path / "work/note", {name: text.encode() for name, text in CHART.items()})
    monkeypatch.chdir(tmp_path / "work")
    return invoke


def files_read(done):
    return json.loads(done.stdout)["setup"]["files"][1:]


def test_a_named_file_is_read_listed_and_fixed(run, tmp_path):
    files = {
        "infra/main.tf": RELEASE % ("a", 'values = [file("${path.module}/prod.yaml")]'),
        "infra/prod.yaml": REFUSED,
    }
    done = run(files, "infra/main.tf")
    assert done.exit_code == 1 and "Read infra/main.tf, infra/prod.yaml." in done.stdout
    assert run({}, "--fix", "infra/main.tf").exit_code == 0
    assert '"true"' in (tmp_path / "work/infra/prod.yaml").read_text()


def test_a_file_may_name_the_releases_and_so_their_files(run):
    body = 'for_each = yamldecode(file("apps.yaml"))\n  values = [file("${each.key}/values.yaml")]'
    files = {
        "main.tf": RELEASE % ("x", body),
        "apps.yaml": "{a: 1, b: 2}",
        "a/values.yaml": "",
        "b/values.yaml": REFUSED,
    }
    report = json.loads(run(files, "--json", "main.tf").stdout)
    assert [each["verdict"] for each in report["releases"]] == ["clean", "error"]


def test_a_file_that_is_given_takes_the_place_of_the_one_beside_the_input(run):
    files = {"run.sh": "helm install a ./note -f prod.yaml", "prod.yaml": REFUSED, "new/prod.yaml": "text: hi"}
    assert run(files, "run.sh", "new/prod.yaml").exit_code == 0


def test_only_the_inputs_folder_or_its_repository_is_read(run, tmp_path):
    write_files(tmp_path, {"outside.yaml": b"text: hi"})
    (tmp_path / "work/link.yaml").symlink_to(tmp_path / "outside.yaml")
    paths = ["../top.yaml", "../../outside.yaml", str(tmp_path / "outside.yaml"), "../link.yaml", "../.git/own.yaml"]
    files = {"deploy/run.sh": "helm install a ./note -f " + " -f ".join(paths), "top.yaml": "text: hi"}
    assert files_read(run(files, "--json", "deploy/run.sh")) == []
    done = run({".git/own.yaml": "text: hi"}, "--json", "deploy/run.sh")
    assert (files_read(done), done.exit_code) == (["top.yaml"], 2)


def test_an_application_reads_from_the_root_of_its_repository(run):
    application = (
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\n"
        "spec:\n  sources: [{repoURL: x, chart: note, helm: {valueFiles: [$own/env/prod.yaml]}}]\n"
    )
    files = {".git/HEAD": "", "apps/a.yaml": application, "env/prod.yaml": REFUSED}
    assert files_read(run(files, "--json", "--chart=note", "apps/a.yaml")) == ["env/prod.yaml"]


def test_nothing_is_read_for_a_bug_report_for_standard_input_or_for_a_link(run):
    command = "helm install a ./note -f prod.yaml\n"
    files = {"report.md": f"It fails for me today.\n\n```sh\n{command}```\n", "run.sh": command, "prod.yaml": REFUSED}
    assert run(files, "--chart=note", "report.md").exit_code == run({}, "-", input=command).exit_code == 2
    shared = run({}, "--preview", "run.sh", command=share)
    assert "public" not in shared.output and "Only the files on the command line are sent" in shared.output


def test_the_installed_side_reads_its_own_files(run):
    command = "helm install a ./note -f values.yaml"
    files = {"run.sh": command, "values.yaml": "text: new", "old/run.sh": command, "old/values.yaml": "text: old"}
    done = run(files, "--diff", "--upgrade-from-values=old/run.sh", "run.sh")
    assert done.exit_code == 0 and '-  text: "old"\n+  text: "new"' in done.stdout


def test_plain_values_that_lack_a_file_say_so(run):
    done = run({"run.sh": "helm install a ./note -f prod.yaml --set text=hi"}, "--print-values", "run.sh")
    assert done.exit_code == 2 and done.stdout.startswith("# Incomplete: `prod.yaml`")


def test_releases_with_different_local_charts_are_each_checked_masked_and_patched(run, tmp_path):
    secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  word: {{ .Values.text }}\n"
    files = {f"other/{name}": text.replace("nindent", "indent") for name, text in CHART.items()}
    files |= {"other/templates/secret.yaml": secret}
    files |= {"run.sh": "helm install a ./note\nhelm install b ./other --set text=Marmalade41,labels.a=b,labels.c=d\n"}
    done = run(files, "--diff", "run.sh")
    assert done.exit_code == 1 and "clean     a " in done.stdout and "error     b " in done.stdout
    fixed = run({}, "--fix", "--json", "run.sh")
    assert fixed.exit_code == 0 and "nindent" in (tmp_path / "work/other/templates/note.yaml").read_text()
    assert "Marmalade41" not in done.output + fixed.output and "Only" not in fixed.output


def test_strict_fails_on_a_warning(run):
    exits = [run({"v.yaml": "txet: hi"}, "--chart=note", *flag, "v.yaml").exit_code for flag in ([], ["--strict"])]
    assert exits == [0, 1]
