"""An archive that reproduces a link with plain Helm."""

import io
import re
import shlex
import tarfile
from collections.abc import Iterator

from playground.charts.archive import pack, unpack
from playground.evaluate import Evaluation
from playground.report import CHART_PREFIX
from playground.sharing.charts import archive_of
from playground.sharing.frozen import MAIN, Frozen

SCRIPT = "reproduce.sh"
HEAD = """\
#!/bin/sh
# Renders the chart as Chart Playground did, with Helm {helm}. Further arguments go to `helm template`.
# HELM names the program and CHART the chart. For a cluster's verdict:
#   ./reproduce.sh | kubectl create --dry-run=server -f -
cd "$(dirname "$0")" || exit
exec "${{HELM:-helm}}" template \\
"""
UNREAD = """\
#!/bin/sh
echo 'The input is refused before Helm would run. README.md has the error, and inputs/ the files.' >&2
exit 1
"""


def files_for(evaluation: Evaluation | None, with_chart: bool) -> dict[str, str]:
    """Terraform, Flux and Argo CD become the values that they hand to Helm."""
    if not evaluation or (evaluation.input_errors and evaluation.release.syntax not in ("values", "command")):
        return {SCRIPT: UNREAD}
    release = evaluation.release
    values = {f"values-{number}.yaml": text for number, text in enumerate(release.documents, 1)}
    options = [
        *_target(evaluation, with_chart),
        *(f"--values={name}" for name in values),
        *map("=".join, release.flags),
    ]
    lines = [*map(shlex.quote, options), f'"$@" -- {shlex.quote(release.name)} "${{CHART:-./chart.tgz}}"']
    script = HEAD.format(helm=release.deployer.helm_version) + " \\\n".join(f"  {line}" for line in lines) + "\n"
    return {SCRIPT: script, **values}


def _target(evaluation: Evaluation, with_chart: bool) -> Iterator[str]:
    release = evaluation.release
    yield f"--namespace={release.namespace}"
    if not release.deployer.check_schema:
        yield "--skip-schema-validation"
    if evaluation.input_errors or not with_chart:
        yield f"--kube-version={release.kube_version}"
        return
    target = evaluation.renderer.target
    yield f"--kube-version={target.kube_version}"
    if target.upgrade:
        yield "--is-upgrade"
    if any(b"APIVersions" in content for content in evaluation.chart.files.values()):
        yield f"--api-versions={','.join(target.api_versions)}"


def archive(frozen: Frozen, readme: str) -> bytes:
    files = {name: text.encode() for name, text in {**frozen.download, "README.md": readme}.items()}
    for number, file in enumerate(frozen.request["inputs"], 1):
        name = re.sub(r"[^\w.-]", "_", file["name"].rpartition("/")[2], flags=re.ASCII)[-80:]
        files[f"inputs/{number}-{name}"] = file["text"].encode()
    if chart := frozen.charts.get(MAIN):
        edited = {
            each["name"].removeprefix(CHART_PREFIX): each["text"].encode() for each in frozen.request["chart_files"]
        }
        files["chart.tgz"] = pack(unpack(archive_of(chart)) | edited) if edited else archive_of(chart)
    return _tar(files)


def _tar(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(f"repro/{name}")
            member.size, member.mode = len(content), 0o755 if name == SCRIPT else 0o644
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()
