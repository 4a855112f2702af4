/* Whoever waits for the answer to a request or a command. */
#pragma once

#include <stddef.h>

#include "core/base/error.h"

struct ground_caller {
    /* Called exactly once, at once or later, with JSON text, or with NULL and the refusal. */
    void (*answer)(void *context, const char *json, const struct error *refusal);

    /* False if the caller has given up, so that its request must not be queued. May be NULL. */
    bool (*is_waiting)(void *context);

    void *context;
};

static inline void ground_caller_refuse(const struct ground_caller *caller,
                                        const struct error *refusal)
{
    caller->answer(caller->context, NULL, refusal);
}
