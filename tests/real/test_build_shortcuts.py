"""What an edit of a kernel skips, and the guards on that, with NVIDIA's nvcc."""

import subprocess
import sys

import pytest

from support.cli import torchready
from support.cuda_project import cuda_project, ptx
from support.engine import module_source, value_of, wait_for_background
from support.environments import current_torch

KERNEL = "__global__ void scale(float *x) {\n    x[0] = 2;\n}\n"
LAUNCH = "void launch(float *x) { scale<<<1, 1>>>(x); }\n"


@pytest.fixture
def project(tmp_path):
    flags = 'nvcc-flags = ["-std=c++20", "--expt-relaxed-constexpr", "-isystem", "library"]'
    return cuda_project(tmp_path / "project", tmp_path / "cache", flags)


def build(project, text):
    project.write({"k.cu": text})
    result = project.build()
    return result, "\n".join(result["shortcuts"])


@pytest.mark.parametrize(
    ("before", "line", "keeps_host"),
    [
        ("int at(const char *, unsigned n) { return n; }", "at(__FILE__, __LINE__)", True),
        (
            "typedef unsigned uint32_t; struct At { const char *file; uint32_t n; };",
            "At{__FILE__, static_cast<uint32_t>(__LINE__)}.n",
            True,
        ),
        ("", "__LINE__", False),
        ("#include <source_location>", "std::source_location::current().line()", False),
        (
            "struct At { int n; At(int, int n = __builtin_LINE()) : n(n) {} };"
            "int of(At at) { return at.n; }",
            "of(0)",
            False,
        ),
        (
            "constexpr int at(const char *, int n) { return n; }",
            "[] { constexpr int n = at(__FILE__, __LINE__); return n; }()",
            False,
        ),
    ],
)
def test_the_host_knows_its_line_after_one_is_added_to_a_kernel(project, before, line, keeps_host):
    for added in 0, 2:
        kernel = KERNEL.replace("x[0] = 2;", "x[1]++;\n" * added + "x[0] = 2;")
        host = f'extern "C" int from_cuda() {{ return {line}; }}'
        result, way = build(project, f"{before}\n{kernel}{LAUNCH}{host}")
        assert value_of(result["path"]) == 6 + added
    assert ("host code is unchanged" in way) == keeps_host
    assert "failed" not in way


def test_a_body_that_the_host_can_depend_on_counts(project):
    for size, number in (1, 10), (2, 10), (2, 20):
        functions = f"__device__ constexpr int size() {{ return {size}; }}\n"
        functions += f"__host__ __device__ int both() {{ return {number}; }}\n"
        host = 'extern "C" int from_cuda() { return sizeof(char[size()]) + both(); }'
        assert value_of(build(project, functions + host)[0]["path"]) == size + number


def test_a_new_variable_in_a_kernel_reaches_the_host(project):
    start = "template <int N> __device__ float table[N];\n"
    host = 'extern "C" int from_cuda() { return 1; }'
    build(project, start + KERNEL + LAUNCH + host)
    result, way = build(project, start + KERNEL.replace("= 2", "= table<7>[0]") + LAUNCH + host)
    assert "host code was compiled, since the kernels that it launches changed" in way
    assert b"tableILi7E" in subprocess.check_output(["nm", result["path"]])


LIBRARY = """#pragma once
#include <tuple>
namespace library {
struct Hidden;
struct Fields { struct Hidden *first; virtual void unused() {} int second; };
template <class T> struct Size { static constexpr int value = 1; };
template <> struct Size<Fields> { static constexpr int value = sizeof(Fields); };
struct Number { int n; };
__device__ inline int operator+(Number a, Number b) { return a.n * b.n; }
__device__ inline int twice(Number a) { return 2 * a.n; }
template <class T> __global__ void empty() {}
inline void *never_called() { return (void *)empty<void>; }
}
struct Anything { template <class T> __device__ Anything(T) {} };
__device__ inline int operator%(const Anything &, const Anything &) { return 0; }
"""
SLICED = """#include <library.h>
struct Own {};
template <class T> __device__ auto has_modulo(T t, int) -> decltype(t % t) { return 111; }
template <class T> __device__ int has_modulo(T, long) { return 222; }
__global__ void k(int *x) { *x = VALUE; }
extern "C" int from_cuda() { return 1; }
"""


