"""An object that is written in several places, each of which overrides the ones before it."""

from dataclasses import dataclass

from playground.common.values import up_to_list
from playground.inputs.templating.variables import Origin


@dataclass(frozen=True)
class Layers:
    """Maps merge, while a list or a scalar replaces."""

    parts: tuple[Origin, ...]  # the weakest first

    def at(self, *path: str | int) -> Origin:
        """Where the field is written; in the weakest part, if it is nowhere."""
        return (self.every(*path) or [self.parts[0].below(*path)])[-1]

    def every(self, *path: str | int) -> list[Origin]:
        outer = up_to_list(path)
        owners = [part for part in self.parts if part.below(*outer).exists]
        return [part.below(*path) for part in (owners if outer == path else owners[-1:])]
