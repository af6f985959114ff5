"""torch.utils.cpp_extension's names and arguments, on torchready's builder and cache.

Importing this imports neither torch nor setuptools, and nothing in it initializes CUDA.
"""

import contextlib
import importlib
import os
import sys
from typing import TYPE_CHECKING, Any

from torchready import _engine
from torchready._engine import Json
from torchready._jit import load, load_inline

__all__ = [
    "BuildExtension",
    "CUDAExtension",
    "CppExtension",
    "check_compiler_is_gcc",
    "check_compiler_ok_for_platform",
    "get_compiler_abi_compatibility_and_version",
    "get_cxx_compiler",
    "get_default_build_root",
    "include_paths",
    "is_ninja_available",
    "library_paths",
    "load",
    "load_inline",
    "remove_extension_h_precompiler_headers",
    "verify_ninja_availability",
]

IS_LINUX = sys.platform == "linux"
IS_MACOS = sys.platform == "darwin"
IS_WINDOWS = sys.platform == "win32"

# These have no value until they are read, so that they cost nothing and follow the environment.
CUDA_HOME: str | None
CUDNN_HOME: str | None
ROCM_HOME: str | None
IS_HIP_EXTENSION: bool
_TOOLKIT_KEYS = {
    "CUDA_HOME": "cuda_home",
    "CUDNN_HOME": "cudnn_home",
    "ROCM_HOME": "rocm_home",
    "IS_HIP_EXTENSION": "is_hip",
}

if TYPE_CHECKING:
    from torchready._setuptools import BuildExtension, CppExtension, CUDAExtension
else:

    def __getattr__(name):
        if name in _TOOLKIT_KEYS:
            return _toolkit()[_TOOLKIT_KEYS[name]]
        if name in __all__:
            return getattr(importlib.import_module("torchready._setuptools"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__, *_TOOLKIT_KEYS})


def _toolkit() -> Json:
    return _engine.ask("toolkit", python=_engine.describe_python(), torch=_engine.locate_torch())


def _compiler(command: str) -> Json:
    return _engine.ask("compiler", {"CXX": command}, python=_engine.describe_python())


def _paths(key: str, device_type: str | bool, with_torch: bool, cuda: bool) -> list[str]:
    if device_type not in ("cpu", "cuda", False, True):
        raise NotImplementedError(f"device type {device_type!r} is not supported: use cpu or cuda")
    toolkit = _toolkit()
    on_gpu = cuda or device_type in ("cuda", True)
    if on_gpu and not (toolkit["cuda_home"] or toolkit["rocm_home"]):
        raise OSError("there is no GPU toolkit for this torch; set CUDA_HOME or ROCM_HOME")
    left_out = [] if with_torch else toolkit[key]["cpu"]
    return [path for path in toolkit[key]["gpu" if on_gpu else "cpu"] if path not in left_out]


def include_paths(
    device_type: str | bool = "cpu", torch_include_dirs: bool = True, *, cuda: bool = False
) -> list[str]:
    """Where torch's headers are, and for "cuda" the toolkit's. Older torch spells that `cuda`."""
    return _paths("include_paths", device_type, torch_include_dirs, cuda)


def library_paths(
    device_type: str | bool = "cpu",
    torch_include_dirs: bool = True,
    cross_target_platform: str | None = None,
    *,
    cuda: bool = False,
) -> list[str]:
    """Where torch's libraries are, and for "cuda" the toolkit's."""
    if cross_target_platform is not None:
        raise NotImplementedError("`cross_target_platform` is not supported")
    return _paths("library_paths", device_type, torch_include_dirs, cuda)


def get_default_build_root() -> str:
    """The directory of the cache."""
    return str(_toolkit()["cache_folder"])


def get_cxx_compiler() -> str:
    return str(_toolkit()["cxx"])


def is_ninja_available() -> bool:
    return _toolkit()["ninja"] is not None


def verify_ninja_availability() -> None:
    if not is_ninja_available():
        raise _engine.BuildError("building extensions needs ninja; run `pip install ninja`")


def check_compiler_is_gcc(compiler: str) -> bool:
    return bool(_compiler(compiler)["family"] == "gcc")


def check_compiler_ok_for_platform(compiler: str) -> bool:
    """Whether it runs, and is gcc or clang."""
    return _compiler(compiler)["family"] is not None


def get_compiler_abi_compatibility_and_version(compiler: str) -> tuple[bool, Any]:
    """Whether its code can be linked with torch's, and its version as a TorchVersion."""
    found = _compiler(compiler)
    version = importlib.import_module("torch.torch_version").TorchVersion
    return found["family"] is not None, version(found["version"] or "0.0.0")


def remove_extension_h_precompiler_headers() -> None:
    """Removes what torch's own `use_pch=True` leaves among its headers, where gcc would find it.

    torchready's precompiled headers are in its cache, and cannot go stale.
    """
    for folder in include_paths():
        for name in ("extension.h.gch", "extension.h.sign"):
            with contextlib.suppress(FileNotFoundError):
                os.remove(os.path.join(folder, "torch", name))


# torchready builds nothing on Windows, so a project that imports this gets torch's own builder.
if IS_WINDOWS:
    sys.modules[__name__] = importlib.import_module("torch.utils.cpp_extension")
