"""How the daemons behave: delay, idle cost, start-up, scale, and a soak."""

import gzip
import random
import shutil
import statistics
import threading
import time
from pathlib import Path

from harness import (
    TOKENTAIL,
    Bench,
    Cost,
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
from loads import SGLANG, decode
from throughput import Jobs

USED = "llm_used_tokens"


def start_run(bench: Bench, logs: Path, port: int) -> Process:
    return Process(TOKENTAIL, "run", logs, "--data-dir", bench.new_folder(), *listen(port))


def fleet(bench: Bench, servers: int) -> Path:
    folder = bench.new_folder()
    for server in range(servers):
        SGLANG.write(folder / f"server{server}.log", 20)
    return folder


def write_steadily(log: Path, first: int, count: int, times: list[float]) -> None:
    """Appends 1,000 lines a second, noting when each was written."""
    rng, start = random.Random(first), time.monotonic()
    with log.open("ab", buffering=0) as file:
        for n in range(count):
            time.sleep(max(0, start + n / 1000 - time.monotonic()))
            times.append(time.monotonic())
            file.write(f"{decode(first + n, rng)}\n".encode())


def delay(bench: Bench) -> None:
    small = fleet(bench, 1) / "server0.log"
    parse = Cost.median(Process(TOKENTAIL, "parse", small).finish() for _ in range(5 * bench.runs))

    starts = []
    for _ in range(bench.runs):
        port = free_port()
        with start_run(bench, fleet(bench, 1), port) as run:
            wait_for(lambda: total(scrape(port), USED) > 0)
            starts.append(run.so_far().seconds)

    count, port = 20_000, free_port()
    log = fleet(bench, 1) / "server0.log"
    written: list[float] = []
    delays: list[float] = []

    def all_seen() -> bool:
        visible = int(total(scrape(port), USED)) - 19
        delays.extend(time.monotonic() - at for at in written[len(delays) : visible])
        return visible == count

    with start_run(bench, log, port):
        wait_for(lambda: total(scrape(port), USED) > 0)
        threading.Thread(target=write_steadily, args=(log, 20, count, written)).start()
        wait_for(all_seen, pause=0.02)
    percentiles = statistics.quantiles(delays, n=100)
    heading("Measure", "Result")
    row("`parse` of a small file", f"{parse.seconds:.2f} s, {parse.cpu_seconds:.2f} s of CPU")
    row("`run` on an empty data dir, to its first metric", f"{statistics.median(starts):.1f} s")
    row(
        "Line written to visible, at 1,000 lines/s",
        f"median {percentiles[49] * 1000:.0f} ms, p99 {percentiles[98] * 1000:.0f} ms",
    )


def quiet(bench: Bench) -> None:
    """Two agents side by side, in their second minute: one on quiet files, and one on a busy host's."""
    busy = fleet(bench, 8)
    with Process(TOKENTAIL, "ingest", fleet(bench, 1000), *bench.kafka(bench.new_topic())) as on_quiet, Process(
        TOKENTAIL, "ingest", busy, *bench.kafka(bench.new_topic())
    ) as on_busy:
        agents = {"1,000 quiet files": on_quiet, "8 files of 3 lines/s each": on_busy}
        logs = sorted(busy.iterdir())
        trickle(logs, lines_per_second=24, seconds=60)
        before = {what: agent.so_far() for what, agent in agents.items()}
        trickle(logs, lines_per_second=24, seconds=60)
        heading("Measure", "Result")
        for what, agent in agents.items():
            cost = agent.since(before[what])
            row(
                f"`ingest` following {what}",
                f"{cost.cpu_seconds / cost.seconds:.1%} of a core, {cost.peak_mib:.0f} MiB",
            )


def trickle(logs: list[Path], lines_per_second: int, seconds: int) -> None:
    rng = random.Random(1)
    for n in range(lines_per_second * seconds):
        with logs[n % len(logs)].open("a") as file:
            file.write(f"{decode(n, rng)}\n")
        time.sleep(1 / lines_per_second)


def scrape_cost(bench: Bench, servers: int) -> Cost:
    kafka, port = bench.kafka(bench.new_topic()), free_port()
    with Process(TOKENTAIL, "ingest", fleet(bench, servers), *kafka), Process(
        TOKENTAIL, "export", *kafka, "--idle-after", "1h", *listen(port)
    ) as export:
        wait_for(lambda: total(scrape(port), USED) == 19 * servers, pause=1)
        costs = []
        for _ in range(5 * bench.runs):
            before = export.so_far()
            page = scrape(port)
            costs.append(export.since(before))
            check_count("export", total(page, "llm_server_info"), servers)
        return Cost.median(costs)


def learnt(bench: Bench) -> None:
    """20,000 workers, each of which has seen enough loads to fill its memory, in the exporter's default heap."""
    folder, line = bench.new_folder(), "#token: %d, gen throughput (token/s): %d.25, #queue-req: 0"
    for file in range(20):
        with (folder / f"fleet{file}.log").open("w") as log:
            for n in range(144):
                running, stamp = 2 + n // 4 % 9 * 10, f"2026-03-02 10:{n // 6:02d}:{n % 6}0"
                text = f"[{stamp}] Decode batch, #running-req: {running}, {line % (running * 1001, running * 47)}"
                log.writelines(f"s{file}-{server} | {text}\n" for server in range(1000))
    kafka, port = bench.kafka(bench.new_topic()), free_port()
    export_command = (TOKENTAIL, "export", *kafka, "--idle-after", "1h", *listen(port))
    heading("20,000 workers with full memories", "Seconds for a scrape", "Peak RSS, MiB")
    with Process(TOKENTAIL, "ingest", folder, *kafka):
        for when in ("as learnt", "after a restart"):
            with Process(*export_command) as export:
                wait_for(lambda: total(scrape(port), USED) == 20_000 * 82 * 1001, pause=5)
                saves = total(scrape(port), "tokentail_exporter_state_saves_total")
                wait_for(lambda: total(scrape(port), "tokentail_exporter_state_saves_total") > saves, pause=5)
                before = export.so_far()
                page = scrape(port)
                cost = export.since(before)
                check_count("export", page.count("llm_decode_speed_ratio{"), 20_000)
                row(when, f"{cost.seconds:.1f}", f"{cost.peak_mib:.0f}")


def files_cost(bench: Bench, files: int) -> Cost:
    folder = fleet(bench, files)
    return Cost.median(
        Process(TOKENTAIL, "ingest", "--once", folder, *bench.kafka(bench.new_topic())).finish()
        for _ in range(bench.runs)
    )


def lines_cost(bench: Bench, lines: int) -> Cost:
    jobs = Jobs(bench, SGLANG, lines)
    cost = Cost.median(jobs.ingest() for _ in range(bench.runs))
    shutil.rmtree(jobs.folder)
    return cost


def scale(bench: Bench) -> None:
    heading("Job", "Size", "Seconds", "Peak RSS, MiB", "Ten times that: seconds", "Peak RSS, MiB", "Time ratio")
    for job, unit, measure, size in [
        ("`ingest --once`", "lines", lines_cost, bench.lines // 10),
        ("`ingest --once`", "files", files_cost, 1000),
        ("a scrape of `export`", "servers", scrape_cost, 1000),
    ]:
        small, large = measure(bench, size), measure(bench, 10 * size)
        figures = [f"{figure:.3g}" for cost in (small, large) for figure in (cost.seconds, cost.peak_mib)]
        row(job, f"{size:,} {unit}", *figures, f"{large.seconds / small.seconds:.1f}x")


def soak(bench: Bench) -> None:
    """Thirty minutes of `run` at 1,000 lines/s, rotated and gzipped every ten seconds."""
    port, log = free_port(), bench.new_folder() / "server.log"
    heading("Minutes", "Lowest heap, MiB", "RSS, MiB", "Threads", "Open files")
    with start_run(bench, log, port) as run:
        heaps = []
        for turn in range(180):
            write_steadily(log, turn * 10_000, 10_000, [])
            rotate(log, turn)
            page = scrape(port)
            heaps.append(total(page, 'jvm_memory_used_bytes{area="heap",}') / 2**20)
            if len(heaps) == 30:
                row(
                    (turn + 1) // 6,
                    f"{min(heaps):.0f}",
                    run.status("VmRSS") // 1024,
                    run.status("Threads"),
                    f"{total(page, 'process_open_fds'):.0f}",
                )
                heaps.clear()
        wait_for(lambda: total(scrape(port), USED) == 1_799_999)
        check_count("run", total(scrape(port), "tokentail_ingest_lines_recognised_total"), 1_800_000)


def rotate(log: Path, turn: int) -> None:
    def rotated(number: int, suffix: str = "") -> Path:
        return Path(f"{log}.{1_800_000_000 + number}{suffix}")

    log.rename(rotated(turn))
    log.touch()
    if turn > 0:
        rotated(turn - 1, ".gz").write_bytes(gzip.compress(rotated(turn - 1).read_bytes(), 1))
        rotated(turn - 1).unlink()
    rotated(turn - 5, ".gz").unlink(missing_ok=True)
