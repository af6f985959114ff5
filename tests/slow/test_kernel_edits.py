"""Seeded edits of realistic CUDA sources, with every shortcut on, beside plain nvcc."""

import random
import re
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.device_tools import cuda_tool
from support.engine import ask, wait_for_background, watched_compiler, write_files
from support.environments import current_torch
from support.paths import ROOT

# The first takes a minute for each plain build.
EDITS = {"softmax": 5, "halves": 11, "scan": 11, "transform": 11, "lambdas": 11, "rotate": 11}
STATEMENTS = [
    "v = v * REAL + WHOLE;",
    "v = fmaxf(v, REAL) + erff(v);",
    "v = std::clamp(v, -REAL, REAL);",
    "v += std::numeric_limits<float>::epsilon() * WHOLE;",
    "v = c10::Half(v) * c10::Half(REAL);",
    "v = c10::BFloat16(v) + REAL;",
    "v += std::abs(c10::complex<float>(v, REAL) * c10::complex<float>(REAL, v));",
    "v += (thrust::complex<float>(v, REAL) / REAL).imag();",
    "v += __shfl_down_sync(~0u, v, WHOLE);",
    "v += __half2float(__hmul(__float2half(v), __float2half(REAL)));",
    "{ auto [p, q] = std::make_pair(v, REAL); v = p * q; }",
    "v += std::get<1>(std::make_tuple(WHOLE, v));",
    "for (float w : std::array<float, 2>{v, REAL}) v += w * w;",
    "v += std::optional<float>(v).value_or(REAL);",
    "v += c10::ArrayRef<float>(&v, 1).size() + sizeof(c10::Device) + sizeof(at::TensorBase);",
    "v += std::is_floating_point_v<c10::Half> + std::numeric_limits<c10::BFloat16>::digits;",
    'if (v > REAL) printf("%f at %d\\n", v, __LINE__);',
    "assert(v != REAL);",
]
DECLARATIONS = [
    "__device__ float shape(float v) { return v * REAL; }",
    "template <> __device__ float shape<float>(float v) { return v + REAL; }",
]
FLAGS = ["--extended-lambda"]


def edited(text, chance, number):
    def filled(line):
        line = line.replace("REAL", f"{chance.randint(1, 99) / 8}f")
        return line.replace("WHOLE", str(chance.randint(1, 9)))

    statements = [filled(line) for line in chance.sample(STATEMENTS, chance.randint(1, 4))]
    text = text.replace("// More statements", "\n".join(statements))
    if number % 4 == 3:
        text = text.replace("// More declarations", filled(DECLARATIONS[number // 4 % 2]))
    return text


class Source:
    def __init__(self, folder, name):
        self.folder = folder
        self.name = name
        self.file = folder / "own" / f"{name}.cu"
        self.env = {"CUDA_HOME": cuda_tool("nvcc").parents[1], "TORCHREADY_FAST_EDITS": 1}

    def build(self, text, env=None):
        write_files(self.file.parent, {self.file.name: text})
        extension = {"name": self.name, "sources": [self.file], "nvcc_flags": FLAGS}
        request = {
            "python": {"executable": current_torch() / "bin/python"},
            "extensions": [extension | {"style": "load", "kind": "library"}],
            "arch_list": "8.0+PTX",
        }
        env = self.env | (env or {})
        answer = ask("build", self.folder / "cache", env, timeout=1800, **request).json
        assert answer["ok"], answer["error"]
        assert not answer["extensions"][0]["warnings"]
        return answer["extensions"][0]

    def plain_command(self):
        """What runs with the shortcuts off, up to the name of the source."""
        log = self.folder / "command"
        record = f"printf '%s\\n' \"$@\" >{shlex.quote(str(log))}"
        nvcc = watched_compiler(self.folder / "nvcc", record, cuda_tool("nvcc"))
        self.build("", {"PYTORCH_NVCC": nvcc, "TORCHREADY_NO_SHORTCUTS": 1})
        words = log.read_text().splitlines()
        return [cuda_tool("nvcc"), *words[: words.index("-c")]]


def plain_fat_binary(folder, name, text, command, module_id):
    """nvcc's own steps, but for the id that it would derive from the folder's path."""
    write_files(folder, {f"{name}.cu": text, f"{name}.module_id": module_id})
    listing = [*command, "-fatbin", f"{name}.cu", "--dryrun", "--keep"]
    steps = subprocess.run(listing, cwd=folder, capture_output=True, text=True, check=True).stderr
    lines = [line[3:].replace("--gen_module_id_file", "") for line in steps.splitlines()]
    script = [line for line in lines if not re.match(r"(?!CICC_PATH=|PATH=)\w+=", line)]
    subprocess.run(["sh", "-ec", "\n".join(script)], cwd=folder, check=True)
    return (folder / f"{name}.fatbin").read_bytes()


def fat_binary(result, scratch):
    command = ["objcopy", "-Obinary", "--only-section=.nv_fatbin", result["path"], scratch]
    subprocess.run(command, check=True)
    return scratch.read_bytes()


def line_of_failed_check(result):
    script = (
        "import importlib.util as u, sys, torch\n"
        "module = u.module_from_spec(spec := u.spec_from_file_location('softmax', sys.argv[1]))\n"
        "spec.loader.exec_module(module)\n"
        "module.softmax(torch.ones(1))"
    )
    command = [current_torch() / "bin/python", "-c", script, result["path"]]
    env = {"TORCH_SHOW_CPP_STACKTRACES": "1", "TORCH_DISABLE_ADDR2LINE": "1"}
    errors = subprocess.run(command, env=env, capture_output=True, text=True, check=False).stderr
    return int(re.search(r"raised from softmax at softmax.cu:(\d+)", errors)[1])


@pytest.mark.parametrize("name", EDITS)
def test_sliced_edits_give_the_fat_binary_that_nvcc_does(tmp_path, name):
    original = (ROOT / "tests/fixtures/extensions" / f"{name}.cu").read_text()
    chance = random.Random(name)
    texts = []
    while len(texts) < EDITS[name]:
        text = edited(original, chance, len(texts))
        texts += [] if text in texts else [text]
    source = Source(tmp_path, name)
    command = source.plain_command()
    with open(source.build(original)["path"], "rb") as module:
        found = re.search(rb"_[0-9a-f]{8}_2_cu_[0-9a-f]{8}", module.read())
    module_id = found[0].decode() if found else "_unused_2_cu_unused"
    with ThreadPoolExecutor(1) as pool:
        expected = [
            pool.submit(plain_fat_binary, tmp_path / str(number), name, text, command, module_id)
            for number, text in enumerate(texts)
        ]
        wait_for_background(tmp_path / "cache")
        built = []
        for number, text in enumerate(texts):
            result = source.build(text)
            way = "\n".join(result["shortcuts"])
            assert "from a slice" in way
            assert "failed" not in way
            if name != "lambdas":
                assert ("host code is unchanged" in way) == (number % 4 != 3), way
            if name == "softmax":
                assert "TORCH_CHECK(x.dim()" in text.splitlines()[line_of_failed_check(result) - 1]
            built.append(fat_binary(result, tmp_path / "section"))
        assert [ours == theirs.result() for ours, theirs in zip(built, expected, strict=True)] == [
            True
        ] * len(texts)
    assert len(set(built)) == len(texts)
    wait_for_background(tmp_path / "cache")
    assert source.build(texts[-1])["status"] == "cached"
