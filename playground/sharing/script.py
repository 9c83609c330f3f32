"""reproduce.sh and the values files that it reads. It runs plain Helm, and says what Helm alone cannot show."""

import json
import re
import shlex
from collections.abc import Iterator

from playground.deployers import PRODUCTS
from playground.evaluate import Evaluation
from playground.inputs.release import Release
from playground.report import Finding, Report

SCRIPT = "reproduce.sh"
CHART, INSTALLED_FOLDER = "chart.tgz", "installed/"
HEAD = """\
#!/bin/sh
# Renders the chart as Chart Playground did. Further arguments go to `helm template`.
# HELM names the program and CHART the chart.
cd "$(dirname "$0")" || exit
"""
NEEDS_CHART = """: "${CHART:?the link holds no chart, so give your own as CHART=PATH}"\n"""
# Terraform's provider hands a `set` entry to the parser behind `--set`, and quotes one that is refused.
REFUSED_SET = re.compile(r'parsing key ("(?:\\.|[^"\\])*") with value (.*?)[,:] key (?:map )?"', re.DOTALL)
BEFORE_HELM = {
    "terraform": "That step needs Terraform: run `terraform plan` on the files in inputs/.",
    "flux": "That step needs a cluster with Flux: apply the files in inputs/.",
    "kustomize": "That step needs kustomize: run `kustomize build --enable-helm` on the files in inputs/.",
    "argocd": "That step needs a cluster with Argo CD: apply the files in inputs/.",
}


def files_for(
    evaluation: Evaluation | None, finding: Finding | None, with_chart: bool, report: Report
) -> dict[str, str]:
    """Terraform, Flux and Argo CD become the values that they hand to Helm."""
    if not evaluation:
        return {SCRIPT: HEAD + _saying(["The request is refused before Helm would run.", *_quoted(finding)], 1)}
    release, refused = evaluation.release, list(_refused_sets(evaluation))
    if evaluation.input_errors and release.syntax in BEFORE_HELM and not refused:
        return {SCRIPT: HEAD + _saying([*_before_helm(release), *_quoted(finding)], 1)}
    failed = report.status == "failed"
    installed = evaluation.installed.release if not failed and evaluation.installed else None
    options = [*_target(evaluation, with_chart and not failed), *_values_options(release), *refused]
    lines = [*map(shlex.quote, options), f'"$@" -- {shlex.quote(release.name)} "${{CHART:-./{CHART}}}" || exit']
    script = HEAD + ("" if with_chart else NEEDS_CHART)
    script += f'# With Helm {release.deployer.helm_version}\n"${{HELM:-helm}}" template \\\n'
    script += " \\\n".join(f"  {line}" for line in lines) + "\n"
    if finding:
        script += _saying([*_next_step(evaluation, installed, finding), *_quoted(finding)], 0)
    elif report.verdict == "unchecked":
        script += _saying(
            ["Not everything was checked.", *(each.message for each in report.findings if each.unchecked)], 0
        )
    return {SCRIPT: script} | _values_files(release) | (_values_files(installed, INSTALLED_FOLDER) if installed else {})


def withheld() -> dict[str, str]:
    return {
        SCRIPT: HEAD + _saying(["A remote base is private, so the link holds no values.", BEFORE_HELM["kustomize"]], 1)
    }


def _values_files(release: Release, folder: str = "") -> dict[str, str]:
    return {f"{folder}values-{number}.yaml": text for number, text in enumerate(release.documents, 1)}


def _values_options(release: Release, folder: str = "") -> Iterator[str]:
    yield f"--namespace={release.namespace}"
    if not release.deployer.check_schema:
        yield "--skip-schema-validation"
    yield from (f"--values={name}" for name in _values_files(release, folder))
    yield from map("=".join, release.flags)


def _refused_sets(evaluation: Evaluation) -> Iterator[str]:
    for problem in evaluation.input_errors:
        if match := REFUSED_SET.search(problem.tool_message):
            yield f"--set={json.loads(match[1])}={match[2]}"


def _target(evaluation: Evaluation, renders: bool) -> Iterator[str]:
    if evaluation.input_errors or not renders:
        yield f"--kube-version={evaluation.release.kube_version}"
        return
    target = evaluation.renderer.target
    yield f"--kube-version={target.kube_version}"
    if target.upgrade:
        yield "--is-upgrade"
    if any(b"APIVersions" in content for content in evaluation.chart.files.values()):
        yield f"--api-versions={','.join(target.api_versions)}"


def _next_step(evaluation: Evaluation, installed: Release | None, finding: Finding) -> Iterator[str]:
    """What is left to do once `helm template` has succeeded."""
    release = evaluation.release
    if evaluation.input_errors:
        yield from _before_helm(release)
    elif release.post_renderers or release.version_suffix:
        yield "Helm renders this without an error, but the deployer changes the chart or its output."
        yield BEFORE_HELM[release.syntax]
    elif finding.severity != "error" and not installed:
        yield "Helm renders this without an error. Look for the following in its output."
    else:
        yield "Helm renders this without an error."
        yield f"The next step needs a cluster, of Kubernetes {release.kube_version}:"
        if evaluation.request.cluster:
            yield "  kubectl apply -f cluster/"
        if installed:
            yield _helm("install", installed, INSTALLED_FOLDER, "--create-namespace")
        yield _helm("upgrade", release, "") if installed else _helm("install", release, "", "--create-namespace")
        if release.deployer.client.family in ("flux", "argocd"):
            yield f"If Helm accepts it, deploy it with {PRODUCTS[release.deployer.name].label}, which is stricter."


def _helm(verb: str, release: Release, folder: str, *options: str) -> str:
    arguments = [*options, *_values_options(release, folder), "--", release.name, f"./{folder}{CHART}"]
    return "  " + shlex.join(["helm", verb, *arguments])


def _before_helm(release: Release) -> list[str]:
    step = BEFORE_HELM.get(release.syntax, "It is in the files in inputs/, as they were written.")
    return ["The error comes before Helm would run.", step]


def _quoted(finding: Finding | None) -> list[str]:
    return ["", *(finding.tool_message or finding.message).splitlines()] if finding else []


def _saying(lines: list[str], status: int) -> str:
    """On standard error, so that the manifests can be piped. A stranger's text must not drive the terminal."""
    printable = ("".join(each if each.isprintable() else " " for each in line) for line in lines)
    return " \\\n  ".join(["printf '%s\\n' >&2", *map(shlex.quote, printable)]) + f"\nexit {status}\n"
