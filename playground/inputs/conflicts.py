"""Finds the markers that git leaves in a file after a merge conflict."""

import re
from collections.abc import Iterator

from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.release import Problem

# `=======` alone may underline a heading inside a text, so it counts only beside one of the others.
MARKER = re.compile(r"^(?:<{7}|>{7}|\|{7})(?: .*)?$|^(={7})$", re.MULTILINE)
MOST_PLACES = 9


def merge_conflicts(file: Excerpt) -> Iterator[Problem]:
    markers = list(MARKER.finditer(file.text))
    if not all(marker[1] for marker in markers):
        places = tuple(file.line_place(marker.start()) for marker in markers[:MOST_PLACES])
        message = f"Line {places[0].line} of {file.file.name} marks a merge conflict that is not resolved."
        explanation = "Only you can know which side is right. Keep that one, and remove the other and the markers."
        yield Problem("merge-conflict", message, places, explanation=explanation)
