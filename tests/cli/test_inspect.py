"""`inspect` on libraries and wheels. tests/real has it on the output of real GPU compilers."""

import json
import os
import random
import zipfile

import pytest

from support.binaries import (
    CPU,
    OTHER_CPU,
    compressed_bundle,
    fat_binary,
    for_other_cpu,
    library,
    model,
    offload_bundle,
    patched,
    rpath,
    runpath,
    soname,
    wheel,
    with_sections,
    without_section_headers,
)
from support.cli import torchready

CONTAINERS = (
    fat_binary("sm_80", "sm_90", "sm_90a", "compute_120")
    + fat_binary()
    + bytes(24)
    + fat_binary("sm_100f", "sm_80", "sm_80")
)
DEVICE_CODE = {"sm_80": 2, "sm_90": 1, "sm_90a": 1, "sm_100f": 1, "compute_120": 1}


def inspect(*paths):
    run = torchready("inspect", "--output-format=json", *paths)
    assert run.status == 0, run.stderr
    return run.json["files"]


def inspect_bytes(folder, contents):
    (folder / "copy.so").write_bytes(contents)
    return inspect(folder / "copy.so")[0]


def placeless(entry):
    return entry | {"path": None, "wheel": None}


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernels")
    runtime = library(folder / "libcudart.so.12", "", soname("libcudart.so.12"))
    source = 'int puts(const char *); int f(void) { return puts(""); }'
    flags = [runtime, "-lc", soname("libk.so"), runpath("$ORIGIN:/opt/lib"), "-Wl,-z,noexecstack"]
    return with_sections(folder / "libk.so", {".nv_fatbin": CONTAINERS}, source, *flags)


def test_a_library_as_json(kernels):
    (entry,) = inspect(kernels)
    assert entry.pop("requires")[0].startswith("GLIBC_2.")
    assert list(entry["device_code"]) == list(DEVICE_CODE)
    assert entry == {
        "path": str(kernels),
        "wheel": None,
        "size": kernels.stat().st_size,
        "kind": "shared library",
        "cpu": CPU,
        "soname": "libk.so",
        "needed": ["libcudart.so.12", "libc.so.6"],
        "rpath": None,
        "runpath": "$ORIGIN:/opt/lib",
        "interpreter": None,
        "executable_stack": False,
        "cxx11_abi": None,
        "cuda": "12.8",
        "fatbins": 2,
        "device_code": DEVICE_CODE,
        "other_targets": [],
        "ptx_version": "8.7",
        "relocatable_device_code": False,
        "error": None,
    }


def test_a_library_as_text(kernels):
    lines = [" ".join(line.split()) for line in torchready("inspect", kernels).stdout.splitlines()]
    assert "Needs libcudart.so.12, libc.so.6" in lines
    assert "Device code 2 fat binaries, PTX ISA 8.7" in lines
    assert "sm_90a machine code 1 of 2" in lines
    assert "compute_120 PTX 1 of 2" in lines


def test_section_headers_are_not_needed(tmp_path, kernels):
    stripped = inspect_bytes(tmp_path, without_section_headers(kernels.read_bytes()))
    assert placeless(stripped) == placeless(inspect(kernels)[0])


def test_other_cpus_are_named(tmp_path, kernels):
    contents = kernels.read_bytes()
    assert inspect_bytes(tmp_path, for_other_cpu(contents))["cpu"] == OTHER_CPU
    assert inspect_bytes(tmp_path, for_other_cpu(contents))["device_code"] == DEVICE_CODE
    assert inspect_bytes(tmp_path, patched(contents, 18, "<H", 21))["cpu"] == "ppc64le"
    assert (
        inspect_bytes(tmp_path, patched(patched(contents, 18, "<H", 3), 4, "B", 1))["cpu"] == "i386"
    )


@pytest.mark.parametrize("abi", [0, 1])
def test_the_string_abi(tmp_path, abi):
    source = "#include <string>\nvoid take(const std::string &) {}"
    path = library(tmp_path / "a.so", source, f"-D_GLIBCXX_USE_CXX11_ABI={abi}", language="c++")
    assert inspect(path)[0]["cxx11_abi"] is bool(abi)


def test_a_linked_in_part_of_libstdcxx_does_not_decide_the_abi(tmp_path):
    source = "int _ZN3c104takeESs, _ZNSt7__cxx114listIiE4sortEv, _ZNSt7__cxx114listIlE4sortEv;"
    assert inspect(library(tmp_path / "a.so", source))[0]["cxx11_abi"] is False


def test_a_name_with_ss_in_it_is_no_string(tmp_path):
    path = library(tmp_path / "a.so", "void openSsl(int) {}", language="c++")
    assert inspect(path)[0]["cxx11_abi"] is None


