"""The output formats of `check`, and `explain`."""

import re
import subprocess
import sys

import pytest

from support.cli import environment, torchready
from support.paths import EXECUTABLE, ROOT
from support.projects import X86, Entry, pypi_torch, tagged, write_project

BROKEN = ROOT / "examples" / "spark-broken"


def check(folder, *flags, env=None):
    return torchready("check", *flags, cwd=folder, env=env)


def test_the_demo_finds_the_fault_and_its_fix():
    demo = subprocess.check_output(
        [ROOT / "scripts/demo.sh", EXECUTABLE], env=environment(), text=True
    )
    assert demo.index("error[cpu-only-torch]") < demo.index("No findings.")


def test_the_pages_of_output_and_the_picture_are_current(tmp_path):
    for script, place in (("output_reference", tmp_path), ("picture", tmp_path / "check.svg")):
        command = [sys.executable, ROOT / f"scripts/{script}.py", EXECUTABLE, place]
        subprocess.run(command, env=environment(), check=True)
    made = {path.name: path.read_text() for path in tmp_path.iterdir()}
    kept = {name: next(ROOT.glob(f"docs/**/{name}")).read_text() for name in made}
    assert (len(made), made) == (4, kept), "run `make docs`"


def test_a_finding_is_shown_once_with_one_block_to_paste(tmp_path):
    write_project(tmp_path, pypi_torch())
    text = check(tmp_path).stdout
    assert text.count("warning[cpu-only-torch]") == 1
    assert "= on: linux-aarch64 and windows-x86_64\n" in text
    assert re.search(r'\n\d+ \| name = "torch"\n +\| \^{14}\n', text)
    assert text.count("[tool.uv.sources]") == 1
    assert """platform_machine == 'aarch64') or sys_platform == 'win32'" },""" in text


def test_the_libraries_of_a_torch_without_a_wheel_are_only_named(tmp_path):
    libraries = [Entry(f"nvidia-{name}-cu12", platforms=(X86,)) for name in ("cublas", "nccl")]
    torch = tagged("torch", "2.8.0+cu128", (X86,), needs=[entry.name for entry in libraries])
    text = check(write_project(tmp_path, [torch, *libraries]), "-t", "gh200").stdout
    assert text.count("error[no-wheel]") == 1
    assert "= likewise: nvidia-cublas-cu12, nvidia-nccl-cu12\n" in text


def test_a_long_line_is_cut_around_the_place(tmp_path):
    settings = f'[tool.torchready]\ntargets = [{" " * 5000}{{ target = "h100", source = "pypi" }}]'
    text = check(write_project(tmp_path, [tagged("torch", "2.9.1+cu128")], toml=settings)).stdout
    line, underline = re.search(r"\n(\d+ \| \.\.\..*)\n(.*)\n", text).groups()
    assert len(line) < 120
    assert line[underline.index("^") : underline.rindex("^") + 1] == '"pypi"'


def test_concise():
    lines = check(BROKEN, "--output-format=concise").stdout.splitlines()
    assert lines[:2] == [
        "uv.lock: dgx-spark: cpu, torch 2.9.1 (cpu)",
        "uv.lock: a100,driver=570: gpu, torch 2.9.1 (cu128)",
    ]
    assert re.fullmatch(r"pyproject.toml:\d+:1: error\[ineffective-source\]: .*", lines[2])
    assert re.fullmatch(r"uv.lock:\d+:1: error\[cpu-only-torch\]: .* \(on dgx-spark\)", lines[3])
    assert lines[4:] == ["Found 2 errors."]


def test_github():
    first, second = check(BROKEN, "--output-format=github").stdout.splitlines()
    assert re.match(
        r"::error file=pyproject.toml,line=\d+,col=1,title=torchready \(ineffective-source\)::",
        first,
    )
    assert "%0Aon: dgx-spark%0A" in second


def test_sarif():
    (run,) = check(BROKEN, "--output-format=sarif").json["runs"]
    assert [(r["ruleId"], r["level"]) for r in run["results"]] == [
        ("ineffective-source", "error"),
        ("cpu-only-torch", "error"),
    ]
    assert {r["ruleId"] for r in run["results"]} < {r["id"] for r in run["tool"]["driver"]["rules"]}
    location = run["results"][1]["locations"][0]["physicalLocation"]
    lines = (BROKEN / location["artifactLocation"]["uri"]).read_text().splitlines()
    assert lines[location["region"]["startLine"] - 1] == 'name = "torch"'


@pytest.mark.parametrize(
    ("flags", "env", "colored"),
    [
        ([], {}, False),
        (["--color=always"], {"NO_COLOR": "1"}, True),
        ([], {"FORCE_COLOR": "1"}, True),
        ([], {"FORCE_COLOR": "1", "NO_COLOR": "1"}, False),
        (["--color", "never"], {"FORCE_COLOR": "1"}, False),
    ],
)
def test_color(flags, env, colored):
    assert ("\x1b[" in check(BROKEN, *flags, env=env).stdout) == colored


def test_every_rule_is_explained_with_examples():
    rules = torchready("explain", "--output-format=json").json["rules"]
    assert {"cpu-only-torch", "stale-lock", "file-conflict"} <= {rule["name"] for rule in rules}
    for rule in rules:
        assert all(rule[part] for part in ("summary", "details", "bad", "good")), rule["name"]
    text = torchready("explain", "ineffective-source").stdout
    assert re.search(r"(?s)direct.*\nBad:\n.*\nGood:\n", text)
    assert "did you mean `no-kernel`?" in torchready("explain", "no-kernels").error


def test_the_rule_reference_is_current(tmp_path):
    script = ROOT / "scripts" / "rule_reference.py"
    subprocess.run([sys.executable, script, EXECUTABLE, tmp_path / "rules.md"], check=True)
    page = (tmp_path / "rules.md").read_text()
    assert "| [`no-kernel`](#no-kernel) | error | `fails` | A package has no code" in page
    assert page == (ROOT / "docs/reference/rules.md").read_text(), "run `make docs`"
