#!/usr/bin/env python3
"""Print when the alert rules loaded in a Prometheus would have fired on the history it holds.

usage: backtest.py URL FROM TO [ALERT_PATTERN]
  backtest.py http://localhost:9090 2026-03-02T00:00Z 2026-03-03T00:00Z 'LlmThroughput.*'

Each rule is asked as a range query at its group's interval, and `for` and `keep_firing_for` are
applied to the answers.
"""
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timezone
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import urlopen

# Prometheus refuses a range query of more than 11,000 steps.
STEPS_PER_QUERY = 10_000


def ask(url: str, path: str, **params: object) -> Any:
    with urlopen(f"{url.rstrip('/')}/api/v1/{path}?{urlencode(params)}") as answer:
        return json.load(answer)["data"]


def results(url: str, rule: dict[str, Any], times: range) -> dict[int, set[str]]:
    """The label sets that a rule gives at each time, less the labels that it sets or empties."""
    found: dict[int, set[str]] = defaultdict(set)
    for at in range(0, len(times), STEPS_PER_QUERY):
        part = times[at : at + STEPS_PER_QUERY]
        answer = ask(url, "query_range", query=rule["query"], start=part[0], end=part[-1], step=part.step)
        for series in answer["result"]:
            labels = json.dumps({name: text for name, text in series["metric"].items() if name not in rule["labels"]})
            for now, _ in series["values"]:
                found[now].add(labels)
    return found


def firings(url: str, rule: dict[str, Any], times: range) -> Iterator[tuple[int, int, str]]:
    """Yield (first time firing, last time firing, labels), as Prometheus's rule manager would."""
    active: dict[str, tuple[int, int]] = {}  # labels -> (first time seen, last time seen)
    firing: dict[str, tuple[int, int]] = {}  # labels -> (first time firing, last time firing)
    found = results(url, rule, times)
    for now in times:
        seen = found.get(now, set())
        for labels in seen:
            active[labels] = active.get(labels, (now,))[0], now
        for labels, (first, last) in list(active.items()):
            kept = labels in firing and now - last - times.step < rule.get("keepFiringFor", 0)
            if labels not in seen and not kept:
                del active[labels]
                if labels in firing:
                    yield *firing.pop(labels), labels
            elif now - first >= rule["duration"]:
                firing[labels] = firing.get(labels, (now,))[0], now
    for labels, span in firing.items():
        yield *span, labels


def seconds(text: str) -> int:
    return int(datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp())


def main(url: str, start: str, end: str, pattern: str = "Llm.*") -> None:
    rules = [
        (rule, int(group["interval"]))
        for group in ask(url, "rules", type="alert")["groups"]
        for rule in group["rules"]
        if re.fullmatch(pattern, rule["name"])
    ]
    if not rules:
        sys.exit(f"{url} has no alert named {pattern}: list rules.yml under rule_files in its configuration")
    found = sorted(
        (*firing, rule["name"])
        for rule, interval in rules
        for firing in firings(url, rule, range(seconds(start), seconds(end) + 1, interval))
    )
    for first, last, labels, name in found:
        began = datetime.fromtimestamp(first, timezone.utc)
        print(f"{began:%Y-%m-%dT%H:%M:%SZ} {(last - first) / 60:5.0f} min  {name} {labels}")
    print(f"{len(found)} alerts from {len(rules)} rules", file=sys.stderr)


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except HTTPError as error:
        sys.exit(f"Prometheus refused a query: {error.read().decode()}")
    except OSError as error:
        sys.exit(f"Cannot reach {sys.argv[1]}: {error}")
    except ValueError as error:
        sys.exit(f"{error}. Give a URL such as http://localhost:9090 and times such as 2026-03-02T00:00Z")
