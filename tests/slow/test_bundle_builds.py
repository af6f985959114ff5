"""`bundle build` with real packages and real torch. Kernels are compiled, but run on no GPU."""

import json
import subprocess
from xml.etree import ElementTree

from support.bundles import digest, states
from support.cli import environment, torchready
from support.debian import source_tarball
from support.real_bundle import PATCHED, RealBundle

HOURS = 3 * 3600
DEBIAN_PYTHON = "/usr/bin/python3"

TORCHVISION = """
easyblock = 'PythonBundle'
name = 'vision'
version = '{version}'
homepage = 'https://pytorch.org/'
description = "torchvision against the system's torch."
toolchain = SYSTEM
dependencies = [('PyTorch', '{torch}'), ('libjpeg-turbo', '2.1.5')]
exts_list = [
    ('torchvision', version, {{
        'sources': ['{tarball.name}'],
        'checksums': ['{digest}'],
        # Optimizing would triple the time.
        'preinstallopts': 'CFLAGS="-O0 -g0" TORCHVISION_USE_FFMPEG=0 ',
    }}),
]
moduleclass = 'ai'
"""
NMS = """
import torch, torchvision
boxes = torch.tensor([[0.0, 0, 10, 10], [1, 1, 10, 10], [20, 20, 30, 30]])
kept = torchvision.ops.nms(boxes, torch.tensor([0.8, 0.9, 0.7]), 0.5)
print(torchvision.__version__, kept.tolist())
"""


def build(recipe, prefix, *options, env=None):
    arguments = ["bundle", "build", recipe, "--prefix", prefix, "--output-format=json", *options]
    run = torchready(*arguments, env=env, timeout=HOURS)
    assert run.status == 0, run.stdout + run.stderr
    return run.json


def after_module_load(prefix, module, python, program):
    script = (
        '. /usr/share/lmod/lmod/init/bash && module use "$1" && module load "$2" && "$3" -c "$4"'
    )
    command = ["bash", "-c", script, "-", prefix / "modules", module, python, program]
    return subprocess.check_output(command, env=environment(), cwd="/", text=True).strip()


def test_debians_torchvision(tmp_path):
    tarball = source_tarball("pytorch-vision")
    version = tarball.name.split("_")[1].split(".orig")[0].split("+")[0]
    query = ["dpkg-query", "--show", "--showformat=${source:Upstream-Version}", "python3-torch"]
    torch = subprocess.check_output(query, text=True).split("+")[0]
    recipe = tmp_path / "vision.eb"
    recipe.write_text(
        TORCHVISION.format(version=version, torch=torch, tarball=tarball, digest=digest(tarball))
    )
    prefix = tmp_path / "prefix"
    build(recipe, prefix, "--python", DEBIAN_PYTHON, "--sourcepath", tarball.parent, "--offline")
    assert after_module_load(prefix, "vision", DEBIAN_PYTHON, NMS) == f"{version} [1, 2]"


def test_the_example(tmp_path):
    bundle, junit = RealBundle(tmp_path), tmp_path / "junit.xml"
    command = [*bundle.command, "--output-format=json", f"--junit={junit}"]
    report = json.loads(bundle.run(command))
    assert list(states(report, "tests").values()) == ["passed"] * 2 + [None] * 4
    assert not list(ElementTree.parse(junit).iter("failure"))
    assert json.loads(bundle.run(command))["outcome"] == "up to date"

    bundle.run(bundle.peer_command)
    bundle.compare_installs()

    bundle.add_patch()
    built = states(json.loads(bundle.run(command)))
    assert [name for name, state in built.items() if state == "built"] == [PATCHED]
