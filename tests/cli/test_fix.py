"""The edits of `check --fix`. That uv then locks them is in tests/real/test_fix_with_uv.py."""

import shutil
import subprocess

import pytest
import tomllib

from support.cli import torchready
from support.paths import EXECUTABLE, ROOT
from support.projects import (
    EVERY_PLATFORM,
    ON_LINUX,
    PYTORCH,
    Entry,
    edit,
    index,
    pypi_torch,
    tagged,
    write_project,
)

HEAD = '[project]\nname = "app"\nversion = "0.1"\nrequires-python = "==3.12.*"\n'
ON_ARM = "sys_platform == 'linux' and platform_machine == 'aarch64'"
OFF_ARM = "sys_platform != 'linux' or platform_machine != 'aarch64'"
FOR_ARM = {"index": "pytorch-cu129", "marker": ON_ARM}
PINNED = 'dependencies = ["torch==2.9.1"]\n'


def fix(folder, *arguments):
    return torchready("check", "--fix", "--output-format=json", *arguments, cwd=folder).json


def outcomes(report):
    return [f"{found['status']} {found['rule']}" for found in report["fixes"]]


def fixed(folder, toml, *arguments, entries=None, **more):
    """The manifest after a fix, by default for the Spark."""
    write_project(folder, entries or [Entry("mjlab", needs=["torch"]), *pypi_torch()], **more)
    manifest = folder / "pyproject.toml"
    manifest.write_bytes(toml.encode())
    arguments = arguments or ["--target=dgx-spark"]
    report = fix(folder, *arguments)
    assert report["changes"], report["fixes"]
    return manifest.read_bytes().decode()


@pytest.fixture
def broken(tmp_path):
    return shutil.copytree(ROOT / "examples" / "spark-broken", tmp_path / "app")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('["mjlab"]', '["mjlab", "torch==2.9.1"]'),
        ("[ 'mjlab', ] # why", "[ 'mjlab', 'torch==2.9.1', ] # why"),
        (
            '[\n\t"mjlab", # why\n\t# "old",\n]',
            '[\n\t"mjlab", # why\n\t"torch==2.9.1",\n\t# "old",\n]',
        ),
        ('[\n  "mjlab" # why, ]\n]', '[\n  "mjlab", # why, ]\n  "torch==2.9.1"\n]'),
        ('[\n  "mjlab"]', '[\n  "mjlab",\n  "torch==2.9.1"]'),
        ('["mjlab", "Torch[opt] >= 2.7"]', '["mjlab", "Torch[opt] ==2.9.1"]'),
        (
            '["mjlab", "torch (>=2.7) ; python_version >= \\"3\\""]',
            '["mjlab", "torch ==2.9.1 ; python_version >= \\"3\\""]',
        ),
    ],
)
def test_an_array_keeps_its_layout(tmp_path, before, after):
    text = fixed(tmp_path, f"{HEAD}dependencies = {before}\n")
    assert text.startswith(f"{HEAD}dependencies = {after}\n\n[tool.uv.sources]\n")


def test_a_whole_edit_is_in_the_style_of_the_file(tmp_path):
    start = HEAD + 'dependencies = [\n  "torch==2.9.1", # é\n]\n\n[tool.uv]\npackage = false # no\n'
    end = "\n# About ruff\n[tool.ruff]\nfix = true"
    added = (
        "\n[tool.uv.sources]\n"
        f'torch = [\n  {{ index = "pytorch-cu129", marker = "{ON_ARM}" }},\n]\n'
        '\n[[tool.uv.index]]\nname = "pytorch-cu129"\n'
        'url = "https://download.pytorch.org/whl/cu129"\nexplicit = true\n'
    )
    assert fixed(tmp_path, start + end) == start + added + end
    windows = "\ufeff" + (start + end).replace("\n", "\r\n")
    assert fixed(tmp_path, windows) == "\ufeff" + (start + added + end).replace("\n", "\r\n")


CPU_INDEX = f'{{ name = "cpu", url = "{PYTORCH}/cpu", explicit = true }}'


