"""Lines up two versions of a text."""

from collections.abc import Mapping, Sequence

from rapidfuzz.distance import Indel


def changes(before: Sequence[str], after: Sequence[str]) -> list[tuple[range, range]]:
    """The stretches that differ, as indexes into each side."""
    found: list[tuple[range, range]] = []
    for step in Indel.opcodes(before, after):
        if step.tag == "equal":
            continue
        old, new = range(step.src_start, step.src_end), range(step.dest_start, step.dest_end)
        if found and (found[-1][0].stop, found[-1][1].stop) == (old.start, new.start):
            earlier_old, earlier_new = found.pop()
            old, new = range(earlier_old.start, old.stop), range(earlier_new.start, new.stop)
        found.append((old, new))
    return found


def equal_lines(own: Mapping[int, str], other: Mapping[int, str]) -> dict[int, int]:
    """Given some lines of each side by index: for each of `own` that both have, its index in `other`."""
    own_indexes, other_indexes = list(own), list(other)
    blocks = Indel.opcodes(list(own.values()), list(other.values())).as_matching_blocks()
    return {own_indexes[each.a + at]: other_indexes[each.b + at] for each in blocks for at in range(each.size)}


def matching_line(own: Sequence[str], other: Sequence[str], index: int) -> int | None:
    """The index in `other` of the line that stands where this one does, changed or not."""
    if not 0 <= index < len(own):
        return None
    if len(own) == len(other):
        return index
    shift = 0
    for old, new in changes(own, other):
        if index < old.start:
            break
        if index in old:
            return new[min(index - old.start, len(new) - 1)] if new else None
        shift = new.stop - old.stop
    return index + shift


def likest(lines: Sequence[str], candidates: Sequence[Sequence[str]]) -> int:
    """Which candidate is another render of these lines. Probes and random text keep the two from being equal."""
    own = set(lines)
    return min(range(len(candidates)), key=lambda index: len(own.symmetric_difference(candidates[index])))
