/* Runs an assignment policy, here and now. The ground's program does so in a child: planner.h. */
#pragma once

#include "core/base/buffer.h"
#include "ground/plan.h"

/* Appends the text of the policy called `name`, or fails as "unknown_policy". */
bool policy_read(const struct policy_folders *folders, const char *name, struct buffer *text,
                 struct error *err);

/* Reads the policy anew, calls it and checks its answer. Whatever goes wrong is the plan's fault;
 * the caller releases the plan either way. */
struct plan policy_run(const struct policy_folders *folders, const struct plan_request *request);
