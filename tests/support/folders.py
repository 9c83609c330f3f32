"""A small repository with a chart of its own, and the releases that deploy it."""

import os
import subprocess

from tests.support.repositories import write_files
from tests.web.samples import CHART

NOTE = {f"charts/note/{name}": text for name, text in CHART.items()}
PUBLIC = "    labels:\n      public: true\n"  # refused, since a label is text


def helm_release(name, values="", chart="./charts/note", source="{kind: GitRepository, name: flux-system}"):
    return f"""\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {{name: {name}, namespace: shop}}
spec:
  interval: 1h
  chart:
    spec: {{chart: {chart}, sourceRef: {source}}}
  values:
    text: {name}
{values}"""


def terraform(name, body="", chart="../charts/note"):
    return f'resource "helm_release" "{name}" {{\n  name = "{name}"\n  chart = "{chart}"\n  {body}\n}}\n'


def write(folder, files):
    write_files(folder, {name: text if isinstance(text, bytes) else text.encode() for name, text in files.items()})


def git(folder, *arguments):
    identity = ["-c", "user.name=Tests", "-c", "user.email=tests@example.com"]
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.run(["git", *identity, *arguments], cwd=folder, env=environment, capture_output=True, check=True)


def commit(folder, files):
    write(folder, files)
    for command in ["init", "--initial-branch=main"], ["add", "--all"], ["commit", "--message", "Deploy"]:
        git(folder, *command)


def verdicts(report):
    return {each["name"]: each["verdict"] for each in report["releases"]}


def blamed(report):
    faults = (each for each in report["findings"] if each["severity"] != "info")
    return {f"{place['file']}:{place['line']}" for each in faults for place in each["locations"]}


def changed_lines(report):
    lines = (line for each in report["diff"] for hunk in each["hunks"] for line in hunk["lines"])
    return [f"{line['kind']}{line['text']}" for line in lines if line["kind"] != "same"]
