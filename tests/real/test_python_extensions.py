"""cpp_extension and Op with real torch and nvcc. The sources avoid torch's slow headers."""

import pytest

from support.engine import module_source
from support.forkcheck import forkcheck
from support.frontends import AWKWARD_SETUP, device_code, with_real_torch
from support.standins import H100, T4, standins

KERNEL = "__global__ void fill(float *out) { *out = 1; }"


@pytest.fixture
def work(tmp_path):
    work = with_real_torch(tmp_path)
    work.write({"pkg/__init__.py": "", "m.cpp": module_source("VALUE"), "kernel.cu": KERNEL})
    return work


def test_names_arguments_and_answers_are_torchs(work):
    script = """
        import inspect
        from torch.utils import cpp_extension as theirs
        from torchready import cpp_extension as ours

        def parameters(function):
            listed = inspect.signature(function).parameters.values()
            return [(each.name, each.default) for each in listed if each.kind != each.KEYWORD_ONLY]

        def answers(ce):
            return (
                ce.CUDA_HOME, ce.ROCM_HOME, ce.IS_HIP_EXTENSION, ce.get_cxx_compiler(),
                ce.include_paths(), ce.library_paths(),
                [(ce.check_compiler_is_gcc(name), ce.check_compiler_ok_for_platform(name),
                  repr(ce.get_compiler_abi_compatibility_and_version(name)))
                 for name in ("g++", "clang++-19", "absent")],
            )

        show(set(theirs.__all__) ^ set(ours.__all__))
        functions = (name for name in ours.__all__ if name.islower())
        show([n for n in functions if parameters(vars(ours)[n]) != parameters(vars(theirs)[n])])
        show(answers(ours))
        show(answers(theirs))
        show([list({*vars(theirs)[name]("cuda")} - {*vars(ours)[name]("cuda")})
              for name in ("include_paths", "library_paths")])
    """
    missing, unlike, ours, theirs, lacking = work.shown(script)
    assert (missing, unlike) == ({"SyclExtension"}, [])
    assert ours == theirs
    assert not any(lacking)


def test_unlike_torchs_it_does_not_initialize_cuda(work):
    def initializations(*arguments):
        return forkcheck(work.folder, *arguments, env=work.env).report["initializations"]

    python = f"--python={work.python}"
    assert initializations("--import=torch.utils.cpp_extension", python)
    assert not initializations("--import=torchready.cpp_extension", python)
    uses = """if True:
        import torchready
        from torchready.cpp_extension import CUDA_HOME, BuildExtension, load
        del __import__("os").environ["TORCH_CUDA_ARCH_LIST"]
        assert torchready.Op("m", "m.cpp", "kernel.cu").is_compatible()
        open("loaded", "w").write(str(load("m", ["m.cpp", "kernel.cu"], ["-DVALUE=1"]).value))
    """
    assert not initializations("--", work.python, "-c", uses)
    assert (work.folder / "loaded").read_text() == "1"


def test_a_pybind11_module_is_replaced_when_its_text_changes(work):
    script = r"""
        from torchready.cpp_extension import load_inline
        def build(value):
            text = ["#include <pybind11/pybind11.h>", f"int answer() {{ return {value}; }}"]
            return load_inline("m", text, functions={"answer": 'The "one"\\tanswer.\n'},
                               no_implicit_headers=True, with_pytorch_error_handling=False)
        first, second = build(1), build(2)
        show(first.answer(), second.answer(), build(1) is first, second.__name__)
        show(second.answer.__doc__.strip().splitlines()[-1])
    """
    assert work.shown(script) == [(1, 2, True, "m"), 'The "one"\tanswer.']


def test_an_awkward_setup_py(work):
    work.write({"setup.py": AWKWARD_SETUP, "plain.c": module_source("VALUE", "plain")})
    work.run("setup.py", "build_ext", "--inplace")
    assert work.shown("import torch; from pkg import m, plain; show(m.value, plain.value)") == [
        (2, 7)
    ]
    assert device_code(next(work.folder.glob("pkg/m.*.so"))) == {"sm_80"}


def test_relocatable_device_code_is_linked(work):
    setup = """
        from setuptools import setup
        from torchready.cpp_extension import BuildExtension, CUDAExtension
        flags = {"cxx": ["-DVALUE=3"], "nvcc": ["-rdc=true"]}
        sources = ["m.cpp", "a.cu", "b.cu"]
        ours = CUDAExtension("pkg.m", sources, dlink=True, extra_compile_args=flags)
        setup(name="pkg", ext_modules=[ours], cmdclass={"build_ext": BuildExtension})
    """
    work.write({"a.cu": "__device__ int one(); __global__ void fill(int *out) { *out = one(); }"})
    work.write({"b.cu": "__device__ int one() { return 1; }", "setup.py": setup})
    work.run("setup.py", "build_ext", "--inplace")
    assert work.shown("import torch; from pkg import m; show(m.value)") == [3]


BF16 = "#ifndef BF16_AVAILABLE\n#define BF16_AVAILABLE 0\n#endif"
OP = 'import torchready\nop = torchready.Op("pkg.m", ["m.cpp"], ["kernel.cu"])\n'


def test_an_op_builds_in_a_bad_fork_for_the_argument_the_variable_or_the_gpu(work):
    work.write({"m.cpp": module_source("BF16_AVAILABLE", before=BF16)})
    script = """if True:
        import torch
        torch.cuda.is_available()
        if os.fork() == 0:
            modules = [op.load("7.5;8.6"), op.load()]
            del os.environ["TORCH_CUDA_ARCH_LIST"]
            show(torchready.in_bad_fork(), [(m.value, m.__file__) for m in [*modules, op.load()]])
            os._exit(0)
        os.wait()
    """
    ((in_bad_fork, modules),) = work.shown(OP + script, env=standins(H100))
    assert in_bad_fork
    assert [(bf16, device_code(path)) for bf16, path in modules] == [
        (0, {"sm_75", "sm_86", "compute_86"}),
        (1, {"sm_80", "compute_80"}),
        (1, {"sm_90", "compute_90"}),
    ]


def test_a_prebuilt_op_is_taken_only_by_a_gpu_that_it_has_code_for(work):
    setup = """if True:
        from setuptools import setup
        from torchready.cpp_extension import BuildExtension
        setup(name="pkg", ext_modules=[op.extension("9.0")], cmdclass={"build_ext": BuildExtension})
    """
    work.write({"m.cpp": module_source("1"), "setup.py": OP + setup})
    work.run("setup.py", "build_ext", "--inplace")
    (prebuilt,) = work.folder.glob("pkg/*.so")
    assert device_code(prebuilt) == {"sm_90"}
    del work.env["TORCH_CUDA_ARCH_LIST"]
    load = OP + "show(op.load().__file__)"
    assert work.shown(load, env=standins(H100)) == [str(prebuilt)]
    assert device_code(*work.shown(load, env=standins(T4))) == {"sm_75", "compute_75"}
