"""A value in the shape that the chart's examples show for it, or that its templates read."""

import re
from collections.abc import Iterator
from typing import Any

from playground.common.names import likeness
from playground.common.values import KeyPath, same, value_at
from playground.diagnosis.manuals import examples
from playground.manifests.kube_object import mapping
from playground.render.defaults import default_values
from playground.render.templates.outline import Outline, generalised
from playground.render.templates.reads import ANY

FORMAT_KEYS = ("apiVersion", "version")  # what a file needs beside its entries, and nobody chooses
VARIABLE = re.compile(r"\w+=[^=]*")
MOST_EXAMPLES, DEEPEST = 3, 3


def conforming(outline: Outline, path: KeyPath, value: Any) -> Iterator[Any]:
    """Each keeps all that the value holds."""
    models = [*list(examples(outline.chart, path))[:MOST_EXAMPLES], *_as_read(outline, path)]
    default = value_at(default_values(outline.chart), path)
    lists = [each for each in mapping(default).values() if isinstance(each, list)]
    if isinstance(value, list) and len(lists) > 1:
        return  # that only one of them has an example does not make it the one meant
    found: list[Any] = [value]
    for model in models:
        if not any(same(shape := _like(value, model, str(path[-1])), each) for each in found):
            found.append(shape)
            yield shape


def _as_read(outline: Outline, path: KeyPath) -> Iterator[list[Any]]:
    """A list whose items have the fields that a loop over it reads."""
    item = (*generalised(path), ANY)
    if fields := [key[-1] for key in outline.readers if key[:-1] == item and key[-1] != ANY]:
        yield [dict.fromkeys(fields, "")]


def _like(value: Any, model: Any, name: str) -> Any:
    if isinstance(model, list) and model and value is not None:
        if isinstance(value, list):
            return [_like(item, model[0], name) for item in value]
        is_item = _has_keys_of(value, model[0]) if isinstance(value, dict) else not isinstance(value, bool)
        return [_like(value, model[0], name)] if is_item else value
    if not (isinstance(model, dict) and model):
        return value
    if _has_keys_of(value, model):
        return {key: _like(inner, model.get(key), key) for key, inner in value.items()}
    if isinstance(value, str) and "=" in value:
        is_variable = "name" in model and VARIABLE.fullmatch(value)
        return dict(zip(("name", "value"), value.split("="), strict=True)) if is_variable else value
    if isinstance(value, str):
        texts = [key for key, inner in model.items() if isinstance(inner, str)]
        alike = sorted((key for key in texts if likeness(name, key)), key=lambda key: -likeness(name, key))
        could_be = [*texts, *(key for key, inner in model.items() if texts and inner is None)]
        named = alike[:1] or [key for key in texts if key == "name"] or could_be
        return {named[0]: value} if len(named) == 1 else value
    if isinstance(value, dict) and _has_free_names(model) and all(isinstance(each, dict) for each in value.values()):
        return {key: _like(inner, _any_entry(model), key) for key, inner in value.items()}
    return next(_nested(value, model, name, DEEPEST), value)


def _nested(value: Any, model: dict[str, Any], name: str, depth: int) -> Iterator[Any]:
    """The value under the levels that the model has above its like."""
    kept = {key: model[key] for key in FORMAT_KEYS if key in model}
    for key, inner in model.items() if depth else ():
        is_list = isinstance(value, list) and isinstance(inner, list) and value and inner
        if _has_keys_of(value[0], inner[0]) if is_list else _has_keys_of(value, inner):
            yield kept | {name if len(model) > 2 and _has_free_names(model) else key: value}
        elif isinstance(inner, dict):
            yield from (kept | {key: each} for each in _nested(value, inner, name, depth - 1))


def _has_keys_of(value: Any, model: Any) -> bool:
    return isinstance(value, dict) and isinstance(model, dict) and bool(value.keys() & model.keys())


def _has_free_names(model: dict[str, Any]) -> bool:
    return all(isinstance(inner, dict) for inner in model.values())


def _any_entry(model: dict[str, Any]) -> dict[str, Any]:
    return {key: inner for entry in model.values() for key, inner in entry.items()}
