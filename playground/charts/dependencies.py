"""The subcharts that a chart declares and does not hold, as `helm dependency build` would add them."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from playground.charts import semver
from playground.charts.archive import Budget, Files, free_folder
from playground.charts.chart import Chart
from playground.common import limits, yamltree
from playground.common.errors import BadRequest, PlaygroundError

SUBCHART = re.compile(r"charts/[^/_.][^/]*/Chart\.yaml")
BESIDE = "file://"


@dataclass(frozen=True)
class Dependency:
    name: str
    repository: str
    version: str

    @property
    def is_beside(self) -> bool:
        return self.repository.startswith(BESIDE)


def add_missing(files: Mapping[str, bytes], fetch: Callable[[Dependency], Mapping[str, bytes] | None]) -> Files:
    """Like Helm, does not look for the dependencies of dependencies. `fetch` answers None to pass one over."""
    missing = _missing(Chart(files))
    whole, budget, added = dict(files), Budget(), set()
    budget.spend(sum(map(len, files.values())), len(files))
    taken = {"/".join(name.split("/")[:2]) for name in files}
    for dependency in missing:
        subchart = _fetched(dependency, fetch)
        if subchart and subchart["Chart.yaml"] not in added:  # two aliases may lead to one version
            added.add(subchart["Chart.yaml"])
            budget.spend(sum(map(len, subchart.values())), len(subchart))
            taken.add(folder := free_folder((dependency.name,), taken))
            whole |= {f"{folder}/{name}": content for name, content in subchart.items()}
    return whole


def _fetched(
    dependency: Dependency, fetch: Callable[[Dependency], Mapping[str, bytes] | None]
) -> Mapping[str, bytes] | None:
    try:
        files = fetch(dependency)
        if files and (name := Chart(files).name) != dependency.name:
            raise BadRequest(f"The chart found for it is named {name[:100]!r}.")
        return files
    except PlaygroundError as error:
        raise type(error)(f"The chart's dependency {dependency.name[:100]!r} could not be added. {error}") from error


def _missing(chart: Chart) -> list[Dependency]:
    """One without a repository can only be vendored, and Helm will say so."""
    declared = _listed(chart, "requirements.yaml") or _listed(chart, "Chart.yaml")
    if not declared:
        return []
    vendored = {_text(chart.yaml(path), "name") for path in chart.files if SUBCHART.fullmatch(path)}
    locked: dict[tuple[str, str], list[str]] = {}
    for entry in _listed(chart, "Chart.lock") or _listed(chart, "requirements.lock"):
        locked.setdefault((entry.name, entry.repository), []).append(entry.version)
    wanted = list(dict.fromkeys(entry for entry in declared if entry.repository and entry.name not in vendored))
    limits.DEPENDENCIES.enforce(len(wanted))
    return [_pinned(entry, locked.get((entry.name, entry.repository), [])) for entry in wanted]


def _pinned(dependency: Dependency, locked: list[str]) -> Dependency:
    """A lock that no longer fits the declared range is out of date."""
    with suppress(BadRequest):  # fetching reports an improper constraint
        return replace(dependency, version=semver.choose(locked, dependency.version) or dependency.version)
    return dependency


def _listed(chart: Chart, path: str) -> list[Dependency]:
    entries = chart.yaml(path).find(("dependencies",))
    return [
        Dependency(_text(entry, "name"), _text(entry, "repository").rstrip("/"), _text(entry, "version"))
        for entry in (entries.items if entries else [])
    ]


def _text(node: yamltree.Node, key: str) -> str:
    member = node.find((key,))
    return member.text.strip() if member and member.value is not None else ""
