"""A small project with a CUDA source, for NVIDIA's nvcc."""

import re
import subprocess

from support.device_tools import cuda_tool
from support.engine import Project, module_source

KERNEL = """#include "value.h"
namespace { __global__ void scale(float *x) { x[0] = x[1] * x[2] + VALUE; } }
void launch(float *x) { scale<<<1, 1>>>(x); }
extern "C" int from_cuda() { return VALUE; }
"""


def cuda_project(folder, cache, table="", kernel=KERNEL):
    project = Project(folder, cache, f'gpu-sources = ["k.cu"]\n{table}')
    project.write(
        {"m.c": module_source("from_cuda()", before="int from_cuda(void);"), "k.cu": kernel}
    )
    project.env |= {"CUDA_HOME": cuda_tool("nvcc").parents[1], "TORCH_CUDA_ARCH_LIST": "8.0+PTX"}
    return project


def ptx(result):
    """With the id that nvcc derives from the source's path, and its length, blanked."""
    command = [cuda_tool("cuobjdump"), "-ptx", result["path"]]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return re.sub(r"\d+_GLOBAL__N_\w+?(?=5scale)", "ID", text)
