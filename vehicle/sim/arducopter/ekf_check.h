/* ArduCopter's EKF failsafe, with FS_EKF_ACTION at its default of LAND. */
#pragma once

#include "vehicle/sim/arducopter/state.h"

void copter_ekf_check(struct copter *copter, int64_t step_ms);
