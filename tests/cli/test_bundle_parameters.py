"""What each of a recipe's less usual parameters does to a build."""

import platform
import subprocess

import pytest

from support.bundles import Bundle, digest, snapshot, states
from support.cli import torchready
from support.paths import EXECUTABLE
from support.tiny_environment import PYTHON_FOLDER

SITE = "%(installdir)s/lib/python%(pyshortver)s/site-packages"
GCC = {"name": "GCC", "version": "12.2.0"}
NATIVE = "-march=native" if platform.machine() == "x86_64" else "-mcpu=native"


@pytest.fixture
def bundle(tmp_path):
    return Bundle(tmp_path)


def noting(*names):
    """For a package's build."""
    return f"note('|'.join(os.environ.get(name, '-') for name in {names}))"


@pytest.mark.parametrize(
    ("options", "flags", "env", "seen"),
    [
        ({}, [], {}, "gcc|-O2 -ftree-vectorize -fno-math-errno"),
        ({}, ["--optarch=native"], {}, f"gcc|-O2 -ftree-vectorize {NATIVE} -fno-math-errno"),
        ({"optarch": True, "opt": True}, [], {}, f"gcc|-O3 {NATIVE} -fno-math-errno"),
        ({"optarch": False, "opt": True}, ["--optarch=native"], {}, "gcc|-O3 -fno-math-errno"),
        ({"noopt": True}, [], {"CC": "cc", "CFLAGS": "-g"}, "cc|-O0 -fno-math-errno -g"),
    ],
)
def test_a_toolchain_gives_its_flags(bundle, options, flags, env, seen):
    bundle.parameters |= {"toolchain": GCC, "toolchainopts": options}
    bundle.add("one", build=noting("CC", "CFLAGS"))
    bundle.build(*flags, env=env)
    assert bundle.notes()[-1] == seen


def test_the_system_toolchain_has_no_flags_and_other_flags_build_again(bundle):
    bundle.add("one", build=noting("CC", "CFLAGS"))
    bundle.build()
    assert bundle.notes()[-1] == "-|-"
    bundle.build("--optarch=mtune=generic")
    assert bundle.notes()[-1] == "-|-mtune=generic"


def test_a_parameter_that_changes_nothing_is_a_warning(bundle):
    bundle.add("one", use_pipp=True)
    bundle.parameters["cuda_sanity_ignore_files"] = ["lib/a.so"]
    run = bundle.run()
    assert run.status == 0
    assert "`use_pipp` of one is ignored" in run.stderr
    assert "`cuda_sanity_ignore_files` is ignored" in run.stderr
    assert "did you mean `use_pip`?" in torchready("bundle", "plan", bundle.recipe).stdout


def test_an_easyconfig_of_one_package(bundle):
    bundle.add("tiny", code="value = 7")
    bundle.parameters |= bundle.packages.pop("tiny")[2] | {
        "easyblock": "PythonPackage",
        "sources": ["%(name)s-%(version)s.tar.gz"],
        "options": {"modulename": "tiny as renamed"},
        "runtest": bundle.note("tested"),
        "postinstallcmds": [bundle.note("after")],
    }
    assert states(bundle.build(), "tests") == {"tiny": "passed"}
    assert bundle.notes() == ["build tiny", "tested", "after"]
    assert bundle.activated('"$PYTHON" -c "import tiny; print(tiny.value)"') == "7"
    bundle.parameters["options"] = {"modulename": "absent"}
    assert bundle.failure()["step"] == "import"
    bundle.parameters["easyblock"] = "CMakeMake"
    assert "not CMakeMake" in bundle.run().error


def test_a_later_build_sees_what_postinstallcmds_did(bundle):
    bundle.add("one", code="value = 1\n")
    bundle.add("two", start="import one", build="note(f'saw {one.value}')")
    for value in (2, 3):
        bundle.packages["one"][2]["postinstallcmds"] = [f"echo value={value} >>{SITE}/one.py"]
        built = states(bundle.build())
        assert bundle.notes()[-1] == f"saw {value}"
        assert (bundle.site / "one.py").read_text() == f"value = 1\nvalue={value}\n"
    assert built == {"one": "kept", "two": "built"}


@pytest.mark.parametrize("testinstall", [True, False])
def test_what_tests_write_is_not_published(bundle, testinstall):
    bundle.add("one", code="value = 1")
    bundle.add("two", runtest=f"touch {SITE}/junk; echo >{SITE}/one.py", testinstall=testinstall)
    bundle.build()
    assert not (bundle.site / "junk").exists()
    assert (bundle.site / "one.py").read_text() == "value = 1"


def test_patches_and_scripts_after_the_install(bundle):
    patch, script = bundle.folder / "later.patch", bundle.folder / "tool.py"
    patch.write_text("--- one.py\n+++ one.py\n@@ -1 +1 @@\n-value  =  1\n+value = 2\n")
    script.write_text("#!/opt/other/python2\nprint()\n")
    bundle.add("one", code="value = 1\n")
    bundle.parameters |= {
        "postinstallpatches": [
            {"name": patch.name, "sourcepath": SITE.partition("/")[2], "opts": "-l"},
            (script.name, "tools/run.py"),
        ],
        "checksums": [digest(patch), digest(script)],
        "fix_python_shebang_for": ["tools/*.py"],
    }
    bundle.build()
    assert (bundle.site / "one.py").read_text() == "value = 2\n"
    assert (bundle.prefix / "tools/run.py").read_text() == f"#!{bundle.python}\nprint()\n"


