"""One worker process: `python -m playground.site.worker LANE CLUSTERS_FOLDER`.

It runs one job at a time on its main thread, and lives long, because its caches and waiting Helms make it fast.
"""

import gc
import os
import resource
import sys
import threading
import warnings
from pathlib import Path

import django
from celery import signals
from celery.exceptions import SecurityWarning

from playground.common import caches, limits
from playground.site import use_settings

BACKGROUND_NICENESS = 15


def main(lane: str, clusters: str) -> None:
    ceiling = resource.getrlimit(resource.RLIMIT_DATA)[1]
    resource.setrlimit(resource.RLIMIT_DATA, (limits.WORKER_MEMORY_BYTES.value, ceiling))
    caches.spare_the_collector()
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # they would import every page and API route, which no worker needs
    use_settings()
    django.setup()
    from playground.site.celery import app
    from playground.web import engine, expiry
    from playground.web.jobs import BACKGROUND, presence

    if lane == BACKGROUND:
        os.nice(BACKGROUND_NICENESS)
        threading.Thread(target=expiry.sweep_forever, name="expiry", daemon=True).start()
    engine.use_clusters(Path(clusters))
    app.loader.import_default_modules()
    gc.freeze()
    presence.wait_for_redis()
    signals.setup_logging.connect(lambda **_: None, weak=False)  # Django's logging stays as it is
    signals.worker_ready.connect(lambda **_: presence.announce(lane), weak=False)
    warnings.simplefilter("ignore", SecurityWarning)  # about root and pickle; only JSON is accepted
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--pool=solo", f"--queues={presence.NAME},{lane}", *alone])


if __name__ == "__main__":
    main(*sys.argv[1:])
