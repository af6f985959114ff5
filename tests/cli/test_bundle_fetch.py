"""`bundle fetch`, against a server on loopback. No test leaves pip's index at its default."""

import base64
import hashlib
import json
import os
import pty
import random
import shutil
import subprocess
import threading
import time

import pytest

from support.cli import environment, torchready
from support.file_server import FileServer, Reply
from support.paths import EXECUTABLE

DATA = random.Random(6).randbytes(300_000)
FILE = "My_Pkg-1.0.tar.gz"
KEPT = "sources/d/Demo/extensions"


def sha256(data):
    return hashlib.sha256(data).hexdigest()


class Site:
    """A recipe, a source folder and a server."""

    def __init__(self, folder, server):
        self.folder, self.server = folder, server
        self.kept = folder / KEPT
        self.env = {
            "HOME": folder,
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": f"{server.url}/simple",
        }
        self.command = ["bundle", "fetch", "demo.eb", "--sourcepath=sources"]

    def package(self, *mirrors, name="My_Pkg", **options):
        urls = {"source_urls": [f"{self.server.url}/{m}" for m in mirrors]} if mirrors else {}
        return (name, "1.0", {"checksums": [sha256(DATA)]} | urls | options)

    def write(self, *packages):
        lines = {"easyblock": "PythonBundle", "name": "Demo", "version": "1"}
        lines |= {"homepage": "https://demo.example", "description": "A demo"}
        text = "".join(f"{key} = {value!r}\n" for key, value in lines.items())
        text += f"toolchain = SYSTEM\nexts_list = {list(packages)!r}\n"
        (self.folder / "demo.eb").write_text(text)

    def fetch(self, *arguments, env=None):
        variables = {k: v for k, v in (self.env | (env or {})).items() if v is not None}
        return torchready(*self.command, *arguments, cwd=self.folder, env=variables)

    def start(self, **more):
        return subprocess.Popen(
            [EXECUTABLE, *self.command], cwd=self.folder, env=environment(self.env), **more
        )

    def put(self, name, contents):
        self.kept.mkdir(parents=True, exist_ok=True)
        (self.kept / name).write_bytes(contents)

    def holds(self):
        return {path.name: path.read_bytes() for path in self.kept.glob("*")}

    def expect_success(self, *arguments, env=None):
        run = self.fetch(*arguments, env=env)
        assert run.status == 0, run.stderr
        assert self.holds() == {FILE: DATA}
        return run


@pytest.fixture
def site(tmp_path):
    with FileServer() as server:
        yield Site(tmp_path, server)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_a_file_is_downloaded_once_into_easybuilds_layout(site):
    site.server.serve("/a/v1.0.tar.gz", Reply(status=302, location="/moved"))
    site.server.serve("/moved", DATA)
    source = {"download_filename": "v%(version)s.tar.gz", "filename": FILE}
    site.write(site.package("a", sources=[source]))
    assert site.expect_success("--output-format=json").json["files"] == [
        {
            "package": "My_Pkg",
            "filename": FILE,
            "state": "downloaded",
            "path": str(site.kept / FILE),
            "url": f"{site.server.url}/a/v1.0.tar.gz",
            "sha256": sha256(DATA),
            "verified": True,
            "size": len(DATA),
            "problems": [],
        }
    ]
    assert site.expect_success().stdout == "1 of 1 file ready: 1 already here, 0 downloaded\n"
    assert len(site.server.requests) == 2


def test_a_wrong_checksum_keeps_nothing_and_spares_the_other_files(site):
    site.server.serve(f"/a/{FILE}", b"tampered")
    site.server.serve("/a/other-1.0.tar.gz", DATA)
    site.write(site.package("a"), site.package("a", name="other"))
    run = site.fetch()
    assert run.status == 1
    assert f"its SHA-256 is {sha256(b'tampered')}, but the recipe has {sha256(DATA)}" in run.stderr
    assert site.holds() == {"other-1.0.tar.gz": DATA}


@pytest.mark.parametrize("bad", [Reply(status=404), Reply(status=503), Reply(b"tampered")])
def test_a_bad_mirror_gives_way_to_a_good_one(site, bad):
    site.server.serve(f"/bad/{FILE}", bad)
    site.server.serve(f"/good/{FILE}", DATA)
    site.write(site.package("bad", "good"))
    site.expect_success()
    assert site.server.asked() == [(f"/bad/{FILE}", 0), (f"/good/{FILE}", 0)]


def test_a_cut_connection_goes_on_from_where_it_stopped(site):
    site.server.serve(f"/a/{FILE}", Reply(DATA, cut_after=50_000))
    site.write(site.package("a"))
    site.expect_success()
    assert [start for _, start in site.server.asked()] == list(range(0, len(DATA), 50_000))