def test_an_executable_stack(tmp_path):
    assert inspect(library(tmp_path / "a.so", "", "-Wl,-z,execstack"))[0]["executable_stack"]


def test_relocatable_code_counts_only_until_it_is_linked(tmp_path):
    unlinked = {"__nv_relfatbin": fat_binary("sm_75")}
    linked = unlinked | {".nv_fatbin": fat_binary("sm_80")}
    files = inspect(
        with_sections(tmp_path / "a.so", unlinked), with_sections(tmp_path / "b.so", linked)
    )
    assert [entry["device_code"] for entry in files] == [{"sm_75": 1}, {"sm_80": 1}]
    assert all(entry["relocatable_device_code"] for entry in files)


def bundles():
    plain = offload_bundle("gfx90a:xnack+", "gfx90a:xnack-", "gfx1100", "gfx12-generic")
    every = [plain, *(compressed_bundle(version, plain) for version in (1, 2, 3))]
    return b"".join(bundle.ljust(2048, b"\0") for bundle in every)


def test_every_form_of_offload_bundle(tmp_path):
    (entry,) = inspect(with_sections(tmp_path / "a.so", {".hip_fatbin": bundles()}))
    assert entry["device_code"] == {"gfx90a": 4, "gfx1100": 4}
    assert entry["other_targets"] == ["gfx12-generic"]


class TestWheels:
    @pytest.mark.parametrize("compression", [zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED])
    def test_members_read_as_files_do(self, tmp_path, kernels, compression):
        contents = kernels.read_bytes()
        members = {"p/__init__.py": "", "p/libk.so.1": contents, "p/bin/tool": contents, "p/": ""}
        path = wheel(tmp_path / "p.whl", members, compression)
        files = inspect(path)
        assert [entry["path"] for entry in files] == ["p/libk.so.1", "p/bin/tool"]
        assert files[0]["wheel"] == str(path)
        assert placeless(files[0]) == placeless(inspect(kernels)[0])

    def test_a_member_of_many_chunks(self, tmp_path):
        noise = random.Random(1).randbytes(300_000)
        sections = {
            ".decoy": fat_binary("sm_52") + b"__CLANG_OFFLOAD_BUNDLE__" + noise * 5,
            ".nv_fatbin": fat_binary("sm_80", "sm_90", payload=noise) * 6,
        }
        big = with_sections(tmp_path / "big.so", sections)
        files = inspect(big, wheel(tmp_path / "p.whl", {"big.so": big.read_bytes()}))
        assert files[0]["device_code"] == {"sm_80": 6, "sm_90": 6}
        assert placeless(files[1]) == placeless(files[0])

    def test_zip64(self, tmp_path, kernels, monkeypatch):
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
        path = wheel(tmp_path / "p.whl", {"a.py": "pass\n" * 9, "k.so": kernels.read_bytes()})
        with zipfile.ZipFile(path, "a") as archive:
            archive.comment = b"a comment"
        assert b"PK\x06\x06" in path.read_bytes()
        assert inspect(path)[0]["device_code"] == DEVICE_CODE

    def test_as_text(self, tmp_path, kernels):
        runtime = kernels.with_name("libcudart.so.12").read_bytes()
        members = {"k.so": kernels.read_bytes(), "libcudart.so.12": runtime, "mac.so": "Mach-O"}
        path = wheel(tmp_path / "p.whl", members)
        run = torchready("inspect", path)
        assert run.status == 0
        assert "Needs libc.so.6 Requires" in " ".join(run.stdout.split())
        assert "sm_80 sm_90(1/2) sm_90a(1/2) sm_100f(1/2) compute_120(1/2)" in run.stdout
        assert "not an ELF file" in run.stdout
        assert "RUNPATH" in torchready("inspect", "--details", path).stdout

    def test_a_damaged_member_is_named_and_the_rest_is_read(self, tmp_path, kernels):
        contents = kernels.read_bytes()
        members = {"crc.so": contents, "cut.so": contents[:3000], "good.so": contents}
        path = wheel(tmp_path / "p.whl", members)
        archive = path.read_bytes()
        path.write_bytes(patched(archive, archive.index(b"PK\x01\x02") + 16, "<I", 1))
        run = torchready("inspect", "--output-format=json", path)
        assert run.status == 2
        first, second = run.stderr.splitlines()
        assert f"{path}: crc.so: corrupt: its checksum" in first
        assert f"{path}: cut.so: truncated" in second
        assert json.loads(run.stdout)["files"][2]["device_code"] == DEVICE_CODE

    def test_a_bomb_is_refused_unread(self, tmp_path, kernels):
        path = wheel(tmp_path / "p.whl", {"bomb.so": kernels.read_bytes()})
        archive = path.read_bytes()
        path.write_bytes(patched(archive, archive.index(b"PK\x01\x02") + 24, "<I", 4_000_000_000))
        assert "bomb.so: a likely zip bomb" in torchready("inspect", path).stderr

    def test_overlapping_members_are_refused(self, tmp_path, kernels):
        path = wheel(tmp_path / "p.whl", {"a.so": kernels.read_bytes()})
        archive = path.read_bytes()
        start, end = archive.index(b"PK\x01\x02"), archive.index(b"PK\x05\x06")
        directory = archive[start:end] * 1000
        closing = patched(archive[end:], 12, "<I", len(directory))
        path.write_bytes(archive[:start] + directory + closing)
        assert "its members overlap" in torchready("inspect", path).error


