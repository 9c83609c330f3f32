"""Recognises what was pasted, and hands it to its reader."""

from playground.inputs.draft import Draft
from playground.inputs.excerpt import normalised
from playground.inputs.values_file import read_values_files


def read_paste(draft: Draft) -> None:
    draft.files = [normalised(file) for file in draft.request.inputs]
    read_values_files(draft, draft.files)
