#!/usr/bin/env python3
"""Usage: update_catalog.py TORCHREADY CATALOG_FOLDER [PACKAGE...]

Adds the sheets that the catalog lacks, from the wheels on pip's index: one wheel at a time, newest
first, each deleted once it is read. It can be stopped, and a later run goes on. A run ends after
BUDGET_GB gigabytes of downloads (60 by default). PLATFORMS=windows-x86_64 keeps it to that one.
"""

import csv
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sheet_files import (
    NAMES,
    PackageFile,
    platform_of,
    read_exports,
    read_names,
    version_key,
    write_exports,
    write_whole,
)
from update_data import UpdateError, pip_index

FIRST_DATE = "2023"
PLATFORMS = ("linux-x86_64", "linux-aarch64", "windows-x86_64", "any")
SMALL_WHEEL = 30e6  # Dropping one would save nothing.
FINAL_RELEASE = re.compile(r"\d+(\.\d+)*(\.post\d+)?")
# The Pythons whose wheel is read, the preferred one first.
PYTHONS = ("312", "311", "313", "310", "314", "39", "38", "37")
# Besides the catalog's own packages, the requirements that bear on a verdict.
OTHER_REQUIREMENTS = re.compile(r"(nvidia|cuda|tensorrt|pytorch|rocm)(-.*)?|numpy|mslk")


@dataclass(frozen=True)
class IndexFile:
    package: str
    name: str
    version: str
    sha256: str
    size: int
    date: str
    pythons: str

    @property
    def tags(self) -> list[str]:
        return self.name.removesuffix(".whl").split("-")[-3:]


def normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def listed_files(index: str, package: str) -> list[IndexFile]:
    headers = {"Accept": "application/vnd.pypi.simple.v1+json"}
    request = urllib.request.Request(f"{index.rstrip('/')}/{package}/", headers=headers)
    with urllib.request.urlopen(request, timeout=120) as response:
        listing = json.load(response)["files"]
    files = []
    for file in listing:
        name = file["filename"]
        stem = name.removesuffix(".tar.gz")
        version = name.split("-")[1] if name.endswith(".whl") else stem.rpartition("-")[2]
        if FINAL_RELEASE.fullmatch(version) and not file.get("yanked"):
            pythons = (file.get("requires-python") or "-").replace(" ", "")
            date = file["upload-time"][:10]
            digest = file["hashes"]["sha256"]
            files.append(IndexFile(package, name, version, digest, file["size"], date, pythons))
    return files


def release_line(files: list[IndexFile]) -> str:
    """Wheels that differ only in their Python share a tag, as a wheel's own name could."""
    wheels = [file for file in files if file.name.endswith(".whl")]
    groups: dict[tuple[str, str], list[list[str]]] = {}
    for wheel in wheels:
        python, abi, platform = wheel.tags
        kind = abi.removeprefix(python) if abi.startswith(python) else abi
        groups.setdefault((platform, kind), []).append([python, abi])
    tags = [
        "-".join([*(".".join(sorted(set(part))) for part in zip(*pairs, strict=True)), platform])
        for (platform, _), pairs in sorted(groups.items())
    ]
    first = min(wheels or files, key=lambda file: file.date)
    source = ["source"] if len(wheels) < len(files) else []
    return " ".join(["release", first.version, first.date, first.pythons, *source, *tags])


def preference(wheel: IndexFile) -> tuple[int, str]:
    """A build number sorts a name later, and supersedes the wheel without."""
    python, abi, _ = wheel.tags
    if abi.endswith("t") or not python.startswith(("cp", "py")):
        return -100, wheel.name
    return (-PYTHONS.index(python[2:]) if python[2:] in PYTHONS else -50), str(
        wheel.name.count("-")
    )


def wanted_wheels(row: dict[str, str], releases: dict[str, list[IndexFile]]) -> Iterator[IndexFile]:
    """One for each platform of the named releases, and of the last release of each series."""
    parts = int(row["series"])
    for platform in PLATFORMS:
        if platform.startswith("windows") and row["windows"] == "-":
            continue
        last_of_series: dict[tuple[int, ...], IndexFile] = {}
        for version in sorted(releases, key=version_key):
            wheels = [
                file
                for file in releases[version]
                if file.name.endswith(("x86_64.whl", "aarch64.whl", "amd64.whl", "any.whl"))
                and platform_of(file.name) == platform
                and "musllinux" not in file.name
            ]
            if not wheels:
                continue
            wheel = max(wheels, key=preference)
            if version in row["releases"].split():
                yield wheel
            if wheel.date >= FIRST_DATE:
                last_of_series[tuple(version_key(version)[0][:parts])] = wheel
        yield from last_of_series.values()


def download(wheel: IndexFile, folder: Path) -> Path:
    python, abi, platform = (tag.split(".")[-1] for tag in wheel.tags)
    version = python[2:] if len(python) > 3 and abi.startswith("cp") else PYTHONS[0]
    options = [f"--python-version={version}", f"--platform={platform}", "--ignore-requires-python"]
    if abi.startswith("cp"):
        options.append(f"--abi={abi}")
    elif python.startswith("cp"):
        options[0] = f"--python-version={python[2:]}"
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--no-cache-dir"]
    name = f"{wheel.package}=={wheel.version}"
    subprocess.run([*pip, "--only-binary=:all:", f"--dest={folder}", *options, name], check=True)
    (path,) = folder.glob("*.whl")
    return path


