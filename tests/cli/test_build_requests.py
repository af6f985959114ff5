"""The requests of the Python package, with a stand-in for torch."""

import shutil
import subprocess

import pytest

from support.engine import (
    ask,
    counting_compiler,
    module_source,
    standin_toolkit,
    standin_torch,
    value_of,
    wait_for_background,
    watched_compiler,
    write_files,
)
from support.standins import H100, standins

INCLUDE = "// An op.\n#include <torch/extension.h>"


class Op:
    def __init__(self, folder):
        self.folder = folder
        self.torch = standin_torch(folder / "site")
        self.source = folder / "op" / "m.cpp"
        compiler, self.compiles = counting_compiler(folder, "c++")
        self.env = {"CXX": compiler}
        self.edit("BASE")

    def edit(self, value, before=INCLUDE, name="m"):
        write_files(self.source.parent, {"m.cpp": module_source(value, name, before)})

    def ask(self, action="build", arch_list=None, **extension):
        torch = {"folder": self.torch, "cxx11_abi": False, "pybind11": {"BUILD_ABI": "_abi"}}
        extensions = [{"name": "m", "sources": [self.source], **extension}]
        request = {"torch": torch, "extensions": extensions, "arch_list": arch_list}
        return ask(action, self.folder / "cache", self.env, **request)

    def build(self, **extension):
        answer = self.ask(**extension).json
        assert answer["ok"], answer["error"]
        return answer["extensions"][0]

    def value(self, **extension):
        return value_of(self.build(**extension)["path"], extension.get("name", "m"))

    def used_precompiled(self):
        """The background's compiles are in the log too, at any place."""
        return "preamble" in [line for line in self.compiles() if "m.cpp" in line][-1]


@pytest.fixture
def op(tmp_path):
    return Op(tmp_path)


@pytest.mark.parametrize(
    ("version", "present", "absent"),
    [
        ("2.4.1", '-std=c++17 -D_GLIBCXX_USE_CXX11_ABI=0 -DPYBIND11_BUILD_ABI="_abi"', "c++20"),
        ("2.8.0", '-std=c++17 -DPYBIND11_BUILD_ABI="_abi"', "CXX11_ABI"),
        ("2.14.1+cpu", "-std=c++20 -DTORCH_EXTENSION_NAME=m", "PYBIND11"),
        ("3.0.0a0+git1", "-std=c++20", "PYBIND11"),
    ],
)
def test_each_torch_gets_its_flags(op, version, present, absent):
    standin_torch(op.torch.parent, version)
    op.build(style="load")
    (command,) = op.compiles()
    assert set(present.split()) <= set(command.split())
    assert absent not in command


def test_another_torch_rebuilds_and_a_copy_does_not(op, tmp_path):
    first = op.build()["path"]
    op.torch = standin_torch(tmp_path / "copy")
    assert op.build()["path"] == first
    standin_torch(op.torch.parent, header="#undef BASE\n#define BASE 200")
    assert op.value() == 200
    standin_torch(op.torch.parent, "2.15.0")
    assert op.build()["reasons"] == ["m.cpp: torch changed"]


def test_headers_of_a_torch_built_in_place_are_each_watched(op, tmp_path):
    op.torch = standin_torch(tmp_path / "checkout", wheel=False)
    assert op.value() == 100
    write_files(op.torch, {"include/c10/base.h": "#define BASE 300\n"})
    assert op.value() == 300


def test_load_splits_flags_and_setup_does_not(op):
    op.edit("A + B")
    assert op.value(style="load", cxx_flags=["-DA=1 '-DB=2 + 3'", ""]) == 6
    assert op.value(style="setup", cxx_flags=["-DA=1 + 1", "-DB=2"]) == 4


def test_inline_sources_and_output_folders(op, tmp_path):
    def build(value):
        inline = [{"name": "main.cpp", "text": module_source(value, before=INCLUDE)}]
        return op.build(sources=[], inline_sources=inline, output_folder=tmp_path / "out")["path"]

    paths = [build(1), build(2), build(1)]
    assert [value_of(path) for path in paths] == [1, 2, 1]
    assert len(op.compiles()) == 2


