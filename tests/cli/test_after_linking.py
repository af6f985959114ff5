"""What is opened, chosen or compiled after the import has linked."""

import pytest

from support.binaries import library, rpath, runpath, soname
from support.tiny_environment import TinyEnvironment, alarms, calls, defines, only
from support.unlocked import checked

HERE = "host,gpu=h100,driver=580"
OPENS_CNN = """
void *dlopen(const char *, int);
__attribute__((constructor)) void use(void) {
    if (!dlopen("libcudnn_cnn.so.77", 2)) __builtin_trap();
}
"""


@pytest.fixture
def venv(tmp_path):
    return TinyEnvironment(tmp_path / "my env")


def add_cudnn_user(venv):
    front = venv.library("user.libs/libcudnn-0a1b2c3d.so.77.1.0", OPENS_CNN)
    venv.write("user/__init__.py", "from . import _C")
    module = venv.module(
        "user._C", calls("use"), front, runpath("$ORIGIN/../user.libs"), code=["sm_90"]
    )
    venv.record("user", files=[front, module, venv.site / "user/__init__.py"])


def add_cudnn_part(venv):
    part = venv.library("nvidia/cudnn/lib/libcudnn_cnn.so.77")
    venv.record("nvidia-cudnn-cu12", "9.1.0", files=[part])
    return part


def test_a_library_that_is_opened_by_name_and_lies_out_of_sight(venv):
    add_cudnn_user(venv)
    assert "libcudnn_cnn.so.77" in only(venv.check(HERE), "missing-library")["message"]
    part = add_cudnn_part(venv)
    assert venv.import_error("user")
    assert (
        f'export LD_LIBRARY_PATH="{part.parent}"'
        in only(venv.check(HERE), "missing-library")["help"]
    )
    only(venv.check("h100"), "missing-library", "warning")
    assert alarms(venv.check("host,gpu=none")) == []
    on_path = {"LD_LIBRARY_PATH": str(part.parent)}
    assert venv.import_error("user", on_path) is None
    assert [alarms(result) for result in venv.check(HERE, "h100", env=on_path)] == [[], []]


def test_the_systems_copy_of_a_part_of_cudnn_is_second_best(venv, tmp_path):
    add_cudnn_user(venv)
    env = {"LD_LIBRARY_PATH": str(library(tmp_path / "cuda/libcudnn_cnn.so.77").parent)}
    assert alarms(venv.check(HERE, env=env)) == []
    add_cudnn_part(venv)
    only(venv.check(HERE, env=env), "missing-library", "warning")


def test_what_torch_has_loaded_is_found(venv):
    add_cudnn_user(venv)
    part = add_cudnn_part(venv)
    venv.torch(needs=[part, runpath("$ORIGIN/../../nvidia/cudnn/lib")])
    assert venv.import_error("user")
    assert venv.import_error("torch, user") is None
    assert "import torch first" in only(venv.check(HERE), "missing-library", "warning")["help"]
    venv.write("user/__init__.py", "import torch\nfrom . import _C")
    assert alarms(venv.check(HERE)) == []


@pytest.mark.parametrize(
    ("version", "cuda", "env", "fails"),
    [
        ("0.46.0", "12.9", {}, True),
        ("0.46.0", "12.8", {}, False),
        ("0.46.0", "12.9", {"BNB_CUDA_VERSION": "128"}, False),
        ("0.50.0", "12.9", {}, False),
        ("0.50.0", "13.0", {}, True),
    ],
)
def test_a_library_that_is_chosen_by_torchs_cuda(venv, version, cuda, env, fails):
    venv.torch(cuda=cuda)
    for name in ("cpu", "cuda118", "cuda128"):
        venv.library(f"bitsandbytes/libbitsandbytes_{name}.so")
    venv.record("bitsandbytes", version)
    assert alarms(venv.check("h100", env=env)) == [("no-library-for-cuda", "error")] * fails


def test_the_same_from_the_catalog_with_a_repair(tmp_path):
    index = "--extra-index-url WHL/cu129\n"
    result = checked(tmp_path, index + "torch==2.8.0+cu129\nbitsandbytes==0.46.0")
    assert "CUDA 12.9" in only(result, "no-library-for-cuda")["message"]
    assert list(result["repair"]["packages"]) == ["bitsandbytes"]


