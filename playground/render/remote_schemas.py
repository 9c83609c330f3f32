"""Fetches the remote schemas that a `values.schema.json` refers to, since the sandbox has no network.

Each stays a document of its own, with its own draft. It is laid beside the chart, and references lead to that file.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urldefrag

from playground.charts import urls
from playground.charts.chart import Chart
from playground.common import limits
from playground.common.caches import Cache
from playground.common.errors import BadRequest, PlaygroundError
from playground.render.variants import SCHEMA
from playground.tools.sandbox import WORK

FOLDER = ".remote-schemas/"
OUTWARD_REFERENCE = re.compile(rb'"\$ref"\s*:\s*"(?!#)')
FETCHED = re.compile(r"https?://(?!json-schema\.org/)")  # Helm has the drafts' own schemas built in
DATA = ("const", "default", "enum", "examples")
BY_NAME = ("properties", "patternProperties", "definitions", "$defs", "dependencies", "dependentSchemas")
Schemas = tuple[tuple[str, bytes], ...]

_resolved: Cache[dict[str, bytes]] = Cache(32 * limits.MIB, weigh=lambda files: sum(map(len, files.values())))
_charts: Cache[Chart] = Cache(12)


class _Incomplete(Exception):
    """Carries what could be had past the cache, which keeps no failure."""


@dataclass
class RemoteSchemas:
    """One check's. A download that fails is not tried again for each render."""

    download: Callable[[str], bytes]
    _incomplete: dict[Schemas, "_Resolution"] = field(default_factory=dict)

    def resolved(self, chart: Chart) -> Chart:
        """A reference whose schema cannot be had stays as it is. Helm may not need it."""
        if not (schemas := _referring(chart)):
            return chart
        try:
            files = _resolved.get(schemas, lambda: self._resolve(schemas))
        except _Incomplete:
            files = self._incomplete[schemas].files
        return _charts.get((chart, *files.items()), lambda: replace(chart, files={**chart.files, **files}))

    def failure(self, chart: Chart) -> str:
        resolution = self._incomplete.get(_referring(chart))
        return resolution.failures[0] if resolution else ""

    def _resolve(self, schemas: Schemas) -> dict[str, bytes]:
        if schemas not in self._incomplete:
            resolution = _Resolution(self.download)
            resolution.run(schemas)
            if not resolution.failures:
                return resolution.files
            self._incomplete[schemas] = resolution
        raise _Incomplete


@dataclass
class _Resolution:
    download: Callable[[str], bytes]
    files: dict[str, bytes] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)
    _names: dict[str, str] = field(default_factory=dict)  # by URL; empty where the download failed
    _pending: list[tuple[str, str, Any]] = field(default_factory=list)  # each file's name, URL and content
    _size: int = 0

    def run(self, schemas: Schemas) -> None:
        for name, content in schemas:
            try:
                self._pending.append((name, "", _parsed(content, name)))
            except BadRequest:
                continue  # saying so is Helm's job
        for name, url, document in self._pending:  # it grows on the way
            try:
                self._redirect(document, url)
                self.files[name] = json.dumps(document).encode()
            except (PlaygroundError, RecursionError) as error:
                self.failures.append(str(error))

    def _redirect(self, document: Any, url: str) -> None:
        parts = list(_subschemas(document, url))
        own = {base for _, base in parts}
        for schema, base in parts:
            if isinstance(reference := schema.get("$ref"), str) and not reference.startswith("#"):
                address, fragment = urldefrag(urls.join(base, reference))
                if address not in own and FETCHED.match(address):
                    name = self._file_for(address)
                    schema["$ref"] = f"{f'file://{WORK}/{name}' if name else address}#{fragment}"

    def _file_for(self, url: str) -> str:
        if url not in self._names:
            name, self._names[url] = f"{FOLDER}{hashlib.sha256(ascii(url).encode()).hexdigest()[:16]}.json", ""
            try:
                limits.REMOTE_SCHEMAS.enforce(len(self._names))
                limits.UNPACKED_BYTES.enforce(self._size)
                content = self.download(url)
                self._size += len(content)
                self._pending.append((name, url, _parsed(content, urls.shown(url))))
                self._names[url] = name
            except PlaygroundError as error:
                self.failures.append(str(error))
        return self._names[url]


def beside(chart: Chart) -> dict[str, bytes]:
    """The files that go into the sandbox beside the chart."""
    return {name: content for name, content in chart.files.items() if name.startswith(FOLDER)}


def _subschemas(node: Any, base: str) -> Iterator[tuple[dict[str, Any], str]]:
    """Each with the URL that its references start from."""
    if isinstance(node, dict):
        if isinstance(identifier := node.get("$id", node.get("id")), str):
            base = urldefrag(urls.join(base, identifier))[0]
        yield node, base
        for key, child in node.items():
            inner = list(child.values()) if key in BY_NAME and isinstance(child, dict) else child
            yield from () if key in DATA else _subschemas(inner, base)
    elif isinstance(node, list):
        for item in node:
            yield from _subschemas(item, base)


def _referring(chart: Chart) -> Schemas:
    schemas = ((name, content) for name, content in chart.files.items() if name.endswith(SCHEMA))
    return tuple((name, content) for name, content in schemas if OUTWARD_REFERENCE.search(content))


def _parsed(content: bytes, name: str) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise BadRequest(f"{name} is not JSON.") from error
