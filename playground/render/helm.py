"""One run of unmodified Helm."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from playground.charts.archive import pack
from playground.charts.chart import Chart
from playground.common import limits
from playground.common.caches import Cache, fingerprint
from playground.common.errors import BadRequest
from playground.manifests import document
from playground.manifests.document import Document
from playground.manifests.objects import Objects, name_objects
from playground.render import long_specs, lookups, prefetch, process_pool, remote_schemas
from playground.render.capabilities import with_exact_apis
from playground.render.defaults import without_comments
from playground.render.long_specs import LongSpec
from playground.tools import programs
from playground.tools.sandbox import Finished

SOURCE = "\n---\n# Source: "
ERROR = re.compile(r"^Error: (.*?)(?=^helm\.go:\d+: |\Z)", re.MULTILINE | re.DOTALL)
# Unused values files are passed empty, so that most renders share one command line, and so the pooled processes.
FEWEST_FILES = 3

_archives: Cache[bytes] = Cache(96 * limits.MIB, weigh=len)
_sent_files: Cache[dict[str, bytes]] = Cache(12)
_renders: Cache[tuple[str, str]] = Cache(48 * limits.MIB, weigh=lambda printed: sum(map(len, printed)))


@dataclass(frozen=True)
class Target:
    """All that a template can learn besides its chart and its values."""

    helm_version: str
    release: str
    namespace: str
    kube_version: str
    api_versions: tuple[str, ...]
    exact_apis: bool = True  # Argo CD leaves Helm's built-in list in place
    upgrade: bool = False
    findable: lookups.Findable | None = None  # what `lookup` sees


@dataclass(frozen=True)
class HelmValues:
    documents: tuple[str, ...] = ()
    flags: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, eq=False)
class Render:
    output: str
    error: str = ""

    @property
    def broken_yaml(self) -> bool:
        """The templates ran, so there is output to look at."""
        return self.error.startswith("YAML parse error")

    @property
    def has_output(self) -> bool:
        return not self.error or self.broken_yaml

    @cached_property
    def files(self) -> list[tuple[str, str]]:
        return [part.partition("\n")[::2] for part in f"\n{self.output}".split(SOURCE)[1:]]

    @cached_property
    def documents(self) -> list[Document]:
        # After a YAML error Helm prints whole files, in no fixed order.
        files = sorted(self.files) if self.error else self.files
        documents = [each for source, text in files for each in document.split(source, text)]
        limits.OBJECTS.enforce(len(documents))
        return documents

    @cached_property
    def sources(self) -> set[str]:
        return {source for source, _ in self.files}

    @cached_property
    def by_template(self) -> list[Document]:
        """In an order that two renders share, however each was put together."""
        return sorted(self.documents, key=lambda each: each.source)

    @cached_property
    def objects(self) -> Objects:
        return name_objects(self.documents)


def render(chart: Chart, target: Target, values: HelmValues, spared: frozenset[str] = frozenset()) -> Render:
    """Without the `spared` files."""
    key = fingerprint(chart.digest, target, values, sorted(spared))
    prefetch.wait_for(key)
    return Render(*_renders.get(key, lambda: _run(chart, target, values, spared)))


def start_render(chart: Chart, target: Target, values: HelmValues, spared: frozenset[str] = frozenset()) -> None:
    """For a render that will be asked for, while the caller is busy with another."""
    key = fingerprint(chart.digest, target, values, sorted(spared))
    if key not in _renders:
        prefetch.start(key, lambda: _renders.get(key, lambda: _run(chart, target, values, spared)))


def _run(chart: Chart, target: Target, values: HelmValues, spared: frozenset[str]) -> tuple[str, str]:
    """The output and the error."""
    if specs := [each for each in long_specs.known(chart, target.helm_version) if each.file not in spared]:
        short = _template(chart, target, values, spared, specs)
        if short.status == 0 and (output := long_specs.restored(short.stdout, specs)) is not None:
            limits.OUTPUT_BYTES.enforce(len(output.encode()))
            return output, ""
    done = _template(chart, target, values, spared)
    if done.status == 0:
        long_specs.remember(chart, target.helm_version, done.stdout)
        return done.stdout, ""
    error = ERROR.search(done.stderr)
    message = error[1].strip() if error else done.stderr.strip()[-2000:]
    return done.stdout, lookups.as_written(message, chart) if target.findable else message


def _template(
    chart: Chart, target: Target, values: HelmValues, spared: frozenset[str], left_out: Sequence[LongSpec] = ()
) -> Finished:
    documents = values.documents + ("",) * (FEWEST_FILES - len(values.documents))
    files = {f"values-{number}.yaml": text.encode() for number, text in enumerate(documents, 1)}
    arguments = _arguments(target, list(files), values.flags)
    exact = len(target.api_versions) if target.exact_apis else 0
    key = chart.digest, exact, target.findable, bool(spared), *(spec.digest for spec in left_out)

    def archive() -> bytes:
        sent = _sent_files.get(key, lambda: _as_sent(chart, exact, target.findable, left_out, bool(spared)))
        return pack({name: content for name, content in sent.items() if name not in spared}, compress=False)

    files[process_pool.CHART_FILE] = _archives.get((key, spared), archive)
    command = process_pool.Command(programs.helm(target.helm_version), arguments)
    return process_pool.run(command, {**files, **remote_schemas.beside(chart)})


def _as_sent(
    chart: Chart, exact_apis: int, findable: lookups.Findable | None, left_out: Sequence[LongSpec], is_partial: bool
) -> dict[str, bytes]:
    files = lookups.with_lookups(with_exact_apis(long_specs.shortened(chart.files, left_out), exact_apis), findable)
    beside = remote_schemas.beside(chart)
    sent = {name: content for name, content in files.items() if name not in beside}
    return sent | without_comments(chart) if is_partial else sent


def _arguments(target: Target, files: list[str], flags: tuple[tuple[str, str], ...]) -> tuple[str, ...]:
    arguments = (
        "template",
        "--debug",  # prints the output even when it is broken YAML
        f"--namespace={target.namespace}",
        f"--kube-version={target.kube_version}",
        *(["--is-upgrade"] if target.upgrade else []),
        *(f"--api-versions={api}" for api in target.api_versions),
        *(f"--values={name}" for name in ("-", *files)),
        *(f"{flag}={argument}" for flag, argument in flags),
        *("--", target.release, f"./{process_pool.CHART_FILE}"),
    )
    if any("\0" in argument for argument in arguments):
        raise BadRequest("A name or a --set value holds a NUL character, which no command line can carry.")
    limits.ARGUMENT_BYTES.enforce(max(len(argument.encode()) for argument in arguments))
    limits.FLAGS.enforce(len(flags))
    return arguments
