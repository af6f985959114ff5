"""Recipes of tiny local packages, and running `bundle build` on them."""

import hashlib
import io
import subprocess
import sys
import tarfile
import time
from pathlib import Path

from support.cli import environment, torchready
from support.paths import EXECUTABLE
from support.tiny_environment import PYTHON_FOLDER

# A whole setup.py that needs no setuptools, and so takes a hundredth of the time of pip.
QUICK_SETUP = """\
{start}
import os, sys, time
def note(text):
    with open({journal!r}, "a") as journal:
        journal.write(text + "\\n")
def await_note(text):
    while text not in open({journal!r}).read().splitlines():
        time.sleep(0.01)
if sys.argv[1] == "build":
    note("build {name}")
    exec({build!r})
else:
    (prefix,) = [word[9:] for word in sys.argv if word.startswith("--prefix=")]
    site = prefix + "/lib/{python}/site-packages/"
    os.makedirs(site + "{name}-{version}.dist-info")
    open(site + "{name}-{version}.dist-info/METADATA", "w").write({metadata!r})
    for file in os.listdir("lib"):
        open(site + file, "wb").write(open("lib/" + file, "rb").read())
        open(site + "{name}-{version}.dist-info/RECORD", "a").write(file + ",,\\n")
"""

SETUPTOOLS_SETUP = """\
from setuptools import setup
setup(name={name!r}, version={version!r}, package_dir={{"": "lib"}}, py_modules=[{name!r}],
      entry_points={{"console_scripts": ["{name}-run={name}:main"]}})
"""


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def tarball(path, top, files):
    with tarfile.open(path, "w:gz") as archive:
        for name, contents in files.items():
            data = contents if isinstance(contents, bytes) else contents.encode()
            member = tarfile.TarInfo(f"{top}/{name}")
            member.size, member.mtime = len(data), 1_700_000_000
            archive.addfile(member, io.BytesIO(data))
    return path


def snapshot(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Bundle:
    """Packages are added in the recipe's order; adding a name again replaces that package."""

    def __init__(self, folder, python=sys.executable):
        self.folder, self.python = folder, python
        self.sources = folder / "sources"
        self.sources.mkdir(parents=True)
        self.prefix = folder / "prefix"
        self.site = self.prefix / "lib" / PYTHON_FOLDER / "site-packages"
        self.recipe = folder / "tiny.eb"
        self.journal = folder / "journal"
        self.journal.touch()
        self.packages = {}
        self.parameters = {}

    def add(
        self, name, version="1.0", *, start="", build="", code="", files=(), says=None, **options
    ):
        """Its setup.py begins with `start` and runs `build`. `says` is more metadata."""
        fields = {"Metadata-Version": "2.1", "Name": name, "Version": version} | (says or {})
        setup = QUICK_SETUP.format(
            journal=str(self.journal),
            name=name,
            version=fields["Version"],
            start=start,
            build=build,
            python=PYTHON_FOLDER,
            metadata="".join(f"{field}: {value}\n" for field, value in fields.items()),
        )
        files = {"setup.py": setup, f"lib/{name}.py": code} | dict(files)
        self.add_archive(name, version, files, **{"use_pip": False} | options)

    def add_for_pip(self, name, version="1.0", *, code="", **options):
        setup = SETUPTOOLS_SETUP.format(name=name, version=version)
        self.add_archive(name, version, {"setup.py": setup, f"lib/{name}.py": code}, **options)

    def add_archive(self, name, version, files, patches=(), **options):
        top = f"{name}-{version}"
        paths = [tarball(self.sources / f"{top}.tar.gz", top, files)]
        for filename, text in dict(patches).items():
            paths.append(self.folder / filename)
            paths[-1].write_text(text)
        listed = {"patches": list(patches), "checksums": [digest(path) for path in paths]}
        self.packages[name] = (name, version, listed | options)

    def note(self, text):
        """Shell text that adds a line to the journal."""
        return f'echo "{text}" >>{self.journal}'

    def notes(self):
        """The journal's lines since the last call."""
        lines = self.journal.read_text().splitlines()
        self.journal.write_text("")
        return lines

    def write_recipe(self):
        parameters = {
            "easyblock": "PythonBundle",
            "name": "tiny",
            "version": "1.0",
            "homepage": "https://tiny.example",
            "description": "Tiny packages.",
            "exts_list": list(self.packages.values()),
            "moduleclass": "ai",
        } | self.parameters
        lines = [f"{name} = {value!r}\n" for name, value in parameters.items()]
        system = "" if "toolchain" in parameters else "toolchain = SYSTEM\n"
        self.recipe.write_text(system + "".join(lines))
        return self.recipe

    def arguments(self, *options):
        places = ["--prefix", self.prefix, "--sourcepath", self.sources, "--python", self.python]
        return ["bundle", "build", self.write_recipe(), *places, "--offline", *options]

    def run(self, *options, env=None):
        return torchready(*self.arguments(*options), env=env)

    def build(self, *options, env=None):
        """The report of a run that must succeed."""
        run = self.run("--output-format=json", *options, env=env)
        assert run.status == 0, run.stdout + run.stderr
        return run.json

    def failure(self, *options, env=None):
        """The first failure of a run that must have one, with the name of what failed."""
        run = self.run("--output-format=json", *options, env=env)
        assert (run.status, run.json.get("outcome")) == (1, "failed"), run.stdout + run.stderr
        parts = [*run.json["packages"], {"name": None} | run.json["checks"]]
        return next(part["failure"] | {"name": part["name"]} for part in parts if part["failure"])

    def start(self, *options, env=None):
        return subprocess.Popen(
            [EXECUTABLE, *self.arguments(*options)],
            env=environment(env),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def activated(self, command):
        """What a shell command prints once the bundle's activate script is read."""
        script = f'. "$1/activate.sh" && PYTHON="$2" && {command}'
        shell = ["sh", "-c", script, "-", self.prefix, self.python]
        return subprocess.check_output(shell, env=environment(), cwd="/", text=True).strip()


def states(report, part="build"):
    return {package["name"]: package[part] for package in report["packages"]}
