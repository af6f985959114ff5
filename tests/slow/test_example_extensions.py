"""examples/extensions, with real torch and nvcc. Its kernel is compiled, but run on no GPU."""

import re
import shlex
import shutil

import pytest

from support.frontends import PRELUDE, device_code, with_real_torch
from support.paths import EXECUTABLE, ROOT

# NumPy rounds after every operation, so equal bits also show that nothing was contracted.
REFERENCE = """
import numpy
starts = numpy.linspace(-3, 3, 1001, dtype="float32")
expected, velocity = starts.copy(), numpy.zeros_like(starts)
for _ in range(500):
    velocity -= (4 * expected + 0.3 * velocity) * 0.01
    expected += velocity * 0.01
"""
PLAIN = "from sim import binding; show(binding.swing(starts, 500).tolist() == expected.tolist())"
TORCH = """import torch, sim.ops
show(sim.ops.swing(torch.from_numpy(starts), 500).tolist() == expected.tolist())
show(torch._C._dispatch_has_kernel_for_dispatch_key("sim::swing", "CUDA"))
"""


@pytest.fixture
def work(tmp_path):
    work = with_real_torch(tmp_path)
    leftovers = shutil.ignore_patterns("build", "*.so", "*.egg-info")
    shutil.copytree(ROOT / "examples/extensions", work.folder, ignore=leftovers, dirs_exist_ok=True)
    return work


@pytest.mark.parametrize("profile", ["release", "debug", "profile"])
def test_each_profile_gives_the_right_numbers(work, profile):
    options = ["--inplace", "--python", work.python, "--profile", profile]
    output = work.run("build", *options, program=EXECUTABLE)
    advice = re.search(r"LD_PRELOAD=.*", output)
    assert bool(advice) == (profile == "debug")
    # The advice is a line for a shell. Python and NumPy leak at exit.
    python = advice[0] if advice else shlex.quote(str(work.python))
    line = f"ASAN_OPTIONS=detect_leaks=0 {python} -c {shlex.quote(PRELUDE + REFERENCE + PLAIN)}"
    assert work.run("-c", line, program="sh") == "shown True\n"
    assert work.shown(REFERENCE + TORCH) == [True, True]
    assert device_code(next(work.folder.glob("sim/_C*.so"))) == {"sm_80"}


def test_a_target_chooses_the_architecture(work):
    del work.env["TORCH_CUDA_ARCH_LIST"]
    options = ["--inplace", "--target", "h100", "--python", work.python]
    output = work.run("build", *options, program=EXECUTABLE)
    assert re.search(r"(?m)^built   sim.binding  sim/binding\.\S+\.so$", output), output
    assert re.search(r"(?m)^built   sim._C  sim/_C\.\S+\.so  \(cuda 9.0\)$", output), output
    assert device_code(next(work.folder.glob("sim/_C*.so"))) == {"sm_90"}


def test_pip_installs_it(work):
    work.pip_install(".")
    assert work.shown(f"{REFERENCE}{PLAIN}\n{TORCH}", cwd=work.site) == [True, True, True]
