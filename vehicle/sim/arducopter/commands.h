/* The simulated ArduCopter's handling of COMMAND_LONG and of GUIDED setpoints. */
#pragma once

#include "vehicle/sim/arducopter/state.h"

/* Runs a COMMAND_LONG and acknowledges it. */
void copter_commands_run(struct copter *copter, const struct mavlink_message *message);

/* These are ignored unless the mode is GUIDED. */
void copter_commands_set_position(struct copter *copter,
                                  const struct mavlink_global_target *target);
void copter_commands_set_velocity(struct copter *copter,
                                  const struct mavlink_position_target *target);
