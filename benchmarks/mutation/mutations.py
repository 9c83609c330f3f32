"""The ways in which people break correct values, and maintainers a correct template."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from benchmarks.mutation.bench import VALUES, Bench, dumped
from benchmarks.mutation.wishes import Wish
from playground.common import yamltree
from playground.common.helm_values import set_name
from playground.common.values import MISSING, KeyPath, Tree, leaves, merged, value_at, with_value, without
from playground.render.printing import go_text
from playground.request import CheckRequest, File


@dataclass(frozen=True)
class Mutant:
    request: CheckRequest
    file: str
    lines: range  # one of these must be blamed


@dataclass(frozen=True)
class Draw:
    bench: Bench
    wish: Wish
    values: Tree  # the wish, among other correct settings
    rng: random.Random

    def written(self, values: Tree, path: KeyPath) -> Mutant:
        request = self.bench.request(values)
        text = request.inputs[0].text
        _, key, node = yamltree.parse(text).nearest(path)
        return Mutant(request, VALUES, range(text.count("\n", 0, key.start) + 1, text.count("\n", 0, node.end) + 2))

    def moved(self, path: KeyPath, to: KeyPath, blamed: KeyPath | None = None) -> Mutant:
        values = merged(without(self.values, [path]), with_value({}, to, value_at(self.values, path)))
        return self.written(values, blamed or to)

    def replaced(self, value: Any, inner: KeyPath = ()) -> Mutant:
        return self.written(with_value(self.values, (*self.wish.path, *inner), value), (*self.wish.path, *inner))

    def commanded(self, name: str, text: str) -> Mutant:
        rest = File(VALUES, dumped(merged(self.bench.needed, without(self.values, [self.wish.path]))))
        command = File("install.sh", f"helm install demo ./chart -f {VALUES} \\\n  --set '{name}={text}'\n")
        return Mutant(replace(self.bench.request({}), inputs=(command, rest)), command.name, range(2, 3))

    def patched(self, pattern: str, replacement: str | Callable[[re.Match[str]], str]) -> Mutant | None:
        """Changes an action that prints the wish."""
        request = self.bench.request(self.values)
        evaluation = self.bench.evaluate(request)
        readers = {use for _, use in evaluation.renderer.outline.readers_of(self.wish.path)}
        ran = evaluation.renderer.trace.executed if evaluation.renderer.trace else []
        tokens = [piece.use.token for _, piece in ran if piece.use in readers and piece.text.strip()]
        if not (tokens := [token for token in dict.fromkeys(tokens) if re.search(pattern, token.body)]):
            return None
        token = self.rng.choice(tokens)
        file = evaluation.chart.file(token.file)
        body = re.sub(pattern, replacement, token.body, count=1)
        text = file.text[: token.body_start] + body + file.text[token.body_start + len(token.body) :]
        line = text.count("\n", 0, token.start) + 1
        return Mutant(replace(request, chart_files=(File(file.name, text),)), file.name, range(line, line + 1))


@dataclass(frozen=True)
class Mutation:
    fits: Callable[[Wish], object]
    apply: Callable[[Draw], Mutant | None]


def _respelt(draw: Draw, spell: Callable[[str, random.Random], str]) -> Mutant:
    path = draw.wish.path[: draw.rng.randint(1, len(draw.wish.path))]
    return draw.moved(path, (*path[:-1], spell(str(path[-1]), draw.rng)))


def slipped(name: str, rng: random.Random) -> str:
    at = rng.randrange(1, max(len(name) - 1, 2))
    swapped = name[:at] + name[at + 1 : at + 2] + name[at : at + 1] + name[at + 2 :]
    return rng.choice([name[:at] + name[at + 1 :], swapped, name[:at] + name[at - 1 :], name + "s"])


def recased(name: str, rng: random.Random) -> str:
    snake = re.sub(r"(?<=[a-z])([A-Z])", r"_\1", name).lower()
    return rng.choice([name.lower(), snake]) if name != name.lower() else name.capitalize()


def _too_deep(draw: Draw) -> Mutant | None:
    path = draw.wish.path
    siblings = [name for name, value in value_at(draw.values, path[:-1]).items() if isinstance(value, dict)]
    others = [
        name for name in siblings if name != path[-1] and path[-1] not in value_at(draw.values, (*path[:-1], name))
    ]
    return draw.moved(path, (*path[:-1], draw.rng.choice(others), path[-1])) if others else None


def _inner(wish: Wish, wanted: Callable[[Any], object]) -> tuple[KeyPath, Any] | None:
    return next(((path[1:], value) for path, value in leaves({"": wish.value}) if wanted(value)), None)


def _looks_typed(value: Any) -> bool:
    return isinstance(value, str) and bool(value) and not isinstance(yamltree.typed(value), str)


def _unquoted(draw: Draw) -> Mutant | None:
    inner, text = _inner(draw.wish, _looks_typed) or ((), "")
    mutant = draw.replaced("UNQUOTED", inner)
    bare = File(VALUES, mutant.request.inputs[0].text.replace("UNQUOTED", text))
    return replace(mutant, request=replace(mutant.request, inputs=(bare,)))


def _other_shape(draw: Draw) -> Mutant:
    value = draw.wish.value
    if isinstance(value, dict):
        return draw.replaced([{name: inner} for name, inner in value.items()])
    is_pair = isinstance(value[0], dict) and set(value[0]) == {"name", "value"}
    return draw.replaced({value[0]["name"]: value[0]["value"]} if is_pair else value[0])


def _field_misspelt(draw: Draw) -> Mutant:
    path = draw.rng.choice([path for path, _ in leaves(draw.wish.value, draw.wish.path)])
    wrong = (*path[:-1], slipped(str(path[-1]), draw.rng))
    values = with_value(with_value(draw.values, wrong, value_at(draw.values, path)), path, MISSING)
    return draw.written(values, wrong)


def _repeated(draw: Draw) -> Mutant | None:
    top = draw.wish.path[0]
    first, rest = with_value({}, draw.wish.path, draw.wish.value), without(draw.values, [draw.wish.path])
    if top not in rest:
        return None
    text = dumped(first) + dumped(merged(draw.bench.needed, rest))
    request = draw.bench.with_text(draw.bench.request({}), VALUES, text)
    return Mutant(request, VALUES, range(1, dumped(first).count("\n") + 1))


def _set_inside(draw: Draw, name: Callable[[KeyPath], str]) -> Mutant:
    ((path, value),) = leaves(draw.wish.value, draw.wish.path)
    return draw.commanded(name(path), value)


def _one_text(wish: Wish) -> str:
    is_single = isinstance(wish.value, dict) and len(wish.value) == 1
    return text if is_single and isinstance(text := next(iter(wish.value.values())), str) else ""


def _is_kubernetes(wish: Wish) -> bool:
    return str(wish.path[-1]).lower().endswith(("tolerations", "securitycontext"))


def _is_block(wish: Wish) -> bool:
    return isinstance(wish.value, dict | list)


def _nested(wish: Wish) -> bool:
    return len(wish.path) > 1


MUTATIONS = {
    "misspelt key": Mutation(bool, lambda draw: _respelt(draw, slipped)),
    "wrong case": Mutation(bool, lambda draw: _respelt(draw, recased)),
    "one level too high": Mutation(_nested, lambda d: d.moved(d.wish.path, (*d.wish.path[:-2], d.wish.path[-1]))),
    "one level too deep": Mutation(bool, _too_deep),
    "fragment without its parent": Mutation(
        lambda wish: len(wish.path) > 2, lambda draw: draw.moved(draw.wish.path[:2], draw.wish.path[1:2])
    ),
    "switch left off": Mutation(
        lambda wish: wish.switch, lambda d: d.written(without(d.values, [d.wish.switch or ()]), d.wish.path)
    ),
    "repeated key": Mutation(_nested, _repeated),
    "quotes left out": Mutation(lambda wish: _inner(wish, _looks_typed), _unquoted),
    "quoted false": Mutation(lambda wish: wish.value is False, lambda draw: draw.replaced("false")),
    "quoted number": Mutation(
        lambda wish: _inner(wish, lambda value: type(value) is int) and _is_block(wish),
        lambda draw: draw.replaced(go_text(*draw.wish.value.values()), (*draw.wish.value,)),
    ),
    "map for list, or the reverse": Mutation(lambda wish: _is_block(wish) and len(wish.value) == 1, _other_shape),
    "misspelt Kubernetes field": Mutation(lambda wish: _is_kubernetes(wish) and _is_block(wish), _field_misspelt),
    "enumeration in lower case": Mutation(lambda wish: wish.value == "Never", lambda draw: draw.replaced("never")),
    "--set: unescaped dots": Mutation(
        lambda wish: _one_text(wish).isalpha() and not _looks_typed(_one_text(wish)),
        lambda draw: _set_inside(draw, lambda path: ".".join(map(str, path))),
    ),
    "--set: comma, or typed text": Mutation(
        lambda wish: "," in _one_text(wish) or _looks_typed(_one_text(wish)), lambda draw: _set_inside(draw, set_name)
    ),
    "template: indent for nindent": Mutation(_is_block, lambda draw: draw.patched(r"\bnindent\b", "indent")),
    "template: wrong indentation": Mutation(
        _is_block,
        lambda d: d.patched(r"(?<=indent )\d+", lambda width: str(abs(int(width[0]) + d.rng.choice([-2, 2])))),
    ),
    "template: no toYaml": Mutation(_is_block, lambda draw: draw.patched(r"toYaml (\S+) \|", r"\1 | toString |")),
    "template: no quote": Mutation(
        lambda wish: _inner(wish, _looks_typed), lambda draw: draw.patched(r"\s*\| quote\b", "")
    ),
}
