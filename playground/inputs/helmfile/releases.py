"""One entry of a helmfile's `releases`, with the templates that it inherits."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import methodcaller
from typing import Any

from playground.charts.reference import ChartReference
from playground.charts.wellknown import REPOSITORIES
from playground.common.names import nearest_names
from playground.common.values import MISSING, KeyPath, value_at, with_value
from playground.inputs import listings
from playground.inputs.draft import Draft
from playground.inputs.gitops.manifests import renaming
from playground.inputs.helmfile import documents
from playground.inputs.helmfile.state import State
from playground.inputs.helmfile.templates import Context, Unreadable
from playground.inputs.named_files import joined
from playground.inputs.release import Problem, Repair
from playground.inputs.set import grammar
from playground.inputs.set.entries import SetEntry
from playground.inputs.source import attempt
from playground.inputs.templating.documents import templates_in, with_strings
from playground.inputs.templating.go import together
from playground.inputs.templating.unknown_chart import note_unknown_chart
from playground.inputs.templating.variables import Origin
from playground.inputs.values import values_file
from playground.inputs.values.tree_source import TreeSource

CARRIERS = ("values", "valuesTemplate", "secrets", "set", "setString", "setTemplate")
NOT_APPLIED = "jsonPatches strategicMergePatches transformers postRenderer dependencies forceNamespace env"
RULE = "helmfile passes `values` first, then `set`, then `setString`, wherever they are written."


@dataclass(frozen=True)
class HelmfileRelease:
    state: State
    entry: Origin

    @cached_property
    def _layers(self) -> list[dict[str, Origin]]:
        """The inherited templates, then the entry itself."""
        named = [each.below("template").text for each in self.entry.below("inherit").items]
        usual = self.state.fields.get("defaultInherit")
        defaults = [each for each in (usual.items or [usual] if usual else []) if each.text not in named]
        inherited = [layer for each in defaults for layer in self._inherited(each, [], ())]
        return inherited + self._with_inherited(self.entry, ())

    def _with_inherited(self, owner: Origin, seen: tuple[str, ...]) -> list[dict[str, Origin]]:
        entries = owner.below("inherit").items or [each for each in [owner.below("inherit")] if each.members]
        pairs = ((each.below("template"), [key.text for key in each.below("except").items]) for each in entries)
        return [*(layer for pair in pairs for layer in self._inherited(*pair, seen)), owner.members]

    def _inherited(self, name: Origin, left_out: list[str], seen: tuple[str, ...]) -> list[dict[str, Origin]]:
        if name.text in seen or name.text not in self.state.templates:
            raise Unreadable(f"The release template `{name.text}` is not defined, or inherits itself.", name.place)
        layers = self._with_inherited(self.state.templates[name.text], (*seen, name.text))
        return [{key: each for key, each in layer.items() if key not in left_out} for layer in layers]

    def field(self, name: str) -> Origin:
        """From the last layer that sets it."""
        written = (
            layer[name] for layer in reversed(self._layers) if name in layer and layer[name].value not in (None, "")
        )
        return next(written, self.entry.below(name))

    def entries(self, name: str) -> list[Origin]:
        return [each for layer in self._layers if name in layer for each in layer[name].items]

    def setting(self, name: str) -> Origin:
        """The release's own, or else the state's."""
        own = self.field(name)
        return own if own.exists else self.state.helm_defaults.get(name) or self.state.fields.get(name) or own

    @cached_property
    def _facts(self) -> dict[str, Any]:
        """What its templates see as `.Release`. Its fields may be made of each other."""
        labels: dict[str, Origin] = {}
        for each in [*(layer.get("labels") for layer in self._layers), self.state.fields.get("commonLabels")]:
            labels |= each.members if each else {}
        names = {"Name": "name", "Namespace": "namespace", "Chart": "chart", "ChartVersion": "version"}
        written: dict[KeyPath, Origin] = {(fact,): self.field(name) for fact, name in names.items()}
        written |= {("Labels", name): each for name, each in labels.items()}
        facts: dict[str, Any] = {"Labels": {}, "KubeContext": self.setting("kubeContext").text}
        for path, origin in written.items():
            facts = with_value(facts, path, origin.text)
        for _ in range(6):
            context = replace(self.state.context, release=facts)
            pending = [path for path in written if "{{" in value_at(facts, path)]
            pieces = together(lambda path: context.pieces(value_at(facts, path), written[path].place), pending)  # noqa: B023
            for path, own in zip(pending, pieces, strict=True):
                facts = with_value(facts, path, "".join(piece.text for piece in own).strip())
        return facts

    @property
    def name(self) -> str:
        return str(self._facts["Name"])

    @property
    def is_installed(self) -> bool:
        context, condition = self.state.context, tuple(filter(None, self.field("condition").text.split(".")))
        enabled = value_at(context.variables.values, condition) if condition else True
        is_unknown = condition in context.variables.guessed or (enabled is MISSING and context.has_secrets)
        if enabled is not True and not is_unknown:
            return False
        asked = (
            self._filled(self.state.draft, self.field("installedTemplate")).text.strip() or self.field("installed").text
        )
        return asked.lower() not in ("false", "no", "off")

    def read(self, draft: Draft) -> None:
        self._read_options(draft)
        self._read_chart(draft)
        self._note_misspelt(draft)
        entries = [*self.entries("valuesTemplate"), *self.entries("values")]
        is_template = [index < len(self.entries("valuesTemplate")) for index in range(len(entries))]
        for sources in together(lambda pair: self._values(draft, *pair), zip(entries, is_template, strict=True)):
            draft.sources += sources
        for secret in self.entries("secrets"):
            message = "The release's `secrets` are encrypted, so the check goes without their values."
            draft.leave_out("read", message, secret.place, "To check them, list a decrypted copy under `values`.")
        filled = together(partial(self._filled, draft), self.entries("setTemplate"))
        for entry in [*filled, *self.entries("set")]:
            self._read_set(draft, entry, "auto")
        for entry in self.entries("setString"):
            self._read_set(draft, entry, "string")
        draft.adders.append(self._add)

    def _context(self, draft: Draft) -> Context:
        return replace(self.state.context, draft=draft, release=self._facts)

    def _filled(self, draft: Draft, origin: Origin) -> Origin:
        if not (templates := list(templates_in(origin))):
            return origin
        context = self._context(draft)
        together(lambda pair: context.pieces(pair[0], pair[1].place), templates)
        return with_strings(origin, lambda text: context.pieces(text, origin.place))

    def _read_options(self, draft: Draft) -> None:
        draft.name, draft.name_place = self.name, self.field("name").place
        forced = self.state.fields.get("namespace")
        draft.namespace = forced.text if forced else self._facts["Namespace"]
        draft.kube_version = self.setting("kubeVersion").known or draft.kube_version
        draft.api_versions += [each.known for each in self.setting("apiVersions").items]
        draft.switches |= {
            "validates": not self.setting("disableOpenAPIValidation").value,
            "check_schema": not self.setting("skipSchemaValidation").value,
            "takes_ownership": bool(self.setting("takeOwnership").value),
        }
        for name in NOT_APPLIED.split():
            if (origin := self.setting(name)).value:
                message = f"`{name}` was not applied: the manifests were checked as Helm renders the chart without it."
                draft.leave_out("rendered", message, origin.document.key_place(*origin.path))

    def _read_chart(self, draft: Draft) -> None:
        written, version = self.field("chart"), self.field("version")
        chart = self._facts["Chart"] or self.field("directory").text
        if written.is_guess or not chart:
            note_unknown_chart(draft, written.place)
            return
        alias, _, name = chart.partition("/")
        repositories = {each.below("name").text: each for each in self.state.items("repositories")}
        wanted = "" if version.is_guess else self._facts["ChartVersion"]
        if (repository := repositories.get(alias)) and (url := repository.below("url").known):
            url = f"oci://{url.removeprefix('oci://')}" if repository.below("oci").value else url
            draft.chart = ChartReference(name, url, wanted)
        elif repository:
            note_unknown_chart(draft, repository.place)
        elif "://" in chart or (alias in REPOSITORIES and "/" not in name):
            draft.chart = ChartReference(chart, version=wanted)
        else:
            draft.chart = ChartReference(draft.local_path(joined(self.state.folder, chart)))
        draft.chart_place, draft.version_place = written.places[-1], version.places[-1]

    def _note_misspelt(self, draft: Draft) -> None:
        """Only near misses: helmfile's fields differ between its versions."""
        for name, origin in self.entry.members.items():
            for meant in nearest_names(name, CARRIERS, 0.8)[:1] if name not in CARRIERS else ():
                rename = partial(renaming, origin.document, origin.path, (*self.entry.path, meant))
                message, words = (
                    f"A release has no field `{name}`.",
                    f"field {name} not found in type state.ReleaseSpec",
                )
                repairs = tuple(attempt(f"Rename it to `{meant}`", rename))
                draft.problems.append(
                    Problem("invalid-resource", message, (origin.place,), "error", "", words, True, repairs)
                )

    def _values(self, draft: Draft, entry: Origin, is_template: bool) -> list[TreeSource]:
        is_path = isinstance(entry.value, str)
        entry = self._filled(draft, entry) if is_path or is_template else entry
        if not is_path:
            inline = documents.with_secret_references(draft, entry)
            return [TreeSource("values", inline.document, inline.path)]
        if re.search("::|://", entry.text):
            draft.leave_out("read", f"`{entry.text}` is remote, so the check goes without it.", entry.place)
            return []
        path = joined(self.state.folder, self.field("valuesPathPrefix").text + entry.text)
        is_optional = self.setting("missingFileHandler").text not in ("", "Error")
        if not (file := listings.exact(draft, path, entry.place, is_optional)):
            return []
        values_file.note_ignored_documents(draft, file)
        context = replace(self._context(draft), folder=posixpath.dirname(path))
        document = documents.read(context, file, path.endswith(".gotmpl"))
        if not document or not values_file.is_values(draft, document, str):
            return []
        return [TreeSource(file.file.name, documents.with_secret_references(draft, Origin(document)).document)]

    def _read_set(self, draft: Draft, entry: Origin, typing: grammar.Typing) -> None:
        entry = documents.with_secret_references(draft, entry)
        name, value, values, path = (entry.below(each) for each in ("name", "value", "values", "file"))
        if value.text:
            text = _escaped(value.text)
        elif path.text and (file := listings.exact(draft, joined(self.state.folder, path.text), path.place)):
            text, typing = grammar.escaped(file.text), "string"
        elif values.items:
            text, value = "{" + ",".join(_escaped(each.text) for each in values.items) + "}", values
        else:
            return
        source = SetEntry(f"{_escaped(name.text)}={text}", typing, entry, value, _as_field)
        source.rule = RULE
        draft.sources.append(source)

    def _add(self, path: KeyPath, value: Any) -> Iterator[Repair]:
        listed = self.entry.below("values")
        change = methodcaller("put", (*listed.path, len(listed.items)), with_value({}, path, value))
        yield from attempt("", partial(listed.document.edit, change))


def _escaped(text: str) -> str:
    return re.sub(r"[{},]", r"\\\g<0>", text)


def _as_field(value: Any) -> Any:
    return value.replace("\\", "\\\\") if isinstance(value, str) else "null" if value is None else value
