"""Which templates a change of values can reach. The others print what they did before, so Helm can be spared them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from playground.charts.chart import Chart
from playground.common.caches import Cache, fingerprint
from playground.common.values import MISSING, KeyPath, Tree, leaves, overlaps, value_at
from playground.render.defaults import default_values
from playground.render.helm import SOURCE, Render
from playground.render.subcharts import Scope, file_of, scopes
from playground.render.templates.access import EVERYTHING, Access, access_of, access_of_texts
from playground.render.templates.outline import Outline
from playground.render.templates.outline import outline as outline_of
from playground.render.templates.reads import Use
from playground.render.variants import CHANCE

FEWEST_SPARED_BYTES = 64_000  # of templates; Helm's start costs more than those
MOST_WITNESSES = 6
GLOBAL: KeyPath = ("global",)
# A template that is built at run time may read any value, any file of its chart, or chance.
UNKNOWN = Access({EVERYTHING}, functions={"now"}, objects={"Files"})

_Link = tuple[set[str], set[str]]
_indexes: Cache["_Index"] = Cache(12)


@dataclass(frozen=True)
class _Write:
    """What a template may change in the values."""

    path: KeyPath
    only_inner_maps: bool


def changed_paths(old: Any, new: Any, default: Any, path: KeyPath = ()) -> Iterator[KeyPath]:
    """Where two trees of a user's values differ, if only in a type."""
    if isinstance(default, dict):
        old, new = ({} if each is MISSING else each for each in (old, new))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new if old is not new else ():
            inner = old.get(key, MISSING), new.get(key, MISSING)
            yield from changed_paths(*inner, value_at(default, (key,)), (*path, key))
    elif _typed_leaves(old) != _typed_leaves(new):
        yield path


class Slicer:
    """One chart's templates under the user's values. `trees` are these before and after a change."""

    def __init__(self, chart: Chart, *trees: Tree) -> None:
        self._chart, self._trees = chart, trees
        self._is_large = _size(chart, (name for name in chart.files if "templates/" in name)) >= FEWEST_SPARED_BYTES

    def out_of_reach(self, paths: Iterable[KeyPath]) -> frozenset[str]:
        """The templates whose output cannot depend on these values."""
        paths, switches = list(paths), (switch for scope in scopes(self._chart) for switch in scope.switches)
        if not self._is_large or any(overlaps(switch, path) for switch in switches for path in paths):
            return frozenset()
        return self.not_needed_by(self._with_dependents(set().union(*map(self._index.readers_of, paths))))

    def beyond_witnesses(self, paths: Iterable[KeyPath], sources: Iterable[str]) -> frozenset[str]:
        """All but a few of the templates that name each value and are among the `sources` that printed something.

        The rest can show that a value has an effect, but never that it has none.
        """
        if not self._is_large:
            return frozenset()
        chart, wanted = self._chart, set[str]()
        printing = {file_of(chart, source) for source in sources}
        for path in paths:
            naming = printing.intersection(use.token.file for use in outline_of(chart).reach_of(path).callers)
            smallest = sorted(naming, key=lambda name: (len(chart.files[name]), name))
            wanted.update(smallest[:MOST_WITNESSES] or self._index.readers_of(path))
        return self.not_needed_by(wanted)

    def never_random(self) -> frozenset[str]:
        """The templates whose output cannot depend on chance."""
        return self.not_needed_by(self._with_dependents(set(self._index.random))) if self._is_large else frozenset()

    def not_needed_by(self, wanted: Iterable[str]) -> frozenset[str]:
        """The templates and crds/ files that these can run without, or none where that would save little."""
        if not self._is_large:
            return frozenset()
        index = self._index
        kept = index.pinned.union(wanted)
        self._extend(kept, [*((readers, writers) for writers, readers in self._writes), *index.included])
        spared = frozenset(index.files - kept)
        unread = (crds for folder, crds in index.crds.items() if kept.isdisjoint(index.file_readers[folder]))
        return spared.union(*unread) if _size(self._chart, spared) >= FEWEST_SPARED_BYTES else frozenset()

    def _with_dependents(self, files: set[str]) -> set[str]:
        """Those too that read a value which one of these writes."""
        self._extend(files, self._writes)
        return files

    def _extend(self, files: set[str], links: Sequence[_Link]) -> None:
        """Adds the second set of each link whose first has one of the files, until none is left to add."""
        count = -1
        while count < len(files):
            count = len(files)
            for given, then in links:
                if not files.isdisjoint(given):
                    files |= then

    @cached_property
    def _writes(self) -> list[_Link]:
        """The writers and the readers of each value that can be changed in its place."""
        trees = (default_values(self._chart), *self._trees)
        return [link for write, link in self._index.links.items() if _has_target(write, trees)]

    @cached_property
    def _index(self) -> "_Index":
        chart = self._chart
        in_values = access_of_texts(text for tree in self._trees for text in _templates_in(tree))
        parts = (sorted(each) if isinstance(each, set) else each for each in vars(in_values).values())
        return _indexes.get(fingerprint(chart.digest, *parts), lambda: _Index(outline_of(chart), in_values))


