#!/usr/bin/env python3
"""Usage: check_advisories.py ADVISORIES.tsv CACHE_DIRECTORY [PACKAGE...]

Finds where each range of the table ends in the real releases on pip's index, by the sign that its
row names, and prints the ranges that differ. What was read of each release is kept in the cache,
so a later run downloads only what is new.
"""

import csv
import json
import re
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from update_catalog import IndexFile, download, listed_files
from update_data import pip_index

Key = tuple[int, ...]


def key_of(version: str) -> Key:
    """As in a specifier, 2.0 equals 2."""
    release, _, post = version.partition(".post")
    parts = [*map(int, release.split(".")), 0, 0, 0]
    return (*parts[:4], int(post) + 1 if post else 0)


@dataclass(frozen=True)
class Sign:
    """PATH, or PATH: TEXT. With a leading `!`, the sign is that it is absent."""

    cell: str

    @property
    def path(self) -> str:
        return self.cell.removeprefix("!").partition(": ")[0]

    def is_shown_by(self, content: bytes | None) -> bool:
        text = self.cell.partition(": ")[2].replace("\\n", "\n").encode()
        is_there = content is not None and text in content.replace(b"\r\n", b"\n")
        return is_there != self.cell.startswith("!")


def read_wheel(file: IndexFile, paths: set[str], scratch: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(download(file, scratch)) as wheel:
        return {path: wheel.read(path) for path in paths & set(wheel.namelist())}


def read_source(file: IndexFile, paths: set[str], scratch: Path) -> dict[str, bytes]:
    options = ["--no-deps", "--no-binary=:all:", "--no-build-isolation", "--use-pep517"]
    pip = [sys.executable, "-m", "pip", "download", "--ignore-requires-python", *options]
    name = f"{file.package}=={file.version}"
    subprocess.run([*pip, f"--dest={scratch}", name], check=True, capture_output=True)
    with tarfile.open(next(scratch.iterdir())) as archive:
        return {
            path: content.read()
            for member in archive
            if (path := member.name.partition("/")[2]) in paths
            and (content := archive.extractfile(member))
        }


class Releases:
    """A package's releases, each read from its smallest wheel, or else from its source."""

    def __init__(self, index: str, package: str, signs: set[Sign], cache: Path) -> None:
        self.signs, self.store = signs, cache / f"{package}.json"
        self.seen = json.loads(self.store.read_text()) if self.store.exists() else {}
        platform = "manylinux" if any(sign.path.endswith(".so") for sign in signs) else ""
        usable = re.compile(
            rf"\.tar\.gz$|-(py3|py2\.py3|[cp][py]3\d+)-\w*[^t]-.*{platform}.*\.whl$"
        )
        files = [file for file in listed_files(index, package) if usable.search(file.name)]
        files.sort(key=lambda file: (file.name.endswith(".whl"), -file.size))
        self.files = {file.version: file for file in files}
        self.versions = sorted(self.files, key=key_of)

    def shows(self, position: int, sign: Sign) -> bool:
        file = self.files[self.versions[position]]
        seen = self.seen.setdefault(file.version, {})
        if sign.cell not in seen:
            read = read_wheel if file.name.endswith(".whl") else read_source
            try:
                with tempfile.TemporaryDirectory() as scratch:
                    contents = read(file, {each.path for each in self.signs}, Path(scratch))
            except subprocess.CalledProcessError:
                if read is read_wheel:
                    raise
                return False  # Its setup.py no longer runs, so the range stops short of it.
            seen |= {each.cell: each.is_shown_by(contents.get(each.path)) for each in self.signs}
            self.store.write_text(json.dumps(self.seen))
        return bool(seen[sign.cell])

    def edge(self, sign: Sign, inside: int, guess: int, step: int) -> int:
        """The last release with the sign, going from `inside` in the direction of `step`."""
        beyond = len(self.versions) if step > 0 else -1
        outside, stride = guess, step
        while outside != beyond and self.shows(outside, sign):
            inside, outside = outside, max(-1, min(len(self.versions), outside + stride))
            stride *= 2
        while abs(outside - inside) > 1:
            middle = (inside + outside) // 2
            inside, outside = (middle, outside) if self.shows(middle, sign) else (inside, middle)
        return inside

    def difference(self, stated: str, sign: Sign) -> str | None:
        """The real range, unless it is `stated`. One with no lower end is not searched for one."""
        bounds = dict(re.findall(r"(>=|<)([^,]+)", stated))
        keys = list(map(key_of, self.versions))
        first = bisect_left(keys, key_of(bounds.get(">=", "0")))
        last = (bisect_left(keys, key_of(bounds["<"])) if "<" in bounds else len(keys)) - 1
        starts = (
            [last, (first + last) // 2, first] if ">=" in bounds else [last, last - 1, last - 3]
        )
        inside = next((at for at in starts if first <= at <= last and self.shows(at, sign)), None)
        if inside is None:
            return "no release that was tried has the sign"
        low = first
        if ">=" in bounds:
            holds = self.shows(first, sign)
            low = self.edge(sign, first if holds else inside, first - holds, -1)
        high = self.edge(sign, inside, last + (inside == last), 1)
        if (low, high) == (first, last):
            return None
        upper = [f"<{self.versions[high + 1]}"] if high + 1 < len(keys) else []
        return ",".join([f">={self.versions[low]}"] * (">=" in bounds) + upper)


def sides(table: Path) -> Iterator[tuple[int, str, str, Sign]]:
    """The line, package, range and sign of each range that is said to have been read."""
    with table.open(encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    for number, row in enumerate(rows, start=2):
        for name, prefix in (("package", ""), ("other", "other_")):
            column, sign = f"{prefix}versions", row[f"{prefix}sign"]
            if sign != "-" and row[column] != "?" and column not in row["inferred"].split():
                yield number, row[name], row[column], Sign(sign)


def main() -> None:
    table, cache = map(Path, sys.argv[1:3])
    cache.mkdir(parents=True, exist_ok=True)
    everything, index, differences = list(sides(table)), pip_index(), 0
    for package in sys.argv[3:] or sorted({side[1] for side in everything}):
        own = [side for side in everything if side[1] == package]
        releases = Releases(index, package, {side[3] for side in own}, cache)
        for number, _, stated, sign in own:
            try:
                found = releases.difference(stated, sign)
            except subprocess.CalledProcessError as error:
                found = f"pip could not get {error.cmd[-1]}"
            if found:
                differences += 1
                print(f"{table}:{number}: {package} {stated}: {found}", flush=True)
    sys.exit(1 if differences else 0)


if __name__ == "__main__":
    main()
