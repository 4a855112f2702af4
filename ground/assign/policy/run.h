/* Runs an assignment policy in the calling process. The ground runs it in a child: see
 * process.h. */
#pragma once

#include "ground/assign/policy/plan.h"

/* Calls the policy and checks its answer. Any error is stored in the plan's `fault`. The caller
 * releases the plan in either case. */
struct plan policy_run(const struct plan_request *request);
