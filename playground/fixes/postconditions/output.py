"""The mended value arrives where it was meant to, and every other value stays where it was."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from playground.common.names import SAME_WORD, likeness, nearest_names, stems
from playground.common.values import KeyPath, dotted, is_within, value_at
from playground.diagnosis.complaints import Required
from playground.diagnosis.faults import refusals
from playground.diagnosis.key_meanings import SWITCHES, is_addition
from playground.fixes.change import EMPTY, Change
from playground.inputs.release import Setting
from playground.manifests.document import Document
from playground.manifests.objects import decoded
from playground.render.printing import go_text, shows
from playground.render.sourcemap import provenance
from playground.render.subcharts import file_of
from playground.render.templates.outline import generalised

# A fix may take what such a field holds elsewhere. In such an object, the server could not tell which fields those are.
WRONG_FIELDS, WRONG_OBJECTS = ("unknown-field", "type"), ("malformed", "removed-api", "unknown-kind")
OBJECT = re.compile("^kind:", re.MULTILINE)
QUOTE, QUOTING = re.compile("[\"'`]"), re.compile(r"""["'`{}\\]""")


@dataclass(frozen=True)
class Leaf:
    """A rendered scalar."""

    document: Document
    field: KeyPath
    offset: int
    text: str
    items: frozenset[str]  # the names of the list items that it is in

    @property
    def place(self) -> KeyPath:
        return generalised(self.field)

    def holds(self, text: str) -> bool:
        """As its value or, as in a map of labels, as its key."""
        return shows(self.text, text) or text in self.field[-1:]


def keeps_objects(change: Change) -> bool:
    """Leaving out the object that shows a fault mends nothing, unless the user switched off all that it is for."""
    if change.after.render.error or all(map(change.successors, change.fault.documents)):
        return True
    own = change.context.settings
    is_emptied = bool(change.fault.says(Required) and own) and all(each.value is False for each in own)
    gone = [each for each in change.before.render.documents if not change.successors(each)]
    return is_emptied and gone == change.fault.documents and not (change.mended or change.dropped or change.is_patch)


def evades_no_guard(change: Change) -> bool:
    """A value that the user never wrote satisfies a chart's own check only if the template then renders its objects."""
    failure, after = change.fault.failure, change.after
    if not (failure and failure.raised and change.added) or change.mended:
        return True
    file = failure.stack[-1].token.file if failure.stack else failure.file
    is_rendered = any(file_of(after.chart, each.source) == file for each in after.render.documents)
    return after.render.has_output and (is_rendered or not OBJECT.search(after.chart.file(file).text))


def drops_no_setting(change: Change) -> bool:
    """A setting is taken out only if it asks for nothing, or the output holds its value without it."""
    # Nobody wrote a stray as a setting: it is the rest of a value that a comma cut short.
    strays = [path for text in change.before.release.reshaped for path in text.strays]
    asking = [
        each
        for each in change.dropped
        if each.value not in EMPTY and not any(is_within(each.path, stray) for stray in strays)
    ]
    after = change.after
    return not asking or (
        change.before.render.has_output
        and not after.render.error
        and all(shows(after.objects.readable_text, each.written) for each in asking)
    )


def keeps_fields(change: Change) -> bool:
    """A value that was rendered is still in the same field of the same list item, unless that place was the fault."""
    if not (change.before.render.has_output and change.after.render.has_output) or _switches_off(change):
        return True
    respelt = {*change.superseded, *(pair.old for pair in change.mended if not pair.keeps_text)}
    settings = [each for each in change.before.release.settings if each not in respelt and _text(each)]
    suspects: dict[provenance.Line, list[KeyPath]] = {}
    for document in _changed(change.before.render.documents, change.after.render.documents):
        if any(each.error for each in change.successors(document)):
            continue  # a further fault, which the verifier judges
        if not _keeps_faulty_lines(change, document, settings):
            return False
        for leaf, lost in _displaced(change, document, settings):
            suspects.setdefault((document, document.line_at(leaf.offset)), []).extend(lost)
    # The text alone may be a coincidence.
    sources = provenance.source_values(change.before.renderer, suspects)
    return not any(set(paths) & set(sources[line]) for line, paths in suspects.items())


def trades_nothing(change: Change) -> bool:
    """To give a setting an effect, a fix may open its section, but choose nothing that drops a field or a name."""
    own = {(*path[:length], name) for path in change.fault.paths for length in range(len(path)) for name in SWITCHES}
    chosen = [each for each in change.added if each.path not in own]
    if change.fault.kind != "no-effect" or change.mended or not chosen or change.after.render.error:
        return True
    documents = _changed(change.before.render.documents, change.after.render.documents)
    return all(
        {leaf.place for leaf in _leaves([document])} <= {leaf.place for leaf in _leaves(change.successors(document))}
        and (document.hooks or document.name in (each.name for each in change.successors(document)))
        for document in documents
    )


