"""Writing HCL: values, and changes to a block or list in the layout that it has."""

import json
import re
from typing import Any

from playground.common.values import KeyPath
from playground.common.yamltree import Node, key_name
from playground.inputs.editing import brackets
from playground.inputs.editing.excerpt import Edits, Excerpt, Unwritable, line_end, margin_at, starts_line
from playground.inputs.editing.spelling import Notation
from playground.inputs.terraform import hcl
from playground.inputs.terraform.hcl import Body, Expr, Span
from playground.report import Edit
from playground.request import File

IDENTIFIER = re.compile(r"(?!(?:for|null|true|false)$)[A-Za-z_][A-Za-z0-9_-]*")


def as_template_text(text: str) -> str:
    return re.sub(r"([$%])\{", r"\1\1{", text)


def in_quotes(text: str) -> str:
    """The text as it stands between double quotes."""
    plain = re.sub(r'["\\\n\r\t]', lambda match: json.dumps(match[0])[1:-1], text)
    return as_template_text(re.sub("[\0-\x1f\ud800-\udfff]", lambda match: f"\\u{ord(match[0]):04x}", plain))


def scalar(value: Any) -> str:
    return f'"{in_quotes(value)}"' if isinstance(value, str) else json.dumps(value)


def key(name: str) -> str:
    return name if IDENTIFIER.fullmatch(name) else scalar(name)


def as_node(expr: Expr) -> Node:
    """For the tree editor. What is computed becomes a scalar that holds its own source."""
    if expr.kind == "object":
        entries = [(as_node(name), as_node(value)) for name, value in expr.entries]
        tree = {key_name(name.value): value.value for name, value in entries}
        return Node("map", expr.start, expr.end, tree, style="flow", entries=entries)
    if expr.kind == "tuple":
        items = [as_node(item) for item in expr.items]
        return Node("list", expr.start, expr.end, [item.value for item in items], style="flow", items=items)
    value = expr.value if expr.kind == "literal" else expr.text
    return Node("scalar", expr.start, expr.end, value, value if isinstance(value, str) else expr.text, '"')


def _parse_tree(text: str) -> Node:
    if not (expr := hcl.parse_expression(Excerpt(File("", text)))):
        raise Unwritable
    return as_node(expr)


HCL = Notation(_parse_tree, scalar, key, colon=" = ", padding=" ", line_breaks_separate=True)


def nested(path: KeyPath, text: str) -> str:
    """An object, over several lines, with that expression at the path."""
    for step in reversed(path):
        text = "{\n  " + HCL.entry(str(step), text).replace("\n", "\n  ") + "\n}"
    return text


def replacement(span: Span, text: str) -> Edit:
    return span.file.edit(span.start, span.end, text)


def wrapped(expr: Expr, before: str, after: str) -> Edits:
    if expr.text.startswith("<<"):
        after = f"\n{margin_at(expr.file.text, expr.start)}{after}"  # a heredoc's end stands alone on its line
    return expr.file.edit(expr.start, expr.start, before), expr.file.edit(expr.end, expr.end, after)


def removal(span: Span) -> Edit:
    """With the blank line that set it apart."""
    text = span.file.text
    start, end, _ = brackets.removed(text, span.start, span.end)
    if (
        start
        and text[start - 1 : start + 1] == "\n\n"
        and re.match(r"\n[ \t]*(?:\n|\}|\]|$)", text[end : end + 200] or "\n")
    ):
        start -= 1
    return span.file.edit(start, end, "")


def with_item(expr: Expr, item: str) -> Edits:
    """Adds to the end of a list, whether or not it is written out."""
    text = expr.file.text
    if expr.kind != "tuple":
        return wrapped(expr, "concat(", f", [{item}])".replace("\n", "\n" + margin_at(text, expr.start)))
    last = expr.items[-1] if expr.items else None
    if last and last.text.startswith("<<"):
        margin = margin_at(text, last.start)
        comma = "" if "," in text[last.end : expr.end] else ",\n"
        closing = ("\n" + comma + item).replace("\n", "\n" + margin) + "\n" + margin_at(text, expr.start)
        return (expr.file.edit(len(text[: expr.end - 1].rstrip()), expr.end - 1, closing),)
    if not last or not starts_line(text, last.start):
        item = item.replace("\n", "\n" + margin_at(text, expr.start)) if not last else item
    swaps = brackets.appended(text, expr.end - 1, (last.start, last.end) if last else None, item)
    return tuple(expr.file.edit(*swap) for swap in swaps)


def with_attribute(body: Body, name: str, value: str) -> Edits:
    """A short one lines up with the attribute before it."""
    text = body.file.text
    last = body.attributes[-1] if body.attributes else None
    width = (
        text.find("=", last.start) - last.start - 1
        if last and "\n" not in value and starts_line(text, last.start)
        else 0
    )
    line = f"{name.ljust(width if width < 8 else 0)} = {value}"
    if body.type != hcl.OBJECT:
        return with_member(body, line, apart="\n" in value)
    swaps = brackets.appended(text, body.end - 1, (last.start, last.end) if last else None, line, needs_comma=False)
    return tuple(body.file.edit(*swap) for swap in swaps)


def with_member(body: Body, member: str, after: Span | None = None, apart: bool = True) -> Edits:
    text = body.file.text
    after = after or max([*body.attributes, *body.blocks], key=lambda span: span.end, default=None)
    if not after or (body.type != hcl.FILE and "\n" not in body.text):
        raise Unwritable
    end = line_end(text, after.end)
    lines = ("\n" + member).replace("\n", "\n" + margin_at(text, after.start))
    return (body.file.edit(end, end, "\n" * apart + lines),)
