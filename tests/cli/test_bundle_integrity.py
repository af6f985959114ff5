"""What is reused or installed is compared with recorded hashes."""

import os
import random
import shutil
import signal
import time

import pytest

from support.bundles import Bundle, snapshot, states
from support.cli import torchready


@pytest.fixture
def bundle(tmp_path):
    bundle = Bundle(tmp_path)
    bundle.add("one", code="VALUE = 1")
    bundle.build()
    return bundle


def work(bundle):
    return bundle.folder / "prefix.work"


def ask(command, bundle):
    return torchready("bundle", command, bundle.prefix, "--output-format=json")


def edit(path):
    """Keeps the size and the time, and leaves other links to the file as they are."""
    before, data = path.stat(), path.read_bytes()
    path.unlink()
    path.write_bytes(data[:-1] + bytes([data[-1] ^ 3]) if data else b"x")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("damage", [os.unlink, edit])
def test_a_damaged_build_is_built_again(bundle, damage):
    (kept,) = work(bundle).glob("packages/*/*/files/**/one.py")
    damage(kept)
    bundle.add("two")
    assert states(bundle.build()) == {"one": "built", "two": "built"}
    assert (bundle.site / "one.py").read_text() == "VALUE = 1"


def test_verify_names_what_differs_and_a_build_restores_it(bundle):
    assert (ask("verify", bundle).status, ask("verify", bundle).json["intact"]) == (0, True)
    edit(bundle.site / "one.py")
    (bundle.prefix / "activate.sh").unlink()
    found = ask("verify", bundle)
    assert (found.status, found.json["missing"]) == (1, ["activate.sh"])
    assert found.json["changed"] == [str((bundle.site / "one.py").relative_to(bundle.prefix))]
    assert bundle.build()["outcome"] == "installed"
    assert ask("verify", bundle).status == 0


def test_an_edit_of_the_same_size_is_not_up_to_date(bundle):
    edit(bundle.site / "one.py")
    assert bundle.build()["outcome"] == "installed"
    assert (bundle.site / "one.py").read_text() == "VALUE = 1"


def test_an_install_without_hashes_is_compared_by_size(bundle):
    (bundle.prefix / ".torchready-hashes").unlink()
    found = ask("verify", bundle).json
    assert (found["intact"], found["compared"]) == (True, "sizes")
    (bundle.site / "one.py").write_text("")
    assert ask("verify", bundle).status == 1


@pytest.mark.parametrize("command", ["verify", "clean"])
def test_a_directory_that_is_no_bundle_is_refused(tmp_path, command):
    assert str(tmp_path) in torchready("bundle", command, tmp_path).error


def test_clean_keeps_what_the_install_is_made_of(bundle):
    bundle.add("one", "2.0")
    bundle.add("two", start="import one")
    bundle.build()
    cleaned = ask("clean", bundle).json
    assert cleaned["bytes"] > 0
    assert len(list(work(bundle).glob("packages/*/*/files/**/one.py"))) == 1
    assert ask("clean", bundle).json["removed"] == []
    shutil.rmtree(bundle.prefix)
    assert states(bundle.build()) == {"one": "kept", "two": "kept"}


@pytest.mark.parametrize("before", ["build", "clean", "kill"])
def test_a_work_directory_whose_files_were_purged_is_used_again(bundle, before):
    if before == "clean":
        assert ask("clean", bundle).status == 0
    if before == "kill":  # between removing the last run's directory and making the next
        shutil.rmtree(work(bundle) / "runs")
    for path in [path for path in work(bundle).rglob("*") if path.is_file()]:
        path.unlink()
    bundle.add("two")
    assert states(bundle.build()) == {"one": "built", "two": "built"}


def test_kills_and_damage_never_publish_a_wrong_prefix(bundle):
    chance = random.Random(1)
    right = {"one.py": b"VALUE = 1"}
    for step in range(int(os.environ.get("TORCHREADY_TEST_KILLS", "6"))):
        files = sorted(path for path in work(bundle).rglob("*") if path.is_file())
        for path in chance.sample(files, 3):
            chance.choice([os.unlink, edit])(path)
        bundle.add("two", f"1.{step}")
        with bundle.start() as running:
            time.sleep(chance.uniform(0, 0.3))
            if running.poll() is None:
                os.killpg(running.pid, signal.SIGKILL)
            running.communicate()
        assert right.items() <= snapshot(bundle.site).items()
        assert ask("verify", bundle).status == 0
        if step % 2:
            bundle.build()
            assert right.items() <= snapshot(bundle.site).items()
