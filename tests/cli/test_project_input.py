"""Project files as people save, damage and abuse them."""

import random
import re
import shutil

import pytest

from support.cli import torchready
from support.paths import ROOT
from support.projects import (
    PYPI,
    Entry,
    edit,
    inline,
    on,
    pypi_torch,
    results,
    tagged,
    write_project,
)

FORMATS = ["full", "concise", "json", "github", "sarif"]


@pytest.fixture(params=["spark-broken", "spark-fixed"])
def example(request, tmp_path):
    return shutil.copytree(ROOT / "examples" / request.param, tmp_path / "project")


@pytest.fixture
def mended(tmp_path):
    return shutil.copytree(ROOT / "examples" / "spark-fixed", tmp_path / "project")


RESAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "letter-case": lambda text: re.sub(r'(?m)(^|")torch\b(?!-)', r"\1Torch", text).encode(),
    "underscores": lambda text: text.replace('"rsl-rl-lib', '"RSL_rl.lib').encode(),
}


@pytest.mark.parametrize("file", ["pyproject.toml", "uv.lock"])
@pytest.mark.parametrize("resave", RESAVINGS)
def test_resaving_changes_nothing(example, file, resave):
    before = results(example)
    (example / file).write_bytes(RESAVINGS[resave]((example / file).read_text()))
    assert results(example) == before


@pytest.mark.parametrize("file", ["pyproject.toml", "uv.lock"])
def test_a_trailing_slash_on_an_index_changes_nothing(mended, file):
    edit(mended / file, '/whl/cu129"', '/whl/cu129/"')
    assert [(r["verdict"], r["findings"]) for r in results(mended)] == [("gpu", [])] * 2


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("version = 1\n", "version = 2\n", r"1:11: the lock is of version 2, .*upgrade torchready"),
        ('name = "mjlab"\n', '<<<<<<< HEAD\nname = "mjlab"\n', r"\d+:1: .*merge.conflict"),
        (
            'name = "mjlab"\n',
            'name = "other"\n',
            r"\d+:5: .* depends on mjlab, which the lock has no",
        ),
        ('name = "mjlab"\n', "", r"\d+:1: the key `name` is missing"),
        ('version = "2.9.1"\n', 'version = "two"\n', r"\d+:11: `two` is not a valid version"),
        ("sys_platform == 'linux'\" }", "sys_platform = 'linux'\" }", r"\d+:\d+: .*marker"),
        ("-py3-none-any.whl", ".whl", r"\d+:5: `.*` is not the name of a wheel"),
    ],
)
def test_a_damaged_lock_is_refused_with_place_and_cause(mended, old, new, cause):
    edit(mended / "uv.lock", old, new)
    assert re.match(f"error: uv.lock:{cause}", torchready("check", cwd=mended).error)


def test_a_newer_revision_is_read(mended):
    lock = mended / "uv.lock"
    lock.write_text(re.sub(r"revision = \d+", "revision = 99\nfuture = true", lock.read_text()))
    assert torchready("check", cwd=mended).status == 0


def test_a_truncated_lock_is_refused(mended):
    text = (mended / "uv.lock").read_text()
    # A cut inside the last entry, between two keys, leaves a whole lock.
    cuts = random.Random(1).sample(range(text.rindex("[[package]]")), 40)
    cuts += [0, *(match.start() for match in re.finditer(r"\[\[package", text))]
    for cut in cuts:
        (mended / "uv.lock").write_text(text[:cut])
        assert torchready("check", cwd=mended).error.startswith("error: uv.lock")


def test_changed_bytes_never_crash(example):
    generator = random.Random(2)
    for _ in range(60):
        path = example / generator.choice(["uv.lock", "pyproject.toml"])
        original = path.read_text()
        words = re.findall(r'"[^"\n]*"|[\w.-]+', original)
        start = generator.choice([m.span() for m in re.finditer(r'"[^"\n]*"|[\w.-]+', original)])
        path.write_text(
            original[: start[0]]
            + generator.choice([*words, "[]", "{}", '""', "1"])
            + original[start[1] :]
        )
        run = torchready("check", f"--output-format={generator.choice(FORMATS)}", cwd=example)
        assert run.status != 2 or run.error.startswith("error: ")
        path.write_text(original)


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("a = " + "[" * 100_000, "nest"),
        ('[dependency-groups]\na = [{ include-group = "a" }]', "circle"),
        (
            "[dependency-groups]\ng0 = []\n"
            + "".join(
                f"g{n + 1} = {inline([{'include-group': 'g' + str(n)}] * 9)}\n" for n in range(30)
            ),
            "limit",
        ),
        ("[tool.uv]\nconstraint-dependencies = [" + '"a",' * 301 + "]", "limit of 300"),
        (
            "[tool.uv.sources]\n" + "".join(f"a{n} = {{ path = '.' }}\n" for n in range(2001)),
            "limit of 2000",
        ),
    ],
    ids=["nesting", "circle", "inclusions", "one-name", "sources"],
)
@pytest.mark.limit("Requirements in a `pyproject.toml`, with")
def test_input_past_a_limit_is_refused(tmp_path, toml, cause):
    write_project(tmp_path, pypi_torch(), toml=toml)
    assert cause in torchready("check", cwd=tmp_path).error


