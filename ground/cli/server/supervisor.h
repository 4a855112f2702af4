/* Keeps a set of child programs running. Paths are relative to the data folder: each child's
 * output goes to log/NAME.log, and its process id to run/NAME.pid. */
#pragma once

#include "core/base/json.h"
#include "ground/cli/server/child.h"

struct supervisor {
    struct child **children;
    size_t count;
    size_t capacity;
    bool shares_output; /* so that all goes to the system's journal, and not to log/ */
};

/* Debian keeps nginx and mosquitto where an ordinary user's PATH does not reach. */
void supervisor_extend_path(void);

/* Adds a child that is not started yet. A `program` without a slash is looked for on PATH. */
struct child *supervisor_add(struct supervisor *supervisor, const char *name, const char *program);

/* For start-up, when a child that ends is a failure. Its last words go to standard error. */
bool supervisor_all_running(struct supervisor *supervisor, struct error *err);

/* To the child of this name, if one is running. */
void supervisor_signal(const struct supervisor *supervisor, const char *name, int signal_number);

/* Call often. Restarts the children that have ended, more slowly if they keep doing so. */
void supervisor_tend(struct supervisor *supervisor);

/* Each child by name, with "ready", "restarts" and perhaps "problem". */
json_t *supervisor_describe(const struct supervisor *supervisor);

/* Stops the children, last first, and frees them. */
void supervisor_stop(struct supervisor *supervisor);
