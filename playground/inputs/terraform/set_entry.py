"""A `set` entry as a source of values."""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from playground.common.helm_values import as_json, set_name
from playground.common.values import KeyPath, Tree, dotted, merged, same
from playground.inputs.editing.excerpt import Edits, Unwritable, narrowed
from playground.inputs.release import Problem, Repair, Reshaped, Setting
from playground.inputs.set import grammar
from playground.inputs.set.grammar import Assignment, SetError
from playground.inputs.set.source import SetSource
from playground.inputs.source import attempt
from playground.inputs.terraform import hcl, writing
from playground.inputs.terraform.additions import AS_VALUES, Additions
from playground.inputs.terraform.entries import Entry
from playground.inputs.terraform.hcl import Attribute, Expr, as_text
from playground.inputs.terraform.numbers import respelt_number
from playground.inputs.terraform.scope import Needs, Scope
from playground.inputs.terraform.strings import rewordings
from playground.inputs.terraform.targets import SETS
from playground.inputs.values.tree_source import merged_owners
from playground.report import Place

ORDER = f"Whatever their order in the file, the provider applies `values` first, then `{'`, then `'.join(SETS)}`."
HASH_ORDER = " Version 2 applies the `set` blocks in the order of a hash of their content."


@dataclass
class Context:
    """What the entries of one release share."""

    scope: Scope
    additions: Additions
    # `set_wo` entries make a tree of their own, which is merged in whole.
    write_only: tuple[Tree, Tree] = field(default_factory=lambda: ({}, {}))
    _needs: dict[Expr, Needs] = field(default_factory=dict)

    def needs(self, expr: Expr, iterator: str = "") -> Needs:
        if expr not in self._needs:
            self._needs[expr] = self.scope.needs(expr, frozenset([iterator]))
        return self._needs[expr]


