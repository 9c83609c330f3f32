"""Chart archives, to files and back. Nothing is written to disk."""

import gzip
import io
import posixpath
import re
import tarfile
import zlib
from collections.abc import Collection, Iterator, Mapping
from itertools import chain, count

from playground.common import limits
from playground.common.errors import BadRequest

Files = dict[str, bytes]

BLOCK = tarfile.BLOCKSIZE
GZIP_MAGIC, GZIP_WINDOW = b"\x1f\x8b", 31
MAX_NAME_BYTES, MAX_SUBCHART_DEPTH = 4096, 12
# Helm skips what starts with "_" or "." in charts/.
PACKED_SUBCHART = re.compile(r"charts/[^/_.][^/]*\.tgz")
IN_SUBCHART = re.compile(r"(charts/[^/_.][^/]*)/(.+)")
PAX_PATH = re.compile(rb"(?:^|\n)\d{1,9} path=([^\n]*)")
# A ustar header after its name: mode, owner and group; then, after size and checksum, the magic.
OWNERSHIP, EPOCH, MAGIC = (
    b"0000644\0" + b"0000000\0" * 2,
    b"00000000000\0",
    (bytes(100) + b"ustar  \0").ljust(355, b"\0"),
)
FIXED_CHECKSUM = sum(OWNERSHIP + EPOCH + b" " * 8 + MAGIC)


class Budget:
    """One chart's allowance, shared by all its subcharts."""

    def __init__(self) -> None:
        self._bytes, self._files = limits.UNPACKED_BYTES.value, limits.CHART_FILES.value

    def spend(self, size: int, files: int = 0) -> None:
        self._bytes -= size
        self._files -= files
        if self._bytes < 0 or self._files < 0:
            raise (limits.UNPACKED_BYTES if self._bytes < 0 else limits.CHART_FILES).exceeded()


def unpack(data: bytes) -> Files:
    """Files are named from the chart's folder. Packed subcharts become folders."""
    limits.ARCHIVE_BYTES.enforce(len(data))
    budget = Budget()
    return unpack_subcharts(_read(data, budget, "The chart archive")[1], budget)


def unpack_subcharts(files: Files, budget: Budget, depth: int = 0) -> Files:
    """Changes `files`, and returns it."""
    if depth > MAX_SUBCHART_DEPTH:
        raise BadRequest(f"The chart is refused: its subcharts are nested more than {MAX_SUBCHART_DEPTH} deep.")
    subcharts: dict[str, Files] = {}
    for match in list(filter(None, map(IN_SUBCHART.fullmatch, files))):
        subcharts.setdefault(match[1], {})[match[2]] = files.pop(match[0])
    for path in sorted(filter(PACKED_SUBCHART.fullmatch, files)):
        top, inner = _read(files.pop(path), budget, f"The subchart {path}")
        subcharts[free_folder((top, path.removeprefix("charts/").removesuffix(".tgz")), subcharts)] = inner
    for folder, inner in subcharts.items():
        budget.spend(len(folder) * len(unpack_subcharts(inner, budget, depth + 1)))
        files |= {f"{folder}/{name}": content for name, content in inner.items()}
    return files


def free_folder(wishes: tuple[str, ...], taken: Collection[str]) -> str:
    """Helm knows a subchart by its Chart.yaml, so two versions of one chart may have any two folders."""
    usable = (wish for wish in wishes if re.fullmatch(r"[^/_.][^/]*(?<!\.tgz)(?<!\.prov)", wish))
    folders = (f"charts/{name}" for name in chain(usable, map("subchart-{}".format, count(len(taken)))))
    return next(folder for folder in folders if folder not in taken)


