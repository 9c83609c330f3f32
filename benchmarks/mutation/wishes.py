"""Correct values for any chart: changes to its defaults, and pieces of its ci/ files, that the real tools accept."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from benchmarks.mutation.bench import Bench, deploys_alike, is_accepted
from playground.common.values import KeyPath, Tree, leaves, merged, value_at, with_value, without
from playground.render.defaults import default_values

# What people put into a value that a chart leaves empty, by the end of its name.
FILLINGS: dict[str, list[Any]] = {
    "annotations": [{"example.com/scrape": "true"}, {"example.com/port": "9102"}, {"example.com/zones": "north,south"}],
    "labels": [{"example.com/public": "false"}, {"example.com/tier": "gold"}],
    "nodeselector": [{"example.com/pool": "general"}],
    "tolerations": [[{"key": "dedicated", "operator": "Equal", "value": "batch", "effect": "NoSchedule"}]],
    "resources": [{"limits": {"memory": "3Gi"}, "requests": {"cpu": "150m"}}],
    "env": [[{"name": "BATCH_SIZE", "value": "500"}], {"BATCH_SIZE": "500"}],
    "envvars": [[{"name": "DRY_RUN", "value": "false"}]],
    "envs": [[{"name": "DRY_RUN", "value": "false"}]],
    "args": [["--verbose", "--colour=never"]],
    "pullsecrets": [[{"name": "registry-login"}], ["registry-login"]],
    "securitycontext": [{"runAsUser": 4321}],
    "pullpolicy": ["Never"],
    "tag": ["7.10"],
}
MOST_TRIES = 6


@dataclass(frozen=True)
class Wish:
    path: KeyPath
    value: Any
    default: Any
    switch: KeyPath | None  # must be on for it to count
    beside: Tree  # what else it needs

    @property
    def values(self) -> Tree:
        base = with_value(self.beside, self.switch, True) if self.switch else self.beside
        return merged(base, with_value({}, self.path, self.value))


def proposals(bench: Bench) -> list[Wish]:
    defaults = default_values(bench.evaluate(bench.request({})).chart)
    found = []
    for path, default in _keys(defaults, ()):
        switches = [(*path[:depth], "enabled") for depth in range(len(path))]
        closed = [each for each in switches if each != path and value_at(defaults, each) is False]
        if len(closed) <= 1:
            found += [Wish(path, value, default, next(iter(closed), None), {}) for value in _others(path, default)]
    for file in sorted(bench.chart.glob("ci/*.yaml")):
        values = yaml.safe_load(file.read_text()) or {}
        scalars = [(path, value) for path, value in leaves(values) if int not in map(type, path) and value]
        found += [Wish(path, value, value_at(defaults, path), None, values) for path, value in scalars[:5]]
    return found


def granted(bench: Bench, wishes: list[Wish], rng: random.Random) -> Iterator[Wish]:
    """Those of a random few that are accepted, and change what is deployed."""
    for wish in rng.sample(wishes, min(len(wishes), MOST_TRIES)):
        with_it = bench.evaluate(bench.request(wish.values))
        without_it = bench.evaluate(bench.request(without(wish.values, [wish.path])))
        # A filling of the wrong shape can be accepted too, as the text `map[name:x]`.
        is_sound = is_accepted(with_it) and with_it.render.output.count("map[") <= without_it.render.output.count(
            "map["
        )
        if is_sound and is_accepted(without_it) and not deploys_alike(with_it, without_it):
            yield wish


def _keys(tree: Tree, parent: KeyPath) -> Iterator[tuple[KeyPath, Any]]:
    for name, value in tree.items():
        yield (*parent, name), value
        if isinstance(value, dict):
            yield from _keys(value, (*parent, name))


def _others(path: KeyPath, default: Any) -> list[Any]:
    fillings = [
        each for ending, options in FILLINGS.items() if str(path[-1]).lower().endswith(ending) for each in options
    ]
    if fillings:
        return [each for each in fillings if default is None or type(each) is type(default)]
    if isinstance(default, bool):
        return [not default]
    if isinstance(default, int):
        return [default + 2]
    return [f"{default}-b" if default else "custom"] if isinstance(default, str) and "\n" not in default else []
