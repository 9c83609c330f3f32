"""Lists the releases of each environment, through the helmfiles that the first one names, and reads one."""

import posixpath
import weakref
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial, reduce

from playground.common import limits
from playground.common.caches import Cache
from playground.inputs import listings, subdrafts
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.helmfile import templates
from playground.inputs.helmfile.releases import HelmfileRelease
from playground.inputs.helmfile.state import State
from playground.inputs.helmfile.templates import Unreadable
from playground.inputs.release import Problem
from playground.inputs.templating.go import Batch, together
from playground.inputs.templating.variables import Origin, Variables
from playground.report import Place


@dataclass(frozen=True)
class Found:
    """A release, or a helmfile whose releases cannot be told."""

    name: str
    environment: str
    place: Place
    notes: tuple[Draft, ...]  # of each state on the way to it
    content: HelmfileRelease | Unreadable


@dataclass
class Search:
    draft: Draft
    batch: Batch
    ahead: Draft  # for the releases' values, whose templates run with the search's
    environments: dict[str, None] = field(default_factory=dict)
    notes: list[Draft] = field(default_factory=list)
    found: list[Found] = field(default_factory=list)

    def holds_for(self, draft: Draft) -> bool:
        """Whether the files that it read are the same, and those that it missed are still not there."""
        given = set(draft.files.values())
        missed = {gap.file for notes in (*self.notes, self.ahead) for gap in notes.gaps.values() if gap.file}
        is_missed = not any(each.lists or listings.is_given(draft, each.path) for each in missed)
        return draft.absent == self.draft.absent and is_missed and all(notes.used <= given for notes in self.notes)

    def in_all_environments(self, file: Excerpt) -> list[Found]:
        """`default` is one of them only if it is written, or if no other is."""

        def in_one(environment: str) -> list[Found]:
            return self._in_state(file, posixpath.basename(file.file.name), environment, Variables(), ())

        self.notes = []
        by_default = in_one("default")
        others = together(in_one, [name for name in self.environments if name != "default"])
        return [*(by_default if "default" in self.environments or not others else []), *(f for o in others for f in o)]

    def _in_state(self, file: Excerpt, path: str, name: str, given: Variables, outer: tuple[Draft, ...]) -> list[Found]:
        self.notes.append(own := subdrafts.apart(self.draft))
        limits.HELMFILE_STATES.enforce(len(self.notes))
        state, notes = State(own, self.batch, name, posixpath.dirname(path), given, self.environments), (*outer, own)
        try:
            state.load(file, path, len(outer))
        except Unreadable as reason:
            return [Found(path, name, reason.place, notes, reason)] if state.applies else []
        steps = [partial(self._in_named, state, entry, notes) for entry in state.items("helmfiles")]
        steps += [partial(self._release, state, entry, notes) for entry in state.items("releases")]
        return [each for found in together(lambda step: step(), steps if state.applies else []) for each in found]

    def _in_named(self, state: State, entry: Origin, notes: tuple[Draft, ...]) -> list[Found]:
        named = entry.below("path") if entry.members else entry

        def in_file(path: str, file: Excerpt | None) -> list[Found]:
            if file:
                return self._in_state(file, path, state.environment, given, notes)
            return [
                Found(path, state.environment, named.place, notes, Unreadable(f"`{path}` was not read.", named.place))
            ]

        try:
            files = state.files(named)
            given = reduce(Variables.overlaid, state.variables_of(entry.below("values").items), state.overrides)
        except Unreadable as reason:
            return [Found(named.text, state.environment, named.place, notes, reason)]
        return [each for found in together(lambda pair: in_file(*pair), files) for each in found]

    def _release(self, state: State, entry: Origin, notes: tuple[Draft, ...]) -> list[Found]:
        release = HelmfileRelease(state, entry)
        try:
            if not release.is_installed:
                return []
            if any(".gotmpl" in each.text or "{{" in each.text for each in release.entries("values")):
                with suppress(Unreadable):  # so that the templates of all releases run in one batch
                    release.read(self.ahead)
            return [Found(release.name, state.environment, entry.place, notes, release)]
        except Unreadable as reason:
            return [Found(entry.below("name").text, state.environment, entry.place, notes, reason)]


# Each release of a helmfile searches all of it.
_searches: Cache[Search] = Cache(
    64 * limits.MIB, weigh=lambda search: 60 * sum(len(file.text) for notes in search.notes for file in notes.used)
)
_latest: Cache[list[weakref.ref[Search]]] = Cache(1000)


def read_helmfile(draft: Draft, files: list[Excerpt]) -> None:
    draft.syntax = "helmfile"
    searches: list[Search] = []
    for file in files:
        if not any(file in notes.used for search in searches for notes in search.notes):
            draft.named_in = file.file.name
            searches.append(_searched(draft, file))
    every_note = [notes for search in searches for notes in search.notes]
    found = [(search, each) for search in searches for each in search.found]
    for notes in every_note:
        (subdrafts.share_files if found else subdrafts.take_over)(draft, notes)
    if not found:
        draft.give_up("This helmfile installs no release, so there is nothing to check.", files[0].place(0, 1))
        return
    has_several = len({each.environment for _, each in found}) > 1
    labels = [(f"{each.environment}/{each.name}" if has_several else each.name, each.place) for _, each in found]
    search, chosen = found[draft.choose(labels)]
    _read(draft, search.batch, chosen)


def _searched(draft: Draft, file: Excerpt) -> Search:
    """Each release has only its own values files, so the search is looked up by less than all that was given."""
    latest = _latest.get((file, subdrafts.stand_ins_given(draft)), list)
    if not (latest and (search := latest[0]()) and search.holds_for(draft)):
        search = _searches.get((file, subdrafts.all_given(draft)), partial(_search, draft, file))
        latest[:] = [weakref.ref(search)]
    return search


def _search(draft: Draft, file: Excerpt) -> Search:
    search = Search(subdrafts.apart(draft), templates.new_batch(), subdrafts.apart(draft))
    search.found = search.batch.finish(partial(search.in_all_environments, file))
    search.notes[0].used.add(file)
    search.ahead.sources.clear()
    return search


def _read(draft: Draft, batch: Batch, chosen: Found) -> None:
    draft.named_in = chosen.notes[0].named_in

    def read() -> None:
        """It starts again whenever a template has yet to run."""
        draft.sources, draft.problems, draft.adders, draft.api_versions = [], [], [], []
        for notes in chosen.notes:
            subdrafts.take_over(draft, notes)
        if isinstance(chosen.content, Unreadable):
            raise chosen.content
        chosen.content.read(draft)

    try:
        batch.finish(read)
    except Unreadable as reason:
        if not any(problem.severity == "error" for problem in draft.problems):
            draft.give_up(str(reason), reason.place, reason.advice)
    if chosen.environment != "default":
        draft.assume(f"The environment is {chosen.environment}.")
    for file in draft.unused_files():
        message = f"{file.file.name} is not read: the helmfile does not name it."
        draft.problems.append(Problem("ignored-input", message, (file.line_place(0),), "info"))
