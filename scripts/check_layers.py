#!/usr/bin/env python3
"""Checks the includes of src/ against the order of directories in docs/architecture.md, and that
only `os` includes the headers of system calls."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

ROOT = Path(__file__).resolve().parents[1]
SYSTEM_HEADER = re.compile(
    r"(sys|linux)/.*|(unistd|fcntl|dirent|dlfcn|spawn|signal|poll|pwd|glob|link|pthread|time)\.h"
)
# The last two are built apart, and run inside the program that forkcheck watches.
CALL_THE_SYSTEM = ("os/posix", "os/linux", "os/windows", "forkcheck/watcher", "forkcheck/simulated")
# Their subdirectories do not use each other.
INDEPENDENT = ("inputs", "rules")
# These judge a Stack, whatever it was read from.
BLIND_TO_FORMATS = ("rules/gpu", "rules/packages", "rules/loader")
FORMAT_HEADER = re.compile(r"(project|inputs)/.*")
# The same for every format: a lock as the walk sees it, the choice of Python, a recipe's plan.
SHARED_HEADERS = (
    "project/lock/lock.h",
    "project/python_choice.h",
    "inputs/easybuild/recipe_plan.h",
)


def directories(root: Path) -> list[str]:
    """Each row names a directory, and then its subdirectories, with `.` for its own files."""
    page = (root / "docs" / "architecture.md").read_text(encoding="utf-8")
    table = page.partition("## Directories")[2].partition("\n## ")[0]
    return [
        str(PurePosixPath(top, part))
        for top, parts in re.findall(r"(?m)^\| `(\w+)` \|([^|]*)\|", table)
        for part in re.findall(r"`([\w./]+)`", parts) or ["."]
    ]


def refusal(order: list[str], user: str, header: str) -> str | None:
    used = str(PurePosixPath(header).parent)
    (top, _, own), (other_top, _, other) = user.partition("/"), used.partition("/")
    if used not in order[: order.index(user) + 1]:
        return f"`{user}` may not use `{used}`, which comes after it"
    if top == other_top and top in INDEPENDENT and own and other and own != other:
        return f"`{user}` may not use `{used}`: move what they share"
    if (
        user in BLIND_TO_FORMATS
        and FORMAT_HEADER.fullmatch(header)
        and header not in SHARED_HEADERS
    ):
        return f"`{user}` may not know the input's format"
    return None


def faults(root: Path) -> Iterator[str]:
    order = directories(root)
    for path in sorted(root.glob("src/**/*.[ch]")):
        name = path.relative_to(root).as_posix()
        user = path.parent.relative_to(root / "src").as_posix()
        if user not in order:
            yield f"{name}: `{user}` is not in docs/architecture.md's table of directories"
            continue
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
            own = re.match(r'#include "(.*/.*)"', line)
            if own and (reason := refusal(order, user, own[1])):
                yield f"{name}:{number}: {reason}"
            system = re.match(r"#include <(.*)>", line)
            if system and SYSTEM_HEADER.fullmatch(system[1]) and user not in CALL_THE_SYSTEM:
                yield f"{name}:{number}: system calls belong in src/os, and so does <{system[1]}>"


def main() -> None:
    found = list(faults(Path(sys.argv[1]) if sys.argv[1:] else ROOT))
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
