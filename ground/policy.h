/* Runs an assignment policy, here and now. The ground's program does so in a child: planner.h. */
#pragma once

#include "ground/plan.h"

#define POLICY_FOLDER "assign"

/* Reads the policy anew, calls it and checks its answer. Whatever goes wrong is the plan's fault;
 * the caller releases the plan either way. */
struct plan policy_run(const struct script_folders *folders, const struct plan_request *request);
