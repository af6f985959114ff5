"""Whether an environment's packages import. The real import is the oracle wherever it can be."""

import shutil

import pytest

from support.binaries import OTHER_CPU, for_other_cpu, library, rpath, runpath, soname
from support.cli import torchready
from support.tiny_environment import SUFFIX, TinyEnvironment, alarms, calls, defines, only

SET_DEVICE = "namespace c10 { namespace cuda { void SetDevice(int); } }\n"
USES_SET_DEVICE = SET_DEVICE + "void run() { c10::cuda::SetDevice(0); }"
HAS_SET_DEVICE = "namespace c10 { namespace cuda { void SetDevice(int) {} } }"
STRING = "#include <bits/stringfwd.h>\n"


@pytest.fixture
def venv(tmp_path):
    return TinyEnvironment(tmp_path / "venv")


@pytest.fixture
def absent(tmp_path):
    """Makes a library to link to that no loader will find."""
    return lambda name, source="", **options: library(
        tmp_path / "elsewhere" / name, source, soname(name), **options
    )


def test_an_empty_environment_has_nothing_to_say(venv):
    result = venv.check()
    assert (result["verdict"], result["torch"], result["findings"]) == ("none", None, [])
    assert result["target"] == "host"


def test_an_extension_finds_the_libraries_that_torch_has_loaded(venv):
    c10 = venv.torch(c10=HAS_SET_DEVICE)
    venv.extension("fast", USES_SET_DEVICE, c10, language="c++")
    assert venv.import_error("fast") is None
    assert [alarms(result) for result in venv.check("host", "h100,driver=580")] == [[], []]


@pytest.mark.parametrize("target", ["host", "h100"])
def test_one_wrong_torch_is_one_finding_that_lists_what_it_breaks(venv, target):
    c10 = venv.torch("2.0.1", "11.8")
    for name in ("serving", "attention"):
        venv.extension(name, USES_SET_DEVICE, c10, language="c++")
        assert "_ZN3c104cuda9SetDeviceEi" in venv.import_error(name)
    result = venv.check(target)
    finding = only(result, "undefined-symbol")
    assert finding["message"] == (
        "torch 2.0.1 lacks c10::cuda::SetDevice(int), needed by attention 1.0 and serving 1.0"
    )
    assert "--no-build-isolation" in finding["help"]
    assert result["verdict"] == "fails"


def test_a_swallowed_failure_of_torch_operators_is_still_an_error(venv):
    c10 = venv.torch()
    venv.extension("cumsum", USES_SET_DEVICE, c10, language="c++")
    venv.write("cumsum/__init__.py", "try:\n    from . import _C\nexcept ImportError:\n    pass\n")
    assert "undefined symbol" in venv.import_error("torch, cumsum._C")
    assert only(venv.check(), "undefined-symbol")["package"] == "cumsum"


def test_symbols_are_judged_although_the_driver_is_absent(venv, absent):
    c10 = venv.torch()
    driver = absent("libcuda.so.1", defines("cuInit"))
    uses_driver = 'extern "C" void cuInit(); void start() { cuInit(); }'
    venv.extension("healthy", uses_driver, driver, c10, language="c++")
    assert alarms(venv.check("host,gpu=h100")) == []
    venv.extension("stale", uses_driver + USES_SET_DEVICE, driver, c10, language="c++")
    assert only(venv.check("host,gpu=h100"), "undefined-symbol")["package"] == "stale"


@pytest.mark.parametrize(("torch_abi", "wanted"), [(1, "CXX11_ABI=1"), (0, "CXX11_ABI=0")])
def test_the_other_string_abi(venv, torch_abi, wanted):
    def source(abi, body):
        return f"#define _GLIBCXX_USE_CXX11_ABI {abi}\n{STRING}{body}"

    c10 = venv.torch(c10=source(torch_abi, "namespace c10 { void fail(std::string &) {} }"))
    uses = "namespace c10 { void fail(std::string &); } void run(std::string &s) { c10::fail(s); }"
    venv.extension("attention", source(1 - torch_abi, uses), c10, language="c++")
    assert "undefined symbol" in venv.import_error("attention")
    assert wanted in only(venv.check(), "cxx11-abi-mismatch")["help"]


