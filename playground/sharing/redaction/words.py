"""Text as words. What lies between them is never masked, so that every syntax goes on working."""

import re
from collections.abc import Iterator

# The first three choices are punctuation and line breaks, escaped.
ESCAPED_PUNCTUATION = r"(?i:2[\da-f]|3[a-f]|40|5[b-f]|7[b-e]|0a)"
WORD = re.compile(rf"\\[nrt]|\\u00{ESCAPED_PUNCTUATION}|%{ESCAPED_PUNCTUATION}|([^\W_]+)")


def words_in(text: str) -> list[str]:
    return list(filter(None, WORD.findall(text)))


def find_words(text: str) -> Iterator[re.Match[str]]:
    return (match for match in WORD.finditer(text) if match[1])


def is_plainly_cased(word: str) -> bool:
    """In lower case, in upper case, or with a capital."""
    return word in (word.lower(), word.upper(), word.capitalize())


def unquoted(value: str) -> str:
    value = value.strip()
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'`" else value
