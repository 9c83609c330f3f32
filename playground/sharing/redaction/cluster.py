"""The secrets and the harmless words that come with the user's cluster."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from playground.addons.catalog import BY_NAME
from playground.addons.choices import ALL, OFF
from playground.common import yamltree
from playground.common.errors import PlaygroundError
from playground.evaluate import Evaluation
from playground.inputs.kustomize.generated_secrets import generated_secrets
from playground.inputs.release import Release
from playground.manifests.document import Document, parts_of
from playground.manifests.secrets import secret_spans, secret_values, with_decoded
from playground.request import File, RemoteBase
from playground.sharing.redaction.vault import Vault

IN_SECRET = "it is in a Secret"
LEADING_KEY = re.compile(r"""[\s-]*+["']?([\w./-]+)["']?:(?:\s|$)""")


def find_in_secrets(files: tuple[File, ...], releases: Sequence[Release], vault: Vault) -> None:
    """All of a Secret's data, however ordinary its words. Where a release reads it as values, its keys stay."""
    read = [each for release in releases for each in (*release.settings, *(lost.loser for lost in release.overridden))]
    keys = {step for setting in read if setting.sensitive for step in setting.path}
    for file in (file for file in files if "Secret" in file.text):
        position = 0
        for part in parts_of(file.text):
            document, position = Document(file.name, part), file.text.index(part, position)
            decoded = [text for value in secret_values(document) for text in with_decoded(value)[1:]]
            values_files = {text for text in decoded if _key_length(text, keys)}
            for index, spans in secret_spans(document).items():
                offset = position + document.line_starts[index]
                for start, end in spans:
                    if with_decoded((text := document.lines[index][start:end]).strip("\"'"))[-1] not in values_files:
                        vault.pin(file.text, (offset + start + _key_length(text, keys), offset + end), IN_SECRET)
            for plain in decoded:
                for line in re.finditer(".+", plain):
                    vault.pin(plain, (line.start() + _key_length(line[0], keys), line.end()), IN_SECRET)
            position += len(part)


def _key_length(text: str, keys: set[str | int]) -> int:
    """Of the key that the text starts with, if it is one of these."""
    start = LEADING_KEY.match(text)
    return start.end() if start and start[1] in keys else 0


def find_in_generators(files: tuple[File, ...], remote: Sequence[RemoteBase], vault: Vault) -> None:
    """The same for what kustomize makes a Secret of. Of a YAML file that is its values, so that it stays readable."""
    for key, text in generated_secrets(files, remote):
        spans = [(0, len(text.text))]
        with suppress(yamltree.YamlError):
            if key.endswith((".yaml", ".yml")) and (root := yamltree.parse(text.text)).entries:
                spans = [(node.start, node.end) for _, _, node in root.walk() if isinstance(node.value, str)]
        for span in spans:
            edit = text.edit(*span, "")
            vault.pin(text.file.text, (edit.start, edit.end), IN_SECRET)


def public_texts(evaluation: Evaluation) -> Iterator[str]:
    """What the add-ons' makers have published: their names, and the CRDs that judge this release."""
    yield " ".join([*BY_NAME, ALL, OFF])
    with suppress(PlaygroundError):
        if not evaluation.input_errors:
            yield from evaluation.cluster_state.add_ons.public_names()
            definitions = evaluation.contents.definitions.values()
            yield from (each.obj.document.text for each in definitions if each.origin == "add-on")
