"""One description of an op, for building it ahead of time and on demand."""

import glob
import importlib
import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING, Literal

from torchready import _engine
from torchready._engine import BuildError, Json, Words, words
from torchready._modules import find_compiled, import_file

if TYPE_CHECKING:
    from setuptools import Extension

ArchList = str | Iterable[str] | None


@dataclass(frozen=True)
class Compatibility:
    """True if the op can be loaded. Otherwise `reason` says why not."""

    reason: str | None

    def __bool__(self) -> bool:
        return self.reason is None

    def __str__(self) -> str:
        return self.reason or "compatible"


def _absolute(paths: Words) -> list[str]:
    return [os.path.abspath(path) for path in words(paths)]


def _sources(patterns: Words) -> list[str]:
    """What matches nothing is kept, for a build to report: a prebuilt module needs no sources."""
    found: list[str] = []
    for pattern in words(patterns):
        matches = [] if os.path.isfile(pattern) else glob.glob(pattern, recursive=True)
        found += sorted(filter(os.path.isfile, matches)) or [pattern]
    return _absolute(found)


def _defines(given: Mapping[str, object] | Words) -> list[str]:
    if not isinstance(given, Mapping):
        return words(given)
    return [
        name if value is None or value is True else f"{name}={value}"
        for name, value in given.items()
        if value is not False
    ]


def _relative(paths: Iterable[str]) -> list[str]:
    """setuptools takes only relative paths into a source distribution."""
    return [path.removeprefix(os.getcwd() + os.sep) for path in paths]


def _joined(arch_list: ArchList) -> str | None:
    return None if arch_list is None else ";".join(words(arch_list))


class Op:
    """A torch extension that is loaded prebuilt where that fits, and is built otherwise.

    `name` is the one that the prebuilt module is imported by. The other arguments are the keys of
    [[tool.torchready.extension]], and relative paths start at the working directory. No
    method changes the object or the environment, or initializes CUDA.
    """

    def __init__(
        self,
        name: str,
        sources: Words,
        gpu_sources: Words = None,
        *,
        min_arch: str | None = None,
        gpu: Literal["auto", "always", "never"] = "auto",
        include_dirs: Words = None,
        defines: Mapping[str, object] | Words = None,
        libraries: Words = None,
        library_dirs: Words = None,
        c_flags: Words = None,
        cxx_flags: Words = None,
        nvcc_flags: Words = None,
        link_flags: Words = None,
        lean_headers: bool = False,
        reproducible_float: bool = False,
    ) -> None:
        self._description: Json = {
            "name": name,
            "style": "op",
            "sources": _sources(sources),
            "gpu_sources": _sources(gpu_sources),
            "min_arch": None if min_arch is None else str(min_arch),
            "gpu": gpu,
            "include_dirs": _absolute(include_dirs),
            "defines": _defines(defines),
            "libraries": words(libraries),
            "library_dirs": _absolute(library_dirs),
            "flags_folder": os.getcwd(),
            "c_flags": words(c_flags),
            "cxx_flags": words(cxx_flags),
            "nvcc_flags": words(nvcc_flags),
            "link_flags": words(link_flags),
            "lean_headers": lean_headers,
            "reproducible_float": reproducible_float,
        }

    @property
    def name(self) -> str:
        return str(self._description["name"])

    def __repr__(self) -> str:
        return f"<torchready.Op {self.name}>"

    def _ask_compatible(self, arch_list: ArchList, prebuilt: str | None) -> Json:
        return _engine.ask(
            "compatible",
            python=_engine.describe_python(),
            torch=_engine.locate_torch(),
            arch_list=_joined(arch_list),
            extensions=[self._description | {"jit": True, "prebuilt": prebuilt}],
        )

    def is_compatible(self, arch_list: ArchList = None) -> Compatibility:
        """Whether the prebuilt module fits or a build could start. It compiles nothing."""
        answer = self._ask_compatible(arch_list, find_compiled(self.name))
        return Compatibility(None if answer["compatible"] else answer["reason"])

    def load(self, arch_list: ArchList = None, *, verbose: bool = False) -> ModuleType:
        """The module. A build is for `arch_list`, else TORCH_CUDA_ARCH_LIST, else the GPUs here."""
        archs = _joined(arch_list)
        if prebuilt := find_compiled(self.name):
            answer = self._ask_compatible(archs, prebuilt)
            if answer["prebuilt_fits"]:
                importlib.import_module("torch")  # The module needs its libraries.
                return importlib.import_module(self.name)
            unfit = f"the prebuilt {self.name} does not fit: {answer['prebuilt_reason']}"
            if not answer["compatible"]:
                raise BuildError(f"{unfit}; and it cannot be built: {answer['reason']}")
            warnings.warn(f"{unfit}; building it from source", stacklevel=2)
        on_demand = self._description | {"jit": True}
        (result,) = _engine.build([on_demand], arch_list=archs, verbose=verbose)
        if on_demand["gpu_sources"] and on_demand["gpu"] == "auto" and not result["gpu"]:
            warnings.warn(f"{self.name}: {'; '.join(result['notes'])}", stacklevel=2)
        return import_file(self.name, result["path"])

    def extension(self, arch_list: ArchList = None) -> "Extension":
        """An entry for `ext_modules` in setup.py. Its arch list is taken as given."""
        from torchready._setuptools import CppExtension

        left = dict(self._description)
        defines = (define.partition("=") for define in left.pop("defines"))
        extension = CppExtension(
            left.pop("name"),
            _relative(left.pop("sources")),
            include_dirs=_relative(left.pop("include_dirs")),
            define_macros=[(name, value if equals else None) for name, equals, value in defines],
            libraries=words(left.pop("libraries")),
            library_dirs=words(left.pop("library_dirs")),
            extra_compile_args={key: words(left.pop(f"{key}_flags")) for key in ("cxx", "nvcc")},
            extra_link_args=words(left.pop("link_flags")),
        )
        extension.settings |= left | {"gpu_sources": _relative(left["gpu_sources"])}
        extension.arch_list = _joined(arch_list)
        return extension
