"""Each generator, as Argo CD's controller runs it. What only a cluster or a service knows gets stand-ins."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from playground.common import limits
from playground.common.helm_values import as_json
from playground.common.values import MISSING, KeyPath, leaves, value_at
from playground.inputs.gitops.applicationset import git
from playground.inputs.gitops.applicationset.parameters import Refused, Templates
from playground.inputs.templating.documents import embedded, variable_behind
from playground.inputs.templating.go import together
from playground.inputs.templating.variables import Origin, Variables

OF_A_CLUSTER = re.compile(r"(?:name|nameNormalized|server|project)$|metadata\.(?:labels|annotations)\.")
OF_A_SERVICE = ("scmProvider", "pullRequest", "clusterDecisionResource", "plugin")


@dataclass(frozen=True)
class Entry:
    """The parameters of one Application."""

    variables: Variables
    place: Origin  # what made it
    variant: str = ""  # which of the clusters that we cannot list it stands for


def entries_of(templates: Templates, generator: Origin, outer: Variables) -> list[Entry]:
    """`outer` holds the parameters of a matrix's first generator, which its second may use."""
    found = []
    for kind, origin in generator.members.items():
        if kind in KINDS and origin.value is not None:
            found += KINDS[kind](templates, origin, outer)
        elif kind != "selector":
            message = f"Argo CD has no generator `{kind}`." if kind not in KINDS else f"`{kind}` is empty."
            raise Refused(message, origin.place, "generator is empty or not recognized")
    limits.RELEASES.enforce(len(found))
    selector = templates.filled(generator.below("selector"), outer)
    return [entry for entry in found if _is_selected(selector, entry.variables.flattened())]


def _list(templates: Templates, generator: Origin, outer: Variables) -> list[Entry]:
    elements = templates.filled(generator.below("elements"), outer).items
    for element in () if templates.is_go else elements:
        for path, value in leaves(element.value):
            if not isinstance(value, str) or len(path) != (2 if path[0] == "values" else 1):
                message = "Without `goTemplate: true`, each parameter of a list's element must be a string."
                raise Refused(message, element.below(*path).place, "error parsing value as string")
    text = templates.filled(generator.below("elementsYaml"), outer)
    if (variable := variable_behind(text)) and variable.items:
        elements += variable.items
    elif text.text:
        elements += Origin(document).items if (document := embedded(templates.draft, text)) else []
    written = [(Variables.written_at(each), each) for each in elements]
    return [Entry(variables if templates.is_go else variables.flattened(), each) for variables, each in written]


def _git(templates: Templates, generator: Origin, outer: Variables) -> list[Entry]:
    found = git.parameters(templates, generator, outer)
    if found is None:
        return _service(templates, generator, outer)
    return together(lambda each: Entry(_with_values(templates, generator, outer, each[0]), each[1]), found)


def _clusters(templates: Templates, generator: Origin, outer: Variables) -> list[Entry]:
    """One entry stands for every cluster that the selector matches, and has the labels that it asks for."""
    if generator.below("flatList").value:
        return _service(templates, generator, outer)
    selector, variables = templates.filled(generator.below("selector"), outer), Variables()
    labels = selector.below("matchLabels").members
    for each in selector.below("matchExpressions").items:
        if each.below("operator").text == "In" and len(allowed := each.below("values").items) == 1:
            labels[each.below("key").text] = allowed[0]
    for name, label in labels.items():
        variables = variables.with_one(templates.path("metadata", "labels", name), label.text, None, label.is_guess)
    variables = _with_stand_ins(templates, variables, lambda name: bool(OF_A_CLUSTER.match(name)))
    for path in (("metadata", "labels"), ("metadata", "annotations")) if templates.is_go else ():
        is_absent = value_at(variables.values, path) is MISSING
        variables = variables.with_one(path, {}, is_guess=True) if is_absent else variables
    variant = ",".join(f"{name}={label.text}" for name, label in labels.items())
    return [Entry(_with_values(templates, generator, outer, variables), generator, variant)]


def _service(templates: Templates, generator: Origin, outer: Variables) -> list[Entry]:
    variables = _with_stand_ins(templates, Variables(), lambda name: not name.startswith("values."))
    return [Entry(_with_values(templates, generator, outer, variables), generator)]


def _with_stand_ins(templates: Templates, variables: Variables, is_own: Callable[[str], bool]) -> Variables:
    for path, origin in templates.references.items():
        if is_own(".".join(map(str, path))) and value_at(variables.values, path) is MISSING:
            variables = templates.with_stand_in(variables, path, origin.place)
    return variables


def _with_values(templates: Templates, generator: Origin, outer: Variables, own: Variables) -> Variables:
    for name, origin in templates.filled(generator.below("values"), _combined(own, outer)).members.items():
        own = own.with_one(templates.path("values", name), origin.text, origin, origin.is_guess)
    return own


