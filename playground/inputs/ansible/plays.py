"""Walks plays, blocks and tasks, and keeps the variables that each task sees."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from playground.inputs import listings
from playground.inputs.ansible.expressions import Scope
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.templating.documents import NO_PLACEHOLDER
from playground.inputs.templating.variables import Origin, Variables
from playground.inputs.values import values_file

SECTIONS = ("pre_tasks", "tasks", "post_tasks", "handlers", "block", "rescue", "always")
COLLECTION = re.compile(r"^(?:kubernetes\.core|community\.kubernetes|ansible\.builtin)\.")


@dataclass(frozen=True)
class Task:
    origin: Origin
    scope: Scope

    def module(self, *names: str) -> Origin | None:
        """Its arguments, if it calls one of these."""
        return next((each for key, each in self.origin.members.items() if COLLECTION.sub("", key) in names), None)


def role_folder(file: str) -> str:
    """From a file of a role's tasks. Empty for any other file."""
    match = re.search(r"(?:^|/)tasks/((?:[^/]+/)*[^/]+)$", file)
    return "../" * len(match[1].split("/")) if match else ""


def tasks_in(scope: Scope, root: Origin) -> Iterator[Task]:
    """A role's tasks see its defaults and its vars."""
    if role := role_folder(scope.draft.named_in):
        for path in ("defaults/main.yml", "defaults/main.yaml", "vars/main.yml", "vars/main.yaml"):
            scope = _with_file(scope, listings.if_there(scope.draft, role + path))
    return _walk(scope, root.items)


def _walk(scope: Scope, entries: list[Origin]) -> Iterator[Task]:
    for entry in entries:
        own = scope.with_variables(Variables.written_at(entry.below("vars")))
        for file in entry.below("vars_files").items:
            path = own.filled(file).known
            own = _with_file(own, listings.exact(own.draft, path, file.place, is_optional=True)) if path else own
        if children := [child for section in SECTIONS for child in entry.below(section).items]:
            yield from _walk(own, children)
            continue
        task = Task(entry, own)
        if facts := task.module("set_fact"):
            scope = scope.with_variables(Variables.written_at(facts))
        yield from _rounds(task)


def _rounds(task: Task) -> Iterator[Task]:
    """A loop over a list that is not written here runs once, with stand-ins."""
    members = task.origin.members
    loop = next((members[name] for name in members if name == "loop" or name.startswith("with_")), None)
    if not loop or not task.module("helm", "helm_template", "helm_repository"):
        yield task
        return
    items = task.scope.followed(loop).items if loop.path[-1] in ("loop", "with_items", "with_list") else []
    name = task.origin.below("loop_control", "loop_var").text or "item"
    for item in items:
        inner = Variables.written_at(item)
        origins = {(name,): item} | {(name, *path): origin for path, origin in inner.origins.items()}
        yield Task(task.origin, task.scope.with_variables(Variables({name: item.value}, origins)))
    if not items:
        message = "The loop's items are not known, so its task was checked once, with stand-ins."
        task.scope.draft.leave_out("read", message, loop.place)
        yield task


def _with_file(scope: Scope, file: Excerpt | None) -> Scope:
    if not file or file.text.startswith("$ANSIBLE_VAULT"):
        return scope
    document = values_file.read_document(scope.draft, file, pattern=NO_PLACEHOLDER)
    return scope.with_variables(Variables.written_at(Origin(document))) if document else scope
