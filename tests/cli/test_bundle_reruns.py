"""`bundle build` again: what is kept, and what a failed or killed run leaves behind."""

import os
import shutil
import signal
import subprocess

import pytest

from support.bundles import Bundle, is_running, snapshot, states, wait_until
from support.cli import environment
from support.paths import EXECUTABLE


@pytest.fixture
def bundle(tmp_path):
    return Bundle(tmp_path)


def test_a_rerun_redoes_only_what_it_must(bundle):
    def add(name, version="1.0", **options):
        bundle.add(name, version, **{"runtest": bundle.note(f"test {name}")} | options)

    def redone(*options, env=None):
        bundle.build(*options, env=env)
        return sorted(bundle.notes())

    add("one")
    add("two")
    add("three", start="import two")
    assert len(redone()) == 6
    loaded = {"PYTHONPATH": bundle.site, "STRAY": "1"}
    assert bundle.build(env=loaded)["outcome"] == "up to date"

    add("three", "1.1", start="import two")
    assert redone() == ["build three", "test three"]
    assert [path.name for path in bundle.site.glob("three-*")] == ["three-1.1.dist-info"]
    add("one", "1.1")
    assert redone() == ["build one", "build three", "test one", "test three", "test two"]
    bundle.packages["two"][2]["runtest"] += " # changed"
    assert redone() == ["test two"]
    (bundle.site / "two.py").unlink()
    assert redone() == []
    assert (bundle.site / "two.py").exists()
    assert len(redone("--skip-tests", env={"CFLAGS": "-O0"})) == 3


def test_a_failed_run_leaves_the_earlier_install_and_the_next_resumes(bundle):
    bundle.add("one")
    bundle.build()
    before = snapshot(bundle.prefix)
    mended = bundle.folder / "mended"
    bundle.add("one", "2.0", runtest=bundle.note("test one"))
    bundle.add("two", runtest=f"test -e {mended}")
    assert bundle.failure()["name"] == "two"
    assert snapshot(bundle.prefix) == before

    mended.touch()
    bundle.notes()
    report = bundle.build()
    assert states(report) == {"one": "kept", "two": "kept"}
    assert states(report, "tests") == {"one": "kept", "two": "passed"}
    assert bundle.notes() == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_killed_run_leaves_the_earlier_install_and_no_process(bundle, number):
    bundle.add("one")
    bundle.build()
    before = snapshot(bundle.prefix)
    bundle.add("one", "2.0")
    bundle.add("two", build="note(str(os.getpid())); await_note('go on')", start="import one")
    bundle.notes()

    with bundle.start() as running:
        wait_until(lambda: len(bundle.journal.read_text().split("\n")) > 3)
        assert "another `bundle build` is at work" in bundle.run().error
        os.killpg(running.pid, number)
        output, _ = running.communicate(timeout=60)
    if number == signal.SIGINT:
        assert (running.returncode, "Interrupted" in output) == (130, True)
    builder = bundle.notes()[-1]
    wait_until(lambda: not is_running(builder))
    assert snapshot(bundle.prefix) == before

    bundle.journal.write_text("go on\n")
    assert states(bundle.build()) == {"one": "kept", "two": "built"}


def test_an_install_that_was_moved_aside_when_the_run_was_killed_comes_back(bundle):
    bundle.add("one")
    bundle.build()
    bundle.prefix.rename(bundle.folder / "prefix.work" / "retired")
    assert bundle.build()["outcome"] == "up to date"
    shutil.rmtree(bundle.folder / "prefix.work")
    assert bundle.build()["outcome"] == "up to date"


def test_other_peoples_files_are_never_replaced(bundle):
    bundle.add("one")
    for name, complaint in ("prefix", "did not put there"), ("prefix.work", "holds other files"):
        (bundle.folder / name).mkdir()
        (bundle.folder / name / "thesis.tex").touch()
        assert complaint in bundle.run().error
        (bundle.folder / name / "thesis.tex").unlink()
    assert "inside the prefix" in bundle.run("--junit", bundle.prefix / "junit.xml").error
    bundle.build()
    bundle.parameters["name"] = "other"
    assert "holds another bundle, tiny" in bundle.run().error


def test_files_that_were_added_to_an_install_are_not_lost(bundle):
    bundle.add("one")
    bundle.build()
    added = bundle.site / "site_settings.py"
    added.touch()
    bundle.add("one", "2.0")
    assert f"{added} came into the prefix after the install" in bundle.run().error
    added.unlink()
    bundle.add("one", "2.0", runtest=f"touch {added}")
    assert "would be lost" in bundle.run().stderr
    assert added.exists()


def test_the_prefix_keeps_its_permissions_and_its_old_module_goes(bundle):
    bundle.add("one")
    bundle.prefix.mkdir()
    bundle.prefix.chmod(0o2750)
    modules = bundle.folder / "modules"
    bundle.build("--module-path", modules)
    (modules / "tiny" / "0.9.lua").touch()
    bundle.parameters["version"] = "2.0"
    bundle.build("--module-path", modules)
    assert bundle.prefix.stat().st_mode & 0o7777 == 0o2750
    assert sorted(os.listdir(modules / "tiny")) == ["0.9.lua", "2.0.lua"]


def test_commands_find_the_source_as_its_build_left_it(bundle):
    options = {"files": {"data": "x"}, "postinstallcmds": ["mv data %(installdir)s"]}
    bundle.add("one", runtest="mkdir output && false", **options)
    assert bundle.failure()["step"] == "test"
    bundle.packages["one"][2]["runtest"] = "mkdir output"
    assert states(bundle.build()) == {"one": "kept"}
    shutil.rmtree(bundle.prefix)
    bundle.build()
    assert (bundle.prefix / "data").read_text() == "x"


def test_an_earlier_junit_file_does_not_outlive_a_run_with_no_results(bundle):
    bundle.add("one")
    junit = bundle.folder / "junit.xml"
    junit.write_text("all passed")
    (bundle.sources / "one-1.0.tar.gz").unlink()
    assert bundle.run("--junit", junit).status == 1
    assert not junit.exists()
    assert "is a directory" in bundle.run("--junit", bundle.sources).error


def test_read_only_folders_do_not_stop_the_next_run(bundle):
    bundle.add(
        "one", postinstallcmds=["chmod -R a-w %(installdir)s/lib"], sanity_check_commands=["false"]
    )
    # Without this capability, root too obeys permissions.
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []
    command = [*as_user, EXECUTABLE, *bundle.arguments()]
    for _ in range(2):
        run = subprocess.run(
            command, env=environment(), capture_output=True, text=True, check=False
        )
        assert "sanity failed" in run.stdout, run.stderr
