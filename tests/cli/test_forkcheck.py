"""What forkcheck finds in Python programs and imports, and how it reports it."""

import json
import os
import sys

import pytest

from support.cli import torchready
from support.forkcheck import THREADED_PROGRAM, compile_c, forkcheck, place, write
from support.paths import BUILD, EXECUTABLE, ROOT
from support.standins import FOLDER, H100, needs_no_real_driver, standins

SIMULATE = ("--simulate", "h100")
PRELUDE = "import ctypes, os, subprocess, sys; cuda = ctypes.CDLL('libcuda.so.1')\n"


def check_script(folder, script, *options, env=None):
    """Line 1 of the program loads the driver, and `script` starts at line 2."""
    program = write(folder / "train.py", script)
    program.write_text(PRELUDE + program.read_text())
    return forkcheck(folder, *(options or SIMULATE), "--", sys.executable, "train.py", env=env)


def check_import(folder, module):
    return forkcheck(folder, *SIMULATE, "--import", module, "--python", sys.executable)


def test_text_report(tmp_path):
    write(tmp_path / "train.py", THREADED_PROGRAM)
    run = torchready("forkcheck", *SIMULATE, "--", sys.executable, "train.py", cwd=tmp_path)
    assert (run.status, run.stdout) == (1, "3\n")
    lines = [line for line in run.stderr.splitlines() if "threading.py" not in line]
    assert lines[:10] == [
        "error: a forked child cannot use CUDA, which was initialized at train.py:4",
        "  The call that initialized it, innermost last:",
        "  --> train.py:4 in start",
        "          cuda.cuInit(0)",
        "  The process then forked a child:",
        "  --> train.py:8 in <module>",
        "          if os.fork() == 0:",
        "  The child called cuInit:",
        "  --> train.py:9 in <module>",
        "          print(cuda.cuInit(0), flush=True)",
    ]
    assert lines[-1].startswith("note: the CUDA driver was simulated, with one H100")


@pytest.mark.parametrize("loader", ["CDLL", "PyDLL"], ids=["gil released", "gil held"])
def test_names_the_line_with_or_without_the_gil(tmp_path, loader):
    checked = check_script(
        tmp_path,
        f"""
        def größe():
            ctypes.{loader}("libcuda.so.1").cuInit(0)
        größe()
        """,
    )
    stack = [(frame["line"], frame["function"]) for frame in checked.initialization["stack"]]
    assert stack == [(4, "<module>"), (3, "größe")]
    assert (checked.status, checked.initialization["severity"]) == (0, "note")


@pytest.mark.limit("`forkcheck`'s wait")
def test_does_not_wait_for_ever_for_the_gil(tmp_path):
    source = """
        #include <stdatomic.h>
        atomic_int entered, held, done;
        void start(int (*init)(unsigned)) { entered = 1; while (!held); init(0); done = 1; }
        void hold_gil(void) { held = 1; while (!done); }
    """
    compile_c(tmp_path / "libgil.so", source, "-shared", "-fPIC")
    checked = check_script(
        tmp_path,
        """
        import threading, time
        library = ctypes.CDLL("./libgil.so")
        threading.Thread(target=library.start, args=[cuda.cuInit]).start()
        while not ctypes.c_int.in_dll(library, "entered").value:
            time.sleep(0.001)
        ctypes.PyDLL("./libgil.so").hold_gil()
        """,
    )
    assert checked.status == 0
    assert checked.initialization["stack"][-1]["function"] == "start"


def test_children_that_leave_cuda_alone_are_reported_but_pass(tmp_path):
    checked = check_script(
        tmp_path,
        """
        cuda.cuInit(0)
        for _ in range(3):
            if os.fork() == 0:
                cuda.cuDriverGetVersion(ctypes.byref(ctypes.c_int()))
                sys.exit()
            os.wait()
        """,
    )
    assert (checked.status, checked.initialization["severity"]) == (0, "warning")
    assert (checked.fork["count"], checked.fork["cuda_call"]) == (3, None)


