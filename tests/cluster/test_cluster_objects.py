import json
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.common.errors import BadRequest
from playground.inputs import read_release
from playground.manifests.cluster_objects import read
from playground.request import CheckRequest, File
from tests.support.cluster_objects import as_kubectl_prints, crd, kube, namespace, stream

OBJECTS = [crd(), namespace(enforce="restricted"), kube("ConfigMap", "site", data={"notes": "a\n\n  - b\n---\nc\n"})]
LIST = as_kubectl_prints(*OBJECTS)
FORMS = {
    "list": LIST,
    "stream": f"# a comment\n---\n{stream(*OBJECTS)}---\n",
    "json": json.dumps({"apiVersion": "v1", "kind": "List", "items": OBJECTS}, indent=4),
    "windows": "\ufeff" + LIST.replace("\n", "\r\n"),
    "indented": textwrap.indent(LIST, "    "),
}
LINES = st.lists(
    st.sampled_from(["- a", "  b", "", "---", "kind: List", "openAPIV3Schema:", "items:", "# é"]), max_size=6
)


def whole(text):
    return [each.whole.data for each in read([File("cluster.yaml", text)])]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_objects(form):
    assert whole(FORMS[form]) == OBJECTS


@pytest.mark.parametrize("form", FORMS)
def test_pasted_beside_values_they_are_the_cluster_and_no_values(form):
    release = read_release(CheckRequest((File("values.yaml", "a: 1\n"), File("objects", FORMS[form]))))
    assert (release.values, release.namespace, release.problems) == ({"a": 1}, "shop", ())
    assert [each.whole.data for each in read(release.cluster)] == OBJECTS


@given(LINES, LINES)
def test_cutting_a_list_as_text_equals_parsing_it(description, data):
    definition = crd()
    definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["description"] = "\n".join(description)
    objects = [kube("ConfigMap", "a", data={"text": "\n".join(data)}), definition]
    found = read([File("cluster.yaml", as_kubectl_prints(*objects))])
    assert [each.whole.data for each in found] == objects
    assert found[1].head.data["spec"]["versions"][0]["served"] is True


@pytest.mark.parametrize(
    "layout", ["{values}---\n{objects}", "{objects}---\n{values}", "---\n{objects}---\n{values}---\n{objects}"]
)
def test_objects_and_values_share_one_paste(layout):
    text = layout.format(values="a: 1\n", objects=stream(namespace()))
    release = read_release(CheckRequest((File("input", text),)))
    assert (release.values, release.problems, release.namespace) == ({"a": 1}, (), "shop")
    assert text.split("\n")[release.settings[0].place.line - 1] == "a: 1"


def test_values_that_only_have_a_kind_stay_values():
    release = read_release(
        CheckRequest((File("values.yaml", "apiVersion: apps/v1\nkind: Deployment\nmetadata: {}\n"),))
    )
    assert (release.cluster, release.values["kind"]) == ((), "Deployment")


def test_the_objects_quoted_in_a_bug_report_are_not_the_cluster():
    report = (
        f"It fails to install for me.\n\n```yaml\na: 1\n```\n\nThe output is\n\n```yaml\n{stream(namespace())}```\n"
    )
    assert read_release(CheckRequest((File("report.md", report),))).cluster == ()


def test_broken_yaml_is_refused_by_its_line_and_never_quoted():
    text = stream(namespace()) + "---\napiVersion: v1\nkind: Secret\ndata:\n  a: hunter2: b\n"
    with pytest.raises(BadRequest, match=r"cluster\.yaml is not valid YAML, at line 10") as refusal:
        whole(text)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("text", ["replicas: 3\n", "- a\n", "NAME  STATUS\nshop  Active\n"])
def test_what_is_no_object_is_refused(text):
    with pytest.raises(BadRequest, match="kubectl get -o yaml"):
        whole(text)
