"""`explain` on error messages, tracebacks and logs."""

import csv
import subprocess
import sys

import pytest

from support.cli import torchready
from support.limits import MIB
from support.paths import ROOT

TABLE = ROOT / "data" / "error_messages.tsv"
ROWS = list(csv.DictReader(TABLE.read_text().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))
SITE = "/srv/my app/venv/lib/python3.11/site-packages"


def explained(text):
    return torchready("explain", "-", "--output-format=json", stdin=text).json["messages"]


def traceback(message, *files):
    frames = (f'  File "{file}", line 3, in <module>\n    go()\n' for file in ("train.py", *files))
    return f"Traceback (most recent call last):\n{''.join(frames)}{message}\n"


def test_each_example_is_its_own_row_and_names_real_rules():
    rules = {rule["name"] for rule in torchready("explain", "--output-format=json").json["rules"]}
    assert len(ROWS) >= 40
    for row in ROWS:
        (message,) = explained(row["example"])
        assert message["name"] == row["name"]
        assert set(message["rules"]) <= rules


def test_the_page_is_current(tmp_path):
    script = ROOT / "scripts" / "error_reference.py"
    subprocess.run([sys.executable, "-B", script, TABLE, tmp_path / "page"], check=True)
    page = (ROOT / "docs/guide/errors.md").read_text()
    assert (tmp_path / "page").read_text() == page, "run `make docs`"


def test_text_can_be_quoted_bare_or_in_a_file(tmp_path):
    text = "no KERNEL image is available"
    (tmp_path / "job.out").write_bytes(f"step 1\r\n{text}\r\n".encode("utf-16"))
    outputs = {
        torchready("explain", *operands, cwd=tmp_path).stdout
        for operands in ([text], text.split(), ["job.out"])
    }
    (output,) = outputs
    assert "has no code for this GPU" in output
    assert output.endswith("Run next:\n    torchready check\n")


@pytest.mark.parametrize(
    ("message", "files", "package"),
    [
        (
            f"ImportError: {SITE}/flash_attn_2_cuda.abi3.so: undefined symbol: _ZN3c105ErrorC2",
            [f"{SITE}/transformers/utils.py"],
            "flash-attn",
        ),
        (
            "OSError: libcudart.so.11.0: cannot open shared object file",
            [f"{SITE}/torch_scatter/__init__.py", f"{SITE}/torch/_ops.py", "/usr/lib/ctypes.py"],
            "torch-scatter",
        ),
        (
            f"ImportError: cannot import name 'x' from 'hub' ({SITE}/hub/__init__.py)",
            [f"{SITE}/diffusers/utils.py"],
            "diffusers",
        ),
    ],
)
def test_the_package_and_the_environment_come_from_the_paths(message, files, package):
    (found,) = explained(traceback(message, *files))
    assert (found["line"], found["package"]) == (message, package)
    assert found["next"] == 'torchready check "/srv/my app/venv"'


def test_a_windows_traceback():
    text = traceback("ImportError: DLL load failed", r"C:\ai\venv\Lib\site-packages\xformers\a.py")
    (found,) = explained(text.replace("\n", "\r\n"))
    assert (found["name"], found["package"]) == ("dll-not-found", "xformers")
    assert r"C:\ai\venv" in found["next"]


def test_the_fatal_message_comes_before_noise_and_is_not_the_raise_statement():
    message = "AssertionError: Torch not compiled with CUDA enabled"
    raised = f'    raise AssertionError("Torch not compiled with CUDA enabled")\n{message}'
    found = explained("E0000 Unable to register cuFFT factory\n" + traceback(raised) * 2)
    assert [(each["effect"], each["line"]) for each in found] == [
        ("fails", message),
        ("harmless", "E0000 Unable to register cuFFT factory"),
    ]


def test_an_unknown_exception_is_named_without_a_guess():
    text = "".join(f"[rank0]: {line}\n" for line in traceback("KeyError: 'lr'").splitlines())
    (found,) = explained(text)
    assert (found["name"], found["line"], found["causes"]) == (None, "[rank0]: KeyError: 'lr'", [])
    assert "no error message that torchready knows" in torchready("explain", "all is well").error


def test_secrets_and_escapes_stay_out_of_the_output():
    text = "\x1b[2JCUDA out of memory at https://me:hunter2@host.example/" + "é" * 400
    output = torchready("explain", text).stdout
    assert "hunter2" not in output
    assert "\x1b" not in output
    assert "é...\n" in output


@pytest.mark.limit("Standard input")
def test_standard_input_has_a_limit():
    line = "CUDA error: libcu undefined\n"
    text = line * (32 * MIB // len(line) - 1)
    assert explained(text[: 2 * MIB] + "\nCUDA out of memory")[0]["name"] == "out-of-memory"
    assert "limit of 32 MiB" in torchready("explain", "-", stdin=text + line * 2).error
