"""Running `torchready forkcheck` on small programs, and reading its JSON report."""

import json
import subprocess
import textwrap
from dataclasses import dataclass

from support.cli import torchready


@dataclass
class Checked:
    status: int
    stdout: str
    stderr: str
    report: dict

    @property
    def initialization(self):
        (only,) = self.report["initializations"]
        return only

    @property
    def fork(self):
        (only,) = self.initialization["forks"]
        return only


def forkcheck(folder, *arguments, env=None, stdin=""):
    report = folder / "report.json"
    options = ["--output-format", "json", "--output-file", report]
    run = torchready("forkcheck", *options, *arguments, cwd=folder, env=env, stdin=stdin)
    return Checked(run.status, run.stdout, run.stderr, json.loads(report.read_text()))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def compile_c(output, source, *flags):
    source_file = write(output.with_name(output.name.split(".")[0] + ".c"), source)
    subprocess.run(["cc", "-D_GNU_SOURCE", source_file, "-o", output, *flags], check=True)
    return output


def place(entry):
    """The file and line that a part of the report blames."""
    return entry["file"], entry["line"]


# Line 4 initializes CUDA in a thread that has released the GIL. Line 8 forks and line 9 calls it.
THREADED_PROGRAM = """
    import ctypes, os, threading
    cuda = ctypes.CDLL("libcuda.so.1")
    def start():
        cuda.cuInit(0)
    thread = threading.Thread(target=start)
    thread.start()
    thread.join()
    if os.fork() == 0:
        print(cuda.cuInit(0), flush=True)
        os._exit(0)
    os.wait()
"""
