"""The Applications that an ApplicationSet generates."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial

from playground.common import limits
from playground.common.caches import Cache
from playground.common.values import leaves
from playground.inputs import subdrafts
from playground.inputs.draft import Draft
from playground.inputs.gitops.applicationset.generators import Entry, entries_of
from playground.inputs.gitops.applicationset.parameters import Refused, Templates, Unknowable
from playground.inputs.gitops.layers import Layers
from playground.inputs.release import Problem
from playground.inputs.templating.documents import embedded
from playground.inputs.templating.go import together
from playground.inputs.templating.variables import Origin, Variables
from playground.inputs.values.tree_source import Document


@dataclass(frozen=True)
class Generated:
    layers: Layers  # the template, the generator's own template, and the patch
    variant: str


@dataclass(frozen=True)
class Expansion:
    notes: Draft  # what is wrong or unknown in the set
    applications: list[Generated] = field(default_factory=list)


# Each of a set's releases expands all of it.
_expansions: Cache[Expansion] = Cache(
    64 * limits.MIB,
    weigh=lambda each: sum(20_000 + 10 * len(one.layers.parts[0].document.text) for one in each.applications),
)


def expand(draft: Draft, document: Document) -> Expansion:
    reads_files = any("git" in path for path, _ in leaves(document.get("spec", "generators")))
    given = subdrafts.all_given(draft) if reads_files else subdrafts.stand_ins_given(draft)
    return _expansions.get((document.excerpt, document.text, given), partial(_expand, draft, document))


def _expand(draft: Draft, document: Document) -> Expansion:
    spec, notes = Origin(document, ("spec",)), subdrafts.apart(draft)
    notes.named_in = document.excerpt.file.name
    templates = Templates(notes, spec)

    def generated(generator: Origin) -> list[Generated]:
        own = [each.below("template") for each in generator.members.values() if each.below("template").members]
        parts = [spec.below("template"), *own]
        return together(partial(_application, templates, parts), entries_of(templates, generator, Variables()))

    try:
        found = templates.batch.finish(lambda: together(generated, spec.below("generators").items))
    except Refused as refusal:
        places = (refusal.place,)
        notes.problems.append(
            Problem("invalid-resource", str(refusal), places, tool_message=refusal.words, modelled=True)
        )
        return Expansion(notes)
    except Unknowable as failure:
        notes.give_up(str(failure), document.key_place("spec", "template"), "Give the stand-ins their real values.")
        return Expansion(notes)
    applications = [each for own in found for each in own]
    if not notes.stand_ins:  # with one, two entries may never both exist
        notes.problems += _repeated_names(applications)
    return Expansion(notes, applications)


def _repeated_names(applications: list[Generated]) -> list[Problem]:
    names = [each.layers.at("metadata", "name") for each in applications if not each.variant]
    counts = Counter(name.text for name in names)
    for name in (name for name in reversed(names) if counts[name.text] > 1):
        message = f"The ApplicationSet generates {counts[name.text]} Applications named {name.text}."
        words = f"contains applications with duplicate name: {name.text}"
        return [Problem("invalid-resource", message, name.places, tool_message=words, modelled=True)]
    return []


def _application(templates: Templates, parts: list[Origin], entry: Entry) -> Generated:
    patch = templates.spec.below("templatePatch")
    *filled, patch = together(lambda part: templates.filled(part, entry.variables), [*parts, patch])
    if patch.text and (document := embedded(templates.draft, patch, "invalid templatePatch: {}".format)):
        filled.append(Origin(document))
    return Generated(Layers(tuple(filled)), entry.variant)
