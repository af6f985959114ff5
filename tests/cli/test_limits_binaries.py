"""The limits on libraries, wheels and installed packages."""

import re
import struct
import zipfile

import pytest

from support.binaries import (
    fat_binary,
    library,
    model,
    patched,
    rpath,
    soname,
    wheel,
    with_sections,
)
from support.cli import torchready
from support.limits import MIB, numbered, stops_past
from support.tiny_environment import TinyEnvironment, alarms, calls, only

DT_NEEDED, DT_SONAME = 1, 14


def inspect(path):
    return torchready("inspect", path)


@pytest.fixture
def venv(tmp_path):
    return TinyEnvironment(tmp_path / "venv")


def dynamic_section(contents):
    """Its offset in the file, and its tags with their values."""
    (start,), (count,) = (
        struct.unpack_from("<Q", contents, 32),
        struct.unpack_from("<H", contents, 56),
    )
    headers = struct.iter_unpack("<I4xQ16xQ16x", contents[start : start + 56 * count])
    offset, size = next((offset, size) for kind, offset, size in headers if kind == 2)
    return offset, list(struct.iter_unpack("<QQ", contents[offset : offset + size]))


@pytest.mark.limit("Libraries that one binary needs")
def test_needed_libraries(tmp_path):
    path = library(tmp_path / "a.so", "", soname("a" * 4000), "-Wl,--spare-dynamic-tags=4001")
    contents = bytearray(path.read_bytes())
    offset, tags = dynamic_section(contents)
    end, name = offset + 16 * tags.index((0, 0)), dict(tags)[DT_SONAME]

    def run(count):
        for number in range(count):
            struct.pack_into("<QQ", contents, end + 16 * number, DT_NEEDED, name + number)
        path.write_bytes(contents)
        return inspect(path)

    stops_past(1024, "limit of 1024 libraries", run, far=4000)


@pytest.mark.limit("Libraries that one binary needs")
def test_folders_to_search(tmp_path):
    def run(count):
        return inspect(library(tmp_path / "a.so", "", rpath(numbered("/#:", count)[:-1])))

    stops_past(1024, "limit of 1024 directories", run, far=15_000)


@pytest.mark.limit("Device code in one binary")
@pytest.mark.parametrize(
    ("code", "limit", "cause"),
    [
        (lambda count: fat_binary() * count, 100_000, "limit of 100000 containers"),
        (lambda count: fat_binary(*(f"sm_{10 + n}" for n in range(count))), 256, "256 kinds"),
    ],
    ids=["containers", "kinds"],
)
def test_device_code(tmp_path, code, limit, cause):
    def run(count):
        return inspect(with_sections(tmp_path / "a.so", {".nv_fatbin": code(count)}))

    stops_past(limit, cause, run, far=3 * limit)


def wheel_that_claims(folder, size):
    """Of one library, whose size in the directory is `size`."""
    path = folder / "p.whl"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.so", b"\x7fELF" + bytes(100))
        archive.getinfo("a.so").file_size = size
    return path


@pytest.mark.limit("A member of a wheel", "Members that unpack")
@pytest.mark.parametrize(
    ("limit", "cause"), [(256 * MIB, "a likely zip bomb"), (32 << 30, "limit of 32 GiB")]
)
def test_the_size_of_a_member(tmp_path, limit, cause):
    assert cause not in inspect(wheel_that_claims(tmp_path, limit)).stderr
    for size in (limit + 1, 100 * limit):
        assert cause in inspect(wheel_that_claims(tmp_path, size)).stderr


@pytest.mark.limit("One table of a binary")
def test_the_directory_of_a_wheel(tmp_path):
    closing = wheel(tmp_path / "p.whl", {}).read_bytes()
    for size in (128 * MIB + 1, 4000 * MIB):
        with (tmp_path / "p.whl").open("wb") as archive:
            archive.write(b"PK\x03\x04")
            archive.seek(size)
            archive.write(patched(closing, 12, "<I", size))
        assert "limit of 128 MiB" in inspect(tmp_path / "p.whl").error


