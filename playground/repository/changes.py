"""What differs between a folder and its base, release by release."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import fields, is_dataclass, replace

from playground.common.caches import fingerprint
from playground.inputs.release import PostRenderer, Release
from playground.report import Place
from playground.repository.entries import Entry
from playground.repository.plan import Base
from playground.repository.releases import Found, Revision
from playground.silencing import COMMENT

# The fields of a release that say where something is written, and not what is deployed. A new field counts.
POSITIONAL = re.compile(
    r"write|\w*place|cluster|layers|settings|overridden|reshaped|problems|gaps|assumptions|secrets|resources?|claims|also_named"
)
IS_FLUX_OR_KUSTOMIZE = re.compile(
    r"(?m)^apiVersion:.*(?:fluxcd\.io|kustomize\.config|argoproj\.io)|^resources:\s*[\[-]"
)
JUDGES = re.compile(r"(?m)^kind: *\W?\w*(?:Namespace|Policy|LimitRange|Quota|Configuration|Definition)")


def touched_entries(head: Revision, old: Revision, base: Base) -> tuple[list[Entry], list[Entry]] | None:
    """Spares reading the others. None if a changed file may bear on any of them, as values or a chart may."""
    changed = {*base.added, *base.changed}
    paths = {each: {*side.paths_of(each)} for side in (head, old) for each in side.entries}
    known = set().union(*paths.values()) - head.cluster.paths - old.cluster.paths

    def is_contained(path: str) -> bool:
        is_named_by_none = path.endswith(".tf") or bool(IS_FLUX_OR_KUSTOMIZE.search(head.tree.text(path)))
        return path.lower().endswith(".md") or (path in known and is_named_by_none and path not in base.added)

    if not all(map(is_contained, changed)):
        return None
    untouched = {each for each in {*head.entries} & {*old.entries} if changed.isdisjoint(paths[each])}

    def touched_part(entry: Entry) -> Entry:
        """One file may hold hundreds of Flux Kustomizations, each of which takes a build."""
        if not (entry.is_built and entry in head.entries and entry in old.entries):
            return entry
        needed = head.needed_with(entry, changed) | old.needed_with(entry, changed)
        return replace(entry, paths=tuple(filter(needed.__contains__, entry.paths))) if needed else entry

    parts = {each: touched_part(each) for each in paths.keys() - untouched}
    return [parts[each] for each in head.entries if each in parts], [parts[e] for e in old.entries if e in parts]


def deployed(found: Found) -> bytes:
    """Equal for two readings that deploy the same, so that a neighbour's edit in a shared file is no change."""
    release, request = found.release, found.request
    if not release or any(problem.severity == "error" for problem in release.problems):
        return fingerprint(request.inputs, request.remote_bases, found.obstacle)
    comments = [match[0] for file in request.inputs for match in COMMENT.finditer(file.text)]
    return fingerprint(release_fingerprint(release), comments, [file.text.strip() for file in request.cluster])


def release_fingerprint(release: Release) -> bytes:
    messages = [each.message for each in release.problems] + [each.message for each in release.gaps]
    return fingerprint(
        [_placeless(getattr(release, each.name)) for each in fields(release) if not POSITIONAL.fullmatch(each.name)],
        [re.sub(r"\d+", "", message) for message in messages],
        [(each.loser.path, each.cause) for each in release.overridden],
        [file.text.strip() for file in release.cluster if JUDGES.search(file.text)],
    )


def _placeless(value: object) -> object:
    if isinstance(value, PostRenderer):
        return value.up_to(None)
    if isinstance(value, tuple):
        return tuple(map(_placeless, value))
    if is_dataclass(value):
        return None if isinstance(value, Place) else [_placeless(getattr(value, each.name)) for each in fields(value)]
    return value


def counterparts(head: Sequence[Found], old: Sequence[Found]) -> dict[int, int]:
    """By position. One that has moved or was renamed in its file is still the release that Helm knows."""
    pairs: dict[int, int] = {}
    keys: tuple[Callable[[Found], Hashable], ...] = (_as_written, _installed_by_entry, _installed, _as_named)
    for key in keys:
        theirs = _unique((at, key(each)) for at, each in enumerate(old) if at not in {*pairs.values()})
        mine = _unique((at, key(each)) for at, each in enumerate(head) if at not in pairs)
        pairs |= {mine[each]: theirs[each] for each in mine.keys() & theirs.keys() if each}
    return pairs


def _unique(keyed: Iterable[tuple[int, Hashable]]) -> dict[Hashable, int]:
    keyed = list(keyed)
    counts = Counter(key for _, key in keyed)
    return {key: at for at, key in keyed if counts[key] == 1}


def _as_written(found: Found) -> Hashable:
    return found.name, _installed(found)


def _installed_by_entry(found: Found) -> Hashable:
    return _installed(found) and (found.entry.label, _installed(found))


def _installed(found: Found) -> Hashable:
    release = found.release
    return (release.namespace, release.name) if release and release.name not in release.defaulted else None


def _as_named(found: Found) -> Hashable:
    return found.name
