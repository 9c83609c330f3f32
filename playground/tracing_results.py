"""The links between rendered lines and values, as plain data."""

from dataclasses import dataclass
from typing import Literal

from playground.explore_results import MergedValue
from playground.report import Place

Side = Literal["before", "after"]  # of the diff


@dataclass(frozen=True)
class LineOrigin:
    templates: tuple[Place, ...]  # the line that wrote it, then the includes that led there
    values: tuple[MergedValue, ...]  # those that it prints
    switches: tuple[MergedValue, ...] = ()  # those without whose change both sides of the diff would agree on it


@dataclass(frozen=True)
class SwitchedOff:
    """What would be rendered but for a value."""

    object: str
    whole: bool
    lines: tuple[str, ...] = ()  # the first few, unless the whole object is missing
    count: int = 0  # of all its missing lines


@dataclass(frozen=True)
class ValueReach:
    values: tuple[str, ...]  # dotted paths of the settings on the chosen line
    lines: tuple[Place, ...]  # the rendered lines that depend on them
    switched_on: tuple[str, ...] = ()  # the objects that exist only because of them
    switched_off: tuple[SwitchedOff, ...] = ()
