"""All that is printed for an example of each rule, and each command's help.

After a change that is meant, run `make snapshots` and read the difference in tests/snapshots.
"""

import os
import re
import sys

import pytest

from support.binaries import CPU, OTHER_CPU, for_other_cpu, rpath
from support.cli import torchready
from support.paths import BUILD, ROOT
from support.pe import WindowsEnvironment
from support.projects import (
    ON_LINUX,
    PYTORCH,
    X86,
    Entry,
    edit,
    index,
    pypi_torch,
    tagged,
    write_project,
)
from support.recipes import SUM, write_recipe
from support.standins import T4, standins
from support.tiny_environment import SUFFIX, Site, TinyEnvironment, calls, defines

SNAPSHOTS = ROOT / "tests" / "snapshots"
PYTHON = "{}.{}".format(*sys.version_info)
PYTHON_TAG = "cp" + PYTHON.replace(".", "")
TABLES_DATE = (ROOT / "data" / "date.txt").read_text().strip()

# For each rule, a function that fills a folder and gives the arguments and variables of `check`.
EXAMPLES = {}


def locked(entries, target="h100", **project):
    def make(folder):
        write_project(folder, entries, **project)
        return [f"--target={target}"] if target else [], {}

    return make


def unlocked(requirements):
    def make(folder):
        (folder / "requirements.txt").write_text(requirements + "\n")
        return ["--target=h100,python=3.12"], {}

    return make


def written(name, text, target="h100"):
    def make(folder):
        (folder / name).write_text(text + "\n")
        return [name, f"--target={target}"], {}

    return make


def recipe(body, *arguments, cuda="12.1.1"):
    def make(folder):
        write_recipe(folder, body)
        TinyEnvironment(folder / ".venv")
        module = {"EBROOTCUDA": "/apps/CUDA", "EBVERSIONCUDA": cuda}
        return ["kit.eb", "--python=.venv", *arguments], module

    return make


def example(make):
    EXAMPLES[make.__name__.replace("_", "-")] = make
    return make


def installed(target="h100"):
    """The example fills a venv, and may give variables."""

    def register(fill):
        def make(folder):
            variables = fill(TinyEnvironment(folder / ".venv"))
            return [".venv", f"--target={target},cpu={CPU}"], variables or {}

        EXAMPLES[fill.__name__.replace("_", "-")] = make

    return register


def source(flavor, condition=""):
    return f'[tool.uv.sources]\ntorch = [{{ index = "{flavor}"{condition} }}]\n' + index(flavor)


CU128 = tagged("torch", "2.9.1+cu128")
ARM_TORCH = tagged("torch", "2.10.0+cu129")
WITH_CUDA = "dependencies = [('CUDA', '12.1.1')]\n"

IMAGE = "FROM nvidia/cuda:12.4.1-{}-ubuntu22.04\nRUN pip install torch==2.6.0\n"
COMPILE = "RUN pip install --no-build-isolation torch-scatter==2.1.2"

