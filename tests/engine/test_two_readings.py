"""Where an input has two readings that are as good, both are offered and neither is applied."""

import pytest

from tests.support.engine import faults, on_sample
from tests.support.overlays import TWO_PARTS, data, defaults
from tests.support.small_charts import titles


def test_two_equally_good_readings_are_both_offered(engine):
    (finding,) = faults(engine.check(on_sample("workers: 3\n", TWO_PARTS)))

    assert finding.ambiguous
    assert [fix.title for fix in finding.fixes] == [
        "Move `workers` to `api.workers`",
        "Move `workers` to `web.workers`",
    ]


TWO_READINGS = {
    "one of the homes is in a section that was begun": ("web:\n  zone: north\nlogLevel: a\nworkers: 3\n", TWO_PARTS),
    "a key just below a section may be meant for all": (
        "web:\n  zone: north\nports: [81]\n",
        data("  a: {{ list .Values.global.ports .Values.web.ports .Values.web.zone | toJson | quote }}")
        | defaults("global: {ports: []}", "web: {ports: [], zone: a}"),
    ),
    "a key just below a section may be meant for the pods": (
        "web:\n  zone: north\nports: [81]\n",
        data("  a: {{ list .Values.pod.ports .Values.web.ports .Values.web.zone | toJson | quote }}")
        | defaults("pod: {ports: []}", "web: {ports: [], zone: a}"),
    ),
    "a number in a map of texts that has a namesake beside them": (
        "notes:\n  a: b\n  workers: 3\n",
        data('  a: "{{ .Values.workers }}"', "  {{- toYaml .Values.notes | nindent 2 }}")
        | defaults("notes: {}", "workers: 1"),
    ),
}


@pytest.mark.parametrize("name", TWO_READINGS)
def test_a_hint_does_not_choose_between_readings_that_are_as_near(engine, name):
    (finding,) = faults(engine.check(on_sample(*TWO_READINGS[name])))

    assert finding.ambiguous and len(finding.fixes) == 2


def test_a_key_in_camel_case_among_annotations_has_one_reading(engine):
    found = faults(engine.check(on_sample("podAnnotations:\n  a: b\n  replicaCount: 3\n")))

    assert titles(found) == ["Move `podAnnotations.replicaCount` to `replicaCount`"]
