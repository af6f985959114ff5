"""The engine with torch's real headers, each build of which takes half a minute or more."""

import subprocess

import pytest

from support.cli import torchready
from support.device_tools import cuda_tool
from support.engine import wait_for_background, write_files
from support.environments import conda_torch, current_torch, old_torch_with_numpy2

OP = """#include <torch/extension.h>
#include "factor.h"
torch::Tensor scale(torch::Tensor x) { TORCH_CHECK(x.dim() == 1, "one row"); return x * FACTOR; }
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("scale", &scale); }
"""
KERNEL = """#include <torch/extension.h>
__global__ void kernel(float *x) { x[threadIdx.x] *= 2; }
torch::Tensor scale(torch::Tensor x) {
    if (x.is_cuda()) kernel<<<1, 32>>>(x.data_ptr<float>());
    return x * 2;
}
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("scale", &scale); }
"""
USE = """import torch, {0}
print(int({0}.scale(torch.ones(1))))
try: {0}.scale(torch.ones(1, 1))
except RuntimeError as error: assert "one row" in str(error)"""


def build(prefix, folder, name, source, *arguments, table="", **env):
    """The run, and what the op then makes of 1."""
    start = f'[[tool.torchready.extension]]\nname = "{name}"\ntorch = true\nsources = ["{source}"]'
    write_files(folder, {"pyproject.toml": f"{start}\n{table}"})
    env["TORCHREADY_CACHE_DIR"] = folder.parent / "cache"
    options = ["--python", prefix, "--inplace", "--output-format=json", *arguments]
    run = torchready("build", *options, cwd=folder, env=env, timeout=1200)
    assert run.status == 0, run.stderr
    use = [prefix / "bin" / "python", "-c", USE.format(name)]
    return run, int(subprocess.check_output(use, cwd=folder))


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_precompiled_headers_serve_another_extension(tmp_path, compiler):
    def edit(name, factor):
        write_files(tmp_path / name, {"op.cpp": OP, "factor.h": f"#define FACTOR {factor}"})
        # With this, gcc would not go on without a header that it cannot use.
        table = 'cxx-flags = ["-O0", "-Werror=invalid-pch"]'
        run, value = build(
            current_torch(), tmp_path / name, name, "op.cpp", table=table, CXX=compiler, CI=""
        )
        assert value == factor
        return run.stderr

    assert "precompil" not in edit("first", 2)
    wait_for_background(tmp_path / "cache")
    for name, factor in ("first", 3), ("second", 4):
        assert "op.cpp (with precompiled headers)\n" in edit(name, factor)
    assert edit("first", 2) == ""


@pytest.mark.parametrize("environment", [old_torch_with_numpy2, conda_torch])
def test_the_old_string_abi_and_condas_layout(tmp_path, environment):
    write_files(tmp_path / "op", {"op.cpp": OP, "factor.h": "#define FACTOR 5"})
    assert build(environment(), tmp_path / "op", "op", "op.cpp", "--profile=debug")[1] == 5


def test_a_new_arch_and_an_edited_kernel_leave_the_rest_alone(tmp_path):
    def build_for(archs):
        options = {"table": "lean-headers = true", "CUDA_HOME": cuda_tool("nvcc").parents[1]}
        run, value = build(
            current_torch(), tmp_path / "op", "op", "k.cu", "--arch", archs, **options
        )
        assert value == 2
        return run

    write_files(tmp_path / "op", {"k.cu": KERNEL})
    build_for("8.0")
    write_files(tmp_path / "op", {"k.cu": KERNEL.replace("*= 2", "*= 3")})
    assert "host code is unchanged" in build_for("8.0").stderr
    assert build_for("8.0;9.0").json["extensions"][0]["compiled_archs"] == ["9.0"]