def test_an_executable(op):
    op.source.write_text("int main() { return 42; }")
    assert subprocess.run([op.build(kind="executable")["path"]], check=False).returncode == 42


def make_precompiled(op):
    op.env["CI"] = ""
    op.build()
    assert not op.used_precompiled()
    wait_for_background(op.folder / "cache")
    assert len(list(op.folder.glob("cache/v1/files/*/*.pch"))) == 1


def test_precompiled_headers_come_after_the_first_build_and_are_shared(op, tmp_path):
    make_precompiled(op)
    op.edit("BASE + 3", name="other")
    assert op.value(name="other", include_dirs=[tmp_path]) == 103
    assert op.used_precompiled()
    assert op.build(name="other", include_dirs=[tmp_path])["status"] == "cached"

    write_files(op.source.parent, {"own.h": f"#pragma once\n{INCLUDE}\n#define OWN 4"})
    op.edit("OWN", before='#include "own.h"')
    assert op.value() == 4
    assert op.used_precompiled()


def test_precompiled_headers_never_change_a_meaning(op, tmp_path):
    standin_torch(op.torch.parent, header="#ifdef EARLY\n#undef BASE\n#define BASE 7\n#endif")
    make_precompiled(op)
    op.edit("BASE", before=f"#define EARLY\n{INCLUDE}")
    assert op.value() == 7
    op.edit("BASE")
    assert op.value(defines=["EARLY"]) == 7
    own = op.source.parent / "include"
    own.mkdir()
    assert op.value(include_dirs=[own]) == 100
    assert op.used_precompiled()
    write_files(own, {"c10/base.h": "#define BASE 9\n"})
    assert op.value(include_dirs=[own]) == 9


@pytest.mark.parametrize(
    ("header", "is_precompiled"),
    [
        ("#ifndef N\n#define N 2\n#else\n#undef N\n#define N 9\n#endif\n", False),
        (
            "#pragma once\n#ifdef TORCH_EXTENSION_NAME\n#define N 2\n#else\n#define N 9\n#endif\n",
            False,
        ),
        ("/* Guarded. */\n#ifndef N\n#define N 2\n#endif // N\n", True),
    ],
)
def test_a_header_before_torchs_keeps_its_meaning(op, tmp_path, header, is_precompiled):
    write_files(tmp_path, {"path/early.h": header})
    op.env |= {"CPATH": tmp_path / "path", "CI": ""}
    for value in 1, 2:
        op.edit(f"N * {value}", before=f"#include <stddef.h>\n#include <early.h>\n{INCLUDE}")
        assert op.value() == 2 * value
        wait_for_background(op.folder / "cache")
    assert op.used_precompiled() == is_precompiled


def test_a_compiler_that_chokes_on_precompiled_headers_gets_the_plain_command(op, tmp_path):
    refusal = 'case "$*" in *preamble.h*) echo "internal error"; exit 4 ;; esac'
    op.env["CXX"] = watched_compiler(tmp_path / "choking", refusal, "c++")
    op.env["CI"] = ""
    for value in 1, 2:
        op.edit(value)
        result = op.build()
        assert value_of(result["path"]) == value
        wait_for_background(op.folder / "cache")
    assert "so the plain command ran" in result["shortcuts"][-1]


def test_lean_headers_are_only_used_when_asked_for(op):
    lean = {"include/torch/types.h": "#define BASE 5\n", "include/torch/csrc/utils/pybind.h": ""}
    write_files(op.torch, lean)
    assert op.value(lean_headers=True) == 5
    assert op.value() == 100


