"""Prerequisites, and what `bundle plan` and `check` find wrong with a recipe."""

import json

import pytest

from support.cli import torchready
from support.recipes import FIRST_LINE, SUM, plan_of, plan_run, write_recipe
from support.tiny_environment import TinyEnvironment


def module(name, version):
    return {f"EBROOT{name.upper()}": f"/apps/{name}", f"EBVERSION{name.upper()}": version}


def stack(torch="2.1.2", cuda="12.1.1"):
    """The lines of a recipe, and the variables that loading its dependencies sets."""
    body = f"dependencies = [('CUDA', '{cuda}'), ('PyTorch', '{torch}', '-CUDA-%(cudaver)s')]\n"
    return body, module("CUDA", cuda) | module("PyTorch", torch)


def packages(**versions):
    entries = [(name, version, {"checksums": [SUM]}) for name, version in versions.items()]
    return f"exts_list = {entries}\n"


def found(report):
    return [(finding["rule"], finding["severity"]) for finding in report["findings"]]


def states(plan):
    return {
        item["name"]: (item["state"], item["found_version"], item["root"])
        for item in plan["prerequisites"]
    }


def program(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("#!/bin/sh\nexit 1\n")
    path.chmod(0o755)


def toolkit(folder, number):
    program(folder / "bin" / "nvcc")
    (folder / "include").mkdir()
    (folder / "include" / "cuda_runtime_api.h").write_text(f"#define CUDART_VERSION  {number}\n")
    return folder


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    made = TinyEnvironment(tmp_path_factory.mktemp("python") / "venv")
    made.write("torch/version.py", "__version__ = '2.8.0'\ncuda = '12.8'\nhip = None\n")
    for name, version in {"torch": "2.8.0", "pillow": "11.0", "arrow": "1", "xxhash": "3"}.items():
        made.record(name, version)
    return made.prefix


def test_everything_wrong_is_reported_together(tmp_path):
    body, env = stack()
    body += "builddependencies = [('Absent', '1')]\ncuda_compute_capabilities = ['8.0', '12.0']\n"
    body += "exts_list = [('torchvision', '0.17.0', {'patches': ['a.patch'], 'skipsteps': ['x']})]"
    run = plan_run(tmp_path, body, env=env)
    places = [(item["rule"], item["line"] - FIRST_LINE) for item in run.json["findings"]]
    assert places == [
        ("unsupported-parameter", 3),
        ("missing-dependency", 1),
        ("unsupported-arch", 2),
        ("missing-patch", 3),
        ("missing-checksum", 3),
        ("missing-checksum", 3),
        ("companion-mismatch", 3),
    ]
    assert run.status == 1
    assert "torchvision 0.16.2" in run.json["findings"][-1]["help"]

    def check(form):
        return torchready("check", tmp_path / "kit.eb", f"--output-format={form}", env=env)

    (result,) = check("json").json["results"]
    assert (result["verdict"], result["findings"]) == ("fails", run.json["findings"])
    sarif = json.loads(check("sarif").stdout)["runs"][0]["results"]
    assert [item["ruleId"] for item in sarif] == [rule for rule, _ in places]
    assert check("github").stdout.count("::error ") == len(places)
    for form in ("full", "concise"):
        assert all(f"error[{rule}]" in check(form).stdout for rule, _ in places)


@pytest.mark.parametrize(
    ("torch", "versions", "expected"),
    [
        ("2.1.2", {"torchvision": "0.16.2", "torchaudio": "2.1.2", "torchdata": "0.7.1"}, None),
        ("2.1.2", {"torchaudio": "2.2.0"}, "error"),
        ("2.1.2", {"torchtext": "0.15.2"}, "error"),
        ("2.1.2", {"torchvision": "0.16.0"}, "warning"),
        ("2.6.0", {"torchtext": "0.18.0"}, "warning"),
        ("9.0.0", {"torchvision": "9.9.9"}, None),
    ],
)
def test_companions(tmp_path, torch, versions, expected):
    body, env = stack(torch)
    plan = plan_of(tmp_path, body + packages(**versions), "--arch=8.0", env=env)
    assert found(plan) == ([("companion-mismatch", expected)] if expected else [])


def test_companions_are_judged_by_the_torch_that_is_there(tmp_path, venv):
    body = "dependencies = [('PyTorch', '2.1.2')]\n" + packages(torchvision="0.16.2")
    plan = plan_of(tmp_path, body, f"--python={venv}")
    assert found(plan) == [("companion-mismatch", "error"), ("dependency-version", "warning")]
    assert "not for 2.8.0" in plan["findings"][0]["message"]


def test_torchvision_needs_pytorch(tmp_path):
    assert found(plan_of(tmp_path, packages(torchvision="0.16.2"))) == [
        ("missing-dependency", "error")
    ]


def test_where_the_archs_come_from(tmp_path):
    body, env = stack()

    def archs(text, *flags, **variables):
        return plan_of(tmp_path, text, *flags, env=env | variables)["archs"]

    own = body + "cuda_compute_capabilities = ['8.6', '7.0']"
    site = {"EASYBUILD_CUDA_COMPUTE_CAPABILITIES": "7.5,8.0"}
    assert archs(own, "--arch=9.0+PTX", "--target=t4", **site) == ["9.0+PTX"]
    assert archs(own, "--target=h100", "--target=a100", **site) == ["8.0", "9.0"]
    assert archs(own, **site) == ["7.5", "8.0"]
    assert archs(own, TORCH_CUDA_ARCH_LIST="6.0") == ["7.0", "8.6"]
    assert archs(body, TORCH_CUDA_ARCH_LIST="6.0") == ["6.0"]
    assert archs(own, "--waive=CUDA") == []
    hidden = env | {"CUDA_VISIBLE_DEVICES": ""}
    assert found(plan_of(tmp_path, body, env=hidden)) == [("unsupported-arch", "warning")]


def test_archs_are_judged_by_the_cuda_that_is_there(tmp_path):
    body, env = stack()
    plan = plan_of(tmp_path, body, "--arch=7.0", env=env | module("CUDA", "13.0.0"))
    assert found(plan) == [("unsupported-arch", "error"), ("dependency-version", "warning")]
    plan = plan_of(tmp_path, body, "--arch=12.0", env=env | module("CUDA", "12.8.0"))
    assert found(plan) == [("dependency-version", "warning"), ("unsupported-arch", "warning")]


def test_a_toolkit_of_another_major_must_be_asked_for(tmp_path):
    home = toolkit(tmp_path / "cuda", 11080)
    env = {"CUDA_HOME": home}
    plan = plan_of(tmp_path, "dependencies = [('CUDA', '11.7.0')]", env=env)
    assert states(plan) == {"CUDA": ("system", "11.8", str(home))}
    plan = plan_of(tmp_path, "dependencies = [('CUDA', '9.2')]", env=env)
    assert f"{home} is CUDA 11.8, of another major" in plan["findings"][0]["causes"]
    plan = plan_of(tmp_path, "dependencies = [('CUDA', '9.2')]", f"--map=cuda={home}")
    assert states(plan) == {"CUDA": ("mapped", "11.8", str(home))}


def test_a_torch_that_does_not_fit_the_cuda(tmp_path, venv):
    body, _ = stack("2.8.0", "13.0.0")
    flags = [f"--python={venv}", "--arch=9.0"]
    env = module("CUDA", "13.0.0")
    assert found(plan_of(tmp_path, body, *flags, env=env)) == [("mixed-cuda", "warning")]
    cpu = TinyEnvironment(tmp_path / "cpu")
    cpu.write("torch/version.py", "__version__ = '2.8.0+cpu'\ncuda = None\n")
    cpu.record("torch", "2.8.0+cpu")
    plan = plan_of(tmp_path, body, *flags, f"--python={cpu.prefix}", env=env)
    assert found(plan) == [("cpu-only-torch", "warning")]


def test_check_judges_the_bundle_for_each_target(tmp_path):
    body, env = stack()
    body += packages(torchvision="0.16.2")

    def verdicts(text, *targets):
        flags = [f"--target={target}" for target in targets]
        path = write_recipe(tmp_path, text)
        results = torchready("check", path, "--output-format=json", *flags, env=env).json["results"]
        return [(item["verdict"], [rule for rule, _ in found(item)]) for item in results]

    assert verdicts(body, "h100", "b300", "a100,driver=470", "mi300x") == [
        ("gpu", []),
        ("fails", ["unsupported-arch"]),
        ("fails", ["driver-too-old"]),
        ("cpu", ["wrong-gpu-vendor"]),
    ]
    listed = body + "cuda_compute_capabilities = ['8.0']"
    assert verdicts(listed, "a100", "h100", "linux-x86_64,gpu=none") == [
        ("gpu", []),
        ("fails", ["no-kernel"]),
        ("cpu", []),
    ]
    assert verdicts("dependencies = [('PyTorch', '2.1.2')]", "h100") == [
        ("cpu", ["cpu-only-torch"])
    ]
    assert verdicts(packages(plain="1"), "h100") == [("none", [])]


def test_prerequisites_come_from_modules_then_the_python_then_the_system(tmp_path, venv):
    system = tmp_path / "system"
    for name in ("gcc", "g++", "cmake", "tqdm"):
        program(system / "bin" / name)
    (system / "foo.pc").write_text("prefix=/opt/foo\nVersion: 4.5\n")
    names = ["PyTorch", "libjpeg-turbo", "Pillow-SIMD", "python-xxhash"]
    names += ["CMake", "Foo", "tqdm", "Arrow"]
    body = "toolchain = {'name': 'foss', 'version': '2023a'}\n"
    body += f"dependencies = {[(name, '1') for name in names]} + [('site/2', EXTERNAL_MODULE)]"
    env = module("PyTorch", "2.1.2") | module("libjpegminturbo", "1")
    env |= {"PATH": system / "bin", "PKG_CONFIG_PATH": system}
    env["LOADEDMODULES"] = "PyTorch-bundle/1:ai/PyTorch/2.1.2-foss-2023a:site/2"
    plan = plan_of(tmp_path, body, f"--python={venv}", env=env)
    assert states(plan) == {
        "foss": ("system", None, str(system)),
        "PyTorch": ("module", "2.1.2", "/apps/PyTorch"),
        "libjpeg-turbo": ("module", "1", "/apps/libjpegminturbo"),
        "Pillow-SIMD": ("python", "11.0", str(venv)),
        "python-xxhash": ("python", "3", str(venv)),
        "CMake": ("system", None, str(system)),
        "Foo": ("system", "4.5", "/opt/foo"),
        # Another Python's script, and another project of the same name.
        "tqdm": ("missing", None, None),
        "Arrow": ("missing", None, None),
        "site": ("module", None, None),
    }
    assert plan["prerequisites"][1]["module"] == "ai/PyTorch/2.1.2-foss-2023a"
    assert plan["python"] == str(venv / "bin" / "python3")


def test_mapping_and_waiving(tmp_path, venv):
    body = "dependencies = [('Imaging', '11.0'), ('Codec', '1'), ('A', '1'), ('B', '1')]"
    flags = [f"--python={venv}", "--map=Imaging=pillow", f"--map=codec={tmp_path}", "--waive=A,b"]
    run = plan_run(tmp_path, body, *flags)
    assert (run.status, run.json["findings"]) == (0, [])
    assert states(run.json) == {
        "Imaging": ("mapped", "11.0", str(venv)),
        "Codec": ("mapped", None, str(tmp_path)),
        "A": ("waived", None, None),
        "B": ("waived", None, None),
    }
    assert torchready("check", tmp_path / "kit.eb", *flags).status == 0
    assert "did you mean `Codec`?" in plan_run(tmp_path, body, "--waive=Codecs").error
    assert (
        "neither a directory nor a package" in plan_run(tmp_path, body, "--map=A=/no/where").error
    )
    assert "--map takes NAME=PREFIX" in plan_run(tmp_path, body, "--map=A").error
    assert "--python: there is no" in plan_run(tmp_path, body, "--python=/no/python").error


@pytest.mark.parametrize(
    "place", ["recipes", "sources", "sources/k/Kit", "sources/Kit/extensions", "robot/k/Kit"]
)
def test_where_patches_are_found(tmp_path, place):
    body = f"exts_list = [('p', '1', {{'patches': ['a.patch'], 'checksums': ['{SUM}'] * 2}})]"
    for folder in ("recipes", place):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
    flags = [body, f"--sourcepath={tmp_path}/other:{tmp_path}/sources"]
    env = {"EASYBUILD_ROBOT_PATHS": tmp_path / "robot"}
    assert found(plan_of(tmp_path / "recipes", *flags, env=env)) == [("missing-patch", "error")]
    (tmp_path / place / "a.patch").touch()
    assert found(plan_of(tmp_path / "recipes", *flags, env=env)) == []


def test_a_patch_of_other_software_in_the_same_tree(tmp_path):
    for folder in ("k/Kit", "o/Other"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "o/Other/a.patch").touch()
    options = {"patches": [{"name": "a.patch", "alt_location": "Other"}], "checksums": [SUM] * 2}
    assert found(plan_of(tmp_path / "k/Kit", f"exts_list = [('p', '1', {options})]")) == []


def test_rules_can_be_ignored_or_made_strict(tmp_path):
    assert plan_run(tmp_path, "exts_list = [('p', '1')]", "--ignore=missing-checksum").status == 0
    body, env = "dependencies = [('A', '1')]", module("A", "2")
    assert plan_run(tmp_path, body, env=env).status == 0
    assert plan_run(tmp_path, body, "--strict", env=env).status == 1
