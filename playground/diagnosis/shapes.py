"""Other ways to say the same value."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml

from playground.common import yamltree
from playground.common.helm_values import as_document
from playground.common.values import MISSING, Int64, leaves
from playground.inputs.release import Setting
from playground.render.printing import go_text

ARGUMENTS = ("args", "arguments", "flags")
MAIN_FIELDS = ("enabled", "create", "name", "value", "default")
PAIR = re.compile(r"([\w./-]+)[:=](?!//)(.+)")


def departs_from(value: Any, default: Any) -> bool:
    """Whether it is a map, a list or a single value where the default is another. An empty one shows no shape."""
    if any(each is MISSING or each in (None, "", [], {}) for each in (value, default)):
        return False
    if isinstance(value, list) and isinstance(default, list):
        return departs_from(value[0], default[0])
    return type(value) is not type(default) and (isinstance(value, dict | list) or isinstance(default, dict | list))


def retyped(setting: Setting) -> Iterator[Any]:
    if isinstance(setting.value, bool | int | float):
        yield setting.written
    elif isinstance(setting.value, str) and (text := setting.value.strip()):
        value = yamltree.typed(text.lower())
        if isinstance(value, bool | int | float) and (
            isinstance(value, bool) or go_text(Int64(value)) == text or "." in text
        ):
            yield value


def reshaped(name: str, value: Any, default: Any) -> Iterator[Any]:
    """The likeliest first. The default, where there is one, shows the shape that the chart expects."""
    if isinstance(value, dict):
        shapes = [*_flags(name, value), *_of_map(value)]
    elif isinstance(value, list):
        shapes = list(_of_list(value, default))
    else:
        shapes = [*_split(name, value), *_of_scalar(value, default)]
    yield from sorted(shapes, key=lambda shape: type(shape) is not type(default))


def _flags(name: str, value: dict[str, Any]) -> Iterator[list[str]]:
    if value and name.lower().endswith(ARGUMENTS) and all(map(_is_scalar, value.values())):
        yield [
            f"{'' if flag[:1] == '-' else '--'}{flag}={_text(text)}".removesuffix("=") for flag, text in value.items()
        ]


def _split(name: str, value: Any) -> Iterator[Any]:
    """A command line into its words, and a text with commas into its items."""
    if not isinstance(value, str) or "\n" in value or value[:1] in "[{":
        return
    if name.lower().endswith(("command", *ARGUMENTS)):
        with suppress(ValueError):
            yield shlex.split(value)
    elif re.fullmatch(r"[^\s,=]+(?:, ?[^\s,=]+)+", value):
        yield [item.strip() for item in value.split(",")]


def _of_map(value: dict[str, Any]) -> Iterator[Any]:
    if not value:
        yield []
        return
    name, inner = next(iter(value.items()))
    if len(value) == 1 and _is_scalar(inner) and re.search(r"[\s=]", name):
        yield f"{name}: {_text(inner)}"  # a text with a colon in it
    as_pairs = [{"name": name, "value": _text(item)} for name, item in value.items() if _is_scalar(item)]
    items = ((name, {"value": _text(item)} if _is_scalar(item) else item) for name, item in value.items())
    named = [{"name": name, **item} for name, item in items if isinstance(item, dict)]
    # Upper-case keys are the names of variables; others are more likely the fields of one item.
    pairs_first = all(name == name.upper() for name in value)
    yield from ([] if pairs_first else [[value]])
    is_mixed = 0 < len(as_pairs) < len(value)
    yield from [named] if len(named) == len(value) and (pairs_first or not is_mixed) else []
    if all(name.isdecimal() for name in value):
        yield list(value.values())
    if len(as_pairs) == len(value) and "name" not in value:  # or else it is one item that lacks its dash
        yield [f"{pair['name']}={pair['value']}" for pair in as_pairs]
    yield yaml.safe_dump(yamltree.parse(as_document(value)).value, sort_keys=False, allow_unicode=True)


def _of_list(value: list[Any], default: Any) -> Iterator[Any]:
    if value in ([], [""]):
        yield [] if value else {}
    elif all(isinstance(item, dict) for item in value):
        if all(set(item) in ({"name", "value"}, {"key", "value"}) for item in value):
            yield {str(item.get("name", item.get("key"))): item["value"] for item in value}
        joined = {name: inner for item in value for name, inner in item.items()}
        if len(joined) == sum(map(len, value)):
            yield joined
            if all(map(_is_scalar, joined.values())):
                yield [{"name": name, "value": _text(inner)} for name, inner in joined.items()]
        if all(len(item) == 1 for item in value):
            yield [inner for item in value for inner in item.values()]
        if all(isinstance(item.get("name"), str) for item in value):
            yield {item["name"]: {name: inner for name, inner in item.items() if name != "name"} for item in value}
        yield yaml.safe_dump(yamltree.parse(as_document({"list": value})).value["list"], sort_keys=False)
    elif all(map(_is_scalar, value)):
        yield from _of_scalars(value, default)


def _of_scalars(value: list[Any], default: Any) -> Iterator[Any]:
    if all(isinstance(item, str) and item.startswith("--") for item in value):
        yield {name: text for name, _, text in (item.removeprefix("--").partition("=") for item in value)}
    if all(isinstance(item, str) and "=" in item for item in value):
        pairs = dict(item.split("=", 1) for item in value)
        yield pairs
        yield [{"name": name, "value": text} for name, text in pairs.items()]
    model = default[0] if isinstance(default, list) and default and isinstance(default[0], dict) else {}
    if field := next((name for name, inner in model.items() if type(inner) is type(value[0])), None):
        yield [model | {field: item} for item in value]
    if not any("=" in _text(item) for item in value):
        yield [{"name": item} for item in value]
    if len(value) == 1:
        yield value[0]
    elif not any(re.search(r"[\s,]", _text(item)) for item in value):  # or else nothing would tell the items apart
        yield ",".join(map(_text, value))


def _of_scalar(value: Any, default: Any) -> Iterator[Any]:
    if value is None:
        return
    if isinstance(value, str):
        try:
            if isinstance(parsed := yamltree.parse(value).value, dict | list):
                yield parsed
        except yamltree.YamlError:
            pass
    if isinstance(default, dict) and default:
        yield from _into_default(value, default)
    # `disk:ssd`, without the space, and `disk=ssd` are one text to YAML.
    pairs = [PAIR.fullmatch(part) for part in re.split(r"[\s,]+", value.strip())] if isinstance(value, str) else []
    if pairs and all(pairs) and not (isinstance(default, dict) and "repository" in default):
        yield {pair[1]: pair[2] for pair in pairs if pair}
    if pairs[1:] and all(pairs) and "=" in value:  # as one item, the first pair would swallow the others
        yield from _of_scalars([pair[0] for pair in pairs if pair], default)
    elif not isinstance(value, bool):  # a switch is no item
        yield [value]
        yield from _of_scalars([value], default)


def _into_default(value: Any, default: dict[str, Any]) -> Iterator[Any]:
    if isinstance(value, str) and {"repository", "tag"} <= set(default):
        repository, colon, tag = value.rpartition(":")
        if colon and "/" not in tag and not default.get("registry"):
            yield {"repository": repository, "tag": tag}
        return
    alike = [path for path, inner in leaves(default) if len(path) == 1 and type(inner) is type(value)]
    # The only field of its type may be a side matter, as `pullPolicy` is to an image.
    if len(fields := [path for path in alike if len(default) == 1 or path[0] in MAIN_FIELDS]) == 1:
        yield {fields[0][0]: value}


def _is_scalar(value: Any) -> bool:
    return isinstance(value, str | int | float)


def _text(value: Any) -> str:
    return str(value) if type(value) is int else go_text(value)
