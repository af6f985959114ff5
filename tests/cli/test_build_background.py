"""What is made for the next edit after a build has returned: real gcc, and a stand-in for torch."""

import os
import signal
import subprocess
import time

import pytest

from support.cli import torchready
from support.engine import (
    ask,
    module_source,
    standin_torch,
    value_of,
    wait_for_background,
    watched_compiler,
    write_files,
)

RUNTIME = f"""#pragma once
namespace pybind11 __attribute__((visibility("hidden"))) {{
struct counter {{
    virtual ~counter() {{}}
    virtual int next() {{
        static int count;
        {"count += 0;" * 20}
        return ++count;
    }}
}};
template <class T> struct box {{ virtual T get() {{ return counter().next(); }} }};
inline int next() {{ return box<int>().get(); }}
}}
"""
INCLUDE = "#include <torch/extension.h>"


class Op:
    def __init__(self, folder):
        self.folder = folder
        self.cache = folder / "cache"
        self.torch = standin_torch(folder / "site", header="#include <pybind11/pybind11.h>")
        late = '#pragma once\n#include "pybind11.h"\ninline int late() { return 1000; }\n'
        write_files(self.torch / "include/pybind11", {"pybind11.h": RUNTIME, "late.h": late})
        self.env = {"CXX": "g++", "CI": ""}
        self.edits = 0

    def edit(self, request=None, **extension):
        """Each source counts once, so the two share the runtime only if the value is 1003."""
        self.edits += 1
        start = f"{INCLUDE}\n#include <pybind11/late.h>\n// {self.edits}\n"
        files = {
            "m.cpp": module_source("other() + pybind11::next()", before=f"{start}int other();"),
            "other.cpp": f"{start}int other() {{ return pybind11::next() + late(); }}",
        }
        write_files(self.folder / "op", files)
        return self.build(request, **extension)

    def build(self, request=None, **extension):
        extension = {"name": "m", "sources": ["m.cpp", "other.cpp"], "style": "load"} | extension
        request = {"torch": {"folder": self.torch}, "extensions": [extension], **(request or {})}
        answer = ask("build", self.cache, self.env, self.folder / "op", **request).json
        assert answer["ok"], answer["error"]
        (result,) = answer["extensions"]
        assert value_of(result["path"]) == 1003
        return "\n".join(result["shortcuts"])

    def made(self, name="preamble.pch"):
        wait_for_background(self.cache)
        return list(self.cache.glob(f"v1/files/*/{name}"))

    def before_precompiling(self, action):
        script = f'case "$*" in *c++-header*) {action} ;; esac\nexec g++ "$@"'
        self.env["CXX"] = watched_compiler(self.folder / "gcc", ":", f"sh -c '{script}' sh")


@pytest.fixture
def op(tmp_path):
    return Op(tmp_path)


def wait_for(path):
    deadline = time.monotonic() + 60
    while not path.exists() or not path.read_text():
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return path.read_text()


@pytest.mark.parametrize("flags", [[], ["-g"], ["-O3"]])
def test_two_sources_share_one_runtime(op, flags):
    assert "still to be made, in the background" in op.edit(cxx_flags=flags)
    assert len(op.made()) == 1
    way = op.edit(cxx_flags=flags)
    assert way.count("with their templates, and pybind11's runtime") == 2
    assert "plain command" not in way
    newest = max(op.made("other.cpp.o"), key=lambda path: path.stat().st_mtime)
    assert "U pybind11::" in subprocess.check_output(["nm", "-C", newest], text=True)


def test_objects_whose_runtime_is_gone_are_compiled_again(op):
    op.edit()
    (runtime,) = op.made("pybind11-runtime.o")
    op.edit()
    runtime.write_text("damaged")
    assert "still to be made" in op.build(link_flags=["-lm"])
    op.made()
    assert "pybind11's runtime" in op.edit()


def test_no_build_waits_and_they_are_made_once_even_after_a_kill(op, tmp_path):
    gate, started = tmp_path / "gate", tmp_path / "started"
    op.before_precompiling(f"echo $$ $(nice) >>{started}; until [ -e {gate} ]; do sleep 0.02; done")
    op.edit()
    compiler, priority = map(int, wait_for(started).split())
    assert priority == 19
    assert "still to be made" in op.edit()
    os.killpg(os.getpgid(compiler), signal.SIGKILL)
    gate.touch()
    for _ in range(2):
        op.edit()
        assert len(op.made()) == 1
    assert "used torch's precompiled headers" in op.edit()
    assert len(started.read_text().splitlines()) == 2


def test_a_gcc_without_plugins_keeps_the_rest(op):
    op.before_precompiling('case "$*" in *-fplugin*) exit 1 ;; esac')
    op.edit()
    op.made()
    assert "could not keep their templates, and pybind11's runtime" in op.edit()


def test_none_are_made_in_ci_or_for_a_wheel(op):
    assert "this is for a wheel" in op.edit(style="setup")
    op.env["CI"] = "true"
    assert "none are made in CI" in op.edit()
    assert not op.made()
    op.env["CI"] = ""
    op.edit({"inplace": True}, style="setup")
    assert op.made()
    assert "pybind11's runtime" in op.edit({"inplace": True}, style="setup")
    assert op.build(style="setup").count("this is for a wheel") == 2


def test_they_count_toward_the_size_of_the_cache(op):
    op.edit()
    (header,) = op.made()
    env = {"TORCHREADY_CACHE_DIR": op.cache}
    assert torchready("cache", "--output-format=json", env=env).json["size"] > header.stat().st_size
    torchready("cache", "prune", "--max-size=1kB", env=env)
    assert not op.made()


def test_one_switch_turns_the_shortcuts_off_and_distrusts_their_results(op):
    op.edit()
    op.made()
    op.edit()
    op.env["TORCHREADY_NO_SHORTCUTS"] = 1
    assert op.build().count("the plain command ran, since TORCHREADY_NO_SHORTCUTS is set") == 2
