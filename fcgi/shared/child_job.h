/* Runs a child process for a request. The child is ended if it takes too long, or if the client
 * goes away. */
#pragma once

#include "core/base/json.h"
#include "fcgi/http/request.h"

enum { CHILD_JOB_TIME_LIMIT_S = 60 };

/* As program_call in core/ipc/program_call.h. */
json_t *child_job_run(struct request *request, const char *const *arguments,
                      const char *failure_code, const json_t *input, struct error *err);
