"""Real DLLs beside other readers; and torchready.exe under wine, which is not Windows."""

import re
import subprocess

import pytest

from support.binaries import with_sections
from support.cli import torchready
from support.device_tools import listed_by_cuobjdump
from support.pe import WindowsEnvironment
from support.standins import H100, T4, standins
from support.windows import dos, exe, standin_nvml, windows_dist, windows_packages


def real_dlls():
    site = windows_packages("cuda", "--no-deps", "bitsandbytes==0.49.2", "ctranslate2==4.6.2")
    return sorted([*site.rglob("*.dll"), *site.rglob("*.pyd")])


def inspected(path):
    return torchready("inspect", "--output-format=json", path).json["files"][0]


def test_imports_and_exports_are_those_of_llvm_readobj():
    for path in real_dlls():
        command = ["llvm-readobj", "--coff-imports", "--coff-exports", path]
        listing = subprocess.check_output(command, text=True)
        imports = [
            {
                "library": name,
                "delayed": bool(delayed),
                "symbols": [s or f"#{n}" for s, n in re.findall(r"Symbol: (\S*) \((\d+)\)", body)],
            }
            for delayed, name, body in re.findall(
                r"(?ms)^(Delay)?Import {\s+Name: (\S+)(.*?)^}", listing
            )
        ]
        exports = re.findall(r"Export {\s+Ordinal: \d+\s+Name: (\S+)\n", listing)
        ours = inspected(path)
        assert (ours["imports"], ours["exports"]) == (imports, sorted(exports)), path


def test_device_code_is_counted_as_cuobjdump_counts_it(tmp_path):
    # cuobjdump itself stops with "Invalid ELF" on the builds for CUDA 12.0 to 12.2.
    with_code = [p for p in real_dlls() if re.search(r"cuda1(?!2[012])|translate2.dll", p.name)]
    assert len(with_code) == 9
    for path in with_code:
        # Linux's cuobjdump finds nothing in a DLL, so the section goes into an ELF file.
        cut = ["-O", "binary", "--only-section=.nv_fatb", path, tmp_path / "section"]
        subprocess.run(["x86_64-w64-mingw32-objcopy", *cut], check=True)
        with_sections(tmp_path / "code.so", {".nv_fatbin": (tmp_path / "section").read_bytes()})
        assert inspected(path)["device_code"] == listed_by_cuobjdump(tmp_path / "code.so"), path


def test_the_executable_needs_only_the_systems_dlls():
    needed = {name.lower() for name in inspected(windows_dist() / "torchready.exe")["needed"]}
    assert needed == {"bcrypt.dll", "kernel32.dll", "msvcrt.dll"}


@pytest.mark.parametrize(
    "command", ["build", "bundle plan x.eb", "forkcheck -- python", "probe --slurm"]
)
def test_what_needs_linux_says_so(command):
    assert exe(*command.split()).error.endswith("needs Linux")


def test_a_portable_directory_with_an_odd_name(tmp_path):
    top = tmp_path / "Comfy UI Größe 模型"
    made = WindowsEnvironment(top / "python_embeded", "embedded")
    made.torch()
    made.record("pip", files=[made.write("pip/__init__.py")])
    here = exe("check", "--target=rtx-5090", cwd=top)
    assert here.stdout == torchready("check", "--target=rtx-5090", cwd=top).stdout.replace(
        str(top), f"Z:{top}"
    )
    assert "python_embeded\\python.exe -m pip install" in here.stdout
    named = exe("check", dos(made.prefix / "python.exe"), "--target=a100", "--output-format=json")
    assert named.json["results"][0]["verdict"] == "gpu"


def test_a_file_is_fixed_in_its_own_encoding(tmp_path):
    path = tmp_path / "my project" / "requirements.txt"
    path.parent.mkdir()
    fixed = []
    for run, name in ((exe, dos(path)), (torchready, path)):
        path.write_bytes("torch==2.8.0\r\n".encode("utf-16"))
        run("check", name, "--fix", "--target=rtx-4090,os=windows,python=3.12")
        fixed.append(path.read_bytes().decode("utf-16"))
    assert "+cu1" in fixed[0] == fixed[1]
    assert list(path.parent.iterdir()) == [path]


def test_probe_asks_nvml_in_a_child_with_a_time_limit():
    def probe(**settings):
        return exe("probe", "--output-format=json", env=settings).json["machines"][0]

    assert probe()["no_gpu_reason"] == "no GPU driver is installed"
    with standin_nvml():
        found = probe(**standins(H100, H100, T4))
        assert (found["os"], [gpu["arch"] for gpu in found["gpus"]]) == (
            "windows",
            ["9.0", "9.0", "7.5"],
        )
        hung = probe(**standins(H100, nvml="hang"), TORCHREADY_PROBE_TIMEOUT="1")
        assert "timed out" in hung["no_gpu_reason"]