def test_a_server_that_cannot_resume_is_asked_for_everything(site):
    site.server.serve(f"/a/{FILE}", Reply(DATA, cut_after=1000), Reply(DATA, ranges=False))
    site.write(site.package("a"))
    site.expect_success()
    assert [start for _, start in site.server.asked()] == [0, 1000, 0]


@pytest.mark.limit("A server's silence")
def test_a_server_that_never_gets_further_is_given_up(site):
    site.server.serve(f"/a/{FILE}", Reply(DATA, cut_after=1000, ranges=False))
    site.write(site.package("a"))
    run = site.fetch("--attempts=2")
    assert (run.status, list(site.holds())) == (1, [f"{FILE}.part"])
    assert "(tried 2 times)" in run.stderr


def test_passing_trouble_is_tried_again_and_lasting_trouble_is_not(site):
    site.server.serve(f"/a/{FILE}", Reply(status=503), DATA)
    site.write(site.package("gone", "a"))
    assert f"gone/{FILE}: HTTP 404" in site.expect_success().stderr
    assert [path.split("/")[1] for path, _ in site.server.asked()] == ["gone", "a", "a"]


@pytest.mark.limit("A server's silence")
def test_a_proxy_is_used_and_its_request_to_wait_is_heeded(site):
    with FileServer() as proxy:
        address = f"{site.server.url}/a/{FILE}"
        proxy.serve(address, Reply(status=429, retry_after="1"), DATA)
        site.write(site.package("a"))
        start = time.monotonic()
        site.expect_success(env={"http_proxy": proxy.url, "no_proxy": None, "NO_PROXY": None})
        assert time.monotonic() - start >= 1
        assert ([request.path for request in proxy.requests], site.server.requests) == (
            [address] * 2,
            [],
        )


def test_a_silent_server_times_out(site):
    over = threading.Event()
    site.server.serve(f"/silent/{FILE}", Reply(before=lambda: over.wait(60)))
    site.server.serve(f"/good/{FILE}", DATA)
    site.write(site.package("silent", "good"))
    site.expect_success("--timeout=1")
    over.set()


def test_a_killed_run_is_resumed_and_a_second_one_waits_its_turn(site):
    killed = threading.Event()
    site.server.serve(f"/a/{FILE}", Reply(DATA, cut_after=1000, midway=killed.wait), DATA)
    site.write(site.package("a"))
    with site.start() as first:
        try:
            wait_for(lambda: site.holds() == {f"{FILE}.part": DATA[:1000]})
            second = site.start()
        finally:
            first.kill()
            killed.set()
    assert second.wait(60) == 0
    assert site.holds() == {FILE: DATA}
    assert [start for _, start in site.server.asked()] == [0, 1000]


@pytest.mark.parametrize("part", [b"junk", DATA, DATA + b"more"], ids=["junk", "whole", "long"])
def test_any_leftover_part_ends_in_the_right_file(site, part):
    site.put(f"{FILE}.part", part)
    site.server.serve(f"/a/{FILE}", DATA)
    site.write(site.package("a"))
    site.expect_success()


@pytest.mark.limit("A download")
def test_an_endless_download_is_dropped(site):
    site.put(f"{FILE}.part", b"")
    os.truncate(site.kept / f"{FILE}.part", (64 << 30) + 1)
    site.write(site.package("a"))
    assert "the file is over 64 GiB" in site.fetch().stderr
    assert not list(site.kept.iterdir())


def test_downloads_run_side_by_side(site):
    names = [f"p{n}" for n in range(4)]
    all_here = threading.Barrier(len(names), timeout=30)
    for name in names:
        site.server.serve(f"/a/{name}-1.0.tar.gz", Reply(DATA, before=all_here.wait))
    site.write(*(site.package("a", name=name) for name in names))
    assert site.fetch("--attempts=1").status == 0


def test_a_damaged_file_is_replaced_but_not_lost(site):
    site.put(FILE, b"damaged")
    site.server.serve(f"/a/{FILE}", DATA)
    site.write(site.package("a"))
    assert "wrong checksum" in site.fetch("--offline").stderr
    assert site.fetch().status == 0
    assert site.holds() == {FILE: DATA, f"{FILE}.rejected": b"damaged"}


@pytest.mark.parametrize(
    ("body", "cause"), [(b"", "is empty"), (b"\n<!DOCTYPE html><title>Sign in</title>", "a login")]
)
def test_what_came_in_place_of_a_file_is_named(site, body, cause):
    site.server.serve(f"/a/{FILE}", body)
    site.write(site.package("a"))
    assert cause in site.fetch("--attempts=1").stderr


