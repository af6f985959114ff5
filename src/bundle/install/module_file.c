#include "bundle/install/module_file.h"

#include "formats/shell_words.h"

bool module_validate(const ModuleSpec *module, Error *error)
{
    if (strchr(module->prefix, ':'))
        return error_set(error, "%s: a prefix with `:` in it cannot be put on PYTHONPATH",
                         module->prefix);
    VEC_EACH (variable, module->variables) {
        if (!variable_name_is_valid(str_from(variable->name)))
            return error_set(error, "`%s` cannot be the name of an environment variable",
                             variable->name);
        /* Lmod would have the shell run the second line, and cannot translate a tab from Tcl. */
        if (strpbrk(variable->value, "\r\n\t"))
            return error_set(error, "a module cannot give %s a value with a line end or a tab",
                             variable->name);
    }
    return true;
}

/* Both languages have double quotes, and a three-digit escape: decimal in Lua, octal in Tcl. */
static const char *quote(Arena *arena, const char *string, bool is_tcl)
{
    Text text = {arena};
    text_add_char(&text, '"');
    for (const char *c = string; *c; c++) {
        if (*c == '\n') {
            text_add(&text, "\\n");
        } else if ((unsigned char)*c < ' ' || *c == '\x7f') {
            text_printf(&text, is_tcl ? "\\%03o" : "\\%03u", (unsigned)*c);
        } else {
            text_add(&text, strchr(is_tcl ? "\"\\$[]{}" : "\"\\", *c) ? "\\" : "");
            text_add_char(&text, *c);
        }
    }
    text_add_char(&text, '"');
    return text_string(&text);
}

static const char *lua(Arena *arena, const char *string)
{
    return quote(arena, string, false);
}

/* Lmod reads a Tcl file by translating it to Lua, and puts help and `whatis` in long brackets. */
static const char *tcl_prose(Arena *arena, const char *string)
{
    Text text = {arena};
    for (const char *c = string; *c; c++) {
        text_add_char(&text, *c);
        text_add(&text, *c == ']' && (c[1] == ']' || c[1] == '=' || !c[1]) ? " " : "");
    }
    return quote(arena, text_string(&text), true);
}

static const char *tcl(Arena *arena, const char *string)
{
    return quote(arena, string, true);
}

static bool has_text(const char *string)
{
    return string && *string;
}

static const char *on_one_line(Arena *arena, const char *string)
{
    Text line = {arena};
    for (const char *c = string; *c; c++) {
        if (!is_space(*c))
            text_add_char(&line, *c);
        else if (line.len > 0 && c[1] && !is_space(c[1]))
            text_add_char(&line, ' ');
    }
    return text_string(&line);
}

static Strings whatis_lines(Arena *arena, const ModuleSpec *module)
{
    const char *facts[][2] = {
        {"Name", module->name},
        {"Version", module->version},
        {"Category", module->moduleclass},
        {"Description", module->description},
        {"Homepage", module->homepage},
        {"Extensions", strings_join(arena, module->extensions, ", ")},
    };
    Strings lines = {0};
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        if (has_text(facts[i][1]))
            VEC_PUSH(arena, &lines,
                     string_format(arena, "%s: %s", facts[i][0], on_one_line(arena, facts[i][1])));
    }
    return lines;
}

static const char *help_text(Arena *arena, const ModuleSpec *module)
{
    Text help = {arena};
    text_add(&help, has_text(module->description) ? module->description : module->name);
    if (has_text(module->homepage))
        text_printf(&help, "\n\nHomepage: %s", module->homepage);
    if (module->extensions.count > 0)
        text_printf(&help, "\n\nIncluded: %s", strings_join(arena, module->extensions, ", "));
    return text_string(&help);
}

static const char *completion_command(Arena *arena, const char *program)
{
    const char *name =
        str_upper(arena, str_from(string_replace(arena, str_from(program), "-", "_")));
    return string_format(arena, "case $- in *i*) source <(_%s_COMPLETE=bash_source %s);; esac",
                         name, program);
}

