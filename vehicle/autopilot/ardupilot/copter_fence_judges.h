/* Judges the parameters of ArduCopter's fence. A fence that is already on was set up by the user,
 * so its limits must leave room for every flight. Only a lift raises its ceiling, and only while
 * the lift needs that. A fence that this program switches on must not inherit the factory limits of
 * 100 m up and 300 m out. */
#pragma once

#include "vehicle/autopilot/parameter_rule.h"

parameter_judge_function copter_judge_fence_switch;
parameter_judge_function copter_judge_fence_kinds;
parameter_judge_function copter_judge_fence_ceiling;
parameter_judge_function copter_judge_fence_floor;
parameter_judge_function copter_judge_fence_radius;

/* Like parameter_judge_range, but accepts anything while no fence is on or about to be. */
parameter_judge_function copter_judge_range_if_fenced;

/* The same, but it also accepts 0, which stands for FENCE_MARGIN. */
parameter_judge_function copter_judge_side_margin;

/* See `fence_ceiling_m` and `is_circle_too_small` in struct dialect. */
double copter_fence_ceiling_m(const struct parameter_facts *facts);
bool copter_is_circle_too_small(const struct parameter_facts *facts);
