"""This machine's driver and GPUs."""

import functools
import os
from dataclasses import dataclass

from torchready._executable import Error, flags, record, run


@dataclass(frozen=True)
class Gpu:
    name: str
    arch: str | None
    """Such as "9.0" or "gfx942"."""
    uuid: str | None
    memory: int | None
    """In bytes. None for a GPU that shares the system's memory."""

    @property
    def capability(self) -> tuple[int, int] | None:
        """As torch gives it: (9, 0) for 9.0, and (9, 4) for gfx942."""
        if self.arch is None:
            return None
        if self.arch.startswith("gfx"):
            return int(self.arch[3:-2]), int(self.arch[-2], 16)
        major, minor = self.arch.split(".")
        return int(major), int(minor)


@dataclass(frozen=True)
class Machine:
    name: str
    os: str
    cpu: str | None
    glibc: str | None
    jetson: bool
    wsl: bool
    driver: str | None
    cuda: str | None
    """The newest CUDA release that the driver supports."""
    source: str
    gpus: tuple[Gpu, ...]
    """The visible ones, in CUDA's order."""
    hidden_gpus: tuple[Gpu, ...]
    gpus_known: bool
    """False if the driver hung or crashed."""
    available: bool
    no_gpu_reason: str | None
    notes: tuple[str, ...]


def probe(*, verify: bool = False, timeout: float | None = None) -> Machine:
    """Looks at this machine afresh, from a child process that may take `timeout` seconds."""
    seconds = None if timeout is None else f"{timeout:.3f}"
    (data,) = run("probe", flags(verify=verify, timeout=seconds))["machines"]
    gpus = {key: tuple(record(Gpu, gpu) for gpu in data[key]) for key in ("gpus", "hidden_gpus")}
    return record(Machine, data, **gpus)


@functools.lru_cache(maxsize=1)
def _probe_once(environment: frozenset[tuple[str, str]]) -> Machine:
    return probe()


def _machine() -> Machine:
    """The last probe, unless a variable such as CUDA_VISIBLE_DEVICES has changed since."""
    return _probe_once(frozenset(os.environ.copy().items()))


def is_available(*, verify: bool = False) -> bool:
    """Whether a GPU is visible. `verify` also has a child process start CUDA, which can fail."""
    return (probe(verify=True) if verify else _machine()).available


def device_count() -> int:
    """The number of visible GPUs."""
    return len(_machine().gpus)


def device_capability(device: int = 0) -> tuple[int, int]:
    """The compute capability of the visible GPU with this number, such as (9, 0)."""
    machine = _machine()
    if not 0 <= device < len(machine.gpus):
        reason = machine.no_gpu_reason or f"the last visible one is {len(machine.gpus) - 1}"
        raise Error(f"there is no GPU {device}: {reason}")
    gpu = machine.gpus[device]
    if gpu.capability is None:
        raise Error(f"the driver gave no compute capability for the {gpu.name}")
    return gpu.capability
