/* Filling the holes that the radio leaves in a vehicle's history, from its black box. */
#pragma once

#include "ground/state.h"

/* Call it before the status replaces the member's last. */
void gaps_notice(struct ground *ground, struct member *member, const struct mesh_status *status);

/* With whatever is left of our slot. */
void gaps_ask(struct ground *ground);
