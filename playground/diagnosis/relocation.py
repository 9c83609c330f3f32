"""Where a key may belong instead, by what the chart and Kubernetes know, and the fix that takes it there."""

import re
from collections.abc import Iterator
from typing import Any

from playground.cluster.schema import FieldSchema
from playground.cluster.violation import Violation
from playground.common.names import likeness, nearest_names, words
from playground.common.values import MISSING, KeyPath, leaves, overlaps, same, up_to_list, value_at
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import keys
from playground.diagnosis.rule import Candidate
from playground.diagnosis.written_keys import key_above, slid_out_of
from playground.inputs.release import Rename
from playground.manifests.document import Document
from playground.manifests.kube_object import mapping
from playground.render.templates.reads import ANY

RESOURCE_LISTS, RESOURCES = ("limits", "requests"), ("cpu", "memory", "storage", "ephemeral-storage")
CAMEL_CASE = re.compile(r"[a-z]+[A-Z]\w*")


def relocation(*renames: Rename) -> Candidate:
    paths, targets = [each.path for each in renames], [each.to for each in renames]
    if str(paths[0][-1]).split(".")[1:] == list(targets[0][len(paths[0]) :]) != []:
        return Candidate(f"Nest `{paths[0][-1]}`", renames)
    verb = "Rename" if all(each.path[:-1] == each.to[:-1] for each in renames) else "Move"
    return Candidate(f"{verb} {keys(paths)} to {keys(targets)}", renames)


def one_level_down(context: DiagnosisContext, path: KeyPath) -> Iterator[KeyPath]:
    """Into the section just above the key, if the chart reads it there or Kubernetes has such a field there."""
    above = key_above(context.evaluation.release.values, path)
    if (
        not above
        or not isinstance(context.written(above), dict | None)
        or context.written((*above, path[-1])) is not MISSING
    ):
        return
    outline, target = context.evaluation.renderer.outline, (*above, path[-1])
    # An entry that you named yourself, and then left empty, was meant to hold something.
    is_left_empty = not outline.names_key(above) and slid_out_of(context.evaluation, above) == path
    if (
        outline.names_key(target)
        or (is_left_empty and isinstance(context.written(path), dict))
        or any(path[-1] in _fields_in(context, *at) for at in _rendered_as(context, above)[:1])
    ):
        yield target


def one_level_up(context: DiagnosisContext, path: KeyPath) -> Iterator[KeyPath]:
    """Out of its section, to the nearest level at which Kubernetes or the chart has a key of that name."""
    outline, fields = context.evaluation.renderer.outline, [each.field for each in context.fault.violations[:1]]
    is_field = any(field[-1:] == path[-1:] and path[-1] in context.fields_at(field[:-2]) for field in fields)
    if is_field and len(path) > 2 and isinstance(path[-2], str):
        yield (*path[:-2], path[-1])
    targets = ((*path[:length], path[-1]) for length in reversed(range(len(up_to_list(path[:-1])))))
    if (target := next(filter(outline.names_key, targets), None)) and context.written(target) is MISSING:
        yield target


def outer_namesake(context: DiagnosisContext, path: KeyPath) -> KeyPath | None:
    """For a number or a boolean in a map of free names: the unset key beside that map, of the same name and type."""
    value, target = context.written(path), (*path[:-2], path[-1])
    if len(path) < 2 or not isinstance(value, int | float) or context.evaluation.renderer.outline.names_key(path):
        return None
    default = context.default(target)
    is_alike = isinstance(default, int | float) and isinstance(default, bool) == isinstance(value, bool)
    return target if is_alike and context.written(target) is MISSING else None


def for_unknown_field(context: DiagnosisContext, violation: Violation, path: KeyPath) -> Iterator[KeyPath]:
    """For a key that is passed on as a field which Kubernetes does not have. The likeliest first."""
    assert violation.document
    name, field = str(path[-1]), violation.field
    spellings = nearest_names(name, violation.alternatives)
    yield from ((*path[:-1], each) for each in spellings if likeness(name, each) > 0.8)
    inner = set(value) if isinstance(value := context.written(path), dict) else set()
    if inner and inner <= set(violation.alternatives):
        yield path[:-1]  # the key is a level too many
    if len(path) > 2 and isinstance(path[-2], str) and name in context.fields_at(field[:-2]):
        yield (*path[:-2], name)
    yield from ((*path[:-1], host, name) for host in _hosts(context, violation, path, inner))
    outline = context.evaluation.renderer.outline
    siblings = [str(each[-1]) for each in outline.keys if len(path) > 1 and each[:-1] == path[:-2]]
    # Beside a key that was left empty, the likelier cause is the template's indentation.
    if siblings and None not in mapping(value_at(violation.document.data, field[:-1])).values():
        yield from ((*path[:-2], each, name) for each in nearest_names(str(path[-2]), siblings))
    further = ((*path[:-1], each) for each in spellings if likeness(name, each) <= 0.8)
    yield from (each for each in further if context.written(each) is MISSING)


def for_other_level(context: DiagnosisContext, violation: Violation) -> Iterator[Rename]:
    """Into the value that fills the namesake of the field's parent: the container's `securityContext` for the pod's."""
    assert violation.document
    outline, (*parent, name) = context.evaluation.renderer.outline, violation.field
    wanted, files = set(words(str(parent[-1]))) if parent else set(), {use.token.file for use in context.uses}
    for path in context.counterparts[:1] if wanted else ():
        maps = [
            pattern
            for pattern, readers in outline.readers.items()
            if pattern and ANY not in pattern and not overlaps(pattern, path) and wanted <= set(words(str(pattern[-1])))
            if any(use.token.file in files and use.token.prints for _, use in readers)
            if isinstance(context.default(pattern), dict) and context.written((*pattern, name)) is MISSING
        ]
        beside = [each for each in maps if each[:-1] in (path[:-1], path[:-2])]
        yield from (Rename(path, (*each, name)) for each in beside if len(beside) == 1)


