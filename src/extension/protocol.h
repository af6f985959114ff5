/* How the Python package asks for a build.
 *
 * It runs `torchready build --request` and writes one JSON object to standard input. The answer is
 * one JSON object on standard output. Progress goes to standard error as it happens, and only
 * with "verbose". Exit status 2 means that there is no answer, and the last line of standard error
 * says why: a malformed request, an unknown key, no compiler. If the caller dies, so does the
 * build.
 *
 * CC, CXX, CFLAGS, CXXFLAGS, CPPFLAGS, LDFLAGS, CUDA_HOME, CUDA_PATH, ROCM_HOME, ROCM_PATH,
 * TORCH_CUDA_ARCH_LIST, PYTORCH_ROCM_ARCH, MAX_JOBS, FORCE_CUDA, TORCH_EXTENSIONS_DIR and
 * TORCHREADY_CACHE_DIR are read here, not by the caller. Relative paths start at the working
 * folder. A key may be left out or null unless it is marked (!).
 *
 * Every request has:
 *   "action" (!)   "build", "compatible", "toolkit", "compiler" or "project"
 *   "python"       {"executable" (!), "version": "3.11", "include_dirs": [...], "ext_suffix",
 *                   "numpy_include"}. With the executable alone, it is run to learn the rest, and
 *                  where torch is.
 *   "torch"        {"folder" (!): that of torch/__init__.py, "cxx11_abi": true,
 *                   "pybind11": {"COMPILER_TYPE": ..., "STDLIB": ..., "BUILD_ABI": ...}}. Its
 *                  version and backend are read from the folder, and so is what is left out.
 *
 * "build" also takes "verbose", "force", "jobs", "profile", "arch_list" (a string, which beats the
 * variable), "inplace" (true if a setup.py is not making a wheel) and "extensions", a list of:
 *   "name" (!)       Dotted. Its last part is TORCH_EXTENSION_NAME.
 *   "sources"        Paths. The ending gives the language; .cu and .hip ones need a GPU toolchain.
 *   "gpu_sources"    Paths that are left out where there is no GPU toolchain.
 *   "inline_sources" [{"name": "main.cpp", "text": ...}], which are kept in the cache.
 *   "gpu"            "auto" (the default), "always" (with_cuda=True, CUDAExtension) or "never".
 *   "torch"          Whether it uses torch. The default is true.
 *   "numpy"          Whether it uses NumPy's headers.
 *   "kind"           "module" (the default), "library" (for torch.ops) or "executable".
 *   "style"          Whose conventions apply:
 *                      "load"   torch's load(): the arch list as given, PTX added to a probed one,
 *                               no optimization unless asked, "cxx_flags" for C sources too.
 *                      "setup"  torch's BuildExtension: the same, but optimized as Python's own
 *                               extensions are, and with CFLAGS and LDFLAGS.
 *                      "op"     The profile's flags, WITH_CUDA and BF16_AVAILABLE. The default.
 *   "jit"            Add PTX for the highest arch, if none has it.
 *   "min_arch"       "7.0"
 *   "include_dirs", "library_dirs", "runtime_library_dirs", "libraries", "extra_objects"
 *   "defines"        ["NAME", "NAME=value"]; and "undefines"
 *   "c_flags", "cxx_flags", "nvcc_flags", "link_flags", "dlink_flags"
 *                    One argument each, with no shell quoting. In the styles "load" and "setup"
 *                    they are passed on as torch does: "load" splits each as a shell would.
 *   "flags_folder"   Where the relative paths in flags start, if not at the working folder.
 *   "limited_api", "lean_headers", "reproducible_float"
 *   "precompile"     Precompile torch's headers in the background, even in CI (use_pch=True).
 *   "output"         Where to put the file. Without it, the answer names a file in the cache
 *                    whose path changes whenever its contents do.
 *   "output_folder"  The same, under a name that changes with the contents (build_directory=).
 * and answers, with exit status 1 unless "ok":
 *   {"ok": true, "error": null, "extensions": [{"name", "path", "status": "built" | "cached" |
 *    "failed", "gpu": "cuda" | "rocm" | null, "archs": ["8.0+PTX"], "compiled": 2,
 *    "compiled_archs": ["8.0"], "reasons": ["op.h changed"], "shortcuts": [...], "hints": [...],
 *    "notes": [...], "warnings": [...]}]}
 * "error" is what to raise: the compilers' messages in full, first error first.
 *
 * "compatible" takes what "build" does, with one extension, and compiles nothing. That extension
 * may have "prebuilt", the path of a module built earlier. It answers:
 *   {"compatible": true, "reason": null, "prebuilt_fits": false, "prebuilt_reason": "..."}
 * "compatible" holds if the prebuilt module fits this torch and GPU, or else a build could start.
 *
 * "toolkit" answers with what torch.utils.cpp_extension has as constants and small functions:
 *   {"cuda_home", "rocm_home", "cudnn_home", "is_hip": false, "ninja": "/usr/bin/ninja" | null,
 *    "cxx": "c++", "cache_folder", "include_paths": {"cpu": [...], "gpu": [...]},
 *    "library_paths": {"cpu": [...], "gpu": [...]}}
 *
 * "compiler" describes the C++ compiler: {"family": "gcc" | "clang" | null, "version": "12.2.0"}.
 *
 * "project" is `torchready build` for a build backend. It reads [[tool.torchready.extension]] in
 * "folder" (default "."), honors TORCHREADY_SKIP, DEBUG and PROFILE, and answers as "build" does,
 * with the status "skipped" too. It takes "verbose", "force", "jobs", "profile", and:
 *   "output_folder"  The root under which a.b is written as a/b.EXT_SUFFIX; or
 *   "inplace"        true, to write beside the package's sources.
 *   "isolated"       true in an isolated build, where a torch extension is refused with a message
 *                    that names --no-build-isolation, unless "runtime_torch" is the same build.
 *   "runtime_torch"  The folder of the torch that the result will run with, if that is known.
 *   "list"           true to build nothing. It needs no "python", and answers
 *                    {"extensions": [{"name", "torch", "numpy", "limited_api", "skipped",
 *                    "files": [...]}]}, where "files" are those for a source distribution.
 */
#pragma once
