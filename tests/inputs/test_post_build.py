"""Flux's variables. What is expected here is what `flux build` and `flux envsubst` 2.8 print."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.common.values import same
from playground.inputs.gitops import envsubst
from playground.inputs.release import Put, Rename
from tests.support.kustomizations import config_map, flux_kustomization, helm_release, places
from tests.support.pastes import moved, read, repaired, seeded

VARIABLES = {"A": "one.two.three", "N": "42", "EMPTY": "", "UP": "ABC"}
EXPRESSIONS = {
    "${A} $A $${A} $$${N} $$ $": "one.two.three $A ${A} $42 $ $",
    "${B:=x} ${B:-x y} ${B=x} ${EMPTY:=x} ${N:=x} ${B:+x} ${B:=}": "x x y x x 42 x ",
    "${B:=${N}} ${B:=a${N}b${C:=c}}": "42 a42bc",
    "${#A} ${A^} ${A^^} ${UP,} ${UP,,}": "13 One.two.three ONE.TWO.THREE aBC abc",
    "${A:4} ${A:4:3} ${A:40} ${A:x}": "two.three two  one.two.three",
    "${A/./-} ${A//./-} ${A/#one/1} ${A/%three/3} ${A/./} ${A//./\\/}": (
        "one-two.three one-two-three 1.two.three one.two.3 onetwo.three one/two/three"
    ),
    "${A#*.} ${A##*.} ${A%.*} ${A%%.*}": "two.three three one.two one",
}
REFUSED = ["${}", "${A", "${A B}", "${A-x}", "${a.b}", "${A:=x", "${A/x}", "${{ x }}"]
INLINE = 'postBuild:\n  substitute:\n    BUILD: "42"\n    HOST: shop.example\n    LIST: "[a, b]"\n    QUOTE: \'"\'\n'
VALUES = """\
quoted: "${BUILD}"
kept: ${QUOTE}${BUILD}${QUOTE}
beside: "{{ .Release.Name }}.${HOST}"
list: ${LIST}
default: ${ABSENT:=1.10}
escaped: $${HOME}
${HOST}/key: &own v${BUILD}
alias: *own
block: |
  "${BUILD}" $$1
