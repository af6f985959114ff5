"""`pick` against `check`, which judges a lock of every build in the tables."""

import csv
import random
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from support.cli import torchready
from support.paths import ROOT
from support.projects import MAC, WINDOWS, Entry, results, tagged, write_project
from support.unlocked import write

GPUS = {
    "linux-x86_64": "p100 v100 t4 a100 l40s h100 b200 b300 rtx-5090 gtx-970 mi300x rx-6700-xt",
    "linux-aarch64": "gh200 gb200 dgx-spark t4g jetson-agx-orin jetson-agx-thor",
    "windows-x86_64": "gtx-1080-ti rtx-3090 rtx-5090 rx-7600",
}
SPECIFIERS = ["", "", ">=2.7", "<2.7", "<2.11", "==2.9.*", ">=2.12", "~=2.4.0", "!=2.15.0"]


def table_rows():
    with (ROOT / "data" / "torch_builds.tsv").open() as table:
        rows = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {
            (torch, row["flavor"], row["platform"]): row
            for row in rows
            for torch in row["torch"].split()
            if row["exists"] == "yes"
        }


ROWS = table_rows()


def wheel_of(build, name, version, from_index):
    row = ROWS[build]
    first, last = (int(python[2:]) for python in row["python"].split("-"))
    system, cpu = row["platform"].split("-")
    glibc = row["glibc"].replace("?", "2.17").replace(".", "_")
    wheels = {
        "platforms": ({"windows": WINDOWS, "macos": MAC}.get(system, f"manylinux_{glibc}_{cpu}"),),
        "pythons": [f"cp3{minor}" for minor in range(first, last + 1)],
    }
    if from_index:
        return tagged(name, f"{version}+{row['flavor']}", **wheels)
    return Entry(name, version, **wheels)


def random_target(rng, platform):
    words = []
    if platform != "macos-arm64":
        gpu = rng.choice([*GPUS[platform].split(), "none"])
        words.append(f"gpu={gpu}")
        if gpu != "none" and not gpu.startswith(("mi", "rx", "jet")) and rng.random() < 0.6:
            words.append(f"driver={rng.choice([470, 520, 535, 550, 570, 580, 595])}")
    if platform.startswith("linux") and rng.random() < 0.3:
        words.append(f"glibc={rng.choice(['2.12', '2.17', '2.28', '2.35'])}")
    if rng.random() < 0.5:
        words.append(f"python=3.{rng.randrange(8, 16)}")
    return ",".join([platform, *words])


def passes(result):
    wanted = "cpu" if "gpu=none" in result["target"] else "gpu"
    return result["verdict"] == wanted and all(f["severity"] != "error" for f in result["findings"])


@pytest.fixture(scope="module")
def passing(tmp_path_factory):
    """For each of a pool of targets, the builds that pass `check`."""
    folder = tmp_path_factory.mktemp("builds")
    rng = random.Random(7)
    found = {}
    for platform, count in zip([*GPUS, "macos-arm64"], [14, 8, 6, 3], strict=True):
        targets = {random_target(rng, platform) for _ in range(count)}
        builds = {"_".join(build): build for build in ROWS if build[2] == platform}
        for name, build in builds.items():
            torch = wheel_of(build, "torch", build[0], ROWS[build]["pypi"] == "no")
            write_project(folder / name, [torch], python=">=3.8")
        found |= {target: set() for target in sorted(targets)}
        for result in results(folder, *builds, *(f"--target={target}" for target in targets)):
            if passes(result):
                found[result["target"]].add(builds[result["subject"].split("/")[0]])
    return found


def check_picks(folder, picks):
    for number, pick in enumerate(picks):
        build = (pick["torch"], pick["flavor"], pick["platform"])
        pins = {"torch": pick["torch"]} | pick["companions"]
        entries = [wheel_of(build, name, version, pick["index"]) for name, version in pins.items()]
        project = write_project(folder / str(number), entries, python=">=3.8")
        (result,) = results(project, f"--target={pick['target']}")
        assert passes(result), (pick, result)
        assert "companion-mismatch" not in [finding["rule"] for finding in result["findings"]]


