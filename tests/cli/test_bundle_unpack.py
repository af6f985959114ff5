"""Unpacking and patching, which must stay inside their folder."""

import bz2
import gzip
import io
import lzma
import stat
import tarfile
import zipfile

import pytest

from support.bundle_steps import step

KINDS = {"->": tarfile.SYMTYPE, "=>": tarfile.LNKTYPE}


def tarball(path, *members):
    """Each is "NAME", "FOLDER/", "LINK -> TARGET", "HARD_LINK => TARGET" or a TarInfo."""
    with tarfile.open(path, "w:" + path.suffix[1:].replace("tar", "")) as archive:
        for member in members:
            info = member if isinstance(member, tarfile.TarInfo) else describe(member)
            archive.addfile(info, io.BytesIO(b"new"))
    return path


def describe(member):
    for arrow, kind in KINDS.items():
        if f" {arrow} " in member:
            name, target = member.split(f" {arrow} ")
            return info_of(name, type=kind, linkname=target)
    if member.endswith("/"):
        return info_of(member, type=tarfile.DIRTYPE, mode=0o755)
    return info_of(member, size=3)


def info_of(name, **fields):
    info = tarfile.TarInfo(name)
    for field, value in fields.items():
        setattr(info, field, value)
    return info


def zipped(path, *members):
    with zipfile.ZipFile(path, "w") as archive:
        for member in members:
            name, is_link, target = member.partition(" -> ")
            info = zipfile.ZipInfo(name)
            info.external_attr = (stat.S_IFLNK | 0o777 if is_link else stat.S_IFREG | 0o644) << 16
            archive.writestr(info, target or "new")
    return path


@pytest.fixture
def outside(tmp_path):
    """A folder beside the one that is worked in, which no test may change."""
    folder = tmp_path / "outside"
    folder.mkdir()
    (folder / "kept").write_text("old\n")
    yield folder
    assert [(p.name, p.read_text()) for p in folder.iterdir()] == [("kept", "old\n")]
    assert (folder / "kept").stat().st_nlink == 1


@pytest.mark.parametrize("suffix", ["tar", "tar.gz", "tar.bz2", "tar.xz", "zip"])
def test_each_kind_of_archive_unpacks_under_any_name(tmp_path, suffix):
    pack = zipped if suffix == "zip" else tarball
    names = ["p-1/setup.py", "p-1/sp ace é", "p-1/a..b", "p-1/link -> setup.py", ".hidden"]
    archive = pack(tmp_path / f"host:$(x) [1]*.{suffix}", *names)
    folder = tmp_path / "wo\\trk [a]"
    run = step("unpack", folder, archive, env={"LC_ALL": "C", "PATH": ""})
    assert run.stdout == f"{folder}/p-1\n", run.stderr
    assert (folder / "p-1/link").read_text() == (folder / "p-1/sp ace é").read_text() == "new"


def test_harmless_links_and_odd_names_are_kept(tmp_path, outside):
    odd = 'p/quo"te\nand\\more'
    archive = tarball(tmp_path / "a.tar", "./", odd, "p/f", "p/same => p/f", f"p/far -> {outside}")
    assert step("unpack", tmp_path / "work", archive).status == 0
    assert (tmp_path / "work" / odd).exists()
    assert (tmp_path / "work/p/same").read_text() == "new"
    assert (tmp_path / "work/p/far").readlink() == outside


def test_owners_and_set_id_bits_are_dropped(tmp_path):
    archive = tarball(tmp_path / "a.tar", info_of("run", size=3, mode=0o6755, uid=4321))
    assert step("unpack", tmp_path / "work", archive).status == 0
    status = (tmp_path / "work/run").stat()
    assert (status.st_mode & 0o7100, status.st_uid) == (0o100, tmp_path.stat().st_uid)


