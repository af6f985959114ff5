"""Older, conda and torch-less environments, whole and broken. The real import is the oracle."""

import re
import subprocess

import pytest

from support.device_tools import disagreements_with_cuobjdump, libraries_in, listed_by_cuobjdump
from support.environments import (
    breakable_copy,
    conda_torch,
    cuda12_torch,
    current_torch,
    install_over,
    old_torch_with_numpy2,
    other_frameworks,
    site_of,
    uninstall,
    wheel_contents,
)
from support.paths import UV
from support.real_checks import GPUS, assert_healthy, assert_table_row_is_true, errors
from support.tiny_environment import alarms, checked, import_error, only

BESIDE = "scipy.stats, numba, PIL.Image"


def test_cuda_12_is_healthy_even_on_an_old_driver():
    assert_healthy(cuda12_torch(), f"torch, torchvision, {BESIDE}")
    for result in checked(cuda12_torch(), "h100,driver=535", "v100,driver=535"):
        assert (result["verdict"], alarms(result)) == ("gpu", [])


def test_conda_forge_is_healthy():
    assert_healthy(conda_torch(), f"torch, {BESIDE}")
    assert checked(conda_torch())["torch"]["flavor"] == "cu129"


def test_jax_cupy_and_onnxruntime_fail_only_where_they_have_no_code():
    prefix = other_frameworks()
    assert import_error(prefix, "jax, cupy, onnxruntime") is None
    provider = site_of(prefix) / "onnxruntime/capi/libonnxruntime_providers_cuda.so"
    serves_b200 = any(
        code.startswith(("sm_10", "compute")) for code in listed_by_cuobjdump(provider)
    )
    for result in checked(prefix, "host", "host,gpu=h100", *GPUS):
        lacks_code = result["target"].startswith("b200") and not serves_b200
        assert errors(result) == [("no-kernel", "onnxruntime-gpu")] * lacks_code
        # It opens cuDNN by name, so it finds only a copy that the machine itself may have.
        warnings = [each["message"] for each in result["findings"] if each["severity"] == "warning"]
        assert all("libcudnn.so.9, needed by onnxruntime-gpu" in each for each in warnings)
        assert warnings or result["target"].startswith("host")
    assert (
        checked(prefix, "v100")["verdict"] == checked(prefix, "t4,driver=550")["verdict"] == "fails"
    )


@pytest.mark.parametrize("prefix", [cuda12_torch, old_torch_with_numpy2])
def test_the_table_agrees_with_the_wheels(prefix):
    assert_table_row_is_true(prefix())


@pytest.mark.parametrize("prefix", [cuda12_torch, conda_torch, other_frameworks])
def test_device_code_agrees_with_cuobjdump(prefix):
    assert disagreements_with_cuobjdump(libraries_in(prefix())) == {}


def test_numpy_2_under_an_old_torch():
    prefix = old_torch_with_numpy2()
    assert "Numpy is not available" in import_error(prefix, "torch; torch.ones(1).numpy()")
    assert only(checked(prefix), "numpy-abi")["package"] == "torch"
    with breakable_copy(prefix) as copy:
        uninstall(copy, "numpy")
        install_over(copy, "numpy==1.26.4")
        assert import_error(copy, "torch; torch.ones(1).numpy()") is None
        assert alarms(checked(copy)) == []


def test_an_old_torch_on_a_new_gpu_has_one_repair():
    repair = checked(old_torch_with_numpy2(), "rtx-5090")["repair"]
    assert repair["packages"].keys() == {"torch", "torchvision"}


@pytest.mark.parametrize("release", ["0.21.0", "0.24.0", "0.29.1"])
def test_the_torchvision_of_another_torch(release):
    with breakable_copy(cuda12_torch()) as copy:
        uninstall(copy, "torchvision")
        install_over(copy, f"torchvision=={release}")
        assert import_error(copy, "torchvision")
        assert errors(checked(copy)) == [("companion-mismatch", "torchvision")]


@pytest.mark.parametrize("prefix", [cuda12_torch, current_torch])
@pytest.mark.parametrize(
    "library", ["cublas", "cudnn", "cufile", "nccl", "nvjitlink", "cuda_cupti"]
)
def test_a_removed_wheel_is_an_error_unless_the_system_stands_in(prefix, library):
    with breakable_copy(prefix()) as copy:
        (info,) = site_of(copy).glob(f"nvidia_{library}*.dist-info")
        uninstall(copy, info.name.split("-")[0])
        on_host, elsewhere = checked(copy, "host", "h100")
        assert bool(errors(on_host)) == bool(import_error(copy, "torch")), on_host["findings"]
        assert errors(elsewhere) == [("missing-library", "torch")]


def test_a_removed_conda_package():
    with breakable_copy(conda_torch()) as copy:
        for path in [*copy.glob("lib/libcudss*"), *copy.glob("conda-meta/libcudss-*")]:
            path.unlink()
        assert "libcudss.so.0" in import_error(copy, "torch")
        assert errors(checked(copy)) == [("missing-library", "torch")]


@pytest.mark.parametrize(
    ("prefix", "linker", "imports"),
    [
        (old_torch_with_numpy2, "nvidia-nvjitlink-cu12==12.0.140", False),
        # These two load the wheel's own copy by its path.
        (cuda12_torch, "nvidia-nvjitlink-cu12==12.0.140", True),
        (current_torch, "nvidia-nvjitlink==13.0.39", True),
    ],
)
def test_an_old_nvjitlink_on_the_library_path(prefix, linker, imports):
    module = {"LD_LIBRARY_PATH": next(wheel_contents(linker).rglob("libnvJitLink.so*")).parent}
    assert (import_error(prefix(), "torch", module) is None) == imports
    found = [error for error in errors(checked(prefix(), env=module)) if error[0] != "numpy-abi"]
    assert found == ([] if imports else [("shadowed-library", "torch")])


def test_one_nccl_over_another():
    with breakable_copy(current_torch()) as copy:
        install_over(copy, "nvidia-nccl-cu12==2.27.3")
        assert "undefined symbol: nccl" in import_error(copy, "torch")
        result = checked(copy)
        findings = {finding["rule"]: finding for finding in result["findings"]}
        assert errors(result) == [("undefined-symbol", "torch")]
        assert findings["undefined-symbol"]["help"].startswith("uninstall nvidia-nccl-cu12")
        assert findings["file-conflict"]["package"] == "nvidia-nccl-cu12"


def test_unmet_requirements_are_those_that_uv_finds():
    with breakable_copy(cuda12_torch()) as copy:
        for name in ("sympy", "llvmlite", "numpy"):
            uninstall(copy, name)
        install_over(copy, "numpy==1.23.5")
        command = [UV, "pip", "check", "--python", copy / "bin" / "python"]
        report = subprocess.run(command, capture_output=True, text=True, check=False).stderr
        theirs = re.findall(r"package `([\w-]+)` requires `([\w-]+)", report)
        ours = [
            (finding["package"], re.search(r"requires ([\w-]+)", finding["message"])[1])
            for finding in checked(copy)["findings"]
            if finding["rule"] == "requirement-conflict"
        ]
        assert len(theirs) >= 3
        assert sorted(ours) == sorted(theirs)
