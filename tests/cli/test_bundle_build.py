"""`bundle build`: what runs, in which order, and in which environment."""

import contextlib
import json
import os
import pty
import subprocess
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.bundles import Bundle, digest, is_running, states
from support.cli import environment
from support.paths import EXECUTABLE

PATCH = "--- a/lib/one.py\n+++ b/lib/one.py\n@@ -1 +1 @@\n-WORD = 'plain'\n+WORD = 'patched'\n"
# The survey of a source cannot see this import.
NEEDS_ONE = "__import__('one')"


@pytest.fixture
def bundle(tmp_path):
    return Bundle(tmp_path)


def test_pip_installs_a_patched_source_and_a_wheel(bundle):
    bundle.add_for_pip(
        "one",
        code="WORD = 'plain'\n",
        patches={"one.patch": PATCH},
        preinstallopts="echo 'def main(): print(WORD)' >>lib/one.py && ",
        installopts="--no-compile",
        runtest="test $(one-run) = patched",
        testinstall=True,
    )
    wheel = bundle.sources / "two-2.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("two.py", "import one")
        info = "two-2.0.dist-info/"
        archive.writestr(info + "METADATA", "Metadata-Version: 2.1\nName: two\nVersion: 2.0\n")
        archive.writestr(info + "WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr(info + "RECORD", "")
    bundle.packages["two"] = ("two", "2.0", {"sources": [wheel.name], "checksums": [digest(wheel)]})
    modules = bundle.folder / "modules"

    report = bundle.build("--module-path", modules)

    assert (report["outcome"], states(report)) == ("installed", {"one": "built", "two": "built"})
    assert states(report, "tests") == {"one": "passed", "two": None}
    assert bundle.activated('one-run && "$PYTHON" -c "import two"') == "patched"
    assert report["module"] == str(modules / "tiny/1.0.lua")
    assert str(bundle.prefix) in Path(report["module"]).read_text()
    record = json.loads(Path(report["record"]).read_text())
    assert [package["name"] for package in record["packages"]] == ["one", "two"]
    assert "-m pip install --no-deps" in Path(report["packages"][0]["log"]).read_text()


def test_each_package_gets_a_clean_environment(bundle):
    def saving(name):
        return f"open({str(bundle.folder / name)!r}, 'w').write(repr(dict(os.environ)))"

    module = bundle.folder / "jpeg"
    bundle.parameters["dependencies"] = [
        ("CUDA", "12.8.0"),
        ("libwebp", "1.3"),
        ("PyTorch", "2.8.0"),
    ]
    bundle.add("torchvision", "0.23.0", build=saving("first"), prebuildopts="export OWN=1 && ")
    bundle.add(
        "later", build=saving("later"), files={"lib/torch.py": "class cuda: device_count = int"}
    )
    env = {"STRAY": "1", "WANTED": "1", "BUILD_VERSION": "9", "TORCH_CUDA_ARCH_LIST": "7.5"}
    env |= {"EBROOTLIBWEBP": module, "EBVERSIONLIBWEBP": "1.3", "WEBP_DATA": module / "share"}
    env |= {"EBROOTCUDA": bundle.folder / "cuda", "EBVERSIONCUDA": "12.8.0", "CFLAGS": "-O1"}
    env |= {"EBROOTPYTORCH": bundle.folder / "torch", "EBVERSIONPYTORCH": "2.8.0"}
    bundle.build("--arch", "9.0 8.0+PTX 8.0", "--keep-env", "WANTED", env=env)

    first, later = (eval((bundle.folder / name).read_text()) for name in ("first", "later"))
    own = {"OWN": "1", "BUILD_VERSION": "0.23.0", "FORCE_CUDA": "1"}
    own |= {"TORCHVISION_INCLUDE": f"{module}/include", "PYTORCH_VERSION": "2.8.0"}
    assert first.items() >= own.items()
    assert not later.keys() & {*own, "STRAY"}
    for seen in first, later:
        assert seen["TORCH_CUDA_ARCH_LIST"] == "8.0+PTX;9.0"
        assert (seen["WANTED"], seen["CFLAGS"], seen["PIP_NO_INDEX"]) == ("1", "-O1", "1")
        assert (seen["EBROOTLIBWEBP"], seen["WEBP_DATA"]) == (str(module), f"{module}/share")
        assert seen["CUDA_HOME"] == str(bundle.folder / "cuda")


def test_a_mapped_prerequisite_is_in_the_search_paths(bundle):
    root = bundle.folder / "tool"
    (root / "bin").mkdir(parents=True)
    (root / "bin/tool").write_text("#!/bin/sh\n" + bundle.note("$EBROOTTOOL $LD_RUN_PATH"))
    (root / "bin/tool").chmod(0o755)
    bundle.parameters["builddependencies"] = [("Tool", "1.0")]
    bundle.add("one", prebuildopts="tool && ")
    bundle.build(f"--map=Tool={root}")
    assert bundle.notes() == [f"{root} {root}/lib", "build one"]


def test_builds_start_early_but_installs_and_tests_keep_their_order(bundle):
    for name, build in ("one", "await_note('build two')"), ("two", ""):
        code = f"open({str(bundle.journal)!r}, 'a').write('import {name}\\n')"
        bundle.add(
            name,
            build=build,
            code=code,
            postinstallcmds=[bundle.note(f"install {name}")],
            runtest=bundle.note(f"test {name}"),
            testinstall=name == "one",
        )
    bundle.build("-j2")
    assert bundle.notes()[2:] == [
        *("install one", "import one", "test one"),
        *("test two", "install two", "import two"),
    ]


def test_a_failed_early_build_is_retried_after_its_predecessors(bundle):
    bundle.add("one", build="await_note('build two')")
    bundle.add("two", build=NEEDS_ONE)
    report = bundle.build("-j2")
    assert sorted(bundle.notes()) == ["build one", "build two", "build two"]
    assert [package["retried"] for package in report["packages"]] == [False, True]


@pytest.mark.parametrize(
    ("files", "options", "flags"),
    [
        ({"pyproject.toml": "[build-system]\nrequires = ['One>=1']"}, {}, []),
        ({}, {"prebuildopts": "test -d %(installdir)s/lib && "}, []),
        ({}, {}, ["--in-order"]),
    ],
)
def test_a_build_waits_for_what_it_is_known_to_need(bundle, files, options, flags):
    bundle.add("one")
    bundle.add("two", build=NEEDS_ONE, files=files, **options)
    bundle.build("-j2", *flags)
    assert bundle.notes() == ["build one", "build two"]


def test_an_optional_import_in_setup_py_is_not_missed(bundle):
    bundle.add("one")
    optional = "try:\n    import one\nexcept ImportError:\n    one = None\n"
    bundle.add("two", start=optional, build="note(f'found {bool(one)}')")
    bundle.build("-j2")
    assert bundle.notes() == ["build one", "build two", "found True"]


def test_compiling_builds_share_the_cpus_and_the_memory(bundle):
    sources = dict.fromkeys(["a.cpp", "b.cpp", "c.cpp"], "")
    for name in "one", "two":
        build = "time.sleep(0.05); note('done with ' + os.environ['MAX_JOBS'])"
        bundle.add(name, build=build, files=sources)
    bundle.build("-j4", "--memory=1")
    assert bundle.notes() == ["build one", "done with 1", "build two", "done with 1"]
    bundle.build("-j4", "--memory=4", "--rebuild")
    assert bundle.notes().count("done with 2") == 2


def test_a_package_may_import_a_later_one(bundle):
    bundle.add("one", code="import two")
    bundle.add("two")
    bundle.build()
    bundle.add("one", code="import three_that_is_not_there")
    failure = bundle.failure()
    assert (failure["step"], failure["message"]) == (
        "import",
        "one 1.0: `import one` exited with status 1",
    )


@pytest.mark.limit("A package's tests")
def test_a_test_that_hangs_is_stopped_with_all_that_it_started(bundle):
    bundle.add("one", runtest=f"setsid sleep 600 & {bundle.note('$!')}; echo waiting; sleep 600")
    failure = bundle.failure("--test-timeout=1")
    assert "was stopped after 1 s" in failure["message"]
    assert failure["output"].startswith("waiting")
    assert not is_running(bundle.notes()[-1])
    assert states(bundle.build("--skip-tests"), "tests") == {"one": "skipped"}


def test_a_failure_shows_its_log_and_how_to_reproduce_it(bundle):
    bundle.add("one", runtest="true")
    bundle.add("two", runtest=r"seq 100; printf '<\033[2J&\377>\n'; python -c 'import one'; exit 3")
    bundle.add("three", runtest="true")
    junit = bundle.folder / "reports" / "junit.xml"
    run = bundle.run("--junit", junit, env={"https_proxy": "http://me:secret@proxy.example"})

    assert run.status == 1
    assert "test failed: two 1.0: its test command exited with status 3" in run.stdout
    assert "  | 100\n" in run.stdout
    assert "  | 50\n" not in run.stdout
    assert "\x1b" not in run.stdout + run.stderr
    places = dict(
        line.strip().split(": ") for line in run.stdout.splitlines() if ": /" in line[:20]
    )
    assert b"\n50\n" in Path(places["log"]).read_bytes()
    script = places["to reproduce"]
    again = subprocess.run([script], capture_output=True, check=False)
    assert (again.returncode, again.stderr) == (3, b"")
    assert subprocess.check_output([script, "pwd"], text=True).endswith("/two-1.0\n")
    assert "secret" not in Path(script).read_text()
    assert not bundle.prefix.exists()

    cases = {
        (case.get("classname"), case.get("name")): [child.tag for child in case]
        for case in ElementTree.parse(junit).iter("testcase")
    }
    assert cases["one", "test"] == cases["two", "build"] == []
    assert cases["two", "test"] == ["failure"]
    assert cases["three", "test"] == cases["tiny", "checks"] == ["skipped"]


def test_a_compilers_first_error_is_not_buried(bundle):
    bundle.add("one", build=r"sys.exit('  a.cpp:1:2: error: the cause\n' + 'traceback\n' * 99)")
    assert bundle.failure()["output"].startswith("a.cpp:1:2: error: the cause\n...\ntraceback\n")


def test_a_file_with_no_checksum_is_used_only_on_request(bundle):
    bundle.add("one", checksums=[])
    assert bundle.run().status == 1
    bundle.build("--allow-unverified")


def test_a_patch_that_does_not_apply_is_reported_before_any_build(bundle):
    bundle.add("zero")
    bundle.add("one", code="other text\n", patches={"one.patch": PATCH})
    failure = bundle.failure()
    assert (failure["name"], failure["step"]) == ("one", "patch")
    assert bundle.notes() == []


def test_a_terminal_gets_a_live_table(bundle):
    bundle.add("one", build="time.sleep(0.25)")
    reader, terminal = pty.openpty()
    command = [EXECUTABLE, *bundle.arguments("--color=never")]
    shown = ""
    with subprocess.Popen(command, env=environment(), stderr=terminal):
        os.close(terminal)
        # Reading fails once the terminal's last user has closed it.
        with contextlib.suppress(OSError):
            while piece := os.read(reader, 4096):
                shown += piece.decode()
    os.close(reader)
    assert "0 of 1 packages finished" in shown
    assert "Built one 1.0" in shown
    assert shown.endswith("\x1b[J")


def test_only_shell_fields_reach_a_shell(tmp_path):
    mark = "$(touch MARK)`touch MARK`"
    bundle = Bundle(tmp_path / "plain")
    bundle.prefix = tmp_path / f"it's a {mark}"
    odd = f"{mark}; touch MARK"
    bundle.parameters |= {"description": odd, "modextravars": {"ODD": odd}}
    bundle.add(
        "one",
        code="WORD = 'plain'\n",
        patches={f"{odd}.patch": PATCH},
        sources=[f"{odd}.tar.gz"],
        modulename=f"one # \"' {odd}",
        files={f"lib/{odd}": ""},
        sanity_check_paths={"files": [f"lib/python%(pyshortver)s/site-packages/{odd}"], "dirs": []},
        runtest=bundle.note("$((6 * 7))"),
    )
    (bundle.sources / "one-1.0.tar.gz").rename(bundle.sources / f"{odd}.tar.gz")
    bundle.build()
    assert bundle.notes() == ["build one", "42"]
    assert bundle.activated('echo "$ODD"') == odd
    assert not list(tmp_path.rglob("MARK"))


@pytest.mark.parametrize("folder", ["%(installdir)s", "%(builddir)s", "$EBROOTTINY"])
def test_a_folder_that_a_shell_would_split_is_refused(bundle, folder):
    (bundle.folder / "my").touch()
    bundle.prefix = bundle.folder / "my apps"
    bundle.add("one", postinstallcmds=[f"rm -f {folder}/junk"])
    assert "to a shell unquoted" in bundle.run().error
    assert (bundle.folder / "my").exists()


def test_archs_count_without_cuda_among_the_dependencies(bundle):
    bundle.add("one", runtest=bundle.note("%(cuda_cc_cmake)s $TORCH_CUDA_ARCH_LIST"))
    assert "pass --arch" in bundle.run().error
    bundle.parameters["cuda_compute_capabilities"] = ["8.0"]
    bundle.build()
    bundle.build("--arch=9.0")
    assert bundle.notes() == ["build one", "80 8.0", "build one", "90 9.0"]


def test_the_prefixs_variable_counts_as_its_template(bundle):
    bundle.add("one")
    bundle.add("two", prebuildopts='ls "$EBROOTTINY"/lib/*/* >lib/seen.txt || true;')
    bundle.build()
    assert "one.py" in (bundle.site / "seen.txt").read_text()


def test_a_build_cannot_quietly_fail_to_remove_an_earlier_file(bundle):
    bundle.add("one")
    bundle.add("two", prebuildopts="rm %(installdir)s/lib/*/*/one.py &&")
    assert "one.py, of an earlier package" in bundle.failure()["message"]


def test_unsupported_parameters_and_missing_files_stop_it_before_any_work(bundle):
    bundle.add("one", use_pip_editable=True)
    assert "`use_pip_editable` is not supported" in bundle.run().error
    bundle.add("one")
    (bundle.sources / "one-1.0.tar.gz").write_bytes(b"another file")
    run = bundle.run()
    assert (run.status, "one-1.0.tar.gz" in run.stderr) == (1, True)
    bundle.parameters["dependencies"] = [("Nowhere", "1.0")]
    run = bundle.run()
    assert (run.status, "Nowhere" in run.stdout) == (1, True)
    assert not list(bundle.folder.glob("prefix*"))


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["-j0"], "--jobs takes"),
        (["--test-timeout=soon"], "--test-timeout takes a whole number"),
        (["--keep-env=A=1"], "the name of a variable"),
        (["--accept=onw"], "did you mean `one`"),
        (["--test-partition=gpu"], "needs --slurm"),
        (["--slurm", "--memory=8"], "--slurm-arg=--mem=SIZE"),
        (["--prefix="], "name the directory"),
        (["--step=nothing"], "--step is only for"),
    ],
)
def test_bad_options(bundle, options, complaint):
    bundle.add("one")
    assert complaint in bundle.run(*options).error
