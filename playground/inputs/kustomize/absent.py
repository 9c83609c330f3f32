"""Names what a build went without, so that the verdict cannot be clean and the command line can look for it."""

import posixpath

from playground.explore_results import MissingFile
from playground.inputs.draft import Draft
from playground.inputs.kustomize.entries import Absent
from playground.inputs.kustomize.fields import joined
from playground.inputs.kustomize.files import folder_of
from playground.inputs.release import Gap


def note_absent(draft: Draft, absent: Absent) -> None:
    reference, place = absent.reference, absent.place
    if absent.is_plugin:
        draft.leave_out("read", f"`{reference.written}` needs a plugin of kustomize, which was not run.", place)
    elif not reference.path:
        message = f"`{reference.written}` lies outside the given files, so the check goes without it."
        draft.leave_out("read", message, place, "Copy it beside the kustomization, and name the copy.")
    else:
        message, advice = f"`{reference.path}` was not given, so the check goes without it.", "Add it under that name."
        file = _from_entry(draft, reference.path)
        draft.gaps.setdefault(reference.path, Gap("read", message, place, advice, is_missing_input=True, file=file))


def _from_entry(draft: Draft, path: str) -> MissingFile:
    entry = draft.request.inputs[0].name
    room = "/_" * (entry.count("..") + path.count(".."))
    start = posixpath.join(room or "/", folder_of(joined(entry)))
    return MissingFile(posixpath.relpath(posixpath.join(room or "/", path), start), entry, "folder")
