/* Open descriptors: standard output, standard error, pipes. */
#pragma once

#include "base/text.h"

enum { STREAM_INPUT = 0, STREAM_OUTPUT = 1, STREAM_ERROR = 2 };

/* Writes all of `data`, or returns false with errno set. */
bool stream_write(int descriptor, Str data);

/* Reads standard input to its end. False if that fails, or it is longer than `limit`. */
bool stream_read_input(Text *text, size_t limit);

/* Reads a line of standard input, and gives its first character; 0 at the end of the input. */
char stream_read_answer(void);

/* If so, it obeys the codes for color from then on. */
bool stream_is_terminal(int descriptor);

/* Returns a new descriptor for standard output, which from then on goes to standard error: what
 * other people's code prints cannot mix with ours. */
int stream_reserve_output(void);

/* Undoes that. */
void stream_restore_output(int reserved);
