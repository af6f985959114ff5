"""DLLs, Windows's environments and its loader, read from any system."""

import struct

import pytest

from support.binaries import patched, wheel
from support.cli import torchready
from support.pe import START, WindowsEnvironment, pe
from support.tiny_environment import Site, alarms, checked, only
from support.unlocked import WINDOWS_GPU
from support.unlocked import checked as checked_requirements

GPU = "rtx-4090,driver=580"


@pytest.fixture
def venv(tmp_path):
    made = WindowsEnvironment(tmp_path / "my env")
    made.torch()
    return made


def inspected(path):
    return torchready("inspect", "--output-format=json", path).json["files"]


def test_a_dll_is_read_alone_and_inside_a_wheel(tmp_path):
    data = pe(
        imports={"a.dll": ["f", 7]},
        delayed={"b.dll": ["g"]},
        exports=["z", "y=OTHER.y"],
        code=["sm_80 compute_90", "sm_80"],
    )
    (tmp_path / "x.dll").write_bytes(data)
    (alone,) = inspected(tmp_path / "x.dll")
    assert alone["imports"] == [
        {"library": "a.dll", "delayed": False, "symbols": ["f", "#7"]},
        {"library": "b.dll", "delayed": True, "symbols": ["g"]},
    ]
    assert (alone["exports"], alone["forwarders"]) == (["y", "z"], {"y": "OTHER.y"})
    (packed,) = inspected(wheel(tmp_path / "x-1-cp312-cp312-win_amd64.whl", {"x/X.DLL": data}))
    for file in (alone, packed):
        assert (file["cpu"], file["needed"], file["delay_loaded"]) == (
            "x86_64",
            ["a.dll"],
            ["b.dll"],
        )
        assert file["device_code"] == {"sm_80": 2, "compute_90": 1}


@pytest.mark.parametrize("kind", ["venv", "conda", "embedded", "bare"])
def test_each_kind_of_environment(tmp_path, kind):
    made = WindowsEnvironment(tmp_path / "env", kind)
    made.torch()
    made.extension("ops", {"C10.DLL": ["base"]}, code=["sm_89"])
    for path in (made.prefix, made.site, *made.prefix.rglob("python.exe")):
        result = checked(path, GPU)
        assert (result["verdict"], result["python"][:4], alarms(result)) == ("gpu", "3.12", [])
    assert checked(made.prefix)["target"] == "windows-x86_64"
    assert ("no-kernel", "error") in alarms(checked(made.prefix, "rtx-5090"))
    assert "for Windows" in only(checked(made.prefix, "linux-x86_64"), "wrong-platform")["message"]


def test_an_embedded_python_sees_only_what_its_path_file_names(tmp_path):
    made = WindowsEnvironment(tmp_path / "python_embeded", "embedded")
    made.torch()
    made.write("../../python312._pth", "python312.zip\n.\n#import site\n")
    assert checked(made.prefix, GPU)["torch"] is None
    made.write("../../python312._pth", "python312.zip\nlib\\Site-Packages\n")
    assert checked(made.prefix, GPU)["verdict"] == "gpu"


@pytest.mark.parametrize(
    ("folder", "program"),
    [("python_embeded", "python_embeded\\python.exe"), ("a b", '.\\"a b"\\python.exe')],
)
def test_a_command_suits_both_cmd_and_powershell(tmp_path, folder, program):
    made = WindowsEnvironment(tmp_path / folder, "embedded")
    made.torch("2.8.0+cpu", None)
    made.record("pip", files=[made.write("pip/__init__.py")])
    named = [] if folder == "python_embeded" else [folder]
    run = torchready("check", *named, f"--target={GPU}", cwd=tmp_path)
    assert f"    {program} -m pip install torch==2.8.0+cu" in run.stdout


@pytest.mark.parametrize(
    ("symbol", "shown"),
    [
        ("??0Error@c10@@QEAA@XZ", "c10::Error::Error"),
        ("??1Error@c10@@UEAA@XZ", "c10::Error::~Error"),
        ("?sizes@TensorBase@at@@QEBA?AV?$ArrayRef@_J@c10@@XZ", "at::TensorBase::sizes"),
        (
            "??$data_ptr@UHalf@c10@@@TensorBase@at@@QEBAPEAUHalf@c10@@XZ",
            "at::TensorBase::data_ptr<...>",
        ),
        ("?reset@?$intrusive_ptr@PEBD$0BA@@c10@@QEAAXXZ", "c10::intrusive_ptr<...>::reset"),
        ("??_7Node@torch@@6B@", "torch::Node::vftable"),
        ("?broken@?$", "?broken@?$"),
        (9, "ordinal 9"),
    ],
)
def test_a_missing_procedure_has_a_readable_name(venv, symbol, shown):
    venv.extension("ops", {"c10.dll": ["base", 1, symbol]})
    finding = only(checked(venv.prefix, GPU), "undefined-symbol")
    assert finding["message"] == f"torch 2.8.0+cu128 lacks {shown}, needed by ops 1.0"


