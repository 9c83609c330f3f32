"""Checks the releases of a plan, each by itself, and then again those that the others bear on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

from playground import verdict
from playground.common.errors import Unavailable
from playground.failure import failed
from playground.report import Finding, Fix, Report
from playground.repository import environments
from playground.repository.plan import Plan, PlannedRelease
from playground.repository.tree import path_of
from playground.request import CheckRequest, File

Definitions = list[tuple[str, File]]  # CRDs, each with the kind that it defines


@dataclass(frozen=True)
class Task:
    release: PlannedRelease
    request: CheckRequest
    neighbours: tuple[CheckRequest, ...] = ()  # that its fixes must not harm


@dataclass(frozen=True)
class Checked:
    release: PlannedRelease
    request: CheckRequest
    report: Report


class Workers(Protocol):
    """Each answers as its tasks end, in any order, and none raises because of one release."""

    def check(self, tasks: Sequence[Task]) -> Iterator[tuple[Task, Report]]: ...

    def definitions(self, tasks: Sequence[Task], kinds: tuple[str, ...]) -> Iterator[tuple[Task, Definitions]]: ...


class FolderRun:
    def __init__(self, plan: Plan, workers: Workers, whole: Callable[[], Plan] | None = None) -> None:
        """`whole` gives all the repository's releases, where the plan has only some. It is asked only if needed."""
        self._plan, self._workers, self._whole = plan, workers, whole
        self._checked: dict[str, Checked] = {}

    @property
    def results(self) -> list[Checked]:
        return [self._checked[each.name] for each in self._plan.releases]

    def run(self, earlier: Sequence[Checked] = ()) -> Iterator[Checked]:
        """Each release as it ends; some come again. Those of `earlier` that still hold are not checked anew."""
        tasks, before = _tasks(self._plan), {each.release.name: each for each in earlier}
        for task in tasks:
            if task.release.obstacle:
                yield self._keep(task, _not_checked(task.release))
            elif (old := before.get(task.release.name)) and _still_holds(old, task):
                self._checked[task.release.name] = old
        fresh = [task for task in tasks if task.release.name not in self._checked]
        yield from self._check(fresh)
        yield from self._check(self._with_definitions(fresh))
        yield from self._check(list(filter(None, map(self._with_neighbours, fresh))))

    def _check(self, tasks: Sequence[Task]) -> Iterator[Checked]:
        return (self._keep(task, report) for task, report in self._workers.check(tasks))

    def _keep(self, task: Task, report: Report) -> Checked:
        report = _excusing_required_values(report) if task.release.is_defaults else report
        checked = self._checked[task.release.name] = Checked(task.release, task.request, report)
        return checked

    @cached_property
    def _everything(self) -> list[Task]:
        return [task for task in _tasks(self._whole() if self._whole else self._plan) if not task.release.obstacle]

    def _with_definitions(self, tasks: Sequence[Task]) -> list[Task]:
        """Those with custom resources whose CRD the repository installs. CRDs are large, so each gets only its own."""
        needs = {task.release.name: self._foreign_kinds(task) for task in tasks if task.request.resource}
        if not (kinds := tuple(sorted(set().union(*needs.values())))):
            return []
        offered = [(kind, file, path_of(file.name), "") for kind, file in self._plan.definitions if kind in kinds]
        deployed = [task for task in self._everything if task.request.resource]
        for task, found in sorted(self._workers.definitions(deployed, kinds), key=lambda pair: pair[0].release.name):
            offered += [(kind, file, _paths(task)[0], task.release.name) for kind, file in found]

        def given(task: Task) -> tuple[File, ...]:
            paths, name = _paths(task), task.release.name
            own, wanted = {kind for kind, _, _, by in offered if by == name}, environments.environments(paths)
            fitting = [each for each in offered if each[0] in needs[name] - own and environments.fits(each[2], wanted)]
            # Of two copies, the later counts.
            fitting.sort(key=lambda each: environments.nearness(each[2], paths[0]))
            return tuple(dict.fromkeys(each[1] for each in reversed(fitting)))[::-1]

        further = ((task, given(task)) for task in tasks if needs.get(task.release.name))
        return [
            replace(t, request=replace(t.request, cluster=(*crds, *t.request.cluster))) for t, crds in further if crds
        ]

    def _foreign_kinds(self, task: Task) -> set[str]:
        """Reading a whole repository for a few of its releases is not worth it where an add-on has accepted all."""
        report = self._checked[task.release.name].report
        is_content = self._whole and report.verdict not in ("error", "warning")
        return _unjudged_kinds(report) | (set() if is_content else _kinds_judged_by_add_ons(report))

    def _with_neighbours(self, task: Task) -> Task | None:
        """If it has a fix to a file or a chart that other releases use."""
        own = self._checked[task.release.name]
        fixes = [fix for finding in own.report.findings for fix in finding.fixes]
        others = [each for each in self._everything if each.release.name != own.release.name] if fixes else []
        neighbours = tuple(each.request for each in others if any(self._bears_on(fix, own, each) for fix in fixes))
        return Task(own.release, own.request, neighbours) if neighbours else None

    def _bears_on(self, fix: Fix, own: Checked, other: Task) -> bool:
        if fix.target == "chart":
            is_shared = own.release.chart == other.release.chart and not other.release.is_defaults
        else:
            is_shared = not {edit.file for edit in fix.edits}.isdisjoint(file.name for file in other.request.inputs)
        theirs = self._checked.get(other.release.name) if is_shared else None
        proved = (each.edits for finding in theirs.report.findings for each in finding.fixes) if theirs else ()
        return is_shared and fix.edits not in proved


