"""HCL with positions: as much of its structure as reading and editing need. OpenTofu evaluates the rest."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise
from typing import Any, Literal

import tree_sitter
import tree_sitter_hcl

from playground.inputs.editing.excerpt import Excerpt, line_start
from playground.report import Place

LANGUAGE = tree_sitter.Language(tree_sitter_hcl.language())
WRAPPERS = {"expression", "literal_value", "collection_value", "template_expr"}
TRAVERSALS = {"get_attr", "index", "splat"}
DIRECTIVES = {f"template_{name}" for name in ("if_intro", "else_intro", "if_end", "for_start", "for_end")}
ESCAPE = re.compile(r"\\(?:u[\da-fA-F]{4}|U000[\da-fA-F]{5}|.)|\$\$\{|%%\{")
ESCAPES = {"\\n": "\n", "\\r": "\r", "\\t": "\t"}
TEMPLATE_START, TEMPLATE_END = "x = <<END_OF_TEMPLATE_FILE\n", "\nEND_OF_TEMPLATE_FILE\n"


@dataclass(eq=False)
class Span:
    file: Excerpt
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.file.text[self.start : self.end]

    @property
    def place(self) -> Place:
        return self.file.place(self.start, self.end)


@dataclass(eq=False)
class Hole(Span):
    """A `${}` in a template or, with no expression, a `%{}`."""

    expr: "Expr | None" = None


@dataclass(eq=False)
class Expr(Span):
    kind: Literal["literal", "template", "tuple", "object", "call", "reference", "for", "conditional", "other"]
    value: Any = None
    # A function's name; a reference's names up to its first index; what a `for` binds; a template's opening mark.
    names: tuple[str, ...] = ()
    items: list["Expr"] = field(default_factory=list)  # all that it is made of; of an object, keys and values by turns
    content: tuple[int, int] = (0, 0)  # of a template or string, inside its marks
    holes: list[Hole] = field(default_factory=list)

    @property
    def entries(self) -> list[tuple["Expr", "Expr"]]:
        return list(zip(self.items[::2], self.items[1::2], strict=False)) if self.kind == "object" else []

    def calls(self, *functions: str) -> bool:
        return self.kind == "call" and self.names[0] in functions and bool(self.items)

    def walk(self) -> Iterator["Expr"]:
        yield self
        for item in self.items:
            yield from item.walk()


@dataclass(eq=False)
class Attribute(Span):
    name: str
    expr: Expr


@dataclass(eq=False)
class Body(Span):
    """A block, a whole file, or an object that stands for a block."""

    type: str
    labels: tuple[str, ...] = ()
    attributes: list[Attribute] = field(default_factory=list)
    blocks: list["Body"] = field(default_factory=list)

    def attribute(self, name: str) -> Attribute | None:
        return next((attribute for attribute in self.attributes if attribute.name == name), None)

    def get(self, name: str) -> Expr | None:
        return attribute.expr if (attribute := self.attribute(name)) else None

    def literal(self, name: str) -> str:
        return expr.value if (expr := self.get(name)) and isinstance(expr.value, str) else ""


FILE, OBJECT = "<file>", "<object>"


def as_body(expr: Expr) -> Body:
    attributes = [Attribute(expr.file, key.start, value.end, str(key.value), value) for key, value in expr.entries]
    return Body(expr.file, expr.start, expr.end, OBJECT, attributes=attributes)


def parse_file(file: Excerpt) -> tuple[Body, int | None]:
    """And the offset of the first fault."""
    builder = _Builder(file, "", "\n")
    body = builder.body(builder.root, Body(file, 0, len(file.text), FILE))
    return body, builder.fault


def parse_expression(file: Excerpt) -> Expr | None:
    return _Builder(file, "x = ", "\n").only_expression()


def parse_template(file: Excerpt) -> Expr | None:
    template = _Builder(file, TEMPLATE_START, TEMPLATE_END).only_expression()
    if template:
        template.start, template.end = template.content = 0, len(file.text)
    return template


def unescaped(text: str, quoted: bool) -> str:
    def character(match: re.Match[str]) -> str:
        escape = match[0]
        if escape[0] != "\\" or not quoted:
            return escape[1:] if escape[0] != "\\" else escape
        return chr(int(escape.lstrip("\\uU"), 16)) if len(escape) > 2 else ESCAPES.get(escape, escape[1])

    return ESCAPE.sub(character, text) if quoted else re.sub(r"\$\$\{|%%\{", character, text)


def as_text(value: str | int | float) -> str:
    """As Terraform turns a primitive into a string."""
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str) else format(Decimal(str(value)), "f")


def number(text: str) -> int | float:
    exact = Decimal(text)
    return int(exact) if exact.adjusted() < 100 and exact == exact.to_integral_value() else float(exact)


def _for_the_grammar(text: str) -> bytes:
    """One byte for each character, so that offsets carry over, and without `1e6` and `a::b()`, which it lacks."""
    text = re.sub(r"[^\W\0-\x7f]|(?<=\w):(?=:\w)|(?<=\w:):(?=\w)", "x", text)
    return re.sub(r"(?<![\w.])\d++[eE][-+]?\d+\b", lambda match: "1" * len(match[0]), text).encode("ascii", "replace")


class _Builder:
    def __init__(self, file: Excerpt, before: str, after: str) -> None:
        self.file, self.shift = file, len(before)
        source = _for_the_grammar(before + file.text + after)
        self.root = tree_sitter.Parser(LANGUAGE).parse(source).root_node
        self.fault: int | None = None
        node = self.root
        while node.has_error:
            self.fault = max(self.span(node)[0], 0)
            if node.is_error or not (broken := [child for child in node.children if child.has_error]):
                break
            node = broken[0]

    def span(self, node: tree_sitter.Node) -> tuple[int, int]:
        length = len(self.file.text)
        return min(node.start_byte - self.shift, length), min(node.end_byte - self.shift, length)

    def source(self, node: tree_sitter.Node) -> str:
        return self.file.text[slice(*self.span(node))]

    def only_expression(self) -> Expr | None:
        body = self.body(self.root, Body(self.file, 0, 0, FILE))
        return body.attributes[0].expr if self.fault is None and len(body.attributes) == 1 else None

    def body(self, node: tree_sitter.Node, body: Body) -> Body:
        members = [child for inner in node.children if inner.type == "body" for child in _parts(inner)]
        self.check_separated(members, "\n")
        if node.type == "config_file" and any(child.type == "object" for child in node.children):
            self.fault = 0
        for member in members:
            name, *rest = _parts(member) or [member]
            if member.type == "attribute" and rest:
                expr = self.expr(rest[-1:])
                body.attributes.append(Attribute(self.file, self.span(member)[0], expr.end, self.source(name), expr))
            elif member.type == "block":
                labels = tuple(self.source(n).strip('"') for n in rest if n.type in ("string_lit", "identifier"))
                body.blocks.append(self.body(member, Body(self.file, *self.span(member), self.source(name), labels)))
        return body

    def check_separated(self, members: Sequence[tree_sitter.Node], separators: str) -> None:
        """The grammar is blind to line breaks, which HCL requires."""
        for first, second in pairwise(members):
            between = self.file.text[self.span(first)[1] : self.span(second)[0]]
            if self.fault is None and not any(separator in between for separator in separators):
                self.fault = self.span(second)[0]

    def expr(self, nodes: Sequence[tree_sitter.Node]) -> Expr:
        """A term, and the attributes and indexes that follow it."""
        node, start, end = nodes[0], self.span(nodes[0])[0], self.span(nodes[-1])[1]
        if node.type == "variable_expr":
            steps = next((i for i, step in enumerate(nodes[1:], 1) if step.type != "get_attr"), len(nodes))
            names = tuple(self.source(step).lstrip(".").strip() for step in nodes[:steps])
            return Expr(self.file, start, end, "reference", names=names, items=self.within(nodes[steps:]))
        if len(nodes) > 1:
            return Expr(self.file, start, end, "other", items=[self.expr(nodes[:1]), *self.within(nodes[1:])])
        parts = _parts(node)
        if node.type in WRAPPERS and parts and self.span(parts[0])[0] == start and len(_terms(parts)) == 1:
            return self.expr(parts)
        if node.type in ("string_lit", "quoted_template", "heredoc_template"):
            return self.template(node)
        if re.fullmatch(
            r"true|false|null|-?\d{1,100}(?:\.\d+)?(?:[eE][-+]?\d{1,2})?",
            text := self.file.text[start : min(end, start + 200)],
        ):
            constants = {"true": True, "false": False, "null": None}
            return Expr(self.file, start, end, "literal", constants[text] if text in constants else number(text))
        return self.compound(node, parts, Expr(self.file, start, end, "other"))

    def compound(self, node: tree_sitter.Node, parts: list[tree_sitter.Node], expr: Expr) -> Expr:
        if node.type == "object":
            elements = [part for part in parts if part.type == "object_elem"]
            self.check_separated(elements, ",\n")
            expr.kind = "object"
            for element in elements:
                key, value = self.expr(_parts(element)[:1]), self.expr(_parts(element)[-1:])
                is_name = key.kind == "reference" and key.text == key.names[0]
                expr.items += [Expr(self.file, key.start, key.end, "literal", key.text) if is_name else key, value]
            return expr
        expr.items = self.within(parts)
        if node.type == "function_call":
            expr.kind, expr.names = "call", (expr.text.partition("(")[0].strip(),)
        elif node.type == "for_expr":
            expr.kind, expr.names = "for", self.bound(_parts(parts[0]))
        elif node.type in ("tuple", "conditional"):
            expr.kind = "tuple" if node.type == "tuple" else "conditional"
        return expr

    def within(self, nodes: Sequence[tree_sitter.Node]) -> list[Expr]:
        found = []
        for term in _terms(nodes):
            kind = term[0].type
            if kind in WRAPPERS or kind in ("variable_expr", "function_call", "for_expr", "operation", "conditional"):
                found.append(self.expr(term))
            else:
                found += [expr for node in term for expr in self.within(_parts(node))]
        return found

    def bound(self, nodes: Sequence[tree_sitter.Node]) -> tuple[str, ...]:
        intros = (node for node in nodes if node.type in ("for_intro", "template_for_start"))
        return tuple(self.source(part) for intro in intros for part in intro.children if part.type == "identifier")

    def template(self, node: tree_sitter.Node) -> Expr:
        (start, end), text = self.span(node), self.file.text
        expr = Expr(self.file, start, end, "template", names=('"',), content=(start + 1, end - 1))
        if node.type == "heredoc_template":
            first = text.find("\n", start) + 1 if start >= 0 else 0  # a template file starts inside its heredoc
            expr.names = ("<<-" if start >= 0 and text.startswith("<<-", start) else "<<",)
            expr.content = first, max(first, line_start(text, end))
        self.find_holes(node, expr)
        if node.type != "heredoc_template":
            literal = [text[a:b] for a, b in gaps(expr)]
            if self.fault is None and any("\n" in piece for piece in literal):
                self.fault = start
            if not expr.holes:
                expr.kind, expr.value = "literal", unescaped(literal[0], quoted=True)
        return expr

    def find_holes(self, node: tree_sitter.Node, template: Expr) -> None:
        for child in node.children:
            if child.type == "template_interpolation" or child.type in DIRECTIVES:
                inner = self.within(_parts(child))
                template.items += inner
                template.names += self.bound([child])
                shown = inner[0] if inner and child.type == "template_interpolation" else None
                template.holes.append(Hole(self.file, *self.span(child), shown))
            else:
                self.find_holes(child, template)


def gaps(template: Expr) -> list[tuple[int, int]]:
    """The spans of literal text before, between and after the holes."""
    edges = [
        template.content[0],
        *(edge for hole in template.holes for edge in (hole.start, hole.end)),
        template.content[1],
    ]
    return list(zip(edges[::2], edges[1::2], strict=True))


def _parts(node: tree_sitter.Node) -> list[tree_sitter.Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _terms(nodes: Sequence[tree_sitter.Node]) -> list[list[tree_sitter.Node]]:
    terms: list[list[tree_sitter.Node]] = []
    for node in nodes:
        if node.type in TRAVERSALS and terms:
            terms[-1].append(node)
        else:
            terms.append([node])
    return terms