OUTSIDE, THROUGH_LINK = "outside its directory", "through symlink"
ESCAPES = [
    (["../outside/new"], OUTSIDE),
    (["p/../../outside/kept"], OUTSIDE),
    (["{outside}/new"], OUTSIDE),
    (["door -> {outside}", "door/new"], THROUGH_LINK),
    (["door -> ../outside", "./door//kept"], THROUGH_LINK),
    (["door/new", "door -> ../outside"], "`door`: Can't replace"),
    (["a -> b", "b -> ../outside", "a/new"], THROUGH_LINK),
    (["door -> ../outside", "door/link -> anywhere"], THROUGH_LINK),
]
TAR_ESCAPES = [
    (["file => ../outside/kept"], OUTSIDE),
    (["file => {outside}/kept"], OUTSIDE),
    (["door -> ../outside", "file => door/kept"], THROUGH_LINK),
    (["door -> ../outside", "alias => door", "alias/new"], THROUGH_LINK),
]


@pytest.mark.parametrize(
    ("name", "members", "cause"),
    [
        *(("a.tar.gz", *escape) for escape in ESCAPES + TAR_ESCAPES),
        *(("a.zip", *escape) for escape in [*ESCAPES, (["..\\outside\\new"], OUTSIDE)]),
    ],
    ids=str,
)
def test_an_archive_cannot_write_outside(tmp_path, outside, name, members, cause):
    pack = zipped if name == "a.zip" else tarball
    archive = pack(tmp_path / name, *(m.format(outside=outside) for m in members), "last")
    assert cause in step("unpack", tmp_path / "work", archive).error
    assert not (tmp_path / "work/last").exists()


@pytest.mark.parametrize("pack", [tarball, zipped])
def test_a_second_archive_cannot_use_the_links_of_the_first(tmp_path, outside, pack):
    first = tarball(tmp_path / "1.tar", "door -> ../outside", "file -> ../outside/kept")
    second = pack(tmp_path / ("2.zip" if pack is zipped else "2.tar"), "file", "door/new")
    assert THROUGH_LINK in step("unpack", tmp_path / "work", first, second).error
    assert not (tmp_path / "work/file").is_symlink()
    assert (tmp_path / "work/file").read_text() == "new"


def test_the_folder_itself_may_lie_behind_a_link(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to("real")
    archive = tarball(tmp_path / "a.tar", info_of("f", size=3, mtime=86400))
    assert step("unpack", tmp_path / "link/work", archive).status == 0
    assert (tmp_path / "real/work/f").stat().st_mtime == 86400


def test_names_in_a_tarball_keep_their_bytes(tmp_path):
    names = {"e\u0301 decomposed", "\udce9 latin-1"}
    assert step("unpack", tmp_path / "work", tarball(tmp_path / "a.tar", *names)).status == 0
    assert {path.name for path in (tmp_path / "work").iterdir()} == names


def test_the_source_does_not_start_behind_a_link(tmp_path, outside):
    archive = tarball(tmp_path / "a.tar", f"p -> {outside}")
    assert step("unpack", tmp_path / "work", archive).stdout == f"{tmp_path}/work\n"


def test_a_zip_from_a_mac_has_one_real_folder(tmp_path):
    archive = zipped(tmp_path / "a.zip", "p/setup.py", "__MACOSX/p/._setup.py")
    assert step("unpack", tmp_path / "work", archive).stdout == f"{tmp_path}/work/p\n"


@pytest.mark.limit("A source archive")
def test_devices_bombs_and_damage_are_refused(tmp_path):
    def refusal(name, contents):
        (tmp_path / name).write_bytes(contents)
        return step("unpack", tmp_path / "work", tmp_path / name).error

    assert "special file" in refusal("a.tar", info_of("p", type=tarfile.FIFOTYPE).tobuf())
    assert "over 64 GiB" in refusal("a.tar", info_of("big", size=65 << 30).tobuf())
    assert "over 64 KiB" in refusal("a.tar", info_of("n" * 70_000).tobuf())
    assert "a.tar.gz: " in refusal("a.tar.gz", b"<html>Not found</html>")
    assert "a.zip: " in refusal("a.zip", b"<html>Not found</html>")
    assert "a.gz: it is not compressed" in refusal("a.gz", b"<html>Not found</html>")
    assert "`cut`: Truncated" in refusal("a.tar", info_of("cut", size=9999).tobuf() + b"x")


@pytest.fixture
def source(tmp_path):
    (tmp_path / "p-1/lib").mkdir(parents=True)
    (tmp_path / "p-1/lib/kept").write_text("old\n")
    return tmp_path / "p-1"


def change(old, new=None):
    return f"--- {old}\n+++ {new or old}\n@@ -1 +1 @@\n-old\n+new\n"


def addition(name):
    return f"--- /dev/null\n+++ {name}\n@@ -0,0 +1 @@\n+new\n"


def patch(source, text, *arguments):
    (source.parent / "fix.patch").write_text(text)
    return step("patch", source, source.parent / "fix.patch", *arguments)


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        (change("lib/kept"), []),
        ("Why.\nAuthor: x\n" + change("a/lib/kept", "b/lib/kept"), []),
        (change("x/p-1.orig/lib/kept\t2024-01-01", "x/p-1/lib/kept\t2024-01-02"), []),
        (change("../p-1.orig/lib/kept", "lib/kept"), []),
        (change("../p-1.orig/lib/kept", "../p-1/lib/kept"), []),
        (addition("b/added") + change("a/lib/kept", "b/lib/kept"), []),
        (change("a/b/lib/kept"), [2]),
        (change("kept"), ["guess", "lib"]),
        (change("kept"), ["guess", "p-1/lib"]),
    ],
)
def test_a_patch_applies_at_its_level(source, text, arguments):
    run = patch(source, text, *arguments)
    assert run.status == 0, run.stderr
    assert [p.read_text() for p in (source / "lib").iterdir()] == ["new\n"]


