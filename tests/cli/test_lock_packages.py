"""Packages that do not install, or do not go with the torch beside them."""

import pytest

from support.projects import (
    ARM,
    EVERY_PLATFORM,
    ON_LINUX,
    PYTORCH,
    X86,
    Entry,
    edit,
    finding,
    pypi_torch,
    result,
    results,
    runtime,
    summary,
    tagged,
    write_project,
)

MISMATCH = ["fails", "error companion-mismatch"]


def compiled(name, version, **more):
    return Entry(name, version, platforms=EVERY_PLATFORM, **more)


def github_wheel(label, name="flash-attn"):
    """Its tag is in the file's name alone."""
    return Entry(name, "2.8.3", platforms=("linux_x86_64",), wheel_version=f"2.8.3+{label}")


def test_a_python_that_torch_has_no_wheel_for(tmp_path):
    write_project(tmp_path, pypi_torch("2.8.0", pythons=("cp312", "cp313")), python=">=3.12")
    edit(tmp_path / "uv.lock", f"cu12-12.8.90-cp312-cp312-{X86}", f"cu12-12.8.90-py3-none-{X86}")
    guessed = result(tmp_path, "h100")
    assert (guessed["python"], summary(guessed)) == ("3.13", ["gpu", "note no-wheel"])
    assert "allows Python 3.14" in finding(guessed, "no-wheel")["message"]

    named = result(tmp_path, "h100,python=3.14")
    assert summary(named) == ["fails", "error no-wheel"]
    assert named["torch"]["wheel"] is None
    assert "use PyPI's torch 2.9.0" in finding(named, "no-wheel")["help"]


@pytest.mark.parametrize(
    "pin",
    ["3.14\n", "\ufeff# ours\r\n3.14.2\r\n", "cpython@3.14", "cpython-3.14.0-linux-x86_64-gnu"],
)
def test_a_pinned_python_is_the_one_used(tmp_path, pin):
    write_project(tmp_path, [tagged("torch", "2.8.0+cu128")], python=">=3.12")
    (tmp_path / ".python-version").write_text(pin)
    checked = result(tmp_path, "h100")
    assert (checked["python"], summary(checked)) == ("3.14", ["fails", "error no-wheel"])
    assert summary(result(tmp_path, "h100,python=3.12")) == ["gpu"]


def test_an_index_without_a_wheel_for_the_platform(tmp_path):
    write_project(tmp_path, [tagged("torch", "2.8.0+cu128", (X86,))])
    checked = result(tmp_path, "dgx-spark")
    assert summary(checked) == ["fails", "error no-wheel"]
    assert "use torch 2.8.0+cu129" in finding(checked, "no-wheel")["help"]


def test_a_source_distribution_is_enough(tmp_path):
    write_project(tmp_path, [Entry("tool", platforms=(X86,), sdist=True)])
    assert summary(result(tmp_path, "macos-arm64")) == ["none"]


@pytest.mark.parametrize("target", ["macos-arm64", "linux-x86_64,python=3.11"])
def test_a_target_that_the_lock_excludes(tmp_path, target):
    write_project(
        tmp_path,
        pypi_torch(),
        head=f'supported-markers = ["{ON_LINUX}"]',
        toml=f'[tool.uv]\nenvironments = ["{ON_LINUX}"]',
    )
    checked = result(tmp_path, target)
    assert summary(checked) == ["fails", "error unsupported-platform"]
    assert (checked["torch"], checked["packages"]) == (None, None)


@pytest.mark.parametrize("python", [">=3.12.4", "==3.12.3", "<=3.12", ">=3.12,<3.12.8"])
def test_a_minor_stands_for_a_patch_release_that_the_lock_allows(tmp_path, python):
    write_project(tmp_path, pypi_torch(), python=python)
    assert summary(result(tmp_path, "h100,python=3.12")) == ["gpu"]


def test_unasked_platforms_fail_the_check_only_when_all_do(tmp_path):
    some = write_project(tmp_path / "some", [Entry("triton", platforms=(X86, ARM))])
    warned = ["fails", "warning no-wheel"]
    assert list(map(summary, results(some))) == [["gpu"], ["gpu"], warned, warned]
    every = write_project(tmp_path / "all", [Entry("triton", platforms=("linux_s390x",))])
    assert list(map(summary, results(every))) == [["fails", "error no-wheel"]] * 4


