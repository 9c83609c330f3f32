from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.charts.reference import ChartReference
from playground.explore import missing_files
from playground.explore_results import MissingFile
from playground.inputs.deployer_choice import wanted_helm
from playground.inputs.draft import Draft
from playground.inputs.listings import listing
from playground.inputs.release import Put, Remove, Rename
from playground.inputs.several import readable_releases, release_requests
from tests.support.engine import faults, on_sample, spots
from tests.support.pastes import edited, moved, read, request_of, seeded
from tests.support.repositories import chart_files

SET = """\
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: set}
spec:
  goTemplate: %s
  generators:
%s
  template:
    metadata: {name: "%s"}
    spec:
      source:
        repoURL: https://charts.example
        chart: app
        helm:
%s
"""


def indented(text, width):
    return "\n".join(" " * width + line for line in text.split("\n"))


def appset(generators, helm="releaseName: app", name="{{ .env }}", go=True, more=""):
    return SET % (str(go).lower(), indented(generators, 4), name, indented(helm, 10)) + more


def elements(*items):
    return "- list:\n    elements:\n" + "\n".join(f"      - {item}" for item in items)


def releases(paste, **options):
    return {each.resource: each for each in readable_releases(release_requests(request_of(paste, **options)))}


def values(paste):
    return {name.removeprefix("Application/"): each.values for name, each in releases(paste).items()}


@pytest.mark.parametrize(
    ("go", "env", "port"), [(True, "{{ .env }}", "{{ .values.port }}"), (False, "{{env}}", "{{ values.port }}")]
)
def test_each_element_is_a_release_whose_values_are_placed_and_edited_in_it(go, env, port):
    items = elements('{env: dev, values: {port: "80"}}', '{env: prod, values: {port: "443"}}')
    paste = appset(items, f"values: |\n  host: {env}.example.com\n  port: {port}", env, go)
    assert values(paste) == {
        "dev": {"host": "dev.example.com", "port": 80},
        "prod": {"host": "prod.example.com", "port": 443},
    }
    _, setting = read(paste, resource="prod").settings
    assert (setting.place.line, [place.line for place in setting.also]) == (20, [10])
    assert moved(paste, Put(("port",), 8443), resource="prod") == paste.replace("443", "8443")
    assert moved(paste, Put(("port",), "443"), resource="prod") == paste.replace(f"port: {port}", f'port: "{port}"')
    assert moved(paste, Rename(("host",), ("ingress", "host"))).count(f"host: {env}.example.com") == 1
    assert moved(paste, Put(("host",), "dev.example.org")) == paste.replace("example.com", "example.org")


@pytest.mark.parametrize(
    "helm", ['valuesObject: {tag: "v{{ .tag }}"}', 'parameters: [{name: tag, value: "v{{ .tag }}"}]']
)
def test_a_fix_never_takes_a_parameter_out_of_the_template(helm):
    paste = appset(elements("{env: dev, tag: one}"), helm)
    assert moved(paste, Put(("tag",), "vtwo")) == paste.replace("tag: one", "tag: two")
    assert not read(paste).write(Remove(("tag",)))


def test_what_a_loop_or_to_yaml_prints_is_edited_in_the_element():
    helm = """values: |
  hosts:
  {{- range .hosts }}
    - {{ . }}
  {{- end }}
  {{- if .tls }}
  tls: true
  {{- end }}
  extra: {{- toYaml .extra | nindent 2 }}"""
    paste = appset(elements("{env: dev, hosts: [a.test, b.test], extra: {one: {deep: 1}, two: 2}}"), helm)
    assert read(paste).values == {"hosts": ["a.test", "b.test"], "extra": {"one": {"deep": 1}, "two": 2}}
    assert {place.line for each in read(paste).settings for place in each.also} == {9}
    assert moved(paste, Put(("hosts", 1), "c.test")) == paste.replace("b.test", "c.test")
    assert moved(paste, Rename(("extra", "two"), ("extra", "too"))) == paste.replace("two", "too")
    assert moved(paste, Put(("extra", "one", "deep"), 5)) == paste.replace("deep: 1", "deep: 5")


def test_go_templates_have_argo_cds_functions_and_its_missing_values():
    texts = {
        "{{ normalize .branch }}": "feat-my-long-branch.1",
        "{{ .branch | slugify }}": "feat-my-long-branch-1",
        "{{ slugify 10 .branch }}": "feat-my",
        "{{ .branch | slugify 10 false }}": "feat-my-lo",
        "{{ .no.such }}": "<no value>",
        "{{ .no.such | default .env | upper }}": "DEV",
        "{{`{{ .Release.Name }}`}}": "{{ .Release.Name }}",
    }
    paste = appset(elements("{env: dev, branch: feat/My_long-branch.1}"), f"valuesObject: {{all: {list(texts)}}}")
    assert read(paste).values == {"all": list(texts.values())}


