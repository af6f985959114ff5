"""`bundle build` beside EasyBuild, on the example recipe. Each is run once."""

import tempfile
import time
from pathlib import Path

from bench.measure import Command, report_speedup
from support.real_bundle import PATCHED, RealBundle


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        bundle = RealBundle(Path(folder))

        def once(command: Command) -> float:
            start = time.perf_counter()
            bundle.run(command)
            return time.perf_counter() - start

        for case, goal in (("first build", 1), (f"after a patch to {PATCHED}", 5)):
            ours, peer = once(bundle.command), once(bundle.peer_command)
            report_speedup(f"real packages, {case}", ours, "EasyBuild", peer, goal)
            bundle.compare_installs()
            if goal == 1:
                bundle.add_patch()
