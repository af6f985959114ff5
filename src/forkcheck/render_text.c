#include "forkcheck/render.h"

static const struct {
    const char *severity;
    Style style;
    const char *help;
} effects[] = {
    [INITIALIZATION_HARMLESS] = {"note", STYLE_ACCENT},
    [INITIALIZATION_BEFORE_FORK] = {"warning", STYLE_WARNING},
    [INITIALIZATION_BREAKS_CHILD] =
        {"error", STYLE_ERROR,
         "move that call after the fork, or start the child with \"spawn\"; to ask about the GPU\n"
         "safely, use torchready.is_available() or torchready.device_capability()"},
    [INITIALIZATION_AT_IMPORT] =
        {"error", STYLE_ERROR,
         "no child forked after this import can use CUDA; put the call off until it is needed,\n"
         "or use torchready.is_available() or torchready.device_capability(), which are safe"},
};

const char *initialization_severity(InitializationEffect effect)
{
    return effects[effect].severity;
}

static const char *at_place(Arena *arena, const Trace *trace)
{
    return trace->culprit ? string_format(arena, " at %s", frame_place(arena, trace->culprit)) : "";
}

const char *initialization_message(Arena *arena, const ForkcheckResult *result,
                                   const Initialization *initialization)
{
    const char *where = at_place(arena, initialization->trace);
    const char *module = result->request.module;
    switch (initialization_effect(result, initialization)) {
    case INITIALIZATION_AT_IMPORT:
        return string_format(arena, "importing %s initializes CUDA%s", module, where);
    case INITIALIZATION_BREAKS_CHILD:
        return string_format(arena, "a forked child cannot use CUDA, which was initialized%s",
                             where);
    case INITIALIZATION_BEFORE_FORK:
        return string_format(arena, "CUDA was initialized%s, before a fork", where);
    case INITIALIZATION_HARMLESS:
        break;
    }
    return string_format(arena, "CUDA was initialized%s, %s", where,
                         module ? "in another process" : "and no forked child was affected");
}

static void print_labelled(Printer *printer, Style style, const char *label, const char *text)
{
    print(printer, style, "%s", label);
    print(printer, STYLE_PLAIN, ": ");
    print_block(printer, STYLE_PLAIN, text, strlen(label) + 2);
}

static void print_frame(Printer *printer, const Frame *frame, bool is_culprit)
{
    Style style = is_culprit ? STYLE_BOLD : STYLE_DIM;
    print(printer, STYLE_ACCENT, "%s", is_culprit ? "  --> " : "      ");
    print(printer, style, "%s", frame_place(printer->text.arena, frame));
    if (frame->function)
        print(printer, style, " in %s", frame->function);
    print_newline(printer);
    if (is_culprit && frame->code)
        print_line(printer, STYLE_PLAIN, "          %s", frame->code);
}

static void print_step(Printer *printer, const char *title, const Trace *trace, bool whole)
{
    print_line(printer, STYLE_PLAIN, "  %s%s", title, trace->culprit ? ":" : "");
    for (size_t i = trace->frames.count; trace->culprit && i-- > 0;) {
        const Frame *frame = &trace->frames.items[i];
        if (whole || frame == trace->culprit)
            print_frame(printer, frame, frame == trace->culprit);
    }
}

static void print_fork(Printer *printer, const Fork *fork)
{
    Arena *arena = printer->text.arena;
    const char *children =
        fork->count == 1 ? "a child" : string_format(arena, "%zu children", fork->count);
    const char *title = string_format(arena, "The process then forked %s%s", children,
                                      fork->call ? "" : ", with no CUDA call seen there");
    print_step(printer, title, fork->trace, false);
    if (fork->call) {
        title = string_format(arena, "%s called %s", fork->count == 1 ? "The child" : "Each child",
                              fork->call);
        print_step(printer, title, fork->call_trace, false);
    }
}

static void print_initialization(Printer *printer, const ForkcheckResult *result,
                                 const Initialization *initialization)
{
    InitializationEffect effect = initialization_effect(result, initialization);
    print(printer, effects[effect].style, "%s", effects[effect].severity);
    print_line(printer, effect == INITIALIZATION_HARMLESS ? STYLE_PLAIN : STYLE_BOLD, ": %s",
               initialization_message(printer->text.arena, result, initialization));
    if (effect == INITIALIZATION_HARMLESS)
        return;
    print_step(printer, "The call that initialized it, innermost last", initialization->trace,
               true);
    VEC_EACH (fork, initialization->forks)
        print_fork(printer, fork);
    if (effects[effect].help)
        print_labelled(printer, STYLE_ACCENT, "  help", effects[effect].help);
    print_newline(printer);
}

static void print_success(Printer *printer, const ForkcheckResult *result)
{
    print(printer, STYLE_GOOD, "ok");
    if (result->request.module)
        print_line(printer, STYLE_PLAIN, ": importing %s does not initialize CUDA",
                   result->request.module);
    else if (result->seen.initializations.count == 0)
        print_line(printer, STYLE_PLAIN, ": the command did not initialize CUDA");
    else
        print_line(printer, STYLE_PLAIN, ": no child called CUDA after its parent initialized it");
}

void forkcheck_render_text(Printer *printer, const ForkcheckResult *result)
{
    VEC_EACH (initialization, result->seen.initializations)
        print_initialization(printer, result, *initialization);
    if (result->end.left_processes)
        print_labelled(printer, STYLE_ACCENT, "note",
                       "the command left processes running, and they are no longer watched");
    if (result->python.origin)
        print_labelled(printer, STYLE_ACCENT, "note",
                       string_format(printer->text.arena, "the Python was %s, from %s",
                                     result->python.path, result->python.origin));
    if (result->simulated_gpu)
        print_labelled(printer, STYLE_ACCENT, "note",
                       string_format(printer->text.arena,
                                     "the CUDA driver was simulated, with one %s that answers "
                                     "queries and runs nothing",
                                     result->simulated_gpu->name));
    if (result->verdict == FORK_SAFE)
        print_success(printer, result);
}