def for_missing_field(context: DiagnosisContext, violation: Violation) -> Iterator[Rename]:
    """The user's keys that could be a field which is required: misspelt, a level too high, or the only stray."""
    assert violation.document
    document, field = violation.document, violation.field
    depth = max(length for length in range(len(field)) if isinstance(value_at(document.data, field[:length]), dict))
    if not (entry := written_as(context, document, field[:depth])):
        return
    name, written, known = str(field[depth]), mapping(context.written(entry)), context.fields_at(field[:depth])
    rendered = mapping(value_at(document.data, field[:depth]))
    strays = [each for each in written if each in rendered and each not in known]
    # An upper-case key is a variable's name, and no field's.
    is_only = len(strays) == 1 and known and depth == len(field) - 1 and not strays[0].isupper()
    guesses = nearest_names(name, strays)[:1] or (strays if is_only else [])
    yield from (Rename((*entry, each), (*entry, name)) for each in guesses if written.get(name) is None)
    target = (*entry, *field[depth:])
    if len(target) > 1 and isinstance(context.written(higher := (*target[:-2], target[-1])), str | int | list | dict):
        yield Rename(higher, target)


def for_refused_key(context: DiagnosisContext, violation: Violation) -> Iterator[Rename]:
    """For an entry of a map that takes only certain names, as `limits` does."""
    field = violation.field
    for path in context.counterparts if len(field) > 1 and field[-2] in RESOURCE_LISTS else ():
        for name in nearest_names(str(path[-1]), RESOURCES, 0.8)[:1] if path[-1] not in RESOURCES else ():
            yield Rename(path, (*path[:-1], name))


def written_as(context: DiagnosisContext, document: Document, field: KeyPath) -> KeyPath | None:
    """The user's map that was rendered as this one."""
    found = context.counterpart(document, field)
    if found and isinstance(context.written(found), dict):
        return found
    rendered = mapping(value_at(document.data, field))
    parents = dict.fromkeys(
        each.path[:length] for each in context.evaluation.release.settings for length in range(1, len(each.path))
    )
    alike = {
        path: _agreement(own, rendered)
        for path in parents
        if set(own := mapping(context.written(path))) == set(rendered)
    }
    best = [path for path, score in alike.items() if score == max(alike.values())]
    return best[0] if len(best) == 1 and rendered else None


def _hosts(context: DiagnosisContext, violation: Violation, path: KeyPath, inner: set[str]) -> list[str]:
    """The neighbour that takes the key: the one just above it, or else the only one that could."""
    assert violation.document
    name, parent = str(path[-1]), violation.field[:-1]
    hosts = context.hosts_of(name) + [
        each for each in RESOURCE_LISTS if each in violation.alternatives and name in RESOURCES
    ]
    if len(hosts) > 1 and inner:
        hosts = [each for each in hosts if inner <= set(context.fields_at((*parent, each, name)))]
    above = key_above(context.evaluation.release.values, path)
    if above and above[-1] in violation.alternatives and isinstance(context.written(above), dict | None):
        schema = _schema(context, violation.document, (*parent, above[-1]))
        is_open = schema and schema.type == "object" and not schema.properties and above[-1] not in RESOURCE_LISTS
        # A map of texts takes any name, but one in camel case is more likely a field of another version.
        is_entry = isinstance(context.written(path), str) and not hosts and not CAMEL_CASE.fullmatch(name)
        if above[-1] in hosts or (is_open and is_entry):
            return [str(above[-1])]
    begun = [each for each in hosts if isinstance(context.written((*path[:-1], each)), dict | None)]
    return begun or hosts if len(begun or hosts) == 1 else []


def _rendered_as(context: DiagnosisContext, path: KeyPath) -> list[tuple[Document, KeyPath]]:
    """The fields that hold all of the user's map, those with a name like its own first."""
    own = list(leaves(context.written(path)))
    if not own or context.evaluation.render.error:
        return []
    inner, found = own[0][0], []
    for document in context.evaluation.render.documents:
        if str(inner[0]) in document.text and document.kind != "CustomResourceDefinition":
            ends = (field for field, _ in leaves(document.data) if field[-len(inner) :] == inner)
            fields = (field[: -len(inner)] for field in ends)
            found += [
                (document, field)
                for field in fields
                if _agreement(context.written(path), value_at(document.data, field)) == len(own)
            ]
    return sorted(found, key=lambda at: -likeness(str(path[-1]), "".join(map(str, at[1][-1:]))))


def _fields_in(context: DiagnosisContext, document: Document, field: KeyPath) -> tuple[str, ...]:
    if field[-1:] and field[-1] in RESOURCE_LISTS:
        return RESOURCES
    return schema.properties if (schema := _schema(context, document, field)) else ()


def _schema(context: DiagnosisContext, document: Document, field: KeyPath) -> FieldSchema | None:
    return context.evaluation.cluster.field_schema(document, field, context.evaluation.known_crds)


def _agreement(written: Any, rendered: Any) -> int:
    return sum(same(value_at(rendered, path), value) for path, value in leaves(written))
