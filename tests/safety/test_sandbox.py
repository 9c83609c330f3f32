"""Whole checks of hostile charts and Terraform. This process is the worker."""

import base64
import json
import signal
import socket
import time
from uuid import uuid4

import msgspec
import pytest

from playground.common import limits
from playground.request import CheckRequest
from playground.tools import programs, sandbox
from tests.safety import samples
from tests.safety.samples import said, with_expression, with_files, with_template
from tests.support.repositories import chart_files
from tests.support.stack import eventually, processes_with
from tests.web.samples import check_of

CANARY = "canary-5d1e0c"
HELMS = ["3.15", "3.19", "4"]  # their schema libraries differ
THOUSAND = "range(1000)"


@pytest.fixture
def check(engine):
    def run(body):
        # A release name of its own, so that no Helm started ahead, under other limits, serves it.
        request = msgspec.convert({**body, "release": f"r{uuid4().hex}"}, CheckRequest)
        return msgspec.to_builtins(engine.check(request))

    return run


@pytest.fixture
def canary(tmp_path):
    path = tmp_path / "canary.json"
    path.write_text(json.dumps({"required": [CANARY]}))
    return path


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


def was_reached(listener):
    try:
        listener.accept()[0].close()
    except BlockingIOError:
        return False
    return True


def with_reference(address, helm):
    return with_files({"values.schema.json": json.dumps({"$ref": address})}, helm_version=helm)


def added_lines(report):
    lines = (line for diff in report["diff"] for hunk in diff["hunks"] for line in hunk["lines"])
    return [line["text"].strip() for line in lines if line["kind"] == "added"]


def test_a_chart_reads_no_file(check, canary):
    reads = f'.Files.Get "{canary}"', f'.Files.Get "../../..{canary}"', f'.Files.Glob "{canary.parent}/*" | len'
    report = check(with_template(f'{{{{ list .Values.text ({") (".join(reads)}) | join "|" | quote }}}}', "text: a\n"))
    assert 'text: "a|||0"' in added_lines(report)


@pytest.mark.parametrize("action", ['env "WORKER_SECRET"', 'expandenv "$WORKER_SECRET"'])
def test_a_chart_reads_no_environment(check, monkeypatch, action):
    monkeypatch.setenv("WORKER_SECRET", CANARY)
    report = check(with_template(f"{{{{ {action} }}}}"))
    assert "not defined" in said(report)
    assert CANARY not in str(report)


def test_the_workers_environment_does_not_steer_helm_to_a_listener(check, monkeypatch, listener):
    monkeypatch.setenv("HELM_KUBEAPISERVER", f"http://127.0.0.1:{listener.getsockname()[1]}")
    report = check(with_template('{{ lookup "v1" "Secret" "" "" | len | print .Values.text | quote }}', "text: a\n"))
    assert 'text: "a0"' in added_lines(report)
    assert not was_reached(listener)


@pytest.mark.parametrize("helm", HELMS)
def test_a_schema_reads_no_file(check, canary, helm):
    report = check(with_reference(canary.as_uri(), helm))
    assert (report["status"], "schema was not checked" in said(report)) == ("incomplete", True)
    assert CANARY not in str(report)


@pytest.mark.parametrize("helm", HELMS)
def test_a_schema_reaches_no_listener(check, listener, helm):
    report = check(with_reference(f"http://127.0.0.1:{listener.getsockname()[1]}/schema.json", helm))
    assert (report["status"], "schema was not checked" in said(report)) == ("incomplete", True)
    assert not was_reached(listener)


@pytest.mark.parametrize("call", ['file("{}")', 'filebase64("{}")', 'templatefile("{}", {{}})'])
def test_an_hcl_expression_reads_no_file(check, canary, call):
    report = check(with_expression(call.format(canary)))
    assert report["assumptions"][1:] or report["findings"]
    assert CANARY not in str(report) and base64.b64encode(canary.read_bytes()).decode() not in str(report)


def test_an_hcl_expression_sees_no_folder_and_no_environment(check, canary, monkeypatch):
    monkeypatch.setenv("HOME", f"/{CANARY}")
    report = check(with_expression(f'"${{length(fileset("{canary.parent}", "*"))}} in ${{pathexpand("~")}}"'))
    assert added_lines(report) == ['text: "0 in /tmp"']


