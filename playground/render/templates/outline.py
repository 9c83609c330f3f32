"""What a whole chart's templates name and call, and every key that the chart knows."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile
from typing import Any, NamedTuple

from playground.charts.chart import Chart
from playground.common.caches import Cache
from playground.common.text import place_at
from playground.common.values import KeyPath, is_within, leaves
from playground.render.defaults import default_values
from playground.render.subcharts import Scope, scopes
from playground.render.templates import reads
from playground.render.templates.reads import ANY, Template, Use
from playground.report import Place

DEEPEST_SCHEMA = 8
VARIABLE = re.compile(r"\$\w+")
COUNTING = frozenset({"until", "untilStep", "seq"})
_outlines: Cache["Outline"] = Cache(12)


class Reach(NamedTuple):
    """The actions through which a value gets into the output."""

    readers: frozenset[Use]
    callers: frozenset[Use]  # the readers too
    guards: frozenset[Use]


class Outline:
    def __init__(self, chart: Chart) -> None:
        self.chart = chart
        folders = tuple({scope.folder + "templates/" for scope in scopes(chart)})
        self.templates: dict[str, Template] = {
            name: reads.template(name, content)
            for name, content in sorted(chart.files.items())
            if name.startswith(folders)
        }
        self._lookups: dict[str, list[Use]] = {}
        self._reaches: dict[tuple[KeyPath, ...], Reach] = {}
        self.defines: dict[str, list[Use]] = defaultdict(list)
        self.callers: dict[str, list[Use]] = defaultdict(list)
        for use in (use for template in self.templates.values() for use in template.uses):
            if use.define is not None:
                self.defines[use.define].append(use)
            for name in use.token.includes:
                self.callers[name].append(use)

    def with_callees(self, uses: Iterable[Use]) -> list[Use]:
        """These, and the actions of every named template that they may reach."""
        reached, seen = list(uses), set()
        for use in reached:
            for name in use.token.includes:
                if name not in seen:
                    seen.add(name)
                    reached += self.defines.get(name, ())
        return reached

    def with_assignments(self, use: Use) -> list[Use]:
        """The action, and the earlier ones that give its variables their values."""
        found, variables = [use], set(VARIABLE.findall(use.token.body))
        for each in reversed(self.templates[use.token.file].uses):
            if each.token.kind == "assign" and each.token.start < use.token.start and each.token.words[0] in variables:
                found.append(each)
                variables |= set(VARIABLE.findall(each.token.body))
        return found

    def lookups_from(self, file: str) -> list[Use]:
        if file not in self._lookups:
            own = [use for use in self.templates[file].uses if use.define is None] if file in self.templates else []
            self._lookups[file] = [use for use in self.with_callees(own) if "lookup" in use.token.words]
        return self._lookups[file]

    def with_callers(self, uses: Iterable[Use]) -> list[Use]:
        """These, and every call that may lead to them."""
        reached, seen = list(uses), set()
        for use in reached:
            if use.define and use.define not in seen:
                seen.add(use.define)
                reached += self.callers.get(use.define, ())
        return reached

    def guards_of(self, uses: Iterable[Use]) -> list[Use]:
        """The conditions around these, and around the calls that lead to them."""
        return list(dict.fromkeys(guard for use in self.with_callers(uses) for guard in reversed(use.guards)))

    @cached_property
    def readers(self) -> dict[KeyPath, list[tuple[Scope, Use]]]:
        """By the pattern, from the top chart's values, that the action names."""
        found: dict[KeyPath, list[tuple[Scope, Use]]] = defaultdict(list)
        for scope in scopes(self.chart):
            own = (self.templates[name] for name in self.templates if name.startswith(scope.folder + "templates/"))
            for use in dict.fromkeys(self.with_callees(use for template in own for use in template.uses)):
                for pattern in sorted(use.reads):
                    found[scope.from_top(pattern)].append((scope, use))
        return found

    @cached_property
    def patterns_by_template(self) -> dict[str, set[KeyPath]]:
        found: dict[str, set[KeyPath]] = defaultdict(set)
        for pattern, readers in self.readers.items():
            for _, use in readers:
                found[use.template].add(pattern)
        return found

    @cached_property
    def named_children(self) -> Counter[KeyPath]:
        """How many keys of each section some action names."""
        return Counter(pattern[:-1] for pattern in self.readers)

    @cached_property
    def namesakes(self) -> Counter[str | int]:
        """How many of the chart's keys have each name."""
        return Counter(key[-1] for key in self.keys)

    def patterns_over(self, path: KeyPath) -> list[KeyPath]:
        """Those named by some action that are the path or one of its parents."""
        named = (each for matches in self._matches(path) for each in matches if each and each in self._positions)
        return sorted(named, key=self._positions.__getitem__)

    @cached_property
    def _positions(self) -> dict[KeyPath, int]:
        return {pattern: position for position, pattern in enumerate(self.readers)}

    def readers_of(self, path: KeyPath) -> list[tuple[Scope, Use]]:
        """The actions that name the value itself or, failing that, its nearest parent."""
        return [reader for pattern in _longest(self.patterns_over(path)) for reader in self.readers[pattern]]

    def reach_of(self, path: KeyPath) -> Reach:
        if (patterns := _longest(self.named_patterns_over(path))) not in self._reaches:
            readers = [use for pattern in patterns for _, use in self.readers[pattern]]
            parts = readers, self.with_callers(readers), self.guards_of(readers)
            self._reaches[patterns] = Reach(*map(frozenset, parts))
        return self._reaches[patterns]

    @cached_property
    def only_tested(self) -> frozenset[KeyPath]:
        """The patterns that only conditions name, with nothing inside them named at all."""
        parents = {pattern[:length] for pattern in self.readers for length in range(len(pattern))}
        return frozenset(
            pattern
            for pattern, readers in self.readers.items()
            if pattern not in parents and all(use.token.kind in ("if", "else") for _, use in readers)
        )

    @cached_property
    def undocumented(self) -> dict[KeyPath, list[str]]:
        """By section of the defaults, the keys that templates read there and the defaults lack."""
        found: dict[KeyPath, dict[str, None]] = defaultdict(dict)
        for pattern in self.readers:
            section: Any = default_values(self.chart)
            for depth, step in enumerate(pattern):
                if not isinstance(section, dict) or step not in section:
                    found[pattern[:depth]][str(step)] = None
                    break
                section = section[step]
        return {section: list(names) for section, names in found.items()}

    def as_global(self, path: KeyPath) -> KeyPath | None:
        """For a subchart's global, the top chart's. Deeper in a chart's values, `global` is a name like any other."""
        depth = path.index("global") if "global" in path else 0
        return path[depth:] if depth and path[:depth] in self.prefixes else None

    def counts_rounds(self, path: KeyPath) -> bool:
        """Whether a template may loop as many times as this value says."""
        return any(reads.covers(pattern, path) for pattern in self._round_counts)

    @cached_property
    def _round_counts(self) -> list[KeyPath]:
        return [
            pattern
            for pattern, readers in self.readers.items()
            if pattern and any(COUNTING.intersection(use.token.words) for _, use in readers)
        ]

    @cached_property
    def keys(self) -> dict[KeyPath, None]:
        """Every pattern in the defaults, the templates, the schemas or a subchart's condition, and their parents."""
        paths = [generalised(path) for path, _ in leaves(default_values(self.chart))]
        paths += self.readers
        for scope in scopes(self.chart):
            paths += [*scope.switches, *(scope.from_top(path) for path, _ in schema_keys(self.chart, scope))]
        return {path[:length]: None for path in paths for length in range(1, len(path) + 1)}

    def known_start(self, path: KeyPath) -> KeyPath:
        """The longest start of the path that the chart knows."""
        return path if path in self.keys else path[: sum(1 for _ in takewhile(bool, self._matches(path))) - 1]

    def knows(self, path: KeyPath) -> bool:
        return self.known_start(path) == path

    def names_key(self, path: KeyPath) -> bool:
        """Knows the path's last key by its name, and not merely as any key of a map."""
        return any((*start, path[-1]) in self.keys for start in list(self._matches(path[:-1]))[-1])

    def _matches(self, path: KeyPath) -> Iterator[list[KeyPath]]:
        """The known patterns that fit each start of the path, from the empty one on."""
        matches: list[KeyPath] = [()]
        yield matches
        for step in path:
            yield (matches := [key for start in matches for own in {step, ANY} if (key := (*start, own)) in self.keys])

    def names(self, path: KeyPath) -> bool:
        """Knows it, and not merely by taking some key of `.Values` whose name it works out."""
        prefix = max((each for each in self.prefixes if is_within(path[:-1], each)), key=len)
        return path[: len(prefix) + 1] in self.keys and self.knows(path)

    @cached_property
    def prefixes(self) -> set[KeyPath]:
        """Where the values of the chart and of each subchart sit."""
        return {scope.prefix for scope in scopes(self.chart)}

    def is_read(self, path: KeyPath) -> bool:
        return self.names(path) and bool(self.named_patterns_over(path))

    def named_patterns_over(self, path: KeyPath) -> list[KeyPath]:
        """Without those of an action that walks all the values along a computed path, which cover every key."""
        patterns = self.patterns_over(path)
        return [each for each in patterns if tuple(takewhile(lambda step: step != ANY, each)) not in self.prefixes]

    def place(self, use: Use, label: str = "") -> Place:
        return place_at(self.chart.file(use.token.file), use.token.start, use.token.end, "template", label)


def outline(chart: Chart) -> Outline:
    return _outlines.get(chart.digest, lambda: Outline(chart))


def _longest(patterns: list[KeyPath]) -> tuple[KeyPath, ...]:
    length = max(map(len, patterns), default=0)
    return tuple(pattern for pattern in patterns if len(pattern) == length)


def generalised(path: KeyPath) -> KeyPath:
    return tuple(ANY if isinstance(step, int) else step for step in path)


def schema_keys(chart: Chart, scope: Scope) -> Iterator[tuple[KeyPath, dict[str, Any]]]:
    try:
        schema = json.loads(chart.files.get(scope.folder + "values.schema.json", b"{}"))
    except (ValueError, RecursionError):
        return
    pending: list[tuple[KeyPath, Any]] = [((), schema)]
    for path, part in pending:
        if isinstance(part, dict) and len(path) <= DEEPEST_SCHEMA:
            yield path, part
            properties = part.get("properties")
            if isinstance(properties, dict):
                pending += [((*path, name), child) for name, child in properties.items()]
            pending.append(((*path, ANY), part.get("items")))
