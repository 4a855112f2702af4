#include "fcgi/shared/child_job.h"

#include "core/base/clock.h"
#include "core/ipc/program_call.h"
#include "fcgi/http/reply.h"

struct waiter {
    struct request *request;
    int64_t until_ms;
};

static bool keep_waiting(void *context, int wait_ms)
{
    const struct waiter *waiter = context;

    return monotonic_ms() < waiter->until_ms && reply_wait(waiter->request, wait_ms);
}

json_t *child_job_run(struct request *request, const char *const *arguments,
                      const char *failure_code, const json_t *input, struct error *err)
{
    struct waiter waiter = { request, monotonic_ms() + INT64_C(1000) * CHILD_JOB_TIME_LIMIT_S };
    const struct program_call call = { arguments, failure_code, keep_waiting, .context = &waiter };

    return program_call(&call, input, err);
}
