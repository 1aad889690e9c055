"""Copies what the lab's last runs left to lab/recordings, on which the tests run with no engine."""

import gzip
import shutil
from pathlib import Path

import programs
from tools import TOOLS

KEPT = programs.HERE / "recordings"
LARGEST_PLAIN_BYTES = 50_000
PATTERNS = {
    "scenarios": ["*.log", "*.metrics", "*.truth.json", "*.seen.json"],
    "router": ["router.log", "router.truth.json"],
    # The tools write the same kind of file for either server, so those for one are kept.
    "tools/sglang": [
        *(f"{tool.name}/{tool.summary}" for tool in TOOLS),
        "*/truth.json",
        "sglang/printed.txt",
        "vllm/printed.txt",
        "aiperf/profile_export.jsonl",
        "aiperf/profile_export_aiperf.csv",
        "aiperf/phases/warmup/*.json",
    ],
}


def record(out: Path) -> None:
    for part, patterns in PATTERNS.items():
        files = [file for pattern in patterns for file in (out / part).glob(pattern)]
        target = KEPT / part.partition("/")[0]
        if files:
            shutil.rmtree(target, ignore_errors=True)
        for file in files:
            keep(file, target / file.relative_to(out / part), out)
        print(f"{target}: {len(files)} files" if files else f"{target} stays, since that part has not been run")


def keep(file: Path, target: Path, out: Path) -> None:
    """The only change is that the lab's own folders are all called /lab."""
    content = file.read_bytes().replace(bytes(programs.HOME), b"/lab").replace(bytes(out), b"/lab")
    content = content.replace(bytes(programs.HERE), b"/lab")
    target.parent.mkdir(parents=True, exist_ok=True)
    if len(content) > LARGEST_PLAIN_BYTES:
        target.with_name(target.name + ".gz").write_bytes(gzip.compress(content, mtime=0))
    else:
        target.write_bytes(content)