def file_digest(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


class Catalog:
    def __init__(self, torchready: str, folder: Path, packages: set[str]) -> None:
        self.torchready, self.folder, self.packages = torchready, folder, packages
        self.exports, self.names = read_exports(folder), read_names(folder)

    def file(self, package: str) -> PackageFile:
        return PackageFile.read(self.folder / f"{package.replace('-', '_')}.sheets")

    def is_kept(self, line: str) -> bool:
        key, *words = line.split()
        if key == "requires":
            name = normalized(re.split(r"[^\w.-]", words[0])[0])
            return name in self.packages or bool(OTHER_REQUIREMENTS.fullmatch(name))
        return key not in ("exports", "symbol")

    def add(self, wheel: IndexFile) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            path = download(wheel, Path(scratch))
            digest = file_digest(path)
            if path.name == wheel.name and digest != wheel.sha256:
                raise UpdateError(f"{path.name} is not the file that the index lists")
            command = [
                self.torchready,
                "catalog",
                "add",
                "--print",
                f"--sha256={digest}",
                str(path),
            ]
            lines = subprocess.check_output(command, text=True).splitlines()[2:]
        key = wheel.version, platform_of(wheel.name)
        if exported := [
            s for line in lines if line.startswith("  exports ") for s in line.split()[1:]
        ]:
            widened: dict[frozenset[str], frozenset[str]] = {}
            for symbol in exported:
                old = self.exports.get(symbol, frozenset())
                self.exports[symbol] = widened.get(old) or widened.setdefault(
                    old, old | {"@".join(key)}
                )
            write_exports(self.folder, self.exports)
        self.names |= {line[len("  symbol ") :] for line in lines if line.startswith("  symbol ")}
        write_whole(self.folder / NAMES, "".join(f"{line}\n" for line in sorted(self.names)))
        file = self.file(wheel.package)
        file.sheets[key] = "".join(f"{line}\n" for line in lines if self.is_kept(line))
        file.write()


def missing_wheels(catalog: Catalog, rows: list[dict[str, str]]) -> list[IndexFile]:
    """Brings each package's list of releases up to date on the way."""
    index = pip_index()
    missing = set()
    for row in rows:
        releases: dict[str, list[IndexFile]] = {}
        for listed in listed_files(index, row["package"]):
            releases.setdefault(listed.version, []).append(listed)
        file = catalog.file(row["package"])
        newest_first = sorted(releases, key=version_key, reverse=True)
        file.releases = [release_line(releases[version]) for version in newest_first]
        file.write()
        for wheel in wanted_wheels(row, releases):
            if (wheel.version, platform_of(wheel.name)) not in file.sheets:
                missing.add(wheel)
    return sorted(missing, key=lambda wheel: (wheel.date, wheel.name), reverse=True)


def within(budget: float, wheels: list[IndexFile], named: set[str]) -> list[IndexFile]:
    """Drops the oldest of each kind first: wheels for aarch64, early patches of torch, which the
    tables judge, the last patches of series, and at last the named releases."""
    torch = [version_key(wheel.version)[0] for wheel in wheels if wheel.package == "torch"]

    def worth(wheel: IndexFile) -> tuple[bool, bool, bool, str]:
        release = version_key(wheel.version)[0]
        is_early_torch = wheel.package == "torch" and (
            wheel.date < FIRST_DATE or any(t[:2] == release[:2] and t > release for t in torch)
        )
        is_named = f"{wheel.package}=={wheel.version}" in named
        return platform_of(wheel.name) != "linux-aarch64", not is_early_torch, is_named, wheel.date

    excess = sum(wheel.size for wheel in wheels) - budget
    dropped = set()
    for wheel in sorted(wheels, key=worth):
        if excess > 0 and wheel.size > SMALL_WHEEL:
            dropped.add(wheel)
            excess -= wheel.size
    return [wheel for wheel in wheels if wheel not in dropped]


def main() -> None:
    torchready, folder, *only = sys.argv[1:]
    with (Path(folder) / "packages.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    catalog = Catalog(torchready, Path(folder), {row["package"] for row in rows})
    failed = 0
    missing = missing_wheels(
        catalog, [row for row in rows if row["package"] in (only or catalog.packages)]
    )
    platforms = os.environ.get("PLATFORMS", "").split() or PLATFORMS
    missing = [wheel for wheel in missing if platform_of(wheel.name) in platforms]
    named = {f"{row['package']}=={each}" for row in rows for each in row["releases"].split()}
    wheels = within(float(os.environ.get("BUDGET_GB", "60")) * 1e9, missing, named)
    total = sum(wheel.size for wheel in wheels) / 1e9
    print(f"{len(wheels)} of {len(missing)} missing wheels, {total:.1f} GB", flush=True)
    for number, wheel in enumerate(wheels, start=1):
        print(f"[{number}/{len(wheels)}] {wheel.name} ({wheel.size / 1e6:.0f} MB)", flush=True)
        try:
            catalog.add(wheel)
        except (UpdateError, subprocess.CalledProcessError) as error:
            print(f"error: {error}", file=sys.stderr, flush=True)
            failed += 1
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
