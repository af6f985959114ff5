#!/usr/bin/env python3
"""Usage: compile_tables.py DATA_FOLDER OUTPUT.c

Checks every cell of the tables that data/README.md describes, and writes them as C constants.
"""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

Row = dict[str, str]
Fields = dict[str, object]

ABSENT = ("?", "-")
TEXT = r"\S(.*\S)?"
DOTTED = r"\d{1,4}(\.\d{1,4}){0,2}"
MAJOR_MINOR = r"\d+\.\d+"
CAPABILITY = r"\d{1,2}\.\d"
SM = r"\d{2,3}"
GFX = r"gfx[1-9][0-9a-f]{2,3}"
TARGET_NAME = r"[a-z0-9]+(-[a-z0-9]+)*"
CLAUSE = rf"(<|>=|==){DOTTED}"
VERSIONS = rf"-|{CLAUSE}(,{CLAUSE})?"

HEADERS = (
    "gpu/arch_names",
    "catalog/base_images",
    "catalog/companions",
    "catalog/compiled_packages",
    "catalog/conda_builds",
    "gpu/driver_errors",
    "catalog/easybuild_software",
    "catalog/error_messages",
    "gpu/gpu_models",
    "catalog/known_breaks",
    "gpu/library_names",
    "catalog/package_traits",
    "gpu/system_libraries",
    "gpu/tegra_chips",
    "gpu/toolkits",
    "catalog/torch_builds",
    "catalog/torch_conventions",
    "catalog/versions",
)
PLATFORMS = {
    "linux-x86_64": ("OS_LINUX", "CPU_X86_64"),
    "linux-aarch64": ("OS_LINUX", "CPU_AARCH64"),
    "windows-x86_64": ("OS_WINDOWS", "CPU_X86_64"),
    "macos-arm64": ("OS_MACOS", "CPU_AARCH64"),
    "macos-x86_64": ("OS_MACOS", "CPU_X86_64"),
}
CHANNELS = {"conda-forge": "CHANNEL_CONDA_FORGE", "pytorch": "CHANNEL_PYTORCH"}
TRAITS = """
    compiles-kernels conda-cuda conda-cudnn conda-name cpu-build cuda cuda-library cuda-runtime
    finds-wheels framework holds-back jit-linker last-python
    library-by-cuda linux-only loose-torch needs-torch numpy-1
    opens optional-code other-builds own-archs pins-torch runs-nvcc same-files
    torch-dependency torch-extension torch-free torch-index unread-code
    untagged-on-arm vendor wheels
"""
STRING_ABIS = {"0": "STRING_ABI_OLD", "1": "STRING_ABI_CXX11"}


class TableError(Exception):
    pass


def list_of(pattern: str) -> str:
    return f"({pattern})( ({pattern}))*"


def optional(pattern: str) -> str:
    return rf"\?|-|{pattern}"


def read_table(path: Path, columns: Mapping[str, str]) -> list[Row]:
    """The rows, each with its `place`. `columns` gives the pattern that a column's cells match."""
    inferred = "-|" + list_of("|".join(columns))
    columns = {**columns, "inferred": inferred, "note": TEXT, "source": rf"(?![-?]$){TEXT}"}
    header, *lines = path.read_text(encoding="utf-8").splitlines()
    if header.split("\t") != list(columns):
        raise TableError(f"{path}:1: the columns must be {' '.join(columns)}")
    rows = []
    for number, line in enumerate(lines, start=2):
        place, cells = f"{path}:{number}", line.split("\t")
        if len(cells) != len(columns):
            raise TableError(f"{place}: {len(cells)} cells for {len(columns)} columns")
        row = dict(zip(columns, cells, strict=True))
        for column, cell in row.items():
            if not re.fullmatch(columns[column], cell):
                raise TableError(f"{place}: `{cell}` is not a valid {column}")
        rows.append({**row, "place": place})
    return rows


def require(condition: bool, row: Row, cause: str) -> None:
    if not condition:
        raise TableError(f"{row['place']}: {cause}")


