"""Cross-builds the working tree for Windows or macOS: the executable, and a wheel with it.

The compilers are Debian's mingw and PyPI's zig. The libraries that end up inside are compiled
from Debian's source packages.
"""

import argparse
import base64
import hashlib
import json
import shutil
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

from dist import HOME, ROOT, kept, notice, python_tools, run

ZIG = "ziglang==0.15.2"
# A library's name, its source package, its sources, and its headers.
LIBRARIES = [
    ("z", "zlib", "adler32.c crc32.c inf[flt]*.c uncompr.c zutil.c", "zlib.h zconf.h"),
    ("zstd", "libzstd", "lib/common/*.c lib/decompress/*.c", "lib/zstd.h lib/zstd_errors.h"),
    ("yaml", "libyaml", "src/*.c", "include/yaml.h"),
    (
        "iberty",
        "libiberty",
        "libiberty/cp-demangle.c libiberty/safe-ctype.c",
        "include/demangle.h include/libiberty.h include/ansidecl.h",
    ),
    ("xxhash", "xxhash", "", "xxhash.h"),
]
PKG_CONFIG = {"zlib": "-lz", "libzstd": "-lzstd", "yaml-0.1": "-lyaml", "libxxhash": ""}
# In place of the libraries' configure scripts. zlib would define fdopen away on macOS.
DEFINES = """
    -DYAML_DECLARE_STATIC -DYAML_VERSION_MAJOR=0 -DYAML_VERSION_MINOR=2 -DYAML_VERSION_PATCH=5
    -DYAML_VERSION_STRING="0.2.5" -DZSTD_DISABLE_ASM -DHAVE_STDLIB_H -DHAVE_STRING_H -DHAVE_LIMITS_H
    -Dfdopen=fdopen
"""
# zig has no stub of macOS's libiconv, so this tells the linker what is in it.
ICONV_STUB = """--- !tapi-tbd
tbd-version: 4
targets: [ arm64-macos ]
install-name: /usr/lib/libiconv.2.dylib
current-version: 7
compatibility-version: 7
exports:
  - targets: [ arm64-macos ]
    symbols: [ _iconv, _iconv_close, _iconv_open ]
...
"""


@dataclass(frozen=True)
class System:
    name: str
    in_meson: str
    cpu: str
    tag: str
    executable: str
    tools: dict[str, list[str]]
    link_flags: list[str]


def windows() -> System:
    programs = {"c": "gcc", "ar": "ar", "windres": "windres"}
    tools = {tool: [f"x86_64-w64-mingw32-{program}"] for tool, program in programs.items()}
    flags = ["-static", "-s", "-Wl,--stack,8388608"]
    return System("windows", "windows", "x86_64", "win_amd64", "torchready.exe", tools, flags)


def macos() -> System:
    def make(folder: Path) -> None:
        run(sys.executable, "-m", "pip", "install", "--target", folder, ZIG)

    zig = str(kept("zig", [ZIG], make) / "ziglang" / "zig")
    compiler = [zig, "cc", "-target", "aarch64-macos.13.0", "-fno-sanitize=undefined"]
    tools = {"c": compiler, "ar": [zig, "ar"]}
    return System("macos", "darwin", "aarch64", "macosx_13_0_arm64", "torchready", tools, ["-s"])


def library_sources() -> Path:
    packages = [package for _, package, _, _ in LIBRARIES]
    unpack = ROOT / "scripts/unpack_debian.sh"
    return kept("sources", packages, lambda to: run(unpack, "amd64", to, "source", *packages))


def static_libraries(system: System) -> Path:
    def make(folder: Path) -> None:
        folder.mkdir()
        for name, package, patterns, headers in LIBRARIES:
            source = library_sources() / package
            for header in headers.split():
                shutil.copy(source / header, folder)
            files = [file for pattern in patterns.split() for file in source.glob(pattern)]
            objects = [folder / f"{name}-{file.stem}.o" for file in files]
            for file, output in zip(files, objects, strict=True):
                flags = ["-O2", "-w", f"-I{source}/include", *DEFINES.split()]
                run(*system.tools["c"], *flags, "-c", file, "-o", output)
            if objects:
                run(*system.tools["ar"], "rcs", folder / f"lib{name}.a", *objects)
        for name, libs in PKG_CONFIG.items():
            text = f"Name: {name}\nDescription: -\nVersion: 1\nLibs: -L{folder} {libs}\n"
            (folder / f"{name}.pc").write_text(text)
        (folder / "libiconv.tbd").write_text(ICONV_STUB)

    return kept(f"libraries-{system.name}", [*system.tools["c"], DEFINES, str(LIBRARIES)], make)