EXAMPLES |= {
    "image-arch-list": written("Dockerfile", IMAGE.format("devel") + COMPILE),
    "image-driver": written("Dockerfile", IMAGE.format("base"), "rtx-4090,driver=535"),
    "image-lacks-nvcc": written("Dockerfile", IMAGE.format("base") + COMPILE),
    "pasted-error": written("log.txt", "RuntimeError: operator torchvision::nms does not exist"),
    "torch-replaced": written(
        "install.sh", "pip install torch==2.7.0\npip install torchvision==0.21.0"
    ),
    "build-isolation": locked(
        [Entry("flash-attn", needs=["torch"], platforms=(), sdist=True), *pypi_torch()]
    ),
    "companion-mismatch": locked([CU128, tagged("torchvision", "0.23.0+cu128")]),
    "cpu-only-torch": locked(pypi_torch(), "dgx-spark"),
    "dependency-version": recipe(WITH_CUDA, "--arch=8.0", cuda="12.4.0"),
    "driver-too-old": locked(pypi_torch("2.11.0", "13.0", ON_LINUX), "h100,driver=550"),
    "index-not-explicit": locked(
        [
            tagged("torch", "2.9.1+cu128", needs=["markupsafe"]),
            Entry("markupsafe", "3.0.2", f"{PYTORCH}/cu128"),
        ],
        toml=index("cu128", explicit=False),
    ),
    "ineffective-source": locked(
        [Entry("mjlab", needs=["torch"]), *pypi_torch()], toml=source("cu129")
    ),
    "marker-gap": locked(
        pypi_torch(), toml=source("cu128", ", marker = \"platform_system == 'linux'\"")
    ),
    "missing-checksum": recipe("exts_list = [('alpha', '1.0')]"),
    "missing-dependency": recipe("builddependencies = [('Absent', '1')]"),
    "missing-patch": recipe(
        f"exts_list = [('alpha', '1.0', {{'patches': ['a.patch'], 'checksums': {[SUM, SUM]}}})]"
    ),
    "cpu-only-framework": unlocked("jax==0.10.2"),
    "cudnn-mismatch": unlocked("tensorflow==2.19.0\ntorch==2.6.0"),
    "needs-nvcc": unlocked("torch==2.8.0\ndeepspeed"),
    "mixed-cuda": locked([CU128, Entry("cupy-cuda13x", "13.6.0", platforms=(X86,))]),
    "newer-than-tables": locked(pypi_torch("2.99.0", "13.0", ON_LINUX)),
    "no-kernel": locked(pypi_torch(), "gtx-1080-ti"),
    "no-wheel": locked([CU128, Entry("triton", "3.5.1", platforms=(X86,))], "rtx-4090,os=windows"),
    "known-break": locked(
        [CU128, Entry("diffusers", "0.25.0"), Entry("huggingface-hub", "0.30.0")]
    ),
    "no-library-for-cuda": locked(
        [tagged("torch", "2.8.0+cu129"), Entry("bitsandbytes", "0.46.0")]
    ),
    "numpy-abi": locked([tagged("torch", "2.2.2+cu121"), Entry("numpy", "2.1.0")]),
    "source-mismatch": locked(
        pypi_torch(),
        None,
        toml='[tool.torchready]\ntargets = [{ target = "a100", source = "cu128" }]\n'
        + index("cu128"),
    ),
    "torch-version-split": locked(
        [ARM_TORCH, CU128],
        needs=[
            ARM_TORCH.edge("platform_machine == 'aarch64'"),
            CU128.edge("platform_machine != 'aarch64'"),
        ],
    ),
    "unpublished-source": locked(
        [CU128],
        needs=[],
        extras={"cuda": ["torch"]},
        toml=source("cu128", ', extra = "cuda"') + '[build-system]\nrequires = ["hatchling"]',
    ),
    "unsupported-arch": recipe(WITH_CUDA, "--arch=12.0"),
    "unsupported-parameter": recipe("skipsteps = ['build']"),
    "unsupported-platform": locked([CU128], "h100,python=3.10"),
    "unused-cuda": locked(pypi_torch(), "linux-x86_64,gpu=none"),
    "wrong-gpu-vendor": locked(pypi_torch(), "mi300x"),
}


@example
def stale_lock(folder):
    write_project(folder, pypi_torch(), head="revision = 4")
    edit(folder / "pyproject.toml", '"torch"', '"torch==2.10.0"')
    return ["--target=h100"], {}


@example
def environment_drift(folder):
    torch = tagged("torch", "2.9.1+cpu", pythons=(PYTHON_TAG,))
    write_project(folder, [torch], python=f"=={PYTHON}.*")
    TinyEnvironment(folder / ".venv").torch("2.8.0+cpu", None)
    return [f"--target=linux-{CPU},gpu=none"], {}


@example
def run_failed(folder):
    venv = TinyEnvironment(folder / ".venv")
    venv.torch()
    venv.write("torch/__init__.py", "raise RuntimeError('no start')")
    return [".venv", "--run"], standins(T4)


@installed()
def corrupt_binary(venv):
    module = venv.extension("cut")
    module.write_bytes(module.read_bytes()[:200])


@installed()
def cxx11_abi_mismatch(venv):
    c10 = venv.torch(c10='extern "C" void _ZN3c104warnESs() {}')
    new = "_ZN3c104warnENSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
    venv.extension("fast", calls(new), c10)


@installed("h100,glibc=2.41")
def executable_stack(venv):
    venv.extension("translate", "", "-Wl,-z,execstack")


@installed()
def file_conflict(venv):
    venv.record("onnxruntime-gpu", files=[venv.write("onnxruntime/__init__.py", "gpu")])
    venv.record("onnxruntime", files=[venv.write("onnxruntime/__init__.py", "cpu")])


@installed()
def missing_files(venv):
    venv.record("onnxruntime-gpu", files=[venv.write("onnxruntime/__init__.py", "gpu")])
    (venv.site / "onnxruntime/__init__.py").unlink()


@installed("b300")
def jit_prerequisite(venv):
    banner = "Cuda compilation tools, release 12.8, V"
    venv.record("triton", "3.5.0", files=[venv.write("triton/backends/nvidia/bin/ptxas", banner)])


@installed()
def missing_library(venv):
    venv.torch()
    gone = venv.library("gone/libtorch_cuda_cu.so")
    venv.extension("fast", "", gone)
    gone.unlink()


@installed("h100,driver=580")
def ptx_jit(venv):
    venv.extension("fast", code=["sm_80 compute_80"])