@pytest.fixture
def earned(project):
    project.env["TORCHREADY_FAST_EDITS"] = 1
    project.write({"library/library.h": LIBRARY})
    assert "not sliced until" in build(project, SLICED.replace("VALUE", "0"))[1]
    wait_for_background(project.cache)
    return project


def test_a_slice_has_all_that_an_edit_can_name(earned):
    value = "library::Size<library::Fields>::value + twice(library::Number{*x})"
    value += " + (library::Number{3} + library::Number{*x}) + std::get<0>(std::tuple(*x))"
    result, way = build(earned, SLICED.replace("VALUE", value))
    assert "from a slice" in way
    assert "failed" not in way
    sliced = ptx(result)
    wait_for_background(earned.cache)
    assert earned.build()["status"] == "cached"
    # Without the option, the sliced result is not used.
    del earned.env["TORCHREADY_FAST_EDITS"]
    whole = earned.build()
    assert whole["compiled_archs"] == ["8.0"]
    assert ptx(whole) == sliced


def test_a_wrong_slice_is_discarded_and_told_of_once(earned):
    """The operator is found only through a conversion to a class that nothing names."""
    result, _ = build(earned, SLICED.replace("VALUE", "has_modulo(Own(), 0)"))
    assert "222" in ptx(result)
    wait_for_background(earned.cache)
    result = earned.build()
    assert "do not trust its results" in result["warnings"][0]
    assert "111" in ptx(result)
    result, way = build(earned, SLICED.replace("VALUE", "5"))
    assert not result["warnings"]
    assert "its slice does not give the same device code" in way


def test_an_error_in_a_slice_is_tried_again_in_full(earned):
    result, way = build(earned, SLICED.replace("VALUE", "Own() % Own()"))
    assert "tried again with fewer shortcuts" in way
    assert value_of(result["path"]) == 1
    earned.write({"k.cu": SLICED.replace("VALUE", "missing")})
    assert earned.run().status == 1


@pytest.mark.parametrize("nvcc", ["$CUDA_HOME/bin/nvcc", "$CMAKE_CUDA_COMPILER_LAUNCHER $CUDACXX"])
def test_a_wrapped_build_compiles_only_the_new_arch(project, nvcc):
    def said(archs):
        flags = " ".join(f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in archs)
        script = f"{nvcc} -I$PWD/include -I$CUDA_HOME/include {flags} -c $PWD/k.cu -o k.o"
        command = ["build", "--python", sys.executable, "--", "sh", "-c", script]
        run = torchready(*command, cwd=project.folder, env=project.env)
        assert run.status == 0, run.stderr
        return run.stderr

    assert said([80]).endswith("device code was compiled for 8.0\n")
    assert said([80, 90]).endswith("device code was compiled for 9.0\n")
    (file,) = torchready("inspect", "--output-format=json", project.folder / "k.o").json["files"]
    assert sorted(file["device_code"]) == ["sm_80", "sm_90"]


SETUP = """from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
setup(name="k", ext_modules=[CUDAExtension("k", ["m.cpp", "k.cu"], include_dirs=[{include!r}])],
      cmdclass=dict(build_ext=BuildExtension.with_options(use_ninja={ninja})))
"""


@pytest.mark.parametrize("ninja", [True, False])
def test_torchs_own_builder_takes_a_second_copy_from_the_cache(tmp_path, ninja):
    for copy, said in ("first", "Compiled 2 sources"), ("second", "took 2 from the cache"):
        project = cuda_project(tmp_path / copy, tmp_path / "cache")
        setup = SETUP.format(include=str(project.folder / "include"), ninja=ninja)
        source = module_source("from_cuda()", "k", 'extern "C" int from_cuda();')
        project.write({"setup.py": setup, "m.cpp": source})
        (project.folder / "pyproject.toml").unlink()
        command = [current_torch() / "bin/python", "setup.py", "build_ext"]
        run = torchready("build", "--", *command, cwd=project.folder, env=project.env, timeout=300)
        assert run.status == 0, run.stdout + run.stderr
        assert said in run.stderr
