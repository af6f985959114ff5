"""forkcheck on PyPI's CUDA build of torch and on NVIDIA's CUDA runtime. No GPU is involved."""

import pytest

from support.environments import current_torch
from support.forkcheck import compile_c, forkcheck, place, write
from support.standins import H100, logged_calls, standins

# `question` is at line 3, and the child's use of CUDA at line 6.
FORKING_PROGRAM = """
    import os; print(os.getpid(), flush=True)
    import torch
    {question}
    if os.fork() == 0:
        try:
            torch.cuda.init()
        finally:
            os._exit(0)
    os.wait()
"""


@pytest.fixture(scope="module")
def python():
    return current_torch() / "bin" / "python"


@pytest.mark.parametrize(
    ("question", "nvml_check", "settings", "caught"),
    [
        ("pass", None, {}, False),
        ("assert torch.cuda.device_count() == 1", None, {}, False),
        ("torch.cuda.is_available()", None, {}, True),
        ("torch.cuda.is_available()", "0", {}, True),
        ("assert torch.cuda.is_available()", "1", {}, False),
        ("torch.cuda.is_available()", "1", {"nvml": 9}, True),
    ],
)
def test_question_before_a_fork(tmp_path, python, question, nvml_check, settings, caught):
    write(tmp_path / "train.py", FORKING_PROGRAM.format(question=question))
    env = standins(H100, log=tmp_path / "log", **settings)
    if nvml_check:
        env["PYTORCH_NVML_BASED_CUDA_CHECK"] = nvml_check
    checked = forkcheck(tmp_path, python, "train.py", env=env)
    assert (checked.status, checked.report["simulated_gpu"]) == (int(caught), None)
    assert place(checked.initialization) == ("train.py", 3 if caught else 6)
    if caught:
        assert place(checked.fork["cuda_call"]) == ("train.py", 6)
    # The stand-in's own log is a second witness of whether the parent reached it.
    assert ((int(checked.stdout), "cuInit") in logged_calls(tmp_path / "log")) == caught


# NVIDIA's runtime initializes the stand-in libcuda and then rejects it, so there is_available() is
# false. With the simulated libcuda it is true, and torch takes the path that it does on a GPU.
@pytest.mark.parametrize(
    ("nvml_check", "nvml_status", "caught"), [("0", 0, True), ("1", 0, False), ("1", 9, True)]
)
def test_a_gpu_that_is_available_before_a_fork(tmp_path, python, nvml_check, nvml_status, caught):
    write(
        tmp_path / "train.py", FORKING_PROGRAM.format(question="assert torch.cuda.is_available()")
    )
    env = standins(H100, libraries=["nvml"], nvml=nvml_status)
    env["PYTORCH_NVML_BASED_CUDA_CHECK"] = nvml_check
    checked = forkcheck(tmp_path, python, "train.py", env=env)
    assert (checked.status, checked.report["exit_status"]) == (int(caught), 0)
    assert place(checked.initialization) == ("train.py", 3 if caught else 6)


def test_capability_at_import_is_caught_with_no_stand_in(tmp_path, python):
    module = """
        import torch
        if torch.cuda.device_count():
            print(torch.cuda.get_device_capability(), torch.cuda.is_available())
    """
    write(tmp_path / "ops.py", module)
    checked = forkcheck(tmp_path, "--import", "ops", "--python", python)
    assert (checked.status, place(checked.initialization)) == (1, ("ops.py", 3))
    assert (checked.stdout, checked.report["exit_status"]) == ("(9, 0) True\n", 0)


def test_counting_at_import_passes_with_no_stand_in(tmp_path, python):
    write(tmp_path / "ops.py", "import torch\nassert torch.cuda.device_count() == 1")
    checked = forkcheck(tmp_path, "--import", "ops", "--python", python)
    assert (checked.status, checked.report["initializations"]) == (0, [])


def test_torchs_own_import_is_blamed_at_its_statement(tmp_path, python):
    checked = forkcheck(tmp_path, "--import", "torch.utils.cpp_extension", "--python", python)
    assert checked.status == 1
    assert checked.initialization["file"].endswith("torch/utils/cpp_extension.py")


@pytest.mark.parametrize(("device", "status"), [("cpu", 0), ("cuda", 1)])
def test_data_loader_workers(tmp_path, python, device, status):
    program = f"""
        import torch
        torch.cuda.init()
        def collate(rows):
            return torch.tensor(rows).to("{device}")
        for batch in torch.utils.data.DataLoader([1, 2], num_workers=2, collate_fn=collate):
            pass
    """
    write(tmp_path / "train.py", program)
    checked = forkcheck(tmp_path, "--simulate", "h100", python, "train.py")
    assert (checked.status, place(checked.initialization)) == (status, ("train.py", 2))
    forks = checked.initialization["forks"]
    assert sum(fork["count"] for fork in forks) == 2
    calls = {place(fork["cuda_call"]) for fork in forks if fork["cuda_call"]}
    assert calls == ({("train.py", 4)} if status else set())


@pytest.mark.parametrize("driver", [{}, standins(H100)], ids=["simulated", "stand-in"])
@pytest.mark.parametrize(
    ("runtime", "in_child", "status"),
    [
        ("libcudart_static.a", "getpid()", 0),
        ("libcudart_static.a", "cudaMalloc(&memory, 4)", 1),
        ("libcudart.so.13", "cudaGetErrorString(cudaGetLastError())", 0),
        ("libcudart.so.13", "cudaMalloc(&memory, 4)", 1),
    ],
)
def test_cuda_runtime(tmp_path, driver, runtime, in_child, status):
    source = f"""
        #include <sys/wait.h>
        #include <unistd.h>
        int cudaGetDeviceCount(), cudaGetErrorString(), cudaGetLastError(), cudaMalloc();
        int main(void) {{
            void *memory;
            cudaGetDeviceCount(&(int){{0}});
            if (fork() == 0)
                {in_child};
            wait(0);
        }}
    """
    (library,) = current_torch().glob(f"lib/*/site-packages/nvidia/cu13/lib/{runtime}")
    flags = ["-g", "-std=c11", library, f"-Wl,-rpath,{library.parent}", "-ldl", "-lrt", "-pthread"]
    checked = forkcheck(tmp_path, compile_c(tmp_path / "app", source, *flags), env=driver)
    assert (checked.status, place(checked.initialization)) == (status, ("app.c", 6))
    if status:
        assert place(checked.fork["cuda_call"]) == ("app.c", 8)
