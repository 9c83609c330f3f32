"""Reads `set`, `set_list`, `set_sensitive` and `set_wo` as each version of the provider does."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from playground.common import yamltree
from playground.common.helm_values import as_json, set_name
from playground.inputs.editing.excerpt import margin_at, shifted
from playground.inputs.release import Problem, Repair
from playground.inputs.set.grammar import Assignment, path_of
from playground.inputs.source import attempt
from playground.inputs.terraform import writing
from playground.inputs.terraform.additions import AS_VALUES
from playground.inputs.terraform.entries import Entry
from playground.inputs.terraform.hcl import Body, as_text
from playground.inputs.terraform.set_entry import Context, SetEntry
from playground.inputs.values import placeholders

TYPES = {2: ("", "auto", "string"), 3: ("auto", "string", "literal")}


def add_sets(context: Context, kind: str, entries: Iterable[Entry]) -> None:
    draft, target = context.scope.draft, context.additions.target
    sources = [source for entry in entries if (source := _source(context, entry))]
    if kind == "set_wo" and sources and not target.get("set_wo_revision"):
        repairs = attempt("Add `set_wo_revision`", lambda: writing.with_attribute(target.body, "set_wo_revision", "1"))
        message = "`set_wo` is ignored, because the release has no `set_wo_revision`."
        draft.problems.append(
            Problem("ignored-input", message, (sources[0].entry.body.place,), "warning", repairs=tuple(repairs))
        )
        return
    listed = target.get(kind)
    for index, source in enumerate(sources):  # where it stands in the release, wherever its text is
        source.position = (listed or source.entry.body).start + index / len(sources)
    draft.problems += _same_name_each_turn(sources)
    if context.additions.provider == 2 and kind != "set_list":
        sources.sort(key=lambda source: source.hash_order)
    draft.sources += sources


def _same_name_each_turn(sources: list[SetEntry]) -> Iterator[Problem]:
    turns: dict[Body, list[SetEntry]] = {}
    for source in sources:
        turns.setdefault(source.entry.body, []).append(source)
    for body, (first, *others) in turns.items():
        name = body.get("name")
        if name and name.kind == "literal" and any(each.value != first.value for each in others):
            for each in others:
                each.position = first.position  # none of them is meant to win
            *_, index = re.finditer(r"\[\d*\]?" if "[" in name.text else r"(?=.$)", name.text)
            edit = name.file.edit(
                name.start + index.start(), name.start + index.end(), f"[${{{first.entry.iterator}.key}}]"
            )
            repairs = (Repair("Put the loop's index in the name", (edit,)),) if first.entry.iterator else ()
            message = f"Every turn of this loop sets `{first.key}`, so only one of its values counts."
            yield Problem("ignored-input", message, (name.place,), "warning", repairs=repairs)


def _source(context: Context, entry: Entry) -> SetEntry | None:
    provider, fields = context.additions.provider, entry.fields
    name, value = fields.get("name", fields.get("path")), fields.get("value")
    type_ = None if context.additions.target.drops_type else fields.get("type")
    if not isinstance(name, str | int) or (value is None and (provider == 2 or entry.kind == "set_list")):
        missing = "value" if isinstance(name, str | int) else "name"
        words = f'Missing required argument: The argument "{missing}" is required, but no definition was found.'
        return _refuse(context, entry, f"This `{entry.kind}` has no `{missing}`.", words, _null_repairs(context, entry))
    if type_ is not None and type_ not in TYPES[provider]:
        message = f"`type` must be {' or '.join(filter(None, TYPES[provider]))}."
        written = entry.body.attribute("type")
        repairs = [Repair("Remove it", (writing.removal(written),))] if written else []
        return _refuse(
            context, entry, message, f"expected type to be one of {list(TYPES[provider])}, got {type_}", repairs
        )
    if entry.kind == "set_list":
        return _list_source(context, entry, as_text(name), value)
    if isinstance(value, dict | list):
        return _not_text(context, entry, as_text(name))
    text = "" if value is None else as_text(value)
    if type_ == "literal":
        return _literal_source(context, entry, as_text(name), text)
    source = SetEntry(context, entry, as_text(name), text, type_ or "")
    _fill_placeholders(context, source)
    return source


def _fill_placeholders(context: Context, source: SetEntry) -> None:
    draft, pattern = context.scope.draft, re.compile(placeholders.ANGLED)
    if (names := pattern.findall(source.value)) and not re.search(r"\s|</", pattern.sub("", source.value)):
        value = pattern.sub(lambda match: draft.stand_in(match[0], source.entry.body.place), source.value)
        source.text, source.guessed = f"{source.key}={value}", any(map(draft.is_guess, names))


def _list_source(context: Context, entry: Entry, name: str, items: Any) -> SetEntry | None:
    provider = context.additions.provider
    if not isinstance(items, list) or any(isinstance(item, dict | list) for item in items):
        message = "The value of a `set_list` must be a list of strings."
        words = 'Inappropriate value for attribute "value": list of string required.'
        repairs = _wrapping(entry, "Make it a list", "[", "]")
        is_tree = isinstance(items, dict | list)
        return _refuse(context, entry, message, words, _as_values(context, entry, name) if is_tree else repairs)
    if provider == 2 and None in items:
        repairs = _wrapping(entry, "Leave it out with `compact`", "compact(", ")")
        return _refuse(context, entry, "A `set_list` cannot hold a null.", "Null value found in list value", repairs)
    kept = [as_text(item) for item in items if item is not None and (item != "" or provider == 3)]
    return SetEntry(context, entry, name, "{" + ",".join(kept) + "}", "")


def _literal_source(context: Context, entry: Entry, name: str, text: str) -> SetEntry | None:
    """The provider reads `name: value` as YAML, and does not split the name."""
    try:
        tree = yamltree.parse(f"{name}: {text}").value
    except yamltree.YamlError as error:
        message = 'With `type = "literal"` the value is read as YAML, which it is not.'
        repairs = SetEntry(context, entry, name, text, "literal").write_value(
            Assignment(path_of(name), text, text, 0, 0, 0), text
        )
        return _refuse(context, entry, message, f"Failed parsing literal value: {error}", repairs)
    source = SetEntry(context, entry, name, text, "literal")
    source.text = f"{set_name((name,))}={as_json(tree.get(name, text) if isinstance(tree, dict) else text)}"
    source.typing = "json"
    return source


def _as_values(context: Context, entry: Entry, name: str) -> Iterator[Repair]:
    move = partial(SetEntry(context, entry, name, "", "").move_to_values, path_of(name), entry.fields["value"])
    return attempt(AS_VALUES, move)


def _wrapping(entry: Entry, title: str, before: str, after: str) -> list[Repair]:
    return [Repair(title, writing.wrapped(value, before, after))] if (value := entry.body.get("value")) else []


def _not_text(context: Context, entry: Entry, name: str) -> SetEntry | None:
    repairs = _as_values(context, entry, name)
    message = f"The value of a `{entry.kind}` must be a string, not a list or an object."
    return _refuse(context, entry, message, 'Inappropriate value for attribute "value": string required.', repairs)


def _null_repairs(context: Context, entry: Entry) -> list[Repair]:
    body, value = entry.body, entry.body.get("value")
    if value and body.type == entry.kind and context.scope.is_unset(value):
        margin = margin_at(body.file.text, body.start)
        content = shifted("content " + body.text[body.text.index("{") :], 2)
        lines = f"for_each = {value.text} == null ? [] : [1]", content
        block = f'dynamic "{entry.kind}" {{' + "".join(f"\n{margin}  {line}" for line in lines) + f"\n{margin}}}"
        return [Repair("Set it only if the variable has a value", (writing.replacement(body, block),))]
    return [Repair('Write "null"', (writing.replacement(value, '"null"'),))] if value and value.text == "null" else []


def _refuse(
    context: Context, entry: Entry, message: str, words: str, repairs: Iterable[Repair] = ()
) -> SetEntry | None:
    places = ((entry.body.attribute("value") or entry.body).place,)
    problem = Problem("provider-syntax", message, places, tool_message=words, modelled=True, repairs=tuple(repairs))
    context.scope.draft.problems.append(problem)
    return None
