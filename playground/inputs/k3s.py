"""A HelmChart of k3s and RKE2, with its HelmChartConfig. Their controller runs Helm's command line."""

import base64
import re
from collections.abc import Iterator
from functools import partial
from operator import methodcaller
from typing import Any

from playground.charts.reference import ChartReference
from playground.common.values import KeyPath, with_value
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.editing.spelling import yaml_file
from playground.inputs.gitops.documents import Manifests
from playground.inputs.gitops.manifests import add_tree, note_misplaced, refuse
from playground.inputs.release import Repair
from playground.inputs.set.entries import SetEntry
from playground.inputs.source import attempt
from playground.inputs.templating.variables import Origin, as_printed
from playground.inputs.values import placeholders, values_file
from playground.inputs.values.tree_source import Document

CONFIG_FIELDS = "failurePolicy forceConflicts serverSide values valuesContent valuesSecrets"
FIELDS = f"""
    {CONFIG_FIELDS} authPassCredentials authSecret backOffLimit bootstrap chart chartContent createNamespace
    dockerRegistrySecret driver helmVersion insecureSkipTLSVerify jobImage plainHTTP podSecurityContext repo repoCA
    repoCAConfigMap securityContext set takeOwnership targetNamespace timeout version
"""
CONFIG = "HelmChartConfig"
RULE = "k3s applies `set` last, even over a HelmChartConfig."


def read_k3s(draft: Draft, files: list[Excerpt]) -> None:
    draft.syntax = "k3s"
    manifests = Manifests(draft, files, placeholders.PLACEHOLDER, "HelmChart")
    if not (release := manifests.choose(partial(_releases, manifests.documents))):
        return
    parts = [release, *_named(manifests.documents, CONFIG, release)[-1:]] if _is_chart(release) else [release]
    _read_options(draft, release, parts)
    _read_chart(draft, Origin(release, ("spec",)))
    for part in parts:
        _read_values(draft, part, manifests.documents)
    for file in draft.unused_files():
        values_file.add_helm_file(draft, file)
    for name, entry in sorted(Origin(release, ("spec", "set")).members.items()):
        _read_set(draft, name, entry)
    draft.adders.append(partial(_add, Origin(parts[-1], ("spec", "valuesContent"))))


def _is_chart(document: Document) -> bool:
    return document.string("kind") == "HelmChart" and document.string("apiVersion").startswith("helm.cattle.io/")


def _releases(documents: list[Document], document: Document) -> list[tuple[str, Document]]:
    """A HelmChartConfig that stands alone is for a chart that k3s ships."""
    is_alone = document.string("kind") == CONFIG and not _named(documents, "HelmChart", document)
    label = f"{document.string('kind')}/{document.string('metadata', 'name')}"
    return [(label, document)] if _is_chart(document) or is_alone else []


def _named(documents: list[Document], kind: str, beside: Document, name: str = "") -> list[Document]:
    """In the same namespace, as far as both say theirs."""
    wanted, namespace = (kind, name or beside.string("metadata", "name")), beside.string("metadata", "namespace")
    named = (each for each in documents if (each.string("kind"), each.string("metadata", "name")) == wanted)
    return [each for each in named if not namespace or each.string("metadata", "namespace") in (namespace, "")]


def _read_options(draft: Draft, release: Document, parts: list[Document]) -> None:
    draft.name, draft.name_place = release.string("metadata", "name"), release.place("metadata", "name")
    draft.namespace = release.string("spec", "targetNamespace") or release.string("metadata", "namespace")
    draft.switches["takes_ownership"] = release.get("spec", "takeOwnership") is True
    if asked := [text for part in parts if (text := part.string("spec", "serverSide"))]:  # only Helm 4 has it
        draft.deployer, draft.switches["server_side"] = "helm4", asked[-1] != "false"


