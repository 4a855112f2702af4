/* The simulated ArduCopter's parameters: their defaults, and reading and setting them by MAVLink.
 */
#pragma once

#include "vehicle/sim/arducopter/state.h"

void copter_parameters_reset(struct copter *copter);
void copter_parameters_receive(struct copter *copter, const struct mavlink_message *message);

/* These take the name and the unit that the copter's firmware has. For any other name, the first
 * returns NAN and the second returns false. */
float copter_parameters_get(const struct copter *copter, const char *name);
bool copter_parameters_set(struct copter *copter, const char *name, float value);
