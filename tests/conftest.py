import os
from pathlib import Path

from hypothesis import settings

from playground.common import caches

os.environ["PLAYGROUND_OFFLINE"] = "1"  # no test may try a public host
os.environ["PLAYGROUND_MAX_API_SERVERS"] = "5"  # so that the usual versions start only once

pytest_plugins = [f"tests.support.{path.stem}" for path in sorted(Path(__file__).parent.glob("support/[a-z]*.py"))]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


def pytest_collection_finish():
    caches.spare_the_collector(is_brief=True)  # as every process that checks does
