"""Runs each benchmark tool against a server, and sets what tokentail reads of it beside the server's counters."""

import json
import re
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import programs
from engines import Engine, model
from observer import TOKENTAIL
from processes import Group, ask, free_port

# What every tool is asked for.
ASKED = {"requests": 12, "concurrency": 2, "input": 100, "output": 20}


@dataclass(frozen=True)
class Tool:
    name: str
    program: programs.Program
    command: str
    # Where it leaves its summary.
    summary: str


TOOLS = [
    Tool(
        "sglang",
        programs.SGLANG,
        """python -m sglang.benchmark.server_traffic --backend sglang-oai --base-url {url} --model {model}
        --served-model-name tiny --dataset-name random-ids --random-input-len {input} --random-output-len {output}
        --random-range-ratio 1 --num-prompts {requests} --max-concurrency {concurrency} --warmup-requests 0
        --output-details --output-file result.jsonl""",
        "result.jsonl",
    ),
    Tool(
        "vllm",
        programs.VLLM,
        """vllm bench serve --base-url {url} --model {model} --served-model-name tiny --dataset-name random
        --input-len {input} --output-len {output} --num-prompts {requests} --max-concurrency {concurrency}
        --save-result --save-detailed --result-filename result.json""",
        "result.json",
    ),
    Tool(
        "guidellm",
        programs.GUIDELLM,
        """guidellm run --backend kind=openai_http,target={url},model=tiny --tokenizer kind=hf_auto,model={model}
        --profile kind=concurrent,streams={concurrency} --constraint kind=max_requests,count={requests}
        --data kind=synthetic_text,prompt_tokens={input},output_tokens={output} --output kind=json,path=result.json
        --disable-progress""",
        "result.json",
    ),
    Tool(
        "aiperf",
        programs.AIPERF,
        """aiperf profile --url {url} --model tiny --tokenizer lab/tiny --endpoint-type chat --streaming --ui none
        --isl {input} --osl {output} --request-count {requests} --concurrency {concurrency} --warmup-request-count 2
        --no-gpu-telemetry --no-server-metrics --artifact-dir .""",
        "profile_export_aiperf.json",
    ),
    Tool(
        "evalscope",
        programs.EVALSCOPE,
        """evalscope perf --url {url}/v1/chat/completions --model tiny --tokenizer-path {model} --api openai
        --dataset random --min-prompt-length {input} --max-prompt-length {input} --max-tokens {output}
        --number {requests} --parallel {concurrency} --no-test-connection --no-timestamp --outputs-dir .""",
        "**/benchmark_summary.json",
    ),
    Tool(
        "inference-perf",
        programs.INFERENCE_PERF,
        "inference-perf --config_file config.yml",
        "summary_lifecycle_metrics.json",
    ),
    Tool(
        "genai-bench",
        programs.GENAI_BENCH,
        """genai-bench benchmark --api-backend openai --api-base {url} --api-key none --api-model-name tiny
        --model-tokenizer {model} --task text-to-text --traffic-scenario D({input},{output})
        --num-concurrency {concurrency} --max-requests-per-run {requests} --max-time-per-run 1
        --experiment-folder-name result""",
        "result/D*.json",
    ),
]


def inference_perf_config(url: str) -> str:
    def exactly(tokens: int) -> dict[str, int]:
        return {"min": tokens, "max": tokens, "mean": tokens, "std_dev": 0}

    stage = {"num_requests": ASKED["requests"], "concurrency_level": ASKED["concurrency"]}
    data: dict[str, object] = {f"{side}_distribution": exactly(ASKED[side]) for side in ("input", "output")}
    data["type"] = "random"
    config = {
        "load": {"type": "concurrent", "stages": [stage], "num_workers": 1},
        "api": {"type": "completion", "streaming": True},
        "server": {"type": "vllm", "model_name": "tiny", "base_url": url},
        "tokenizer": {"pretrained_model_name_or_path": str(model())},
        "data": data,
        "storage": {"local_storage": {"path": "."}},
    }
    return json.dumps(config)


def cache_the_tokenizer(home: Path) -> None:
    """When it is offline, aiperf takes no folder, but only a name in Hugging Face's cache."""
    entry, revision = home / ".cache/huggingface/hub/models--lab--tiny", "0" * 40
    (entry / "refs").mkdir(parents=True)
    (entry / "refs" / "main").write_text(revision)
    shutil.copytree(model(), entry / "snapshots" / revision, ignore=shutil.ignore_patterns("*.gguf", "*.safetensors"))


def run_tools(engine: Engine, names: list[str], folder: Path) -> str:
    port, log = free_port(), folder / f"{engine.name}.log"
    lines = [
        f"### {engine.program.package} {engine.program.version}",
        "",
        "| Tool | Workload | Concurrency | Requests | Prompt tokens | Generated tokens | The server counted |",
        "|---|---|---|---|---|---|---|",
    ]
    with engine.start(log, port) as server:
        engine.wait(server, log, port)
        for tool in TOOLS:
            if tool.name in names:
                cells = run_tool(tool, f"http://127.0.0.1:{port}", folder / engine.name / tool.name)
                lines.append(f"| {tool.program.package} {tool.program.version} | {' | '.join(cells)} |")
    return "\n".join([*lines, ""])


def run_tool(tool: Tool, url: str, folder: Path) -> list[str]:
    folder.mkdir(parents=True)
    (folder / "config.yml").write_text(inference_perf_config(url))
    cache_the_tokenizer(folder / "home")
    first, *rest = (word.format(url=url, model=model(), **ASKED) for word in tool.command.split())
    before = tokens_counted(url)
    with Group([tool.program.path(first), *rest], folder / "printed.txt", {"ENABLE_UI": "false"}) as run:
        while run.child.poll() is None:
            run.check_loopback()
            time.sleep(1)
    prompt, generated = (now - then for now, then in zip(tokens_counted(url), before))
    summary = next(folder.glob(tool.summary), None)
    if summary is None:
        return [f"It left no summary: see {folder / 'printed.txt'}"]
    truth: dict[str, object] = {"program": tool.program.package, "version": tool.program.version, **ASKED}
    (folder / "truth.json").write_text(json.dumps({**truth, "prompt_tokens": prompt, "generated_tokens": generated}))
    printed = subprocess.run([TOKENTAIL, "parse", summary], capture_output=True, text=True).stdout
    runs = [event for event in map(json.loads, printed.splitlines()) if event["type"] == "benchmark"] or [{}]
    read = [
        runs[0].get(key, "") for key in ("workload", "concurrency", "requests", "prompt_tokens", "completion_tokens")
    ]
    return [*map(str, read), f"{prompt} and {generated}"]


def tokens_counted(url: str) -> list[int]:
    """The prompt tokens and the generated tokens on the server's own /metrics."""
    page = ask(f"{url}/metrics") or ""
    patterns = (rf"^\w+:{kind}_tokens_total\S* (\S+)$" for kind in ("prompt", "generation"))
    return [round(sum(map(float, re.findall(pattern, page, re.MULTILINE)))) for pattern in patterns]
