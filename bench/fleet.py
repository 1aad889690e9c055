"""Hundreds of agents against three brokers, and the page of a large fleet."""

import os
import random
import re
import statistics
import subprocess
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http.client import HTTPException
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
    wait_for,
)
from loads import access, decode, prefill

TESTS = HERE.parent / "cli/src/test/java/tokentail/cli"
SETTLE_SECONDS, MEASURED_SECONDS, SCRAPES = 7, 15, 4
INTERVALS_MILLIS = (200, 1000, 5000)


@dataclass(frozen=True)
class Shape:
    """At each turn a server writes a decode line, and half of the time another line."""

    hosts: int
    servers_on_a_host: int
    turn_seconds: float


# Each host writes about 24 lines a second. Two cores cannot run 10,000 servers at 3 lines a second.
LARGE, REAL_HOSTS = Shape(200, 50, 3), Shape(40, 8, 0.5)


class Driver(Process):
    """FleetDriver.java, which answers a line with a line."""

    def __init__(self, classpath: str, options: str, *args: object) -> None:
        home = os.environ.get("JAVA_HOME")
        java = [f"{home}/bin/java" if home else "java", *options.split(), "-cp", classpath]
        command = [*java, "tokentail.cli.bench.FleetDriver", *map(str, args)]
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
        self.files = [
            folder / f"gpu-node-{host:04}" / f"sglang-{server}.log"
            for server in range(shape.servers_on_a_host)
            for host in range(shape.hosts)
        ]
        random.Random(1).shuffle(self.files)
        for file in self.files:
            file.parent.mkdir(exist_ok=True)
            file.touch()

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
                with self.files[turns % len(self.files)].open("ab", buffering=0) as file:
                    file.write(text.encode())
                turns += 1

    def waiting(self, port: int) -> list[float]:
        """For each server, the age in seconds of the newest line that a scrape shows."""
        now = time.monotonic() - self.began
        shown = re.findall(r"\nllm_used_tokens{.*} (\S+)", scrape(port))
        check_count("export", len(shown), len(self.files))
        return [now - float(millis) / 1000 for millis in shown]


def compile_driver(bench: Bench) -> str:
    """Returns a class path of the driver and of what the launcher runs."""
    words = Path(f"/proc/{bench.keeper.child.pid}/cmdline").read_text().split("\0")
    product, classes = words[words.index("-cp") + 1], bench.new_folder()
    sources = [TESTS / "bench/FleetDriver.java", TESTS / "broker/Nodes.java"]
    subprocess.run(["javac", "-proc:none", "-cp", product, "-d", classes, *sources], check=True)
    return f"{classes}:{product}"


def measure(bench: Bench, classpath: str, brokers: Driver, data: Path, shape: Shape, millis: int) -> list[str]:
    folder, port = bench.new_folder(), free_port()
    topic, logs = folder.name, Logs(folder, shape)
    kafka = ["--bootstrap-servers", brokers.first_line, "--topic", topic]

    def stored(name: str) -> int:
        return sum(file.stat().st_size for file in data.glob(f"node0/{name}-*/*.log"))

    def counts() -> list[float]:
        cpu = [brokers.working_seconds(), agents.so_far().cpu_seconds, export.so_far().cpu_seconds]
        return [time.monotonic(), *agents.ask(), stored(topic), stored(f"{topic}.positions"), *cpu]

    options = "-Xms1g -Xmx3g -XX:+UseSerialGC -XX:TieredStopAtLevel=1"
    with Process(TOKENTAIL, "export", *kafka, *listen(port)) as export, Driver(
        classpath, options, "agents", folder, brokers.first_line, topic, millis
    ) as agents:
        wait_for(lambda: scrape(port, "/readyz") != "")
        logs.start()
        time.sleep(SETTLE_SECONDS)
        wait_for(lambda: scrape(port).count("\nllm_used_tokens{") == len(logs.files), pause=2)
        before, ages = counts(), []
        for n in range(1, SCRAPES + 1):
            ages += logs.waiting(port)
            time.sleep(max(0, before[0] + n * MEASURED_SECONDS / SCRAPES - time.monotonic()))
        seconds, commits, events, sent, in_events, in_positions, *cpu = (b - a for a, b in zip(before, counts()))
        logs.done.set()
        logs.join()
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
    ]


