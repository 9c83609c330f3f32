import re
from pathlib import Path

import playground

POSSESSIVE_GROUP = re.compile(r"(?<![\\(])\)[*+?]\+")


def test_a_group_that_repeats_possessively_is_atomic():
    """Before 3.11.5, as in Debian 12, Python matches `(?:...)*+` wrongly. `(?>...)*+` means the same, and is right."""
    lines = [line for path in Path(playground.__file__).parent.rglob("*.py") for line in path.read_text().split("\n")]
    possessive = [line for line in lines if POSSESSIVE_GROUP.search(line)]

    assert possessive
    assert [line for line in possessive if len(POSSESSIVE_GROUP.findall(line)) > line.count("(?>")] == []
