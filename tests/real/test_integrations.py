"""The hook in real pre-commit, the action's check, and SARIF in a real reader.

tests/slow/test_packages.py has the halves that build torchready.
"""

import csv
import json
import os
import re
import shutil

import pytest

from support.cli import environment, torchready
from support.engine import write_files, write_script
from support.integrations import (
    documented_yaml,
    git,
    load_yaml,
    repository,
    run,
    run_action_step,
    tool,
    use_hook,
)
from support.paths import BUILD, ROOT

ON_PATH = {"PATH": f"{BUILD}:{os.environ['PATH']}"}
PROJECT_FILES = [
    "pyproject.toml",
    "uv.lock",
    "train.py.lock",
    "poetry.lock",
    "pdm.lock",
    "pylock.toml",
    "pylock.cuda.toml",
    "pixi.lock",
    "Pipfile",
    "Pipfile.lock",
    "conda-lock.yml",
    "gpu.conda-lock.yml",
    "environment.yml",
    "environment.yaml",
    "environment_arm64.yml",
    "gpu.environment.yml",
    "requirements.txt",
    "requirements.in",
    "requirements-dev.txt",
    "dev-requirements.txt",
    "requirements/cuda.txt",
    "services/a/uv.lock",
]
OTHER_FILES = [
    "train.py",
    "Cargo.lock",
    "notes.txt",
    "uv.lock.orig",
    "old-pyproject.toml",
    ".github/workflows/environment.yml",
]


@pytest.fixture
def pre_commit(tmp_path):
    """Gives a project the hook, and runs it on what is staged."""
    source = tmp_path / "hooks"
    source.mkdir()
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", source)
    git(repository(source), "commit", "--quiet", "--message=Hooks")

    def run_in(project, env=ON_PATH):
        use_hook(project, source, "torchready-installed")
        settings = environment(env | {"PRE_COMMIT_HOME": tmp_path / "cache"})
        return run(tool("pre-commit"), "run", "--verbose", cwd=project, env=settings)

    return run_in


@pytest.mark.parametrize(("example", "status"), [("spark-broken", 1), ("spark-fixed", 0)])
def test_the_hook_gives_one_report_for_a_manifest_and_its_lock(
    pre_commit, tmp_path, example, status
):
    done = pre_commit(repository(tmp_path / "project", example))
    assert done.status == status, done.stdout
    assert done.stdout.count("error[ineffective-source]") == status
    assert len(re.findall(r"(?m)^  h100 ", done.stdout)) == 1


def test_the_hook_fires_on_each_format_and_nothing_else(pre_commit, tmp_path):
    write_files(tmp_path / "project", dict.fromkeys(PROJECT_FILES + OTHER_FILES, ""))
    write_script(tmp_path / "bin/torchready", 'printf "given %s\\n" "$@"')
    done = pre_commit(repository(tmp_path / "project"), {"PATH": f"{tmp_path}/bin:/usr/bin:/bin"})
    given = re.findall(r"(?m)^given (.*)", done.stdout)
    assert given[:3] == ["check", "--target", "h100"]
    assert sorted(given[3:]) == sorted(PROJECT_FILES)


@pytest.mark.parametrize(("example", "status"), [("spark-broken", 1), ("spark-fixed", 0)])
def test_the_action_as_documented(tmp_path, example, status):
    steps = load_yaml(documented_yaml("jobs:"))["jobs"]["torchready"]["steps"]
    done = run_action_step("Check", repository(tmp_path, example), steps[-1]["with"], ON_PATH)
    assert done.status == status, done.stderr
    assert "a100,driver=570" in done.stdout
    assert done.stdout.count("::error file=pyproject.toml,line=10,") == status
    (log,) = json.loads((tmp_path / "torchready.sarif").read_text())["runs"]
    assert len(log["results"]) == 2 * status


def test_the_actions_inputs_stay_text(tmp_path):
    odd = "-a b'\"; touch ran; $(touch ran) `touch ran` *"
    shutil.copytree(ROOT / "examples/spark-fixed", tmp_path / odd)
    inputs = {"paths": f"{odd}\r\n\r\n", "targets": " h100 \r\n", "sarif-file": f"{odd}/new/{odd}"}
    assert run_action_step("Check", tmp_path, inputs, ON_PATH).status == 0
    assert (tmp_path / inputs["sarif-file"]).exists()
    for name in ["targets", "arguments"]:
        assert run_action_step("Check", tmp_path, inputs | {name: odd}, ON_PATH).error
    assert [path.name for path in tmp_path.iterdir()] == [odd]


def test_sarif_tools_reads_what_json_says(tmp_path):
    project = ROOT / "examples/spark-broken"
    log = torchready("check", "--output-format=sarif", cwd=project).stdout
    (tmp_path / "log.sarif").write_text(log)
    options = {"cwd": tmp_path, "env": environment({"MPLCONFIGDIR": tmp_path})}
    done = run(tool("sarif"), "--check=error", "csv", "--output=log.csv", "log.sarif", **options)
    assert done.status == 2, "its status is the number of errors"
    rows = list(csv.DictReader((tmp_path / "log.csv").read_text().splitlines(keepends=True)))
    results = torchready("check", "--output-format=json", cwd=project).json["results"]
    assert {(r["Severity"], r["Code"], r["Location"], int(r["Line"])) for r in rows} == {
        (f["severity"], f["rule"], f["file"], f["line"]) for r in results for f in r["findings"]
    }
    assert {row["Tool"] for row in rows} == {"torchready"}
