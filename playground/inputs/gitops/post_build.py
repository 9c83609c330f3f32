"""A Flux Kustomization's `postBuild`: variables that are put into kustomize's output as text, before it is parsed."""

import base64
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import yaml

from playground.common import yamltree
from playground.common.helm_values import as_json
from playground.common.values import KeyPath
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Edits, Excerpt, Unwritable, in_comment_line, swapped
from playground.inputs.gitops import envsubst
from playground.inputs.gitops.envsubst import Expression
from playground.inputs.release import Problem
from playground.inputs.source import attempt
from playground.inputs.values import placeholders
from playground.inputs.values.placeholders import Filled
from playground.inputs.values.tree_source import Document
from playground.report import Place

INLINE, FROM = ("spec", "postBuild", "substitute"), ("spec", "postBuild", "substituteFrom")
VALID_NAME = re.compile(r"[_A-Za-z]\w*", re.ASCII)
SWITCH = "kustomize.toolkit.fluxcd.io/substitute"
UNWRAPPED = 2**30  # a width at which no line is folded


@dataclass(frozen=True)
class Variable:
    value: str | None  # None where it is encrypted
    holder: Document
    path: KeyPath

    @property
    def is_secret(self) -> bool:
        return self.holder.string("kind") == "Secret" or self.holder.is_secret(*self.path)


@dataclass(frozen=True)
class Substitution:
    variables: Mapping[str, Variable]
    is_complete: bool  # every ConfigMap and Secret that may hold more was given
    uses: Callable[[str], int]  # how often the input refers to a variable

    def as_text(self, draft: Draft, excerpt: Excerpt) -> Filled:
        """For text that reaches Flux as it is written: a file or a block in a ConfigMap."""
        found = envsubst.expressions(excerpt.text, skip_bad=True)
        holes = {
            placeholders.hole(index): each
            for index, each in enumerate(each for each in found if not in_comment_line(excerpt.text, each.start))
        }
        if not holes:
            return Filled(excerpt, excerpt.text)
        skeleton = placeholders.with_holes(excerpt, [(each.start, each.end) for each in holes.values()])
        values = {
            hole: self.value_of(draft, excerpt.text, each, excerpt.place(each.start, each.end))
            for hole, each in holes.items()
        }
        used = {hole: [*filter(None, map(self.variables.get, each.names()))] for hole, each in holes.items()}
        return Filled(
            skeleton,
            placeholders.filled(skeleton.text, values),
            frozenset(hole for hole, each in holes.items() if self._is_guess(draft, excerpt.text, each)),
            frozenset(hole for hole in holes if any(each.is_secret for each in used[hole])),
            {hole: tuple(map(_place_of, used[hole])) for hole in holes},
            {hole: partial(self._set, each.name) for hole, each in holes.items() if each.name and not each.operator},
        )

    def as_yaml(self, draft: Draft, excerpt: Excerpt) -> Filled:
        """For an object. kustomize drops the quotes that a text does not need, so `"${N}"` can become a number."""
        filled = self.as_text(draft, excerpt)
        try:
            root = yamltree.parse(filled.skeleton.text)
        except yamltree.YamlError:
            return filled
        scalars = {node for _, *pair in root.walk() for node in pair if node.kind == "scalar" and not node.target}
        swaps = []
        for node in (node for node in scalars if placeholders.HOLE.search(node.text)):
            result = self._scalar(draft, filled, node, filled.skeleton.restored(node.text))
            line_break = "\n" if filled.skeleton.text[node.start : node.end].endswith("\n") else ""
            swaps.append((node.start, node.end, f"{f'&{node.anchor} ' if node.anchor else ''}{result}{line_break}"))
        return replace(filled, text=swapped(filled.skeleton.text, *swaps))

    def value_of(self, draft: Draft, text: str, expression: Expression, place: Place) -> str:
        written = text[expression.start : expression.end]
        if self._needs_stand_in(expression) or not draft.is_guess(written):
            is_known = all(self._lookup(name) for name in list(expression.names())[1:])
            default = expression.evaluate(self._lookup) if expression.has_default and is_known else None
            return draft.stand_in(written, place, default)
        for name in expression.names():
            if (variable := self.variables.get(name)) and variable.is_secret and variable.value:
                draft.secrets.add(variable.value)
        if expression.name and expression.name not in self.variables and not expression.has_default:
            message = f"Nothing that was given sets {written}. Flux leaves it empty, and since 2.9 refuses it."
            advice = f"Set it under `postBuild`, or write ${written} if it is not meant for Flux."
            draft.leave_out("judged", message, place, advice)
        return expression.evaluate(self._lookup)

    def _scalar(self, draft: Draft, filled: Filled, node: yamltree.Node, written: str) -> str:
        """What the scalar comes to, as YAML that can stand anywhere."""
        place = filled.skeleton.place(node.start, node.end)

        def substituted(text: str) -> str:
            return envsubst.substitute(text, lambda each: self.value_of(draft, text, each, place), skip_bad=True)

        if "\n" in written:
            return as_json(substituted(written))
        emitted = yaml.dump({"key": written}, Dumper=yaml.CSafeDumper, width=UNWRAPPED, allow_unicode=True)
        try:
            result = yamltree.parse(substituted(emitted)).entries[0][1]
        except yamltree.YamlError:
            return as_json(substituted(written))
        keeps_spelling = result.kind == "scalar" and result.text and not isinstance(result.value, str)
        return result.text if keeps_spelling else as_json(result.value)

    def _lookup(self, name: str) -> str:
        return (self.variables[name].value or "") if name in self.variables else ""

    def _needs_stand_in(self, expression: Expression) -> bool:
        found = [self.variables.get(name) for name in expression.names()]
        if found and found[0] and found[0].value and expression.has_default:
            return False
        return any(each.value is None if each else not self.is_complete for each in found)

    def _is_guess(self, draft: Draft, text: str, expression: Expression) -> bool:
        found = filter(None, map(self.variables.get, expression.names()))
        is_open = self._needs_stand_in(expression) or any(each.holder.is_unknown(*each.path) for each in found)
        return is_open and draft.is_guess(text[expression.start : expression.end])

    def _set(self, name: str, value: Any) -> Edits:
        """Only where nothing else can depend on it: a ConfigMap may serve Kustomizations that were not given."""
        variable = self.variables.get(name)
        if not variable or variable.path[:-1] != INLINE or self.uses(name) > 1 or isinstance(value, dict | list):
            raise Unwritable
        is_plain = isinstance(value, str) and yamltree.typed(value) == value
        return variable.holder.put(variable.path, value if is_plain else as_json(value))