def reaches_pods(change: Change) -> bool:
    """What was written for the pods, as `podLabels` is, does not end in the metadata of other objects alone."""
    is_lost = any("pod" in stems(dotted(pair.old.path)) - stems(dotted(pair.new.path)) for pair in change.mended)
    landings = _new_leaves(change) if is_lost and not change.before.render.error else []
    return not landings or any(leaf.field[0] != "metadata" or leaf.document.kind == "Pod" for leaf in landings)


def only_adds_extras(change: Change) -> bool:
    """What was written as an addition, as `extraArgs` is, does not take the place of what the chart has there."""
    extras = [pair.new for pair in change.mended if is_addition(pair.old.path) and not is_addition(pair.new.path)]
    if not extras or change.fault.kind != "no-effect" or change.after.render.error:
        return True
    before, after = change.before.render.documents, change.after.render.documents
    landings = {leaf.place for leaf in _new_leaves(change) if any(leaf.holds(_text(each)) for each in extras)}
    old, new = (
        {(leaf.place, line) for leaf in _leaves(documents) if leaf.place in landings for line in leaf.text.splitlines()}
        for documents in (_changed(before, after), _changed(after, before))
    )
    return old <= new


def deploys_no_added_quotes(change: Change) -> bool:
    """Quotes that a fix puts into a value are meant for the template, and must not reach the cluster."""
    texts = [
        new
        for old, new in ((pair.old.written, pair.new.written) for pair in change.mended if not pair.is_moved)
        if QUOTING.sub("", old) == QUOTING.sub("", new) and len(QUOTE.findall(new)) > len(QUOTE.findall(old))
    ]
    return not any(text in leaf.text for leaf in (_new_leaves(change) if texts else ()) for text in texts)


def joins_no_lines(change: Change) -> bool:
    """A line that is indented too far parses as more of the text above it, and corrupts that."""
    for document in (each for broken in change.fault.broken for each in change.successors(broken)):
        for _, _, node in document.root.walk():
            is_folded = node.kind == "scalar" and not node.style and "\n" in document.text[node.start : node.end]
            if is_folded and node.text not in change.after.renderer.leaves.values():
                return any(document.text[node.start : node.end] in broken.text for broken in change.fault.broken)
    return True


def lands_where_it_points(change: Change) -> bool:
    """A value in a new shape is rendered into a field of its own name, or at least has the shape of its default."""
    for path in change.reshaped:
        name = str(path[-1])
        texts = [text for setting in change.after.settings_under(path) if (text := _text(setting))]
        landings = [leaf for leaf in _new_leaves(change) if any(map(leaf.holds, texts))]
        if any(_is_named(leaf.field, name) for leaf in landings):
            continue
        if change.leaves_default_shape(path):
            return False
        if any(name in _fields(change, leaf, depth) for leaf in landings[:1] for depth in range(len(leaf.field))):
            return False  # Kubernetes has a field of this very name, and the value is not in it
    return True


def deploys_keys(change: Change) -> bool:
    """A template that takes a map for the list that it expects prints only the values, and so loses the keys."""
    if change.after.render.error or not change.fault.violations:
        return True
    entries = (path[:length] for path in change.context.paths for length in range(2, len(path) + 1))
    return all(
        shows(change.after.objects.readable_text, str(path[-1]))
        for path in entries
        if isinstance(path[-1], str) and isinstance(change.context.default(path[:-1]), list)
        if change.after.settings_under(path)
    )


def keeps_field_names(change: Change) -> bool:
    """A key that becomes a value, as the name of a variable does, was not itself the name of a field there."""
    keys = {str(step) for pair in change.mended for step in pair.old.path if step not in pair.new.path}
    for setting in (each for each in change.added if each.written in keys):
        siblings = value_at(change.after.release.values, setting.path[:-1])
        fields = set(siblings) if isinstance(siblings, dict) else set()
        for leaf in [leaf for leaf in _new_leaves(change) if leaf.text == setting.written][:1]:
            fields.update(_fields(change, leaf, len(leaf.field) - 1))
        # An upper-case key is a variable's name, even where it is NAME.
        if not setting.written.isupper() and (
            setting.written in fields or nearest_names(setting.written, fields, SAME_WORD)
        ):
            return False
    return True


def _switches_off(change: Change) -> bool:
    """Whether a false or a 0 of the user's now counts, which rightly takes other values out of the output."""
    at_fault = (pair for pair in change.kept if pair.old.path in change.fault.paths)
    return any(pair.new.value in (False, 0) for pair in [*at_fault, *change.mended])


