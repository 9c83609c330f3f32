"""The argument of `yamlencode` as a source of values, followed into the locals that it is made of."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from playground import yamltree
from playground.helmvalues import as_json
from playground.inputs.excerpt import Edits
from playground.inputs.release import Repair
from playground.inputs.terraform.hcl import Expr, Span
from playground.inputs.terraform.scope import Scope
from playground.inputs.terraform.writing import HCL
from playground.inputs.tree_source import Document, TreeSource
from playground.report import Place
from playground.values import KeyPath, is_within, value_at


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
        super().__init__("values", Document(excerpt, written, actual, text, HCL, unknown, secret, self._origins))
        self.position = expr.start

    def put(self, path: KeyPath, value: Any) -> Iterator[Repair]:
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

    def _inner(self, path: KeyPath) -> tuple[int, "ObjectSource | None"]:
        """The first part of the way to `path` that is written in a local or a variable."""
        for depth, (_, expr) in enumerate(self._descend_to(path[:-1]), 1):
            if (resolved := self.scope.resolved(expr)) is not expr and resolved.kind in ("object", "tuple"):
                return depth, ObjectSource(self.scope, resolved, value_at(self.value, path[:depth]))
        return 0, None

    def _descend_to(self, path: KeyPath) -> Iterator[tuple[Span, Expr]]:
        """The entry and the value at each step, as far as they are written out."""
        expr = self.expr
        for step in path:
            expr = self.scope.resolved(expr)
            if expr.kind == "tuple" and isinstance(step, int) and step < len(expr.items):
                key = expr = expr.items[step]
            elif member := next((pair for pair in expr.entries if pair[0].value == step), None):
                key, expr = member
            else:
                return
            yield Span(expr.file, key.start, expr.end), expr

    def _origins(self, path: KeyPath, start: int, end: int) -> tuple[Place, ...]:
        if not any(start <= offset < end for offset, _ in self._outer):
            return ()
        for entry, expr in list(self._descend_to(path))[-1:]:
            elsewhere = entry.file is not self.expr.file or not self.expr.start <= entry.start < self.expr.end
            spans = [entry] if elsewhere else self.scope.needs(expr).exprs[1:2]
            return tuple(span.place for span in spans)
        return ()

    def _depends(self, flag: str, start: int, end: int) -> bool:
        return any(start <= offset < end and getattr(needs, flag) for offset, needs in self._outer)
