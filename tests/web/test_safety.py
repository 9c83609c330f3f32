import logging
import sys

import pytest

from playground.site.logs import DiscreetFormatter
from tests.web.samples import REFUSED, check_of


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        (b"{", 400, "truncated"),
        (b"\xff", 400, "Cannot parse"),
        (b"[" * 100_000, 400, "Cannot parse"),
        (rb'{"inputs": [{"name": "a", "text": "\ud800x"}]}', 400, "Cannot parse"),
        (b"[]", 422, "The body"),
        (b"", 422, "The body"),
        (b'{"inputs": [{"name": "a"}]}', 422, "inputs.0.text"),
        (b'{"deployer": "kustomize"}', 422, "helm3"),
        (b'{"kubeVersion": "1.21"}', 422, "kubeVersion"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_body_is_refused_with_its_cause(stack, body, status, said):
    response = stack.http.post("/api/v1/checks?wait=fixes", content=body)
    assert response.status_code == status
    assert said in response.json()["detail"]


@pytest.mark.parametrize("field", ["chart", "version", "release", "namespace", "kube_version", "upgrade_from"])
def test_control_characters_in_an_option_still_give_a_report(stack, field):
    assert stack.check(check_of(**{field: "a\0\n\u2028"}))["stage"] == "fixes"


@pytest.mark.parametrize("body", [{"check": {"kubeVersion": "1.21"}}, {"check": {}, "kubeVersion": "1.21"}])
def test_an_unknown_field_in_a_question_is_refused(stack, body):
    response = stack.http.post("/api/v1/explore/rendered", json=body)
    assert (response.status_code, "kubeVersion" in response.json()["detail"]) == (422, True)


def test_there_are_no_metrics_by_default(stack):
    assert stack.http.get("/metrics").status_code == 404


def test_an_upload_that_is_no_chart_is_refused(stack):
    response = stack.http.post("/api/v1/charts", content=b"not an archive")
    assert response.status_code == 400
    assert "helm package" in response.json()["detail"]


@pytest.mark.parametrize("path", ["/api/v1/offers", "/healthz", "/no-such-page"])
def test_responses_carry_the_security_headers(stack, path):
    headers = stack.http.get(path).headers
    assert "default-src 'none'; script-src 'self';" in headers["content-security-policy"]
    assert "unsafe" not in headers["content-security-policy"]
    assert (headers["x-content-type-options"], headers["x-frame-options"]) == ("nosniff", "DENY")


def test_another_sites_name_is_refused(stack):
    assert stack.http.get("/api/v1/offers", headers={"Host": "rebound.example"}).status_code == 400


def test_a_forwarded_address_is_ignored_by_default(stack):
    stack.http.post("/api/v1/checks?wait=verdict", json=check_of(), headers={"X-Forwarded-For": "192.0.2.7"})
    assert stack.redis.keys("rate:CHECKS_PER_MINUTE:*") == ["rate:CHECKS_PER_MINUTE:127.0.0.1"]


def test_a_paste_reaches_neither_the_log_nor_the_data_folder(stack):
    secret = "paste-canary-7f3a"
    for values in (f"{REFUSED}text: {secret}\n", f"text: [{secret}\n"):
        assert secret in str(stack.check(check_of(values)))
    files = [stack.log, *(path for path in stack.data_dir.rglob("*") if path.is_file())]
    assert [path for path in files if secret.encode() in path.read_bytes()] == []


def test_a_crash_is_logged_without_its_message():
    paste = "password: " + "hunter2"
    try:
        raise ValueError(paste)
    except ValueError:
        line = DiscreetFormatter().format(logging.makeLogRecord({"msg": "Crashed.", "exc_info": sys.exc_info()}))
    assert "ValueError" in line and "test_safety.py" in line
    assert "hunter2" not in line


def test_the_schema_describes_the_contract(stack):
    schema = stack.http.get("/api/v1/openapi.json").json()
    assert {"/api/v1/charts", "/api/v1/checks"} <= schema["paths"].keys()
    assert {"status", "findings", "diff"} <= schema["components"]["schemas"]["Report"]["properties"].keys()


def test_the_migrations_match_the_models(stack):
    assert "No changes" in stack.manage("makemigrations", "--check", "--dry-run")
