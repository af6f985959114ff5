"""What the loader model tells beyond success or failure, and the modes that glibc has not."""

import shutil
import struct
import subprocess

import pytest

from support.binaries import (
    CC,
    CPU,
    for_other_cpu,
    library,
    model,
    rpath,
    runpath,
    soname,
    wheel,
)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("program") / "python"
    source = "int PyAnswer(void) { return 42; } int main(void) { return 0; }"
    subprocess.run(
        [CC, "-x", "c", "-", "-rdynamic", "-o", path], input=source, text=True, check=True
    )
    return path


def dependency(folder, source="int f(void) { return 1; }", **options):
    return library(folder / "libdep.so", source, soname("libdep.so"), **options)


CALLS_F = "int f(void); int g(void) { return f(); }"


def names(entries):
    return [entry["name"] for entry in entries]


@pytest.mark.parametrize(
    ("kind", "route", "folder"), [(rpath, "RPATH", "own"), (runpath, "LD_LIBRARY_PATH", "module")]
)
def test_only_an_rpath_beats_the_library_path(tmp_path, program, kind, route, folder):
    dependency(tmp_path / "module")
    top = library(tmp_path / "top.so", CALLS_F, dependency(tmp_path / "own"), kind("$ORIGIN/own"))
    _, load = model(f"--library-path={tmp_path}/module", program, f"::{top}")
    assert load["added"][1]["route"] == route
    assert load["added"][1]["path"] == f"{tmp_path}/{folder}/libdep.so"


def test_a_missing_library_lists_the_search_and_hides_its_symbols(tmp_path, program):
    foreign = dependency(tmp_path / "own")
    top = library(tmp_path / "top.so", CALLS_F, foreign, runpath("$ORIGIN/own:$ORIGIN/$PLATFORM"))
    foreign.write_bytes(for_other_cpu(foreign.read_bytes()))
    _, load = model("--library-path=/module;/other", program, f"::{top}")
    (need,) = load["unmet"]
    own = [f"{tmp_path}/own", f"{tmp_path}/{CPU}"]
    assert need["searched"][:5] == ["/module", "/other", *own, "ld.so.cache"]
    assert need["passed_over"] == [str(foreign)]
    assert load["unresolved"] == []


def test_a_truncated_library_stops_the_search(tmp_path, program):
    broken = dependency(tmp_path / "first")
    top = library(tmp_path / "top.so", "", dependency(tmp_path), rpath("$ORIGIN/first:$ORIGIN"))
    broken.write_bytes(broken.read_bytes()[:2000])
    _, load = model(program, f"::{top}")
    assert load["unmet"][0]["path"] == str(broken)
    assert load["unmet"][0]["refusal"].startswith("truncated")


def test_a_loop_of_links_is_passed_over(tmp_path, program):
    top = library(tmp_path / "top.so", "", dependency(tmp_path), rpath("$ORIGIN/loop:$ORIGIN"))
    (tmp_path / "loop").symlink_to("loop/loop")
    _, load = model(program, f"::{top}")
    assert load["added"][1]["path"] == f"{tmp_path}/libdep.so"


@pytest.mark.skipif(CPU != "x86_64", reason="only x86 has these levels")
def test_a_tuned_copy_comes_first(tmp_path, program):
    tuned = dependency(tmp_path / "glibc-hwcaps" / "x86-64-v2")
    top = library(tmp_path / "top.so", "", dependency(tmp_path), rpath("$ORIGIN"))
    assert model(program, f"::{top}")[1]["added"][1]["path"] == str(tuned)


def test_a_missing_version_is_one_cause(tmp_path, program):
    new = dependency(tmp_path / "new", versions="V2 { f; };")
    old = dependency(tmp_path, "int e;", versions="V1 { e; };")
    top = library(tmp_path / "top.so", CALLS_F, new, rpath("$ORIGIN"))
    _, load = model(program, f"::{top}")
    assert load["missing_versions"] == [
        {"version": "V2", "needed_by": str(top), "provider": str(old)}
    ]
    assert load["unresolved"] == []


def test_a_library_that_exports_nothing_still_has_imports(tmp_path, program):
    top = library(tmp_path / "top.so", CALLS_F, "-fvisibility=hidden", "-Wl,--hash-style=gnu")
    assert names(model(program, f"::{top}")[1]["unresolved"]) == ["f"]


DECLARATIONS = """
#include <map>
#include <string>
namespace c10 {
struct Error { Error(int, std::string); std::string what() const; };
void tag(const std::map<std::string, std::string> &, const std::string &);
void gone(std::string);
}
"""
DEFINES = """
c10::Error::Error(int, std::string) {}
std::string c10::Error::what() const { return ""; }
void c10::tag(const std::map<std::string, std::string> &, const std::string &) {}
"""
USES = 'void use() { c10::tag({}, c10::Error(1, "").what()); c10::gone(""); }'


@pytest.mark.parametrize("abi", [0, 1])
def test_symbols_of_the_other_string_abi_are_recognized(tmp_path, program, abi):
    def build(name, source, with_abi):
        flag = f"-D_GLIBCXX_USE_CXX11_ABI={with_abi}"
        return library(tmp_path / name, DECLARATIONS + source, flag, language="c++")

    torch, extension = build("libc10.so", DEFINES, abi), build("ext.so", USES, 1 - abi)
    *_, load = model(program, f"g::{torch}", f"::{extension}")
    providers = {s["demangled"].split("<")[0]: s["other_abi_provider"] for s in load["unresolved"]}
    assert providers == {
        "c10::Error::Error(int, std::string)": str(torch),
        "c10::Error::what() const": str(torch),
        "c10::tag(std::map": str(torch),
        "c10::gone(std::string)": None,
    }


