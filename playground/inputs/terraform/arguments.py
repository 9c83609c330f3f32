"""Arguments that pass values, under a name or in a shape that the provider does not have."""

from collections.abc import Iterator

from playground.common.names import nearest_names
from playground.inputs.editing.excerpt import Edits
from playground.inputs.release import Problem, Repair
from playground.inputs.terraform import hcl, writing
from playground.inputs.terraform.hcl import Attribute, Body
from playground.inputs.terraform.targets import SETS, kind_of

KNOWN = ("values", *SETS, "set_wo_revision", "reuse_values", "reset_values", "validate")
FIELDS = ("name", "value", "type")


def unknown_arguments(release: Body) -> Iterator[Problem]:
    """Only near misses, since later providers will have arguments that we do not know."""
    if release.labels[:1] == ("helm_release",):
        for block in release.blocks:
            if kind_of(block) == "set_string" and block.type != "dynamic":
                edits = block.file.edit(block.start, block.start + len(block.type), "set")
                repair = Repair('Use `set` with `type = "string"`', (edits, *_string_type(block)))
                yield _unsupported(block, block.type, repair)
            elif block.type == "values":
                opening = block.file.edit(block.start, block.file.text.index("{", block.start), "values = [yamlencode(")
                closing = block.file.edit(block.end, block.end, ")]")
                yield _unsupported(block, block.type, Repair("Pass it through `yamlencode`", (opening, closing)))
        members: list[Attribute | Body] = [*release.attributes, *release.blocks]
        for member in members:
            if _name(member) not in (*KNOWN, "set_string"):
                yield from _misspelt(member, nearest_names(_name(member), KNOWN[:5], 0.8)[:1])
    for entry in _entries(release):
        lacking = [name for name in FIELDS if not entry.get(name)]
        for attribute in (each for each in entry.attributes if each.name not in FIELDS):
            # In an object, unlike a block, Terraform drops an attribute that it has no use for.
            if entry.type != hcl.OBJECT or lacking[:1] in (["name"], ["value"]):
                yield from _misspelt(attribute, nearest_names(attribute.name, lacking)[:1] or lacking)


def not_a_list(attribute: Attribute) -> Problem:
    expr = attribute.expr
    if hcl.as_body(expr).get("value"):
        edits = writing.wrapped(expr, "[", "]")
    else:
        edits = writing.wrapped(expr, "[for name, value in ", " : { name = name, value = value }]")
    return Problem(
        "provider-syntax",
        f"`{attribute.name}` must be a list of objects, each with a `name` and a `value`.",
        (attribute.place,),
        tool_message=f'Inappropriate value for attribute "{attribute.name}": list of object required.',
        modelled=True,
        repairs=(Repair("Make it a list", edits),),
    )


def _entries(release: Body) -> Iterator[Body]:
    for block in release.blocks:
        if kind_of(block) in SETS:
            yield from block.blocks[:1] if block.type == "dynamic" else [block]
    for attribute in release.attributes:
        if attribute.name in SETS and attribute.expr.kind == "tuple":
            yield from (hcl.as_body(item) for item in attribute.expr.items if item.kind == "object")


def _name(member: Attribute | Body) -> str:
    return member.name if isinstance(member, Attribute) else member.type


def _string_type(block: Body) -> Edits:
    return writing.with_attribute(block, "type", '"string"') if "\n" in block.text else ()


def _misspelt(member: Attribute | Body, meant: list[str]) -> Iterator[Problem]:
    name = _name(member)
    for right in meant[:1]:
        start = member.start + member.text.find(name)
        yield _unsupported(
            member, name, Repair(f"Write `{right}`", (member.file.edit(start, start + len(name), right),))
        )


def _unsupported(member: Attribute | Body, name: str, repair: Repair) -> Problem:
    words = f'Unsupported argument: An argument named "{name}" is not expected here.'
    if isinstance(member, Body):
        words = f'Unsupported block type: Blocks of type "{name}" are not expected here.'
    message = f"The Helm provider has no {'block' if isinstance(member, Body) else 'argument'} `{name}` here."
    return Problem("provider-syntax", message, (member.place,), tool_message=words, modelled=True, repairs=(repair,))
