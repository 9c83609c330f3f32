"""The files of one git commit, read from a pack. Nothing is checked out, so no link can lead to the disk."""

import io
import os
import stat
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import IO

from dulwich.object_format import SHA1
from dulwich.objects import S_ISGITLINK, Commit, ObjectID, ShaFile, Tag, Tree
from dulwich.pack import DELTA_TYPES, PackData, PackInflater, read_pack_header, unpack_object

from playground.common import limits
from playground.common.errors import BadRequest

MOST_LINKS = 40  # as on Linux
OBJECT_OVERHEAD_BYTES = 512


@dataclass(frozen=True)
class GitPath:
    """Links are already followed. What does not exist has no content."""

    objects: Mapping[bytes, ShaFile] = field(repr=False)
    content: ShaFile | None = field(repr=False)
    name: str = ""
    parent: "GitPath | None" = field(default=None, repr=False)

    def __str__(self) -> str:
        steps, entry = [], self
        while entry.parent:
            steps.append(entry.name)
            entry = entry.parent
        return "/".join(reversed(steps)) or "The repository's top folder"

    def __truediv__(self, path: str) -> "GitPath":
        return self._follow(path, iter(range(MOST_LINKS)))

    def iterdir(self) -> Iterator["GitPath"]:
        for name in self.content if isinstance(self.content, Tree) else ():
            step = name.decode(errors="surrogateescape")
            if step in ("", ".", "..") or "/" in step:
                raise BadRequest(f"The git repository is refused: it has a file named {step[:200]!r}.")
            target = self / step
            yield GitPath(self.objects, target.content, step, target.parent)

    def is_dir(self) -> bool:
        return isinstance(self.content, Tree)

    def is_file(self) -> bool:
        return self.content is not None and not self.is_dir()

    def stat(self) -> os.stat_result:
        return os.stat_result((0,) * 6 + (len(self.read_bytes()), 0, 0, 0))

    def read_bytes(self) -> bytes:
        return self.content.as_raw_string() if self.content is not None else b""

    def chart_folders(self) -> list[str]:
        """The folders below this one that hold a chart, nearest first, not counting subcharts."""
        found, waiting, room = [], [self], limits.CHART_FILES.value
        for folder in waiting:
            if (folder / "Chart.yaml").is_file():
                found.append(str(folder))
            else:
                entries = list(islice(folder.iterdir(), room))
                room -= len(entries)
                waiting += [entry for entry in entries if entry.is_dir() and entry.parent is folder]
        return found

    def _follow(self, path: str, links_left: Iterator[int]) -> "GitPath":
        entry = GitPath(self.objects, None, path, self) if path.startswith("/") else self
        for step in path.split("/"):
            if entry.content is None:
                break
            if step == "..":
                entry = entry.parent or GitPath(self.objects, None, path, self)
            elif step not in ("", "."):
                entry = entry._child(step, links_left)
        return entry

    def _child(self, name: str, links_left: Iterator[int]) -> "GitPath":
        key = name.encode(errors="surrogateescape")
        if not isinstance(self.content, Tree) or key not in self.content:
            return GitPath(self.objects, None, name, self)
        mode, sha = self.content[key]
        child = GitPath(self.objects, Tree() if S_ISGITLINK(mode) else self.objects[sha], name, self)
        if not stat.S_ISLNK(mode):
            return child
        if next(links_left, None) is None:
            return GitPath(self.objects, None, name, self)
        return self._follow(child.read_bytes()[:4096].decode(errors="surrogateescape"), links_left)


def read_commit(pack: IO[bytes], commit: ObjectID) -> GitPath:
    _refuse_bombs(pack)
    pack.seek(0)
    with PackData.from_file(pack, SHA1) as data:
        objects: dict[bytes, ShaFile] = {item.id: item for item in PackInflater.for_pack_data(data)}
    top = objects[commit]
    while isinstance(top, Tag):
        top = objects[top.object[1]]
    return GitPath(objects, objects[top.tree] if isinstance(top, Commit) else top)


def _refuse_bombs(pack: IO[bytes]) -> None:
    """dulwich allocates whatever size an object or a delta declares, so the sizes are added up first."""
    pack.seek(0)
    total = 0
    for _ in range(read_pack_header(pack.read)[1]):
        start = pack.tell()
        total += OBJECT_OVERHEAD_BYTES + _read_size(pack, first_bits=4)
        limits.GIT_BYTES.enforce(total)
        pack.seek(start)
        item, unused = unpack_object(pack.read, SHA1.hash_func, zlib_bufsize=4096)
        pack.seek(-len(unused), os.SEEK_CUR)
        if item.pack_type_num in DELTA_TYPES:
            delta = io.BytesIO(b"".join(item.decomp_chunks))
            _base_size, result_size = _read_size(delta), _read_size(delta)
            total += result_size
    limits.GIT_BYTES.enforce(total)


def _read_size(stream: IO[bytes], first_bits: int = 7) -> int:
    byte = stream.read(1)[0]
    size, shift = byte & ((1 << first_bits) - 1), first_bits
    while byte & 0x80:
        byte = stream.read(1)[0]
        size, shift = size | (byte & 0x7F) << shift, shift + 7
        if shift > 70:
            raise limits.GIT_BYTES.exceeded()
    return size