def test_the_older_style_leaves_what_is_no_parameter_to_the_chart():
    paste = appset(elements("{env: dev}"), 'valuesObject: {a: "{{ .Release.Name }}-{{env}}"}', "x", go=False)
    assert read(paste).values == {"a": "{{ .Release.Name }}-dev"}


@pytest.mark.parametrize(
    ("paste", "line", "words"),
    [
        (
            appset(elements("{env: a}"), name="{{ .evn }}", more='  goTemplateOptions: ["missingkey=error"]'),
            11,
            '"evn"',
        ),
        (appset(elements("{env: a}"), name="{{ nope .env }}"), 11, '"nope" not defined'),
        (appset(elements("{env: a}"), name="{{ tpl .env . }}"), 11, '"tpl" not defined'),
        (appset(elements("{env: a, port: 80}"), go=False), 9, "must be a string"),
        (appset("- matrix: {generators: [{clusters: {}}]}"), 7, "exactly two"),
        (appset(elements("{env: a}", "{env: a}")), 12, "2 Applications named a"),
        (appset("- lists: {}"), 7, "no generator `lists`"),
        (
            appset("- merge: {mergeKeys: [a], generators: [{list: {elements: [{a: x}, {a: x}]}}, {clusters: {}}]}"),
            7,
            "same a",
        ),
    ],
)
def test_what_the_controller_refuses_is_an_error_at_its_line(paste, line, words):
    (problem,) = read(paste).problems
    assert (problem.severity, problem.places[0].line) == ("error", line) and words in problem.message


def test_a_matrix_pairs_its_generators_and_the_second_reads_the_first():
    generators = """- matrix:
    generators:
      - list: {elements: [{env: dev, apps: [{app: a}]}, {env: prod, apps: [{app: a}, {app: b}]}]}
      - list: {elements: [], elementsYaml: "{{ toJson .apps }}"}
  selector: {matchExpressions: [{key: env, operator: NotIn, values: [dev]}]}"""
    paste = appset(generators, 'valuesObject: {app: "{{ .app }}"}', "{{ .env }}-{{ .app }}")
    assert values(paste) == {"prod-a": {"app": "a"}, "prod-b": {"app": "b"}}
    renaming = paste.replace("app: b", "app: c")
    assert renaming not in [edited(paste, way) for way in read(paste, resource="prod-b").write(Put(("app",), "c"))]
    paste = paste.replace("{{ .env }}-{{ .app }}", "{{ .env }}").replace("{app: a}, ", "")
    assert moved(paste, Put(("app",), "c")) == paste.replace("app: b", "app: c")


def test_a_merge_overrides_by_key_and_ignores_what_the_base_lacks():
    generators = """- merge:
    mergeKeys: [env]
    generators:
      - list: {elements: [{env: dev, size: small}, {env: prod, size: small}]}
      - list: {elements: [{env: prod, size: large}, {env: other, size: huge}]}"""
    paste = appset(generators, 'valuesObject: {size: "{{ .size }}"}')
    assert values(paste) == {"dev": {"size": "small"}, "prod": {"size": "large"}}
    assert moved(paste, Put(("size",), "medium"), resource="prod") == paste.replace("large", "medium")


def test_only_what_the_cluster_alone_knows_is_a_stand_in():
    generators = """- merge:
    mergeKeys: [server]
    generators:
      - clusters: {values: {size: small}}
      - clusters: {selector: {matchLabels: {env: prod}}, values: {size: large, tag: new}}"""
    helm = "values: |\n  size: {{values.size}}\n  tag: {{values.tag}}\n  env: {{metadata.labels.env}}"
    found = releases(appset(generators, helm, "a-{{name}}", go=False))
    guessed = {name: [each.path for each in release.settings if each.stand_in] for name, release in found.items()}
    assert guessed == {"Application/a-{{name}}": [("tag",), ("env",)], "Application/a-{{name}} [env=prod]": []}
    assert [each.values["size"] for each in found.values()] == ["small", "large"]


def test_a_condition_on_a_stand_in_is_not_taken_for_checked_until_it_is_given():
    helm = 'values: |\n  {{ if eq (index .metadata.labels "env") "prod" }}a: 1{{ end }}'
    paste = appset("- clusters: {}", helm, "a")
    assert [gap.step for gap in read(paste).gaps] == ["judged"]
    given = read(paste, stand_ins={"{{metadata.labels.env}}": "prod"})
    assert (given.values, given.gaps) == ({"a": 1}, ())


def test_a_generators_own_template_and_the_patch_lie_over_the_template():
    generators = elements("{env: dev, count: 3}") + "\n    template: {spec: {source: {targetRevision: 2.0.0}}}"
    patch = "  templatePatch: |\n    spec:\n      source:\n        helm:\n"
    patch += "          valuesObject:\n            n1: {{ .count }}\n"
    paste = appset(generators, "valuesObject: {n1: 1, n2: 2}", more=patch)
    assert (read(paste).values, read(paste).chart.version) == ({"n1": 3, "n2": 2}, "2.0.0")
    assert moved(paste, Put(("n1",), 4)) == paste.replace("count: 3", "count: 4")


