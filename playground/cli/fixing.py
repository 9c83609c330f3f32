"""`--fix`: applies one proven fix, checks again, and goes on until none is left."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from playground.cli.folder import Folder
from playground.cli.options import STDIN
from playground.common.encodings import encoding_of
from playground.common.errors import Unavailable
from playground.common.text import apply_edits
from playground.report import CHART_PREFIX, Finding, Fix, Report, Setup
from playground.repository.running import Checked
from playground.request import CheckRequest, File

MOST_FIXES = 200
SEVERITIES = ("error", "warning", "info")

Texts = dict[Path, str]
Files = dict[str, tuple[Path, str]]  # by the name that edits use: where each lies, and the text that was checked
Seen = set[tuple[Path, str]]
Announce = Callable[[Finding, Fix], None]


def fix_all(
    request: CheckRequest,
    check: Callable[[CheckRequest], Report],
    chart_folder: Callable[[Setup], Path | None],
    announce: Announce,
) -> Report:
    """Returns the report on the files as they are left. No file is ever put back to a text that it has had."""

    def files_for(request: CheckRequest, report: Report, finding: Finding, fix: Fix) -> Files:
        return _inputs(request) if fix.target == "input" else _chart_files(fix, chart_folder(report.setup_of(finding)))

    seen: Seen = set()
    report = check(request)
    for _ in range(MOST_FIXES):
        if not (applied := _apply_best(report, partial(files_for, request, report), seen)):
            break
        finding, fix, after = applied
        announce(finding, fix)
        request = replace(request, inputs=tuple(File(f.name, after.get(_path(f), f.text)) for f in request.inputs))
        report = check(request)
    return report


def fix_folder(folder: Folder, announce: Announce) -> list[Checked]:
    """A round applies one fix for each release whose files and chart no other fix of that round has touched."""

    def files_for(checked: Checked, finding: Finding, fix: Fix) -> Files:
        if fix.target == "chart":
            return _chart_files(fix, folder.chart_folder(checked))
        return {name: (path, _decoded(content)) for name, (path, content) in folder.inputs_of(checked).items()}

    seen: Seen = set()
    results = folder.check_all()
    for _ in range(MOST_FIXES):
        touched: set[Path] = set()
        for each in results:
            own = [path for path, _ in folder.inputs_of(each).values()]
            own += filter(None, [folder.chart_folder(each)])
            if any(path.is_relative_to(place) for path in touched for place in own):
                continue
            if applied := _apply_best(each.report, partial(files_for, each), seen):
                finding, fix, after = applied
                touched |= after.keys()
                shown = folder.located(each, replace(each.report, findings=(replace(finding, fixes=(fix,)),)))
                announce(finding, shown.findings[0].fixes[0])
        if not touched:
            break
        results = folder.check_all(results)
    return results


def _apply_best(
    report: Report, files_for: Callable[[Finding, Fix], Files], seen: Seen
) -> tuple[Finding, Fix, Texts] | None:
    for finding, fix in _best_first(report):
        before = files_for(finding, fix)
        after = _edited(before, fix)
        if after and not seen.issuperset(after.items()):
            seen.update(before.values())
            _write(dict(before.values()), after)
            return finding, fix, after
    return None


def _best_first(report: Report) -> Iterator[tuple[Finding, Fix]]:
    for finding in sorted(report.findings, key=lambda finding: SEVERITIES.index(finding.severity)):
        for fix in () if finding.ambiguous else finding.fixes:
            yield finding, fix


def _path(file: File) -> Path:
    return Path(file.name).resolve()


def _inputs(request: CheckRequest) -> Files:
    return {f.name: (_path(f), f.text) for f in request.inputs if f.name != STDIN and _path(f).is_file()}


def _chart_files(fix: Fix, folder: Path | None) -> Files:
    """Only the folder's own files: not those of a packed or fetched subchart, nor what a link points out to."""
    if folder is None:
        return {}
    paths = {edit.file: (folder / edit.file.removeprefix(CHART_PREFIX)).resolve() for edit in fix.edits}
    return {
        name: (path, _read(path))
        for name, path in paths.items()
        if path.is_relative_to(folder.resolve()) and path.is_file()
    }


def _edited(files: Files, fix: Fix) -> Texts:
    """Empty unless the whole fix can be applied."""
    names = {edit.file for edit in fix.edits}
    if not names <= files.keys():
        return {}
    edited = {name: apply_edits(files[name][1], (edit for edit in fix.edits if edit.file == name)) for name in names}
    return {files[name][0]: text for name, text in edited.items() if text != files[name][1]}


def _read(path: Path) -> str:
    return _decoded(path.read_bytes())


def _decoded(content: bytes) -> str:
    return content.decode(encoding_of(content), "surrogateescape")


def _write(before: Texts, after: Texts) -> None:
    for path in after:
        if _read(path) != before[path]:
            raise Unavailable(f"{path} changed while it was being checked, so it was left alone. Run --fix again.")
    for path, text in after.items():
        try:
            _replace(path, text.encode(encoding_of(path.read_bytes()), "surrogateescape"))
        except OSError as error:
            raise Unavailable(f"{path} could not be written: {error.strerror}.") from error


def _replace(path: Path, content: bytes) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".fix-") as folder:
        new = Path(folder) / path.name
        new.write_bytes(content)
        shutil.copymode(path, new)
        if os.geteuid() == 0:
            os.chown(new, path.stat().st_uid, path.stat().st_gid)
        new.replace(path)
