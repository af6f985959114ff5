"""The cache is never stale, and no accident leads to a hang or a wrong module."""

import json
import os
import random
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.cli import torchready
from support.engine import (
    Project,
    counting_compiler,
    module_source,
    value_of,
    watched_compiler,
    write_script,
)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project", tmp_path / "cache")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_touching_moving_and_undoing_compile_nothing(project, tmp_path):
    project.env["CC"], compiles = counting_compiler(tmp_path)
    assert project.value() == 1
    project.set_value(2)
    assert project.value() == 2
    project.set_value(1)
    (project.folder / "m.c").touch()
    assert project.value() == 1
    project.folder = project.folder.rename(tmp_path / "elsewhere")
    assert project.build()["status"] == "cached"
    assert len(compiles()) == 2
    assert project.build("--force")["reasons"] == ["m.c: a rebuild was forced"]
    assert len(compiles()) == 3


def test_an_edit_that_keeps_size_and_time_is_seen(project):
    header = project.folder / "include" / "value.h"
    # Only then is the header's stamp trusted.
    time.sleep(2.1)
    project.build()
    before = header.stat()
    project.set_value(7)
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.value() == 7


def test_explain_names_what_changed(project, tmp_path):
    def reasons(**env):
        return project.run("--explain", env=env).stdout.splitlines()[1:]

    assert reasons() == ["  m.c: it is not in the cache"]
    project.set_value(2)
    assert reasons() == ["  m.c: include/value.h changed"]
    project.write({"m.c": module_source(3)})
    assert reasons() == ["  m.c: m.c changed"]
    assert reasons(CFLAGS="-O1") == ["  m.c: the flags changed; added -O1"]
    other, _ = counting_compiler(tmp_path)
    assert reasons(CFLAGS="-O1", CC=other) == ["  m.c: the compiler changed"]


@pytest.mark.parametrize(
    ("include", "newcomer"),
    [
        ('#include "value.h"', "value.h"),
        ("#include <value.h>", "first/value.h"),
        ('#include "sub/outer.h"', "include/sub/value.h"),
        ("#include <sub/outer.h>", "first/sub/outer.h"),
        ("#include <iso646.h>", "include/iso646.h"),
        ("#if __has_include(<extra.h>)\n#include <extra.h>\n#endif", "include/extra.h"),
    ],
)
def test_a_new_header_that_hides_an_old_one_rebuilds(project, include, newcomer):
    before = f"{include}\n#ifndef VALUE\n#define VALUE 1\n#endif"
    project.write({"m.c": module_source("VALUE", before=before)})
    project.write({"include/sub/outer.h": '#include "value.h"'})
    table = project.folder / "pyproject.toml"
    table.write_text(table.read_text().replace('["include"]', '["first", "include"]'))
    assert project.value() == 1
    project.write({newcomer: "#define VALUE 5\n"})
    assert project.value() == 5
    (project.folder / newcomer).unlink()
    assert project.value() == 1


def test_an_archive_and_a_file_of_flags_are_inputs(project):
    def make_archive(value):
        project.write({"lib/f.c": f"int f(void) {{ return {value}; }}"})
        subprocess.run("cc -fPIC -c f.c && ar rc libf.a f.o", shell=True, check=True, cwd=library)

    library = project.folder / "lib"
    project.write({"m.c": module_source("f() + N", before="int f(void);"), "flags": "-DN=10"})
    project.describe('libraries = ["f"]\nlibrary-dirs = ["lib"]\nc-flags = ["@flags"]')
    make_archive(1)
    assert project.value() == 11
    make_archive(2)
    assert project.value() == 12
    project.write({"flags": "-DN=20"})
    assert project.value() == 22


def test_debugging_information_names_the_right_folder(project, tmp_path):
    project.build("--profile", "profile")
    project.folder = project.folder.rename(tmp_path / "elsewhere")
    module = Path(project.build("--profile", "profile")["path"])
    assert os.fsencode(project.folder) in module.read_bytes()


def test_a_header_edited_during_the_build_is_not_trusted(project, tmp_path):
    edit = "test -e edited || { touch edited; echo '#define VALUE 2' >include/value.h; }"
    script = f'cc "$@" || exit\ncase " $* " in *" -c "*) {edit} ;; esac'
    project.env["CC"] = write_script(tmp_path / "editing", script)
    assert project.value() == 1
    assert project.value() == 2


@pytest.mark.parametrize("name", ["two words", "$HOME `id`", 'it\'s "so"', "arch=x,y#z:%", "é\\"])
def test_odd_paths(tmp_path, name):
    project = Project(tmp_path / name / "project", tmp_path / name / "cache")
    outside = tmp_path / name / "outside"
    source = f"{name}.c"
    project.write({source: module_source("VALUE", before='#include "far.h"')})
    project.describe(f"c-flags = {json.dumps([f'-I{outside}'])}", sources=[source])
    for value in 1, 2:
        project.write({outside / "far.h": f"#define VALUE {value}\n"})
        assert project.value() == value
    assert project.build()["status"] == "cached"


