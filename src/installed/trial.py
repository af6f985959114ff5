"""What `check --run` has an environment's own Python do. trial.c reads the lines that it writes.

Each argument is a step: "import MODULE", or "launch PACKAGE GPU_NUMBER", where -1 is the CPU.
"""

from __future__ import annotations

import sys

# A file in the working folder must not stand in for a package.
sys.path[:] = [folder for folder in sys.path if folder]

import os  # noqa: E402
import traceback  # noqa: E402
from importlib import import_module  # noqa: E402


def add_with_torch(gpu: int) -> object:
    torch = import_module("torch")
    return (torch.tensor([1.0], device="cpu" if gpu < 0 else f"cuda:{gpu}") + 1).item()


def add_with_jax(gpu: int) -> object:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    jax = import_module("jax")
    return (jax.device_put(1.0, jax.devices("cpu" if gpu < 0 else "gpu")[gpu]) + 1).item()


def add_with_cupy(gpu: int) -> object:
    cupy = import_module("cupy")
    if gpu < 0:
        return None
    with cupy.cuda.Device(gpu):
        return (cupy.array([1.0]) + 1).item()


def add_with_tensorflow(gpu: int) -> object:
    os.environ["TF_FORCE_GPU_ALLOW_GROWTH"] = "true"
    tensorflow = import_module("tensorflow")
    tensorflow.config.set_soft_device_placement(False)
    with tensorflow.device("CPU:0" if gpu < 0 else f"GPU:{gpu}"):
        return float(tensorflow.constant(1.0) + 1)


def add_with_onnxruntime(gpu: int) -> object:
    def field(number: int, *parts: bytes) -> bytes:
        return bytes([number << 3 | 2, len(b"".join(parts))]) + b"".join(parts)

    # The model y = x + x on floats, as a protocol buffer.
    floats = field(2, field(1, b"\x08\x01"))
    node = field(1, field(1, b"x"), field(1, b"x"), field(2, b"y"), field(4, b"Add"))
    ends = field(11, field(1, b"x"), floats) + field(12, field(1, b"y"), floats)
    model = b"\x08\x07" + field(7, node, field(2, b"add"), ends) + field(8, b"\x10\x0d")
    runtime = import_module("onnxruntime")
    names = [name for name in runtime.get_available_providers() if name[:4] in ("CUDA", "ROCM")]
    provider = "CPUExecutionProvider" if gpu < 0 else (names or ["CUDAExecutionProvider"])[0]
    options = {} if gpu < 0 else {"device_id": gpu}
    session = runtime.InferenceSession(model, providers=[(provider, options)])
    if provider not in session.get_providers():
        raise RuntimeError(f"Failed to create {provider}")
    return session.run(None, {"x": import_module("numpy").ones(1, "float32")})[0].item()


def add_with_warp(gpu: int) -> object:
    warp = import_module("warp")
    ones = warp.ones(2, dtype=float, device="cpu" if gpu < 0 else f"cuda:{gpu}")
    return import_module("warp.utils").array_sum(ones)


def add_with_ctranslate2(gpu: int) -> object:
    """It has no arithmetic without a model, so the numbers only go to the device and back."""
    module = import_module("ctranslate2")
    view = module.StorageView.from_array(import_module("numpy").ones(2, "float32"))
    if gpu >= 0:
        view = view.to_device(module.Device.cuda).to_device(module.Device.cpu)
    return import_module("numpy").array(view).sum()


def launch(package: str, gpu: str) -> bool:
    """False if there is no known way to run an operation with the package."""
    ways = {name[9:]: way for name, way in globals().items() if name.startswith("add_with_")}
    add = next((way for name, way in ways.items() if package.startswith(name)), None)
    total = add(int(gpu)) if add else None
    if total not in (2, None):
        raise ArithmeticError(
            f"the {'CPU' if gpu == '-1' else 'GPU'} added 1 and 1 and got {total}"
        )
    return total is not None


def attempt(verb: str, *operands: str) -> str:
    try:
        done = launch(*operands) if verb == "launch" else import_module(*operands)
    except BaseException as error:
        traceback.print_exc()
        first_line = next((line for line in str(error).splitlines() if line.strip()), "")
        return f"failed {type(error).__name__}: {first_line.strip()[:400]}"
    return "passed" if done else "skipped"


def main() -> None:
    report = os.dup(1)
    os.dup2(2, 1)  # What the packages print is not part of the report.
    for step in sys.argv[1:]:
        outcome = attempt(*step.split())
        os.write(report, f"\ntorchready-step {outcome}\n".encode(errors="replace"))
        if outcome.startswith("failed") and step.startswith("import"):
            break
    sys.stderr.flush()
    os._exit(0)


main()