def pack(files: Mapping[str, bytes], compress: bool = True) -> bytes:
    """The same files give the same bytes. Writes its own headers: `tarfile` is too slow for every render."""
    pieces: list[bytes] = []
    for path in sorted(files):
        name, content = b"chart/" + path.encode(errors="surrogateescape"), files[path]
        if len(name) > tarfile.LENGTH_NAME:
            pieces += _entry(b"././@LongLink", name + b"\0", tarfile.GNUTYPE_LONGNAME)
        pieces += _entry(name[: tarfile.LENGTH_NAME], content, tarfile.REGTYPE)
    pieces.append(bytes(2 * BLOCK))
    return zlib.compress(b"".join(pieces), 6 if compress else 0, GZIP_WINDOW)


def _entry(name: bytes, content: bytes, kind: bytes) -> tuple[bytes, bytes, bytes]:
    size = b"%011o\0" % len(content)
    checksum = FIXED_CHECKSUM + sum(name + size + kind)
    header = b"%b%b%b%b%06o\0 %b%b" % (name.ljust(100, b"\0"), OWNERSHIP, size, EPOCH, checksum, kind, MAGIC)
    return header, content, bytes(-len(content) % BLOCK)


def _read(data: bytes, budget: Budget, what: str) -> tuple[str, Files]:
    """The name of the top folder, and the files in it."""
    if not data.startswith(GZIP_MAGIC):
        raise BadRequest(f"{what} is not a gzipped tar file. Make one with `helm package`.")
    top, files = "", {}
    try:
        for name, content in _members(gzip.GzipFile(fileobj=io.BytesIO(data)), budget, what):
            folder, path = _split(name, what)
            if path:
                files[path] = content
            if path == "Chart.yaml":
                top = folder
    except (tarfile.TarError, OSError, EOFError, zlib.error) as error:
        raise BadRequest(f"{what} is damaged or cut short: {error}.") from error
    if "Chart.yaml" not in files:
        raise BadRequest(f"{what} has no Chart.yaml in its top folder. Make one with `helm package`.")
    return top, files


def _members(stream: gzip.GzipFile, budget: Budget, what: str) -> Iterator[tuple[str, bytes]]:
    """Not `tarfile.open`, which trusts the sizes and the nesting of extended headers."""
    long_name = b""
    while (block := stream.read(BLOCK)).strip(b"\0"):
        member = tarfile.TarInfo.frombuf(block, "utf-8", "surrogateescape")
        if member.size < 0:
            raise tarfile.ReadError("negative size")
        budget.spend(BLOCK + member.size, files=member.isfile())
        content = stream.read(member.size)
        if len(content) + len(stream.read(-member.size % BLOCK)) < member.size:
            raise tarfile.ReadError("unexpected end of data")
        if member.type == tarfile.GNUTYPE_LONGNAME:
            long_name = content.rstrip(b"\0")
        elif member.type == tarfile.XHDTYPE:
            long_name = match[1] if (match := PAX_PATH.search(content)) else b""
        elif member.type not in (tarfile.XGLTYPE, tarfile.GNUTYPE_LONGLINK):
            name, long_name = long_name.decode(errors="surrogateescape") or member.name, b""
            if member.type in (tarfile.REGTYPE, tarfile.AREGTYPE):
                yield name, content
            elif not member.isdir():
                kind = "a link" if member.issym() or member.islnk() else "not a regular file"
                raise BadRequest(f"{what} is refused: {name[:200]!r} is {kind}.")
    while padding := stream.read(tarfile.RECORDSIZE):  # reaching the end checks the gzip's checksum
        budget.spend(len(padding))


def _split(name: str, what: str) -> tuple[str, str]:
    if len(name) > MAX_NAME_BYTES or "\0" in name:
        raise BadRequest(f"{what} is refused: {name[:200]!r} is not a usable file name.")
    top, _, path = name.replace("\\", "/").partition("/")
    if not top or re.match(r"/|[a-zA-Z]:/", path) or re.fullmatch("[a-zA-Z]:", top):
        raise BadRequest(f"{what} is refused: {name!r} is an absolute path.")
    if ".." in (top, *path.split("/")):
        raise BadRequest(f"{what} is refused: {name!r} leaves the chart's folder with '..'.")
    return top, path and posixpath.normpath(path)