def fleet(bench: Bench) -> None:
    classpath, data = compile_driver(bench), bench.new_folder()
    options = "-Xms2g -Xmx2g -XX:+UseSerialGC -XX:-UseDynamicNumberOfCompilerThreads"
    with Driver(classpath, options, "brokers", data) as brokers:
        measure(bench, classpath, brokers, data, REAL_HOSTS, INTERVALS_MILLIS[0])  # Warms the brokers up.
        rates = ("Hosts x servers", "Interval", "Events/s", "Commits/s")
        cpu = ("Cores: brokers / agents / exporter", "Brokers' ms a commit")
        heading(*rates, *cpu, "Bytes an event: sent", "in events", "in positions", "Delay, s: mean / longest")
        for shape in (REAL_HOSTS, LARGE):
            for millis in INTERVALS_MILLIS if shape is REAL_HOSTS else reversed(INTERVALS_MILLIS):
                row(*measure(bench, classpath, brokers, data, shape, millis))


def download(port: int, encoding: str) -> tuple[float, int]:
    """The seconds that a scrape took, and its bytes, which are 0 if it was cut short."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    request = urllib.request.Request(f"http://127.0.0.1:{port}/metrics", headers={"Accept-Encoding": encoding})
    start, size = time.monotonic(), 0
    try:
        with direct.open(request, timeout=120) as response:
            while block := response.read(1 << 20):
                size += len(block)
    except (OSError, HTTPException):
        size = 0
    return time.monotonic() - start, size


def page(bench: Bench) -> None:
    """Scrapes of 20,000 servers that log requests, in the exporter's default heap."""
    topic, port, events = bench.new_topic(), free_port(), bench.new_folder() / "events"
    now, rng = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), random.Random(1)
    with events.open("w") as file:
        for server in range(20_000):
            head = f'{{"v":1,"time":"{now}","observed_at":"{now}","host":"gpu-node-{server // 8:04}"'
            head += f',"server":"sglang-{server % 8}","file":"/var/log/sglang-{server % 8}.log","offset":0'
            head += ',"origin":"log","engine":"sglang","model":"meta-llama/Llama-3.1-8B-Instruct","type":'
            file.write(f'{head}"decode_batch","running_requests":1,"generation_tps":9}}\n')
            for _ in range(5):
                times = f'"ttft_seconds":{rng.random():.3f},"duration_seconds":{rng.uniform(1, 30):.3f}'
                tokens = f'"prompt_tokens":{rng.randrange(9, 9000)},"completion_tokens":{rng.randrange(9, 900)}'
                file.write(f'{head}"request","failed":false,{times},"queue_seconds":0.1,{tokens}}}\n')
    Process("kcat", "-P", "-z", "lz4", "-b", bench.broker, "-t", topic, "-l", events).finish()
    heading("Scrapes at once", "Encoding", "Whole", "MB each", "Slowest, s", "Peak RSS, MiB")
    with Process(TOKENTAIL, "export", *bench.kafka(topic), *listen(port)) as export:
        wait_for(lambda: scrape(port, "/readyz") != "", pause=0.5)
        for clients, encoding in ((1, "gzip"), (4, "gzip"), (8, "identity")):
            with ThreadPoolExecutor(clients) as pool:
                seconds, sizes = zip(*pool.map(download, [port] * clients, [encoding] * clients))
            whole, peak_mib = sum(size > 0 for size in sizes), export.so_far().peak_mib
            row(clients, encoding, whole, f"{max(sizes) / 1e6:.0f}", f"{max(seconds):.1f}", f"{peak_mib:.0f}")
