"""Spares Helm a long, literal `spec`, such as a CRD's, once it has printed it. Parsing those is most of its work.

A marker takes the spec's place in the template, and the spec the marker's in the output. Whenever that could differ
from the real thing, and after any error, the caller renders the chart as it is.
"""

import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from playground.charts.chart import Chart
from playground.common import limits
from playground.common.caches import Cache, fingerprint
from playground.common.text import apply_edits
from playground.manifests.document import SHORTEST_SHARED_SPEC
from playground.render.templates import reads
from playground.report import Edit

KEY = "\nspec:"
BLOCK = re.compile(rf"{KEY}(?>\s*\n +\S(?:.*\S)?)++")
MANIFEST = re.compile(r"(?:charts/[^/]+/)*(templates/(?:[\w.-]+/)*(?!_)[\w.-]+\.ya?ml)")
MARKER = f"{KEY} spec-{secrets.token_hex(8)}-"  # which no value can know
NEXT_ENTRY = re.compile(r"\s*\n[^\s#]")
PRINTED = re.compile(rf"{MARKER}(\d+)(?={NEXT_ENTRY.pattern}|\s*\Z)")
# A template that another one includes, perhaps for a checksum, sees that one's name.
STAND_IN = '{{ if hasSuffix "%s" $.Template.Name }}%s{{ else }}{{ fail "included" }}{{ end }}'


@dataclass(frozen=True)
class LongSpec:
    file: str
    start: int
    text: str
    digest: bytes


_specs: Cache[list[LongSpec]] = Cache(32 * limits.MIB, weigh=lambda specs: sum(len(each.text) for each in specs))
_printed: Cache[bool] = Cache(4096)


def remember(chart: Chart, helm_version: str, output: str) -> None:
    """After a render of the whole chart that Helm accepted."""
    for spec in _specs_of(chart):
        if (helm_version, spec.digest) not in _printed and spec.text in output:
            _printed.get((helm_version, spec.digest), lambda: True)


def known(chart: Chart, helm_version: str) -> list[LongSpec]:
    return [spec for spec in _specs_of(chart) if (helm_version, spec.digest) in _printed]


def shortened(files: Mapping[str, bytes], specs: Sequence[LongSpec]) -> Mapping[str, bytes]:
    edits: dict[str, list[Edit]] = {}
    for number, spec in enumerate(specs):
        stand_in = STAND_IN % (MANIFEST.sub(r"\1", spec.file), f"{MARKER}{number}")
        edits.setdefault(spec.file, []).append(Edit(spec.file, spec.start, spec.start + len(spec.text), stand_in))
    return {**files, **{name: apply_edits(files[name].decode(), own).encode() for name, own in edits.items()}}


def restored(output: str, specs: Sequence[LongSpec]) -> str | None:
    """None if a marker did not come out as a whole entry, or did so twice."""
    numbers = PRINTED.findall(output)
    if not len(set(numbers)) == len(numbers) == output.count(MARKER.removeprefix(KEY)):
        return None
    return PRINTED.sub(lambda marker: specs[int(marker[1])].text, output)


def _specs_of(chart: Chart) -> list[LongSpec]:
    def find() -> list[LongSpec]:
        long = (name for name, content in chart.files.items() if len(content) > SHORTEST_SHARED_SPEC)
        return [spec for name in long if MANIFEST.fullmatch(name) for spec in _specs_in(name, chart.files[name])]

    return _specs.get(chart.digest, find)


def _specs_in(name: str, content: bytes) -> Iterator[LongSpec]:
    may_have_one = any(len(each.partition(KEY.encode())[2]) > SHORTEST_SHARED_SPEC for each in content.split(b"{{"))
    if not may_have_one or content != content.decode(errors="replace").encode():
        return
    uses = reads.template(name, content).uses
    last = max((use.token.start for use in uses if use.token.kind != "end" and use.token.body.strip()), default=0)
    for use in uses:
        token, is_named = use.token, use.define or any(guard.token.kind == "block" for guard in use.guards)
        for block in BLOCK.finditer(token.body) if token.kind == "text" and not is_named else ():
            is_whole = token.start == last or NEXT_ENTRY.match(token.body, block.end())  # no action goes on with it
            if is_whole and len(block[0]) >= SHORTEST_SHARED_SPEC:
                yield LongSpec(name, token.start + block.start(), block[0], fingerprint(block[0]))
