"""First inputs for each fuzz target, from the examples and the tests' own builders."""

import csv
import io
import re
import struct
import zipfile

from support import binaries, conda_files, install_files, other_locks, projects
from support.paths import ROOT
from support.pe import pe
from support.recipe_cases import EVERY_FORM
from support.recipes import HEAD

EXAMPLES = ROOT / "examples"


def toml(_folder):
    yield from (path.read_bytes() for path in sorted(EXAMPLES.glob("*/pyproject.toml")))
    yield (EXAMPLES / "spark-broken" / "uv.lock").read_bytes()
    yield b"a.b.'c' = { x = [1_0, 0xf, -1e3, inf], # why\n y = true, }\n[[t.u]]\n[[t.u]]\n[t.v]\n"
    yield b"s = \"\"\"\\\n \\u00e9\\U0001F600\\x41\\e\"\"\"\nl = '''\r\n\xc3\xa9'''\n"
    yield b"d = [2026-02-28T23:59:60.5+01:00, 2024-02-29, 07:32, 2026-01-01 00:00Z]"


def json(_folder):
    yield b'{"machines": [{"gpus": [{"memory": 85520809984}], "wsl": false, "cuda": null}]}'
    yield rb'[-0.5e+3, true, "\ud83d\ude00\n\u00e9", {}]'


def listings(_folder):
    yield b"try:\n    from .a import (b, c as d)\nexcept E:\n    raise\nif x: CDLL('a.so')\n"
    yield b"<!-- x --><a x='1' href=\"//index.example/a%2D1.zip?a&amp;b&#x41;#sha256=0A\">a</a>"
    yield b'{"files": [{"filename": "a", "url": "https://b.example/a", "hashes": {"sha256": "0"}}]}'
    yield b"HTTP/1.1 302 Found\r\nLocation: ../b\r\n\r\nHTTP/2 200\r\ncontent-length: 7\r\n"
    yield b"[global]\n; why\nindex_url: a\nfind-links =\n  b\n  c\n"
    yield rb'hrw-r--r-- 0/0  0 2026-01-01 00:00 "a\303\n" link to "b/../c"'
    yield b"n1|all*|up|idle*|gpu:a100:4(S:0,1),mps:200\nn1|b|down|idle|(null)\n"
    yield b"r[1-2]n[08-11,9],login"
    yield (
        b"torchready sheets 1\nrelease 1.0 2026-01-02 >=3.9 source py3-none-any\n"
        b"wheel a-1.0-cp312-abi3-linux_x86_64.whl\n  size 9\n  requires torch==2.8.0\n"
        b"  flavor cu128\n  numpy 2\n  bundles libcudnn.so.9\n  module a/_C.so\n"
        b"    loaded certain\n    needs libcudart.so.12\n    cudart 12.8\n"
        b"    code 3 8.7 sm_80 compute_80\n    imports 0000000a\n  symbol 0000000a _ZN3c104warnEv\n"
    )


def packaging(_folder):
    yield from (b"pytorch::pytorch=2.1=*cuda*", b"a[version='>=1.9,<2|2.1.*', build=cuda*]")
    yield b"^2.7 || ~1.2, !=3.9.* || >3.9.7"
    yield b"1!2.9.1rc2.post3.dev4+cu128.x-7"
    yield b">=2.7, !=2.8.*, ~=2.7.1, ===odd, <3"
    yield b"(python_version < '3.13' or 'tegra' in platform_release) and extra != \"gpu\""
    yield b"Torch[a, b] (>=2.7,<3) ; sys_platform == 'linux' and os.name not in 'nt'"
    yield b"ops @ https://files.example/ops.whl ; python_full_version ~= '3.12.0'"
    yield b"torch-2.10.0-2-cp312.py3-abi3.none-manylinux_2_28_x86_64.manylinux2014_x86_64.whl"