class SetEntry(SetSource):
    def __init__(self, context: Context, entry: Entry, key: str, value: str, type_: str) -> None:
        super().__init__(entry.kind, f"{key}={value}", "string" if type_ == "string" else "auto")
        self.context, self.entry, self.key, self.value, self.type = context, entry, key, value, type_
        self.provider = context.additions.provider
        self.helm2 = self.provider == 3
        self.guessed = False  # a placeholder in its value has a stand-in
        self.rule = ORDER + HASH_ORDER * (self.provider == 2)
        self.name_field = entry.body.attribute("name") or entry.body.attribute("path")
        self.value_field = entry.body.attribute("value")
        self.sensitive = entry.kind in ("set_sensitive", "set_wo") or any(
            n.secret for n in self._needs(self.value_field)
        )

    @property
    def hash_order(self) -> str:
        return str(zlib.crc32(f"name:{self.key};type:{self.type};value:{self.value};".encode(errors="replace")))

    def apply(self, values: Tree, owners: Tree, layer: int) -> tuple[Tree, Tree]:
        if self.entry.kind == "set_wo":
            own, own_owners = self.context.write_only = super().apply(*self.context.write_only, layer)
            result = merged(values, own), merged_owners(owners, own_owners)
        else:
            result = super().apply(values, owners, layer)
        self.reshaped[:0] = [each for setting in self.settings[:1] for each in self._changed_by_terraform(setting)]
        return result

    def _changed_by_terraform(self, setting: Setting) -> Iterator[Reshaped]:
        if not self.value_field:
            return
        expr, places = self._origin or self.value_field.expr, (setting.place, *setting.also)
        if expr.text == "null" or self.context.scope.is_unset(expr):
            yield Reshaped(setting.path, "null", "null" if expr.text == "null" else "unset", places)
        elif self.type == "literal" and setting.written not in (self.value, as_json(self.value)):
            yield Reshaped(setting.path, self.value, "yaml", places)
        for number in respelt_number(self.context.scope, expr, setting):
            yield replace(number, places=(*number.places, *places))

    def _meant(self, assignment: Assignment) -> Assignment:
        meant = super()._meant(assignment)
        return replace(meant, written=self._items) if self.entry.kind == "set_list" else meant

    @property
    def _items(self) -> list[Any]:
        """Of a `set_list`, as they were meant."""
        items = (as_text(item) for item in self.entry.fields["value"] if item is not None)
        return [grammar.typed(re.sub(r"\\([,}])", r"\1", item)) for item in items]

    def places(self, assignment: Assignment) -> tuple[Place, ...]:
        behind = (root for needs in self._needs(self.value_field) for root in needs.exprs[1:])
        spans = (self.value_field or self.entry.body, self.name_field, self._origin or next(behind, None))
        places = [span.place for span in spans if span]
        return places[0], *(
            place for place in places[1:] if (place.file, place.line) != (places[0].file, places[0].line)
        )

    def is_unknown(self, assignment: Assignment) -> bool:
        needs = self._needs(self.name_field) + self._needs(self.value_field)
        spelt_out = self._origin or (self.value_field and self.value_field.expr.kind == "literal")
        return self.guessed or (any(each.unknown for each in needs) and not (self.entry.maker and spelt_out))

    def refusal(self, error: SetError) -> str:
        said = f"parsing key {as_json(self.key)} with value {'(sensitive value)' if self.sensitive else self.value}"
        if self.provider == 2:
            return f"failed {said}, {error}"
        if error.blocked:
            return "Plugin did not respond"
        title = "Failed parsing string value" if self.type == "string" else "Failed parsing value"
        return f"{'Error parsing list value' if self.entry.kind == 'set_list' else title}: Failed {said}: {error}"

    def write_value(self, assignment: Assignment, value: Any) -> Iterator[Repair]:
        ways = list(self._in_place(value))
        yield from ways[:1]
        if not (ways and self.sensitive):
            yield from attempt(AS_VALUES, partial(self.move_to_values, assignment.path, value))
        yield from ways[1:]

    def list_problem(self, assignment: Assignment) -> Problem | None:
        items = self.entry.fields["value"] if self.entry.kind == "set_list" else []
        if "" in items and self.provider == 3 and self.value_field and self._has_optional_item(self.value_field.expr):
            repair = Repair("Leave it out with `compact`", writing.wrapped(self.value_field.expr, "compact(", ")"))
            message = f"{dotted(assignment.path)} gets an empty item, which only provider 2 leaves out."
            return Problem("set-syntax", message, self.places(assignment), "warning", repairs=(repair,))
        if assignment.start or not any(isinstance(item, str) and re.search(r"(?<!\\),", item) for item in items):
            return super().list_problem(assignment)
        return Problem(
            "set-syntax",
            f"A comma splits an item of {dotted(assignment.path)} in two.",
            self.places(assignment),
            "warning",
            "The provider joins the items of a `set_list` with commas, and escapes none of them.",
            repairs=tuple(self.write_value(assignment, self._items)),
            intended=(assignment.path, self._items),
        )

    @staticmethod
    def _has_optional_item(items: Expr) -> bool:
        return any(each.kind == "conditional" and "" in (part.value for part in each.items) for each in items.items)

    def write_names(self, renames: Sequence[tuple[Assignment, KeyPath]]) -> Edits:
        if not renames:
            return ()
        if not self.name_field or renames[0][0].start:
            raise Unwritable
        expr, new = self.name_field.expr, set_name(renames[0][1])
        ways = rewordings(expr, self.key, new) if expr.kind == "literal" else self._renamings(expr, new)
        if edits := next(ways, None):
            return edits
        if self.entry.maker:
            raise Unwritable
        return (writing.replacement(expr, writing.scalar(new)),)

    def delete(self, assignments: Sequence[Assignment]) -> Edits:
        if assignments[0].start:
            raise Unwritable  # only what a comma split off
        return self._deletion()

    def _deletion(self) -> Edits:
        if not self.entry.maker:
            return (writing.removal(self.entry.body),)
        for expr in self.context.needs(self.entry.maker).walk():
            for attribute in hcl.as_body(expr).attributes:
                if attribute.expr is self._origin:
                    return (writing.removal(expr if attribute.name == "value" else attribute),)
        raise Unwritable

    def _renamings(self, expr: Expr, new: str) -> Iterator[Edits]:
        """A name that a loop makes is changed where the loop takes it from, so that the others stay."""
        start, end, _ = narrowed(0, self.key, new)
        for needs in self._needs(self.name_field):
            for part in (each for each in needs.walk() if each.kind == "literal" and isinstance(each.value, str)):
                at = self.key.rfind(part.value)
                if part.value not in expr.text and 0 <= at <= start and end <= at + len(part.value):
                    text = new[at : len(new) - (len(self.key) - at - len(part.value))]
                    is_bare_key = not part.text.startswith('"')
                    yield (writing.replacement(part, writing.key(text) if is_bare_key else writing.scalar(text)),)
        yield from rewordings(expr, self.key, new)

    def _in_place(self, value: Any) -> Iterator[Repair]:
        spelt = grammar.spelt(value)
        if not spelt or not self.value_field:
            return
        expr, (text, as_string) = self.value_field.expr, spelt
        if self.entry.kind == "set_list":
            is_written_out = all(each.kind in ("tuple", "literal") for each in expr.walk())
            if isinstance(value, list) and not as_string and is_written_out:
                items = [grammar.escaped(as_text(item), "}") for item in value if item is not None]
                yield Repair("", (writing.replacement(expr, writing.HCL.inline(items)),))
            return
        is_text = all(isinstance(item, str) for item in (value if isinstance(value, list) else [value]))
        try:
            how, retyping = self._retyping("string" if as_string or (is_text and self.type == "string") else "")
        except Unwritable:
            return
        if text == self.value:
            yield from [Repair(how, retyping)] if retyping else []
            return
        escaping = text == grammar.escaped(self.value.replace("\\,", ",")) or text == grammar.escaped(self.value)
        for edits in self._new_texts(expr, text, escaping):
            yield Repair(_escape_title(text) if escaping else how, edits + retyping)

    def _new_texts(self, expr: Expr, text: str, escaping: bool) -> Iterator[Edits]:
        origin = [(writing.replacement(self._origin, writing.scalar(text)),)] if self._origin else []
        if self.context.scope.is_unset(expr):
            yield writing.wrapped(expr, "coalesce(", f", {writing.scalar(text)})")
        if self.entry.maker or not escaping:
            yield from origin
        yield from rewordings(expr, self.value, text)
        if not (escaping or self.entry.maker or expr.kind == "literal"):
            yield (writing.replacement(expr, writing.scalar(text)),)

    def _retyping(self, wanted: str) -> tuple[str, Edits]:
        if wanted == self.type or (not wanted and self.type == "auto"):
            return "", ()
        if self.context.additions.target.drops_type:
            raise Unwritable
        written = self.entry.body.attribute("type")
        if not wanted:
            assert self.type
            if not written:
                raise Unwritable
            return f'remove `type = "{self.type}"`', (writing.removal(written),)
        if written:
            return 'set `type = "string"`', (writing.replacement(written.expr, '"string"'),)
        return 'add `type = "string"`', writing.with_attribute(self.entry.body, "type", '"string"')

    def move_to_values(self, path: KeyPath, value: Any) -> Edits:
        given, text = self.entry.fields.get("value"), writing.HCL.inline(value)
        expr = self.value_field.expr if self.value_field and not self.entry.maker else None
        if expr and expr.kind != "literal" and not expr.text.startswith("<<"):
            if same(given, value):
                text = expr.text
            elif value == self.value:
                text = f"tostring({expr.text})"
            elif self.sensitive:
                raise Unwritable
        return self._deletion() + self.context.additions.as_values(path, text)

    def _needs(self, attribute: Attribute | None) -> list[Needs]:
        if self.entry.maker and not self.entry.iterator:
            return [self.context.needs(self.entry.maker)]
        exprs = [*([attribute.expr] if attribute else []), *([self.entry.maker] if self.entry.maker else [])]
        return [self.context.needs(expr, self.entry.iterator) for expr in exprs]

    @cached_property
    def _origin(self) -> Expr | None:
        """The literal, somewhere else, that the value is a copy of."""
        if self.value_field and self.value_field.expr.kind == "literal":
            return None
        equal = [pair for needs in self._needs(self.value_field) for pair in needs.literals.get(self.value, ())]
        # Of several that are equal, the one whose key is in this entry's name.
        return max(equal, key=lambda pair: len(pair[0]) if pair[0] in self.key else -1)[1] if equal else None


def _escape_title(text: str) -> str:
    return "escape the " + ("brace" if text.startswith("\\{") else "comma" if "\\," in text else "backslash")
