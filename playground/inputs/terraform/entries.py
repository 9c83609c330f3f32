"""The entries of `set` and its relatives, each with the text that made it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from playground.common.values import MISSING
from playground.inputs.terraform import hcl
from playground.inputs.terraform.evaluation import Answer, Evaluation
from playground.inputs.terraform.hcl import Body, Expr
from playground.inputs.terraform.scope import FILE_FUNCTIONS, name_of
from playground.inputs.terraform.targets import Target

FIELDS = ("name", "path", "value", "type")


@dataclass(frozen=True)
class Entry:
    kind: str
    fields: dict[str, Any]
    body: Body  # where its fields are written
    # What it is one result of, where a loop or a variable makes several. Its `body` is then their pattern.
    maker: Expr | None = None
    iterator: str = ""


Pending = Callable[[], Iterator[Entry]]  # to be called once the evaluation has run


def ask_for_entries(evaluation: Evaluation, target: Target, kind: str) -> list[Pending]:
    pending = [
        _dynamic(evaluation, kind, block) if block.type == "dynamic" else _written(evaluation, kind, block)
        for block in target.blocks(kind)
    ]
    for attribute in (each for each in target.body.attributes if each.name == target.name_of(kind)):
        for expr, is_item in list_parts(evaluation, attribute.expr):
            written = is_item and expr.kind == "object"
            pending.append(
                _written(evaluation, kind, hcl.as_body(expr)) if written else _made(evaluation, kind, expr, is_item)
            )
    return pending


def ask_for_role_entries(evaluation: Evaluation, target: Target) -> list[Pending]:
    """The add-on module sets each of `set_irsa_names` to the ARN of the role that it creates."""
    names, create = target.get("set_irsa_names"), target.get("create_role")
    if not names or not create or create.value is False:
        return []
    answer, body = evaluation.ask(names), Body(names.file, names.start, names.end, hcl.OBJECT)
    arn = evaluation.scope.draft.stand_in("the role's ARN", names.place, "arn:aws:iam::123456789012:role/example")
    return [
        lambda: (
            Entry("set", {"name": name, "value": arn}, body, names)
            for name in (answer.value if isinstance(answer.value, list) else ())
        )
    ]


def list_parts(evaluation: Evaluation, expr: Expr, depth: int = 0) -> Iterator[tuple[Expr, bool]]:
    """The items of a list as far as they are written out, and the lists that make the rest."""
    expr = _chosen(evaluation, expr)
    if expr.kind == "tuple":
        yield from ((_chosen(evaluation, item), True) for item in expr.items)
    elif expr.calls("concat", "compact") and "..." not in expr.text[-10:] and depth < 4:
        for item in expr.items:
            yield from list_parts(evaluation, item, depth + 1)
    else:
        evaluation.scope.guesses[expr] = "[]"
        yield expr, False


def _chosen(evaluation: Evaluation, expr: Expr) -> Expr:
    """Of a conditional, the branch that is taken."""
    expr = evaluation.scope.resolved(expr)
    if expr.kind != "conditional" or len(expr.items) != 3 or evaluation.scope.needs(expr.items[0]).unknown:
        return expr
    condition = evaluation.now(expr.items[0])
    if not isinstance(condition, bool):
        return expr
    taken, other = expr.items[1:] if condition else expr.items[:0:-1]
    draft = evaluation.scope.draft
    for call in (each for each in evaluation.scope.needs(other).walk() if each.calls(*FILE_FUNCTIONS)):
        # A file that nothing names would be applied.
        draft.take(str(evaluation.now(call.items[0])))
    return _chosen(evaluation, taken)


def _field_exprs(body: Body) -> dict[str, Expr]:
    return {each.name: each.expr for each in body.attributes if each.name in FIELDS}


def _written(evaluation: Evaluation, kind: str, body: Body) -> Pending:
    exprs = _field_exprs(body)
    if kind == "set_list" and "value" in exprs:
        evaluation.scope.guesses[exprs["value"]] = '["example"]'
    answers = {name: evaluation.ask(expr) for name, expr in exprs.items()}

    def entries() -> Iterator[Entry]:
        fields = {name: answer.value for name, answer in answers.items()}
        for name in (name for name, answer in answers.items() if answer.value is MISSING and answer.unknown):
            guess = evaluation.scope.draft.stand_in(name_of(exprs[name]), exprs[name].place)
            fields[name] = "auto" if name == "type" else [guess] if (kind, name) == ("set_list", "value") else guess
        if MISSING not in fields.values():
            yield Entry(kind, fields, body)

    return entries


def _dynamic(evaluation: Evaluation, kind: str, block: Body) -> Pending:
    for_each, iterator = block.get("for_each"), given.text if (given := block.get("iterator")) else kind
    if not for_each or not block.blocks:
        return lambda: iter([Entry(kind, {}, block)])
    answer = evaluation.ask_each(for_each, iterator, _field_exprs(block.blocks[0]))
    return lambda: (
        Entry(kind, fields, block.blocks[0], for_each, iterator)
        for fields in results(evaluation, for_each, answer) or ()
    )


def _made(evaluation: Evaluation, kind: str, expr: Expr, is_item: bool) -> Pending:
    answer = evaluation.ask(expr)

    def entries() -> Iterator[Entry]:
        made = results(evaluation, expr, answer)
        objects = (hcl.as_body(each) for each in evaluation.scope.needs(expr).walk() if each.kind == "object")
        patterns = [body for body in objects if body.get("name") and body.get("value")]
        if isinstance(made, dict) and not is_item and "value" not in made:  # some wrappers take names to values
            made = [{"name": name, "value": value} for name, value in made.items()]
        for fields in made if isinstance(made, list) and not is_item else [made] if made is not None else []:
            fields = fields if isinstance(fields, dict) else {}
            fallback = Body(expr.file, expr.start, expr.end, hcl.OBJECT)
            body = max(patterns, key=lambda body: _likeness(body, str(fields.get("name"))), default=fallback)
            name = body.get("name")
            yield Entry(
                kind,
                fields,
                body,
                None if name and name.kind == "literal" and name.value == fields.get("name") else expr,
            )

    return entries


def results(evaluation: Evaluation, expr: Expr, answer: Answer) -> Any:
    if answer.value is MISSING and answer.unknown:
        message = f"The expression on line {expr.place.line} needs real values for its stand-ins, so it is left out."
        evaluation.scope.draft.leave_out("judged", message, expr.place)
    return None if answer.value is MISSING else answer.value


def _likeness(pattern: Body, name: str) -> int:
    """How much of the name the pattern spells out; negative if it spells out something else."""
    expr = pattern.get("name")
    assert expr
    if expr.kind == "literal":
        return 2 * len(name) if expr.value == name else -1
    strings = [each for each in (expr, *expr.items[:1]) if each.names[:1] == ('"',)][:1]
    texts = (hcl.unescaped(each.file.text[a:b], quoted=True) for each in strings for a, b in hcl.gaps(each))
    pieces = [piece for text in texts for piece in re.split(r"%\w", text)]
    return sum(map(len, pieces)) if all(piece in name for piece in pieces) else -1
