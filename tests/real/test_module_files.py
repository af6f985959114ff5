"""Module files under Debian's Lmod, and the activate script under sh: text stays text."""

import json
import subprocess

import pytest

from support.bundle_steps import step
from support.bundles import Bundle, digest
from support.cli import environment

LMOD = "/usr/share/lmod/lmod/init/bash"
TEXTS = [
    'a "quote", it\'s \\ and \\n, é',
    "$HOME $(touch ran) `touch ran` [exec touch ran] ${env(HOME)} !! *",
    "} { ]] ]=] ]===]) os.execute('touch ran') --[===[ ]",
    '"); os.execute("touch ran"); --',
    "a\ttab and\ntouch ran",
]


def shell(folder, script, program="bash"):
    done = subprocess.run(
        [program, "-c", script], cwd=folder, capture_output=True, text=True, check=False,
        env=environment({"HOME": folder, "LC_ALL": "C.UTF-8", "LMOD_PAGER": "none"}),
    )  # fmt: skip
    assert done.returncode == 0, done.stderr
    assert not (folder / "ran").exists()
    return done


def with_lmod(folder, script):
    return shell(folder, f". {LMOD}; module use modules && {script}")


def write_module(folder, language, prefix, text, *dependencies):
    path = folder / "modules/demo" / ("1.0.lua" if language == "lua" else "1.0")
    path.parent.mkdir(parents=True)
    path.write_text(step(language, prefix, text, *dependencies).stdout)


def as_value(text):
    """What the driver gives the variable."""
    return text.split("\t")[0]


SHOW = 'printf "%s|%s" "$DEMO_TEXT" "$DEMO_PATH"'
ODD_PREFIX = '/opt/a b/it\'s $HOME [x] "y" \\n *'


@pytest.mark.parametrize("language", ["lua", "tcl"])
@pytest.mark.parametrize("text", TEXTS)
def test_text_stays_text_in_a_module(tmp_path, language, text):
    if language == "tcl":
        text = text.replace("é", "e")  # Lmod reads Tcl files as Latin-1.
    write_module(tmp_path, language, ODD_PREFIX, text)
    done = with_lmod(
        tmp_path, f"module whatis demo && module help demo && module load demo && {SHOW}"
    )
    assert done.stdout == f"{as_value(text)}|{ODD_PREFIX}"
    assert "Category: ai" in done.stderr
    assert f"Description: {text.split()[0]}" in done.stderr


@pytest.mark.parametrize("language", ["lua", "tcl"])
def test_a_module_loads_its_dependencies_and_unloads(tmp_path, language):
    write_module(tmp_path, language, "/opt/demo", "text", "CUDA/12.1.1")
    (tmp_path / "modules/CUDA").mkdir()
    (tmp_path / "modules/CUDA/12.1.1.lua").write_text('setenv("EBROOTCUDA", "/opt/cuda")')
    script = f'module load demo/1.0 && echo "$EBROOTCUDA" && module unload demo && {SHOW}'
    assert with_lmod(tmp_path, script).stdout == "/opt/cuda\n|"


@pytest.mark.parametrize("program", ["sh", "bash"])
@pytest.mark.parametrize("text", TEXTS)
def test_text_stays_text_in_the_activate_script(tmp_path, program, text):
    (tmp_path / "activate").write_text(step("sh", ODD_PREFIX, text, "x\ntouch ran").stdout)
    script = f"set -eu; . ./activate; DEMO_PATH=/before; . ./activate; . ./activate; {SHOW}"
    assert shell(tmp_path, script, program).stdout == f"{as_value(text)}|{ODD_PREFIX}:/before"


def test_a_prefix_that_would_split_is_refused():
    assert "cannot be put on PYTHONPATH" in step("lua", "/opt/a:b", "text").error
    assert "a value with a line end" in step("lua", "/opt/a\ntouch ran", "text").error


@pytest.mark.parametrize("language", ["lua", "tcl"])
def test_a_built_bundle_loads_what_it_runs_with_and_records_its_making(tmp_path, language):
    for name in ("Needed", "Tool"):
        (tmp_path / "modules" / name).mkdir(parents=True)
        (tmp_path / "modules" / name / "2.0.lua").write_text(f'setenv("HAS_{name}", "yes")')
    loaded = {"LOADEDMODULES": "Needed/2.0:Tool/2.0"}
    loaded |= {f"EBROOT{name}": tmp_path / name for name in ("NEEDED", "TOOL")}
    loaded |= {f"EBVERSION{name}": "2.0" for name in ("NEEDED", "TOOL")}
    bundle = Bundle(tmp_path / "bundle")
    bundle.add("one", runtest="true")
    bundle.parameters = {
        "dependencies": [("Needed", "2.0")],
        "builddependencies": [("Tool", "2.0")],
        "modextravars": {"DATA": "%(installdir)s/data"},
        "modluafooter": 'setenv("LAST", "lua")',
        "modtclfooter": "setenv LAST tcl",
    }
    bundle.build(f"--module-syntax={language}", f"--module-path={tmp_path}/modules", env=loaded)

    script = 'module load tiny && echo "$HAS_Needed|$HAS_Tool|$EBROOTTINY|$DATA|$PYTHONPATH"'
    shown = with_lmod(tmp_path, script).stdout.strip().split("|")
    assert shown == ["yes", "", str(bundle.prefix), f"{bundle.prefix}/data", str(bundle.site)]

    assert with_lmod(tmp_path, "module load tiny && echo $LAST").stdout.strip() == language

    record = json.loads((bundle.prefix / "bundle.json").read_text())
    assert record["schema_version"] == 1
    assert record["recipe"] == {"filename": "tiny.eb", "sha256": digest(bundle.recipe)}
    assert {each["module"] for each in record["prerequisites"]} == {"Needed/2.0", "Tool/2.0"}
    (package,) = record["packages"]
    assert (package["name"], package["tests"]) == ("one", "passed")
    assert package["sources"][0]["sha256"] == digest(bundle.sources / "one-1.0.tar.gz")


@pytest.mark.parametrize("language", ["lua", "tcl"])
def test_an_interactive_bash_gets_a_click_programs_completion(tmp_path, language):
    bundle = Bundle(tmp_path / "bundle")
    program = "%(installdir)s/bin/my-tool"
    write = f"mkdir %(installdir)s/bin; echo 'echo SEEN=$_MY_TOOL_COMPLETE' >{program}"
    bundle.add(
        "one", postinstallcmds=[write, f"chmod +x {program}"], click_autocomplete_bins=["my-tool"]
    )
    bundle.build(f"--module-syntax={language}", f"--module-path={tmp_path}/modules")
    (tmp_path / "load").write_text(
        f'. {LMOD}; module use modules; module load tiny; echo "[$SEEN]"'
    )
    assert shell(tmp_path, "bash load; bash --norc -i load").stdout == "[]\n[bash_source]\n"