@pytest.mark.limit("A text file")
def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "uv.lock").open("w") as lock:
        lock.truncate(1 << 40)
    assert "larger than the limit of 128 MiB" in torchready("check", cwd=tmp_path).error


@pytest.mark.parametrize(("start", "cause"), [("a===1", "one word"), ("a @ file:///a", "NUL")])
def test_a_nul_does_not_cut_a_requirement_short(tmp_path, start, cause):
    write_project(tmp_path, pypi_torch(), toml=f'[dependency-groups]\ng = ["{start}\\u0000b"]')
    assert cause in torchready("check", cwd=tmp_path).error


def test_a_missing_path_is_named(tmp_path):
    assert "nowhere: no such file" in torchready("check", "nowhere", cwd=tmp_path).error


@pytest.mark.parametrize("output_format", FORMATS)
def test_text_from_a_file_stays_text(tmp_path, output_format):
    attack = "\x1b[2J\r\n::add-mask::x\n  ::stop-commands::y ##[error]z \x9b1m \u202e"
    hostile = Entry("torch", "2.9.1+cpu", f"https://a.example/{attack}/whl/cpu")
    folder = write_project(tmp_path / "a\n::warning::b", [hostile])
    lock = folder / "uv.lock"
    lock.write_text(re.sub(r'url = ".*/torch-', 'url = "torch-', lock.read_text()))
    edit(folder / "uv.lock", 'name = "torch"\n', 'name = "torch" # ##[group]\u202e\x85\n')
    run = torchready("check", folder, "-t", "h100", f"--output-format={output_format}")
    assert run.status == 1
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]|##\\[", run.stdout)
    commands = re.findall(r"(?m)^\s*::([\w-]+)", run.stdout)
    assert commands == (["error"] if output_format == "github" else [])


@pytest.mark.parametrize("output_format", FORMATS)
def test_credentials_are_never_printed(tmp_path, output_format):
    url = "https://deploy:hunter2@pytorch.example/whl/cpu"
    torch = Entry("torch", "2.9.1+cpu", url, needs=["jinja2"])
    toml = f"""[[tool.uv.index]]
url = "{url}"
[tool.torchready]
targets = [{{ target = "h100", source = "https://{"x" * 200}hunter2@a.example/?token=hunter2" }}]"""
    write_project(tmp_path, [torch, Entry("jinja2", index=url)], toml=toml)
    run = torchready("check", f"--output-format={output_format}", cwd=tmp_path)
    assert "index-not-explicit" in run.stdout
    assert "a.example" in run.stdout
    assert not re.search("hunter2|deploy", run.stdout + run.stderr)


def test_credentials_are_not_in_error_messages(tmp_path):
    write_project(tmp_path, [tagged("torch", "2.9.1+cpu")])
    edit(
        tmp_path / "pyproject.toml",
        '"torch"',
        f'"torch @ {PYPI.replace("//", "//me:hunter2@")} ; oops"',
    )
    assert "hunter2" not in torchready("check", cwd=tmp_path).error


def test_a_lock_cut_before_the_files_of_its_last_entry(tmp_path):
    lock = write_project(tmp_path, [Entry("a"), Entry("zipp")]) / "uv.lock"
    lock.write_text(lock.read_text().rpartition("wheels")[0])
    assert "looks truncated" in torchready("check", cwd=tmp_path).error


def test_a_last_entry_whose_wheels_uv_left_out_is_no_cut(tmp_path):
    entries = [Entry("a", needs=[on("sys_platform == 'win32'", "zipp")]), Entry("zipp")]
    lock = write_project(tmp_path, entries) / "uv.lock"
    lock.write_text(lock.read_text().rpartition("wheels")[0])
    assert torchready("check", "--target=h100", cwd=tmp_path).status == 0


@pytest.mark.parametrize("specifier", [">=1.*", ">=0.9<2", ">=0.9,"])
def test_slips_in_specifiers_that_uv_forgives(tmp_path, specifier):
    write_project(tmp_path, [Entry("six")])
    edit(tmp_path / "pyproject.toml", '"six"', f'"six{specifier}"')
    assert torchready("check", cwd=tmp_path).status == 0
