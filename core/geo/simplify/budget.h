/* Shares out the autopilot's storage: which groups are flown as one shape, and in which version. */
#pragma once

#include "core/geo/simplify/groups.h"

/* Sets `chosen[i]` to the version in which group i is flown, and leaves the other entries alone.
 * Returns false if no choice fits. */
bool budget_choose(const struct groups *groups, const struct version **chosen);
