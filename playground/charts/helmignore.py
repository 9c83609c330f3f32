"""The rules of .helmignore, which look like git's and are not: Go's `filepath.Match`, no `**`, and an odd `!`."""

import re
from dataclasses import dataclass

from playground.common.errors import BadRequest

FILE_NAME = ".helmignore"
DEFAULT_RULE = "templates/.?*"
CLASS_CHARACTER = r"(?:\\.|[^\\\]-])"
CLASS_RANGE = re.compile(rf"({CLASS_CHARACTER})(?:-({CLASS_CHARACTER}))?")
TOKEN = re.compile(rf"\[(\^?+)((?>{CLASS_CHARACTER}(?>-{CLASS_CHARACTER})?+)++)\]|\\.|.")


@dataclass(frozen=True)
class Rule:
    pattern: re.Pattern[str]
    whole_path: bool
    folders_only: bool
    negated: bool

    def ignores(self, path: str, is_folder: bool) -> bool:
        """A negated rule takes nothing back: it ignores all that it does not match."""
        name = path if self.whole_path else path.rpartition("/")[2]
        matches = (is_folder or not self.folders_only) and self.pattern.fullmatch(name) is not None
        return matches != self.negated


def parse(content: bytes) -> list[Rule]:
    lines = [line.strip() for line in content.decode("utf-8-sig", "surrogateescape").split("\n")]
    return [_rule(line, number) for number, line in enumerate([*lines, DEFAULT_RULE], 1) if line and line[0] != "#"]


def _rule(line: str, number: int) -> Rule:
    where = f"Helm cannot read line {number} of the chart's {FILE_NAME}"
    if "**" in line:
        raise BadRequest(f"{where}: double-star (**) syntax is not supported.")
    glob = line.removeprefix("!").removesuffix("/")
    tokens = list(TOKEN.finditer(glob.removeprefix("/")))
    if any(token[0] in ("[", "\\") for token in tokens):
        raise BadRequest(f"{where}: syntax error in pattern.")
    return Rule(_compile(tokens), "/" in glob, line.endswith("/"), line.startswith("!"))


def _compile(tokens: list[re.Match[str]]) -> re.Pattern[str]:
    """Like Go, never goes back to an earlier star, so no pattern takes exponential time."""
    chunks = [""]
    for token in tokens:
        if token[0] == "*":
            chunks.append("")
        else:
            chunks[-1] += _expression(token)
    first, *rest = chunks
    middle = "".join(f"(?>[^/]*?{chunk})" for chunk in rest[:-1])
    return re.compile(first + middle + (f"[^/]*{rest[-1]}" if rest else ""))


def _expression(token: re.Match[str]) -> str:
    if not token[2]:
        return "[^/]" if token[0] == "?" else re.escape(token[0][-1])
    ranges = [(low[-1], (high or low)[-1]) for low, high in CLASS_RANGE.findall(token[2])]
    members = "".join(f"{re.escape(low)}-{re.escape(high)}" for low, high in ranges if low <= high)
    if not members:
        return "(?s:.)" if token[1] else "(?!)"
    return f"[{token[1]}{members}]"
