"""For any chart, an endless supply of edits that each change the output, and a long values file that is correct."""

import random
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks.mutation.bench import VALUES, Bench, deploys_alike, dumped, is_accepted
from benchmarks.mutation.mutations import slipped
from benchmarks.mutation.wishes import granted, proposals
from playground.charts.archive import pack
from playground.charts.folder import read_folder
from playground.common.helm_values import set_name
from playground.common.values import KeyPath, Tree, leaves, merged, up_to_list, value_at, with_value, without
from tests.support.stack import Stack

ANNOTATION = "example.com/edit"
_edits = count(1)


@dataclass
class KubeObject:
    chart: Path
    needed: Tree
    path: KeyPath  # an annotation that reaches the output
    references: dict[str, str] = field(default_factory=dict)

    def fresh_values(self, base: Tree | None = None) -> Tree:
        return with_value(merged(self.needed, base or {}), self.path, f"edit-{next(_edits)}")

    def body(self, stack: Stack, text: str, name: str = VALUES) -> dict[str, Any]:
        if stack.url not in self.references:
            self.references[stack.url] = stack.upload(pack(read_folder(self.chart)))
        return {"chart": self.references[stack.url], "inputs": [{"name": name, "text": text}]}


def object_of(bench: Bench) -> KubeObject:
    plain = bench.evaluate(bench.request({}))
    paths = dict.fromkeys(wish.path for wish in proposals(bench) if str(wish.path[-1]).lower().endswith("annotations"))
    # A pod's annotation is what people edit, and it changes a whole workload for the API server to judge.
    for path in sorted(paths, key=lambda path: (path[-1] != "podAnnotations", len(path))):
        edited = bench.evaluate(bench.request(with_value({}, (*path, ANNOTATION), "edit")))
        if is_accepted(edited) and not deploys_alike(plain, edited):
            return KubeObject(bench.chart, bench.needed, (*path, ANNOTATION))
    raise ValueError(f"No value of {bench.chart.name} adds an annotation.")


def long_values(bench: Bench, lines: int) -> Tree:
    """Settings that are each accepted and have an effect, added one by one until the file is this long."""
    wishes, rng = [wish for wish in proposals(bench) if not wish.beside], random.Random(1)
    values: Tree = {}
    for _ in range(lines):
        for wish in granted(bench, wishes, rng):
            more = merged(wish.values, values)
            if wish.value is not False and is_accepted(bench.evaluate(bench.request(more))):
                values = more
        if dumped(values).count("\n") >= lines:
            break
    return values


def as_terraform(values: Tree) -> str:
    blocks = (
        f'  set {{\n    name  = "{set_name(path).replace(chr(92), chr(92) * 2)}"\n    value = "{value}"\n  }}\n'
        for path, value in leaves(values)
    )
    return f'resource "helm_release" "app" {{\n  name = "demo"\n{"".join(blocks)}}}\n'


def with_typos(values: Tree, count: int) -> Tree:
    """With a slip of the finger in so many keys, drawn from those outside lists."""
    rng = random.Random(1)
    paths = sorted({up_to_list(path) for path, _ in leaves(values) if len(str(up_to_list(path)[-1])) > 5}, key=str)
    for path in rng.sample(paths, count):
        values = with_value(without(values, [path]), (*path[:-1], slipped(str(path[-1]), rng)), value_at(values, path))
    return values
