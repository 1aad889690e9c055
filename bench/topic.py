"""Lines per second from a Kafka topic that rsyslog has filled, and the same under kill -9."""

import os
import random
import shutil
import subprocess
import time
from collections.abc import Iterator

from harness import (
    HERE,
    TOKENTAIL,
    Bench,
    Cost,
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
from loads import decode

SERVERS, SERVERS_ON_A_NODE, PARTITIONS, KILLS = 10_000, 4, 12, 3


def end_offsets(bench: Bench, name: str) -> int:
    asked = [word for n in range(PARTITIONS) for word in ("-t", f"{name}:{n}:-1")]
    answer = subprocess.run(["kcat", "-Q", "-b", bench.broker, *asked], capture_output=True, text=True, check=True)
    return sum(int(line.split()[-1]) for line in answer.stdout.splitlines())


def fill(bench: Bench) -> str:
    """Has rsyslog put numbered lines of every server on a new topic."""
    folder = bench.new_folder()
    (folder / "empty.log").touch()
    creating = ["--bootstrap-servers", bench.broker, "--topic", folder.name, "--partitions", PARTITIONS]
    Process(TOKENTAIL, "ingest", "--once", folder, *creating).finish()
    rng = random.Random(1)
    with (folder / "fleet.log").open("w") as log:
        for n in range(bench.lines):
            node, server = divmod(n % SERVERS, SERVERS_ON_A_NODE)
            log.write(f"gpu{node:05} llm{server} {decode(n, rng)}\n")
    text = (HERE / "peers" / "rsyslog-shipper.conf").read_text()
    for name, value in {"FOLDER": folder, "LOG": log.name, "BROKER": bench.broker, "TOPIC": folder.name}.items():
        text = text.replace(f"@{name}@", str(value))
    (folder / "rsyslog.conf").write_text(text)
    rsyslogd = shutil.which("rsyslogd") or "/usr/sbin/rsyslogd"
    with Process(rsyslogd, "-n", "-f", folder / "rsyslog.conf", "-i", folder / "pid"):
        wait_for(lambda: end_offsets(bench, folder.name) >= bench.lines, 1)
    return folder.name


class Reading:
    """Agents that read the whole of a source topic into one new events topic."""

    def __init__(self, bench: Bench, source: str) -> None:
        self.bench, self.events, self.port = bench, bench.new_topic(), free_port()
        config = bench.new_folder() / "config.yaml"
        config.write_text(f"sources:\n- kafka-topic: {source}\n")
        self.command = [TOKENTAIL, "ingest", "--config", config, *bench.kafka(self.events)]

    def once(self) -> Cost:
        return Process(*self.command, "--once").finish()

    def follow(self) -> Cost:
        with Process(*self.command, *listen(self.port)) as agent:
            wait_for(lambda: scrape(self.port, "/readyz") != "", 0.2)
            return agent.so_far()

    def kill_midway(self) -> None:
        with Process(*self.command, *listen(self.port)) as agent:
            wait_for(lambda: total(scrape(self.port), "tokentail_ingest_events_total") > self.bench.lines / 10)
            time.sleep(random.random() / 10)
            agent.child.kill()

    def numbers(self) -> Iterator[int]:
        reading = ["kcat", "-C", "-e", "-q", "-b", self.bench.broker, "-t", self.events]
        with subprocess.Popen(reading, stdout=subprocess.PIPE) as reader:
            for event in reader.stdout or ():
                _, found, rest = event.partition(b'"used_tokens":')
                if found:
                    yield int(rest.partition(b",")[0])

    def check(self) -> None:
        numbers = list(self.numbers())
        check_count("the topic source", len(numbers), self.bench.lines)
        check(len(set(numbers)) == len(numbers), "the topic source repeated lines")


def topic(bench: Bench) -> None:
    source = fill(bench)
    heading(f"A topic of {SERVERS:,} servers", "Lines/s", "CPU seconds", "Peak MiB", "Load")
    for name, job in (("`ingest`", Reading.follow), ("`ingest --once`", Reading.once)):
        costs = []
        for _ in range(bench.runs):
            reading = Reading(bench, source)
            costs.append(job(reading))
            reading.check()
        cost = Cost.median(costs)
        rate = bench.lines / cost.seconds
        row(name, f"{rate:,.0f}", f"{cost.cpu_seconds:.1f}", f"{cost.peak_mib:.0f}", f"{os.getloadavg()[0]:.1f}")
    reading = Reading(bench, source)
    for _ in range(KILLS):
        reading.kill_midway()
    reading.follow()
    reading.check()
    print(f"\nAfter {KILLS} kills, each of {bench.lines:,} lines had arrived once.")
