"""An ApplicationSet's Go templates. Helm runs them, since it has the same Sprig functions as Argo CD."""

import base64
import json
import re
from collections.abc import Sequence
from functools import partial

from playground.common.helm_values import as_json
from playground.inputs.templating import go
from playground.inputs.templating.go import Batch, Job, TemplateFailure
from playground.inputs.templating.variables import Piece, Variables
from playground.render.templates.parser import Token
from playground.tools import programs, sandbox

HELPERS = {"normalize": "argocd.normalize", "slugify": "argocd.slugify"}
ONLY_IN_HELM = ("include", "tpl", "required", "lookup", "toToml", "fromToml", "toYamlPretty", "fromJsonArray")
CHART = {
    "Chart.yaml": "apiVersion: v2\nname: set\nversion: 1.0.0\n",
    "templates/_argocd.tpl": """
{{- define "argocd.normalize" -}}
  {{- regexReplaceAll "[^-a-z0-9.]" (last . | lower) "-" | trunc 253 | trimAll "-." -}}
{{- end -}}
{{- define "argocd.slugify" -}}
  {{- $most := ternary (first .) 50 (gt (len .) 1) | int -}}
  {{- $slug := regexReplaceAll "[-.]+" (include "argocd.normalize" .) "-" -}}
  {{- $words := regexFind "^.*-" (trunc (add1 $most | int) $slug) -}}
  {{- $keepsWords := and $words (or (lt (len .) 3) (index . 1)) -}}
  {{- if or (not $most) (le (len $slug) $most) }}{{ $slug }}
  {{- else if $keepsWords }}{{ trimAll "-" $words }}
  {{- else }}{{ trunc $most $slug | trimAll "-" }}{{ end -}}
{{- end -}}
{{- define "argocd.require" -}}
  {{- $at := first . -}}
  {{- range rest . -}}
    {{- if kindIs "map" $at -}}
      {{- if not (hasKey $at .) }}{{ fail (printf "map has no entry for key %q" .) }}{{ end -}}
      {{- $at = get $at . -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
""",
    "templates/all.yaml": """
{{- $outputs := list }}
{{- range $index, $context := .Files.Get "contexts.json" | mustFromJson }}
  {{- $outputs = include (printf "set/templates/_%d.tpl" $index) $context | append $outputs }}
{{- end }}
outputs: {{ toJson $outputs | b64enc }}
""",
}


def new_batch() -> Batch:
    return Batch(_run)


def expand(batch: Batch, template: str, variables: Variables, is_strict: bool) -> list[Piece]:
    """`is_strict` is the option `missingkey=error`."""
    job = Job(go.marked(template, partial(_as_in_argocd, is_strict)), as_json(variables.values))
    return go.pieces_of(template, batch.output(job), variables)


def _as_in_argocd(is_strict: bool, token: Token) -> str:
    """Helm has `missingkey=zero`, where a field of a missing field fails. In parentheses, it has no value instead."""
    for call in token.calls(*ONLY_IN_HELM):
        raise TemplateFailure(f'function "{call.function}" not defined')

    def lenient(word: str) -> str:
        first, *rest = re.findall(r"\$?\.\w+", word) if go.FIELDS.fullmatch(word) else [word]
        return "(" * len(rest) + ")".join([first, *rest])

    # `and`, `or` and `else if` may stop before they reach a field.
    is_checked = is_strict and token.kind != "else" and not token.calls("and", "or")
    fields = [text for command in token.commands for text in command.texts if is_checked and go.FIELDS.fullmatch(text)]
    lists = (" ".join([field[0], *map(as_json, go.field_path(field))]) for field in fields)
    checks = "".join(f'{{{{ include "argocd.require" (list {each}) }}}}' for each in lists)
    return checks + go.with_helpers(token, HELPERS, lenient)


def _run(jobs: Sequence[Job]) -> list[str]:
    files = CHART | {f"templates/_{index}.tpl": job.source for index, job in enumerate(jobs)}
    files["contexts.json"] = f"[{','.join(job.context for job in jobs)}]"
    content = {f"set/{name}": text.encode(errors="replace") for name, text in files.items()}
    done = sandbox.run(programs.helm("3"), ["template", "./set"], content)
    if outputs := re.search(r"(?m)^outputs: (\S+)$", done.stdout):
        return list(json.loads(base64.b64decode(outputs[1])))
    message = done.stderr.partition("\n\nUse --debug")[0].strip()
    index = re.search(r"templates/_(\d+)\.tpl", message)
    cause = re.split(r"\(set/templates/[^)]*\): |executing \"[^\"]*\" at <.*?>: (?!error calling include)", message)[-1]
    raise TemplateFailure(cause[:300], int(index[1]) if index else None)
