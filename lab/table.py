"""Sets what tokentail said beside what the client got, as Markdown."""

import json
import math
import statistics
from pathlib import Path
from typing import Any


def table(folder: Path, engine: str) -> str:
    truth = json.loads((folder / f"{engine}.truth.json").read_text())
    seen = json.loads((folder / f"{engine}.seen.json").read_text())
    scenarios = truth["scenarios"]
    lines = [
        f"### {truth['program']} {truth['version']}",
        "",
        "| Scenario | Lasted, s | Tokens/s | For each request | Median TTFT, s | Failed | tokentail said |",
        "|---|---|---|---|---|---|---|",
    ]
    for scenario, until in zip(scenarios, [later["began"] for later in scenarios[1:]] + [math.inf]):
        began = scenario["began"]
        said = [f"`{verdict}` {time - began:.0f}" for time, verdict in seen["said"] if began <= time < until]
        cells = [scenario["name"], *measured(truth, began, scenario["ended"]), ", ".join(said) or "nothing new"]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join([*lines, "", *totals(truth["answers"], seen["counts"]), ""])


def measured(truth: Any, began: float, ended: float) -> list[str]:
    answers = truth["answers"]
    tokens = sum(count for second, count in truth["tokens_by_second"].items() if began < int(second) < ended - 1)
    seconds = math.floor(ended) - math.ceil(began)
    streaming = sum(max(0, min(ended, a["ended"]) - max(began, a["first_token"])) for a in answers if a["tokens"])
    waits = [a["first_token"] - a["sent"] for a in answers if a["tokens"] and began <= a["first_token"] < ended]
    failed = sum(a["status"] != 200 and began <= a["ended"] < ended for a in answers)
    return [
        f"{ended - began:.0f}",
        f"{tokens / seconds:.0f}" if tokens else "0",
        f"{tokens / streaming:.1f}" if tokens and streaming else "",
        f"{statistics.median(waits):.2f}" if waits else "",
        str(failed or ""),
    ]


def totals(answers: Any, counts: dict[str, int]) -> list[str]:
    """A request that a kill cut off, or that found no server, is in no log. So it is not among the failed ones."""
    generated = counts.get("llm_generation_tokens_total")
    rows = {
        "Generated tokens": (sum(a["tokens"] for a in answers), generated),
        "The same, in answers that were finished": (sum(a["tokens"] for a in answers if a["status"] == 200), generated),
        "Prompt tokens": (
            sum(a["prompt_tokens"] for a in answers if a["tokens"]),
            counts.get("llm_prompt_tokens_total", 0) + counts.get("llm_cached_tokens_total", 0),
        ),
        "Requests answered with an error": (
            sum(a["status"] >= 400 for a in answers),
            max(counts.get("failed", 0), counts.get("refused", 0)),
        ),
    }
    lines = ["| In all | Client | tokentail |", "|---|---|---|"]
    for name, (real, counted) in rows.items():
        cell = f"{counted:,} ({counted / real - 1:+.1%})" if counted and real else "none"
        lines.append(f"| {name} | {real:,} | {cell} |")
    return lines
