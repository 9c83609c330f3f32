"""Tells helmfiles and playbooks from values, and names the formats that are not read."""

import posixpath
import re
from dataclasses import dataclass
from typing import Literal

from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.release import Problem

# `unsupported` may deploy a chart; `unrelated` does not.
Other = Literal["helmfile", "ansible", "unsupported", "unrelated"]
HELMFILE_KEYS = """
    apiVersions bases chart commonLabels context defaultInherit environments helmBinary helmDefaults helmfiles hooks
    kubeContext kubeVersion kustomizeBinary lockFilePath missingFileHandler missingFileHandlerConfig namespace releases
    repositories templates values
"""
IS_LIST = r"\A(?>\s*(?:#.*|---.*)\n)*+\s*- "
HELM_TASK = r"^[ -]+(?:(?:kubernetes\.core|community\.kubernetes)\.)?helm(?:_template)?:"


@dataclass(frozen=True)
class Format:
    title: str
    file_name: str = "(?!)"
    marks: tuple[str, ...] = ("(?!)",)  # all of them are in the text, and the first is in its outline
    deploys: bool = True
    advice: str = "Give the values that it passes to Helm as a values file, with the chart's location."

    def is_named(self, file: Excerpt) -> bool:
        return bool(re.fullmatch(self.file_name, posixpath.basename(file.file.name.replace("\\", "/"))))

    def is_marked(self, file: Excerpt, outline: str) -> bool:
        is_likely = re.search(self.marks[0], outline, re.MULTILINE)
        return bool(is_likely) and all(re.search(mark, file.text, re.MULTILINE) for mark in self.marks)


def _object(title: str, group: str, kind: str) -> Format:
    return Format(title, marks=(rf"""^apiVersion: *["']?{group}/""", rf"""^kind: *["']?(?:{kind})\b"""))


def _unrelated(title: str, file_name: str = "(?!)", *marks: str, advice: str = "") -> Format:
    return Format(title, file_name, marks or ("(?!)",), False, advice)


AS_CHART = "Upload the chart's folder, or give its path as the chart."
FORMATS = (
    Format("a Tiltfile", "Tiltfile", (r"^(?:k8s_yaml|helm_resource|helm_remote|docker_build)\(|^load\(.ext://",)),
    Format("a Skaffold configuration", marks=(r"^apiVersion: *[\"']?skaffold/",)),
    Format("a Fleet bundle", r"fleet\.ya?ml", (r"^(?:defaultNamespace|targetCustomizations):", r"^ *helm:")),
    Format("a Pulumi project", r"Pulumi\.ya?ml", (r"^runtime:", r"^ +type: *[\"']?kubernetes:")),
    Format("a Pulumi program", marks=(r"^(?:import|from|using|const)[^\n:]*(?:@pulumi/|\b[Pp]ulumi[_.\n/])",)),
    Format("a CDK program", marks=(r"^(?:import|from) [^\n:]*\b(?:aws[-_]cdk|cdk8s|cdktf)",)),
    Format("a Terragrunt configuration", r"terragrunt\.hcl"),
    Format("a Helmwave file", r"helmwave\.ya?ml(?:\.tpl)?", (r"^project:", r"^releases:", r"^[ -]+chart:")),
    Format("a Helmsman file", marks=(r"^(?:helmRepos:|\[helmRepos\])", r"^(?:apps:|\[apps\])")),
    Format("a DevSpace configuration", r"devspace\.ya?ml", (r"^version: *v[12]beta\d", r"^deployments:")),
    Format("a Jsonnet program", r".*\.(?:jsonnet|libsonnet)"),
    Format("a CUE file", r".*\.cue"),
    _object("a Garden action", r"garden\.io", r"\w+"),
    _object("a Fleet resource", r"fleet\.cattle\.io", "HelmOp|Bundle|GitRepo"),
    _object("a Crossplane Release", r"helm\.(?:m\.)?crossplane\.io", "Release"),
    _object("a Cluster API HelmChartProxy", r"addons\.cluster\.x-k8s\.io", "HelmChartProxy"),
    _object("a Sveltos profile", r"config\.projectsveltos\.io", "ClusterProfile|Profile"),
    _object("a Carvel App", r"kappctrl\.k14s\.io", "App"),
    _object("a k0s configuration", r"(?:helm|k0s|k0sctl)\.k0sproject\.io", r"\w+"),
    Format("an Ansible playbook that runs Helm from a shell", marks=(IS_LIST, r"\bhelm +(?:install|upgrade)\b")),
    _unrelated("an Ansible playbook with no `helm` task", "(?!)", IS_LIST, r"^[ -]+(?:hosts:|ansible\.builtin\.)"),
    _unrelated(
        "a chart's metadata",
        r"Chart\.yaml",
        r"^apiVersion: *[\"']?v[12]\b",
        "^name:",
        "^version:",
        r"\A(?!(?s:.*)^kind:)",
        advice=AS_CHART,
    ),
    _unrelated("a chart's lock file", r"(?:Chart|requirements|helmfile)\.lock", "^dependencies:", "^digest: *sha256:"),
    _unrelated(
        "a chart's template",
        "(?!)",
        "^apiVersion:",
        "^kind:",
        "^metadata:",
        r"\{\{-? *(?:\.Values|include)\b",
        advice=AS_CHART,
    ),
    _unrelated(
        "a chart's schema",
        r"values\.schema\.json",
        r"\A\{",
        r'\A\s*\{\s*"\$schema": *"https?://json-schema',
        advice=AS_CHART,
    ),
    _unrelated("a repository's index", "(?!)", "^apiVersion:", "^entries:", "^generated:"),
    _unrelated(
        "a GitHub workflow with no Helm command", "(?!)", r"^[\"']?on[\"']?:", "^jobs:", r"^ +(?:runs-on|uses):"
    ),
    _unrelated("a GitLab pipeline with no Helm command", "(?!)", "^stages:", r"^ +script:", r"^ +stage:"),
    _unrelated(
        "a Compose file", r"(?:docker-)?compose\.ya?ml", r"^version: *[\"']?[23](?:\.\d+)?[\"']?$", "^services:"
    ),
    _unrelated("a Dockerfile", "Dockerfile", r"^FROM \S+", "^(?:RUN|COPY|CMD|ENTRYPOINT) "),
    _unrelated("a kubeconfig", "(?!)", "^kind: *Config$", "^clusters:", "^contexts:"),
    _unrelated(
        "encrypted with SOPS", "(?!)", "^sops:", r"^ +mac: *ENC\[", r"\A(?!(?s:.*)^kind:)", advice="Give it decrypted."
    ),
    _unrelated(
        "a Kubernetes-style configuration",
        "(?!)",
        r"^apiVersion: *[\"']?[\w.-]+\.(?:io|dev|com|sh|org)/v\d",
        r"^kind: *[\"']?\w*(?:Config|Configuration|Cluster|Policy)\b",
        r"\A(?!(?s:.*)^metadata:)",
    ),
)


