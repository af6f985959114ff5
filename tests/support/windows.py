"""Real Windows files, and wine to run them. wine is not Windows: it stands in for its loader."""

import contextlib
import functools
import os
import subprocess

from support.cli import torchready
from support.environments import made_once, uv_settings
from support.paths import DEV_HOME, ROOT, UV

TORCH = ("torch==2.16.0", "torchvision", "numpy")
NVML = "drive_c/windows/system32/nvml.dll"


def install_for_windows(site, *arguments):
    platform = ["--python-platform=windows", "--python-version=3.12", f"--target={site}"]
    command = [UV, "pip", "install", "--quiet", "--no-config", *platform, *arguments]
    subprocess.run(command, env=os.environ | uv_settings(), check=True)


def windows_packages(name, *arguments):
    """A directory that holds a Lib/site-packages and nothing else."""
    return made_once(
        f"windows-{name}",
        " ".join(arguments),
        lambda folder: install_for_windows(folder / "Lib" / "site-packages", *arguments),
    )


def windows_python():
    """conda-forge's prefix of CPython, with pip."""

    def make(folder):
        settings = {"CONDA_OVERRIDE_WIN": "10", "CONDA_PKGS_DIRS": str(DEV_HOME / "conda-cache")}
        create = ["micromamba", "create", "--yes", "--quiet", "--channel=conda-forge"]
        command = [*create, "--platform=win-64", "--prefix", folder, "python=3.12"]
        subprocess.run(command, env=os.environ | settings, check=True)
        install_for_windows(folder / "Lib" / "site-packages", "--reinstall", "pip")

    return made_once("windows-python", "python=3.12 pip", make)


@functools.cache
def windows_dist():
    """The directory of torchready.exe and its wheel."""
    folder = ROOT / "build" / "dist-windows"
    subprocess.run(["make", "-C", ROOT, "dist-windows", f"DIST={folder}"], check=True)
    return folder


def wine_settings(prefix):
    # Real torch needs Microsoft's own C and C++ runtimes, which conda's Python brings.
    native = "ucrtbase,msvcp140,msvcp140_1,msvcp140_2,msvcp140_atomic_wait,"
    native += "vcruntime140,vcruntime140_1,concrt140,vcomp140"
    return {
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": f"{native}=n,b;mscoree,mshtml,winemenubuilder.exe=",
        "KMP_AFFINITY": "disabled",
        "LC_ALL": "C.UTF-8",
    }


@functools.cache
def wine_prefix():
    def make(folder):
        settings = os.environ | wine_settings(folder)
        subprocess.run(["wine", "winecfg", "-v", "win10"], env=settings, check=True)
        subprocess.run(["wineserver", "--wait"], env=settings, check=True)

    prefix = made_once("wine", "win10", make)
    (prefix / NVML).unlink(missing_ok=True)  # A killed test leaves it.
    # Without a server that stays, each program would start one, which takes seconds.
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    settings = os.environ | wine_settings(prefix)
    subprocess.run(["wineserver", "--persistent=60"], env=settings, check=False, **quiet)
    subprocess.run(["wine", "cmd", "/c", "exit"], env=settings, check=True, **quiet)
    return prefix


def wine(program, *arguments, env=None, **options):
    """As support.cli.torchready() does, for any program of Windows."""
    settings = wine_settings(wine_prefix()) | (env or {})
    options.setdefault("timeout", 30)
    return torchready(program, *arguments, env=settings, program="wine", **options)


def exe(*arguments, **options):
    return wine(windows_dist() / "torchready.exe", *arguments, **options)


def dos(path):
    return "Z:" + str(path).replace("/", "\\")


def dll(path, source, *flags):
    """Compiles C into a DLL, with an import library beside it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    command = ["x86_64-w64-mingw32-gcc", "-shared", "-s", "-o", path, "-xc", "-", "-xnone", *flags]
    subprocess.run(command, input=source, text=True, check=True)
    return path


@contextlib.contextmanager
def standin_nvml():
    """Puts the stand-in where NVIDIA's driver puts nvml.dll."""
    folder = ROOT / "tests" / "standins"
    path = wine_prefix() / NVML
    sources = [folder / "standin.c", folder / "nvml/nvml.c", f"-I{folder}", f"-I{ROOT}/src", "-w"]
    try:
        yield dll(path, "", *sources)
    finally:
        path.unlink()
