import msgspec
import pytest

from playground import error_boundary
from playground.evaluate import Services
from playground.request import CheckRequest
from tests.web.samples import check_of


class Crashing:
    def __init__(self, crash):
        self.crash = crash

    def resolve(self, reference):
        raise self.crash("hunter2")


@pytest.mark.parametrize(("crash", "words"), [(KeyError, "itself failed"), (MemoryError, "WORKER_MEMORY_BYTES")])
def test_a_crash_in_the_engine_ends_as_a_failed_report(clusters, crash, words):
    request = msgspec.convert(check_of(chart="any"), CheckRequest)
    report = error_boundary.check(request, Services(Crashing(crash), clusters))
    assert (report.status, report.verdict, report.stage) == ("failed", "unchecked", "fixes")
    assert words in report.findings[0].message and "hunter2" not in str(report)
