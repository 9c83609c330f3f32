"""Asks for a folder's plan, sending no more of its files than that takes."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from playground.common.errors import Unavailable
from playground.repository import layout
from playground.repository.plan import FolderRequest, Plan

Read = Callable[[Iterable[str]], dict[str, bytes]]


def planned(request: FolderRequest, plan: Callable[[FolderRequest], Plan], read: Read, read_base: Read) -> Plan:
    """A plan may want only files that the request lists."""
    listed, changed = {*request.paths}, {*request.base.changed} if request.base else set()
    wanted, sent = {*layout.files_to_search(listed | changed, request.folders), *(request.files or ())}, set[str]()
    while True:
        request = replace(request, contents=request.contents | read(sorted(wanted & listed)))
        if base := request.base:
            request = replace(request, base=replace(base, contents=base.contents | read_base(sorted(wanted & changed))))
        if not (answer := plan(request)).wanted:
            return answer
        sent |= wanted
        if not (wanted := ({*answer.wanted} - sent) & (listed | changed)):
            raise Unavailable(f"The plan wants {answer.wanted[0]}, which the folder does not have.")