def test_fork_before_initializing_is_safe(tmp_path):
    checked = check_script(
        tmp_path,
        """
        context = ctypes.c_void_p()
        assert cuda.cuCtxGetCurrent(ctypes.byref(context)) == 3
        child = os.fork()
        assert cuda.cuInit(0) == 0
        assert not child or os.wait()[1] == 0
        """,
    )
    assert (checked.status, checked.report["verdict"]) == (0, "safe")
    assert (checked.initialization["processes"], checked.initialization["forks"]) == (2, [])


@pytest.mark.parametrize(
    "start",
    [
        "subprocess.run(child)",
        "subprocess.run(child, preexec_fn=os.getpid)",
        "os.posix_spawn(child[0], child, os.environ); os.wait()",
        "os.wait() if os.fork() else os.execv(child[0], child)",
        "os.system(__import__('shlex').join(child))",
    ],
)
def test_starting_another_program_is_no_finding(tmp_path, start):
    write(tmp_path / "child.py", PRELUDE + "print(cuda.cuInit(0))")
    checked = check_script(
        tmp_path, f"cuda.cuInit(0)\nchild = [sys.executable, 'child.py']\n{start}"
    )
    assert (checked.status, checked.stdout) == (0, "0\n")
    assert [each["forks"] for each in checked.report["initializations"]] == [[], []]


@pytest.mark.parametrize(
    "start",
    [
        "subprocess.run('/bin/true', preexec_fn=os.getpid, env={})",
        "os.wait() if os.fork() else os.execve('/bin/true', ['true'], {})",
        "os.environ.clear(); os.wait() if os.fork() else os.execv('/bin/true', ['true'])",
        "os.wait() if os.fork() else ctypes.CDLL(None).execle(b'/bin/true', b'true', None, None)",
    ],
)
def test_starting_a_program_that_is_not_watched_is_no_finding(tmp_path, start):
    checked = check_script(tmp_path, f"cuda.cuInit(0)\n{start}")
    assert (checked.status, checked.initialization["forks"]) == (0, [])


def test_a_child_whose_exec_failed_is_still_watched(tmp_path):
    checked = check_script(
        tmp_path,
        """
        cuda.cuInit(0)
        if os.fork() == 0:
            ctypes.CDLL(None).execv(b"./absent", (ctypes.c_char_p * 1)())
            os._exit(cuda.cuInit(0))
        os.wait()
        """,
    )
    assert (checked.status, place(checked.fork)) == (1, ("train.py", 3))


def test_follows_programs_that_the_command_starts(tmp_path):
    write(tmp_path / "train.py", THREADED_PROGRAM)
    script = 'LD_PRELOAD= LD_LIBRARY_PATH= sh -c \'"$0" train.py; true\' "$0"'
    checked = forkcheck(tmp_path, *SIMULATE, "sh", "-c", script, sys.executable)
    assert (checked.status, place(checked.initialization)) == (1, ("train.py", 4))


def test_blames_the_users_lines_in_a_pool(tmp_path):
    checked = check_script(
        tmp_path,
        """
        import multiprocessing
        def work(_):
            return cuda.cuDeviceGetCount(ctypes.byref(ctypes.c_int()))
        cuda.cuInit(0)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.map(work, [0]))
        """,
    )
    assert (checked.status, checked.stdout) == (1, "[3]\n")
    assert place(checked.fork) == ("train.py", 6)
    assert place(checked.fork["cuda_call"]) == ("train.py", 4)
    assert checked.fork["cuda_call"]["name"] == "cuDeviceGetCount"


def test_sees_a_grandchild_that_outlives_the_command(tmp_path):
    checked = check_script(
        tmp_path,
        """
        cuda.cuInit(0)
        if os.fork() == 0 and os.fork() == 0:
            __import__("time").sleep(0.2)
            cuda.cuInit(0)
        """,
    )
    assert (checked.status, checked.report["left_processes"]) == (1, False)


def test_a_finding_outranks_the_commands_failure(tmp_path):
    checked = check_script(tmp_path, "cuda.cuInit(0)\nos.fork()\ncuda.cuInit(0)\nsys.exit(7)")
    assert (checked.status, checked.report["exit_status"]) == (1, 7)


