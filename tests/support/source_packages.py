"""Other people's source packages, from pip's index. Nothing of theirs runs to get them."""

import tarfile

from support.cli import torchready
from support.environments import made_once, pip_index

RECIPE = """easyblock = 'PythonBundle'
name, version = 'sources', '1'
homepage, description = 'https://sources.example', 'One source package'
toolchain = SYSTEM
exts_list = [({name!r}, {version!r})]
"""


def source_package(name, version):
    def fetch(folder):
        folder.mkdir()
        recipe = folder / "sources.eb"
        recipe.write_text(RECIPE.format(name=name, version=version))
        options = ["--sourcepath", folder, "--allow-unverified"]
        index = {"PIP_INDEX_URL": pip_index()} if pip_index() else {}
        run = torchready("bundle", "fetch", recipe, *options, env=index, timeout=1800)
        assert run.status == 0, run.stderr

    (archive,) = made_once(f"{name}-source-package", version, fetch).rglob("*.tar.gz")
    return archive


def unpacked(name, version, parent):
    with tarfile.open(source_package(name, version)) as archive:
        archive.extractall(parent, filter="data")
    return parent / f"{name}-{version}"
