"""Other people's source packages, each built by torchready and by its own builder. The two must
have the same symbols, device code and results. About 30 minutes."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench.bench_extension import toolkit_for_torch
from bench.measure import report, report_speedup
from support.cli import environment
from support.device_tools import cuda_tool
from support.environments import current_torch
from support.paths import BUILD, EXECUTABLE, ROOT
from support.source_packages import source_package, unpacked

# nvcc makes this from the source's path, and torchready from its name. Its length comes before it.
MODULE_ID = re.compile(r"\d*(_GLOBAL__N_|_INTERNAL_)\w+")
# The source's path, and with -lineinfo the names above as numbers.
UNSTABLE = re.compile(r"\.file\s.*|identifier =.*|\.section\s+\.debug_str\s*\{[^}]*\}")


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.python = current_torch() / "bin/python"
        home = toolkit_for_torch(folder)
        self.env = environment(
            {
                "PATH": os.pathsep.join([str(BUILD), f"{home}/bin", os.environ["PATH"]]),
                "PYTHONPATH": ROOT / "python",
                "PYTHONPYCACHEPREFIX": BUILD / "bytecode",
                "CUDA_HOME": home,
                "TORCH_CUDA_ARCH_LIST": "8.0+PTX",
                "TORCH_EXTENSIONS_DIR": folder / "cache",
                "MAX_JOBS": os.cpu_count(),
            }
        )

    def run(self, *command: str | Path, cwd: Path | None = None, **env: str) -> tuple[float, str]:
        start = time.perf_counter()
        done = subprocess.run(
            command,
            cwd=cwd or self.folder,
            env=self.env | env,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            raise RuntimeError(done.stdout[-8000:] + done.stderr[-8000:])
        return time.perf_counter() - start, done.stdout

    def contents(self, module: Path) -> tuple[set[str], list[str]]:
        """Its own exports, without the inline functions that it happens to keep; and its PTX."""
        table = self.run("nm", "-D", "--defined-only", module)[1].splitlines()
        symbols = {MODULE_ID.sub("", line[17:]) for line in table if line[17] in "TDBR"}
        if b".nv_fatbin" not in module.read_bytes():
            return symbols, []
        text = self.run(cuda_tool("cuobjdump"), "-ptx", module)[1]
        lines = (line.strip() for line in UNSTABLE.sub("", MODULE_ID.sub("", text)).splitlines())
        # Each cubin's header and each PTX, in any order, as the driver takes them.
        return symbols, sorted("".join(lines).split("Fatbin "))

    def compare(self, ours: Path, theirs: Path) -> None:
        (our_symbols, our_code), (symbols, code) = self.contents(ours), self.contents(theirs)
        assert our_symbols == symbols, (ours, our_symbols ^ symbols)
        assert our_code == code, (ours, theirs)


def report_beside(case: str, ours: float, own: float) -> None:
    figure = f"{ours:.0f} s, its own build {own:.0f} s: {own / ours:.3g} times faster"
    report(case, figure, "none", met=True)


# DeepSpeed's builders need only torch, unlike the package around them.
DEEPSPEED = """import importlib, json, sys, time, types, torch, torchready
side, module_name, builder_name = sys.argv[1:]
sys.modules["builders"] = types.ModuleType("builders")
sys.modules["builders"].__path__ = ["op_builder"]
builder = getattr(importlib.import_module(f"builders.{module_name}"), builder_name)()
builder.jit_mode = True
flags = builder.extra_compile_args()
start = time.perf_counter()
if side == "own":
    module = builder.jit_load(verbose=False)
else:
    module = torchready.Op(
        builder.name, builder.sources(), include_dirs=builder.include_paths(),
        cxx_flags=[*flags["cxx"], "-UNDEBUG"], nvcc_flags=[*flags.get("nvcc", []), "-UNDEBUG"],
        link_flags=builder.extra_ldflags(), libraries=builder.libraries_args(),
    ).load()
seconds = time.perf_counter() - start
torch.manual_seed(0)
values, means, squares = torch.randn(100), torch.zeros(100), torch.zeros(100)
if builder.name == "cpu_adam":
    module.create_adam(0, 0.1, 0.9, 0.99, 1e-8, 0.0, True, False)
    module.adam_update(0, 1, 0.1, 0.9, 0.99, 1e-8, 0.0, True, values, values.cos(), means, squares)
    assert means.any()
