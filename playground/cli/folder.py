"""`check FOLDER` and `check --base`: every release of a work tree, or each that has changed."""

import os
import posixpath
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from playground.charts import local
from playground.cli.checker import Checker
from playground.cli.encodings import Utf16File, with_encoding_errors
from playground.cli.options import STDIN
from playground.cli.progress import Progress
from playground.cli.secrets import SecretMasker
from playground.cli.workers import SideBySide
from playground.common.encodings import encoding_of
from playground.common.errors import BadRequest
from playground.report import Report
from playground.repository import layout, summary
from playground.repository.outlines import sparing
from playground.repository.plan import FolderRequest, Plan
from playground.repository.relocation import published_path, relocated
from playground.repository.remotes import repository_name
from playground.repository.running import Checked, FolderRun
from playground.repository.sending import planned
from playground.repository.tree import path_of
from playground.repository.work_tree import WorkTree
from playground.request import CheckRequest


class Folder:
    def __init__(
        self,
        paths: Sequence[str],
        base: str | None,
        options: CheckRequest,
        checker: Checker,
        show_secrets: bool,
        with_diff: bool,
        is_on_server: bool = False,
    ) -> None:
        _validate(paths, base, options)
        self._paths, self._base, self._options, self._checker = [*map(Path, paths)], base, options, checker
        self._chart = Path(options.chart).expanduser() if options.chart else None
        self._chart = self._chart if self._chart and local.holds_chart(self._chart) else None
        self._masker = SecretMasker(checker.rendered)
        self._workers = SideBySide(checker, None if show_secrets else self._masker, with_diff)
        self.tree = self._work_tree()
        self._ask = sparing(checker.plan, self._folders) if is_on_server else checker.plan

    def plan(self, is_whole: bool = False) -> Plan:
        """The whole has the releases that were not asked for too, since they share files and install CRDs."""
        tree, folders = self.tree, self._folders
        options = replace(self._options, resource=None) if is_whole else self._options
        is_only_charts = {*folders} <= {*layout.chart_folders(tree.files)}
        files = tuple(tree.path_of(path) or "" for path in self._paths if not path.is_dir())
        chart_path = tree.path_of(self._chart) if self._chart else None
        is_listed = (
            chart_path is not None and {chart_path, posixpath.join(chart_path, "Chart.yaml")} & tree.files.keys()
        )
        request = FolderRequest(
            tuple(tree.files),
            folders=("",) if is_whole and not is_only_charts else tuple(folders),
            files=files if files or not folders else None,
            chart_path=chart_path if is_listed else None,
            remotes=tuple(sorted(set(map(repository_name, tree.remotes)))),
            base=tree.base(self._base) if self._base and not is_whole else None,
            options=replace(options, chart=None) if is_listed else options,
        )
        return planned(request, self._ask, tree.read, tree.read_base)

    def first_request(self) -> CheckRequest:
        plan = self.plan()
        if not (release := next((each for each in plan.releases if not each.obstacle), None)):
            raise BadRequest("There is no release to print the values of.")
        return release.request.with_files(plan.files)

    def check_all(self, earlier: Sequence[Checked] = ()) -> list[Checked]:
        """After `earlier`, the files are read anew."""
        self.tree = self._work_tree() if earlier else self.tree
        is_part = self._base or self._options.resource or "" not in self._folders
        run = FolderRun(plan := self.plan(), self._workers, partial(self.plan, True) if is_part else None)
        with Progress(len(plan.releases)) as progress:
            for each in run.run(earlier):
                progress.show(each.release.name, each.report.verdict)
        return run.results

    def report_on(self, results: Sequence[Checked]) -> Report:
        named = [(self._name(each), self.located(each, self._with_encoding_errors(each))) for each in results]
        is_one_input = len(named) == 1 and not any(path.is_dir() for path in self._paths)
        return self._masker.without_telling_edits(named[0][1] if is_one_input else summary.report_on(named, self._base))

    def inputs_of(self, checked: Checked) -> dict[str, tuple[Path, bytes]]:
        """Those that are files, by name: where each lies, and what it held when it was checked."""
        tree, paths = self.tree, {file.name: path_of(file.name) for file in checked.request.inputs}
        return {
            name: (tree.root / tree.files[at], tree.as_read[at]) for name, at in paths.items() if at in tree.as_read
        }

    def chart_folder(self, checked: Checked) -> Path | None:
        path = checked.release.chart_path
        folder = self._checker.chart_folder(checked.report.setup) if path is None else self.tree.root / path
        return folder if folder and folder.is_dir() else None

    def located(self, checked: Checked, report: Report) -> Report:
        """With paths from the current folder."""
        folder, path = self.chart_folder(checked), checked.release.chart_path
        if path is not None:  # the reference was that of a copy
            report = replace(report, setup=replace(report.setup, chart=str(self.tree.root / path)))
        in_chart = (lambda file: os.path.relpath(folder / file)) if folder else partial(published_path, report.setup)
        return relocated(report, lambda name: self.tree.shown(path_of(name)), in_chart)

    @property
    def _folders(self) -> list[str]:
        return [self.tree.path_of(path) or "" for path in self._paths if path.is_dir()]

    def _with_encoding_errors(self, checked: Checked) -> Report:
        utf_16 = {name for name, (_, content) in self.inputs_of(checked).items() if encoding_of(content) != "utf-8"}
        inputs = tuple(
            Utf16File(each.name, each.text) if each.name in utf_16 else each for each in checked.request.inputs
        )
        return with_encoding_errors(checked.report, replace(checked.request, inputs=inputs))

    def _name(self, checked: Checked) -> str:
        """A chart at the root is named as it was given."""
        return self.tree.shown("") if checked.release.name == "." else checked.release.name

    def _work_tree(self) -> WorkTree:
        return WorkTree(self._paths or [self._chart or Path()])


def _validate(paths: Sequence[str], base: str | None, options: CheckRequest) -> None:
    if STDIN in paths:
        raise BadRequest("Standard input cannot be checked together with a folder or with --base.")
    if absent := [path for path in paths if not Path(path).exists()]:
        raise BadRequest(f"{absent[0]} cannot be read: No such file or directory.")
    if base and (options.upgrade_from or options.upgrade_from_version or options.upgrade_from_values):
        raise BadRequest("--base is the installed side, so it cannot be combined with --upgrade-from or its like.")
    if options.upgrade_from_values:
        raise BadRequest("--upgrade-from-values cannot be combined with a folder. Use --base.")
