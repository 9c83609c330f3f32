"""Calls of local modules whose own files were pasted too."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass

from playground.inputs.named_files import likeness
from playground.inputs.terraform.hcl import Body, Expr, Span

META_ARGUMENTS = ("source", "version", "count", "for_each", "providers", "depends_on")


@dataclass(frozen=True, eq=False)
class Call:
    block: Body
    bodies: list[Body]  # the module's files; the call is in one of them where all was pasted as one text

    @property
    def arguments(self) -> dict[str, Expr]:
        return {each.name: each.expr for each in self.block.attributes if each.name not in META_ARGUMENTS}

    def is_in_module(self, span: Span) -> bool:
        in_call = span.file is self.block.file and self.block.start <= span.start < self.block.end
        return not in_call and any(body.file is span.file for body in self.bodies)


def find_calls(bodies: list[Body]) -> Iterator[Call]:
    for caller in bodies:
        for block in caller.blocks:
            if block.type == "module" and block.labels and block.literal("source").startswith(("./", "../")):
                call = Call(block, _in_named_folder(block, bodies) or _beside(block, bodies))
                yield from [call] if call.bodies else []


def _in_named_folder(call: Body, bodies: list[Body]) -> list[Body]:
    """The files of the pasted folder whose name ends most like the source."""
    own = _folder(call)
    wanted = posixpath.join(own, call.literal("source"))
    others = [folder for folder in map(_folder, bodies) if folder != own and likeness(folder, wanted)]
    best = max(others, key=lambda folder: likeness(folder, wanted), default=None)
    return [body for body in bodies if _folder(body) == best]


def _beside(call: Body, bodies: list[Body]) -> list[Body]:
    """A paste seldom keeps its folders. The module is then known by declaring or using each of the arguments."""
    files = [
        body
        for body in bodies
        if _folder(body) == _folder(call)
        if body.file is not call.file or any(block.labels[:1] == ("helm_release",) for block in body.blocks)
    ]
    blocks = [block for body in files for block in body.blocks if block.type != "module"]
    known = {name for block in blocks for name in variables_in(block)}
    arguments = Call(call, files).arguments
    return files if arguments and arguments.keys() <= known else []


def variables_in(block: Body) -> Iterator[str]:
    yield from block.labels[:1] if block.type == "variable" else ()
    for expr in (inner for attribute in block.attributes for inner in attribute.expr.walk()):
        yield from expr.names[1:2] if expr.kind == "reference" and expr.names[0] == "var" else ()
    for inner in block.blocks:
        yield from variables_in(inner)


def _folder(span: Span) -> str:
    return posixpath.normpath(posixpath.dirname(span.file.file.name.replace("\\", "/")))
