"""Usage: PYTHON tests/gpu/kit.py TORCHREADY [--rehearse STANDIN_DIRECTORY]

Compares torchready with a real NVIDIA GPU. It needs this checkout, the executable, nvcc, and a
Python with a CUDA torch; no network, and no other package. A rehearsal does all that needs no
launch, on the stand-in driver.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
DEADLINE = time.monotonic() + 8 * 60 - 15
STANDIN_GPUS = "name=NVIDIA H100 80GB HBM3,arch=90;name=NVIDIA H100 80GB HBM3,arch=90"

KERNEL = """
#include <cuda_runtime.h>
__global__ void store(int *out) { *out = VALUE; }
extern "C" int launch() {
    int *on_gpu, value = -1;
    if (cudaError_t error = cudaMalloc(&on_gpu, sizeof value)) return -error;
    store<<<1, 1>>>(on_gpu);
    if (cudaError_t error = cudaGetLastError()) return -error;
    cudaMemcpy(&value, on_gpu, sizeof value, cudaMemcpyDeviceToHost);
    return value;
}
"""
EXTENSION = """
#include <torch/library.h>
#include <ATen/core/Tensor.h>
__global__ void store(int *out) { *out = VALUE; }
void fill(at::Tensor out) { store<<<1, 1>>>(out.data_ptr<int>()); }
TORCH_LIBRARY(kit, m) { m.def("fill", fill); }
"""
FORKING = """
import os, torch
{before}
if (child := os.fork()) == 0:
    try:
        torch.ones(1, device="cuda").sum().item()
    except BaseException:
        os._exit(1)
    os._exit(0)
raise SystemExit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""


