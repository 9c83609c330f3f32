"""Applies a candidate to a request, and words the difference between two requests as edits and as a patch."""

import difflib
from collections.abc import Iterator
from dataclasses import replace

from rapidfuzz.distance import Postfix, Prefix

from playground.common.text import edit_files
from playground.common.values import same
from playground.diagnosis.rule import Candidate
from playground.evaluate import Evaluation
from playground.inputs.editing.preserved import LINE, with_comments_restored
from playground.manifests.align import changes
from playground.report import CHART_PREFIX, REMOTE_PREFIX, Edit
from playground.request import File

MOST_SPELLINGS = 2


def applied(evaluation: Evaluation, candidate: Candidate) -> Iterator[tuple[str, Evaluation]]:
    """The title and outcome of each way in which the user's syntax can spell the candidate."""
    if any(edit.file.startswith(REMOTE_PREFIX) for edit in candidate.edits):
        return
    edited = _with_edits(evaluation, candidate.edits) if candidate.edits else evaluation
    title = candidate.title[:1].upper() + candidate.title[1:]
    for spelling in range(MOST_SPELLINGS):
        current, how, differs = edited, "", spelling == 0
        for move in candidate.value_edits:
            if not (repairs := current.release.write(move)):
                return
            repair = repairs[min(spelling, len(repairs) - 1)]
            current, how, differs = _with_edits(current, repair.edits), how or repair.title, differs or len(repairs) > 1
        if differs:
            yield f"{title}: {how}" if how else title, _with_comments(evaluation, current)


def changed_files(before: Evaluation, after: Evaluation) -> Iterator[tuple[File, File]]:
    for old, new in zip(before.request.inputs, after.request.inputs, strict=True):
        if old != new:
            yield old, new
    for new in after.request.chart_files:
        if new not in before.request.chart_files:
            yield before.chart.file(new.name.removeprefix(CHART_PREFIX)), new


def edits_between(old: File, new: File) -> Iterator[Edit]:
    before, after = LINE.findall(old.text), LINE.findall(new.text)
    for removed, added in changes(before, after):
        start = sum(map(len, before[: removed.start]))
        gone, text = "".join(before[removed.start : removed.stop]), "".join(after[added.start : added.stop])
        head = Prefix.similarity(gone, text)
        tail = Postfix.similarity(gone[head:], text[head:])
        yield Edit(old.name, start + head, start + len(gone) - tail, text[head : len(text) - tail])


def git_diff(old: File, new: File) -> str:
    """With a `diff --git` line, `git apply` would skip the file in a repository's subfolder, so it has none."""
    name = old.name.removeprefix(CHART_PREFIX)
    lines = difflib.unified_diff(LINE.findall(old.text), LINE.findall(new.text), f"a/{name}", f"b/{name}")
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _with_comments(before: Evaluation, after: Evaluation) -> Evaluation:
    """With the comments that the edits took away, provided that these change no value where they are put back."""
    inputs = tuple(
        File(new.name, with_comments_restored(old.text, new.text, before.release.is_hcl)) if old != new else new
        for old, new in zip(before.request.inputs, after.request.inputs, strict=True)
    )
    if inputs == after.request.inputs:
        return after
    restored = after.run.evaluate(replace(after.request, inputs=inputs))
    return restored if same(restored.release.values, after.release.values) else after


def _with_edits(evaluation: Evaluation, edits: tuple[Edit, ...]) -> Evaluation:
    request = evaluation.request
    patched = dict.fromkeys(edit.file for edit in edits if edit.file not in {file.name for file in request.inputs})
    files = edit_files((evaluation.chart.file(name.removeprefix(CHART_PREFIX)) for name in patched), edits)
    kept = tuple(file for file in request.chart_files if file.name not in patched)
    return evaluation.run.evaluate(replace(request, inputs=edit_files(request.inputs, edits), chart_files=kept + files))
