"""Comparing `bundle plan` with what EasyBuild makes of the same easyconfig."""

import ast
import hashlib
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

from support.cli import torchready
from support.easybuild import VERSION, easybuild_prefix, easyconfigs_folder
from support.paths import DEV_HOME

ORACLE = Path(__file__).with_name("easybuild_oracle.py")
IS_BUNDLE = re.compile(r"""^easyblock *= *['"]PythonBundle['"]""", re.MULTILINE)


def python_bundles():
    recipes = sorted(easyconfigs_folder().rglob("*.eb"))
    return [path for path in recipes if IS_BUNDLE.search(path.read_text())]


def run_oracle(paths, output, *flags):
    scripts = easybuild_prefix() / "bin"
    with tempfile.TemporaryDirectory() as home:
        subprocess.run(
            [scripts / "python", "-I", ORACLE, *flags],
            input="\n".join(map(str, paths)),
            env={"HOME": home, "TMPDIR": home, "PATH": f"{scripts}:{os.defpath}"},
            cwd=home,
            stdout=output,
            text=True,
            check=True,
        )


def answers(paths, store):
    """EasyBuild's answer for each path. `store` keeps them, also from a run that was cut short."""

    def stored():
        lines = store.read_text().splitlines() if store.exists() else []
        found = [json.loads(line) for line in lines if re.fullmatch(r"\{.*\}", line)]
        return {Path(answer["path"]): answer for answer in found}

    known = stored()
    if unknown := [path for path in paths if path not in known]:
        with store.open("a") as output:
            run_oracle(unknown, output)
        known = stored()
    return {path: known[path] for path in paths}


def shipped_answers(paths):
    """For EasyBuild's own easyconfigs, whose answers change only with it and with the oracle."""
    oracle = hashlib.sha256(ast.dump(ast.parse(ORACLE.read_text())).encode()).hexdigest()
    return answers(paths, DEV_HOME / f"easybuild-{VERSION}-answers-{oracle[:12]}.jsonl")


def expected_urls(source):
    urls = []
    # EasyBuild goes through a lone string by its letters, and then gets the file from its mirror.
    bases = source["source_urls"]
    for base in [bases] if isinstance(bases, str) else bases:
        if isinstance(base, list):
            urls.append(f"{base[0]}/{source['download_filename']}/{base[1]}")
        elif project := re.fullmatch(r"https://[^/]+/packages/source/./([^/]+)/?", base):
            urls.append(f"pypi:{project[1]}")
        else:
            urls.append(base + ("" if base[-1] in "/=" else "/") + source["download_filename"])
    return list(dict.fromkeys(urls))


def our_file(file, *keys):
    sums = [file["sha256"], *file["other_sha256"]] if file["sha256"] else []
    return {"filename": file["filename"], "sha256": sums} | {key: file[key] for key in keys}


def package_differences(ours, theirs, is_supported):
    found = {
        "sources": [our_file(source, "download_filename") for source in ours["sources"]],
        "patches": [
            our_file(patch, "level")
            for patch in ours["patches"]
            if patch.get("after_install_of") != "all"
        ],
    }
    sources = [dict(source) for source in theirs["sources"]]
    wanted = theirs | {"sources": sources}
    for source, own in zip(sources, ours["sources"], strict=False):
        urls = expected_urls(source)
        del source["source_urls"]
        # EasyBuild downloads a source that is an address from there, and keeps it by its last part.
        if "://" in source["filename"]:
            urls = [source["filename"]]
            source["filename"] = source["download_filename"] = urls[0].rpartition("/")[2]
        # The recipe's own `source_urls` follow, for every file.
        if (
            is_supported
            and "git_url" not in own
            and [url for url in own["urls"] if url in urls] != urls
        ):
            yield f"urls: {own['urls']}, not {urls}"
    keys = ["name", "version", "sources", "patches", "test"]
    if theirs["easyblock"] in ("PythonPackage", "EB_torchvision"):
        keys += ["imports", "preinstallopts"]
    elif theirs["easyblock"] == "EB_netcdf4_minus_python":
        keys = [*keys[:-1], "imports", "preinstallopts"]  # It chooses its test only as it runs.
    elif is_supported:
        yield f"the easyblock {theirs['easyblock']} is not listed as unsupported"
    if ours.get("dummy"):
        keys.remove("imports")  # EasyBuild keeps the name, and does not import it.
    for key in keys:
        if (ours | found)[key] != wanted[key]:
            yield f"{key}: {(ours | found)[key]!r}, not {wanted[key]!r}"


def differences(plan, answer):
    if "error" in answer:
        return [f"EasyBuild refuses it: {answer['error']}"]
    run = [item for item in plan["prerequisites"] if item["need"] == "run"]
    ours = plan | {"dependencies": sorted([item["name"], item["version"]] for item in run)}
    answer = answer | {"dependencies": sorted(answer["dependencies"])}
    found = [
        f"{key}: {ours[key]!r}, not {answer[key]!r}"
        for key in ("name", "version", "versionsuffix", "dependencies")
        if ours[key] != answer[key]
    ]
    if len(plan["packages"]) != len(answer["packages"]):
        return [*found, "the number of packages"]
    for package, theirs in zip(plan["packages"], answer["packages"], strict=True):
        faults = package_differences(package, theirs, not plan["unsupported"])
        found += [f"{package['name']}: {fault}" for fault in faults]
    return found


def plan_as_written(path):
    """With no Python to be found, the templates of its version are the recipe's, as EasyBuild's."""
    return torchready("bundle", "plan", path, "--output-format=json", env={"PATH": "/nonexistent"})
