"""The value of an expression that only puts literals together, for which OpenTofu need not start."""

import re
from collections.abc import Mapping
from typing import Any

from playground.common import limits
from playground.inputs.terraform import hcl
from playground.inputs.terraform.hcl import Expr, Hole
from playground.inputs.terraform.scope import Scope

TYPES = {"string": str, "bool": bool, "number": int}
# Around what each interpolation makes, so that its result can be found again.
OPEN, NUMBERED, CLOSE = "\ue000", "\ue001", "\ue002"
MOST_DEPTH = 40


class Computed(Exception):
    """It takes OpenTofu."""


def _text(value: Any) -> str:
    if not isinstance(value, str | int | float):
        raise Computed
    return hcl.as_text(value)


def is_marked(hole: Hole) -> bool:
    """A mark would get in the way of `~`, which strips the space beside it."""
    return bool(hole.expr) and "~" not in (hole.text[2], hole.text[-2])


class Literals:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self._known: dict[Expr, tuple[Any, int]] = {}
        self._depth = self._expanded = 0

    def value(self, expr: Expr) -> Any:
        if expr.kind == "literal":
            return expr.value
        if expr.kind == "tuple":
            return [self.value(item) for item in expr.items]
        if expr.kind == "object":
            return {_text(self.value(key)): self.value(value) for key, value in expr.entries}
        if expr.kind == "reference":
            return self._reference(expr)
        if expr.kind != "template":
            raise Computed
        if (only := expr.holes[0].expr if expr.holes else None) and expr.text == f'"{expr.holes[0].text}"':
            return self.value(only)
        return self.render(expr)

    def render(self, template: Expr, variables: Mapping[str, Any] | None = None, marked: bool = False) -> str:
        if not all(map(is_marked, template.holes)):
            raise Computed
        first, *rest = literal_parts(template)
        pieces = [first]
        for index, (hole, literal) in enumerate(zip(template.holes, rest, strict=True)):
            assert hole.expr
            if variables is not None and hole.expr.text not in variables:
                raise Computed
            text = _text(self.value(hole.expr) if variables is None else variables[hole.expr.text])
            pieces += [f"{OPEN}{index}{NUMBERED}{text}{CLOSE}" if marked else text, literal]
        limits.OUTPUT_BYTES.enforce(sum(map(len, pieces)))
        return "".join(pieces)

    def _reference(self, expr: Expr) -> Any:
        definition = self.scope.definition(expr)
        if not definition:
            return self.scope.stand_in(expr)
        if expr.text != ".".join(expr.names) or self._depth > MOST_DEPTH:
            raise Computed
        is_each = expr.names[0] == "each"
        value = self.scope.each if is_each else self._defined(definition)
        declared = self.scope.declared_type(expr)
        if declared not in ("", "any") and type(value) is not TYPES.get(declared):
            raise Computed
        for name in expr.names[2 - is_each :]:
            if not isinstance(value, dict) or name not in value:
                raise Computed
            value = value[name]
        return value

    def _defined(self, definition: Expr) -> Any:
        if definition not in self._known:
            before, self._depth = self._expanded, self._depth + 1
            try:
                value = self.value(definition)
            finally:
                self._depth -= 1
            self._known[definition] = value, self._expanded - before + definition.end - definition.start
        value, size = self._known[definition]
        # Locals that each repeat the one before double in size. Those are left to the sandbox and its limits.
        self._expanded += size
        if self._expanded > limits.PASTE_BYTES.value:
            raise Computed
        return value


def literal_parts(template: Expr) -> list[str]:
    """The text before, between and after the holes."""
    parts = [template.file.text[start:end] for start, end in hcl.gaps(template)]
    if width := heredoc_margin(template):
        parts[0] = "\n" + parts[0]
        parts = [re.sub(rf"\n[ \t]{{{width}}}(?![ \t]*\n)", "\n", part) for part in parts]
        parts[0] = parts[0][1:]
    return [hcl.unescaped(part, quoted=template.names[0] == '"') for part in parts]


def heredoc_margin(template: Expr) -> int:
    if template.names[0] != "<<-":
        return 0
    text = "x".join(template.file.text[start:end] for start, end in hcl.gaps(template))
    return min(map(len, re.findall(r"^[ \t]*(?=\S)", text, re.MULTILINE)), default=0)
