"""`check` of a wheel or a library, before it is installed. The real import is the oracle."""

import sys
import zipfile

import pytest

from support.binaries import (
    CPU,
    OTHER_CPU,
    library,
    offload_bundle,
    rpath,
    soname,
    wheel,
    with_sections,
)
from support.cli import torchready
from support.tiny_environment import (
    Site,
    TinyEnvironment,
    alarms,
    calls,
    checked,
    containers,
    defines,
    only,
)

PYTHON = "cp{}{}".format(*sys.version_info)
TAGS = f"{PYTHON}-{PYTHON}-linux_{CPU}"
GPU = f"h100,driver=580,cpu={CPU}"
C10 = "#include <string>\nnamespace c10 { void warn(std::string) BODY }\n"
CALLS_C10 = C10.replace("BODY", ";") + 'void use() { c10::warn(""); }'


@pytest.fixture
def venv(tmp_path):
    return TinyEnvironment(tmp_path / "venv")


@pytest.fixture
def staged(tmp_path):
    """Where the wheel's files are made."""
    return Site(tmp_path / "staged")


def pack(staged, tags=TAGS, rename=lambda name: name):
    files = [path for path in sorted(staged.site.rglob("*")) if path.is_file()]
    members = {rename(str(path.relative_to(staged.site))): path.read_bytes() for path in files}
    return wheel(staged.site.with_name(f"ext-1.0-{tags}.whl"), members)


def in_venv(subject, venv, *targets):
    return checked(subject, *targets, options=["--python", venv.prefix])


def installed_import_error(archive, venv):
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(venv.site)
    return venv.import_error("torch, ext" if (venv.site / "torch").exists() else "ext")


class TestWheelInAnEnvironment:
    def test_one_that_fits(self, venv, staged):
        c10 = venv.torch(c10=C10.replace("BODY", "{}"))
        staged.extension("ext", CALLS_C10, c10, language="c++", requires=["torch"])
        archive = pack(staged)
        result = in_venv(archive, venv, GPU)
        assert (result["subject"], result["verdict"], alarms(result)) == (str(archive), "gpu", [])
        assert not (venv.site / "ext").exists()
        assert installed_import_error(archive, venv) is None

    @pytest.mark.parametrize(
        ("torch_defines", "flag", "rule"),
        [
            ("int other;", "-D_GLIBCXX_USE_CXX11_ABI=1", "undefined-symbol"),
            (C10.replace("BODY", "{}"), "-D_GLIBCXX_USE_CXX11_ABI=0", "cxx11-abi-mismatch"),
        ],
    )
    def test_one_for_another_torch(self, venv, staged, torch_defines, flag, rule):
        staged.extension("ext", CALLS_C10, venv.torch(c10=torch_defines), flag, language="c++")
        archive = pack(staged)
        result = in_venv(archive, venv)
        assert only(result, rule)["package"] == "ext"
        assert result["verdict"] == "fails"
        assert "undefined symbol" in installed_import_error(archive, venv)

    def test_one_for_another_cuda(self, venv, staged, tmp_path):
        runtime = library(tmp_path / "libcudart.so.99", "", soname("libcudart.so.99"))
        staged.extension("ext", "", runtime)
        archive = pack(staged)
        assert "libcudart.so.99" in only(in_venv(archive, venv), "missing-library")["message"]
        assert "libcudart.so.99" in installed_import_error(archive, venv)

    def test_it_replaces_the_installed_release(self, venv, staged):
        helper = venv.library("ext/libhelper.so", defines("f"))
        venv.extension("ext", calls("f"), helper, rpath("$ORIGIN"), version="0.9")
        staged.extension("ext", calls("f"), helper, rpath("$ORIGIN"))
        only(in_venv(pack(staged), venv), "missing-library")
        staged.library("ext/libhelper.so", defines("f"))
        assert alarms(in_venv(pack(staged), venv)) == []

    def test_other_packages_faults_are_not_its_own(self, venv, staged):
        venv.extension("broken", calls("gone"))
        staged.extension("ext")
        assert alarms(in_venv(pack(staged), venv)) == []

    def test_an_optional_module_raises_nothing(self, venv, staged):
        staged.module("ext._fast", calls("gone"))
        staged.extension("ext")
        staged.write(
            "ext/__init__.py", "try:\n    from . import _fast\nexcept ImportError:\n    pass\n"
        )
        assert alarms(in_venv(pack(staged), venv)) == []

    def test_files_under_platlib(self, venv, staged):
        staged.extension("ext", calls("gone"))
        archive = pack(
            staged, rename=lambda name: name.replace("ext/", "ext-1.0.data/platlib/ext/")
        )
        only(in_venv(archive, venv), "undefined-symbol")

    def test_its_requirements(self, venv, staged):
        venv.torch("2.8.0")
        staged.extension("ext", requires=["torch==2.7.*"])
        finding = only(in_venv(pack(staged), venv), "requirement-conflict", "warning")
        assert finding["file"].endswith(".whl/ext-1.0.dist-info/METADATA")

    def test_a_file_that_another_package_has(self, venv, staged):
        venv.record("other", files=[venv.write("shared/core.py", "theirs = 1")])
        staged.record("ext", files=[staged.write("shared/core.py", "ours = 1")])
        only(in_venv(pack(staged), venv), "file-conflict", "warning")

    def test_one_for_numpy_1(self, venv, staged):
        venv.record("numpy", "2.1.0", files=[venv.write("numpy/__init__.py")])
        source = calls("PyImport_ImportModule", "PyCapsule_GetPointer")
        source += 'const char *core = "numpy.core._multiarray_umath";'
        staged.extension("ext", source, requires=["numpy"])
        only(in_venv(pack(staged), venv), "numpy-abi")

    @pytest.mark.parametrize(
        "tags", [f"cp38-cp38-linux_{CPU}", f"py3-none-linux_{OTHER_CPU}", "py3-none-win_amd64"]
    )
    def test_tags_that_an_installer_refuses(self, venv, staged, tags):
        staged.extension("ext", calls("gone"))
        only(in_venv(pack(staged, tags), venv), "wrong-platform")

    def test_a_truncated_member(self, venv, staged):
        module = staged.extension("ext")
        module.write_bytes(module.read_bytes()[:2000])
        run = torchready("check", pack(staged), "--python", venv.prefix)
        assert run.status == 1
        assert module.name in run.stdout
        assert "truncated" in run.stdout


