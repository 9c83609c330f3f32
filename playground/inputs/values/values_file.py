"""Reads YAML as a values file, wherever it stands."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce

from playground.common import yamltree
from playground.common.values import KeyPath, merged
from playground.common.yamltree import YamlError
from playground.inputs import deployer_choice, stray
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Excerpt, in_comment_line, swapped, without_lines
from playground.inputs.editing.spelling import JSON, YAML
from playground.inputs.editing.tree_editor import TreeText
from playground.inputs.release import Problem, Repair
from playground.inputs.source import Source, attempt
from playground.inputs.values import placeholders, yaml_repairs
from playground.inputs.values.placeholders import Filled, Filler
from playground.inputs.values.tree_source import Document, TreeSource
from playground.report import Place, Severity

SEPARATOR = re.compile(r"^---(?=[ \t]*(?:#.*)?$)", re.MULTILINE)
CONTENT = re.compile(r"^[ \t]*(?!---|\.\.\.\s*$)[^\s#%]", re.MULTILINE)
BASE_FILE = re.compile(r"(?:^|/)(?:values|base|common|defaults?)\.[a-z.]+$")
NOT_A_MAP = (
    "error unmarshaling JSON: while decoding JSON: json: "
    "cannot unmarshal {} into Go value of type map[string]interface {{}}"
)
ACTION = re.compile(r"\{\{[^{}\n\U000f0000-\U000ffffd]{0,300}\}\}")
MOST_MERGES = 20
Wording = Callable[[str], str]  # puts the YAML library's complaint into the deployer's words


def read_values_files(draft: Draft) -> None:
    hand_over_verbatim(draft)
    for file in draft.unused_files():
        add_helm_file(draft, file)


def hand_over_verbatim(draft: Draft) -> None:
    """From here on, Helm gets the user's own text."""
    draft.verbatim = [source.document.text for source in draft.sources if isinstance(source, TreeSource)], []


def add_helm_file(
    draft: Draft, file: Excerpt, name: str = "", pattern: Filler = placeholders.PLACEHOLDER
) -> list[TreeSource]:
    """As `helm -f` reads it."""
    name = name or file.file.name
    sources = add_values(
        draft, file, name, lambda cause: f"failed to parse {name}: {cause}", deployer_choice.is_helm4(draft), pattern
    )
    if draft.verbatim:
        filled_in = any(source.document.written is not source.document.actual for source in sources)
        draft.verbatim[0].extend([source.document.text for source in sources] if filled_in else [file.text])
    return sources


def add_values(
    draft: Draft,
    file: Excerpt,
    name: str,
    wording: Wording,
    every: bool = False,
    pattern: Filler = placeholders.PLACEHOLDER,
) -> list[TreeSource]:
    """One source for the first document or, with `every`, for each."""
    spans = document_spans(file.text)
    if not every:
        note_ignored_documents(draft, file)
    sources = []
    for start, end in spans if every else spans[:1]:
        part = file if len(spans) == 1 else file.cut(start, end)
        if every and not part.text.endswith("\n"):
            part = part.cut(0, len(part.text), [(len(part.text), len(part.text), "\n")])  # as Helm 4's reader does
        document = read_document(draft, part, wording, pattern)
        if document and is_values(draft, document, wording):
            draft.problems += yaml_repairs.unread_rest(document.excerpt, document.written)
            sources.append(TreeSource(name, document))
    draft.sources += sources
    return sources


def note_position(sources: Sequence[Source], position: int, is_first: bool) -> None:
    """A base file is often named last by people who know that settings beat it. Any other is there to override."""
    for index, source in enumerate(sources):
        source.position = 0 if is_first and not index and BASE_FILE.search(source.name) else position


def document_spans(text: str) -> list[tuple[int, int]]:
    starts = [match.start() for match in SEPARATOR.finditer(text)]
    if starts and not CONTENT.search(text, 0, starts[0]):
        del starts[0]
    return list(zip([0, *starts], [*starts, len(text)], strict=True))


