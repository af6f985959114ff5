"""Running scripts, setup.py and pip as a user of the Python package would."""

import ast
import os
import subprocess
import sys
import textwrap

from support.cli import environment, torchready
from support.device_tools import cuda_tool
from support.engine import module_source, standin_torch, write_files
from support.environments import current_torch
from support.paths import BUILD, ROOT

# What the Python package uses of torch.
STANDIN_MODULE = """
import ctypes, types
_C = types.SimpleNamespace(_GLIBCXX_USE_CXX11_ABI=True)
ops = types.SimpleNamespace(load_library=ctypes.CDLL)
"""

PRELUDE = """
import os, sys, warnings

def show(*values):
    print("shown", repr(values[0] if len(values) == 1 else values), flush=True)

def refusal(call, *args, **kwargs):
    try:
        call(*args, **kwargs)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
"""


class Workplace:
    """A working folder and a cache for one Python. `site` is on its path."""

    def __init__(self, root, python=sys.executable, env=None):
        self.folder = root / "my work"
        self.folder.mkdir()
        self.site = root / "site"
        self.python = python
        self.env = {
            "PYTHONPATH": f"{ROOT / 'python'}:{self.site}",
            "PYTHONDONTWRITEBYTECODE": "1",
            "PATH": f"{BUILD}:{os.environ['PATH']}",
            "TORCHREADY_CACHE_DIR": root / "cache",
            **(env or {}),
        }

    def add_standin_torch(self, **build):
        folder = standin_torch(self.site, **build)
        (folder / "__init__.py").write_text(STANDIN_MODULE)
        return folder

    def write(self, files):
        write_files(self.folder, {name: textwrap.dedent(text) for name, text in files.items()})

    def run(self, *arguments, env=None, cwd=None, status=0, program=None):
        """Both outputs of Python, or of `program`, with these arguments."""
        done = subprocess.run(
            [program or self.python, *map(str, arguments)],
            cwd=cwd or self.folder,
            env=environment(self.env | (env or {})),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=1200,
            check=False,
        )
        assert done.returncode == status, done.stdout
        return done.stdout

    def shown(self, script, **options):
        """The values that the script shows."""
        lines = self.run("-c", PRELUDE + textwrap.dedent(script), **options).splitlines()
        return [ast.literal_eval(line[6:]) for line in lines if line.startswith("shown ")]

    def pip_command(self, *arguments):
        """The command that installs into `site`, from files alone."""
        offline = ["--no-build-isolation", "--no-deps", "--no-index", "--no-cache-dir"]
        other = [] if self.python == sys.executable else ["--python", self.python]
        pip = ["-m", "pip", *other, "install", "--upgrade", "--target", self.site]
        return [sys.executable, *pip, *offline, *arguments]

    def pip_install(self, *arguments, **options):
        program, *rest = self.pip_command(*arguments)
        return self.run(*rest, program=program, **options)


def with_real_torch(root):
    """The real torch and nvcc, and one architecture."""
    env = {"CUDA_HOME": cuda_tool("nvcc").parents[1], "TORCH_CUDA_ARCH_LIST": "8.0"}
    return Workplace(root, current_torch() / "bin/python", env)


def device_code(path):
    (entry,) = torchready("inspect", "--output-format=json", path).json["files"]
    return set(entry["device_code"])


# It asks for the toolkit, filters in a subclass, passes options, and mixes the kinds of extension.
AWKWARD_SETUP = """
from setuptools import Extension, setup
from torchready.cpp_extension import (
    CUDA_HOME, ROCM_HOME, BuildExtension, CppExtension, CUDAExtension, is_ninja_available
)

class Filtered(BuildExtension):
    def run(self):
        self.extensions = [each for each in self.extensions if "unwanted" not in each.name]
        super().run()

with_gpu = bool(CUDA_HOME or ROCM_HOME)
setup(
    name="pkg",
    packages=["pkg"],
    ext_modules=[
        Extension("pkg.plain", ["plain.c"], extra_compile_args=["-std=c99", "-DVALUE=7"]),
        (CUDAExtension if with_gpu else CppExtension)(
            "pkg.m",
            ["m.cpp"] + ["kernel.cu"] * with_gpu,
            extra_compile_args={"cxx": [f"-DVALUE={1 + with_gpu}"], "nvcc": ["-O2"]},
        ),
        CppExtension("pkg.unwanted", ["absent.cpp"]),
    ],
    cmdclass={"build_ext": Filtered.with_options(use_ninja=is_ninja_available())},
)
"""

BACKEND_PROJECT = """
[build-system]
requires = ["torchready"]
build-backend = "torchready.build"

[project]
name = "sim"
version = "1"

[[tool.torchready.extension]]
name = "sim.binding"
sources = ["sim/*.c"]
include-dirs = ["ext"]

[[tool.torchready.extension]]
name = "sim._C"
torch = true
sources = ["ext/ops.cpp"]
gpu-sources = ["ext/ops.cu"]
"""


def write_backend_project(work):
    """`sim.binding.value` is VALUE in ext/value.h, and `sim._C.value` is 100 more."""
    header = '#include "value.h"\n'
    files = {
        "pyproject.toml": BACKEND_PROJECT,
        "sim/__init__.py": "",
        "sim/binding.c": module_source("VALUE", "binding", header),
        "ext/ops.cpp": module_source("BASE + VALUE", "_C", header + "#include <torch/extension.h>"),
        "ext/ops.cu": "",
        "ext/value.h": "#define VALUE 1",
    }
    work.write(files)
