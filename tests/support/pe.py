"""Windows's files, written byte by byte, and environments made of them."""

import struct

from support.binaries import fat_binary
from support.tiny_environment import Site

START = 0x1000


class Data:
    """The one section that holds the tables."""

    def __init__(self):
        self.bytes = bytearray(8)

    def add(self, content):
        self.bytes += bytes(-len(self.bytes) % 8)
        self.bytes += content
        return START + len(self.bytes) - len(content)

    def text(self, text, before=b""):
        return self.add(before + text.encode() + b"\0")

    def table(self, kind, values):
        return self.add(struct.pack(f"<{len(values)}{kind}", *values))

    def symbols(self, names):
        entries = [n | 1 << 63 if isinstance(n, int) else self.text(n, b"\0\0") for n in names]
        return self.table("Q", [*entries, 0])


def pe(*, imports=None, delayed=None, exports=(), code=(), machine=0x8664):
    """An import is a name or an ordinal, and an export a name or "name=OTHER.name"."""
    data, directories = Data(), [(0, 0)] * 16
    if imports:
        rows = [
            (data.symbols(s), 0, 0, data.text(dll), data.symbols(s)) for dll, s in imports.items()
        ]
        directories[1] = data.table("I", [*sum(rows, ()), *[0] * 5]), 20 * len(rows) + 20
    if delayed:
        rows = [(1, data.text(d), 0, *[data.symbols(s)] * 2, 0, 0, 0) for d, s in delayed.items()]
        directories[13] = data.table("I", [*sum(rows, ()), *[0] * 8]), 32 * len(rows) + 32
    if exports:
        start = data.add(bytes(40))
        pairs = sorted(export.partition("=")[::2] for export in exports)
        tables = (
            data.table("I", [data.text(other) if other else START for _, other in pairs]),
            data.table("I", [data.text(name) for name, _ in pairs]),
            data.table("H", range(len(pairs))),
        )
        struct.pack_into("<6I", data.bytes, start - START + 16, 1, len(pairs), len(pairs), *tables)
        directories[0] = start, START + len(data.bytes) - start
    sections = [(b".rdata", bytes(data.bytes))]
    if code:
        sections.append((b".nv_fatb", b"".join(fat_binary(*codes.split()) for codes in code)))
    optional = struct.pack("<H106xI32I", 0x20B, 16, *sum(directories, ()))
    head = struct.pack(
        "<2s58xI4sHH12xHH", b"MZ", 64, b"PE", machine, len(sections), len(optional), 0x2022
    )
    head, body = head + optional, b""
    for name, content in sections:
        at = START + len(body)
        head += struct.pack("<8s4I16x", name, len(content), at, len(content), at)
        body += content + bytes(-len(content) % START)
    return head.ljust(START, b"\0") + body


class WindowsEnvironment(Site):
    def __init__(self, prefix, kind="venv"):
        self.prefix = prefix
        super().__init__(prefix / "Lib" / "site-packages")
        if kind != "bare":
            self.dll("../../Scripts/python.exe" if kind == "venv" else "../../python.exe")
        if kind == "venv":
            self.write("../../pyvenv.cfg", "home = C:\\Python312\r\nversion = 3.12.9\r\n")
        elif kind != "bare":
            self.dll("../../python312.dll")
        if kind == "embedded":
            self.write("../../python312._pth", "python312.zip\r\n.\r\n../App\r\nimport site\r\n")
        if kind == "conda":
            self.write("../../conda-meta/history")

    def dll(self, name, **contents):
        path = self.write(name)
        path.write_bytes(pe(**contents))
        return path

    def record(self, name, version="1.0", **options):
        super().record(name, version, **options)
        info = f"{name.replace('-', '_')}-{version}.dist-info"
        self.write(f"{info}/WHEEL", "Tag: cp312-cp312-win_amd64\r\n")

    def extension(self, name, imports, *, start="", files=(), **contents):
        first = "import torch\n" if (self.site / "torch").exists() else ""
        source = self.write(f"{name}/__init__.py", f"{first}{start}\nfrom . import _C\n")
        needs = {"python312.dll": ["Py_Initialize"], "KERNEL32.dll": ["Sleep"], **imports}
        module = self.dll(f"{name}/_C.cp312-win_amd64.pyd", imports=needs, **contents)
        self.record(name, files=[source, module, *files])

    def torch(self, version="2.8.0+cu128", cuda="12.8", *, exports=("base",), more=()):
        self.write("torch/__init__.py", "from . import _C\n")
        self.write("torch/version.py", f"__version__ = '{version}'\ncuda = {cuda!r}\nhip = None\n")
        self.dll("torch/lib/c10.dll", exports=exports, imports={"VCRUNTIME140.dll": ["memcpy"]})
        for name in more:
            self.dll(f"torch/lib/{name}")
        if cuda:
            self.dll(
                "torch/lib/torch_cuda.dll",
                code=["sm_75 sm_80 sm_90"],
                delayed={"nvcuda.dll": ["cuInit"]},
            )
        self.dll("torch/_C.cp312-win_amd64.pyd", imports={"c10.dll": exports[:1]})
        self.record("torch", version)
