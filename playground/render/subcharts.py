"""The tree of a chart and its subcharts: where each one's files are, and where its values sit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from playground.charts.chart import Chart
from playground.common import limits
from playground.common.caches import Cache
from playground.common.values import KeyPath, Tree, value_at

SUBCHART = re.compile(r"((?:charts/[^/]+/)*)(charts/[^/_.][^/]*/)Chart\.yaml")
_scopes: Cache[list["Scope"]] = Cache(64)


@dataclass(frozen=True)
class Scope:
    """One use of a chart. Under two aliases, one folder has two."""

    folder: str  # "charts/redis/", or "" for the top chart
    source: str  # how Helm starts the names of its templates: "app/charts/cache/"
    prefix: tuple[str, ...]  # where its values sit: ("cache",)
    conditions: tuple[tuple[str, ...], ...] = ()
    tags: tuple[str, ...] = ()
    parent: "Scope | None" = None

    def from_top(self, path: KeyPath) -> KeyPath:
        return path if path[:1] == ("global",) else (*self.prefix, *path)

    @property
    def switches(self) -> tuple[tuple[str, ...], ...]:
        own = (*self.conditions, *(("tags", tag) for tag in self.tags))
        return own + (self.parent.switches if self.parent else ())

    def enabled(self, values: Tree) -> bool:
        """The first condition that holds a boolean decides; failing that, any true tag."""
        if self.parent and not self.parent.enabled(values):
            return False
        conditions = [state for path in self.conditions if isinstance(state := value_at(values, path), bool)]
        tags = [state for tag in self.tags if isinstance(state := value_at(values, ("tags", tag)), bool)]
        return conditions[0] if conditions else any(tags) or not tags


def scopes(chart: Chart) -> list[Scope]:
    """Parents come before their subcharts."""
    return _scopes.get(chart.digest, lambda: _all_scopes(chart))


def scope_of(chart: Chart, source: str) -> Scope:
    return next((scope for scope in reversed(scopes(chart)) if source.startswith(scope.source)), scopes(chart)[0])


def file_of(chart: Chart, source: str) -> str:
    """The chart's file behind a template's name in Helm's output or errors."""
    scope = scope_of(chart, source)
    return scope.folder + source.removeprefix(scope.source)


def is_library(chart: Chart, scope: Scope) -> bool:
    return bool(value_at(chart.yaml(scope.folder + "Chart.yaml").value, ("type",)) == "library")


def versions_in(chart: Chart) -> dict[tuple[str, str], str]:
    """By the folder of the chart or subchart, and the key."""
    return {
        (scope.folder, key): node.text
        for scope in scopes(chart)
        for key in ("version", "appVersion")
        if (node := chart.yaml(scope.folder + "Chart.yaml").find((key,)))
    }


def _all_scopes(chart: Chart) -> list[Scope]:
    folders: dict[str, list[str]] = {}
    for match in filter(None, map(SUBCHART.fullmatch, sorted(chart.files))):
        folders.setdefault(match[1], []).append(match[1] + match[2])
    found = [Scope("", f"{chart.name}/", ())]
    for scope in found:
        found += _children(chart, scope, folders.get(scope.folder, []))
        limits.SUBCHARTS.enforce(len(found))
    return found


def _children(chart: Chart, parent: Scope, folders: list[str]) -> Iterator[Scope]:
    declared = [
        dependency
        for file in ("Chart.yaml", "requirements.yaml")
        for dependency in _list_at(chart.yaml(parent.folder + file).value, "dependencies")
        if isinstance(dependency, dict)
    ]
    for folder in folders:
        name = value_at(chart.yaml(folder + "Chart.yaml").value, ("name",))
        for use in [dependency for dependency in declared if dependency.get("name") == name] or [{}]:
            alias = str(use.get("alias") or name)
            conditions = filter(None, map(str.strip, str(use.get("condition") or "").split(",")))
            yield Scope(
                folder,
                f"{parent.source}charts/{alias}/",
                (*parent.prefix, alias),
                tuple((*parent.prefix, *condition.split(".")) for condition in conditions),
                tuple(map(str, _list_at(use, "tags"))),
                parent,
            )


def _list_at(tree: Any, key: str) -> list[Any]:
    found = value_at(tree, (key,))
    return found if isinstance(found, list) else []
