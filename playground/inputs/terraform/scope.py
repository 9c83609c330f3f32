"""What an expression refers to: variables, locals, pasted files, and the things that need a stand-in."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.named_files import folder_of
from playground.inputs.terraform import hcl
from playground.inputs.terraform.hcl import Body, Expr
from playground.inputs.terraform.modules import Call

FILE_FUNCTIONS = ("file", "templatefile", "filebase64", "filemd5", "filesha1", "filesha256", "filebase64sha256")
FILE_QUESTIONS = ("fileexists", "fileset")
CONSTANTS = {"path.module": ".", "path.root": ".", "path.cwd": ".", "terraform.workspace": "default", "count.index": 0}
# A stand-in must have the type that its surroundings ask for. Any but a string is written in JSON.
BY_TYPE = {"number": "1", "bool": "true", "list": "[]", "set": "[]", "tuple": "[]", "map": "{}", "object": "{}"}
BY_FUNCTION = dict.fromkeys(("concat", "flatten", "toset", "tolist", "distinct", "compact", "length", "sort"), "[]")
BY_FUNCTION |= dict.fromkeys(("merge", "keys", "values", "lookup", "tomap", "yamlencode"), "{}")
LIST_OF_TEXT = '["example"]'


@dataclass
class Needs:
    """All that an expression's value depends on, itself included."""

    exprs: list[Expr] = field(default_factory=list)  # roots: the expression, then the definitions that it reaches
    unknown: bool = False
    secret: bool = False

    def walk(self) -> Iterator[Expr]:
        return (inner for expr in self.exprs for inner in expr.walk())

    @cached_property
    def literals(self) -> dict[str, list[tuple[str, Expr]]]:
        """The literals that can be a whole value, by their text, each with the key or `name` that it stands under."""
        found = [("", root) for root in self.exprs[1:]]
        for expr in self.walk():
            found += [("", item) for item in expr.items] if expr.kind == "tuple" else []
            name = hcl.as_body(expr).literal("name")
            found += [(name if key.value == "value" else str(key.value), value) for key, value in expr.entries]
        by_text: dict[str, list[tuple[str, Expr]]] = {}
        for key, value in found:
            if value.kind == "literal" and value.value is not None:
                by_text.setdefault(hcl.as_text(value.value), []).append((key, value))
        return by_text


class Names:
    """The variables and locals of one module."""

    def __init__(self, bodies: list[Body], given: dict[str, Expr]) -> None:
        blocks = [block for body in bodies for block in body.blocks]
        self.variables = {block.labels[0]: block for block in blocks if block.type == "variable" and block.labels}
        self.locals = {each.name: each.expr for block in blocks if block.type == "locals" for each in block.attributes}
        self.given = given

    def sensitive_texts(self) -> Iterator[str]:
        """The literals in what sensitive variables are given, and in their defaults."""
        for name, variable in self.variables.items():
            marked = variable.get("sensitive")
            for root in (
                filter(None, (self.given.get(name), variable.get("default"))) if marked and marked.value else ()
            ):
                keys = {key for expr in root.walk() for key, _ in expr.entries}
                literals = (expr for expr in root.walk() if expr.kind == "literal" and expr not in keys)
                yield from (hcl.as_text(expr.value) for expr in literals if expr.value is not None)


