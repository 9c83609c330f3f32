"""Every limit, in one table. The environment variable of the same name changes it."""

import os
from dataclasses import dataclass

from playground.common.errors import BadRequest, LimitExceeded

KIB, MIB, GIB = 2**10, 2**20, 2**30


@dataclass(frozen=True)
class Limit:
    name: str
    default: int
    what: str

    @property
    def variable(self) -> str:
        return f"PLAYGROUND_MAX_{self.name}"

    @property
    def value(self) -> int:
        return int(os.environ.get(self.variable, self.default))

    def exceeded(self) -> LimitExceeded:
        return LimitExceeded(f"Over the limit of {self.value:,} {self.what} ({self.variable}).")

    def enforce(self, amount: float) -> None:
        if amount > self.value:
            raise self.exceeded()


PASTE_BYTES = Limit("PASTE_BYTES", 2 * MIB, "bytes of pasted text in one check")
CLUSTER_BYTES = Limit("CLUSTER_BYTES", 16 * MIB, "bytes of the cluster's objects in one check")
INPUT_FILES = Limit("INPUT_FILES", 2_000, "pasted files in one check")
RELEASES = Limit("RELEASES", 300, "releases in one paste")
FOLDER_FILES = Limit("FOLDER_FILES", 200_000, "files listed in a folder or its git repository")
FOLDER_BYTES = Limit("FOLDER_BYTES", 32 * MIB, "bytes of a folder's files that a server is sent or reads")
FOLDER_RELEASES = Limit("FOLDER_RELEASES", 2_000, "releases to check in one folder")
HELMFILE_STATES = Limit("HELMFILE_STATES", 1_000, "state files that one helmfile loads, over all its environments")
FLAGS = Limit("FLAGS", 5_000, "value flags in one command")
ARGUMENT_BYTES = Limit("ARGUMENT_BYTES", 127 * KIB, "bytes in one value flag, which is all that Linux allows")
LIST_GAPS = Limit("LIST_GAPS", 100_000, "nulls made by skipping list indexes in `set` names")
YAML_DEPTH = Limit("YAML_DEPTH", 200, "levels of nesting")
YAML_ALIAS_NODES = Limit("YAML_ALIAS_NODES", 200_000, "YAML nodes made by expanding aliases")

ARCHIVE_BYTES = Limit("ARCHIVE_BYTES", 20 * MIB, "bytes in a chart archive")
UNPACKED_BYTES = Limit("UNPACKED_BYTES", 100 * MIB, "bytes in an unpacked chart")
CHART_FILES = Limit("CHART_FILES", 20_000, "files in a chart")
SUBCHARTS = Limit("SUBCHARTS", 1_000, "subcharts in a chart, aliases included")
DEPENDENCIES = Limit("DEPENDENCIES", 100, "dependencies to fetch for one chart")
ADD_ONS = Limit("ADD_ONS", 30, "add-ons named in one check")
REMOTE_SCHEMAS = Limit("REMOTE_SCHEMAS", 100, "remote schemas to fetch for one chart")
REMOTE_BASES = Limit("REMOTE_BASES", 30, "remote bases and files in one check, nested ones included")
REMOTE_BASE_BYTES = Limit("REMOTE_BASE_BYTES", 8 * MIB, "bytes of remote bases and files in one check")
SERVER_ARCHIVE_BYTES = Limit("SERVER_ARCHIVE_BYTES", 300 * MIB, "bytes in the archive of an API server")
INDEX_BYTES = Limit("INDEX_BYTES", 100 * MIB, "bytes in a repository index")
GIT_BYTES = Limit("GIT_BYTES", 200 * MIB, "bytes fetched from a git repository")
FETCH_SECONDS = Limit("FETCH_SECONDS", 120, "seconds for one download")
REDIRECTS = Limit("REDIRECTS", 10, "redirects in one download")

RUN_SECONDS = Limit("RUN_SECONDS", 15, "seconds for one run of Helm or another tool")
RUN_MEMORY_BYTES = Limit("RUN_MEMORY_BYTES", GIB, "bytes of memory for one run of Helm or another tool")
OUTPUT_BYTES = Limit("OUTPUT_BYTES", 32 * MIB, "bytes of rendered output")
OBJECTS = Limit("OBJECTS", 5_000, "rendered objects")
RENDERS_PER_CHECK = Limit("RENDERS_PER_CHECK", 200, "renders in one check")
DIAGNOSIS_SECONDS = Limit("DIAGNOSIS_SECONDS", 60, "seconds spent on causes and fixes in one check")
CHECK_SECONDS = Limit("CHECK_SECONDS", 300, "seconds for one check, downloads and installs included")
RESULT_BYTES = Limit("RESULT_BYTES", 48 * MIB, "bytes in one report or other answer")
WORKER_MEMORY_BYTES = Limit("WORKER_MEMORY_BYTES", 2 * GIB, "bytes of memory for one worker process")
INSTALL_SECONDS = Limit("INSTALL_SECONDS", 1200, "seconds for installing one program")

API_SERVERS = Limit("API_SERVERS", 3, "Kubernetes API servers running at once on one machine")
ADMISSION_SERVERS = Limit("ADMISSION_SERVERS", 2, "checks on one machine that have an API server of their own")
ADMISSION_OBJECTS = Limit("ADMISSION_OBJECTS", 300, "objects created to try one namespace's quotas")
API_SERVER_IDLE_SECONDS = Limit("API_SERVER_IDLE_SECONDS", 900, "seconds that an unused API server stays up")

QUEUE_LENGTH = Limit("QUEUE_LENGTH", 200, "checks waiting for a worker")
CHECKS_PER_MINUTE = Limit("CHECKS_PER_MINUTE", 600, "checks a minute from one client")
CHECKS_IN_FLIGHT = Limit("CHECKS_IN_FLIGHT", 8, "unfinished checks from one client")
UPLOADS_PER_HOUR = Limit("UPLOADS_PER_HOUR", 600, "chart uploads an hour from one client")
UPLOADED_BYTES_PER_HOUR = Limit("UPLOADED_BYTES_PER_HOUR", 512 * MIB, "bytes uploaded an hour by one client")
SHARES_PER_HOUR = Limit("SHARES_PER_HOUR", 60, "shared links an hour from one client")
LOGINS_PER_HOUR = Limit("LOGINS_PER_HOUR", 20, "failed sign-ins an hour for one client or account")
REPORTS_PER_IMPORT = Limit("REPORTS_PER_IMPORT", 200, "bug reports added to triage at once")
VERSIONS_PER_SCAN = Limit("VERSIONS_PER_SCAN", 500, "chart versions searched for one repro")
CHART_CACHE_BYTES = Limit("CHART_CACHE_BYTES", 2 * GIB, "bytes of cached charts and indexes")
SHARED_BYTES = Limit("SHARED_BYTES", 20 * GIB, "bytes stored for shared links")

ALL = tuple(limit for limit in list(globals().values()) if isinstance(limit, Limit))


def validate() -> None:
    """A misspelt variable would otherwise leave its default in force, unnoticed."""
    for variable, text in os.environ.items():
        if not variable.startswith("PLAYGROUND_MAX_"):
            continue
        if variable not in (limit.variable for limit in ALL):
            raise BadRequest(f"{variable} is set, but there is no such limit.")
        if not text.strip().isdecimal():
            raise BadRequest(f"{variable} must be a whole number, with no unit.")
