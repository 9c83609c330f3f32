"""Objects of a user's cluster, and add-ons on loopback."""

import secrets
from dataclasses import replace

import pytest
import yaml

from playground.addons.catalog import BY_NAME
from playground.evaluate import Services
from playground.request import File
from tests.support.engine import Engine
from tests.support.repositories import chart_files

ADMISSION = "admissionregistration.k8s.io/v1"


def kube(kind, name, api="v1", metadata=None, **fields):
    return {"apiVersion": api, "kind": kind, "metadata": {"name": name, **(metadata or {})}, **fields}


def stream(*objects):
    return yaml.safe_dump_all(objects)


def as_kubectl_prints(*objects):
    return yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": objects, "metadata": {"resourceVersion": ""}})


def held(*objects):
    """For a request's `cluster`."""
    return (File("cluster.yaml", as_kubectl_prints(*objects)),)


def namespace(name="shop", **levels):
    labels = {f"pod-security.kubernetes.io/{mode.replace('_', '-')}": level for mode, level in levels.items()}
    return kube("Namespace", name, metadata={"labels": labels})


def crd(kind="Lantern", group="lights.example.com", versions=("v1",), modes=("steady", "blinking")):
    spec = {"type": "object", "properties": {"mode": {"type": "string", "enum": list(modes)}}}
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
    served = [
        {"name": name, "served": True, "storage": name == versions[0], "schema": yaml.safe_load(str(schema))}
        for name in versions
    ]
    names = {"kind": kind, "plural": f"{kind.lower()}s"}
    body = {"group": group, "scope": "Namespaced", "names": names, "versions": served}
    return kube("CustomResourceDefinition", f"{names['plural']}.{group}", "apiextensions.k8s.io/v1", spec=body)


def rule(group, resource, operations=("CREATE", "UPDATE")):
    return {"apiGroups": [group], "apiVersions": ["*"], "operations": list(operations), "resources": [resource]}


def policy(name, matching, expression, actions=("Deny",), binding=None, **spec):
    """With its binding."""
    spec |= {"matchConstraints": {"resourceRules": [matching]}, "validations": [{"expression": expression}]}
    bound = {"policyName": name, "validationActions": list(actions), **(binding or {})}
    return (
        kube("ValidatingAdmissionPolicy", name, ADMISSION, spec=spec),
        kube("ValidatingAdmissionPolicyBinding", name, ADMISSION, spec=bound),
    )


def custom_resource(api="lights.example.com/v1", kind="Lantern"):
    """A template, whose `spec.mode` is the value `mode`."""
    return f"apiVersion: {api}\nkind: {kind}\nmetadata:\n  name: app\nspec:\n  mode: {{{{ .Values.mode }}}}\n"


class AddOnMirror(Engine):
    """An engine for which every host that add-ons come from is one repository on loopback."""

    def __init__(self, repository, make_chart_source, clusters):
        self.repository = repository
        sources = [each.source.repository for each in BY_NAME.values() if "://" in each.source.repository]
        mirrors = [(url, repository.url) for url in (*sources, "https://github.com")]
        super().__init__(Services(make_chart_source(mirrors=tuple(mirrors)), clusters))

    def publish(self, chart, version, *crds, files=None):
        shipped = {f"crds/{number}.yaml": stream(each) for number, each in enumerate(crds)}
        return self.repository.add(
            chart_files(chart, version, shipped | (files or {}), description=secrets.token_hex())
        )

    def with_add_ons(self, request, *entries):
        return self.check(replace(request, add_ons=entries))


@pytest.fixture
def mirror(chart_repository, make_chart_source, clusters):
    return AddOnMirror(chart_repository, make_chart_source, clusters)
