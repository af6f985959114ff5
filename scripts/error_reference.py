#!/usr/bin/env python3
"""Usage: error_reference.py TABLE PAGE

Writes the page of common error messages from data/error_messages.tsv.
"""

import csv
import sys
from pathlib import Path

from rule_reference import prose

INTRODUCTION = """\
<!-- Made by `make docs` from data/error_messages.tsv. Edit the table, not this page. -->

# Common error messages

```sh
torchready explain "no kernel image is available for execution on the device"
```

`explain` finds these messages in a traceback or a log, and `torchready explain -` reads one from
standard input. With a list of packages beside the message, `torchready check` says
which cause it is.
"""


def section(row: dict[str, str]) -> str:
    causes = "".join(f"- {prose(cause)}.\n" for cause in row["causes"].split(" | "))
    rules = [
        f"[`{rule}`](../reference/rules.md#{rule})" for rule in row["rules"].split() if rule != "-"
    ]
    return (
        f"\n## {row['name']}\n\n```text\n{row['example']}\n```\n\n"
        f"{prose(row['meaning'])}. Usual causes:\n\n{causes}\nRun `{row['next']}`."
        + (f" Rules: {', '.join(rules)}.\n" if rules else "\n")
    )


def main() -> None:
    table, page = map(Path, sys.argv[1:])
    lines = table.read_text(encoding="utf-8").splitlines()
    rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    page.write_text(INTRODUCTION + "".join(map(section, rows)), encoding="utf-8")


if __name__ == "__main__":
    main()
