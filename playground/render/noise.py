"""Tells a changed line that is noise by what wrote it, never by its key.

The earlier chart is rendered again with the later one's version numbers, and with a marker in place of every hash.
A label or annotation is noise if that alone turns it into the later one.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from playground.charts.chart import Chart
from playground.common import limits
from playground.common.caches import Cache, fingerprint
from playground.common.errors import LimitExceeded
from playground.common.text import apply_edits
from playground.common.values import KeyPath, leaves
from playground.manifests.changes import LineChange
from playground.manifests.document import Document
from playground.manifests.objects import Objects, decoded
from playground.render.printing import go_text, shows
from playground.render.renderer import Renderer
from playground.render.subcharts import scopes, versions_in
from playground.render.templates.parser import rewritten, tokens
from playground.render.variants import without_schemas
from playground.report import Edit, Noise

HASH_FUNCTION = re.compile(r"(?:sha1|sha256|sha512|adler32)sum")
HASH = re.compile(r"[0-9a-f]{4}")
MARKER = re.compile("(?:zq){2,}z?")  # what `trunc` leaves of it, too
PRINTS_MARKER = f'printf "{"zq" * 32}%.0s"'
ANY_VERSION = '">=0.0.0-0"'

_charts: Cache[Chart] = Cache(6)
# By field, so that an edit elsewhere needs no further render.
_marked_texts: Cache[str] = Cache(8 * limits.MIB, weigh=len)


@dataclass(frozen=True)
class NoiseFinder:
    before: Renderer
    after: Renderer

    def noise_of(self, old: Document, new: Document, change: LineChange) -> Noise:
        if self._is_random(old, new, change):
            return "random"
        old_text, new_text = change.texts
        may_be_noise = self._versions_differ or (HASH.search(old_text) and HASH.search(new_text))
        if not may_be_noise or not _only_describes(change.field) or (change.field[-1], new_text) in self._own_entries:
            return ""
        with suppress(LimitExceeded):
            parts = MARKER.split(self._marked_text(old, change.field, old_text))
            if old_text != new_text and re.fullmatch("[0-9a-f]++".join(map(re.escape, parts)), new_text):
                return "checksum" if len(parts) > 1 else "version"
        return ""

    def _is_random(self, old: Document, new: Document, change: LineChange) -> bool:
        """The earlier line changes from run to run, and the later one holds nothing that has since been chosen."""
        assert change.before is not None and change.after is not None
        if change.before not in self.before.volatile.get(old, ()):
            return False
        plain = decoded(new.lines[change.after])
        if any(shows(plain, text) for text in self._newly_chosen):
            return False
        # Between two releases of a chart, an equal length spares every edit a render.
        keeps_length = self._versions_differ and len(old.lines[change.before]) == len(new.lines[change.after])
        is_same_chart = self.before.chart.digest == self.after.chart.digest
        return is_same_chart or keeps_length or change.after in self.after.volatile.get(new, ())

    def _marked_text(self, document: Document, field: KeyPath, text: str) -> str:
        def look_up() -> str:
            marked = self._marked_objects.by_name.get(self.before.actual.objects.name_of(document))
            node = marked and marked.root.find(field)
            return node.text if node else text

        before = self.before
        sources = [path for path, value in self._earlier_values.items() if len(value) > 2 and value in text]
        key = fingerprint(before.chart.digest, self._versions, document.source, field, text, sources)
        return _marked_texts.get(key, look_up)

    @cached_property
    def _marked_objects(self) -> Objects:
        chart = self.before.chart
        marked = _charts.get((chart.digest, *self._versions.items()), lambda: _marked_chart(chart, self._versions))
        return replace(self.before, chart=marked).actual.objects

    @cached_property
    def _versions(self) -> dict[tuple[str, str], str]:
        return versions_in(self.after.chart)

    @cached_property
    def _versions_differ(self) -> bool:
        return versions_in(self.before.chart) != self._versions

    @cached_property
    def _earlier_values(self) -> dict[KeyPath, str]:
        return {path: go_text(value) for path, value in leaves(self.before.values)}

    @cached_property
    def _newly_chosen(self) -> set[str]:
        texts = {go_text(value) for _, value in leaves(self.after.values) if value and value is not True}
        return {text.strip() for text in texts - set(self._earlier_values.values()) if len(text) > 2}

    @cached_property
    def _own_entries(self) -> set[tuple[str | int, str]]:
        return {(path[-1], go_text(value)) for path, value in leaves(self.after.values)}


def _only_describes(field: KeyPath) -> bool:
    """An image or a name changes what runs, whatever wrote it, and a claim template's labels cannot be changed."""
    is_label = field[-3:-1] in (("metadata", "labels"), ("metadata", "annotations"))
    return is_label and "volumeClaimTemplates" not in field


def _marked_chart(chart: Chart, versions: dict[tuple[str, str], str]) -> Chart:
    files = dict(without_schemas(chart).files)
    for folder in {scope.folder for scope in scopes(chart)}:
        for name in files.keys() & {folder + "Chart.yaml", folder + "requirements.yaml"}:
            files[name] = apply_edits(chart.file(name).text, _version_edits(chart, name, folder, versions)).encode()
    for name, content in chart.files.items():
        if "templates/" in name and b"sum" in content and HASH_FUNCTION.search(text := chart.file(name).text):
            hashing = (token for token in tokens(name, text) if any(map(HASH_FUNCTION.fullmatch, token.words)))
            files[name] = rewritten(text, {token: token.with_words(_unhashed) for token in hashing}).encode()
    return Chart(files)


def _version_edits(chart: Chart, name: str, folder: str, versions: dict[tuple[str, str], str]) -> Iterator[Edit]:
    for path, _, node in chart.yaml(name).walk():
        if len(path) == 1 and (version := versions.get((folder, str(path[0])))) and node.text:
            yield Edit(name, node.start, node.end, json.dumps(version))
        elif path[0] == "dependencies" and path[2:] == ("version",) and node.text:
            # Helm ignores the alias and condition of a subchart whose version is not the one asked for.
            yield Edit(name, node.start, node.end, ANY_VERSION)


def _unhashed(word: str) -> str:
    return PRINTS_MARKER if HASH_FUNCTION.fullmatch(word) else word
