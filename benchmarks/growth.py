"""Time and memory at the usual size and at ten times that: `python -m benchmarks.growth`."""

import multiprocessing
import resource
import time
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import msgspec

from playground.check import check
from playground.cluster import Clusters, Supervisor
from playground.common import caches
from playground.evaluate import Services
from playground.request import CheckRequest
from playground.tools.scratch import scratch_folder
from tests.safety.fuzzing import NoNetwork
from tests.safety.samples import HEAD, with_files
from tests.web.samples import REFUSED

MAP = {"templates/map.yaml": HEAD.replace("  text: ", "  {{- toYaml .Values.map | nindent 2 }}\n")}
COLOURS = ("amber", "bronze", "crimson", "emerald", "indigo", "magenta", "scarlet", "violet")
SHAPES = ("Circle", "Square", "Triangle", "Hexagon", "Diamond", "Spiral", "Crescent")
MANY = "{{ range until (int .Values.count) }}\n---\n" + HEAD.replace("other", "map-{{ . }}") + "a\n{{ end }}\n"


def pasted(text: str) -> dict[str, object]:
    return {**with_files(MAP), "inputs": [{"name": "paste", "text": text}]}


def keys(count: int) -> str:
    return "map:\n" + "".join(f"  key{n}: value{n}\n" for n in range(count))


def set_blocks(count: int) -> str:
    blocks = "".join(f'  set {{\n    name = "map.key{n}"\n    value = "value{n}"\n  }}\n' for n in range(count))
    return f'resource "helm_release" "app" {{\n{blocks}}}\n'


def templates(count: int) -> dict[str, str]:
    return {f"templates/{n}.yaml": HEAD.replace("other", f"map-{n}") + "{{ .Values.text }}\n" for n in range(count)}


def misspelt(count: int, total: int) -> object:
    names = [f"{first}{second}Limit" for first in COLOURS for second in SHAPES][:total]
    entries = "".join(f"  {name}: {{{{ .Values.{name} | quote }}}}\n" for name in names)
    files = {"templates/map.yaml": HEAD.replace("  text: ", entries)}
    written = [*(f"{name}t" for name in names[:count]), *names[count:]]
    return with_files(files, "".join(f"{name}: {number}\n" for number, name in enumerate(written, 1)))


CASES: dict[str, tuple[int, Callable[[int], object]]] = {
    "lines of values": (500, lambda count: pasted(keys(count))),
    "lines of values, one refused": (500, lambda count: pasted(keys(count) + REFUSED)),
    "Terraform `set` blocks": (100, lambda count: pasted(set_blocks(count))),
    "`--set` flags": (100, lambda n: pasted("helm install a a/b" + "".join(f" --set map.k{i}=v{i}" for i in range(n)))),
    "misspelt keys among 50, each with its fix": (5, lambda count: misspelt(count, 50)),
    "keys, all of them misspelt": (5, lambda count: misspelt(count, count)),
    "templates": (100, lambda count: with_files(templates(count), "text: changed\n")),
    "rendered objects": (100, lambda count: with_files({"templates/many.yaml": MANY}, f"count: {count}\n")),
}


def processor_seconds() -> float:
    helm = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + helm.ru_utime + helm.ru_stime


def measure(name: str, count: int, folder: Path) -> str:
    """A whole check with empty caches, in a process of its own."""
    services = Services(NoNetwork(), Clusters(folder))
    check(msgspec.convert(pasted(keys(1)), CheckRequest), services)
    request, started = msgspec.convert(CASES[name][1](count), CheckRequest), processor_seconds()
    status = check(request, services).status
    seconds = processor_seconds() - started
    caches.clear_all()
    tracemalloc.start()
    check(request, services)
    return f"{count:,}: {seconds:.2f} s, {tracemalloc.get_traced_memory()[1] / 2**20:.0f} MiB, {status}"


if __name__ == "__main__":
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with scratch_folder() as folder, Supervisor(folder), pool:
        for name, (usual, _) in CASES.items():
            print(name, *pool.map(measure, [name] * 2, (usual, usual * 10), [folder] * 2), sep=" | ", flush=True)
