"""What is done to one engine, in order. All its starts write to one log."""

import contextlib
import json
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from client import Client
from engines import Engine, Limits
from processes import Group, ask, wait_until

USERS = 4


@dataclass
class Scenario:
    """Its fault or load holds from `began` to `ended`. The time until the next scenario is for recovery."""

    name: str
    began: float
    ended: float = 0


class Trial:
    def __init__(self, engine: Engine, folder: Path, port: int, pace: float) -> None:
        self.engine, self.folder, self.port, self.pace = engine, folder, port, pace
        self.log = folder / f"{engine.name}.log"
        self.client = Client(port)
        self.scenarios: list[Scenario] = []
        self.cleanup = contextlib.ExitStack()
        self.server: Group

    def run(self, briefly: bool) -> None:
        steps: list[Callable[[], None]] = [self.change_the_load, self.throttle, self.freeze, self.rest, self.end]
        with self.cleanup:
            with self.scenario("Start"):
                self.start()
            for step in [self.main_faults] if briefly else [*steps, self.limit]:
                step()
        truth = {
            "program": self.engine.program.package,
            "version": self.engine.program.version,
            "scenarios": [asdict(scenario) for scenario in self.scenarios],
            "tokens_by_second": self.client.tokens_by_second,
            "answers": [asdict(answer) for answer in self.client.answers],
        }
        (self.folder / f"{self.engine.name}.truth.json").write_text(json.dumps(truth))

    def main_faults(self) -> None:
        with self.scenario("Steady load of 4 users"):
            self.serve(USERS, 150)
        with self.scenario("Throttled to half"):
            self.server.cores = self.engine.cores / 2
            self.wait(170)
        with self.scenario("Frozen under load", recovery=20):
            self.server.cores = 0
            self.wait(50)
            self.server.cores = self.engine.cores
        self.client.drain()
        self.wait(12)
        with self.scenario("`kill -9`"):
            self.server.kill()
            self.wait(20)

    def change_the_load(self) -> None:
        with self.scenario("Steady load of 4 users"):
            self.serve(USERS, 300)
            self.keep_metrics()
        with self.scenario("Five requests that it must refuse"):
            for _ in range(5):
                # Ollama cuts a prompt that is too long, but refuses a model that it does not have.
                self.client.send("x" * 5000, 1, "absent" if self.engine.name == "ollama" else "tiny")
            self.wait(5)
        with self.scenario("Surge to 16 users", recovery=60):
            self.serve(16, 180)
        with self.scenario("Drain to 1 user, then none", recovery=45):
            self.serve(1, 120)
            self.serve(0, 60)
        with self.scenario("Prompts 8 times as long", recovery=60):
            self.client.prompt_tokens *= 8
            self.wait(180)
            self.client.prompt_tokens //= 8

    def throttle(self) -> None:
        for name, share, recovery in (("half", 0.5, 150), ("three quarters", 0.75, 45)):
            with self.scenario(f"Throttled to {name}", recovery):
                self.server.cores = share * self.engine.cores
                self.wait(210)
                self.server.cores = self.engine.cores

    def freeze(self) -> None:
        for name, users in (("under load", USERS), ("while idle", 0)):
            if not users:
                self.client.drain()
            with self.scenario(f"Frozen {name}", recovery=20):
                self.server.cores = 0
                self.wait(80, least=80)
                self.server.cores = self.engine.cores

    def rest(self) -> None:
        if self.engine.pause:
            with self.scenario("Paused under load", recovery=20):
                self.engine.pause[0].send(self.port)
                self.wait(60, least=60)
                self.engine.pause[1].send(self.port)
        self.client.drain()
        with self.scenario("Asleep", recovery=20):
            if self.engine.sleep:
                self.engine.sleep[0].send(self.port)
            self.wait(50, least=50)
            if self.engine.sleep:
                self.engine.sleep[1].send(self.port)

    def end(self) -> None:
        with self.scenario("`kill -9` under load"):
            self.server.kill()
            self.client.users = 0
            self.wait(40, least=40)
        with self.scenario("Restart", recovery=20):
            self.start()
        self.client.drain()
        self.wait(12, least=12)
        with self.scenario("SIGTERM"):
            self.server.terminate()
            self.wait(25, least=25)
        if self.engine.starts_with:
            size, words = self.log.stat().st_size, self.engine.starts_with.encode()
            self.launch(Limits())
            wait_until(lambda: words in self.log.read_bytes()[size:], "the start", step=0.005)
            with self.scenario("Frozen while it starts"):
                self.server.cores = 0
                self.wait(40)
                self.server.kill()

    def limit(self) -> None:
        for name, limits, seconds in (
            ("Running limit of 2, and 12 users", Limits(running=2), 90),
            ("KV cache of 1,024 tokens, and 12 users", Limits(cache_tokens=1024), 600),
        ):
            with self.scenario(name):
                self.start(limits)
                self.serve(12, seconds)
                self.client.drain()
                self.wait(12, least=12)
            self.server.terminate()
            time.sleep(2)

    @contextlib.contextmanager
    def scenario(self, name: str, recovery: float = 0) -> Iterator[None]:
        print(f"{time.strftime('%X')} {self.engine.name}: {name}", flush=True)
        scenario = Scenario(name, time.time())
        self.scenarios.append(scenario)
        yield
        scenario.ended = time.time()
        if recovery:
            self.serve(USERS, recovery)

    def launch(self, limits: Limits) -> None:
        self.server = self.cleanup.enter_context(self.engine.start(self.log, self.port, limits))

    def start(self, limits: Limits = Limits()) -> None:
        self.launch(limits)
        self.engine.wait(self.server, self.log, self.port)
        self.server.cores = self.engine.cores

    def serve(self, users: int, seconds: float) -> None:
        self.client.users = users
        self.wait(seconds)

    def wait(self, seconds: float, least: float = 5) -> None:
        """A faster pace shortens a wait, but not below the time that tokentail needs to notice a death or a hang."""
        time.sleep(max(least, seconds / self.pace))

    def keep_metrics(self) -> None:
        page = ask(f"http://127.0.0.1:{self.port}/metrics")
        if page:
            (self.folder / f"{self.engine.name}.metrics").write_text(page)
