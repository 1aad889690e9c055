"""How each engine is started, asked for an answer, and paused."""

import json
import subprocess
import uuid
from dataclasses import dataclass
from pathlib import Path

import programs
from processes import Group, ask, wait_until

MODEL = programs.HOME / "tiny"
# SGLang pauses only for a caller with this key. The tests check that the word reaches no event.
ADMIN_KEY = "PLANTED"


@dataclass(frozen=True)
class Limits:
    """How many requests may run at once, and how many tokens the KV cache holds."""

    running: int = 16
    cache_tokens: int = 16384


@dataclass(frozen=True)
class Call:
    path: str
    body: str = "{}"

    def send(self, port: int) -> None:
        if ask(f"http://127.0.0.1:{port}{self.path}", self.body, {"Authorization": f"Bearer {ADMIN_KEY}"}) is None:
            raise RuntimeError(f"the server refused {self.path}")


@dataclass(frozen=True)
class Engine:
    name: str
    program: programs.Program
    # The command and the environment may hold the {names} that `start` fills in.
    command: str
    settings: dict[str, str]
    # It has begun to start once its log says this, and is ready once this path answers.
    starts_with: str | None
    ready_path: str
    # The share of a core that it gets, so that four engines fit on two cores and a throttle has room to act.
    cores: float
    # Each is a call and the call that undoes it. An engine with no call for sleep falls asleep when it is idle.
    pause: tuple[Call, Call] | None = None
    sleep: tuple[Call, Call] | None = None

    def start(self, log: Path, port: int, limits: Limits = Limits(), more: str = "") -> Group:
        values = {
            "model": model(),
            "port": port,
            "admin_key": ADMIN_KEY,
            "scratch": log.parent / "home" / uuid.uuid4().hex,
            # A token takes a key and a value of 512 two-byte numbers in each of 4 layers. vLLM keeps a block back.
            "cache_bytes": (limits.cache_tokens + 128) * 8192,
            # Ollama has no shared cache, but a context for each running request.
            "slot_tokens": min(1024, 2 * limits.cache_tokens // limits.running),
            **vars(limits),
        }
        first, *rest = (word.format(**values) for word in f"{self.command} {more}".split())
        settings = {key: value.format(**values) for key, value in self.settings.items()}
        return Group([self.program.path(first), *rest], log, settings)

    def wait(self, group: Group, log: Path, port: int) -> None:
        url = f"http://127.0.0.1:{port}"
        wait_until(lambda: group.child.poll() is not None or ask(url + self.ready_path) is not None, self.name)
        if group.child.poll() is not None:
            raise RuntimeError(f"{self.name} did not start: see {log}")
        group.check_loopback()
        if self.name == "ollama":
            recipe = log.parent / "Modelfile"
            recipe.write_text(f"FROM {model()}/tiny.gguf\nPARAMETER top_k 8\nPARAMETER num_thread 1\n")
            create = [self.program.path("ollama"), "create", "tiny", "-f", recipe]
            with Group(create, log.parent / "ollama-create.txt", {"OLLAMA_HOST": url}) as client:
                client.child.wait()


def model() -> Path:
    """The model's folder. The first call writes it."""
    if not (MODEL / "tiny.gguf").exists():
        subprocess.run([programs.SGLANG.path("python"), programs.HERE / "inside" / "model.py", MODEL], check=True)
    return MODEL


SGLANG = Engine(
    "sglang",
    programs.SGLANG,
    """sglang serve --model-path {model} --served-model-name tiny --host 127.0.0.1 --port {port}
    --device cpu --attention-backend torch_native --sampling-backend pytorch --grammar-backend none --sleep-on-idle
    --max-running-requests {running} --max-total-tokens {cache_tokens} --enable-metrics
    --admin-api-key {admin_key}""",
    {
        "PYTHONPATH": str(programs.HERE / "inside"),
        "SGLANG_HOST_IP": "127.0.0.1",
        "SGLANG_USE_CPU_ENGINE": "1",
        # PyTorch's rendezvous over TCP would listen on every interface.
        "SGLANG_DISTRIBUTED_INIT_METHOD_OVERRIDE": "file://{scratch}",
    },
    "server_args=",
    "/ready",
    0.3,
    (Call("/pause_generation", json.dumps({"mode": "in_place"})), Call("/continue_generation")),
    (Call("/release_memory_occupation"), Call("/resume_memory_occupation")),
)
VLLM = Engine(
    "vllm",
    programs.VLLM,
    """vllm serve {model} --served-model-name tiny --host 127.0.0.1 --port {port} --enforce-eager --max-model-len 1024
    --max-num-seqs {running} --kv-cache-memory-bytes {cache_bytes}""",
    {
        "VLLM_NO_USAGE_STATS": "1",
        "VLLM_HOST_IP": "127.0.0.1",
        "VLLM_CPU_OMP_THREADS_BIND": "nobind",
        "VLLM_SERVER_DEV_MODE": "1",
    },
    "Initializing a V1 LLM engine",
    "/health",
    0.3,
    (Call("/pause?mode=keep"), Call("/resume")),
    (Call("/sleep?level=0"), Call("/wake_up")),
)
LLAMA_CPP = Engine(
    "llama.cpp",
    programs.LLAMA_CPP,
    """llama-server -m {model}/tiny.gguf --alias tiny --host 127.0.0.1 --port {port} --threads 1 --metrics
    --parallel {running} --ctx-size {cache_tokens} --kv-unified --cache-ram 0 --sleep-idle-seconds 20""",
    {},
    "loading model",
    "/health",
    0.3,
)
OLLAMA = Engine(
    "ollama",
    programs.OLLAMA,
    "ollama serve",
    {
        "OLLAMA_HOST": "127.0.0.1:{port}",
        "OLLAMA_NUM_PARALLEL": "{running}",
        "OLLAMA_CONTEXT_LENGTH": "{slot_tokens}",
        "OLLAMA_KEEP_ALIVE": "20s",
        "OLLAMA_NO_CLOUD": "1",
    },
    None,
    "/api/version",
    0.15,
)
ALL = {engine.name: engine for engine in (SGLANG, VLLM, LLAMA_CPP, OLLAMA)}