def test_eight_builds_at_once_compile_once(project, tmp_path):
    project.env["CC"], compiles = counting_compiler(tmp_path)
    builds = [project.start() for _ in range(8)]
    results = [json.loads(build.communicate()[0])["extensions"][0] for build in builds]
    assert sorted(result["status"] for result in results) == ["built"] + ["cached"] * 7
    assert len(compiles()) == 1
    assert value_of(results[0]["path"]) == 1


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_a_killed_build_takes_its_compilers_and_its_lock_along(project, tmp_path, kill):
    marker = project.folder / "pid"
    action = "test -e pid || { echo $$ >pid.new; mv pid.new pid; exec sleep 100; }"
    project.env["CC"] = watched_compiler(tmp_path / "slow", action)
    build = project.start(start_new_session=True)
    wait_until(marker.exists)
    kill(build.pid, signal.SIGKILL)
    build.communicate()
    wait_until(lambda: not is_running(int(marker.read_text())))
    assert project.value() == 1
    assert list((project.cache / "v1" / "work").iterdir()) == []


def test_killing_at_any_moment_leaves_a_sound_cache(project):
    start = time.monotonic()
    project.build()
    duration = time.monotonic() - start
    moments = random.Random(5)
    for value in range(2, 10):
        project.set_value(value)
        build = project.start()
        time.sleep(moments.uniform(0, duration))
        build.kill()
        build.communicate()
        assert project.value() == value


@pytest.mark.parametrize("room", [0, 300, 3000, 12000, 30000])
def test_running_out_of_room_fails_cleanly(project, room):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    project.build()
    project.set_value(2)
    build = project.start(preexec_fn=limit_files)
    output, errors = build.communicate(timeout=120)
    assert build.returncode in (0, 1, 2)
    if build.returncode == 0:
        assert value_of(json.loads(output)["extensions"][0]["path"]) == 2
    else:
        assert "error" in errors
    assert project.value() == 2


@pytest.mark.parametrize("shelf", ["files", "records", "notes"])
@pytest.mark.parametrize("damage", ["flip", "cut", "remove", "pipe"])
def test_damaged_entries_are_made_again(project, shelf, damage):
    project.build()
    for path in (project.cache / "v1" / shelf).glob("*/*"):
        data = bytearray(path.read_bytes())
        data[len(data) // 2] ^= 1
        path.write_bytes(data if damage == "flip" else data[: len(data) // 2])
        if damage in ("remove", "pipe"):
            path.unlink()
        if damage == "pipe":
            os.mkfifo(path)
    shutil.rmtree(project.folder / "build")
    assert project.value() == 1
    assert project.build()["status"] == "cached"


def test_a_job_killed_for_memory_runs_again_with_fewer(project, tmp_path):
    project.write({"other.c": "int other;"})
    project.describe(sources=["m.c", "other.c"])
    project.env["CC"] = watched_compiler(tmp_path / "once", "mkdir killed && kill -9 $$")
    run = project.run("-j2")
    assert run.status == 0
    assert "trying again with 1 at a time" in run.stderr
    run = project.run("-j2", env={"CC": watched_compiler(tmp_path / "always", "kill -9 $$")})
    assert run.status == 1
    assert "for lack of memory" in run.stderr


@pytest.mark.limit("The cache of built")
def test_the_limit_drops_what_was_used_longest_ago(project):
    def cache(*arguments):
        return torchready("cache", "--output-format=json", *arguments, env=project.env).json

    project.build()
    one_build = cache()["size"]
    for value in 2, 3:
        project.write({"m.c": module_source(value)})
        project.build(env={"TORCHREADY_CACHE_SIZE": one_build})
    assert cache()["size"] < 1.2 * one_build
    assert project.build()["status"] == "cached"
    assert cache("prune", "--max-size", "1 KiB")["size"] <= 1024
    precious = project.cache / "v2" / "files" / "mine"
    project.write({precious: "not a cache"})
    assert cache("clean")["entries"] == 0
    assert precious.exists()
    assert project.value() == 3


def test_where_the_cache_is(tmp_path):
    def folder(**env):
        return torchready("cache", "dir", env={"HOME": "/home/a", **env}).stdout.strip()

    assert folder() == "/home/a/.cache/torchready"
    assert folder(TORCH_EXTENSIONS_DIR="/b") == "/b/torchready"
    assert folder(TORCH_EXTENSIONS_DIR="/b", TORCHREADY_CACHE_DIR="/c") == "/c"
    assert torchready("cache", "clean", env={"HOME": tmp_path}).status == 0
    assert list(tmp_path.iterdir()) == []
    assert "did you mean `prune`" in torchready("cache", "prun").error
