"""Running the executable as a user would."""

import json
import os
import subprocess
from dataclasses import dataclass

from support.paths import EXECUTABLE

# Only these reach the program, so that the developer's own settings cannot change a result.
INHERITED = ("PATH", "HOME", "TMPDIR")
# A sanitizer's report must not be mistaken for exit status 1.
SANITIZERS = {"ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1"}


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        assert self.status in (0, 1), self.stderr
        return json.loads(self.stdout)

    @property
    def error(self):
        """The one line of a run that could not do its job."""
        assert self.status == 2, self.stdout + self.stderr
        assert self.stdout == ""
        (line,) = self.stderr.splitlines()
        return line


def environment(extra=None):
    inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
    # So that no build leaves work in the background, unless a test asks for that.
    inherited["CI"] = "true"
    return inherited | SANITIZERS | {name: str(value) for name, value in (extra or {}).items()}


def torchready(*arguments, cwd=None, env=None, stdin="", timeout=120, program=EXECUTABLE):
    done = subprocess.run(
        [program, *map(str, arguments)],
        cwd=cwd,
        env=environment(env),
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
        check=False,
    )
    assert done.returncode in (0, 1, 2), done.stderr
    return Run(done.returncode, done.stdout, done.stderr)
