"""A chart's default values, and the line that gives each."""

import re
from collections.abc import Iterator

from playground.charts.chart import Chart
from playground.common.caches import Cache
from playground.common.text import place_at
from playground.common.values import KeyPath, Tree, is_within, merged, with_value
from playground.common.yamltree import Node
from playground.render.subcharts import scopes
from playground.report import Place

COMMENT_LINES = re.compile(r".*(?:\n[ \t]*(?:#.*)?)*")
KEY = re.compile(r"""^[ \t#-]*["']?([A-Za-z][\w./-]*)["']?:(?=\s)""", re.MULTILINE)
LINE_BREAK = re.compile("\n")
IDLE_LINE = re.compile(r"^[ \t]*(?:#[^\n\r\x85\u2028\u2029]*)?\r?\n", re.MULTILINE)

_trees: Cache[Tree] = Cache(32)
_keys: Cache[frozenset[str]] = Cache(2_000)


def default_values(chart: Chart) -> Tree:
    """Of disabled subcharts too, which Helm's own merged values leave out."""
    return _trees.get(chart.digest, lambda: _combine(chart))


def default_nodes(chart: Chart, path: KeyPath) -> Iterator[tuple[str, Node, Node]]:
    """File, key and value of each default for `path`. A parent's comes first, as it wins."""
    for scope in scopes(chart):
        if path[:1] == ("global",) or is_within(path, scope.prefix):
            own = path if path[:1] == ("global",) else path[len(scope.prefix) :]
            file = scope.folder + "values.yaml"
            found, key, node = chart.yaml(file).nearest(own)
            if own and found == own:
                yield file, key, node


def default_places(chart: Chart, path: KeyPath, label: str = "the chart's default") -> Iterator[Place]:
    for file, key, node in default_nodes(chart, path):
        yield place_at(chart.file(file), key.start, node.end, "default", label)


def documented_keys(chart: Chart, path: KeyPath) -> frozenset[str]:
    """The keys, at any depth, in the path's nearest default and in the commented-out example under that."""

    def read() -> frozenset[str]:
        starts = (default_nodes(chart, path[:length]) for length in range(len(path), 0, -1))
        for file, key, node in filter(None, (next(nodes, None) for nodes in starts)):
            text = chart.file(file).text
            comments = COMMENT_LINES.match(text, node.end)
            return frozenset(KEY.findall(text, key.end, comments.end() if comments else node.end))
        return frozenset(() if path else default_values(chart))

    return _keys.get((chart.digest, path), read)


def without_comments(chart: Chart) -> dict[str, bytes]:
    """Each values.yaml without its blank lines and lines of comment, which are most of what Helm has to read."""
    roots = {file: chart.yaml(file) for scope in scopes(chart) if (file := scope.folder + "values.yaml") in chart.files}
    return {file: _stripped(chart.file(file).text, root).encode() for file, root in roots.items() if root.entries}


def _stripped(text: str, root: Node) -> str:
    scalars = [node for _, *pair in root.walk() for node in pair if node.kind == "scalar"]
    inside = {line.end() for each in scalars for line in LINE_BREAK.finditer(text, each.start, each.end - 1)}
    return IDLE_LINE.sub(lambda line: line[0] if line.start() in inside or line.end() > root.end else "", text)


def _combine(chart: Chart) -> Tree:
    tree: Tree = {}
    for scope in reversed(scopes(chart)):
        own = chart.yaml(scope.folder + "values.yaml").value
        own = dict(own) if isinstance(own, dict) else {}
        shared = {"global": own.pop("global")} if isinstance(own.get("global"), dict) else {}
        tree = merged(merged(tree, with_value({}, scope.prefix, own)), shared)
    return tree
