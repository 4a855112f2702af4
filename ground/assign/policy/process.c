#include "ground/assign/policy/process.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "ground/assign/policy/run.h"

/* The answer is the raw bytes of the struct plan, followed by its steps and its memory. */
static void plan_in_child(const void *request, struct buffer *answer)
{
    struct plan plan = policy_run(request);

    buffer_append(answer, &plan, sizeof plan);
    if (plan.step_count > 0) {
        buffer_append(answer, plan.steps, plan.step_count * sizeof *plan.steps);
    }
    buffer_append_text(answer, plan.memory ? plan.memory : "");
    plan_release(&plan);
}

static struct plan unpack(const struct buffer *answer)
{
    struct plan plan;

    memcpy(&plan, answer->data, sizeof plan);

    size_t step_bytes = plan.step_count * sizeof *plan.steps;
    plan.steps = memory_new(plan.step_count, sizeof *plan.steps);
    memcpy(plan.steps, answer->data + sizeof plan, step_bytes);

    const char *memory = answer->data + sizeof plan + step_bytes;
    plan.memory = *memory ? text_format("%s", memory) : NULL;
    return plan;
}

bool policy_process_start(struct policy_process *process, const struct plan_request *request,
                          int64_t monotonic_now_ms, struct error *err)
{
    if (!script_process_start(&process->run, plan_in_child, request, "the planner",
                              monotonic_now_ms, err)) {
        return false;
    }
    process->mission_id = request->mission_id;
    process->policy = text_format("%s", request->policy);
    return true;
}

void policy_process_cancel(struct policy_process *process)
{
    script_process_end(&process->run);
    free(process->policy);
    *process = POLICY_PROCESS_IDLE;
}

bool policy_process_collect(struct policy_process *process, int64_t monotonic_now_ms,
                            struct plan *plan)
{
    if (!process->run.child) {
        return false;
    }
    enum script_progress progress = script_process_collect(&process->run, monotonic_now_ms);
    if (progress == SCRIPT_RUNNING) {
        return false;
    }
    if (progress == SCRIPT_ANSWERED) {
        *plan = unpack(&process->run.answer);
    } else {
        *plan = (struct plan){ .failed = true };
        script_process_explain(progress, process->policy, &plan->fault);
    }
    policy_process_cancel(process);
    return true;
}
