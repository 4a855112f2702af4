/* Flies a scenario on paper, asking a policy when the ground would. It has the ground's flight
 * times and battery rule, but no radio, wind or clearances. */
#pragma once

#include "ground/assign/trial/scenario.h"

/* Returns {"makespan", "distance", "battery", "missedDeadlines", "routes", ...} as a new reference,
 * or fails with the script's fault. */
json_t *trial_run(const struct scenario *scenario, const char *policy, const json_t *bundle,
                  struct error *err);
