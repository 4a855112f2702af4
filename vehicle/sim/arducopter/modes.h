/* Changes the simulated ArduCopter's flight mode, and arms and disarms it. */
#pragma once

#include "vehicle/sim/arducopter/state.h"

enum mav_result copter_modes_enter(struct copter *copter, enum copter_mode mode);
void copter_modes_set_armed(struct copter *copter, bool armed);
bool copter_modes_need_position(enum copter_mode mode);

/* How a failsafe lands: the aircraft keeps its height for 4 s first. */
void copter_modes_land_after_pause(struct copter *copter);

/* Why the pre-arm checks fail in the present mode, or NULL if they pass. */
const char *copter_modes_prearm_failure(const struct copter *copter);
