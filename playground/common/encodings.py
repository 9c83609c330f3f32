"""Input files are UTF-8 or, as Windows PowerShell's `>` writes them, UTF-16 with a byte order mark."""

import codecs

UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def encoding_of(content: bytes) -> str:
    """One that leaves the mark in the text, so that writing the text puts it back."""
    return UTF_16.get(content[:2], "utf-8")