def kind_among(file: Excerpt, taken_for: str) -> Other | None:
    """`taken_for` is what its text would otherwise pass for."""
    outline = _outline(file)
    if taken_for in ("values", "report", "command") and "```" not in file.text:
        if _is_helmfile(file, outline) and not any(each.is_named(file) for each in FORMATS):
            return "helmfile"
        if re.search(IS_LIST, outline) and re.search(HELM_TASK, file.text, re.MULTILINE):
            return "ansible"
    found = next((each for each in FORMATS if each.is_named(file)), None)
    if not found and taken_for in ("values", "terraform") and not file.file.name.endswith((".tf", ".tfvars")):
        found = next((each for each in FORMATS if each.is_marked(file, outline)), None)
    return ("unsupported" if found.deploys else "unrelated") if found else None


def note_unsupported(draft: Draft, file: Excerpt, is_all: bool) -> None:
    """`is_all` if nothing that was given can be read."""
    outline = _outline(file)
    found = min(FORMATS, key=lambda each: (not each.is_named(file), not each.is_marked(file, outline)))
    message = f"{file.file.name} is {found.title}, which " + (
        "is not supported." if found.deploys else "holds no values that can be read."
    )
    if is_all:
        draft.give_up(message, file.line_place(0), found.advice)
    else:
        draft.problems.append(Problem("ignored-input", message, (file.line_place(0),), "info", found.advice))


def note_only_objects(draft: Draft, first: Excerpt) -> None:
    message = "Only Kubernetes objects were given. They are taken to be the cluster's, and were not checked themselves."
    advice = "The chart was checked with its defaults. Add its values, or `{}` if it has none."
    draft.leave_out("judged", message, first.line_place(0), advice)


def _outline(file: Excerpt) -> str:
    """The lines that start at the margin, which in a large values file are few."""
    return "\n".join(re.findall(r"\n([^\s#].*)", "\n" + file.text)) + "\n"


def _is_helmfile(file: Excerpt, outline: str) -> bool:
    """A chart's values may have `releases` too, but hardly only helmfile's keys, and a chart in each release."""
    keys = set(re.findall(r"(?m)^([A-Za-z]\w*):", outline))
    is_named = re.search(r"(?:^|/)helmfile[^/]*$|(?:^|/)helmfile\.d/[^/]+$", file.file.name)
    if is_named and keys & {"releases", "helmfiles", "bases"}:
        return True
    has_releases = "releases" in keys and re.search(r"(?m)^[ -]+(?:chart: *\S|inherit:)", file.text)
    return bool(has_releases or "helmfiles" in keys) and keys <= set(HELMFILE_KEYS.split())
