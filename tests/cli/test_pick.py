import json
import shlex

import pytest
import tomllib

from support.cli import torchready
from support.projects import PYTORCH, index

OFFICIAL = "https://download.pytorch.org/whl"
ON_X86 = "sys_platform == 'linux' and platform_machine == 'x86_64'"


@pytest.fixture(autouse=True)
def outside_any_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pick(words, **more):
    return torchready("pick", *shlex.split(words), **more)


def builds(words, **more):
    run = pick(f"{words} --output-format=json", **more)
    assert run.status == 0, run.stdout + run.stderr
    return [f"{p['torch']} {p['flavor']}{'' if p['index'] else ' pypi'}" for p in run.json["picks"]]


def problems(words):
    run = pick(f"{words} --output-format=json")
    assert (run.status, run.json["picks"]) == (1, [])
    return run.json["problems"]


def test_an_old_server_and_a_spark_share_a_release():
    words = "-t v100,driver=535 -t dgx-spark torchvision 'torch>=2.7,<2.12'"
    old, spark = pick(f"{words} --output-format=json").json["picks"]
    assert old == {
        "target": "v100,driver=535",
        "platform": "linux-x86_64",
        "torch": "2.11.0",
        "flavor": "cu126",
        "index": f"{OFFICIAL}/cu126",
        "companions": {"torchvision": "0.26.0"},
        "requires": {"python": ">=3.10,<3.15", "driver": "525", "glibc": "2.28"},
    }
    assert (spark["torch"], spark["flavor"], spark["index"]) == ("2.11.0", "cu130", None)

    block = tomllib.loads(pick(words).stdout)
    assert block["project"] == {"dependencies": ["torch==2.11.0", "torchvision==0.26.0"]}
    source = [{"index": "pytorch-cu126", "marker": ON_X86}]
    assert block["tool"]["uv"] == {
        "sources": {"torch": source, "torchvision": source},
        "index": [{"name": "pytorch-cu126", "url": f"{OFFICIAL}/cu126", "explicit": True}],
    }
    commands = [line for line in pick(f"{words} --format=pip").stdout.splitlines() if "==" in line]
    assert commands == [
        f"pip install torch==2.11.0+cu126 torchvision==0.26.0+cu126 --index-url {OFFICIAL}/cu126",
        "pip install torch==2.11.0 torchvision==0.26.0",
    ]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("-t h100 'torch<2.11'", ["2.10.0 cu128 pypi"]),
        ("-t h100,driver=470", ["2.7.1 cu118"]),
        ("-t h100,python=3.8", ["2.4.1 cu121 pypi"]),
        ("-t h100,python=3.13t", ["2.12.0 cu130 pypi"]),
        ("-t a100,glibc=2.17", ["2.6.0 cu124 pypi"]),
        ("-t v100 -t b200", ["2.10.0 cu128 pypi"] * 2),
        ("-t dgx-spark torch==2.9.1", ["2.9.1 cu129"]),
        ("-t h100 torch==2.9.1+cu128", ["2.9.1 cu128"]),
        ("-t h100 'torch>=2.8' 'Torch < 2.9'", ["2.8.0 cu128 pypi"]),
        ("-t h100 torchvision==0.22.1", ["2.7.1 cu126 pypi"]),
        ("-t h100 triton==3.4.0", ["2.8.0 cu128 pypi"]),
        ("-t mi300x torch==2.8.0", ["2.8.0 rocm6.3"]),
        ("-t linux-x86_64,gpu=none torch==2.9.1", ["2.9.1 cpu"]),
        ("-t linux-x86_64,gpu=none -t t4 torch==2.9.1", ["2.9.1 cu128 pypi"] * 2),
        ("torch==2.10.0", ["2.10.0 cu128 pypi", *["2.10.0 cu128"] * 2, "2.10.0 mps pypi"]),
    ],
)
def test_everything_is_weighed(words, expected):
    assert builds(words) == expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("-t h100 torch==2.14.0", {"torchvision": "0.29.0", "torchaudio": "2.11.0"}),
        ("-t v100 torch==2.14.1", {"torchvision": "0.29.1", "torchaudio": "2.11.0"}),
        ("-t h100 torch==2.15.0", {"torchvision": "0.29.2", "torchaudio": "2.11.1"}),
        ("-t h100 torch==2.8.0", {"xformers": "0.0.32.post2", "torchcodec": "0.7.*"}),
        ("-t h100 torch==2.8.0 torchcodec==0.6.1", {"torchcodec": "0.6.1"}),
    ],
)
def test_companions_are_those_published_for_the_flavor(words, expected):
    (only,) = pick(f"{words} {' '.join(expected)} --output-format=json").json["picks"]
    assert only["companions"] == expected


def test_platforms_get_releases_of_their_own_only_if_they_must():
    run = pick("-t a100,glibc=2.17 -t dgx-spark 'torch<2.11' torchvision")
    assert "# note: no one release" in run.stdout
    assert tomllib.loads(run.stdout)["project"]["dependencies"][:2] == [
        "torch==2.6.0; sys_platform != 'linux' or platform_machine != 'aarch64'",
        "torch==2.10.0; sys_platform == 'linux' and platform_machine == 'aarch64'",
    ]


