"""Takes the secrets out of a request, and out of a private chart that is published with it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from playground.charts import uploads
from playground.charts.chart import Chart
from playground.common.errors import PlaygroundError
from playground.evaluate import Evaluation, Run, Services
from playground.request import CheckRequest, File
from playground.sharing.frozen import Masked
from playground.sharing.redaction.settings import find_in_settings
from playground.sharing.redaction.vault import Vault

FILE_FIELDS = ("inputs", "chart_files", "compare_values", "upgrade_from_values")
TEXT_FIELDS = ("chart", "version", "release", "namespace", "resource", "upgrade_from", "upgrade_from_version")
LONGEST_STAND_IN = 60


def find_secrets(
    request: CheckRequest, services: Services, mask: Iterable[str] = (), keep: Iterable[str] = ()
) -> Vault:
    run = Run(services)
    vault = Vault(frozenset(keep), frozenset(_public_names(run, request)), frozenset(_public_lines(run, request)))
    for text in filter(str.strip, mask):
        vault.add_exact(text.strip())
    for evaluation, files in _evaluations(Run(services), request):
        find_in_settings(evaluation, files, vault)
    texts = [file.text for name in FILE_FIELDS for file in getattr(request, name) or ()]
    options = [getattr(request, name) or "" for name in TEXT_FIELDS]
    vault.scan([*texts, *options, *map(_as_assignment, request.stand_ins.items())])
    return vault


def redacted(request: CheckRequest, vault: Vault) -> CheckRequest:
    def file(each: File) -> File:
        return File(vault.masked(each.name, common_too=False), vault.masked(each.text, not _is_template(each.name)))

    files = {name: tuple(map(file, given)) for name in FILE_FIELDS if (given := getattr(request, name))}
    options = {name: vault.masked(given, False) for name in TEXT_FIELDS if (given := getattr(request, name))}
    stand_ins = {
        vault.masked(name, False): vault.masked(_as_assignment((name, value))).partition("=<<END\n")[2][: -len("\nEND")]
        for name, value in request.stand_ins.items()
    }
    return replace(request, **files, **options, stand_ins=stand_ins)  # type: ignore[arg-type]


def masked_places(request: CheckRequest, vault: Vault) -> Iterator[Masked]:
    files = [file for name in FILE_FIELDS for file in getattr(request, name) or ()]
    others = [*(getattr(request, name) or "" for name in TEXT_FIELDS), *map(_as_assignment, request.stand_ins.items())]
    # An upload's reference is masked too, but the user never wrote it.
    for file in [*files, *(File("", text) for text in others if not uploads.REFERENCE.fullmatch(text))]:
        line, position = 1, 0
        for each in vault.replacements(file.text, bool(file.name) and not _is_template(file.name)):
            line, position = line + file.text.count("\n", position, each.start), each.start
            yield Masked(each.reason, vault.masked(file.name, False), line, each.text.strip()[:LONGEST_STAND_IN])


def scan_chart(chart: Chart, vault: Vault) -> None:
    """Its own values files and templates. Subcharts are mostly public ones, whose examples are no secrets."""
    own = (name for name in chart.files if not name.startswith(("charts/", "crds/")) and name != "values.schema.json")
    vault.scan(text for name in own if (text := _text_of(chart.files[name])))


def redacted_chart(chart: Chart, vault: Vault) -> Chart:
    texts = {name: text for name, content in chart.files.items() if (text := _text_of(content))}
    return replace(chart, files={**chart.files, **{n: vault.masked(text, False).encode() for n, text in texts.items()}})


def _evaluations(run: Run, request: CheckRequest) -> Iterator[tuple[Evaluation, tuple[File, ...]]]:
    """Every release that the request describes, with the files that it was read from."""
    with suppress(PlaygroundError):
        main = run.evaluate(request)
        yield main, request.inputs
        if request.compare_values:
            yield main.with_inputs(request.compare_values), request.compare_values
        if main.installed:
            yield main.installed, request.upgrade_from_values or request.inputs
        for resource in main.release.resources:
            if resource != main.release.resource:
                yield Run(run.services).evaluate(replace(request, resource=resource)), request.inputs


def _public_names(run: Run, request: CheckRequest) -> Iterator[str]:
    with suppress(PlaygroundError):
        evaluation = run.evaluate(request)
        yield from (evaluation.release.name, evaluation.release.namespace)
        yield evaluation.chart.name


def _public_lines(run: Run, request: CheckRequest) -> Iterator[str]:
    with suppress(PlaygroundError):
        reference = run.evaluate(request).release.chart
        if reference and not (chart := run.chart(reference)).private:
            yield from map(str.strip, _text_of(chart.files.get("values.yaml", b"")).splitlines())


def _as_assignment(stand_in: tuple[str, str]) -> str:
    return f"{stand_in[0]}=<<END\n{stand_in[1]}\nEND"


def _is_template(name: str) -> bool:
    return name.startswith("chart/") and "templates/" in name


def _text_of(content: bytes) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError:
        return ""
