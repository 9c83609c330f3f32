"""Small GitOps repositories, and what the real kustomize makes of them on the disk."""

import os
import subprocess
import textwrap

from playground.common import yamltree
from playground.tools import programs


def helm_release(values="replicaCount: 2", name="app", spec=""):
    head = f"apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: {name}\nspec:\n"
    return head + (f"  values:\n{textwrap.indent(values, '    ')}\n" if values else "") + textwrap.indent(spec, "  ")


def flux_kustomization(path="./app", spec="", name="apps"):
    head = f"apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata:\n  name: {name}\nspec:\n"
    return f"{head}  path: {path}\n  sourceRef: {{kind: GitRepository, name: own}}\n{textwrap.indent(spec, '  ')}"


def config_map(name, data, kind="ConfigMap", section="data"):
    return f"apiVersion: v1\nkind: {kind}\nmetadata:\n  name: {name}\n{section}:\n{textwrap.indent(data, '  ')}\n"


def written_to(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def really_built(folder):
    helm = ["--enable-helm", "--helm-command", programs.helm("3").path()]
    command = [programs.KUSTOMIZE.path(), "build", "--load-restrictor=LoadRestrictionsNone", *helm, folder]
    environment = {"HOME": str(folder), "PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}  # it clones with git
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    return [node.value for node in yamltree.parse_all(done.stdout)]


def places(release):
    return {setting.path: f"{setting.place.file}:{setting.place.line}" for setting in release.settings}
