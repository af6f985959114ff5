#include "extension/toolchain/installation.h"

#include "installed/version_file.h"
#include "os/path.h"
#include "os/process.h"
#include "python/discover.h"

/* Each script prints lines of "torchready:NAME=VALUE". The working folder is taken off the path,
 * so that nothing of the project is imported. */
#define SCRIPT_START \
    "import sys\n" \
    "sys.path[:] = filter(None, sys.path)\n" \
    "def say(name, value): print(f'torchready:{name}={value}') if value is not None else 0\n"

static const char setup_script[] =
    SCRIPT_START "import importlib.util, os, sysconfig\n"
                 "def folder(name):\n"
                 "    spec = importlib.util.find_spec(name)\n"
                 "    return os.path.dirname(spec.origin) if spec and spec.origin else None\n"
                 "say('executable', sys.executable)\n"
                 "say('suffix', sysconfig.get_config_var('EXT_SUFFIX'))\n"
                 "say('include', sysconfig.get_path('include', 'posix_prefix'))\n"
                 "say('site', sysconfig.get_path('platlib'))\n"
                 "say('numpy', folder('numpy'))\n"
                 "say('torch', folder('torch'))\n";

static const char torch_script[] =
    SCRIPT_START "import torch\n"
                 "say('abi', int(torch._C._GLIBCXX_USE_CXX11_ABI))\n"
                 "for name in 'COMPILER_TYPE', 'STDLIB', 'BUILD_ABI':\n"
                 "    say(name, getattr(torch._C, '_PYBIND11_' + name, None))\n";

static bool run_script(Arena *arena, const char *python, const char *script, Str *answer,
                       Error *error)
{
    const char *arguments[] = {python, "-c", script};
    ProcessSpec spec = {{arguments, COUNT_OF(arguments)}};
    ProcessResult result;
    if (!process_run(arena, &spec, &result, error))
        return false;
    *answer = result.output;
    if (process_succeeded(&result))
        return true;
    return error_set(error, "%s %s: %s", python, process_describe_end(arena, &spec, &result),
                     process_last_words(arena, &result));
}

static const char *answer_for(Arena *arena, Str answer, const char *name)
{
    const char *prefix = string_format(arena, "torchready:%s=", name);
    for (Str line; str_split(&answer, '\n', &line);) {
        if (str_take_prefix(&line, prefix))
            return str_copy(arena, line);
    }
    return NULL;
}

static const char *numpy_headers(Arena *arena, const char *package)
{
    static const char *const places[] = {"_core/include", "core/include"};
    for (size_t i = 0; package && i < COUNT_OF(places); i++) {
        const char *folder = path_join(arena, package, places[i]);
        if (file_kind(folder) == FILE_FOLDER)
            return folder;
    }
    return NULL;
}

bool python_setup_ask(Arena *arena, PythonSetup *python, Error *error)
{
    const char *program = python_program(arena, python->executable, "python");
    if (!program)
        return error_set(error, "there is no Python at `%s`; name one with --python",
                         python->executable);
    Str answer;
    if (!run_script(arena, program, setup_script, &answer, error))
        return false;
    const char *include = answer_for(arena, answer, "include");
    const char *executable = answer_for(arena, answer, "executable");
    const char *suffix = answer_for(arena, answer, "suffix");
    if (!include || !executable || !suffix)
        return error_set(error, "%s is not a Python that can load extensions", program);
    python->executable = executable;
    python->site_folder = answer_for(arena, answer, "site");
    if (!python->ext_suffix)
        python->ext_suffix = suffix;
    if (python->include_dirs.count == 0)
        VEC_PUSH(arena, &python->include_dirs, include);
    if (!python->numpy_include)
        python->numpy_include = numpy_headers(arena, answer_for(arena, answer, "numpy"));
    if (!python->torch_folder)
        python->torch_folder = answer_for(arena, answer, "torch");
    return true;
}

/* An installer's list of torch's files holds the hash of each. Lines for other files, such as
 * scripts and compiled Python, differ between copies. */
