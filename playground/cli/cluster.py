"""The cluster's objects on the way in, and the manifests on the way out."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from playground.common.errors import BadRequest
from playground.common.masking import secret_pattern
from playground.explore_results import Rendered
from playground.report import CHART_PREFIX
from playground.request import CheckRequest

SUFFIXES = (".yaml", ".yml", ".json")
NO_OBJECTS = ("kustomization.yaml", "kustomization.yml")
MASK_IN_BASE64 = "KioqKioqKio="  # valid under `data` and under `stringData`


def files_under(paths: Iterable[str]) -> Iterator[str]:
    """A folder stands for the YAML and JSON files in it, at any depth, but for hidden ones."""
    for written in paths:
        if not (folder := Path(written)).is_dir():
            yield written
            continue
        found = (path for path in sorted(folder.rglob("*")) if path.suffix.lower() in SUFFIXES and path.is_file())
        shown = [path for path in found if not any(step.startswith(".") for step in path.relative_to(folder).parts)]
        if not (files := [str(path) for path in shown if path.name.lower() not in NO_OBJECTS]):
            raise BadRequest(f"{written} holds no .yaml, .yml or .json file.")
        yield from files


def manifests_text(rendered: Rendered, request: CheckRequest, show_secrets: bool) -> str:
    """As `helm template --include-crds` prints them. With Secrets masked, they are still valid objects."""
    texts = [each.text for each in rendered.manifests]
    texts = texts if show_secrets else _masked(texts, request)
    sources = (each.template.removeprefix(CHART_PREFIX) for each in rendered.manifests)
    return "".join(f"---\n# Source: {source}\n{text}\n" for source, text in zip(sources, texts, strict=True))


def _masked(texts: list[str], request: CheckRequest) -> list[str]:
    """The rendered Secrets' own data, and the cluster's wherever `lookup` has put it."""
    from playground.manifests import cluster_objects  # the YAML parser is slow to import
    from playground.manifests.document import Document
    from playground.manifests.secrets import secret_forms, without_secret_data

    output, held = "\n".join(texts), set[str]()
    for file in (*request.cluster, *request.inputs):
        with suppress(BadRequest):  # most inputs are no objects
            documents = (Document("", each.outline) for each in cluster_objects.in_file(file))
            held.update(form for each in documents for form in secret_forms(each))
    pattern = secret_pattern(each for each in held if any(line and line in output for line in each.split("\n")))
    texts = [without_secret_data(Document("", text), MASK_IN_BASE64) for text in texts]
    return [pattern.sub("masked", text) for text in texts] if pattern else texts
