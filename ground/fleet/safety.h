/* The rules that hold whatever a policy says. */
#pragma once

#include "ground/state.h"

/* Sends a vehicle home if it has gone silent, cannot obey, or has only its way home and reserve
 * left. */
void safety_check(struct ground *ground, struct member *member);

/* Says so, with the battery's level, and sends it home. */
void safety_recall_for_battery(struct ground *ground, struct member *member);
