"""Breaks between releases that no metadata states."""

import csv
import re

import pytest

from support.cli import torchready
from support.paths import ROOT
from support.tiny_environment import TinyEnvironment, only
from support.unlocked import H100, WINDOWS_GPU, checked, write

with (ROOT / "data" / "advisories.tsv").open() as table:
    ROWS = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
PAIRS = [row for row in ROWS if row["other"] not in ("-", "gpu") and row["system"] != "conda"]


def breaks(result):
    return [f for f in result["findings"] if f["rule"] == "known-break"]


def release_in(versions):
    first = re.match(r">=([^,]+)", versions)
    return first[1] if first else "0.0.0"


def test_there_are_fifty_each_with_a_public_source():
    assert len({row["source"] for row in ROWS if re.fullmatch(r"\S+/\S+#\d+", row["source"])}) >= 50


@pytest.mark.parametrize("row", PAIRS, ids=lambda row: f"{row['package']} {row['other']}")
def test_each_row_is_found_in_a_pip_list_and_its_message_is_explained(row):
    lines = [
        f"{row[n]}  {release_in(row[v])}"
        for n, v in (("package", "versions"), ("other", "other_versions"))
    ]
    target = WINDOWS_GPU if row["system"] == "windows" else H100
    listing = "\n".join(["Package Version", "------- -------", *lines])
    run = torchready("check", "-", f"--target={target}", "--output-format=json", stdin=listing)
    causes = [cause for f in breaks(run.json["results"][0]) for cause in f["causes"]]
    assert f"the message is: {row['message']}" in causes
    assert torchready("explain", row["message"]).status == 0


def test_a_repair_moves_torch_back_for_a_package_that_the_catalog_lacks(tmp_path):
    pins = "pyannote.audio==3.4.0\nhuggingface-hub==0.36.0\ntorch=={0}\ntorchaudio=={0}"
    result = checked(tmp_path, pins.format("2.9.1"))
    assert (result["verdict"], only(result, "known-break")["package"]) == (
        "fails",
        "pyannote-audio",
    )
    assert result["repair"]["packages"]["torchaudio"].startswith("2.8.0")
    assert breaks(checked(tmp_path, pins.format("2.8.0"))) == []


def test_a_repair_holds_back_a_package_that_is_not_about_gpus(tmp_path):
    result = checked(tmp_path, "torch==2.8.0\ndiffusers==0.25.0\nhuggingface_hub==0.30.0")
    assert "huggingface-hub<0.26" in result["repair"]["summary"]


@pytest.mark.parametrize(
    ("lines", "severities"),
    [
        ("diffusers==0.25.0", ["warning"]),
        ("diffusers<0.28", ["warning"]),
        ("diffusers==0.25.0\nhuggingface-hub>=0.20", ["warning"]),
        ("diffusers==0.25.0\nhuggingface-hub<0.26", []),
        ("diffusers==0.25.0\nhuggingface-hub~=0.24.1", []),
        ("diffusers>=0.25", []),
        ("gradio==5.4.0", ["warning"]),
        ("gradio==5.4.0\ntransformers==4.57.6", []),
        ("diffusers @ git+https://git.example/diffusers\nhuggingface-hub==0.30.0", []),
        ("basicsr==1.4.2\ntorch==2.8.0", ["warning"]),
        ("basicsr==1.4.2\ntorch==2.1.2", []),
    ],
)
def test_what_is_not_pinned_is_taken_to_be_the_newest_allowed(tmp_path, lines, severities):
    assert [f["severity"] for f in breaks(checked(tmp_path, lines))] == severities


def test_a_break_of_one_system_is_not_reported_on_another(tmp_path):
    pins = "PyQt5==5.15.11\ntorch==2.9.1"
    assert [f["severity"] for f in breaks(checked(tmp_path, pins, WINDOWS_GPU))] == ["warning"]
    assert breaks(checked(tmp_path, pins)) == []


def test_a_part_that_is_chosen_for_a_gpu_that_it_has_no_code_for(tmp_path):
    pins = "torch==2.7.0+cu128\nxformers==0.0.30"
    (finding,) = breaks(checked(tmp_path, pins, "rtx-5090,driver=580,python=3.12"))
    assert finding["message"] == "xformers 0.0.30 does not work on GeForce RTX 5090 (12.0)"
    assert breaks(checked(tmp_path, pins)) == []


def test_pick_avoids_a_release_that_is_known_to_break():
    assert "xformers==0.0.36" not in torchready("pick", "torch", "xformers", "--target=h100").stdout


def test_a_pasted_message_is_shown_under_the_break(tmp_path):
    message = "ImportError: cannot import name 'cached_download' from 'huggingface_hub'"
    text = (
        f"{message}\nPackage Version\n------- -------\ndiffusers  0.25.0\nhuggingface-hub  0.30.0"
    )
    run = torchready(
        "check", write(tmp_path, text, "log"), f"--target={H100}", "--output-format=json"
    )
    assert (
        f"that is why it says: {message}" in only(run.json["results"][0], "known-break")["causes"]
    )


def test_an_installed_file_that_was_patched_is_believed(tmp_path):
    venv = TinyEnvironment(tmp_path / "venv")
    source = "from torchvision.transforms.functional_tensor import rgb_to_grayscale"
    file = venv.write("basicsr/data/degradations.py", source)
    venv.record("basicsr", "1.4.2")
    venv.write("torchvision/__init__.py")
    venv.record("torchvision", "0.23.0")
    assert len(breaks(venv.check("h100"))) == 1
    shim = venv.write("torchvision/transforms/functional_tensor.py")
    assert breaks(venv.check("h100")) == []
    shim.unlink()
    file.write_text(source.replace("functional_tensor", "functional"))
    assert breaks(venv.check("h100")) == []


@pytest.mark.parametrize(("text", "count"), [("not compiled with libjpeg support", 1), ("", 0)])
def test_a_torchvision_that_was_built_without_jpeg(tmp_path, text, count):
    venv = TinyEnvironment(tmp_path / "venv")
    venv.library("torchvision/image.so", f'const char *message = "{text}";')
    venv.record("torchvision", "0.16.0")
    assert len(breaks(venv.check("h100"))) == count
