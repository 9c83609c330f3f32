"""The secrets and the harmless words that come with the user's cluster."""

from collections.abc import Iterator
from contextlib import suppress

from playground.addons.catalog import BY_NAME
from playground.addons.choices import ALL, OFF
from playground.common import yamltree
from playground.common.errors import PlaygroundError
from playground.evaluate import Evaluation
from playground.inputs.kustomize.generated_secrets import generated_secrets
from playground.manifests.document import Document, parts_of
from playground.manifests.secrets import secret_spans, secret_values, with_decoded
from playground.request import File
from playground.sharing.redaction.vault import Vault

IN_SECRET = "it is in a Secret"


def find_in_secrets(files: tuple[File, ...], vault: Vault) -> None:
    """All of a Secret's data, however ordinary its words."""
    for file in (file for file in files if "Secret" in file.text):
        position = 0
        for part in parts_of(file.text):
            document, position = Document(file.name, part), file.text.index(part, position)
            for index, spans in secret_spans(document).items():
                offset = position + document.line_starts[index]
                for start, end in spans:
                    vault.pin(file.text, (offset + start, offset + end), IN_SECRET)
            for plain in (text for value in secret_values(document) for text in with_decoded(value)):
                vault.pin(plain, (0, len(plain)), IN_SECRET)
            position += len(part)


def find_in_generators(files: tuple[File, ...], vault: Vault) -> None:
    """The same for what kustomize makes a Secret of. Of a YAML file that is its values, so that it stays readable."""
    for key, text in generated_secrets(files):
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
