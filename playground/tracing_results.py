"""The links between rendered lines and values, as plain data."""

from dataclasses import dataclass

from playground.explore_results import MergedValue
from playground.report import Place


@dataclass(frozen=True)
class LineOrigin:
    templates: tuple[Place, ...]  # the line that wrote it, then the includes that led there
    values: tuple[MergedValue, ...]


@dataclass(frozen=True)
class ValueReach:
    values: tuple[str, ...]  # dotted paths of the settings on the chosen line
    lines: tuple[Place, ...]  # the rendered lines that depend on them
