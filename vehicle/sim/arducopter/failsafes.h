/* The simulated ArduCopter's ground-station, battery and fence failsafes. */
#pragma once

#include "vehicle/sim/arducopter/state.h"

void copter_failsafes_check(struct copter *copter);
