"""The example recipe, for torchready and for EasyBuild with Lmod. No GPU runs its kernels."""

import shutil
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

from support.bundles import digest
from support.cli import environment, torchready
from support.device_tools import cuda_tool
from support.easybuild import easybuild_prefix, easybuild_settings, write_module
from support.environments import current_torch, pip_index, site_of, venv
from support.frontends import device_code
from support.paths import DEV_HOME, EXECUTABLE, ROOT

RECIPE = "torch-companions.eb"
PATCHED = "pytorch-ignite"
SOURCES = DEV_HOME / "sources"
HOURS = 3 * 3600
TOOLS = ("pip==25.2", "pytest==9.2.0")
PROGRAM = """
import ignite, portalocker, torch, torchsort, torch_linear_assignment as assignment
print(ignite.__version__, assignment.batch_linear_assignment(1 - torch.eye(2)[None]).tolist(),
      torchsort.soft_rank(torch.tensor([[30.0, 10, 20]])).tolist())
"""
ANSWER = "0.5.2 [[0, 1]] [[3.0, 1.0, 2.0]]"


class RealBundle:
    def __init__(self, folder: Path):
        self.folder = folder
        self.recipe = shutil.copytree(ROOT / "examples/bundle", folder / "recipe") / RECIPE
        self.ours = folder / "prefix"
        self.python = self.make_python(folder / "venv")
        cuda = cuda_tool("nvcc").parents[1]
        roots = {
            "GCCcore/12.2.0": "/usr",
            "CUDA/13.0.0": cuda,
            "Python/3.11.7": folder / "venv",
            "PyTorch/2.14.1-CUDA-13.0.0": current_torch(),
            "scipy/1.17.1": current_torch(),
            "pytest/9.2.0": folder / "venv",
        }
        more = {"CUDA": {"CUDA_HOME": cuda}, "Python": {"PATH": folder / "venv/bin"}}
        more["CUDA"]["PATH"] = cuda / "bin"
        for module, root in roots.items():
            write_module(folder / "modules", module, root, more.get(module.split("/")[0], {}))
        self.env = environment(easybuild_settings(folder))
        self.env["PATH"] = f"{cuda}/bin:{self.env['PATH']}"
        options = [f"--python={self.python}", f"--sourcepath={SOURCES}", f"--map=CUDA={cuda}"]
        self.command: list[str | Path] = [
            EXECUTABLE,
            "bundle",
            "build",
            self.recipe,
            "--prefix",
            self.ours,
            *options,
        ]
        index = {"PIP_INDEX_URL": pip_index()} if pip_index() else {}
        fetched = torchready("bundle", "fetch", self.recipe, *options[:2], env=index, timeout=HOURS)
        assert fetched.status == 0, fetched.stderr
        self.peer_command: list[str | Path] = [
            *(easybuild_prefix() / "bin/eb", self.recipe, "--rebuild", "--disable-rpath"),
            *(f"--prefix={folder}/easybuild", f"--sourcepath={SOURCES}", "--optarch=GENERIC"),
        ]
        self.command += ["--optarch=GENERIC", "--offline"]

    @staticmethod
    def make_python(prefix):
        python = prefix / "bin/python"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", prefix], check=True)
        shared = [site_of(current_torch()), site_of(venv("bundle-tools", *TOOLS))]
        (site_of(prefix) / "shared.pth").write_text("".join(f"{site}\n" for site in shared))
        python.with_name("pytest").write_text(f"#!{python}\nimport pytest\nexit(pytest.main())\n")
        python.with_name("pytest").chmod(0o755)
        return python

    def run(self, command):
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def add_patch(self):
        patch = self.recipe.with_name("ignite_mark.patch")
        patch.write_text("--- /dev/null\n+++ b/ignite/mark.py\n@@ -0,0 +1 @@\n+patched = True\n")
        before, name, after = self.recipe.read_text().partition(f"('{PATCHED}', ")
        after = after.replace(
            "'checksums': [", f"'patches': [('{patch.name}', 1)], 'checksums': [", 1
        )
        head, mark, tail = after.partition("'checksums': [")
        tail = tail.replace("]", f", '{digest(patch)}']", 1)
        self.recipe.write_text(before + name + head + mark + tail)

    def after_module_load(self, modules, program):
        script = (
            '. /usr/share/lmod/lmod/init/bash && module use "$1" && module load torch-companions'
        )
        return self.run(
            ["bash", "-c", f'{script} && "$2" -c "$3"', "-", modules, self.python, program]
        )

    def compare_installs(self):
        (theirs,) = self.folder.glob("easybuild/software/torch-companions/*")
        ours, peers = (contents(site_of(prefix)) for prefix in (self.ours, theirs))
        assert ours == peers
        assert len(ours["packages"]) >= 6
        assert {"sm_80", "sm_90"} in ours["device code"].values()
        for modules in (self.ours / "modules", self.folder / "easybuild/modules/all"):
            assert self.after_module_load(modules, PROGRAM).strip() == ANSWER


def contents(site):
    libraries = sorted(site.rglob("*.so"))
    return {
        "packages": {each.name: each.version for each in distributions(path=[str(site)])},
        "modules": sorted(path.relative_to(site) for path in [*site.rglob("*.py"), *libraries]),
        "device code": {path.relative_to(site): device_code(path) for path in libraries},
    }
