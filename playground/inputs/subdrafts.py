"""For a part of the input that only some releases depend on: what is wrong or unknown in it is theirs alone."""

from collections.abc import Hashable

from playground.inputs.draft import Draft, FittedRequest


def apart(draft: Draft) -> Draft:
    return Draft(
        draft.request,
        absent=draft.absent,
        files=draft.files,
        syntax=draft.syntax,
        named_in=draft.named_in,
        is_report=draft.is_report,
    )


def all_given(draft: Draft) -> Hashable:
    """All that a reading can depend on, for a cache's key."""
    return draft.request.inputs, draft.absent, stand_ins_given(draft)


def stand_ins_given(draft: Draft) -> Hashable:
    guesses = draft.request.guesses if isinstance(draft.request, FittedRequest) else {}
    return tuple(draft.request.stand_ins.items()), tuple(guesses.items())


def take_over(draft: Draft, other: Draft) -> None:
    draft.absorb(other)
    draft.assumptions += other.assumptions
    draft.refusal = draft.refusal or other.refusal
    share_files(draft, other)


def share_files(draft: Draft, other: Draft) -> None:
    """Every release needs the files that say which releases there are."""
    draft.claims += other.claims
    draft.also_named += other.also_named
    draft.used |= other.used
