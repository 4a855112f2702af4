/* Tries a policy on a scenario without flying, and calls the policy whenever the ground would. A
 * trial uses the ground's flight times and battery rule, but has no radio, wind or clearances. */
#pragma once

#include "ground/assign/trial/scenario.h"

/* Returns {"makespan", "distance", "battery", "missedDeadlines", "routes", ...} as a new reference,
 * or NULL with the error, such as the script's. */
json_t *trial_run(const struct scenario *scenario, const char *policy, const json_t *bundle,
                  struct error *err);
