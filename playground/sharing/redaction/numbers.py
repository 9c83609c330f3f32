"""Numbers in groups. Each group alone is plain, and together they tell whose they are."""

import ipaddress
import re
from collections.abc import Iterator
from contextlib import suppress

from playground.sharing.redaction.extents import Span

IPV4 = r"(?<![^\W_])(?<!\d\.)\d{1,3}(?:\.\d{1,3}){3}|(?<=[a-z]-)\d{1,3}(?:-\d{1,3}){3}"  # or as in a host's name
IPV6 = r"(?<![\w:])[23][\da-f]{3}(?::[\da-f]{0,4}){2,7}"
ADDRESS = re.compile(rf"(?:{IPV4}|{IPV6})(?![^\W_]|\.\d)", re.ASCII | re.IGNORECASE)
# A card, a telephone or an account. No date ends in so many digits after so many.
GROUPS = re.compile(r"(?<![\w.:-])\d{3,7}+(?:[ -]\d{2,7}+)+(?<=\d{3})(?![\w:]|\.\d)", re.ASCII)
FEWEST_GROUPS = 3


def telling_numbers(text: str) -> Iterator[Span]:
    """Private addresses are the same in every network, and a range's zeros keep it a range."""
    yield from (each.span() for each in GROUPS.finditer(text) if len(re.split("[ -]", each[0])) >= FEWEST_GROUPS)
    for match in ADDRESS.finditer(text):
        with suppress(ValueError):
            if ipaddress.ip_address(match[0].replace("-", ".")).is_global:
                yield match.start(), match.start() + len(re.sub(r"(?:\.0)+$|:+$", "", match[0]))
