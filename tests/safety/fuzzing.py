"""Damages working examples at random. `python -m tests.safety.fuzzing parsers|checks FIRST_SEED COUNT` runs longer."""

import contextlib
import functools
import random
import sys
import traceback
from dataclasses import replace
from typing import get_args

from playground import explore
from playground.charts import helmignore, index, semver, spelling
from playground.charts.chart import Chart
from playground.check import check
from playground.cluster import Clusters, Supervisor
from playground.common.errors import PlaygroundError, Unavailable
from playground.common.text import edit_files
from playground.evaluate import SCRATCH_CHART, Services
from playground.inputs import read_release
from playground.manifests import document
from playground.render.sourcemap.instrument import instrumented_chart
from playground.request import DeployerName, File
from playground.rules.guides import guides
from playground.tools.scratch import scratch_folder
from playground.web.pages.examples import EXAMPLES

PIECES = (
    *"\n\r\t\0\ufeff\u2028\x85é𝄞²\\\"'`$#&*!|>%@,.:=-?[]{}()~ ",
    *("\r\n", "\n  ", "\n- ", ": ", "---\n", "...\n", "<<: *a\n", "&a ", "*a", "!!binary ", "!!int ", "? ", "|+\n"),
    *("{{", "}}", "{{-", "{{ end }}", "{{/*", "${", "%{", "<<EOT\n", "$(", "```\n", "--set ", "[0]", "[99999999]"),
    *("null", "true", "[]", "{}", '""', "0", "-1", "1e999", ".nan", "0x1F", "1:30", "2001-01-01", "9" * 5000),
)
APPLICATION = """\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: app}
spec:
  destination: {namespace: web}
  source:
    repoURL: https://charts.example
    chart: app
    helm:
      parameters:
        - {name: replicaCount, value: "2", forceString: true}
      values: |
        image: {tag: 1.10}
"""
COMMAND = "helm upgrade -i app example/app -n web --set 'a[0].b=x,c={1,2}' --set-json d='{}' -f - <<EOF\ne: 1\nEOF\n"
BUG_REPORT = f"It fails\n\n### Version\n\nexample/app 1.2.3\n\n```sh\n{COMMAND}```\n\n```\nError: no\n```\n"
INDEX = "apiVersion: v1\nentries:\n  app:\n  - version: 1.2.3\n    digest: ab\n    urls: [app-1.2.3.tgz]\n"
REFERENCES = ("oci://r.example:5000/a/b:1.2", "git+https://g.example/a//b?ref=c", "https://c.example/s app", "a/b@1.2")


class NoNetwork:
    """Whatever reference a damaged paste holds, nothing is fetched."""

    def resolve(self, reference):
        return SCRATCH_CHART

    def file_at(self, *_):
        raise Unavailable("Nothing is fetched.")

    files_in = file_at


@functools.cache
def examples():
    requests = [*(guide.example for guide in guides()), *(example.request for example in EXAMPLES)]
    others = [replace(requests[0], inputs=(File("paste", text),)) for text in (APPLICATION, COMMAND, BUG_REPORT)]
    return [replace(request, kube_version="1.34") for request in requests + others * 3]


def damaged(text, chance):
    for _ in range(chance.choice((1, 1, 2, 4))):
        start = chance.randint(0, len(text))
        end = chance.choice((start, start + 1, start + chance.randint(0, 20), text.find("\n", start) % (len(text) + 1)))
        borrowed = chance.choice(chance.choice(examples()).inputs[0].text.splitlines(keepends=True) or [""])
        text = text[:start] + chance.choice((*chance.sample(PIECES, 4), "", text[start:end] * 2, borrowed)) + text[end:]
    return text


def damaged_request(chance):
    request = chance.choice(examples())
    part = chance.choice(("inputs", "inputs", "chart_files"))
    files = list(getattr(request, part))
    which = chance.randrange(len(files))
    files[which] = replace(files[which], text=damaged(files[which].text, chance))
    deployer = chance.choice((request.deployer, chance.choice(get_args(DeployerName))))
    return replace(request, deployer=deployer, **{part: tuple(files)})


def fuzz_parsers(seed, services=None):
    chance = random.Random(seed)
    request = damaged_request(chance)
    chart = Chart({}).with_files(*request.chart_files)
    for parse in (
        lambda: read_release(request),
        lambda: instrumented_chart(chart),
        lambda: [each.text for each in document.split("app/templates/a.yaml", request.inputs[0].text)],
        lambda: spelling.locate(damaged(chance.choice(REFERENCES), chance)),
        lambda: semver.choose(["1.2.3", damaged("2.0.0-rc.1+b", chance)], damaged(">=1.2 <2 || ~3.x", chance)),
        lambda: helmignore.parse(damaged("*.tmp\n!/a/[b-d]?/\n", chance).encode()),
        lambda: index.condense([damaged(INDEX, chance).encode()], "the index"),
    ):
        with contextlib.suppress(PlaygroundError):
            parse()


def fuzz_checks(seed, services):
    request = damaged_request(random.Random(seed))
    report = check(request, services)
    assert report.status == "complete" or report.findings, "What was not checked goes unsaid."
    for fix in (fix for finding in report.findings for fix in finding.fixes if fix.target == "input"):
        assert edit_files(request.inputs, fix.edits) != request.inputs, "A fix changes nothing."
    for question in (explore.rendered, explore.merged_values, explore.chart_contents, explore.plain_values):
        with contextlib.suppress(PlaygroundError):
            question(request, services)


def crashes(fuzz, seeds, services=None):
    """The first seed that fails at each place."""
    places = set()
    for seed in seeds:
        try:
            fuzz(seed, services)
        except Exception as error:
            if (place := traceback.extract_tb(error.__traceback__)[-1][:2]) not in places:
                places.add(place)
                yield f"seed {seed}: {traceback.format_exc(limit=-4)[-2000:]}"


if __name__ == "__main__":
    target, first, count = sys.argv[1], *map(int, sys.argv[2:])
    with scratch_folder() as folder, Supervisor(folder):
        fuzz = {"parsers": fuzz_parsers, "checks": fuzz_checks}[target]
        for crash in crashes(fuzz, range(first, first + count), Services(NoNetwork(), Clusters(folder))):
            print(crash, flush=True)