@pytest.mark.parametrize(
    ("torch", "companion", "expected"),
    [
        ("2.8.0+cu128", tagged("torchaudio", "2.11.0+cu128"), MISMATCH),
        ("2.12.0+cu130", tagged("torchaudio", "2.11.0+cu130"), ["gpu"]),
        ("2.12.0+cu132", tagged("torchaudio", "2.11.0+cu130"), MISMATCH),
        ("2.15.0+cu132", tagged("torchaudio", "2.11.1+cu130"), ["gpu"]),
        # Its metadata allows torch 2.11, yet its library takes three functions of a later one.
        ("2.12.0+cu130", tagged("torchaudio", "2.11.1+cu130"), ["fails", "error undefined-symbol"]),
        ("2.9.1+cu128", compiled("torchvision", "0.23.0"), MISMATCH),
        ("2.9.1+cu128", compiled("torchvision", "0.24.1"), ["gpu"]),
        ("2.9.1+cu126", compiled("torchvision", "0.24.1"), ["gpu"]),
        ("2.9.1+cu130", compiled("torchvision", "0.24.1"), MISMATCH),
        ("2.9.1+cu128", compiled("torchvision", "0.24.0"), ["gpu", "warning companion-mismatch"]),
        ("2.9.1+cu128", tagged("torchvision", "0.24.1+cpu"), ["gpu", "warning companion-mismatch"]),
        ("2.15.0+cu132", compiled("torchvision", "0.29.1"), ["gpu"]),
        ("2.8.0+cu128", compiled("torchcodec", "0.9.0"), MISMATCH),
        ("2.9.1+cu128", tagged("torchcodec", "0.9.0+cpu"), ["gpu"]),
        ("2.8.0+cu128", compiled("xformers", "0.0.30"), MISMATCH),
        ("2.8.0+cu128", compiled("torchvision", "0.99.0"), ["unknown"]),
        ("2.8.0+cu128", github_wheel("cu12torch2.8cxx11abiTRUE"), ["gpu"]),
        ("2.8.0+cu128", github_wheel("cu12torch2.7cxx11abiTRUE"), MISMATCH),
        ("2.8.0+cu128", github_wheel("cu12torch2.8cxx11abiFALSE"), ["gpu"]),
        ("2.6.0+cu124", github_wheel("cu12torch2.6cxx11abiFALSE"), ["gpu"]),
        ("2.6.0+cu126", github_wheel("cu12torch2.6cxx11abiFALSE"), MISMATCH),
        ("2.10.0+cu128", github_wheel("cu128torch2100"), ["gpu"]),
        ("2.10.0+cu128", github_wheel("cu128.torch210"), ["gpu"]),
        ("2.7.1+cu128", github_wheel("cu128torch271"), ["gpu"]),
        ("2.8.0+cu128", github_wheel("pt27cu128", "torch-scatter"), MISMATCH),
    ],
    ids=lambda value: getattr(value, "name", None),
)
def test_companions(tmp_path, torch, companion, expected):
    write_project(tmp_path, [tagged("torch", torch), companion])
    checked = result(tmp_path, "h100")
    assert summary(checked) == expected


def test_the_help_names_the_companion_that_fits(tmp_path):
    write_project(tmp_path, [tagged("torch", "2.8.0+cu128"), tagged("torchaudio", "2.11.0+cu128")])
    help_text = finding(result(tmp_path, "h100"), "companion-mismatch")["help"]
    assert "`uv add torchaudio==2.8.0`" in help_text


def test_a_cuda_torchvision_beside_a_cpu_torch(tmp_path):
    write_project(tmp_path, [tagged("torch", "2.8.0+cpu"), compiled("torchvision", "0.23.0")])
    assert summary(result(tmp_path, "linux-x86_64")) == MISMATCH
    assert summary(result(tmp_path, "linux-aarch64")) == ["cpu"]


def test_an_untagged_torchvision_on_a_cuda_index_is_no_mismatch(tmp_path):
    vision = Entry("torchvision", "0.24.1", f"{PYTORCH}/cu130", platforms=(ARM,))
    write_project(tmp_path, [tagged("torch", "2.9.1+cu130"), vision])
    assert summary(result(tmp_path, "dgx-spark")) == ["gpu"]