@pytest.mark.parametrize("target", ["host", "h100"])
def test_an_extension_for_cuda_torch_beside_a_cpu_one(venv, absent, target):
    venv.torch("2.1.2+cpu", None)
    venv.extension("formers", "", absent("libc10_cuda.so"))
    assert "libc10_cuda.so" in venv.import_error("formers")
    (finding,) = [f for f in venv.check(target)["findings"] if f["rule"] == "missing-library"]
    assert (finding["severity"], finding["package"]) == ("error", "formers")
    assert "same flavor" in finding["help"]


def test_an_extension_for_another_cuda_major(venv, absent):
    runtime = venv.library("nvidia/cuda_runtime/lib/libcudart.so.12")
    venv.record("nvidia-cuda-runtime-cu12", "12.9.79", files=[runtime])
    venv.torch("2.11.0", "12.9", needs=[runtime, rpath("$ORIGIN/../../nvidia/cuda_runtime/lib")])
    venv.extension("serving", "", absent("libcudart.so.99"))
    assert "libcudart.so.99" in venv.import_error("serving")
    on_host, elsewhere = venv.check("host", "h100")
    assert ("missing-library", "error") in alarms(on_host)
    # The other machine may have that CUDA of its own.
    assert ("missing-library", "warning") in alarms(elsewhere)
    assert elsewhere["verdict"] == "unknown"


@pytest.mark.parametrize("target", ["host", "h100"])
def test_a_removed_wheel_is_the_root_cause(venv, absent, target):
    needs = [absent("libcudnn.so.99")]
    c10 = venv.torch(needs=needs, requires=["nvidia-cudnn-cu12==9.10.2.21"])
    venv.extension("vision", "", c10)
    assert "libcudnn.so.99" in venv.import_error("vision")
    finding = only(venv.check(target), "missing-library")
    assert finding["message"].endswith("libcudnn.so.99, needed by torch 2.8.0 and vision 1.0")
    assert finding["help"].endswith("`pip install nvidia-cudnn-cu12==9.10.2.21`")


def test_what_torch_preloads_is_found_however_its_source_is_laid_out(venv):
    cudnn = venv.library("nvidia/cudnn/lib/libcudnn.so.99", "int older(void) { return 1; }")
    venv.record("nvidia-cudnn-cu12", "9.10.2.21")
    uses = "int newer(void); int use(void) { return newer(); }"
    venv.library("torch/lib/libtorch_global_deps.so", uses, "-Wl,--no-as-needed", cudnn)
    venv.torch()
    venv.write("torch/__init__.py", 'preload(["libcudnn.so.*[0-9]"])\nfrom . import _C')
    # Only a library that was found can lack a symbol.
    assert "newer" in str(only(venv.check("host"), "undefined-symbol"))


def test_a_deleted_file_names_the_package_to_install_again(venv):
    helper = venv.library("codec/libs/libhelper.so")
    venv.extension("codec", "", helper, rpath("$ORIGIN/libs"))
    helper.unlink()
    for result in venv.check("host", "h100"):
        assert "install codec==1.0 --force-reinstall" in only(result, "missing-library")["help"]


def test_a_system_library_is_only_missed_on_a_known_system(venv, absent):
    venv.extension("viewer", "", absent("libGLimmer.so.1"))
    assert "libGLimmer.so.1" in venv.import_error("viewer")
    on_host, overridden, elsewhere = venv.check("host", "host,gpu=h100", "h100")
    assert alarms(on_host) == alarms(overridden) == [("missing-library", "error")]
    assert alarms(elsewhere) == []


