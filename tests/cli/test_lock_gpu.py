"""Which build of torch a lock gives, and whether it suits the GPU and the driver."""

import pytest

from support.projects import (
    ARM,
    EVERY_PLATFORM,
    MAC,
    ON_LINUX,
    PYTORCH,
    WINDOWS,
    X86,
    Entry,
    finding,
    index,
    on,
    pypi_torch,
    result,
    results,
    runtime,
    summary,
    tagged,
    write_project,
)

CUDA_13 = pypi_torch("2.11.0", "13.0", ON_LINUX)

NEWER = "note newer-than-tables"


def test_pypi_torch_through_another_package_is_cpu_only_on_a_spark(tmp_path):
    write_project(tmp_path, [Entry("mjlab", needs=["torch"]), *pypi_torch()])
    spark = result(tmp_path, "dgx-spark")
    assert summary(spark) == ["cpu", "error cpu-only-torch"]
    assert spark["torch"] == {
        "version": "2.9.1",
        "flavor": "cpu",
        "source": "https://pypi.example/simple",
        "wheel": "torch-2.9.1-cp312-cp312-manylinux_2_28_aarch64.whl",
        "evidence": "lock",
    }
    assert spark["requires"] == {"driver": None, "archs": []}
    assert "torch comes in through mjlab" in finding(spark, "cpu-only-torch")["causes"]
    assert "whl/cu129" in finding(spark, "cpu-only-torch")["help"]

    server = result(tmp_path, "h100")
    assert summary(server) == ["gpu"]
    assert server["torch"]["flavor"] == "cu128"
    archs = ["7.0", "7.5", "8.0", "8.6", "9.0", "10.0", "12.0"]
    assert server["requires"] == {"driver": "525", "archs": archs}


def test_a_platform_without_a_named_gpu_is_only_warned_beside_a_gpu_build(tmp_path):
    mixed = write_project(tmp_path / "mixed", pypi_torch())
    assert summary(result(mixed, "windows-x86_64")) == ["cpu", "warning cpu-only-torch"]
    assert summary(result(mixed, "windows-x86_64,gpu=none")) == ["cpu"]

    mac = Entry("torch", "2.9.1", f"{PYTORCH}/cpu", platforms=(MAC,))
    rest = tagged("torch", "2.9.1+cpu")
    needs = [mac.edge("sys_platform == 'darwin'"), rest.edge("sys_platform != 'darwin'")]
    cpu = write_project(tmp_path / "cpu", [mac, rest], needs=needs)
    assert list(map(summary, results(cpu))) == [["cpu"], ["cpu"], ["cpu"], ["gpu"]]


def test_a_dependency_that_moved_torch_to_the_cpu_index_is_suspected(tmp_path):
    write_project(tmp_path, [Entry("llama", needs=["torch"]), tagged("torch", "2.13.0+cpu")])
    causes = finding(result(tmp_path, "h100"), "cpu-only-torch")["causes"]
    assert any("sources of git and path dependencies" in cause for cause in causes)


def test_cuda_wheels_on_a_machine_without_a_gpu_are_noted_with_their_size(tmp_path):
    write_project(tmp_path, pypi_torch("2.12.1", "13.0", ON_LINUX, size=420_000_000))
    checked = result(tmp_path, "linux-aarch64,gpu=none")
    assert summary(checked) == ["cpu", "note unused-cuda"]
    assert "2 CUDA wheels (421 MB)" in finding(checked, "unused-cuda")["message"]
    assert "whl/cpu" in finding(checked, "unused-cuda")["help"]