def read_document(
    draft: Draft, excerpt: Excerpt, wording: Wording = str, pattern: Filler = placeholders.PLACEHOLDER
) -> Document | None:
    """Placeholders get stand-ins. What does not parse becomes a problem."""
    filled = pattern(draft, excerpt) if callable(pattern) else _fill_in(draft, excerpt, pattern)
    skeleton, text = filled.skeleton, filled.text
    try:
        written = yamltree.parse(skeleton.text)
    except YamlError as error:
        words = wording(yaml_repairs.tool_words(skeleton.text, error))
        draft.problems.append(replace(yaml_repairs.syntax_problem(skeleton, error), tool_message=words, modelled=True))
        return None
    try:
        actual = written if skeleton is excerpt else yamltree.parse(text)
    except YamlError as error:
        message = f"With its stand-ins filled in, this is not valid YAML: {error}."
        draft.problems.append(Problem("yaml-syntax", message, (skeleton.line_place(error.offset),)))
        return None
    is_json = written.style == "flow" and bool(written.entries) and written.entries[0][0].style == '"'
    document = Document(skeleton, written, actual, text, JSON if is_json else YAML)
    note_stray_characters(draft, document)
    return document if skeleton is excerpt else _with_holes_known(document, filled)


def _with_holes_known(document: Document, filled: Filled) -> Document:
    def holes(start: int, end: int) -> list[str]:
        return placeholders.HOLE.findall(filled.skeleton.text, start, end)

    return replace(
        document,
        unknown=lambda start, end: not filled.guessed.isdisjoint(holes(start, end)),
        secret=lambda start, end: not filled.secret.isdisjoint(holes(start, end)),
        origins=lambda path, *span: tuple(place for hole in holes(*span) for place in filled.origins.get(hole, ())),
        setters=filled.setters,
    )


def note_stray_characters(draft: Draft, document: Document) -> None:
    if offsets := yaml_repairs.stray_offsets(document.excerpt.text, document.written):
        severity: Severity = "warning" if document.actual.kind == "map" else "error"
        draft.problems.append(stray.stray_problem(document.excerpt, offsets, severity))


def read_computed(draft: Draft, text: str, origin: Excerpt, wording: Wording) -> Document | None:
    """Values that are made from all of `origin`, so that they are placed there and cannot be edited."""
    whole = origin.cut(0, len(origin.text), [(0, len(origin.text), text)])
    known = len(draft.problems)
    document = read_document(draft, whole, wording)
    document = document and replace(document, editable=False)
    valid = document and is_values(draft, document, wording)
    draft.problems[known:] = [replace(problem, repairs=()) for problem in draft.problems[known:]]
    return document if valid else None


def add_computed(draft: Draft, text: str, origin: Excerpt, name: str, wording: Wording = str) -> list[TreeSource]:
    document = read_computed(draft, text, origin, wording) if text else None
    sources = [TreeSource(name, document)] if document else []
    draft.sources += sources
    if draft.verbatim and text:
        draft.verbatim[0].append(text)
    return sources


def is_values(draft: Draft, document: Document, wording: Wording) -> bool:
    root = document.actual
    if root.kind != "map" and root.value is not None:
        if not any(problem.kind == "stray-character" and problem.severity == "error" for problem in draft.problems):
            draft.problems.append(_not_a_map(document, wording))
        return False
    if not re.search(r"\.(?:inf|nan)", document.text, re.IGNORECASE):
        return True
    for path, _, node in root.walk():
        if isinstance(node.value, float) and not math.isfinite(node.value):
            quote = attempt("Quote it", lambda: document.edit(lambda tree: tree.put(path, node.text)))  # noqa: B023
            message = f"{node.text} is a number that JSON cannot hold, so Helm refuses the file."
            words = wording("error converting YAML to JSON: json: unsupported value")
            places = (document.place(*path),)
            draft.problems.append(Problem("yaml-syntax", message, places, "error", "", words, True, tuple(quote)))
            return False
    return True


def _not_a_map(document: Document, wording: Wording) -> Problem:
    value, excerpt = document.actual.value, document.excerpt
    kind = {list: "array", str: "string", bool: "bool"}.get(type(value), "number")
    mended = re.sub(r"(?m)^( *[\w./-]+)(?::(?=\S)| *= *)", r"\1: ", excerpt.text)
    repairs = attempt("Write `key: value`", lambda: excerpt.rewrite(mended) if document.editable else ())
    return Problem(
        "values-not-a-map",
        f"Values must be keys with values, but this is {'a list' if kind == 'array' else 'one ' + kind}.",
        (document.place(),),
        explanation="Each setting is written as `key: value`, with a space after the colon.",
        tool_message=wording(NOT_A_MAP.format(kind)),
        modelled=True,
        repairs=(*repairs, *without_dashes(document, ())),
    )


def without_dashes(document: Document, path: KeyPath) -> Iterator[Repair]:
    """For a list of maps where one map belongs."""
    items = document.get(*path)
    if isinstance(items, list) and items and all(isinstance(item, dict) for item in items):
        tree = reduce(merged, items)
        yield from attempt("Remove the dashes", lambda: document.edit(lambda text: text.put(path, tree)))


