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

/* The same, in place of whatever it is doing. */
void failsafe_replace_order(struct vehicle *vehicle, const struct mesh_order *order);

/* As failsafe_fail_order, for a caller that has blamed the script itself. */
void failsafe_give_up_order(struct vehicle *vehicle, const char *reason, bool falls_back);

/* Ends the order. Where heights are shared it steers home; in layers its autopilot returns. */
void failsafe_go_home(struct vehicle *vehicle, const char *reason);
