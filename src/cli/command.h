/* A command and its options, declared once for parsing, help and completion. */
#pragma once

#include "base/warnings.h"
#include "python/discover.h"
#include "report/printer.h"

typedef enum { EXIT_CLEAN = 0, EXIT_FINDINGS = 1, EXIT_TROUBLE = 2 } ExitStatus;

typedef struct {
    const char *name;  /* Without the dashes. NULL ends a list of options. */
    const char *value; /* What help calls the value; NULL for a switch. */
    const char *help;
    const char *choices; /* The allowed values, with '|' between them; NULL for any. */
    const char *heading; /* Starts a new section of the help. */
    char letter;
} Option;

typedef struct Invocation Invocation;

typedef struct Command {
    const char *name; /* With its parent's, if it has one: "bundle plan". */
    const char *summary;
    const char *operands; /* As in the usage line; NULL if the command takes none. */
    const char *details;  /* Lines of text between the usage and the options. */
    const char *examples; /* One command a line. */
    const Option *options;
    const Option *internal_options; /* For torchready's own use: accepted, but never shown. */
    const char *formats;            /* The values of --output-format; the first is the default. */
    bool operands_end_options;      /* The operands are another program's command line. */
    bool needs_linux;               /* This is another system, so it only says that. */
    /* With EXIT_TROUBLE, it leaves the cause in the invocation's error. */
    ExitStatus (*run)(Invocation *invocation);
    /* NULL ends them. A command that has these has no options, formats or `run` of its own. */
    const struct Command *const *subcommands;
} Command;

/* The last word of its name. */
const char *command_word(const Command *command);

typedef struct {
    const Option *option;
    const char *value;
} GivenOption;

/* One run of a command. What it prints is written out when it returns. */
struct Invocation {
    Arena *arena;
    const Command *command;
    VEC(GivenOption) given;
    Strings operands;
    bool operands_follow_dashes; /* `--` came before the first. */
    Printer out;
    Printer err;
    Warnings warnings;
    bool shows_progress; /* It may write to standard error while it runs. */
    Error error;
};

/* The options that `command` accepts: its own, then those that all commands have. */
typedef VEC(Option) Options;
Options command_options(Arena *arena, const Command *command);

/* The option that `flag` names, as in "--target" or "-t", or NULL. */
const Option *option_find(Options options, Str flag);

/* Reads the arguments that follow the command's name. */
bool invocation_parse(Invocation *invocation, Strings arguments);

bool option_given(const Invocation *invocation, const char *name);
/* The last value given, or NULL. */
const char *option_value(const Invocation *invocation, const char *name);
Strings option_values(const Invocation *invocation, const char *name);
/* A number above 0. Leaves `count` alone if the option is not given. */
bool option_count(Invocation *invocation, const char *name, size_t *count);

/* On standard error, at once, since the work that follows is long. Nothing if it has no path. */
void say_python(const Invocation *invocation, FoundPython python);

/* Adds them to what goes to standard error. */
void invocation_print_warnings(Invocation *invocation);

/* Whether the output format, given or default, is `name`. */
bool output_format_is(const Invocation *invocation, const char *name);
