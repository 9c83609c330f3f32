"""Which major version of the Helm provider is meant, and whether the configuration is written for it."""

import re
from collections.abc import Iterator
from itertools import chain

from playground.inputs.deployer_choice import numbers
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Edits, margin_at, shifted, swapped
from playground.inputs.release import Problem, Repair
from playground.inputs.terraform import hcl
from playground.inputs.terraform.arguments import not_a_list, unknown_arguments
from playground.inputs.terraform.hcl import Attribute, Body, Expr, Span
from playground.inputs.terraform.targets import ADDON_MODULE, RELEASE_MODULE, SETS, Target
from playground.inputs.terraform.writing import removal, replacement

NOT_EXPECTED = {
    3: 'Unsupported block type: Blocks of type "{0}" are not expected here. '
    'Did you mean to define argument "{0}"? If so, use the equals sign to assign it a value.',
    2: 'Unsupported argument: An argument named "{0}" is not expected here. '
    'Did you mean to define a block of type "{0}"?',
}


def choose_provider(draft: Draft, bodies: list[Body], targets: list[Target]) -> int:
    if not draft.deployer_version:
        draft.deployer = None  # a report that names no version leaves the choice to its code
    for constraint in _constraints(bodies):
        exact = re.fullmatch(r"\s*(?:=|~>(?=.*\..*\.))?\s*v?([23][\d.]*)\s*", constraint)
        major = re.search(r"(?:~>|^=?)\s*v?([23])|>=?\s*(3)", constraint)
        if major or re.search(r"<\s*3|<=\s*2", constraint):
            draft.deployer = "terraform3" if major and "3" in major.groups() else "terraform2"
            draft.deployer_version = exact[1] if exact else ""
    if draft.deployer not in ("terraform2", "terraform3"):
        draft.deployer, draft.deployer_version = "terraform2" if _written_for_2(bodies, targets) else "terraform3", ""
    asked = draft.request.deployer
    return int((asked if asked in ("terraform2", "terraform3") else draft.deployer or "")[-1])


def _constraints(bodies: list[Body]) -> Iterator[str]:
    blocks = [block for body in bodies for block in body.blocks]
    for required in (inner for block in blocks if block.type == "terraform" for inner in block.blocks):
        if required.type == "required_providers" and (helm := required.get("helm")):
            yield helm.value if isinstance(helm.value, str) else hcl.as_body(helm).literal("version")
    yield from (block.literal("version") for block in _provider_blocks(bodies))  # the lock file has one too


def _provider_blocks(bodies: list[Body]) -> list[Body]:
    providers = (block for body in bodies for block in body.blocks if block.type == "provider" and block.labels)
    return [block for block in providers if block.labels[0].rpartition("/")[2] == "helm"]


def _written_for_2(bodies: list[Body], targets: list[Target]) -> bool:
    """All releases have one provider, so the first that shows which speaks for the rest."""
    for target in targets:
        if target.module in (RELEASE_MODULE, ADDON_MODULE):
            return _module_needs(target) == 2
        if any(map(target.blocks, SETS)) or (not target.module and any(map(target.get, SETS))):
            return any(map(target.blocks, SETS))
    return any(block.blocks for block in _provider_blocks(bodies))


def _module_needs(target: Target) -> int | None:
    """The provider that the wrapper's own code is written for, where that is known."""
    version = target.body.literal("version")
    if target.module == ADDON_MODULE:
        return 2 if version and numbers(version) <= (1, 1, 1) and version[0].isdigit() else None
    if target.module == RELEASE_MODULE and version[:1].isdigit():
        return 3 if numbers(version) >= (2, 9) else 2
    return None


def provider_problems(bodies: list[Body], targets: list[Target], provider: int) -> Iterator[Problem]:
    """Of every release, since Terraform refuses the configuration as a whole."""
    for target in targets:
        if target.module:
            yield from _module_problems(target, provider)
        for kind in SETS:
            yield from _set_problems(target, kind, 3 if target.module else provider)
        yield from _repeats(target)
        if not target.module:
            yield from unknown_arguments(target.body)
    for owner in [*_provider_blocks(bodies), *(target.body for target in targets if not target.module)]:
        yield from _nested_problems(owner, provider)


