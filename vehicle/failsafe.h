/* What a vehicle does by itself, whatever its order and its script. */
#pragma once

#include "vehicle/state.h"

/* Gives way to a pilot or to the autopilot's failsafes; holds, and then returns, without the
 * ground; returns on its reserve. */
void failsafe_tend(struct vehicle *vehicle);

/* Ends the order, and tells the ground why. It holds still until the ground has decided; but if it
 * was the landing that failed, the autopilot's own return is the better chance. */
void failsafe_fail_order(struct vehicle *vehicle, const char *reason);

/* Starts the protocol of the order that has been taken: now, or once that is safe. */
void failsafe_start_order(struct vehicle *vehicle);