@pytest.mark.parametrize(
    "toml",
    [
        f"[tool]\nuv = {{ index = [{CPU_INDEX}] }} # kept\n",
        f"[tool]\nuv.index = [{CPU_INDEX}] # kept\nother = 1\n",
        f"[tool.uv]\nsources = {{}} # kept\nindex = [\n  {CPU_INDEX}\n]\n",
        f"[tool.uv]\nsources.other = {{ path = 'x' }} # kept\nindex = [{CPU_INDEX}]\n",
        "[tool.uv.sources.other] # kept\npath = 'x'\n" + index("cpu"),
        index("cpu") + "[tool.ruff] # kept\n[tool.uv.sources]",
    ],
)
def test_every_form_of_table_takes_a_source_and_the_projects_mirror(tmp_path, toml):
    text = fixed(tmp_path, HEAD + PINNED + toml)
    uv = tomllib.loads(text)["tool"]["uv"]
    assert uv["sources"]["torch"] == [FOR_ARM]
    assert uv["index"][1] == {"name": "pytorch-cu129", "url": f"{PYTORCH}/cu129", "explicit": True}
    assert "# kept" in text


@pytest.mark.parametrize(
    "source",
    [
        '[tool.uv.sources]\ntorch = { index = "cpu" } # kept\n',
        '[tool.uv.sources]\n"Torch" = [{ index = "cpu" }] # kept\n',
        '[tool.uv.sources.torch]\nindex = "cpu" # kept\n',
        '[[tool.uv.sources.torch]]\nindex = "cpu" # kept\n',
        '[tool.uv]\nsources = { torch = { index = "cpu" } } # kept\n',
    ],
)
def test_a_source_for_all_gives_up_one_platform(tmp_path, source):
    entries = [tagged("torch", "2.9.1+cpu")]
    text = fixed(tmp_path, HEAD + PINNED + source + index("cpu"), entries=entries)
    (torch,) = tomllib.loads(text)["tool"]["uv"]["sources"].values()
    assert torch == [{"index": "cpu", "marker": OFF_ARM}, FOR_ARM]
    assert "# kept" in text


def test_a_source_that_is_not_needed_goes(tmp_path):
    source = f'[tool.uv.sources]\ntorch = {{ index = "cpu", marker = "{ON_LINUX}" }} # kept\n'
    toml = HEAD + PINNED + source + index("cpu")
    entries = [tagged("torch", "2.11.0+cpu")]
    text = fixed(
        tmp_path,
        toml.replace("2.9.1", "2.11.0"),
        "--target=h100",
        "--target=gh200",
        entries=entries,
    )
    assert "[tool.uv.sources]\n# kept\n" in text


def test_a_mac_is_taken_off_a_cuda_index(tmp_path):
    toml = HEAD + PINNED + '[tool.uv.sources]\ntorch = { index = "cu128" }\n' + index("cu128")
    text = fixed(tmp_path, toml, "--target=macos-arm64", entries=[tagged("torch", "2.9.1+cu128")])
    assert text == toml.replace('"cu128" }', """"cu128", marker = "sys_platform != 'darwin'" }""")


def test_a_pin_leaves_the_pythons_that_have_another_release(tmp_path):
    new, runtime = pypi_torch()
    old = Entry("torch", "2.8.0", platforms=EVERY_PLATFORM, pythons=("cp39",))
    needs = [new.edge("python_version >= '3.10'"), old.edge("python_version < '3.10'")]
    toml = HEAD.replace("==3.12.*", ">=3.9") + 'dependencies = ["torch"]\n'
    text = fixed(tmp_path, toml, entries=[new, old, runtime], needs=needs, python=">=3.9")
    marker = f"{ON_ARM} and python_version >= '3.10'"
    assert tomllib.loads(text)["project"]["dependencies"] == ["torch", f"torch==2.9.1; {marker}"]
    assert tomllib.loads(text)["tool"]["uv"]["sources"]["torch"][0]["marker"] == marker


