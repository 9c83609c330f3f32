"""Tells the syntaxes apart by content."""

import posixpath
import re
from typing import Literal

from playground.inputs import formats
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.kustomize import fields
from playground.inputs.values import yaml_repairs

Kind = (
    Literal["values", "command", "terraform", "flux", "argocd", "kustomize", "k3s", "manifest", "objects", "report"]
    | formats.Other
)

FENCE = re.compile(r"^([ \t]*)(`{3,}|~{3,})[^`\n]*\n((?s:.*?))(?:^[ \t]*\2[`~]*[ \t]*$|(?<=:)```$|\Z)", re.MULTILINE)
FIRST_LINE = re.compile(r"\A(?>\s|(?:#|//).*+|/\*(?s:.*?)\*/)*+(.*)")
HCL_START = (
    r'(?:(?:resource|data|module|variable|output|provider|dynamic)\s+[\w"\u201c][^\n{:]*\{'
    r"|(?:terraform|locals|moved|import|set|set_list|set_sensitive|set_wo)\s*\{"
    r"|(?:values|set|set_list|set_sensitive|set_wo)\s*=\s*[\[a-z])"
)
HCL_ARGUMENT = r'[\w-]+\s+=\s+(?:["\[{<\d]|true|false|\w+[.(])'
YAML_START = r"""(?:---|%YAML|[{\[]|- |(?:[\w./$<{-][^\s:]*|"[^"\n]*"|'[^'\n]*') ?:(?:\s|$))"""
HELM_COMMAND = (
    r"helm\d?(?:\.exe)?\s+(?:\\\s+)?(?:(?:-\S+(?: [^\s-]\S*)?|secrets|diff)\s+){0,6}?(?:install|upgrade|template)\b"
)
SET_FLAG = r"(?:--set(?:-[a-z]+)?|--values|-f)[ =]"
# A sentence at the left margin, or a field of an issue template.
PROSE = re.compile(
    r"^(?:[A-Z][a-z']*,?(?: [^\s=:]+){3}|(?i:(?:chart|helm|kubernetes|provider) version\b)|\*\*\w|\$ cat \S+$)",
    re.MULTILINE,
)
LOOSE_ENTRIES = re.compile(r"\s*(\[\s*)?\{\s*name\s*=")  # the inside of a `set` list
PIPELINE = re.compile(r"\A\s*- |^(?:on|stages):", re.MULTILINE)
FLUX_KUSTOMIZATION = re.compile(r"""(?m)(?:^apiVersion|^ {0,4}"apiVersion"):\s*['"]?kustomize\.toolkit\.fluxcd\.io/""")
APPLICATION_SPEC = {"project", "source", "sources", "destination", "syncPolicy", "ignoreDifferences", "info"}
RELEASES: dict[Kind, tuple[str, str]] = {
    "flux": (r"helm\.toolkit\.fluxcd\.io", "HelmRelease"),
    "argocd": (r"argoproj\.io", "Application(?:Set)?"),
    "k3s": (r"helm\.cattle\.io", "HelmChart(?:Config)?"),
    "manifest": (r"(?:v1|source\.toolkit\.fluxcd\.io)", "(?:ConfigMap|Secret|Namespace|HelmChart|\\w+Repository)"),
}


def unwrapped(file: Excerpt) -> Excerpt:
    """Without a Markdown fence around it, or a margin that all its lines share."""
    fence = FENCE.match(file.text, len(file.text) - len(file.text.lstrip("\n")))
    if fence and not file.text[fence.end() :].strip():
        return file.dedented(*fence.span(3))
    if heading := re.match(r"\s*(?:USER-SUPPLIED|COMPUTED) VALUES:\n", file.text):  # of `helm get values`
        return file.cut(heading.end(), len(file.text))
    return file.dedented(0, len(file.text)) if re.match(r"\n*[ \t]", file.text) else file


def kind_of(file: Excerpt) -> Kind:
    kind = _by_syntax(file)
    return formats.kind_among(file, kind) or kind


def _by_syntax(file: Excerpt) -> Kind:
    text = file.text
    match = FIRST_LINE.match(text)
    first = match[1] if match else ""
    if posixpath.basename(file.file.name) in fields.FILE_NAMES and fields.is_kustomization(file.file.name, text):
        return "kustomize"
    if not first:
        return "values"
    if re.search(r"(?m)^```", text):
        return "report"
    if re.match(HCL_START, first) or re.match(HCL_ARGUMENT, first) or file.file.name.endswith((".tf", ".tfvars")):
        return "report" if _has_prose(text) else "terraform"
    if LOOSE_ENTRIES.match(text):
        return "terraform"
    if PIPELINE.search(text) and re.search(r"(?m)^[ \t-]*(?:run|script):", text) and re.search(HELM_COMMAND, text):
        return "command"
    is_yaml = re.match(YAML_START, first) and not re.match(SET_FLAG, first)
    if is_yaml and not (PROSE.search(text) or re.search(rf"(?m)^(?:\$ )?{HELM_COMMAND}", text)):
        return manifest_kind(text) or "values"
    if is_yaml and not yaml_repairs.failure(text) and not re.search(r"(?mi)^\w+ version:", text):
        return manifest_kind(text) or "values"
    if not is_yaml and (re.search(rf"\b{HELM_COMMAND}", text) or re.match(SET_FLAG, first)):
        return "command" if text.startswith("#!") or not _has_prose(text) else "report"
    if is_yaml and len(PROSE.findall(text)) == 1 and not re.search(rf"{HELM_COMMAND}|(?mi:^\w+ version:)", text):
        return manifest_kind(text) or "values"  # one stray line
    return "report" if PROSE.search(text) or (not is_yaml and re.search(r"(?m)^#{2,} .*\?$", text)) else "values"


def _has_prose(text: str) -> bool:
    return bool(PROSE.search(re.sub(r"(?ms)<<-?\s*['\"]?(\w+).*?(?:^\s*\1$|\Z)|/\*.*?(?:\*/|\Z)", "", text)))


def has_kustomization(text: str) -> bool:
    """Of kustomize's own, or of Flux's."""
    return bool(FLUX_KUSTOMIZATION.search(text)) or fields.is_kustomization("", text)


def manifest_kind(text: str) -> Kind | None:
    for kind, (group, name) in RELEASES.items():
        if kind == "manifest" and has_kustomization(text):
            return "kustomize"
        has_kind = re.search(rf"(?m)(?:^kind|\"kind\"):\s*['\"]?{name}\b", text)
        has_group = re.search(rf"(?m)(?:^apiVersion|\"apiVersion\"):\s*['\"]?{group}", text)
        if (
            has_kind
            and (has_kind[0][0] == "k" or text.lstrip()[0] == "{")
            and (has_group or (kind in ("flux", "argocd") and re.search(r"(?m)^spec:", text)))
        ):
            return kind
    # The part of a manifest that matters is often pasted alone.
    keys = set(re.findall(r"(?m)^(\w+):", text))
    if "project" in keys and keys <= APPLICATION_SPEC and re.search(r"(?m)^[ -]+repoURL:", text):
        return "argocd"
    if "spec" not in keys or not keys <= {"apiVersion", "kind", "metadata", "spec"}:
        return None
    if re.search(r"(?m)^[ -]+repoURL:", text) and re.search(r"(?m)^[ -]+(?:helm|chart):", text):
        return "argocd"
    return "flux" if re.search(r"(?m)^ +(?:sourceRef|chartRef):", text) else None
