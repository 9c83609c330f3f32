"""A repository's index, condensed as it streams by to the three fields that a download needs."""

import re
from collections.abc import Callable, Iterable, Iterator

import msgspec
import yaml
from yaml.events import Event, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent, SequenceStartEvent

from playground.charts import semver
from playground.charts.failures import NotFound
from playground.common import limits

# Each entry counts as at least this much of the index's limit, which bounds the memory that tiny ones can take.
LEAST_ENTRY_BYTES = 200
# JSON may write an emoji as two of these, which a YAML parser refuses.
ESCAPED_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")


class Entry(msgspec.Struct, array_like=True, gc=False):
    version: str = ""
    url: str = ""
    digest: str = ""


class Index:
    def __init__(self, condensed: bytes) -> None:
        self._charts = msgspec.msgpack.decode(condensed, type=dict[str, msgspec.Raw])

    @property
    def names(self) -> list[str]:
        return sorted(self._charts)

    def entries(self, name: str) -> dict[str, Entry]:
        """By version, newest first."""
        entries = msgspec.msgpack.decode(self._charts[name], type=list[Entry])
        by_version = {entry.version: entry for entry in reversed(entries)}
        return {version: by_version[version] for version in semver.newest_first(by_version)}


def condense(chunks: Iterable[bytes], where: str) -> bytes:
    problem = f"{where} is not the index of a chart repository"
    try:
        charts = _Reader(yaml.CBaseLoader(_Stream(iter(chunks))).get_event).charts()  # type: ignore[arg-type]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise NotFound(f"{problem}: it is not valid YAML" + (f" at line {mark.line + 1}." if mark else ".")) from error
    if charts is None:
        raise NotFound(f"{problem}: it has no `entries`.")
    return msgspec.msgpack.encode(charts)


class _Stream:
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._held = chunks, b""

    def read(self, _size: int) -> bytes:
        """The parser takes pieces of any size. An escape that may be cut in two waits for its other half."""
        for chunk in self._chunks:
            data = self._held + chunk
            cut = position if (position := data.rfind(b"\\", -3)) >= 0 else len(data)
            self._held = data[cut:]
            if cut:
                return ESCAPED_SURROGATE.sub(rb"\\u00", data[:cut])
        last, self._held = self._held, b""
        return last


class _Reader:
    """Builds no tree. Each method takes the event that starts a node, and reads to the node's end."""

    def __init__(self, next_event: Callable[[], Event]) -> None:
        self._next, self._count = next_event, 0
        self._most_depth, self._most_entries = limits.YAML_DEPTH.value, limits.INDEX_BYTES.value // LEAST_ENTRY_BYTES

    def charts(self) -> dict[str, msgspec.Raw] | None:
        _stream, _document, root = self._next(), self._next(), self._next()
        charts = None
        for key, value in self._members(root):
            if key == "entries":
                charts = {name: self._versions(versions) for name, versions in self._members(value)}
            else:
                self._skip(value)
        return charts

    def _versions(self, start: Event) -> msgspec.Raw:
        self._count_one()
        entries = (self._entry(item) for item in self._items(start))
        return msgspec.Raw(msgspec.msgpack.encode([entry for entry in entries if entry.version and entry.url]))

    def _entry(self, start: Event) -> Entry:
        self._count_one()
        entry = Entry()
        for key, value in self._members(start):
            if key == "version":
                entry.version = self._text(value)
            elif key == "digest":
                entry.digest = self._text(value)
            elif key == "urls":
                for item in self._items(value):
                    url = self._text(item)
                    entry.url = entry.url or url
            elif type(value) is not ScalarEvent:
                self._skip(value)
        return entry

    def _members(self, start: Event) -> Iterator[tuple[str, Event]]:
        if type(start) is not MappingStartEvent:
            return self._skip(start)
        while type(key := self._next()) is not MappingEndEvent:
            yield self._text(key), self._next()

    def _items(self, start: Event) -> Iterator[Event]:
        if type(start) is not SequenceStartEvent:
            return self._skip(start)
        while type(item := self._next()) is not SequenceEndEvent:
            yield item

    def _text(self, start: Event) -> str:
        if type(start) is ScalarEvent:
            return "" if start.value in ("null", "~") and not start.style else str(start.value)
        self._skip(start)
        return ""

    def _skip(self, event: Event) -> None:
        depth, next_event = 0, self._next
        while True:
            kind = type(event)
            if kind is MappingStartEvent or kind is SequenceStartEvent:
                if (depth := depth + 1) > self._most_depth:
                    raise limits.YAML_DEPTH.exceeded()
            elif kind is MappingEndEvent or kind is SequenceEndEvent:
                depth -= 1
            if not depth:
                return
            event = next_event()

    def _count_one(self) -> None:
        self._count += 1
        if self._count > self._most_entries:
            raise limits.INDEX_BYTES.exceeded()
