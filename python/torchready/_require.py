"""Stopping a program at its first line if it would not get to use the GPU."""

import importlib.util
import os
import sys

from torchready._check import Finding, Result, check
from torchready._executable import Error, Words
from torchready._fork import in_bad_fork
from torchready._probe import probe


class GpuNotReady(Error):
    """This environment cannot use the GPU. `result` is the check that showed it, if one did."""

    def __init__(self, cause: str, result: Result | None = None) -> None:
        super().__init__(cause)
        self.result = result


def _describe(finding: Finding) -> str:
    lines = [f"{finding.message} [{finding.rule}]", *finding.causes]
    if finding.help:
        lines += f"help: {finding.help}".splitlines()
    return "\n  ".join(lines)


def _check_this_environment(ignore: Words, run: bool) -> Result:
    (result,) = check(sys.executable or sys.prefix, target="host", ignore=ignore, run=run)
    torch = importlib.util.find_spec("torch") if result.torch is None else None
    if torch and torch.origin:  # The program has put it on sys.path itself.
        folder = os.path.dirname(os.path.dirname(torch.origin))
        (result,) = check(folder, target="host", ignore=ignore)
    return result


def require_gpu(*, ignore: Words = None, run: bool = False) -> Result:
    """Raises GpuNotReady, with the cause, if this environment cannot use this machine's GPU.

    It is `torchready check` for the running Python: nothing is imported, and CUDA is not
    initialized here. What cannot be known does not raise, nor do the rules named in `ignore`.
    `run` also launches a kernel in a child process, which takes seconds.
    """
    if in_bad_fork():
        raise GpuNotReady(
            "this process was forked after CUDA was initialized; `torchready forkcheck` finds where"
        )
    machine = probe()
    if machine.gpus_known and not machine.gpus:
        raise GpuNotReady(f"no GPU is visible: {machine.no_gpu_reason}")
    result = _check_this_environment(ignore, run)
    errors = [_describe(finding) for finding in result.findings if finding.severity == "error"]
    if errors and result.verdict in ("fails", "cpu"):
        raise GpuNotReady("\n".join(errors), result)
    if result.verdict in ("cpu", "none"):
        raise GpuNotReady(f"nothing that is installed in {sys.prefix} can use this GPU", result)
    return result
