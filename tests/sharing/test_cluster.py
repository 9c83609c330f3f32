import base64
import json
from dataclasses import replace

import msgspec
import pytest

from playground.charts.archive import pack
from playground.request import File
from playground.sharing.freezing import Wish, freeze
from tests.support.cluster_objects import as_kubectl_prints, crd, custom_resource, held, kube, namespace, stream
from tests.support.engine import CONFIG_MAP, on_sample
from tests.support.repositories import chart_files
from tests.support.repros import leaked

PASSWORD = "correct butterfly"  # ordinary words, which only being in a Secret makes secret
COPYING = CONFIG_MAP + '  word: {{ (lookup "v1" "Secret" "shop" "login").data.phrase | b64dec | quote }}\n'
LAST_APPLIED = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps({"stringData": {"phrase": PASSWORD}})}


def published(draft):
    return msgspec.json.encode(draft.frozen)


def rules(draft):
    return [each["rule"] for each in draft.frozen.report["findings"]]


@pytest.mark.parametrize("where", ["cluster", "beside"])
@pytest.mark.parametrize(
    "data", [{"stringData": {"phrase": PASSWORD}}, {"data": {"phrase": base64.b64encode(PASSWORD.encode()).decode()}}]
)
def test_a_secret_of_the_cluster_is_masked_and_the_findings_stay(services, where, data):
    objects = held(
        namespace(enforce="restricted"), kube("Secret", "login", metadata={"annotations": LAST_APPLIED}, **data)
    )
    request = on_sample("", {"templates/copy.yaml": COPYING})
    request = (
        replace(request, cluster=objects) if where == "cluster" else replace(request, inputs=request.inputs + objects)
    )
    draft = freeze(Wish(request), services)
    assert (draft.frozen.same_findings, rules(draft)) == (True, ["pod-security"])
    assert not leaked([PASSWORD, "butterfly"], published(draft))


def test_a_link_holds_only_the_objects_that_bear_on_the_check(services):
    definition = crd()
    definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["description"] = "Lanterns of the harbour"
    objects = [definition, crd("Candle"), namespace(enforce="baseline"), namespace("garden")]
    objects += [kube("Secret", name, stringData={"phrase": "Xq7vTzk93w"}) for name in ("login", "payroll")]
    chart = {"templates/copy.yaml": COPYING, "templates/lantern.yaml": custom_resource()}
    request = on_sample("mode: Steady\n", chart, cluster=held(*objects), namespace="shop")
    draft = freeze(Wish(request), services)
    assert (draft.frozen.same_findings, rules(draft)) == (True, ["not-an-allowed-value"])
    assert not leaked(["Candle", "garden", "payroll", "harbour", "Xq7vTzk93w"], published(draft))
    [masked] = [each for each in draft.masked_texts if each.path[0] == "cluster"]
    assert request.cluster[0].text[masked.start : masked.end] == "Xq7vTzk93w"


def test_cluster_text_that_cannot_be_read_is_not_published(services):
    broken = File("cluster.yaml", as_kubectl_prints(kube("Secret", "login", stringData={"a": PASSWORD})) + "  : [")
    assert b"butterfly" not in published(freeze(Wish(on_sample("", cluster=(broken,))), services))


def test_a_link_is_judged_by_the_same_add_on_unless_that_is_private(mirror):
    mirror.publish("keda", "2.0.0", crd("ScaledObject", "keda.sh"))
    request = on_sample("mode: Steady\n", {"templates/a.yaml": custom_resource("keda.sh/v1", "ScaledObject")})
    draft = freeze(Wish(replace(request, add_ons=("keda=2.0.0",), pod_security="baseline")), mirror.services)
    assert (draft.frozen.same_findings, draft.frozen.request["add_ons"]) == (True, ["keda=2.0.0"])

    files = chart_files("lanterns", files={"crds/a.yaml": stream(crd(modes=["lighthouse"]))})
    request = on_sample(
        "mode: steady\n", {"templates/a.yaml": custom_resource()}, add_ons=(mirror.services.charts.upload(pack(files)),)
    )
    draft = freeze(Wish(request), mirror.services)
    assert (draft.frozen.verdict, draft.frozen.same_findings) == ("unchecked", False)
    assert b"lighthouse" not in published(draft)
