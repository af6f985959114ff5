"""Compiler flags beside EasyBuild's dry run, and archives of git checkouts beside its own."""

import re
import subprocess
import sys

import pytest

from support.bundles import Bundle, digest
from support.cli import environment, torchready
from support.easybuild import easybuild_prefix, easybuild_settings, write_module

NAMES = ("CC", "CXX", "FC", "F77", "F90", "CFLAGS", "CXXFLAGS", "FFLAGS", "FCFLAGS", "F90FLAGS")


@pytest.mark.parametrize(
    ("options", "optarch"),
    [
        ({"optarch": True, "pic": True, "openmp": True}, None),
        (
            {"lowopt": True, "strict": True, "cstd": "c++17", "extra_cflags": "-fpermissive"},
            "GENERIC",
        ),
        ({"optarch": False, "vectorize": False, "unroll": True, "debug": True, "r8": True}, None),
        ({"opt": True, "vectorize": True, "openmp": True, "loose": True}, "-mtune=generic"),
    ],
)
def test_the_flags_are_those_of_the_dry_run(tmp_path, options, optarch):
    write_module(tmp_path / "modules", "GCCcore/12.2.0", "/usr", {})
    write_module(tmp_path / "modules", "Python/3.11", sys.prefix, {"PATH": f"{sys.prefix}/bin"})
    bundle = Bundle(tmp_path / "bundle")
    bundle.parameters = {
        "toolchain": {"name": "GCCcore", "version": "12.2.0"},
        "toolchainopts": options,
        "dependencies": [("Python", "3.11", "", True)],
    }
    bundle.add("one", build=f"[note(name + '=' + os.environ[name]) for name in {NAMES}]")
    flags = [f"--optarch={optarch}"] * bool(optarch)
    bundle.build(*flags)
    command = [easybuild_prefix() / "bin/eb", bundle.recipe, "--extended-dry-run", *flags]
    settings = environment(easybuild_settings(tmp_path))
    theirs = dict(
        re.findall(
            r"export (\w+)='(.*)'", subprocess.check_output(command, env=settings, text=True)
        )
    )
    assert bundle.notes()[1:] == [f"{name}={theirs[name]}" for name in NAMES]


ARCHIVE = """
import sys
from easybuild.tools.filetools import get_source_tarball_from_git
from easybuild.tools.options import set_up_configuration
set_up_configuration(args=["--fetch"], silent=True)
get_source_tarball_from_git("one.tar.xz", sys.argv[1], eval(sys.argv[2]))
"""


def test_a_checkout_has_the_checksum_of_easybuilds(tmp_path):
    repository = tmp_path / "one.git"
    for name in ("a-b/z", "a/b", "a.py", "é", ".gitignore", "run"):
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_text(f"# {name}")
    (repository / "run").chmod(0o755)
    (repository / "link").symlink_to("a")
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in ("init -q", "add .", "commit -q --message=start", "tag v1"):
        subprocess.run([*git, *step.split()], check=True)
    config = {"url": str(tmp_path), "repo_name": "one", "tag": "v1"}
    command = [easybuild_prefix() / "bin/python", "-c", ARCHIVE, tmp_path, repr(config)]
    subprocess.run(command, env=environment(easybuild_settings(tmp_path)), check=True)
    bundle = Bundle(tmp_path / "bundle")
    source = {"filename": "one.tar.xz", "git_config": config}
    bundle.add("one", sources=[source], checksums=[digest(tmp_path / "one.tar.xz")])
    run = torchready("bundle", "fetch", bundle.write_recipe(), "--sourcepath", bundle.sources)
    assert run.status == 0, run.stderr