def with_listings(files, repository):
    listed = (listing(each, repository) for each in missing_files(request_of(files)) if each.lists)
    return files | {each.name: each.text for each in listed}


@pytest.mark.parametrize(
    ("go", "folder", "name"),
    [(True, ".path.path", ".path.basenameNormalized"), (False, "path", "path.basenameNormalized")],
)
def test_a_git_generator_makes_a_release_of_each_directory_with_a_chart(go, folder, name):
    generators = '- git: {directories: [{path: "apps/*"}, {path: apps/old, exclude: true}]}'
    paste = appset(generators, name=f"{{{{{name}}}}}", go=go).replace("chart: app", f'path: "{{{{{folder}}}}}"')
    assert missing_files(request_of(paste)) == [MissingFile("apps/*", "paste", "repository", "directories")]
    assert "read" in [gap.step for gap in read(paste).gaps]
    repository = [f"apps/{each}/Chart.yaml" for each in ("My_App", "b", "old", ".hidden", "plain/deep")]
    found = releases(with_listings({"paste": paste}, repository))
    assert {name: (each.chart.chart, each.gaps) for name, each in found.items()} == {
        "Application/my-app": ("apps/My_App", ()),
        "Application/b": ("apps/b", ()),
    }


def test_a_git_generators_files_hold_the_parameters():
    paste = appset(
        '- git: {files: [{path: "envs/**/config.json"}]}', "values: |\n  port: {{app.port}}", "{{path[1]}}", False
    )
    configs = {"envs/dev/config.json": '{"app": {"port": 80}}', "envs/prod/eu/config.json": '{"app": {"port": 443}}'}
    files = with_listings({"paste": paste}, [*configs, "other/config.json"])
    assert [each.path for each in missing_files(request_of(files))] == list(configs)
    assert values(files | configs) == {"dev": {"port": 80}, "prod": {"port": 443}}
    assert (
        moved(files | configs, Put(("port",), 1), resource="prod")["envs/prod/eu/config.json"] == '{"app": {"port": 1}}'
    )


@seeded
@given(st.text("ab 1.:#'\"-,", min_size=1), st.text("cd 2.:#'\"-,", min_size=1), st.sampled_from(["\n", "\r\n"]))
def test_any_edit_of_a_parameter_reads_back_and_leaves_the_template(old, new, ending):
    item = "{env: '" + old.replace("'", "''") + "'}"
    paste = appset(elements(item), 'valuesObject: {a: "x{{env}}y"}', "a", go=False).replace("\n", ending)
    assert read(paste).values == {"a": f"x{old}y"}
    if old != new:
        after = moved(paste, Put(("a",), f"x{new}y"))
        assert read(after).values == {"a": f"x{new}y"} and after.endswith(paste[paste.index("  template:") :])


def test_a_fault_of_one_element_is_mended_in_it(engine):
    items = elements("{env: dev, policy: Always}", "{env: prod, policy: always}")
    request = on_sample(appset(items, 'values: |\n  image:\n    pullPolicy: {{ default "Never" .policy }}'))
    request = replace(request, chart="./chart")
    (finding,) = faults(engine.check(request))
    assert finding.releases == ("Application/prod",) and "values.yaml:10" in spots(finding)
    assert engine.applied(request, finding.fixes[0]).inputs[0].text == request.inputs[0].text.replace(
        "always", "Always"
    )


APPLICATION = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\nspec:\n  source: {%s}\n"


@pytest.mark.parametrize(
    ("source", "expected", "is_noted"),
    [
        ("repoURL: oci://r.test/charts/app, chart: app", ChartReference("oci://r.test/charts/app"), False),
        ("repoURL: oci://r.test/charts, chart: app", ChartReference("oci://r.test/charts"), True),
        ("repoURL: r.test/charts, chart: app", ChartReference("app", "oci://r.test/charts"), False),
    ],
)
def test_an_oci_url_is_the_chart_itself(source, expected, is_noted):
    release = read(APPLICATION % source)
    assert release.chart == expected
    assert any("ignores `chart`" in each.message for each in release.assumptions) == is_noted


@pytest.mark.parametrize(("argo", "helm"), [("2.4", "3.8"), ("2.7", "3.11"), ("2.11", "3.14"), ("2.12", "3.15")])
def test_an_older_argo_cd_has_its_own_helm(argo, helm):
    draft = Draft(request_of(""), deployer="argocd", deployer_version=argo)
    assert wanted_helm(draft) == helm


def test_a_range_matches_git_tags_that_start_with_a_v(make_chart_source, git_repository):
    for version in "1.2.0", "1.3.0", "2.0.0":
        git_repository.commit({"app": chart_files("app", version)}, tag=f"v{version}")
    release = read(APPLICATION % f"repoURL: '{git_repository.url}', path: app, targetRevision: 1.*")
    assert make_chart_source().resolve(release.chart).version == "1.3.0"
