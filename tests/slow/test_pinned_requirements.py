"""Real, fully pinned requirements files, against the packages that uv selects from them."""

import re
import subprocess

import pytest
from packaging.utils import canonicalize_name
from packaging.version import Version

from support.indexes import Release, uv_with
from support.installers import PLATFORMS, compile_with_uv
from support.paths import BUILD, TEST_DATA
from support.unlocked import write


def our_packages(path, platform, named):
    """Less the CUDA wheels that the catalog adds for torch, which the loopback index does not."""
    driver = [BUILD / "tests" / "stack_driver", path, f"{platform},python=3.12"]
    lines = subprocess.run(driver, capture_output=True, text=True, check=True).stdout.splitlines()
    return {
        name: Version(version).public
        for _, name, version in map(str.split, lines)
        if name in named or not name.startswith(("nvidia-", "cuda-"))
    }


PINNED = [
    "Physical-Intelligence__openpi/requirements.txt",
    "allenai__open-instruct/requirements.txt",
    "opendatahub-io__notebooks/requirements.cuda.txt",
    "openshift__lightspeed-rag-content/requirements.cpu.txt",
    "openshift__lightspeed-rag-content/requirements.gpu.txt",
]


@pytest.mark.skipif(not TEST_DATA, reason="TORCHREADY_TEST_DATA is not set")
@pytest.mark.parametrize("name", PINNED)
def test_a_pinned_file_gives_the_packages_that_uv_does(tmp_path, name):
    # Every address goes, so that uv asks the loopback index alone.
    text = (TEST_DATA / "corpus" / "requirements" / name).read_text()
    text = re.sub(r"(?m)^--.*index-url.*", "", re.sub(r" @ \S+", "==1.0", text))
    assert "://" not in re.sub("#.*", "", text)
    path = write(tmp_path / "project", text)
    pins = set(re.findall(r"(?m)^([\w.-]+)(?:\[.*?\])?==([^\s;]+)", text))
    pins = {(canonicalize_name(name), version) for name, version in pins}
    with uv_with([Release(*pin) for pin in pins], tmp_path / "cache") as uv:
        for platform in PLATFORMS:
            theirs = compile_with_uv(uv, path, platform, "3.12")
            assert theirs or platform != "linux-x86_64"
            # With all builds on one index, uv takes a tagged one where none is asked for.
            ours = our_packages(path, platform, dict(pins))
            assert ours == {name: Version(version).public for name, version in theirs.items()}
