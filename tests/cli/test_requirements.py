"""Reading requirements files."""

import shutil
from pathlib import Path

import pytest

from support.cli import torchready
from support.paths import TEST_DATA
from support.projects import finding, result, results, summary
from support.unlocked import H100, SPARK, checked, pyproject, torch_of, write

CLEAN = "--extra-index-url https://pytorch.example/whl/cu126\ntorch==2.8.0\ntorchvision==0.23.0\n"
WHEEL = "torch-2.8.0+cu129-cp312-cp312-manylinux_2_28_x86_64.whl"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        CLEAN.replace(" ", "\t").replace("\n", "\t\n\t").encode(),
        CLEAN.replace("\n", "  # déjà vu\n\n").encode(),
        CLEAN.replace("\n", "  # déjà vu\n").encode("cp1252"),
        CLEAN.replace("\n", "\u00a0\n").encode(),
        CLEAN.replace("torch==", "Torch == ").replace("torchvision", "TorchVision").encode(),
        CLEAN.replace("==2.8.0", " (==2.8.0)").rstrip().encode(),
        CLEAN.replace("url ", "url=").encode(),
        CLEAN.replace("-url ", ' "').replace("cu126", 'cu126/"').encode(),
        CLEAN.replace("url ", "url \\\n  ").replace(".0\n", ".0 \\\r\n --hash=sha256:0\n").encode(),
    ],
)
def test_a_file_means_the_same_however_it_was_saved(tmp_path, saved):
    folder = tmp_path / "modèle é"
    folder.mkdir()
    (folder / "requirements.txt").write_bytes(saved)
    found = result(folder, H100)
    assert (torch_of(found), found["packages"]) == ("2.8.0+cu126 cu126", 2)
    assert (summary(found), found["torch"]["evidence"]) == (["gpu"], "table")


def test_includes_are_found_from_the_file_that_names_them(tmp_path):
    write(tmp_path, "-r torch.txt\n-c ../pins.txt", "déps/base.txt")
    write(tmp_path, "torch>=2", "déps/torch.txt")
    write(tmp_path, "torch<2.10\nnumpy==2.0.0", "pins.txt")
    found = checked(tmp_path, "-rdéps\\base.txt\n--requirement=déps/torch.txt", SPARK)
    assert (torch_of(found), found["packages"]) == ("2.9.1 cpu", 1)
    assert finding(found, "cpu-only-torch")["file"] == "déps/torch.txt"


def test_a_remote_include_is_not_fetched_and_leaves_doubt(tmp_path):
    found = checked(tmp_path, "-r https://files.example/base.txt")
    assert found["verdict"] == "unknown"
    assert "https://files.example/base.txt is not read" in found["doubt"]


def refusal(folder, text):
    write(folder, text)
    return torchready("check", cwd=folder).error


def test_an_include_cycle_is_refused_with_its_path(tmp_path):
    write(tmp_path, "-c ./sub/../requirements.txt", "a.txt")
    (tmp_path / "sub").mkdir()
    assert refusal(tmp_path, "torch\n-r a.txt").endswith(
        "a.txt:1:1: the includes form a cycle: requirements.txt -> a.txt -> requirements.txt"
    )


@pytest.mark.parametrize(
    ("levels", "width", "cause"),
    [(12, 10, "more than the limit of 1000 times"), (40, 1, "past the limit of 32 levels")],
)
@pytest.mark.limit("A requirements file")
def test_too_many_includes_are_refused(tmp_path, levels, width, cause):
    for level in range(levels):
        write(tmp_path, f"-r {level + 1}.txt\n" * width, f"{level}.txt")
    write(tmp_path, "torch", f"{levels}.txt")
    assert cause in refusal(tmp_path, "-r 0.txt")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("numpy\n-r gone.txt", "requirements.txt:2:1: there is no file `gone.txt` to include"),
        ("numpy\n torch=2.8", "2:2: invalid requirement"),
        ("pytorch=2.1.0=py3.10_0", "a single `=` is conda's syntax"),
        ("--extra-indx-url x", "did you mean `--extra-index-url`?"),
        ("--index-url", "--index-url needs a value"),
        ("-i 'https://a.example", "a quote is not closed"),
        ("torch==${NOT_SET}", "${NOT_SET} is not set"),
        ("./torch.whl", "`torch.whl` is not the name of a wheel"),
        ("t\0o\0r\0", "save the file as UTF-8"),
        pytest.param("a\n" * 10_001, "limit of 10000 requirements", id="lines"),
        pytest.param("-f https://a.example\n" * 101, "limit of 100 indexes", id="indexes"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, cause):
    assert cause in refusal(tmp_path, text)


