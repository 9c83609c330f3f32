"""Text for Markdown. Whatever came from a user or a chart stays text."""

import re
from collections.abc import Iterable

# Besides markup: what would mention someone, refer to an issue or become a link.
ACTIVE = re.compile(r"[\\`*_\[\]<>|~&!$]|^[-+=]|(?<=^\d)[.)](?= )")
LINKING = re.compile(r"(\S*(?:[@#]|://|www\.)\S*)")


def code(text: str) -> str:
    text = " ".join(text.split())
    ticks = _ticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`" if text else ""


def block(text: str, language: str = "") -> str:
    ticks = _ticks(text, 3)
    return f"{ticks}{language}\n{text.strip(chr(10) + chr(13))}\n{ticks}"


def prose(text: str) -> str:
    """One paragraph. The `code` in a message stays code."""
    parts = re.split(r"`([^`]+)`", " ".join(text.split()))
    return _joined(code(part) if index % 2 else _plain(part) for index, part in enumerate(parts))


def _plain(text: str) -> str:
    parts = LINKING.split(text)
    return _joined(code(part) if index % 2 else ACTIVE.sub(r"\\\g<0>", part) for index, part in enumerate(parts))


def _joined(parts: Iterable[str]) -> str:
    """Backticks that touched would be read as one longer run."""
    text = ""
    for part in parts:
        text += " " + part if text.endswith("`") and part.startswith("`") else part
    return text


def _ticks(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])
