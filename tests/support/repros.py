"""A chart with a Secret and a bug, and ways to share repros of it."""

import base64
import gzip
import hashlib
import io
import tarfile
from urllib.parse import quote
from uuid import uuid4

from tests.support.repositories import chart_files

VALUES = """\
auth: {password: "", user: ""}
activation: ""
hashed: ""
mode: single
greeting: hello
podLabels: {}
annotations: {}
env: []
"""
SECRET = """\
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-shop
data:
  password: {{ .Values.auth.password | default (randAlphaNum 24) | b64enc | quote }}
  activation: {{ include "shop.activation" . | b64enc | quote }}
  hashed: {{ include "shop.hashed" . | b64enc | quote }}
  {{- if eq .Values.mode "cluster" }}
  clustered: eWVz
  {{- end }}
"""
HELPERS = """\
{{- define "shop.activation" }}code={{ .Values.activation }}{{ end }}
{{- define "shop.hashed" }}{{ .Values.hashed | sha256sum }}{{ end }}
"""
SETTINGS = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-shop
  {{- with .Values.podLabels }}
  labels:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- with .Values.annotations }}
  annotations:
    {{- toYaml . | INDENT 4 }}
  {{- end }}
data:
  greeting: {{ .Values.greeting | quote }}
  env: {{ toJson .Values.env | quote }}
  proprietary: only-in-the-template
"""
REFUSED_LABEL = "podLabels:\n  public: true\n"
HITS_THE_BUG = "annotations:\n  team: checkout\n"


def shop(version="1.0.0", buggy=False, name="shop"):
    templates = {
        "values.yaml": VALUES,
        "templates/_helpers.tpl": HELPERS,
        "templates/secret.yaml": SECRET,
        "templates/configmap.yaml": SETTINGS.replace("INDENT", "indent" if buggy else "nindent"),
    }
    return chart_files(name, version, templates)


def refusing(value, word):
    """A template that fails for exactly this word, and does not hold it."""
    digest = hashlib.sha1(word.encode()).hexdigest()
    template = f'{{{{ if eq (sha1sum .Values.{value}) "{digest}" }}}}{{{{ fail "Refused." }}}}{{{{ end }}}}'
    return {"templates/guard.yaml": template.encode()}


def unique_name():
    return f"shop-{uuid4().hex[:6]}"


def request_for(chart, text, name="values.yaml", **options):
    return {"chart": chart, "inputs": [{"name": name, "text": text}], **options}


def preview(stack, check, **options):
    response = stack.http.post("/api/v1/previews", json={"check": check, **options})
    assert response.status_code == 200, response.text
    return response.json()


def share(stack, check, **options):
    """The published link, with its `delete_token`."""
    response = stack.http.post("/api/v1/links", json={"check": check, **options})
    assert response.status_code == 201, response.text
    return stack.http.get(f"/api/v1/links/{response.json()['id']}").json() | response.json()


def downloaded(stack, link):
    """The download's files, by their names within its folder."""
    with tarfile.open(fileobj=io.BytesIO(stack.http.get(link["download_url"]).content)) as tar:
        return {member.name.removeprefix("repro/"): tar.extractfile(member).read() for member in tar}


def all_that_is_kept(stack, link):
    """A link's page and downloads, the server's log, and every row of its database."""
    paths = (link["url"], f"/api/v1/links/{link['id']}/markdown")
    pages = [stack.http.get(path).raise_for_status().content for path in paths]
    with stack.database() as database:
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        cells = [cell for table in tables for row in database.execute(f"SELECT * FROM {table}") for cell in row]
    parts = [*pages, *downloaded(stack, link).values(), stack.log.read_bytes()]
    parts += [cell if isinstance(cell, bytes) else str(cell).encode() for cell in cells]
    return b"\n".join(gzip.decompress(part) if part.startswith(b"\x1f\x8b") else part for part in parts)


def traces(secret):
    """Plain, percent-encoded, in hexadecimal, and in base64 at each of its three alignments."""
    data = secret.encode()
    shifted = (base64.b64encode(bytes(shift) + data)[4 * bool(shift) : -4] for shift in range(3))
    return [data, quote(secret).encode(), data.hex().encode(), *shifted]


def leaked(secrets, haystack):
    return [secret for secret in secrets if any(trace in haystack for trace in traces(secret))]
