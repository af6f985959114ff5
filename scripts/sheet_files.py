"""The files of data/catalog, which docs/reference/catalog.md describes."""

import re
from dataclasses import dataclass, field
from pathlib import Path

HEADER = "torchready sheets 1"
EXPORTS = "exported.symbols"
NAMES = "imported.symbols"


def version_key(version: str) -> tuple[list[int], int]:
    """Enough for final releases and their post-releases."""
    release, _, post = version.partition(".post")
    return [int(part) for part in release.split(".")], int(post or -1)


def platform_of(wheel: str) -> str:
    tag = wheel.removesuffix(".whl").rpartition("-")[2]
    system = "windows" if tag.startswith("win") else "macos" if tag.startswith("mac") else "linux"
    cpu = "aarch64" if tag.endswith(("aarch64", "arm64")) else "x86_64"
    return "any" if tag == "any" else f"{system}-{cpu}"


def wheel_key(wheel: str) -> tuple[str, str]:
    """Its version and platform, for which there is at most one sheet."""
    return wheel.split("-")[1], platform_of(wheel)


def write_whole(path: Path, text: str) -> None:
    partial = path.with_name(f".{path.name}.partial")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)


@dataclass
class PackageFile:
    path: Path
    releases: list[str] = field(default_factory=list)
    sheets: dict[tuple[str, str], str] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "PackageFile":
        text = path.read_text(encoding="utf-8") if path.exists() else ""
        sheets = re.findall(r"(?m)^wheel (.*)\n((?:  .*\n)*)", text)
        return cls(
            path,
            re.findall(r"(?m)^release .*", text),
            {wheel_key(wheel): f"wheel {wheel}\n{body}" for wheel, body in sheets},
        )

    def write(self) -> None:
        order = sorted(self.sheets, key=lambda key: (version_key(key[0]), key[1]), reverse=True)
        parts = [HEADER + "\n", "".join(f"{line}\n" for line in self.releases)]
        write_whole(self.path, "\n".join(parts + [self.sheets[key] for key in order]))


def read_exports(folder: Path) -> dict[str, frozenset[str]]:
    """For each symbol's hash, the wheels of torch that export it, as VERSION@PLATFORM."""
    path = folder / EXPORTS
    exports: dict[str, frozenset[str]] = {}
    wheels: frozenset[str] = frozenset()
    for line in path.read_text(encoding="utf-8").splitlines() if path.exists() else []:
        if line.startswith("in "):
            wheels = frozenset(
                f"{version}@{group.partition(':')[0]}"
                for group in line.split()[1:]
                for version in group.partition(":")[2].split(",")
            )
        else:
            exports.update(dict.fromkeys(line.split(), wheels))
    return exports


def write_exports(folder: Path, exports: dict[str, frozenset[str]]) -> None:
    groups: dict[frozenset[str], list[str]] = {}
    for symbol in sorted(exports):
        groups.setdefault(exports[symbol], []).append(symbol)
    text = []
    for wheels, symbols in groups.items():
        versions: dict[str, list[str]] = {}
        for version, _, platform in (wheel.partition("@") for wheel in wheels):
            versions.setdefault(platform, []).append(version)
        lists = (f"{p}:{','.join(sorted(versions[p], key=version_key))}" for p in sorted(versions))
        text.append("in " + " ".join(lists))
        # A line ends by the hashes' own digits, so that a symbol that leaves changes one line.
        text.append("".join(s + ("\n" if s[-1] == "0" else " ") for s in symbols).rstrip())
    write_whole(folder / EXPORTS, "".join(f"{line}\n" for line in text))


def read_names(folder: Path) -> set[str]:
    path = folder / NAMES
    return set(path.read_text(encoding="utf-8").splitlines()) if path.exists() else set()
