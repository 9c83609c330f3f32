"""python -m benchmarks.mutation.slips FOLDER_OF_CHARTS

Slips in the keys of values files that the charts' own maintainers wrote: at any depth, inside lists, and inside blocks
that a chart passes on whole.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import click
import yaml

from benchmarks.mutation.bench import VALUES, Bench, deploys_alike, dumped, is_accepted
from benchmarks.mutation.mutations import recased, slipped
from playground.check import check
from playground.cli.standalone import in_process
from playground.common import yamltree
from playground.common.values import MISSING, KeyPath, dotted, value_at, with_value
from playground.request import CheckRequest, File

OUTCOMES = ("mended", "wrong fix", "two readings", "no fix", "not checked", "not noticed")
MOST_TRIES = 8
NOTHING = "nothing-after-the-colon"

Slip = Callable[[str, KeyPath, random.Random], str | None]


def _renamed(spell: Callable[[str, random.Random], str]) -> Slip:
    def slip(text: str, path: KeyPath, rng: random.Random) -> str | None:
        root = yamltree.parse(text)
        key, name = root.nearest(path)[1], spell(str(path[-1]), rng)
        is_free = value_at(root.value, (*path[:-1], name)) is MISSING
        return text[: key.start] + name + text[key.end :] if is_free and not key.style else None

    return slip


def _moved(text: str, path: KeyPath, parent: KeyPath, after: str | int) -> str | None:
    """As a change of indentation would move it: the key lands just after `after`, and may leave its parent empty."""
    values = yamltree.parse(text).value
    rest = with_value(values, path, MISSING)
    siblings = value_at(rest, parent)
    if not isinstance(siblings, dict) or path[-1] in siblings:
        return None
    entries = list(siblings.items())
    entries.insert(list(siblings).index(after) + 1, (path[-1], value_at(values, path)))
    moved = with_value(rest, parent, dict(entries))
    if value_at(moved, path[:-1]) == {}:
        moved = with_value(moved, path[:-1], NOTHING)
    return dumped(moved).replace(f" {NOTHING}", "")


def _too_high(text: str, path: KeyPath, rng: random.Random) -> str | None:
    return _moved(text, path, path[:-2], path[-2]) if len(path) > 1 and isinstance(path[-2], str) else None


def _too_deep(text: str, path: KeyPath, rng: random.Random) -> str | None:
    siblings = value_at(yamltree.parse(text).value, path[:-1])
    names = list(siblings)[: list(siblings).index(path[-1])]
    above = siblings[names[-1]] if names else None
    return _moved(text, path, (*path[:-1], names[-1]), list(above)[-1]) if isinstance(above, dict) and above else None


SLIPS: dict[str, Slip] = {
    "misspelt key": _renamed(slipped),
    "wrong case": _renamed(recased),
    "one level too high": _too_high,
    "one level too deep": _too_deep,
}


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seed", default=1)
@click.option("--rounds", default=3, help="Slips of each kind for each chart, at most.")
@click.option("--only", default="", help="Only the charts whose name holds this.")
def main(folder: Path, seed: int, rounds: int, only: str) -> None:
    """Makes slips in the ci/ and example values of each chart in FOLDER, and reports what --fix makes of them."""
    totals: dict[str, Counter[str]] = {kind: Counter() for kind in [*SLIPS, "all"]}
    with in_process() as local:
        for chart in sorted(path.parent for path in folder.glob(f"*{only}*/Chart.yaml" if only else "*/Chart.yaml")):
            bench = Bench(local.services, chart)
            for kind, path, correct, mutant in _mutants(bench, f"{seed} {chart.name}", rounds):
                outcome = _outcome(bench, correct, mutant)
                for name in (kind, "all"):
                    totals[name][outcome] += 1
                if outcome != "mended":
                    bench.explain(f"{chart.name}, {kind}, {dotted(path)}: {outcome}", correct, mutant)
    click.echo(f"| kind | slips | {' | '.join(OUTCOMES)} |\n" + "| --- " * (len(OUTCOMES) + 2) + "|")
    for kind, count in totals.items():
        click.echo(f"| {kind} | {count.total()} | {' | '.join(str(count[outcome]) for outcome in OUTCOMES)} |")


def _mutants(bench: Bench, seed: str, rounds: int) -> Iterator[tuple[str, KeyPath, CheckRequest, CheckRequest]]:
    """Only those that the real tools refuse, or deploy otherwise than the file as it was written."""
    keys = [
        (request, path)
        for request in _correct_files(bench, random.Random(seed))
        for path, key, _ in yamltree.parse(request.inputs[0].text).walk()
        if isinstance(path[-1], str) and len(key.text) > 2 and not key.is_merge_key
    ]
    for kind, slip in SLIPS.items() if keys else ():
        rng, made = random.Random(f"{seed} {kind}"), 0
        for correct, path in rng.sample(keys, min(len(keys), MOST_TRIES * rounds)):
            text = slip(correct.inputs[0].text, path, rng) if made < rounds else None
            mutant = replace(correct, inputs=(File(VALUES, text or ""),))
            if text and not deploys_alike(bench.evaluate(correct), bench.evaluate(mutant)):
                made += 1
                yield kind, path, correct, mutant


def _correct_files(bench: Bench, rng: random.Random) -> Iterator[CheckRequest]:
    """A few that deploy and get no finding, so that every fix is about the slip."""
    files = sorted(file for pattern in ("ci/*.y*ml", "example*/**/*.y*ml") for file in bench.chart.glob(pattern))
    for file in rng.sample(files, min(len(files), MOST_TRIES)):
        text = file.read_text()
        try:
            is_values = isinstance(values := yaml.safe_load(text), dict) and "apiVersion" not in values
        except yaml.YAMLError:
            continue
        request = bench.with_text(bench.request({}), VALUES, text)
        if is_values and is_accepted(bench.evaluate(request)) and not bench.faults(request):
            yield request


def _outcome(bench: Bench, correct: CheckRequest, mutant: CheckRequest) -> str:
    if not (findings := bench.faults(mutant)):
        return "not noticed" if check(mutant, bench.services).verdict == "clean" else "not checked"
    if (fixed := bench.fixed(mutant)) == mutant:
        return "two readings" if any(finding.ambiguous for finding in findings) else "no fix"
    return "mended" if deploys_alike(bench.evaluate(correct), bench.evaluate(fixed)) else "wrong fix"


if __name__ == "__main__":
    main()
