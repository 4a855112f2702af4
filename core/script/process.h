/* Runs a script's work in a child process, for a loop that must not wait. A script that loops or
 * crashes then loses only its own answer. */
#pragma once

#include <sys/types.h>

#include "core/base/buffer.h"
#include "core/base/error.h"

enum { SCRIPT_PROCESS_LIMIT_MS = 15000 };

struct script_process {
    pid_t child; /* 0 when no work is under way */
    int fd;      /* readable when the child has written; -1 without a child */
    int64_t deadline_ms;
    struct buffer answer;
};

#define SCRIPT_PROCESS_IDLE ((struct script_process){ .fd = -1 })

/* Appends its answer. Only the thread that forked lives on in the child, so the work must not use
 * what another thread may have locked, such as SQLite. glibc makes an exception for malloc. */
typedef void script_work(const void *context, struct buffer *answer);

/* `what` names the work in an error. On failure, no work is under way. */
bool script_process_start(struct script_process *process, script_work *work, const void *context,
                          const char *what, int64_t monotonic_now_ms, struct error *err);

enum script_progress { SCRIPT_RUNNING, SCRIPT_ANSWERED, SCRIPT_DIED, SCRIPT_LATE };

/* Never blocks. After any result but SCRIPT_RUNNING, use the answer and call script_process_end. */
enum script_progress script_process_collect(struct script_process *process,
                                            int64_t monotonic_now_ms);

/* Fills in the "script_error" for SCRIPT_DIED or SCRIPT_LATE. */
void script_process_explain(enum script_progress progress, const char *name, struct error *err);

/* Kills the child, if there is one, and leaves the process idle. */
void script_process_end(struct script_process *process);