@pytest.mark.parametrize(("suffix", "packer"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_patch_may_be_compressed(source, suffix, packer):
    path = source.parent / f"fix.patch.{suffix}"
    path.write_bytes(packer.compress(change("lib/kept").encode()))
    assert step("patch", source, path).status == 0
    assert (source / "lib/kept").read_text() == "new\n"
    assert [p.name for p in source.iterdir()] == ["lib"]


def test_a_patch_that_does_not_fit_says_where(source):
    wrong = change("lib/kept").replace("-old", "-other")
    assert "fix.patch: it does not apply: lib/kept: Hunk #1 FAILED" in patch(source, wrong).error
    assert "names no file that the source has" in patch(source, change("a/absent")).error
    assert "has no directory `absent`" in patch(source, change("kept"), 0, "absent").error
    assert patch(source, change("lib/kept")).status == 0
    assert "previously applied" in patch(source, change("lib/kept")).error


GIT_LINK = "diff --git a/made b/made\nnew file mode 120000\n" + addition("b/made").replace(
    "+new\n", "+../outside\n\\ No newline at end of file\n"
)
GIT_RENAME = """\
diff --git a/lib/kept b/../outside/new
similarity index 100%
rename from lib/kept
rename to ../outside/new
"""


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        (change("../outside/kept"), []),
        (change("a/../outside/kept"), [1]),
        (change("{outside}/kept"), [0]),
        (addition("b/../outside/new"), []),
        (addition("{outside}/new"), [0]),
        (change("door/kept"), []),
        (addition("b/door/new"), [1]),
        (change("file"), [0]),
        (change("kept"), [0, "../outside"]),
        (change("kept"), [0, "{outside}"]),
        (change("kept"), [0, "door"]),
        (GIT_LINK + "diff --git a/made/new b/made/new\n" + addition("b/made/new"), [1]),
        (GIT_RENAME, [1]),
        ("x", ["copy", "../outside"]),
        ("x", ["copy", "door/deeper/"]),
        ("x", ["copy", "file"]),
    ],
)
def test_a_patch_cannot_write_outside(source, outside, text, arguments):
    (source / "door").symlink_to(outside)
    (source / "file").symlink_to(outside / "kept")
    words = [str(word).format(outside=outside) for word in arguments]
    assert "fix.patch: " in patch(source, text.format(outside=outside), *words).error


@pytest.mark.parametrize(
    ("place", "copy"), [("lib", "lib/fix.patch"), ("new/", "new/fix.patch"), ("lib/x", "lib/x")]
)
def test_a_file_can_be_copied_in(source, place, copy):
    assert patch(source, "contents", "copy", place).status == 0
    assert (source / copy).read_text() == "contents"
