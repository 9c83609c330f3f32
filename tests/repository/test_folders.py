import base64
import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.common.errors import PlaygroundError
from playground.repository import git_url, layout, planning
from playground.repository.objects import excerpt, objects_in
from playground.repository.tree import Tree
from playground.request import CheckRequest
from tests.support.folders import NOTE, PUBLIC, blamed, commit, git, helm_release, terraform, verdicts, write
from tests.support.kustomizations import flux_kustomization
from tests.support.repositories import chart_files
from tests.support.stack import COMMAND, environment_for
from tests.web.samples import CHART, REFUSED

APPLICATION = """\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s}
spec:
  destination: {namespace: shop}
  source: {repoURL: "git@git.example:team/platform.git", targetRevision: main, %s}
"""
EVERY_KIND = NOTE | {
    "apps/till.yaml": helm_release("till", PUBLIC),
    "apps/broken.yaml": helm_release("broken", "    labels: [\n"),
    "argo/door.yaml": APPLICATION % ("door", "path: charts/note, helm: {valueFiles: [../../values/door.yaml]}"),
    "argo/root.yaml": APPLICATION % ("root", "path: argo"),
    "values/door.yaml": REFUSED,
    "infra/main.tf": 'module "depot" {\n  source = "../modules/app"\n  text = "depot"\n}\n',
    "modules/app/main.tf": terraform("app", 'set = [{ name = "text", value = var.text }]'),
    "providers/main.tf": 'provider "helm" {\n}\n',
    "deploy.sh": "#!/bin/sh\nhelm upgrade --install lamp ./charts/note --set text=lamp\n",
    "README.md": "Run `helm install x ./charts/note`.",
    "node_modules/x/release.yaml": helm_release("never"),
}
CRD = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: lamps.lights.example.com}
spec:
  group: lights.example.com
  scope: Namespaced
  names: {kind: Lamp, plural: lamps}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties: {spec: {type: object, properties: {colour: {type: string, enum: [red]}}}}
"""
LAMP = "apiVersion: lights.example.com/v1\nkind: Lamp\nmetadata: {name: a}\nspec:\n  colour: {{ .Values.text }}\n"


@pytest.mark.parametrize("is_remote", [False, True])
def test_every_release_is_found_and_a_broken_one_stops_no_other(run, request, is_remote):
    done = run(EVERY_KIND, "--json", ".", *(["--server", request.getfixturevalue("stack").url] if is_remote else []))
    report = json.loads(done.stdout)
    assert list(verdicts(report).values()) == ["error", "error", "error", "clean", "clean"], verdicts(report)
    assert [name.partition(":")[0] for name in verdicts(report)] == [
        *("apps/broken.yaml", "apps/till.yaml", "argo/door.yaml", "deploy.sh", "infra")
    ]
    assert {"apps/till.yaml:11", "values/door.yaml:2"} <= blamed(report)
    assert done.exit_code == 1 and "[5/5]" in done.stderr


def test_the_command_checks_in_several_processes_and_fixes_every_release(work):
    write(work, NOTE | {f"apps/{name}.yaml": helm_release(name, PUBLIC * (name < "c")) for name in "abcdef"})
    command, environment = [*COMMAND, "check", "--fix", "--json", "."], environment_for(work.parent / "data")
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert list(verdicts(json.loads(done.stdout)).values()) == ["clean"] * 6, done.stderr
    assert (work / "apps/b.yaml").read_text() == helm_release("b", PUBLIC.replace("true", '"true"'))


def test_a_subfolder_has_only_its_own_releases_and_paths_start_at_the_current_folder(report, work, monkeypatch):
    commit(work, EVERY_KIND | {".gitignore": "ignored.yaml\n", "argo/ignored.yaml": helm_release("ignored")})
    monkeypatch.chdir(work / "argo")
    found = report({}, ".")
    assert verdicts(found) == {"argo/door.yaml: Application/door": "error"}
    assert "../values/door.yaml:2" in blamed(found)
    assert found["findings"][0]["fixes"][0]["patch"].startswith("--- a/../values/door.yaml\n")

    git(work, "remote", "add", "origin", "https://git.example/team/another.git")
    assert list(verdicts(report({}, ".")).values()) == ["unchecked"] * 2  # that repository is out of reach


def test_a_source_in_another_file_is_found_without_the_releases_beside_it(report, chart_repository, stack):
    chart_repository.add(chart_files("note", "1.0.0", CHART))
    source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\nmetadata:\n  name: own\nspec:\n  url: "
    ours = {"chart": "note", "source": "{kind: HelmRepository, name: own}"}
    files = {
        "apps/a.yaml": helm_release("a", **ours),
        "sources.yaml": f"{helm_release('b', **ours)}---\n{source}{chart_repository.url}\n".replace("\n", "\r\n"),
    }
    assert verdicts(report(files, "--server", stack.url, ".")) == {
        "apps/a.yaml: HelmRelease/a": "clean",
        "sources.yaml: HelmRelease/b": "clean",
    }


def test_templated_inputs_find_their_files_and_a_part_of_one_is_not_checked_twice(report):
    generated = """\
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: all}
spec:
  generators: [{git: {repoURL: "https://git.example/a", revision: HEAD, directories: [{path: "charts/*"}]}}]
  template:
    metadata: {name: "{{path.basename}}"}
    spec:
      destination: {namespace: shop}
      source: {repoURL: "https://git.example/a", targetRevision: HEAD, path: "{{path}}"}
