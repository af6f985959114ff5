"""Checking a whole CUDA environment, against importing torch in it."""

from bench.measure import Command, peak_bytes, report, report_speedup, seconds
from support.environments import current_torch
from support.paths import EXECUTABLE
from support.windows import TORCH, windows_packages

MOST_BYTES = 200e6


def run() -> None:
    prefix = current_torch()
    import_torch = seconds([prefix / "bin" / "python", "-c", "import torch"], runs=5)
    for target in ("host", "host,gpu=b200,driver=580"):
        check: Command = [EXECUTABLE, "check", prefix, "--target", target]
        report_speedup(f"check for {target}", seconds(check), "import torch", import_torch, 10)
        # The resident size includes the mapped pages of libraries, so the heap is smaller still.
        peak = peak_bytes(check)
        report(f"memory for {target}", f"{peak / 1e6:.0f} MB resident", "200 MB", peak < MOST_BYTES)

    on_windows = seconds([EXECUTABLE, "check", windows_packages("torch", *TORCH)])
    on_linux = seconds([EXECUTABLE, "check", prefix, "--target=linux-x86_64"])
    report_speedup("check of Windows's wheels", on_windows, "Linux's", on_linux, 1)
