"""Finding and running the torchready executable, which holds all the logic."""

import functools
import json
import os
import shutil
import subprocess
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Words = str | Iterable[str] | None
_Record = TypeVar("_Record", bound="DataclassInstance")
_PACKAGE = os.path.dirname(os.path.abspath(__file__))


class Error(RuntimeError):
    """torchready could not do the job. The message has the place and the cause."""


def _script_folders() -> Iterator[str]:
    site_packages = os.path.dirname(_PACKAGE)
    # The copy that came with this package: under `pip install --target`, or else under a prefix.
    yield os.path.join(site_packages, "bin")
    if os.path.basename(site_packages) in ("site-packages", "dist-packages"):
        below = "../../Scripts" if os.name == "nt" else "../../../bin"
        yield os.path.normpath(os.path.join(site_packages, below))
        yield sysconfig.get_path("scripts")


@functools.cache
def find_executable() -> str:
    """The path of the executable that was installed with this package, or else the one on PATH."""
    path = os.pathsep.join([*_script_folders(), os.environ.get("PATH", os.defpath)])
    found = shutil.which("torchready", path=path)
    if found is None:
        raise Error("the torchready executable is missing; reinstall the package")
    return os.path.abspath(found)


def flags(**options: Words | bool) -> Iterator[str]:
    """`no_dev=True` is --no-dev; a list repeats its flag; None and False leave it out."""
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, bool):
            yield from [flag] if value else []
        elif value is not None:
            yield from (f"{flag}={item}" for item in ([value] if isinstance(value, str) else value))


def run(command: str, options: Iterable[str], operands: Iterable[str] = ()) -> Any:
    """The JSON that the command prints."""
    arguments = [command, "--output-format=json", "--color=never", *options, "--", *operands]
    try:
        done = subprocess.run(
            [find_executable(), *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    except OSError as error:
        raise Error(f"cannot run torchready: {error}") from error
    # The output tells, where the exit status cannot: a program that ignores SIGCHLD always gets 0.
    try:
        return json.loads(done.stdout)
    except ValueError:
        cause = done.stderr.strip().removeprefix("error: ")
        raise Error(cause or f"torchready ended with status {done.returncode}") from None


def record(kind: type[_Record], data: dict[str, Any], **converted: object) -> _Record:
    """A dataclass from a JSON object, whose lists become tuples and whose other keys are left."""
    values = {k: tuple(v) if isinstance(v, list) else v for k, v in data.items()} | converted
    return kind(**{field.name: values[field.name] for field in fields(kind)})
