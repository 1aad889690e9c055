"""Lines per second, beside mtail and rsyslog. Runs alternate, and every run must count every record."""

import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from harness import (
    HERE,
    TOKENTAIL,
    Bench,
    Cost,
    Process,
    check_count,
    count_lines,
    free_port,
    heading,
    listen,
    row,
    scrape,
    total,
    wait_for,
)
from loads import OTHERS, SGLANG, Load
from reports import report_on


class Jobs:
    """The ways to get through one log."""

    def __init__(self, bench: Bench, load: Load, lines: int) -> None:
        self.bench, self.load, self.lines = bench, load, lines
        self.records = lines // load.lines_per_record
        self.folder = bench.new_folder()
        self.log = load.write(self.folder / "server.log", lines)
        os.sync()
        self.output = self.folder / "output"
        self.program = self.fill(load.mtail_program, PREFIX=load.mtail_prefix)
        self.topic = ""

    def fill(self, template: str, **values: object) -> Path:
        text = (HERE / "peers" / template).read_text()
        for name, value in values.items():
            text = text.replace(f"@{name}@", str(value))
        (self.folder / template).write_text(text)
        return self.folder / template

    def to_file(self, *command: object) -> Cost:
        with self.output.open("wb") as output:
            return Process(*command, stdout=output).finish()

    def count_output(self, what: str) -> None:
        check_count(what, count_lines(self.output), self.records)
        # Else it is written to disk during the next job.
        self.output.unlink()

    def parse(self) -> Cost:
        cost = self.to_file(TOKENTAIL, "parse", self.log)
        self.count_output("parse")
        return cost

    def report(self) -> Cost:
        return report_on(self.bench, self.log, 1, self.lines)[0]

    def mtail_once(self) -> Cost:
        cost = self.to_file(
            "mtail",
            "-logtostderr",
            "-one_shot",
            "-one_shot_format",
            "prometheus",
            "-progs",
            self.program,
            "-logs",
            self.log,
        )
        check_count("mtail", total(self.output.read_text(), "records"), self.records)
        return cost

    def ingest(self) -> Cost:
        self.topic = self.bench.new_topic()
        cost = Process(TOKENTAIL, "ingest", "--once", self.log, *self.bench.kafka(self.topic)).finish()
        self.to_file("kcat", "-Cqe", "-b", self.bench.broker, "-t", self.topic, "-f", r"\n")
        self.count_output("ingest")
        return cost

    def replay(self) -> Cost:
        cost = self.to_file(TOKENTAIL, "replay", *self.bench.kafka(self.topic))
        self.count_output("replay")
        return cost

    def rsyslog(self) -> Cost:
        topic, state = self.bench.new_topic(), self.bench.new_folder()
        config = self.fill("rsyslog.conf", FOLDER=state, LOG=self.log, BROKER=self.bench.broker, TOPIC=topic)

        def delivered() -> int:
            return int(
                subprocess.check_output(["kcat", "-Q", "-b", self.bench.broker, "-t", f"{topic}:0:-1"]).split()[-1]
            )

        with Process(
            shutil.which("rsyslogd") or "/usr/sbin/rsyslogd", "-n", "-f", config, "-i", state / "pid"
        ) as rsyslog:
            wait_for(lambda: delivered() >= self.records, pause=0.2)
            cost = rsyslog.so_far()
        check_count("rsyslog", delivered(), self.records)
        return cost

    def tail(self, daemon: Process, live: Path, port: int, counter: str, last_line: str) -> Cost:
        """From the first byte appended to a followed file until its last line shows on the page."""
        before = daemon.so_far()
        with self.log.open("rb") as source, live.open("ab") as target:
            shutil.copyfileobj(source, target, 1 << 20)
        wait_for(lambda: total(scrape(port), last_line) == self.lines - 1, pause=0.1)
        cost = daemon.since(before)
        wait_for(lambda: total(scrape(port), counter) >= self.records)
        check_count(counter, total(scrape(port), counter), self.records)
        return cost

    def run(self) -> Cost:
        folder, port = self.bench.new_folder(), free_port()
        live = folder / "live.log"
        live.touch()
        with Process(TOKENTAIL, "run", live, "--data-dir", folder / "data", *listen(port)) as daemon:
            wait_for(lambda: total(scrape(port), "tokentail_agent_up") == 1)
            cost = self.tail(daemon, live, port, "tokentail_ingest_lines_recognised_total", "llm_used_tokens")
        shutil.rmtree(folder)
        return cost

    def mtail_tailing(self) -> Cost:
        live, port = self.bench.new_folder() / "live.log", free_port()
        live.touch()
        with Process(
            "mtail", "-logtostderr", "-address", "127.0.0.1", "-port", port, "-progs", self.program, "-logs", live
        ) as daemon:
            wait_for(lambda: '"log_count": 1' in scrape(port, "/debug/vars"))
            cost = self.tail(daemon, live, port, "records", "used_tokens")
        live.unlink()
        return cost

    def measure(
        self, ours: str, job: Callable[[], Cost], peer: str = "", peers_job: Callable[[], Cost] | None = None
    ) -> None:
        jobs = [job] if peers_job is None else [job, peers_job]
        rounds = [[each() for each in jobs] for _ in range(self.bench.runs)]
        costs, ratio = [Cost.median(runs) for runs in zip(*rounds)], ""
        if peers_job is not None:
            ratios = [theirs.seconds / own.seconds for own, theirs in rounds]
            ratio = f"{costs[0].against(costs[1])} ({min(ratios):.1f}x to {max(ratios):.1f}x)"
        for name, cost, against in zip([ours, peer], costs, [ratio, ""]):
            row(
                self.load.name,
                name,
                f"{self.lines / cost.seconds:,.0f}",
                f"{cost.cpu_seconds:.1f}",
                f"{cost.peak_mib:.0f}",
                against,
            )


def start_table() -> None:
    heading("Log", "Job", "Lines/s", "CPU s", "Peak RSS, MiB", "Against the peer")


def peers(bench: Bench) -> None:
    start_table()
    jobs = Jobs(bench, SGLANG, bench.lines)
    jobs.measure("`parse`", jobs.parse, "mtail one-shot", jobs.mtail_once)
    jobs.measure("`report`", jobs.report, "mtail one-shot", jobs.mtail_once)
    jobs.ingest()  # A broker that has been running has compiled its code.
    jobs.measure("`ingest --once`", jobs.ingest, "rsyslog to Kafka", jobs.rsyslog)
    jobs.measure("`run`", jobs.run, "mtail tailing", jobs.mtail_tailing)
    jobs.measure("`replay`", jobs.replay)
    shutil.rmtree(jobs.folder)


def formats(bench: Bench) -> None:
    start_table()
    for load in OTHERS:
        jobs = Jobs(bench, load, bench.lines)
        jobs.measure("`parse`", jobs.parse, "mtail one-shot", jobs.mtail_once)
        jobs.measure("`ingest --once`", jobs.ingest)
        shutil.rmtree(jobs.folder)