def test_a_marker_that_is_never_right_is_respelt_with_its_opposite(tmp_path):
    source = """[tool.uv.sources]\ntorch = [
      { index = "cu128", marker = 'sys_platform=="windows"' },
      { index = "cpu", marker = "sys_platform != 'windows'" },\n]\n"""
    toml = HEAD + PINNED + source + index("cpu") + index("cu128")
    text = fixed(
        tmp_path, toml, "--target=linux-x86_64,gpu=none", entries=[tagged("torch", "2.9.1+cpu")]
    )
    assert text == toml.replace("windows", "win32")


def test_the_configured_targets_are_not_broken_for_a_named_one(tmp_path):
    entries = pypi_torch("2.11.0", "13.0", ON_LINUX)
    write_project(tmp_path, entries, toml='[tool.torchready]\ntargets = ["b200"]')
    (only,) = fix(tmp_path, "--target=v100")["fixes"]
    assert (only["status"], only["reason"]) == ("unsafe", "it moves torch from 2.11.0 to 2.10.0")


@pytest.mark.parametrize(
    ("toml", "arguments", "reason"),
    [
        ('dynamic = ["dependencies"]\n', "--target=dgx-spark", "dynamic"),
        (PINNED + "[tool.uv]\nno-sources = true\n", "--target=dgx-spark", "no-sources"),
        (PINNED, "--target=gtx-1080-ti --target=b200", "no one build supports all"),
        (PINNED, "--target=gpu=2.0", "build torch from source"),
        ('dependencies = ["torch==2.8.0"]\n', "--target=dgx-spark", "relock first"),
        (
            PINNED + '[tool.uv.sources]\ntorch = { path = "t.whl" }\n',
            "--target=dgx-spark",
            "a path",
        ),
        (
            PINNED + '[tool.uv.sources]\ntorch.index = "cpu"\n' + index("cpu"),
            "--target=dgx-spark",
            "by hand",
        ),
    ],
)
def test_what_takes_a_person_is_declined_with_a_reason(tmp_path, toml, arguments, reason):
    write_project(tmp_path, pypi_torch())
    (tmp_path / "pyproject.toml").write_text(HEAD + toml)
    report = fix(tmp_path, "--unsafe-fixes", *arguments.split())
    (only,) = report["fixes"]
    assert (only["status"], report["changes"]) == ("declined", [])
    assert reason in only["reason"]
    assert (tmp_path / "pyproject.toml").read_text() == HEAD + toml


def test_a_cpu_source_stays_where_no_gpu_is_named(tmp_path):
    cpu, cuda = tagged("torch", "2.9.1+cpu"), tagged("torch", "2.9.1+cu128")
    needs = [cuda.edge(ON_LINUX), cpu.edge("sys_platform == 'win32'")]
    source = """[tool.uv.sources]\ntorch = [{ index = "cu128", marker = "sys_platform == 'linux'" },
        { index = "cpu", marker = "sys_platform == 'win32'" }]\n"""
    write_project(tmp_path, [cpu, cuda], needs=needs, toml=source + index("cpu") + index("cu128"))
    assert outcomes(fix(tmp_path)) == ["declined cpu-only-torch"]


def test_an_ignored_finding_is_not_fixed(broken):
    report = fix(broken, "--ignore=ineffective-source,cpu-only-torch")
    assert (report["fixes"], report["changes"]) == ([], [])


def test_a_project_with_no_lock_is_fixed_by_what_uv_would_take(tmp_path):
    (tmp_path / "pyproject.toml").write_text(HEAD + 'dependencies = ["torch<2.10"]\n')
    assert (
        "--installer uv"
        in fix(tmp_path, "--target=dgx-spark", "--installer=pip")["fixes"][0]["reason"]
    )
    (result,) = fix(tmp_path, "--target=dgx-spark", "--installer=uv")["results"]
    assert (result["verdict"], result["torch"]["version"]) == ("gpu", "2.9.1+cu129")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be"])