def _matrix(templates: Templates, generator: Origin, outer: Variables) -> list[Entry]:
    if len(children := generator.below("generators").items) != 2:
        words = f"found {'more' if children[2:] else 'less'} than two generators, Matrix support only two"
        raise Refused("A matrix takes exactly two generators.", generator.below("generators").place, words)

    def joined(first: Entry, second: Entry) -> Entry:
        one, other = first.variables, second.variables
        for name in () if templates.is_go else one.values.keys() & other.values.keys():
            if one.values[name] != other.values[name] and (name,) not in one.guessed | other.guessed:
                place = other.origins.get((name,), second.place).place
                message = f"Both generators of the matrix give `{name}`, with different values."
                raise Refused(message, place, f"found duplicate key {name} with different value")
        return Entry(_combined(other, one), second.place, first.variant or second.variant)

    def row(first: Entry) -> list[Entry]:
        seconds = entries_of(templates, children[1], _combined(first.variables, outer))
        limits.RELEASES.enforce(len(firsts) * len(seconds))
        return [joined(first, second) for second in seconds]

    firsts = entries_of(templates, children[0], outer)
    return [entry for entries in together(row, firsts) for entry in entries]


def _merge(templates: Templates, generator: Origin, outer: Variables) -> list[Entry]:
    """Where a key is a stand-in, an override may or may not apply, and both Applications are made."""
    children, keys = generator.below("generators").items, [each.text for each in generator.below("mergeKeys").items]
    if len(children) < 2 or not keys:
        words = "Merge requires two or more generators, and at least one merge key"
        raise Refused("A merge takes `mergeKeys`, and two generators or more.", generator.place, words)
    bases, *others = together(lambda child: _unique(entries_of(templates, child, outer), keys, child), children)
    found = []
    for key, base in bases:
        variants = [base]
        for other_key, override in (pair for overrides in others for pair in overrides):
            if key is not None and other_key == key:
                variants = [_overridden(each, override) for each in variants]
            elif key is None or other_key is None:
                label = override.variant or ",".join(f"{name}={override.variables.values.get(name)}" for name in keys)
                variants.append(replace(_overridden(variants[0], override), variant=label))
        found += [_completed(templates, each, variants) for each in variants]
    return found


def _completed(templates: Templates, entry: Entry, variants: list[Entry]) -> Entry:
    """What only some overrides give, each real cluster may well get from one of them."""
    given = {".".join(map(str, path)) for each in variants for path, _ in leaves(each.variables.values)}
    return replace(entry, variables=_with_stand_ins(templates, entry.variables, given.__contains__))


def _unique(entries: list[Entry], keys: list[str], generator: Origin) -> list[tuple[str | None, Entry]]:
    """Each entry under its merge key, or under None if only Argo CD knows that."""
    is_open = bool(generator.members.keys() & {"clusters", *OF_A_SERVICE})
    keyed: list[tuple[str | None, Entry]] = []
    for entry in entries:
        values, guessed = entry.variables.values, entry.variables.guessed
        is_unknown = any((name,) in guessed or ((is_open or guessed) and name not in values) for name in keys)
        key = None if is_unknown else as_json([values.get(name) for name in keys])
        if key is not None and any(key == other for other, _ in keyed):
            message = f"Two entries of this generator have the same {', '.join(keys)}, so they cannot be merged."
            raise Refused(message, entry.place.place, "the parameters from a generator were not unique by mergeKeys")
        keyed.append((key, entry))
    return keyed


def _overridden(base: Entry, override: Entry) -> Entry:
    return replace(base, variables=_combined(base.variables, override.variables))


def _combined(weaker: Variables, stronger: Variables) -> Variables:
    """A stand-in never replaces a value that is known."""

    def is_known(path: KeyPath) -> bool:
        return path not in weaker.guessed and value_at(weaker.values, path) is not MISSING

    return weaker.overlaid(stronger.without(filter(is_known, stronger.guessed)))


def _is_selected(selector: Origin, flat: Variables) -> bool:
    """A stand-in may match anything."""
    terms = [(name, "In", [label.text]) for name, label in selector.below("matchLabels").members.items()]
    for each in selector.below("matchExpressions").items:
        allowed = [value.text for value in each.below("values").items]
        terms.append((each.below("key").text, each.below("operator").text, allowed))

    def holds(name: str, operator: str, allowed: list[str]) -> bool:
        if (name,) in flat.guessed or (flat.guessed and name not in flat.values):
            return True
        is_met = name in flat.values if operator in ("Exists", "DoesNotExist") else flat.values.get(name) in allowed
        return is_met == (operator in ("In", "Exists"))

    return all(holds(*term) for term in terms)


KINDS: dict[str, Callable[[Templates, Origin, Variables], list[Entry]]] = {
    "list": _list,
    "git": _git,
    "clusters": _clusters,
    "matrix": _matrix,
    "merge": _merge,
} | dict.fromkeys(OF_A_SERVICE, _service)
