"""One agent scrapes many servers, which all give the page that a real vLLM gave in the lab."""

import gzip
import re
import socketserver
import threading
import time

from harness import HERE, TOKENTAIL, Bench, Process, free_port, heading, listen, row, scrape, total, wait_for

SERVERS = 1000
PAGE = gzip.decompress((HERE.parent / "lab/recordings/scenarios/vllm.metrics.gz").read_bytes())
BEFORE, AFTER = re.split(rb"(?<=\nvllm:generation_tokens_total{)[^\n]*", PAGE)


class Engine(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        self.request.recv(4096)
        page = b'%sengine="0",model_name="tiny"} %d%s' % (BEFORE, 100 * time.monotonic(), AFTER)
        self.request.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(page), page))


class Engines(socketserver.TCPServer):
    request_queue_size = 512


def scrapes(bench: Bench) -> None:
    port = free_port()
    with Engines(("127.0.0.1", 0), Engine) as engines:
        threading.Thread(target=engines.serve_forever, daemon=True).start()
        urls = [f"http://127.0.0.1:{engines.server_address[1]}/{n}/metrics" for n in range(SERVERS)]
        with Process(TOKENTAIL, "ingest", *urls, *bench.kafka(bench.new_topic()), *listen(port)) as agent:
            wait_for(lambda: scrape(port, "/readyz") != "")
            time.sleep(10)
            events, before = total(scrape(port), "tokentail_ingest_events_total"), agent.so_far()
            time.sleep(30)
            events, cost = total(scrape(port), "tokentail_ingest_events_total") - events, agent.since(before)
        engines.shutdown()
    heading("Servers", "Page, KB", "Events/s", "Cores", "Peak RSS, MiB")
    cores = cost.cpu_seconds / cost.seconds
    row(SERVERS, len(PAGE) // 1000, f"{events / cost.seconds:.0f}", f"{cores:.2f}", f"{cost.peak_mib:.0f}")
