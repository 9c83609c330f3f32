"""What a server is sent of a folder."""

from playground.repository import planning
from playground.repository.outlines import sparing
from playground.repository.plan import FolderRequest
from playground.repository.sending import planned
from tests.support.cluster_objects import kube, policy, rule, stream
from tests.support.folders import NOTE, blamed, commit, helm_release


def test_a_server_gets_no_file_outside_the_folder_that_its_plan_does_not_need(engine):
    def secret(name, word):
        labels = "  labels: {app.kubernetes.io/managed-by: Helm}\n"
        data = f"stringData: {{values.yaml: 'text: {word}'}}\n"
        return f"apiVersion: v1\nkind: Secret\nmetadata:\n  name: {name}\n{labels}{data}"

    binding = {"paramRef": {"name": "most"}}
    rules = policy("few", rule("apps", "*"), "true", binding=binding, paramKind={"kind": "ConfigMap"})
    files = NOTE | {
        "apps/shop.yaml": helm_release("shop", "  valuesFrom: [{kind: Secret, name: shop}]\n"),
        "secrets/shop.yaml": secret("shop", "meadow"),
        "secrets/bank.yaml": secret("bank", "walnut"),
        "policies/few.yaml": stream(*rules),
        "policies/most.yaml": stream(kube("ConfigMap", "most", data={"word": "harbour"})),
        "config/passwords.yaml": "root: walnut\n",
        "scripts/deploy.sh": "helm install bank ./charts/note --set text=walnut\n",
        "cloud/main.tf": 'locals { password = "walnut" }\n',
        "cloud/terraform.tfvars": 'password = "walnut"\n',
    }
    sent = []

    def plan(request):
        sent.extend(request.contents.values())
        return planning.plan(request, engine.services.charts, lambda chart: chart.digest)

    def planned_by(ask):
        def read(paths):
            return {path: files[path].encode() for path in paths}

        return planned(FolderRequest(tuple(files), folders=("apps",)), ask, read, read)

    spared = planned_by(sparing(plan, ["apps"]))
    assert [word in b"".join(sent) for word in (b"meadow", b"harbour", b"walnut")] == [True, True, False]
    assert len(spared.releases) == 1 and spared == planned_by(plan)


def test_a_server_asks_for_the_secret_that_a_release_of_a_subfolder_reads(report, work, stack):
    secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: own}\nstringData: {values.yaml: 'labels: {a: true}'}\n"
    release = helm_release("shop", "  valuesFrom: [{kind: Secret, name: own}]\n")
    commit(work, NOTE | {"apps/shop.yaml": release, "secrets/own.yaml": secret})
    assert "secrets/own.yaml:4" in blamed(report({}, "apps", "--server", stack.url))
