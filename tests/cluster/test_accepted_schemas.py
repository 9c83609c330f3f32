import secrets

import pytest

from playground.cluster.server.api import Connection
from tests.cluster.definitions import TEXT, definition
from tests.cluster.samples import ARGO, HELM3, HELM4, brief


@pytest.fixture
def crd():
    """One that no server has seen, with this added to its metadata."""
    field = secrets.token_hex(8)

    def text(metadata="", **rules):
        whole = definition({"mode": TEXT | {"description": field} | rules})
        return whole.replace("metadata: {", f"metadata: {{{metadata}{', ' * bool(metadata)}")

    return text


@pytest.mark.parametrize("by", [HELM3, HELM4, ARGO])
def test_an_accepted_schema_is_sent_once(judge, crd, monkeypatch, by):
    sent, exchange = [], Connection.exchange
    monkeypatch.setattr(Connection, "exchange", lambda *given: sent.append(given[3:4]) or exchange(*given))
    for label in "abc":
        assert not judge(crd(f"labels: {{team: {label}}}"), by=by)
    bodies = dict.fromkeys(map(str, sent))  # a request is repeated as it is after a lost connection
    assert ["maxLength" in body for body in bodies if "Widget" in body] == [True, False, False]


def test_the_rest_of_a_definition_is_judged_each_time(judge, crd):
    assert not judge(crd())
    assert brief(judge(crd("labels: {team: a b}"))) == [("refused", "invalid", "metadata.labels.team")]
    assert brief(judge(crd("lables: {team: a}"))) == [("ignored", "unknown-field", "metadata.lables")]
    assert brief(judge(crd().replace("widgets.example", "gadgets.example"))) == [
        ("refused", "invalid", "metadata.name")
    ]


@pytest.mark.parametrize(("rules", "kind"), [({"type": "text"}, "invalid"), ({"maxLenght": 1}, "unknown-field")])
def test_a_fault_in_a_schema_is_found_each_time(judge, crd, rules, kind):
    for label in "ab":
        assert {each.kind for each in judge(crd(f"labels: {{team: {label}}}", **rules))} == {kind}


def test_argo_cds_copy_of_a_definition_holds_its_schema(judge, crd):
    long = {"title": "a" * 200_000}
    assert not judge(crd(**long), by=ARGO)
    found = judge(crd(f"annotations: {{note: {'a' * 40_000}}}", **long), by=ARGO)
    assert [each.outcome for each in found] == ["refused"]