static const char *digest_of_listed_headers(Arena *arena, const TorchInstall *torch)
{
    Str public_version = str_from(torch->version_text);
    public_version = str_slice(public_version, 0, str_find_char(public_version, '+'));
    const char *versions[] = {torch->version_text, str_copy(arena, public_version)};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        const char *path =
            string_format(arena, "%s-%s.dist-info/RECORD", torch->folder, versions[i]);
        Str record;
        if (!file_read(arena, path, TEXT_FILE_LIMIT, &record, NULL))
            continue;
        Text headers = {arena};
        for (Str line; str_split(&record, '\n', &line);) {
            if (str_starts_with(line, "torch/include/"))
                text_add_str(&headers, str_trim(line));
        }
        if (headers.len > 0)
            return digest_of_text(arena, text_str(&headers));
    }
    return NULL;
}

bool torch_install_read(Arena *arena, TorchInstall *torch, Error *error)
{
    torch->folder = path_settle(arena, torch->folder);
    const char *path = path_join(arena, torch->folder, "version.py");
    Str text;
    if (!file_read(arena, path, MIB, &text, error))
        return false;
    VersionFile file = version_file_read(text);
    torch->version_text = str_copy(arena, file.version);
    torch->version = file.release;
    if (!dotted_known(torch->version))
        return error_set(error, "%s: torch's version is not in it", path);
    torch->convention = torch_convention_for(torch->version);
    bool has_gpu = file.flavor.backend == BACKEND_CUDA || file.flavor.backend == BACKEND_ROCM;
    torch->flavor = has_gpu ? file.flavor : (Flavor){BACKEND_CPU};

    const char *headers = digest_of_listed_headers(arena, torch);
    torch->is_sealed = headers != NULL;
    torch->identity = string_format(arena, "%s %s %s", torch->version_text,
                                    digest_of_text(arena, text), headers ? headers : "");
    return true;
}

Strings torch_include_dirs(Arena *arena, const TorchInstall *torch)
{
    Strings folders = {0};
    const char *include = path_join(arena, torch->folder, "include");
    VEC_PUSH(arena, &folders, include);
    /* conda-forge's packages keep most of them in the prefix. */
    const char *in_prefix =
        path_normalize(arena, path_join(arena, torch->folder, "../../../../include"));
    if (file_kind(path_join(arena, include, "torch")) == FILE_MISSING &&
        file_kind(path_join(arena, in_prefix, "torch")) == FILE_FOLDER) {
        include = in_prefix;
        VEC_PUSH(arena, &folders, include);
    }
    VEC_PUSH(arena, &folders, path_join(arena, include, "torch/csrc/api/include"));
    return folders;
}

const char *const pybind11_value_names[] = {"COMPILER_TYPE", "STDLIB", "BUILD_ABI", NULL};

const char *pybind11_define(Arena *arena, const char *name, const char *value)
{
    return string_format(arena, "PYBIND11_%s=\"%s\"", name, value);
}

bool torch_install_complete(Cache *cache, const PythonSetup *python, TorchInstall *torch,
                            Error *error)
{
    Arena *arena = cache->arena;
    if ((torch->abi || !torch->convention->abi_define) &&
        (torch->knows_pybind11 || !torch->convention->pybind11_defines))
        return true;
    CacheKey key = {arena};
    key_add(&key, "torch", torch->identity);
    const char *note = torch->is_sealed ? cache_read_note(cache, &key) : NULL;
    Str answer = str_from(note);
    if (!note && !run_script(arena, python->executable, torch_script, &answer, error))
        return false;
    cache_write_note(cache, &key, str_copy(arena, answer));
    bool is_old = string_equal(answer_for(arena, answer, "abi"), "0");
    torch->abi = is_old ? STRING_ABI_OLD : STRING_ABI_CXX11;
    torch->knows_pybind11 = true;
    torch->pybind11_defines = (Strings){0};
    for (const char *const *name = pybind11_value_names; *name; name++) {
        const char *value = answer_for(arena, answer, *name);
        if (value)
            VEC_PUSH(arena, &torch->pybind11_defines, pybind11_define(arena, *name, value));
    }
    return true;
}