@pytest.mark.parametrize(
    ("version", "target", "expected"),
    [
        ("2.5.1+cu121", "rtx-5090,driver=590.48.01", ["fails", "error no-kernel"]),
        ("2.6.0+cu124", "rtx-5090,os=windows", ["fails", "error no-kernel"]),
        ("2.11.0+cu130", "v100,driver=580", ["fails", "error no-kernel"]),
        ("2.11.0+cu128", "v100", ["fails", "error no-kernel"]),
        ("2.10.0+cu128", "v100", ["gpu"]),
        ("2.11.0+cu126", "v100", ["gpu"]),
        ("2.11.0+cu128", "jetson-agx-thor", ["fails", "error no-kernel"]),
        ("2.11.0+cu130", "jetson-agx-thor", ["gpu"]),
        ("2.11.0+cu128", "jetson-agx-orin", ["fails", "error no-kernel"]),
        ("2.11.0+cu130", "jetson-agx-orin", ["unknown", "warning no-kernel"]),
        # The arch list of this Windows build is inferred.
        ("2.9.1+cu128", "gtx-1080-ti,os=windows", ["unknown", "warning no-kernel"]),
        ("2.9.1+rocm6.4", "mi300x", ["gpu"]),
        ("2.4.1+rocm6.1", "gpu=gfx1010", ["fails", "error no-kernel"]),
        ("2.9.1+rocm6.4", "h100", ["cpu", "error wrong-gpu-vendor"]),
        ("2.9.1+xpu", "h100", ["cpu", "error wrong-gpu-vendor"]),
        ("2.9.1+cu128", "mi300x,driver=100", ["cpu", "error wrong-gpu-vendor"]),
        ("2.9.1+cu129", "gpu=13.0", ["gpu", "warning ptx-jit"]),
        ("2.9.1+cu129", "gpu=13.0,driver=575", ["gpu", "warning ptx-jit"]),
        ("2.9.1+cu129", "gpu=13.0,driver=570", ["fails", "error ptx-too-new"]),
        ("2.9.1+cu128", "h100,driver=520", ["fails", "error driver-too-old"]),
        ("2.9.1+cu128", "h100,driver=525.60.12", ["fails", "error driver-too-old"]),
        ("2.99.0+cu140", "h100,driver=570", ["fails", "error driver-too-old", NEWER]),
        # Stacks that simpler checks reject wrongly.
        ("2.9.1+cu128", "rtx-4080", ["gpu"]),
        ("2.9.1+cu130", "dgx-spark,driver=580", ["gpu"]),
        ("2.6.0+cu124", "a100,driver=525", ["gpu"]),
        ("2.6.0+cu124", "a100,driver=545.23.08", ["gpu"]),
    ],
)
def test_builds_against_gpus_and_drivers(tmp_path, version, target, expected):
    write_project(tmp_path, [tagged("torch", version)])
    assert summary(result(tmp_path, target)) == expected


def test_an_untagged_cuda_13_torch_needs_a_newer_driver(tmp_path):
    write_project(tmp_path, CUDA_13)
    checked = result(tmp_path, "h100,driver=575")
    assert summary(checked) == ["fails", "error driver-too-old"]
    assert checked["requires"]["driver"] == "580"
    assert "use torch 2.11.0+cu126" in finding(checked, "driver-too-old")["help"]
    assert summary(result(tmp_path, "h100")) == ["gpu"]
    assert summary(result(tmp_path, "dgx-spark")) == ["gpu"]


def test_a_torch_newer_than_the_tables_is_judged_from_the_lock(tmp_path):
    write_project(tmp_path, pypi_torch("2.99.0", "13.9", ON_LINUX))
    newer = result(tmp_path, "h100")
    assert summary(newer) == ["unknown", NEWER]
    assert newer["torch"]["flavor"] == "cu139"
    assert newer["requires"] == {"driver": "580", "archs": None}
    assert summary(result(tmp_path, "linux-x86_64")) == ["gpu", NEWER]
    assert summary(result(tmp_path, "v100")) == ["fails", "error no-kernel", NEWER]
    assert summary(result(tmp_path, "h100,driver=550")) == ["fails", "error driver-too-old", NEWER]
    assert summary(result(tmp_path, "h100,os=windows")) == ["cpu", "error cpu-only-torch", NEWER]


@pytest.mark.parametrize(
    ("version", "source", "platform", "size", "target", "flavor", "verdict"),
    [
        ("2.5.1", f"{PYTORCH}/cu124", "linux_aarch64", None, "gh200", "cu124", "gpu"),
        (
            "2.9.1",
            "https://j.example/jp6/cu126/+simple",
            "linux_aarch64",
            None,
            "jetson-agx-orin",
            "cu126",
            "unknown",
        ),
        (
            "2.9.1",
            "https://j.example/simple",
            "linux_aarch64",
            None,
            "jetson-agx-orin",
            None,
            "unknown",
        ),
        (
            "2.9.1",
            "https://r.example/cuda13.0-ubi9/simple/",
            "linux_x86_64",
            None,
            "h100",
            "cu130",
            "unknown",
        ),
        ("2.9.1", "https://other.example/simple", ARM, 900_000_000, "gh200", None, "unknown"),
        ("2.9.1", "https://other.example/simple", X86, 180_000_000, "h100", None, "unknown"),
        ("2.9.1", "https://a.example/pypi-cpu-team/simple", X86, None, "h100", "cu128", "gpu"),
        ("2.9.1", "https://mirror.example/simple", ARM, 104_000_000, "gh200", "cpu", "cpu"),
        (
            "2.5.0a0+872d972.nv24.08",
            "https://j.example/simple",
            "linux_aarch64",
            None,
            "jetson-agx-orin",
            "cuda",
            "unknown",
        ),
    ],
)
def test_an_index_counts_as_pypi_only_where_its_wheels_agree(
    tmp_path, version, source, platform, size, target, flavor, verdict
):
    write_project(tmp_path, [Entry("torch", version, source, platforms=(platform,), size=size)])
    checked = result(tmp_path, target)
    assert (checked["torch"]["flavor"], checked["verdict"]) == (flavor, verdict)


