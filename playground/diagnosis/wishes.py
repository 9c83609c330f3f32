"""What a fix must leave standing. Where a later fault keeps the output from being read, these hold for now."""

from collections.abc import Iterable

from playground.common.values import leaves
from playground.diagnosis.rule import Wish
from playground.evaluate import Evaluation
from playground.inputs.release import Setting
from playground.manifests.document import Document
from playground.manifests.objects import decoded
from playground.render.printing import go_text, shows


def successors(after: Evaluation, document: Document) -> list[Document]:
    """The same object in a later evaluation, even if the fix changed its name."""
    alike = [each for each in after.render.documents if (each.source, each.kind) == (document.source, document.kind)]
    return [each for each in alike if each.name == document.name] or alike


def every(*wishes: Wish) -> Wish:
    return lambda after: all(wish(after) for wish in wishes)


def texts_arrive(texts: Iterable[str], documents: Iterable[Document] = ()) -> Wish:
    """Each text is within some parsed key or value: of every one of these objects or, with none, of any object."""
    texts, documents = [text.strip() for text in texts if text.strip()], list(documents)

    def wish(after: Evaluation) -> bool:
        everything = [each for each in after.render.documents if each.kind != "CustomResourceDefinition"]
        parsed = [_parsed_text(group) for group in [successors(after, each) for each in documents] or [everything]]
        return not after.render.has_output or all(shows(content, text) for content in parsed for text in texts)

    return wish


def settings_arrive(before: Evaluation, settings: Iterable[Setting], documents: Iterable[Document] = ()) -> Wish:
    """Those that reached the output still do. A switch or a null has no text to look for."""
    texts = [each.written for each in settings if isinstance(each.value, str | int | float)]
    texts = [text for text in texts if text.lower() not in ("true", "false")]
    if not before.render.has_output:
        return texts_arrive(texts)
    own = [texts_arrive([text for text in texts if shows(decoded(each.text), text)], [each]) for each in documents]
    return every(*own) if own else texts_arrive(text for text in texts if shows(before.objects.readable_text, text))


def _parsed_text(documents: Iterable[Document]) -> str:
    parts = []
    for document in documents:
        for path, value in leaves(document.data):
            parts += [*map(str, path), str(value) if type(value) is int else go_text(value)]
        parts += [decoded(document.text).removeprefix(document.text)] if document.kind == "Secret" else []
    return "\n".join(parts)
