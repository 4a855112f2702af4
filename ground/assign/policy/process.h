/* Runs a policy in a child process. The ground therefore keeps transmitting in its radio slot
 * meanwhile, and a script that crashes its process loses only that plan. */
#pragma once

#include <sys/types.h>

#include "core/base/buffer.h"
#include "ground/assign/policy/plan.h"

struct policy_process {
    pid_t child; /* 0 when no plan is under way */
    int fd;      /* readable when the child has written; -1 without a child */
    int64_t mission_id;
    int64_t deadline_ms;
    char *policy;
    struct buffer answer;
};

#define POLICY_PROCESS_IDLE ((struct policy_process){ .fd = -1 })

/* On failure, no plan is under way. */
bool policy_process_start(struct policy_process *process, const struct plan_request *request,
                          int64_t monotonic_now_ms, struct error *err);

/* Never blocks. Returns true once for each start, when the child has answered, died or run out of
 * time. The caller must then release the plan. */
bool policy_process_collect(struct policy_process *process, int64_t monotonic_now_ms,
                            struct plan *plan);

void policy_process_cancel(struct policy_process *process);
