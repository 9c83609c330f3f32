"""Small manifests, and short ways to judge them."""

from dataclasses import replace

from playground.cluster import Submission
from playground.common.values import dotted
from playground.manifests.document import split

HELM3 = Submission("helm", 3, False, "demo", "apps")
HELM4 = Submission("helm", 4, True, "demo", "apps")
FLUX3 = replace(HELM3, deployer="flux")
FLUX4 = replace(HELM4, deployer="flux")
ARGO = replace(HELM3, deployer="argocd")
POD = "spec.template.spec"
APP = f"{POD}.containers[1]"


def documents(*texts):
    return split("demo/templates/all.yaml", "\n---\n".join(texts))


def manifest(kind, body="", api="v1", metadata="name: demo"):
    return f"apiVersion: {api}\nkind: {kind}\nmetadata: {{{metadata}}}\n{body}"


def workload(container="", pod="", spec="", label="app: demo", kind="Deployment"):
    body = f"""spec:
  {spec}
  selector: {{matchLabels: {{{label}}}}}
  template:
    metadata: {{labels: {{{label}}}}}
    spec:
      {pod}
      containers:
      - {{name: proxy, image: proxy}}
      - {{name: app, image: app, {container}}}"""
    return manifest(kind, body, "apps/v1")


def service(spec, name="demo"):
    return manifest("Service", f"spec: {{{spec}}}", metadata=f"name: {name}")


def hook(names, body="data: {port: 1}"):
    return manifest("ConfigMap", body, metadata=f'name: demo, annotations: {{helm.sh/hook: "{names}"}}')


def brief(violations):
    return [(violation.outcome, violation.kind, dotted(violation.field)) for violation in violations]