def _read_chart(draft: Draft, spec: Origin) -> None:
    chart, repository, version = (spec.below(name).known for name in ("chart", "repo", "version"))
    is_given = draft.request.chart or draft.request.chart_files
    advice = "Give the chart's location, or upload it."
    if not _is_chart(spec.document):
        message = "A HelmChartConfig only adds values to the HelmChart of its name, which was not given."
        note = partial(draft.leave_out, "judged") if is_given else draft.give_up
        note(message, spec.document.place("kind"), f"Add the HelmChart from the server's manifests folder. {advice}")
    elif spec.below("chartContent").value or "%{KUBERNETES_API}%" in chart:
        if not is_given:
            message = "The chart is packed into the HelmChart, or lies on the k3s server, and was not read from there."
            draft.give_up(message, spec.document.key_place("spec"), advice)
    elif chart:
        is_in_repository = repository and "://" not in chart
        name = chart.rpartition("/")[2] if is_in_repository else chart
        draft.chart = ChartReference(name, repository if is_in_repository else "", version)
        draft.chart_place, draft.version_place = spec.below("chart").place, spec.below("version").place


def _read_values(draft: Draft, owner: Document, documents: list[Document]) -> None:
    content, tree = ("spec", "valuesContent"), ("spec", "values")
    note_misplaced(draft, owner, ("spec",), (FIELDS if _is_chart(owner) else CONFIG_FIELDS).split(), tree)
    if isinstance(given := owner.get(*content), str):
        values_file.add_embedded(draft, owner, content, "valuesContent", "failed to parse values: {}".format)
    elif given is not None:
        repairs = attempt("Write it as a block of text", partial(_as_block, owner, content))
        refuse(draft, owner, content, "a string", list(repairs))
    if owner.get(*tree) is not None:
        add_tree(draft, owner, tree)
    for reference in Origin(owner, ("spec", "valuesSecrets")).items:
        name = reference.below("name").text
        for key in reference.below("keys").items:
            known = len(draft.sources)
            _read_secret(draft, next(iter(_named(documents, "Secret", owner, name)), None), f"Secret/{name}", key)
            for source in draft.sources[known:]:
                source.sensitive = True  # type: ignore[attr-defined]


def _as_block(owner: Document, path: KeyPath) -> Any:
    after_colon = owner.excerpt.text.index(":", owner.written.nearest(path)[1].end) + 1
    return (owner.excerpt.edit(after_colon, after_colon, " |"),)


def _read_secret(draft: Draft, secret: Document | None, label: str, key: Origin) -> None:
    plain, encoded = (secret.string(section, key.text) if secret else "" for section in ("stringData", "data"))
    if secret and plain and not plain.startswith("ENC["):
        values_file.add_embedded(draft, secret, ("stringData", key.text), label, str)
        return
    try:
        text = base64.b64decode(encoded, validate=True).decode()
    except ValueError:
        text = ""
    owner, path = (secret, ("data", key.text)) if secret and text else (key.document, key.path)
    node = owner.written.nearest(path)[2]
    text = text or draft.missing(f"{label}/{key.text}", key.place)
    values_file.add_computed(draft, text, owner.excerpt.cut(node.start, node.end), label)


def _read_set(draft: Draft, name: str, entry: Origin) -> None:
    """Integers, booleans and null are typed. All else is a string, whose commas are escaped."""
    value = entry.value
    if type(value) not in (int, str):
        quote = partial(entry.document.edit, methodcaller("put", entry.path, entry.text))
        repairs = list(attempt("Quote it", quote)) if entry.text else []
        refuse(draft, entry.document, entry.path, "a string or an integer", repairs)
        return
    is_typed = isinstance(value, int) or value.lower() in ("true", "false", "null")
    text = re.sub(r"\\*,", lambda comma: "\\" * (len(comma[0]) % 2) + comma[0], str(value))
    source = SetEntry(f"{name}={text}", "auto" if is_typed else "string", entry, entry, _as_entry)
    source.rule = RULE
    draft.sources.append(source)


def _as_entry(value: Any) -> int | str:
    if isinstance(value, list):
        return "{" + ",".join(map(as_printed, value)) + "}"
    return value if type(value) is int else "null" if value is None else as_printed(value)


def _add(content: Origin, path: KeyPath, value: Any) -> Iterator[Repair]:
    """Where there is a text already, its own source adds to it."""
    if not content.text.strip():
        change = methodcaller("put", content.path, yaml_file(with_value({}, path, value)))
        yield from attempt("", partial(content.document.edit, change))
