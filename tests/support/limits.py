"""What the tests of docs/reference/limits.md share. tests/conftest.py caps their memory."""

from support.paths import BUILD

MIB = 1 << 20
USUAL_CAP_MIB = 256
# A sanitizer's shadow memory, and an emulator's translated code, would count against the cap.
CAN_CAP = BUILD.name == "build"


def stops_past(limit, cause, run_with, far=None):
    """`run_with(size)` works at the limit, and names the cause one past it and far past it."""
    run = run_with(limit)
    assert run.status in (0, 1), run.stderr
    for size in (limit + 1, far or 20 * limit):
        run = run_with(size)
        assert run.status == 2, size
        assert cause in run.stderr, size


def numbered(pattern, count):
    """`pattern` so many times, with each `#` as 0, then 1, and so on."""
    return "".join(pattern.replace("#", str(number)) for number in range(count))
