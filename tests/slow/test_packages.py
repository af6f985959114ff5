"""The packages of `make dist`, the hook and the action, installed as strangers would."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from support.cli import environment
from support.engine import Project, value_of
from support.environments import conda_prefix, venv
from support.forkcheck import THREADED_PROGRAM, write
from support.integrations import (
    documented_yaml,
    repository,
    run,
    run_action_step,
    tool,
    use_hook,
)
from support.packages import extract_executable, package, wheel_for
from support.paths import DEV_HOME, ROOT

CPUS = ["x86_64", "aarch64"]
# pip needs the settings that lead it to its index.
FOR_PIP = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
SOURCES = {
    "wheel": lambda: ["--no-index", "--find-links", wheel_for("x86_64").parent, "torchready"],
    "sdist": lambda: [package("*.tar.gz")],
    "git": lambda: [f"git+{ROOT.as_uri()}"],
}


def pip_install(folder, *arguments, **settings):
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    command = [folder / "venv/bin/pip", "install", "--no-cache-dir", *arguments]
    return run(*command, cwd=folder, env=FOR_PIP | settings)


@pytest.mark.parametrize("source", SOURCES)
def test_an_install_checks_builds_and_forkchecks(source, tmp_path):
    installed = pip_install(tmp_path, *SOURCES[source]())
    assert installed.status == 0, installed.stdout + installed.stderr
    work = shutil.copytree(ROOT / "examples/spark-broken", tmp_path / "work")
    project = Project(tmp_path / "extension", tmp_path / "cache")
    settings = environment(project.env | {"PATH": f"{tmp_path}/venv/bin:/usr/bin:/bin"})

    checked = run("torchready", "check", cwd=work, env=settings)
    assert checked.status == 1
    assert "error[cpu-only-torch]" in checked.stdout
    script = "import torchready; print(torchready.check('.', target='dgx-spark')[0].verdict)"
    assert run("python", "-c", script, cwd=work, env=settings).stdout == "cpu\n"

    built = run("torchready", "build", "--output-format=json", cwd=project.folder, env=settings)
    assert value_of(built.json["extensions"][0]["path"]) == 1

    write(work / "train.py", THREADED_PROGRAM)
    forked = run("torchready", "forkcheck", "--", "python", "train.py", cwd=work, env=settings)
    assert forked.status == 1
    assert "train.py:4" in forked.stderr


def test_pip_names_the_missing_libraries(tmp_path):
    for name in ["libmd", "libxxhash", "libzstd", "zlib"]:
        where = ["pkg-config", "--variable=pcfiledir", name]
        shutil.copy(f"{subprocess.check_output(where, text=True).strip()}/{name}.pc", tmp_path)
    done = pip_install(tmp_path, package("*.tar.gz"), PKG_CONFIG_LIBDIR=str(tmp_path))
    assert done.status == 1
    assert "not found: libarchive, yaml-0.1\n" in done.stderr
    assert re.search(r"apt-get install libarchive-dev .* libyaml-dev\n", done.stderr)
    assert "dnf install libarchive-devel libyaml-devel\n" in done.stderr


@pytest.mark.parametrize("cpu", CPUS)
def test_auditwheel_agrees_with_the_tag(cpu):
    auditwheel = venv("auditwheel", "auditwheel==6.8.2") / "bin/auditwheel"
    text = " ".join(
        subprocess.check_output([auditwheel, "show", wheel_for(cpu)], text=True).split()
    )
    tag = re.search(rf'consistent with the following platform tag: "manylinux_2_(\d+)_{cpu}"', text)
    assert tag, text
    assert int(tag[1]) <= 28


@pytest.mark.parametrize("cpu", CPUS)
def test_what_forkcheck_injects_needs_only_an_old_glibc(cpu, tmp_path):
    data = extract_executable(wheel_for(cpu), tmp_path / "torchready").read_bytes()
    starts = [found.start() for found in re.finditer(rb"\x7fELF\x02\x01\x01.{9}[\x02\x03]\0", data)]
    assert len(starts) == 4
    for start in starts:
        (tmp_path / "binary").write_bytes(data[start:])
        command = ["readelf", "--version-info", "--dynamic", tmp_path / "binary"]
        text = subprocess.check_output(command, text=True)
        assert max(map(int, re.findall(r"Name: GLIBC_2\.(\d+)", text))) <= 28
        needed = set(re.findall(r"Shared library: \[([a-z]+)", text))
        assert needed <= {"ld", "libc", "libdl", "libm", "libpthread", "librt"}
        assert "PATH" not in text


def test_it_runs_on_glibc_2_28(tmp_path):
    executable = extract_executable(wheel_for("x86_64"), tmp_path / "torchready")
    folder = DEV_HOME / "dist/toolchain-x86_64/x86_64-conda-linux-gnu/sysroot/lib64"
    old = [folder / "ld-linux-x86-64.so.2", "--library-path", folder, executable]
    options = {"cwd": ROOT / "examples/spark-broken", "env": environment()}
    (result,) = run(*old, "check", "-t", "dgx-spark", "--output-format=json", **options).json[
        "results"
    ]
    assert result["verdict"] == "cpu"


@pytest.mark.parametrize("cpu", CPUS)
def test_a_wheel_has_the_notices_of_what_it_links(cpu):
    holders = {
        "acl": "Silicon Graphics",
        "bzip2": "Julian R Seward",
        "libarchive": "Tim Kientzle",
        "liblzma": "Lasse Collin",
        "nettle": "Niels M",
        "libiberty": "Free Software Foundation",
        "libmd": "Aaron D. Gifford",
        "libyaml": "Kirill Simonov",
        "xxhash": "Yann Collet",
        "zlib": "Mark Adler",
        "zstd": "Yann Collet",
    }
    (info,) = [p for p in zipfile.Path(wheel_for(cpu)).iterdir() if p.name.endswith(".dist-info")]
    for name, holder in holders.items():
        assert holder in (info / f"licenses/{name}.txt").read_text(encoding="utf-8")


def test_pre_commit_builds_the_hook_and_stops_a_commit(tmp_path):
    project = repository(tmp_path / "project", "spark-broken")
    use_hook(project, ROOT, "torchready")
    settings = FOR_PIP | {"PRE_COMMIT_HOME": str(tmp_path / "cache")}
    done = run(tool("pre-commit"), "run", cwd=project, env=settings)
    assert done.status == 1, done.stdout
    assert "error[ineffective-source]" in done.stdout


@pytest.mark.parametrize("from_wheel", [True, False])
def test_the_action_installs_and_checks(from_wheel, tmp_path):
    project = repository(tmp_path / "project", "spark-broken")
    inputs = {"package": wheel_for("x86_64")} if from_wheel else {}
    runner = {"RUNNER_TEMP": tmp_path, "GITHUB_PATH": tmp_path / "path"}
    installed = run_action_step("Install torchready", project, inputs, FOR_PIP | runner)
    assert installed.status == 0, installed.stderr
    path = ":".join([*runner["GITHUB_PATH"].read_text().splitlines(), "/usr/bin", "/bin"])
    checked = run_action_step("Check", project, inputs, {"PATH": path})
    assert checked.status == 1
    assert "::error file=uv.lock," in checked.stdout


def test_actionlint_accepts_the_action_in_the_documented_workflow(tmp_path):
    (tmp_path / "tools/torchready").mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", tmp_path / "tools/torchready")
    workflow = write(tmp_path / ".github/workflows/check.yml", documented_yaml("jobs:"))
    actionlint = conda_prefix("actionlint", "actionlint=1.7.12") / "bin/actionlint"

    def complaints():
        done = run(actionlint, "-format={{json .}}", cwd=repository(tmp_path), env=environment())
        return [each["message"] for each in json.loads(done.stdout)]

    assert complaints() == []
    # This shows that it read the action.
    workflow.write_text(workflow.read_text().replace("sarif-file", "sarif"))
    assert 'input "sarif" is not defined in action "torchready"' in complaints()[0]


def test_actionlint_accepts_the_workflows():
    actionlint = conda_prefix("actionlint", "actionlint=1.7.12") / "bin/actionlint"
    workflows = list(ROOT.glob(".github/workflows/*.yml"))
    assert len(workflows) == 3
    subprocess.run([actionlint, *workflows], check=True)
