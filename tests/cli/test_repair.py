"""One repair for the whole stack: in `check`, `--fix` and `pick`."""

import random
import resource
import signal
import subprocess

import pytest

from support.cli import torchready
from support.paths import EXECUTABLE
from support.projects import finding, result, results, summary
from support.tiny_environment import TinyEnvironment
from support.unlocked import pyproject, write

OLD_T4 = "t4,driver=535,python=3.12"


def typed(folder, requirements, target):
    write(folder, "\n".join(requirements.split()))
    return result(folder, target)


@pytest.mark.parametrize(
    ("requirements", "target", "expected"),
    [
        ("vllm", OLD_T4, {"vllm": "0.19.1", "torch": "2.10.0"}),
        ("torch==2.10.0 torchcodec", "h100", {"torchcodec": "0.10.0"}),
        ("jax[cuda13]==0.10.2", "a100,driver=535", {"jax": "0.10.2"}),
        (
            "cupy-cuda13x==14.1.1",
            "a100,driver=535",
            {"cupy-cuda12x": "14.1.1", "cupy-cuda13x": None},
        ),
        ("torch==2.9.1 torchvision==0.21.0 torchaudio==2.6.0", "a100", {"torch": "2.6.0"}),
        ("torch==2.9.1 torchvision==0.21.0", "a100", {"torchvision": "0.24.1"}),
        ("torch==2.2.2 torchvision", "a100", {"numpy": ""}),
    ],
)
def test_the_smallest_change(tmp_path, requirements, target, expected):
    repair = typed(tmp_path, requirements, target)["repair"]
    assert expected.items() <= repair["packages"].items()
    assert "vllm" in requirements or repair["packages"].keys() == expected.keys()


def test_a_healthy_stack_has_none(tmp_path):
    assert typed(tmp_path, "torch==2.9.1", "a100")["repair"] is None


def test_it_is_shown_once_after_the_findings_and_the_help_agrees(tmp_path):
    pyproject(tmp_path, '"vllm"', "[tool.uv]")
    checked = result(tmp_path, OLD_T4)
    (command,) = checked["repair"]["commands"]
    assert command[:2] == ["uv", "add"]
    assert " ".join(command) in checked["findings"][0]["help"]
    text = torchready("check", f"--target={OLD_T4}", cwd=tmp_path).stdout
    assert text.count("uv add") == 1
    assert text.index("error[") < text.index("repair: use vllm 0.19.1 (down from")


def test_only_the_line_that_applies_is_replaced(tmp_path):
    lines = """ "torch==2.11.0; sys_platform == 'linux'", "torch==2.2.2; os_name == 'nt'" """
    pyproject(tmp_path, f'{lines}, "xformers==0.0.34"', "[tool.uv]")
    write(tmp_path, "3.12", ".python-version")
    commands = result(tmp_path, "a100")["repair"]["commands"]
    assert not [word for command in commands for word in command if "nt" in word.split("'")]
    pyproject(tmp_path, f'{lines}, "vllm"', "[tool.uv]")
    add, lock = result(tmp_path, OLD_T4)["repair"]["commands"]
    assert "torch==2.10.0; sys_platform == 'linux'" in add
    assert lock == ["uv", "lock"]


def test_the_users_own_bound_stays(tmp_path):
    assert typed(tmp_path, "vllm>=0.30", OLD_T4)["repair"] is None
    text = torchready("check", f"--target={OLD_T4}", cwd=tmp_path).stdout
    assert "no known release of vllm>=0.30 works" in text


def test_it_covers_all_the_targets(tmp_path):
    write(tmp_path, "torch")
    both = results(tmp_path, "--target=a100,driver=535", "--target=rtx-5090")
    assert "+cu12" in both[0]["repair"]["packages"]["torch"]
    assert "+cu126" not in both[0]["repair"]["packages"]["torch"]


@pytest.mark.parametrize("target", ["macos-arm64", "rtx-4090,os=windows"])
def test_a_package_for_linux_alone_takes_one_marker(tmp_path, target):
    checked = typed(tmp_path, "vllm", target)
    assert checked["verdict"] == "fails"
    assert "sys_platform == 'linux'" in finding(checked, "no-wheel")["help"]


