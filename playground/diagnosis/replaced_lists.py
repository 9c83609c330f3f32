"""The user's lists that take the place of a default, what each has lost of it, and how to bring that back."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from playground.common.values import KeyPath, value_at
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Candidate, Diagnosis
from playground.diagnosis.written_keys import written_lists
from playground.evaluate import Evaluation
from playground.render.defaults import default_places, default_values

FLAG = re.compile(r"--?[A-Za-z][\w.-]*")


@dataclass(frozen=True)
class ReplacedList:
    path: KeyPath
    items: list[Any]
    default: list[Any]

    @property
    def lost_items(self) -> dict[str, Any]:
        """The default's items that the list lacks, by name. Empty where its items have no names."""
        kept = set(map(item_name, self.items))
        named = {item_name(item): item for item in self.default}
        return {} if "" in named else {name: item for name, item in named.items() if name not in kept}

    @property
    def lost_fields(self) -> dict[KeyPath, Any]:
        """The fields of the default's items that the list's own items lack."""
        return dict(_missing(self.path, self.items, self.default))

    def message(self, lost: str, is_several: bool = False) -> str:
        return f"Your {key(self.path)} replaces the chart's whole list, so {lost} {'are' if is_several else 'is'} gone."

    def diagnosis(
        self,
        context: DiagnosisContext,
        message: str,
        candidates: list[Candidate],
        parts: Sequence[KeyPath],
        certain: bool,
    ) -> Diagnosis:
        """`parts` are the items to point at."""
        places = [place for part in parts for place in context.places_of(part)[:1]][:2]
        places += list(default_places(context.evaluation.chart, self.path, "replaced"))[:1]
        why = "Helm merges maps, but never lists: yours takes the place of the chart's, whole."
        return Diagnosis(message, why, candidates, certain, places=places, paths=[self.path])


def replaced_lists(evaluation: Evaluation) -> Iterator[ReplacedList]:
    for path in written_lists(evaluation):
        if isinstance(default := value_at(default_values(evaluation.chart), path), list) and default:
            yield ReplacedList(path, value_at(evaluation.release.values, path), default)


def item_name(item: Any) -> str:
    """Its `name` or, for an argument, its flag."""
    if isinstance(item, str):
        return match[0] if (match := FLAG.match(item)) else ""
    return name if isinstance(name := value_at(item, ("name",)), str) else ""


def _missing(path: KeyPath, own: Any, default: Any) -> Iterator[tuple[KeyPath, Any]]:
    if isinstance(own, list) and isinstance(default, list) and default:
        for index, item in enumerate(own):
            yield from _missing((*path, index), item, default[min(index, len(default) - 1)])
    elif isinstance(own, dict) and isinstance(default, dict):
        for name, value in default.items():
            if name in own:
                yield from _missing((*path, name), own[name], value)
            elif value not in (None, "", [], {}):
                yield (*path, name), value
