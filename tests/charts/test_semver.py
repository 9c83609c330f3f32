import json
import random
import re

import pytest

from playground.charts import semver
from playground.charts.archive import pack
from playground.common.errors import BadRequest
from playground.tools import programs, sandbox
from tests.support.repositories import chart_files

OPERATORS = ["", "=", "!=", ">", "<", ">=", "=>", "<=", "=<", "~", "~>", "^"]
SUFFIXES = [""] * 8 + ["-0", "-rc.1", "-rc.10", "-rc.2.a", "-beta", "+build"]
COMPARE = 'r: "{{ range .Values.pairs }}{{ semverCompare (first .) (last .) | ternary 1 0 }}{{ end }}"'


def helm_compare(pairs, helm="4"):
    chart = chart_files(files={"values.yaml": json.dumps({"pairs": pairs}), "templates/configmap.yaml": COMPARE})
    return sandbox.run(programs.helm(helm), ["template", "chart.tgz"], {"chart.tgz": pack(chart)})


def some_version(rng, parts="0012"):
    numbers = ".".join(rng.choices(parts, k=rng.choice([1, 2, 3, 3, 3])))
    return rng.choice(["", "", "v"]) + numbers + rng.choice(SUFFIXES)


def some_constraint(rng):
    def term():
        return rng.choice(OPERATORS) + rng.choice(["", " "]) + some_version(rng, "000112x*")

    if rng.random() < 0.1:
        return f"{some_version(rng)} - {some_version(rng)}" + rng.choice(["", f" || {term()}"])
    return term() + "".join(rng.choice([" ", ",", ", ", " || "]) + term() for _ in range(rng.choice([0, 0, 1, 2])))


@pytest.mark.parametrize("helm", ["3", "4"])
def test_constraints_accept_what_helm_accepts(helm):
    rng = random.Random(helm)
    pairs = [(some_constraint(rng), some_version(rng)) for _ in range(10_000)]
    done = helm_compare(pairs, helm)
    assert not done.stderr
    verdicts = zip(pairs, re.search(r'r: "(\d+)"', done.stdout)[1], strict=True)
    assert [pair for pair, verdict in verdicts if semver.Constraint(pair[0]).accepts(pair[1]) != int(verdict)] == []


@pytest.mark.parametrize("text", ["latest", "1.2.3.4", ">=1,", "1 ||", "==1.0.0", ">=1<2"])
def test_what_helm_calls_improper_is_refused(text):
    assert "improper constraint" in helm_compare([(text, "1.0.0")]).stderr
    with pytest.raises(BadRequest, match="improper constraint"):
        semver.Constraint(text)


def test_versions_sort_by_meaning_and_other_words_drop_out():
    expected = ["1.10.0", "v1.9", "1.9.0-rc.10", "1.9.0-rc.2", "1.9.0-1"]
    assert semver.newest_first(["main", *sorted(expected)]) == expected
