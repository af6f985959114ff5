"""Other people's extensions, from their published sources, with real torch."""

import re
import shutil

import pytest

from support.environments import venv
from support.frontends import with_real_torch
from support.source_packages import unpacked


@pytest.fixture
def work(tmp_path):
    return with_real_torch(tmp_path)


def install_with_our_import(work, name, version):
    """Changes one line of setup.py, installs, and leaves only the tests in the working folder."""
    source = unpacked(name, version, work.folder.parent)
    setup = source / "setup.py"
    text, changes = re.subn(r"from torch\.utils\b", "from torchready", setup.read_text())
    assert changes == 1
    setup.write_text(text)
    work.pip_install(source)
    shutil.copytree(source / "tests", work.folder / "tests")


def passed_tests(work, *options):
    (tools,) = venv("pytest", "pytest==9.2.0").glob("lib/*/site-packages")
    # Their tests draw random numbers, and on tensors this small more threads only spin.
    work.write({"conftest.py": "import torch\ndef pytest_runtest_setup(): torch.manual_seed(0)"})
    env = {"PYTHONPATH": f"{work.site}:{tools}", "OMP_NUM_THREADS": 1, "NUMBA_NUM_THREADS": 1}
    return int(re.search(r"(\d+) passed", work.run("-m", "pytest", "-q", *options, env=env))[1])


def test_torchsort(work):
    install_with_our_import(work, "torchsort", "0.1.10")
    # One test compares with a package that no registry has, so known values stand in for it.
    work.write({"fast_soft_sort/pytorch_ops.py": "soft_rank = soft_sort = None"})
    assert passed_tests(work, "-k", "not test_vs_original") == 12
    script = """
        import torch, torchsort
        x = torch.tensor([[8.0, 0.0, 5.0, 3.0]])
        show([f(x, "l2", 0.125).tolist() for f in (torchsort.soft_sort, torchsort.soft_rank)])
    """
    assert work.shown(script) == [[[[0, 3, 5, 8]], [[4, 1, 3, 2]]]]


def test_torchlpc(work):
    install_with_our_import(work, "torchlpc", "0.7.2")
    assert work.shown("import torchlpc; show(torchlpc.EXTENSION_LOADED)") == [True]
    assert passed_tests(work) == 26


def deepspeed_sources():
    prefix = venv("deepspeed", "--no-deps", "deepspeed==0.20.3")
    return next(prefix.glob("lib/*/site-packages/deepspeed/ops/csrc"))


def test_deepspeeds_cpu_adagrad_steps_as_torchs_does(work):
    script = """
        import torch, torchready
        op = torchready.Op("cpu_adagrad", "adagrad/cpu_adagrad.cpp", include_dirs="includes",
                           cxx_flags="-fopenmp", link_flags="-fopenmp")
        module = op.load()
        module.create_adagrad(0, 0.1, 1e-8, 0.0, False)
        torch.manual_seed(0)
        ours, squares = torch.randn(1000), torch.zeros(1000)
        theirs = ours.clone()
        optimizer = torch.optim.Adagrad([theirs], lr=0.1, eps=1e-8)
        for step in range(1, 6):
            theirs.grad = torch.randn(1000)
            module.adagrad_update(0, step, 0.1, 1e-8, 0.0, ours, theirs.grad.clone(), squares)
            optimizer.step()
        show((ours - theirs).abs().max().item())
    """
    (difference,) = work.shown(script, cwd=deepspeed_sources())
    assert difference < 1e-5


def test_load_inline_binds_tensors_and_translates_errors(work):
    script = """
        import torch
        from torchready.cpp_extension import load_inline
        text = '''torch::Tensor twice(torch::Tensor x) {
            TORCH_CHECK_VALUE(x.dim() == 1, "not a vector");
            return 2 * x;
        }'''
        module = load_inline("twice", text, functions="twice")
        show(module.twice(torch.arange(3)).tolist(), refusal(module.twice, torch.eye(2)))
    """
    assert work.shown(script) == [([0, 2, 4], "ValueError: not a vector")]
