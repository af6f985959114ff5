"""torchready.cpp_extension's `load` and its small functions, on a stand-in for torch."""

import pytest

from support.engine import counting_compiler, module_source, standin_toolkit, wait_for_background
from support.frontends import Workplace

IMPORT = "from torchready import cpp_extension as ce\n"


@pytest.fixture
def work(tmp_path):
    work = Workplace(tmp_path)
    work.add_standin_torch()
    work.write({"m.cpp": module_source("BASE + VALUE", before="#include <torch/extension.h>")})
    return work


def test_the_import_is_light(work):
    script = IMPORT + "show(sorted({'torch', 'setuptools'} & set(sys.modules)))"
    assert work.shown(script) == [[]]


def test_flags_are_read_as_torch_reads_them_and_no_argument_is_changed(work):
    work.write({"my include/two.h": "#define TWO 2"})
    script = """
        from pathlib import Path
        from torchready.cpp_extension import load
        flags, link = ["-include two.h", " -DVALUE='TWO + 3' "], ["-lm"]
        before = dict(os.environ)
        m = load("m", Path("m.cpp"), flags, None, None, link, [Path("my include")])
        show(m.value, m.__name__, len(flags), link, before == dict(os.environ))
    """
    assert work.shown(script) == [(105, "m", 2, ["-lm"], True)]


def test_an_edit_is_seen_in_the_same_process_and_undoing_it_compiles_nothing(work, tmp_path):
    compiler, compiles = counting_compiler(tmp_path, "c++")
    script = """
        from torchready.cpp_extension import load
        first, second, third = (load("m", ["m.cpp"], [f"-DVALUE={n}"]) for n in (1, 2, 1))
        show(first.value, second.value, third is first)
    """
    for _ in range(2):
        assert work.shown(script, env={"CXX": compiler}) == [(101, 102, True)]
    assert len(compiles()) == 2


def test_the_build_folder_has_the_latest_build_under_torchs_name(work):
    script = """
        from torchready.cpp_extension import load
        show([load("m", "m.cpp", [f"-DVALUE={n}"], build_directory="out").value for n in (1, 2)])
    """
    assert work.shown(script) == [[101, 102]]
    assert work.shown("import m; show(m.value)", cwd=work.folder / "out") == [102]


def test_torchs_variable_moves_the_cache(work, tmp_path):
    del work.env["TORCHREADY_CACHE_DIR"]
    script = IMPORT + "show(ce.load('m', 'm.cpp', ['-DVALUE=1']).__file__)"
    (path,) = work.shown(script, env={"TORCH_EXTENSIONS_DIR": tmp_path / "moved"})
    assert path.startswith(str(tmp_path / "moved"))


def test_a_library_is_loaded_and_an_executable_is_not(work):
    work.write({"library.cpp": '#include <stdlib.h>\nint set = setenv("LOADED", "yes", 1);'})
    work.write({"main.cpp": "int main() { return 7; }"})
    script = """
        import ctypes, subprocess
        from torchready.cpp_extension import load
        path = load("library", "library.cpp", is_python_module=False)
        show(os.path.isfile(path), ctypes.CDLL(None).getenv(b"LOADED") != 0)
        show(subprocess.call(load("main", "main.cpp", is_python_module=False, is_standalone=True)))
    """
    assert work.shown(script) == [(True, True), 7]


def test_inline_text_gets_torchs_header_unless_that_is_declined(work):
    work.write({"out/value.h": "#define VALUE 5"})
    parts = ['#include "value.h"', module_source("BASE + VALUE")]
    script = f"""
        from torchready.cpp_extension import load_inline
        parts = {parts!r}
        show(load_inline("m", parts, build_directory="out").value, len(parts))
        show(refusal(load_inline, "m", parts, build_directory="out", no_implicit_headers=True))
    """
    built, refused = work.shown(script)
    assert built == (105, 2)
    assert refused.startswith("BuildError: ")
    assert "BASE" in refused


@pytest.mark.parametrize("use_pch", [False, True])
def test_use_pch_precompiles_even_in_ci(work, use_pch):
    work.run("-c", f"{IMPORT}ce.load_inline('m', {module_source(1)!r}, use_pch={use_pch})")
    wait_for_background(work.env["TORCHREADY_CACHE_DIR"])
    assert any(work.env["TORCHREADY_CACHE_DIR"].rglob("*.[gp]ch")) == use_pch


