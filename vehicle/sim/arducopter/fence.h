/* The simulated ArduCopter's fence: its upload, breach detection, and the route home round it. */
#pragma once

#include "vehicle/sim/arducopter/state.h"

/* Returns true if the message completes the upload of a new fence. */
bool copter_fence_receive(struct copter *copter, const struct mavlink_message *message);

bool copter_fence_is_breached(const struct copter *copter);

/* Stores the turns of the route home. Returns false if the fence leaves no route. */
bool copter_fence_plan_return(struct copter *copter);