def completed(part: Render, whole: Render, chart: Chart, spared: frozenset[str]) -> Render:
    """With what the spared templates printed in a whole render. Each template's documents keep their order."""
    positions = {key: position for position, (key, _) in enumerate(_numbered(whole))}
    is_spared = {source: file_of(chart, source) in spared for source in whole.sources}
    files = [*_numbered(part), *(each for each in _numbered(whole) if is_spared[each[0][0]])]
    files.sort(key=lambda each: positions.get(each[0], len(positions)))
    return Render("".join(f"{SOURCE}{source}\n{text}" for (source, _), text in files).removeprefix("\n"))


class _Index:
    """By the values that they can reach, the templates that Helm runs."""

    def __init__(self, outline: Outline, in_values: Access) -> None:
        chart = outline.chart
        self._own = {name: access_of(_outside_defines(each.uses)) for name, each in outline.templates.items()}
        self._named = {name: access_of(uses) for name, uses in outline.defines.items()}
        self._in_values = [in_values, access_of_texts(_templates_in(default_values(chart)))]
        others = (content for name, content in chart.files.items() if name not in self._own and b"{{" in content)
        self._in_files = access_of_texts(content.decode(errors="replace") for content in others)

        self.files = {name for name in self._own if not name.rpartition("/")[2].startswith("_")}
        self.pinned = {name for name in self.files if name.endswith("NOTES.txt") or _defines(outline, name)}
        if any(b"import-values" in content for name, content in chart.files.items() if _is_metadata(name)):
            self.pinned = self.files  # a value may then turn up under any name
        self.random: set[str] = set()
        self._writers: dict[_Write, set[str]] = defaultdict(set)
        self.included: list[_Link] = []
        self._at: dict[KeyPath, set[str]] = defaultdict(set)
        self._under: dict[KeyPath, set[str]] = defaultdict(set, {EVERYTHING: set(self.files)})
        self._prefixes = outline.prefixes
        folders = {scope.folder for scope in scopes(chart)}
        self.crds = {each: {name for name in chart.files if name.startswith(each + "crds/")} for each in folders}
        self.file_readers: dict[str, set[str]] = {each: set() for each in folders}
        for scope in scopes(chart):
            for name in (name for name in self.files if name.startswith(scope.folder + "templates/")):
                self._add(name, scope)
        self.links = {write: (writers, self.readers_of(write.path)) for write, writers in self._writers.items()}

    def readers_of(self, path: KeyPath) -> set[str]:
        paths = self._aliases(path)
        above = (self._at.get(each[:length], ()) for each in paths for length in range(len(each)))
        return set().union(*above, *(self._under.get(each, ()) for each in paths))

    def _add(self, file: str, scope: Scope) -> None:
        reached, prefix = self._reached(file), scope.prefix
        if any(each.has_files for each in reached):
            is_wide = set().union(*(each.objects for each in reached)) == {"Files", "Subcharts"}
            for folder in self.file_readers if is_wide else [scope.folder]:
                self.file_readers[folder].add(file)
        chains = set().union(*(access.chains for access in reached))
        for path in {
            each
            for chain in ([EVERYTHING] if EVERYTHING in chains else chains)
            for each in self._aliases((*prefix, *chain))
        }:
            self._at[path].add(file)
            for length in range(len(path) + 1):
                self._under[path[:length]].add(file)
        if CHANCE.search(" ".join(set().union(*(access.functions for access in reached))).encode()):
            self.random.add(file)
        if changing := [each for each in reached if each.writes or each.merges]:
            # A named template can change whatever its callers give it, but gives them back only text.
            holding = changing if len(changing) == 1 and changing[0] is reached[0] else reached
            only_inner = not any(each.writes for each in changing)
            held = {(*prefix, *chain) for each in holding for chain in each.chains}
            paths = {EVERYTHING} if any(each.has_context for each in holding) else held
            for path in paths:
                self._writers[_Write(path, only_inner)].add(file)

    def _reached(self, file: str) -> list[Access]:
        """Its own, then those of all that it may call or give to `tpl`."""
        reached = [self._own[file]]
        seen, has_tpl, has_files = {id(reached[0])}, False, False
        for access in reached:
            has_tpl, has_files = has_tpl or "tpl" in access.functions, has_files or access.has_files
            further = [each for name in access.calls for each in self._callees(file, name)]
            further += [*self._in_values, *([self._in_files] if has_files else [])] if has_tpl else []
            reached += {id(each): each for each in further if id(each) not in seen}.values()
            seen.update(map(id, further))
        is_open = any(each.makes_actions for each in reached) or any(each.prints_braces for each in reached[1:])
        return [*reached, UNKNOWN] if has_tpl and is_open else reached

    def _callees(self, caller: str, name: str) -> list[Access]:
        if name in self._named:
            return [self._named[name]]
        ending = "templates/" + name.rpartition("templates/")[2]
        files = {each for each in self._own if each.endswith(ending) or not name}
        self.included.append(({caller}, files))
        return [*(self._own[each] for each in files), *(self._named.values() if not name else ())]

    def _aliases(self, path: KeyPath) -> set[KeyPath]:
        """Every subchart has a copy of the globals."""
        starts = [length for length in range(len(path) + 1) if path[:length] in self._prefixes]
        shared = {path[length:] or GLOBAL for length in starts if path[length : length + 1] in (GLOBAL, ())}
        return {path, *shared}