def test_a_dummy_package_and_a_buildcmd(bundle):
    bundle.packages["a-name"] = ("a-name", "2.0", {"dummy_package": True})
    bundle.add_for_pip("one", buildcmd="echo value = 5", buildopts=">lib/one.py")
    bundle.build()
    assert "Version: 2.0" in (bundle.site / "a_name-2.0.dist-info/METADATA").read_text()
    assert (bundle.site / "one.py").read_text() == "value = 5\n"


def test_the_python_must_be_one_that_the_recipe_asks_for(bundle):
    bundle.add("one")
    minor = int(PYTHON_FOLDER.rpartition(".")[2])
    bundle.parameters |= {"req_py_majver": 3, "req_py_minver": minor + 1}
    assert f"is for Python from 3.{minor + 1}" in bundle.run().error
    bundle.parameters |= {"req_py_minver": 6, "max_py_majver": 3, "max_py_minver": minor - 1}
    assert f"is for Python up to 3.{minor - 1}" in bundle.run().error
    bundle.parameters["max_py_minver"] = minor
    bundle.build()


FEATURES = {
    "torchvision": ("libjpeg-turbo", "TORCHVISION_INCLUDE", "/include", "JPEG"),
    "torchaudio": ("FFmpeg", "FFMPEG_ROOT", "", "FFmpeg"),
    "torchtext": ("RE2", "EBROOTRE2", "", "C++"),
}


@pytest.mark.parametrize("name", FEATURES)
def test_a_companion_that_lacks_its_feature_is_a_failed_build(bundle, name):
    library, variable, below, feature = FEATURES[name]
    bundle.parameters["dependencies"] = [(library, "1.0"), ("PyTorch", "2.1.2")]
    version = "2.1.2" if name == "torchaudio" else "0.16.2"
    bundle.add(name, version, build=noting("BUILD_VERSION", variable))
    failure = bundle.failure(f"--map={library}={bundle.sources}", "--waive=PyTorch")
    assert bundle.notes()[-1] == f"{version}|{bundle.sources}{below}"
    assert f"the trial of its {feature} support" in failure["message"]
    assert not bundle.prefix.exists()


def test_netcdf4_finds_its_libraries_and_runs_its_tests(bundle):
    bundle.parameters["dependencies"] = [("HDF5", "1.0")]
    files = {"test/run_all.py": "import netCDF4, os\nexit(3 * int(os.environ['NO_NET']))"}
    bundle.add("netcdf4-python", build=noting("HDF5_DIR"), files=files | {"lib/netCDF4.py": ""})
    failure = bundle.failure(f"--map=HDF5={bundle.sources}")
    assert bundle.notes()[-1] == str(bundle.sources)
    assert failure["message"] == "its test command exited with status 3"


def test_a_source_from_git_is_archived_once(bundle):
    bundle.add("one", code="value = 1")
    repository = bundle.folder / "one.git"
    subprocess.run(["tar", "xf", bundle.sources / "one-1.0.tar.gz"], cwd=bundle.folder, check=True)
    (bundle.folder / "one-1.0").rename(repository)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in ("init -q", "add .", "commit -q --message=start", "tag v1.0"):
        subprocess.run([*git, *step.split()], check=True)
    config = {"url": str(bundle.folder), "repo_name": "one", "tag": "v%(version)s"}
    options = bundle.packages["one"][2]
    options["sources"] = [{"filename": "one.tar.xz", "git_config": config}]

    def fetch(*flags):
        command = ["bundle", "fetch", bundle.write_recipe(), "--sourcepath", bundle.sources]
        return torchready(*command, *flags)

    before = snapshot(bundle.sources)
    assert (fetch().status, snapshot(bundle.sources)) == (1, before)  # The checksum is another's.
    options["checksums"] = []
    assert fetch("--allow-unverified").status == 0
    (archive,) = bundle.sources.rglob("one.tar.xz")
    options["checksums"] = [digest(archive)]
    archive.unlink()
    assert fetch().status == 0
    bundle.build()
    archive.unlink()
    config["tag"] = "absent"
    assert "git exited with status 128" in fetch().stderr


def test_a_full_disk_is_named(bundle):
    bundle.add("one", build="open('large', 'wb').write(bytes(9 << 20))")
    bundle.prefix = bundle.folder / "small" / "prefix"
    bundle.prefix.parent.mkdir()
    mount = 'mount -t tmpfs -o size=2m none "$0" && exec "$@"'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, bundle.prefix.parent]
    run = torchready(*command[1:], EXECUTABLE, *bundle.arguments(), program=command[0])
    assert run.status == 1
    assert f"cannot write in {bundle.prefix}.work: no space left" in run.stdout + run.stderr