def test_what_is_picked_passes_and_nothing_is_missed(passing, tmp_path):
    rng = random.Random(11)
    outcomes = []
    for _ in range(150):
        targets = rng.sample(list(passing), rng.choice([1, 1, 2, 2, 3]))
        allowed = SpecifierSet(rng.choice(SPECIFIERS))
        companions = rng.sample(["torchvision", "torchaudio"], rng.choice([0, 0, 1, 2]))
        fitting = {}
        for target in targets:
            own = {build for build in passing[target] if build[0] in allowed}
            platform = target.split(",")[0]
            fitting[platform] = fitting.get(platform, own) & own

        words = [*(f"--target={target}" for target in targets), f"torch{allowed}", *companions]
        run = torchready("pick", "--output-format=json", *words, cwd=tmp_path)
        picks = run.json["picks"]
        outcomes.append(run.status)
        if run.status:
            if all(fitting.values()):
                # torchaudio was not published for every flavor and Python that torch was.
                assert "`torchaudio`" in run.json["problems"][0]["reason"], words
                assert not torchready("pick", *words[: len(targets) + 1], cwd=tmp_path).status
            assert run.json["problems"], words
            assert all(problem["help"] for problem in run.json["problems"]), words
            continue
        assert [pick["target"] for pick in picks] == targets
        for pick in picks:
            assert (pick["torch"], pick["flavor"], pick["platform"]) in fitting[pick["platform"]]
        if companions:
            check_picks(tmp_path, picks)
        common = set.intersection(*({build[0] for build in own} for own in fitting.values()))
        if common and not companions and not any("PTX" in note for note in run.json["notes"]):
            assert {pick["torch"] for pick in picks} == {max(common, key=Version)}, words
    assert min(outcomes.count(0), outcomes.count(1)) > 30


def companion_pins():
    """For each release of torch, the pins of companions that go with it."""
    with (ROOT / "data" / "companions.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    return {
        torch: [
            f"{row['package']}=={row['version']}"
            for row in rows
            if row["cuda_match"] != "-" and torch in SpecifierSet(row["torch"])
        ]
        for torch, _, _ in sorted(ROWS)
    }


def test_pick_finds_a_release_just_if_check_passes_it_from_some_index(tmp_path):
    rng = random.Random(5)
    outcomes = []
    for torch, companions in companion_pins().items():
        pins = [f"torch=={torch}", *rng.sample(companions, min(len(companions), rng.randrange(2)))]
        flavors = {flavor.replace("mps", "cpu") for release, flavor, _ in ROWS if release == torch}
        files = {"pypi": write(tmp_path, "\n".join(pins), f"{torch}/pypi/requirements.txt")}
        for flavor in sorted(flavors):
            text = "\n".join([f"--index-url WHL/{flavor}", *pins])
            files[flavor] = write(tmp_path, text, f"{torch}/{flavor}/requirements.txt")
        targets = set()
        for _ in range(8):
            target = random_target(rng, rng.choice([*GPUS, "macos-arm64"]))
            python = "3." + rng.choice(["9", "11", "12", "13", "14", "15", "13t", "14t", "15t"])
            targets.add(f"{target.partition(',python')[0]},python={python}")
        passed = {target: set() for target in sorted(targets)}
        for result in results(tmp_path, *files.values(), *(f"--target={t}" for t in passed)):
            if passes(result):
                passed[result["target"]].add(Path(result["subject"]).parent.name)
        for target, sources in passed.items():
            run = torchready("pick", "--output-format=json", "-t", target, *pins, cwd=tmp_path)
            picked = {
                pick["flavor"].replace("mps", "cpu") if pick["index"] else "pypi"
                for pick in run.json["picks"]
            }
            assert bool(picked) == bool(sources), (target, pins, sources)
            assert picked <= sources, (target, pins)
            outcomes.append(run.status)
    assert min(outcomes.count(0), outcomes.count(1)) > 30
