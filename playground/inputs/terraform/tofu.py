"""Asks OpenTofu's console, in the sandbox."""

import base64
import json
import re
from dataclasses import dataclass
from typing import Any

from playground.common.caches import Cache
from playground.common.errors import Unavailable
from playground.common.limits import MIB
from playground.inputs.terraform.hcl import number
from playground.tools import programs, sandbox

MAIN = "main.tf"
DIAGNOSTIC = re.compile(r"^Error: (.*)\n\n(?:  on (\S+) line (\d+).*\n(?:[ \d].*\n)*\n)?((?:.+\n)*)", re.MULTILINE)
_runs: Cache[sandbox.Finished] = Cache(32 * MIB, weigh=lambda run: 1000 + len(run.stdout) + len(run.stderr))


@dataclass(frozen=True)
class Diagnostic:
    title: str
    line: int  # of the main file; 0 if it names none
    detail: str

    def __str__(self) -> str:
        return f"{self.title}: {self.detail}".removesuffix(": ")


def ask(files: dict[str, str], expression: str) -> tuple[Any, list[Diagnostic]]:
    """The expression's value, or else the errors."""
    line = f"base64encode(nonsensitive(sensitive(jsonencode({expression}))))\n".encode()
    arguments = ["console", "-no-color", "-state=/tmp/state"]
    content = {name: text.encode(errors="replace") for name, text in files.items()}
    run = _runs.get((*content.items(), line), lambda: sandbox.run(programs.TOFU, arguments, content, line))
    errors = [
        Diagnostic(match[1], int(match[3]) if match[2] == MAIN else 0, " ".join(match[4].split()))
        for match in DIAGNOSTIC.finditer(run.stderr + "\n")
    ]
    if errors:
        return None, errors
    if not (answer := re.search(r'^"([\w+/=]*)"$', run.stdout, re.MULTILINE)):
        if run.status:
            raise Unavailable("OpenTofu failed without naming a cause.")
        return None, [Diagnostic("Unknown value", 0, "It is known only when the configuration is applied.")]
    return json.loads(base64.b64decode(answer[1]), parse_float=number), []
