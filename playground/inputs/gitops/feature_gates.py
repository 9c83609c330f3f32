"""The feature gates of Flux's helm-controller that change a verdict, wherever the input or the cluster sets them."""

import re

from playground.request import CheckRequest

HELM_3_DEFAULTS, NO_DIGEST_TRACKING = "UseHelm3Defaults", "DisableChartDigestTracking"
SETTING = re.compile(rf"(?m)^[^#\n]*?\b(?:{HELM_3_DEFAULTS}|{NO_DIGEST_TRACKING})=true\b.*")


def mentions_one(text: str) -> bool:
    return bool(_settings(text))


def is_on(request: CheckRequest, gate: str) -> bool:
    return any(f"{gate}=true" in line for file in (*request.inputs, *request.cluster) for line in _settings(file.text))


def _settings(text: str) -> list[str]:
    return SETTING.findall(text) if HELM_3_DEFAULTS in text or NO_DIGEST_TRACKING in text else []