@pytest.mark.parametrize(
    ("source", "fails"),
    [
        ("from . import pool", True),
        ("from threads.pool import *", True),
        ("from . import (\n    _C,  # first\n    pool as backend,\n)", True),
        ("from .inner import more", True),
        ("import sys\nif sys.platform == 'linux':\n    import threads.pool", True),
        ("try:\n    from . import pool\nexcept ImportError as e:\n    raise OSError(e)", True),
        ("try:\n    from . import pool\nexcept ImportError:\n    pool = None", False),
        ("def start():\n    from . import pool", False),
        ("from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from . import pool", False),
        ('"""Use it so:\nfrom . import pool\n"""', False),
        ("# from . import pool", False),
        ("import os as pool", False),
    ],
)
def test_only_what_the_import_reaches_is_an_error(venv, absent, source, fails):
    venv.module("threads.pool", "", absent("libtbbish.so.12"))
    for name in ("_C", "other"):
        venv.module(f"threads.{name}")
    venv.write("threads/__init__.py", f"from . import _C\n{source}\n")
    venv.write("threads/inner/__init__.py")
    venv.write("threads/inner/more.py", "from .. import pool\n")
    venv.record("threads")
    assert (venv.import_error("threads") is not None) == fails
    assert alarms(venv.check()) == ([("missing-library", "error")] if fails else [])


def test_a_plug_in_that_nothing_needs_raises_nothing(venv, absent):
    venv.library("transport/libtransport_mpi.so", calls("host_hook"), absent("libmpish.so.40"))
    venv.extension("transport")
    assert alarms(venv.check()) == []


def test_one_of_several_variants_has_to_load(venv, absent):
    c10 = venv.torch()
    venv.write("codec/__init__.py", "import torch\n")
    for major in (5, 6, 7):
        venv.library(f"codec/libcodec{major}.so", "", c10, absent(f"libavish.so.{major}"))
    venv.record("codec")
    assert "libavish.so.7, needed" in only(venv.check(), "missing-library", "warning")["message"]
    installed = library(venv.prefix / "ffmpeg" / "libavish.so.6")
    assert alarms(venv.check(env={"LD_LIBRARY_PATH": installed.parent})) == []


def test_operators_for_absent_codecs_beside_working_ones(venv, absent):
    c10 = venv.torch()
    for name in ("libaudio_sox.so", "libaudio_av5.so", "libaudio_av6.so"):
        venv.library(f"audio/{name}", "", c10, absent("libcodecish.so"))
    venv.extension("audio", "", c10)
    assert venv.import_error("audio") is None
    assert alarms(venv.check()) == []


def test_a_stray_module_for_another_python(venv):
    c10 = venv.torch()
    venv.module("quant.prototype", "", c10, suffix=".cpython-36m-x86_64-linux-gnu.so")
    venv.extension("quant", "", c10)
    assert venv.import_error("quant") is None
    assert alarms(venv.check()) == []


def test_a_library_that_the_package_loads_by_path_is_found(venv):
    core = venv.library("engine/libs/libcore.so", defines("core"))
    venv.extension("engine", calls("core"), core)
    assert "libcore.so" in venv.import_error("engine")
    for result in venv.check("host", "h100"):
        assert "RUNPATH" in only(result, "missing-library")["help"]
    preload = "import ctypes\nctypes.CDLL(__path__[0] + '/libs/libcore.so')\nfrom . import _C\n"
    venv.write("engine/__init__.py", preload)
    assert venv.import_error("engine") is None
    assert alarms(venv.check()) == []


