"""Real pixi and conda projects. The expected results are model-labelled."""

from pathlib import Path

import pytest

from support.paths import TEST_DATA
from support.projects import results, summary

CORPUS = (TEST_DATA or Path("missing")) / "corpus"
TARGETS = ("a100,driver=535", "v100,driver=470", "rtx-5090,driver=580")
GPU, UNKNOWN, NONE = ["gpu"], ["unknown"], ["none"]
TOO_OLD = ["unknown", "warning no-kernel"]  # It has PTX, but its CUDA libraries predate the GPU.
IDLE = ["cpu", "error cpu-only-torch"]
OLD_DRIVER = ["fails", "error driver-too-old"]
BREAK = "warning known-break"
MONTY = "conda/thousandbrainsproject__tbp.monty"
FACETORCH = "conda/tomas-gajarsky__facetorch"
EXPECTED = {
    "pixi/CHTC__templates-GPUs/pixi.lock": ("2.7.1 cu129", GPU, OLD_DRIVER, GPU),
    "pixi/intel__AI-PC-Samples/pixi.lock": (None, NONE, NONE, NONE),
    "pixi/nerfstudio-project__nerfstudio/pixi.lock": ("2.2.2 cu118", GPU, GPU, TOO_OLD),
    "pixi/rerun-io__pi0-lerobot/pixi.lock": (
        "2.6.0+cu124 cu124",
        ["unknown"],  # Its onnxruntime-gpu has no sheet.
        OLD_DRIVER,
        ["fails", "error no-kernel"],
    ),
    "conda/CompVis__latent-diffusion/environment.yaml": (
        "1.7.0 cu110",
        *([*verdict, BREAK] for verdict in (UNKNOWN, UNKNOWN, TOO_OLD)),  # Its Lightning is old.
    ),
    "conda/facebookresearch__dinov2/conda.yaml": ("2.0.0 cu117", GPU, GPU, TOO_OLD),
    "conda/facebookresearch__dinov2/conda-extras.yaml": (
        "2.0.0 cu117",
        *([*verdict, BREAK] for verdict in (GPU, GPU, TOO_OLD)),  # Its mmcv is old.
    ),
    f"{MONTY}/environment.yml": ("1.13.1 None", UNKNOWN, UNKNOWN, UNKNOWN),
    f"{MONTY}/environment_arm64.yml": ("1.13.1 None", UNKNOWN, UNKNOWN, UNKNOWN),
    f"{FACETORCH}/conda-lock.yml": ("2.3.1 cpu", IDLE, IDLE, IDLE),
    f"{FACETORCH}/environment.yml": ("2.3.1 cpu", IDLE, IDLE, IDLE),
    f"{FACETORCH}/gpu.environment.yml": ("1.11.0 cu112", GPU, GPU, TOO_OLD),
}

pytestmark = pytest.mark.skipif(not TEST_DATA, reason="TORCHREADY_TEST_DATA is not set")


@pytest.mark.parametrize("file", EXPECTED)
def test_each_gpu_gets_the_right_verdict(file):
    torch, *verdicts = EXPECTED[file]
    checked = results(CORPUS, file, *(f"--target={target}" for target in TARGETS))
    assert [summary(each) for each in checked] == verdicts
    found = checked[0]["torch"]
    assert (found and f"{found['version']} {found['flavor']}") == torch


def test_no_project_has_an_error_unless_a_machine_is_named():
    folders = [*CORPUS.glob("pixi/*"), *CORPUS.glob("conda/*")]
    checked = results(CORPUS, *folders, *EXPECTED)
    kinds = {line for each in checked for line in summary(each)[1:]}
    assert kinds == {"warning unsupported-platform", BREAK}
