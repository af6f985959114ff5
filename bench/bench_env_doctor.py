"""Checking an environment, beside env-doctor. Neither has a network."""

from bench.measure import Command, report_speedup, seconds
from support.cli import environment
from support.environments import current_torch, site_of, venv
from support.paths import EXECUTABLE

OFFLINE: Command = ["unshare", "--map-root-user", "--net"]


def run() -> None:
    doctor = venv("env-doctor", "env-doctor==0.3.5") / "bin/env-doctor"
    settings = environment({"PYTHONPATH": site_of(current_torch())})
    peer = seconds([*OFFLINE, doctor, "check"], runs=5, env=settings)
    ours = seconds([*OFFLINE, EXECUTABLE, "check", current_torch()])
    report_speedup("check of an environment", ours, "env-doctor check", peer, 10)
