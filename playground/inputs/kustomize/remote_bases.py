"""Fetches what a request's kustomizations name by address, so that reading and building need no network."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from playground.charts.reference import ChartSource
from playground.common import limits
from playground.common.caches import Cache
from playground.common.errors import BadRequest, PlaygroundError
from playground.inputs.kustomize import fields
from playground.inputs.kustomize.addresses import Address
from playground.inputs.kustomize.fields import Reference, Role
from playground.inputs.kustomize.files import Files
from playground.request import CheckRequest, File, RemoteBase

if TYPE_CHECKING:
    from playground.charts.gittree import GitPath

NO_ADDRESS = "kustomize takes it neither for a git repository on the network nor for a file on the web."
URL = re.compile(r"""(?i)https?://[^\s"',\]}]+""")
FILE_ENDINGS = (".yaml", ".yml", ".json")


class _Found(NamedTuple):
    references: tuple[Reference, ...]
    secrets: frozenset[str]
    size: int  # of the files, which the cache's key keeps


_found: Cache[_Found] = Cache(16 * limits.MIB, weigh=attrgetter("size"))


def with_remote_bases(request: CheckRequest, charts: ChartSource) -> CheckRequest:
    """With exactly those that any side of it leads to. One that it holds already is not fetched again."""
    files = (*request.inputs, *(request.compare_values or ()), *(request.upgrade_from_values or ()))
    bases = remote_bases_of(files, charts, request.remote_bases)
    return request if bases == request.remote_bases else replace(request, remote_bases=bases)


def remote_bases_of(files: Iterable[File], charts: ChartSource, held: Iterable[RemoteBase]) -> tuple[RemoteBase, ...]:
    known, waiting, size = {each.url: each for each in held}, [*_found_in(tuple(files)).references], 0
    found: dict[str, RemoteBase] = {}
    for reference in waiting:
        if (address := Address.of(reference.written)).url in found:
            continue
        try:
            limits.REMOTE_BASES.enforce(len(found) + 1)
            base = known.get(address.url) or _fetched(address, reference.role, charts)
            limits.REMOTE_BASE_BYTES.enforce(size := size + sum(len(file.text) for file in base.files))
        except PlaygroundError as error:
            base = RemoteBase(address.url, error=str(error), is_private=bool(address.tokens))
        found[address.url] = base
        waiting += _found_in(base.files).references if base.is_git else ()
    return tuple(found.values())


def secrets_in_addresses(request: CheckRequest) -> set[str]:
    sides = (request.inputs, *(base.files for base in request.remote_bases))
    return {secret for files in sides for secret in _found_in(files).secrets}


def remote_files(request: CheckRequest, inputs: Iterable[File]) -> tuple[File, ...]:
    """Those that these inputs lead to, by the names that places give them."""
    if not request.remote_bases:
        return ()
    return Files({file.name: file.text for file in inputs}, request.remote_bases).remote()


def _found_in(files: tuple[File, ...]) -> _Found:
    """Every release of a paste asks, and so does every fix that is tried."""
    return _found.get(files, lambda: _search(files))


def _search(files: tuple[File, ...]) -> _Found:
    own = [file for file in files if "/" in file.text and fields.is_kustomization(file.name, file.text)]
    trees = (Files({file.name: file.text}) for file in own)  # the two sides of an upgrade have the same names
    references = [each for tree in trees for path in tree for each in tree.references(path) if each.is_remote]
    # By text, since the lines of a kustomization that is broken are quoted too.
    secrets = {secret for file in own for url in URL.findall(file.text) for secret in Address.of(url).secrets}
    return _Found(tuple(references), frozenset(secrets), sum(len(file.text) for file in files))


def _fetched(address: Address, role: Role, charts: ChartSource) -> RemoteBase:
    """kustomize tries a resource as a file and as a repository. The likelier comes first, and its failure is told."""
    may_be_git = role in ("resource", "component") and bool(address.in_git)
    may_be_file = role != "component" and address.is_on_web
    if not may_be_git:
        if not may_be_file:
            raise BadRequest(NO_ADDRESS)
        return _file(address, charts)
    if may_be_file and address.file_name.lower().endswith(FILE_ENDINGS):
        return _file(address, charts)
    try:
        return _repository(address, charts)
    except BadRequest:
        with suppress(PlaygroundError):
            if may_be_file and _holds_objects(base := _file(address, charts)):  # and is not the repository's web page
                return base
        raise


def _file(address: Address, charts: ChartSource) -> RemoteBase:
    selection = charts.file_at(address.url)
    file = File(address.file_name, _text(selection.files[""]))
    return RemoteBase(address.url, (file,), is_git=False, is_private=selection.private or bool(address.tokens))


def _holds_objects(base: RemoteBase) -> bool:
    return Files({"file": base.files[0].text}).holds_objects("file")


def _repository(address: Address, charts: ChartSource) -> RemoteBase:
    assert address.in_git
    selection = charts.files_in(address.in_git, _needed_files)
    files = tuple(File(path, _text(content)) for path, content in selection.files.items())
    return RemoteBase(address.url, files, is_private=selection.private or bool(address.tokens))


def _needed_files(top: "GitPath", start: str) -> Iterator[tuple[str, bytes]]:
    """The folder's kustomization, and all that it leads to inside the repository."""
    if not _kustomization_in(top, start):
        raise BadRequest(f"The repository has no folder with a kustomization at {start[:200] or 'its top'}.")
    waiting, seen = [start or "."], set()
    for path in waiting:
        if path in seen or not fields.is_plain(path):
            continue
        seen.add(path)
        if (top / path).is_file():
            yield path, (top / path).read_bytes()
        elif name := _kustomization_in(top, path):
            yield name, (content := (top / name).read_bytes())
            waiting += [each.path for each in Files({name: _text(content)}).references(name) if each.path]


def _kustomization_in(top: "GitPath", folder: str) -> str | None:
    names = (fields.joined(folder, name) for name in fields.FILE_NAMES)
    return next((name for name in names if (top / name).is_file()), None)


def _text(content: bytes) -> str:
    return content.decode(errors="replace")