class TestUnknownSystem:
    SOURCE = """
    int puts(const char *), PyAnswer(void), PyGone(void), underlinked(void);
    int torch(void) asm("_ZN3c104goneEv");
    int g(void) { return puts("") + PyAnswer() + PyGone() + underlinked() + torch(); }
    """

    def test_only_what_the_runtime_could_define_is_spared(self, tmp_path, program):
        top = library(tmp_path / "top.so", self.SOURCE, "-lc")
        _, load = model("--unknown-system", program, f"::{top}")
        assert names(load["assumed"]) == ["libc.so.6"]
        assert load["assumed_versions"][0]["version"].startswith("GLIBC_2.")
        assert sorted(names(load["unresolved"])) == ["PyGone", "_ZN3c104goneEv"]
        assert names(load["unjudged"]) == ["underlinked"]

    def test_a_strange_library_could_define_anything(self, tmp_path, program):
        top = library(tmp_path / "top.so", self.SOURCE, "-lc", dependency(tmp_path / "elsewhere"))
        _, load = model("--unknown-system", program, f"::{top}")
        assert not load["failed"]
        assert len(load["unjudged"]) == 3

    def test_absolute_paths_count_only_in_its_own_folders(self, tmp_path, program):
        folder = tmp_path / "prefix" / "lib"
        top = library(tmp_path / "top.so", CALLS_F, dependency(folder), rpath(folder))
        for own, assumed in [("prefix", []), ("pre", ["libdep.so"])]:
            (tmp_path / own).mkdir(exist_ok=True)
            _, load = model("--unknown-system", f"--own={tmp_path}/{own}", program, f"::{top}")
            assert names(load["assumed"]) == assumed


def ld_cache(paths, old_table=b""):
    strings, entries = b"", b""
    for name, path in paths.items():
        start = 48 + 24 * len(paths) + len(strings)
        flags = 0x0303 if CPU == "x86_64" else 0x0A03
        entries += struct.pack("<IIIIQ", flags, start, start + len(name) + 1, 0, 0)
        strings += f"{name}\0{path}\0".encode()
    header = b"glibc-ld.so.cache1.1" + struct.pack("<II20x", len(paths), len(strings))
    return old_table + header + entries + strings


class TestRoot:
    @pytest.fixture
    def image(self, tmp_path):
        root = tmp_path / "image"
        library(root / "bin" / "app", "", dependency(root / "opt" / "real"))
        (root / "etc").mkdir()
        (root / "usr" / "lib64").mkdir(parents=True)
        return root

    @pytest.mark.parametrize("target", ["/opt/real/libdep.so", "../../../../opt/real/libdep.so"])
    def test_links_stay_inside(self, image, target):
        (image / "usr" / "lib64" / "libdep.so").symlink_to(target)
        (start,) = model(f"--root={image}", "/bin/app")
        assert not start["failed"]
        assert start["added"][1]["route"] == "the default directories"

    def test_a_link_to_this_machines_file_leads_nowhere(self, image, tmp_path):
        (image / "usr" / "lib64" / "libdep.so").symlink_to(dependency(tmp_path / "outside"))
        assert names(model(f"--root={image}", "/bin/app")[0]["unmet"]) == ["libdep.so"]

    @pytest.mark.parametrize("old_table", [b"", b"ld.so-1.7.0\0" + struct.pack("<I16x", 1)])
    def test_its_own_cache_is_read(self, image, old_table):
        cache = ld_cache({"libz.so.1": "/z", "libdep.so": "/opt/real/libdep.so"}, old_table)
        (image / "etc" / "ld.so.cache").write_bytes(cache)
        assert model(f"--root={image}", "/bin/app")[0]["added"][1]["route"] == "ld.so.cache"

    def test_a_truncated_cache_is_an_empty_one(self, image):
        cache = ld_cache({"libdep.so": "/opt/real/libdep.so"})
        for length in (10, 50, 75, len(cache) - 1):
            (image / "etc" / "ld.so.cache").write_bytes(cache[:length])
            assert model(f"--root={image}", "/bin/app")[0]["failed"]


def test_this_machines_cache_is_read(program):
    (start,) = model(program)
    assert {need["name"]: need["route"] for need in start["added"]}["libc.so.6"] == "ld.so.cache"


def test_a_wheel_is_loaded_as_if_installed(tmp_path, program):
    site, built = tmp_path / "site", tmp_path / "built"
    installed = library(site / "torch" / "libc10.so", "", soname("libc10.so"))
    dependency(site / "pkg.libs", "int from_the_older_release;")
    search = rpath("$ORIGIN/../../pkg.libs:$ORIGIN/../../torch")
    extension = library(built / "ext.so", CALLS_F, dependency(built), installed, search)
    members = {"pkg/sub/ext.so": extension, "pkg.libs/libdep.so": built / "libdep.so"}
    archive = wheel(tmp_path / "pkg.whl", {name: p.read_bytes() for name, p in members.items()})
    shutil.rmtree(built)
    _, load = model(f"--overlay={archive}:{site}", program, f"::{site}/pkg/sub/ext.so")
    assert not load["failed"]
    assert names(load["added"])[1:] == ["libdep.so", "libc10.so"]
