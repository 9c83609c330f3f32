"""The lines and values behind one fault. Each is looked for only when a rule asks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

from playground.common.text import place_of_line
from playground.common.values import MISSING, KeyPath, common_ending, is_within, leaves, overlaps, value_at, without
from playground.common.yamltree import Node
from playground.diagnosis import bisect
from playground.diagnosis.complaints import NilPointer
from playground.diagnosis.faults import Fault, Step, reached, refusals
from playground.diagnosis.shapes import departs_from
from playground.evaluate import Evaluation
from playground.inputs.release import Setting
from playground.manifests.document import Document
from playground.render.defaults import default_places, default_values
from playground.render.sourcemap import provenance
from playground.render.sourcemap.provenance import Line
from playground.render.sourcemap.trace import Origin
from playground.render.subcharts import Scope, scope_of
from playground.render.templates.reads import ANY, Use, covers
from playground.report import Place

MOST_LINES, MOST_OBJECTS = 16, 12


@dataclass(frozen=True, eq=False)
class DiagnosisContext:
    evaluation: Evaluation
    fault: Fault

    def written(self, path: KeyPath) -> Any:
        return value_at(self.evaluation.release.values, path)

    def default(self, path: KeyPath) -> Any:
        return value_at(default_values(self.evaluation.chart), path)

    @cached_property
    def lines(self) -> list[Line]:
        """The rendered lines that the fault is about, the likeliest first."""
        found = [(document, line) for document in self.fault.broken[:MOST_OBJECTS] for line in _broken_lines(document)]
        found += self.fault.lines[:MOST_LINES]
        for violation in self.fault.violations[:MOST_OBJECTS]:
            if document := violation.document:
                field, others = violation.field, violation.others
                entries = self._breaking(document, field) if violation.joint else self.entries(document, field, others)
                found += [line for entry in entries for line in self.lines_of(document, *entry)]
            if violation.twin:
                found += self.lines_of(violation.twin, *violation.twin.root.nearest(violation.field)[1:])
        return list(dict.fromkeys(found))

    @staticmethod
    def entries(document: Document, field: KeyPath, others: Iterable[KeyPath] = ()) -> list[tuple[Node, Node]]:
        """The key and value of the field, and of each of its repeats, in written order."""
        paths = [*others, field or ("kind",)]
        return document.repeated_keys.get(field) or [document.root.nearest(path)[1:] for path in dict.fromkeys(paths)]

    def _breaking(self, document: Document, field: KeyPath) -> list[tuple[Node, Node]]:
        """The entries of a map that bear a culprit's name, or else its key alone."""
        names = dict.fromkeys(step for path in self.culprits for step in path if isinstance(step, str))
        inner = [(*field, name) for name in names if value_at(document.data, (*field, name)) is not MISSING]
        key = self.entries(document, field)[0][0]
        return [document.root.nearest(path)[1:] for path in inner] or [(key, key)]

    @staticmethod
    def lines_of(document: Document, key: Node, node: Node) -> list[Line]:
        return [(document, line) for line in document.lines_of(key, node)[:MOST_LINES] if line <= len(document.lines)]

    def origins_of(self, lines: Iterable[Line]) -> list[Origin]:
        return [origin for line in lines for origin in self.evaluation.renderer.origins(*line)]

    @cached_property
    def actions(self) -> list[Origin]:
        """Each action that printed into the fault's lines, once; within a line, the last first."""
        origins = [origin for line in self.lines for origin in reversed(self.origins_of([line]))]
        return list({each.use: each for each in reversed(origins) if each.use.token.kind != "text"}.values())[::-1]

    @cached_property
    def source_values(self) -> dict[Line, list[KeyPath]]:
        return provenance.source_values(self.evaluation.renderer, self.lines)

    @cached_property
    def paths(self) -> list[KeyPath]:
        """The values involved, the user's and the chart's."""
        if self._evident_paths is not None:
            return self._evident_paths
        return self.culprits if self.fault.is_joint else [*self.culprits, *self._fed]

    def involves(self, paths: list[KeyPath]) -> bool:
        """Whether one of these overlaps one of its own. That takes one render, where a search for those takes many."""
        known = self._fed if self._evident_paths is None else self._evident_paths
        own = [path for path in paths if self._evident_paths is None and self.written(path) is not MISSING]
        return any(overlaps(*pair) for pair in product(paths, known)) or bool(own and self._without(own) == "gone")

    @cached_property
    def _evident_paths(self) -> list[KeyPath] | None:
        """None if only taking values away can tell."""
        if self.fault.paths or self.fault.problem:
            return list(self.fault.paths)
        if self.fault.is_joint:
            return None
        if (failure := self.fault.failure) and not failure.raised:
            is_nil = self.fault.says(NilPointer)
            named = self._deleted_sections if is_nil else self._in_way_of_read or self.named_by(failure.stack[:1])
            if 0 < len(named) <= 2:
                return named
        return self._fed if any(map(self.evaluation.settings_under, self._fed)) else None

    @property
    def _fed(self) -> list[KeyPath]:
        return list(dict.fromkeys(path for paths in self.source_values.values() for path in paths))

    @cached_property
    def misshapen(self) -> list[KeyPath]:
        """The values involved that the user wrote in another shape than the chart's default has."""
        starts = dict.fromkeys(path[:length] for path in self.paths for length in range(1, len(path) + 1))
        return self._in_way_of_read or [path for path in starts if departs_from(self.written(path), self.default(path))]

    @cached_property
    def _in_way_of_read(self) -> list[KeyPath]:
        return [path for path in self._sections_read if isinstance(self.written(path), list | str | int | float)]

    @property
    def _deleted_sections(self) -> list[KeyPath]:
        return [path for path in self._sections_read if self.written(path) is None]

    @cached_property
    def _sections_read(self) -> list[KeyPath]:
        """The chart's maps of which the failing action asks for a key."""
        failure = self.fault.failure
        reads = self.read_by(failure.stack[:1]) if failure and not failure.raised else []
        parents = (path[:length] for path in reads for length in range(1, len(path)) if path[length] != ANY)
        return [path for path in dict.fromkeys(parents) if isinstance(self.default(path), dict)]

    @cached_property
    def settings(self) -> list[Setting]:
        return list(dict.fromkeys(each for path in self.paths for each in self.evaluation.settings_under(path)))

    @cached_property
    def subjects(self) -> list[KeyPath]:
        """The user's values, whole, that could have the wrong type or shape: from the field's own value outwards."""
        own = [path for path in self.paths if self.written(path) is not MISSING]
        named = self.named_by(self.uses)
        around = [path for path in named if not own or any(overlaps(path, each) for each in own)]
        parents = [path[:-1] for path in own if len(path) > 1 and not self.fault.paths]
        return list(dict.fromkeys([*self.counterparts, *around, *own, *parents]))

    @cached_property
    def counterparts(self) -> list[KeyPath]:
        """The user's values that became the refused fields."""
        found = (self.counterpart(each.document, each.field) for each in self.fault.violations if each.document)
        return [path for path in dict.fromkeys(found) if path and self.written(path) is not MISSING]

    def counterpart(self, document: Document, field: KeyPath) -> KeyPath | None:
        for (own, line), paths in self.source_values.items():
            leaf = document.fields_by_line.get(line, ())
            depth = len(leaf) - len(field)
            if own is document and is_within(leaf, field):
                for path in paths:
                    is_leaf = not isinstance(value_at(document.data, leaf), dict | list) or common_ending(path, leaf)
                    if is_leaf and len(path) > depth and common_ending(path, leaf) >= depth:
                        return path[: len(path) - depth]
        return None

    @property
    def scope(self) -> Scope:
        source = self.fault.documents[0].source if self.fault.documents else ""
        return self.fault.failure.scope if self.fault.failure else scope_of(self.evaluation.chart, source)

    @property
    def uses(self) -> list[Use]:
        """The actions at the fault."""
        return list(self.fault.failure.stack) if self.fault.failure else [origin.use for origin in self.actions]

    def named_by(self, uses: Iterable[Use]) -> list[KeyPath]:
        """The user's values that these actions name."""
        patterns = self.read_by(uses)
        written = [path for path, _ in leaves(self.evaluation.release.values)]
        return list(dict.fromkeys(path[: len(each)] for each in patterns for path in written if covers(each, path)))

    def read_by(self, uses: Iterable[Use]) -> list[KeyPath]:
        """The patterns that these actions name, from the top chart's values."""
        return [self.scope.from_top(pattern) for use in uses for pattern in sorted(use.reads) if pattern]

    @cached_property
    def triggers(self) -> list[Setting]:
        """The user's settings that switched on the template lines at the fault."""
        named = self.named_by(guard for use in self.uses for guard in reversed(use.guards))
        return [setting for setting in self.evaluation.release.settings if setting.path in named]

    @cached_property
    def culprits(self) -> list[KeyPath]:
        """The user's values without which the fault is gone."""
        if self.fault.severity == "info" and not self.fault.is_joint:
            return []
        found = bisect.culprits(self.evaluation.release.values, self._without)
        # A switch that merely turns the object on is the least of the causes.
        return sorted(found, key=lambda path: isinstance(self.written(path), bool))

    def _without(self, paths: list[KeyPath]) -> bisect.Result:
        evaluation = self.evaluation
        trial = replace(evaluation.with_values(without(evaluation.release.values, paths)), varied_from=evaluation)
        if any(self.fault.symptoms[0] in fault.symptoms for fault in refusals(trial)):
            return "same"
        step = reached(trial)
        return "gone" if step > self.fault.step or step == self.fault.step >= Step.YAML else "other"

    def places_of(self, path: KeyPath, label: str = "") -> list[Place]:
        """Where the user wrote the value or, if they did not, the chart's default."""
        settings = self.evaluation.settings_under(path)
        if not settings:
            return list(default_places(self.evaluation.chart, path, label or "the chart's default"))[:1]
        first = settings[0]
        own_key = first.key_places[len(path) - 1 : len(path)] if first.path != path else ()
        places = [*own_key] or [place for setting in settings[:3] for place in (setting.place, *setting.also)]
        return [replace(place, label=label or place.label) for place in places]

    def fields_at(self, parent: KeyPath) -> tuple[str, ...]:
        """Those that Kubernetes knows there, in the refused object."""
        document = self.fault.violations[0].document
        schema = (
            self.evaluation.cluster.field_schema(document, parent, self.evaluation.known_crds) if document else None
        )
        return tuple(schema.properties) if schema else ()

    def hosts_of(self, name: str) -> list[str]:
        """The neighbours of the refused field that have a field of this name."""
        violation = self.fault.violations[0]
        return [each for each in violation.alternatives if name in self.fields_at((*violation.field[:-1], each))]

    def template_places(self) -> Iterator[Place]:
        """The lines that wrote the fault, and only then the includes that led to them."""
        if failure := self.fault.failure:
            outline = self.evaluation.renderer.outline
            if not failure.stack:
                yield place_of_line(self.evaluation.chart.file(failure.file), failure.line, "template", "fails here")
            for depth, use in enumerate(failure.stack):
                yield outline.place(use, "included here" if depth else "fails here")
        else:
            yield from (chain[0] for chain in self.chains)
            yield from (place for chain in self.chains for place in chain[1:])

    @cached_property
    def chains(self) -> list[list[Place]]:
        """For each of the fault's lines: the template line that wrote it, then the includes that led there."""
        return [origins[-1].places("writes it") for line in self.lines if (origins := self._main(line))]

    def rendered_places(self) -> Iterator[Place]:
        objects = self.evaluation.objects
        for document in self.fault.broken:
            yield objects.place_of_line(document, _broken_lines(document)[0], "not valid YAML")
        for line in self.fault.lines:
            yield objects.place_of_line(*line, "comes out as")
        for violation in self.fault.violations:
            if violation.document:
                entries = self.entries(violation.document, violation.field, violation.others)
                for number, (key, node) in enumerate(entries):
                    label = ("again" if number else "first") if len(entries) > 1 else violation.outcome
                    yield objects.place(
                        violation.document, key.start, (key if violation.joint else node).end, violation.label or label
                    )

    def _main(self, line: Line) -> list[Origin]:
        origins = self.origins_of([line])
        return [origin for origin in origins if origin.use.token.kind != "text"] or origins


def _broken_lines(document: Document) -> list[int]:
    """The parser often gives up one line after the damage."""
    if not document.error:
        return [1]
    line = min(document.line_at(document.error.offset), len(document.lines))
    before = next((number for number in range(line - 1, 0, -1) if document.lines[number - 1].strip()), line)
    opened = document.line_at(document.error.context_offset)
    in_scalar = "expected key" not in str(document.error) and "expected '-'" not in str(document.error)
    return list(dict.fromkeys([*([opened] if in_scalar and opened < line else []), line, before]))
