"""Places and edits in a file's text."""

from collections.abc import Iterable

from playground.report import Edit, Place, Role
from playground.request import File

SNIPPET_LINES, SNIPPET_CHARACTERS = 4, 1000


def place_at(file: File, start: int, end: int, role: Role = "input", label: str = "") -> Place:
    text = file.text
    while end > start and text[end - 1 : end].isspace():
        end -= 1
    line = text.count("\n", 0, start) + 1
    end_line = line + text.count("\n", start, end)
    line_start = text.rfind("\n", 0, start) + 1
    shown = text[line_start : line_start + SNIPPET_CHARACTERS].split("\n")[: min(end_line - line + 1, SNIPPET_LINES)]
    return Place(
        file.name,
        line,
        end_line,
        column=start - line_start + 1,
        end_column=end - text.rfind("\n", 0, end),
        role=role,
        label=label,
        snippet="\n".join(shown_line.rstrip("\r") for shown_line in shown),
    )


def place_of_line(file: File, line: int, role: Role = "input", label: str = "") -> Place:
    *before, content = file.text.split("\n", line)[:line]
    start = sum(len(earlier) + 1 for earlier in before)
    indent = len(content) - len(content.lstrip())
    return place_at(file, start + indent, start + len(content), role, label)


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """The edits all belong to this text and do not overlap."""
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*pieces, text[position:]])


def edit_files(files: Iterable[File], edits: Iterable[Edit]) -> tuple[File, ...]:
    edits = list(edits)
    return tuple(File(f.name, apply_edits(f.text, (edit for edit in edits if edit.file == f.name))) for f in files)