Str module_lua(Arena *arena, const ModuleSpec *module)
{
    Text out = {arena};
    text_add(&out, "-- Written by torchready.\n");
    text_printf(&out, "help(%s)\n", lua(arena, help_text(arena, module)));
    Strings whatis = whatis_lines(arena, module);
    VEC_EACH (line, whatis)
        text_printf(&out, "whatis(%s)\n", lua(arena, *line));
    text_printf(&out, "\nconflict(%s)\n", lua(arena, module->name));
    VEC_EACH (dependency, module->dependencies)
        text_printf(&out, "depends_on(%s)\n", lua(arena, *dependency));
    text_add(&out, "\n");
    VEC_EACH (variable, module->variables)
        text_printf(&out, "%s(%s, %s)\n", variable->prepend ? "prepend_path" : "setenv",
                    lua(arena, variable->name), lua(arena, variable->value));
    VEC_EACH (program, module->click_programs)
        text_printf(
            &out,
            "if myShellName() == \"bash\" then\n    execute{cmd = %s, modeA = {\"load\"}}\nend\n",
            lua(arena, completion_command(arena, *program)));
    if (has_text(module->load_message))
        text_printf(&out, "\nif mode() == \"load\" then\n    io.stderr:write(%s, \"\\n\")\nend\n",
                    lua(arena, module->load_message));
    if (has_text(module->lua_footer))
        text_printf(&out, "\n%s\n", module->lua_footer);
    return text_str(&out);
}

/* Lmod's translator escapes what is given to setenv, but not what is given to prepend-path. */
static void add_tcl_variable(Text *out, const VariableChange *variable)
{
    const char *value = tcl(out->arena, variable->value);
    if (variable->prepend && strpbrk(variable->value, "\"\\")) {
        text_printf(out, "set entry %s\n", value);
        text_add(out, "if {[info exists ModuleTool] && $ModuleTool eq \"Lmod\"} {\n"
                      "    regsub -all {[\"\\\\]} $entry {\\\\&} entry\n}\n");
        value = "$entry";
    }
    text_printf(out, "%s %s %s\n", variable->prepend ? "prepend-path" : "setenv", variable->name,
                value);
}

Str module_tcl(Arena *arena, const ModuleSpec *module)
{
    Text out = {arena};
    text_add(&out, "#%Module\n# Written by torchready.\n");
    text_printf(&out, "proc ModulesHelp {} {\n    puts stderr %s\n}\n",
                tcl_prose(arena, help_text(arena, module)));
    Strings whatis = whatis_lines(arena, module);
    VEC_EACH (line, whatis)
        text_printf(&out, "module-whatis %s\n", tcl_prose(arena, *line));
    text_printf(&out, "\nconflict %s\n", tcl(arena, module->name));
    VEC_EACH (dependency, module->dependencies)
        text_printf(&out, "if {![is-loaded %s]} {\n    module load %s\n}\n",
                    tcl(arena, *dependency), tcl(arena, *dependency));
    text_add(&out, "\n");
    VEC_EACH (variable, module->variables)
        add_tcl_variable(&out, variable);
    VEC_EACH (program, module->click_programs)
        text_printf(
            &out,
            "if {[module-info mode load] && [module-info shell] eq \"bash\"} {\n    puts stdout {%s;}\n}\n",
            completion_command(arena, *program));
    if (has_text(module->load_message))
        text_printf(&out, "\nif {[module-info mode load]} {\n    puts stderr %s\n}\n",
                    tcl_prose(arena, module->load_message));
    if (has_text(module->tcl_footer))
        text_printf(&out, "\n%s\n", module->tcl_footer);
    return text_str(&out);
}

Str module_activate_script(Arena *arena, const ModuleSpec *module)
{
    Text out = {arena};
    text_add(&out, "# Written by torchready. Read it with `.` from sh, bash or zsh.\n");
    if (module->dependencies.count > 0)
        text_printf(&out, "# It was built with these modules: %s\n",
                    on_one_line(arena, strings_join(arena, module->dependencies, " ")));
    VEC_EACH (variable, module->variables) {
        const char *name = variable->name;
        const char *value = word_quote(arena, variable->value);
        if (variable->prepend)
            text_printf(&out, "case \":${%s-}:\" in\n*:%s:*) ;;\n*) %s=%s${%s:+:$%s} ;;\nesac\n",
                        name, value, name, value, name, name);
        else
            text_printf(&out, "%s=%s\n", name, value);
        text_printf(&out, "export %s\n", name);
    }
    return text_str(&out);
}