def _tasks(plan: Plan) -> list[Task]:
    return [Task(each, each.request.with_files(plan.files)) for each in plan.releases]


def _paths(task: Task) -> list[str]:
    return [path_of(file.name) for file in task.request.inputs]


def _still_holds(old: Checked, task: Task) -> bool:
    """A finding's lines and edits go with the text that it was made from."""
    is_placed = any(finding.locations or finding.fixes for finding in old.report.findings)
    is_same_text = old.request.inputs == task.request.inputs
    return old.release.fingerprint == task.release.fingerprint and (is_same_text or not is_placed)


def _unjudged_kinds(report: Report) -> set[str]:
    unjudged = (each for each in report.findings if each.unchecked or each.rule == "unknown-kind")
    return {name.partition("/")[0] for finding in unjudged for name in finding.objects}


def _kinds_judged_by_add_ons(report: Report) -> set[str]:
    """By their newest versions, which the repository's need not be."""
    assumed = " ".join(each.message for each in report.assumptions if each.add_on and each.value).replace(",", " ")
    rendered = {name.partition("/")[0] for name in (*report.unchanged, *(each.object for each in report.diff))}
    return rendered & {word.rstrip(".") for word in assumed.split()}


def _not_checked(release: PlannedRelease) -> Report:
    if not release.is_removed:
        return failed(Unavailable(release.obstacle, release.place))
    finding = Finding("not-checked", "info", release.obstacle, unchecked=True)
    return Report("incomplete", findings=(finding,), coverage=verdict.Coverage("all", "all", "part"))


def _excusing_required_values(report: Report) -> Report:
    """A chart may demand values of whoever deploys it. That is no fault of its defaults."""
    errors = [each for each in report.findings if each.severity == "error"]
    if not errors or not all(map(_asks_for_values, errors)):
        return report
    advice = "Put the values that it needs in a file in its ci/ folder."
    notes = (
        replace(each, rule="not-checked", severity="info", fixes=(), ambiguous=False, advice=advice, unchecked=True)
        for each in errors
    )
    others = (each for each in report.findings if each not in errors)
    coverage = verdict.Coverage("all", "all", "none")  # all that can be rendered was
    return replace(report, findings=(*notes, *others), status="incomplete", coverage=coverage)


def _asks_for_values(finding: Finding) -> bool:
    return "execution error at (" in finding.tool_message or finding.rule == "schema-violation"
