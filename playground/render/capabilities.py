"""Makes `.Capabilities.APIVersions` what a real install sees. `--api-versions` can only add to a built-in list."""

import re
from collections.abc import Mapping

from playground.render.templates.parser import rewritten, tokens

BARE_VERSION = re.compile(rb"\.KubeVersion\s*-?\}\}")
# Helm renders the deepest path first.
FIRST_TEMPLATE = "templates/" + "z/" * 32 + "capabilities.yaml"
OVERRIDE = """\
{{- define "playground.capabilities" }}
  {{- $_ := set .scope "Capabilities" .exact }}
  {{- range .scope.Subcharts }}{{ include "playground.capabilities" (dict "scope" . "exact" $.exact) }}{{ end }}
{{- end }}
{{- $all := .Capabilities.APIVersions }}
{{- $kube := .Capabilities.KubeVersion }}
{{- $version := dict "Major" $kube.Major "Minor" $kube.Minor }}
{{- range list "Version" "GitVersion" "String" }}{{ $_ := set $version . $kube.Version }}{{ end }}
{{- $exact := dict "KubeVersion" $version "HelmVersion" .Capabilities.HelmVersion }}
{{- $_ := set $exact "APIVersions" (slice $all (sub (len $all) COUNT)) }}
{{- include "playground.capabilities" (dict "scope" . "exact" $exact) }}
"""


def with_exact_apis(original: Mapping[str, bytes], count: int) -> Mapping[str, bytes]:
    """`count` is how many APIs Helm is given; with none, or a chart that never asks, the files are unchanged."""
    if not count or not any(b"APIVersions" in content for content in original.values()):
        return original
    files = dict(original)
    for name, content in files.items():
        if "templates/" in name and BARE_VERSION.search(content):
            files[name] = _printing_version(name, content)
    return files | {FIRST_TEMPLATE: OVERRIDE.replace("COUNT", str(count)).encode()}


def _printing_version(name: str, content: bytes) -> bytes:
    """The real KubeVersion prints as its Version. Its replacement, a map, has to be asked for that."""
    text = content.decode(errors="surrogateescape")
    bare = (token for token in tokens(name, text) if token.prints and token.body.endswith(".Capabilities.KubeVersion"))
    bodies = {token: f"{token.body}.Version" for token in bare if len(token.words) == 1}
    return rewritten(text, bodies).encode(errors="surrogateescape")
