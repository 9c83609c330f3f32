"""Every text of a request. None is listed by name, so that a new field cannot be published unmasked."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from playground.report import CHART_PREFIX
from playground.request import CheckRequest
from playground.sharing.references import is_temporary

TextPath = tuple[str | int, ...]
REFERENCES = (("chart",), ("upgrade_from",))


@dataclass(frozen=True)
class Text:
    content: str
    path: TextPath  # in the request's JSON, with `stand_ins` as a list of pairs; empty for a file of the chart itself
    file: str = ""  # the name of the file that it is the content of

    @property
    def is_in_chart(self) -> bool:
        return self.path[:1] == ("chart_files",)

    @property
    def is_remote(self) -> bool:
        return self.path[:1] == ("remote_bases",)

    @property
    def is_template(self) -> bool:
        return self.file.startswith(CHART_PREFIX) and "templates/" in self.file

    @property
    def holds_values(self) -> bool:
        """Unlike a name, an option or a template, in which a password's common word is there by chance."""
        return not self.is_template if self.file else self.path[0] == "stand_ins" and self.path[-1] == 1


def texts_of(request: CheckRequest) -> list[Text]:
    found: list[Text] = []

    def note(text: Text) -> str:
        found.append(text)
        return text.content

    rewritten(request, note)
    return found


def rewritten(request: CheckRequest, rewrite: Callable[[Text], str]) -> CheckRequest:
    def visit(node: Any, path: TextPath, file: str = "") -> Any:
        if isinstance(node, str):
            return node if path in REFERENCES and is_temporary(node) else rewrite(Text(node, path, file))
        if isinstance(node, dict):
            name = node.get("name", "")
            return {key: visit(each, (*path, key), name if key == "text" else "") for key, each in node.items()}
        return list(items(node, path)) if isinstance(node, list | tuple) else node

    def items(node: Any, path: TextPath) -> Iterator[Any]:
        return (visit(each, (*path, index)) for index, each in enumerate(node))

    given = msgspec.to_builtins(replace(request, deployer=None, pod_security=None))  # each is one of a few fixed names
    fields = visit(given | {"stand_ins": list(request.stand_ins.items())}, ())
    fields |= {
        "stand_ins": dict(fields["stand_ins"]),
        "deployer": request.deployer,
        "pod_security": request.pod_security,
    }
    return msgspec.convert(fields, CheckRequest)
