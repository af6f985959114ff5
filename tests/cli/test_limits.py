"""docs/reference/limits.md and the tests marked `limit` keep in step."""

import ast

import pytest

from support.cli import torchready
from support.limits import CAN_CAP, MIB
from support.paths import ROOT


def rows():
    lines = (ROOT / "docs/reference/limits.md").read_text().splitlines()
    cells = [line.split(" | ")[0][2:] for line in lines if line.startswith("| ")]
    return [cell for cell in cells if cell != "What"]


def marked_starts():
    """From the text of the tests, since one run does not collect the slow and the real ones."""
    for path in (ROOT / "tests").glob("*/test_*.py"):
        text = path.read_text()
        for node in ast.walk(ast.parse(text)) if "mark.limit(" in text else ():
            if isinstance(node, ast.Call) and getattr(node.func, "attr", None) == "limit":
                yield from map(ast.literal_eval, node.args)


def test_each_row_has_a_test_and_each_marker_one_row():
    listed = rows()
    meant = {start: [r for r in listed if r.startswith(start)] for start in marked_starts()}
    assert {start: found for start, found in meant.items() if len(found) != 1} == {}
    assert [row for row in listed if [row] not in meant.values()] == []


def check_64_mib(folder):
    with (folder / "uv.lock").open("w") as lock:
        lock.truncate(64 * MIB)
    return torchready("check", cwd=folder).error


@pytest.mark.skipif(not CAN_CAP, reason="this build cannot run under a cap")
@pytest.mark.limit(mebibytes=32)
def test_the_cap_bites(tmp_path):
    assert "out of memory" in check_64_mib(tmp_path)


def test_an_unmarked_test_has_no_cap(tmp_path):
    assert "uv.lock:1:1" in check_64_mib(tmp_path)
