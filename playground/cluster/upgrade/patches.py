"""The patch that turns an installed object into its successor."""

from typing import Any


def merge_patch(old: Any, new: Any) -> Any:
    """Like a deployer's patch, it leaves alone what the server filled in."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    changed = {key: merge_patch(old.get(key), value) for key, value in new.items() if old.get(key) != value}
    return changed | dict.fromkeys(old.keys() - new.keys())