"""
    files = {
        "set.yaml": generated,
        "helmfile.yaml": "helmfiles: [parts/helmfile.yaml]\n",
        "parts/helmfile.yaml": "releases:\n  - {name: a, chart: ../charts/note, values: [a.yaml]}\n",
        "parts/a.yaml": REFUSED,
        "Tiltfile": "k8s_yaml(helm('charts/note'))\n",
    }
    found = report(NOTE | files, ".")
    assert [(name.partition(":")[0], verdict) for name, verdict in verdicts(found).items()] == [
        *(("Tiltfile", "unchecked"), ("helmfile.yaml", "error"), ("set.yaml", "clean"))
    ]
    assert "parts/a.yaml:2" in blamed(found)


@pytest.mark.parametrize("resources", [" [a, 'b.yaml', c]\n", "\r\n  - a\r\n  - b.yaml  # ours\r\n  - c\r\n"])
def test_on_the_page_a_release_of_a_shared_kustomization_has_only_its_own_files(stack, resources):
    files = {"apps/kustomization.yaml": f"resources:{resources}", "apps/b.yaml": helm_release("b")} | NOTE
    for name in "ac":
        files |= {f"apps/{name}/kustomization.yaml": "resources: [r.yaml]\n", f"apps/{name}/r.yaml": helm_release(name)}
    contents = {path: base64.b64encode(text.encode()).decode() for path, text in files.items()}
    found = stack.http.post("/api/v1/folders", json={"folder": {"paths": [*files], "contents": contents}}).json()
    assert [each["verdict"] for each in found["releases"]] == ["clean"] * 3
    inputs = [[found["files"][at]["name"] for at in each["request"]["inputs"]][1:] for each in found["releases"]]
    assert inputs == [
        ["apps/a/kustomization.yaml", "apps/a/r.yaml"],
        ["apps/b.yaml"],
        ["apps/c/kustomization.yaml", "apps/c/r.yaml"],
    ]


def test_the_values_that_install_flux_tell_its_version_and_are_no_values_of_another_release(report):
    files = {
        "apps/kustomization.yaml": "resources: [a.yaml]\n",
        "apps/a.yaml": helm_release("a"),
        "flux/values.yaml": "instance:\n  distribution:\n    registry: ghcr.io/fluxcd\n    version: 2.5.1\n",
    }
    sync = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a}\nspec: {path: apps}\n"
    [release] = report(NOTE | files | {"sync.yaml": sync}, ".")["releases"]
    assert (release["verdict"], release["setup"]["helm_version"][:4]) == ("clean", "3.17")


def test_an_optional_values_file_that_the_repository_lacks_leaves_nothing_unchecked(report):
    optional = "path: charts/note, helm: {ignoreMissingValueFiles: true, valueFiles: [/none.yaml]}"
    files = {"a.yaml": APPLICATION % ("a", optional), "b.yaml": APPLICATION % ("b", optional.replace("true", "false"))}
    assert list(verdicts(report(NOTE | files, ".")).values()) == ["clean", "unchecked"]


def test_an_optional_file_is_known_to_be_absent_only_where_its_path_is_known(report):
    optional = "path: charts/note, helm: {ignoreMissingValueFiles: true, valueFiles: ['/%s.yaml']}"
    for_each_cluster = (
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: a}\nspec:\n"
        "  generators: [{clusters: {}}]\n  template:\n    metadata: {name: a}\n"
        f"    spec: {{source: {{repoURL: 'https://git.example/own', {optional % '{{name}}'}}}}}\n"
    )
    files = NOTE | {"a.yaml": for_each_cluster, "b.yaml": APPLICATION % ("b", optional % "${STAGE}")}
    assert list(verdicts(report(files, ".")).values()) == ["unchecked", "unchecked"]
    assert list(verdicts(report(files, "--stand-in", "{{name}}=north", ".")).values()) == ["clean", "unchecked"]


def test_a_charts_folder_is_checked_with_its_defaults_and_each_ci_file_alone(report):
    files = {f"chart/{name}": text for name, text in CHART.items()}
    found = report(files | {"chart/ci/a-values.yaml": REFUSED, "chart/ci/b-values.yaml": "text: b\n"}, "chart")
    assert verdicts(found) == {"chart": "clean", "ci/a-values.yaml": "error", "ci/b-values.yaml": "clean"}
    assert {"chart/ci/a-values.yaml:2", "chart/templates/note.yaml:7"} <= blamed(found)


def test_a_chart_may_demand_values_and_a_library_is_passed_over(run):
    demanding = CHART["templates/note.yaml"].replace(".Values.text", 'required "Say it" .Values.word')
    library = {"charts/common/Chart.yaml": "apiVersion: v2\nname: common\nversion: 1.0.0\ntype: library\n"}
    files = NOTE | library | {"charts/note/templates/note.yaml": demanding, "charts/note/ci/a.yaml": "word: a"}
    done = run(files, "--json", ".")
    assert verdicts(json.loads(done.stdout)) == {"charts/note": "unchecked", "charts/note/ci/a.yaml": "clean"}
    assert done.exit_code == 0


def test_a_charts_fault_is_patched_once_in_its_folder(run, work):
    broken = {"charts/note/templates/note.yaml": CHART["templates/note.yaml"].replace("nindent", "indent")}
    releases = {f"{name}.yaml": helm_release(name, "    labels: {a: b, c: d}\n") for name in "ab"}
    done = run(NOTE | broken | releases, "--fix", ".")
    assert done.exit_code == 0 and done.stderr.count("Fixed ") == 1
    assert (work / "charts/note/templates/note.yaml").read_text() == CHART["templates/note.yaml"]


def test_no_fix_is_offered_that_harms_a_release_elsewhere(report, work):
    other = {name.replace("note/", "other/", 1): text.replace("text", "texts") for name, text in NOTE.items()}
    shared = 'values = [file("../shared.yaml")]'
    files = NOTE | {"shared.yaml": "texts: hi\n", "a/main.tf": terraform("a", shared)}
    assert report(files, ".")["findings"][0]["fixes"]
    commit(work, other | {"b/main.tf": terraform("b", shared, "../charts/other")})
    for folder in ".", "a":
        [finding] = report({}, folder)["findings"]
        assert not finding["fixes"] and "helm_release.b" in finding["advice"]


@pytest.mark.parametrize("installed", ["crds/lamps.yaml", "charts/operator/crds/lamps.yaml"])
def test_a_crd_that_the_repository_installs_judges_the_other_releases(report, installed):
    operator = {"charts/operator/Chart.yaml": "apiVersion: v2\nname: operator\nversion: 1.0.0\n"}
    operator |= {"charts/operator/templates/a.yaml": CHART["templates/note.yaml"]}
    operator |= {
        "charts/operator/values.yaml": "text: a\n",
        "operator.yaml": helm_release("o", chart="./charts/operator"),
    }
    files = NOTE | operator | {"charts/note/templates/lamp.yaml": LAMP, installed: CRD}
    found = report(files | {f"{name}.yaml": helm_release(name) for name in ("blue", "red")}, ".")
    assert list(verdicts(found).values()) == ["error", "clean", "clean"]


def test_a_policy_holds_only_in_its_own_environment(report):
    pod = (
        "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  hostPID: true\n  containers: [{name: a, image: a}]\n"
    )
    label = "pod-security.kubernetes.io/enforce: baseline"
    files = NOTE | {"charts/note/templates/pod.yaml": pod}
    files |= {
        "clusters/eu/shop.yaml": f"apiVersion: v1\nkind: Namespace\nmetadata: {{name: shop, labels: {{{label}}}}}"
    }
    found = report(files | {f"clusters/{name}/a.yaml": helm_release("a") for name in ("eu", "us")}, ".")
    assert list(verdicts(found).values()) == ["error", "clean"]


def test_a_policy_judges_every_release_by_its_own_namespace(report):
    policy = """\
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: quiet}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
  validations: [{expression: "object.data.text != 'loud'"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: quiet}
spec:
  policyName: quiet
  validationActions: [Deny]
  matchResources: {namespaceSelector: {matchLabels: {zone: quiet}}}
---
apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {zone: quiet}}
"""
    releases = {"a.yaml": helm_release("loud").replace("shop", "yard"), "b.yaml": helm_release("loud")}
    found = report(NOTE | releases | {"c.yaml": helm_release("soft"), "policy.yaml": policy}, ".")
    assert list(verdicts(found).values()) == ["clean", "error", "clean"]


def test_nothing_outside_the_folder_is_read(report, work):
    write(work.parent, {"secret.yaml": "text: marmalade\n"} | NOTE)
    files = NOTE | {
        "up.tf": terraform("up"),
        "link.tf": terraform("link", 'values = [file("a.yaml")]', "./charts/note"),
    }
    write(work, files)
    (work / "a.yaml").symlink_to(work.parent / "secret.yaml")
    (work / "circle").symlink_to(work)
    found = report({}, ".")
    assert list(verdicts(found).values()) == ["unchecked"] * 2 and "marmalade" not in str(found)


def test_a_git_url_goes_through_the_guard_and_no_link_in_it_leads_to_the_disk(
    git_repository, make_chart_source, tmp_path
):
    write(tmp_path, {"outside.yaml": helm_release("outside")})
    (git_repository.folder / "link.yaml").symlink_to(tmp_path / "outside.yaml")
    (git_repository.folder / "circle").symlink_to(".")
    git_repository.commit({"": {"a.yaml": helm_release("a").encode()}})

    def names(charts):
        plan, _ = git_url.plan_of(
            git_repository.url, CheckRequest(), charts, lambda each: planning.plan(each, charts, str)
        )
        return [each.name for each in plan.releases]

    with pytest.raises(PlaygroundError, match="public"):
        names(make_chart_source(allowed_hosts=frozenset()))
    assert git_repository.requests == []
    assert names(make_chart_source()) == ["a.yaml: HelmRelease/a"]


def test_terraform_in_utf_16_is_an_error_and_a_file_that_is_no_text_is_named(report):
    files = {"a/main.tf": terraform("a").encode("utf-16"), "b.yaml": helm_release("b").encode() + b"# \xff\n"}
    found = report(NOTE | files, ".")
    assert list(verdicts(found).values()) == ["error", "unchecked"] and "b.yaml is not UTF-8" in str(found)


def test_a_folder_with_no_release_is_not_clean(run):
    done = run({"values.yaml": "text: a\n"}, ".")
    assert done.exit_code == 2 and "No release was found" in done.stdout


def test_the_server_refuses_a_path_that_leaves_the_folder(stack):
    for path in "../a.yaml", "/etc/a.yaml", "a//b.yaml":
        response = stack.http.post("/api/v1/folders/plan", json={"paths": [path]})
        assert (response.status_code, "no path inside" in response.text) == (400, True)


@given(st.lists(st.sampled_from(["a", "..", ".", "", "b c"]), max_size=6).map("/".join), st.sampled_from(["", "a/b"]))
def test_a_path_never_leads_outside(path, folder):
    assert (found := layout.inside(folder, path)) in (None, "") or layout.is_plain(found)


@given(
    st.lists(st.sampled_from(["metadata:\n  labels:\n    name: x\n  name: %s", "metadata: {name: '%s'}"]), min_size=1),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "\ufeff", "---\n"]),
)
def test_an_excerpt_keeps_one_document_where_it_was(forms, line_end, start):
    text = start + "---\n".join(f"apiVersion: v1\nkind: Secret\n{form % at}\n" for at, form in enumerate(forms))
    tree = Tree(["a.yaml"], {"a.yaml": text.replace("\n", line_end).encode()})
    *others, last = objects_in(tree, ["a.yaml"])
    assert [each.name for each in (*others, last)] == [str(at) for at in range(len(forms))]
    whole, kept = tree.file("a.yaml").text, excerpt(tree.file("a.yaml"), [last]).text
    assert kept.count("kind") == 1 and kept.index("kind") == whole.rindex("kind")


@pytest.mark.parametrize("given", [".", "clusters/apps.yaml"])
@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({"apps/.sops.yaml": "rules: []\n"}, "clean"),
        ({"apps/shop/values.yaml": "labels: {public: true}\n"}, "unchecked"),
        ({"apps/shop/values.yaml": "labels: {public: true}\n", ".sourceignore": "apps/**/values.yaml\n"}, "clean"),
        ({"apps/.sops.yaml": "rules: []\n", "apps/.sourceignore": "*.yaml\n!shop/\n!/.sops.yaml\n"}, "unchecked"),
        ({"apps/old/release.yaml": helm_release("shop"), ".sourceignore": "old/\n"}, "clean"),
    ],
)
def test_yaml_that_is_no_manifest_under_a_flux_path_is_named_unless_it_is_ignored(report, work, files, verdict, given):
    own = {"clusters/apps.yaml": flux_kustomization("./apps"), "apps/shop/release.yaml": helm_release("shop")}
    commit(work, NOTE | own | files)
    found = report({}, given, "--chart", "./charts/note")
    assert found["verdict"] == verdict
    assert any("is no manifest" in each["message"] for each in found["findings"]) == (verdict == "unchecked")
