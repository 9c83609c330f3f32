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
from playground.render.long_specs import LongSpec
from playground.tools import programs
from playground.tools.sandbox import Finished

SOURCE = "\n---\n# Source: "
ERROR = re.compile(r"^Error: (.*?)(?=^helm\.go:\d+: |\Z)", re.MULTILINE | re.DOTALL)
# Unused values files are passed empty, so that most renders share one command line, and so the pooled processes.
FEWEST_FILES = 3

_archives: Cache[bytes] = Cache(96 * limits.MIB, weigh=len)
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
    def objects(self) -> Objects:
        return name_objects(self.documents)


def render(chart: Chart, target: Target, values: HelmValues) -> Render:
    key = fingerprint(chart.digest, target, values)
    prefetch.wait_for(key)
    return Render(*_renders.get(key, lambda: _run(chart, target, values)))


def start_render(chart: Chart, target: Target, values: HelmValues) -> None:
    """For a render that will be asked for, while the caller is busy with another."""
    key = fingerprint(chart.digest, target, values)
    if key not in _renders:
        prefetch.start(key, lambda: _renders.get(key, lambda: _run(chart, target, values)))


def _run(chart: Chart, target: Target, values: HelmValues) -> tuple[str, str]:
    """The output and the error."""
    if specs := long_specs.known(chart, target.helm_version):
        short = _template(chart, target, values, specs)
        if short.status == 0 and (output := long_specs.restored(short.stdout, specs)) is not None:
            limits.OUTPUT_BYTES.enforce(len(output.encode()))
            return output, ""
    done = _template(chart, target, values)
    if done.status == 0:
        long_specs.remember(chart, target.helm_version, done.stdout)
        return done.stdout, ""
    error = ERROR.search(done.stderr)
    message = error[1].strip() if error else done.stderr.strip()[-2000:]
    return done.stdout, lookups.as_written(message, chart) if target.findable else message


def _template(chart: Chart, target: Target, values: HelmValues, left_out: Sequence[LongSpec] = ()) -> Finished:
    documents = values.documents + ("",) * (FEWEST_FILES - len(values.documents))
    files = {f"values-{number}.yaml": text.encode() for number, text in enumerate(documents, 1)}
    arguments = _arguments(target, list(files), values.flags)
    exact = len(target.api_versions) if target.exact_apis else 0
    key = chart.digest, exact, target.findable, *(spec.digest for spec in left_out)
    archive = _archives.get(key, lambda: _archive(chart, exact, target.findable, left_out))
    job = process_pool.take(process_pool.Command(programs.helm(target.helm_version), arguments))
    return job.finish({process_pool.CHART_FILE: archive, **files, **remote_schemas.beside(chart)})


def _archive(chart: Chart, exact_apis: int, findable: lookups.Findable | None, left_out: Sequence[LongSpec]) -> bytes:
    files = lookups.with_lookups(with_exact_apis(long_specs.shortened(chart.files, left_out), exact_apis), findable)
    beside = remote_schemas.beside(chart)
    return pack({name: content for name, content in files.items() if name not in beside}, compress=False)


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