def _typed_leaves(value: Any) -> list[tuple[KeyPath, type, Any]]:
    """Stricter than `same`: Helm prints an integer from `--set` unlike the equal number from a file."""
    return [(path, type(leaf), leaf) for path, leaf in leaves([value])]


def _has_target(write: _Write, trees: Iterable[Tree]) -> bool:
    """A text or a number cannot be changed in its place."""
    nodes = [node for tree in trees if isinstance(node := value_at(tree, write.path), dict | list)]
    inner = (each for node in nodes for each in (node.values() if isinstance(node, dict) else node))
    is_shared = write.path == EVERYTHING or "global" in write.path
    return is_shared or (any(isinstance(each, dict | list) for each in inner) if write.only_inner_maps else bool(nodes))


def _templates_in(tree: Tree) -> Iterator[str]:
    """A key can be one too, where a whole map goes through `tpl`."""
    for path, value in leaves(tree):
        yield from (text for text in (*path, value) if isinstance(text, str) and "{{" in text)


def _outside_defines(uses: list[Use]) -> Iterator[Use]:
    return (use for use in uses if use.define is None)


def _defines(outline: Outline, file: str) -> bool:
    return any(use.token.kind in ("define", "block") for use in outline.templates[file].uses)


def _is_metadata(name: str) -> bool:
    return name.rpartition("/")[2] in ("Chart.yaml", "requirements.yaml")


def _size(chart: Chart, files: Iterable[str]) -> int:
    return sum(len(chart.files[name]) for name in files)


def _numbered(render: Render) -> Iterator[tuple[tuple[str, int], str]]:
    counts: Counter[str] = Counter()
    for source, text in render.files:
        counts[source] += 1
        yield (source, counts[source]), text
