import re

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

register = template.Library()
TONES = {
    "new": "info",
    "needs-information": "warning",
    "confirmed": "error",
    "resolved": "clean",
    "affected": "error",
    "unaffected": "clean",
    "ignored": "warning",
}


@register.filter
def with_code(message: str) -> SafeString:
    """A finding's message, whose only markup is `code`."""
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(message)))


@register.filter
def tone(state: str) -> str:
    return TONES.get(state, "neutral")


@register.filter
def patch_lines(patch: str) -> list[tuple[str, str]]:
    """Each line of its hunks, with its kind."""
    lines = patch[patch.find("\n+++ ") + 1 :].splitlines()
    kinds = {"+": "added", "-": "removed", "@": "muted"}
    return [("muted", lines[0].removeprefix("+++ b/")), *((kinds.get(line[:1], ""), line) for line in lines[1:])]
