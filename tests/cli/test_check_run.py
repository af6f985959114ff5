"""`check --run` and `require_gpu`, on tiny environments and stand-ins for NVIDIA's libraries."""

import subprocess
import textwrap

import pytest

from support.cli import environment, torchready
from support.paths import BUILD, ROOT
from support.standins import H100, T4, logged_calls, standins
from support.tiny_environment import TinyEnvironment, alarms, calls, checked, only

V100 = {"name": "Tesla V100", "arch": 70}

# Enough of torch to add on a "device". LAUNCH is what happens first.
TENSOR = """
from . import _C
class tensor:
    def __init__(self, values, device):
        LAUNCH
        self.value = values[0]
    def __add__(self, other):
        self.value += other
        return self
    def item(self):
        return self.value
"""


@pytest.fixture
def venv(tmp_path):
    made = TinyEnvironment(tmp_path / "my env")
    made.torch()
    on_launch(made, "pass")
    return made


def on_launch(venv, statement):
    venv.write("torch/__init__.py", TENSOR.replace("LAUNCH", statement))


def ran(venv, *gpus, options=()):
    return checked(venv.prefix, env=standins(*gpus), options=["--run", *options])


def steps(result):
    return [(step["import"] or step["launch"], step["outcome"]) for step in result["ran"]]


def test_gpu_packages_are_imported_and_each_kind_of_gpu_gets_a_kernel(venv, tmp_path):
    on_launch(venv, f"print('passed', device, file=open({str(tmp_path / 'log')!r}, 'a'))")
    venv.extension("kernels", code=["sm_75 sm_90"])
    venv.write("bystander/__init__.py", "raise SystemExit")
    venv.record("bystander")
    result = ran(venv, H100, H100, T4)
    assert (result["verdict"], result["torch"]["evidence"], alarms(result)) == ("gpu", "ran", [])
    assert steps(result) == [(s, "passed") for s in ("torch", H100["name"], T4["name"], "kernels")]
    assert (tmp_path / "log").read_text() == "passed cuda:0\npassed cuda:2\n"
    assert not list(venv.site.rglob("*.pyc"))


def test_each_user_of_a_framework_is_imported_in_a_child_of_its_own(venv):
    for name, source in [("crashes", "import os; os.abort()"), ("works", ""), ("a/b", "1 / 0")]:
        file = venv.write(f"{name}/__init__.py", source)
        venv.record(name.replace("/", "-"), requires=["torch"], files=[file])
    result = ran(venv)
    assert sorted(steps(result)) == [
        ("CPU", "passed"),
        ("a.b", "failed"),
        ("crashes", "failed"),
        ("torch", "passed"),
        ("works", "passed"),
    ]


def test_a_failure_is_read_as_a_pasted_traceback_is(venv):
    venv.write("user/__init__.py", "raise RuntimeError('Ninja is required to load C++ extensions')")
    venv.record("user", requires=["torch"])
    finding = only(ran(venv, H100), "run-failed")
    explained = torchready("explain", "Ninja is required to load C++ extensions").stdout
    assert finding["help"].splitlines()[-1].strip() in explained


def test_nothing_runs_unasked(venv):
    venv.write("torch/__init__.py", "raise SystemExit")
    result = venv.check(env=standins(H100))
    assert (result["verdict"], result["torch"]["evidence"]) == ("gpu", "binary")
    assert "ran" not in result


def test_the_text_says_what_ran_and_the_working_folder_is_not_searched(venv, tmp_path):
    (tmp_path / "torch.py").write_text("raise SystemExit")
    with_gpu = torchready("check", venv.prefix, "--run", cwd=tmp_path, env=standins(T4))
    assert "  ran: `import torch`, a kernel on the Tesla T4\n" in with_gpu.stdout
    without = torchready("check", venv.prefix, "--run", env=standins())
    assert (
        "  ran: `import torch`, an operation of torch on the CPU; no kernel was launched\n"
        in without.stdout
    )


@pytest.mark.parametrize(
    ("statement", "complaint"),
    [
        ("raise RuntimeError('CUDA error: busy\\nAdvice.')", "RuntimeError: CUDA error: busy"),
        ("values[0] = 7", "ArithmeticError: the GPU added 1 and 1 and got 8"),
        ("import os; os.write(2, b'Oops'); os.abort()", "(signal 6), after printing: Oops"),
        ("import os; os._exit(0)", "Python exited with status 0"),
    ],
)
def test_a_launch_that_goes_wrong_fails(venv, statement, complaint):
    on_launch(venv, statement)
    result = ran(venv, T4)
    assert result["verdict"] == "fails"
    message = only(result, "run-failed")["message"]
    assert message.startswith("a kernel on the Tesla T4 failed: ")
    assert message.endswith(complaint)


