/* The ArduCopter parameters that decide its failsafes, its return and its fence, and the value
 * that each must have. */
#pragma once

#include "vehicle/autopilot/dialect.h"

enum { COPTER_PARAMETER_COUNT = 24 };

/* The value of RTL_CONE_SLOPE, which is the steepest that ArduCopter allows. */
enum { COPTER_RETURN_CONE_SLOPE = 10 };

extern const struct parameter_rule COPTER_PARAMETER_RULES[COPTER_PARAMETER_COUNT];

/* See `wanted_parameter` in struct dialect. */
float copter_parameters_wanted(const struct parameter_facts *facts, size_t index);
