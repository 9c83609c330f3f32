"""Why kustomize refuses a deployment, and at which line."""

from bisect import bisect_left
from collections.abc import Iterator

from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.kustomize.staging import Staging
from playground.inputs.release import Problem
from playground.inputs.values import values_file
from playground.inputs.values.placeholders import NO_PLACEHOLDER
from playground.inputs.values.tree_source import Document, TreeSource
from playground.report import Place
from playground.request import CheckRequest

LONGEST_REASON = 300


def build_problems(request: CheckRequest, staging: Staging) -> list[Problem]:
    error, notes = staging.build()[1], Draft(request)
    for text in _texts(staging):
        if document := values_file.read_document(notes, text, lambda _: error, NO_PLACEHOLDER):
            notes.problems += _repeated_keys(document, error) if "already defined" in error else ()
    if found := [each for each in notes.problems if each.severity == "error"]:
        return found
    reason = " ".join(error.rpartition("': ")[2].split())[-LONGEST_REASON:]
    message = f"kustomize cannot build this: {reason}"
    return [Problem("invalid-resource", message, _places(staging, error), tool_message=error)]


def _texts(staging: Staging) -> Iterator[Excerpt]:
    yield from (each.excerpt for each in staging.kustomizations.values() if each.excerpt.text)
    yield from (each.excerpt for each in staging.resources.values())
    yield from (each.manifest.excerpt for each in staging.patches if each.manifest)


def _repeated_keys(document: Document, error: str) -> Iterator[Problem]:
    if document.actual.repeats:
        (source := TreeSource("", document)).apply({}, {}, 0)
        repeats = {each.places: each for each in source.overridden if each.cause == "repeated-key"}
        for places, each in repeats.items():
            message = "A key is repeated, which kustomize refuses."
            yield Problem("yaml-syntax", message, (*places, each.loser.place), tool_message=error, repairs=each.repairs)


def _places(staging: Staging, error: str) -> tuple[Place, ...]:
    """The first patch with which the build fails, else the file that the error names."""
    patches = staging.patches
    count = bisect_left(range(len(patches)), True, key=lambda most: bool(staging.again(most_patches=most).build()[1]))
    if count:
        patch = patches[count - 1]
        return (patch.manifest.place, patch.place) if patch.manifest else (patch.place,)
    named = [(error.rfind(f"{name.rpartition('/')[2]}'"), each.place) for name, each in staging.resources.items()] + [
        (error.rfind(f"{folder}'"), each.place()) for folder, each in staging.kustomizations.items() if each.text
    ]
    at, place = max(named, key=lambda pair: pair[0], default=(-1, None))
    root = staging.kustomizations[staging.folder]
    if at < 0 or not place:
        return (root.place() if root.text or not staging.flux else staging.flux.place("spec", "path"),)
    return (place,)
