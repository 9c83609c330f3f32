"""The argument of `yamlencode` as a source of values, followed into the expressions that it is made of."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from playground.common import yamltree
from playground.common.helm_values import as_json
from playground.common.values import KeyPath, is_within, value_at
from playground.common.yamltree import Node
from playground.inputs.editing.excerpt import Edits
from playground.inputs.release import Repair, Reshaped, Setting
from playground.inputs.terraform import tracing
from playground.inputs.terraform.hcl import Expr
from playground.inputs.terraform.numbers import respelt_number
from playground.inputs.terraform.scope import Scope
from playground.inputs.terraform.writing import HCL, wrapped
from playground.inputs.values.tree_source import Document, Trail, TreeSource


class ObjectSource(TreeSource):
    def __init__(self, scope: Scope, expr: Expr, value: Any) -> None:
        self.scope, self.expr, self.value = scope, expr, value
        excerpt, text = expr.file.cut(expr.start, expr.end), as_json(value, indent=0)
        written, actual = HCL.parse(excerpt.text), yamltree.parse(text)
        for path, _, node in written.walk():
            if type(node.value) in (int, float) and (number := actual.find(path)):
                number.text = node.text  # 1.10, as it was written
        self._outer = [(each.start - expr.start, scope.needs(each)) for each in scope.free(expr)]
        unknown, secret = partial(self._depends, "unknown"), partial(self._depends, "secret")
        super().__init__("values", Document(excerpt, written, actual, text, HCL, unknown, secret))

    def put(self, path: KeyPath, value: Any) -> Iterator[Repair]:
        members = self._trace(path)
        if len(members) == len(path) and self.scope.is_unset(members[-1].value):
            yield Repair("use `coalesce()`", wrapped(members[-1].value, "coalesce(", f", {HCL.inline(value)})"))
        depth, inner = self._inner(path)
        yield from inner.put(path[depth:], value) if inner else super().put(path, value)

    def remove(self, path: KeyPath) -> Edits:
        depth, inner = self._inner(path)
        return inner.remove(path[depth:]) if inner else super().remove(path)

    def rename(self, path: KeyPath, to: KeyPath) -> Edits:
        depth, inner = self._inner(path)
        return (
            inner.rename(path[depth:], to[depth:])
            if inner and is_within(to, path[:depth])
            else super().rename(path, to)
        )

    def _trace(self, path: KeyPath) -> list[tracing.Member]:
        return tracing.trace(self.scope, self.expr, self.value, path)

    def _inner(self, path: KeyPath) -> tuple[int, "ObjectSource | None"]:
        """The last part of the way to `path` that is not written inside the part before it."""
        members = self._trace(path)
        outers = [self.expr, *(member.value for member in members)]
        for depth in range(min(len(members), len(path) - 1), -1, -1):
            container = members[depth].container if members[depth:] else self.scope.resolved(outers[depth])
            if container is not outers[depth] and container.kind in ("object", "tuple"):
                return depth, ObjectSource(self.scope, container, value_at(self.value, path[:depth]))
            if depth and members[depth - 1].container.kind == "for":
                return depth, ObjectSource(self.scope, outers[depth], value_at(self.value, path[:depth]))
        return 0, None

    def _setting(self, node: Node, trail: Trail) -> Setting:
        setting = super()._setting(node, trail)
        is_computed = trail.lost or any(trail.key.start <= offset < trail.node.end for offset, _ in self._outer)
        if not is_computed or not (members := self._trace(trail.path)):
            return setting
        key, expr = members[-1].key, members[-1].value
        is_whole, place = len(members) == len(trail.path), expr.file.place(key.start, expr.end)
        behind = [root.place for root in self.scope.needs(expr).exprs[1:2]]
        setting = replace(
            setting,
            place=place,
            key_places=tuple(member.key.place for member in members) if is_whole else (),
            also=(*behind, *([setting.place] if setting.place != place else [])),
        )
        if setting.value is None and (not is_whole or self.scope.is_unset(expr)):
            # Nobody wrote this null: it is a variable's, or that of an `optional` attribute.
            if is_whole or "optional(" in self.scope.declared_type(expr):
                self.reshaped.append(Reshaped(setting.path, "", "unset", (setting.place, *setting.also)))
        elif is_whole and expr.kind != "literal":
            self.reshaped += respelt_number(self.scope, expr, setting)
        return setting

    def _depends(self, flag: str, start: int, end: int) -> bool:
        return any(start <= offset < end and getattr(needs, flag) for offset, needs in self._outer)
