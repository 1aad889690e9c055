"""Sets an engine up badly, follows the advice of `tokentail report`, and measures again at the client."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from client import Client
from engines import OLLAMA, SGLANG, VLLM, Engine, Limits
from observer import TOKENTAIL
from processes import free_port

Setup = tuple[Engine, Limits]


@dataclass(frozen=True)
class Experiment:
    kind: str
    bad: Setup
    # Takes the value that the advice says to try, or 0 if it names none.
    followed: Callable[[int], Setup]
    load: Callable[[Client], None]


def crowd(client: Client) -> None:
    client.users = 12
    time.sleep(90)
    client.drain()


def now_and_then(client: Client) -> None:
    for _ in range(12):
        client.send("x" * 300, 4)
        time.sleep(3)


def ollama(**settings: str) -> Setup:
    return replace(OLLAMA, settings={**OLLAMA.settings, **settings}), Limits(running=1)


def experiments(engine: Engine) -> list[Experiment]:
    if engine is OLLAMA:
        short_stay, small = ollama(OLLAMA_KEEP_ALIVE="1s"), ollama(OLLAMA_CONTEXT_LENGTH="256")
        return [
            Experiment("model_reloads", short_stay, lambda _: ollama(OLLAMA_KEEP_ALIVE="24h"), now_and_then),
            Experiment("prompts_cut", small, lambda size: ollama(OLLAMA_CONTEXT_LENGTH=str(size)), now_and_then),
        ]
    return [
        Experiment("running_limit", (engine, Limits(running=2)), lambda most: (engine, Limits(running=most)), crowd),
        # The advice names a share of a GPU's memory. On a CPU the cache's size is set in tokens.
        Experiment("cache_too_small", (engine, Limits(cache_tokens=1024)), lambda _: (engine, Limits()), crowd),
    ]


def measure(experiment: Experiment, setup: Setup, log: Path) -> tuple[str, int | None]:
    """What the client got, and the value that the advice says to try. None if there is no such advice."""
    engine, port = setup[0], free_port()
    client = Client(port)
    with engine.start(log, port, setup[1]) as server:
        engine.wait(server, log, port)
        server.cores = 2 * engine.cores
        experiment.load(client)
    report = subprocess.run([TOKENTAIL, "report", log, "--format", "json"], capture_output=True, check=True)
    given = [advice for advice in json.loads(report.stdout)["advice"] if advice["kind"] == experiment.kind]
    waits = [answer.first_token - answer.sent for answer in client.answers if answer.first_token]
    got = f"first token after {statistics.mean(waits):.2f} s, {client.tokens_by_second.total():,} tokens"
    if experiment.kind == "prompts_cut":
        got = f"{log.read_text().count('truncating input prompt')} of {len(client.answers)} prompts cut"
    return got, int(given[0]["evidence"].get("try", 0)) if given else None


def rows(engine: Engine, folder: Path) -> list[str]:
    found = []
    for experiment in experiments(engine):
        name = f"{engine.name}-{experiment.kind}"
        before, value = measure(experiment, experiment.bad, folder / f"{name}-before.log")
        after = "the advice was not given"
        if value is not None:
            after, again = measure(experiment, experiment.followed(value), folder / f"{name}-after.log")
            after += "" if again is None else ", and the advice still stands"
        found.append(f"| `{experiment.kind}` | {engine.name} | {before} | {after} |")
    return found


def run_advice(folder: Path) -> str:
    with ThreadPoolExecutor() as threads:
        tables = list(threads.map(lambda engine: rows(engine, folder), (SGLANG, VLLM, OLLAMA)))
    return "\n".join(["| Advice | Engine | Before | After |", "|---|---|---|---|", *sum(tables, [])])
