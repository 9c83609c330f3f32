"""New values for a Terraform release: as `set` entries, or as one more item of `values`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from playground.common.helm_values import set_name
from playground.common.values import KeyPath, leaves, with_value
from playground.inputs.editing.excerpt import Edits, Unwritable, shifted
from playground.inputs.release import Repair
from playground.inputs.set import grammar
from playground.inputs.source import attempt
from playground.inputs.terraform import writing
from playground.inputs.terraform.targets import SETS, Target
from playground.inputs.terraform.writing import HCL

AS_VALUES = "use `values` with `yamlencode`"


@dataclass(frozen=True)
class Additions:
    target: Target
    provider: int

    def __call__(self, path: KeyPath, value: Any) -> Iterator[Repair]:
        ways = [
            attempt("", lambda: self.as_set(path, value)),
            attempt(AS_VALUES, lambda: self.as_values(path, HCL.inline(value))),
        ]
        uses_set = any(self.target.get(kind) or self.target.blocks(kind) for kind in SETS)
        for way in ways if uses_set and not isinstance(value, dict | list) else reversed(ways):
            yield from way

    def as_values(self, path: KeyPath, expression: str) -> Edits:
        if any(isinstance(step, int) for step in path):
            raise Unwritable  # it would replace the whole list
        item = f"yamlencode({writing.nested(path, expression)})"
        if values := self.target.get("values"):
            return writing.with_item(values, item)
        return writing.with_attribute(self.target.body, self.target.name_of("values"), f"[{item}]")

    def as_set(self, path: KeyPath, value: Any) -> Edits:
        target = self.target
        entries = [
            self._fields(*leaf) for leaf in leaves(with_value(None, path, value)) if leaf[0][: len(path)] == path
        ]
        if self.provider == 2 and not target.module:
            blocks = "\n\n".join(f"set {_spread(fields)}" for fields in entries)
            return writing.with_member(target.body, blocks, next(reversed(target.blocks("set")), None))
        if not (existing := target.get("set")):
            items = shifted("".join(f"\n{_spread(fields)}," for fields in entries), 2)
            return writing.with_attribute(target.body, target.name_of("set"), f"[{items}\n]")
        spread = existing.kind == "tuple" and any("\n" in item.text for item in existing.items)
        separator = ",\n" if "\n" in existing.text else ", "
        return writing.with_item(existing, separator.join(map(_spread if spread else HCL.inline, entries)))

    def _fields(self, path: KeyPath, value: Any) -> dict[str, str]:
        spelt = grammar.spelt(value)
        if not spelt or (spelt[1] and self.target.drops_type):
            raise Unwritable
        return {"name": set_name(path), "value": spelt[0]} | ({"type": "string"} if spelt[1] else {})


def _spread(fields: dict[str, str]) -> str:
    return "{" + "".join(f"\n  {name:5} = {writing.scalar(text)}" for name, text in fields.items()) + "\n}"
