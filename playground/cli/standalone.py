"""The command without a server: an API server of its own, which ends with it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from playground.cli import STARTED
from playground.cluster import Clusters, Supervisor
from playground.tools import programs
from playground.tools.scratch import scratch_folder

if TYPE_CHECKING:
    from playground.cli.local import Local


@contextmanager
def in_process(expected_version: str = "") -> Iterator["Local"]:
    """The API server of the expected version starts on another core, while the engine is imported."""
    with scratch_folder() as folder, Supervisor(folder, is_brief=True):
        if expected_version and programs.api_server(expected_version).installed:
            Clusters(folder).warm(expected_version)
        from playground.cli.local import client_of

        with closing(client_of(folder, STARTED)) as local:
            yield local
