"""What the user says about add-ons: `NAME=VERSION`, `NAME=off`, or a chart that has CRDs."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from playground.addons.catalog import BY_NAME, AddOn, in_group
from playground.charts.reference import ChartReference
from playground.common import limits
from playground.common.errors import BadRequest
from playground.common.names import nearest_names

OFF, ALL = "off", "all"
WITH_VERSION = re.compile(r"([^?=]+)=(.*)")


@dataclass(frozen=True)
class Choices:
    pinned: dict[str, str]  # versions, by the name of a well-known add-on
    off: frozenset[str]  # such names, API groups, or `all`
    charts: tuple[ChartReference, ...]

    def lacks(self, add_on: AddOn) -> bool:
        return add_on.name not in self.pinned and not self.off.isdisjoint((ALL, add_on.name, *add_on.groups))

    def lacks_group(self, group: str) -> bool:
        add_ons = in_group(group)
        return all(map(self.lacks, add_ons)) if add_ons else not self.off.isdisjoint((ALL, group))


def read(entries: Iterable[str]) -> Choices:
    """Of two entries for one add-on, the later counts."""
    stripped = [entry.strip() for entry in entries if entry.strip()]
    limits.ADD_ONS.enforce(len(stripped))
    pairs = (match.groups() if (match := WITH_VERSION.fullmatch(entry)) else (entry, "") for entry in stripped)
    versions = {_name(name.strip()): version.strip() for name, version in pairs}
    off = {name for name, version in versions.items() if version.lower() == OFF}
    for name in versions.keys() - BY_NAME.keys():
        if not (name == ALL and name in off) and not re.search("[./:]", name):
            near = nearest_names(name, BY_NAME)[:1]
            choices = (
                f"Did you mean {near[0]}?" if near else f"Choose from {', '.join(BY_NAME)}, or give a chart's URL."
            )
            raise BadRequest(f"There is no well-known add-on {name[:100]!r}. {choices}")
    given = {name: version for name, version in versions.items() if name not in off}
    return Choices(
        {name: version for name, version in given.items() if name in BY_NAME},
        frozenset(name.lower() for name in off),
        tuple(ChartReference(name, version=version) for name, version in given.items() if name not in BY_NAME),
    )


def _name(written: str) -> str:
    return written.lower() if written.lower() in (ALL, *BY_NAME) else written
