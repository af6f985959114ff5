#include "cli/command.h"

#include "base/suggest.h"
#include "os/stream.h"

const char *command_word(const Command *command)
{
    const char *space = strrchr(command->name, ' ');
    return space ? space + 1 : command->name;
}

Options command_options(Arena *arena, const Command *command)
{
    Options options = {0};
    for (const Option *option = command->options; option && option->name; option++)
        VEC_PUSH(arena, &options, *option);
    if (command->formats)
        VEC_PUSH(arena, &options,
                 (Option){"output-format", "FORMAT", "How to print the result",
                          .choices = command->formats, .heading = "Output"});
    VEC_PUSH(arena, &options,
             (Option){"color", "WHEN", "When to use color", .choices = "auto|always|never"});
    VEC_PUSH(arena, &options, (Option){"help", NULL, "Show this help", .letter = 'h'});
    return options;
}

const Option *option_find(Options options, Str flag)
{
    VEC_EACH (option, options) {
        bool is_short = flag.len == 2 && option->letter && flag.ptr[1] == option->letter;
        if (is_short || (str_starts_with(flag, "--") && str_is(str_skip(flag, 2), option->name)))
            return option;
    }
    return NULL;
}

static bool refuse_option(Invocation *invocation, Options options, Str flag)
{
    Strings flags = {0};
    VEC_EACH (option, options)
        VEC_PUSH(invocation->arena, &flags, string_format(invocation->arena, "--%s", option->name));
    return error_set(&invocation->error, "`torchready %s` has no option `%.*s`%s",
                     invocation->command->name, STR_ARG(flag),
                     suggest_names(invocation->arena, flag, flags));
}

/* Reads the option at `*index`, and moves past its value if that is a separate argument. */
static bool parse_option(Invocation *invocation, Options options, Strings arguments, size_t *index)
{
    Error *error = &invocation->error;
    Str flag;
    Str attached;
    Str argument = str_from(arguments.items[*index]);
    bool has_attached = str_cut(argument, '=', &flag, &attached);
    /* As in -j8. */
    if (argument.len > 2 && is_letter(argument.ptr[1]) && is_digit(argument.ptr[2])) {
        flag = str_slice(argument, 0, 2);
        attached = str_skip(argument, 2);
        has_attached = true;
    }
    const Option *option = option_find(options, flag);
    for (const Option *internal = invocation->command->internal_options;
         !option && internal && internal->name; internal++)
        option = option_find((Options){(Option *)internal, 1}, flag);
    if (!option)
        return refuse_option(invocation, options, flag);

    const char *value = has_attached ? attached.ptr : NULL;
    if (!option->value && value)
        return error_set(error, "--%s takes no value", option->name);
    if (option->value && !value) {
        if (*index + 1 == arguments.count)
            return error_set(error, "--%s needs a value: %s", option->name,
                             option->choices ? option->choices : option->value);
        value = arguments.items[++*index];
    }
    if (option->choices && !str_in_list(str_from(value), option->choices, '|'))
        return error_set(error, "--%s takes %s, not `%s`", option->name, option->choices, value);
    VEC_PUSH(invocation->arena, &invocation->given, (GivenOption){option, value});
    return true;
}

bool invocation_parse(Invocation *invocation, Strings arguments)
{
    const Command *command = invocation->command;
    Options options = command_options(invocation->arena, command);
    bool options_ended = false;
    for (size_t i = 0; i < arguments.count; i++) {
        const char *argument = arguments.items[i];
        if (!options_ended && string_equal(argument, "--")) {
            options_ended = true;
            invocation->operands_follow_dashes = invocation->operands.count == 0;
        } else if (!options_ended && argument[0] == '-' && argument[1] != '\0') {
            if (!parse_option(invocation, options, arguments, &i))
                return false;
        } else if (command->operands) {
            VEC_PUSH(invocation->arena, &invocation->operands, argument);
            options_ended |= command->operands_end_options;
        } else {
            return error_set(&invocation->error, "`torchready %s` takes no argument, but got `%s`",
                             command->name, argument);
        }
    }
    return true;
}

Strings option_values(const Invocation *invocation, const char *name)
{
    Strings values = {0};
    VEC_EACH (given, invocation->given) {
        if (string_equal(given->option->name, name))
            VEC_PUSH(invocation->arena, &values, given->value);
    }
    return values;
}

bool option_given(const Invocation *invocation, const char *name)
{
    return option_values(invocation, name).count > 0;
}

const char *option_value(const Invocation *invocation, const char *name)
{
    Strings values = option_values(invocation, name);
    return values.count ? values.items[values.count - 1] : NULL;
}

bool option_count(Invocation *invocation, const char *name, size_t *count)
{
    const char *text = option_value(invocation, name);
    uint64_t number = *count;
    if (text && (!str_to_number(str_from(text), &number) || number == 0))
        return error_set(&invocation->error, "--%s takes a number above 0, not `%s`", name, text);
    *count = (size_t)number;
    return true;
}

void invocation_print_warnings(Invocation *invocation)
{
    VEC_EACH (line, invocation->warnings.lines) {
        print(&invocation->err, STYLE_WARNING, "warning");
        print_line(&invocation->err, STYLE_PLAIN, ": %s", *line);
    }
}

bool output_format_is(const Invocation *invocation, const char *name)
{
    const char *given = option_value(invocation, "output-format");
    Str formats = str_from(invocation->command->formats);
    return str_is(given ? str_from(given) : str_slice(formats, 0, str_find_char(formats, '|')),
                  name);
}

void say_python(const Invocation *invocation, FoundPython python)
{
    Printer printer = {{invocation->arena}, invocation->err.color};
    if (python.path)
        print_line(&printer, STYLE_DIM, "Using the Python at %s, from %s", python.path,
                   python.origin);
    stream_write(STREAM_ERROR, text_str(&printer.text));
}