@installed("h100,driver=550")
def ptx_too_new(venv):
    venv.extension("fast", code=["sm_80 compute_80"])


@installed()
def requirement_conflict(venv):
    venv.record("numpy", "2.3.1")
    venv.record("app", requires=["numpy<2.3"])


@installed()
def shadowed_package(venv):
    venv.torch()
    other = Site(venv.prefix.parent / "other")
    other.torch("2.9.1")
    return {"PYTHONPATH": other.site}


@example
def shadowed_library(folder):
    venv = TinyEnvironment(folder / ".venv")
    own = venv.library("fast/lib/libhelper.so.1", defines("help"))
    venv.extension("fast", calls("help"), own, "-Wl,--enable-new-dtags,-rpath,$ORIGIN/lib")
    other = Site(folder / "other").library("libhelper.so.1")
    return [".venv", f"--target=h100,cpu={CPU}"], {"LD_LIBRARY_PATH": other.parent}


@installed()
def symbol_version(venv):
    def runtime(version):
        script = f"{version} {{ global: *; }};"
        return venv.library("runtime/libcxxish.so.6", defines("sort"), versions=script)

    venv.extension("fast", calls("sort"), runtime("CXX_3.4.32"), rpath("$ORIGIN/../runtime"))
    runtime("CXX_3.4.26")
    venv.record("runtime")


@installed()
def undefined_symbol(venv):
    venv.extension("fast", calls("_ZN3c104goneEv"), venv.torch())


@installed()
def wrong_platform(venv):
    module = venv.extension("fast")
    module.write_bytes(for_other_cpu(module.read_bytes()))


def squeezed(row):
    return re.sub("  +", "  ", row)


def masked(text, folder):
    """Hides the folder, the tables' date, and for an environment the facts of this machine."""
    text = text.replace(str(folder), "[TMP]").replace(TABLES_DATE, "[DATE]")
    if not (folder / ".venv").exists():
        return text
    text = text.replace(SUFFIX, "[SUFFIX]").replace(CPU, "[CPU]").replace(OTHER_CPU, "[OTHER CPU]")
    text = re.sub(rf"(?<![\d.]){re.escape(PYTHON)}(\.\d+)?(?!\d)|{PYTHON_TAG}", "[PYTHON]", text)
    # The table's columns are as wide as what was masked.
    rows = r"(?m)^  (target  .*|.*\[PYTHON\]  .*(\n {8}.*)*)"
    return re.sub(rows, lambda found: squeezed(found[0]), text)


def compare(name, text):
    path = SNAPSHOTS / name
    if os.environ.get("TORCHREADY_UPDATE_SNAPSHOTS"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    assert text == path.read_text(encoding="utf-8"), "if this is meant, run `make snapshots`"


def two_openmp_runtimes(folder):
    made = WindowsEnvironment(folder / "venv")
    made.torch(more=["libiomp5md.dll"])
    made.extension("ops", {}, files=[made.dll("ops/libiomp5md.dll")])
    return ["venv", "--target=rtx-4090,os=windows"], {}


EXAMPLES["duplicate-openmp"] = two_openmp_runtimes


def test_each_rule_has_an_example_and_no_snapshot_is_left_over():
    rules = re.findall(r"(?m)^(\S+) +(?:error|warning|note) ", torchready("explain").stdout)
    assert sorted(rules) == sorted(EXAMPLES)
    assert {path.stem for path in SNAPSHOTS.glob("rules/*")} <= set(rules)


@pytest.mark.parametrize("rule", sorted(EXAMPLES))
def test_rule(tmp_path, rule):
    arguments, variables = EXAMPLES[rule](tmp_path)

    def check(form, program=BUILD / "torchready", **more):
        return torchready(
            "check", *arguments, form, cwd=tmp_path, env=variables | more, program=program
        )

    text, data = check("--output-format=full"), check("--output-format=json")
    assert rule in {
        found["rule"] for result in data.json["results"] for found in result["findings"]
    }
    assert text.status == data.status
    assert check("--output-format=json", BUILD / "tests/shuffled_rules", SEED=len(rule)) == data
    whole = f"{text.stdout}{text.stderr}[exit status {text.status}]\n"
    compare(f"rules/{rule}.txt", masked(whole, tmp_path))
    compare(f"rules/{rule}.json", masked(data.stdout, tmp_path))


def test_help():
    def visit(*words):
        text = torchready(*words, "--help").stdout
        compare(f"help/{'-'.join(['torchready', *words])}.txt", text)
        commands = text.partition("\nCommands:\n")[2].partition("\n\n")[0]
        return 1 + sum(visit(*words, line.split()[0]) for line in commands.splitlines())

    assert visit() == len(list((SNAPSHOTS / "help").iterdir()))
