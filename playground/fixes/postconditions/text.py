"""Whatever the user wrote that is not a value survives as text, and nothing of ours or of theirs is copied in."""

import re
from collections import Counter
from collections.abc import Iterator

from playground.common.masking import secret_pattern
from playground.fixes.change import Change
from playground.fixes.edits import edits_between
from playground.inputs.editing import preserved
from playground.render.printing import shows
from playground.report import CHART_PREFIX

TEMPLATE_ACTION = re.compile(r"\{\{.{0,300}?\}\}|\{%.{0,300}?%\}|%\{.{0,300}?\}")
SENSITIVE_MARK = re.compile(r"\b(?:set_sensitive|set_wo|sensitive)\b")
COMMON_TEXTS = ("", "1", "true", "[]", "{}")  # stand-ins that a fix may well write for reasons of its own


def keeps_comments(change: Change) -> bool:
    return not any(preserved.lost_comments(old, new, change.before.release.is_hcl) for old, new in _inputs(change))


def keeps_references(change: Change) -> bool:
    """Variables, expressions and anchors. In input that cannot be read, one may be the fault, and be exchanged."""
    is_hcl = change.before.release.is_hcl
    for old, new in _inputs(change):
        lost = preserved.lost_references(old, new, is_hcl)
        if change.fault.problem:
            if Counter(TEMPLATE_ACTION.findall(old)) - Counter(TEMPLATE_ACTION.findall(new)) and not is_hcl:
                return False
            del lost[preserved.CALL]
            if is_hcl and lost.total() <= preserved.lost_references(new, old, is_hcl).total():
                continue
        if lost:
            return False
    return True


def writes_no_stand_in(change: Change) -> bool:
    if any(pair.old.stand_in and not pair.new.stand_in for pair in [*change.kept, *change.mended]):
        return False
    assumptions = (*change.before.release.assumptions, *change.after.release.assumptions)
    ours = {each.value for each in assumptions if each.stand_in and each.value not in COMMON_TEXTS}
    return not any(
        new.text.count(text) > old.text.count(text) and shows(new.text, text)
        for old, new in change.files
        for text in ours
    )


def keeps_secrets(change: Change) -> bool:
    """What is marked as sensitive stays so, and its text is in no edit."""
    if any(pair.old.sensitive and not pair.new.sensitive for pair in [*change.kept, *change.mended]):
        return False
    if any(set(SENSITIVE_MARK.findall(old)) - set(SENSITIVE_MARK.findall(new)) for old, new in _inputs(change)):
        return False
    pattern = secret_pattern(change.before.release.secrets | change.after.release.secrets)
    return not (pattern and any(pattern.search(edit.text) for pair in change.files for edit in edits_between(*pair)))


def _inputs(change: Change) -> Iterator[tuple[str, str]]:
    return ((old.text, new.text) for old, new in change.files if not new.name.startswith(CHART_PREFIX))
