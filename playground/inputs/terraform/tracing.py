"""Where a part of a computed value is written: behind names, conditions, loops and the functions that join."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from playground.common.values import KeyPath, value_at
from playground.inputs.terraform.hcl import Expr, as_text
from playground.inputs.terraform.scope import Scope

PASSING_ON = ("merge", "concat", "tomap", "tolist", "try", "coalesce", "coalescelist", "distinct", "sensitive")
MOST_DEPTH, MOST_FORMS = 12, 32


@dataclass(frozen=True)
class Member:
    container: Expr  # an object or a tuple, or the loop that stands for one
    key: Expr  # of a list's item, the item
    value: Expr


def trace(scope: Scope, expr: Expr, value: Any, path: KeyPath) -> list[Member]:
    """One member for each step, as far as they are written out."""
    members: list[Member] = []
    for step in path:
        parent, value = value, value_at(value, (step,))
        forms = islice(_forms(scope, expr, 0), MOST_FORMS)
        found = [member for form in forms for member in _members(form, step, parent)]
        if not found:
            break
        members.append(max(found, key=lambda member: _fit(member.value, value)) if found[1:] else found[0])
        expr = members[-1].value
    return members


def literal_behind(scope: Scope, expr: Expr) -> Expr | None:
    forms = list(islice(_forms(scope, expr, 0), 2))
    return forms[0] if len(forms) == 1 and forms[0].kind == "literal" else None


def _forms(scope: Scope, expr: Expr, depth: int) -> Iterator[Expr]:
    """What the value may be made of, the strongest first."""
    if depth > MOST_DEPTH:
        return
    if expr.kind == "reference" and expr.names[0] != "each" and (definition := scope.definition(expr)):
        forms = _forms(scope, definition, depth + 1)
        for name in [*expr.names[2:], *(index.value for index in expr.items)]:
            forms = _under(scope, list(islice(forms, MOST_FORMS)), name, depth + 1)
        yield from forms
    elif expr.calls(*PASSING_ON) or expr.kind == "conditional" or expr.text.startswith("("):
        for item in reversed(expr.items[expr.kind == "conditional" :]):
            yield from _forms(scope, item, depth + 1)
    else:
        yield expr


def _under(scope: Scope, forms: list[Expr], name: Any, depth: int) -> Iterator[Expr]:
    """An index that is computed may be any of the keys."""
    for key, value in (entry for form in forms for entry in form.entries):
        if name in (key.value, None):
            yield from _forms(scope, value, depth)


def _members(form: Expr, step: str | int, parent: Any) -> Iterator[Member]:
    if isinstance(step, str):
        yield from (Member(form, key, value) for key, value in reversed(form.entries) if key.value == step)
    elif form.kind == "tuple":
        items = form.items[step : step + 1] if len(form.items) == len(parent) else form.items
        yield from (Member(form, item, item) for item in items)
    elif form.kind == "for":
        yield from (Member(form, item, item) for item in form.items[1:2] if item.kind == "object")


def _fit(expr: Expr, value: Any) -> int:
    if expr.kind == "literal":
        is_scalar = expr.value is not None and isinstance(value, str | int | float)
        return 1 if (as_text(expr.value) == as_text(value) if is_scalar else expr.value == value) else -1
    if expr.kind == "object" and isinstance(value, dict):
        return sum(1 + _fit(item, value[key.value]) if key.value in value else -1 for key, item in expr.entries)
    return 0