def _fill_in(draft: Draft, excerpt: Excerpt, pattern: re.Pattern[str]) -> Filled:
    matches = [match for match in pattern.finditer(excerpt.text) if not in_comment_line(excerpt.text, match.start())]
    if matches:
        meant = _meant_as_placeholders(placeholders.with_holes(excerpt, [match.span() for match in matches]).text)
        variables = {index for index, match in enumerate(matches) if match[0].startswith("$")}
        is_escaped = any(match[0] == placeholders.ESCAPED_DOLLAR for match in matches)
        if pattern is placeholders.IN_FLUX and (is_escaped or meant & variables):
            meant |= variables  # Flux substitutes all of an object, or none of it
        matches = [match for index, match in enumerate(matches) if index in meant]
    if not matches:
        return Filled(excerpt, excerpt.text)
    skeleton = placeholders.with_holes(excerpt, [match.span() for match in matches])
    values, guessed = {}, set()
    for index, match in enumerate(matches):
        name, hole = match[0], placeholders.hole(index)
        if (
            known := "$" if name == placeholders.ESCAPED_DOLLAR else draft.variables.get(name.strip("${}"))
        ) is not None:
            values[hole] = known
            continue
        values[hole] = draft.stand_in(name, excerpt.place(*match.span()), placeholders.default_of(name))
        guessed |= {hole} if draft.is_guess(name) else set()
    return Filled(skeleton, placeholders.filled(skeleton.text, values), frozenset(guessed))


def _meant_as_placeholders(skeleton: str) -> set[int]:
    """In a script, a sentence or markup, `${x}` and `<x>` are content. A template's action makes no sentence."""
    try:
        scalars = [node for _, *pair in yamltree.parse(skeleton).walk() for node in pair if node.kind == "scalar"]
    except YamlError:
        return set(placeholders.holes_in(skeleton))
    texts = (ACTION.sub("", node.text) for node in scalars if node.style not in ("|", ">"))
    return {index for text in texts if not re.search(r"\s|</", text) for index in placeholders.holes_in(text)}


def note_ignored_documents(draft: Draft, file: Excerpt) -> None:
    spans = document_spans(file.text)
    ignored = [match for start, end in spans[1:] if (match := CONTENT.search(file.text, start, end))]
    if not ignored:
        return
    places: list[Place] = [file.line_place(ignored[0].end()), file.line_place(spans[1][0])]
    repairs: Iterator[Repair] = attempt(
        "Join the documents",
        lambda: file.rewrite(_merged(swapped(file.text, *(without_lines(file.text, at, at) for at, _ in spans[1:])))),
    )
    draft.problems.append(
        Problem(
            "ignored-input",
            f"Everything after the `---` on line {places[1].line} is ignored.",
            tuple(places),
            "warning",
            "Only the first YAML document of these values is read. Helm 4 alone merges the documents of a file.",
            repairs=tuple(repairs),
        )
    )


def _merged(text: str) -> str:
    """With each repeated key merged into one, as Helm 4 merges documents."""
    tree = TreeText(text)
    for _round in range(MOST_MERGES):
        if not (repeats := yamltree.parse(tree.text).repeated_keys()):
            break
        path, (first, *_, last) = next(iter(repeats.items()))
        is_map = first[1].entries and last[1].entries
        tree = tree.merge_repeat(path, *last) if is_map else tree.drop_repeat(path, *first)
    return tree.text


def add_embedded(
    draft: Draft,
    document: Document,
    path: KeyPath,
    name: str,
    wording: Wording,
    pattern: Filler = placeholders.PLACEHOLDER,
) -> list[TreeSource]:
    """Values in a string of a manifest. Only a literal block can be edited in place."""
    excerpt, node = document.excerpt, document.written.nearest(path)[2]
    if node.style != "|" or not (block := document.text_at(path)):
        known = len(draft.problems)
        sources = add_computed(draft, document.string(*path), excerpt.cut(node.start, node.end), name, wording)
        if node.style == ">":
            repairs = (Repair("Keep the line breaks, with `|`", (excerpt.edit(node.start, node.start + 1, "|"),)),)
            why = "A `>` folds the lines under it into one."
            draft.problems[known:] = [replace(p, explanation=why, repairs=repairs) for p in draft.problems[known:]]
        return sources
    return add_values(draft, block, name, wording, pattern=pattern)
