import gc
from uuid import uuid4

import pytest

from playground.common import caches
from playground.common.caches import Cache
from playground.inputs.editing.excerpt import Excerpt
from playground.manifests import document
from playground.manifests.document import Document
from playground.request import File
from tests.support.engine import CONFIG_MAP, faults, on_sample

NOTE = {"templates/note.yaml": CONFIG_MAP + "  note: {{ .Values.note | quote }}\n"}


@pytest.fixture(autouse=True)
def no_collection_by_chance():
    gc.disable()
    yield
    gc.enable()


def holding(text, kind=Document):
    return sum(type(each) is kind and text in each.text for each in gc.get_objects())


def test_a_cache_drops_what_a_whole_round_did_not_use():
    cache = Cache(10)
    for key in ("old", "used again"):
        cache.get(key, object)
    cache.end_round()
    assert "old" in cache
    for key in ("used again", "new", "new"):
        cache.get(key, object)
    cache.end_round()
    assert [key for key in ("old", "used again", "new") if key in cache] == ["used again", "new"]


def test_entries_that_weigh_nothing_still_fill_a_cache():
    cache = Cache(3 * caches.ENTRY_BYTES, weigh=len)
    for key in range(10):
        cache.get(key, list)
    assert [key for key in range(10) if key in cache] == [7, 8, 9]


def test_endless_edits_hold_level_memory(engine, monkeypatch):
    monkeypatch.setattr(caches, "CHECKS_PER_ROUND", 3)
    mark = uuid4().hex
    for number in range(15):
        assert engine.check(on_sample(f"note: {mark}-{number}\n", NOTE)).diff
    assert 3 <= holding(mark) <= 6
    assert 3 <= holding(mark, Excerpt) <= 6


def test_an_expired_paste_leaves_an_idle_process(engine):
    mark = uuid4().hex
    engine.check(on_sample(f"note: {mark}\n", NOTE))
    assert holding(mark, File)
    caches.clear_all()
    assert not holding(mark, File)


def test_no_other_cache_keeps_a_parsed_document(engine):
    mark = uuid4().hex
    chart = NOTE | {"crds/note.yaml": CONFIG_MAP.replace("settings", f"crd-{mark}") + "  a: b\n"}
    installed = (File("old.yaml", f"note: old-{mark}\n"),)
    report = engine.check(on_sample(f"note: new-{mark}\nreplicas: many\n", chart, upgrade_from_values=installed))
    assert report.diff and faults(report) and holding(mark) >= 3
    document._documents.expire(float("inf"))
    gc.collect()
    assert not holding(mark)


def test_a_document_in_use_is_not_parsed_again_after_the_cache_drops_it():
    held = Document.of("app/templates/note.yaml", CONFIG_MAP)
    caches.clear_all()
    assert Document.of("app/templates/note.yaml", CONFIG_MAP) is held