def _mismatch(name: str, spans: list[Span], provider: int, edits: Edits) -> Problem:
    wanted, written = ("an argument", "a block") if provider == 3 else ("a block", "an argument")
    return Problem(
        "provider-syntax",
        f"`{name}` is written as {written}, but version {provider} of the Helm provider takes {wanted}.",
        tuple(span.place for span in spans[:4]),
        explanation="Version 3 turned the provider's blocks into arguments: `set { }` became `set = [{ }]`.",
        tool_message=NOT_EXPECTED[provider].format(name),
        modelled=True,
        repairs=(Repair(f"Write it as {wanted}", edits),),
    )


def _nested_problems(owner: Body, provider: int) -> Iterator[Problem]:
    for name in ("kubernetes", "experiments", "postrender"):
        for block in (block for block in owner.blocks if block.type == name and provider == 3):
            nested = [block, *(inner for inner in block.blocks if inner.type == "exec")]
            ends = [each.start + len(each.type) for each in nested]
            yield _mismatch(name, [block], provider, tuple(owner.file.edit(end, end, " =") for end in ends))
        if provider == 2 and (attribute := owner.attribute(name)):
            both = [attribute, *(each for each in hcl.as_body(attribute.expr).attributes if each.name == "exec")]
            edits = tuple(owner.file.edit(each.start, each.expr.start, f"{each.name} ") for each in both)
            yield _mismatch(name, [attribute], provider, edits)


def _set_problems(target: Target, kind: str, provider: int) -> Iterator[Problem]:
    blocks, attributes = target.blocks(kind), [each for each in target.body.attributes if each.name == kind]
    if provider == 2 and attributes:
        edits = tuple(replacement(each, _indented(each, "\n\n".join(_as_blocks(each)))) for each in attributes)
        yield _mismatch(kind, list(attributes), provider, edits)
    elif provider == 3 and blocks:
        yield _mismatch(kind, list(blocks), provider, _as_one_list(kind, [*blocks, *attributes]))
    elif attributes[1:]:
        yield _redefined(attributes, Repair("Join the lists", _as_one_list(kind, list(attributes))))
    elif attributes and attributes[0].expr.kind == "object" and not target.module:
        yield not_a_list(attributes[0])


def _repeats(target: Target) -> Iterator[Problem]:
    by_name: dict[str, list[Attribute]] = {}
    for attribute in target.body.attributes:
        by_name.setdefault(attribute.name, []).append(attribute)
    for name, same in by_name.items():
        if name == "values" and same[1:]:
            yield _redefined(same, Repair("Join the lists", _as_one_list(name, list(same))))
        elif name not in SETS and same[1:]:
            yield _redefined(same, Repair("Keep the last one", tuple(map(removal, same[:-1]))))


def _redefined(attributes: list[Attribute], repair: Repair) -> Problem:
    first, name = attributes[0].place, attributes[0].name
    words = f'The argument "{name}" was already set at {first.file}:{first.line}. Each argument may be set only once.'
    return Problem(
        "hcl-syntax",
        f"`{name}` is given more than once.",
        (*(attribute.place for attribute in attributes[1:4]), first),
        explanation="A block can be repeated, but an argument cannot.",
        tool_message=f"Attribute redefined: {words}",
        modelled=True,
        repairs=(repair,),
    )


