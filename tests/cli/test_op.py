"""torchready.Op, on stand-ins for torch, the toolkit and NVIDIA's libraries."""

import textwrap

import pytest
import tomllib

from support.binaries import fat_binary, with_sections
from support.engine import PYTHON, counting_compiler, module_source, standin_toolkit
from support.frontends import Workplace
from support.paths import ROOT
from support.standins import H100, T4, logged_calls, standins

DESCRIPTION = """
import torchready
op = torchready.Op("pkg.m", ["m.cpp"], defines={"VALUE": 1})
gpu_op = torchready.Op("pkg.m", ["m.cpp"], ["kernel.cu"], defines=["VALUE=2"], min_arch="8.0")
"""


@pytest.fixture
def work(tmp_path):
    work = Workplace(tmp_path)
    work.add_standin_torch()
    source = module_source("BASE + VALUE", before="#include <torch/extension.h>")
    work.write({"pkg/__init__.py": "", "m.cpp": source, "kernel.cu": "", "ops.py": DESCRIPTION})
    return work


def shown(work, script, **options):
    return work.shown("from ops import *\n" + textwrap.dedent(script), **options)


def prebuild(work, op="op", command="build_ext --inplace"):
    """As it is when installed, the package is known to setuptools, which then needs no cmdclass."""
    groups = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"]
    points = "".join(f"[{group}]\ntorchready = {groups[group]['torchready']}\n" for group in groups)
    info = "../site/torchready-1.dist-info"
    work.write({f"{info}/METADATA": "Name: torchready\n", f"{info}/entry_points.txt": points})
    setup = f"setuptools.setup(name='pkg', packages=['pkg'], ext_modules=[ops.{op}.extension()])"
    work.write({"setup.py": f"import ops, setuptools\n{setup}"})
    work.run("setup.py", *command.split())


def test_nothing_is_changed_by_a_load_or_by_a_failure(work):
    script = """
        import pickle
        def state():
            return dict(os.environ), pickle.dumps(op), os.getcwd()
        os.chdir("pkg")
        before = state()
        show(bool(op.is_compatible()), op.load("9.0").value, op.load() is op.load())
        op.extension().include_dirs.append("more")
        print("mistake", file=open("../m.cpp", "w"), flush=True)
        show(refusal(op.load, ["8.0"]).partition(":")[0], state() == before)
    """
    env = {"TORCH_CUDA_ARCH_LIST": "7.5"}
    assert shown(work, script, env=env) == [(True, 101, True), ("BuildError", True)]


def test_it_loads_in_a_child_forked_after_cuda_was_initialized(work):
    script = """
        import ctypes, multiprocessing
        ctypes.CDLL("libcuda.so.1").cuInit(0)
        def load(op):
            return torchready.in_bad_fork(), bool(op.is_compatible()), op.load().value
        with multiprocessing.get_context("fork").Pool(2) as pool:
            show(pool.map(load, [op, op]))
    """
    assert shown(work, script, env=standins(H100)) == [[(True, True, 101)] * 2]


def test_is_compatible_says_why_not_without_initializing_cuda(work, tmp_path):
    work.add_standin_torch(cuda="13.0")
    log = tmp_path / "log"

    def reason(gpu, release="13.0", arch_list=None, **variables):
        toolkit = {"CUDA_HOME": standin_toolkit(tmp_path / release, release)}
        script = f"found = gpu_op.is_compatible({arch_list!r}); show(bool(found), found.reason)"
        ((compatible, why),) = shown(work, script, env=standins(gpu, log=log) | toolkit | variables)
        assert compatible == (why is None)
        return why

    assert reason(H100) is None
    assert "8.0" in reason(T4)
    assert reason(T4, TORCH_CUDA_ARCH_LIST="9.0") is None
    assert "8.0" in reason(H100, arch_list=["7.5"], TORCH_CUDA_ARCH_LIST="9.0")
    assert "CUDA 12.8" in reason(H100, "12.8")
    assert "absent" in reason(H100, CXX="absent")
    assert {function for _, function in logged_calls(log)} == {"nvmlInit"}


