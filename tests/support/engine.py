"""Small projects for `torchready build`, and stand-ins for torch and for compilers."""

import json
import os
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

from support.cli import environment, torchready
from support.paths import EXECUTABLE

PYTHON = {
    "executable": sys.executable,
    "ext_suffix": sysconfig.get_config_var("EXT_SUFFIX"),
    "include_dirs": [sysconfig.get_path("include", "posix_prefix")],
}


def module_source(value, name="m", before=""):
    """A module, in C or C++, whose `value` is that of the expression."""
    return f"""{before}
#include <Python.h>
static struct PyModuleDef definition = {{PyModuleDef_HEAD_INIT, "{name}"}};
PyMODINIT_FUNC PyInit_{name}(void) {{
    PyObject *module = PyModule_Create(&definition);
    PyModule_AddIntConstant(module, "value", {value});
    return module;
}}
"""


def value_of(path, name="m", python=sys.executable):
    script = (
        "import importlib.util as u, sys\n"
        "print(u.module_from_spec(u.spec_from_file_location(*sys.argv[1:])).value)"
    )
    command = [python, "-I", "-S", "-c", script, name, path]
    return int(subprocess.run(command, capture_output=True, text=True, check=True).stdout)


def write_files(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def write_script(path, body):
    write_files(path.parent, {path.name: f"#!/bin/sh\n{body}\n"})
    path.chmod(0o755)
    return path


def watched_compiler(path, action, compiler="cc"):
    """A compiler that first runs the shell text `action` whenever it is to make an object."""
    return write_script(path, f'case " $* " in *" -c "*) {action} ;; esac\nexec {compiler} "$@"')


def counting_compiler(folder, compiler="cc"):
    """A compiler, and a function that gives the command lines with which it has made objects."""
    log = folder / "compiles.log"
    path = watched_compiler(folder / "counting", f'echo "$*" >>{shlex.quote(str(log))}', compiler)
    return path, lambda: log.read_text().splitlines() if log.exists() else []


class Project:
    """The module `m`, from m.c, whose value is VALUE in include/value.h."""

    def __init__(self, folder, cache, table=""):
        self.folder = folder
        self.cache = cache
        self.env = {"TORCHREADY_CACHE_DIR": cache}
        self.write({"m.c": module_source("VALUE", before='#include "value.h"')})
        self.set_value(1)
        self.describe(table)

    def write(self, files):
        write_files(self.folder, files)

    def set_value(self, value):
        self.write({"include/value.h": f"#define VALUE {value}\n"})

    def describe(self, table="", sources=("m.c",), name="m"):
        start = f'name = "{name}"\nsources = {json.dumps(sources)}\ninclude-dirs = ["include"]'
        self.write({"pyproject.toml": f"[[tool.torchready.extension]]\n{start}\n{table}\n"})

    def run(self, *arguments, env=None):
        command = ["build", "--python", sys.executable, *arguments]
        return torchready(*command, cwd=self.folder, env=self.env | (env or {}))

    def start(self, env=None, **options):
        return subprocess.Popen(
            [EXECUTABLE, "build", "--python", sys.executable, "--output-format=json"],
            cwd=self.folder,
            env=environment(self.env | (env or {})),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )

    def build(self, *arguments, env=None):
        """The result for the first extension, which must have been built."""
        run = self.run("--output-format=json", *arguments, env=env)
        assert run.status == 0, run.stderr
        return run.json["extensions"][0]

    def value(self, *arguments, env=None):
        return value_of(self.build(*arguments, env=env)["path"])

    def commands(self, *arguments, env=None):
        run = self.run("--dry-run", *arguments, env=env)
        assert run.status == 0, run.stderr
        return [shlex.split(line) for line in run.stdout.splitlines()]


def ask(action, cache, env=None, cwd=None, timeout=120, **request):
    """The run of one request, as the Python package makes it."""
    text = json.dumps({"action": action, "python": PYTHON, **request}, default=os.fspath)
    env = {"TORCHREADY_CACHE_DIR": cache, **(env or {})}
    return torchready("build", "--request", stdin=text, env=env, cwd=cwd, timeout=timeout)


def wait_for_background(cache):
    """Pruning waits for whoever uses the cache."""
    run = torchready("cache", "prune", env={"TORCHREADY_CACHE_DIR": cache}, timeout=1800)
    assert run.status == 0, run.stderr


def standin_torch(site, version="2.14.1", cuda=None, hip=None, header="", wheel=True):
    """A folder laid out as torch's, with empty libraries and a small torch/extension.h."""
    folder = Path(site) / "torch"
    texts = {
        "__init__.py": "",
        "version.py": f"__version__ = {version!r}\ncuda: str = {cuda!r}\nhip = {hip!r}\n",
        "include/torch/extension.h": f"#pragma once\n#include <c10/base.h>\n{header}\n",
        "include/c10/base.h": "#pragma once\n#include <Python.h>\n#define BASE 100\n",
    }
    write_files(folder, texts)
    if wheel:
        record = f"torch/include/torch/extension.h,sha256={header.encode().hex()},1\n"
        write_files(folder.parent, {f"torch-{version}.dist-info/RECORD": record})
    (folder / "lib").mkdir(exist_ok=True)
    # A linker script that names nothing links as an empty library.
    for name in [
        "c10",
        "torch",
        "torch_cpu",
        "torch_python",
        "c10_cuda",
        "torch_cuda",
        "c10_hip",
        "torch_hip",
    ]:
        (folder / "lib" / f"lib{name}.so").write_text("/* empty */\n")
    return folder


def standin_toolkit(home, release):
    """A toolkit that can say which release it is, and compiles nothing."""
    write_script(home / "bin" / "nvcc", f'echo "Cuda compilation tools, release {release}, V1"')
    write_files(home, {"bin/nvcc.profile": "", "include/cuda_runtime.h": ""})
    return home
