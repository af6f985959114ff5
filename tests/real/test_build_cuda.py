"""The engine with NVIDIA's nvcc, as its wheels install it. The sources leave out torch's headers,
which take a minute and a half to compile."""

import json
import subprocess

import pytest

from support.cli import torchready
from support.cuda_project import KERNEL, cuda_project, ptx
from support.device_tools import cuda_tool
from support.engine import (
    ask,
    module_source,
    standin_torch,
    value_of,
    write_files,
    write_script,
)
from support.environments import current_torch


@pytest.fixture
def project(tmp_path):
    return cuda_project(tmp_path / "project", tmp_path / "cache")


def device_code(result):
    (file,) = torchready("inspect", "--output-format=json", result["path"]).json["files"]
    return sorted(file["device_code"])


def test_the_steps_give_the_code_that_nvcc_does(project):
    stepwise = project.build()
    code = ptx(stepwise)
    assert value_of(stepwise["path"]) == 1
    assert device_code(stepwise) == ["compute_80", "sm_80"]
    assert "fma.rn.f32" in code
    whole = project.run("--output-format=json", env={"PYTORCH_NVCC": f"env {cuda_tool('nvcc')}"})
    assert "front end" not in whole.stderr
    assert ptx(whole.json["extensions"][0]) == code


def test_adding_an_arch_compiles_only_that_one(tmp_path):
    # As with torch's headers, Thrust's namespace is then named after the whole list.
    kernel = "#include <thrust/complex.h>\n" + KERNEL
    project = cuda_project(tmp_path / "project", tmp_path / "cache", kernel=kernel)
    assert project.build("--arch", "9.0")["compiled_archs"] == ["9.0"]
    result = project.build("--arch", "8.0;9.0")
    assert result["compiled_archs"] == ["8.0"]
    assert device_code(result) == ["sm_80", "sm_90"]
    registered = ["readelf", "--string-dump=.rodata", result["path"]]
    names = subprocess.run(registered, capture_output=True, check=True).stdout
    assert b"5scale" in names
    assert b"_SM_" not in names


@pytest.mark.parametrize(
    "use",
    [
        "#include <thrust/complex.h>\n__global__ void k(thrust::complex<float> *x) { *x *= 2; }",
        "__device__ int archs[] = {__CUDA_ARCH_LIST__};",
    ],
)
def test_code_that_depends_on_the_whole_list_is_compiled_again(tmp_path, use):
    project = cuda_project(tmp_path / "project", tmp_path / "cache", kernel=f"{use}\n{KERNEL}")
    project.build("--arch", "8.0")
    assert project.build("--arch", "8.0;9.0")["compiled_archs"] == ["8.0", "9.0"]


def sections(result, tmp_path):
    """The bytes of the code, the constants and the device code."""
    names = [f"--only-section={name}" for name in (".text", ".rodata", ".nv_fatbin")]
    subprocess.run(["objcopy", "-Obinary", *names, result["path"], tmp_path / "bytes"], check=True)
    return (tmp_path / "bytes").read_bytes()


def test_an_edit_inside_a_kernel_keeps_the_host_code(project, tmp_path):
    project.build()
    edited = KERNEL.replace("x[1] * x[2]", "sinf(x[1]) * expf(x[2])")
    project.write({"k.cu": edited})
    run = project.run("--output-format=json")
    assert "host code is unchanged" in run.stderr
    assert sections(run.json["extensions"][0], tmp_path) == sections(
        project.build("--force"), tmp_path
    )

    project.write({"k.cu": edited.replace("return VALUE", "return 8")})
    assert project.value() == 8


def test_text_that_looks_like_a_kernels_body_still_counts(project):
    for value in 1, 2:
        text = f'R"(\n#if 0\n# 1\n{value}\n#endif\n)"[11]'
        project.write({"k.cu": KERNEL.replace("return VALUE", f"return {text} - '0'")})
        assert project.value() == value


def test_a_file_that_the_host_code_embeds_is_read_again(project):
    embed = r"""asm(".pushsection .rodata\n blob: .incbin \"blob.bin\"\n .popsection");
    extern "C" __attribute__((visibility("hidden"))) const char blob[];"""
    for value in 1, 2:
        kernel = KERNEL.replace("x[2]", f"x[{value}]").replace("return VALUE", "return *blob - '0'")
        project.write({"k.cu": f"{embed}\n{kernel}", "blob.bin": str(value)})
        assert project.value() == value


def test_a_wrapper_of_nvcc_and_its_long_options_count(tmp_path):
    flags = 'nvcc-flags = ["--include-path", "a,b"]'
    kernel = "#include <far.h>\n" + KERNEL.replace("return VALUE", "return FAR + N")
    project = cuda_project(tmp_path / "project", tmp_path / "cache", flags, kernel)
    for folder, far, n in ("b", 10, 1), ("b", 10, 2), ("a", 20, 2):
        project.write({f"{folder}/far.h": f"#define FAR {far}\n"})
        script = f'exec {cuda_tool("nvcc")} -DN={n} "$@"'
        project.env["PYTORCH_NVCC"] = write_script(tmp_path / "wrapper", script)
        assert project.value() == far + n


