import os

import pytest

from playground.charts.store import DiskStore
from playground.common.errors import Unavailable


def test_another_process_reads_the_last_bytes_put(tmp_path):
    DiskStore(tmp_path).put("key", b"old")
    DiskStore(tmp_path).put("key", b"new")
    assert (DiskStore(tmp_path).get("key"), DiskStore(tmp_path).get("other")) == (b"new", None)


def test_what_has_expired_is_not_served(tmp_path, pass_time):
    DiskStore(tmp_path).put("key", b"secret", 60)
    pass_time(61)
    assert DiskStore(tmp_path).get("key") is None


def test_cleaning_up_deletes_what_has_expired_or_was_left_half_written(tmp_path, pass_time):
    DiskStore(tmp_path).put("key", b"secret", 60)
    (tmp_path / "interrupted.partial").write_bytes(b"sec")
    pass_time(3600)
    DiskStore(tmp_path).clean_up()
    assert list(tmp_path.iterdir()) == []


def test_the_longest_unused_makes_room(tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYGROUND_MAX_CHART_CACHE_BYTES", "2500")
    store = DiskStore(tmp_path)
    store.put("used", bytes(1000))
    store.put("unused", bytes(1000))
    for path in tmp_path.iterdir():
        os.utime(path, (1, 1))
    store.get("used")
    store.put("new", bytes(1000))
    assert [key for key in ("used", "unused", "new") if store.get(key)] == ["used", "new"]


def test_a_failed_write_names_its_cause(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Unavailable, match="chart cache: Not a directory"):
        DiskStore(tmp_path / "file/store").put("key", b"")
