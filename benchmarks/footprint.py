"""How much memory a process takes."""

import re
from contextlib import suppress
from pathlib import Path


def kibibytes(pid: int) -> int:
    """Memory that processes share is split between them. One that has ended takes none."""
    with suppress(OSError):
        share = re.search(r"^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE)
        return int(share[1]) if share else 0
    return 0


def megabytes(pid: int) -> int:
    return kibibytes(pid) // 1024
