"""Reads the items of `values`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from playground.common import yamltree
from playground.common.helm_values import as_json
from playground.common.values import without
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.release import Problem, Repair
from playground.inputs.terraform import hcl, interpolations
from playground.inputs.terraform.entries import list_parts, results
from playground.inputs.terraform.evaluation import Answer, Evaluation
from playground.inputs.terraform.hcl import Expr
from playground.inputs.terraform.objects import ObjectSource
from playground.inputs.terraform.scope import Needs
from playground.inputs.terraform.templates import Template
from playground.inputs.terraform.writing import wrapped
from playground.inputs.values import placeholders, values_file, yaml_repairs
from playground.inputs.values.tree_source import Document, TreeSource

PATH = re.compile(r"[^\s:]+\.(?:ya?ml|json|tpl|tftpl|tmpl)")
LITERAL = re.compile(placeholders.ANGLED)  # `file` fills in no `${}`
SHALLOW = "`merge` is shallow: a later map replaces the earlier one of the same key whole."
Pending = Callable[[], object]  # to be called once the evaluation has run


@dataclass
class Documents:
    evaluation: Evaluation
    provider: int

    def __post_init__(self) -> None:
        self.scope = self.evaluation.scope
        self.draft = self.scope.draft

    def wording(self, cause: str) -> str:
        return f"{'Error unmarshaling values: ' * (self.provider == 3)}---> {cause}"

    def ask(self, values: Expr) -> list[Pending]:
        return [self._ask(expr, is_item) for expr, is_item in list_parts(self.evaluation, values)]

    def _ask(self, expr: Expr, is_item: bool) -> Pending:
        if is_item and expr.kind == "template" and len(expr.holes) == 1 and expr.text == f'"{expr.holes[0].text}"':
            expr = expr.holes[0].expr or expr
        expr = self.scope.as_templatefile(expr)
        if is_item and expr.calls("yamlencode") and (inner := self.scope.resolved(expr.items[0])).calls("yamldecode"):
            return self._ask(self.scope.resolved(inner.items[0]), is_item)
        if is_item and expr.calls("file", "templatefile") and (pending := self._ask_file(expr)):
            return pending
        if is_item and expr.calls("yamlencode", "jsonencode"):
            tree = self.scope.resolved(expr.items[0])
            is_merge = tree.calls("merge") and "..." not in tree.text[-10:]
            if tree.calls("file", "templatefile", "yamlencode", "jsonencode") or tree.text.startswith("<<"):
                return self._ask_encoded_twice(expr, tree)
            trees = [self.scope.resolved(item) for item in tree.items] if is_merge else [tree]
            self.scope.guesses |= dict.fromkeys(trees, "{}")
            return partial(self._add_trees, tree, [(each, self.evaluation.ask(each)) for each in trees])
        if is_item and expr.kind in ("template", "literal") and expr.names and _is_yaml(expr):
            template = Template(self.scope, expr, "values", self.wording, partial(self._heredoc_needs, expr))
            return partial(self._add_template, template, self.evaluation.ask_marked(expr))
        if is_item:
            self.scope.guesses[expr] = ""
        return partial(self._add_computed, expr, self.evaluation.ask(expr), is_item)

    def _ask_encoded_twice(self, call: Expr, text: Expr) -> Pending:
        inner = call.items[0]
        unwrapping = call.file.edit(call.start, inner.start, ""), call.file.edit(call.end - 1, call.end, "")
        message = f"`{call.names[0]}` is given text that is YAML already, and makes one string of it."
        repair = Repair(f"Remove `{call.names[0]}`", unwrapping)
        self._not_a_map(call, message, repair)
        return self._ask(text, True)

    def _ask_file(self, call: Expr) -> Pending | None:
        path = self.evaluation.now(call.items[0])
        file = self.scope.open(call, path) if isinstance(path, str) else None
        if not isinstance(file, Excerpt):
            return None
        if call.calls("file"):
            self.draft.problems += interpolations.not_filled_in(self.scope, call, file)
            return partial(values_file.add_values, self.draft, file, file.file.name, self.wording, pattern=LITERAL)
        if len(call.items) != 2 or not (expr := hcl.parse_template(file)):
            return None
        if problems := list(interpolations.not_given(self.scope, expr, call.items[1])):
            return partial(self.draft.problems.extend, problems)
        template = Template(self.scope, expr, file.file.name, self.wording, partial(self._file_needs, call.items[1]))
        return partial(self._add_template, template, self.evaluation.ask_marked(expr, call.items[1]))

    def _heredoc_needs(self, template: Expr, expr: Expr) -> list[Needs]:
        return [self.scope.needs(expr, frozenset(template.names))]

    def _file_needs(self, variables: Expr, expr: Expr) -> list[Needs]:
        given = self.scope.resolved(variables)
        if given.kind != "object":
            return [self.scope.needs(given)]
        used = {each.names[0] for each in expr.walk() if each.kind == "reference"}
        return [self.scope.needs(value) for name, value in given.entries if name.value in used]

    def _add_template(self, template: Template, answer: Answer) -> None:
        if isinstance(text := results(self.evaluation, template.expr, answer), str):
            template.add(text)

    def _add_trees(self, whole: Expr, trees: list[tuple[Expr, Answer]]) -> None:
        """The arguments of a `merge`, which takes each top-level key from the last that has it."""
        values = [results(self.evaluation, expr, answer) for expr, answer in trees]
        for index, ((expr, _), value) in enumerate(zip(trees, values, strict=True), 1):
            later = zip(trees[index:], values[index:], strict=True)
            taken = {key: (by, tree[key]) for (by, _), tree in later if isinstance(tree, dict) for key in tree}
            own = value if isinstance(value, dict) else {}
            source = self._tree_source(expr, without(own, [(key,) for key in taken]) if own else value)
            for key, (by, winner) in taken.items():
                if lost := _only_in(own.get(key), winner):
                    source.dropped.append((self._tree_source(expr, {key: lost}), SHALLOW, (whole.place, by.place)))
            if values_file.is_values(self.draft, replace(source.document, editable=False), self.wording):
                self.draft.sources.append(source)

    def _tree_source(self, expr: Expr, value: Any) -> TreeSource:
        """What `yamldecode` takes from a pasted file is placed, and edited, there."""
        read = self.scope.resolved(expr.items[0]) if expr.calls("yamldecode") else expr
        path = self.evaluation.now(read.items[0]) if read.calls("file") else None
        if isinstance(path, str) and (file := self.draft.find(path)) and not yaml_repairs.failure(file.text):
            text = as_json(value, indent=0)
            return TreeSource(file.file.name, Document(file, yamltree.parse(file.text), yamltree.parse(text), text))
        return ObjectSource(self.scope, expr, value)

    def _add_computed(self, expr: Expr, answer: Answer, is_item: bool) -> None:
        value = results(self.evaluation, expr, answer)
        if not is_item and isinstance(value, str | dict):
            opening, closing = ("[", "]") if isinstance(value, str) else ("[yamlencode(", ")]")
            self._refuse(
                expr, "`values` must be a list of strings.", Repair("Make it a list", wrapped(expr, opening, closing))
            )
            return
        if answer.unknown and value in ("", []) and not self.scope.missing_files & {*self.scope.needs(expr).walk()}:
            message = f"The values on line {expr.place.line} are not known, so the check goes without them."
            self.draft.leave_out("judged", message, expr.place, "Give them as a stand-in.")
        for item in [value] if is_item or not isinstance(value, list) else value:
            self._add_item(expr, item)

    def _add_item(self, expr: Expr, item: Any) -> None:
        if isinstance(item, dict | list):
            repair = Repair("Pass it through `yamlencode`", wrapped(expr, "yamlencode(", ")"))
            self._refuse(expr, "Each item of `values` must be a string of YAML.", repair)
        elif isinstance(item, str) and PATH.fullmatch(item):
            self._refuse_path(expr, item)
        elif file := next((file for file in self.draft.files.values() if file.text == item), None):
            values_file.add_values(self.draft, file, file.file.name, self.wording, pattern=LITERAL)
        elif item is not None:
            origin, needs = expr.file.cut(expr.start, expr.end), self.scope.needs(expr)
            for source in values_file.add_computed(self.draft, str(item), origin, "values", self.wording):
                source.taint(needs.unknown, needs.secret)

    def _refuse(self, expr: Expr, message: str, repair: Repair) -> None:
        words = 'Incorrect attribute value type: Inappropriate value for attribute "values": list of string required.'
        problem = Problem(
            "provider-syntax", message, (expr.place,), tool_message=words, modelled=True, repairs=(repair,)
        )
        self.draft.problems.append(problem)

    def _refuse_path(self, expr: Expr, path: str) -> None:
        self.draft.take(path)
        message = "`values` holds the name of a file instead of its content."
        self._not_a_map(expr, message, Repair("Read it with `file()`", wrapped(expr, "file(", ")")))

    def _not_a_map(self, expr: Expr, message: str, repair: Repair) -> None:
        self.draft.problems.append(
            Problem(
                "values-not-a-map",
                message,
                (expr.place,),
                explanation="Each item of `values` is read as YAML, as it stands.",
                tool_message=self.wording(values_file.NOT_A_MAP.format("string")),
                modelled=True,
                repairs=(repair,),
            )
        )


def _is_yaml(string: Expr) -> bool:
    """A heredoc, or quoted text that starts with a key."""
    return string.names[0] != '"' or bool(re.match(r'"[\w./-]+:(?: |\\n)', string.text))


def _only_in(tree: Any, other: Any) -> dict[str, Any]:
    """What a deep merge would have kept. An empty map, or another `type`, replaces on purpose."""
    if not (isinstance(tree, dict) and isinstance(other, dict) and other):
        return {}
    if "type" in tree and other.get("type", tree["type"]) != tree["type"]:
        return {}
    deeper = {key: kept for key in tree if (kept := _only_in(tree[key], other.get(key)))}
    return {key: child for key, child in tree.items() if key not in other} | deeper
