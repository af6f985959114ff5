"""The command runs under forkcheck as it would without."""

import os
import pty
import shutil
import signal
import subprocess
import sys

import pytest

from support.cli import environment, torchready
from support.forkcheck import forkcheck, write
from support.paths import EXECUTABLE

# Says which signals it got, up to a moment after the first.
COUNT_SIGNALS = """
import signal
awaited = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1}
signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
print("ready", flush=True)
got = [signal.sigtimedwait(awaited, 60), signal.sigtimedwait(awaited, 0.2)]
print("got", *[each.si_signo for each in got if each], "only")
"""
WAITING_COMMAND = [EXECUTABLE, "forkcheck", "--", sys.executable, "-c", COUNT_SIGNALS]


def start_waiting(settings=None, **options):
    env = environment(settings)
    runner = subprocess.Popen(WAITING_COMMAND, env=env, stdout=subprocess.PIPE, **options)
    assert runner.stdout.readline() == b"ready\n"
    return runner


def test_streams_and_arguments(tmp_path):
    script = 'cat; printf "[%s]" "$@"; echo mine >&2'
    checked = forkcheck(tmp_path, "sh", "-c", script, "sh", "--help", "a b", "", stdin="in\n")
    assert (checked.status, checked.stdout, checked.stderr) == (0, "in\n[--help][a b][]", "mine\n")


def test_environment_descriptors_and_signal_state():
    script = "env | sort; ls /proc/self/fd; grep '^Sig[BI]' /proc/self/status"
    settings = {"LD_LIBRARY_PATH": "/opt/mine", "GLIBC_TUNABLES": "glibc.malloc.arena_max=2"}
    plain = subprocess.check_output(["sh", "-c", script], env=environment(settings), text=True)
    watched = torchready("forkcheck", "sh", "-c", script, env=settings).stdout
    tunables, audit = sorted(set(watched.splitlines()) ^ set(plain.splitlines()))[1:]
    assert tunables.endswith(":glibc.malloc.arena_max=2")
    assert audit.startswith("LD_AUDIT=")


@pytest.mark.parametrize(
    ("script", "ending", "words"),
    [("exit 3", (3, None), "exit status 3"), ("kill -TERM $$", (None, 15), "signal 15")],
)
def test_failure_without_a_finding(tmp_path, script, ending, words):
    checked = forkcheck(tmp_path, "sh", "-c", script)
    assert checked.status == 2
    assert (checked.report["exit_status"], checked.report["signal"]) == ending
    assert words in checked.stderr


def test_exit_status_survives_an_ignored_sigchld():
    run = subprocess.run(
        [EXECUTABLE, "forkcheck", "sh", "-c", "exit 3"],
        preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
        capture_output=True,
        timeout=60,
        check=False,
    )
    assert b"exit status 3" in run.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1])
def test_passes_on_signals(number):
    with start_waiting() as runner:
        runner.send_signal(number)
        assert runner.stdout.read() == b"got %d only\n" % number
    assert runner.returncode == 0


def test_command_does_not_outlive_a_killed_forkcheck(tmp_path):
    with start_waiting({"TMPDIR": tmp_path}) as runner:
        runner.kill()
        assert runner.stdout.read() == b""


def test_control_c_arrives_once():
    terminal, device = pty.openpty()
    path = os.ttyname(device)
    # A session's leader takes the first terminal that it opens.
    with start_waiting(
        start_new_session=True, preexec_fn=lambda: os.dup2(os.open(path, os.O_RDWR), 0)
    ) as runner:
        os.write(terminal, b"\x03")
        assert runner.stdout.read() == b"got 2 only\n"
    assert runner.returncode == 0
    os.close(terminal)
    os.close(device)


def test_runs_a_script_without_an_interpreter_line(tmp_path):
    write(tmp_path / "job", "echo ran").chmod(0o755)
    assert forkcheck(tmp_path, "./job").stdout == "ran\n"


@pytest.mark.parametrize(("name", "usable"), [("a b", True), ("a:b", False), ("$LIB", False)])
def test_a_copy_of_the_executable_is_enough_and_leaves_nothing(tmp_path, name, usable):
    temporary = tmp_path / name
    temporary.mkdir()
    program = "import ctypes, os; ctypes.CDLL('libcuda.so.1'); print(os.environ['LD_AUDIT'])"
    options = ["forkcheck", "--simulate", "t4", sys.executable, "-c", program]
    command = [shutil.copy(EXECUTABLE, tmp_path), *options]
    watcher = subprocess.check_output(command, env=environment({"TMPDIR": temporary}), text=True)
    assert watcher.startswith(str(temporary)) == usable
    assert not os.path.exists(os.path.dirname(watcher))


def test_text_report_goes_to_the_output_file_without_color(tmp_path):
    options = ["--color", "always", "--output-file", tmp_path / "report"]
    run = torchready("forkcheck", *options, "true")
    assert (run.status, run.stderr) == (0, "")
    assert (tmp_path / "report").read_text().endswith("ok: the command did not initialize CUDA\n")


def test_output_file_can_be_a_pipe(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        assert torchready("forkcheck", "--output-file", pipe, "true").status == 0
        assert "ok: " in reader.read()
    assert pipe.is_fifo()