def test_terraform_reaches_no_listener(check, listener):
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    body = with_expression('upper("${data.terraform_remote_state.a.outputs.b}${module.c.d}")')
    body["inputs"][0]["text"] += (
        f'terraform {{\n  backend "http" {{ address = "{url}" }}\n}}\nmodule "c" {{ source = "{url}/c.zip" }}\n'
        f'data "terraform_remote_state" "a" {{\n  backend = "http"\n  config = {{ address = "{url}" }}\n}}\n'
    )
    assert any(assumption["stand_in"] for assumption in check(body)["assumptions"])
    assert not was_reached(listener)


SECOND, LITTLE_MEMORY = (limits.RUN_SECONDS, 1), (limits.RUN_MEMORY_BYTES, 256 * limits.MIB)
LITTLE_OUTPUT, DEPTH = (limits.OUTPUT_BYTES, 100_000), (limits.YAML_DEPTH, limits.YAML_DEPTH.default)
RUNAWAYS = {
    "chart loop": (with_template(samples.ENDLESS), *SECOND),
    "chart memory": (with_template(samples.GREEDY), *LITTLE_MEMORY),
    "chart output": (with_template('{{ repeat 200000 "x" }}'), *LITTLE_OUTPUT),
    "chart recursion": (with_template('{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ $d }}'), *LITTLE_MEMORY),
    "chart nesting": (with_template('{{ repeat 5000 "[" }}{{ repeat 5000 "]" }}'), *DEPTH),
    "schema recursion": (with_reference("#", "3.15"), *LITTLE_MEMORY),
    "hcl loop": (
        with_expression(f"sum([for a in {THOUSAND}: sum([for b in {THOUSAND}: sum([for c in {THOUSAND}: c])])])"),
        *SECOND,
    ),
    "hcl memory": (with_expression(f"length(setproduct({THOUSAND}, {THOUSAND}, {THOUSAND}))"), *LITTLE_MEMORY),
    "hcl output": (with_expression('format("%200000s", "x")'), *LITTLE_OUTPUT),
    "hcl nesting": (with_expression("upper(" * 5000 + '"x"' + ")" * 5000), *DEPTH),
    "values nesting": (check_of("text: " + "[" * 5000 + "]" * 5000 + "\n"), *DEPTH),
    "values aliases": (
        check_of("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))),
        limits.YAML_ALIAS_NODES,
        limits.YAML_ALIAS_NODES.default,
    ),
}


@pytest.mark.parametrize(("body", "limit", "value"), RUNAWAYS.values(), ids=RUNAWAYS)
def test_a_runaway_ends_in_a_finding_that_names_its_limit(check, monkeypatch, body, limit, value):
    with monkeypatch.context() as patch:
        patch.setenv(limit.variable, str(value))
        report = check(body)
    assert (report["status"], limit.variable in said(report)) == ("failed", True), said(report)
    assert check(check_of("text: next\n"))["status"] == "complete"


def test_a_template_that_includes_itself_meets_helms_own_limit(check):
    report = check(with_template(samples.SELF_INCLUDING))
    assert (report["findings"][0]["severity"], "nested reference" in said(report)) == ("error", True)


def test_a_sandbox_discarded_as_it_starts_leaves_no_process():
    mark = uuid4().hex
    for step in range(80):
        job = sandbox.Job(programs.helm("3"), ["template", mark, "--values=-", "chart"], {}, {})
        time.sleep(step / 10_000)
        job.discard()
    eventually(lambda: not processes_with(mark), seconds=10)


def test_a_loop_that_nobody_waits_for_ends_by_itself(monkeypatch):
    monkeypatch.setenv(limits.RUN_SECONDS.variable, "1")
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    files = chart_files(files={"templates/loop.yaml": samples.ENDLESS})
    job = sandbox.Job(programs.helm("3"), ["template", "."], files, {})
    try:
        eventually(lambda: not job.alive, seconds=60)
    finally:
        job.discard()
    assert job._process.returncode == 128 + signal.SIGKILL


def test_one_visitors_chart_does_not_change_anothers_verdict(check):
    def victim():
        return with_files({"templates/pod.yaml": samples.POD, "templates/widget.yaml": samples.WIDGET})

    def verdict(report):
        return report["status"], [(finding["rule"], finding["message"]) for finding in report["findings"]]

    before = verdict(check(victim()))
    rules = {"crds/widget.yaml": samples.WIDGET_CRD, "templates/rules.yaml": samples.CLUSTER_RULES}
    hostile = with_files(rules, "text: new\n", upgrade_from_values=[{"name": "old.yaml", "text": "text: old\n"}])
    assert verdict(check(hostile)) == ("complete", [])
    assert verdict(check(victim())) == before
    assert [rule for rule, _ in before[1]] == ["not-checked"]