@pytest.mark.limit("Symbolic links in one path")
def test_links_in_a_path(tmp_path):
    needed = library(tmp_path / "link0" / "libdep.so", "", soname("libdep.so"))
    for number in range(1000):
        (tmp_path / f"link{number + 1}").symlink_to(f"link{number}")
    for links in (40, 41, 1000):
        top = library(tmp_path / "top.so", "", needed, rpath(tmp_path / f"link{links}"))
        _, load = model("/bin/sh", f"::{top}")
        assert len(load["added"]) == (2 if links == 40 else 1)


@pytest.mark.limit("A demangled C++ name")
def test_names_that_grow_or_are_long(venv):
    def shown(symbol):
        venv.extension("ops", calls(symbol))
        return only(venv.check(), "undefined-symbol")["message"]

    # Each argument is a template of the one before it, twice.
    digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    doubling = shown("_Z1f1AIiiE" + "".join(f"S_IS{digit}_S{digit}_E" for digit in digits))
    assert "f(A<int, int>, A<A<int, int>" in doubling
    assert len(doubling) < 4500
    assert "n" * 1017 + "()" in shown("_Z1017" + "n" * 1017 + "v")
    assert "_Z1018nnn" in shown("_Z1018" + "n" * 1018 + "v")


@pytest.mark.limit("Missing symbols")
def test_missing_symbols_are_counted_up_to_500(venv):
    for count in (499, 500, 501, 5000):
        venv.extension("ops", f'asm(".data; {numbered(".quad gone#;", count)} .text");')
        message = only(venv.check(), "undefined-symbol")["message"]
        assert re.search(rf"\b{min(count, 500)} symbols", message)


@pytest.mark.limit("The search for libraries")
def test_how_deep_libraries_are_searched_for(venv):
    venv.write("ops/__init__.py")
    for depth, is_found in ((8, True), (9, False), (200, False)):
        path = venv.module("ops." + "a." * depth + "_C", calls("gone"))
        assert bool(venv.check()["findings"]) == is_found
        path.unlink()


@pytest.mark.limit("Modules followed")
def test_modules_that_are_followed(venv):
    venv.module("ops._C")
    venv.module("ops.broken", calls("gone"))
    venv.record("ops")
    venv.write("ops/last.py", "from . import broken")
    for count, is_error in ((19_990, True), (20_000, False)):
        venv.write("ops/__init__.py", "from . import _C, " + numbered("m#, ", count) + "last")
        assert (("undefined-symbol", "error") in alarms(venv.check())) == is_error


@pytest.mark.limit("Modules followed")
def test_the_length_of_a_modules_name(venv):
    venv.module("ops._C")
    names = ["ops." + "a" * 200 + "." + "b" * length for length in (50, 51)]
    for name in names:
        venv.module(name, calls("gone"))
    venv.record("ops")
    many = numbered("n#, ", 50_000) + "z"
    for statement, is_error in (
        (f"import {names[0]}", True),
        (f"import {names[1]}", False),
        ("import ops" + ".a" * 50_000, False),
        (f"from {'a' * 50_000} import {many}", False),
        (f"from .{'a' * 50_000} import {many}", False),
    ):
        venv.write("ops/__init__.py", f"from . import _C\n{statement}")
        assert (("undefined-symbol", "error") in alarms(venv.check())) == is_error


@pytest.mark.limit("Modules followed")
def test_the_last_of_many_functions_still_imports(venv):
    venv.module("ops._C")
    venv.module("ops.broken", calls("gone"))
    venv.record("ops")
    functions = (
        numbered("def f#():\n    import os\n", 50_000) + "def last():\n from . import broken\n"
    )
    venv.write(
        "ops/__init__.py", "from . import _C\n" + functions + numbered("f#()\n", 50_000) + "last()"
    )
    only(venv.check(), "undefined-symbol")


@pytest.mark.limit("Modules searched for NumPy")
def test_the_size_of_a_module_that_is_searched_for_numpy(venv):
    source = calls("PyImport_ImportModule", "PyCapsule_GetPointer")
    source += 'const char *name = "numpy.core._multiarray_umath";'
    module = venv.extension("boxes", source, requires=["numpy"])
    venv.record("numpy", "2.1.0")
    for size, is_searched in ((128 * MIB, True), (128 * MIB + 1, False), (1 << 36, False)):
        with module.open("r+b") as file:
            file.truncate(size)
        assert any("numpy" in rule for rule, _ in alarms(venv.check())) == is_searched