def require_unique(keys: Iterable[tuple[Row, str]]) -> None:
    seen: dict[str, Row] = {}
    for row, key in keys:
        first = seen.setdefault(key, row)
        require(first is row, row, f"`{key}` is also at {first['place']}")


def items(cell: str) -> list[str]:
    return [] if cell in (*ABSENT, "none") else cell.split()


def numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))


def is_firm(row: Row, column: str) -> bool:
    return row[column] != "?" and column not in row["inferred"].split()


def c_value(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def c_braces(values: Iterable[object]) -> str:
    return "{" + ", ".join(map(c_value, values)) + "}"


def c_string(cell: str) -> str:
    return "NULL" if cell in ABSENT else json.dumps(cell)


def c_dotted(cell: str) -> str:
    if cell in ABSENT:
        return "{{0}}"
    parts = cell.split(".")
    return c_braces([c_braces(map(int, parts)), c_braces(map(len, parts)), len(parts)])


def c_arch(text: str, suffix: str = "") -> str:
    if text in ABSENT:
        return "{0}"
    if text.startswith("gfx"):
        return c_braces(["VENDOR_AMD", "0x" + text.removeprefix("gfx")])
    return c_braces(["VENDOR_NVIDIA", text.replace(".", ""), f"'{suffix}'" if suffix else 0])


def c_flavor(text: str) -> str:
    if match := re.fullmatch(r"cu(\d+)(\d)", text):
        return c_braces(["BACKEND_CUDA", c_dotted(".".join(match.groups()))])
    if text.startswith("rocm"):
        return c_braces(["BACKEND_ROCM", c_dotted(text.removeprefix("rocm"))])
    return c_braces(["BACKEND_" + text.upper()])


@dataclass
class Output:
    """The C file. Lists that several rows hold are written once."""

    lines: list[str]
    lists: dict[str, str]

    def shared_list(self, c_type: str, values: Iterable[str]) -> str:
        initializer = c_braces(values)
        if initializer not in self.lists:
            self.lists[initializer] = name = f"list_{len(self.lists)}"
            self.lines.append(f"static const {c_type} {name}[] = {initializer};")
        return self.lists[initializer]

    def device_codes(self, machine_code: Iterable[str], ptx: Iterable[str]) -> str:
        codes = [c_braces([c_arch(arch), False]) for arch in machine_code]
        codes += [c_braces([c_arch(arch), True]) for arch in ptx]
        if not codes:
            return "{0}"
        # A capacity equal to the count makes a push copy the constant list.
        name = self.shared_list("DeviceCode", codes)
        return c_braces([f"(DeviceCode *){name}", len(codes), len(codes)])

    def table(self, c_type: str, singular: str, entries: Iterable[Fields]) -> None:
        rows = [c_braces(f".{k} = {c_value(v)}" for k, v in entry.items()) for entry in entries]
        self.lines.append(f"const {c_type} {singular}s[] = {{")
        self.lines += [f"    {row}," for row in rows]
        self.lines += ["};", f"const size_t {singular}_count = {len(rows)};"]


def torch_builds(folder: Path, out: Output) -> Iterator[Fields]:
    columns = {
        "torch": list_of(r"\d+\.\d+\.\d+"),
        "flavor": rf"cpu|xpu|mps|cu\d{{2,3}}|rocm{DOTTED}",
        "platform": "|".join(PLATFORMS),
        "exists": "yes|no",
        "pypi": "yes|no",
        "pypi_size": optional(list_of(r"\d+")),
        "sass": optional(f"{list_of(SM)}|{list_of(GFX)}"),
        "ptx": optional(f"none|{list_of(SM)}"),
        "cxx11_abi": optional("0|1"),
        "python": rf"-|{MAJOR_MINOR}-{MAJOR_MINOR}",
        "free_threaded": optional(list_of(MAJOR_MINOR + "t")),
        "glibc": optional(MAJOR_MINOR),
    }
    rows = read_table(folder / "torch_builds.tsv", columns)
    builds = [(torch, row) for row in rows for torch in items(row["torch"])]
    require_unique((row, f"{torch}+{row['flavor']} {row['platform']}") for torch, row in builds)
    on_pypi = [(torch, row) for torch, row in builds if row["pypi"] == "yes"]
    require_unique((row, f"PyPI's {torch} {row['platform']}") for torch, row in on_pypi)

    for torch, row in sorted(builds, key=lambda build: numbers(build[0])):
        if row["exists"] == "no":
            continue
        releases, sizes = items(row["torch"]), items(row["pypi_size"])
        require(len(sizes) in (0, len(releases)), row, "pypi_size needs a size for each release")
        require(row["python"] != "-", row, "a build that exists needs its Pythons")
        first_python, last_python = row["python"].split("-")
        machine_code = items(row["sass"])
        free_threaded = [python.removesuffix("t") for python in items(row["free_threaded"])] or [
            "-"
        ]
        yield {
            "torch": c_dotted(torch),
            "flavor": c_flavor(row["flavor"]),
            "os": PLATFORMS[row["platform"]][0],
            "cpu": PLATFORMS[row["platform"]][1],
            "exists_firm": is_firm(row, "exists"),
            "on_pypi": row["pypi"] == "yes",
            "pypi_size": sizes[releases.index(torch)] if sizes else 0,
            "code": out.device_codes(machine_code, items(row["ptx"]) if machine_code else []),
            "machine_code_firm": is_firm(row, "sass"),
            "ptx_firm": is_firm(row, "ptx"),
            "ptx_known": row["ptx"] != "?",
            "string_abi": STRING_ABIS.get(row["cxx11_abi"], "STRING_ABI_UNKNOWN"),
            "first_python": c_dotted(first_python),
            "last_python": c_dotted(last_python),
            "first_free_threaded": c_dotted(free_threaded[0]),
            "last_free_threaded": c_dotted(free_threaded[-1]),
            "free_threaded_known": row["free_threaded"] != "?",
            "glibc": c_dotted(row["glibc"]),
        }


def conda_releases(folder: Path) -> Iterator[Fields]:
    columns = {
        "channel": "|".join(CHANNELS),
        "torch": list_of(r"\d+\.\d+\.\d+"),
        "cuda": list_of(MAJOR_MINOR),
        "needs": "cudatoolkit|pytorch-cuda|__cuda",
        "platforms": list_of("|".join(PLATFORMS)),
        "python": f"{MAJOR_MINOR}-{MAJOR_MINOR}",
    }
    builds = [
        (row, torch, cuda, platform)
        for row in read_table(folder / "conda_releases.tsv", columns)
        for torch in items(row["torch"])
        for cuda in items(row["cuda"])
        for platform in items(row["platforms"])
    ]
    require_unique((row, " ".join([row["channel"], *key])) for row, *key in builds)
    builds.sort(key=lambda build: (numbers(build[1]), numbers(build[2])))
    for row, torch, cuda, platform in builds:
        first_python, last_python = row["python"].split("-")
        yield {
            "channel": CHANNELS[row["channel"]],
            "torch": c_dotted(torch),
            "flavor": c_braces(["BACKEND_CUDA", c_dotted(cuda)]),
            "needs": c_string(row["needs"]),
            "os": PLATFORMS[platform][0],
            "cpu": PLATFORMS[platform][1],
            "first_python": c_dotted(first_python),
            "last_python": c_dotted(last_python),
        }


def conda_arch_lists(folder: Path, out: Output) -> Iterator[Fields]:
    columns = {
        "channel": "|".join(CHANNELS),
        "cuda": list_of(MAJOR_MINOR),
        "sass": list_of(SM),
        "ptx": f"none|{list_of(SM)}",
    }
    rows = read_table(folder / "conda_archs.tsv", columns)
    lists = [(row, cuda) for row in rows for cuda in items(row["cuda"])]
    require_unique((row, f"{row['channel']} {cuda}") for row, cuda in lists)
    for row, cuda in lists:
        yield {
            "channel": CHANNELS[row["channel"]],
            "cuda": c_dotted(cuda),
            "code": out.device_codes(items(row["sass"]), items(row["ptx"])),
            "firm": is_firm(row, "sass"),
        }


def gpu_models(folder: Path) -> Iterator[Fields]:
    columns = {
        "name": TARGET_NAME,
        "aliases": "-|" + list_of(TARGET_NAME),
        "title": TEXT,
        "class": "datacenter|workstation|geforce|jetson|radeon|igpu",
        "family": TEXT,
        "arch": f"{CAPABILITY}|{GFX}",
        "cpu": r"\?|any|x86_64|aarch64",
        "first_toolkit": optional(f"(ROCm )?{MAJOR_MINOR}"),
        "last_toolkit": optional(f"(ROCm )?{MAJOR_MINOR}"),
        "first_driver": optional(DOTTED),
        "last_driver": optional(DOTTED),
    }
    rows = read_table(folder / "gpus.tsv", columns)
    require_unique(
        (row, re.sub("[^a-z0-9]", "", name.lower()))
        for row in rows
        for name in (row["name"], row["title"], *items(row["aliases"]))
    )
    for row in rows:
        yield {
            "name": c_string(row["name"]),
            "aliases": json.dumps(" ".join(items(row["aliases"]))),
            "title": c_string(row["title"]),
            "family": c_string(row["family"]),
            "arch": c_arch(row["arch"]),
            "cpu": "CPU_UNKNOWN" if row["cpu"] in ("?", "any") else "CPU_" + row["cpu"].upper(),
            "jetson": row["class"] == "jetson",
            "datacenter": row["class"] == "datacenter" and not row["arch"].startswith("gfx"),
            "first_driver": c_dotted(row["first_driver"]),
            "last_driver": c_dotted(row["last_driver"]),
            "first_rocm": c_dotted(
                row["first_toolkit"][5:] if row["first_toolkit"].startswith("ROCm") else "-"
            ),
        }


def toolkits(folder: Path, out: Output) -> Iterator[Fields]:
    drivers = ("driver_linux", "driver_windows", "min_driver_linux", "min_driver_windows")
    columns = {
        "cuda": MAJOR_MINOR,
        **dict.fromkeys(drivers, optional(DOTTED)),
        "sm": list_of(SM),
        **dict.fromkeys(("sm_a", "sm_f"), optional(list_of(SM))),
        **dict.fromkeys(("gcc_max", "clang_max"), optional(r"\d+")),
    }
    rows = read_table(folder / "cuda_toolkits.tsv", columns)
    require_unique((row, row["cuda"]) for row in rows)
    for row in sorted(rows, key=lambda row: numbers(row["cuda"])):
        suffixed = [(sm, suffix) for suffix in "af" for sm in items(row["sm_" + suffix])]
        require(all(sm in items(row["sm"]) for sm, _ in suffixed), row, "sm lacks a suffixed arch")
        archs = [(sm, "") for sm in items(row["sm"])] + suffixed
        archs.sort(key=lambda arch: (int(arch[0]), arch[1]))
        yield {
            **{column: c_dotted(row[column]) for column in ("cuda", *drivers)},
            "archs": out.shared_list("Arch", (c_arch(*arch) for arch in archs)),
            "arch_count": len(archs),
            **{column: c_dotted(row[column]) for column in ("gcc_max", "clang_max")},
        }


def read_companions(folder: Path) -> list[Row]:
    columns = {
        "package": TARGET_NAME,
        "version": rf"{DOTTED}(\.\*|\.post\d+)?",
        "torch": rf"\?|=={DOTTED}(\.\*)?|>={DOTTED}",
        "binding": r"\?|exact|floor|built-for|torch-requires",
        "cuda_match": "-|major|minor",
        "partner": optional(r"\d+\.\d+\.\d+"),
    }
    rows = read_table(folder / "companions.tsv", columns)
    require_unique((row, f"{row['package']} {row['version']} {row['torch']}") for row in rows)
    for row in rows:
        require((row["torch"] == "?") == (row["binding"] == "?"), row, "only half is known")
    rows.sort(key=lambda row: (row["package"], numbers(row["version"])))
    return [row for row in rows if row["torch"] != "?"]


def companions(folder: Path) -> Iterator[Fields]:
    for row in read_companions(folder):
        yield {
            **{column: c_string(row[column]) for column in ("package", "version", "torch")},
            "binding": "BINDING_" + row["binding"].upper().replace("-", "_"),
            "cuda_match": "CUDA_MATCH_" + row["cuda_match"].replace("-", "unchecked").upper(),
            "partner": c_dotted(row["partner"]),
            "firm": is_firm(row, "torch"),
        }


def companion_packages(folder: Path) -> Iterator[Fields]:
    for name, group in groupby(read_companions(folder), key=lambda row: row["package"]):
        rows = list(group)
        yield {
            "name": c_string(name),
            "has_flavors": any(row["cuda_match"] != "-" for row in rows),
            "comes_with_torch": all(row["binding"] == "torch-requires" for row in rows),
        }


def package_traits(folder: Path, out: Output) -> Iterator[Fields]:
    columns = {
        "package": list_of(rf"{TARGET_NAME}(-?\*)?"),
        "versions": VERSIONS,
        "os": "-|linux|windows",
        "trait": "|".join(TRAITS.split()),
        "value": TEXT,
    }
    rows = read_table(folder / "package_traits.tsv", columns)
    rows = [row | {"package": package} for row in rows for package in items(row["package"])]
    initials = dict.fromkeys(sorted(TRAITS.split()), 0)
    for row in rows:
        initials[row["trait"]] |= 1 << ord(row["package"][0]) % 32
    out.lines.append(f"const uint32_t trait_initials[] = {c_braces(map(hex, initials.values()))};")
    for row in sorted(rows, key=lambda row: (row["trait"], row["package"][0])):
        yield {
            **{column: c_string(row[column]) for column in ("package", "versions", "value")},
            "os": "OS_" + row["os"].replace("-", "unknown").upper(),
            "trait": "TRAIT_" + row["trait"].upper().replace("-", "_"),
            "firm": row["inferred"] == "-",
        }


def compiled_packages(folder: Path) -> Iterator[Fields]:
    gpus = ("first_gpu", "last_gpu")
    columns = {
        "package": list_of(TARGET_NAME),
        "versions": VERSIONS,
        **dict.fromkeys(gpus, optional(CAPABILITY)),
        "first_cuda": optional(MAJOR_MINOR),
        "nvcc": "-|install|use",
        "page": optional(TARGET_NAME),
    }
    for row in read_table(folder / "compiled_packages.tsv", columns):
        for package in items(row["package"]):
            yield {
                "package": c_string(package),
                **{column: c_string(row[column]) for column in ("versions", "page")},
                **{column: c_arch(row[column]) for column in gpus},
                **{f"{column}_firm": is_firm(row, column) for column in gpus},
                "first_cuda": c_dotted(row["first_cuda"]),
                "nvcc": "NVCC_" + row["nvcc"].replace("-", "never").upper(),
            }


def base_images(folder: Path, out: Output) -> Iterator[Fields]:
    versions = ("glibc", "python", "cuda", "rocm", "cudnn", "torch")
    columns = {
        "image": list_of(r"[a-z0-9/_-]+|\*"),
        "tag": optional(list_of(r"[a-z0-9.:_-]+")),
        **dict.fromkeys(versions, optional(rf"{DOTTED}|@[a-z_:]+")),
        "sass": optional(list_of(SM)),
        "ptx": optional(list_of(SM)),
        **dict.fromkeys(("nvcc", "checks_driver"), "-|yes"),
    }
    for row in read_table(folder / "base_images.tsv", columns):
        yield {
            **{column: c_string(row[column]) for column in ("image", "tag", *versions)},
            "code": out.device_codes(items(row["sass"]), items(row["ptx"])),
            "has_nvcc": row["nvcc"] == "yes",
            "checks_driver": row["checks_driver"] == "yes",
        }


def tegra_chips(folder: Path) -> Iterator[Fields]:
    releases = ("desktop_doubtful_from", "desktop_from")
    columns = {
        "arch": CAPABILITY,
        "soc": r"tegra\d+",
        "former_arch": optional(CAPABILITY),
        **dict.fromkeys(releases, optional(MAJOR_MINOR)),
    }
    for row in read_table(folder / "tegra_chips.tsv", columns):
        yield {
            **{column: c_arch(row[column]) for column in ("arch", "former_arch")},
            "soc": c_string(row["soc"]),
            **{column: c_dotted(row[column]) for column in releases},
        }


def torch_conventions(folder: Path) -> Iterator[Fields]:
    switches = ("abi_define", "pybind11_defines")
    columns = {
        "first_torch": MAJOR_MINOR,
        "standard": r"c\+\+\d\d",
        **dict.fromkeys(switches, "yes|no"),
        "limited_api": r"0x[0-9A-F]{8}",
    }
    rows = read_table(folder / "torch_conventions.tsv", columns)
    for row in sorted(rows, key=lambda row: numbers(row["first_torch"])):
        yield {
            "first_torch": c_dotted(row["first_torch"]),
            **{column: c_string(row[column]) for column in ("standard", "limited_api")},
            **{column: row[column] == "yes" for column in switches},
        }


def arch_names(folder: Path, out: Output) -> Iterator[Fields]:
    columns = {"name": r"[A-Z][A-Za-z+]+", "archs": list_of(CAPABILITY + r"(\+PTX)?")}
    rows = read_table(folder / "arch_names.tsv", columns)
    require_unique((row, row["name"].lower()) for row in rows)
    for row in rows:
        archs = [arch.removesuffix("+PTX") for arch in items(row["archs"])]
        ptx = [arch for arch in archs if arch + "+PTX" in items(row["archs"])]
        yield {"name": c_string(row["name"]), "codes": out.device_codes(archs, ptx)}


def ptx_versions(folder: Path) -> Iterator[Fields]:
    columns = dict.fromkeys(("ptx", "cuda"), MAJOR_MINOR)
    rows = read_table(folder / "ptx_versions.tsv", columns)
    require_unique((row, row["ptx"]) for row in rows)
    for row in rows:
        yield {column: c_dotted(row[column]) for column in columns}


def library_groups(folder: Path) -> Iterator[Fields]:
    columns = {"libraries": list_of(r"[\w+-]+"), "prefixes": "-|" + list_of(r"\w+")}
    for row in read_table(folder / "system_libraries.tsv", columns):
        yield {column: c_string(row[column]) for column in columns}


def driver_errors(folder: Path) -> Iterator[Fields]:
    columns = {"library": "nvml|cuda", "status": r"\d{1,3}", "meaning": TEXT}
    rows = read_table(folder / "driver_errors.tsv", columns)
    require_unique((row, f"{row['library']} {row['status']}") for row in rows)
    for row in rows:
        yield {
            "library": "DRIVER_" + row["library"].upper(),
            "status": int(row["status"]),
            "meaning": c_string(row["meaning"]),
        }


def read_advisories(folder: Path) -> list[Row]:
    release = r"\d+(\.\d+)*(\.post\d+)?"
    versions = rf"-|>={release}(,<{release})?|<{release}"
    columns = {
        "package": TARGET_NAME,
        "versions": rf"\?|{versions}",
        "other": f"-|{TARGET_NAME}",
        "other_versions": versions,
        "system": "-|linux|windows|conda",
        "effect": "import|always|sometimes",
        "brings": "-|yes",
        "message": TEXT,
        "fix": rf"-|{TARGET_NAME}(<|>=){release}",
        **dict.fromkeys(("advice", "sign", "other_sign"), TEXT),
    }
    rows = read_table(folder / "advisories.tsv", columns)
    require_unique((row, " ".join(list(row.values())[:4])) for row in rows)
    for row in rows:
        require(row["fix"] != "-" or row["advice"] != "-", row, "it needs a fix or advice")
        require(fixed_package(row) in ("-", row["package"], row["other"]), row, "a third's fix")
    return sorted(rows, key=lambda row: row["package"])


def fixed_package(advisory: Row) -> str:
    return re.split("[<>]", advisory["fix"])[0]


def known_breaks(folder: Path) -> Iterator[Fields]:
    lines = (folder / "catalog" / "packages.tsv").read_text(encoding="utf-8").splitlines()
    in_catalog = {line.split("\t")[0] for line in lines}
    texts = "package versions other other_versions message fix advice sign other_sign note source"
    for row in read_advisories(folder):
        system = row["system"]
        yield {
            **{column: c_string(row[column].replace("\\n", "\n")) for column in texts.split()},
            "os": "OS_" + (system if system in ("linux", "windows") else "unknown").upper(),
            "effect": "BREAK_" + row["effect"].upper(),
            "is_condas": system == "conda",
            "brings_other": row["brings"] == "yes",
            "needs_sign": row["versions"] == "?",
            "fix_is_in_catalog": fixed_package(row) in in_catalog,
        }


def advisory_messages(folder: Path, listed: list[Row]) -> Iterator[Row]:
    """A row for each message of an advisory that no listed pattern fits."""
    patterns = [
        ".*".join(map(re.escape, pattern.split("*")))
        for row in listed
        for pattern in row["patterns"].split(" | ")
    ]
    rows = sorted(read_advisories(folder), key=lambda row: row["message"])
    for message, group in groupby(rows, key=lambda row: row["message"]):
        if re.search("|".join(patterns), message, re.IGNORECASE):
            continue
        causes = [
            " with ".join(
                row[name] + row[versions].strip("-?")
                for name, versions in (("package", "versions"), ("other", "other_versions"))
                if row[name] != "-"
            )
            + (f"; take {row['fix']}" if row["fix"] != "-" else f"; {row['advice']}")
            for row in group
        ]
        yield {
            "name": "known-break",
            "effect": "fails",
            "patterns": message,
            "example": message,
            "package": "-",
            "meaning": "A package is known not to work with what is beside it",
            "causes": " | ".join(causes),
            "next": "torchready check",
            "rules": "known-break",
        }


def error_messages(folder: Path, out: Output) -> Iterator[Fields]:
    columns = {
        "name": TARGET_NAME,
        "effect": "fails|cpu|warns|harmless",
        "patterns": r"[^*|][^|]*( \| [^*|]+(\*[^*|]+)*)*",
        "example": TEXT,
        "package": f"-|{TARGET_NAME}",
        **dict.fromkeys(("meaning", "causes", "next"), TEXT),
        "rules": "-|" + list_of(TARGET_NAME),
    }
    rows = read_table(folder / "error_messages.tsv", columns)
    require_unique((row, row["name"]) for row in rows)
    for row in [*rows, *advisory_messages(folder, rows)]:
        lists = {"patterns": row["patterns"].lower(), "causes": row["causes"]}
        yield {
            **{column: c_string(row[column]) for column in columns},
            "effect": "EFFECT_" + row["effect"].upper(),
            **{
                column: out.shared_list("char *const", [*map(c_string, cell.split(" | ")), "NULL"])
                for column, cell in lists.items()
            },
        }


def known_libraries(folder: Path) -> Iterator[Fields]:
    columns = {
        "library": r"[A-Za-z0-9_+-]+\*?",
        "kind": "torch|toolkit|vendor|driver|runtime|other",
        "wheel": optional(TARGET_NAME),
        "suffix": "-|always",
        "with_torch": "-|yes",
        "if_older": "-|fails|warns",
        "apt": r"-|[a-z0-9.+-]+",
    }
    rows = read_table(folder / "libraries.tsv", columns)
    require_unique((row, row["library"]) for row in rows)
    for row in sorted(rows, key=lambda row: row["library"][3:4]):
        yield {
            "stem": c_string(row["library"]),
            "kind": "LIBRARY_" + row["kind"].upper(),
            "wheel": c_string(row["wheel"]),
            "always_has_suffix": row["suffix"] == "always",
            "comes_with_torch": row["with_torch"] == "yes",
            "if_older": "OLDER_" + row["if_older"].replace("-", "works").upper(),
            "apt": c_string(row["apt"]),
        }


def dll_names(folder: Path) -> Iterator[Fields]:
    columns = {
        "libraries": list_of(r"[a-z0-9_-]+\*?"),
        "kind": "runtime|redistributable|driver|openmp",
    }
    for row in read_table(folder / "windows_libraries.tsv", columns):
        for name in items(row["libraries"]):
            yield {"stem": c_string(name), "kind": "LIBRARY_" + row["kind"].upper()}


def known_versions(folder: Path) -> str:
    rows = read_table(folder / "versions.tsv", {"name": r"[a-z0-9_]+", "version": DOTTED})
    require_unique((row, row["name"]) for row in rows)
    return c_braces(f".{row['name']} = {c_dotted(row['version'])}" for row in rows)


def software_signs(folder: Path) -> Iterator[Fields]:
    words = list_of(r"[\w.+-]+")
    columns = {
        "names": words,
        "packages": "-|" + list_of(rf"{TARGET_NAME}(\|{TARGET_NAME})*"),
        **dict.fromkeys(("programs", "pkg_config"), words),
        "header": r"-|[\w/-]+\.h(pp)?",
    }
    rows = read_table(folder / "easybuild_software.tsv", columns)
    require_unique((row, name) for row in rows for name in items(row["names"]))
    for row in rows:
        yield {column: c_string(row[column]) for column in columns}


def tables_date(folder: Path) -> str:
    path = folder / "date.txt"
    date = path.read_text(encoding="utf-8").strip()
    require(bool(re.fullmatch(r"\d{4}-\d\d-\d\d", date)), {"place": str(path)}, "not YYYY-MM-DD")
    return date


def compile_tables(folder: Path) -> str:
    out = Output([f'#include "{header}.h"' for header in HEADERS], {})
    out.lines.append(f"const char tables_date[] = {c_string(tables_date(folder))};")
    out.lines.append(f"const KnownVersions known_versions = {known_versions(folder)};")
    out.table("ArchName", "arch_name", arch_names(folder, out))
    out.table("BaseImage", "base_image", base_images(folder, out))
    out.table("Companion", "companion", companions(folder))
    out.table("CompanionPackage", "companion_package", companion_packages(folder))
    out.table("CompiledPackage", "compiled_package", compiled_packages(folder))
    out.table("CondaArchList", "conda_arch_list", conda_arch_lists(folder, out))
    out.table("TorchBuild", "conda_build", conda_releases(folder))
    out.table("DriverError", "driver_error", driver_errors(folder))
    out.table("ErrorMessage", "error_message", error_messages(folder, out))
    out.table("GpuModel", "gpu_model", gpu_models(folder))
    out.table("KnownBreak", "known_break", known_breaks(folder))
    out.table("LibraryGroup", "library_group", library_groups(folder))
    out.table("PackageTrait", "package_trait", package_traits(folder, out))
    out.table("PtxVersion", "ptx_version", ptx_versions(folder))
    out.table("LibraryName", "library_name", known_libraries(folder))
    out.table("LibraryName", "dll_name", dll_names(folder))
    out.table("SoftwareSign", "software_sign", software_signs(folder))
    out.table("TegraChip", "tegra_chip", tegra_chips(folder))
    out.table("Toolkit", "toolkit", toolkits(folder, out))
    out.table("TorchBuild", "torch_build", torch_builds(folder, out))
    out.table("TorchConvention", "torch_convention", torch_conventions(folder))
    return "\n".join(["/* Made from data/ by scripts/compile_tables.py. */", *out.lines, ""])


def main() -> None:
    folder, output = map(Path, sys.argv[1:])
    try:
        output.write_text(compile_tables(folder), encoding="utf-8")
    except TableError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
