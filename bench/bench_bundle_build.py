"""`bundle build` beside EasyBuild, on one recipe of small packages."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from bench.measure import Command, report_speedup, seconds
from support.bundles import Bundle
from support.cli import environment
from support.easybuild import easybuild_prefix, easybuild_settings, write_module
from support.environments import venv
from support.paths import EXECUTABLE

PACKAGES = 8
RUNS = 3


def median_seconds(command: Command, env: dict[str, str], prepare: Callable[[], None]) -> float:
    def once() -> float:
        prepare()
        start = time.perf_counter()
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise RuntimeError(done.stdout + done.stderr)
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(RUNS))


def compare(folder: Path) -> None:
    python = venv("bundle-bench", "pip==25.2", "setuptools==84.2.1")
    version = "{}.{}.{}".format(*sys.version_info)
    write_module(folder / "modules", f"Python/{version}", python, {"PATH": python / "bin"})
    bundle = Bundle(folder, python / "bin/python")
    bundle.parameters["dependencies"] = [("Python", version)]
    for number in range(PACKAGES):
        name = f"small{number}"
        test = f"python -c 'import {name}; assert {name}.main() == {number}'"
        bundle.add_for_pip(
            name, code=f"def main():\n    return {number}\n", runtest=f"cd lib && {test}"
        )

    env = environment(easybuild_settings(folder))
    ours: Command = [EXECUTABLE, *bundle.arguments()]
    peer: Command = [
        easybuild_prefix() / "bin/eb",
        bundle.recipe,
        f"--prefix={folder}/easybuild",
        f"--sourcepath={bundle.sources}",
    ]

    def remove(*names: str) -> Callable[[], None]:
        def prepare() -> None:
            for name in names:
                shutil.rmtree(folder / name, ignore_errors=True)

        return prepare

    whole = median_seconds(ours, env, remove("prefix", "prefix.work"))
    peer_whole = median_seconds(peer, env, remove("easybuild"))
    report_speedup(f"bundle build, {PACKAGES} small packages", whole, "EasyBuild", peer_whole, 1.5)

    again = seconds(ours, env=env)
    peer_again = median_seconds([*peer, "--rebuild", "--skip"], env, remove())
    report_speedup("bundle build, unchanged", again, "eb --rebuild --skip", peer_again, 50)


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        compare(Path(folder))
