import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from playground.charts.index import Entry, Index, condense
from playground.common.errors import BadRequest, LimitExceeded

WORDS = st.sampled_from(["version", "urls", "entries", "digest", "a\n    version: 9.9.9\n", "😀\\ud83d", "~", ""])
CLUTTER = st.recursive(WORDS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2))


@given(CLUTTER, st.sampled_from([json.dumps, yaml.safe_dump]), st.integers(1, 40))
def test_only_an_entrys_own_fields_count_however_the_index_is_written_and_cut(clutter, dump, size):
    entry = {"annotations": clutter, "version": "1.10", "urls": ["a.tgz", "b.tgz"], "digest": None, "z": clutter}
    data = dump({"a": clutter, "entries": {"app": [None, {"version": "2.0.0"}, entry], "empty": None}}).encode()
    index = Index(condense((data[start : start + size] for start in range(0, len(data), size)), "index"))
    assert (index.entries("app"), index.entries("empty")) == ({"1.10": Entry("1.10", "a.tgz", "")}, {})


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no `entries`"),
        (b"<html></html>", "no `entries`"),
        (b"entries:\n a: [\n", "line 3"),
        (b"\x1f\x8b", "YAML"),
    ],
)
def test_what_is_no_index_says_why(data, cause):
    with pytest.raises(BadRequest, match=cause):
        condense([data], "index")


def test_endless_nesting_is_refused():
    with pytest.raises(LimitExceeded, match="YAML_DEPTH"):
        condense([b"a: " + b"[" * 500], "index")


def test_tiny_entries_count_as_real_ones(monkeypatch):
    monkeypatch.setenv("PLAYGROUND_MAX_INDEX_BYTES", "10000")
    with pytest.raises(LimitExceeded, match="INDEX_BYTES"):
        condense([b"entries: {app: [" + b"{}," * 100 + b"]}"], "index")
