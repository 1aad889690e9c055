"""Starts a program with all its children in one process group, and limits how much processor time they get."""

import contextlib
import os
import re
import signal
import socket
import subprocess
import threading
import time
import urllib.request
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

# Opens URLs without any proxy that the environment names.
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
# The programs get none of the user's settings or keys, report to nobody, and keep to one thread and to loopback.
QUIET = {
    "LC_ALL": "C.UTF-8",
    "TZ": "UTC",
    "PYTHONUNBUFFERED": "1",
    "DO_NOT_TRACK": "1",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "TOKENIZERS_PARALLELISM": "false",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "GLOO_SOCKET_IFNAME": "lo",
}
TICK_SECONDS = 0.02


class Group:
    """A running program, whose output is appended to a log."""

    def __init__(self, command: Sequence[object], log: Path, settings: Mapping[str, str] = {}) -> None:
        words = [str(word) for word in command]
        home = log.parent / "home"
        home.mkdir(parents=True, exist_ok=True)
        path = f"{Path(words[0]).parent}:{os.environ['PATH']}"
        with log.open("ab") as out:
            self.child = subprocess.Popen(
                words,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=out,
                cwd=log.parent,
                env={"PATH": path, "HOME": str(home), **QUIET, **settings},
                start_new_session=True,
            )
        # The cores that it may use: None for any number, and 0 to freeze it.
        self.cores: float | None = None
        self.ended = threading.Event()
        self.governor = threading.Thread(target=self.govern, daemon=True)
        self.governor.start()

    def __enter__(self) -> "Group":
        return self

    def __exit__(self, *error: object) -> None:
        self.kill()

    def terminate(self) -> None:
        """Sends SIGTERM to the main process alone, as systemd and Kubernetes can, and waits for it."""
        self.cores = None
        self.child.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.child.wait(60)
        self.kill()

    def kill(self) -> None:
        if not self.ended.is_set():
            self.ended.set()
            self.governor.join()
            self.signal(signal.SIGKILL)
            self.child.wait()

    def check_loopback(self) -> None:
        """These programs answer anyone, so one that listens beyond this machine is ended."""
        for line in subprocess.check_output(["ss", "-Hltnp"], text=True).splitlines():
            address = line.split()[3]
            if not re.search(r"127\.0\.0\.1|\[::1]", address) and any(f"pid={pid}," in line for pid in self.members()):
                self.kill()
                raise RuntimeError(f"{self.child.args!r} listened on {address}")

    def members(self) -> list[int]:
        return [int(entry.name) for entry in Path("/proc").glob("[0-9]*") if status(entry.name)[2] == self.child.pid]

    def signal(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.child.pid, number)

    def govern(self) -> None:
        """Stops the group whenever it has used more than its share, and lets it go on when that is made up for."""
        used: dict[int, float] = {}
        credit, stopped, last, listed = 0.0, False, time.monotonic(), 0.0
        while not self.ended.wait(TICK_SECONDS):
            now, cores = time.monotonic(), self.cores
            if now > listed + 2:
                used, listed = {pid: used.get(pid) or cpu_seconds(pid) for pid in self.members()}, now
            for pid, before in used.items():
                used[pid] = max(before, cpu_seconds(pid))
                credit -= used[pid] - before
            credit = 0 if cores is None else min(credit + cores * (now - last), 0.1)
            last = now
            if stopped != (cores == 0 or credit < 0):
                stopped = not stopped
                self.signal(signal.SIGSTOP if stopped else signal.SIGCONT)


def status(pid: object) -> list[int]:
    """The numbers in /proc/PID/stat, from the state on, which is given as 0. All are 0 once the process is gone."""
    try:
        return [0, *map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1:13])]
    except OSError:
        return [0] * 13


def cpu_seconds(pid: int) -> float:
    return sum(status(pid)[11:13]) / os.sysconf("SC_CLK_TCK")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def ask(url: str, body: str | None = None, headers: Mapping[str, str] = {}) -> str | None:
    """The answer to a GET, or to a POST of JSON. None if that fails."""
    request = urllib.request.Request(
        url, (body or "").encode() or None, {"Content-Type": "application/json", **headers}
    )
    try:
        with DIRECT.open(request, timeout=60) as answer:
            return str(answer.read().decode())
    except OSError:
        return None


def wait_until(done: Callable[[], object], what: str, step: float = 0.5) -> None:
    deadline = time.monotonic() + 600
    while not done():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited ten minutes for {what}")
        time.sleep(step)