class Kit:
    def __init__(self, executable, standin, folder):
        self.executable, self.rehearses, self.folder = executable, bool(standin), folder
        self.rows = []
        self.env = os.environ | {
            "PYTHONPATH": str(CHECKOUT / "python"),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PATH": f"{executable.parent}:{os.environ['PATH']}",
            "TORCHREADY_CACHE_DIR": str(folder / "cache"),
        }
        self.env.pop("CUDA_VISIBLE_DEVICES", None)
        self.standin = (
            {"LD_LIBRARY_PATH": f"{standin}/nvml:{standin}/cuda", "STANDIN_GPUS": STANDIN_GPUS}
            if standin
            else {}
        )

    def run(self, *command, **env):
        return subprocess.run(
            list(map(str, command)),
            cwd=self.folder,
            env=self.env | env,
            capture_output=True,
            text=True,
            timeout=max(1, DEADLINE - time.monotonic()),
            check=False,
        )

    def python(self, code, **env):
        done = self.run(sys.executable, "-c", code, **env)
        return done.stdout.strip() if done.returncode == 0 else f"failed: {done.stderr[-200:]!r}"

    def json(self, *arguments, **env):
        command = [self.executable, *arguments, "--output-format=json"]
        return json.loads(self.run(*command, **self.standin, **env).stdout)

    def compare(self, what, ours, real):
        """`real` is called only where there is a GPU to ask."""
        theirs = None if self.rehearses else real()
        outcome = "not compared" if self.rehearses else "same" if ours == theirs else "DIFFERS"
        if str(ours).startswith("failed"):
            outcome = "FAILED"
        self.rows.append((what, str(ours), "-" if self.rehearses else str(theirs), outcome))

    def probes(self):
        (probe,) = self.json("probe")["machines"]
        self.compare(
            "probe, beside nvidia-smi",
            sorted((g["uuid"], g["name"], g["arch"], probe["driver"]) for g in probe["gpus"]),
            lambda: sorted(
                tuple(line.split(", "))
                for line in self.run(
                    "nvidia-smi",
                    "--query-gpu=uuid,name,compute_cap,driver_version",
                    "--format=csv,noheader",
                ).stdout.splitlines()
            ),
        )
        code = (
            "import torch as t; print(['GPU-' + str(t.cuda.get_device_properties(i).uuid)"
            " for i in range(t._C._cuda_getDeviceCount())])"
        )
        for value in ("", "0", "1,0", "-1", "0,0", "0,99", probe["gpus"][0]["uuid"][:12]):
            seen = self.json("probe", CUDA_VISIBLE_DEVICES=value)["machines"][0]["gpus"]
            self.compare(
                f"CUDA_VISIBLE_DEVICES={value}, beside torch",
                str([gpu["uuid"] for gpu in seen]),
                lambda value=value: self.python(code, CUDA_VISIBLE_DEVICES=value),
            )
        return probe["gpus"][0]["arch"]

    def forks(self):
        for before in (
            "import torchready; torchready.probe()",
            "torch.cuda.device_count()",
            "torch.cuda.is_available()",
        ):
            (self.folder / "forking.py").write_text(FORKING.format(before=before))
            checked = self.run(self.executable, "forkcheck", "--", sys.executable, "forking.py")
            self.compare(
                f"a child can use CUDA after {before.split()[-1]}",
                "error: a forked child" not in checked.stderr,
                lambda: self.run(sys.executable, "forking.py").returncode == 0,
            )

    def launches(self, arch):
        own = int(arch.replace(".", ""))
        known = sorted(
            set(map(int, re.findall(r"\d+", self.run("nvcc", "--list-gpu-code").stdout)))
        )
        older, newer = [sm for sm in known if sm < own], [sm for sm in known if sm > own]
        archs = [str(sm) for sm in {*older[:1], *older[-1:], own, *newer[:1]}]
        archs += [f"{own}a", f"{own}f", "90a", "100f"]
        (self.folder / "kernel.cu").write_text(KERNEL)
        for sm in sorted(set(archs)):
            for code in (f"sm_{sm}", f"compute_{sm}"):
                library = self.folder / f"lib{code}.so"
                flags = ["-shared", "-Xcompiler=-fPIC", "-DVALUE=7", "kernel.cu", "-o", library]
                if self.run("nvcc", f"-gencode=arch=compute_{sm},code={code}", *flags).returncode:
                    continue  # This nvcc has no such target.
                (result,) = self.json("check", library, "--target=host")["results"]
                launch = f"import ctypes; print(ctypes.CDLL({str(library)!r}).launch())"
                self.compare(
                    f"{code} launches on {arch}",
                    {"gpu": True, "fails": False}.get(result["verdict"], result["verdict"]),
                    lambda launch=launch: self.python(launch) == "7",
                )

    def check_run(self):
        self.standin = {}  # torch itself would take it for a driver.
        (result,) = self.json("check", sys.executable, "--run")["results"]
        steps = [step["outcome"] for step in result["ran"] if step["package"] == "torch"]
        self.compare("check --run", (result["verdict"], set(steps)), lambda: ("gpu", {"passed"}))

    def edits(self, arch):
        load = (
            "import torch, torchready.cpp_extension as c;"
            "c.load('kit', ['extension.cu'], is_python_module=False);"
        )
        use = "t = torch.zeros(1, dtype=torch.int, device='cuda'); torch.ops.kit.fill(t);"
        code = load + ("print('built')" if self.rehearses else use + "print(t.item())")
        for what, value in (("a kernel is built and run", 1), ("and edited and run again", 2)):
            (self.folder / "extension.cu").write_text(EXTENSION.replace("VALUE", str(value)))
            ours = self.python(code, TORCH_CUDA_ARCH_LIST=arch)
            self.compare(what, ours, lambda value=value: str(value))


def obstacle(kit):
    if not shutil.which("nvcc"):
        return "nvcc is not on PATH"
    if kit.python("import torch; print(bool(torch.version.cuda))") != "True":
        return f"{sys.executable} has no CUDA build of torch; name another with PYTHON="
    probe = kit.run(kit.executable, "probe", "--require-gpu", **kit.standin)
    return probe.returncode and f"there is no GPU to test on: {probe.stderr.strip()}"


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("executable", type=lambda text: Path(text).resolve())
    parser.add_argument("--rehearse", type=lambda text: Path(text).resolve())
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        kit = Kit(options.executable, options.rehearse, Path(folder))
        if cause := obstacle(kit):
            sys.exit(f"error: {cause}")
        try:
            arch = kit.probes()
            kit.forks()
            kit.launches(arch)
            kit.check_run()
            kit.edits(arch)
        except subprocess.TimeoutExpired as late:
            kit.rows.append((" ".join(late.cmd)[:60], "8 minutes were not enough", "-", "FAILED"))
    table = [("What", "torchready", "The GPU", "Outcome"), *kit.rows]
    table = [[cell if row[3].isupper() else cell[:60] for cell in row] for row in table]
    widths = [min(60, max(len(row[i]) for row in table)) for i in range(4)]
    for row in table:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    if kit.rehearses:
        print("\nThis was a rehearsal on a stand-in driver. Nothing ran on a GPU.")
    sys.exit(any(row[3].isupper() for row in kit.rows))


if __name__ == "__main__":
    main()