def test_the_file_keeps_its_encoding_mode_and_link(broken, encoding):
    manifest, real = broken / "pyproject.toml", broken.parent / "real.toml"
    text = ("\ufeff" if "16" in encoding else "") + "# é 🚀\n" + manifest.read_text()
    real.write_text(text, encoding=encoding)
    real.chmod(0o640)
    manifest.unlink()
    manifest.symlink_to(real)
    lock = (broken / "uv.lock").read_bytes()
    assert outcomes(fix(broken)) == ["fixed ineffective-source"]
    expected = text.replace('"mjlab",\n', '"mjlab",\n    "torch==2.9.1",\n')
    assert real.read_bytes() == expected.encode(encoding)
    assert (manifest.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert (broken / "uv.lock").read_bytes() == lock
    assert sorted(path.name for path in broken.parent.iterdir()) == ["app", "real.toml"]


def test_a_fix_reports_the_project_as_it_then_is(broken):
    run = torchready("check", "--fix", ".", "uv.lock", cwd=broken)
    assert (run.status, "stale-lock" in run.stdout) == (1, True)
    assert run.stderr.splitlines() == [
        "fixed[ineffective-source] pyproject.toml: make torch a direct dependency, so that its"
        " source applies",
        "the lock is not edited: run `uv lock`, then check again",
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_diff_writes_nothing_and_applies_as_a_patch(broken, line_end):
    manifest = broken / "pyproject.toml"
    edit(manifest, "    ", "\t")
    original = manifest.read_text().rstrip().replace("\n", line_end).encode()
    manifest.write_bytes(original)
    targets = ["--target=dgx-spark", "--target=rtx-4090,os=windows"]
    diff = subprocess.run(
        [EXECUTABLE, "check", "--diff", *targets], cwd=broken, capture_output=True, check=False
    )
    assert (diff.returncode, manifest.read_bytes()) == (1, original)
    subprocess.run(["git", "apply"], input=diff.stdout, cwd=broken, check=True)
    patched = manifest.read_bytes()
    manifest.write_bytes(original)
    fix(broken, *targets)
    assert manifest.read_bytes() == patched != original


def test_a_diff_hides_the_credentials_that_a_fix_keeps(tmp_path):
    write_project(tmp_path, pypi_torch(), toml=index("cpu").replace("//", "//me:secret@"))
    diff = torchready("check", "--diff", "--target=dgx-spark", cwd=tmp_path)
    assert ("cu129" in diff.stdout, "secret" in diff.stdout + diff.stderr) == (True, False)
    fix(tmp_path, "--target=dgx-spark")
    assert "me:secret@pytorch.example/whl/cu129" in (tmp_path / "pyproject.toml").read_text()


def test_a_sound_project_has_no_diff():
    run = torchready("check", "--diff", cwd=ROOT / "examples" / "spark-fixed")
    assert (run.status, run.stdout) == (0, "")


def test_unsafe_fixes_alone_is_refused(broken):
    assert "goes with --fix" in torchready("check", "--unsafe-fixes", cwd=broken).error


def test_one_run_mends_a_hundred_findings_of_a_rule(tmp_path):
    write_project(tmp_path, [Entry("six")])
    lines = "".join(f"""  "p{n}; sys_platform == 'windows'",\n""" for n in range(102))
    (tmp_path / "pyproject.toml").write_text(f"{HEAD}dependencies = [\n{lines}]\n")
    assert outcomes(fix(tmp_path)) == ["fixed marker-gap"] * 100 + ["declined marker-gap"]
    assert outcomes(fix(tmp_path)) == ["fixed marker-gap"] * 2


@pytest.mark.parametrize(("count", "status"), [(190, "fixed"), (210, "declined")])
def test_two_hundred_lists_are_searched_for_a_package(tmp_path, count, status):
    entries = [Entry("six"), Entry("mjlab", needs=["torch"]), *pypi_torch()]
    extras = {f"e{n}": ["six"] for n in range(count)} | {"gpu": ["mjlab"]}
    source = '[tool.uv.sources]\ntorch = { index = "cu128" }\n' + index("cu128")
    write_project(tmp_path, entries, needs=["six"], extras=extras, toml=source)
    assert outcomes(fix(tmp_path)) == [f"{status} ineffective-source"]
    assert ('"mjlab", "torch==2.9.1"' in (tmp_path / "pyproject.toml").read_text()) == (count < 200)
