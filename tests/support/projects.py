"""Small uv projects, written by hand: no uv and no network."""

import json
from dataclasses import dataclass, field

from support.cli import torchready

PYPI = "https://pypi.example/simple"
PYTORCH = "https://pytorch.example/whl"

X86 = "manylinux_2_28_x86_64"
ARM = "manylinux_2_28_aarch64"
WINDOWS = "win_amd64"
MAC = "macosx_11_0_arm64"
EVERY_PLATFORM = (X86, ARM, WINDOWS, MAC)

ON_LINUX = "sys_platform == 'linux'"
ON_X86 = "platform_machine == 'x86_64' and sys_platform == 'linux'"


def inline(value):
    if isinstance(value, dict):
        pairs = (f"{key} = {inline(item)}" for key, item in value.items() if item is not None)
        return "{ " + ", ".join(pairs) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(inline, value)) + "]"
    return json.dumps(value)


@dataclass
class Entry:
    """A [[package]]. With no `platforms`, it has one wheel for all."""

    name: str
    version: str = "1.0"
    index: str = PYPI
    needs: list = field(default_factory=list)
    platforms: tuple | None = None
    pythons: tuple = ("cp312",)
    size: int | None = None
    sdist: bool = False
    wheel_version: str | None = None

    def edge(self, marker=None):
        source = {"registry": self.index}
        return {"name": self.name, "version": self.version, "source": source, "marker": marker}

    def __str__(self):
        version = (self.wheel_version or self.version).replace("+", "%2B")
        stem = f"{self.index}/{self.name.replace('-', '_')}-{version}"
        tags = [f"{py}-{py}-{platform}" for py in self.pythons for platform in self.platforms or ()]
        tags = ["py3-none-any"] if self.platforms is None else tags
        lines = [
            "[[package]]",
            f'name = "{self.name}"',
            f'version = "{self.version}"',
            f"source = {inline({'registry': self.index})}",
            f"dependencies = {edges(self.needs)}",
            f"wheels = {inline([{'url': f'{stem}-{tag}.whl', 'size': self.size} for tag in tags])}",
        ]
        if self.sdist:
            lines.append(f"sdist = {inline({'url': stem + '.tar.gz'})}")
        return "\n".join(lines) + "\n"


def edges(needs):
    return inline([{"name": need} if isinstance(need, str) else need for need in needs])


def on(marker, name):
    return {"name": name, "marker": marker}


def runtime(cuda):
    """NVIDIA's runtime wheel for a CUDA release such as "12.8"."""
    name = "nvidia-cuda-runtime" + ("-cu12" if cuda.startswith("12") else "")
    return Entry(name, cuda + ".90", platforms=(X86, ARM), size=1_000_000)


def pypi_torch(version="2.9.1", cuda="12.8", where=ON_X86, **more):
    """torch as PyPI has it, and the runtime that it needs."""
    needs = [on(where, runtime(cuda).name)]
    return [Entry("torch", version, needs=needs, platforms=EVERY_PLATFORM, **more), runtime(cuda)]


def tagged(name, version, platforms=(X86, ARM, WINDOWS), **more):
    """A build such as "2.9.1+cu128", from the PyTorch index of its flavor."""
    return Entry(name, version, f"{PYTORCH}/{version.split('+')[1]}", platforms=platforms, **more)


def write_project(
    folder, entries, *, needs=None, extras=None, groups=None, python="==3.12.*", head="", toml=""
):
    """The project needs each entry that no other does, unless `needs` says otherwise.

    `head` goes at the top of the lock, and `toml` at the end of pyproject.toml.
    """
    if needs is None:
        inner = {n if isinstance(n, str) else n["name"] for entry in entries for n in entry.needs}
        needs = [entry.name for entry in entries if entry.name not in inner]
    lock = ["version = 1", f'requires-python = "{python}"', head, "[[package]]", 'name = "app"']
    lock += ['version = "0.1"', 'source = { virtual = "." }', f"dependencies = {edges(needs)}"]
    manifest = ["[project]", 'name = "app"', 'version = "0.1"', f'requires-python = "{python}"']
    manifest.append(f"dependencies = {names(needs)}")
    for lists, locked, declared in (
        (extras, "optional-dependencies", "project.optional-dependencies"),
        (groups, "dev-dependencies", "dependency-groups"),
    ):
        if lists:
            lock += [f"[package.{locked}]", *(f"{k} = {edges(v)}" for k, v in lists.items())]
            manifest += [f"[{declared}]", *(f"{k} = {names(v)}" for k, v in lists.items())]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "uv.lock").write_text("\n".join([*lock, "", *map(str, entries)]))
    (folder / "pyproject.toml").write_text("\n".join([*manifest, toml, ""]))
    return folder


def names(needs):
    return inline(list(dict.fromkeys(n if isinstance(n, str) else n["name"] for n in needs)))


def index(flavor, explicit=True):
    return (
        f'[[tool.uv.index]]\nname = "{flavor}"\nurl = "{PYTORCH}/{flavor}"\n'
        f"explicit = {json.dumps(explicit)}\n"
    )


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def results(folder, *arguments):
    return torchready("check", "--output-format=json", *arguments, cwd=folder).json["results"]


def result(folder, target, *arguments):
    (only,) = results(folder, f"--target={target}", *arguments)
    return only


def summary(checked):
    """The verdict, then each finding as "severity rule"."""
    return [checked["verdict"], *(f"{f['severity']} {f['rule']}" for f in checked["findings"])]


def finding(checked, rule):
    (only,) = (found for found in checked["findings"] if found["rule"] == rule)
    return only