def specs(_folder):
    yield b"NVIDIA A100-SXM4-80GB,driver=535.104.05,python=3.13t,glibc=2.31"
    yield b"host,gpu=gfx942,os=linux,cpu=arm64"
    yield b"sm_90a, 80;Ampere [8.6+ptx] compute_120 12.0f 86-real native gfx90a"
    yield from (b"1,0", b"GPU-00aa,GPU-00ab", b"MIG-33cc", b"MIG-GPU-00ab-22/1/0")


def fatbin(_folder):
    yield binaries.fat_binary("sm_80", "sm_90a", "compute_120") + binaries.fat_binary("sm_100f")
    plain = binaries.offload_bundle("gfx90a:xnack-", "gfx11-generic")
    yield plain
    yield from (binaries.compressed_bundle(version, plain) for version in (1, 2, 3))


def dlls(_):
    symbol = "??$data_ptr@V?$vector@PEBD$0BA@@std@@@TensorBase@at@@QEBAPEAMXZ"
    yield symbol.encode()
    tables = {"imports": {"a.dll": [symbol, 2]}, "delayed": {"b.dll": ["g"]}}
    yield pe(**tables, exports=["f", "g=b.g"], code=["sm_80 compute_90"]).rstrip(b"\0") + bytes(64)


def elf(folder):
    # Without padding to pages, nearly every byte of these matters.
    small = ("-s", "-Wl,-z,noseparate-code,-z,norelro,-z,max-page-size=16")
    base = folder / "libbase.so"
    versions = "V1 { global: old; }; V2 { global: _Z1fSs; } V1;"
    source = "void old(void) {} void _Z1fSs(void) {}"
    binaries.library(base, source, *small, binaries.soname(base.name), versions=versions)
    yield base.read_bytes()
    sections = {
        ".nv_fatbin": next(fatbin(folder)),
        ".hip_fatbin": binaries.offload_bundle("gfx942"),
    }
    source = "void old(void), _Z1fSs(void); void *p = _Z1fSs; void f(void) { old(); }"
    for style, search in (("gnu", binaries.rpath), ("sysv", binaries.runpath)):
        flags = (*small, base, search("$ORIGIN"), f"-Wl,--hash-style={style}")
        yield binaries.with_sections(folder / "a.so", sections, source, *flags).read_bytes()
    entry = struct.pack("<IIIIQ", 0x303, 72, 72, 0, 0)
    yield b"glibc-ld.so.cache1.1" + struct.pack("<II20x", 1, 5) + entry + b"a.so\0"


def zip_archives(folder):
    library = next(elf(folder))
    for compression in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        for wide in (False, True):
            yield archive({"a/b.so": library, "a/METADATA": b"Name: a\n"}, compression, wide)


def archive(members, compression, wide):
    buffer = io.BytesIO()
    usual = zipfile.ZIP64_LIMIT
    zipfile.ZIP64_LIMIT = 4 if wide else usual
    try:
        binaries.wheel(buffer, members, compression)
    finally:
        zipfile.ZIP64_LIMIT = usual
    return buffer.getvalue()


def easyconfig(_):
    yield (HEAD + EVERY_FORM).encode()
    yield (ROOT / "examples" / "bundle" / "torch-companions.eb").read_bytes()
    program = """x = {k: f'{v!r:>4}' for k, v in zip('ab', range(2)) if k not in 'c'}
for a, b in x.items():
    if a < 'b' and b: name += '%s-%02d' % (b.strip().split('.', 1)[::-1][0], len(x))
"""
    yield (HEAD + program).encode()


def requirements(_):
    return [
        b"--extra-index-url https://a.example/whl/cu128\ntorch>=2.7  # x\ntorchvision\nxformers\n",
        b"--pre -i 'https://a.example/whl/nightly/cpu'\ntorch==2.8.0+cpu \\\n --hash=sha256:0\n",
        b"-e ./a[b] ; os_name == 'nt'\ngit+https://a.example/b.git@c#egg=d\n-r ${A}.txt\nvllm\n",
        b"torchaudio @ https://a.example/torchaudio-2.8.0-cp311-cp311-linux_x86_64.whl\ntorch<2\n",
    ]


