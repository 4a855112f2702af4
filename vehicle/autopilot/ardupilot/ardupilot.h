/* The dialect of ArduPilot's multicopter firmware, ArduCopter. */
#pragma once

#include "vehicle/autopilot/dialect.h"

extern const struct dialect ARDUPILOT_DIALECT;