class Scope:
    def __init__(self, draft: Draft, bodies: list[Body], tfvars: list[Body], call: Call | None) -> None:
        self.draft, self._call = draft, call
        given = {attribute.name: attribute.expr for body in tfvars for attribute in body.attributes}
        callers = [body for body in bodies if not call or body not in call.bodies or body.file is call.block.file]
        self._root = Names(callers, given)
        self._module = Names(call.bodies, call.arguments) if call else self._root
        blocks = [block for body in bodies for block in body.blocks]
        self.template_files = {b.labels[-1]: b for b in blocks if b.labels[:1] == ("template_file",)}
        self.each: dict[str, Any] | None = None
        self.for_each: Expr | None = None
        self.count_index = 0
        self.guesses: dict[Expr, str] = {}  # what a reference's surroundings ask for
        self.missing_files: set[Expr] = set()
        draft.secrets.update(self._root.sensitive_texts(), self._module.sensitive_texts())

    def definition(self, reference: Expr) -> Expr | None:
        root, name = (*reference.names, "")[:2]
        if reference.kind != "reference":
            return None
        if root == "local":
            return self._names(reference).locals.get(name)
        if root == "var":
            return self._names(reference).given.get(name) or self._declared(reference, "default")
        return self.for_each if root == "each" and self.each else None

    def declared_type(self, reference: Expr) -> str:
        return declared.text if (declared := self._declared(reference, "type")) else ""

    def is_unset(self, expr: Expr) -> bool:
        """A variable that nobody gave a value, and whose default is null."""
        default = self._declared(expr, "default") if expr.kind == "reference" else None
        return default is not None and default.text == "null" and self.definition(expr) is default

    def reference_to(self, name: str, at: Expr) -> str:
        """The variable or local of that name, if there is one."""
        names = self._names(at)
        return f"var.{name}" if name in names.variables else f"local.{name}" if name in names.locals else ""

    def is_in_module(self, reference: Expr) -> bool:
        return bool(self._call and self._call.is_in_module(reference))

    def resolved(self, expr: Expr) -> Expr:
        """What a bare reference stands for, where no declared type could change it."""
        seen = {expr}
        while len(expr.names) == 2 and expr.text == ".".join(expr.names) and expr.names[0] != "each":
            plain = self.declared_type(expr) in ("", "any", "string", "list(string)")
            if not plain or not (definition := self.definition(expr)) or definition in seen:
                break
            seen.add(expr := definition)
        return expr

    def as_templatefile(self, expr: Expr) -> Expr:
        """The result of the older `template_file` data source is that of the function."""
        is_result = expr.kind == "reference" and expr.names[:2] == ("data", "template_file") and expr.names[2:]
        block = self.template_files.get(expr.names[2]) if is_result else None
        template, variables = (block.get("template"), block.get("vars")) if block else (None, None)
        if template and len(template.holes) == 1:
            template = template.holes[0].expr
        if not (template and variables and template.calls("file")):
            return expr
        return replace(template, names=("templatefile",), items=[template.items[0], variables])

    def free(self, expr: Expr, bound: frozenset[str] = frozenset()) -> Iterator[Expr]:
        """References to things outside the expression, and calls that reach outside it."""
        if expr.kind in ("for", "template"):
            bound |= set(expr.names)
        self._note_guesses(expr)
        if expr.kind == "reference" and expr.names[0] not in bound:
            yield expr
            if not self.definition(expr):
                return
        elif expr.calls(*FILE_FUNCTIONS, *FILE_QUESTIONS) or (expr.kind == "call" and "::" in expr.names[0]):
            yield expr
        for item in expr.items:
            yield from self.free(item, bound)

    def needs(self, expr: Expr, bound: frozenset[str] = frozenset()) -> Needs:
        needs, seen = Needs([expr]), {expr}
        for root in needs.exprs:
            for outer in self.free(root, bound if root is expr else frozenset()):
                definition = self.definition(outer)
                if definition and definition not in seen:
                    seen.add(definition)
                    needs.exprs.append(definition)
                needs.unknown |= self.is_unknown(outer) and self.draft.is_guess(name_of(outer))
                needs.secret |= self._is_secret(outer)
        needs.secret |= any(inner.calls("sensitive") for inner in needs.walk())
        needs.unknown = needs.unknown and self._reads_unknown(expr, bound)
        return needs

    def _reads_unknown(self, expr: Expr, bound: frozenset[str]) -> bool:
        """`var.app.chart` is known, even if another entry of that object is not."""
        waiting = [expr]
        for root in waiting:
            for outer in self.free(root, bound if root is expr else frozenset()):
                if self.is_unknown(outer) and self.draft.is_guess(name_of(outer)):
                    return True
                if definition := self.definition(outer):
                    waiting += [each for each in _parts_read(outer, definition) if each not in waiting]
        return False

    def is_unknown(self, outer: Expr) -> bool:
        if outer.kind == "call":
            return outer in self.missing_files or "::" in outer.names[0]
        return not self.definition(outer) and outer.text not in CONSTANTS

    def stand_in(self, outer: Expr) -> Any:
        if outer.text == "count.index":
            return self.count_index
        if outer.text == "path.module" and self._call and self.is_in_module(outer):
            own, callers = (folder_of(each.file.file.name) for each in (outer, self._call.block))
            return "." if own == callers else self._call.block.literal("source").rstrip("/")
        if outer.text in CONSTANTS:
            return CONSTANTS[outer.text]
        declared = self.declared_type(outer) if outer.text == ".".join(outer.names[:2]) else ""
        guess = LIST_OF_TEXT if declared in ("list(string)", "set(string)") else BY_TYPE.get(declared.split("(")[0])
        if guess is None and declared != "string":
            guess = self.guesses.get(outer)
        if self.guesses.get(outer) == "" and declared == "string":
            guess = ""
        text = self.draft.stand_in(name_of(outer), outer.place, guess)
        try:
            return json.loads(text, parse_constant=str) if guess else text
        except ValueError:
            return text

    def open(self, call: Expr, path: str) -> Excerpt | str:
        file = self.draft.open(path.removeprefix("./"), call.place)
        if isinstance(file, str) and self.draft.is_guess(path.removeprefix("./")):
            self.missing_files.add(call)
        return file

    def _is_secret(self, outer: Expr) -> bool:
        return bool((marked := self._declared(outer, "sensitive")) and marked.value)

    def _names(self, reference: Expr) -> Names:
        return self._module if self.is_in_module(reference) else self._root

    def _declared(self, reference: Expr, attribute: str) -> Expr | None:
        root, name = (*reference.names, "", "")[:2]
        variable = self._names(reference).variables.get(name) if root == "var" else None
        return variable.get(attribute) if variable else None

    def _note_guesses(self, expr: Expr) -> None:
        if expr.kind == "for" and expr.items:
            self.guesses[expr.items[0]] = "[]"
        elif expr.kind == "conditional" and expr.items:
            self.guesses[expr.items[0]] = "true"
        elif expr.calls("join"):
            self.guesses[expr.items[-1]] = LIST_OF_TEXT
        elif expr.calls(*BY_FUNCTION):
            asked = expr.items[:1] if expr.calls("lookup") else expr.items
            self.guesses |= dict.fromkeys(asked, BY_FUNCTION[expr.names[0]])


def _parts_read(reference: Expr, definition: Expr) -> list[Expr]:
    """Of an object that is written out, only the entry that the reference picks."""
    names = reference.names[:3]
    picks = len(names) == 3 and names[0] != "each" and reference.text.startswith(".".join(names))
    if not picks or definition.kind != "object" or any(key.kind != "literal" for key, _ in definition.entries):
        return [definition]
    return [value for key, value in definition.entries if key.value == names[2]]


def name_of(expr: Expr) -> str:
    return re.sub(r"\s+", " ", expr.text)[:200]


def is_tfvars(file: Excerpt, body: Body) -> bool:
    is_fragment = any(body.get(name) for name in ("set", "values", "set_list", "set_sensitive", "chart"))
    return file.file.name.endswith(".tfvars") or (body.type == hcl.FILE and not body.blocks and not is_fragment)
