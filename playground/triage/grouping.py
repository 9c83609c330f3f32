"""The keys by which repros of one cause come together. They are made from a link's stored report.

Any change to what `keys_of` returns needs a new VERSION, and `manage regroup` then updates the older repros.
"""

import hashlib
import json
import re

from playground.sharing.frozen import Json

VERSION = 2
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


def keys_of(report: Json) -> list[str]:
    """The most exact first. A repro joins the group of the first that has one."""
    finding = main_finding(report)
    if finding and finding["severity"] != "info":
        rule, causes = finding["rule"], _causes(finding)
    else:
        reported = (report["reproduction"] or {}).get("reported", "")
        rule, causes = finding["rule"] if finding else "", [_general(reported)]
    chart = report["setup"]["chart_name"]
    return [
        hashlib.sha256(json.dumps([rank, chart, rule, cause]).encode()).hexdigest()
        for rank, cause in enumerate(causes, 1)
    ]


def _causes(finding: Json) -> list[object]:
    """A user's mistake is its values. A chart's bug is its line, by content, since lines move between versions."""
    template = next((each for each in finding["locations"] if each["role"] == "template"), None)
    values = sorted({INDEX.sub("[]", FREE_KEY.sub(r"\1.*", path)) for path in finding["values"]})
    if not template or (values and finding["culprit"] != "chart"):
        return [values or _general(finding["message"])]
    line = " ".join(template["snippet"].split())
    kinds = sorted({name.partition("/")[0] for name in finding["objects"]})
    # Files are renamed too. Many have the same line, so what it reads and writes tells them apart.
    in_any_file = [[line, values, kinds]] if values or kinds else []
    return [[template["file"], line], *in_any_file]


def _general(message: str) -> str:
    """Without the names, numbers and quotations that differ from one reporter to the next."""
    return " ".join(PARTICULAR.sub("", message[:1000]).lower().split())
