/* The rules for a fleet on a landscape. They judge the true state against the true ground. */
#pragma once

#include "tests/support/fleet_parts.h"

/* Call at every step of the autopilots. */
void terrain_rules_check(struct fleet *fleet, struct aircraft *aircraft);
