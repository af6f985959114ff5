#include "net/pip_config.h"

#include "os/env.h"
#include "os/file.h"
#include "os/path.h"
#include "os/process.h"
#include "os/system.h"

static const char *normal_key(Arena *arena, Str key)
{
    key = str_trim(key);
    str_take_prefix(&key, "--");
    char *normal = str_lower(arena, key);
    for (char *c = normal; (c = strchr(c, '_'));)
        *c = '-';
    return normal;
}

bool pip_config_parse(Arena *arena, const Source *source, PipSettings *settings, Error *error)
{
    const char *section = NULL;
    size_t key_indent = SIZE_MAX;
    Text value = {arena};
    Str rest = source->text;
    for (Str raw; str_split(&rest, '\n', &raw);) {
        Str line = str_trim(raw);
        if (line.len == 0 || line.ptr[0] == '#' || line.ptr[0] == ';')
            continue;
        size_t indent = (size_t)(line.ptr - raw.ptr);
        size_t equals = SMALLER(str_find_char(line, '='), str_find_char(line, ':'));
        size_t bracket = str_find_last_char(line, ']');
        if (indent > key_indent) {
            text_printf(&value, "\n%.*s", STR_ARG(line));
            settings->items[settings->count - 1].value = text_string(&value);
        } else if (line.ptr[0] == '[' && bracket != STR_NOT_FOUND) {
            section = str_copy(arena, str_slice(line, 1, bracket));
            key_indent = SIZE_MAX;
        } else if (section && equals != STR_NOT_FOUND) {
            value = (Text){arena};
            text_add_str(&value, str_trim(str_skip(line, equals + 1)));
            VEC_PUSH(arena, settings,
                     (PipSetting){section, normal_key(arena, str_slice(line, 0, equals)),
                                  text_string(&value)});
            key_indent = indent;
        } else {
            uint32_t at = (uint32_t)(line.ptr - source->text.ptr);
            return error_at(error, ((Place){source, {at, at}}), "expected %s",
                            section ? "`key = value`" : "a section, such as `[global]`");
        }
    }
    return true;
}

/* From the weakest to the strongest. */
static Strings config_files(Arena *arena, const char *prefix)
{
    Strings files = {0};
    const char *chosen = env_get_nonempty("PIP_CONFIG_FILE");
    const char *home = env_user_folder(arena, USER_HOME);
    bool is_windows = system_os() == OS_WINDOWS;
    const char *name = is_windows ? "pip.ini" : "pip.conf";
    const char *shared = env_get_nonempty(is_windows ? "PROGRAMDATA" : "XDG_CONFIG_DIRS");
    if (string_equal(chosen, is_windows ? "nul" : "/dev/null"))
        return files;
    Str folders = str_from(shared ? shared : "/etc/xdg");
    for (Str folder; str_split(&folders, path_list_separator, &folder);)
        VEC_PUSH(arena, &files, string_format(arena, "%.*s/pip/%s", STR_ARG(folder), name));
    VEC_PUSH(arena, &files, "/etc/pip.conf");
    const char *config = env_user_folder(arena, USER_CONFIG);
    if (!chosen || file_kind(chosen) == FILE_MISSING) {
        if (home)
            VEC_PUSH(arena, &files,
                     path_join(arena, home, is_windows ? "pip/pip.ini" : ".pip/pip.conf"));
        if (config)
            VEC_PUSH(arena, &files, string_format(arena, "%s/pip/%s", config, name));
    }
    if (prefix)
        VEC_PUSH(arena, &files, path_join(arena, prefix, name));
    if (chosen)
        VEC_PUSH(arena, &files, chosen);
    return files;
}

