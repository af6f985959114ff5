"""What an easyconfig means, as `bundle plan` shows it."""

import json

import pytest

from support.cli import torchready
from support.recipe_cases import EVERY_FORM
from support.recipes import FIRST_LINE, OTHER_SUM, SUM, THIRD_SUM, plan_of, plan_run, write_recipe

NO_PROGRAMS = {"PATH": "/nonexistent"}


def package_with(folder, options, top="", *arguments):
    return plan_of(folder, f"{top}\nexts_list = [('p', '1', {options})]", *arguments)["packages"][0]


def pick(item, *keys):
    return tuple(item[key] for key in keys)


def test_every_form(tmp_path):
    plan = plan_of(tmp_path, EVERY_FORM, env=NO_PROGRAMS)
    assert pick(plan, "schema_version", "name", "version") == (1, "Kit", "1.2.3")
    assert pick(plan, "versionsuffix", "full_version") == ("-CUDA-12.1.1", "1.2.3-CUDA-12.1.1")
    assert plan["unsupported"] == []
    assert [pick(item, "name", "version", "versionsuffix") for item in plan["prerequisites"]] == [
        ("Early", "1-CUDA-12.1.1", ""),
        ("CUDA", "12.1.1", ""),
        ("Python", "3.11.3", ""),
        ("Same", "1.2.3", "-CUDA-12.1.1"),
        ("ByCpu", "2", ""),
    ]
    sources = [source for package in plan["packages"] for source in package["sources"]]
    zipped = "templated-3.4-cp311.zip"
    assert [pick(source, "filename", "urls", "sha256") for source in sources] == [
        ("Plain-Name-1.0.tar.gz", ["pypi:Plain-Name"], SUM),
        ("wheel-2.0-py3-none-any.whl", ["pypi:wheel"], SUM),
        (
            zipped,
            [
                f"https://github.com/makers/templated/archive/{zipped}",
                f"https://b.example/f={zipped}",
                f"https://c.example/{zipped}/download",
            ],
            SUM,
        ),
        ("Kit-1.2.3.tar.xz", ["https://own.example/k/v1.2.3.tar.gz"], SUM),
        ("by-name-1.tar.gz", ["pypi:by-name"], THIRD_SUM),
    ]
    assert sources[3]["other_sha256"] == [OTHER_SUM]
    patches = plan["packages"][3]["patches"]
    assert [pick(patch, "filename", "sha256", "level", "folder", "copy") for patch in patches] == [
        ("one.patch", OTHER_SUM, None, None, False),
        ("two.patch", THIRD_SUM, 2, None, False),
        ("three.patch", SUM, None, "src", False),
        ("setup.cfg", None, None, ".", True),
        ("kit.patch", None, 0, "lib", False),
    ]
    assert [pick(item, "preinstallopts", "test", "imports") for item in plan["packages"][:4]] == [
        ("NAME=Plain-Name ", "test Plain-Name", ["plain_name"]),
        ("NAME=wheel ", None, []),
        (
            "CUDA=12.1-CUDA-12.1.1 5% ",
            "cd %(builddir)s && python -m pytest -n %(parallel)s python3.11 -x",
            ["a", "b.c"],
        ),
        ("NAME=Kit ", None, ["kit"]),
    ]


def test_the_recipes_own_urls_serve_every_file(tmp_path):
    options = "{'source_urls': ['https://a.example'], 'patches': ['x.patch']}"
    package = package_with(tmp_path, options, "source_urls = ['https://all.example/%(name)s']")
    assert package["sources"][0]["urls"] == [
        "https://a.example/p-1.tar.gz",
        "https://all.example/Kit/p-1.tar.gz",
    ]
    assert package["patches"][0]["urls"] == ["https://all.example/Kit/x.patch"]


def test_a_source_can_be_an_address(tmp_path):
    (source,) = package_with(tmp_path, "{'sources': ['https://a.example/x/p.zip']}")["sources"]
    assert pick(source, "filename", "urls") == ("p.zip", ["https://a.example/x/p.zip"])


def test_an_address_in_pypis_layout_falls_back_on_pips_index(tmp_path):
    base = "https://index.example/packages/source/q/Q"
    (source,) = package_with(tmp_path, f"{{'source_urls': ['{base}']}}")["sources"]
    assert source["urls"] == [f"{base}/p-1.tar.gz", "pypi:Q"]


def test_templates_of_archs(tmp_path):
    names = ["compute_capabilities", "cc_cmake", "cc_semicolon_sep", "sm_space_sep", "cc_nvhpc"]
    options = {"installopts": "|".join(f"%(cuda_{name})s" for name in names)}
    top = "dependencies = [('CUDA', '12.8.0')]"
    package = package_with(tmp_path, options, top, "--arch=9.0a;8.0")
    assert package["installopts"] == "8.0,9.0a|80;90a|8.0;9.0a|sm_80 sm_90a|cc80,cc90a"


def test_checksums_from_a_file_beside_the_recipe(tmp_path):
    (tmp_path / "checksums.json").write_text(json.dumps({"p-1.tar.gz": OTHER_SUM}))
    assert package_with(tmp_path, "{}")["sources"][0]["sha256"] == OTHER_SUM
    assert package_with(tmp_path, {"checksums": [SUM.upper()]})["sources"][0]["sha256"] == SUM