def _keeps_faulty_lines(change: Change, document: Document, settings: list[Setting]) -> bool:
    """The values in lines that were broken or misplaced are in the object's data afterwards, or were moved."""
    if document not in change.fault.documents:
        return True
    lines = [number for own, number in change.context.lines if own is document]
    shown = document.text if document.error else "\n".join(document.lines[number - 1] for number in lines)
    moved = {pair.old for pair in change.mended}
    own, anywhere = list(_leaves(change.successors(document))), _new_leaves(change)
    # Where a detector found the value itself to come out wrong, it also tells whether it now comes out right.
    for setting in (each for each in settings if each.path not in change.fault.paths):
        text = _text(setting)
        is_shown = not isinstance(setting.value, bool) and "{{" not in text and shows(shown, text)
        is_concerned = is_shown and (setting in change.context.settings or (document.error and len(text) > 3))
        if is_concerned and not any(leaf.holds(text) for leaf in ([*own, *anywhere] if setting in moved else own)):
            return False
    return True


def _displaced(change: Change, document: Document, settings: list[Setting]) -> Iterator[tuple[Leaf, list[KeyPath]]]:
    """Each leaf that is not as it was, with the settings whose text it held and its field no longer does."""
    after: dict[KeyPath, list[Leaf]] = {}
    earlier = {each.name for each in change.before.render.documents}
    split_off = [
        each for each in change.after.render.documents if each.source == document.source and each.name not in earlier
    ]
    for leaf in _leaves([*change.successors(document), *split_off]):
        after.setdefault(leaf.place, []).append(leaf)
    names = {name for leaves in after.values() for leaf in leaves for name in leaf.items}
    misplaced = [
        violation.field if fault.kind in WRONG_FIELDS else ()
        for fault in refusals(change.before)
        for violation in fault.violations
        if violation.document is document and fault.kind in (*WRONG_FIELDS, *WRONG_OBJECTS)
    ]
    misplaced += [document.field_at(number) for own, number in change.fault.lines if own is document]
    renamed = {pair.old: pair.old_name for pair in change.mended if pair.old_name}
    # A tool may stop at the first of several places that have the same mistake.
    endings = {each.field[-2:] for each in change.fault.violations if change.fault.kind in WRONG_FIELDS}
    for leaf in _leaves([document]):
        if endings & set(pairwise(leaf.field)):
            continue
        heirs = [each for each in after.get(leaf.place, ()) if each.items >= leaf.items & names]
        if any(each.text == leaf.text for each in heirs) or any(is_within(leaf.field, field) for field in misplaced):
            continue
        # A key that is passed on as it is takes its new name into the output.
        held = (each for each in settings if shows(leaf.text, _text(each)) and renamed.get(each) not in leaf.field)
        if lost := [each.path for each in held if not any(shows(heir.text, _text(each)) for heir in heirs)]:
            yield leaf, lost


def _is_named(field: KeyPath, name: str) -> bool:
    return any(likeness(name, str(step)) or stems(name) & stems(str(step)) for step in field)


def _fields(change: Change, leaf: Leaf, depth: int) -> tuple[str, ...]:
    """The fields that Kubernetes knows at one of the leaf's parents."""
    schema = change.after.cluster.field_schema(leaf.document, leaf.field[:depth], change.after.known_crds)
    return schema.properties if schema else ()


def _new_leaves(change: Change) -> list[Leaf]:
    before, after = change.before.render.documents, change.after.render.documents
    known = {(leaf.document.source, leaf.place, leaf.text) for leaf in _leaves(_changed(before, after))}
    return [
        leaf for leaf in _leaves(_changed(after, before)) if (leaf.document.source, leaf.place, leaf.text) not in known
    ]


def _changed(documents: list[Document], others: list[Document]) -> list[Document]:
    """Without CRDs, which are mostly prose."""
    texts = {(each.source, each.text) for each in others}
    return [
        each for each in documents if (each.source, each.text) not in texts and each.kind != "CustomResourceDefinition"
    ]


def _leaves(documents: Iterable[Document]) -> Iterator[Leaf]:
    """As written, so that both entries of a repeated key are among them."""
    for document in documents:
        for field, _, node in document.root.walk():
            if node.kind == "scalar" and node.value is not None:
                items = (field[: depth + 1] for depth, step in enumerate(field) if isinstance(step, int))
                names = (value_at(document.data, (*item, "name")) for item in items)
                text = decoded(f": {node.text}") if document.kind == "Secret" and field[0] == "data" else node.text
                yield Leaf(
                    document, field, node.start, text, frozenset(name for name in names if isinstance(name, str))
                )


def _text(setting: Setting) -> str:
    """The text by which a setting is known in the output: of several lines, the longest."""
    if not isinstance(setting.value, str | int | float):
        return ""
    return max(
        map(str.strip, (go_text(setting.value) if isinstance(setting.value, bool) else setting.written).split("\n")),
        key=len,
    )
