"""A guess never weakens a security setting. Only the user's own key, where they wrote it, may do that."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from playground.common.names import SAME_WORD, likeness, squashed
from playground.common.values import MISSING, KeyPath, leaves, merged, value_at
from playground.fixes.change import Change
from playground.render.defaults import default_values

GUARDS = r"tls|ssl|mtls|https|auth|authentication|authorization|rbac|networkpolic(?:y|ies)|encryption|securitycontext"
# Matched with the last one or two keys of a path, in lower case and without separators.
PROTECTS = re.compile(
    r".*\.(?:runasnonroot|readonlyrootfilesystem|readonly|usepassword|verify\w*|\w*verify|secure"
    rf"|(?:enable|use|require)?(?:{GUARDS})(?:enabled)?)"
    rf"|\w*(?:{GUARDS})\.(?:enabled?|create|required)"
)
EXPOSES = re.compile(
    r".*\.(?:privileged|allowprivilegeescalation|host(?:network|pid|ipc|process)|automountserviceaccounttoken"
    rf"|\w*insecure\w*|\w*skip(?:tls)?verify|\w*anonymous\w*|allowemptypassword|disable(?:{GUARDS}))"
    r"|\w*(?:anonymous|insecure|hostnetwork)\.enabled?"
)
PROFILES = ("seccompprofile.type", "apparmorprofile.type")


def keeps_secure_values(change: Change) -> bool:
    """Among the values, the chart's defaults included."""
    if change.before.input_errors or not change.after.has_chart:
        return True
    defaults = default_values(change.before.chart)
    old, new = (merged(defaults, each.release.values) for each in (change.before, change.after))
    for setting in [*change.added, *(pair.new for pair in change.mended)]:
        if _is_own_choice(change, setting.path, setting.written):
            continue
        was = value_at(old, setting.path)
        # A null takes away all the defaults under it.
        for path, value in leaves({"": was}) if setting.value is None else [(("",), was)]:
            whole = (*setting.path, *path[1:])
            if _strength(whole, value_at(new, whole)) < _strength(whole, value):
                return False
    return True


def keeps_secure_fields(change: Change) -> bool:
    """In the objects that are rendered both before and after."""
    if change.before.render.error or change.after.render.error:
        return True
    own = [*change.context.settings, *(lost.loser for lost in change.lost_settings)]
    now = [pair.new for pair in [*change.kept, *change.mended] if pair.old in own]
    if any(_is_own_choice(change, each.path, each.written) and _strength(each.path, each.value) < 0 for each in now):
        return True
    for document in set(change.before.render.documents) - set(change.after.render.documents):
        if (successors := change.successors(document)) and document.kind != "CustomResourceDefinition":
            was, become = _tally([document.data]), _tally(each.data for each in successors)
            is_exposed = any(strength < 0 for _, strength in become - was) and not _respells_switch(change)
            if is_exposed or any(strength > 0 for _, strength in was - become):
                return False
    return True


def _is_own_choice(change: Change, path: KeyPath, text: str) -> bool:
    """The user wrote this text under this very key, letter case and nesting apart."""
    written = [*change.before.release.settings, *(lost.loser for lost in change.lost_settings)]
    name = "".join(_plain(path))
    return any(each.written.lower() == text.lower() != "" and "".join(_plain(each.path)) == name for each in written)


def _respells_switch(change: Change) -> bool:
    """`enable` for `enabled` is no guess: what the section brings along is what the user asked for."""
    moved = [pair for pair in change.mended if pair.is_moved]
    if len(moved) != 1 or change.added or change.dropped or change.is_patch:
        return False
    return moved[0].new.path[-1] == "enabled" and likeness(moved[0].old_name or "", "enabled") >= SAME_WORD


def _tally(trees: Iterable[Any]) -> Counter[tuple[str, int]]:
    found = ((path, _strength(path, value)) for tree in trees for path, value in leaves(tree))
    return Counter(("".join(_plain(path)[-1:]), strength) for path, strength in found if strength)


def _strength(path: KeyPath, value: Any) -> int:
    """1 for a value that protects, -1 for one that exposes, and 0 for any other."""
    if value is MISSING or value is None or not path:
        return 0
    name = ".".join(["", *_plain(path)][-2:])
    if isinstance(value, str) and value.lower() in ("true", "false"):
        value = value.lower() == "true"
    if isinstance(value, bool):
        sign = -1 if EXPOSES.fullmatch(name) else 1 if PROTECTS.fullmatch(name) else 0
        return sign if value else -sign
    if name.endswith(".runasuser"):
        return -1 if value in (0, "0") else 0
    if name in PROFILES:
        return -1 if value == "Unconfined" else 1
    return {"capabilities.drop": 1, "capabilities.add": -1}.get(name, 0) if isinstance(value, str) else 0


def _plain(path: KeyPath) -> list[str]:
    return [squashed(step) for step in path if isinstance(step, str)]
