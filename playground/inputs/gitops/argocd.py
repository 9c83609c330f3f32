"""An Argo CD Application."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from operator import methodcaller
from typing import Any

from playground.charts.reference import ChartReference
from playground.common.values import KeyPath, leaves
from playground.common.yamltree import parse
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Edits, Excerpt, Unwritable
from playground.inputs.editing.tree_editor import TreeText
from playground.inputs.gitops import parameters
from playground.inputs.gitops.documents import Manifests
from playground.inputs.gitops.listed_files import ListedFiles
from playground.inputs.gitops.manifests import (
    add_tree,
    known,
    note_misplaced,
    refuse,
    renaming,
)
from playground.inputs.gitops.parameters import Parameter
from playground.inputs.release import Problem, Repair
from playground.inputs.set import grammar
from playground.inputs.source import attempt
from playground.inputs.values import placeholders, values_file
from playground.inputs.values.tree_source import Document

FIELDS = """
    apiVersions fileParameters ignoreMissingValueFiles kubeVersion namespace parameters passCredentials releaseName
    skipCrds skipSchemaValidation skipTests valueFiles values valuesObject version
"""
ANGLED = re.compile(placeholders.ANGLED)
# An ApplicationSet's generators fill these in.
GENERATED = re.compile(placeholders.ANGLED + r"|\{\{[^{}\n]{1,200}\}\}")


def read_argocd(draft: Draft, files: list[Excerpt]) -> None:
    draft.syntax = "argocd"
    if draft.deployer != "argocd":
        draft.deployer, draft.deployer_version = "argocd", ""
    is_set = any(re.search(r"(?m)^kind: *ApplicationSet", file.text) for file in files)
    manifests = Manifests(draft, files, GENERATED if is_set else ANGLED, "Application")
    if chosen := manifests.choose(lambda document: [(each.label, each) for each in _applications(draft, document)]):
        chosen.read()


def _applications(draft: Draft, document: Document) -> list["Application"]:
    if document.string("kind") not in ("Application", "ApplicationSet", ""):
        return []
    root: KeyPath = ("spec", "template") if document.string("kind") == "ApplicationSet" else ()
    spec = () if document.get("project") else (*root, "spec")  # Argo CD's own editor shows only what is inside it
    sources: list[KeyPath] = [(*spec, "sources", index) for index in range(document.count(*spec, "sources"))]
    charts = [path for path in sources if document.get(*path, "chart") or document.get(*path, "helm")]
    charts = charts or [path for path in sources if document.get(*path, "path")][:1] or [(*spec, "source")]
    name = f"Application/{document.string(*root, 'metadata', 'name')}"
    labels = [f"{name}/{document.string(*path, 'chart') or path[-1]}" if charts[1:] else name for path in charts]
    return [Application(draft, document, root, spec, *pair) for pair in zip(charts, labels, strict=True)]


@dataclass
class Application:
    draft: Draft
    document: Document
    root: KeyPath
    spec: KeyPath
    source: KeyPath
    label: str

    def helm(self, *path: str | int) -> KeyPath:
        return (*self.source, "helm", *path)

    def read(self) -> None:
        self._read_options()
        self._read_chart()
        uses_text = isinstance(self.document.get(*self.helm("values")), str)
        note_misplaced(self.draft, self.document, self.helm(), FIELDS.split(), self.helm("valuesObject"))
        folder = self.document.string(*self.source, "path")
        listed = ListedFiles(self.draft, self.document, self.helm("valueFiles"), folder, from_root=False)
        listed.read(are_optional=self.document.get(*self.helm("ignoreMissingValueFiles")) is True)
        self._read_inline_values()
        for file in self.draft.unused_files():
            values_file.add_values(self.draft, file, file.file.name, str)
        self._read_parameters()
        self.draft.adders.append(partial(self._add, uses_text))
        self._note_generators()

    def _note_generators(self) -> None:
        """A list's and a repository's entries are releases of the user's own. Only the cluster knows the others."""
        kinds = {step for path, _ in leaves(self.document.get("spec", "generators") or {}) for step in path}
        is_guessed = any(name.startswith("{{") and self.draft.is_guess(name) for name in self.draft.stand_ins)
        if self.root and kinds & {"list", "git"} and is_guessed:
            message = "The generators were not expanded: the template was checked once, with stand-ins."
            advice = "To check one Application, give its parameters as stand-ins."
            self.draft.leave_out("read", message, self.document.key_place("spec", "generators"), advice)

    def _read_options(self) -> None:
        draft, document, spec = self.draft, self.document, self.spec
        named = (
            self.helm("releaseName") if document.get(*self.helm("releaseName")) else (*self.root, "metadata", "name")
        )
        draft.name, draft.name_place = document.string(*named), document.place(*named)
        draft.namespace = document.string(*self.helm("namespace")) or document.string(*spec, "destination", "namespace")
        draft.kube_version = known(document, *self.helm("kubeVersion")) or draft.kube_version
        listed = (*spec, "syncPolicy", "syncOptions")
        options = [document.string(*listed, index) for index in range(document.count(*listed))]
        draft.switches |= {
            "server_side": "ServerSideApply=true" in options,
            "validates": "Validate=false" not in options,
            "replaces": "Replace=true" in options,
            "install_crds": not document.get(*self.helm("skipCrds")),
            "check_schema": not document.get(*self.helm("skipSchemaValidation")),
        }
        apis = self.helm("apiVersions")
        draft.api_versions += [known(document, *apis, index) for index in range(document.count(*apis))]
        if "sources" in self.source and document.get(*spec, "source", "helm"):
            message = "`source` is ignored, because the Application has `sources`."
            draft.problems.append(Problem("ignored-input", message, (document.key_place(*spec, "source"),), "warning"))

    def _read_chart(self) -> None:
        document, source = self.document, self.source
        url, chart, folder, revision = (
            known(document, *source, name) for name in ("repoURL", "chart", "path", "targetRevision")
        )
        if chart and url:
            self.draft.chart = ChartReference(chart, url if "://" in url else f"oci://{url}", revision)
        elif url.startswith("oci://"):
            self.draft.chart = ChartReference(url, version=revision)
        elif url and folder:
            url = re.sub(r"^(?:ssh://)?git@([^:/]+)[:/]", r"https://\1/", url)
            self.draft.chart = ChartReference(folder, f"git+{url}", "" if revision == "HEAD" else revision)
        self.draft.chart_place = document.place(*source, "chart" if chart else "repoURL")
        self.draft.version_place = document.place(*source, "targetRevision")

    def _read_inline_values(self) -> None:
        document, text, tree = self.document, self.helm("values"), self.helm("valuesObject")
        given = document.get(*text)
        if given is not None and not isinstance(given, str):
            refuse(
                self.draft,
                document,
                text,
                "a string",
                list(attempt("Use `valuesObject`", partial(renaming, document, text, tree))),
            )
        elif document.get(*tree) is not None:
            add_tree(self.draft, document, tree)
            if given and given.strip():
                self._note_ignored_values(given)
        elif given:
            values_file.add_embedded(self.draft, document, text, "helm.values", "failed to parse values: {}".format)

    def _note_ignored_values(self, given: str) -> None:
        text, tree = self.helm("values"), self.helm("valuesObject")

        def merge() -> Edits:
            ignored, used = parse(given).value, self.document.get(*tree)
            if not (isinstance(ignored, dict) and isinstance(used, dict)):
                raise Unwritable
            return self.document.edit(lambda edited: _fill(edited.remove(text), tree, ignored, used))

        self.draft.problems.append(
            Problem(
                "ignored-input",
                "`values` is ignored entirely, because the Application has `valuesObject`.",
                (self.document.place(*text), self.document.key_place(*tree)),
                "warning",
                repairs=tuple(attempt("Move them into `valuesObject`", merge)),
            )
        )

    def _read_parameters(self) -> None:
        document, found = self.document, []
        for path in (self.helm("parameters", index) for index in range(document.count(*self.helm("parameters")))):
            value, written = document.get(*path, "value"), document.string(*path, "value")
            if value is not None and not isinstance(value, str):
                quote = partial(document.edit, methodcaller("put", (*path, "value"), written or value))
                refuse(
                    self.draft,
                    document,
                    (*path, "value"),
                    "a string",
                    list(attempt("Quote it", quote)) if written else [],
                )
            variables = self._variables(path, written)
            found.append(
                Parameter(
                    document,
                    path,
                    parameters.as_flag_value(written, variables),
                    document.get(*path, "forceString") is True,
                )
            )
            found[-1].guessed = any(self.draft.is_guess(f"${name}") for name in variables if name != "ARGOCD_APP_NAME")
        self.draft.sources += sorted(found, key=lambda parameter: parameter.typing == "string")
        for path in (self.helm("fileParameters", i) for i in range(document.count(*self.helm("fileParameters")))):
            file = self.draft.open(document.string(*path, "path"), document.place(*path), "example", is_on_disk=False)
            source = Parameter(document, path, grammar.escaped(file if isinstance(file, str) else file.text), True)
            source.guessed = isinstance(file, str)
            self.draft.sources.append(source)

    def _variables(self, path: KeyPath, written: str) -> dict[str, str]:
        names = (match[1] or match[2] or "" for match in parameters.VARIABLE.finditer(written))
        place, own = self.document.place(*path, "value"), self.document.string(*self.root, "metadata", "name")
        guesses = {"ARGOCD_APP_NAMESPACE": self.draft.namespace or None}
        return {
            name: own if name == "ARGOCD_APP_NAME" else self.draft.stand_in(f"${name}", place, guesses.get(name))
            for name in names
            if parameters.BUILD_VARIABLE.fullmatch(name)
        }

    def _add(self, uses_text: bool, path: KeyPath, value: Any) -> Iterator[Repair]:
        count, edit = self.document.count(*self.helm("parameters")), self.document.edit
        fields = [parameters.parameter_fields(*leaf) for leaf in leaves(value, path)]

        def as_parameters(tree: TreeText) -> TreeText:
            for index, each in enumerate(fields):
                tree = tree.put(self.helm("parameters", count + index), each)
            return tree

        ways: list[Callable[[TreeText], TreeText]] = [as_parameters] if all(fields) else []
        if not uses_text and all(isinstance(step, str) for step in path):
            # A null in `valuesObject` does not survive a client-side apply.
            first = (not count and value is not None) or isinstance(value, dict | list) or not ways
            ways.insert(0 if first else 1, methodcaller("put", self.helm("valuesObject", *path), value))
        for way in ways:
            yield from attempt("", partial(edit, way))


def _fill(tree: TreeText, path: KeyPath, ignored: dict[str, Any], used: dict[str, Any]) -> TreeText:
    """Adds what the object does not set already."""
    for key, value in ignored.items():
        if key not in used:
            tree = tree.put((*path, key), value)
        elif isinstance(value, dict) and isinstance(used[key], dict):
            tree = _fill(tree, (*path, key), value, used[key])
    return tree
