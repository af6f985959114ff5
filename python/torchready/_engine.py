"""Requests to the extension builder in the executable. src/extension/protocol.h lists the keys."""

import contextlib
import importlib.util
import json
import os
import subprocess
import sys
import sysconfig
import threading
import warnings
from collections.abc import Iterable, Mapping
from typing import IO, Any

from torchready._executable import Error, find_executable

StrPath = str | os.PathLike[str]
Words = StrPath | Iterable[StrPath] | None
Json = dict[str, Any]


class BuildError(Error):
    """An extension did not build. The message has the compilers' errors in full."""


def words(given: Words) -> list[str]:
    """Flags or paths as a new list, from any number of them or from a single one."""
    if isinstance(given, str | os.PathLike):
        given = [given]
    return [os.fspath(word) for word in given or []]


def describe_python() -> Json:
    folders = (sysconfig.get_path(name, "posix_prefix") for name in ("include", "platinclude"))
    return {
        "executable": sys.executable,
        "version": f"{sys.version_info.major}.{sys.version_info.minor}",
        "include_dirs": [folder for folder in dict.fromkeys(folders) if os.path.isdir(folder)],
        "ext_suffix": sysconfig.get_config_var("EXT_SUFFIX"),
    }


def locate_torch() -> Json | None:
    """Where torch is, without importing it."""
    spec = importlib.util.find_spec("torch")
    return {"folder": os.path.dirname(spec.origin)} if spec and spec.origin else None


def describe_torch() -> Json:
    """Imports torch, since only it knows how it was compiled."""
    torch = importlib.import_module("torch")
    names = ("COMPILER_TYPE", "STDLIB", "BUILD_ABI")
    pybind11 = {name: getattr(torch._C, f"_PYBIND11_{name}", None) for name in names}
    return {
        "folder": os.path.dirname(torch.__file__ or ""),
        "cxx11_abi": torch._C._GLIBCXX_USE_CXX11_ABI,
        "pybind11": {name: value for name, value in pybind11.items() if value is not None},
    }


def _assigned_toolkit() -> dict[str, str]:
    """Scripts choose a toolkit by assigning to `cpp_extension.CUDA_HOME`, as they do in torch."""
    module = sys.modules.get("torchready.cpp_extension")
    assigned = vars(module) if module else {}
    return {
        key: os.fspath(assigned[key]) for key in ("CUDA_HOME", "ROCM_HOME") if assigned.get(key)
    }


def _search_paths() -> dict[str, str]:
    """Compilers run in the sources' folder, where relative entries would mean something else."""
    names = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")
    entries = {name: os.environ[name].split(os.pathsep) for name in names if name in os.environ}
    return {
        name: os.pathsep.join(entry and os.path.join(os.getcwd(), entry) for entry in listed)
        for name, listed in entries.items()
    }


def _relay(stream: IO[bytes], lines: list[str], show: bool) -> None:
    """Progress goes through sys.stderr, so that a notebook shows it too."""
    for data in stream:
        lines.append(data.decode(errors="replace"))
        if show:
            # A closed stream must not stop the reading, or the build would block on its pipe.
            with contextlib.suppress(OSError, ValueError):
                print(lines[-1], end="", file=sys.stderr, flush=True)


def _exchange(request: Json, variables: Mapping[str, str]) -> tuple[bytes, list[str]]:
    command = [find_executable(), "build", "--request"]
    environment = {**os.environ, **variables} if variables else None
    pipe = subprocess.PIPE
    lines: list[str] = []
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment) as child:
        assert child.stdin
        assert child.stdout
        relay = threading.Thread(target=_relay, args=(child.stderr, lines, request.get("verbose")))
        relay.start()
        try:
            with contextlib.suppress(BrokenPipeError), child.stdin:
                child.stdin.write(json.dumps(request).encode())
            return child.stdout.read(), lines
        except BaseException:
            child.terminate()
            raise
        finally:
            relay.join()


def ask(action: str, variables: Mapping[str, str] | None = None, **request: object) -> Json:
    """The answer to one request. `variables` are set for the executable alone."""
    try:
        output, lines = _exchange(
            {"action": action, **request}, {**_assigned_toolkit(), **(variables or {})}
        )
    except OSError as error:
        raise Error(f"cannot run torchready: {error}") from error
    try:
        answer: Json = json.loads(output)
    except ValueError:
        cause = lines[-1].strip().removeprefix("error: ") if lines else "torchready was stopped"
        raise Error(cause) from None
    return answer


def results(answer: Json) -> list[Json]:
    """The extensions of a build's answer. Raises its error, and issues its warnings."""
    extensions: list[Json] = answer["extensions"]
    for extension in extensions:
        for hint in extension["hints"]:
            print(f"hint: {extension['name']}: {hint}", file=sys.stderr)
        for warning in extension["warnings"]:
            warnings.warn(f"{extension['name']}: {warning}", stacklevel=2)
    if not answer["ok"]:
        raise BuildError(answer["error"])
    return extensions


def build(extensions: list[Json], **options: object) -> list[Json]:
    """Builds torch extensions for this Python, or finds them in the cache."""
    here = {"python": describe_python(), "torch": describe_torch()}
    return results(ask("build", _search_paths(), extensions=extensions, **here, **options))