def cross_file(system: System, libraries: Path) -> str:
    tools = "\n".join(f"{tool} = {command}" for tool, command in system.tools.items())
    return f"""
[binaries]
{tools}
pkgconfig = 'pkg-config'

[built-in options]
c_args = ['-Werror', '-isystem', '{libraries}', '-DYAML_DECLARE_STATIC']
c_link_args = {[f"-L{libraries}", *system.link_flags]}

[properties]
pkg_config_libdir = '{libraries}'

[host_machine]
system = '{system.in_meson}'
cpu_family = '{system.cpu}'
cpu = '{system.cpu}'
endian = 'little'
"""


def build(system: System) -> Path:
    folder = ROOT / "build" / system.name
    libraries = static_libraries(system)
    if not (folder / "build.ninja").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "cross.ini").write_text(cross_file(system, libraries))
        options = ["-Doptimization=1", "-Ddebug=false"]
        # Debian's Meson does not know zig's linker.
        meson = python_tools() / "meson" if system.name == "macos" else "meson"
        run(meson, "setup", *options, "--cross-file", folder / "cross.ini", folder, ROOT)
    run("ninja", "-C", folder, system.executable)
    return folder


def wheel_files(system: System, folder: Path, version: str) -> dict[str, bytes]:
    """meson-python can build only for the system that it runs on."""
    settings = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    summary, pythons = (
        settings.partition(f'\n{key} = "')[2].partition('"')[0]
        for key in ("description", "requires-python")
    )
    texts = {
        "METADATA": f"Metadata-Version: 2.1\nName: torchready\nVersion: {version}\n"
        f"Summary: {summary}\nRequires-Python: {pythons}\nDescription-Content-Type: text/markdown\n"
        f"\n{(ROOT / 'README.md').read_text(encoding='utf-8')}",
        "WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-{system.tag}\n",
        "entry_points.txt": "[setuptools.finalize_distribution_options]\n"
        "torchready = torchready._setuptools_plugin:choose_build_command\n",
        "LICENSE": (ROOT / "LICENSE").read_text(encoding="utf-8"),
    }
    for _, package, _, _ in LIBRARIES:
        texts[f"licenses/{package}.txt"] = notice(library_sources() / package / "debian/copyright")
    package_files = sorted((ROOT / "python/torchready").glob("*.*"))
    return {
        **{f"torchready/{file.name}": file.read_bytes() for file in package_files},
        f"torchready-{version}.data/scripts/{system.executable}": (
            folder / system.executable
        ).read_bytes(),
        **{f"torchready-{version}.dist-info/{name}": text.encode() for name, text in texts.items()},
    }


def write_wheel(system: System, folder: Path, output: Path) -> Path:
    version = json.loads((folder / "meson-info/intro-projectinfo.json").read_text())["version"]
    files = wheel_files(system, folder, version)
    record = f"torchready-{version}.dist-info/RECORD"
    lines = [
        f"{name},sha256={base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode()[:-1]},"
        f"{len(data)}\n"
        for name, data in files.items()
    ]
    files[record] = "".join([*lines, f"{record},,\n"]).encode()
    path = output / f"torchready-{version}-py3-none-{system.tag}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if "/scripts/" in name else 0o100644) << 16
            wheel.writestr(member, data, zipfile.ZIP_DEFLATED)
    return path


def main() -> None:
    systems = {"windows": windows, "macos": macos}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system", choices=systems)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    HOME.mkdir(parents=True, exist_ok=True)
    system = systems[arguments.system]()
    folder = build(system)
    print(shutil.copy(folder / system.executable, arguments.output))
    print(write_wheel(system, folder, arguments.output))


if __name__ == "__main__":
    main()