@pytest.mark.parametrize("versioned", [False, True])
def test_an_old_copy_on_the_library_path(venv, tmp_path, versioned):
    def script(version):
        return f"{version} {{ global: *; }};" if versioned else None

    name = "libnvJitLink.so.12"
    linker = venv.library(f"nvidia/link/{name}", defines("link_12_4"), versions=script("V12_4"))
    sparse = venv.library(
        "nvidia/sparse/libcusparse.so.12", calls("link_12_4"), linker, runpath("$ORIGIN/../link")
    )
    venv.record("nvidia-nvjitlink-cu12", "12.4.127", files=[linker])
    venv.record("nvidia-cusparse-cu12", "12.3.1", files=[sparse])
    venv.torch("2.5.1", "12.4", needs=[sparse, rpath("$ORIGIN/../../nvidia/sparse")])
    old = library(tmp_path / "cuda" / name, defines("link"), soname(name), versions=script("V12_1"))
    module = {"LD_LIBRARY_PATH": old.parent}
    assert venv.import_error("torch") is None
    assert venv.import_error("torch", module)
    assert alarms(venv.check()) == alarms(venv.check("h100")) == []
    assert only(venv.check("h100", env=module), "shadowed-library", "warning")["package"] == "torch"
    finding = only(venv.check(env=module), "shadowed-library")
    assert finding["message"].startswith(f"{old} hides the copy from nvidia-nvjitlink-cu12")
    assert f"take {old.parent} out of LD_LIBRARY_PATH" in finding["help"]

    shutil.copy(linker, old)
    assert venv.import_error("torch", module) is None
    assert alarms(venv.check(env=module)) == alarms(venv.check("h100", env=module)) == []


def test_a_part_of_cudnn_from_another_cudnn(venv, tmp_path):
    names = 'const char *parts[] = {"libcudnn_ops.so", "libcudnn_engines_tensor_ir.so"};'
    front = venv.library("nvidia/cudnn/lib/libcudnn.so.9", names, rpath("$ORIGIN"))
    own = venv.library("nvidia/cudnn/lib/libcudnn_ops.so.9")
    venv.record("nvidia-cudnn-cu12", "9.20.0.48", files=[front, own])
    venv.torch(needs=[front, rpath("$ORIGIN/../../nvidia/cudnn/lib")])
    system = {"LD_LIBRARY_PATH": tmp_path / "system"}
    for name in ("libcudnn_ops.so.9", "libcudnn_engines_tensor_ir.so.9"):
        assert alarms(venv.check("host,gpu=h100", env=system)) == []
        (tmp_path / "system").mkdir(exist_ok=True)
        (tmp_path / "system" / name).symlink_to(library(tmp_path / "system" / f"{name}.23.0"))
    finding = only(venv.check("host,gpu=h100", env=system), "shadowed-library")
    assert "libcudnn_engines_tensor_ir.so.9.23.0" in finding["message"]


def test_a_dependency_that_dropped_a_symbol(venv):
    math = venv.library("mkl/libmkl_intel.so.2", defines("iJIT_NotifyEvent"))
    venv.extension("solver", calls("iJIT_NotifyEvent"), math, rpath("$ORIGIN/../mkl"))
    venv.library("mkl/libmkl_intel.so.2")
    venv.record("mkl", "2024.1.0")
    assert "iJIT_NotifyEvent" in venv.import_error("solver")
    assert only(venv.check(), "undefined-symbol")["message"].startswith("mkl 2024.1.0 lacks iJIT_")


def test_a_library_that_is_too_old_for_a_symbol_version(venv):
    def runtime(version):
        script = f"{version} {{ global: *; }};"
        return venv.library("runtime/libcxxish.so.6", defines("sort"), versions=script)

    venv.extension("fast", calls("sort"), runtime("CXX_3.4.32"), rpath("$ORIGIN/../runtime"))
    runtime("CXX_3.4.26")
    venv.record("runtime")
    assert "CXX_3.4.32" in venv.import_error("fast")
    assert "CXX_3.4.32" in only(venv.check(), "symbol-version")["message"]


def test_glibc_is_judged_by_the_targets_release(venv, absent):
    needs = [("attention", "pthread_getattr_np", "2.32"), ("other", "getcpu", "2.29")]
    for name, function, release in needs:
        libc = absent("libc.so.6", defines(function), versions=f"GLIBC_{release} {{ global: *; }};")
        venv.extension(name, calls(function), libc)
    unknown, new, old, host = venv.check(
        "h100", "h100,glibc=2.32", "h100,glibc=2.28", "host,glibc=2.31"
    )
    assert alarms(unknown) == alarms(new) == []
    assert only(old, "symbol-version")["message"] == (
        "glibc 2.28 is too old for attention 1.0 and other 1.0: GLIBC_2.32 is needed"
    )
    assert only(host, "symbol-version")["package"] == "attention"


