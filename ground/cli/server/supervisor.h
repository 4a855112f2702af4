/* Keeps a set of child processes running. A zeroed supervisor has no children. */
#pragma once

#include "core/base/json.h"
#include "ground/cli/server/child.h"

struct supervisor {
    struct child **children;
    size_t count;
    size_t capacity;
    bool shares_output; /* the children log to our standard error, instead of log/ */
};

/* Adds the sbin folders to PATH. Debian installs nginx and mosquitto there, outside an ordinary
 * user's PATH. */
void supervisor_extend_path(void);

/* Adds a child without starting it. The supervisor owns the child. */
struct child *supervisor_add(struct supervisor *supervisor, const char *name, const char *program);

/* Fails if any child has ended. Use this during start-up, when a child is not to be restarted. */
bool supervisor_all_running(struct supervisor *supervisor, struct error *err);

/* Sends the signal to the child with this name, if that child is running. */
void supervisor_signal(const struct supervisor *supervisor, const char *name, int signal_number);

/* Call often. Restarts the children that have ended. */
void supervisor_restart_ended(struct supervisor *supervisor);

/* Returns {NAME: {"ready", "restarts", "problem"}, ...} as a new reference. A running child has no
 * "problem". */
json_t *supervisor_describe(const struct supervisor *supervisor);

/* Stops the child with this name, if there is one, and frees it. */
void supervisor_remove(struct supervisor *supervisor, const char *name);

/* Stops the children that were added after `last`, in reverse order. */
void supervisor_stop_after(struct supervisor *supervisor, const struct child *last);

/* Stops the children in reverse order, and frees them. */
void supervisor_stop(struct supervisor *supervisor);