def read_post_build(
    draft: Draft, flux: Document, find: Callable[[str, str], Document | None], uses: Callable[[str], int]
) -> Substitution:
    """`find` gives the ConfigMap or Secret of a kind and name."""
    variables: dict[str, Variable] = {}
    is_complete = True
    for index in range(flux.count(*FROM)):
        holder = find(flux.string(*FROM, index, "kind"), flux.string(*FROM, index, "name"))
        is_complete &= holder is not None
        variables |= dict(_held_by(holder)) if holder else {}
    for name, value in _members(flux, INLINE).items():
        variables[name] = Variable(flux.string(*INLINE, name).replace("\n", ""), flux, (*INLINE, name))
        if not isinstance(value, str | None) and not flux.is_unknown(*INLINE, name):
            draft.problems.append(_not_a_string(flux, (*INLINE, name)))
    for name in (name for name in variables if not VALID_NAME.fullmatch(name)):
        words = f"'{name}' var name is invalid, must match '^[_[:alpha:]][_[:alpha:][:digit:]]*$'"
        message = f"{name} is no name for a variable, so Flux substitutes nothing and stops."
        places = (variables[name].holder.key_place(*variables[name].path),)
        draft.problems.append(Problem("invalid-resource", message, places, tool_message=words, modelled=True))
    return Substitution(variables, is_complete, uses)


def _not_a_string(flux: Document, path: KeyPath) -> Problem:
    repairs = tuple(attempt("Quote it", lambda: flux.put(path, flux.string(*path)))) if flux.string(*path) else ()
    message = f"The variable {path[-1]} must be a string, so Kubernetes refuses this Kustomization."
    return Problem("invalid-resource", message, (flux.place(*path),), repairs=repairs)


def _held_by(holder: Document) -> Iterator[tuple[str, Variable]]:
    for section in ("data", "stringData"):
        for name in _members(holder, (section,)):
            text: str | None = holder.string(section, name)
            if text and text.startswith("ENC["):
                text = None
            elif text and section == "data" and holder.string("kind") == "Secret":
                text = decoded(text)
            yield name, Variable(text and text.replace("\n", ""), holder, (section, name))


def decoded(text: str) -> str | None:
    """A Secret's value; None if it is redacted."""
    try:
        return base64.b64decode("".join(text.split()), validate=True).decode()
    except ValueError:
        return None


def _members(document: Document, path: KeyPath) -> dict[str, Any]:
    return found if isinstance(found := document.get(*path), dict) else {}


def _place_of(variable: Variable) -> Place:
    return replace(variable.holder.place(*variable.path), label="sets the variable")
