"""Files to lay over the sample chart."""

from playground.rules.guides import SAMPLE
from tests.support.engine import CONFIG_MAP

SAMPLE_VALUES = (SAMPLE / "values.yaml").read_text()
EXTRA = "templates/extra.yaml"


def data(*lines):
    return {EXTRA: CONFIG_MAP + "\n".join(lines) + "\n"}


def pod(*lines):
    head = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: job\nspec:\n  containers: [{name: job, image: job}]\n"
    return {EXTRA: head + "\n".join(lines) + "\n"}


def subchart(name, values, template):
    folder = f"charts/{name}/"
    metadata = f"apiVersion: v2\nname: {name}\nversion: 1.0.0\n"
    return {folder + "Chart.yaml": metadata, folder + "values.yaml": values, folder + "templates/it.yaml": template}


def defaults(*lines):
    return {"values.yaml": SAMPLE_VALUES + "\n".join(lines) + "\n"}


def depending_on(*entries):
    return {"Chart.yaml": "apiVersion: v2\nname: sample\nversion: 1.0.0\ndependencies:\n" + "\n".join(entries) + "\n"}


CACHE = subchart("cache", "memory: 64m\n", CONFIG_MAP + "  memory: {{ .Values.memory }}\n")
ALIASED = CACHE | depending_on("- {name: cache, version: 1.0.0, alias: sessions, condition: sessions.enabled}")

FLAGS = data("  flags: {{ concat .Values.args .Values.extraArgs | toJson | quote }}") | defaults(
    "args: [--config=a]", "extraArgs: []"
)
MERGING = data(
    "  a: {{ merge (deepCopy .Values.worker) .Values.shared | toJson | quote }}",
    "  b: {{ toJson .Values.shared | quote }}",
) | defaults("worker: {}", "shared: {cache: true}")
OLD_INGRESS = (
    "apiVersion: extensions/v1beta1\nkind: Ingress\nmetadata:\n  name: app\nspec:\n  rules:\n  - http:\n      paths:\n"
    "      - path: /\n        backend:\n          serviceName: app\n          servicePort: web\n"
)
TWO_PARTS = data('  a: "{{ .Values.api.workers }} {{ .Values.web.workers }} {{ .Values.web.zone }}"') | defaults(
    "api: {workers: 1}", "web: {workers: 1, zone: a}"
)