def repair_of_installed(folder, pins, target):
    options = [f"--target={target},driver=580,python=3.11", "--output-format=json"]
    run = torchready("check", "-", *options, cwd=folder, stdin="\n".join(pins.split()))
    return run.json["results"][0]["repair"]


def test_what_is_installed_is_not_added(tmp_path):
    pins = "onnxruntime-gpu==1.32.0 nvidia-cublas==13.11.0.59 nvidia-curand==10.4.5.76"
    (command,) = repair_of_installed(tmp_path, pins, "b200")["commands"]
    assert command[2:] == ["onnxruntime-gpu==1.28.0", "nvidia-cuda-runtime", "nvidia-cudnn-cu13"]


def test_what_a_file_already_names_keeps_its_pin(tmp_path):
    pins = "onnxruntime-gpu==1.32.0 nvidia-cublas==13.11.0.59 nvidia-curand==10.4.5.76"
    repair = typed(tmp_path, pins, "b200,driver=580,python=3.11")["repair"]
    assert list(repair["packages"]) == [
        "onnxruntime-gpu",
        "nvidia-cuda-runtime",
        "nvidia-cudnn-cu13",
    ]


@pytest.mark.parametrize("beside", ["", "bitsandbytes==0.49.2"])
def test_an_upgrade_of_torch_alone_is_taken_back(tmp_path, beside):
    pins = f"torch==2.11.0 torchvision==0.25.0 torchaudio==2.10.0 xformers==0.0.34 {beside}"
    assert repair_of_installed(tmp_path, pins, "a100")["packages"] == {"torch": "2.10.0"}


PACKAGES = """
    torch torch==2.4.0 torch==2.8.0 torch==2.11.0 | torchvision torchvision==0.21.0 |
    torchaudio torchaudio==2.8.0 | xformers xformers==0.0.35 | bitsandbytes | torchcodec |
    vllm vllm==0.19.1 | jax[cuda12] jax[cuda13] | onnxruntime-gpu | faster-whisper | cupy-cuda13x
"""
TARGETS = ["v100,driver=535", "t4,driver=535", "a100,driver=550", "h100,driver=580", "rtx-5090"]


@pytest.mark.parametrize("seed", range(4))
def test_no_repair_leads_to_an_error_or_to_another_repair(tmp_path, seed):
    chance = random.Random(seed)
    repaired = 0
    for _ in range(12):
        kinds = chance.sample(PACKAGES.split("|"), chance.choice([1, 2, 3]))
        wanted = "pip install " + " ".join(f"'{chance.choice(kind.split())}'" for kind in kinds)
        target = chance.choice(TARGETS) + ",python=3.12"
        repair = result(tmp_path, target, f"--command={wanted}")["repair"]
        if not repair:
            continue
        repaired += 1
        gone = [name for name, version in repair["packages"].items() if version is None]
        steps = [wanted, " ".join(["pip uninstall x", *gone])]
        steps += [" ".join(f"'{word}'" for word in command) for command in repair["commands"]]
        after = result(tmp_path, target, "--command=" + "\n".join(steps))
        assert after["repair"] is None, (steps, target)
        assert not [each for each in summary(after) if "error" in each], (steps, target)
    assert repaired > 3


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "requirements.txt",
            "six\ntorch==2.10.0\ntorchcodec>=0.1 # why",
            "torchcodec==0.10.0 # why",
        ),
        ("install.sh", "pip install torch==2.10.0 torchcodec -q", " torchcodec==0.10.0 -q"),
        (
            "Dockerfile",
            'FROM python:3.12\nRUN pip install torch==2.10.0 "torchcodec"',
            '"torchcodec==0.10.0"',
        ),
        (
            "environment.yml",
            "dependencies:\n- pip:\n  - torch==2.10.0\n  - torchcodec",
            "  - torchcodec==0.10.0",
        ),
        (
            "pyproject.toml",
            '[project]\nname="a"\ndependencies=["torch==2.10.0", "torchcodec; os_name!=\'nt\'"]',
            '"torchcodec==0.10.0; os_name',
        ),
    ],
)
def test_fix_writes_the_releases_only_when_allowed(tmp_path, name, before, after):
    path = write(tmp_path, before, name)
    arguments = ["check", name, "--target=h100,python=3.12", "--fix"]
    assert "--unsafe-fixes" in torchready(*arguments, cwd=tmp_path).stderr
    assert path.read_text() == before + "\n"
    assert torchready(*arguments, "--unsafe-fixes", cwd=tmp_path).status == 0
    assert after in path.read_text()
    assert [each.name for each in tmp_path.iterdir()] == [name]


