"""An Argo CD Application's `parameters`, which reach Helm as `--set` flags."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from playground.common.helm_values import set_name
from playground.common.values import KeyPath, Tree
from playground.inputs.editing.excerpt import Edits
from playground.inputs.editing.tree_editor import TreeText
from playground.inputs.release import Repair, Reshaped
from playground.inputs.set import grammar
from playground.inputs.set.grammar import Assignment, SetError
from playground.inputs.set.source import SetSource
from playground.inputs.source import attempt
from playground.inputs.templating.variables import Origin
from playground.inputs.values.tree_source import Document
from playground.report import Place

VARIABLE = re.compile(r"\$(?:\{([^}]*)\}|([*#$@!?\d-]|[A-Za-z_]\w*))", re.ASCII)
BUILD_VARIABLE = re.compile(r"ARGOCD_\w+|KUBE_(?:API_)?VERSIONS?")
RULE = "Argo CD applies the value files, then the inline values, then `parameters`, then those with `forceString`."


class Parameter(SetSource):
    def __init__(self, application: Document, path: KeyPath, value: str, as_string: bool) -> None:
        super().__init__(
            "parameters", f"{application.string(*path, 'name')}={value}", "string" if as_string else "auto"
        )
        self.application, self.path, self.rule = application, path, RULE
        self.position = application.written.nearest(path)[2].start
        self.guessed = False

    def apply(self, values: Tree, owners: Tree, layer: int) -> tuple[Tree, Tree]:
        result = super().apply(values, owners, layer)
        written = self.application.string(*self.path, "value")
        names = (match[1] or match[2] or "" for match in VARIABLE.finditer(written))
        if any(name != "$" and not BUILD_VARIABLE.fullmatch(name) for name in names):
            self.reshaped = [
                Reshaped(each.path, written, "expansion", self.places(each)) for each in self.assignments[:1]
            ]
        return result

    def places(self, assignment: Assignment) -> tuple[Place, ...]:
        return *Origin(self.application, (*self.path, "value")).places, self.application.place(*self.path, "name")

    def is_unknown(self, assignment: Assignment) -> bool:
        return self.guessed or self.application.is_unknown(*self.path)

    def refusal(self, error: SetError) -> str:
        return f"failed parsing --set{'-string' * (self.typing == 'string')} data: {error}"

    def write_value(self, assignment: Assignment, value: Any) -> Iterator[Repair]:
        if not (fields := parameter_fields(assignment.path, value)):
            return
        is_forced = self.typing == "string"
        force = "forceString" in fields or (is_forced and isinstance(value, str))

        def change(tree: TreeText) -> TreeText:
            if fields["value"] != self.application.get(*self.path, "value"):
                tree = tree.put((*self.path, "value"), fields["value"])
            if force != is_forced:
                tree = (
                    tree.put((*self.path, "forceString"), True) if force else tree.remove((*self.path, "forceString"))
                )
            return tree

        title = "" if force == is_forced else "add `forceString: true`" if force else "remove `forceString`"
        yield from attempt(title, lambda: self.application.edit(change))

    def write_names(self, renames: Sequence[tuple[Assignment, KeyPath]]) -> Edits:
        if not renames:
            return ()
        return self.application.edit(lambda tree: tree.put((*self.path, "name"), set_name(renames[0][1])))

    def delete(self, assignments: Sequence[Assignment]) -> Edits:
        return self.application.edit(lambda tree: tree.remove(self.path), floor=len(self.path) - 2)


def as_flag_value(written: str, variables: dict[str, str]) -> str:
    """Argo CD expands variables, then escapes the commas of anything that is not a list."""
    text = VARIABLE.sub(lambda match: "$" if match[2] == "$" else variables.get(match[1] or match[2], ""), written)
    return text if text.startswith("{") and text.endswith("}") else re.sub(r"(?<!\\),", r"\\,", text)


def parameter_fields(path: KeyPath, value: Any) -> dict[str, Any] | None:
    if not (spelt := grammar.spelt(value)):
        return None
    text = spelt[0] if isinstance(value, list) else re.sub(r"(?<!\\)\\,", ",", spelt[0])
    return {"name": set_name(path), "value": text.replace("$", "$$")} | ({"forceString": True} if spelt[1] else {})