def test_the_toolkit_must_match_torch(op, tmp_path):
    kernel = op.source.with_suffix(".cu")
    kernel.touch()
    op.env["CUDA_HOME"] = standin_toolkit(tmp_path / "cuda", "11.8")
    assert (
        "left out m.cu: torch 2.14.1 is built for neither"
        in op.build(gpu_sources=[kernel])["notes"][0]
    )
    op.env["FORCE_CUDA"] = "1"
    assert "under FORCE_CUDA" in op.ask(gpu_sources=[kernel]).error

    standin_torch(op.torch.parent, cuda="12.1")
    assert "is CUDA 11.8, but torch 2.14.1 was built with CUDA 12.1" in op.ask(gpu="always").error
    standin_toolkit(tmp_path / "cuda", "12.4")
    op.env |= standins(H100)
    assert op.ask("compatible", gpu_sources=[kernel], min_arch="9.0").json["compatible"]
    assert "below" in op.ask("compatible", gpu_sources=[kernel], min_arch="10.0").json["reason"]
    assert len(op.compiles()) == 1


def test_a_toolkit_of_torchs_major_release_is_preferred(op, tmp_path):
    def home():
        env = {"PATH": standin_toolkit(tmp_path / "on-path", "11.8") / "bin"}
        request = {"torch": {"folder": op.torch}}
        return ask("toolkit", tmp_path / "cache", env, **request).json["cuda_home"]

    in_wheel = standin_toolkit(op.torch.parent / "nvidia" / "cu13", "13.0")
    assert home() is None
    standin_torch(op.torch.parent, cuda="11.8")
    assert home() == str(tmp_path / "on-path")
    standin_torch(op.torch.parent, cuda="13.0")
    assert home() == str(in_wheel)


def test_headers_that_a_small_toolkit_lacks_come_from_the_wheels_beside_torch(op, tmp_path):
    standin_torch(op.torch.parent, cuda="12.4")
    op.env["CUDA_HOME"] = standin_toolkit(tmp_path / "cuda", "12.4")
    write_files(tmp_path, {"cuda/lib/libcudart.so.12": "/* As in NVIDIA's wheels. */"})
    write_files(op.torch.parent, {"nvidia/cusparse/include/cusparse.h": "#define SPARSE 6"})
    op.edit("SPARSE", before="#include <cusparse.h>")
    assert op.value(gpu="always") == 6


def test_a_prebuilt_module_fits_only_its_torch(op, tmp_path):
    prebuilt = shutil.copy(op.build()["path"], tmp_path)
    assert op.ask("compatible", prebuilt=prebuilt).json["prebuilt_fits"]
    standin_torch(op.torch.parent, "2.15.0")
    answer = op.ask("compatible", prebuilt=prebuilt).json
    assert answer["prebuilt_reason"] == "it was built for torch 2.14 (cpu), and this is 2.15.0"
    assert answer["compatible"]


def test_an_isolated_build_needs_the_torch_that_it_will_run_with(op, tmp_path):
    table = '[[tool.torchready.extension]]\nname = "m"\ntorch = true\nsources = ["m.cpp"]'
    write_files(op.source.parent, {"pyproject.toml": table, "m.h": ""})

    def project(**request):
        request |= {"folder": op.source.parent, "torch": {"folder": op.torch}, "isolated": True}
        return ask("project", tmp_path / "cache", output_folder=tmp_path / "out", **request)

    assert "--no-build-isolation" in project().error
    other = standin_torch(tmp_path / "other", "2.13.0")
    assert "will run with 2.13.0" in project(runtime_torch=other).error
    assert project(runtime_torch=op.torch).json["ok"]
    assert project(list=True).json["extensions"][0]["files"] == ["m.cpp", "m.h"]


@pytest.mark.parametrize(
    ("extension", "message"),
    [
        ({"colour": 1}, "unknown key `colour` in an extension"),
        ({"sources": "m.cpp"}, "`sources` must be an array, not a string"),
        ({"gpu": "yes"}, "`gpu` must be one of"),
        ({"name": "../m"}, "the name must be"),
        ({"sources": ["/no/m.cpp"]}, "/no/m.cpp: no such source file"),
        ({"sources": [__file__]}, "a source must end in"),
        ({"sources": []}, "it has no sources"),
    ],
)
def test_bad_requests(op, extension, message):
    assert message in op.ask(**extension).error