@pytest.mark.limit("`check --run`")
def test_a_hang_is_cut_short_and_is_only_a_doubt(venv):
    on_launch(venv, "import time; time.sleep(600)")
    result = ran(venv, T4, options=["--timeout=2"])
    assert result["verdict"] == "unknown"
    assert "did not finish" in only(result, "run-failed", "warning")["message"]


def test_a_torch_that_does_not_import_is_one_finding(venv):
    venv.extension("kernels", code=["sm_75"])
    venv.write("torch/__init__.py", "import typing_extensionz")
    finding = only(ran(venv, T4), "run-failed")
    assert finding["message"].startswith("`import torch` failed: ModuleNotFoundError")


def test_a_failure_that_was_foretold_confirms_its_finding(venv):
    venv.extension("kernels", calls("absent"), "-Wl,-z,now", code=["sm_75"])
    finding = only(ran(venv, T4), "undefined-symbol")
    assert finding["causes"][-1].startswith("`import kernels` did fail: ImportError")


def test_only_this_machine_is_run_on(venv):
    def results(target):
        flags = ["--run", "--target", target, "--output-format=json"]
        return torchready("check", venv.prefix, *flags, env=standins(T4)).json["results"]

    other, host = results("h100")
    assert (other["torch"]["evidence"], host["target"], len(host["ran"])) == ("binary", "host", 2)
    (claimed,) = results("host,gpu=h100")
    assert steps(claimed) == [("torch", "passed"), ("CPU", "passed")]


def test_what_cannot_be_run_is_refused(venv, tmp_path):
    assert "--run needs a Python" in torchready("check", venv.site, "--run").error
    assert "in the container" in torchready("check", "--root", tmp_path, "--run").error
    assert "--timeout" in torchready("check", venv.prefix, "--run", "--timeout=soon").error


def required(venv, env, arguments="", before=""):
    script = f"""
        import ctypes, os, sys, torchready
        {before}
        try:
            print(torchready.require_gpu({arguments}).verdict)
        except torchready.GpuNotReady as error:
            print(error)
        assert "torch" not in sys.modules
    """
    found = {"PYTHONPATH": ROOT / "python", "PATH": f"{BUILD}:/usr/bin:/bin"}
    command = [venv.prefix / "bin/python", "-B", "-c", textwrap.dedent(script)]
    return subprocess.check_output(command, env=environment(found | env), text=True).strip()


def test_require_gpu_passes_without_initializing_cuda(venv, tmp_path):
    assert required(venv, standins(H100, log=tmp_path / "log")) == "gpu"
    assert {function for _, function in logged_calls(tmp_path / "log")} == {"nvmlInit"}


@pytest.mark.parametrize(
    ("machine", "cause"),
    [
        (standins(), "no GPU is visible"),
        (standins(H100) | {"CUDA_VISIBLE_DEVICES": ""}, "CUDA_VISIBLE_DEVICES"),
        (standins(V100), "[no-kernel]"),
        (standins(H100, driver="470.57.02", cuda=11040), "[driver-too-old]"),
    ],
)
def test_require_gpu_names_what_is_wrong_with_the_machine(venv, machine, cause):
    assert cause in required(venv, machine)


def test_require_gpu_names_what_is_wrong_with_the_packages(tmp_path):
    venv = TinyEnvironment(tmp_path)
    assert "nothing that is installed" in required(venv, standins(H100))
    venv.torch(cuda=None)
    cause = required(venv, standins(H100))
    assert "[cpu-only-torch]" in cause
    assert "help: " in cause


def test_require_gpu_follows_the_programs_own_path(venv, tmp_path):
    empty = TinyEnvironment(tmp_path / "empty")
    assert required(empty, standins(H100), before=f"sys.path.append({str(venv.site)!r})") == "gpu"


def test_require_gpu_can_ignore_a_rule_or_run(venv):
    assert required(venv, standins(V100), "ignore='no-kernel'") == "fails"
    on_launch(venv, "raise RuntimeError('busy')")
    assert "RuntimeError: busy [run-failed]" in required(venv, standins(T4), "run=True")


def test_require_gpu_knows_a_bad_fork(venv):
    fork = "ctypes.CDLL('libcuda.so.1').cuInit(0); os.fork() and (os.wait(), os._exit(0))"
    assert "forked after CUDA was initialized" in required(venv, standins(H100), before=fork)
