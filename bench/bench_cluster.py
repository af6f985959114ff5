"""`check` for a file of 10,000 nodes in 10 kinds, beside reading the file with jq."""

import json
import subprocess
import tempfile
from pathlib import Path

from bench.measure import report, seconds
from support.paths import EXECUTABLE, ROOT

NODES = 10_000
GPUS = [
    ("Tesla V100-SXM2-32GB", "7.0"),
    ("Tesla T4", "7.5"),
    ("NVIDIA A100-SXM4-80GB", "8.0"),
    ("NVIDIA L40S", "8.9"),
    ("NVIDIA H100 80GB HBM3", "9.0"),
]
DRIVERS = [("535.104.05", "12.2"), ("580.95.05", "13.0")]


def node(number: int) -> dict[str, object]:
    """As `probe` saves one machine. The kinds alternate, so no range shortens a list of nodes."""
    name, arch = GPUS[number % len(GPUS)]
    driver, cuda = DRIVERS[number % len(DRIVERS)]
    gpus = [
        {"name": name, "arch": arch, "uuid": f"GPU-{number:08x}-{i:027x}", "memory": 80 << 30}
        for i in range(4)
    ]
    system = {"name": f"node{number:05}", "os": "linux", "cpu": "x86_64", "glibc": "2.34"}
    return {**system, "driver": driver, "cuda": cuda, "source": "nvml", "gpus": gpus}


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "cluster.json"
        machines = [node(number) for number in range(NODES)]
        path.write_text(json.dumps({"schema_version": 1, "machines": machines}, indent=2))
        check: list[str | Path] = [EXECUTABLE, "check", ROOT / "examples/spark-fixed", "-t", path]
        done = subprocess.run([*check, "--output-format=json"], capture_output=True, check=False)
        answer = json.loads(done.stdout)
        if (len(answer["results"]), answer["cluster"]["nodes"]) != (10, NODES):
            raise RuntimeError("the nodes were not merged into their 10 kinds")
        ours, peer = seconds(check, runs=10), seconds(["jq", ".", path], runs=10)
    figure = f"{ours * 1e3:.0f} ms, jq {peer * 1e3:.0f} ms: {ours / peer:.2g} of its time"
    report("check, 10,000 nodes in 10 kinds", figure, "under 5 times its time", ours < 5 * peer)
