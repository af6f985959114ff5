"""Real packages that install, link, and then fail; and healthy ones that must get no error."""

import subprocess
import sys

import pytest

from support.environments import (
    breakable_copy,
    current_torch,
    install_over,
    site_of,
    uninstall,
    venv,
)
from support.paths import BUILD, DEV_HOME, EXECUTABLE, ROOT
from support.real_checks import errors
from support.real_stacks import STACKS, real_stack
from support.tiny_environment import checked, import_error

HERE = "host,gpu=h100,driver=580"


def finding(result, rule):
    return next(finding for finding in result["findings"] if finding["rule"] == rule)


def nvidia_folders(prefix):
    return ":".join(map(str, site_of(prefix).glob("nvidia/*/lib")))


@pytest.mark.parametrize("name", [*STACKS, "torch"])
def test_a_healthy_environment_has_no_error(name):
    prefix = current_torch() if name == "torch" else real_stack(name) / ".venv"
    env = {"LD_LIBRARY_PATH": nvidia_folders(prefix)} if name == "faster-whisper" else {}
    assert [errors(result) for result in checked(prefix, HERE, "h100", env=env)] == [[], []]


@pytest.mark.parametrize(
    "name", ["jax", "tensorflow", "onnxruntime", "warp", "faster-whisper", "audio"]
)
def test_each_framework_adds_on_the_cpu(name):
    result = checked(real_stack(name) / ".venv", options=["--run"])
    assert ("CPU", "passed") in [(step["launch"], step["outcome"]) for step in result["ran"]]
    assert "failed" not in [step["outcome"] for step in result["ran"]]


def test_ctranslate2_does_not_find_the_cudnn_beside_it():
    with breakable_copy(real_stack("faster-whisper") / ".venv") as prefix:
        uninstall(prefix, "ctranslate2")
        install_over(prefix, "ctranslate2==4.5.0")
        found = finding(checked(prefix, HERE), "missing-library")
        assert "libcublas.so.12" in found["message"]
        export = found["help"].splitlines()[-1]
        opens = f"{prefix}/bin/python -c 'import ctypes; ctypes.CDLL(\"libcublas.so.12\")'"
        assert subprocess.run(opens, shell=True, check=False).returncode
        subprocess.run(f"{export}; {opens}", shell=True, check=True)
        subprocess.run(
            f"{export}; {EXECUTABLE} check {prefix} --target {HERE}", shell=True, check=True
        )


def test_bitsandbytes_from_before_this_cuda():
    with breakable_copy(current_torch()) as prefix:
        install_over(prefix, "bitsandbytes==0.46.0")
        assert ("no-library-for-cuda", "bitsandbytes") in errors(checked(prefix, "h100"))


def test_xformers_on_a_gpu_after_hopper():
    with breakable_copy(current_torch()) as prefix:
        install_over(prefix, "xformers==0.0.30")
        blackwell, hopper = checked(prefix, "rtx-5090", "h100")
        assert ("known-break", "xformers") in set(errors(blackwell)) - set(errors(hopper))


def test_deepspeed_without_nvcc():
    with breakable_copy(current_torch()) as prefix:
        install_over(prefix, "deepspeed==0.16.9")
        assert errors(checked(prefix, HERE, env={"CUDA_HOME": "/nonexistent"})) == [
            ("needs-nvcc", "deepspeed")
        ]
        assert errors(checked(prefix, HERE)) == []


def test_onnxruntime_over_its_gpu_build():
    with breakable_copy(real_stack("onnxruntime") / ".venv") as prefix:
        install_over(prefix, "onnxruntime==1.32.0")
        has_cuda = "onnxruntime as o; assert 'CUDAExecutionProvider' in o.get_available_providers()"
        assert import_error(prefix, has_cuda)
        assert ("file-conflict", "onnxruntime") in errors(checked(prefix, "h100"))


def test_a_known_break_is_what_the_import_says():
    prefix = venv("old-diffusers", "diffusers==0.25.0", "huggingface-hub==0.30.0")
    said = finding(checked(prefix), "known-break")["causes"][0].removeprefix("the message is: ")
    assert said in import_error(prefix, "diffusers.utils")


def test_each_range_of_the_advisories_ends_where_the_real_releases_say():
    script = ROOT / "scripts" / "check_advisories.py"
    table = ROOT / "data" / "advisories.tsv"
    subprocess.run([sys.executable, "-B", script, table, DEV_HOME / "advisories"], check=True)


def test_the_gpu_kit_refuses_without_a_gpu_and_says_when_it_only_rehearsed():
    kit = [current_torch() / "bin" / "python", ROOT / "tests" / "gpu" / "kit.py", EXECUTABLE]
    refusal = subprocess.run(kit, capture_output=True, text=True, check=False)
    assert (refusal.returncode, "there is no GPU to test on" in refusal.stderr) == (1, True)
    table = subprocess.check_output([*kit, f"--rehearse={BUILD}/tests/standins"], text=True)
    print(table)
    assert "Nothing ran on a GPU" in table
    assert table.count("not compared") > 20
