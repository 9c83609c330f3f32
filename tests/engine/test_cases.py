"""Whole deployments. Each case.yaml has the real tools' verdict, the lines to blame and what the user wants."""

from pathlib import Path

import pytest
import yaml

from playground.common.values import MISSING, value_at
from playground.request import CheckRequest, File
from tests.support.engine import assert_same_fixes_with_rules_reversed, faults

CASES = {path.parent: yaml.safe_load(path.read_text()) for path in Path(__file__).parent.glob("cases/*/case.yaml")}
# By Kubernetes version, so that each API server starts once.
FOLDERS = sorted(CASES, key=lambda folder: (CASES[folder]["kube"], folder.name))


def unmet(evaluation, wants):
    for want in wants:
        document = evaluation.objects.by_name.get(want["object"])
        found = value_at(document.data, tuple(want.get("path", ()))) if document else MISSING
        if want.get("absent"):
            met = found is MISSING
        else:
            met = found is not MISSING and (
                want["contains"] in found if "contains" in want else found == want["equals"]
            )
        if not met:
            yield want


def is_blamed(spot, findings):
    file, lines = spot.rsplit(":", 1)
    first, _, last = lines.partition("-")
    places = [place for finding in findings for place in finding.locations[:8]]
    return any(place.file == file and int(first) <= place.line <= int(last or first) for place in places)


def request_for(folder):
    case = CASES[folder]
    return CheckRequest(
        tuple(File(name, (folder / name).read_bytes().decode()) for name in case["inputs"]),
        chart=str(folder / "chart"),
        release="demo",
        deployer=case["deployer"],
        kube_version=case["kube"],
        helm_version="3.19" if case["deployer"] in ("flux", "argocd") else None,
    )


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_case_gets_its_verdict_its_lines_and_fixes_that_keep_the_wish(engine, folder):
    case = CASES[folder]
    request = request_for(folder)
    report = engine.check(request)
    found = faults(report)

    assert report.verdict == case["verdict"]
    assert len(found) == (case["verdict"] != "clean")
    assert [spot for spot in case.get("blame", []) if not is_blamed(spot, found)] == []
    assert_same_fixes_with_rules_reversed(engine, request)
    for finding in found:
        assert bool(finding.fixes) == case.get("fixable", True)
        for fix in finding.fixes:
            mended = engine.applied(request, fix)
            assert faults(engine.check(mended)) == []
            assert list(unmet(engine.evaluate(mended), case["wants"])) == []
