"""Where the product keeps things on disk."""

import os
from pathlib import Path

import platformdirs

APP = "chart-playground"


def data_dir() -> Path:
    """One installation's state: database, secret key, sockets and cached charts."""
    return Path(os.environ.get("PLAYGROUND_DATA_DIR") or platformdirs.user_data_dir(APP)).absolute()


def programs_dir() -> Path:
    """Apart from the state, so that installations share their programs and an image can bake them in."""
    default = platformdirs.user_cache_path(APP) / "programs"
    return Path(os.environ.get("PLAYGROUND_PROGRAMS_DIR") or default).absolute()
