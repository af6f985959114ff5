"""The examples, and each way to break the mended one, locked by real uv."""

import re
import shutil

import pytest

from support.cli import torchready
from support.indexes import SPARK_RELEASES, uv_with
from support.paths import ROOT
from support.projects import edit, finding, results

DIRECT_LINE = '    "torch==2.9.1",\n'


@pytest.fixture(scope="module")
def uv(tmp_path_factory):
    with uv_with(SPARK_RELEASES, tmp_path_factory.mktemp("cache")) as server:
        yield server


def copy_example(name, tmp_path):
    return shutil.copytree(ROOT / "examples" / name, tmp_path / name)


def errors(folder):
    run = torchready("check", "--output-format=json", cwd=folder)
    found = {
        f["rule"] for r in run.json["results"] for f in r["findings"] if f["severity"] == "error"
    }
    assert run.status == bool(found)
    return found


@pytest.mark.parametrize(
    ("name", "expected"),
    [("spark-fixed", set()), ("spark-broken", {"ineffective-source", "cpu-only-torch"})],
)
def test_the_examples_hold_the_locks_that_uv_makes(uv, tmp_path, name, expected):
    folder = copy_example(name, tmp_path)
    (folder / "uv.lock").unlink()
    uv.lock(folder)
    assert (folder / "uv.lock").read_text() == (ROOT / "examples" / name / "uv.lock").read_text()
    assert errors(folder) == expected


def test_the_direct_line_is_deleted(uv, tmp_path):
    folder = copy_example("spark-fixed", tmp_path)
    edit(folder / "pyproject.toml", DIRECT_LINE, "")
    assert errors(folder) == {"ineffective-source", "stale-lock"}
    uv.lock(folder)
    assert errors(folder) == {"ineffective-source", "cpu-only-torch"}


def test_x86_64_moves_off_pypi(uv, tmp_path):
    folder = copy_example("spark-fixed", tmp_path)
    edit(folder / "pyproject.toml", "platform_machine == 'aarch64'", "sys_platform == 'linux'")
    assert errors(folder) == {"stale-lock"}
    uv.lock(folder)
    assert errors(folder) == {"source-mismatch"}


def test_the_versions_split(uv, tmp_path):
    folder = copy_example("spark-fixed", tmp_path)
    edit(folder / "pyproject.toml", "torch==2.9.1", "torch>=2.9.1")
    uv.lock(folder, "--upgrade")
    assert errors(folder) == {"torch-version-split"}


def follow_help(uv, folder, rule):
    sentence, _, block = finding(results(folder)[0], rule)["help"].partition("\n")
    with (folder / "pyproject.toml").open("a") as manifest:
        manifest.write(f"\n{block}\n")
    for command in re.search(r"`(uv add .*)`", sentence)[1].split(" && "):
        done = uv.run(
            folder, *command.split()[1:], *([] if "--frozen" in command else ["--no-sync"])
        )
        assert done.returncode == 0, done.stderr


def test_following_the_help_mends_the_project(uv, tmp_path):
    folder = copy_example("spark-broken", tmp_path)
    manifest = folder / "pyproject.toml"
    manifest.write_text(re.sub(r"\[tool.uv.sources\]\n.*\n", "", manifest.read_text()))
    follow_help(uv, folder, "cpu-only-torch")
    assert errors(folder) == set()


def test_the_help_changes_torch_in_each_list_that_declares_it(uv, tmp_path):
    folder = copy_example("spark-fixed", tmp_path)
    lists = '[project.optional-dependencies]\na = ["torch>=2.9"]\n'
    lists += '[dependency-groups]\ndev = ["torch>=2.9"]\n'
    edit(folder / "pyproject.toml", DIRECT_LINE + "]\n", "]\n" + lists)
    uv.lock(folder, "--upgrade")
    follow_help(uv, folder, "torch-version-split")
    assert errors(folder) == set()
    assert (folder / "pyproject.toml").read_text().count("torch==2.9.1") == 2


@pytest.mark.parametrize("source_in", [".", "member"])
def test_the_help_names_a_member_where_the_root_is_no_project(uv, tmp_path, source_in):
    folder = copy_example("spark-broken", tmp_path)
    project, sources, rest = re.split(
        r"(?=\[tool.uv.sources|\[\[tool.uv.index)", (folder / "pyproject.toml").read_text()
    )
    (folder / "member").mkdir()
    (folder / "member" / "pyproject.toml").write_text(project)
    (folder / "pyproject.toml").write_text(rest + '[tool.uv.workspace]\nmembers = ["member"]\n')
    with (folder / source_in / "pyproject.toml").open("a") as manifest:
        manifest.write(sources)
    uv.lock(folder)
    follow_help(uv, folder, "ineffective-source")
    assert errors(folder) == set()
