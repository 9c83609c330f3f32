"""Whether the error that a bug report quotes came out again. Its wording shifts with versions and names."""

import re
from collections.abc import Iterable

from playground.report import Finding, Reproduction

WORD = re.compile(r"[a-z][a-z./-]{2,}")
# Said of every failure of their kind, by the deployer or around it.
BOILERPLATE = frozenset(
    WORD.findall("error failed helm upgrade install installation with the and line resource module")
)
# Go's libraries have had several wordings for one complaint, and reporters have their own.
SAME_COMPLAINTS = (
    re.compile(r"cannot unmarshal|readstring: expects|expected string, got"),
    re.compile(r"convert(?:ing)? yaml to json|yaml parse error"),
)
LEAST_SHARED = 0.6


def reproduction(reported: str, findings: Iterable[Finding]) -> Reproduction | None:
    if not reported:
        return None
    said = (finding.tool_message for finding in findings if finding.severity == "error")
    return Reproduction(reported, any(_alike(reported.lower(), ours.lower()) for ours in said))


def _alike(theirs: str, ours: str) -> bool:
    if any(complaint.search(theirs) and complaint.search(ours) for complaint in SAME_COMPLAINTS):
        return True
    one, other = ({word.strip(".") for word in WORD.findall(text)} - BOILERPLATE for text in (theirs, ours))
    return bool(one and other) and len(one & other) >= LEAST_SHARED * min(len(one), len(other))
