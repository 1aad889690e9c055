"""How much one exporter can take, in its default heap."""

import random
import time
import urllib.request
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException

from harness import (
    DIRECT,
    TOKENTAIL,
    Bench,
    Process,
    check_count,
    free_port,
    heading,
    listen,
    row,
    scrape,
    total,
    wait_for,
)


def head(server: int, seconds: float) -> str:
    """An event up to its type."""
    at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
    return (
        f'{{"v":1,"time":"{at}","observed_at":"{at}","host":"gpu-node-{server // 8:04}"'
        f',"server":"sglang-{server % 8}","file":"/var/log/sglang-{server % 8}.log","offset":0'
        ',"origin":"log","engine":"sglang","model":"meta-llama/Llama-3.1-8B-Instruct","type":'
    )


def decode(server: int, seconds: float, rng: random.Random) -> str:
    running = rng.randrange(20, 40)
    load = f'"running_requests":{running},"queued_requests":0,"used_tokens":{running * 900},"token_usage":0.4'
    return f'{head(server, seconds)}"decode_batch",{load},"generation_tps":{running * rng.uniform(45, 50):.2f}}}\n'


def request(server: int, seconds: float, rng: random.Random) -> str:
    times = f'"ttft_seconds":{rng.random():.3f},"duration_seconds":{rng.uniform(1, 30):.3f},"queue_seconds":0.1'
    tokens = f'"prompt_tokens":{rng.randrange(9, 9000)},"completion_tokens":{rng.randrange(9, 900)}'
    return f'{head(server, seconds)}"request","failed":false,{times},{tokens}}}\n'


def topic_of(bench: Bench, events: Iterable[str]) -> str:
    topic, path = bench.new_topic(), bench.new_folder() / "events"
    with path.open("w") as file:
        file.writelines(events)
    Process("kcat", "-P", "-z", "lz4", "-b", bench.broker, "-t", topic, "-l", path).finish()
    path.unlink()
    return topic


def in_turn(servers: int, seconds: int) -> Iterator[tuple[int, int]]:
    """Servers and seconds. Each event is of another server than the last 9,999, which is the worst for the caches."""
    return ((server, second) for second in range(seconds) for server in range(servers))


def as_committed(servers: int, seconds: int) -> Iterator[tuple[int, int]]:
    """As agents send them by default: five seconds of one host's eight servers at a time."""
    for first in range(0, seconds, 5):
        for host in range(0, servers, 8):
            for second in range(first, min(first + 5, seconds)):
                yield from ((server, second) for server in range(host, host + 8))


def intake(bench: Bench) -> None:
    """An exporter catches up with 10,000 servers that each wrote a decode line every second."""
    servers, rng = 10_000, random.Random(1)
    seconds = max(1, bench.lines // servers)
    heading(f"Catching up with {servers:,} servers", "Events/s", "CPU s", "Peak RSS, MiB")
    for name, order in (("one event of each in turn", in_turn), ("as agents commit them", as_committed)):
        start, port = time.time() - seconds, free_port()
        topic = topic_of(bench, (decode(server, start + second, rng) for server, second in order(servers, seconds)))
        with Process(TOKENTAIL, "export", *bench.kafka(topic), *listen(port)) as export:
            wait_for(lambda: scrape(port, "/readyz") != "", pause=0.2)
            cost = export.so_far()
            check_count("export", total(scrape(port), "tokentail_exporter_events_total"), seconds * servers)
        row(name, f"{seconds * servers / cost.seconds:,.0f}", f"{cost.cpu_seconds:.1f}", f"{cost.peak_mib:.0f}")


def download(port: int, encoding: str) -> tuple[float, int]:
    """The seconds that a scrape took, and its bytes, which are 0 if it was cut short."""
    request = urllib.request.Request(f"http://127.0.0.1:{port}/metrics", headers={"Accept-Encoding": encoding})
    start, size = time.monotonic(), 0
    try:
        with DIRECT.open(request, timeout=120) as response:
            while block := response.read(1 << 20):
                size += len(block)
    except (OSError, HTTPException):
        size = 0
    return time.monotonic() - start, size


def with_requests(servers: int) -> Iterator[str]:
    now, rng = time.time(), random.Random(1)
    for server in range(servers):
        yield decode(server, now, rng)
        yield from (request(server, now, rng) for _ in range(5))


def page(bench: Bench) -> None:
    """Scrapes of servers that log requests, and so have histograms."""
    heading("Servers", "Scrapes at once", "Encoding", "Whole", "MB each", "Slowest, s", "Peak RSS, MiB")
    for servers in (10_000, 20_000):
        topic, port = topic_of(bench, with_requests(servers)), free_port()
        with Process(TOKENTAIL, "export", *bench.kafka(topic), *listen(port)) as export:
            wait_for(lambda: scrape(port, "/readyz") != "", pause=0.5)
            for clients, encoding in ((1, "gzip"), (4, "gzip"), (8, "identity")):
                with ThreadPoolExecutor(clients) as pool:
                    seconds, sizes = zip(*pool.map(download, [port] * clients, [encoding] * clients))
                whole, peak_mib = sum(size > 0 for size in sizes), export.so_far().peak_mib
                figures = f"{max(sizes) / 1e6:.0f}", f"{max(seconds):.1f}", f"{peak_mib:.0f}"
                row(f"{servers:,}", clients, encoding, whole, *figures)


def past_budgets() -> Iterator[str]:
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    times = '"ttft_seconds":1,"duration_seconds":2,"queue_seconds":1,"prompt_tokens":9,"completion_tokens":9'
    for server in range(7000):
        head = f'{{"v":1,"time":"{now}","observed_at":"{now}","host":"h","server":"s{server}","file":"/s{server}"'
        head += ',"offset":0,"origin":"log","engine":"sglang","type":'
        for n in range(100):
            yield f'{head}"request","failed":false,"tag":"t{n}",{times}}}\n'
            yield f'{head}"http_request","method":"GET","path":"/p{n}/{"x" * 180}","status":404}}\n'
        for n in range(10):
            yield f'{head}"decode_batch","worker":"dp{n}","running_requests":1,"generation_tps":9}}\n'


def budget(bench: Bench) -> None:
    """7,000 servers, each with 100 request tags, 100 long HTTP paths and 10 workers, in the exporter's default heap."""
    topic, port = topic_of(bench, past_budgets()), free_port()
    with Process(TOKENTAIL, "export", *bench.kafka(topic), *listen(port)) as export:
        wait_for(lambda: scrape(port, "/readyz") != "", pause=1)
        before = export.so_far()
        page = scrape(port)
        cost = export.since(before)
    check_count("export", page.count("llm_server_info{"), 7000)
    check_count("export", total(page, "llm_requests_total"), 700_000)
    heading("Past every budget", "Seconds for a scrape", "Peak RSS, MiB")
    row(f"{page.count(chr(10)):,} series", f"{cost.seconds:.1f}", f"{cost.peak_mib:.0f}")
