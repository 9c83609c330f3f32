"""The texts that a `secretGenerator` puts into a Secret, whether or not a release reads it."""

from collections.abc import Iterator, Sequence

from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.kustomize.entries import Entry, as_document
from playground.inputs.kustomize.files import Files
from playground.inputs.kustomize.fragments import of_generator
from playground.request import File, RemoteBase

FIELD = "secretGenerator"


def generated_secrets(inputs: Sequence[File], remote: Sequence[RemoteBase]) -> Iterator[tuple[str, Excerpt]]:
    """Each with its key in the Secret."""
    if not remote and not any(FIELD in file.text for file in inputs):
        return
    files = Files({file.name: file.text for file in inputs}, remote)
    for folder, path in files.kustomizations.items():
        owner = as_document(files.kustomization(path))
        for index in range(owner.count(FIELD)):
            for each in of_generator(Entry(owner, (FIELD, index), folder), files):
                yield from [(str(each.at[-1]), each.text or owner.whole(each.within))] if each.at else []
