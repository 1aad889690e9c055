"""Puts sglang-router before two servers, and kills first one and then the other."""

import contextlib
import json
import subprocess
import time
from collections import Counter
from pathlib import Path

import programs
from client import Client
from engines import SGLANG
from observer import TOKENTAIL
from processes import Group, ask, free_port, wait_until


def run_router(folder: Path) -> str:
    ports = [free_port(), free_port()]
    port, log = free_port(), folder / "router.log"
    client = Client(port)
    with contextlib.ExitStack() as cleanup:
        servers = [cleanup.enter_context(SGLANG.start(folder / f"{each}.txt", each)) for each in ports]
        for server, each in zip(servers, ports):
            SGLANG.wait(server, folder / f"{each}.txt", each)
        command = f"""-m sglang_router.launch_router --host 127.0.0.1 --port {port} --policy round_robin
            --prometheus-host 127.0.0.1 --prometheus-port {free_port()} --health-check-interval-secs 5
            --worker-urls http://127.0.0.1:{ports[0]} http://127.0.0.1:{ports[1]}"""
        router = cleanup.enter_context(Group([programs.ROUTER.path("python"), *command.split()], log))
        wait_until(lambda: '"healthy_workers":2' in (ask(f"http://127.0.0.1:{port}/readiness") or ""), "the router")
        router.check_loopback()
        client.users = 2
        time.sleep(10)
        client.send("x" * 5000, 1)
        for server in servers:
            server.kill()
            time.sleep(30)
        client.drain()
        router.terminate()
    statuses = Counter(answer.status for answer in client.answers)
    truth = {"program": programs.ROUTER.package, "version": programs.ROUTER.version, "workers_killed": len(servers)}
    (folder / "router.truth.json").write_text(json.dumps({**truth, "statuses": statuses}))
    events = [json.loads(line) for line in subprocess.check_output([TOKENTAIL, "parse", log], text=True).splitlines()]
    rows = {
        "Requests answered with 5xx": (
            sum(count for status, count in statuses.items() if status >= 500),
            sum(event.get("method") == "POST" and event["status"] >= 500 for event in events),
        ),
        "Workers dropped": (len(servers), sum(event.get("kind") == "worker_dropped" for event in events)),
    }
    lines = [f"### {truth['program']} {truth['version']}", "", "| In all | Truth | tokentail |", "|---|---|---|"]
    return "\n".join([*lines, *(f"| {name} | {real} | {counted} |" for name, (real, counted) in rows.items())])
