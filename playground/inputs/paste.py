"""Recognises what was pasted, and hands it to its reader."""

import re

from playground.inputs.command.reader import read_command
from playground.inputs.draft import Draft
from playground.inputs.excerpt import normalised
from playground.inputs.values_file import read_values_files


def read_paste(draft: Draft) -> None:
    draft.files = [normalised(file) for file in draft.request.inputs]
    if draft.files and re.search(r"(?m)^(?:\$ )?helm\s", draft.files[0].text):
        draft.used.add(draft.files[0].file.name)
        return read_command(draft, draft.files[0])
    return read_values_files(draft, draft.files)
