"""Our reading against the real Helm's. Each example has a key of its own, so that one run answers many."""

import base64
import json
import random

import pytest

from playground.common import helm_values
from playground.common.values import Int64, leaves
from playground.inputs import plain_values
from playground.inputs.set.grammar import SetError, SetParser
from playground.tools import programs, sandbox
from tests.support.pastes import read

CHART = {
    "chart/Chart.yaml": b"apiVersion: v2\nname: echo\nversion: 1.0.0\n",
    "chart/templates/echo.yaml": b"""
{{- define "integers" }}
{{- if or (kindIs "map" .) (kindIs "slice" .) }}{{ range . }}{{ include "integers" . }}{{ end }}
{{- else if kindIs "int64" . }}{{ . }} {{ end }}
{{- end }}
echo: {{ list .Values (include "integers" .Values) | toJson | b64enc }}
""",
}
NAMES = [".a", ".a", ".b", "[0]", "[1]", "[2]", "\\.c", ".d e", '."q"']
VALUES = [*"x,,{}=\\. []", "true", "Null", "0", "012", "-012", "+5", "1.0", "9223372036854775808", "\\,", "{x,1}", "é"]
TYPING = {"--set": "auto", "--set-string": "string", "--set-literal": "literal"}


def helm(version, documents=(), flags=()):
    files = {f"{index}.yaml": text.encode() for index, text in enumerate(documents)}
    arguments = [*(f"--values={name}" for name in files), *(word for flag in flags for word in flag)]
    return sandbox.run(programs.helm(version), ["template", "chart", *arguments], CHART | files)


def assert_helm_computes(values, version, documents=(), flags=()):
    run = helm(version, documents, flags)
    assert run.status == 0, run.stderr
    computed, integers = json.loads(base64.b64decode(run.stdout.partition("echo: ")[2]))
    assert {key: json.dumps(value, sort_keys=True) for key, value in computed.items()} == {
        key: json.dumps(value, sort_keys=True) for key, value in values.items()
    }
    assert sorted(map(int, integers.split())) == sorted(v for _, v in leaves(values) if isinstance(v, Int64))


def assignments(seed, count):
    chance = random.Random(seed)
    for index in range(count):
        names = (
            f"k{index}" + "".join(chance.choices(NAMES, k=chance.randint(0, 3))) for _ in range(chance.randint(1, 3))
        )
        yield ",".join(f"{name}={''.join(chance.choices(VALUES, k=chance.randint(0, 2)))}" for name in names)


def parsed(text, typing="auto", values=None):
    try:
        return SetParser(text, typing).parse_into(values or {})
    except SetError as error:
        return error


@pytest.mark.parametrize("version", ["3.19", "4.2"])
@pytest.mark.parametrize("flag", TYPING)
def test_set_flags_give_the_values_that_helm_computes(flag, version):
    values, flags = {}, []
    for text in assignments(flag, 800):
        if isinstance(after := parsed(text, TYPING[flag], values), dict):
            values = after
            flags.append((flag, text))
    assert len(flags) > 200
    assert_helm_computes(values, version, flags=flags)


def test_set_errors_are_in_helms_words():
    by_kind = {}
    for text in [*assignments(1, 500), "a[-1]=x", "a[x]=1", "a[0]bc=1", "a[65537]=1", "a[1", "a." * 31 + "a=1", "a.=1"]:
        if isinstance(error := parsed(text), SetError):
            by_kind.setdefault("".join(str(error).split('"')[::2]), (text, error))
    assert len(by_kind) > 12
    for text, error in by_kind.values():
        assert helm("3.19", flags=[("--set", text)]).stderr == f"Error: failed parsing --set data: {error}\n"


@pytest.mark.parametrize("deployer", ["helm3", "helm4"])
def test_a_command_with_files_and_every_flag_gives_the_values_that_helm_computes(deployer):
    command = """helm install x ./x --set 'l[1].x=9,n=1000000' -f a.yaml --set-string s=1 --set s=2
        --set-json 'j={"a":[1,2.5]} ,e=' --set-literal 't=a,b\\\\c' -f b.yaml""".replace("\n", "")
    first = "l: [{x: 1}, {y: 0123}]\nm: {a: 1.10, on: ~}\nbase: &b {k: 1}\nuse: {k: 2, <<: *b}\n---\nlate: 1\n"
    release = read({"run.sh": command, "a.yaml": first, "b.yaml": "m: {b: 1:30}\nend: |\n  x"}, deployer=deployer)
    assert_helm_computes(release.values, release.deployer.helm_version, release.documents, release.flags)


def test_a_tree_reaches_helm_with_every_type_intact():
    tree = {"a.b": [Int64(5), {"c,=[": Int64(-(2**40))}, 7], "on": "yes", "odd": "\x7f\u2028😀\n", "<<": {"k": None}}
    assert_helm_computes(tree, "3.19", [helm_values.as_document(tree)], helm_values.integer_flags(tree))


def test_plain_values_give_helm_what_the_paste_did():
    release = read("helm install x ./x --set-string 'a=true,b=010,c=1:30,d={y,no}' --set 'e.f\\.g=null,h=a: b'")
    assert_helm_computes(release.values, "3.19", [plain_values(release)])