POETRY = '[tool.poetry.dependencies]\npython = "~3.12"\n'
PDM = '[project]\nname="a"\ndependencies=["torch==2.11.0"]\n[tool.pdm]\ndistribution=false'
PYTORCH = "https://download.pytorch.org/whl"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", POETRY + 'torch = "2.9.1"\ntorchvision = "0.21.0"'),
        ("pyproject.toml", POETRY + 'torch = "2.11.0"\ntorchvision = "0.26.0"'),
        ("pyproject.toml", PDM),
        ("environment.yml", "dependencies:\n- pip:\n  - torch==2.11.0"),
        ("install.sh", "pip install torch==2.11.0 torchvision"),
        ("install.sh", f"pip install torch==2.11.0 -f {PYTORCH}/cu130/torch_stable.html"),
        ("Dockerfile", f"FROM python:3.12\nRUN pip install torch==2.11.0 -i {PYTORCH}/cu130"),
    ],
)
def test_fix_names_the_index_in_the_files_own_way(tmp_path, name, text):
    target = "v100,python=3.12"
    write(tmp_path, text, name)
    assert result(tmp_path, target, name)["verdict"] != "gpu"
    torchready("check", name, f"--target={target}", "--fix", "--unsafe-fixes", cwd=tmp_path)
    assert summary(result(tmp_path, target, name)) == ["gpu"]


@pytest.mark.parametrize(
    "line", ['"torchvision" = "0.21.0"', 'torchvision = { version = "0.21.0", optional = false }']
)
def test_fix_leaves_a_form_that_it_cannot_edit(tmp_path, line):
    path = write(tmp_path, f'{POETRY}torch = "2.9.1"\n{line}', "pyproject.toml")
    before = path.read_text()
    fixed = torchready("check", "--target=a100", "--fix", "--unsafe-fixes", cwd=tmp_path)
    assert ("not fixed" in fixed.stderr, path.read_text()) == (True, before)


def test_a_package_for_linux_alone_is_one_error_elsewhere(tmp_path):
    assert summary(typed(tmp_path, "vllm", "rtx-4090,os=windows")) == ["fails", "error no-wheel"]


def test_a_kill_while_fix_writes_leaves_no_other_file(tmp_path):
    """A limit on the size of files kills it at its first write."""
    path = write(tmp_path, "torch==2.11.0")
    killed = subprocess.run(
        [EXECUTABLE, "check", "--target=v100", "--fix"],
        cwd=tmp_path,
        capture_output=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1, 1)),
    )
    assert killed.returncode == -signal.SIGXFSZ
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "torch==2.11.0\n")


def test_patch_takes_the_diff_of_a_path_with_a_space(tmp_path):
    path = write(tmp_path, "vllm", "my app/requirements.txt")
    arguments = ["check", "my app", f"--target={OLD_T4}", "--diff", "--unsafe-fixes"]
    diff = torchready(*arguments, cwd=tmp_path).stdout
    subprocess.run(["patch", "-p1"], input=diff, text=True, cwd=tmp_path, check=True)
    assert "vllm==0.19.1" in path.read_text()
    assert result(tmp_path, OLD_T4, "my app")["verdict"] == "gpu"


def test_an_environments_commands_name_it_and_nothing_runs_unasked(tmp_path):
    venv = TinyEnvironment(tmp_path / "env")
    venv.torch("2.9.1+cu130", "13.0")
    venv.record("pip")
    install = result(tmp_path, "a100,driver=535", "env")["repair"]["commands"][-1]
    assert install[:4] == [str(tmp_path / "env/bin/python"), "-m", "pip", "install"]
    run = torchready("check", "env", "--target=a100,driver=535", "--fix", cwd=tmp_path)
    assert (run.status, "Nothing was run" in run.stderr) == (1, True)
    assert not list(tmp_path.glob("env/before-repair*"))


