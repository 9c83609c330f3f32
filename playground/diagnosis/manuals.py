"""What a chart tells its readers about a key: in comments, examples, upgrade notes and messages."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from typing import Any

from playground.charts.chart import Chart
from playground.common import yamltree
from playground.common.values import MISSING, KeyPath, dotted, value_at
from playground.diagnosis.complaints import MOVED, key_paths
from playground.render.defaults import COMMENT_LINES, default_nodes, default_values
from playground.render.subcharts import scopes
from playground.render.templates.reads import ANY

LONGEST_EXAMPLE, LONGEST_SENTENCE = 60, 500
MANUAL = re.compile(r"[^/]*\.md|docs/[^/]*\.md|values\.yaml|templates/(?:NOTES\.txt|[^/]*(?:deprecat|valid)[^/]*)")
OWN_TEST = re.compile(r"(?:ci|examples?)/.*\.ya?ml")
COMMENT_MARK = re.compile(r"^(\s*)#+")
ONLY_KEYS = re.compile(r"[\s|*-]*`[^`]+`\s*(?:\||-+>|=>|\u2192)\s*`[^`]+`[\s|]*")


def documented_start(chart: Chart, path: KeyPath) -> KeyPath:
    """The longest start of the path that the chart's values.yaml has, if only in a comment."""
    start: KeyPath = ()
    while len(start) < len(path) and value_at(default_values(chart), path[: len(start) + 1]) is not MISSING:
        start = path[: len(start) + 1]
        if not isinstance(section := value_at(default_values(chart), start), dict) or not section:
            return start
    is_in_comment = start and len(start) < len(path) and _is_commented_out(chart, start, str(path[len(start)]))
    return path[: len(start) + 1] if is_in_comment else start


def _is_commented_out(chart: Chart, section: KeyPath, name: str) -> bool:
    """At the margin of the section's own keys."""
    for file, key, node in default_nodes(chart, section):
        text = chart.file(file).text
        comments = COMMENT_LINES.match(text, node.end)
        margin = node.start - text.rfind("\n", 0, node.start) - 1
        line = re.compile(rf"^(?: {{{margin}}}#+ ?|#+ {{{margin},{margin + 1}}}){re.escape(name)}:", re.MULTILINE)
        if line.search(text, key.end, comments.end() if comments else node.end):
            return True
    return False


def description(chart: Chart, path: KeyPath) -> str:
    """The comment just above the key's default."""
    return "\n".join(_comments_around(chart, path)[0])


def is_deprecated(chart: Chart, path: KeyPath) -> bool:
    return bool(re.search(r"(?i)deprecated|no longer|removed", description(chart, path)))


def examples(chart: Chart, path: KeyPath) -> Iterator[Any]:
    """Maps and lists that the chart shows for the key: its default, one in a comment, and those of its own tests."""
    for length in range(len(path), 0, -1):
        start = path[:length]
        if value_at(default_values(chart), start) is not MISSING:
            wholes = [value_at(default_values(chart), start), *_in_comments(chart, start)]
            wholes += [value_at(chart.yaml(name).value, start) for name in chart.files if OWN_TEST.fullmatch(name)]
            inner = (_at(whole, path[length:]) for whole in wholes)
            yield from (each for each in inner if isinstance(each, dict | list) and each)
            return


def named_successors(chart: Chart, path: KeyPath) -> Iterator[KeyPath]:
    """The other keys in each sentence that says this one has moved, and in each table row that pairs it with one."""
    for scope in (scope for scope in scopes(chart) if path[: len(scope.prefix)] == scope.prefix != path):
        own = path[len(scope.prefix) :]
        name = dotted(own)
        files = (file for file in chart.files if file.startswith(scope.folder))
        for file in (file for file in files if MANUAL.fullmatch(file.removeprefix(scope.folder))):
            text = chart.file(file).text
            lines = (line for line in text.split("\n") if name in line) if name in text else ()
            for sentence in (part for line in lines for part in re.split(r"(?<=[.;]) (?=[A-Z`])", line)):
                if len(sentence) < LONGEST_SENTENCE and (re.search(MOVED, sentence) or ONLY_KEYS.fullmatch(sentence)):
                    yield from map(scope.from_top, _after(own, sentence))
    for line in _comments_around(chart, path)[0]:
        for each in _in_code(line) if re.search(MOVED, line) else ():
            yield from (each, (*path[:-1], *each)) if each != path[-len(each) :] else ()


def _after(old: KeyPath, sentence: str) -> list[KeyPath]:
    """The key that follows the old one or, in "use this instead of that", comes before it."""
    named = _in_code(sentence)
    if old not in named:
        return []
    index = named.index(old)
    olds, *rest = map(_in_code, re.split(MOVED, sentence, maxsplit=1))
    if rest and len(olds) > 1 and old in olds:  # "a and b are now c and d"
        return [rest[-1][olds.index(old)]] if len(rest[-1]) == len(olds) else []
    is_reversed = re.search(r"(?:instead of|in place of|replaces|renamed from|formerly|previously) \W*\w", sentence)
    return named[:index][-1:] if is_reversed else [each for each in named[index:] if each != old][:1]


def _in_code(sentence: str) -> list[KeyPath]:
    """The keys that stand out from the prose, by their quotes, dots or letter case."""
    marked = re.findall(r"[`'\"*]\.?([\w.-]+)[`'\"*]|\b([a-z]\w*(?:\.[A-Za-z]|[A-Z])[\w.-]*)", sentence)
    return [path for quoted, bare in marked for path in key_paths(quoted or bare)]


def _at(example: Any, path: KeyPath) -> Any:
    """An example's item, or its entry in a map of free names, stands for any other."""
    for step in path:
        if isinstance(example, list) and example and isinstance(step, int):
            example = example[0]
        elif isinstance(example, dict) and step not in example and step != ANY:
            example = next((each for each in example.values() if isinstance(each, dict)), MISSING)
        else:
            example = value_at(example, (step,))
    return example


def _in_comments(chart: Chart, path: KeyPath) -> Iterator[Any]:
    above, below = ([COMMENT_MARK.sub(r"\1", line) for line in each] for each in _comments_around(chart, path))
    own = [index for index, line in enumerate(above) if line.strip() == f"{path[-1]}:"]
    for lines in (below, above[own[0] :] if own else []):
        # The next key's description may follow at once.
        for length in range(min(len(lines), LONGEST_EXAMPLE), 0, -1):
            with suppress(yamltree.YamlError):
                value = yamltree.parse(textwrap.dedent("\n".join(lines[:length]))).value
                if isinstance(value, list) or (isinstance(value, dict) and not any(" " in name for name in value)):
                    yield value[path[-1]] if isinstance(value, dict) and list(value) == [path[-1]] else value
                    break


def _comments_around(chart: Chart, path: KeyPath) -> tuple[list[str], list[str]]:
    """The comment lines just above the key's default, and just below it."""
    for file, key, node in default_nodes(chart, path):
        text = chart.file(file).text
        above = takewhile(COMMENT_MARK.match, reversed(text[: key.start].split("\n")[:-1]))
        below = takewhile(COMMENT_MARK.match, text[max(node.end, key.end) :].split("\n", LONGEST_EXAMPLE)[1:-1])
        return list(above)[::-1], list(below)
    return [], []
