"""Which of the user's values reach a Secret."""

import re
from collections.abc import Iterator, Sequence

from playground.charts.chart import Chart
from playground.common.errors import BadRequest, LimitExceeded
from playground.common.values import KeyPath, value_at
from playground.diagnosis.bisect import passing
from playground.evaluate import Evaluation
from playground.inputs.release import Setting
from playground.manifests.document import Document
from playground.manifests.objects import decoded
from playground.render.defaults import default_values
from playground.render.helm import Render
from playground.render.printing import shows
from playground.render.renderer import Renderer
from playground.render.sourcemap.provenance import probes_for
from playground.render.subcharts import scopes
from playground.render.templates.outline import outline
from playground.render.templates.reads import ANY, Use, covers

SECRET_DATA = re.compile(
    r"^kind: *[\"']?Secret\b(?s:(?!^---).)*?(^(?:data|stringData):(?s:.*?))(?=^---|^kind:|^metadata:|\Z)", re.MULTILINE
)
DATA = re.compile(r"^(?:data|stringData):.*(?:\n(?:[ \t#].*)?)*", re.MULTILINE)


def reaching_secrets(evaluation: Evaluation, settings: Sequence[Setting]) -> list[Setting]:
    """Templates tell what would reach one even if nothing renders; renders tell what takes a winding way."""
    chart, renders = evaluation.chart, _renders(evaluation)
    open_to_doubt = [each for each in settings if not _is_the_charts_own(chart, each)]
    patterns = set(read_by_secrets(chart, through_helpers=not renders))
    found = {each for each in open_to_doubt if any(covers(pattern, each.path) for pattern in patterns)}
    if renders and (data := "\n".join(decoded(_data(each)) for each in _secrets(evaluation.render))):
        found |= {each for each in open_to_doubt if shows(data, each.written)}
        found |= _changing_secrets(evaluation.renderer, [each for each in open_to_doubt if each not in found])
    return [each for each in settings if each in found]


def _renders(evaluation: Evaluation) -> bool:
    """An outage is not caught: it might be over by the time that the unmasked values are rendered."""
    try:
        return evaluation.render.has_output and bool(evaluation.render.documents)
    except BadRequest:
        return False


def read_by_secrets(chart: Chart, through_helpers: bool = False) -> Iterator[KeyPath]:
    """The values that are printed under a Secret's `data` or `stringData`."""
    whole = outline(chart)
    for name, template in whole.templates.items():
        spans = [match.span(1) for match in SECRET_DATA.finditer(template.text)]
        uses = [use for use in template.uses if any(start <= use.token.start < end for start, end in spans)]
        printing: list[Use] = [use for use in uses if use.token.kind == "print"]
        owners = [scope for scope in scopes(chart) if printing and name.startswith(scope.folder + "templates/")]
        for use in whole.with_callees(printing) if through_helpers else printing:
            if use.token.kind == "print" and (through_helpers or not use.token.includes):
                yield from (
                    scope.from_top(read) for scope in owners for read in use.reads if set(read) - {ANY, "global"}
                )


def _is_the_charts_own(chart: Chart, setting: Setting) -> bool:
    """Its default, or a word that it compares values with, such as "standalone"."""
    if value_at(default_values(chart), setting.path) == setting.value:
        return True
    quoted = f'"{setting.value}"'.encode()
    return bool(re.fullmatch(rb'"[A-Za-z-]{1,20}"', quoted)) and any(quoted in each for each in chart.files.values())


def _changing_secrets(renderer: Renderer, settings: list[Setting]) -> set[Setting]:
    """Such as a value that is hashed on its way."""
    steady = _steady_data(renderer)
    settings = [each for each in settings if value_at(renderer.values, each.path) == each.value]

    def leave_them_alone(some: Sequence[Setting]) -> bool:
        probes = probes_for(renderer, some)
        render = renderer.probe(renderer.changed(probes))
        if not render.has_output:
            return len(some) == 1
        lines = {line for secret in _secrets(render) for line in _data(secret).split("\n")}
        return steady <= lines

    try:
        return set(settings) - set(passing(settings, leave_them_alone)) if steady else set()
    except LimitExceeded:
        return set(settings)


def _steady_data(renderer: Renderer) -> set[str]:
    secrets = _secrets(renderer.actual)
    random = {secret.lines[index] for secret in secrets for index in renderer.volatile.get(secret, ())}
    return {line for secret in secrets for line in _data(secret).split("\n") if line.startswith(" ")} - random


def _secrets(render: Render) -> list[Document]:
    return [document for document in render.documents if document.kind == "Secret"]


def _data(secret: Document) -> str:
    return "\n".join(DATA.findall(secret.text))
