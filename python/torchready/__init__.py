"""Know the GPUs, and whether a PyTorch stack will run on them, without initializing CUDA.

Only loading an `Op` imports torch. Nothing changes `os.environ`, and all is safe around a fork.
"""

from torchready._fork import cuda_initialized, in_bad_fork

__all__ = [
    "BuildError",
    "Compatibility",
    "Error",
    "Finding",
    "Gpu",
    "GpuNotReady",
    "GpuPackage",
    "Machine",
    "Op",
    "Repair",
    "Requirements",
    "Result",
    "Route",
    "Torch",
    "arch_list",
    "check",
    "cuda_initialized",
    "device_capability",
    "device_count",
    "find_executable",
    "gencode_flags",
    "in_bad_fork",
    "is_available",
    "probe",
    "require_gpu",
]

# Libraries import this package while they are being imported, so the rest, which needs json,
# subprocess and dataclasses, is loaded on first use. Even `typing` would double the cost.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from torchready._arch import arch_list, gencode_flags
    from torchready._check import (
        Finding,
        GpuPackage,
        Repair,
        Requirements,
        Result,
        Route,
        Torch,
        check,
    )
    from torchready._engine import BuildError
    from torchready._executable import Error, find_executable
    from torchready._op import Compatibility, Op
    from torchready._probe import Gpu, Machine, device_capability, device_count, is_available, probe
    from torchready._require import GpuNotReady, require_gpu
else:

    def __getattr__(name):
        if name in __all__:
            from importlib import import_module

            for part in ("_executable", "_probe", "_arch", "_check", "_require", "_op"):
                module = import_module(f"torchready.{part}")
                if hasattr(module, name):
                    return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})
