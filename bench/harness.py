"""Starts programs on loopback, and measures them."""

import os
import re
import socket
import statistics
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

HERE = Path(__file__).resolve().parent
TOKENTAIL = HERE.parent / "bin" / "tokentail"
# Opens URLs without any proxy that the environment names.
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mib: float

    def against(self, peer: "Cost") -> str:
        return f"{peer.seconds / self.seconds:.1f}x on {self.cpu_seconds / peer.cpu_seconds:.0%} of the CPU"

    @staticmethod
    def median(costs: Iterable["Cost"]) -> "Cost":
        columns = zip(*((cost.seconds, cost.cpu_seconds, cost.peak_mib) for cost in costs))
        return Cost(*(statistics.median(column) for column in columns))


class Process:
    """A program that is stopped when its block ends."""

    def __init__(self, *command: object, stdout: IO[bytes] | int = subprocess.DEVNULL) -> None:
        # Linux starts a child's peak memory at its parent's, so this script's own is reset first.
        Path("/proc/self/clear_refs").write_text("5")
        self.started = time.monotonic()
        self.child = subprocess.Popen(list(map(str, command)), stdout=stdout, stderr=subprocess.DEVNULL)

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *error: object) -> None:
        self.child.terminate()
        self.child.wait()

    def status(self, key: str) -> int:
        return int(re.findall(rf"{key}:\s+(\d+)", Path(f"/proc/{self.child.pid}/status").read_text())[0])

    def so_far(self) -> Cost:
        ticks = Path(f"/proc/{self.child.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        cpu_seconds = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
        return Cost(time.monotonic() - self.started, cpu_seconds, self.status("VmHWM") / 1024)

    def since(self, before: Cost) -> Cost:
        now = self.so_far()
        return Cost(now.seconds - before.seconds, now.cpu_seconds - before.cpu_seconds, now.peak_mib)

    def finish(self) -> Cost:
        _, status, usage = os.wait4(self.child.pid, 0)
        self.child.returncode = status
        check(status == 0, f"{self.child.args!r} failed")
        return Cost(time.monotonic() - self.started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


class Bench:
    """A scratch folder and a running broker, which an idle exporter keeps."""

    def __init__(self, folder: Path, lines: int, runs: int) -> None:
        self.folder, self.lines, self.runs = folder, lines, runs
        self.names = 0
        broker_port, port = free_port(), free_port()
        self.broker = f"127.0.0.1:{broker_port}"
        self.keeper = Process(
            TOKENTAIL, "export", "--data-dir", self.new_folder(), "--broker-port", broker_port, *listen(port)
        )
        wait_for(lambda: scrape(port, "/readyz") != "")

    def new_folder(self) -> Path:
        self.names += 1
        folder = self.folder / f"bench{self.names}"
        folder.mkdir()
        return folder

    def new_topic(self) -> str:
        """Created beforehand, with one partition, for tokentail and its peers alike."""
        empty = self.new_folder()
        (empty / "empty.log").touch()
        Process(TOKENTAIL, "ingest", "--once", empty, *self.kafka(empty.name)).finish()
        return empty.name

    def kafka(self, topic: str) -> list[str]:
        return ["--bootstrap-servers", self.broker, "--topic", topic, "--partitions", "1"]


def check(condition: bool, fault: str) -> None:
    if not condition:
        raise SystemExit(f"error: {fault}")


def check_count(what: str, counted: float, wanted: int) -> None:
    check(counted == wanted, f"{what} counted {counted} records of {wanted}")


def count_lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b""))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def listen(port: int) -> list[str]:
    return ["--listen", f"127.0.0.1:{port}"]


def scrape(port: int, path: str = "/metrics") -> str:
    """Empty while the server is not up, or not ready."""
    try:
        with DIRECT.open(f"http://127.0.0.1:{port}{path}", timeout=60) as response:
            return str(response.read().decode())
    except OSError:
        return ""


def total(page: str, metric: str) -> float:
    return sum(map(float, re.findall(rf"^{metric}(?:{{.*}})? (\S+)$", page, re.MULTILINE)))


def wait_for(condition: Callable[[], bool], pause: float = 0.05) -> None:
    deadline = time.monotonic() + 150
    while not condition():
        check(time.monotonic() < deadline, "gave up waiting after 150 s")
        time.sleep(pause)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