@pytest.mark.parametrize(
    ("name", "release", "severity"),
    [("cudnn", "9.1.0", "error"), ("cudnn", "9.10.0", None), ("nccl", "9.1.0", "warning")],
)
def test_an_older_copy_with_the_same_symbols(venv, tmp_path, name, release, severity):
    file = f"lib{name}.so.9"
    own = venv.library(f"nvidia/{name}/lib/{file}", defines("work"))
    venv.record(f"nvidia-{name}-cu12", "9.10.2", files=[own])
    needs = [own, runpath(f"$ORIGIN/../../nvidia/{name}/lib")]
    venv.torch(needs=needs, requires=[f"nvidia-{name}-cu12==9.10.2"])
    other = library(tmp_path / "module" / f"lib{name}.so.{release}", defines("work"), soname(file))
    (other.parent / file).symlink_to(other.name)
    here, elsewhere = venv.check(HERE, "h100", env={"LD_LIBRARY_PATH": str(other.parent)})
    assert alarms(here) == ([("shadowed-library", severity)] if severity else [])
    assert alarms(elsewhere) == ([("shadowed-library", "warning")] if severity else [])


@pytest.mark.parametrize(
    ("version", "nvcc", "expected"),
    [
        ("0.16.9", None, [("needs-nvcc", "error")]),
        ("0.20.3", None, [("needs-nvcc", "warning")]),
        ("0.16.9", "11.8", [("needs-nvcc", "warning")]),
        ("0.16.9", "12.4", []),
    ],
)
def test_a_package_that_runs_nvcc(venv, tmp_path, version, nvcc, expected):
    venv.torch()
    venv.write("deepspeed/__init__.py")
    venv.record("deepspeed", version)
    if nvcc:
        library(
            tmp_path / "cuda/bin/nvcc", f'char b[] = "Cuda compilation tools, release {nvcc}, V";'
        )
    here, elsewhere = venv.check(HERE, "h100", env={"CUDA_HOME": str(tmp_path / "cuda")})
    assert (alarms(here), alarms(elsewhere)) == (expected, [])


def test_a_libstdcxx_that_is_older_than_the_compilers(venv, tmp_path):
    venv.torch()
    assert alarms(venv.check(HERE)) == []
    script = "GLIBCXX_3.4.19 { global: *; };"
    old = library(tmp_path / "old/libstdc++.so.6", "", soname("libstdc++.so.6"), versions=script)
    # On LD_LIBRARY_PATH it would also reach the sanitizers' runtime.
    venv.torch(needs=[old, rpath(str(old.parent))])
    result = venv.check(HERE)
    assert "GLIBCXX_3.4.19" in only(result, "jit-prerequisite", "warning")["causes"][0]


def test_a_library_that_every_build_of_the_gpu_module_links(venv, tmp_path):
    c10 = venv.torch()
    absent = library(tmp_path / "libnuma.so.77", "", soname("libnuma.so.77"))
    venv.write("kernels/__init__.py", "import torch")
    venv.module("kernels.extra", "", c10, code=["sm_90"])
    for arch in ("90", "100"):
        venv.module(f"kernels.sm{arch}.ops", "", c10, absent, code=[f"sm_{arch}"])
    venv.record("kernels")
    assert "apt-get install libnuma1" in only(venv.check(HERE), "missing-library")["help"]


def test_a_cpu_build_over_the_gpu_build(venv, tmp_path):
    for name in ("onnxruntime-gpu", "onnxruntime"):
        venv.record(name, "1.20.1", files=[venv.write("onnxruntime/capi/state.py", f"# {name}")])
    assert ("file-conflict", "error") in alarms(venv.check("h100"))
    assert ("file-conflict", "warning") in alarms(venv.check("host,gpu=none"))
    result = checked(
        tmp_path,
        "onnxruntime==1.32.0\nonnxruntime-gpu[cuda,cudnn]==1.32.0\nnvidia-cublas",
        "h100,driver=580,python=3.12",
    )
    assert (result["verdict"], alarms(result)) == ("cpu", [("file-conflict", "error")])
