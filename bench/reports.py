"""`report` on a very long log, and on a fleet's day."""

import json
import math
import random
import shutil
from pathlib import Path

from harness import TOKENTAIL, Bench, Cost, Process, check_count, heading, row
from loads import SGLANG, stamp


def statistics_line(second: int, rng: random.Random) -> str:
    """A healthy vLLM server, whose load rises and falls over the day."""
    running = round(40 + 30 * math.sin(second / 13_750) + rng.uniform(-5, 5))
    return (
        f"INFO {stamp(20 * second, '%m-%d %H:%M:%S')} [loggers.py:310] Engine 000: "
        f"Avg prompt throughput: {running * rng.uniform(90, 110):.1f} tokens/s, "
        f"Avg generation throughput: {running * rng.uniform(57, 63) / (1 + running / 100):.1f} tokens/s, "
        f"Running: {running} reqs, Waiting: 0 reqs, GPU KV cache usage: {running * rng.uniform(0.9, 1.1):.1f}%\n"
    )


def report_on(bench: Bench, logs: Path, servers: int, lines: int) -> tuple[Cost, int]:
    """What one report cost, and the bytes of its page."""
    page = bench.new_folder() / "report.html"
    cost = Process(TOKENTAIL, "report", logs, "--output", page).finish()
    data = json.loads(page.read_text().partition('id="data">')[2].partition("</script>")[0])
    check_count("report", len(data["servers"]), servers)
    check_count("report", sum(file["lines_recognised"] for file in data["files"]), lines)
    return cost, page.stat().st_size


def measure(bench: Bench, name: str, logs: Path, servers: int, lines: int) -> None:
    costs, sizes = zip(*(report_on(bench, logs, servers, lines) for _ in range(bench.runs)))
    cost = Cost.median(costs)
    row(
        name, f"{lines / cost.seconds:,.0f}", f"{cost.cpu_seconds:.1f}", f"{cost.peak_mib:.0f}", f"{sizes[0] / 1e6:.1f}"
    )
    shutil.rmtree(logs)


def report(bench: Bench) -> None:
    heading("`report --output report.html`", "Lines/s", "CPU s", "Peak RSS, MiB", "Page, MB")
    logs, lines = bench.new_folder(), 5 * bench.lines
    SGLANG.write(logs / "server.log", lines)
    measure(bench, f"one SGLang log of {lines:,} lines", logs, 1, lines)
    logs, rng = bench.new_folder(), random.Random(1)
    for server in range(200):
        (logs / f"server{server}.log").write_text("".join(statistics_line(10 * n, rng) for n in range(8640)))
    measure(bench, "200 vLLM servers for a day", logs, 200, 200 * 8640)