def test_without_torch_it_is_not_compatible(tmp_path):
    work = Workplace(tmp_path)
    work.write({"ops.py": DESCRIPTION, "m.cpp": ""})
    (why,) = shown(work, "show(op.is_compatible().reason)")
    assert "torch" in why


def test_gpu_sources_are_left_out_with_a_warning(work):
    output = work.run("-c", "import ops; print(ops.gpu_op.load().value)")
    assert "left out kernel.cu" in output
    assert output.endswith("102\n")


def test_a_prebuilt_module_that_fits_needs_no_sources_and_no_compiler(work):
    prebuild(work)
    (work.folder / "m.cpp").unlink()
    script = "show(bool(op.is_compatible()), op.load().value, op.load() is sys.modules['pkg'].m)"
    assert shown(work, script, env={"CXX": "absent"}) == [(True, 101, True)]


def test_a_module_prebuilt_for_another_torch_is_built_again(work, tmp_path):
    prebuild(work)
    work.add_standin_torch(version="2.13.0")
    (error,) = shown(work, "show(refusal(op.load))", env={"CXX": "absent"})
    assert "built for torch 2.14 " in error
    compiler, compiles = counting_compiler(tmp_path, "c++")
    output = work.run("-c", "import ops; print(ops.op.load().value)", env={"CXX": compiler})
    assert "building it from source" in output
    assert (output.splitlines()[-1], len(compiles())) == ("101", 1)


def test_a_source_distribution_has_the_gpu_sources(work):
    prebuild(work, "gpu_op", "sdist")
    listed = (work.folder / "pkg.egg-info/SOURCES.txt").read_text().split()
    assert {"m.cpp", "kernel.cu"} <= set(listed)


def test_defines_mean_what_they_do_in_the_table(work):
    work.write({"m.cpp": module_source("ON + ZERO", before="#ifdef OFF\n#error\n#endif")})
    op = 'torchready.Op("m", ["*.cpp"], defines={"ON": True, "OFF": False, "ZERO": 0})'
    assert shown(work, f"show({op}.load().value)", env={"MAX_JOBS": "auto"}) == [1]


def test_paths_in_flags_start_where_the_op_was_described(work):
    source = module_source("V", before='#include "v.h"')
    work.write({"src/m.cpp": source, "inc/v.h": "#define V 3", "m.map": "{ global: *; };"})
    script = """
        flags = {"cxx_flags": ["-Iinc"], "link_flags": ["-Wl,--version-script=m.map"]}
        op = torchready.Op("m", ["src/m.cpp"], **flags)
        os.chdir("pkg")
        show(op.load().value)
    """
    assert shown(work, script) == [3]


def test_a_relative_cpath_starts_at_the_working_folder(work):
    work.write({"src/m.cpp": module_source("V", before="#include <v.h>"), "inc/v.h": "#define V 4"})
    script = "from torchready.cpp_extension import load; show(load('m', ['src/m.cpp']).value)"
    assert shown(work, script, env={"CPATH": "inc"}) == [4]


def test_a_prebuilt_module_is_judged_by_the_archs_that_a_build_would_take(work):
    work.add_standin_torch(cuda="13.0")
    module = work.folder / "pkg" / f"m{PYTHON['ext_suffix']}"
    with_sections(module, {".nv_fatbin": fat_binary("sm_80")})
    script = """
        for archs in ["8.0", "7.5;8.0", "9.0", "7.5", "bogus"]:
            os.environ.pop("TORCH_CUDA_ARCH_LIST", None)
            by_argument = bool(gpu_op.is_compatible(archs))
            os.environ["TORCH_CUDA_ARCH_LIST"] = archs
            show(by_argument, bool(gpu_op.is_compatible()))
        show(refusal(gpu_op.load, "7.5"))
    """
    env = {"CXX": "absent"}
    *verdicts, error = shown(work, script, env=env)
    assert verdicts == [(True, True)] * 2 + [(False, False)] * 3
    assert "below min_arch 8.0" in error
    assert shown(work, "show(bool(gpu_op.is_compatible()))", env=env) == [True]
    # A build for the same list would have PTX, which this GPU can use.
    script = "show(refusal(gpu_op.load, '8.0'))"
    assert "no GPU code for 9.0" in shown(work, script, env=env | standins(H100))[0]
