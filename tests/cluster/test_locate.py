import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.cluster.validation.locate import locate
from playground.cluster.validation.schema_errors import server_path
from playground.common.values import MISSING, leaves, value_at

KEYS = st.sampled_from(["ka", "kb", "kc.io/name", "kd.yaml"])
VALUES = st.recursive(st.just(1), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=6)
TREES = st.dictionaries(KEYS, VALUES, max_size=2)


@given(TREES)
def test_a_printed_path_leads_back_to_its_field(tree):
    for path, _ in leaves(tree):
        assert locate(tree, server_path(path)) == path


@given(TREES, st.text('k.[]0a="', max_size=12), st.text(max_size=20))
def test_any_text_gives_a_usable_path(tree, field, detail):
    path = locate(tree, field, detail)
    assert all(isinstance(step, str | int) for step in path)
    assert field or value_at(tree, path) is not MISSING


@pytest.mark.parametrize(
    ("tree", "field", "detail", "path"),
    [
        (
            {"a": {"metadata": {"labels": {"k": "?"}}}},
            "a.labels",
            'Invalid value: "?"',
            ("a", "metadata", "labels", "k"),
        ),
        ({"m": [{"p": "a"}, {"p": "b"}]}, "m.p", 'Invalid value: "b"', ("m", 1, "p")),
        ({"c": [{"name": "a"}, {"name": "b", "x": 1}]}, 'c[name="b"].x', "", ("c", 1, "x")),
        ({"spec": {"hostPID": True}}, "spec.securityContext.hostPID", "Forbidden", ("spec", "hostPID")),
        ({"spec": {}}, "spec.ports[0].name", "Required value", ("spec", "ports", 0, "name")),
        ({"s": {"min": 1, "max": 1}}, "s", "Invalid value: {}: min and max cannot be both set", ("s",)),
    ],
)
def test_the_servers_liberties_with_paths_are_undone(tree, field, detail, path):
    assert locate(tree, field, detail) == path
