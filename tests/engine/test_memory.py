import gc
from uuid import uuid4

from playground import caches
from playground.caches import Cache
from playground.manifests import document
from playground.manifests.document import Document
from playground.request import File
from tests.support.engine import CONFIG_MAP, faults, on_sample

NOTE = {"templates/note.yaml": CONFIG_MAP + "  note: {{ .Values.note | quote }}\n"}


def documents_holding(text):
    gc.collect()
    return sum(isinstance(each, Document) and text in each.text for each in gc.get_objects())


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
    assert 3 <= documents_holding(mark) <= 6


def test_no_other_cache_keeps_a_parsed_document(engine):
    mark = uuid4().hex
    chart = NOTE | {"crds/note.yaml": CONFIG_MAP.replace("settings", f"crd-{mark}") + "  a: b\n"}
    installed = (File("old.yaml", f"note: old-{mark}\n"),)
    report = engine.check(on_sample(f"note: new-{mark}\nreplicas: many\n", chart, upgrade_from_values=installed))
    assert report.diff and faults(report) and documents_holding(mark) >= 3
    document._documents.expire(float("inf"))
    assert documents_holding(mark) == 0


def test_a_document_in_use_is_not_parsed_again_after_the_cache_drops_it():
    held = Document.of("app/templates/note.yaml", CONFIG_MAP)
    caches.clear_all()
    assert Document.of("app/templates/note.yaml", CONFIG_MAP) is held