def package_names():
    """Every package that the tables know, by its name on PyPI and in conda."""
    names = set()
    for table in ("package_traits.tsv", "companions.tsv"):
        with (ROOT / "data" / table).open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                names.update(name.rstrip("-*") for name in row["package"].split())
                names.update([row["value"]] if row.get("trait") == "conda-name" else [])
    return sorted(names)


# Each of these is tried alone in every format. The other names are in the fuzzer's dictionary.
MAIN_PACKAGES = (
    *("torch", "pytorch", "pytorch-gpu", "pytorch-cuda", "cudatoolkit", "torchvision", "triton"),
    *("xformers", "flash-attn", "vllm", "numpy", "nvidia-cuda-runtime-cu12"),
)
SITE = "env/lib/python3.12/site-packages"


def packed(files):
    """As fuzz_inputs.c takes them."""
    return b"\n\f\n".join(
        name.encode() + b"\n" + (contents if isinstance(contents, bytes) else contents.encode())
        for name, contents in files.items()
    )


def packed_folder(folder, first):
    return packed({first: ""} | {path.name: path.read_bytes() for path in sorted(folder.iterdir())})


def inputs_of_package(folder, name):
    wheel = f"{name.replace('-', '_')}-2.5.1-cp312-cp312-linux_x86_64.whl"
    for spec in (name, f"{name}==2.5.1"):
        yield packed({"requirements.txt": spec})
        yield packed({"environment.yml": f"dependencies: [{spec}]"})
        yield packed({"environment.yml": f"dependencies: [pytorch=2.4, pip: [{spec}]]"})
        yield packed({"pyproject.toml": f'[project]\nname = "a"\ndependencies = ["{spec}"]'})
    yield packed({"pyproject.toml": f'[tool.poetry.dependencies]\n{name} = "^2.5 || 1"'})
    yield packed({"a.eb": f"{HEAD}exts_list = [('{name}', '2.5.1')]"})
    metadata = f"Name: {name}\nVersion: 2.5.1\nRequires-Dist: torch==2.4.0\n"
    environment = {"env/pyvenv.cfg": "version = 3.12.1", f"{SITE}/a-1.dist-info/METADATA": metadata}
    yield packed(environment)
    members = {"a-1.dist-info/METADATA": metadata}
    yield packed(
        {"a-1-py3-none-any.whl": archive(members, zipfile.ZIP_STORED, False)} | environment
    )

    entry = (name, "2.5.1", projects.EVERY_PLATFORM)
    conda = [conda_files.Conda(f"{name}-2.5.1-cuda126_py312"), conda_files.Wheel(wheel)]
    writers = {
        "uv.lock": lambda to: projects.write_project(to, [projects.Entry(name, "2.5.1")]),
        "poetry.lock": lambda to: other_locks.write_poetry(
            to, [other_locks.package(*entry, groups=["main"])]
        ),
        "pdm.lock": lambda to: other_locks.write_pdm(to, [other_locks.package(*entry)]),
        "pylock.toml": lambda to: other_locks.write_pylock(
            to, [other_locks.pylock_package(*entry)]
        ),
        "pixi.lock": lambda to: conda_files.pixi_lock(to, {"default": {"linux-64": conda}}),
        "conda-lock.yml": lambda to: conda_files.conda_lock(to, {"linux-64": conda[:1]}),
    }
    for kind, write in writers.items():
        (folder / name / kind).mkdir(parents=True)
        write(folder / name / kind)
        yield packed_folder(folder / name / kind, kind)


