"""Text inside base64."""

import base64
import binascii
import re
from collections.abc import Iterator

from playground.sharing.redaction.extents import Span

CHARACTER = "[A-Za-z0-9+/]"
# One token, or lines of it as `base64` and PEM wrap them.
BASE64 = re.compile(
    rf"(?<!{CHARACTER})(?:(?>{CHARACTER}{{60,76}}+\r?\n[ \t]*)++{CHARACTER}*+=*(?![:\w.-])|{CHARACTER}{{6,}}+=*)"
)
STRUCTURED = re.compile(r"\{\s*\"|(?:(?:#.*|(?:---)?\r?)\n)*[\w.-]+:\s")  # how a JSON or YAML file starts


def decoded_texts(text: str) -> Iterator[tuple[Span, str]]:
    for match in BASE64.finditer(text):
        token = "".join(match[0].split())
        if len(token) % 4 and len(token) < 16:
            continue
        try:
            plain = base64.b64decode(token + "==").decode()
        except (binascii.Error, UnicodeDecodeError):
            continue
        if "".join(plain.split()).isprintable() and (plain.isascii() or len(plain) > 12):
            yield (match.start(), match.start() + len(match[0].rstrip())), plain


def encoded_like(original: str, plain: str) -> str:
    """In base64, with the line breaks of the original."""
    rest = base64.b64encode(plain.encode()).decode()
    *wrapped, _ = re.split(r"(\s+)", original)
    pieces = []
    for line, line_break in zip(wrapped[::2], wrapped[1::2], strict=True):
        pieces += [rest[: len(line)], line_break]
        rest = rest[len(line) :]
    return "".join([*pieces, rest])
