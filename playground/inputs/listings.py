"""Paths that an input names by a pattern. Whoever has the repository answers with a listing, as one more file."""

import posixpath
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from playground.explore_results import Listed, MissingFile
from playground.inputs.draft import STARTS, Draft
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.named_files import joined, likeness
from playground.inputs.release import Gap, Step
from playground.report import Place
from playground.request import File

LINE = "# "  # as comments, so that a listing never holds values


def listing(missing: MissingFile, files: Iterable[str]) -> File:
    """The answer to a missing file that `lists`. `files` are all there are, named from where its path starts."""
    known = set(files)
    paths = sorted(set(_found(known, missing.path, missing.lists or "files")))
    charts = [chart for path in paths if (chart := f"{path}/Chart.yaml") in known]
    return File(_name(missing.path, missing.lists or "files"), "".join(f"{LINE}{path}\n" for path in (*paths, *charts)))


def matching(draft: Draft, pattern: str, kind: Listed, place: Place) -> list[str]:
    """From the listing or, without one, from the names of the given files. Then more may exist, which is noted."""
    pattern = joined("", pattern)
    if file := draft.files.get(_name(pattern, kind)):
        draft.used.add(file)
        found = [path for path in _listed(file) if matches(path, pattern, kind)]
        if not found:
            draft.leave_out("read", f"No {kind} match `{pattern}` here. They may be in another repository.", place)
        return found
    names = (name for name in draft.files if name != draft.named_in and not is_listing(name))
    found = sorted({path for name in names for path in _first_match(name, pattern, kind)})
    message = f"The {kind} that match `{pattern}` are not known" + (", beyond those that were given." if found else ".")
    advice = "Check it from the command line, inside its repository, or add the files under their paths."
    missing = _on_disk(draft, pattern, kind)
    draft.gaps.setdefault(message, Gap("read", message, place, advice, is_missing_input=True, file=missing))
    return found


def is_listed_without_chart(draft: Draft, folder: str) -> bool:
    paths = {
        path for name, file in draft.files.items() if name.endswith(_name("", "directories")) for path in _listed(file)
    }
    return joined("", folder) in paths and joined(folder, "Chart.yaml") not in paths


def is_listing(name: str) -> bool:
    return name.endswith((_name("", "files"), _name("", "directories")))


def is_given(draft: Draft, path: str) -> bool:
    """Many of a repository's files share a name, so one of the two paths must end with all of the other."""
    file = draft.find(path)
    name = next((name for name, each in draft.files.items() if each is file), "")
    shortest = min(len([step for step in joined("", each).split("/") if step != ".."]) for each in (name, path))
    return bool(file) and name != draft.named_in and likeness(name, path) >= shortest


def if_there(draft: Draft, path: str) -> Excerpt | None:
    """For a file that is read by convention, and that most projects do without."""
    if is_given(draft, path):
        return draft.take(path)
    draft.also_named += filter(None, [_on_disk(draft, path)])
    return None


def exact(draft: Draft, path: str, place: Place, is_optional: bool = False) -> Excerpt | None:
    """The given file at this path, or else a note that it is missing."""
    if is_given(draft, path):
        return draft.take(path)
    message, advice = f"`{path}` was not given, so the check goes without it.", "Add it as another file."
    step: Step = "judged" if is_optional else "read"
    draft.gaps.setdefault(path, Gap(step, message, place, advice, is_missing_input=True, file=_on_disk(draft, path)))
    return None


def _on_disk(draft: Draft, path: str, kind: Listed | None = None) -> MissingFile | None:
    """A bug report's paths are those of its author's machine."""
    return None if draft.is_report else MissingFile(path, draft.named_in, STARTS[draft.syntax], kind)


def fits(path: str, pattern: str) -> bool:
    """As Go's `path.Match`: a `*` stays within one folder."""
    steps, wanted = path.split("/"), joined("", pattern).replace("[^", "[!").split("/")
    return len(steps) == len(wanted) and all(map(fnmatchcase, steps, wanted))


def matches(path: str, pattern: str, kind: Listed) -> bool:
    """As `git ls-files` does, a pattern of files lets `*` match a slash."""
    return fits(path, pattern) if kind == "directories" else fnmatchcase(path, pattern)


def _found(files: Iterable[str], pattern: str, kind: Listed) -> Iterator[str]:
    depth = pattern.count("/") + 1
    for path in files:
        folder = posixpath.dirname(path).split("/")[:depth]
        is_visible = all(step and (step == ".." or not step.startswith(".")) for step in folder)
        candidate = path if kind == "files" else "/".join(folder) if is_visible else ""
        if candidate and matches(candidate, pattern, kind):
            yield candidate


def _first_match(name: str, pattern: str, kind: Listed) -> list[str]:
    """A given file's name may start above the repository's root."""
    steps = joined("", name).split("/")
    return list(_found(("/".join(steps[at:]) for at in range(len(steps))), pattern, kind))[:1]


def _name(pattern: str, kind: Listed) -> str:
    return f"{pattern} (list of {kind})"


def _listed(file: Excerpt) -> list[str]:
    return [line.removeprefix(LINE) for line in file.text.splitlines()]