def test_errors_are_raised_in_full_and_progress_is_shown_only_if_asked_for(work):
    work.write({"bad.cpp": "int a = first_mistake;\nint b = second_mistake;"})
    (error,) = work.shown(IMPORT + "show(refusal(ce.load, 'bad', 'bad.cpp'))")
    assert 0 < error.index("first_mistake") < error.index("second_mistake")
    assert work.run("-c", IMPORT + "ce.load('m', 'm.cpp', ['-DVALUE=1'])") == ""
    assert "m.cpp" in work.run("-c", IMPORT + "ce.load('m', 'm.cpp', ['-DVALUE=2'], verbose=True)")


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        ("load, 'm', 'm.cpp', with_sycl=True", "NotImplementedError: `with_sycl`"),
        ("load, 'm', 'm.cpp', extra_sycl_cflags=['-g']", "`extra_sycl_cflags`"),
        ("load, 'm', 'm.cpp', colour=True", "TypeError"),
        ("load, 'm', 'm.cpp', is_standalone=True", "ValueError"),
        ("load, 'm', 'm.cpp', with_cuda=True", "neither CUDA nor ROCm"),
        ("load, 'm', 'absent.cpp'", "absent.cpp"),
        ("load_inline, 'm', '', sycl_sources='int a;'", "`sycl_sources`"),
        ("load_inline, 'm', '', cuda_sources='int a;'", "neither CUDA nor ROCm"),
        ("load_inline, 'm', '', functions=3", "ValueError"),
        ("include_paths, 'xpu'", "NotImplementedError"),
        ("include_paths, 'cuda'", "OSError"),
        ("library_paths, cross_target_platform='windows'", "NotImplementedError"),
        ("CppExtension, 'm', [], dlink=True", "no argument `dlink`"),
        ("CppExtension, 'm', [], extra_compile_args={'gcc': ['-g']}", "args['gcc']"),
        ("CUDAExtension, 'm', [], extra_compile_args={'sycl': ['-g']}", "`sycl`"),
        ("BuildExtension.with_options, colour=True", "no option `colour`"),
    ],
)
def test_what_is_not_supported_raises(work, call, complaint):
    (error,) = work.shown(f"{IMPORT}show(refusal(ce.{call}))")
    assert complaint in error


def test_the_toolkit_is_that_of_torchs_backend_and_can_be_assigned(work, tmp_path):
    first, second = (standin_toolkit(tmp_path / name, "13.0") for name in ("first", "second"))
    constants = IMPORT + "show(ce.CUDA_HOME, ce.ROCM_HOME, ce.IS_HIP_EXTENSION)\n"
    assert work.shown(constants, env={"CUDA_HOME": first}) == [(None, None, False)]

    torch = work.add_standin_torch(cuda="13.0")
    assigned = f"ce.CUDA_HOME = {str(second)!r}; show(ce.include_paths('cuda', False))\n"
    older = "show(ce.include_paths(cuda=True)[-1], ce.library_paths())"
    assert work.shown(constants + assigned + older, env={"CUDA_HOME": first}) == [
        (str(first), None, False),
        [f"{second}/include"],
        (f"{second}/include", [f"{torch}/lib"]),
    ]


def test_the_small_functions(work):
    work.write({"../site/torch/include/torch/extension.h.gch": ""})
    script = """
        from torchready.cpp_extension import *
        show(get_cxx_compiler(), is_ninja_available(), verify_ninja_availability())
        show([check_compiler_is_gcc(name) for name in ("g++", "absent")])
        show([check_compiler_ok_for_platform(name) for name in ("g++", "true", "absent")])
        show(get_default_build_root(), remove_extension_h_precompiler_headers())
    """
    cache = str(work.env["TORCHREADY_CACHE_DIR"])
    expected = [("g++", True, None), [True, False], [True, False, False], (cache, None)]
    assert work.shown(script, env={"CXX": "g++"}) == expected
    assert not list(work.site.rglob("*.gch"))


def test_an_interrupt_ends_the_build(work, tmp_path):
    script = """
        import signal, time
        from torchready.cpp_extension import load
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.5)
        os.mkfifo("endless.h")
        try:
            load("m", "m.cpp", ["-include", "endless.h"])
        except KeyboardInterrupt:
            show(refusal(os.wait))
    """
    (left,) = work.shown(script)
    assert left.startswith("ChildProcessError")
