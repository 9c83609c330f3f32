"""How a link's frozen chart is named: `link:ID`, and `link:ID/installed` for the one that it upgrades."""

import re

from playground.charts.spelling import UPLOAD_PREFIX
from playground.sharing.frozen import INSTALLED, MAIN

LINK = re.compile(rf"link:([\w-]{{1,32}})(?:/({INSTALLED}))?", re.ASCII)


def reference_to(link_id: str, role: str = MAIN) -> str:
    return f"link:{link_id}" + ("" if role == MAIN else f"/{role}")


def is_temporary(reference: str) -> bool:
    """An upload's or a link's. Neither is published: the first is a key to the upload, and a link may be deleted."""
    return bool(re.fullmatch(rf"{UPLOAD_PREFIX}\w*|{LINK.pattern}", reference.strip()))