@pytest.mark.parametrize("output", ["full", "concise", "json", "github", "sarif"])
@pytest.mark.parametrize(
    "text",
    [
        "-i https://me:hunter2@pytorch.example/whl/cpu\ntorch==2.8.0",
        "-i https://me:${SECRET}@pytorch.example/whl/cpu\ntorch==2.8.1",
        "-i https://pytorch.example/${SECRET}/whl/cpu\ntorch",
        "-f https://a.example/jetson/?token=hunter2\ntorch",
        "torch --index-url https://me:hunter2@pytorch.example/whl/cpu",
        "torch --index-url https://me:\\\nhunter2@pytorch.example/whl/cpu",
        "torch @ https://a.example/${SECRET}/torch-2.8.0%2Bcpu-cp312-cp312-linux_x86_64.whl",
        "https://me:hunter2@a.example/torch-2.8.0-cp39-cp39-linux_x86_64.whl",
        "git+https://hunter2@a.example/",
        "-r https://me:hunter2@a.example/base.txt",
        "index-url https://me:hunter2@a.example/simple",
        "torch==${SECRET}",
        "--password=hunter2",
    ],
)
def test_passwords_never_reach_the_output(tmp_path, text, output):
    write(tmp_path, text)
    arguments = ("check", f"--target={H100}", f"--output-format={output}")
    run = torchready(*arguments, cwd=tmp_path, env={"SECRET": "hunter2"})
    assert run.stdout + run.stderr or output == "github"
    assert "hunter2" not in run.stdout + run.stderr


def test_variables_are_filled_in(tmp_path):
    write(tmp_path, "-i WHL/${FLAVOR}\ntorch==${TORCH}")
    arguments = ("check", f"--target={H100}", "--output-format=json")
    variables = {"FLAVOR": "cu126", "TORCH": "2.8.0"}
    (found,) = torchready(*arguments, cwd=tmp_path, env=variables).json["results"]
    assert torch_of(found) == "2.8.0+cu126 cu126"
    (unset,) = torchready(*arguments, cwd=tmp_path, env={"TORCH": "2.8.0"}).json["results"]
    assert unset["verdict"] == "unknown"


@pytest.mark.parametrize(
    "line",
    [
        f"./wheels/{WHEEL}",
        f"https://a.example/{WHEEL.replace('+', '%2B')}#sha256=00 ; sys_platform == 'linux'",
        f"torch @ file:///opt/{WHEEL}",
        "--no-index\n--find-links wheels\ntorch",
        "-f wheels\ntorch==2.8.0",
    ],
)
def test_a_wheel_is_judged_by_its_name(tmp_path, line):
    write(tmp_path, "", f"wheels/{WHEEL}")
    found = checked(tmp_path, line)
    assert (torch_of(found), found["torch"]["wheel"]) == ("2.8.0+cu129 cu129", WHEEL)
    assert summary(found) == ["gpu"]


def test_a_wheel_for_another_platform_does_not_install(tmp_path):
    assert summary(checked(tmp_path, WHEEL, SPARK)) == ["fails", "error no-wheel"]


def test_an_editable_project_brings_its_requirements(tmp_path):
    pyproject(tmp_path / "lib", more='[project.optional-dependencies]\ngpu = ["torch==2.8.0"]')
    assert torch_of(checked(tmp_path, "-e ./lib[gpu]")) == "2.8.0 cu128"
    assert checked(tmp_path, "-e ./lib")["verdict"] == "none"
    assert checked(tmp_path, "-e git+https://a.example/x.git#egg=lib")["verdict"] == "unknown"


def test_an_index_on_the_line_of_a_requirement_does_nothing(tmp_path):
    found = checked(tmp_path, "torch==2.8.0 --index-url WHL/cu126")
    assert torch_of(found) == "2.8.0 cu128"
    assert finding(found, "ineffective-source")["column"] == 14


def test_a_file_with_an_unusual_name_is_recognized(tmp_path):
    write(tmp_path, "# pins\nnumpy\ntorch==2.8.0", "gpu.deps")
    write(tmp_path, "Shopping\nmilk\neggs", "notes.txt")
    assert torch_of(result(tmp_path, H100, "gpu.deps")) == "2.8.0 cu128"
    assert "none of the files" in torchready("check", "notes.txt", cwd=tmp_path).error


