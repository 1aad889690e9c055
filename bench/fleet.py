"""Hundreds of agents against three brokers."""

import os
import random
import re
import statistics
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from harness import (
    HERE,
    TOKENTAIL,
    Bench,
    Process,
    check,
    check_count,
    free_port,
    heading,
    listen,
    row,
    scrape,
    total,
    wait_for,
)
from loads import access, decode, prefill

TESTS = HERE.parent / "cli/src/test/java/tokentail/cli"
MEASURED_SECONDS, SCRAPES, CRASHES = 20, 4, 5


@dataclass(frozen=True)
class Shape:
    """At each turn a server writes a decode line, and half of the time another line."""

    hosts: int
    servers_on_a_host: int
    turn_seconds: float
    settle_seconds: float


# At 200 ms, as many commits as the brokers can take. It runs first, and for long, so that they compile their code.
FLAT_OUT = Shape(200, 2, 0.5, 75)
# Hosts as busy as real ones, with 3 lines a second from each server.
BUSY_HOSTS = Shape(16, 8, 0.5, 8)
# Two cores cannot run 10,000 servers at that rate, so these write 0.3 lines a second.
LARGE = Shape(200, 50, 5, 75)
# Enough hosts that what idle brokers spend matters little.
MANY_BUSY_HOSTS = Shape(125, 8, 0.5, 30)
TRIALS = [(FLAT_OUT, 200), (BUSY_HOSTS, 200), (BUSY_HOSTS, 5000), (MANY_BUSY_HOSTS, 5000), (LARGE, 5000)]
CRASH = "Scheduler hit an exception: Traceback (most recent call last):\ntorch.OutOfMemoryError: CUDA out of memory.\n"


class Driver(Process):
    """FleetDriver.java, which answers a line with a line."""

    def __init__(self, classpath: str, options: str, *args: object) -> None:
        home = os.environ.get("JAVA_HOME")
        java = [f"{home}/bin/java" if home else "java", *options.split(), "-cp", classpath]
        # Real agents have machines of their own. Here their hundreds of threads must not starve the brokers.
        priority = ["nice", "-n", "19"] if args[0] == "agents" else []
        command = [*priority, *java, "tokentail.cli.bench.FleetDriver", *map(str, args)]
        self.started = time.monotonic()
        self.child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.first_line = self.read()

    def __enter__(self) -> "Driver":
        return self

    def read(self) -> str:
        assert self.child.stdout
        line = self.child.stdout.readline().decode().strip()
        check(line != "", "the fleet's driver has ended")
        return line

    def ask(self) -> list[float]:
        assert self.child.stdin
        self.child.stdin.write(b"\n")
        return [float(word) for word in self.read().split()]

    def working_seconds(self) -> float:
        """CPU time less the compiler's, which a broker that has run for hours no longer spends."""
        stats = (stat.read_text() for stat in Path(f"/proc/{self.child.pid}/task").glob("*/stat"))
        ticks = [tick for stat in stats if "Compiler" in stat for tick in stat.rpartition(")")[2].split()[11:13]]
        return self.so_far().cpu_seconds - sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


class Logs(threading.Thread):
    """The servers' logs. A decode line's token count is the time of writing, in milliseconds."""

    def __init__(self, folder: Path, shape: Shape) -> None:
        super().__init__(daemon=True)
        self.shape, self.began, self.done = shape, time.monotonic(), threading.Event()
        self.lines, self.answers = 0, 0
        self.retired: list[Path] = []
        self.files = [
            folder / f"gpu-node-{host:04}" / f"sglang-{server}.log"
            for server in range(shape.servers_on_a_host)
            for host in range(shape.hosts)
        ]
        random.Random(1).shuffle(self.files)
        for file in self.files:
            file.parent.mkdir(exist_ok=True)
            file.touch()

    def __enter__(self) -> None:
        self.start()

    def __exit__(self, *error: object) -> None:
        self.done.set()
        self.join()

    def run(self) -> None:
        rng, start, turns = random.Random(1), time.monotonic(), 0
        while not self.done.wait(0.01):
            while turns < (time.monotonic() - start) / self.shape.turn_seconds * len(self.files):
                millis, stamp = int((time.monotonic() - self.began) * 1000), time.strftime("[%F %T", time.gmtime())
                text = f"{stamp}{decode(millis, rng)[len(stamp):]}\n"
                if (other := rng.random()) < 0.25:
                    text += f"{stamp}{prefill(millis, rng)[len(stamp):]}\n"
                elif other < 0.5:
                    text += f"{stamp}] {access(millis, rng)}\n"
                if (log := self.files[turns % len(self.files)]) not in self.retired:
                    with log.open("ab", buffering=0) as file:
                        file.write(text.encode())
                    self.lines += text.count("\n")
                    self.answers += text.count("POST")
                turns += 1

    def retire(self, count: int) -> list[Path]:
        """Stops writing to some logs, and returns them."""
        self.retired = self.files[:count]
        return self.retired

    def crash(self, file: Path, port: int) -> float:
        """The seconds from a crash's lines until the exporter shows it."""
        with file.open("a") as log:
            log.write(f"{time.strftime('[%F %T TP0]', time.gmtime())} {CRASH}")
        written, server = time.monotonic(), f"/server.json?host={file.parent.name}&server={file.stem}"
        wait_for(lambda: '"crashed"' in scrape(port, server), pause=0.02)
        return time.monotonic() - written

    def waiting(self, port: int) -> list[float]:
        """For each server, the age in seconds of the newest line that a scrape shows."""
        now = time.monotonic() - self.began
        shown = re.findall(r"\nllm_used_tokens{.*} (\S+)", scrape(port))
        check_count("export", len(shown), len(self.files))
        return [now - float(millis) / 1000 for millis in shown]


