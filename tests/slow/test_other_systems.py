"""Windows's real Python and torch under wine, which is not Windows; and the build for macOS."""

import hashlib
import importlib.util
import os
import re
import shutil
import subprocess

import pytest

from support.binaries import wheel
from support.cli import torchready
from support.environments import breakable_copy
from support.paths import ROOT
from support.pe import pe
from support.projects import Entry, edit, write_project
from support.tiny_environment import Site, alarms, checked
from support.windows import (
    TORCH,
    dos,
    exe,
    windows_dist,
    windows_packages,
    windows_python,
    wine,
    wine_prefix,
    wine_settings,
)

specification = importlib.util.spec_from_file_location(
    "snapshots", ROOT / "tests/cli/test_snapshots.py"
)
snapshots = importlib.util.module_from_spec(specification)
specification.loader.exec_module(snapshots)
# These run a Linux Python, or follow this machine's links and variables.
OF_THIS_MACHINE = {
    *("dependency-version", "missing-checksum", "missing-dependency", "missing-patch"),
    *("unsupported-arch", "unsupported-parameter", "run-failed", "environment-drift"),
    *("shadowed-library", "shadowed-package", "jit-prerequisite"),
}
SITE = "Lib/site-packages"


def lay_over(packages, prefix):
    subprocess.run(
        ["cp", "-a", "--link", "--remove-destination", f"{packages}/.", prefix], check=True
    )


@pytest.fixture
def prefix():
    with breakable_copy(windows_python()) as copy:
        lay_over(windows_packages("torch", *TORCH), copy)
        # wine's WMI never answers.
        (copy / SITE / "no_wmi.pth").write_text("import sys; sys.modules['_wmi'] = None\n")
        yield copy


def python(prefix, *arguments, **env):
    return wine(prefix / "python.exe", "-B", *arguments, env=env, timeout=600)


@pytest.mark.parametrize("rule", sorted(set(snapshots.EXAMPLES) - OF_THIS_MACHINE))
def test_each_rule_prints_what_it_does_on_linux(tmp_path, rule):
    arguments, variables = snapshots.EXAMPLES[rule](tmp_path)
    (tmp_path / ".venv/lib64").unlink(missing_ok=True)
    for form in ("--output-format=full", "--output-format=json"):
        there, here = (
            run("check", *arguments, form, cwd=tmp_path, env=variables) for run in (exe, torchready)
        )
        assert (there.status, there.stdout.replace("Z:/", "/")) == (here.status, here.stdout)


@pytest.mark.parametrize(
    "command",
    [
        "pick vllm --target=h100,driver=550",
        "pick torch torchvision --target=rtx-5090,os=windows",
        "diff old/requirements.txt new/requirements.txt --target=v100,python=3.12",
        "explain no-kernel",
        "explain libcudnn.so.9:_cannot_open_shared_object_file",
        "targets",
        "catalog xformers",
        "arch --target=h100 --target=a100 --cuda=12.8",
        "check --color=always old --target=rtx-5090,python=3.12",
        *(
            f"{name} --help"
            for name in [
                "check",
                "pick",
                "diff",
                "inspect",
                "explain",
                "targets",
                "catalog",
                "arch",
                "probe",
            ]
        ),
    ],
)
def test_each_command_prints_what_it_does_on_linux(tmp_path, command):
    for name, release in (("old", "2.6.0"), ("new", "2.11.0")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "requirements.txt").write_text(f"torch=={release}\n")
    words = [word.replace("_", " ") for word in command.split()]
    there, here = (run(*words, cwd=tmp_path) for run in (exe, torchready))
    assert (there.status, there.stdout) == (here.status, here.stdout)
    assert here.stdout


def test_python_installs_the_wheel_and_checks_its_own_environment(prefix):
    (ours,) = windows_dist().glob("*-win_amd64.whl")
    assert python(prefix, "-m", "pip", "install", "--no-index", dos(ours)).status == 0
    assert alarms(checked(prefix)) == []
    code = """
import sys, torchready, torchready.cpp_extension as ours, torch.utils.cpp_extension as torchs
(result,) = torchready.check(sys.executable)
print(result.verdict, len(result.findings), ours is torchs, torchready.is_available())
"""
    done = python(prefix, "-c", code)
    assert done.stdout.strip() == "cpu 0 True False", done.stderr
    done = exe("check", dos(prefix), "--run", "--output-format=json", timeout=600)
    assert [step["outcome"] for step in done.json["results"][0]["ran"]] == ["passed"] * 3


# Windows has a curl of its own, and wine none. This one answers with the file of the URL's name.
CURL = r"""
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <string.h>
int main(void) {
    static char config[9999], body[99999], name[999];
    long first = 0, last = 0;
    fread(config, 1, sizeof config - 1, stdin);
    sscanf(strrchr(config, '/') + 1, "%[^\"#]", name);
    long size = fread(body, 1, sizeof body, fopen(name, "rb"));
    char *range = strstr(config, "range = ");
    if (range && sscanf(range, "range = %ld-%ld", &first, &last) == 1)
        first = size + first < 0 ? 0 : size + first;
    last = last && last < size ? last : size - 1;
    _setmode(1, _O_BINARY);
    fprintf(stderr, "HTTP/1.1 %d\nContent-Range: bytes %ld-%ld/%ld\n\n",
            range ? 206 : 200, first, last, size);
    return !strstr(config, "dump-header = \"%\"") ||
           !fwrite(body + first, last + 1 - first, 1, stdout);
}
"""


