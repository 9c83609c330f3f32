"""People editing at once, one of them hostile, on a server of this run's own: `python -m benchmarks.load`."""

import asyncio
import json
import os
import random
import re
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle

import click
import httpx

from benchmarks.footprint import megabytes
from playground.tools.scratch import scratch_folder
from tests.safety.samples import ENDLESS, GREEDY, with_expression, with_template
from tests.support.stack import Stack, running_stack
from tests.web.samples import ARCHIVE, REFUSED, check_of

PAUSE_SECONDS = 2, 8  # between an answer and the next edit
MISTAKES = 0.2  # the share of edits that are refused, and need a cause and a fix
HOSTILE_CONNECTIONS, MEMORY_PERIODS = 12, 5


@dataclass
class Run:
    url: str
    end: float
    outcomes: Counter[str] = field(default_factory=Counter)
    hostile: Counter[str] = field(default_factory=Counter)
    verdict_seconds: list[float] = field(default_factory=list)
    fixes_seconds: list[float] = field(default_factory=list)
    memory: list[int] = field(default_factory=list)
    load: list[float] = field(default_factory=list)

    @property
    def goes_on(self) -> bool:
        return time.monotonic() < self.end

    def client(self, number: int) -> httpx.AsyncClient:
        """Each has a loopback address of its own, so the server tells them apart as it would strangers."""
        transport = httpx.AsyncHTTPTransport(local_address=f"127.1.{number // 250}.{number % 250 + 1}")
        return httpx.AsyncClient(base_url=f"{self.url}/api/v1", transport=transport, timeout=400)


async def person(run: Run, number: int) -> None:
    chance = random.Random(number)
    await asyncio.sleep(chance.uniform(0, PAUSE_SECONDS[1]))
    async with run.client(number) as http:
        chart = (await http.post("/charts", content=ARCHIVE)).json()["reference"]
        while run.goes_on:
            mistaken = chance.random() < MISTAKES
            body = check_of(f"text: edit {chance.random()}\n{REFUSED * mistaken}", chart=chart)
            run.outcomes[await edit(run, http, body, mistaken)] += 1
            await asyncio.sleep(chance.uniform(*PAUSE_SECONDS))


async def edit(run: Run, http: httpx.AsyncClient, body: object, mistaken: bool) -> str:
    started, answer = time.monotonic(), {}
    async with http.stream("POST", "/checks?wait=events&editor=page", json=body) as response:
        async for line in response.aiter_lines():
            answer = json.loads(line[6:]) if line.startswith("data: ") else answer
            if line.startswith("data: ") and answer.get("stage") == "verdict":
                run.verdict_seconds.append(time.monotonic() - started)
    if answer.get("stage") != "fixes":
        return f"lost (HTTP {answer.get('status', response.status_code)})"
    run.fixes_seconds.append(time.monotonic() - started)
    fixes = [bool(finding["fixes"]) for finding in answer["findings"]]
    return "right" if answer["status"] == "complete" and answer["diff"] and fixes == [True] * mistaken else "wrong"


def hostile_bodies() -> Iterator[bytes]:
    bodies = [
        with_template(ENDLESS),
        with_template(GREEDY),
        with_template('{{ repeat 40000000 "x" }}'),
        with_expression("length(setproduct(range(1000), range(1000), range(1000)))"),
        check_of("text: " + "[" * 100_000),
        check_of("#" * 3_000_000),
    ]
    return cycle([*(json.dumps(body).encode() for body in bodies), b"{"])


async def attack(run: Run, http: httpx.AsyncClient, bodies: Iterator[bytes]) -> None:
    while run.goes_on:
        response = await http.post("/checks?wait=fixes", content=next(bodies))
        limit = re.search(r"PLAYGROUND_MAX_(\w+)", response.text)
        run.hostile[f"{response.status_code} {limit[1] if limit else ''}".strip()] += 1
        await asyncio.sleep(0.25)


async def watch(run: Run, stack: Stack) -> None:
    """The processes that last. A Helm's memory goes with it, and has its own limit."""
    while run.goes_on:
        passing = {*stack.processes("/bin/helm"), *stack.processes("/bin/tofu")}
        lasting = {stack.process.pid, *stack.processes()} - passing
        run.memory.append(await asyncio.to_thread(sum, map(megabytes, lasting)))
        run.load.append(os.getloadavg()[0])
        await asyncio.sleep(3)


async def everyone(run: Run, stack: Stack, people: int) -> None:
    async with run.client(0) as http, asyncio.TaskGroup() as group:
        group.create_task(watch(run, stack))
        for number in range(1, people):
            group.create_task(person(run, number))
        bodies = hostile_bodies()
        for _ in range(HOSTILE_CONNECTIONS):
            group.create_task(attack(run, http, bodies))


def show(run: Run) -> None:
    click.echo(f"People's checks: {dict(run.outcomes)}\nHostile requests: {dict(run.hostile.most_common())}")
    for name, seconds in (("verdict", run.verdict_seconds), ("fixes", run.fixes_seconds)):
        cuts = statistics.quantiles(seconds, n=100)
        click.echo(f"Seconds to {name}: median {cuts[49]:.2f}, 95% {cuts[94]:.2f}, most {max(seconds):.2f}")
    size = len(run.memory) // MEMORY_PERIODS
    medians = [statistics.median(run.memory[n * size : (n + 1) * size]) for n in range(MEMORY_PERIODS)]
    click.echo(f"MiB in each fifth of the run: {medians}, most {max(run.memory)}")
    click.echo(f"Load average: {statistics.mean(run.load):.1f} on {os.cpu_count()} cores")


@click.command()
@click.option("--people", default=50, show_default=True)
@click.option("--seconds", default=300, show_default=True)
def main(people: int, seconds: int) -> None:
    with scratch_folder() as folder, running_stack(folder, generous=False) as stack:
        stack.check(check_of(REFUSED))  # waits for the API server
        run = Run(stack.url, time.monotonic() + seconds)
        asyncio.run(everyone(run, stack, people))
        show(run)
        click.echo(f"The server's log:\n{stack.log.read_text()}")


if __name__ == "__main__":
    main()
