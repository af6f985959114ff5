"""`@pytest.mark.limit("How a row of docs/reference/limits.md starts", ...)` caps a test's memory.

Each process that the test starts gets 256 MiB, or the marker's `mebibytes`. pytest itself is not
capped, since it holds the input.
"""

import functools
import resource
import subprocess

import pytest

from support.limits import CAN_CAP, MIB, USUAL_CAP_MIB


@pytest.fixture(autouse=True)
def _cap_on_memory(request, monkeypatch):
    marker = request.node.get_closest_marker("limit")
    if marker and CAN_CAP:
        cap = marker.kwargs.get("mebibytes", USUAL_CAP_MIB) * MIB
        apply = functools.partial(resource.setrlimit, resource.RLIMIT_DATA, (cap, cap))
        start = functools.partialmethod(subprocess.Popen.__init__, preexec_fn=apply)
        monkeypatch.setattr(subprocess.Popen, "__init__", start)
