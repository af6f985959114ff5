"""`torchready.cpp_extension.load` beside torch's own, on realistic sources. About 20 minutes."""

import os
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from bench.measure import report, report_speedup
from support.cli import environment
from support.device_tools import cuda_tool
from support.engine import wait_for_background
from support.environments import current_torch
from support.paths import BUILD, ROOT

SOURCES = ROOT / "tests/fixtures/extensions"
TIMED = """import importlib, sys, time, timeit, torch
builder, options, factor, source = sys.argv[1:]
start = time.perf_counter()
module = importlib.import_module(builder).load("op", source, **eval(options))
print("seconds", time.perf_counter() - start)
if source.endswith(".cpp"):
    x = torch.ones(1, 1)
    assert module.row_norms(x).item() == int(factor)
    print("call", min(timeit.repeat(lambda: module.row_norms(x), number=5000, repeat=20)) / 5000)
"""
OURS, PEER = "torchready.cpp_extension", "torch.utils.cpp_extension"


class Op:
    """One builder's copy of a source, with an empty cache."""

    def __init__(self, folder: Path, builder: str, name: str, **variables: object) -> None:
        self.builder = builder
        self.source = Path(tempfile.mkdtemp(dir=folder)) / "sources" / name
        self.source.parent.mkdir()
        self.cache = self.source.parents[1] / "cache"
        self.options: dict[str, object] = {}
        self.factor = 1
        self.output = ""
        self.env = environment(
            {
                "CI": "",
                "PATH": f"{BUILD}{os.pathsep}{os.environ['PATH']}",
                "PYTHONPATH": ROOT / "python",
                "PYTHONPYCACHEPREFIX": BUILD / "bytecode",
                "TORCH_EXTENSIONS_DIR": self.cache,
                "TORCHREADY_CACHE_DIR": self.cache,
                "TORCH_NO_COMPILER_WRAPPER": 1,
                **variables,
            }
        )
        self.write()
        # Writes the bytecode, which an installed package has.
        self.python("-c", f"import {builder}")

    def python(self, *arguments: str | Path) -> str:
        command = [current_torch() / "bin" / "python", *arguments]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise RuntimeError(done.stderr)
        return done.stdout + done.stderr

    def write(self) -> None:
        """Each step of the factor adds a line."""
        statements = f"v *= {self.factor};" + "\n" * self.factor
        text = (SOURCES / self.source.name).read_text()
        self.source.write_text(text.replace("// More statements", statements))

    def figure(self, name: str) -> float:
        return float(self.output.partition(f"{name} ")[2].split()[0])

    def load(self) -> float:
        arguments = [self.builder, repr(self.options), str(self.factor)]
        self.output = self.python("-c", TIMED, *arguments, self.source)
        return self.figure("seconds")

    def load_unchanged(self) -> float:
        return statistics.median(self.load() for _ in range(3))

    def edit(self, step: int = 1) -> float:
        self.factor += step
        self.write()
        return self.load()

    def later_edit(self) -> float:
        wait_for_background(self.cache)
        return statistics.median(self.edit() for _ in range(3))

    def move(self) -> float:
        folder = shutil.copytree(self.source.parent, self.cache.with_name("elsewhere"))
        self.source = Path(folder, self.source.name)
        return self.load()


def compare(case: str, ours: float, peer: float, goal: float) -> None:
    report_speedup(case, ours, "torch", peer, goal)


def compare_time(case: str, ours: float, peer: float) -> None:
    figure = f"{ours:.1f} s, torch {peer:.1f} s: {ours / peer:.3g} times its time"
    report(case, figure, "at most 1.1", ours / peer <= 1.1)


def compare_cxx(folder: Path, flags: list[str], goal: float) -> tuple[Op, Op]:
    case = " ".join(["g++", *flags])
    ours, peer = (Op(folder, builder, "ops.cpp", CXX="g++") for builder in (OURS, PEER))
    ours.options = peer.options = {"extra_cflags": flags}
    # torch keeps nothing through an edit, so its first build stands for one.
    peer_build = peer.load()
    compare_time(f"first build, {case}", ours.load(), peer_build)
    compare_time(f"an edit straight after it, {case}", ours.edit(), peer_build)
    compare(f"later edit, {case}", ours.later_edit(), peer_build, goal)
    ours_call, peer_call = (op.figure("call") * 1e6 for op in (ours, peer))
    report(f"a call, {case}", f"{ours_call:.2f} µs, torch {peer_call:.2f} µs", "none", met=True)
    return ours, peer


def with_gcc(folder: Path) -> None:
    ours, peer = compare_cxx(folder, [], 7)
    peer_build = peer.figure("seconds")
    compare("nothing changed", ours.load_unchanged(), peer.load_unchanged(), 3)
    # For these two, torch compiles the source again just as for an edit.
    compare("an edit undone", ours.edit(step=-1), peer_build, 100)
    compare("another folder", ours.move(), peer_build, 100)


def with_optimization(folder: Path) -> None:
    compare_cxx(folder, ["-O3"], 5)


def toolkit_for_torch(folder: Path) -> Path:
    """torch's builder needs the name of the runtime that NVIDIA's wheels leave out."""
    home = folder / "cuda"
    shutil.copytree(cuda_tool("nvcc").parents[1], home)
    (home / "lib" / "libcudart.so").symlink_to(next(home.glob("lib/libcudart.so.*")))
    (headers,) = current_torch().glob("lib/*/site-packages/nvidia/cu*[0-9]/include")
    for header in headers.iterdir():
        if not (home / "include" / header.name).exists():
            (home / "include" / header.name).symlink_to(header)
    return home


def with_cuda(folder: Path) -> None:
    variables = {"CXX": "g++", "CUDA_HOME": toolkit_for_torch(folder), "TORCH_CUDA_ARCH_LIST": 8.0}
    ours, peer = (Op(folder, builder, "softmax.cu", **variables) for builder in (OURS, PEER))
    peer_build = peer.load()
    compare_time("first build, CUDA", ours.load(), peer_build)
    compare("an edit that adds a line to a kernel", ours.edit(), peer_build, 2)
    ours.env["TORCHREADY_FAST_EDITS"] = "1"
    ours.load()
    compare("the same with TORCHREADY_FAST_EDITS=1", ours.later_edit(), peer_build, 10)
    wait_for_background(ours.cache)


def run() -> None:
    for cases in with_gcc, with_optimization, with_cuda:
        with tempfile.TemporaryDirectory() as folder:
            cases(Path(folder))
