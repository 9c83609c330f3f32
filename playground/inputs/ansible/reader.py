"""The `helm` and `helm_template` modules of kubernetes.core, which run Helm's command line."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from operator import methodcaller
from typing import Any

from playground.charts.reference import ChartReference
from playground.common.helm_values import set_name
from playground.common.values import KeyPath
from playground.inputs import listings, subdrafts
from playground.inputs.ansible.expressions import Scope, is_plain
from playground.inputs.ansible.plays import Task, role_folder, tasks_in
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Edits, Excerpt, Unwritable, swapped
from playground.inputs.named_files import joined
from playground.inputs.release import Problem, Repair
from playground.inputs.set import grammar
from playground.inputs.set.entries import SetEntry
from playground.inputs.set.grammar import Assignment
from playground.inputs.source import attempt
from playground.inputs.templating.documents import NO_PLACEHOLDER, as_template, from_text
from playground.inputs.templating.unknown_chart import note_unknown_chart
from playground.inputs.templating.variables import Origin
from playground.inputs.values import values_file
from playground.inputs.values.tree_source import TreeSource

ALIASES = {
    "name": "release_name",
    "namespace": "release_namespace",
    "state": "release_state",
    "values": "release_values",
}
LOOKUP = re.compile(
    r"""\{\{\s*lookup\(\s*['"](?:ansible\.builtin\.)?(file|template)['"]\s*,\s*(['"])([^'"]+)\2\s*\)\s*\|\s*from_yaml\s*\}\}"""
)
OWN_FOLDER = re.compile(r"\{\{\s*(playbook_dir|role_path)\s*\}\}")
TYPINGS: dict[str, grammar.Typing] = {"json": "json", "raw": "auto", "string": "string"}  # the weakest first


def read_ansible(draft: Draft, files: list[Excerpt]) -> None:
    draft.syntax = "ansible"
    found: list[HelmTask] = []
    repositories: dict[str, str] = {}
    for file in files:
        draft.named_in = file.file.name
        notes = subdrafts.apart(draft)
        document = values_file.read_document(draft, file, pattern=NO_PLACEHOLDER)
        for task in tasks_in(Scope(notes), Origin(document)) if document else ():
            own = replace(task, scope=replace(task.scope, draft=subdrafts.apart(draft)))
            if arguments := task.module("helm_repository"):
                added = HelmTask(own, arguments, notes)
                repositories[(added.get("repo_name").text or added.get("name").text)] = (
                    added.get("repo_url").known or added.get("url").known
                )
            elif arguments := task.module("helm", "helm_template"):
                found += [each for each in [HelmTask(own, arguments, notes)] if each.get("state").text != "absent"]
        subdrafts.share_files(draft, notes)
    if found:
        found[draft.choose([(as_template(each.get("name")) or "helm", each.task.origin.place) for each in found])].read(
            draft, repositories
        )
    elif not draft.problems:
        draft.give_up("No task here installs a chart, so there is nothing to check.", files[0].place(0, 1))


@dataclass(frozen=True)
class HelmTask:
    task: Task
    arguments: Origin
    notes: Draft  # on the whole file

    def written(self, name: str) -> Origin:
        alias = self.arguments.below(ALIASES.get(name, name))
        return alias if alias.exists else self.arguments.below(name)

    def get(self, name: str) -> Origin:
        return self.task.scope.filled(self.written(name))

    def read(self, draft: Draft, repositories: dict[str, str]) -> None:
        if not self.arguments.members:
            draft.give_up("The task's arguments are not written as a map, and were not read.", self.arguments.place)
            return
        subdrafts.take_over(draft, self.notes)
        self._read_options(draft)
        self._read_chart(draft, repositories)
        self._read_files(draft)
        self._read_values(draft)
        self._read_sets(draft)
        subdrafts.take_over(draft, self.task.scope.draft)
        for file in draft.unused_files():
            message = f"{file.file.name} is not read: the task does not name it."
            draft.problems.append(Problem("ignored-input", message, (file.line_place(0),), "info"))

    def _read_options(self, draft: Draft) -> None:
        draft.name, draft.name_place = self.get("name").text, self.get("name").place
        draft.namespace = self.get("namespace").text
        draft.switches |= {
            "run_hooks": self.get("disable_hook").value is not True,
            "install_crds": self.get("skip_crds").value is not True,
            "check_schema": self.get("skip_schema_validation").value is not True,
            "takes_ownership": self.get("take_ownership").value is True,
        }
        if asked := self.get("server_side").known:  # only Helm 4 has it
            draft.deployer, draft.switches["server_side"] = "helm4", asked != "false"
        if self.written("post_renderer").value:
            message = "`post_renderer` was not run: the manifests were checked as Helm renders them."
            draft.leave_out("rendered", message, self.written("post_renderer").place)

    def _read_chart(self, draft: Draft, repositories: dict[str, str]) -> None:
        chart, version, url = (
            self._path(self.written("chart_ref")),
            self.get("chart_version"),
            self.get("chart_repo_url"),
        )
        alias, _, name = chart.partition("/")
        if url.is_guess or not chart:
            note_unknown_chart(draft, url.place if chart else self.written("chart_ref").place)
        elif url.text:
            draft.chart = ChartReference(chart, url.known, version.known)
        elif repositories.get(alias):
            draft.chart = ChartReference(name, repositories[alias], version.known)
        else:
            draft.chart = ChartReference(draft.local_path(chart) if chart[0] == "." else chart, version=version.known)
        draft.chart_place, draft.version_place = self.written("chart_ref").place, version.places[-1]

    def _path(self, written: Origin) -> str:
        """From the file's folder. Empty if only Ansible knows it."""
        text = self._with_folders(self.task.scope.followed(written).text)
        pieces = self.task.scope.pieces(text, written.place)
        return "" if any(piece.is_guess for piece in pieces) else "".join(piece.text for piece in pieces)

    def _with_folders(self, path: str) -> str:
        """A role is taken to lie in the `roles` beside its playbook."""
        role = role_folder(self.notes.named_in)
        folders = {
            "role_path": role or ".",
            "playbook_dir": f"{role}../.." if "roles/" in self.notes.named_in else role or ".",
        }
        return OWN_FOLDER.sub(lambda match: folders[match[1]].rstrip("/"), path)

    def _read_files(self, draft: Draft) -> None:
        listed = self.task.scope.followed(self.written("values_files"))
        for entry in listed.items or ([listed] if listed.value else []):
            if not (path := self._path(entry)) or "://" in path:
                draft.leave_out("read", f"The values file `{entry.text}` could not be found from here.", entry.place)
            elif file := listings.exact(draft, path, entry.place):
                values_file.add_helm_file(draft, file, pattern=NO_PLACEHOLDER)

    def _read_values(self, draft: Draft) -> None:
        written = self.task.scope.followed(self.written("values"))
        if lookup := LOOKUP.fullmatch(written.text.strip()):
            self._read_lookup(draft, lookup[1], lookup[3], written)
        elif written.members or not written.value:
            values = self.task.scope.filled(written)
            draft.sources.append(TreeSource("values", values.document, values.path))
            draft.adders.append(partial(_add, values))
        else:
            message = "`values` is computed by Ansible, so the check goes without it."
            draft.leave_out("read", message, written.place, "Check the values that it comes to as a file of their own.")

    def _read_lookup(self, draft: Draft, plugin: str, name: str, written: Origin) -> None:
        """Ansible looks in `files` or `templates` first."""
        name, start = self._with_folders(name), role_folder(draft.named_in)
        paths = [joined(folder, name) for folder in (f"{start}{plugin}s", start, "")]
        file = next(filter(None, (listings.if_there(draft, path) for path in paths)), None)
        file = file or listings.exact(draft, paths[0], written.place)
        if file and plugin == "template" and not is_plain(file.text):
            draft.give_up(f"{file.file.name} has Jinja statements, which are not run.", written.place)
        elif file and plugin == "template":
            document = from_text(
                draft, file, self.task.scope.pieces(re.sub(r"\{#(?=[^\n]*#\})", "##", file.text), file.place(0, 1))
            )
            if document and values_file.is_values(draft, document, str):
                draft.sources.append(TreeSource(file.file.name, document))
        elif file:
            values_file.add_values(draft, file, file.file.name, str, pattern=NO_PLACEHOLDER)

    def _read_sets(self, draft: Draft) -> None:
        listed, flags = self.task.scope.filled(self.task.scope.followed(self.written("set_values"))), []
        for entry in listed.items or ([listed] if listed.value else []):
            kind, text = entry.below("value_type").text or "raw", entry.below("value").text
            words = [text]
            with suppress(ValueError):  # the module puts a raw value on the command line without quotes
                words = shlex.split(text) if kind == "raw" else words
            if kind in TYPINGS and len(words) == 1 and "=" in text:
                flags.append(_Flag(words[0], TYPINGS[kind], entry, entry.below("value"), str))
            else:
                draft.leave_out("read", "This entry of `set_values` was not read.", entry.place)
        draft.sources += sorted(flags, key=lambda flag: list(TYPINGS.values()).index(flag.typing))


class _Flag(SetEntry):
    """Its `value` is the whole argument of a `--set` flag."""

    one_value = False

    def write_value(self, assignment: Assignment, value: Any) -> Iterator[Repair]:
        if spelt := grammar.spelt(value):
            yield from attempt("", partial(self._swap, (assignment.value_start, assignment.end, spelt[0])))

    def write_names(self, renames: Sequence[tuple[Assignment, KeyPath]]) -> Edits:
        return (
            self._swap(*((each.start, each.value_start - 1, set_name(path)) for each, path in renames))
            if renames
            else ()
        )

    def delete(self, assignments: Sequence[Assignment]) -> Edits:
        if len(assignments) < len(self.assignments):
            raise Unwritable
        return super().delete(assignments)

    def _swap(self, *swaps: tuple[int, int, str]) -> Edits:
        text = swapped(self.text, *swaps)
        needs_quotes = self.typing == "auto" and re.search(r"""[\s\\'"]""", text)
        return self.value.document.edit(
            methodcaller("put", self.value.path, shlex.quote(text) if needs_quotes else text)
        )


def _add(values: Origin, path: KeyPath, value: Any) -> Iterator[Repair]:
    yield from attempt("", partial(values.document.edit, methodcaller("put", (*values.path, *path), value)))