def test_an_executable_stack_is_refused_from_glibc_2_41(venv):
    venv.extension("translate", "", "-Wl,-z,execstack")
    unknown, older, newer = venv.check("h100", "h100,glibc=2.40", "h100,glibc=2.41")
    assert alarms(unknown) == alarms(older) == []
    assert only(newer, "executable-stack")["package"] == "translate"
    tuned = {"GLIBC_TUNABLES": "glibc.rtld.execstack=2"}
    assert alarms(venv.check("h100,glibc=2.42", env=tuned)) == []


def test_a_module_for_another_cpu(venv):
    module = venv.extension("fast")
    module.write_bytes(for_other_cpu(module.read_bytes()))
    assert venv.import_error("fast")
    assert f"linux-{OTHER_CPU}" in only(venv.check(), "wrong-platform")["message"]


@pytest.mark.parametrize("target", [f"linux-{OTHER_CPU}", "windows-x86_64"])
def test_an_environment_for_another_platform_is_one_finding(venv, target):
    venv.extension("fast", "", venv.torch())
    result = venv.check(target)
    assert only(result, "wrong-platform")["message"].startswith("the binaries of the environment")
    assert result["verdict"] == "fails"


def test_a_module_for_another_python(venv):
    venv.extension("fast", suffix=".cpython-36m-x86_64-linux-gnu.so")
    assert venv.import_error("fast")
    assert "Python 3.6" in only(venv.check(), "wrong-platform")["message"]
    venv.extension("fast")
    assert venv.import_error("fast") is None
    assert alarms(venv.check()) == []


def test_a_symbol_of_another_python(venv):
    venv.extension("fast", calls("_PyGone_Function"))
    assert "_PyGone_Function" in venv.import_error("fast")
    assert only(venv.check(), "undefined-symbol")["message"].startswith("Python 3.")


def test_a_truncated_library_is_named_while_the_rest_is_checked(venv, absent):
    for path in (venv.extension("cut"), venv.library("spare/libspare.so")):
        path.write_bytes(path.read_bytes()[:200])
    venv.record("spare")
    venv.extension("viewer", "", absent("libGLimmer.so.1"))
    found = {f["package"]: (f["rule"], f["severity"]) for f in venv.check()["findings"]}
    assert found == {
        "cut": ("corrupt-binary", "error"),
        "spare": ("corrupt-binary", "warning"),
        "viewer": ("missing-library", "error"),
    }
    assert f"cut/_C{SUFFIX}" in torchready("check", venv.prefix).stdout


def test_link_loops_end(venv):
    venv.extension("fast")
    (venv.site / "copied").mkdir()
    (venv.site / "copied" / "again").symlink_to(".")
    (venv.site / "copied" / "libloop.so").symlink_to("libloop.so")
    (venv.site / "fast" / "again").symlink_to(".")
    venv.write("fast/__init__.py", "from .again import again\n")
    venv.module("fast.broken", calls("nowhere"))
    venv.record("fast", files=[venv.site / "fast" / f"broken{SUFFIX}"])
    only(venv.check(), "undefined-symbol")


def test_a_venv_whose_python_has_gone(venv):
    for link in (venv.prefix / "bin").glob("python*"):
        link.unlink()
        link.symlink_to("/nowhere/python3")
    assert "has gone" in only(venv.check(), "missing-library")["message"]


def test_many_broken_packages_with_libraries_of_one_name_are_each_blamed(venv):
    """More of them than are searched for an earlier fault with the same cause."""
    module = venv.extension("p0", calls("gone"))
    names = [f"p{number}" for number in range(600)]
    for number, name in enumerate(names[1:]):
        venv.write(f"{name}/__init__.py", "from . import _C\n")
        (venv.site / name / module.name).write_bytes(module.read_bytes())
        venv.record(name, requires=[names[number]])
    findings = venv.check()["findings"]
    assert sorted(finding["package"] for finding in findings) == sorted(names)
    assert all(f"/{finding['package']}/_C." in finding["file"] for finding in findings)