def inputs(folder):
    for name in MAIN_PACKAGES:
        yield from inputs_of_package(folder, name)
    needs = {"requirements.txt": "torchvision"}
    for name, text in install_files.FILES.items():
        yield packed({name: text} | needs)
        yield packed({"base.txt": "", name: text} | needs)
    yield from (packed({"input": text}) for text in install_files.PASTED.values())
    mended = EXAMPLES / "spark-fixed"
    manifest = {"pyproject.toml": (mended / "pyproject.toml").read_bytes()}
    yield from (packed(manifest), packed({"uv.lock": (mended / "uv.lock").read_bytes()} | manifest))
    yield from (packed({"input": text}) for text in requirements(folder))
    yield packed({"requirements.txt": "-r base.txt".encode("utf-16"), "base.txt": "torch<2.6"})
    yield packed(
        {"input": "channels: [pytorch]\ndependencies:\n- &a pytorch=2.1=*cuda*\n- pip\n - a"}
    )
    yield packed({"a.eb": HEAD + EVERY_FORM})
    machine = '{"name": "a", "os": "linux", "cpu": "x86_64", "driver": "535.1", "gpus": []}'
    saved = f'{{"schema_version": 1, "machines": [{machine}]}}'
    yield packed({"requirements.txt": "torch", "target.json": saved})
    yield packed(
        {
            "env/pyvenv.cfg": "version = 3.12.1",
            f"{SITE}/a-1.dist-info/METADATA": "Name: torch\nVersion: 2.8.0\n",
            f"{SITE}/a-1.dist-info/RECORD": "torch/version.py,,\n",
            f"{SITE}/torch/version.py": "__version__ = '2.8.0+cu128'\ncuda = '12.8'\n",
            f"{SITE}/b-1.dist-info/METADATA": "Name: torchvision\nVersion: 0.20.1\n",
        }
    )
    tables = {
        "poetry.lock": '[tool.poetry.dependencies]\ntorch = { version = "^2", optional = true }\n'
        '[tool.poetry.extras]\ngpu = ["torch"]\n[tool.poetry.group.a.dependencies]\nb = "*"',
        "pdm.lock": '[project]\nname = "a"\n[tool.pdm.dev-dependencies]\nb = ["torch", "-e ./c"]\n'
        '[tool.pdm.resolution]\nexcludes = ["triton"]\noverrides = { torch = "2.9.1" }',
        "pylock.toml": "[tool.torchready]\ntargets = ['t4']",
    }
    for kind, text in tables.items():
        other_locks.write_pypi_torch(folder / kind, kind)
        yield packed({kind: (folder / kind / kind).read_bytes(), "pyproject.toml": text})
        yield packed({"pyproject.toml": text})
    packages = [
        conda_files.Conda("python-3.12.9-h9_1_cpython"),
        conda_files.Conda("pytorch-2.8.0-cuda129_py312", ["__cuda >=12", "__glibc >=2.28"]),
        conda_files.Wheel("torchvision-0.23.0-cp312-cp312-linux_x86_64.whl", ["torch==2.8.0"]),
    ]
    conda_files.pixi_lock(folder, {"default": {"linux-64": packages}})
    conda_files.conda_lock(folder, {"linux-64": packages})
    yield from (
        packed({"input": (folder / n).read_bytes()}) for n in ("pixi.lock", "conda-lock.yml")
    )


def preprocessed(_):
    """Each CUDA source as the user's own file, and as a library's that another includes."""
    for path in sorted((ROOT / "tests/fixtures/extensions").glob("*.cu")):
        text = re.sub(r"(?m)^#include.*|//.*", "", path.read_text())
        text = re.sub(r"__(host|device|global|constant)__", r"__attribute__((\1))", text)
        own = 'namespace a { using namespace b; int f() { return shape(at("k.cu", 2)) + 1_k; } }'
        yield f'# 1 "k.cu"\n{text}{own}'.encode()
        yield f'# 1 "k.cu"\n# 1 "a.h" 1 3\nnamespace b {{{text}}}\n# 2 "k.cu" 2\n{own}'.encode()


SEEDS = {
    "easyconfig": easyconfig,
    "elf": elf,
    "pe": dlls,
    "fatbin": fatbin,
    "inputs": inputs,
    "json": json,
    "listings": listings,
    "packaging": packaging,
    "requirements": requirements,
    "slice": preprocessed,
    "specs": specs,
    "toml": toml,
    "zip": zip_archives,
}