def test_a_header_that_only_device_code_reads_is_an_input(project):
    kernel = KERNEL.replace("namespace", '#ifdef __CUDA_ARCH__\n#include "d.h"\n#endif\nnamespace')
    project.write({"k.cu": kernel, "d.h": ""})
    project.build()
    project.write({"d.h": "#undef VALUE\n#define VALUE 2"})
    result = project.build()
    assert result["reasons"] == ["k.cu: d.h changed"]
    assert "0f40000000" in ptx(result)  # 2.0


def test_reproducible_float_and_the_profiles(tmp_path):
    project = cuda_project(tmp_path / "project", tmp_path / "cache", "reproducible-float = true")
    code = ptx(project.build("--profile", "profile"))
    assert "fma.rn" not in code
    assert ".loc" in code
    assert "debug" in ptx(project.build("--profile", "debug"))


@pytest.mark.parametrize("name", ["two words $HOME", 'it\'s "a,b" `id` arch'])
def test_odd_paths(tmp_path, name):
    outside = tmp_path / name / "outside"
    table = f"nvcc-flags = {json.dumps([f'-I{outside}'])}"
    kernel = KERNEL.replace("value.h", "far.h")
    project = cuda_project(tmp_path / name / "project", tmp_path / name / "cache", table, kernel)
    for value in 1, 2:
        write_files(outside, {"far.h": f"#define VALUE {value}"})
        assert project.value() == value
    assert project.build()["status"] == "cached"


def test_an_error_is_shown_once_and_not_compiled_twice(project):
    project.write({"k.cu": "__global__ void k() { missing(); }"})
    run = project.run()
    assert run.status == 1
    assert run.stderr.count('k.cu(1): error: identifier "missing" is undefined') == 1
    assert "plain command" not in run.stderr


def test_separate_compilation(project):
    caller = "__device__ float halve(float);\n__global__ void k(float *x) { *x = halve(*x); }\n"
    project.write({"k.cu": caller + KERNEL})
    project.write({"d.cu": "__device__ float halve(float x) { return x / 2; }"})
    extension = {"name": "m", "torch": False, "sources": ["m.c", "k.cu", "d.cu"]}
    extension |= {
        "include_dirs": ["include"],
        "nvcc_flags": ["-rdc=true"],
        "dlink_flags": ["-dlink"],
    }
    answer = ask("build", project.cache, project.env, project.folder, extensions=[extension]).json
    assert answer["ok"], answer["error"]
    assert "sm_80" in device_code(answer["extensions"][0])
    assert value_of(answer["extensions"][0]["path"]) == 1


@pytest.mark.parametrize("flags", [["-rdc=true"], ["-rdc", "true", "-arch", "sm_90"]])
def test_relocatable_code_in_the_table_gets_its_device_link(project, flags):
    caller = "__device__ float halve(float);\n__global__ void k(float *x) { *x = halve(*x); }\n"
    project.write({"k.cu": caller + KERNEL})
    project.write({"d.cu": "__device__ float halve(float x) { return x / 2; }"})
    project.describe(f'gpu-sources = ["*.cu"]\nnvcc-flags = {json.dumps(flags)}')
    result = project.build()
    assert value_of(result["path"]) == 1
    assert ("sm_90" if "-arch" in flags else "sm_80") in device_code(result)


def test_a_source_whose_own_name_nvcc_would_misread(project):
    project.write({"a$b,c.cu": KERNEL.replace("value.h", "beside.h")})
    project.describe('gpu-sources = ["a*.cu"]')
    for value in (2, 3):
        project.write({"beside.h": f"#define VALUE {value}\n"})
        assert project.value() == value
    assert project.build()["status"] == "cached"


def test_a_rocm_torch_gets_sources_translated_by_its_own_tool(tmp_path):
    """hipify is the real one. hipcc and ROCm's torch are stand-ins."""
    torch = standin_torch(tmp_path / "site", hip="6.4.43482-0f2d60242")
    (torch / "utils").symlink_to(next(current_torch().glob("lib/*/site-packages/torch/utils")))
    hipcc = """case " $* " in *" -c "*) ;; *) echo "HIP version: 6.4"; exit ;; esac
echo "$*" >"$0.log"
for word; do
    shift
    case $word in --offload-arch=* | -fno-gpu-rdc) ;; *) set -- "$@" "$word" ;; esac
done
exec c++ -x c++ "$@" """
    rocm = tmp_path / "rocm"
    write_script(rocm / "bin" / "hipcc", hipcc)
    write_files(
        rocm,
        {"include/hip/hip_runtime.h": "enum { hipSuccess = 9 };", "lib/libamdhip64.so": "/**/"},
    )
    source = tmp_path / "op" / "m.cu"
    write_files(
        tmp_path, {source: module_source("cudaSuccess", before="#include <cuda_runtime.h>")}
    )

    env = {"ROCM_HOME": rocm, "PYTORCH_ROCM_ARCH": "gfx942", "PYTHONDONTWRITEBYTECODE": "1"}
    request = {"torch": {"folder": torch}, "extensions": [{"name": "m", "gpu_sources": [source]}]}
    answer = ask("build", tmp_path / "cache", env, **request).json
    assert answer["ok"], answer["error"]
    assert answer["extensions"][0]["gpu"] == "rocm"
    assert value_of(answer["extensions"][0]["path"]) == 9
    assert "--offload-arch=gfx942" in (rocm / "bin" / "hipcc.log").read_text()
    again = ask("build", tmp_path / "cache", env, **request).json
    assert again["extensions"][0]["status"] == "cached"
