/* Runs an assignment policy, here and now. Programs do so in a child: planner.h. */
#pragma once

#include "ground/assign/policy/plan.h"

/* Calls the policy and checks its answer. Whatever goes wrong is the plan's fault; the caller
 * releases the plan either way. */
struct plan policy_run(const struct plan_request *request);
