"""python -m benchmarks.mutation FOLDER_OF_CHARTS"""

import random
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import click

from benchmarks.mutation.bench import Bench, deploys_alike, is_accepted
from benchmarks.mutation.mutations import MUTATIONS, Draw, Mutant
from benchmarks.mutation.wishes import Wish, granted, proposals
from playground.cli.standalone import in_process
from playground.common.values import merged, without
from playground.evaluate import Evaluation

MOST_FINDINGS, MOST_LOCATIONS, NEIGHBOURS = 4, 8, 3
MARKS = ("found", "blamed", "fixed")


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seed", default=1)
@click.option("--rounds", default=1, help="Mutants of each kind for each chart, at most.")
@click.option("--only", default="", help="Only the charts or kinds whose name holds this.")
def main(folder: Path, seed: int, rounds: int, only: str) -> None:
    """Breaks correct values for each chart in FOLDER, and reports the share found, blamed and fixed."""
    totals: dict[str, Counter[str]] = {kind: Counter() for kind in [*MUTATIONS, "all"]}
    with in_process() as local:
        for chart in sorted(path.parent for path in folder.glob("*/Chart.yaml")):
            bench = Bench(local.services, chart)
            kinds = [kind for kind in MUTATIONS if only in kind or only in chart.name]
            for kind, correct, mutant in _mutants(bench, kinds, f"{seed} {chart.name}", rounds):
                marks = _score(bench, correct, mutant)
                for name in (kind, "all"):
                    totals[name].update(["mutants", *(mark for mark, held in marks.items() if held)])
                if missed := [mark for mark, held in marks.items() if not held]:
                    bench.explain(f"{chart.name}, {kind}: not {', '.join(missed)}", correct.request, mutant.request)
    click.echo(
        "| kind | mutants | found | blamed | fixed | wrong fixes | correct values with an alarm |\n"
        + "| --- " * 7
        + "|"
    )
    for kind, count in totals.items():
        if total := count["mutants"]:
            shares = " | ".join(f"{count[mark] / total:.0%}" for mark in MARKS)
            click.echo(f"| {kind} | {total} | {shares} | {total - count['harmless']} | {total - count['quiet']} |")


def _mutants(bench: Bench, kinds: list[str], seed: str, rounds: int) -> Iterator[tuple[str, Evaluation, Mutant]]:
    """Only those that the real tools refuse, or deploy otherwise than the correct values."""
    wishes = proposals(bench) if kinds else []
    plain = [wish for wish in wishes if not wish.beside and not wish.switch]
    pool = [wish for _ in range(2) for wish in granted(bench, plain, random.Random(f"{seed} {_}"))]
    for kind, number in ((kind, number) for kind in kinds for number in range(rounds)):
        rng, mutation = random.Random(f"{seed} {kind} {number}"), MUTATIONS[kind]
        for wish in granted(bench, [wish for wish in wishes if mutation.fits(wish)], rng):
            values = _among_others(bench, wish, pool, wishes, rng)
            correct = bench.evaluate(bench.request(values))
            mutant = mutation.apply(Draw(bench, wish, values, rng))
            if mutant and not deploys_alike(correct, bench.evaluate(mutant.request)):
                yield kind, correct, mutant
                break


def _among_others(
    bench: Bench, wish: Wish, pool: list[Wish], wishes: list[Wish], rng: random.Random
) -> dict[str, object]:
    """The wish with a few others, one of them close by, provided that each still changes what is deployed."""
    close = [each for each in wishes if each.path[:-2] == wish.path[:-1] and not each.beside and not each.switch]
    others = [*rng.sample(pool, min(len(pool), NEIGHBOURS)), *islice(granted(bench, close, rng), 1)]
    others = [other for other in others if other.path != wish.path]
    values = wish.values
    for other in others:
        values = merged(other.values, values)
    together = bench.evaluate(bench.request(values))
    alone = (bench.evaluate(bench.request(without(values, [each.path]))) for each in [wish, *others])
    return values if is_accepted(together) and not any(deploys_alike(together, each) for each in alone) else wish.values


def _score(bench: Bench, correct: Evaluation, mutant: Mutant) -> dict[str, bool]:
    findings = bench.faults(mutant.request)
    places = [place for finding in findings[:MOST_FINDINGS] for place in finding.locations[:MOST_LOCATIONS]]
    fixed = bench.fixed(mutant.request)
    is_mended = deploys_alike(correct, bench.evaluate(fixed))
    return {
        "quiet": not bench.faults(correct.request),
        "found": bool(findings),
        "blamed": any(place.file == mutant.file and place.line in mutant.lines for place in places),
        "fixed": is_mended,
        "harmless": is_mended or fixed == mutant.request,
    }


if __name__ == "__main__":
    main()
