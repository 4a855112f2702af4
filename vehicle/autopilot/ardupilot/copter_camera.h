/* How ArduCopter drives its first camera and its first gimbal. */
#pragma once

#include "vehicle/autopilot/camera_dialect.h"

extern const struct camera_dialect COPTER_CAMERA_DIALECT;
