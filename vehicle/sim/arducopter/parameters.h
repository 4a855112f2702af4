/* The simulated ArduCopter's parameters: their defaults, and reading and setting them by MAVLink.
 */
#pragma once

#include "vehicle/sim/arducopter/state.h"

void copter_parameters_reset(struct copter *copter);
void copter_parameters_receive(struct copter *copter, const struct mavlink_message *message);
