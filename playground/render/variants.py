"""Copies of a chart that answer one question each."""

import json
import re
from collections.abc import Callable
from dataclasses import replace

from playground.charts.chart import Chart
from playground.common.caches import Cache
from playground.render.templates.parser import Token, rewritten, tokens

SCHEMA = "values.schema.json"
VALUES_FIELD = "values: "
CHANCE = re.compile(
    rb"\b(?:rand[A-Z]\w+|uuidv4|now|ago|gen(?:CA|Self|Signed|Private)\w*|htpasswd|bcrypt|encryptAES|shuffle|keys|values)\b"
)
_variants: Cache[Chart | None] = Cache(24)


def without_schemas(chart: Chart) -> Chart:
    """A schema would refuse a probe."""
    return _variant(chart, _drop_schemas) or chart


def printing_values(chart: Chart) -> Chart:
    """Prints nothing but the values as Helm merged them."""
    return _variant(chart, _print_values) or chart


def at_another_time(chart: Chart) -> Chart | None:
    """Differs from the chart in random and clock-based output alone; None if there can be none."""
    return _variant(chart, _move_clock)


def with_version_suffix(chart: Chart, suffix: str) -> Chart:
    """With this for its version's build metadata."""

    def make() -> Chart | None:
        node, file = chart.yaml("Chart.yaml").find(("version",)), chart.file("Chart.yaml")
        if not node:
            return None
        version = json.dumps(f"{chart.version.removeprefix('v').partition('+')[0]}+{suffix}")
        return chart.with_files(replace(file, text=file.text[: node.start] + version + file.text[node.end :]))

    return _variants.get((chart.digest, suffix), make) or chart


def _variant(chart: Chart, make: Callable[[Chart], Chart | None]) -> Chart | None:
    return _variants.get((chart.digest, make), lambda: make(chart))


def _drop_schemas(chart: Chart) -> Chart | None:
    files = {name: content for name, content in chart.files.items() if name.rpartition("/")[2] != SCHEMA}
    return Chart(files) if len(files) < len(chart.files) else None


def _print_values(chart: Chart) -> Chart:
    needed = ("Chart.yaml", "requirements.yaml", "values.yaml")
    files = {name: content for name, content in chart.files.items() if name.rpartition("/")[2] in needed}
    files = {name: content for name, content in files.items() if "templates/" not in name}
    return Chart(files | {"templates/values.yaml": f'{VALUES_FIELD}"{{{{ toJson .Values | b64enc }}}}"'.encode()})


def _move_clock(chart: Chart) -> Chart | None:
    changed = {}
    for name, content in chart.files.items():
        # A default may be a template too, for `tpl`.
        if ("templates/" in name or name.endswith("values.yaml")) and b"{{" in content and CHANCE.search(content):
            text = content.decode(errors="replace")
            if bodies := {token: token.with_words(_later) for token in tokens(name, text) if uses_chance(token)}:
                changed[name] = rewritten(text, bodies).encode() if "templates/" in name else content
    # The extra file gives the copy a digest of its own, and so a render of its own.
    return Chart({**without_schemas(chart).files, **changed, "templates/_another-time.tpl": b""}) if changed else None


def _later(word: str) -> str:
    return '(now | dateModify "9601h1m1s")' if word == "now" else word


def uses_chance(token: Token) -> bool:
    return any(CHANCE.fullmatch(word.encode()) for word in token.words)