def test_two_files_of_one_name_do_not_replace_each_other(site):
    site.server.serve(f"/a/{FILE}", DATA)
    site.server.serve(f"/b/{FILE}", b"another")
    same = site.package("a", name="same", sources=[FILE])
    other = site.package("b", name="other", sources=[FILE], checksums=[sha256(b"another")])
    site.write(site.package("a"), same, other)
    states = [file["state"] for file in site.fetch("--output-format=json").json["files"]]
    assert states == ["downloaded", "found", "failed"]
    assert site.holds() == {FILE: DATA}


def test_offline_only_verifies(site):
    (site.folder / "fix.patch").write_text("edited")
    checksums = [sha256(DATA), sha256(b"a patch")]
    site.write(site.package(patches=["fix.patch"], checksums=checksums))
    run = site.fetch("--offline")
    assert run.status == 1
    assert "it is neither beside the recipe nor in" in run.stderr
    assert "fix.patch: wrong checksum" in run.stderr
    assert not (site.folder / "sources").exists()
    site.put(FILE, DATA)
    (site.folder / "fix.patch").write_text("a patch")
    site.expect_success("--offline")
    assert site.server.requests == []
    run = site.fetch("--offline", "--attempts=2")
    assert run.status == 0
    assert "warning: `--attempts` does nothing here: --offline" in run.stderr


def test_a_file_with_no_checksum_needs_consent(site):
    site.server.serve(f"/a/{FILE}", DATA)
    site.write(site.package("a", checksums=[]))
    assert "the recipe has no SHA-256 for it" in site.fetch().stderr
    site.put(f"{FILE}.part", b"junk")
    assert "1 not verified" in site.expect_success("--allow-unverified").stdout


@pytest.mark.parametrize("url", ["-o/tmp/x", "gopher://127.0.0.1:{port}", "{url}/" + "x" * 9000],
                         ids=["option", "scheme", "long"])  # fmt: skip
def test_an_odd_address_does_not_reach_curl(site, url):
    address = url.format(port=site.server.server_port, url=site.server.url)
    site.write(site.package(source_urls=[address]))
    assert "not an http, https, ftp or file address" in site.fetch().stderr


def test_an_address_stays_one_address(site):
    page = {"files": [{"filename": "other-1.0.tar.gz", "url": '/a"\noutput = "written'}]}
    site.server.serve("/simple/other/", json.dumps(page).encode())
    site.write(site.package("{a,b}[1-2]"), site.package(name="other"))
    assert site.fetch().status == 1
    assert sorted(site.server.asked()) == [("/simple/other/", 0), (f"/{{a,b}}[1-2]/{FILE}", 0)]
    assert not (site.folder / "written").exists()


def test_trouble_on_this_machine_is_one_line(site):
    site.write(site.package("a"))
    assert "downloading needs curl" in site.fetch(env={"PATH": site.folder}).error
    site.command[-1] = "--sourcepath=demo.eb"
    assert "demo.eb: not a directory" in site.fetch().error


def test_a_terminal_shows_a_bar(site):
    seen = threading.Event()
    site.server.serve(f"/a/{FILE}", Reply(DATA, cut_after=150_000, midway=lambda: seen.wait(30)))
    site.write(site.package("a"))
    ours, theirs = pty.openpty()
    with site.start(stderr=theirs) as process, open(ours, "rb") as screen:
        os.close(theirs)
        assert any(b"150 kB of 300 kB" in line for line in screen)
        seen.set()
        assert process.wait(60) == 0


HTML = f"""<!DOCTYPE html><!-- <a href="/wrong/{FILE}"> -->
<a href="/wrong/My_Pkg-1.0.1.tar.gz">x</a>
<A data-requires-python=">=3.8" HREF = '../../files/My%5FPkg-1.0.tar.gz?a=1&amp;b=2#sha256=00'>x</a>
"""
RENAMED = {"filename": "my_pkg-1.0.tar.gz", "url": "/files/new", "hashes": {"sha256": sha256(DATA)}}


@pytest.mark.parametrize(
    ("page", "path"),
    [
        (HTML, "/files/My%5FPkg-1.0.tar.gz?a=1&b=2"),
        (f"<a href=new.tgz#sha256={sha256(DATA)}>", "/simple/my-pkg/new.tgz"),
        (json.dumps({"files": [{"filename": FILE, "url": "f"}]}), "/simple/my-pkg/f"),
        (json.dumps({"files": [RENAMED]}), "/files/new"),
    ],
    ids=["html", "html-renamed", "json", "json-renamed"],
)
def test_the_default_source_is_pips_index(site, page, path):
    site.server.serve("/simple/my-pkg/", page.encode())
    site.server.serve(path, DATA)
    site.write(site.package())
    site.expect_success()


