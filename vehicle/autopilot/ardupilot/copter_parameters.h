/* The ArduCopter parameters that decide its failsafes, its return, its speeds and its fence, and
 * the value that each must have. */
#pragma once

#include "vehicle/autopilot/parameter_rule.h"

/* The value of RTL_CONE_SLOPE, which is the steepest that ArduCopter allows. */
enum { COPTER_RETURN_CONE_SLOPE = 10 };

const struct parameter_rule *copter_parameter_rules(size_t *count);

/* See `identify_pack` in struct dialect. */
struct pack copter_identify_pack(const struct parameter_facts *facts);

/* See `watches_other_id` in struct dialect. */
bool copter_watches_other_id(const struct parameter_facts *facts);

extern const struct failsafe_action COPTER_FAILSAFE_ACTIONS[];
