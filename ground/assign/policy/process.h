/* Runs a policy in a child process. The ground therefore keeps transmitting in its radio slot
 * meanwhile, and a script that crashes its process loses only that plan. */
#pragma once

#include "core/script/process.h"
#include "ground/assign/policy/plan.h"

struct policy_process {
    struct script_process run;
    int64_t mission_id;
    char *policy;
};

#define POLICY_PROCESS_IDLE ((struct policy_process){ .run.fd = -1 })

/* On failure, no plan is under way. */
bool policy_process_start(struct policy_process *process, const struct plan_request *request,
                          int64_t monotonic_now_ms, struct error *err);

/* Never blocks. Returns true once for each start, when the child has answered, died or run out of
 * time. The caller must then release the plan. */
bool policy_process_collect(struct policy_process *process, int64_t monotonic_now_ms,
                            struct plan *plan);

void policy_process_cancel(struct policy_process *process);
