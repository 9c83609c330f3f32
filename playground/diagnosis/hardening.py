"""Which of a chart's values give its pods the securityContext that the `restricted` level demands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from playground.cluster.admission.pod_security import HARDENING, containers
from playground.common.values import MISSING, KeyPath, is_within, leaves, same, value_at
from playground.diagnosis.context import DiagnosisContext
from playground.inputs.release import Put
from playground.manifests.document import Document
from playground.manifests.kube_object import mapping, sequence
from playground.render.subcharts import is_library, scopes
from playground.render.templates.reads import ANY

CONTEXT = "securityContext"
POD_WIDE = ("runAsNonRoot", "seccompProfile")  # a container inherits these from its pod
LIKELY_KEY = re.compile(r"security_?context", re.IGNORECASE)
MARKER, FIRST_MARK, MOST_SECTIONS = "runAsGroup", 61_000, 200
Site = tuple[Document, KeyPath]  # a rendered securityContext


@dataclass(frozen=True)
class Lack:
    site: Site  # the container's
    pod: Site | None  # where the field would do as well
    field: KeyPath
    value: Any


@dataclass(frozen=True, eq=False)
class Hardening:
    context: DiagnosisContext

    @cached_property
    def edits(self) -> tuple[Put, ...]:
        """None at all unless every container can be reached, and nothing that the user wrote is reversed."""
        if self.contradicted or self._needs_privilege or not all(self._homes):
            return ()
        changes: dict[KeyPath, Any] = {}
        for lack, home in zip(self._lacks, self._homes, strict=True):
            assert home
            section, site = home
            changes |= self._opening(section, site) | {(*section, *lack.field): lack.value}
        return tuple(Put(path, value) for path, value in changes.items())

    @cached_property
    def sections(self) -> list[KeyPath]:
        return list(dict.fromkeys(home[0] for home in self._homes if home))

    @cached_property
    def contradicted(self) -> list[KeyPath]:
        """The user's own values that say the opposite."""
        sites = ((site, lack.field) for lack in self._lacks for site in (lack.site, lack.pod) if site)
        paths = ((*self._marked[site][0], *field) for site, field in sites if site in self._marked)
        wanted = {field: value for field, value in HARDENING.values() if isinstance(value, bool)}
        own = (path for path in dict.fromkeys(paths) if isinstance(self.context.written(path), bool))
        return [path for path in own if self.context.written(path) is not wanted.get(path[-1:])]

    @property
    def _needs_privilege(self) -> bool:
        """Such a pod stays refused, and would break once it is moved to a namespace that allows it."""
        asking = {each.document for each in self.context.evaluation.violations if each.kind == "pod-security"}
        return not asking.isdisjoint(self.context.fault.documents)

    @cached_property
    def _lacks(self) -> list[Lack]:
        found: list[Lack] = []
        for violation in self.context.fault.violations:
            assert violation.document
            document, field = violation.document, violation.field
            spec = field[:-3] if isinstance(field[-2], int) else field[:-1]
            for container in containers(value_at(document.data, spec)):
                found += _lacks((document, (*spec, *container, CONTEXT)), (document, (*spec, CONTEXT)))
        return found

    @cached_property
    def _homes(self) -> list[tuple[KeyPath, Site] | None]:
        """For each lack, the section of the values to put it in. The pod's serves all its containers."""
        homes: list[tuple[KeyPath, Site] | None] = []
        for lack in self._lacks:
            sites = [site for site in (lack.pod, lack.site) if site and site in self._marked]
            homes.append((self._marked[sites[0]][0], sites[0]) if sites else None)
        return homes

    @cached_property
    def _marked(self) -> dict[Site, tuple[KeyPath, dict[str, Any]]]:
        """Each site's section, and what it holds once that is set: one render, with another mark in every section."""
        renderer, sections = self.context.evaluation.renderer, self._likely_sections()[:MOST_SECTIONS]
        changes = {(*section, MARKER): FIRST_MARK + number for number, section in enumerate(sections)}
        changes |= {path: True for section in sections for path in self._closed_switch(section)}
        marked = {
            (each.source, each.kind, each.name): each for each in renderer.probe(renderer.changed(changes)).documents
        }
        found = {}
        for document, path in dict.fromkeys(site for lack in self._lacks for site in (lack.site, lack.pod) if site):
            twin = marked.get((document.source, document.kind, document.name))
            held = mapping(value_at(twin.data, path)) if twin else {}
            if type(mark := held.get(MARKER)) is int and 0 <= mark - FIRST_MARK < len(sections):
                found[document, path] = sections[mark - FIRST_MARK], held
        return found

    def _likely_sections(self) -> list[KeyPath]:
        renderer = self.context.evaluation.renderer
        paths = [path for path, _ in leaves(renderer.merged)]
        known = [*paths, *(path for path in renderer.outline.keys if ANY not in path)]
        named = [path[: depth + 1] for path in known for depth, step in enumerate(path) if LIKELY_KEY.search(str(step))]
        # A library chart's defaults describe the values of the chart that uses it.
        libraries = [each.prefix for each in scopes(renderer.chart) if is_library(renderer.chart, each)]
        named += [(*own[:-1], *path[len(own) :]) for path in named for own in libraries if own and is_within(path, own)]
        # A container that the user describes whole has its context beside its image.
        beside = [(*path[: path.index("image")], CONTEXT) for path in paths if "image" in path[1:]]
        beside = [path for path in beside if self.context.written((*path[:-1], "image")) is not MISSING]
        inner = [
            (*path, key)
            for path in named
            for key in mapping(value_at(renderer.merged, path))
            if key in ("pod", "container")
        ]
        sections = dict.fromkeys(
            [*inner, *(path for path in named if all(path != each[:-1] for each in inner)), *beside]
        )
        return [path for path in sections if isinstance(value_at(renderer.merged, path) or {}, dict | type(MISSING))]

    def _closed_switch(self, section: KeyPath) -> list[KeyPath]:
        """One that the user has closed stays so."""
        switch = (*section, "enabled")
        is_off = value_at(self.context.evaluation.renderer.merged, switch) is False
        return [switch] if is_off and self.context.written(switch) is MISSING else []

    def _opening(self, section: KeyPath, site: Site) -> dict[KeyPath, Any]:
        """What else must be set with it: its switch, and what the chart writes only while the section is empty."""
        before, after = mapping(value_at(site[0].data, site[1])), self._marked[site][1]
        kept = {(*section, key): value for key, value in before.items() if key not in after}
        return dict.fromkeys(self._closed_switch(section), True) | kept


def _lacks(site: Site, pod: Site) -> Iterator[Lack]:
    data = site[0].data
    for field, wanted in HARDENING.values():
        own, inherits = value_at(data, (*site[1], *field)), field[0] in POD_WIDE
        is_unset = own in (MISSING, None)
        actual = value_at(data, (*pod[1], *field)) if is_unset and inherits else own
        if not (same(actual, wanted) or actual in ("Localhost", "Unconfined") or "ALL" in sequence(actual)):
            yield Lack(site, pod if is_unset and inherits else None, field, wanted)
