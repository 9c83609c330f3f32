"""Hides secrets in a report. Asterisks keep a secret's length, so that columns stay right."""

import base64
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import fields, is_dataclass, replace
from typing import Any

from playground.report import Edit, Fix, Place, Report

SHORTEST_SECRET = 4  # anything shorter stands all over a report by chance
NO_SECRETS = ("true", "false", "null")
# The other texts name things, and the page and `--fix` go by them.
PROSE = {
    "message",
    "explanation",
    "advice",
    "tool_message",
    "title",
    "patch",
    "uncovers",
    "snippet",
    "text",
    "compared",
}


def masked(report: Report, secrets: Iterable[str]) -> Report:
    pattern = secret_pattern(secrets)
    if not pattern:
        return report
    result: Report = _masked(report, lambda text: pattern.sub(lambda match: "*" * len(match[0]), text))
    return result


def secret_pattern(secrets: Iterable[str]) -> re.Pattern[str] | None:
    """Finds each secret, its lines and the parts between its commas: as they are, escaped, or in base64."""
    forms = {form for secret in secrets for form in _forms(secret)}
    forms = {form for form in forms if len(form) >= SHORTEST_SECRET and form.lower() not in NO_SECRETS}
    choices = "|".join(map(_with_escapes, sorted(forms, key=lambda form: (-len(form), form))))
    return re.compile(rf"(?:(?<![A-Za-z0-9])|(?<=\\[nt]))(?:{choices})(?![A-Za-z0-9])") if forms else None


def _forms(secret: str) -> list[str]:
    parts = [part.strip() for text in (secret, secret.replace("\\", "")) for part in re.split(r"[\n,]", text)]
    whole = [] if "\n" in secret else [secret, json.dumps(secret)[1:-1]]
    encoded = base64.b64encode(secret.encode(errors="replace")).decode()
    return [*whole, *parts, *([encoded] if len(secret) >= SHORTEST_SECRET else [])]


def _with_escapes(form: str) -> str:
    return "".join(each if each.isalnum() else rf"\\{{0,4}}{re.escape(each)}" for each in form)


def _masked(node: Any, hide: Callable[[str], str]) -> Any:
    if isinstance(node, str):
        return hide(node)
    if isinstance(node, tuple):
        return tuple(_masked(item, hide) for item in node)
    is_charts_text = isinstance(node, Place) and node.role in ("template", "default")
    if not is_dataclass(node) or isinstance(node, Edit | type) or is_charts_text:
        return node
    changed = {}
    for field in fields(node):
        value = getattr(node, field.name)
        is_name = isinstance(value[0] if isinstance(value, tuple) and value else value, str) and field.name not in PROSE
        is_charts_patch = isinstance(node, Fix) and node.target == "chart" and field.name == "patch"
        if not is_name and not is_charts_patch and (hidden := _masked(value, hide)) != value:
            changed[field.name] = hidden
    return replace(node, **changed) if changed else node
