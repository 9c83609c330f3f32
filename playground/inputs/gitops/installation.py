"""What the input or the cluster tells of Flux itself: its version, and the feature gates that change a verdict."""

import re

from playground.common.caches import Cache
from playground.common.limits import MIB
from playground.request import CheckRequest, File

HELM_3_DEFAULTS, NO_DIGEST_TRACKING, VERSION = "UseHelm3Defaults", "DisableChartDigestTracking", "version"
GATE = re.compile(rf"\b({HELM_3_DEFAULTS}|{NO_DIGEST_TRACKING})=true\b")
NUMBER = r"""["']?v?(2\.\d\d?)\.[\dx]"""
VERSIONS = (
    # The label on all that `flux bootstrap` and `flux install` make.
    re.compile(rf"app\.kubernetes\.io/part-of: flux\s+app\.kubernetes\.io/version: {NUMBER}"),
    re.compile(rf"fluxcd/flux-manifests\s+ref:\s+tag: {NUMBER}"),
    # Of the Flux Operator.
    re.compile(rf"distribution:\s+(?:(?:registry|artifact): .*\s+){{0,2}}version: {NUMBER}"),
)
_facts: Cache[tuple[dict[str, str], int]] = Cache(64 * MIB, weigh=lambda pair: pair[1])


def fact(request: CheckRequest, name: str) -> str:
    """The first file that tells it counts."""
    files = (*request.inputs, *request.cluster)

    def read() -> tuple[dict[str, str], int]:
        found = {name: value for file in reversed(files) for name, value in facts_in(file).items()}
        return found, sum(len(file.text) for file in files)

    return _facts.get(files, read)[0].get(name, "")


def facts_in(file: File) -> dict[str, str]:
    """Each gate that it turns on, and the version."""
    text = file.text
    gates = GATE.finditer(text) if "=true" in text else ()
    found = {each[1]: "true" for each in gates if not _is_comment(text, each.start())}
    versions = (each for pattern in VERSIONS for each in pattern.finditer(text)) if "flux" in text else ()
    if version := next((each[1] for each in versions if not _is_comment(text, each.start())), ""):
        found[VERSION] = version
    return found


def _is_comment(text: str, offset: int) -> bool:
    return text.find("#", text.rfind("\n", 0, offset) + 1, offset) >= 0
