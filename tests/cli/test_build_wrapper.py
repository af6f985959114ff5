"""`torchready build -- COMMAND`, around small builds that use the usual variables."""

import shutil
import subprocess
import sys

import pytest

from support.cli import torchready
from support.engine import (
    Project,
    counting_compiler,
    standin_toolkit,
    standin_torch,
    watched_compiler,
    write_files,
)

# As torch's builder does: absolute paths, from another directory.
BUILD = """root=$PWD; mkdir -p build; cd build
$CXX -MMD -MF main.d -g -I$root/include $FLAGS -c $root/src/main.cpp -o $PWD/main.o
$CXX main.o -o ../program"""


class Package:
    def __init__(self, root):
        self.folder = root / "first"
        self.site = root / "site"
        compiler, self.compiles = counting_compiler(root, "c++")
        self.env = {
            "TORCHREADY_CACHE_DIR": root / "cache",
            "CXX": compiler,
            "PYTHONPATH": self.site,
        }
        main = '#include "value.h"\nint main() { return VALUE; }'
        files = {"setup.py": "", "src/main.cpp": main, "include/value.h": "#define VALUE 3"}
        write_files(self.folder, files)

    def run(self, *options, script=BUILD, **env):
        arguments = ["--python", sys.executable, *options, "--", "sh", "-ec", script]
        return torchready("build", *arguments, cwd=self.folder, env=self.env | env)

    def value(self, **options):
        run = self.run(**options)
        assert run.status == 0, run.stderr
        self.said = run.stderr
        return subprocess.run([self.folder / "program"], check=False).returncode


@pytest.fixture
def package(tmp_path):
    return Package(tmp_path)


def test_a_copy_in_another_directory_comes_from_the_cache(package, tmp_path):
    assert package.value() == 3
    assert "Compiled 1 source, and took 0 from the cache" in package.said
    shutil.rmtree(package.folder / "build")
    package.folder = package.folder.rename(tmp_path / "second")
    assert package.value() == 3
    assert "Compiled 0 sources, and took 1 from the cache" in package.said
    assert len(package.compiles()) == 1
    write_files(package.folder, {"include/value.h": "#define VALUE 4"})
    assert package.value() == 4


def test_ninja_asks_again_after_a_header_changes(package):
    rules = (
        "rule cxx\n command = $$CXX -MD -MF $out.d -Iinclude -c $in -o $out\n depfile = $out.d\n"
        " deps = gcc\nrule link\n command = $$CXX $in -o $out\n"
        "build main.o: cxx src/main.cpp\nbuild program: link main.o\n"
    )
    for value in 5, 6:
        write_files(
            package.folder, {"build.ninja": rules, "include/value.h": f"#define VALUE {value}"}
        )
        assert package.value(script="ninja") == value


def test_a_file_of_flags_is_read_where_the_compiler_was_started(package):
    for value in 7, 8:
        files = {"include/value.h": "", "build/flags": f"-DVALUE={value}", "flags": "-DVALUE=1"}
        write_files(package.folder, files)
        assert package.value(FLAGS="@flags") == value


@pytest.mark.parametrize(("flag", "file"), [("-save-temps", "main.s"), ("--coverage", "main.gcno")])
def test_a_command_that_writes_more_runs_as_it_is(package, flag, file):
    assert package.run(script=BUILD.rpartition("\n")[0], FLAGS=flag).status == 0
    assert (package.folder / "build" / file).exists()


def test_errors_and_the_exit_status_are_the_commands(package):
    write_files(package.folder, {"include/value.h": ""})
    run = package.run()
    assert run.status == 1
    assert "src/main.cpp:2:21: error" in run.stderr
    assert len(package.compiles()) == 1
    assert package.run(script="exit 2").status == 2


def test_a_compiler_that_is_killed_runs_again_alone(package, tmp_path):
    kill_once = f"[ -e {tmp_path}/killed ] || {{ touch {tmp_path}/killed; kill -9 $$; }}"
    package.env["CXX"] = watched_compiler(tmp_path / "hungry", kill_once, "c++")
    assert package.value() == 3
    assert "1 ran out of memory, and ran again alone" in package.said


def test_the_command_gets_the_architectures_and_the_jobs(package, tmp_path):
    standin_torch(package.site, cuda="12.8")
    script = "echo $TORCH_CUDA_ARCH_LIST $FORCE_CUDA $MAX_JOBS; realpath $CUDA_HOME/include"
    home = standin_toolkit(tmp_path / "cuda", "12.8")
    run = package.run("--target=a100", "--target=h100", "-j3", script=script, CUDA_HOME=home)
    assert run.stdout == f"8.0;9.0 1 3\n{home}/include\n"
    assert "Building with GPU architectures 8.0;9.0, nvcc 12.8 and 3 jobs" in run.stderr
    assert "name one with --target" in package.run(script=":", CUDA_HOME=home).stderr


def test_what_would_stop_nvcc_is_said_before_the_command_runs(package, tmp_path):
    def refusal(*options, **env):
        run = package.run("--target=a100", *options, script="echo ran", **env)
        assert (run.status, run.stdout) == (2, "")
        return run.stderr

    standin_torch(package.site, cuda="11.8")
    other = standin_toolkit(tmp_path / "other", "12.8")
    assert "is CUDA 12.8, but torch 2.14.1 was built with CUDA 11.8" in refusal(CUDA_HOME=other)
    assert package.run("--gpu=never", CUDA_HOME=other).status == 0
    standin_torch(package.site, hip="6.4")
    assert "hipcc was not found" in refusal("--gpu=always")
    assert package.run().stderr.startswith("warning: hipcc was not found")
    standin_torch(package.site, cuda="11.0")
    old = standin_toolkit(tmp_path / "old", "11.0")
    assert "nvcc 11.0 accepts gcc up to 9" in refusal(CUDA_HOME=old)


def test_what_was_built_is_checked(package):
    source = 'extern "C" int absent(); extern "C" int PyInit_m() { return absent(); }'
    write_files(package.folder, {"m.cpp": source})
    run = package.run(script="mkdir build; $CXX -shared -fPIC m.cpp -o build/m.so")
    assert run.status == 1
    assert "undefined-symbol" in run.stdout
    assert package.run(script=":").stdout == ""


def test_dashes_may_still_stand_before_the_name_of_an_extension(tmp_path):
    project = Project(tmp_path / "project", tmp_path / "cache")
    assert project.run("--", "m").stdout.startswith("built   m")
    assert project.run("--", "echo", "m").stdout == "m\n"
    assert "there is no program `n`" in project.run("--", "n").stderr
    assert "--force is for a project's own" in project.run("--force", "--", "echo").stderr
