"""The git generator: one entry for each directory of the repository that matches, or for each object in its files."""

import posixpath
import re

from playground.explore_results import Listed
from playground.inputs import listings
from playground.inputs.gitops.applicationset.parameters import Templates
from playground.inputs.templating.documents import NO_PLACEHOLDER
from playground.inputs.templating.variables import Origin, Variables
from playground.inputs.values import values_file


def parameters(templates: Templates, generator: Origin, outer: Variables) -> list[tuple[Variables, Origin]] | None:
    """Each entry, with what made it. None if nothing is known of the repository."""
    kind: Listed = "directories" if generator.below("directories").items else "files"
    patterns = templates.filled(generator.below(kind), outer).items
    wanted = [each.below("path") for each in patterns if not each.below("exclude").value]
    excluded = [each.below("path").text for each in patterns if each.below("exclude").value]
    found: dict[str, Origin] = {}
    for pattern in wanted:
        found |= dict.fromkeys(listings.matching(templates.draft, pattern.text, kind, pattern.place), pattern)
    if not found:
        return None
    paths = [path for path in sorted(found) if not any(listings.matches(path, pattern, kind) for pattern in excluded)]
    prefix = generator.below("pathParamPrefix").text
    if kind == "directories":
        return [(_with_path(templates, Variables(), prefix, path), found[path]) for path in paths]
    objects = [(path, each) for path in paths for each in _objects(templates, path, found[path])]
    return [
        (_with_path(templates, _read(templates, each), prefix, *posixpath.split(path)), each) for path, each in objects
    ]


def _objects(templates: Templates, path: str, pattern: Origin) -> list[Origin]:
    file = listings.exact(templates.draft, path, pattern.place)
    document = file and values_file.read_document(templates.draft, file, pattern=NO_PLACEHOLDER)
    if not document:
        return []
    return Origin(document).items if document.actual.kind == "list" else [Origin(document)]


def _read(templates: Templates, origin: Origin) -> Variables:
    variables = Variables.written_at(origin)
    return variables if templates.is_go else variables.flattened()


def _with_path(templates: Templates, variables: Variables, prefix: str, folder: str, file: str = "") -> Variables:
    folder, own = folder or ".", (*filter(None, [prefix]), "path")
    names = {"basename": posixpath.basename(folder)} | ({"filename": file} if file else {})
    names |= {f"{name}Normalized": _normalized(text) for name, text in names.items()}
    if templates.is_go:
        return variables.with_one(own, {**names, "path": folder, "segments": folder.split("/")})
    name = ".".join(own)
    flat = {name: folder} | {f"{name}.{key}": text for key, text in names.items()}
    return variables.overlaid(Variables(flat | {f"{name}[{at}]": step for at, step in enumerate(folder.split("/"))}))


def _normalized(name: str) -> str:
    return re.sub(r"[^-a-z0-9.]", "-", name.lower())[:253].strip("-.")
