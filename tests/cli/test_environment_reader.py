"""Finding an environment and its packages, and the rules about the packages themselves."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from support.binaries import CPU, library, rpath, soname
from support.cli import torchready
from support.interpreters import assert_read_like_python
from support.tiny_environment import (
    PYTHON_FOLDER,
    Site,
    TinyEnvironment,
    alarms,
    calls,
    checked,
    defines,
    on_this_cpu,
    only,
)

BASE_PYTHON = Path(sys.executable).resolve()


@pytest.fixture
def venv(tmp_path):
    return TinyEnvironment(tmp_path / "venv")


def user_site(home):
    return Site(home / ".local" / "lib" / PYTHON_FOLDER / "site-packages")


@pytest.mark.parametrize("options", [(), ("--system-site-packages",), ("--copies",)])
@pytest.mark.parametrize(
    "settings", [{}, {"PYTHONNOUSERSITE": "1"}, {"PYTHONUSERBASE": "/nowhere"}]
)
def test_sys_path_and_packages_are_pythons_own(tmp_path, options, settings):
    venv = TinyEnvironment(tmp_path / "venv", *options)
    first, linked, user = Site(tmp_path / "first"), Site(tmp_path / "a b"), user_site(tmp_path)
    for number, site in enumerate([first, venv, linked, user]):
        site.record("Shared_Name", f"1.{number}")
        site.record(f"only-{number}")
    venv.write("old.egg-info", "Metadata-Version: 1.1\r\nName: old\r\nVersion: 0.1\r\n")
    venv.write("b.pth", f"# {tmp_path}\nimport os\n\n{linked.site}  \r\n/nowhere\n{first.site}\n")
    venv.write("a.pth", "# From an old Mac.\r../../../include\r")
    user.write("user.pth", f"{tmp_path}\n")
    env = {"HOME": tmp_path, "PYTHONPATH": f"{first.site}:/nowhere", **settings}
    python = venv.prefix / "bin" / "python"
    for subject in (venv.prefix, python):
        assert "package shared-name 1.0" in assert_read_like_python(subject, python, env)


@pytest.mark.parametrize("python", sorted({BASE_PYTHON, *Path("/usr/bin").glob("python3")}))
def test_this_machines_pythons(python):
    assert_read_like_python(python, python)


def torch_version(*arguments, **options):
    run = torchready("check", *arguments, "--output-format=json", **options)
    (result,) = run.json["results"]
    return result["torch"]["version"]


def test_outside_a_project_the_active_environment_is_checked(venv, tmp_path):
    venv.record("torch", "2.8.0")
    other = TinyEnvironment(tmp_path / "other")
    other.record("torch", "2.9.1")
    on_path = {"PATH": f"/nowhere:{other.prefix}/bin"}
    assert torch_version(cwd=tmp_path, env=on_path) == "2.9.1"
    assert torch_version(cwd=tmp_path, env={**on_path, "VIRTUAL_ENV": venv.prefix}) == "2.8.0"
    assert torch_version(cwd=tmp_path, env={**on_path, "CONDA_PREFIX": venv.prefix}) == "2.8.0"
    assert torch_version("venv/", cwd=tmp_path) == torch_version(venv.site) == "2.8.0"
    assert "no Python" in torchready("check", cwd=tmp_path, env={"PATH": "/nowhere"}).error


@pytest.mark.parametrize("selection", ["3.12\n", "3.12.10\r\n", "3.9\n3.12.10"])
def test_pyenvs_shim_is_seen_through(tmp_path, selection):
    pyenv = Site(tmp_path / "pyenv")
    pyenv.write("shims/python3", "#!/bin/sh\nexit 1\n")
    pyenv.write("version", "3.12.9\n")
    for release, torch in (("3.12.9", "2.8.0"), ("3.12.10", "2.9.1")):
        pyenv.write(f"versions/{release}/bin/python3")
        Site(pyenv.site / f"versions/{release}/lib/python3.12/site-packages").record("torch", torch)
    options = {"cwd": tmp_path, "env": {"PATH": pyenv.site / "shims"}}
    assert torch_version(**options) == "2.8.0"
    (tmp_path / ".python-version").write_text(selection)
    assert torch_version(**options) == "2.9.1"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_venv_from_another_machine_is_read_without_its_python(tmp_path, newline):
    Site(tmp_path).write(
        "pyvenv.cfg", f"home = /gone{newline}version_info = 3.13.2.final.0{newline}"
    )
    Site(tmp_path / "lib/python3.13/site-packages").extension("fast", suffix=".abi3.so")
    result = checked(tmp_path, env={"HOME": tmp_path})
    assert (result["python"], result["packages"], result["findings"]) == ("3.13", 1, [])


def test_a_windows_venv_is_judged_for_windows(tmp_path):
    Site(tmp_path).write("pyvenv.cfg")
    Site(tmp_path).write("Scripts/python.exe")
    assert (
        torchready("check", tmp_path, "--output-format=json").json["results"][0]["target"]
        == "windows-x86_64"
    )


def test_conda_packages_count_and_own_their_files(tmp_path):
    prefix = Site(tmp_path)
    site = Site(tmp_path / "lib" / PYTHON_FOLDER / "site-packages")
    math = prefix.library("lib/libmkl_core.so.2")
    site.extension(
        "torch",
        calls("iJIT_NotifyEvent"),
        math,
        rpath("$ORIGIN/../../.."),
        version="2.0.1",
        requires=["nvidia-cudnn-cu11"],
    )
    for name, files in {
        "mkl-2024.1.0-ha957f24_693": [math],
        "pytorch-2.0.1-py3.11_cpu_0": [path for path in site.site.rglob("*") if path.is_file()],
        "numpy-1.26.4-0": [site.site / "numpy-1.26.4.dist-info/METADATA"],
    }.items():
        record = {"files": [str(path.relative_to(tmp_path)) for path in files], "name": "x"}
        prefix.write(f"conda-meta/{name}.json", json.dumps(record, indent=2))
    prefix.write("conda-meta/history")
    prefix.write("conda-meta/cut-1.0-0.json", '{"files": ["lib/')
    result = checked(tmp_path, env={"HOME": tmp_path})
    assert (result["packages"], result["torch"]["flavor"]) == (3, "cpu")
    found = only(result, "known-break")
    assert found["help"] == "ask conda for: `mkl<2024.1`"
    assert "iJIT_NotifyEvent" in found["causes"][-1]


@pytest.mark.parametrize("style", ["pth", "finder", "egg"])
def test_an_editable_installs_modules_are_checked(venv, tmp_path, style):
    project = Site(tmp_path / "project" / "src")
    project.write("sim/__init__.py", "from . import binding\n")
    project.module("sim.binding", calls("tick"))
    project.module("build.stale", calls("other"))
    if style == "egg":
        venv.write("easy-install.pth", f"{project.site}\n")
        project.write("my_sim.egg-info/PKG-INFO", "Name: my-sim\nVersion: 1.0\n")
        project.write("my_sim.egg-info/top_level.txt", "sim\n")
    else:
        mapping = f"import sys\nMAPPING: dict[str, str] = {{'sim': '{project.site}/sim'}}\n"
        hook = (
            ("sim.pth", str(project.site))
            if style == "pth"
            else ("__editable___finder.py", mapping)
        )
        venv.record("my-sim", files=[venv.write(*hook)])
        origin = {"dir_info": {"editable": True}, "url": project.site.parent.as_uri()}
        venv.write("my_sim-1.0.dist-info/direct_url.json", json.dumps(origin))
    finding = only(venv.check(), "undefined-symbol")
    assert (finding["package"], finding["message"][:24]) == ("my-sim", "no library defines tick,")


def test_a_torch_in_the_user_site_hides_the_prefixs(tmp_path):
    Site(tmp_path / "prefix/lib" / PYTHON_FOLDER / "site-packages").torch()
    user_site(tmp_path).torch("2.13.0+cpu", None)
    result = checked(tmp_path / "prefix", env={"HOME": tmp_path})
    assert "PYTHONNOUSERSITE" in only(result, "shadowed-package")["help"]
    assert result["torch"]["flavor"] == "cpu"
    assert alarms(checked(tmp_path / "prefix", env={"HOME": tmp_path, "PYTHONNOUSERSITE": 1})) == []


def test_only_what_comes_before_a_venv_hides_its_torch(tmp_path):
    venv = TinyEnvironment(tmp_path / "venv", "--system-site-packages")
    venv.record("torch", "2.8.0")
    user_site(tmp_path).record("torch", "2.1.2")

    def hides(env):
        return ("shadowed-package", "error") in alarms(venv.check(env={"HOME": tmp_path, **env}))

    assert not hides({})
    assert not hides({"PYTHONPATH": venv.site})
    Site(tmp_path / "checkout").write("torch/__init__.py")
    assert hides({"PYTHONPATH": tmp_path / "checkout"})


@pytest.mark.parametrize(
    ("requirement", "message"),
    [
        ("numpy>=1.24", None),
        ("NumPy (<2.3)", "app 1.0 requires numpy<2.3, but numpy 2.3.1 is installed"),
        ("pillow>=9", "app 1.0 requires pillow>=9, which is not installed"),
        ("pillow; extra == 'images'", None),
        ("pywin32; sys_platform == 'win32'", None),
        ("numpy[fast]", "numpy 2.3.1 requires blas, which is not installed"),
    ],
)
def test_unmet_requirements(venv, requirement, message):
    venv.record("numpy", "2.3.1", requires=['blas; extra == "fast"'])
    venv.record("app", requires=[requirement])
    result = venv.check()
    assert [finding["message"] for finding in result["findings"]] == ([message] if message else [])
    if message:
        assert only(result, "requirement-conflict", "warning")["line"] == 4


def test_one_nccl_over_another(venv):
    def install(name, version, source):
        path = venv.library("nvidia/nccl/lib/libnccl.so.2", source)
        venv.record(name, version, files=[path, venv.write("nvidia/__init__.py", f"# {name}")])
        return path

    nccl = install("nvidia-nccl-cu13", "2.29.7", defines("ncclCommResume") + "int big[999] = {1};")
    venv.extension("trainer", calls("ncclCommResume"), nccl, rpath("$ORIGIN/../nvidia/nccl/lib"))
    install("nvidia-nccl-cu12", "2.29.3", "")
    assert "ncclCommResume" in venv.import_error("trainer")
    findings = {finding["rule"]: finding for finding in venv.check()["findings"]}
    assert "nvidia/nccl/lib/libnccl.so.2" in findings["file-conflict"]["message"]
    assert findings["undefined-symbol"]["help"].startswith("uninstall nvidia-nccl-cu12")


@pytest.mark.parametrize(
    ("path", "contents", "conflicts"),
    [
        ("onnxruntime/capi/build_info.py", "cpu", True),
        ("onnxruntime/capi/build_info.py", "gpu", False),
        ("tests/__init__.py", "cpu", False),
        ("LICENSE", "cpu", False),
    ],
)
def test_two_packages_at_one_path(venv, path, contents, conflicts):
    venv.record("onnxruntime-gpu", files=[venv.write(path, "gpu")])
    venv.record("onnxruntime", files=[venv.write(path, contents)])
    assert alarms(venv.check()) == ([("file-conflict", "warning")] if conflicts else [])


@pytest.mark.parametrize(
    ("name", "top", "gone", "expected"),
    [
        ("onnxruntime-gpu", "onnxruntime", ["__init__", "a"], [("missing-files", "error")]),
        ("plain", "plain", ["__init__", "a"], [("missing-files", "warning")]),
        ("plain", "plain", ["a", "b"], []),
        ("plain", "namespace", ["__init__"], []),
        ("plain", "tests", ["__init__", "a", "b"], []),
    ],
)
def test_files_that_have_gone(venv, name, top, gone, expected):
    venv.record(name, files=[venv.write(f"{top}/{each}.py", "") for each in ("__init__", "a", "b")])
    for each in gone:
        (venv.site / top / f"{each}.py").unlink()
    assert alarms(venv.check()) == expected


@pytest.mark.parametrize(
    ("module_names", "numpy", "expected"),
    [
        (["numpy.core._multiarray_umath"], "2.2.6", [("numpy-abi", "error")]),
        (["numpy.core._multiarray_umath"], "1.26.4", []),
        (["numpy._core._multiarray_umath", "numpy.core._multiarray_umath"], "2.2.6", []),
    ],
)
def test_a_module_built_for_numpy_1(venv, module_names, numpy, expected):
    names = f"const char *names[] = {{{json.dumps(module_names)[1:-1]}}};"
    source = calls("PyImport_ImportModule", "PyCapsule_GetPointer") + names
    venv.extension("boxes", source, requires=["numpy"])
    venv.record("numpy", numpy)
    assert alarms(venv.check()) == expected


def test_a_companion_for_another_torch_is_one_finding(venv):
    source = "namespace c10 { void added(); } void run() { c10::added(); }"
    options = {"version": "0.24.0", "requires": ["torch==2.9.0"], "language": "c++"}
    venv.extension("torchvision", source, venv.torch("2.8.0"), **options)
    assert "torchvision==0.23.0" in only(venv.check(), "companion-mismatch")["help"]


def test_a_companion_that_was_compiled_here_is_judged_by_its_symbols(venv):
    venv.extension("torchvision", "", venv.torch("2.8.0"), version="0.24.0")
    venv.write("torchvision-0.24.0.dist-info/WHEEL", f"Tag: cp311-cp311-linux_{CPU}\n")
    assert alarms(venv.check()) == []


LOCK = """version = 1
requires-python = ">=3.9"

