"""Runs the commands in the docs, in a copy of examples/ that also has the files they mention.

Each must do its job, and print what a `console` block shows, where `...` stands for anything. A
comment before a block can move it to a folder, `<!-- in: extensions -->`, or name the test that
runs a command for which this one lacks the time or the cluster: `<!-- test: FILE::NAME -->`.
"""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from support.binaries import library, wheel
from support.cli import environment, torchready
from support.environments import current_torch, site_of
from support.paths import BUILD, ROOT
from support.standins import standins

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("[de]*/README.md")])
BLOCK = re.compile(r"(?ms)(?:^<!-- (in|test): ([^\n]*?) -->\n+)?^```(console|sh)\n(.*?)^```")
BLOCKS = {
    f"{page.stem}-{number}": block
    for page in PAGES
    for number, block in enumerate(BLOCK.findall(page.read_text()), start=1)
}
TRAIN = """\
import os, torch
print(torch.cuda.is_available())
if os.fork() == 0:
    torch.zeros(1, device="cuda")
os.wait()
"""


def commands(kind, text):
    """Each command, with what it is shown to print."""
    text = text.replace("\\\n", " ")
    if kind == "sh":
        return [(line, "") for line in text.splitlines() if line]
    return [piece.partition("\n")[::2] for piece in re.split(r"(?m)^\$ ", text)[1:]]


def shows(shown, printed):
    pieces = re.split(r"\s*\.\.\.\s*", shown.strip())
    return re.fullmatch("(?s)" + ".*".join(map(re.escape, pieces)), printed.strip())


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs") / "examples"
    shutil.copytree(ROOT / "examples", folder)
    (folder / ".venv").symlink_to(current_torch())
    (folder / "torchvision").symlink_to(site_of(current_torch()) / "torchvision")
    (folder / "train.py").write_text(TRAIN)
    (folder / "mylibrary.py").write_text("import torch\n")
    members = {
        "ext/libops.so": library(folder / "build" / "libops.so").read_bytes(),
        "ext-1.0.dist-info/METADATA": "Name: ext\nVersion: 1.0\n",
    }
    (folder / "dist").mkdir()
    wheel(folder / "dist" / "ext-1.0-cp312-cp312-linux_x86_64.whl", members)
    venv = [sys.executable, "-m", "venv", "--without-pip", "--copies"]
    subprocess.run([*venv, folder / "rootfs" / "opt" / "venv"], check=True)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in ("init -q --initial-branch=main", "add spark-*", "commit -q --message=start"):
        subprocess.run([*git, *step.split()], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("name", [name for name, block in BLOCKS.items() if block[0] != "test"])
def test_a_block_runs_as_shown(name, examples, tmp_path):
    _, where, kind, text = BLOCKS[name]
    folder = shutil.copytree(examples, tmp_path / "examples", symlinks=True) / where
    variables = environment({"HOME": tmp_path})
    variables["PATH"] = f"{BUILD}:{variables['PATH']}"
    if name.startswith("probe"):
        variables |= standins(*[{"name": "Tesla T4", "arch": 75, "memory": 15 << 30}] * 2)
    for command, shown in commands(kind, text):
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=folder,
            env=variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        assert done.returncode in (0, 1) or shown.startswith("error"), f"{command}\n{done.stdout}"
        assert not shown or shows(shown, done.stdout), f"{command}\n{done.stdout}"


@pytest.mark.parametrize("name", [name for name, block in BLOCKS.items() if block[0] == "test"])
def test_any_other_block_has_its_test_and_valid_options(name):
    _, tests, kind, text = BLOCKS[name]
    for test in tests.split():
        file, _, function = test.partition("::")
        assert f"def {function}(" in (ROOT / "tests" / file).read_text()
    for command, _ in commands(kind, text):
        words = shlex.split(command.partition(" > ")[0], comments=True)
        if words[0] == "torchready":
            assert torchready(*words[1:], "--help").status == 0, command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in {re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings}, path
