"""Values that a template inside the user's own values reads, and that the user wrote under another name or parent."""

from collections.abc import Iterator

from playground.common.names import SAME_WORD, likeness
from playground.common.values import MISSING, KeyPath, is_within, value_at
from playground.evaluate import Evaluation
from playground.inputs.release import Rename
from playground.render.templates import reads


def to_missing_reads(evaluation: Evaluation) -> Iterator[Rename]:
    release = evaluation.release
    texts = (each.value for each in release.settings if isinstance(each.value, str) and ".Values." in each.value)
    uses = (use for text in texts for use in reads.template("", text.encode(errors="replace")).uses)
    wanted = sorted({pattern for use in uses for pattern in use.reads if reads.ANY not in pattern})
    values = evaluation.values_with_defaults if wanted else {}
    for read in (each for each in wanted if value_at(values, each) is MISSING):
        depth = next(length for length in range(1, len(read) + 1) if value_at(values, read[:length]) is MISSING)
        target, rest = read[:depth], read[depth:]
        for path in (each.path for each in release.settings):
            for key in (path[:length] for length in range(1, len(path) + 1) if is_within(path[length:], rest)):
                is_read = any(is_within(each, key) for each in wanted) or evaluation.renderer.outline.names_key(key)
                if _is_slip_for(key, target) and not is_read:
                    yield Rename(key, target)


def _is_slip_for(key: KeyPath, target: KeyPath) -> bool:
    """In its spelling, or by one level."""
    if key[:-1] == target[:-1]:
        return likeness(str(key[-1]), str(target[-1])) >= SAME_WORD
    return key[-1] == target[-1] and (key[:-2] == target[:-1] or key[:-1] == target[:-2])