def test_online_reads_a_wheel_through_a_stand_in_for_curl(tmp_path):
    members = {
        "kernels/ops.dll": pe(code=["sm_80"]),
        "gpu_kernels-1.0.dist-info/METADATA": b"Name: gpu-kernels\nVersion: 1.0",
    }
    made = wheel(tmp_path / "gpu_kernels-1.0-cp312-cp312-win_amd64.whl", members)
    compiler = ["x86_64-w64-mingw32-gcc", "-o", tmp_path / "curl.exe", "-xc", "-"]
    subprocess.run(compiler, input=CURL, text=True, check=True)
    digest = hashlib.sha256(made.read_bytes()).hexdigest()
    index, size = "https://wheels.example", made.stat().st_size
    entry = Entry("gpu-kernels", "1.0", index, platforms=("win_amd64",), size=size)
    write_project(tmp_path, [entry])
    edit(tmp_path / "uv.lock", ", size", f', hash = "sha256:{digest}", size')
    settings = {"WINEPATH": dos(tmp_path), "TORCHREADY_CACHE_DIR": dos(tmp_path / "cache")}
    flags = ["--target=t4,os=windows,python=3.12", "--output-format=json"]
    (result,) = exe("check", "--online", *flags, cwd=tmp_path, env=settings).json["results"]
    assert ("no-kernel", "error") in alarms(result), result["doubt"]


def test_fix_runs_the_environments_own_pip(prefix, tmp_path):
    made = Site(prefix / SITE)
    made.record("user", requires=["extra"], files=[made.write("user/__init__.py")])
    info = {
        "METADATA": b"Metadata-Version: 2.1\nName: extra\nVersion: 1",
        "RECORD": b"",
        "WHEEL": b"Wheel-Version: 1.0",
    }
    wheel(
        tmp_path / "extra-1-py3-none-any.whl",
        {f"extra-1.dist-info/{name}": text for name, text in info.items()},
    )
    settings = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": dos(tmp_path)}
    run = exe("check", dos(prefix), "--fix", "--yes", env=settings, timeout=300)
    assert (made.site / "extra-1.dist-info").exists(), run.stdout + run.stderr


def test_the_missing_symbols_are_those_that_wines_loader_misses(prefix):
    for folder in (prefix / SITE).glob("torchvision*"):
        shutil.rmtree(folder)
    lay_over(windows_packages("old-torchvision", "--no-deps", "torchvision==0.20.1"), prefix)
    module = prefix / SITE / "torchvision/_C.pyd"
    # wine puts a stub in place of a missing symbol, where Windows refuses the file.
    load = [
        "wine",
        prefix / "python.exe",
        "-c",
        f"import ctypes, torch; ctypes.CDLL({dos(module)!r})",
    ]
    settings = os.environ | wine_settings(wine_prefix()) | {"WINEDEBUG": "-all,warn+module"}
    log = subprocess.run(load, env=settings, capture_output=True, text=True, check=False).stderr
    missed = set(
        re.findall(r"No implementation for \S+?\.dll\.(\S+) imported from .*torchvision", log)
    )
    # With no version, the tables say nothing, and the loader's finding stands alone.
    for info in (prefix / SITE).glob("torchvision-*"):
        shutil.rmtree(info)
    (prefix / SITE / "torchvision/image.pyd").unlink()
    (finding,) = [f for f in checked(prefix)["findings"] if f["rule"] == "undefined-symbol"]
    print(sorted(missed), finding)
    assert f"lacks {len(missed)} symbols" in finding["message"]
    for cause in finding["causes"]:
        if cause.startswith("missing: "):
            assert any(cause.rpartition("::")[2].strip("~<.>") in symbol for symbol in missed)


def test_macos_gets_an_executable_with_only_the_systems_libraries(tmp_path):
    subprocess.run(["make", "-C", ROOT, "dist-macos", f"DIST={tmp_path}"], check=True)
    command = [
        "llvm-objdump",
        "--macho",
        "--dylibs-used",
        "--private-header",
        tmp_path / "torchready",
    ]
    listing = subprocess.check_output(command, text=True)
    assert "ARM64" in listing
    assert set(re.findall(r"(\S+\.dylib)", listing)) == {
        "/usr/lib/libSystem.B.dylib",
        "/usr/lib/libiconv.2.dylib",
    }


def test_the_unit_tests_pass_on_the_system_layer_of_macos():
    folder = ROOT / "build" / "posix"
    if not folder.exists():
        options = ["-Dplain_posix=true", "-Dtests=true", "-Dwerror=true", "-Dbuildtype=plain"]
        subprocess.run(["meson", "setup", folder, ROOT, *options], check=True)
    subprocess.run(["meson", "test", "-C", folder, "--print-errorlogs"], env=os.environ, check=True)
