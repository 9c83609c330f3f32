"""`--fix`: applies one proven fix, checks again, and goes on until none is left."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from playground.cli.encodings import encoding_of
from playground.cli.options import STDIN
from playground.common.errors import Unavailable
from playground.common.text import apply_edits
from playground.report import CHART_PREFIX, Finding, Fix, Report, Setup
from playground.request import CheckRequest, File

MOST_FIXES = 200
SEVERITIES = ("error", "warning", "info")

Texts = dict[Path, str]


def fix_all(
    request: CheckRequest,
    check: Callable[[CheckRequest], Report],
    chart_folder: Callable[[Setup], Path | None],
    announce: Callable[[Finding, Fix], None],
) -> Report:
    """Returns the report on the files as they are left. No file is ever put back to a text that it has had."""
    seen: set[tuple[Path, str]] = set()
    report = check(request)
    for _ in range(MOST_FIXES):
        for finding, fix in _best_first(report):
            setup = next((each.setup for each in report.releases if each.name in finding.releases), report.setup)
            before = _inputs(request) if fix.target == "input" else _chart_files(fix, chart_folder(setup))
            after = _edited(before, fix)
            if after and not seen.issuperset(after.items()):
                seen.update(before.values())
                _write(dict(before.values()), after)
                announce(finding, fix)
                break
        else:
            break
        request = replace(request, inputs=tuple(File(f.name, after.get(_path(f), f.text)) for f in request.inputs))
        report = check(request)
    return report


def _best_first(report: Report) -> Iterator[tuple[Finding, Fix]]:
    for finding in sorted(report.findings, key=lambda finding: SEVERITIES.index(finding.severity)):
        for fix in () if finding.ambiguous else finding.fixes:
            yield finding, fix


def _path(file: File) -> Path:
    return Path(file.name).resolve()


def _inputs(request: CheckRequest) -> dict[str, tuple[Path, str]]:
    return {f.name: (_path(f), f.text) for f in request.inputs if f.name != STDIN and _path(f).is_file()}


def _chart_files(fix: Fix, folder: Path | None) -> dict[str, tuple[Path, str]]:
    """Only the folder's own files: not those of a packed or fetched subchart, nor what a link points out to."""
    if folder is None:
        return {}
    paths = {edit.file: (folder / edit.file.removeprefix(CHART_PREFIX)).resolve() for edit in fix.edits}
    return {
        name: (path, _read(path))
        for name, path in paths.items()
        if path.is_relative_to(folder.resolve()) and path.is_file()
    }


def _edited(files: dict[str, tuple[Path, str]], fix: Fix) -> Texts:
    """Empty unless the whole fix can be applied."""
    names = {edit.file for edit in fix.edits}
    if not names <= files.keys():
        return {}
    edited = {name: apply_edits(files[name][1], (edit for edit in fix.edits if edit.file == name)) for name in names}
    return {files[name][0]: text for name, text in edited.items() if text != files[name][1]}


def _read(path: Path) -> str:
    content = path.read_bytes()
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