def compile_driver(bench: Bench) -> str:
    """Returns a class path of the driver and of what the launcher runs."""
    environment = Path(f"/proc/{bench.keeper.child.pid}/environ").read_text()
    product, classes = re.findall(r"(?:^|\0)CLASSPATH=([^\0]*)", environment)[0], bench.new_folder()
    sources = [TESTS / "bench/FleetDriver.java", TESTS / "broker/Nodes.java"]
    subprocess.run(["javac", "-proc:none", "-cp", product, "-d", classes, *sources], check=True)
    return f"{classes}:{product}"


def arrived(brokers: str, topic: str, written: int) -> int:
    """The events that lines gave, as kcat finds them in the topic once the agents have caught up."""
    places: list[tuple[bytes, bytes]] = []

    def all_there() -> bool:
        events = subprocess.check_output(["kcat", "-Cqe", "-b", brokers, "-t", topic])
        places[:] = re.findall(rb'"type":"(?:\w+_batch|http_request)".*"file":"(.+?)","offset":(\d+)', events)
        return len(places) >= written

    wait_for(all_there, pause=2)
    check(len(set(places)) == len(places), "the fleet repeated lines")
    return len(places)


def measure(bench: Bench, classpath: str, brokers: Driver, data: Path, shape: Shape, millis: int) -> list[str]:
    folder, port = bench.new_folder(), free_port()
    topic, logs = folder.name, Logs(folder, shape)
    kafka = ["--bootstrap-servers", brokers.first_line, "--topic", topic]

    def stored(name: str) -> int:
        return sum(file.stat().st_size for file in data.glob(f"node0/{name}-*/*.log"))

    def counts() -> list[float]:
        cpu = [brokers.working_seconds(), agents.so_far().cpu_seconds, export.so_far().cpu_seconds]
        return [time.monotonic(), *agents.ask(), stored(topic), stored(f"{topic}.positions"), *cpu]

    options = "-Xms2g -Xmx3g -XX:+UseSerialGC -XX:TieredStopAtLevel=1"
    with Process(TOKENTAIL, "export", *kafka, *listen(port)) as export, Driver(
        classpath, options, "agents", folder, brokers.first_line, topic, millis
    ) as agents:
        wait_for(lambda: scrape(port, "/readyz") != "")
        with logs:
            time.sleep(shape.settle_seconds)
            wait_for(lambda: scrape(port).count("\nllm_used_tokens{") == len(logs.files), pause=2)
            before, ages = counts(), []
            for n in range(1, SCRAPES + 1):
                ages += logs.waiting(port)
                time.sleep(max(0, before[0] + n * MEASURED_SECONDS / SCRAPES - time.monotonic()))
            seconds, commits, events, sent, in_events, in_positions, *cpu = (b - a for a, b in zip(before, counts()))
            crashes = [logs.crash(file, port) for file in logs.retire(CRASHES)]
        check_count("the fleet", arrived(brokers.first_line, topic, logs.lines), logs.lines)
        wait_for(lambda: total(scrape(port), "llm_http_requests_total") >= logs.answers, pause=1)
        check_count("export", total(scrape(port), "llm_http_requests_total"), logs.answers)
    # By Little's law, the mean delay is the number of lines on their way over the rate of writing.
    turn = shape.turn_seconds
    mean_delay = statistics.mean(max(0, age // turn) for age in ages) * turn
    return [
        f"{shape.hosts} x {shape.servers_on_a_host}",
        f"{millis} ms",
        *(f"{count / seconds:,.0f}" for count in (events, commits)),
        " / ".join(f"{used / seconds:.2f}" for used in cpu),
        f"{cpu[0] / commits * 1000:.1f}",
        *(f"{size / events:.0f}" for size in (sent, in_events, in_positions)),
        f"{mean_delay:.1f} / {max(ages) - turn:.1f}",
        f"{statistics.median(crashes):.2f} / {max(crashes):.2f}",
        f"{logs.lines:,}",
    ]


def fleet(bench: Bench) -> None:
    classpath, data = compile_driver(bench), bench.new_folder()
    options = "-Xms2g -Xmx2g -XX:+UseSerialGC -XX:-UseDynamicNumberOfCompilerThreads"
    with Driver(classpath, options, "brokers", data) as brokers:
        rates = ("Hosts x servers", "Interval", "Events/s", "Commits/s")
        cpu = ("Cores: brokers / agents / exporter", "Brokers' ms a commit")
        sizes = ("Bytes an event: sent", "in events", "in positions")
        delays = ("Delay, s: mean / longest", "A crash shows, s: median / longest")
        heading(*rates, *cpu, *sizes, *delays, "Lines, each arrived once")
        for shape, millis in TRIALS:
            row(*measure(bench, classpath, brokers, data, shape, millis))
