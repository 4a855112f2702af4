/* Calls a function in a child process, and waits for its answer. A user's script that loops or
 * crashes then harms only that call. Never use this on a radio loop, or on the ground's store
 * thread. */
#pragma once

#include "core/base/json.h"

enum { CHILD_TIME_LIMIT_MS = 3000 };

/* Returns an object, or NULL with the error. Only the calling thread lives on in the child, so the
 * function must not use what another thread may have locked, such as SQLite. Its log is silent. */
typedef json_t *child_function(const void *context, struct error *err);

/* Returns a new reference to a copy of the function's answer, or NULL. `what` names the work in an
 * error. */
json_t *child_call(child_function *function, const void *context, const char *what,
                   struct error *err);
