/* Calls one of our programs as a child process: JSON goes to its standard input, and JSON comes
 * back on its standard output. This keeps users' scripts out of the caller's own process. */
#pragma once

#include "core/base/json.h"

struct program_call {
    const char *const *arguments; /* the first names a program beside the caller's own */
    const char *failure_code;     /* for a child that prints no JSON */

    /* Waits for about `wait_ms`, and returns false to have the child ended. If it is NULL, the call
     * waits for as long as the child runs. */
    bool (*keep_waiting)(void *context, int wait_ms);
    void *context;

    /* Further descriptors, which the child gets from PROGRAM_FIRST_FILE on. None may have a number
     * in that range already. */
    const int *files;
    size_t file_count;
};

enum { PROGRAM_FIRST_FILE = 3 };

/* Returns the child's reply as a new reference. Fails as "child_stopped" if `keep_waiting` has
 * ended the child, and with the child's own error if the child refuses its input. */
json_t *program_call(const struct program_call *call, const json_t *input, struct error *err);

/* Likewise with bytes in place of JSON, and at the caller's own priority. `output` starts empty. */
bool program_exchange(const struct program_call *call, const struct buffer *input,
                      struct buffer *output, struct error *err);

/* The child's side. The first returns a new reference, or NULL. The second takes over the reply; if
 * that is NULL, it prints *err as the child's refusal. */
json_t *program_read_input(size_t limit, struct error *err);
bool program_print_reply(json_t *reply, struct error *err);
