"""Runs `tokentail run` on the engines' logs, and notes each second what its /metrics says."""

import json
import os
import re
import threading
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from processes import Group, ask, free_port, wait_until
from programs import HERE

TOKENTAIL = HERE.parent / "bin" / "tokentail"
SAMPLE = re.compile(r"^(llm_\w+)\{(.*)\} (\S+)$", re.MULTILINE)
LABEL = re.compile(r'(\w+)="([^"]*)"')


class Observer:
    def __init__(self, folder: Path, ports: dict[str, int], by_url: bool) -> None:
        self.folder = folder

        def source(name: str, url: str) -> dict[str, Any]:
            if by_url:
                return {"server": name, "metrics": url}
            return {"server": name, "paths": [str(folder / f"{name}.log")], "probe": url}

        config = {
            "sources": [source(name, f"http://127.0.0.1:{port}") for name, port in ports.items()],
            # The engines serve one model, but are no replicas of each other.
            "objectives": [{"peers-by": ["server"]}],
        }
        (folder / "tokentail.yml").write_text(json.dumps(config))
        self.address = f"127.0.0.1:{free_port()}"
        command = [TOKENTAIL, "run", "--config", "tokentail.yml", "--data-dir", "data", "--listen", self.address]
        java = {key: os.environ[key] for key in ("JAVA_HOME", "HOME") if key in os.environ}
        self.daemon = Group(command, folder / "tokentail.txt", java)
        self.said: dict[str, list[tuple[float, str]]] = defaultdict(list)
        self.counts: dict[str, Counter[str]] = {}
        self.done = threading.Event()
        self.watcher = threading.Thread(target=self.watch)

    def __enter__(self) -> "Observer":
        wait_until(lambda: ask(f"http://{self.address}/readyz") is not None, "tokentail")
        self.watcher.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.done.set()
        self.watcher.join()
        self.daemon.terminate()
        for server, said in self.said.items():
            seen: dict[str, Any] = {"said": said, "counts": self.counts[server]}
            (self.folder / f"{server}.seen.json").write_text(json.dumps(seen))

    def watch(self) -> None:
        before: set[tuple[str, str]] = set()
        while not self.done.wait(1):
            verdicts = self.read(ask(f"http://{self.address}/metrics") or "")
            for server, verdict in sorted(verdicts - before):
                self.said[server].append((time.time(), verdict))
            before = verdicts

    def read(self, page: str) -> set[tuple[str, str]]:
        """Takes the page's counts, and returns each server's state and open incidents."""
        verdicts = set()
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for name, text, number in SAMPLE.findall(page):
            labels, value = dict(LABEL.findall(text)), round(float(number))
            server = labels["server"]
            if name in ("llm_server_state", "llm_incident_active") and value:
                verdicts.add((server, labels.get("state") or labels["kind"]))
            elif name == "llm_requests_total":
                counts[server][labels["outcome"]] += value
            elif name == "llm_http_requests_total" and labels["path"] == "/v1/completions":
                counts[server]["answered" if labels["status"] == "200" else "refused"] += value
            elif name.endswith("_total"):
                counts[server][name] += value
        self.counts.update(counts)
        return verdicts
