#!/usr/bin/env python3
"""Usage: output_reference.py EXECUTABLE DIRECTORY

Writes the pages that are what torchready itself prints: its help, targets and catalog.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

HEAD = "<!-- Made by `make docs` from what torchready prints. Do not edit it. -->\n\n# {}\n"


def output(*command: str) -> str:
    """With no variables, so that nobody's own sheets or colors show."""
    return subprocess.check_output(command, env={"HOME": "/nonexistent"}, text=True)


def block(text: str) -> str:
    return f"\n```text\n{text}```\n"


def commands(torchready: str, *words: str) -> Iterator[str]:
    text = output(torchready, *words, "--help")
    yield (f"\n## {' '.join(words)}\n" if words else "") + block(text)
    listing = text.partition("\nCommands:\n")[2].partition("\n\n")[0]
    for name in re.findall(r"(?m)^  (\S+)", listing):
        yield from commands(torchready, *words, name)


def main() -> None:
    torchready, directory = sys.argv[1:]
    pages = {
        "commands": ("Commands", "".join(commands(torchready))),
        "target-names": ("Names of targets", block(output(torchready, "targets"))),
        "catalog-contents": ("What the catalog holds", block(output(torchready, "catalog"))),
    }
    for name, (title, body) in pages.items():
        Path(directory, f"{name}.md").write_text(HEAD.format(title) + body, encoding="utf-8")


if __name__ == "__main__":
    main()
