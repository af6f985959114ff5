"""pre-commit, and a runner for the steps of action.yml."""

import json
import re
import shutil
import subprocess

from support.cli import Run, environment
from support.environments import venv
from support.paths import ROOT

GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@mail.example"]
LOAD_YAML = "import json, sys, yaml; json.dump(yaml.safe_load(sys.stdin), sys.stdout)"


def tool(name):
    return venv("integrations", "pre-commit==4.7.0", "sarif-tools==3.0.5") / "bin" / name


def run(*command, cwd, env):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, check=False)
    return Run(done.returncode, done.stdout, done.stderr)


def load_yaml(text):
    command = [tool("python"), "-c", LOAD_YAML]
    return json.loads(subprocess.check_output(command, input=text, text=True))


def documented_yaml(holding):
    """The block of docs/guide/ci.md that holds this text."""
    blocks = re.findall(r"(?s)```yaml\n(.*?)```", (ROOT / "docs/guide/ci.md").read_text())
    (block,) = [block for block in blocks if holding in block]
    return block


def git(folder, *arguments):
    return subprocess.check_output([*GIT, "-C", folder, *arguments], text=True).strip()


def repository(folder, example=None):
    """A new repository with the folder's files, and those of an example, staged."""
    if example:
        shutil.copytree(ROOT / "examples" / example, folder, dirs_exist_ok=True)
    git(folder, "init", "--quiet")
    git(folder, "add", ".")
    return folder


def use_hook(folder, source, hook):
    """Sets the repository up as the manual says, with the hooks of the repository `source`."""
    text = documented_yaml("repos:").replace("/path/to/torchready", str(source))
    text = text.replace("COMMIT", git(source, "rev-parse", "HEAD"))
    (folder / ".pre-commit-config.yaml").write_text(text.replace("id: torchready", f"id: {hook}"))
    git(folder, "add", ".")


def run_action_step(name, workspace, inputs, env):
    """As GitHub does: inputs replace their expressions, and bash runs the text."""
    action = load_yaml((ROOT / "action.yml").read_text())
    values = {key: entry["default"] for key, entry in action["inputs"].items()}
    assert inputs.keys() <= values.keys()
    (step,) = [step for step in action["runs"]["steps"] if step["name"] == name]

    def expand(text):
        return re.sub(r"\$\{\{ inputs\.(\S+) }}", lambda m: str((values | inputs)[m[1]]), text)

    settings = {key: expand(value) for key, value in step["env"].items()}
    settings = environment(env | settings | {"GITHUB_ACTION_PATH": ROOT})
    shell = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c"]
    return run(*shell, expand(step["run"]), cwd=workspace, env=settings)
