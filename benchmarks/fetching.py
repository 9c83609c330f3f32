"""Times fetching from a repository on loopback: `python -m benchmarks.fetching`."""

import multiprocessing
import re
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import yaml

from playground.charts.access import Access
from playground.charts.archive import pack, unpack
from playground.charts.reference import ChartReference
from playground.charts.source import Charts
from playground.charts.store import DiskStore
from playground.common import caches
from tests.support.repositories import ChartRepository, Reply, chart_files

ENTRY = {
    "annotations": {"category": "Database", "images": "- name: app\n  image: registry.example/app:1.0.0-r0\n" * 3},
    "apiVersion": "v2",
    "appVersion": "1.0.0",
    "created": "2026-01-01T00:00:00.000000000Z",
    "dependencies": [{"name": "common", "repository": "oci://registry.example/charts", "version": "2.x.x"}],
    "description": "An application that stores things, and gives most of them back when it is asked for them. " * 2,
    "digest": "0" * 64,
    "home": "https://app.example",
    "icon": "https://app.example/assets/icon-220x234.png",
    "keywords": ["database", "cache", "cluster"],
    "maintainers": [{"name": "Example", "url": "https://app.example/maintainers"}],
    "name": "app",
    "sources": ["https://git.example/charts/tree/main/app"],
    "urls": ["https://charts.example/app-VERSION.tgz"],
    "version": "VERSION",
}


def padded(index, megabytes):
    entry = "".join(f"  {line}" for line in yaml.safe_dump([ENTRY]).splitlines(keepends=True))
    versions = "".join(entry.replace("VERSION", f"1.{minor}.0") for minor in range(200))
    return index + "".join(f"  app{n}:\n{versions}" for n in range(megabytes * 10**6 // len(versions) + 1)).encode()


def peak_megabytes():
    return int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def measure(url):
    with tempfile.TemporaryDirectory() as folder:
        charts = Charts(DiskStore(Path(folder)), Access(private_addresses=True, artifact_hub=""))
        charts.search("")  # imports the network modules
        resolve, before = partial(charts.resolve, ChartReference(url)), peak_megabytes()
        first = timeit.timeit(resolve, timer=time.process_time, number=1)
        grown = peak_megabytes() - before
        repeat = timeit.timeit(resolve, timer=time.process_time, number=10_000) * 100
        caches.clear_all()
        stored = timeit.timeit(resolve, timer=time.process_time, number=1) * 1000
    print(f"first {first:.2f} s and {grown:.0f} MB, from the store {stored:.1f} ms, repeat {repeat:.0f} µs")


def main():
    for megabytes in 5, 50:
        with ChartRepository() as repository:
            url, path = repository.add(chart_files()), f"{repository.path}/index.yaml"
            repository.routes[path] = Reply(padded(repository.routes[path], megabytes))
            print(f"{megabytes} MB index: ", end="", flush=True)
            client = multiprocessing.get_context("spawn").Process(target=measure, args=(url,))
            client.start()
            client.join()
    for count in 1_000, 10_000:
        files = chart_files(files={f"templates/file-{number}.yaml": "a: b\n" * 400 for number in range(count)})
        for name, job in ("pack", partial(pack, files, compress=False)), ("unpack", partial(unpack, pack(files))):
            seconds = min(timeit.repeat(job, timer=time.process_time, number=1))
            print(f"{name} {count:,} files of 2 kB: {seconds * 1000:.1f} ms")


if __name__ == "__main__":
    main()