def test_a_folder_is_checked_by_the_file_that_has_its_requirements(tmp_path):
    def subjects():
        return [found["subject"] for found in results(tmp_path, f"--target={H100}")]

    write(tmp_path, '[tool.ruff]\n[tool.torchready]\nignore = ["no-wheel"]', "pyproject.toml")
    write(tmp_path, "torch", "requirements-cpu.txt")
    write(tmp_path, "torch", "requirements-gpu.txt")
    assert subjects() == ["requirements-cpu.txt", "requirements-gpu.txt"]
    assert checked(tmp_path, "torch==2.8.1")["findings"] == []
    assert subjects() == ["requirements.txt"]
    pyproject(tmp_path, '"torch"')
    assert subjects() == ["pyproject.toml"]


# Model-labelled: torch and verdict on linux-x86_64, then the verdicts on the other three platforms.
# `unknown` is for a GPU package that has no sheet, or that needs the system's CUDA.
CORPUS = {
    "FunAudioLLM__CosyVoice/requirements.txt": "2.3.1+cu121 unknown unknown gpu gpu",
    "Physical-Intelligence__openpi/requirements.txt": "1.11.0+cu113 gpu fails gpu fails",
    "allenai__open-instruct/requirements.txt": "2.10.0+cu128 gpu unknown none gpu",
    "bmaltais__kohya_ss/requirements.txt": "newest gpu gpu cpu gpu",
    "bmaltais__kohya_ss/requirements_ipex_xpu.txt": "2.7.1+xpu gpu fails gpu fails",
    "bmaltais__kohya_ss/requirements_linux.txt": "2.7.0+cu128 unknown fails fails fails",
    "bmaltais__kohya_ss/requirements_linux_rocm.txt": "2.7.1+rocm6.3 unknown fails fails fails",
    "bmaltais__kohya_ss/requirements_macos_arm64.txt": "2.8.0 unknown unknown unknown unknown",
    "bmaltais__kohya_ss/requirements_pytorch_windows.txt": "2.7.0+cu128 gpu gpu gpu fails",
    "facebookresearch__dinov2/requirements.txt": "2.0.0+cu117 gpu cpu gpu gpu",
    "opendatahub-io__notebooks/requirements.cuda.txt": "2.11.0 unknown unknown none none",
    "openshift__lightspeed-rag-content/requirements.cpu.txt": "2.9.1 cpu fails fails fails",
    "openshift__lightspeed-rag-content/requirements.gpu.txt": "2.9.1 gpu cpu cpu gpu",
    "pytorch__TensorRT/requirements.txt": "2.14.1 gpu gpu cpu gpu",
}


@pytest.mark.skipif(not TEST_DATA, reason="TORCHREADY_TEST_DATA is not set")
@pytest.mark.parametrize("name", CORPUS)
def test_real_files_raise_no_false_alarm(tmp_path, name):
    project, file = Path(name).parts
    folder = shutil.copytree(TEST_DATA / "corpus" / "requirements" / project, tmp_path / project)
    write(folder, "", "requirements_windows.txt")  # One file includes it, and the corpus lacks it.
    run = torchready("check", file, "--output-format=json", cwd=folder)
    version, *verdicts = CORPUS[name].split()
    assert [found["verdict"] for found in run.json["results"]] == verdicts
    assert version in ("newest", run.json["results"][0]["torch"]["version"])
    assert run.status == 0


@pytest.mark.parametrize(
    ("text", "warns"),
    [
        ("--index-url {}\ntorch\ntransformers\n", True),
        ("--index-url {}\ntorch\ntorchvision\nnumpy\n", False),
        ("--extra-index-url {}\ntorch\ntransformers\n", False),
        ("-i {}\n--extra-index-url https://pypi.example/simple\ntorch\ntransformers\n", False),
    ],
)
def test_pytorchs_index_in_the_place_of_pypi(tmp_path, text, warns):
    (tmp_path / "requirements.txt").write_text(text.format("https://pytorch.example/whl/cu126"))
    rules = [found["rule"] for found in result(tmp_path, H100)["findings"]]
    assert ("index-not-explicit" in rules) == warns


def test_a_folder_of_requirements_files(tmp_path):
    folder = tmp_path / "requirements"
    folder.mkdir()
    (folder / "base.txt").write_text("torch==2.8.0\n")
    (folder / "dev.txt").write_text("-r base.txt\npytest\n")
    for path in (tmp_path, folder):
        found = results(path, f"--target={H100}")
        assert [Path(each["subject"]).name for each in found] == ["base.txt", "dev.txt"]
        assert {each["torch"]["version"] for each in found} == {"2.8.0"}