@pytest.mark.parametrize(
    ("call", "status"), [("torch.cuda._lazy_init()", 1), ("torch.cuda.is_initialized()", 0)]
)
def test_sees_torch_refuse_before_it_reaches_the_driver(tmp_path, call, status):
    write(
        tmp_path / "torch" / "cuda.py",
        """
        def _is_in_bad_fork(): return True
        def is_initialized(): return not _is_in_bad_fork()
        def _lazy_init():
            if _is_in_bad_fork():
                raise RuntimeError("Cannot re-initialize CUDA in forked subprocess")
        """,
    )
    checked = check_script(
        tmp_path, f"import torch.cuda\ncuda.cuInit(0)\nos.wait() if os.fork() else {call}"
    )
    assert checked.status == status
    assert ("Cannot re-initialize" in checked.stderr) == bool(status)


def test_import_names_the_file_and_line(tmp_path):
    write(tmp_path / "fast" / "__init__.py", "from . import ops")
    write(tmp_path / "fast" / "ops.py", PRELUDE + "\nREADY = cuda.cuInit(0)")
    checked = check_import(tmp_path, "fast")
    assert checked.status == 1
    assert checked.initialization["message"] == "importing fast initializes CUDA at fast/ops.py:3"
    stack = [place(frame) for frame in checked.initialization["stack"]]
    assert stack == [("fast/__init__.py", 1), ("fast/ops.py", 3)]


@pytest.mark.parametrize(
    "body",
    [
        "",
        "ctypes.CDLL('libnvidia-ml.so.1').nvmlInit_v2()",
        "os.wait() if os.fork() else os._exit(cuda.cuInit(0))",
    ],
    ids=["loads the driver", "asks NVML", "asks in a child"],
)
def test_import_that_leaves_its_own_process_alone_passes(tmp_path, body):
    write(tmp_path / "careful.py", PRELUDE + body)
    checked = check_import(tmp_path, "careful")
    assert (checked.status, checked.report["verdict"]) == (0, "safe")


def test_import_that_fails_is_no_pass(tmp_path):
    checked = check_import(tmp_path, "absent")
    assert (checked.status, checked.report["verdict"]) == (2, "command-failed")
    assert "No module named 'absent'" in checked.stderr


def test_import_takes_an_environment_and_refuses_other_programs(tmp_path):
    assert forkcheck(tmp_path, "--import", "json", "--python", sys.prefix).status == 0
    checked = forkcheck(tmp_path, "--import", "json", "--python", "true")
    assert (checked.status, checked.report["verdict"]) == (2, "untested")


@pytest.mark.parametrize(("libraries", "status"), [(["c10"], 2), (["c10", "c10_cuda"], 0)])
def test_cpu_only_torch_tests_nothing(tmp_path, libraries, status):
    for name in libraries:
        compile_c(tmp_path / f"lib{name}.so", "int unused;", "-shared", "-fPIC")
    loads = "".join(f"ctypes.CDLL('./lib{name}.so')\n" for name in libraries)
    write(tmp_path / "model.py", "import ctypes\n" + loads)
    checked = check_import(tmp_path, "model")
    assert checked.status == status
    assert ("CPU-only" in checked.stderr) == (status == 2)


@needs_no_real_driver
@pytest.mark.parametrize("name", ["libcuda.so.1", "libcuda.so", "/usr/lib64/libcuda.so.1"])
def test_simulates_where_there_is_no_driver(tmp_path, name):
    program = f"import ctypes; print(ctypes.CDLL('{name}').cuInit(0))"
    checked = forkcheck(tmp_path, sys.executable, "-c", program)
    assert (checked.stdout, checked.report["simulated_gpu"]) == ("0\n", "h100")


def test_simulates_in_place_of_the_toolkits_stub(tmp_path):
    stub = compile_c(tmp_path / "stubs/libcuda.so.1", "int cuInit() { return 34; }", "-shared")
    env = {"LD_LIBRARY_PATH": stub.parent}
    checked = check_script(tmp_path, "print(cuda.cuInit(0))", "--color=never", env=env)
    assert (checked.stdout, checked.report["simulated_gpu"]) == ("0\n", "h100")