flow: ["${BUILD}", "a ${BUILD}"]"""
SUBSTITUTED = {
    "quoted": 42,
    "kept": "42",
    "beside": "{{ .Release.Name }}.shop.example",
    "list": ["a", "b"],
    "default": 1.1,
    "escaped": "${HOME}",
    "shop.example/key": "v42",
    "alias": "v42",
    "block": '"42" $1\n',
    "flow": [42, "a 42"],
}
FROM = "postBuild:\n  substituteFrom: [{kind: ConfigMap, name: cluster}, {kind: Secret, name: private}]\n"


def substituted(text):
    return envsubst.substitute(text, lambda each: each.evaluate(lambda name: VARIABLES.get(name, "")))


def deployed(values, post_build=INLINE, spec="", **others):
    files = {"flux.yaml": flux_kustomization(spec=post_build), "app/release.yaml": helm_release(values, spec=spec)}
    return files | others


@pytest.mark.parametrize(("text", "result"), EXPRESSIONS.items())
def test_an_expression_is_evaluated_as_in_flux(text, result):
    assert substituted(text) == result


@pytest.mark.parametrize("text", REFUSED)
def test_a_broken_expression_is_refused(text):
    with pytest.raises(envsubst.BadSubstitution):
        substituted(text)


@seeded
@given(st.text("${}:=/#%A\\ ", max_size=20))
def test_any_text_is_kept_once_its_dollars_are_doubled(text):
    assert substituted(text.replace("$", "$$")) == text
    spans = [(each.start, each.end) for each in envsubst.expressions(text, skip_bad=True)]
    assert all(text[start] == "$" and text[end - 1] in "$}" for start, end in spans)


def test_variables_go_in_as_text_after_kustomize_has_dropped_needless_quotes():
    release = read(deployed(VALUES))
    assert same(release.values, SUBSTITUTED)
    assert not release.gaps and not [each for each in release.assumptions if each.stand_in]
    assert (
        places(release).items()
        >= {("list", 1): "app/release.yaml:10", ("shop.example/key",): "app/release.yaml:13"}.items()
    )
    settings = {each.path: each for each in release.settings}
    assert ([place.line for place in settings["quoted",].also], settings["default",].written) == ([10], "1.10")


def test_in_a_config_map_the_quotes_stay():
    values_from = "valuesFrom: [{kind: ConfigMap, name: own}]\n"
    holder = config_map("own", 'values.yaml: |\n  a: "${BUILD}"\n  b: ${BUILD}\n  c: $${BUILD}')
    files = deployed("", spec=values_from, **{"app/own.yaml": holder})
    assert same(read(files).values, {"a": "42", "b": 42, "c": "${BUILD}"})
    assert '    b: "${BUILD}"' in moved(files, Put(("b",), "42"))["app/own.yaml"]


def test_later_sources_win_and_inline_variables_over_all():
    others = {
        "cluster.yaml": config_map("cluster", "A: map\nB: map\nC: map"),
        "private.yaml": config_map("private", "B: c2VjcmV0\nC: eA==\nD: ENC[AES256_GCM,data:x]", "Secret"),
    }
    release = read(deployed("a: ${A}\nb: ${B}\nc: ${C}\nd: ${D}", FROM + "  substitute: {C: inline}\n", **others))
    assert release.values == {"a": "map", "b": "secret", "c": "inline", "d": "example-d"}
    assert [(each.sensitive, each.stand_in) for each in release.settings[:3]] == [
        (False, False),
        (True, False),
        (False, False),
    ]
    assert "secret" in release.secrets and release.settings[3].stand_in


def test_what_only_the_cluster_knows_gets_a_stand_in():
    files = deployed("host: a.${DOMAIN}\nsize: ${SIZE:=5Gi}", FROM)
    assert read(files).values == {"host": "a.domain.example.com", "size": "5Gi"}
    assert read(files, stand_ins={"${DOMAIN}": "shop.example"}).values["host"] == "a.shop.example"


def test_a_variable_that_nothing_sets_is_empty_and_named():
    release = read(deployed("script: echo ${HOME}."))
    assert (release.values, [gap.place.line for gap in release.gaps]) == ({"script": "echo ."}, [7])


def test_an_object_can_opt_out():
    files = deployed("a: ${BUILD}")
    opting_out = "  annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}\nspec:"
    assert read(files | {"app/release.yaml": files["app/release.yaml"].replace("spec:", opting_out)}).values == {
        "a": "${BUILD}"
    }


@pytest.mark.parametrize(
    ("values", "variables", "words"),
    [
        ("a: 1\nb: ${a.b}", INLINE, "missing closing brace"),
        ("a: 1\nb: ${B}", "postBuild: {substitute: {B: 'x: y'}}\n", "YAMLToJSON"),
    ],
)
def test_what_flux_cannot_substitute_is_an_error_at_its_line(values, variables, words):
    [problem] = read(deployed(values, variables)).problems
    assert (words in problem.tool_message, problem.places[0].file, problem.places[0].line) == (
        True,
        "app/release.yaml",
        8,
    )


def test_a_variable_that_is_no_string_is_quoted():
    assert 'B: "1.10"' in repaired(deployed("a: ${B}", "postBuild:\n  substitute:\n    B: 1.10\n"))["flux.yaml"]


def test_an_edit_keeps_the_variable():
    files = deployed('build: "${BUILD}"')
    assert 'run: "${BUILD}"' in moved(files, Rename(("build",), ("run",)))["app/release.yaml"]
    after = moved(files, Put(("build",), "42"))
    assert (after["app/release.yaml"], read(after).values) == (files["app/release.yaml"], {"build": "42"})


def test_a_variable_that_others_may_use_is_never_changed():
    assert not read(deployed("a: ${BUILD}\nb: ${BUILD}")).write(Put(("a",), 1))
    assert not read(deployed("a: ${A}", FROM, **{"cluster.yaml": config_map("cluster", "A: x")})).write(
        Put(("a",), "y")
    )


def test_a_kustomization_that_is_pasted_with_a_release_deploys_it():
    release = read(
        f"{flux_kustomization('./apps/shop', INLINE + 'targetNamespace: shop')}\n---\n{helm_release('a: ${BUILD}')}"
    )
    assert (release.values, release.namespace) == ({"a": 42}, "shop")


@pytest.mark.parametrize(
    ("values", "result"),
    [
        ('a: "{{ .Release.Name }}.${DOMAIN}"', {"a": "{{ .Release.Name }}.domain.example.com"}),
        ("a: |\n  echo ${HOME}", {"a": "echo ${HOME}\n"}),
        ("a: |\n  echo $${HOME} ${DOMAIN}", {"a": "echo ${HOME} domain.example.com\n"}),
    ],
)
def test_a_release_alone_shows_whether_it_is_substituted(values, result):
    assert read(helm_release(values)).values == result
