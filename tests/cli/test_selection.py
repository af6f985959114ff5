"""Extras, groups, conflicts and workspaces."""

import pytest

from support.cli import torchready
from support.projects import (
    ON_LINUX,
    Entry,
    finding,
    on,
    pypi_torch,
    result,
    summary,
    tagged,
    write_project,
)

CPU, GPU = "extra == 'extra-3-app-cpu'", "extra == 'extra-3-app-gpu'"
CONFLICTS = "conflicts = [[{ package = 'app', extra = 'cpu' }, { package = 'app', extra = 'gpu' }]]"


@pytest.fixture
def flavors(tmp_path):
    """torch is in the dependencies, and in two extras that each have a source."""
    default, cuda_runtime = pypi_torch()
    cpu, gpu = tagged("torch", "2.9.1+cpu"), tagged("torch", "2.9.1+cu129")
    neither = f"{CPU} and {GPU} or ({CPU.replace('==', '!=')} and {GPU.replace('==', '!=')})"
    return write_project(
        tmp_path,
        [default, cuda_runtime, cpu, gpu],
        needs=[default.edge(neither), cpu.edge(CPU), gpu.edge(GPU)],
        extras={"cpu": [cpu.edge()], "gpu": [gpu.edge()]},
        head=CONFLICTS,
    )


def test_without_an_extra_no_source_applies(flavors):
    bare = result(flavors, "linux-x86_64,gpu=none")
    assert summary(bare) == ["cpu", "note unused-cuda"]
    assert "install with `--extra cpu`" in finding(bare, "unused-cuda")["help"]
    assert summary(result(flavors, "linux-x86_64,gpu=none", "--extra=CPU")) == ["cpu"]
    assert summary(result(flavors, "dgx-spark", "--extra=gpu")) == ["gpu"]


def test_the_text_says_which_extras_give_another_torch(flavors):
    text = torchready("check", "--target=h100", cwd=flavors).stdout
    assert "`--extra cpu` gives torch 2.9.1+cpu\n" in text
    assert "`--extra gpu` gives torch 2.9.1+cu129\n" in text


@pytest.mark.parametrize("flags", [["--all-extras"], ["--extra=cpu", "--extra=gpu"]])
def test_conflicting_extras_are_refused(flavors, flags):
    error = torchready("check", *flags, cwd=flavors).error
    assert "uv.lock:3:14: extra `cpu` and extra `gpu` are declared to conflict" in error


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--extra=gup", "pyproject.toml: the project has no extra `gup`; did you mean `gpu`?"),
        ("--extra=training", "no extra `training`; it has cpu and gpu"),
        ("--group=docs", "no group `docs`"),
        ("--package=other", "no member `other`"),
    ],
)
def test_unknown_names_are_refused(flavors, flag, cause):
    assert cause in torchready("check", flag, cwd=flavors).error


def test_an_alias_extra_that_loses_cudnn(tmp_path):
    cudnn = Entry("nvidia-cudnn-cu13")
    inner = on(f"({ON_LINUX} and {GPU}) or ({CPU} and {GPU})", cudnn.name)
    torch = tagged("torch", "2.9.1+cu130", needs=[inner])
    extras = {"gpu": ["torch"], "alias": ["torch"]}
    write_project(tmp_path, [torch, cudnn], needs=[], extras=extras, head=CONFLICTS)
    assert summary(result(tmp_path, "rtx-a6000", "--extra=gpu")) == ["gpu"]
    assert summary(result(tmp_path, "rtx-a6000,os=windows", "--extra=alias")) == ["gpu"]
    lost = result(tmp_path, "rtx-a6000", "--extra=alias")
    assert summary(lost) == ["fails", "error missing-library"]
    assert "without nvidia-cudnn-cu13" in finding(lost, "missing-library")["message"]


@pytest.mark.parametrize(
    ("toml", "flags", "count"),
    [
        ("", [], 1 + 2),
        ("", ["--no-dev"], 1),
        ("", ["--no-default-groups", "--group=docs"], 1 + 4),
        ("", ["--only-group=docs"], 4),
        ("", ["--all-groups", "--no-group=dev"], 1 + 4),
        ('[tool.uv]\ndefault-groups = ["docs"]', [], 1 + 4),
        ('[tool.uv]\ndefault-groups = "all"', [], 1 + 2 + 4),
    ],
)
def test_groups(tmp_path, toml, flags, count):
    entries = [Entry(name) for name in "abcdefg"]
    groups = {"dev": list("bc"), "docs": list("defg")}
    write_project(tmp_path, entries, needs=["a"], groups=groups, toml=toml)
    assert result(tmp_path, "linux-x86_64", *flags)["packages"] == count


@pytest.fixture
def workspace(tmp_path):
    write_project(
        tmp_path, pypi_torch(), needs=[], head='[manifest]\nmembers = ["app", "gone", "trainer"]'
    )
    with (tmp_path / "uv.lock").open("a") as lock:
        for name in ("gone", "trainer"):
            lock.write(
                f'[[package]]\nname = "{name}"\nversion = "1"\n'
                f'source = {{ editable = "packages/{name}" }}\n'
            )
            lock.write('dependencies = [{ name = "torch" }]\n')
    member = tmp_path / "packages" / "trainer"
    (member / "src").mkdir(parents=True)
    (member / "pyproject.toml").write_text(
        '[project]\nname = "trainer"\nversion = "1"\ndependencies = ["torch"]'
    )
    return tmp_path


def test_a_member_is_chosen_by_name_or_by_folder(workspace):
    assert result(workspace, "h100")["verdict"] == "none"
    assert result(workspace, "h100", "--package=gone")["verdict"] == "gpu"
    assert result(workspace, "h100", "--all-packages")["packages"] == 2
    inside = result(workspace / "packages" / "trainer" / "src", "h100")
    assert (inside["subject"], inside["verdict"]) == ("../../../uv.lock", "gpu")


def test_a_project_inside_a_workspace_is_not_thereby_a_member(workspace):
    (workspace / "other").mkdir()
    (workspace / "other" / "pyproject.toml").write_text('[project]\nname = "other"')
    checked = result(workspace, "h100", "other")
    assert (checked["subject"], checked["packages"]) == ("other/pyproject.toml", 0)


def test_a_lock_can_be_checked_without_its_manifest(tmp_path):
    write_project(tmp_path, pypi_torch())
    (tmp_path / "pyproject.toml").unlink()
    (tmp_path / "uv.lock").rename(tmp_path / "old.lock")
    assert summary(result(tmp_path, "h100", "old.lock")) == ["gpu"]
