"""A sample of the engine's cases keep their findings and fixes when shared, and give no unknown word away for it."""

import pytest

from playground.check import check
from playground.request import CheckRequest, File
from playground.sharing.freezing import Wish, freeze
from playground.sharing.frozen import plain
from playground.web.pages.examples import EXAMPLES
from tests.engine.test_cases import CASES, FOLDERS


def outline(report):
    return [(each["rule"], each["severity"], len(each["fixes"])) for each in report["findings"]]


def assert_same_when_shared(request, services):
    link = freeze(Wish(request, publish_chart=True), services).frozen
    assert outline(link.report) == outline(plain(check(request, services)))
    assert link.same_findings and not link.needed


@pytest.mark.parametrize("folder", FOLDERS[::2], ids=lambda folder: folder.name)
def test_a_case_keeps_its_findings(services, folder):
    case = CASES[folder]
    inputs = tuple(File(name, (folder / name).read_bytes().decode()) for name in case["inputs"])
    request = CheckRequest(inputs, str(folder / "chart"), deployer=case["deployer"], kube_version=case["kube"])
    assert_same_when_shared(request, services)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_an_example_keeps_its_findings(services, example):
    assert_same_when_shared(example.request, services)