def test_links_start_from_where_a_page_moved_to(site):
    site.server.serve("/simple/my-pkg/", Reply(status=301, location="/mirror/my-pkg/"))
    site.server.serve("/mirror/my-pkg/", f"<a href={FILE}>".encode())
    site.server.serve(f"/mirror/my-pkg/{FILE}", DATA)
    site.write(site.package())
    site.expect_success()


@pytest.mark.parametrize(
    ("page", "problem"),
    [
        ("<a href=other.tar.gz>", f"it does not list {FILE}"),
        ('{"files": 7}', "the page has no list of `files`"),
        (f"<a href=file:///tmp/{FILE}>", "is not a web address"),
        pytest.param(" " * (65 << 20), "the page is over 64 MiB", id="large"),
    ],
)
@pytest.mark.limit("A download", mebibytes=512)
def test_a_page_that_does_not_help_is_named(site, page, problem):
    site.server.serve("/simple/my-pkg/", page.encode())
    site.write(site.package())
    run = site.fetch()
    assert run.status == 1
    assert "/simple/my-pkg/: " in run.stderr
    assert problem in run.stderr


def test_the_password_goes_to_the_index_alone_and_is_never_shown(site):
    index = site.server.url.replace("://", "://me:s3cret@")
    with FileServer() as elsewhere:
        site.server.serve("/one/my-pkg/", f"<a href={elsewhere.url}/{FILE}>".encode())
        site.server.serve("/two/my-pkg/", f"<a href={site.server.url}/{FILE}>".encode())
        site.server.serve(f"/{FILE}", DATA)
        site.write(site.package())
        env = {"PIP_INDEX_URL": f"{index}/one", "PIP_EXTRA_INDEX_URL": f"{index}/two"}
        run = site.expect_success("--output-format=json", env=env)
        assert [request.headers["Authorization"] for request in elsewhere.requests] == [None]
    basic = "Basic " + base64.b64encode(b"me:s3cret").decode()
    assert [request.headers["Authorization"] for request in site.server.requests] == [basic] * 3
    assert "s3cret" not in run.stdout + run.stderr


@pytest.mark.parametrize(
    "text",
    [
        "[global]\nindex-url = {url}/right\n",
        "\ufeff# Ours\r\n[global]\r\nINDEX_URL: {url}/right/ \r\n",
        "[install]\nindex-url = {url}/right\n[global]\nindex-url = {url}/wrong\n",
        "[global]\nindex-url={url}/no\nextra-index-url =\n  {url}/nor\n  ; x\n  {url}/right\n",
        "[global]\nno-index = Yes\nfind-links = {url}/right/my-pkg/\n",
    ],
)
def test_pips_configuration_file_is_read(site, text):
    (site.folder / "pip.conf").write_text(text.format(url=site.server.url))
    site.server.serve("/right/my-pkg/", f"<a href=/{FILE}>".encode())
    site.server.serve(f"/{FILE}", DATA)
    site.write(site.package())
    env = {"PIP_CONFIG_FILE": "pip.conf", **pip_that_names(site, "default")}
    # Whatever this machine's /etc/pip.conf says must not come first.
    site.expect_success(env=env | ({} if "find-links" in text else {"PIP_FIND_LINKS": "absent"}))
    assert not any(path.startswith(("/wrong", "/default")) for path, _ in site.server.asked())


def pip_that_names(site, index):
    """Variables under which every pip is a stand-in, whose default index is on the server."""
    folder = site.folder / "bin"
    folder.mkdir()
    (folder / "curl").symlink_to(shutil.which("curl"))
    help_text = f"-i, --index-url <url>  Base URL (default\n  {site.server.url}/{index}). This"
    (folder / "pip").write_text(f"#!/bin/sh\necho '{help_text}'\n")
    (folder / "pip").chmod(0o755)
    return {"PATH": folder, "PIP_INDEX_URL": None}


def test_pip_is_asked_for_its_default(site):
    site.server.serve("/default/my-pkg/", f"<a href=/{FILE}>".encode())
    site.server.serve(f"/{FILE}", DATA)
    site.write(site.package())
    env = pip_that_names(site, "default")
    site.expect_success(env=env)
    (site.kept / FILE).unlink()
    (site.folder / "bin/pip").unlink()
    assert "set PIP_INDEX_URL" in site.fetch(env=env).error


def test_a_folder_of_pips_is_used_without_an_index(site):
    (site.folder / "wheel#house").mkdir()
    (site.folder / "wheel#house" / FILE).write_bytes(DATA)
    site.write(site.package())
    site.expect_success(env={"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "absent ~/wheel#house"})
    assert site.server.requests == []


def test_a_broken_configuration_file_is_refused(site):
    (site.folder / "pip.conf").write_text("[global]\n\nindex-url\n")
    site.write(site.package())
    error = site.fetch(env={"PIP_CONFIG_FILE": "pip.conf"}).error
    assert "pip.conf:3:1: expected `key = value`" in error