@pytest.mark.parametrize(
    ("torch", "numpy", "target", "expected"),
    [
        ("2.2.2+cu121", "2.1.0", "a100", ["gpu", "error numpy-abi"]),
        ("2.2.2+cu121", "1.26.4", "a100", ["gpu"]),
        ("2.3.0+cu121", "2.1.0", "a100", ["gpu"]),
        ("2.4.0+cu121", "2.1.0", "a100,os=windows", ["gpu", "warning numpy-abi"]),
    ],
)
def test_numpy_2(tmp_path, torch, numpy, target, expected):
    write_project(tmp_path, [tagged("torch", torch), Entry("numpy", numpy)])
    assert summary(result(tmp_path, target)) == expected


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        (
            [compiled("vllm", "0.22.0")],
            ["unknown", "warning missing-library", "warning mixed-cuda", "note ptx-jit"],
        ),
        ([compiled("cupy-cuda13x", "13.6.0")], ["gpu", "warning mixed-cuda"]),
        ([compiled("cupy-cuda12x", "13.4.1")], ["gpu"]),
        (
            [
                Entry("nixl", needs=["nixl-cu12", "nixl-cu13"]),
                Entry("nixl-cu12"),
                Entry("nixl-cu13"),
            ],
            ["gpu"],
        ),
        ([Entry("nvidia-nvjitlink-cu12", "12.6.85")], ["gpu", "warning mixed-cuda"]),
        ([Entry("nvidia-nvjitlink-cu12", "12.9.86")], ["gpu"]),
        ([Entry("onnxruntime"), Entry("onnxruntime-gpu")], ["cpu", "error file-conflict"]),
        (
            [Entry("nvidia-nccl-cu12"), Entry("nvidia-nccl-cu13")],
            ["gpu", "warning mixed-cuda", "warning file-conflict"],
        ),
        # CUDA 13's own libraries have a folder of their own.
        ([runtime("12.9"), runtime("13.0")], ["gpu", "warning mixed-cuda"]),
    ],
)
def test_other_cuda_packages(tmp_path, others, expected):
    write_project(tmp_path, [tagged("torch", "2.11.0+cu129"), *others])
    assert summary(result(tmp_path, "h100")) == expected


EXTRA_BUILD = "[tool.uv.extra-build-dependencies]\n"


@pytest.mark.parametrize(
    ("name", "toml", "warned"),
    [
        ("torch-discounted-cumsum", "", True),
        ("flash-attn", '[tool.uv]\nno-build-isolation-package = ["Flash_Attn"]', False),
        ("flash-attn", "[tool.uv]\nno-build-isolation = true", False),
        (
            "flash-attn",
            EXTRA_BUILD + 'flash-attn = [{requirement = "torch", match-runtime = true}]',
            False,
        ),
        ("own-op", EXTRA_BUILD + 'own-op = ["torch"]', True),
        ("own-op", EXTRA_BUILD + 'own-op = ["torch==2.9.1"]', False),
        ("julius", "", False),
    ],
)
def test_build_isolation(tmp_path, name, toml, warned):
    source = Entry(name, needs=["torch"], platforms=(), sdist=True)
    write_project(tmp_path, [source, *pypi_torch()], toml=toml)
    checked = result(tmp_path, "h100", "--ignore=needs-nvcc")
    assert summary(checked) == ["gpu"] + ["warning build-isolation"] * warned


def test_platforms_with_different_releases_whatever_the_target(tmp_path):
    def locked(arm_version):
        arm, x86 = tagged("torch", arm_version), tagged("torch", "2.9.1+cu128")
        needs = [
            arm.edge("platform_machine == 'aarch64'"),
            x86.edge("platform_machine != 'aarch64'"),
        ]
        return result(write_project(tmp_path, [arm, x86], needs=needs), "h100")

    assert summary(locked("2.9.1+cu129")) == ["gpu"]
    split = finding(locked("2.10.0+cu129"), "torch-version-split")
    assert split["severity"] == "warning"
    assert "2.10.0 on linux-aarch64" in split["causes"]


def test_a_failure_everywhere_does_not_make_other_findings_errors(tmp_path):
    write_project(
        tmp_path,
        [Entry("nowhere", platforms=("linux_s390x",)), Entry("triton", platforms=(X86, ARM))],
    )
    mac = results(tmp_path)[3]
    assert [(f["package"], f["severity"]) for f in mac["findings"]] == [
        ("nowhere", "error"),
        ("triton", "warning"),
    ]
