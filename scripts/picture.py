#!/usr/bin/env python3
"""Usage: picture.py EXECUTABLE FILE.svg

Draws the README's picture from what a real check prints.
"""

import html
import re
import shlex
import subprocess
import sys
from pathlib import Path

ARGUMENTS = ("check", "--command", "pip install torch==2.6.0 torchvision", "--target", "rtx-5090")
COLORS = {"31": "#ff7b72", "32": "#7ee787", "33": "#e3b341", "36": "#79c0ff"}
STYLE = re.compile(r"\x1b\[([\d;]*)m")
CELL_WIDTH, LINE_HEIGHT, MARGIN = 8, 18, 16


def spans(line: str) -> str:
    pieces = ["0", *STYLE.split(line)]
    drawn = ""
    for style, text in zip(pieces[::2], pieces[1::2], strict=True):
        codes = style.split(";")
        bold = ' font-weight="bold"' * ("1" in codes)
        fill = "".join(f' fill="{COLORS[code]}"' for code in codes if code in COLORS)
        drawn += f"<tspan{bold}{fill}>{html.escape(text)}</tspan>" if text else ""
    return drawn


def main() -> None:
    torchready, path = sys.argv[1:]
    command = [torchready, *ARGUMENTS, "--color=always"]
    done = subprocess.run(
        command, env={"HOME": "/nonexistent"}, capture_output=True, text=True, check=False
    )
    if done.returncode != 1:
        sys.exit(f"the check should find an error\n{done.stdout}{done.stderr}")
    lines = [f"$ torchready {shlex.join(ARGUMENTS)}", *done.stdout.splitlines()]
    width = max(len(STYLE.sub("", line)) for line in lines) * CELL_WIDTH + 2 * MARGIN
    height = len(lines) * LINE_HEIGHT + 2 * MARGIN
    rows = "".join(
        f'<text x="{MARGIN}" y="{MARGIN + number * LINE_HEIGHT - 4}" xml:space="preserve">'
        f"{spans(line)}</text>\n"
        for number, line in enumerate(lines, start=1)
    )
    Path(path).write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        'font-family="Menlo,Consolas,monospace" font-size="13" fill="#e6edf3">\n'
        f'<rect width="100%" height="100%" rx="8" fill="#0d1117"/>\n{rows}</svg>\n',
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