def _module_problems(target: Target, provider: int) -> Iterator[Problem]:
    needed, version = _module_needs(target), target.body.get("version")
    if version and needed and needed != provider:
        fitting = {2: "2.8.2", 3: "2.9.1"}[provider]
        repair = Repair(f"Use version {fitting} of the module", (replacement(version, f'"{fitting}"'),))
        yield Problem(
            "provider-syntax",
            f"This version of {target.module} is written for version {needed} of the Helm provider, not {provider}.",
            (version.place,),
            tool_message=NOT_EXPECTED[provider].format("set"),
            modelled=True,
            repairs=(repair,) if target.module == RELEASE_MODULE else (),
        )
    secrets = target.get("set_sensitive")
    if target.module == RELEASE_MODULE and target.body.literal("version") == "2.9.1" and secrets and secrets.items:
        message = (
            f"Version 2.9.1 of {RELEASE_MODULE} fails on any `set_sensitive`. Use `set` with a sensitive variable."
        )
        yield Problem("provider-syntax", message, (secrets.place,), tool_message="Unsupported attribute", modelled=True)


def _own_text(span: Span, start: int | None = None) -> str:
    """As if its first line had no margin."""
    text = span.file.text
    return shifted(text[span.start if start is None else start : span.end], -len(margin_at(text, span.start)))


def _indented(span: Span, text: str) -> str:
    return shifted(text, len(margin_at(span.file.text, span.start)))


def _as_one_list(name: str, members: list[Body | Attribute]) -> Edits:
    lists: list[list[str] | str] = []
    first, *rest = sorted(members, key=lambda member: member.start)
    for member in (first, *rest):
        part = _as_list(member)
        if isinstance(part, list) and lists and isinstance(lists[-1], list):
            lists[-1] += part
        else:
            lists.append(part)
    texts = [each if isinstance(each, str) else _lines("[", each, "]") for each in lists]
    whole = texts[0] if len(texts) == 1 else _lines("concat(", texts, ")")
    return replacement(first, _indented(first, f"{name} = {whole}")), *map(removal, rest)


def _lines(opening: str, items: list[str], closing: str) -> str:
    lines = "".join(f"\n{item}{chr(10) * item.startswith('<<')}," for item in items)
    return f"{opening}{shifted(lines, 2)}\n{closing}"


def _as_list(member: Body | Attribute) -> list[str] | str:
    """Its items, or an expression for them."""
    if isinstance(member, Attribute):
        return list(map(_own_text, member.expr.items)) if member.expr.kind == "tuple" else _own_text(member.expr)
    for_each = member.get("for_each")
    if member.type != "dynamic" or not for_each or not member.blocks:
        return [_own_text(member, member.file.text.index("{", member.start))]
    content = member.blocks[0]
    iterator = (given.text if (given := member.get("iterator")) else "") or member.labels[0]
    uses = [
        (each.start - content.start, each.start - content.start + len(iterator) + 1, f"{iterator}_")
        for each in chain.from_iterable(attribute.expr.walk() for attribute in content.attributes)
        if each.kind == "reference" and each.names[0] == iterator
    ]
    text = shifted(swapped(content.text, *uses), -len(margin_at(content.file.text, content.start)))
    return f"[for {iterator}_key, {iterator}_value in {_own_text(for_each)} : {text[text.index('{') :]}]"


def _as_blocks(attribute: Attribute) -> Iterator[str]:
    name, expr = attribute.name, attribute.expr
    items = [expr] if hcl.as_body(expr).get("value") else expr.items if expr.kind == "tuple" else []
    if items and all(item.kind == "object" for item in items):
        yield from (f"{name} {_block_content(item)}" for item in items)
        return
    fields = [f"name  = {name}.value.name", f"value = {name}.value.value"]
    fields += [f"type  = try({name}.value.type, null)"] if name != "set_list" else []
    content = "content {" + shifted("".join(f"\n{each}" for each in fields), 2) + "\n}"
    yield f'dynamic "{name}" {{' + shifted(f"\nfor_each = {_own_text(expr)}\n{content}", 2) + "\n}"


def _block_content(item: Expr) -> str:
    attributes = hcl.as_body(item).attributes
    if not re.search(r',\s*(?:\n|\}|\w+ *=)|"\w+" *[=:]|\w *: ', item.text) and "\n" in item.text:
        return _own_text(item)
    return "{" + "".join(f"\n  {each.name:5} = {each.expr.text}" for each in attributes) + "\n}"
