"""The state of the CUDA driver in this process, found without changing it.

In a child that was forked after initialization, the driver answers "not initialized", just as it
does where nobody has used it. So it is asked before each fork, and the child keeps the answer.
"""

import os
import sys

_SUCCESS, _NOT_INITIALIZED, _STUB_LIBRARY = 0, 3, 34
_FORKED_WITHOUT_EXEC = 0x40  # Of the flags in /proc/self/stat.

# Whether CUDA was initialized when this process was forked. It is kept by process id, since a fork
# made by C code runs none of the hooks below.
_inherited: dict[int, bool | None] = {}
# The latest answer of cuda_initialized(), which a new child has from its parent.
_initialized: bool | None = None


def _ask_driver(*, if_idle: bool | None = False) -> bool | None:
    """Whether it works here. `if_idle` is the answer for one that is loaded but not initialized."""
    if sys.platform == "win32":
        return None
    try:
        import ctypes
    except ImportError:
        return None
    try:
        driver = ctypes.CDLL("libcuda.so.1", mode=os.RTLD_NOLOAD)
    except OSError:
        return False
    if not hasattr(driver, "cuDeviceGetCount"):
        return None
    status = driver.cuDeviceGetCount(ctypes.byref(ctypes.c_int()))
    return {_SUCCESS: True, _NOT_INITIALIZED: if_idle, _STUB_LIBRARY: False}.get(status)


def _may_be_forked() -> bool:
    try:
        with open("/proc/self/stat", "rb") as file:
            return bool(int(file.read().rpartition(b")")[2].split()[6]) & _FORKED_WITHOUT_EXEC)
    except OSError:
        return True


def _inherited_by_evidence() -> bool | None:
    """For a process whose start was not seen: this module was imported later, or C code forked."""
    if not _may_be_forked():
        return False
    torch_knows = getattr(sys.modules.get("torch._C"), "_cuda_isInBadFork", None)
    if _initialized or (torch_knows and torch_knows()):
        return True
    # A driver that works was initialized in this process, and one that is absent by nobody.
    return None if _ask_driver(if_idle=None) is None else False


def in_bad_fork() -> bool | None:
    """Whether this process was forked after CUDA was initialized, and so cannot use it.

    None where that cannot be known, which importing torchready before the fork avoids.
    """
    process = os.getpid()
    if _inherited.get(process) is None:
        _inherited[process] = _inherited_by_evidence()
    return _inherited[process]


def cuda_initialized() -> bool | None:
    """Whether CUDA has been initialized, here or before a fork. None where that cannot be known.

    Unlike torch.cuda.is_initialized(), it sees every user of the driver, is_available() included.
    """
    global _initialized
    inherited = in_bad_fork()
    answer = _ask_driver() if inherited is False else inherited
    _initialized = _initialized or answer  # Another thread's answer may be newer.
    return _initialized


def _after_fork_in_child() -> None:
    _inherited.clear()
    _inherited[os.getpid()] = _initialized


if sys.platform != "win32":
    os.register_at_fork(before=cuda_initialized, after_in_child=_after_fork_in_child)