class TestWheelAlone:
    def test_its_kernels_are_judged_and_what_it_needs_is_not(self, venv, staged):
        staged.extension("ext", calls("in_torch"), venv.torch(), code=["sm_90"], requires=["torch"])
        h100, a100 = checked(pack(staged), GPU, f"a100,cpu={CPU}")
        assert (h100["verdict"], alarms(h100)) == ("gpu", [])
        only(a100, "no-kernel")

    def test_a_torch_wheel(self, staged):
        staged.torch("2.8.0", "12.8")
        archive = pack(staged)
        torch = checked(archive, GPU)["torch"]
        assert (torch["flavor"], torch["evidence"], torch["wheel"]) == (
            "cu128",
            "binary",
            archive.name,
        )

    def test_glibc_by_its_symbols_and_by_its_tag(self, staged):
        staged.extension("ext", calls("getrandom"), "-lc")
        old, new = f"cpu={CPU},glibc=2.17", f"cpu={CPU},glibc=2.28"
        assert "2.25" in only(checked(pack(staged), old), "symbol-version")["message"]
        assert alarms(checked(pack(staged), new)) == []
        tagged = pack(staged, f"py3-none-manylinux_2_34_{CPU}")
        assert "2.34" in only(checked(tagged, new), "symbol-version")["message"]

    def test_pure_python_suits_every_platform(self, staged):
        staged.record("ext", files=[staged.write("ext.py")])
        for result in checked(pack(staged, "py3-none-any"), "host", "macos-arm64"):
            assert (result["verdict"], alarms(result)) == ("none", [])


class TestLibrary:
    def test_in_an_environment(self, venv, tmp_path):
        c10 = venv.torch(c10=C10.replace("BODY", "{}"))
        good = library(tmp_path / "good.so", CALLS_C10, c10, language="c++")
        bad = library(tmp_path / "bad.so", calls("_ZN3c104goneEv"), c10)
        assert alarms(in_venv(good, venv)) == []
        only(in_venv(bad, venv), "undefined-symbol")
        assert alarms(checked(bad)) == []

    def test_a_plain_one_is_judged_by_this_machine(self, tmp_path):
        helper = library(tmp_path / "libhelper.so", defines("f"), soname("libhelper.so"))
        top = library(tmp_path / "libtop.so.1", calls("f"), helper, rpath("$ORIGIN"))
        assert alarms(checked(top)) == []
        library(helper, "", soname("libhelper.so"))
        only(checked(top), "undefined-symbol")
        helper.unlink()
        only(checked(top), "missing-library")
        assert alarms(checked(top, GPU)) == []

    def test_its_kernels(self, tmp_path):
        path = with_sections(tmp_path / "libk.so", containers("sm_80"))
        only(checked(path, GPU), "no-kernel")
        assert checked(path, f"a100,cpu={CPU}")["verdict"] == "gpu"

    def test_generic_rocm_code_leaves_doubt(self, tmp_path):
        for generic, severity in [([], "error"), (["gfx9-4-generic"], "warning")]:
            sections = {".hip_fatbin": offload_bundle("gfx90a", *generic)}
            path = with_sections(tmp_path / "libk.so", sections)
            only(checked(path, f"mi300x,cpu={CPU}"), "no-kernel", severity)

    def test_an_installed_one_brings_its_environment(self, venv):
        sibling = venv.module("ext._other")
        module = venv.extension("ext", calls("_ZN3c104goneEv"), venv.torch())
        assert only(checked(module), "undefined-symbol")["package"] == "ext"
        assert alarms(checked(sibling)) == []


def test_bad_input(venv, tmp_path):
    (tmp_path / "text.so").write_text("INPUT(libc.so.6)\n")
    wheel(tmp_path / "bare.whl", {"a.py": ""})
    causes = {
        ("absent.whl",): "absent.whl: no such file",
        ("absent.so",): "absent.so: no such file",
        ("text.so",): "text.so: not an ELF file",
        ("bare.whl",): "bare.whl: not a wheel",
        ("bare.whl", "--python=nowhere"): "nowhere: ",
        (
            "venv",
            "--python=venv",
        ): "--python is only for wheels, libraries, recipes and install commands",
    }
    for arguments, cause in causes.items():
        assert cause in torchready("check", *arguments, cwd=tmp_path).error
