"""Names what a build went without, so that the verdict cannot be clean and the command line can look for it."""

import posixpath

from playground.explore_results import MissingFile
from playground.inputs.draft import Draft
from playground.inputs.kustomize.addresses import Address
from playground.inputs.kustomize.entries import Absent
from playground.inputs.kustomize.fields import joined
from playground.inputs.kustomize.files import folder_of, is_remote
from playground.inputs.release import Gap


def note_absent(draft: Draft, absent: Absent) -> None:
    reference, place = absent.reference, absent.place
    name = name_of(absent)
    if absent.is_plugin:
        draft.leave_out("read", f"`{name}` needs a plugin of kustomize, which was not run.", place)
    elif reference.is_remote or reference.obstacle:
        message = f"`{name}` was not fetched, so the check goes without it. {reference.obstacle}".rstrip()
        draft.gaps.setdefault(message, Gap("read", message, place, culprit="repository"))
    elif is_remote(reference.path):
        message = f"The remote base has no `{reference.written}`, so the check goes without it."
        draft.leave_out("read", message, place, "Submodules are not fetched.")
    elif not reference.path:
        message = f"`{reference.written}` lies outside the given files, so the check goes without it."
        draft.leave_out("read", message, place, "Copy it beside the kustomization, and name the copy.")
    else:
        message, advice = f"`{reference.path}` was not given, so the check goes without it.", "Add it under that name."
        file = _from_entry(draft, reference.path)
        draft.gaps.setdefault(reference.path, Gap("read", message, place, advice, is_missing_input=True, file=file))


def name_of(absent: Absent) -> str:
    reference = absent.reference
    if reference.is_remote:
        return Address.of(reference.written).shown
    return reference.written if absent.is_plugin else reference.path or reference.written


def _from_entry(draft: Draft, path: str) -> MissingFile:
    entry = draft.request.inputs[0].name
    room = "/_" * (entry.count("..") + path.count(".."))
    start = posixpath.join(room or "/", folder_of(joined(entry)))
    return MissingFile(posixpath.relpath(posixpath.join(room or "/", path), start), entry, "folder")
