/* Decides when separation from an aircraft that comes down unbidden is beyond any rule's reach.
 * docs/safety.md lists the same cases. */
#pragma once

#include "tests/support/fleet_parts.h"

/* Call at every step of the autopilots, before separation is checked. */
void descent_rules_watch(struct fleet *fleet);

bool descent_rules_excuse(const struct fleet *fleet, const struct aircraft *a,
                          const struct aircraft *b);