class TestBadInput:
    def test_what_is_no_library(self, tmp_path):
        (tmp_path / "empty.so").touch()
        (tmp_path / "text.so").write_text("INPUT(libc.so.6)\n")
        (tmp_path / "cut.whl").write_bytes(b"PK\x03\x04" + bytes(100))
        (tmp_path / "loop.so").symlink_to("loop.so")
        os.mkfifo(tmp_path / "pipe.so")
        causes = {
            "absent.so": "no such file",
            "empty.so": "the file is empty",
            "text.so": "not an ELF file",
            "cut.whl": "not a zip archive",
            "loop.so": "too many levels of symbolic links",
            "pipe.so": "not a regular file",
            ".": "not a regular file",
        }
        for name, cause in causes.items():
            assert f"{name}: {cause}" in torchready("inspect", name, cwd=tmp_path).error
        assert "name a library" in torchready("inspect").error

    def test_the_other_files_are_still_shown(self, kernels):
        run = torchready("inspect", "absent.so", kernels)
        assert run.status == 2
        assert "sm_90a" in run.stdout

    def test_damaged_device_code_is_not_taken_for_none(self, tmp_path):
        too_long = patched(fat_binary("sm_80"), 8, "<Q", 1 << 40)
        for contents in (too_long, b"something else"):
            run = torchready("inspect", with_sections(tmp_path / "a.so", {".nv_fatbin": contents}))
            assert run.status == 2
            assert "damaged" in run.stderr

    def test_names_stay_text(self, tmp_path):
        path = library(tmp_path / "a.so", "", soname("\x1b[2Jx\n::error::y"))
        assert "\x1b" not in torchready("inspect", path).stdout

    def test_too_long_a_search_path(self, tmp_path):
        path = library(tmp_path / "a.so", "", rpath(":".join(f"/{n}" for n in range(1025))))
        assert "limit of 1024 directories" in torchready("inspect", path).error

    def test_too_many_containers(self, tmp_path):
        path = with_sections(tmp_path / "a.so", {".nv_fatbin": fat_binary() * 100_001})
        assert "limit of 100000 containers" in torchready("inspect", path).stderr

    @pytest.mark.parametrize("hash_style", ["gnu", "sysv"])
    def test_no_damage_crashes_a_reader(self, tmp_path, hash_style):
        sections = {".nv_fatbin": CONTAINERS, ".hip_fatbin": bundles()}
        source = 'int puts(const char *), gone(void); int f(void) { return puts("") + gone(); }'
        script = tmp_path / "versions"
        script.write_text("V1 { f; };")
        flags = [
            f"-Wl,--hash-style={hash_style},--version-script={script}",
            "-lc",
            rpath("$ORIGIN"),
        ]
        contents = with_sections(tmp_path / "a.so", sections, source, *flags).read_bytes()
        archive = wheel(tmp_path / "a.whl", {"a.so": contents}).read_bytes()
        chance = random.Random(hash_style)
        libraries = write_damaged(chance, contents, tmp_path / "damaged.so", 600)
        wheels = write_damaged(chance, archive, tmp_path / "damaged.whl", 200)

        run = torchready("inspect", "--output-format=json", *libraries, *wheels)
        shown = {entry["wheel"] or entry["path"] for entry in json.loads(run.stdout)["files"]}
        assert all(str(path) in shown or f"{path}: " in run.stderr for path in libraries)
        loads = model("/bin/sh", *(f"::{path}" for path in libraries))
        assert len(loads) == 1 + len(libraries)


def write_damaged(chance, contents, like, count):
    """Copies that are cut short, or have extreme numbers where the original has any."""
    places = [at for at in range(0, len(contents) - 8, 2) if any(contents[at : at + 2])]
    values = [("<H", 0), ("<H", 0xFFFF), ("<I", 1), ("<I", 0xFFFFFFF0), ("<Q", 2**64 - 8)]
    paths = [like.with_stem(f"{like.stem}{number}") for number in range(count)]
    for path in paths:
        damaged = contents
        for _ in range(chance.randint(1, 4)):
            damaged = patched(damaged, chance.choice(places), *chance.choice(values))
        path.write_bytes(damaged[: chance.choice(places)] if chance.random() < 0.1 else damaged)
    return paths