print(json.dumps([seconds, module.__file__, values.tolist()]))
"""


def deepspeed(bench: Bench) -> None:
    source = unpacked("deepspeed", "0.20.3", bench.folder)
    for names in ("fused_adam", "FusedAdamBuilder"), ("cpu.cpu_adam", "CPUAdamBuilder"):
        commands = ([bench.python, "-c", DEEPSPEED, side, *names] for side in ("own", "ours"))
        outputs = (bench.run(*command, cwd=source)[1] for command in commands)
        own, ours = (json.loads(output.splitlines()[-1]) for output in outputs)
        bench.compare(Path(ours[1]), Path(own[1]))
        assert ours[2] == own[2]
        report_beside(f"DeepSpeed's {names[0].removeprefix('cpu.')}, as an Op", ours[0], own[0])


PUFFER_TORCH = """[[tool.torchready.extension]]
name = "pufferlib._C"
torch = true
sources = ["pufferlib/extensions/pufferlib.cpp"]
gpu-sources = ["pufferlib/extensions/cuda/pufferlib.cu"]
"""
PUFFER_ENVIRONMENT = """[[tool.torchready.extension]]
name = "pufferlib.ocean.NAME.binding"
numpy = true
sources = ["pufferlib/ocean/NAME/binding.c"]
include-dirs = ["raylib-5.5_linux_amd64/include"]
extra-objects = ["raylib-5.5_linux_amd64/lib/libraylib.a"]
defines = ["NPY_NO_DEPRECATED_API=NPY_1_7_API_VERSION", "PLATFORM_DESKTOP"]
c-flags = ["-fwrapv"]
link-flags = ["-Wl,--unresolved-symbols=ignore-all"]
"""
PUFFER_RESULTS = """import glob, importlib.util as util, numpy, torch
(path,) = glob.glob("pufferlib/ocean/squared/binding.*.so")
binding = util.module_from_spec(util.spec_from_file_location("binding", path))
seen, actions = numpy.zeros((4, 25), numpy.uint8), numpy.array([1, 2, 3, 4], numpy.int32)
rewards, ends = numpy.zeros(4, numpy.float32), numpy.zeros((2, 4), bool)
environments = binding.vec_init(seen, actions, rewards, *ends, 4, 7, size=5)
binding.vec_reset(environments, 7)
for _ in range(20):
    binding.vec_step(environments)
    print(seen.tolist(), rewards.tolist())
torch.ops.load_library(*glob.glob("pufferlib/_C.*.so"))
torch.manual_seed(0)
tensors = [torch.rand(3, 8) for _ in range(5)]
torch.ops.pufferlib.compute_puff_advantage(*tensors, 0.99, 0.95, 1.0, 1.0)
print(tensors[-1].tolist())
"""


def pufferlib(bench: Bench) -> None:
    own, ours = (unpacked("pufferlib", "3.0.0", bench.folder / side) for side in ("own", "ours"))
    # Its setup.py downloads what these do not hold, which only one environment needs.
    for name in "raylib-5.5_webassembly", "box2d-web", "box2d-linux-amd64":
        (own / name).mkdir()
    shutil.rmtree(own / "pufferlib/ocean/impulse_wars")
    names = sorted(path.parent.name for path in own.glob("pufferlib/ocean/*/binding.c"))
    tables = [PUFFER_TORCH, *(PUFFER_ENVIRONMENT.replace("NAME", name) for name in names)]
    (ours / "pyproject.toml").write_text("\n".join(tables))
    own_time, _ = bench.run(bench.python, "setup.py", "build_ext", "--inplace", cwd=own)
    our_time, _ = bench.run(EXECUTABLE, "build", "--inplace", "--python", bench.python, cwd=ours)
    modules = list(own.glob("pufferlib/**/*.so"))
    assert len(modules) == len(tables)
    for module in modules:
        bench.compare(ours / module.relative_to(own), module)
    results = {bench.run(bench.python, "-c", PUFFER_RESULTS, cwd=at)[1] for at in (own, ours)}
    assert len(results) == 1
    case = f"PufferLib's torch extension and {len(names)} C environments"
    report_beside(case, our_time, own_time)


SCATTER_RESULTS = """import torch, torch_scatter as scatter
torch.manual_seed(0)
x, index = torch.randn(6, 3), torch.tensor([0, 0, 1, 2, 2, 2])
print(scatter.scatter_max(x, index, dim=0), scatter.segment_coo(x, index, reduce="mean"))
print(scatter.segment_csr(x, torch.tensor([0, 2, 3, 6]), reduce="min"))
"""


def torch_scatter(bench: Bench) -> None:
    def install(side: str, *wrapper: str | Path) -> float:
        pip = [sys.executable, "-m", "pip", "--python", bench.python, "install", "--target", side]
        offline = ["--no-build-isolation", "--no-deps", "--no-index", "--no-cache-dir"]
        archive = source_package("torch_scatter", "2.1.2")
        return bench.run(*wrapper, *pip, *offline, archive, FORCE_ONLY_CUDA="1")[0]

    first, second = (install(side, EXECUTABLE, "build", "--") for side in ("first", "second"))
    report_speedup("a second pip install of torch-scatter", second, "the first", first, 10)
    own = install("own")
    modules = list(bench.folder.glob("own/torch_scatter/*.so"))
    assert modules
    for module in modules:
        bench.compare(bench.folder / "second/torch_scatter" / module.name, module)
    results = (
        bench.run(bench.python, "-c", SCATTER_RESULTS, PYTHONPATH=at) for at in ("own", "second")
    )
    assert len({output for _, output in results}) == 1
    report_beside("the first, through the wrapper", first, own)


def run() -> None:
    for package in deepspeed, pufferlib, torch_scatter:
        with tempfile.TemporaryDirectory() as folder:
            package(Bench(Path(folder)))
