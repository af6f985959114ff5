"""`torchready build -- pip install` of a real CUDA package, with real torch and nvcc."""

from support.frontends import device_code, with_real_torch
from support.paths import EXECUTABLE
from support.source_packages import source_package

NAME = "torch_linear_assignment"


def test_pip_builds_it_for_the_target_and_then_from_the_cache(tmp_path):
    work = with_real_torch(tmp_path)
    del work.env["TORCH_CUDA_ARCH_LIST"]
    sources = source_package(NAME, "0.0.6").parent
    wrapper = ["build", "--target", "h100", "--python", work.python, "--"]
    for site, compiled in ("first", 2), ("second", 0):
        work.site = work.folder / site
        pip = work.pip_command("--find-links", sources, NAME)
        output = work.run(*wrapper, *pip, program=EXECUTABLE)
        assert f"Compiled {compiled} sources, and took {2 - compiled} from the cache" in output
        (module,) = work.site.glob(f"{NAME}/_backend*.so")
        assert device_code(module) == {"sm_90"}
