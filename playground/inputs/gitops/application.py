"""One Helm source of an Argo CD Application."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from operator import methodcaller
from typing import Any

from playground.charts import semver
from playground.charts.reference import ChartReference
from playground.common.values import KeyPath, leaves
from playground.common.yamltree import parse
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Edits, Unwritable
from playground.inputs.editing.tree_editor import TreeText
from playground.inputs.gitops import parameters
from playground.inputs.gitops.layers import Layers
from playground.inputs.gitops.listed_files import ListedFiles
from playground.inputs.gitops.manifests import add_tree, note_misplaced, refuse, renaming
from playground.inputs.gitops.parameters import Parameter
from playground.inputs.release import Problem, Repair
from playground.inputs.set import grammar
from playground.inputs.source import attempt
from playground.inputs.templating.documents import add_embedded
from playground.inputs.templating.unknown_chart import note_unknown_chart
from playground.inputs.templating.variables import Origin
from playground.inputs.values import values_file
from playground.report import Place

FIELDS = """
    apiVersions fileParameters ignoreMissingValueFiles kubeVersion namespace parameters passCredentials releaseName
    skipCrds skipSchemaValidation skipTests valueFiles values valuesObject version
"""


@dataclass
class Application:
    draft: Draft
    layers: Layers
    spec: KeyPath
    source_path: KeyPath

    def source(self, *path: str | int) -> Origin:
        return self.layers.at(*self.source_path, *path)

    def helm(self, *path: str | int) -> Origin:
        return self.source("helm", *path)

    def read(self) -> None:
        self._read_options()
        self._read_chart()
        for helm in self.layers.every(*self.source_path, "helm") or [self.helm()]:
            note_misplaced(self.draft, helm.document, helm.path, FIELDS.split(), (*helm.path, "valuesObject"))
        names = self.helm("valueFiles")
        listed = ListedFiles(self.draft, names.document, names.path, self.source("path").text, from_root=False)
        listed.read(are_optional=self.helm("ignoreMissingValueFiles").value is True)
        self._read_inline_values()
        for file in self.draft.unused_files():
            values_file.add_values(self.draft, file, file.file.name, str)
        self._read_parameters()
        self.draft.adders.append(self._add)

    def _read_options(self) -> None:
        draft, at, spec = self.draft, self.layers.at, self.spec
        name = self.helm("releaseName") if self.helm("releaseName").value else at("metadata", "name")
        draft.name, draft.name_place = name.text, name.place
        draft.namespace = self.helm("namespace").text or at(*spec, "destination", "namespace").text
        draft.kube_version = self.helm("kubeVersion").known or draft.kube_version
        options = [each.text for each in at(*spec, "syncPolicy", "syncOptions").items]
        draft.switches |= {
            "server_side": "ServerSideApply=true" in options,
            "validates": "Validate=false" not in options,
            "replaces": "Replace=true" in options,
            "install_crds": not self.helm("skipCrds").value,
            "check_schema": not self.helm("skipSchemaValidation").value,
        }
        draft.api_versions += [each.known for each in self.helm("apiVersions").items]
        if "sources" in self.source_path and at(*spec, "source", "helm").value:
            message, ignored = "`source` is ignored, because the Application has `sources`.", at(*spec, "source")
            draft.problems.append(Problem("ignored-input", message, (_key_place(ignored),), "warning"))

    def _read_chart(self) -> None:
        url, chart, folder, revision = (
            self.source(name).known for name in ("repoURL", "chart", "path", "targetRevision")
        )
        tags = "" if semver.is_range(revision) else None
        if url.startswith("oci://"):
            self.draft.chart = ChartReference(url, "", revision, tags)
            self._note_ignored_chart(url, chart)
        elif chart and url:
            self.draft.chart = ChartReference(chart, url if "://" in url else f"oci://{url}", revision, tags)
        elif url and folder:
            url = re.sub(r"^(?:ssh://)?git@([^:/]+)[:/]", r"https://\1/", url)
            self.draft.chart = ChartReference(folder, f"git+{url}", "" if revision == "HEAD" else revision, tags)
        elif unknown := [each for each in map(self.source, ("repoURL", "chart", "path")) if each.is_guess]:
            note_unknown_chart(self.draft, unknown[0].place)
        named = self.source("chart" if chart and not url.startswith("oci://") else "repoURL")
        self.draft.chart_place, self.draft.version_place = named.places[-1], self.source("targetRevision").places[-1]

    def _note_ignored_chart(self, url: str, chart: str) -> None:
        """Such a URL is the artifact itself. Only one without the scheme is a repository of charts."""
        if chart and not url.rstrip("/").endswith(f"/{chart}"):
            message = f"Argo CD ignores `chart` when `repoURL` starts with oci://, and pulls {url} itself."
            advice = f"To pull {url.rstrip('/')}/{chart}, leave out the oci:// or end the URL with the chart's name."
            self.draft.assume(f"{message} {advice}", self.source("chart").place)

    def _read_inline_values(self) -> None:
        text, trees = self.helm("values"), self.layers.every(*self.source_path, "helm", "valuesObject")
        trees = [tree for tree in trees if tree.value is not None]
        if text.value is not None and not isinstance(text.value, str):
            rename = partial(renaming, text.document, text.path, (*text.path[:-1], "valuesObject"))
            refuse(self.draft, text.document, text.path, "a string", list(attempt("Use `valuesObject`", rename)))
        elif trees:
            for tree in trees:
                add_tree(self.draft, tree.document, tree.path)
            if text.text.strip():
                self._note_ignored_values(text, trees[-1])
        elif text.value:
            add_embedded(self.draft, text, "helm.values", "failed to parse values: {}".format)

    def _note_ignored_values(self, text: Origin, tree: Origin) -> None:
        def merge() -> Edits:
            ignored, used = parse(text.text).value, tree.value
            if not (isinstance(ignored, dict) and isinstance(used, dict) and text.document is tree.document):
                raise Unwritable
            return text.document.edit(lambda edited: _fill(edited.remove(text.path), tree.path, ignored, used))

        self.draft.problems.append(
            Problem(
                "ignored-input",
                "`values` is ignored entirely, because the Application has `valuesObject`.",
                (text.place, _key_place(tree)),
                "warning",
                repairs=tuple(attempt("Move them into `valuesObject`", merge)),
            )
        )

    def _read_parameters(self) -> None:
        found = []
        for entry in self.helm("parameters").items:
            value = entry.below("value")
            if value.value is not None and not isinstance(value.value, str):
                quote = partial(entry.document.edit, methodcaller("put", value.path, value.text or value.value))
                repairs = list(attempt("Quote it", quote)) if value.text else []
                refuse(self.draft, entry.document, value.path, "a string", repairs)
            variables = self._variables(value)
            text, is_forced = parameters.as_flag_value(value.text, variables), entry.below("forceString").value is True
            found.append(Parameter(entry.document, entry.path, text, is_forced))
            found[-1].guessed = any(self.draft.is_guess(f"${name}") for name in variables if name != "ARGOCD_APP_NAME")
        self.draft.sources += sorted(found, key=lambda parameter: parameter.typing == "string")
        for entry in self.helm("fileParameters").items:
            file = self.draft.open(entry.below("path").text, entry.place, "example", is_on_disk=False)
            text = grammar.escaped(file if isinstance(file, str) else file.text)
            source = Parameter(entry.document, entry.path, text, True)
            source.guessed = isinstance(file, str)
            self.draft.sources.append(source)

    def _variables(self, value: Origin) -> dict[str, str]:
        names = (match[1] or match[2] or "" for match in parameters.VARIABLE.finditer(value.text))
        own, guesses = self.layers.at("metadata", "name").text, {"ARGOCD_APP_NAMESPACE": self.draft.namespace or None}
        return {
            name: own if name == "ARGOCD_APP_NAME" else self.draft.stand_in(f"${name}", value.place, guesses.get(name))
            for name in names
            if parameters.BUILD_VARIABLE.fullmatch(name)
        }

    def _add(self, path: KeyPath, value: Any) -> Iterator[Repair]:
        listed, tree = self.helm("parameters"), self.helm("valuesObject")
        fields = [parameters.parameter_fields(*leaf) for leaf in leaves(value, path)]

        def as_parameters(text: TreeText) -> TreeText:
            for index, each in enumerate(fields, len(listed.items)):
                text = text.put((*listed.path, index), each)
            return text

        ways: list[Callable[[], Edits]] = [partial(listed.document.edit, as_parameters)] if all(fields) else []
        if not isinstance(self.helm("values").value, str) and all(isinstance(step, str) for step in path):
            # A null in `valuesObject` does not survive a client-side apply.
            first = (not listed.items and value is not None) or isinstance(value, dict | list) or not ways
            ways.insert(0 if first else 1, partial(tree.document.edit, methodcaller("put", (*tree.path, *path), value)))
        for way in ways:
            yield from attempt("", way)


def _key_place(origin: Origin) -> Place:
    return origin.document.key_place(*origin.path)


def _fill(tree: TreeText, path: KeyPath, ignored: dict[str, Any], used: dict[str, Any]) -> TreeText:
    """Adds what the object does not set already."""
    for key, value in ignored.items():
        if key not in used:
            tree = tree.put((*path, key), value)
        elif isinstance(value, dict) and isinstance(used[key], dict):
            tree = _fill(tree, (*path, key), value, used[key])
    return tree