def test_a_forwarder_is_followed(venv):
    venv.torch(exports=["base", "far=NTDLL.far", "near=torch_cuda.near"])
    venv.extension("ops", {"c10.dll": ["far", "near"]})
    assert "lacks near," in only(checked(venv.prefix, GPU), "undefined-symbol")["message"]


@pytest.mark.parametrize(
    ("place", "start", "is_found"),
    [
        ("ops/Helper.dll", "", True),
        ("ops.libs/helper.dll", "", True),
        ("ops/bin/helper.dll", "os.add_dll_directory(bin)", True),
        ("ops/bin/helper.dll", "", False),
    ],
)
def test_where_a_dll_is_looked_for(venv, place, start, is_found):
    helper = venv.dll(place, exports=["f"])
    venv.extension("ops", {"HELPER.dll": ["f"]}, start=start, files=[helper])
    result = checked(venv.prefix, GPU, env={"PATH": str(helper.parent)})
    assert alarms(result) == ([] if is_found else [("missing-library", "error")])


@pytest.mark.parametrize(
    ("library", "severity"),
    [
        ("api-ms-win-crt-math-l1-1-0.dll", None),
        ("MSVCP140.dll", None),
        ("nvcuda.dll", None),
        ("zlibwapi.dll", "warning"),
        ("c10_cuda.dll", "error"),
    ],
)
def test_what_only_the_target_could_have(venv, library, severity):
    venv.extension("ops", {library: ["f"]})
    assert alarms(checked(venv.prefix, GPU)) == (
        [("missing-library", severity)] if severity else []
    )


def test_a_module_for_another_python_or_cpu(venv):
    venv.extension("ops", {}, machine=0x14C)
    assert "windows-i386" in only(checked(venv.prefix, GPU), "wrong-platform")["message"]
    module = venv.dll("ops/_C.cp310-win_amd64.pyd")
    venv.record("ops", files=[module, venv.site / "ops/__init__.py"])
    assert "Python 3.10" in only(checked(venv.prefix, GPU), "wrong-platform")["message"]


def test_two_openmp_runtimes(venv):
    venv.torch(more=["libiomp5md.dll"])
    assert alarms(checked(venv.prefix, GPU)) == []
    venv.extension("ops", {}, files=[venv.dll("ops/libiomp5md.dll")])
    only(checked(venv.prefix, GPU), "duplicate-openmp", "warning")


def test_a_wheel_is_checked_alone_and_in_an_environment(venv, tmp_path):
    members = {
        "ops/__init__.py": b"import torch\nfrom . import _C",
        "ops/_C.cp312-win_amd64.pyd": pe(imports={"c10.dll": ["gone"]}, code=["sm_89"]),
        "ops-1.dist-info/METADATA": b"Name: ops\nVersion: 1",
    }
    path = wheel(tmp_path / "ops-1-cp312-cp312-win_amd64.whl", members)
    assert checked(path, WINDOWS_GPU)["verdict"] == "gpu"
    only(checked(path, WINDOWS_GPU, options=[f"--python={venv.prefix}"]), "undefined-symbol")


def test_the_catalog_knows_wheels_for_windows(tmp_path):
    result = checked_requirements(
        tmp_path, "cupy-cuda13x==14.1.1", "gtx-1080-ti,os=windows,python=3.12"
    )
    assert (result["verdict"], result["unjudged"]) == ("fails", [])


def test_an_environment_for_macos_is_judged_by_its_metadata(tmp_path):
    site = Site(tmp_path / "lib/python3.12/site-packages")
    site.write("../../../bin/python3").write_bytes(b"\xcf\xfa\xed\xfe")
    for name, version in (("torch", "2.8.0"), ("torchvision", "0.23.0")):
        site.write(f"{name}/_C.so", "not ELF")
        site.record(name, version)
    result = checked(tmp_path, "macos-arm64")
    assert (result["torch"]["flavor"], alarms(result)) == ("mps", [])


def one_long_name_many_times():
    data = pe(imports={"a.dll": [1] * 20000, "b" * 8000: []})
    return data.replace(struct.pack("<Q", 1 | 1 << 63), struct.pack("<Q", data.index(b"bbbb")))


@pytest.mark.limit("A DLL")
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:-START], "truncated"),
        (lambda data: patched(data, 70, "<H", 97), "limit of 96 sections"),
        (lambda data: patched(data, 208, "<I", 1 << 30), "points outside the file"),
        (lambda _: pe(imports={f"{n}.dll": [] for n in range(4097)}), "limit of 4096 libraries"),
        (lambda _: pe(imports={"a.dll": [1] * 1000001}), "limit of 1000000 symbols"),
        (lambda _: pe(exports=["a" * 8192]), "a name has no end"),
        (lambda _: one_long_name_many_times(), "limit of 128 MiB"),
    ],
)
def test_a_damaged_or_oversized_dll(tmp_path, damage, cause):
    (tmp_path / "x.dll").write_bytes(damage(pe(imports={"a.dll": ["f"]})))
    assert cause in torchready("inspect", tmp_path / "x.dll").error