@pytest.mark.parametrize(("given", "name"), [("t4", "Tesla T4"), ("7.5", "sm_75")])
def test_probe_reads_the_simulated_gpu(tmp_path, given, name):
    probe = [EXECUTABLE, "probe", "--output-format", "json"]
    (machine,) = json.loads(forkcheck(tmp_path, "--simulate", given, *probe).stdout)["machines"]
    assert (machine["source"], machine["cuda"]) == ("nvml", "13.0")
    assert [(gpu["name"], gpu["arch"]) for gpu in machine["gpus"]] == [
        (f"NVIDIA {name} (simulated)", "7.5")
    ]


def test_torchreadys_own_questions_are_no_finding(tmp_path):
    checked = check_script(
        tmp_path,
        """
        import torchready
        assert torchready.is_available(verify=True) and not torchready.cuda_initialized()
        cuda.cuInit(0)
        if ctypes.PyDLL(None).fork() == 0:
            torchready.in_bad_fork()
            print(torchready.is_available(verify=True), flush=True)
            os._exit(0)
        os.wait()
        """,
        env={"PYTHONPATH": ROOT / "python", "PATH": f"{BUILD}:{os.environ['PATH']}"},
    )
    assert (checked.status, checked.stdout) == (0, "True\n")
    assert place(checked.initialization) == ("train.py", 4)


CAPABILITY = """
    major, minor = ctypes.c_int(), ctypes.c_int()
    status = cuda.cuInit(0)
    cuda.cuDeviceGetAttribute(ctypes.byref(major), 75, 0)
    cuda.cuDeviceGetAttribute(ctypes.byref(minor), 76, 0)
    print(status, major.value, minor.value)
"""


def test_keeps_the_machines_driver_unless_told_to_simulate(tmp_path):
    kept = check_script(tmp_path, CAPABILITY, "--color=never", env=standins(H100))
    assert (kept.stdout, kept.report["simulated_gpu"]) == ("0 9 0\n", None)
    forced = check_script(tmp_path, CAPABILITY, "--simulate", "RTX 5090", env=standins(H100))
    assert (forced.stdout, forced.report["simulated_gpu"]) == ("0 12 0\n", "rtx-5090")


@needs_no_real_driver
def test_adds_no_nvml_to_a_driver_that_lacks_it(tmp_path):
    env = {"LD_LIBRARY_PATH": FOLDER / "cuda"}
    checked = check_script(tmp_path, "ctypes.CDLL('libnvidia-ml.so.1')", "--color=never", env=env)
    assert "libnvidia-ml.so.1: cannot open" in checked.stderr


@pytest.mark.parametrize(
    ("value", "visible"),
    [
        *[(value, True) for value in ("0", " 0 ", "0,1", "0,", "0,-1,0", "0gpu", "GPU-5349")],
        *[(value, False) for value in ("", "1", "1,0", "-1", "all", "0,0", "0,1,0", "GPU-ab")],
    ],
)
def test_simulated_driver_applies_cuda_visible_devices(tmp_path, value, visible):
    checked = check_script(tmp_path, CAPABILITY, env={"CUDA_VISIBLE_DEVICES": value})
    assert checked.stdout == ("0 9 0\n" if visible else "100 0 0\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "give a command"),
        (["--import", "a", "--", "true"], "not both"),
        (["--python", "python3", "--", "true"], "--python goes with --import"),
        (["--import", "src/a.py"], "takes a module's name"),
        (["--import", ""], "takes a module's name"),
        (["--import", ".a"], "takes a module's name"),
        (["--simulate", "h1000", "true"], "did you mean `h100`"),
        (["--simulate", "mi300x", "true"], "not an NVIDIA GPU"),
        (["--output-file", "absent/report", "echo", "ran"], "a directory that exists"),
        (["--", "./absent"], "./absent: no such file or directory"),
    ],
)
def test_bad_usage(tmp_path, arguments, cause):
    assert cause in torchready("forkcheck", *arguments, cwd=tmp_path).error


def test_the_report_says_which_python_imported_it(tmp_path):
    (tmp_path / "bin").mkdir()
    python = tmp_path / "bin/python"
    python.symlink_to(sys.executable)
    words, env = (*SIMULATE, "--import", "json"), {"VIRTUAL_ENV": tmp_path}
    assert forkcheck(tmp_path, *words, env=env).report["python"] == str(python)
    text = torchready("forkcheck", *words, env=env).stderr
    assert f"note: the Python was {python}, from VIRTUAL_ENV" in text