@pytest.mark.parametrize(
    ("checksum", "cause"),
    [
        (None, None),
        ("d" * 32, "the recipe gives only its md5"),
        (("size", 3), "the recipe gives only its size"),
        ("abc", "`abc` is not 64 hexadecimal digits"),
        ({"p-0.tar.gz": SUM}, "the checksum in its place is for another file"),
        ([SUM, OTHER_SUM], "no file has all the sums of this list; a tuple gives alternatives"),
    ],
)
def test_checksums_that_prove_nothing(tmp_path, checksum, cause):
    run = plan_run(tmp_path, f"exts_list = [('p', '1', {{'checksums': [{checksum!r}]}})]")
    (finding,) = run.json["findings"]
    assert pick(finding, "rule", "causes") == ("missing-checksum", [cause] if cause else [])
    assert run.status == 1
    assert run.json["packages"][0]["sources"][0]["sha256"] is None


def test_each_unsupported_parameter_is_listed(tmp_path):
    body = """\
components = [('a', '1')]
toolchain = ('GCC', '12'); toolchainopts = {'pic': True, 'lto': True}
skipsteps = ['build']
exts_default_options = {'use_pip_editable': True}
exts_list = [
    ('numpy', '2'),
    ('a', '1', {'easyblock': 'Tarball', 'zipped_egg': True, 'dependencies': []}),
    ('b', '1', {'sources': [{'filename': 'b.tar'}], 'unpack_options': '-v'}),
    ('c', '1', {'patches': [{'name': 'c.patch', 'opts': '-o'}], 'runtest': '%(mpi_cmd_prefix)s t'}),
]
"""
    plan = plan_of(tmp_path, body)
    listed = [(u["line"] - FIRST_LINE, u["package"], u["parameter"]) for u in plan["unsupported"]]
    assert listed == [
        (0, None, "components"),
        (1, None, "toolchainopts"),
        (2, None, "skipsteps"),
        (3, None, "use_pip_editable"),
        (5, "numpy", "easyblock"),
        (6, "a", "easyblock"),
        (6, "a", "zipped_egg"),
        (6, "a", "dependencies"),
        (7, "b", "unpack_options"),
        (8, "c", "opts"),
        (8, "c", "runtest"),
    ]
    assert sum(item["rule"] == "unsupported-parameter" for item in plan["findings"]) == len(listed)


def test_what_changes_nothing_is_not_listed(tmp_path):
    body = f"""
local_unused = _unused = 1
helper = 'p'
docurls = ['https://docs.example']
allow_system_deps = [('Python', SYS_PYTHON_VERSION)]
toolchainopts = {{'pic': True}}
skipsteps = []
exts_list = [(helper, '1', {{'checksums': ['{SUM}'], 'download_dep_fail': True}})]
"""
    run = plan_run(tmp_path, body)
    assert (run.status, run.json["unsupported"], run.json["findings"]) == (0, [], [])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("easyblock = 'CMakeMake'", "are supported, not CMakeMake"),
        ("version = 1.10", "`version` takes a string, not 1.10"),
        ("name = '../up'", "`name` must be fit for a file's name"),
        ("versionsuffix = '-%(cudaver)s'", "nothing in this recipe defines the template"),
        ("exts_list = [('a/b', '1')]", "must be fit for a file's name"),
        ("exts_list = [('p', '1', {'sources': ['../p.tar']})]", "not a path inside the source"),
        ("exts_list = [('p', '1', {'patches': ['/p.patch']})]", "not a path inside the source"),
        ("exts_list = [('p', '1', {'sources': ['a', 'b']})]", "a package has one source, not 2"),
        ("exts_list = [('p', '1', {'sources': '%(builddir)s'})]", "is not known until then"),
        ("exts_list = [('p', '1', {'runtest': ('a', 'b')})]", "`runtest` takes a string, not a"),
        ("exts_list = [('p', '1', {'use_pip': 'False'})]", "`use_pip` takes True or False"),
        ("dependencies = [('PyTorch',)]", "a dependency is (name, version)"),
        ("cuda_compute_capabilities = ['8.x']", "8.x"),
        ("modextravars = {'A;B': '1'}", "`A;B` is not the name of a variable"),
    ],
)
def test_what_makes_no_sense_is_refused(tmp_path, body, cause):
    error = plan_run(tmp_path, body).error
    assert f"kit.eb:{FIRST_LINE}:" in error
    assert cause in error


def test_usage(tmp_path):
    assert "takes one recipe" in torchready("bundle", "plan").error
    assert "did you mean `plan`?" in torchready("bundle", "pla").error
    assert "no such file" in torchready("bundle", "plan", tmp_path / "none.eb").error
    assert torchready("bundle").status == 2
    assert "--waive" in torchready("help", "bundle", "plan").stdout


def test_the_text_shows_the_plan_and_keeps_a_recipes_text_harmless(tmp_path):
    options = {"checksums": [SUM], "runtest": "pytest \x1b[2J", "installopts": "-v"}
    path = write_recipe(tmp_path, f"exts_list = [('p', '1', {options})]")
    run = torchready("bundle", "plan", path)
    lines = [" ".join(line.split()) for line in run.stdout.splitlines()]
    assert lines[0] == "Kit 1.2.3: 1 package"
    assert lines[3:8] == [
        "p 1",
        f"source p-1.tar.gz sha256 {SUM[:12]}",
        "from pypi:p",
        "build pip install -v",
        "import p",
    ]
    assert lines[8].startswith("test pytest")
    assert "\x1b" not in run.stdout
    assert (lines[-1], run.status) == ("No findings.", 0)
