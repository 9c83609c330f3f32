"""Times `check FOLDER` beside flux-local: `python -m benchmarks.folder --flux-local PATH`, with REAL_CHARTS set.

flux-local needs `flux`, `kustomize` and `git` on PATH. It gets the same Helm as ours.
"""

import os
import re
import statistics
import subprocess
import tempfile
import time
from functools import partial
from itertools import count
from pathlib import Path

import click
import yaml

from benchmarks.speed.timing import heading, row
from playground.charts.folder import read_folder
from playground.tools import programs
from tests.support.folders import commit, write
from tests.support.repositories import ChartRepository
from tests.support.stack import COMMAND, environment_for, running_stack

SYNC = """\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: %s, namespace: flux-system}
spec: {interval: 1h, path: ./%s, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
"""
SOURCE = """\
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: charts, namespace: flux-system}
spec: {interval: 1h, url: "%s"}
"""
# A value of each chart that reaches its pods. GitLab is left out, since it cannot render without many.
ANNOTATIONS = {
    "argo-cd": "server.podAnnotations",
    "grafana": "podAnnotations",
    "ingress-nginx": "controller.podAnnotations",
    "keda": "podAnnotations.keda",
    "kube-prometheus-stack": "prometheusOperator.podAnnotations",
    "metrics-server": "podAnnotations",
    "openfaas": "ingress.annotations",
    "redis": "master.podAnnotations",
    "traefik": "deployment.podAnnotations",
}
CHANGED = 5  # a release of metrics-server
_edits = count()


def release(number, charts):
    name, version = charts[number % len(charts)]
    values = {"example.com/edit": f"edit-{next(_edits)}"}
    for step in reversed(ANNOTATIONS[name].split(".")):
        values = {step: values}
    values |= {"ingress": values["ingress"] | {"enabled": True}} if name == "openfaas" else {}
    source = {"kind": "HelmRepository", "name": "charts", "namespace": "flux-system"}
    spec = {"interval": "1h", "chart": {"spec": {"chart": name, "version": version, "sourceRef": source}}}
    metadata = {"name": f"app{number}", "namespace": f"app{number}"}
    head = {"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": metadata}
    return {f"apps/app{number}/release.yaml": yaml.safe_dump(head | {"spec": spec | {"values": values}})}


def lay_out(folder, size, charts, url, is_one_kustomization):
    names = [f"app{number}" for number in range(size)]
    syncs = [SYNC % ("apps", "apps")] if is_one_kustomization else [SYNC % (name, f"apps/{name}") for name in names]
    files = {"cluster/sync.yaml": "---\n".join([SYNC % ("sources", "sources"), *syncs])}
    files |= {"sources/charts.yaml": SOURCE % url, "sources/kustomization.yaml": "resources: [charts.yaml]\n"}
    files |= {"apps/kustomization.yaml": f"resources: [{', '.join(names)}]\n"} if is_one_kustomization else {}
    for number, name in enumerate(names):
        files |= release(number, charts) | {f"apps/{name}/kustomization.yaml": "resources: [release.yaml]\n"}
    commit(folder, files)


def timed(folder, environment, command, judge):
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    seconds = time.perf_counter() - started
    if not judge(done):
        raise click.ClickException(
            f"{' '.join(command)} did not do its job:\n{done.stdout[-2000:]}{done.stderr[-2000:]}"
        )
    return seconds


def checked(size, done):
    return done.returncode == 0 and len(re.findall(r"(?m)^clean +\S+: HelmRelease/", done.stdout)) == size


def side_by_side(runs, prepare, *actions):
    """Medians in seconds, after one round that fills the caches on disk. Each run gets values that none has seen."""
    rounds = [[(prepare(), action())[1] for action in actions] for _ in range(runs + 1)]
    return [f"{statistics.median(own):.2f} s" for own in zip(*rounds[1:], strict=True)]


@click.command(help=__doc__)
@click.option("--flux-local", "peer", required=True, help="Its executable.")
@click.option("--runs", default=3, help="Of each command.")
@click.option("--sizes", default="30,100,300", help="Numbers of releases, for the table of growth. May be empty.")
@click.option("--one-kustomization", is_flag=True, help="For all releases, and not one for each.")
def main(peer, runs, sizes, one_kustomization):
    with tempfile.TemporaryDirectory() as name, ChartRepository() as repository, running_stack(Path(name)) as stack:
        scratch, charts = Path(name), []
        for chart in sorted(Path(os.environ["REAL_CHARTS"]).glob("*/Chart.yaml")):
            if (metadata := yaml.safe_load(chart.read_text()))["name"] in ANNOTATIONS:
                repository.add(read_folder(chart.parent))
                charts.append((metadata["name"], metadata["version"]))
        (scratch / "bin").mkdir()
        (scratch / "bin/helm").symlink_to(programs.helm("4").path())
        environment = environment_for(scratch / "own", PATH=f"{scratch / 'bin'}{os.pathsep}{os.environ['PATH']}")
        lay_out(folder := scratch / "work", 30, charts, repository.url, one_kustomization)

        def ours(size, *arguments, at=folder):
            command = [*COMMAND, "check", *arguments, "."]
            return partial(timed, at, environment, command, partial(checked, size))

        def theirs(expected, *arguments):
            command = [peer, *arguments, "--path", "cluster"]
            return partial(
                timed, folder, environment, command, lambda done: not done.returncode and expected in done.stdout
            )

        def change_all():
            write(folder, {path: text for number in range(30) for path, text in release(number, charts).items()})

        heading("30 releases", "", "check", "check --server", "flux-local")
        whole = ours(30), ours(30, "--server", stack.url), theirs("passed", "test", "--enable-helm", "-A")
        row(["the whole folder", *side_by_side(runs, change_all, *whole)])
        commit(folder, {})
        diff = theirs("example.com/edit", "diff", "hr", f"app{CHANGED}", "-n", f"app{CHANGED}")
        change = ours(1, "--base", "HEAD"), ours(1, "--base", "HEAD", "--server", stack.url), diff
        row(["one changed release", *side_by_side(runs, lambda: write(folder, release(CHANGED, charts)), *change)])

        heading("Growth", "releases", "check", "for each")
        for size in map(int, filter(None, sizes.split(","))):
            lay_out(larger := scratch / f"work{size}", size, charts, repository.url, one_kustomization)
            seconds = ours(size, at=larger)()
            row([size, f"{seconds:.1f} s", f"{seconds / size * 1000:.0f} ms"])


if __name__ == "__main__":
    main()