/* The variable beats a command's section, which beats [global], whichever file has them. */
static const char *setting(Arena *arena, PipSettings settings, const char *variable)
{
    static const char *const sections[] = {"download", "install", "global"};
    const char *key = normal_key(arena, str_skip(str_from(variable), strlen("PIP_")));
    const char *value = env_get_nonempty(variable);
    for (size_t i = 0; i < COUNT_OF(sections) && !value; i++) {
        VEC_EACH (entry, settings) {
            if (string_equal(entry->section, sections[i]) && string_equal(entry->key, key))
                value = *entry->value ? entry->value : NULL;
        }
    }
    return value ? str_copy(arena, str_trim(str_from(value))) : NULL;
}

static const char *expand_home(Arena *arena, const char *path)
{
    const char *home = env_user_folder(arena, USER_HOME);
    return home && str_starts_with(str_from(path), "~/") ? path_join(arena, home, path + 2) : path;
}

static Strings split_list(Arena *arena, const char *value)
{
    Strings words = {0};
    for (Str rest = str_trim(str_from(value)); rest.len > 0; rest = str_trim(rest))
        VEC_PUSH(arena, &words,
                 expand_home(arena, str_copy(arena, str_take_until(&rest, STR_SPACES))));
    return words;
}

bool pip_config_read(Arena *arena, const char *prefix, PipConfig *config, Error *error)
{
    PipSettings settings = {0};
    Strings files = config_files(arena, prefix);
    VEC_EACH (file, files) {
        const Source *source;
        /* Like pip, it passes over a file that it cannot read. */
        if (file_read_source(arena, *file, &source, error) &&
            !pip_config_parse(arena, source, &settings, error))
            return false;
    }
    const char *no_index = str_lower(arena, str_from(setting(arena, settings, "PIP_NO_INDEX")));
    *config = (PipConfig){
        .index_url = setting(arena, settings, "PIP_INDEX_URL"),
        .extra_index_urls = split_list(arena, setting(arena, settings, "PIP_EXTRA_INDEX_URL")),
        .find_links = split_list(arena, setting(arena, settings, "PIP_FIND_LINKS")),
        .trusted_hosts = split_list(arena, setting(arena, settings, "PIP_TRUSTED_HOST")),
        .cert = expand_home(arena, setting(arena, settings, "PIP_CERT")),
        .client_cert = expand_home(arena, setting(arena, settings, "PIP_CLIENT_CERT")),
        .proxy = setting(arena, settings, "PIP_PROXY"),
        .no_index = str_in_list(str_from(no_index), "1 y yes t true on", ' '),
    };
    return true;
}

/* The help has "--index-url <url>  Base URL of the Python Package Index (default URL). ...". */
static const char *default_in_help(Arena *arena, Str help)
{
    Str url;
    Str rest;
    help = str_skip(help, str_find(help, STR("--index-url <url>")));
    help = str_skip(help, str_find(help, STR("(default")));
    if (!str_take_prefix(&help, "(default") || !str_cut(help, ')', &url, &rest))
        return NULL;
    return str_contains(url, "://") ? str_copy(arena, str_trim(url)) : NULL;
}

bool pip_default_index(Arena *arena, const char *python, const char **url, Error *error)
{
    enum { TIME_LIMIT_MS = 60000 };
    const char *const pips[][2] = {
        {python, "-I -m pip"}, {"python3", "-I -m pip"}, {"pip3"}, {"pip"}};
    for (size_t i = python ? 0 : 1; i < COUNT_OF(pips); i++) {
        ProcessSpec spec = {.time_limit_ms = TIME_LIMIT_MS};
        ProcessResult result;
        VEC_PUSH(arena, &spec.arguments, pips[i][0]);
        if (pips[i][1])
            strings_add_words(arena, &spec.arguments, pips[i][1]);
        strings_add_words(arena, &spec.arguments, "download --help");
        strings_add_words(arena, &spec.environment, "COLUMNS=1000 NO_COLOR=1 FORCE_COLOR");
        if (process_run(arena, &spec, &result, error) &&
            (*url = default_in_help(arena, result.output)))
            return true;
    }
    return error_set(error, "no pip was found to say which index it uses; set PIP_INDEX_URL");
}