def test_a_cpu_torch_beside_jaxs_cuda_wheels_is_a_cpu_torch(tmp_path):
    jax = Entry("jax-cuda12-plugin", needs=[runtime("12.8").name])
    write_project(tmp_path, [tagged("torch", "2.9.1+cpu"), jax, runtime("12.8")])
    assert summary(result(tmp_path, "h100")) == ["cpu", "error cpu-only-torch"]


def test_an_arm_server_wheel_on_a_jetson_is_a_warning(tmp_path):
    bitsandbytes = Entry("bitsandbytes", "0.50.2", platforms=(ARM,))
    write_project(tmp_path, [*CUDA_13, bitsandbytes])
    assert summary(result(tmp_path, "jetson-agx-thor")) == ["gpu", "warning no-kernel"]
    assert summary(result(tmp_path, "dgx-spark")) == ["gpu"]


def test_tegra_in_the_kernel_release_tells_a_jetson_from_a_spark(tmp_path):
    server, jetson = tagged("torch", "2.9.1+cu129"), tagged("torch", "2.9.1+cu130")
    needs = [
        server.edge("'tegra' not in platform_release"),
        jetson.edge("'tegra' in platform_release"),
    ]
    write_project(tmp_path, [server, jetson], needs=needs)
    assert result(tmp_path, "dgx-spark")["torch"]["flavor"] == "cu129"
    assert result(tmp_path, "jetson-agx-thor")["torch"]["flavor"] == "cu130"


def test_advice_serves_every_target_of_the_platform(tmp_path):
    write_project(tmp_path, CUDA_13, toml=index("cpu"))
    old, _ = results(tmp_path, "-t", "v100", "-t", "b200")
    # 2.11.0+cu126 would mend the V100 and lose the B200.
    assert "PyPI's torch 2.10.0 (cu128)" in finding(old, "no-kernel")["help"]
    pascal, _ = results(tmp_path, "-t", "gtx-1080-ti", "-t", "b200")
    assert "no one build supports all" in finding(pascal, "no-kernel")["help"]
    assert "use torch 2.11.0+cu126" in finding(pascal, "no-kernel")["help"]


def test_a_project_without_torch_has_no_verdict(tmp_path):
    write_project(
        tmp_path,
        [Entry("requests", needs=[on("sys_platform == 'win32'", "colorama")]), Entry("colorama")],
    )
    checked = results(tmp_path)
    assert [(r["verdict"], r["torch"], r["packages"]) for r in checked] == [
        ("none", None, count) for count in (1, 1, 2, 1)
    ]


def test_the_best_tags_then_the_highest_build_tag_win(tmp_path):
    torch = Entry("torch", "2.10.0", platforms=(*EVERY_PLATFORM, "manylinux_2_39_x86_64"))
    write_project(tmp_path, [torch])
    lock = tmp_path / "uv.lock"
    rebuilt = (
        f'{{ url = "https://a.example/torch-2.10.0-{n}-cp312-cp312-{WINDOWS}.whl" }}, '
        for n in (2, 10, 9)
    )
    lock.write_text(lock.read_text().replace("wheels = [", "wheels = [" + "".join(rebuilt)))
    assert "-10-cp312" in result(tmp_path, "windows-x86_64")["torch"]["wheel"]
    assert "2_39" in result(tmp_path, "linux-x86_64")["torch"]["wheel"]
    assert "2_28" in result(tmp_path, "linux-x86_64,glibc=2.31")["torch"]["wheel"]
    assert summary(result(tmp_path, "linux-x86_64,glibc=2.17")) == ["fails", "error no-wheel"]
