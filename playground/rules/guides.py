"""Each rule's page, made from the rule's own file."""

from inspect import cleandoc
from pathlib import Path

from playground.explore_results import RuleGuide
from playground.report import CHART_PREFIX
from playground.request import CheckRequest, File
from playground.rules.registry import MODULES, RULES

SAMPLE = Path(__file__).with_name("sample")


def guide(name: str) -> RuleGuide:
    title, _, body = cleandoc(MODULES[name].__doc__ or "").partition("\n\n")
    example = RULES[name].example
    sample = {path.relative_to(SAMPLE).as_posix(): path.read_text() for path in sorted(SAMPLE.rglob("*.yaml"))}
    request = CheckRequest(
        inputs=(File(example.name, example.input),),
        chart_files=tuple(File(CHART_PREFIX + path, text) for path, text in (sample | example.chart).items()),
        deployer=example.deployer,
        kube_version=example.kube_version,
        upgrade_from_values=(File("installed.yaml", example.upgrade_from),) if example.upgrade_from else None,
    )
    return RuleGuide(name, title, body, request)


def guides() -> list[RuleGuide]:
    return [guide(name) for name in sorted(RULES)]