def test_a_build_with_a_warning_is_the_last_resort():
    assert "only by compiling PTX" in pick("-t gpu=13.0").stdout
    assert "gets a CPU-only build" in pick("-t linux-aarch64 torch==2.3.1").stdout


@pytest.mark.parametrize(
    ("words", "reason", "remedy"),
    [
        ("-t gtx-1080-ti -t b200", "has both Pascal and Blackwell", "use two extras"),
        ("-t h100 -t mi300x", "has both Hopper and CDNA3", "use two extras"),
        ("-t h100,driver=550 'torch==2.15.0'", "driver 550", "driver 580 would allow PyPI's"),
        ("-t b200,python=3.8", "Python 3.8", "would allow"),
        ("-t b200,glibc=2.17", "glibc 2.17", "glibc 2.28 would allow"),
        ("-t a100,glibc=2.12", "glibc 2.12", "glibc 2.17 would allow PyPI's torch 2.6.0"),
        ("-t h100 'torch>=9'", "`torch>=9`", "dropping `torch>=9` would allow"),
        ("-t b200 torchtext", "`torchtext`", "dropping `torchtext` would allow"),
        ("-t h100,python=3.8 -t h100,python=3.14", "Python 3.8", "use two extras"),
        ("-t jetson-agx-orin 'torch<2.9'", "Orin", "JetPack"),
        ("-t gpu=2.0", "known to have code for", "build torch from source"),
        ("-t os=windows,cpu=aarch64", "no build of torch for windows-a", "from source"),
    ],
)
def test_when_nothing_fits_it_says_why_and_what_would_help(words, reason, remedy):
    (problem,) = problems(words)
    assert reason in problem["reason"]
    assert any(remedy in line for line in problem["help"]), problem
    text = pick(words)
    assert text.status == 1
    assert problem["reason"] in text.stdout


def test_a_saved_cluster_is_served_whole(tmp_path):
    node = {"os": "linux", "cpu": "x86_64", "driver": "570.86.10"}
    machines = [
        node | {"name": name, "gpus": [{"name": name, "arch": arch}]}
        for name, arch in (("old", "7.0"), ("new", "10.0"))
    ]
    (tmp_path / "cluster.json").write_text(json.dumps({"schema_version": 1, "machines": machines}))
    assert builds("-t cluster.json") == ["2.10.0 cu128 pypi"] * 2


def test_a_large_cluster_is_split_by_kind(tmp_path):
    node = {"os": "linux", "cpu": "x86_64", "driver": "580.95.05"}
    machines = [
        node | {"name": f"n{n}", "gpus": [{"name": "GPU", "arch": ["6.1", "10.0", "9.0"][n % 3]}]}
        for n in range(3000)
    ]
    (tmp_path / "cluster.json").write_text(json.dumps({"schema_version": 1, "machines": machines}))
    (problem,) = problems("-t cluster.json torchvision")
    assert "use two extras" in problem["help"][-1]


def test_the_project_gives_targets_pythons_and_its_mirror(tmp_path):
    (tmp_path / "pyproject.toml").write_text(
        '[project]\nname = "app"\nrequires-python = "==3.9.*"\n'
        '[tool.torchready]\ntargets = ["gh200", { target = "h100", source = "pypi" }]\n'
        + index("cu129")
    )
    assert builds("") == ["2.8.0 cu129", "2.8.0 cu128 pypi"]
    block = tomllib.loads(pick("").stdout)["tool"]["uv"]
    assert (block["sources"]["torch"][0]["index"], "index" in block) == ("cu129", False)
    assert f"{PYTORCH}/cu126" in pick("-t p100").stdout
    assert "https://m.example/t/cu126" in pick("-t p100 --mirror https://m.example/t/").stdout
    (tmp_path / ".python-version").write_text("3.8\n")
    assert builds("-t h100") == ["2.4.1 cu121 pypi"]


def test_a_project_that_allows_too_old_a_python_is_told(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[project]\nname = "a"\nrequires-python = ">=3.9"\n')
    assert "raise requires-python to `>=3.10`" in pick("-t h100 torch==2.9.1").stdout


def test_a_site_gives_default_targets():
    assert builds("torch==2.9.1", env={"TORCHREADY_TARGETS": "p100"}) == ["2.9.1 cu126"]


def test_other_requirements_are_passed_on_with_a_note():
    run = pick("-t p100 --format=pip torch[opt-einsum]==2.9.1 'numpy<2' torchvison")
    assert "did you mean `torchvision`?" in run.stdout
    assert run.stdout.splitlines()[-1] == (
        f'pip install "torch[opt-einsum]==2.9.1+cu126" --index-url {OFFICIAL}/cu126'
        ' && pip install "torch[opt-einsum]==2.9.1+cu126" "numpy<2" torchvison'
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("torch=2.9", "`torch=2.9`"),
        ("'torch; os_name == \"nt\"'", "no marker"),
        ("'torch @ https://a.example/t.whl'", "no URL"),
        ("-t h1000", "h100"),
        ("--mirror here", "not a URL"),
    ],
)
def test_bad_input_is_refused(words, cause):
    assert cause in pick(words).error


def test_a_second_pip_command_cannot_replace_torch():
    command = pick("-t v100 torch==2.11.0 whisperx --format=pip").stdout.splitlines()[-1]
    assert command.endswith(" && pip install torch==2.11.0+cu126 whisperx")
