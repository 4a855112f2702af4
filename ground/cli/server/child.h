/* Starts, restarts and stops one child process. The child's output goes to log/NAME.log and its
 * process id to run/NAME.pid, both in the working directory, which must be the data folder. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "core/base/error.h"

struct child {
    char *name;
    char **argv; /* ends with NULL */
    size_t argc;
    size_t argv_capacity;
    /* If set, the output goes to our standard error instead of log/NAME.log. */
    bool shares_output;
    bool has_own_folder;   /* it runs in NAME/ */
    int64_t stop_grace_ms; /* how long it may take to stop before it is killed */

    pid_t pid; /* 0 while it is not running */
    off_t log_start;
    int64_t started_ms;
    int64_t restart_delay_ms;
    int64_t restart_ms;
    int restart_count;
};

/* Does not start the child. A `program` without a slash is looked up on PATH. */
struct child *child_new(const char *name, const char *program, bool shares_output);
void child_free(struct child *child);

/* Call these before child_start. They copy their arguments. */
void child_argument(struct child *child, const char *argument);
void child_option(struct child *child, const char *option, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void child_use_own_folder(struct child *child);

bool child_start(struct child *child, struct error *err);

/* For a child that is meant to end. */
bool child_has_ended(struct child *child);

/* Fails if the child has just ended, and then copies the log of that run to standard error. */
bool child_check_running(struct child *child, struct error *err);

/* Call often. The delay before a restart grows while the child keeps ending soon after it starts.
 */
void child_restart_if_ended(struct child *child, int64_t now_ms);

/* Sends SIGTERM and waits. A child that does not end in time is killed. */
void child_stop(struct child *child);
