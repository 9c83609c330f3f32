"""A link to an overlay still builds, and holds nothing that goes into a Secret or comes out of one."""

import msgspec
import pytest

from playground.sharing.freezing import Wish, freeze
from tests.support.kustomizations import config_map, flux_kustomization, helm_release
from tests.support.pastes import request_of
from tests.support.repros import REFUSED_LABEL, leaked

# Ordinary words, which no vocabulary would hold back.
WORDS = ("walnut", "giraffe", "lantern", "meadow", "harbour")
GENERATORS = """\
secretGenerator:
  - name: unread
    literals: [first=walnut]
    envs: [extra.env]
    files: [notes.txt]
  - name: read
    files: [values.yaml=private.yaml]
    options: {disableNameSuffixHash: true}
"""
FILES = {
    "clusters/acmecorp/apps.yaml": flux_kustomization(
        "./apps/acmecorp", "postBuild:\n  substituteFrom: [{kind: Secret, name: cluster}]\n"
    ),
    "clusters/acmecorp/cluster.yaml": config_map("cluster", "WORD: harbour", "Secret", "stringData"),
    "apps/acmecorp/kustomization.yaml": f"resources: [../zorblax]\npatches: [{{path: patch.yaml}}]\n{GENERATORS}",
    "apps/acmecorp/patch.yaml": helm_release(REFUSED_LABEL, "zorblax"),
    "apps/acmecorp/extra.env": "SECOND=giraffe\n",
    "apps/acmecorp/notes.txt": "lantern\n",
    "apps/acmecorp/private.yaml": "mode: meadow\n",
    "apps/zorblax/kustomization.yaml": "resources: [release.yaml]\n",
    "apps/zorblax/release.yaml": helm_release(
        "greeting: ${WORD}", "zorblax", "valuesFrom: [{kind: Secret, name: read}]"
    ),
}
CHARTS = {
    "kustomization.yaml": "helmCharts: [{name: shop, releaseName: zorblax, valuesFile: own.yaml}]\n" + GENERATORS,
    "own.yaml": REFUSED_LABEL,
    **{name: FILES[f"apps/acmecorp/{name}"] for name in ("extra.env", "notes.txt", "private.yaml")},
}


@pytest.mark.parametrize("files", [FILES, CHARTS])
def test_a_link_keeps_its_findings_and_no_secret(services, chart, files):
    draft = freeze(Wish(request_of(files, chart=chart)), services)
    assert (draft.frozen.same_findings, list(draft.frozen.needed)) == (True, [])
    assert [each["rule"] for each in draft.frozen.report["findings"] if each["severity"] == "error"] == ["wrong-type"]
    assert not leaked([*WORDS, "acmecorp", "zorblax"], msgspec.json.encode([draft.frozen, draft.masked_texts]))
