"""The key by which repros of one cause come together. It reads a link's stored report.

Any change to what `key_of` returns needs a new VERSION, and `manage regroup` then moves the older repros.
"""

import hashlib
import json
import re

from playground.sharing.frozen import Json

VERSION = 1
# Maps whose keys are the user's own choice.
FREE_KEY = re.compile(r'(?i)(annotations|labels|env|envvars|selector|data)\.(?:"[^"]*"|[^.\[]+).*')
INDEX = re.compile(r"\[\d+\]")
PARTICULAR = re.compile(r"`[^`]*`|\"[^\"]*\"|'[^']*'|\S*[\d/]\S*")


def main_finding(report: Json) -> Json | None:
    """What to fix first or, failing that, why nothing could be found."""
    findings: list[Json] = report["findings"]
    faults = [each for each in findings if each["severity"] != "info"]
    obstacles = [each for each in findings if each["rule"] == "missing-input" or report["status"] == "failed"]
    return next(iter(faults or obstacles), None)


def key_of(report: Json) -> str:
    finding = main_finding(report)
    if finding and finding["severity"] != "info":
        cause = [finding["rule"], _cause(finding)]
    else:
        reported = (report["reproduction"] or {}).get("reported", "")
        cause = [finding["rule"] if finding else "", _general(reported)]
    return hashlib.sha256(json.dumps([VERSION, report["setup"]["chart_name"], *cause]).encode()).hexdigest()


def _cause(finding: Json) -> object:
    """A chart's bug is its line, by content, since lines move between versions. A user's mistake is its values."""
    lines = [
        [each["file"], " ".join(each["snippet"].split())] for each in finding["locations"] if each["role"] == "template"
    ]
    values = sorted({INDEX.sub("[]", FREE_KEY.sub(r"\1.*", path)) for path in finding["values"]})
    if lines and (finding["culprit"] == "chart" or not values):
        return lines[0]
    return values or _general(finding["message"])


def _general(message: str) -> str:
    """Without the names, numbers and quotations that differ from one reporter to the next."""
    return " ".join(PARTICULAR.sub("", message[:1000]).lower().split())