[[package]]
name = "app"
version = "1.0"
source = { virtual = "." }
dependencies = [{ name = "torch" }]

[[package]]
name = "torch"
version = "2.8.0+cu128"
source = { registry = "https://torch.example/whl/cu128" }
wheels = [{ url = "https://torch.example/whl/cu128/torch-2.8.0%2Bcu128-py3-none-any.whl" }]
"""


@pytest.mark.parametrize(
    ("version", "cuda", "drifts"),
    [("2.8.0+cu128", "12.8", False), ("2.8.0+cu126", "12.6", True), ("2.9.1", "12.8", True)],
)
def test_a_project_covers_its_lock_and_its_environment(tmp_path, version, cuda, drifts):
    (tmp_path / "uv.lock").write_text(LOCK)
    TinyEnvironment(tmp_path / ".venv").torch(version, cuda)

    def results(*arguments):
        run = torchready("check", *arguments, "--output-format=json", cwd=tmp_path)
        return [result for result in run.json["results"] if result["subject"] != "uv.lock"]

    (installed,) = results()
    assert (installed["subject"], installed["target"]) == (".venv", "host")
    assert alarms(installed) == ([("environment-drift", "warning")] if drifts else [])
    # The environment is not what a machine of another kind would get.
    targets = [f"--target=linux-{CPU}", "--target=windows-x86_64"]
    assert [result["target"] for result in results(*targets)] == [f"linux-{CPU}"]
    assert results("uv.lock") == []


def test_an_image_is_checked_against_its_own_libraries(tmp_path):
    root = Site(tmp_path / "root")
    root.write("opt/venv/pyvenv.cfg", "home = /usr/bin\n")
    site = Site(root.site / "opt/venv/lib" / PYTHON_FOLDER / "site-packages")
    codec = root.library("opt/codec/libcodec.so.1.2", defines("decode"))
    (root.site / "usr/lib64").mkdir(parents=True)
    link = root.site / "usr/lib64/libcodec.so.1"
    link.symlink_to("/opt/codec/libcodec.so.1.2")
    linked = library(tmp_path / "libcodec.so.1", defines("decode"), soname("libcodec.so.1"))
    site.extension("video", calls("decode"), linked, "-Wl,-z,execstack")

    def in_image(*arguments):
        run = torchready(
            "check", "--root", root.site, *arguments, "--output-format=json", cwd=tmp_path
        )
        return alarms(run.json["results"][0])

    h100 = "--target=" + on_this_cpu("h100")
    assert in_image() == in_image("/opt/venv") == in_image("root/opt/venv", h100) == []
    root.library("usr/lib64/libc.so.6", defines("getpid"), versions="GLIBC_2.41 { global: *; };")
    assert in_image() == [("executable-stack", "error")]
    os.remove(root.site / "usr/lib64/libc.so.6")
    # This machine has the library, at the very path that the link names.
    link.unlink()
    link.symlink_to(codec)
    assert in_image() == in_image(h100) == [("missing-library", "error")]
    shutil.rmtree(root.site / "opt/venv")
    assert "no Python" in torchready("check", "--root", root.site).error
    assert "--root" in torchready("check", "--root", tmp_path / "nothing").error