@pytest.mark.parametrize(("label", "is_replaced"), [("+cu130", True), ("a0+git1a2b3c4", False)])
def test_a_torch_for_plain_linux_is_replaced_only_if_pytorch_built_it(tmp_path, label, is_replaced):
    venv = TinyEnvironment(tmp_path / "env")
    venv.torch("2.9.1", "13.0")
    venv.write("torch/version.py", f"__version__ = '2.9.1{label}'\ncuda = '13.0'\n")
    venv.write("torch-2.9.1.dist-info/WHEEL", "Tag: cp311-cp311-linux_x86_64\n")
    checked = result(tmp_path, "a100,driver=535", "env")
    assert (checked["verdict"], bool(checked["repair"])) == ("fails", is_replaced)


@pytest.mark.parametrize(
    ("package", "torch", "requirement"),
    [
        ("vllm", "2.10.0", "vllm==0.19.1"),
        ("jax", None, "jax[cuda12]=="),
        ("onnxruntime-gpu", None, "onnxruntime-gpu=="),
    ],
)
def test_pick_takes_any_gpu_package(tmp_path, package, torch, requirement):
    run = torchready("pick", package, f"--target={OLD_T4}", "--output-format=json", cwd=tmp_path)
    (pick,) = run.json["picks"]
    assert pick["torch"] == torch
    assert requirement in " ".join(pick["requirements"])
    assert summary(typed(tmp_path, " ".join(pick["requirements"]), OLD_T4))[0] == "gpu"


def test_pick_says_why_nothing_fits(tmp_path):
    run = torchready("pick", "vllm", "--target=t4,driver=470", cwd=tmp_path)
    assert (run.status, "upgrade the driver" in run.stdout) == (1, True)


def test_an_old_extra_is_removed_before_uv_adds_the_new_one(tmp_path):
    pyproject(tmp_path, '"jax[cuda13]==0.10.2"', "[tool.uv]")
    assert result(tmp_path, "a100,driver=535")["repair"]["commands"] == [
        ["uv", "remove", "--frozen", "jax"],
        ["uv", "add", "jax[cuda12]==0.10.2"],
    ]


def test_a_rocm_must_support_the_card(tmp_path):
    repair = typed(tmp_path, "torch==2.6.0+rocm6.2.4", "rx-9070-xt,python=3.12")["repair"]
    assert repair["packages"]["torch"].endswith("+rocm6.4")


@pytest.mark.parametrize(("card", "has_one"), [("rx-6700-xt", True), ("rx-9070-xt", False)])
def test_the_usual_override_for_a_radeon(tmp_path, card, has_one):
    checked = typed(tmp_path, "torch==2.6.0+rocm6.2.4", f"{card},python=3.12")
    causes = " ".join(finding(checked, "no-kernel")["causes"])
    assert ("HSA_OVERRIDE_GFX_VERSION=10.3.0" in causes) == has_one


@pytest.mark.parametrize("companion", ["xformers", "torchcodec"])
@pytest.mark.parametrize("torch", ["torch", "torch==2.10.0", "torch==2.11.0"])
def test_check_accepts_a_picked_companion(tmp_path, torch, companion):
    target = "a100,python=3.12"
    arguments = ["pick", f"--target={target}", "--output-format=json", torch, companion]
    (pick,) = torchready(*arguments).json["picks"]
    lines = [f"torch=={pick['torch']}", f"{companion}=={pick['companions'][companion]}"]
    write(tmp_path, "\n".join(lines + [f"--extra-index-url {pick['index']}"] * bool(pick["index"])))
    assert summary(result(tmp_path, target)) == ["gpu"]


@pytest.mark.parametrize("packages", ["vllm bitsandbytes", "bitsandbytes vllm"])
def test_a_package_with_a_loose_bound_does_not_stop_the_search(packages):
    def vllm(*names):
        arguments = ["pick", "-t", "a100", "-t", "h100,driver=550", "--output-format=json", *names]
        return torchready(*arguments).json["picks"][0]["packages"]["vllm"]

    assert vllm(*packages.split()) == vllm("vllm")


def test_a_companion_is_corrected_without_a_target_too():
    for target in ([], ["--target=a100"]):
        run = torchready("pick", *target, "torch==2.16.0", "xformers")
        assert (run.status, "no known release of xformers" in run.stdout + run.stderr) == (1, True)
