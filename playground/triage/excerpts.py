"""A finding's places and patches as its reporter knows them.

What we stored is often a whole bug report, under a name of ours. Its name, line numbers and prose mean nothing to them.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from playground.sharing.frozen import Frozen, Json

SYNTAXES = {
    "terraform": "your Terraform",
    "flux": "your Flux manifest",
    "argocd": "your Argo CD manifest",
    "helmfile": "your helmfile",
    "k3s": "your HelmChart",
    "ansible": "your Ansible task",
}
COMMAND = re.compile(r"(?:^|\s)(?:helm\s|--set|--values)")
LINE_NUMBER = re.compile(r"\b(?:Line|(?<=\bon )line|(?<=\bfrom )line) (\d+)")
HUNK = re.compile(r"^@@ -(\d+).*\n((?:[ +\\-].*\n)+?)(?=@@ |diff --git |\Z)", re.MULTILINE)
BLOCK_EDGE = re.compile(r" \s*(?:```.*|~~~.*)?")


@dataclass(frozen=True)
class Excerpts:
    frozen: Frozen

    @property
    def _files(self) -> dict[str, str]:
        return {file["name"]: file["text"] for file in self.frozen.request["inputs"]}

    def source(self, file: str, text: str) -> str:
        """What to call the input that holds this text. Only a further file has a name that its author chose."""
        if file != next(iter(self._files), file):
            return f"your `{file}`"
        syntax = self.frozen.report["setup"]["syntax"]
        if syntax == "command" and COMMAND.search(text):
            return "your `helm` command"
        return SYNTAXES.get(syntax, "your values")

    def reworded(self, message: str, finding: Json) -> str:
        """With each line of the input quoted, instead of numbered."""
        named = [place["file"] for place in finding["locations"] if place["file"] in self._files]
        file = next(iter([*named, *self._files]), "")
        lines = self._files.get(file, "").split("\n")

        def quoted(match: re.Match[str]) -> str:
            text = "".join(lines[int(match[1]) - 1 : int(match[1])]).replace("`", "").strip()[:200]
            return ("The line" if match[0][0] == "L" else "the line") + (f" `{text}`" if text else "")

        return LINE_NUMBER.sub(quoted, message)

    def changes(self, patch: str) -> Iterator[tuple[str, str]]:
        """Each hunk's source and lines, without headers."""
        for part in re.split(r"(?m)^(?=--- a/.*\n\+\+\+ b/)", patch):
            if header := re.search(r"(?m)^\+\+\+ b/(.*)", part):
                for hunk in HUNK.finditer(part):
                    text = self._within_code(header[1], int(hunk[1]), hunk[2])
                    yield self.source(header[1], text), text

    def _within_code(self, file: str, first_line: int, hunk: str) -> str:
        """Context ends where the reporter's code does: at the block that the reader took, a fence or a blank line."""
        lines = [line.rstrip("\r") for line in hunk.split("\n")[:-1] if not line.startswith("\\")]
        changed = [index for index, line in enumerate(lines) if line[0] != " "]
        start, end = changed[0], changed[-1] + 1
        above, below = first_line + start - 1, first_line + sum(line[0] != "+" for line in lines[:end])
        places = [each["location"] for each in self.frozen.report["assumptions"] if not each["stand_in"]]
        blocks = [
            range(place["line"], place["end_line"] + 1)
            for place in places
            if place and place["file"] == file and place["line"] - 1 <= above <= place["end_line"]
        ]

        def is_code(index: int, number: int) -> bool:
            in_block = not blocks or any(number in block for block in blocks)
            return 0 <= index < len(lines) and in_block and not BLOCK_EDGE.fullmatch(lines[index])

        while is_code(start - 1, above):
            start, above = start - 1, above - 1
        while is_code(end, below):
            end, below = end + 1, below + 1
        return "\n".join(lines[start:end])
